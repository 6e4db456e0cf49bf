"""These are the ways in which a check can get at a value, most of them built to mislead a lookup.

In the templates, `$T` is the value's type, `$V` makes the value, `$D` is another type, and `$x` is a fresh
name, which `$X` has in capitals.
"""

from typing import NamedTuple


class Way(NamedTuple):
    """`top` stands before the function and `later` after it. `opens` and `closes` stand around the check.

    `needs` names what the type must support, where `const` means that it works when it is const.
    """

    expression: str
    opens: str = ""
    top: str = ""
    later: str = ""
    closes: str = ""
    needs: str = ""


_X = "$T $x = $V;"
_OUTER = "inline $D $x{};"
_MADE = '{ Note("$x"); return $V; }'
_BOX = "$x_t $x{$V};"

VARIABLES = [
    Way("$x", _X),
    Way("$x", _X),
    Way("$x", "const $T $x = $V;", needs="const"),
    Way("$x", "auto $x = $T($V);"),
    Way("$x", "auto&& $x = $T($V);"),
    Way("$x", "static $T $x = $V;"),
    Way("$x", "volatile $T $x = $V;", needs="arithmetic"),
    Way("$x", "$T $x_a = $V; decltype($x_a)& $x = $x_a;"),
    Way("$x", "$T $x_a = $V, *$x_p = &$x_a, &$x = *$x_p;"),
    Way("*$x", "$T $x_a = $V, *$x = std::addressof($x_a);"),
    Way("$x[1]", "$T $x[] = {$V, $V};"),
    Way("$x", "$x_t $x = $V;", "typedef $T $x_u; using $x_t = $x_u;"),
    Way("$x", "$x_t $x = $V;", "#ifdef NOT_DEFINED\nusing $x_t = $D;\n#else\nusing $x_t = $T;\n#endif"),
    Way("$x", "using $x_t = $T; $x_t $x = $V;", "using $x_t = $D;"),
    Way("$x", "$x_t<false> $x = $V;", "template <bool B> using $x_t = std::conditional_t<B, $D, $T>;"),
    Way("$x", "$x_t<int>::type $x = $V;",
        "template <class U> struct $x_t { using type = $D; };\ntemplate <> struct $x_t<int> { using type = $T; };"),
    Way("$x", "$x_t<int*>::type $x = $V;",
        "template <class U> struct $x_t { using type = $D; };\ntemplate <class U> struct $x_t<U*> { using type = $T; };"),
    Way("$x", "\n#if 0\n$D $x{};\n#else\n$T $x = $V;\n#endif\n"),
    Way("$x", "$T $x = $V; {\n#ifdef NOT_DEFINED\n$D $x{};\n#endif\n", closes="}"),
    Way("$x", "DECLARE_$X($x);", f"{_OUTER}\n#define DECLARE_$X(name) $T name = $V"),
    Way("$x", "DECLARE_$X;", f"{_OUTER}\n#define DECLARE_$X $T $x = $V"),
    Way("$x_id", "DECLARE_$X($x);", "inline $D $x_id{};\n#define DECLARE_$X(name) $T name##_id = $V"),
    Way("$x", "TYPE_$X $x = $V;", "#define TYPE_$X $T"),
    Way("$x", "$T $x_real = $V;", f"{_OUTER}\n#define $x $x_real"),
    Way("$x_t::$x", "", "struct $x_t { static const $T $x = 2; };", needs="integer"),
    Way("$x.$x_c", "$x_t $x;", "struct $x_t { static const $T $x_c = 2; };", needs="integer"),
    Way("$x++", _X, closes='Note("$x", $x);', needs="integer"),
    Way("--$x", _X, closes='Note("$x", $x);', needs="integer"),
    Way("($x <<= 1)", _X, closes='Note("$x", $x);', needs="integer"),
    Way("($x = $V)", "$T $x{};", closes='Note("$x", $x);', needs="arithmetic"),
    Way("$x[$x_i++]", "$T $x[] = {$V, $V, $V}; int $x_i = 0;", closes='Note("$x", $x_i);'),
]  # fmt: skip

SCOPES = [
    Way("$x", _X, _OUTER),
    Way("$x", "$T ($x) = $V;", _OUTER),
    Way("$x", "[[maybe_unused]] alignas(16) $T $x = $V;", _OUTER),
    Way("$x", f"$D $x{{}}; {{ {_X}", closes="}"),
    Way("$x", f"{_X} {{ $D $x{{}}; }}"),
    Way("$x", f"{_X} {{", closes="$D $x{}; }"),
    Way("$x", f"{_X} for ($D $x{{}}; false;) Note(\"never\");"),
    Way("$x", f"{_X} if ($D $x{{}}; false) {{}} else {{}}"),
    Way("$x", f"{_X} auto $x_f = []($D $x) {{ return 0; }};"),
    Way("$x", f"{_X} struct $x_t {{ $D $x; }};"),
    Way("$x", f"for ({_X};) {{", _OUTER, closes="break; }"),
    Way("$x", f"if ({_X} k < 9) {{", _OUTER, closes="}"),
    Way("$x", f"if ({_X} k > 9) {{}} else if (k > 8) Note(\"never\"); else {{", _OUTER, closes="}"),
    Way("$x", f"switch ({_X} 0) {{ default: {{", _OUTER, closes="} }"),
    Way("$x", "$T $x_all[] = {$V}; for (auto& $x : $x_all) {", _OUTER, closes="}"),
    Way("$x", "$T $x_all[] = {$V}; EACH_$X($x, $x_all) {", f"{_OUTER}\n#define EACH_$X(a, all) for (auto& a : all)", closes="}"),
    Way("$x", "try { throw $T($V); } catch ($T& $x) {", _OUTER, closes="}", needs="copy"),
    Way("$x", "[&, $x = $T($V)]() mutable {", _OUTER, closes="}();"),
    Way("$x", "[&]($T $x) {", _OUTER, closes="}($V);"),
    Way("$x", "[&](auto&& $x) {", _OUTER, closes="}($T($V));"),
    Way("$x", f"{_X} [&, $x]() {{", closes="}();", needs="copy const"),
    Way("$x", "auto [$x_a, $x] = $x_t{{}, $V};", f"{_OUTER} struct $x_t {{ $D a; $T b; }};"),
    Way("$x", "auto [$x, $x_b] = std::pair<$T, $D>($V, {});", _OUTER, needs="copy"),
    Way("$x", "using $x_n::$x; $x = $V;", f"{_OUTER} namespace $x_n {{ inline $T $x; }}", needs="arithmetic"),
    Way("$x", "using namespace $x_n; $x = $V;",
        "namespace $x_m { inline $D $x; } namespace $x_n { inline namespace v1 { inline $T $x; } }", needs="arithmetic"),
    Way("$x_a::$x", "namespace $x_a = $x_n; $x_n::$x = $V;",
        "namespace $x_a { inline $D $x; } namespace $x_n { inline $T $x; }", needs="arithmetic"),
    Way("$x", "union { $T $x; char $x_pad; }; $x = $V;", _OUTER, needs="arithmetic"),
    Way("$x", "enum { $x = 2 };", _OUTER, needs="integer"),
]  # fmt: skip


def _member(members, expression, needs="", top=""):
    return Way(expression, _BOX, f"{top}struct $x_t {{ $T v; {members} }};", needs=needs)


MEMBERS = [
    _member("", "$x.v"),
    _member("", "(&$x)->v"),
    _member("", "($x.*(&$x_t::v))"),
    _member("const $T& get() const { return v; }", "$x.get()", "const"),
    _member("$T size() const { return v; }", "$x.size()", "copy"),
    _member('$T& size() { Note("$x"); return v; }', "$x.size()"),
    _member('$T& empty() { Note("$x"); return v; }', "$x.empty()"),
    _member('const $T& value() const { Note("$x"); return v; }', "$x.value()", "const"),
    _member('const $T& Log() const { Note("$x"); return v; } const $T& get() const { return Log(); }', "$x.get()", "const"),
    _member('const $T& get() const { return Note("$x"), v; }', "$x.get()", "const"),
    _member('const $T& get(int = (Note("$x"), 0)) const { return v; }', "$x.get()", "const"),
    _member('struct A { A(int) { Note("$x"); } }; const $T& at(A) const { return v; }', "$x.at(1)", "const"),
    _member("mutable $T n = 0; $T get() const { return v + n++; }", "$x.get()", "integer"),
    _member('const $T& get() const { return v; } $T& get() { Note("$x"); return v; }', "$x.get()"),
    _member("$D get() const { return {}; } $T& get() { return v; }", "$x.get()"),
    _member("const $T& get() const { return v; } $D get() { return {}; }", "std::as_const($x).get()", "const"),
    _member("$T& get() & { return v; } $D get() && { return {}; }", "$x.get()"),
    _member('$T& operator*() { Note("$x"); return v; }', "*$x"),
    _member('$T& operator[](int) { Note("$x"); return v; } $D operator[](const char*);', "$x[0]"),
    _member('$T& operator()() { Note("$x"); return v; }', "$x()"),
    _member('$T& operator-() { Note("$x"); return v; }', "-$x"),
    _member('$T& operator&() { Note("$x"); return v; }', "&$x"),
    _member('$T& operator!() { Note("$x"); return v; }', "(!$x)"),
    _member('$T& operator+(int) { Note("$x"); return v; }', "($x + 1)"),
    _member('$T& operator<(int) { Note("$x"); return v; }', "($x < 1)"),
    _member('$T& operator||(bool) { Note("$x"); return v; }', "($x || false)"),
    _member('operator $T&() { Note("$x"); return v; }', "static_cast<$T&>($x)"),
    _member('operator $T() const { Note("$x"); return v; }', "($T)$x", "arithmetic"),
    _member('operator $T() const { Note("$x"); return v; }', "($x * 1)", "arithmetic"),
    _member("template <class U> U& as() { return v; }", "$x.template as<$T>()"),
    Way("$x->v", "$x_p $x{{$V}};", 'struct $x_t { $T v; }; struct $x_p { $x_t t; $D v{}; $x_t* operator->() { Note("$x"); return &t; } };'),
    Way("$x->v", "std::unique_ptr<$x_t> $x(new $x_t{$V});", "struct $x_t { $T v; };"),
    Way("$x.v", "$x_t $x;", "struct $x_b { $D v; }; struct $x_t : $x_b { $T v = $V; };"),
    Way("$x.$x_b::v", "$x_t $x;", "struct $x_b { $T v = $V; }; struct $x_t : $x_b { $D v; };"),
    Way("$x.v", "$x_t<char> $x;", "template <class U> struct $x_t { $D v; };\ntemplate <> struct $x_t<char> { $T v = $V; };"),
    Way("$x.v", "$x_t<$D, $T> $x{$V};", "template <class A, class B = A> struct $x_t { B v; };"),
    Way("$x.v", _BOX, "struct $x_t {\n#ifdef NOT_DEFINED\n$D v;\n#else\n$T v;\n#endif\n};"),
    Way("$x.v", "struct $x_t { $T v; } $x{$V};", "struct $x_t { $D v; };"),
    Way("$x.v", "$x_t $x; $x.v = k;", "struct $x_t { $T v : 3; };", needs="integer"),
    Way("$x.v", "$x_t $x; $x.v = k;", "struct $x_t { $T pad : 1, v : 2; };", needs="integer"),
    Way("$x.v", "$x_t $x{0, $V};", "struct __attribute__((packed)) $x_t { char c; $T v; };", needs="arithmetic"),
    Way("$x.get()", "$x_t $x_leaf; $x_b& $x = $x_leaf;",
        "struct $x_b { $T v = $V; virtual $T& get() { return v; } };\n"
        'struct $x_t : $x_b { $T& get() override { Note("$x"); return v; } };'),
    Way("$x.get()", _BOX, "struct $x_t { $T v; const $T& get() const; };",
        'const $T& $x_t::get() const { Note("$x"); return v; }', needs="const"),
    Way("$x_t{$V}.v", "", "struct $x_t { $T v; };"),
    Way("$x_t{$V}.get()", "", "struct $x_t { $T v; $T& get() { return v; } };"),
    Way("$x()[0]", "", "struct $x_r { const $T* p; operator $T() const { return *p; } };\n"
        "struct $x_t { $T v; ~$x_t() { *(volatile $T*)&v = 1; } $x_r operator[](int) const { return {&v}; } };\n"
        "inline $x_t $x() { return {$V}; }", needs="arithmetic"),
]  # fmt: skip

CALLS = [
    Way("$x()", "", f"inline $T $x() {_MADE}"),
    Way("$x()", "", "inline $T $x() { return $V; }"),
    Way("$x()", "", "$T $x();", f"$T $x() {_MADE}"),
    Way("$x()", "", "inline auto $x() { return $T($V); }"),
    Way("$x()", "", f"inline auto $x() -> $T {_MADE}"),
    Way("$x()", "", 'inline $T& $x() { static $T v = $V; Note("$x"); return v; }'),
    Way("$x()", "", "inline $T $x() { static $T v = $V; return v++; }", needs="integer"),
    Way("$x()", "", "inline $T $x() { return k++, k--, $V; }"),
    Way("$x(k)", "", f"inline $T $x(long) {_MADE}", "$D $x(int);"),
    Way("$x(k)", "", f"inline $T $x(long) {_MADE}\n#ifdef NOT_DEFINED\n$D $x(int);\n#endif"),
    Way("$x(k)", "", f"$D $x(double); $D $x(int, int); inline $T $x(int, const char* = 0) {_MADE}"),
    Way("$x(k)", "", f"$D $x(long); template <class U> $T $x(U) {_MADE}"),
    Way("$x(k)", "", f"$D $x(const int&); template <class U> $T $x(U&&) {_MADE}"),
    Way("$x(k)", "", f"template <class U> $D $x(U); inline $T $x(int) {_MADE}"),
    Way("$x(k)", "", f"$D $x(int&&); inline $T $x(long) {_MADE}"),
    Way("$x(1)", "", f"$D $x(int&); inline $T $x(double) {_MADE}"),
    Way("$x('c')", "", f"$D $x(unsigned char); inline $T $x(int) {_MADE}"),
    Way('$x("s")', "", f"$D $x(const std::string&); inline $T $x(bool) {_MADE}"),
    Way("$x(0)", "", f"$D $x(...); inline $T $x(void*) {_MADE}"),
    Way("$x(k)", "", "template <class U> std::enable_if_t<(sizeof(U) > 99), $D> $x(U);\n" f"inline $T $x(long) {_MADE}"),
    Way("$x($x_n::A{})", "", f"$D $x(...); namespace $x_n {{ struct A {{}}; inline $T $x(A) {_MADE} }}"),
    Way("$x($x_t{})", "", f"$D $x(...); struct $x_t {{ friend $T $x($x_t) {_MADE} }};"),
    Way("$x(k)", "using namespace $x_n;", f"$D $x(long); namespace $x_n {{ inline $T $x(int) {_MADE} }}"),
    Way("$x(k)", "using $x_n::$x;", f"$D $x(int); namespace $x_n {{ inline $T $x(long) {_MADE} }}"),
    Way("$x(k)", f"auto $x = [](int) -> $T {_MADE};", "$D $x(int);"),
    Way("$x(k)", "$T (*$x)(int) = $x_f;", f"$D $x(int); inline $T $x_f(int) {_MADE}"),
    Way("$x(k)", f"std::function<$T(int)> $x = [](int) -> $T {_MADE};", "$D $x(int);", needs="copy"),
    Way("$x(k)", "", f"$D $x(int); inline $T $x_f() {_MADE}\n#define $x(n) $x_f()"),
    Way("$x_t().get(k)", "", f"struct $x_b {{ $D get(int); }}; struct $x_t : $x_b {{ $T get(long) {_MADE} }};"),
    Way("$x_t().get(k)", "", f"struct $x_b {{ $T get(int) {_MADE} }}; struct $x_t : $x_b {{ using $x_b::get; $D get(long); }};"),
    Way("$x.get(k)", "const $x_t $x{};", f"struct $x_t {{ $T get(long) const {_MADE} $D get(int); }};"),
    Way("$x->get(k)", "$x_t $x_o; const $x_t* $x = &$x_o;", f"struct $x_t {{ $T get(long) const {_MADE} $D get(int); }};"),
    Way("($x<$T, 2>())", "", f"template <class U, int> U $x() {_MADE}"),
    Way("$x<1>()", "", "template <int N> auto $x() { if constexpr (N == 0) return $D{}; else return $T($V); }"),
    Way("$x<int>()", "", "template <class U> $T $x() { return $V; }\n" f"template <> inline $T $x<int>() {_MADE}"),
    Way("abs($x_t{})", "", f"struct $x_t {{}}; inline $T abs($x_t) {_MADE}"),
    Way(f"[&]() -> $T {_MADE}()"),
    Way("$T($V)"),
    Way("$X", "", f"inline $T $x() {_MADE}\n#define $X $x()"),
]  # fmt: skip

CONTAINERS = [
    Way("$x[0]", "std::vector<$T> $x(1, $V);", needs="copy"),
    Way("$x.back()", "const std::vector<$T> $x(1, $V);", needs="copy const"),
    Way("*$x.begin()", "std::array<$T, 1> $x{$V};"),
    Way("std::vector<$T>(1, $V)[0]", needs="copy"),
    Way("$x().front()", "", "inline std::vector<$T> $x() { return std::vector<$T>(1, $V); }", needs="copy"),
    Way("$x.at(1)", "std::map<int, $T> $x; $x.emplace(1, $V);", needs="copy"),
    Way("$x[$x.size() & 1]", "std::map<int, $T> $x;", closes='Note("$x", $x.size());', needs="arithmetic"),
    Way("$x.begin()->second", "std::map<int, $T> $x; $x.emplace(1, $V);", needs="copy"),
    Way("std::get<1>($x)", "std::tuple<$D, $T> $x({}, $V);", needs="copy"),
    Way("*$x", "std::optional<$T> $x{std::in_place, $V};", needs="copy"),
    Way("*$x", "std::shared_ptr<$T> $x(new $T($V));"),
    Way("*$x++", "$T $x_all[] = {$V, $V, $V}, *$x = $x_all;", closes='Note("$x", $x - $x_all);'),
    Way("$x.get()", "$T $x_a = $V; std::reference_wrapper<$T> $x($x_a);"),
    Way("$x", "std::atomic<$T> $x($V);", needs="integer"),
    Way("$x.load()", "std::atomic<$T> $x($V);", needs="integer"),
    Way("$x.fetch_add(1)", "std::atomic<$T> $x($V);", closes='Note("$x", $x);', needs="integer"),
    Way("std::exchange($x, 1)", _X, closes='Note("$x", $x);', needs="integer"),
    Way("$x.get()", 'std::istringstream $x(std::string(k, 2));', closes='Note("$x", $x.get());', needs="integer"),
    Way("$x[k]", "std::bitset<4> $x(6);", needs="integer"),
    Way("$x()[k]", "", "inline std::vector<bool> $x() { return {false, true, true, false}; }", needs="integer"),
    Way("$x.size()", "std::vector<int> $x(k * 1011);", needs="integer"),
    Way("$x.insert({k & 1, 0}).second", "std::map<int, int> $x{{1, 1}};", needs="integer"),
    Way("$x().c_str()", "", "inline std::string $x() { return std::string($V) + std::string(40, 'z'); }", needs="text"),
    Way("std::string_view($x())", "", "inline std::string $x() { return std::string($V) + std::string(40, 'z'); }", needs="text"),
]  # fmt: skip

WAYS = [VARIABLES, SCOPES, MEMBERS, CALLS, CONTAINERS]

# Each of these goes around an expression, `$E`, and gives the same kind of value.
WRAPPINGS = [
    Way("($E)"),
    Way("SAME_$X($E)", top="#define SAME_$X(e) e"),
    Way('(Note("$x"), $E)'),
    Way("$x($E)", top='template <class U> U&& $x(U&& u) { Note("$x"); return static_cast<U&&>(u); }'),
    Way("$x($E)", top="template <class U> const U& $x(const U& u) { return u; }", needs="const"),
    Way("std::move($E)"),
    Way("static_cast<const $T&>($E)", needs="const"),
    Way("(k < 9 ? $E : $E)", needs="arithmetic"),
    Way("$E + 0.25", needs="arithmetic"),
    Way("-($E)", needs="arithmetic"),
    Way("(int)($E)", needs="integer"),
    Way("static_cast<uint8_t>($E)", needs="integer"),
    Way("($E & 6)", needs="integer"),
    Way("$E % 4", needs="integer"),
    Way("$E - 1U", needs="integer"),
    Way("$X", top="#define $X $E | 2", needs="integer"),
    Way("$X", top="#define $X k ? $E : 0", needs="integer"),
    Way("std::max<long>($E, 1)", needs="integer"),
]

_POINTER = "$x_t $x_o{k}; $x_t* $x = k ? &$x_o : nullptr;"
_NODE = "struct $x_t { int v; int size() const { return v; } bool ok() const { return v > 1; } };"
_MAP = "std::map<int, int> $x{{1, 0}, {2, 1011}};"
_VECTOR = "std::vector<int> $x(k, k);"

# These are whole conditions as people write them. In most, a message that read some part again would crash.
CONDITIONS = [
    Way("$x && $x->v > 1", _POINTER, _NODE),
    Way("$x != nullptr && $x->size() == 2", _POINTER, _NODE),
    Way("$x && $x->ok()", _POINTER, _NODE),
    Way("!(!$x || (*$x).v < 2)", _POINTER, _NODE),
    Way("$x ? $x->v > 1 : false", _POINTER, _NODE),
    Way("($x ? $x->v : 0) > 1", _POINTER, _NODE),
    Way("k == 0 || $x->v == 2", _POINTER, _NODE),
    Way("$x && *$x > 1", "std::optional<int> $x; if (k) $x = k;"),
    Way("$x.has_value() && $x.value() > 1", "std::optional<int> $x; if (k) $x = k;"),
    Way("k != 0 && 4 / k > 1"),
    Way("$x > 0 && 7 % $x == 1", "int $x = k;"),
    Way("!$x.empty() && $x.front() > 1", _VECTOR),
    Way("$x.size() > 1 && $x.at(1) == 2", _VECTOR),
    Way("$x_i < $x.size() && $x[$x_i] > 2", f"{_VECTOR} size_t $x_i = k > 1 ? 0 : 1L << 40;"),
    Way("$x_i >= 0 && $x_i < $x.size()", f"{_VECTOR} int $x_i = k - 2;"),
    Way("$x.count(k) && $x.at(k) > 0", _MAP),
    Way("$x.find(k) != $x.end()", _MAP),
    Way("$x.count(k++)", _MAP, closes='Note("k", k);'),
    Way("$x_it != $x.end() && $x_it->second", f"{_MAP} auto $x_it = $x.find(k);"),
    Way("$x_it != $x.end()", f'{_MAP} auto $x_it = $x.find((Note("$x"), k));'),
    Way("$x_it != $x.end()", f"{_MAP} int* $x_p = new int(k); auto $x_it = $x.find(*$x_p); delete $x_p; $x_p = nullptr;"),
    Way("$x_ok", f"{_POINTER} bool $x_ok = $x && $x->v > 1;", _NODE),
    Way("$x_ok", "$x_t $x_o{k}; $x_t* $x = &$x_o; const bool $x_ok = $x->v > 1; $x = nullptr;", _NODE),
    Way("$x.erase(k)", _MAP, closes='Note("$x", $x.size());'),
    Way("$x >> $x_n", 'std::istringstream $x(k ? "1 2" : "x"); int $x_n = 0;', closes='Note("$x", $x_n);'),
    Way("std::getline($x, $x_s)", 'std::istringstream $x(k ? "a" : ""); std::string $x_s;'),
    Way("$x_f(std::move($x)) && k > 1", "auto $x = std::make_unique<int>(k);",
        "inline bool $x_f(std::unique_ptr<int> p) { return *p; }"),
    Way("$x_f(&$x) && $x > 1", "int $x;", 'inline bool $x_f(int* out) { Note("$x"); return k && (*out = k); }'),
    Way("$x && !std::string($x).empty()", 'const char* $x = k ? "a" + (k & 1) : nullptr;'),
    Way("0 < k < 1"),
    Way("k & 1 == 1"),
    Way("k - 1 == true"),
    Way("!k == 2"),
    Way("!(k * 0.5 < std::nan(\"\")) && k"),
    Way("std::all_of($x.begin(), $x.end(), [](int n) { CHECK_LT(n, 3); return n > 1; })", _VECTOR),
    Way("(std::is_same<int, long>::value) || k"),
    Way("dynamic_cast<$x_t*>($x)", "$x_t $x_o; $x_b $x_p, *$x = k > 1 ? &$x_o : k ? &$x_p : nullptr;",
        "struct $x_b { virtual ~$x_b() {} }; struct $x_t : $x_b {};"),
    Way("$x.lock()", "auto $x_o = std::make_shared<int>(); std::weak_ptr<int> $x; if (k) $x = $x_o;"),
]  # fmt: skip

# These are values for a message, which a formatter does not print as a stream does.
STREAMED = [
    Way("$x", "$x_t $x;", 'struct $x_t { int n = 7; };\ninline std::ostream& operator<<(std::ostream& out, $x_t& x) { return out << x.n; }'),
    Way("$x", "std::vector<int> $x(k);", 'inline std::ostream& operator<<(std::ostream& out, const std::vector<int>& v) { return out << "list" << v.size(); }'),
    Way("$x << 255", top="inline std::ostream& $x(std::ostream& out) { return out << std::hex; }"),
    Way("$x{} << 255", top="struct $x {};\ninline std::ostream& operator<<(std::ostream& out, $x) { return out << std::hex; }"),
    Way("$x.rdbuf()", 'std::istringstream $x("buffer");'),
    Way("$x", 'char $x[8] = "array";'),
    Way("$x", 'const unsigned char $x[] = "bytes";'),
    Way("$x", top='#define $x "one" << k << "two"'),
    Way("$x++ << $x++", "int $x = k;"),
    Way("$x << $x_f($x)", "int $x = k;", "inline int $x_f(int& n) { return ++n; }"),
    Way("$x().c_str()", top="inline std::string $x() { return std::string(40, 'z'); }"),
    Way("$x", "long double $x = 1.0L / 3;"),
    Way("$x", "const void* $x = reinterpret_cast<void*>(4096);"),
    Way("$x<int, 2>()", top="template <class U, int N> U $x() { return N; }"),
    Way("[&] { return k * 1011; }()"),
]  # fmt: skip
