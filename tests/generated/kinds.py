"""These are the types that operands have. Many are built to punish a rewrite that copies or converts them.

In the templates, `$N` is an int from 0 to 3, and `$T` is the name of the class that is being declared.
"""

from typing import NamedTuple


class Kind(NamedTuple):
    """`can` lists what a value supports, in these words:

    truth: `if (x)`; equal: `x == y`; order: `x < y`; print: `out << x`; show: it prints the same in every
    program; copy; number: it compares with numbers; arithmetic; integer; pointer: it compares with nullptr;
    text: it compares with a literal. One that is `mutable` works only if it is not const, and one marked
    `dereference` is a pointer to the real operand.
    """

    name: str
    make: str
    can: frozenset[str]
    declarations: str = ""


def _kind(name, make, can, declarations=""):
    return Kind(name, make, frozenset(can.split()), declarations)


_VALUE = "equal order print show copy"
_REAL = f"{_VALUE} truth number arithmetic"
_INTEGER = f"{_REAL} integer"

NUMBERS = [
    _kind("int", "($N) * 1011", _INTEGER),
    _kind("int", "(($N) - 2) * 1011", _INTEGER),
    _kind("unsigned", "($N) * 1011U", _INTEGER),
    _kind("size_t", "size_t($N) * 1011", _INTEGER),
    _kind("long", "(($N) - 1) * 1011L", _INTEGER),
    _kind("int64_t", "int64_t($N) << 32", _INTEGER),
    _kind("uint64_t", "uint64_t($N) << 62", _INTEGER),
    _kind("short", "short((($N) - 1) * 1011)", _INTEGER),
    _kind("uint8_t", "uint8_t(($N) * 70 + 40)", _INTEGER),
    _kind("int8_t", "int8_t((($N) - 1) * 60)", _INTEGER),
    _kind("char", "char(($N) * 37)", _INTEGER),
    _kind("wchar_t", "wchar_t(($N) * 1011)", _INTEGER),
    _kind("bool", "bool(($N) & 1)", _REAL),
    _kind("bool", "bool(($N) > 0)", _REAL),
    _kind("double", "($N) * 0.125", _REAL),
    _kind("float", "(($N) - 1) * 0.375f", _REAL),
    _kind("double", '($N) == 1 ? std::nan("") : ($N) * 1011.0', _REAL),
]

_STRING = "std::string(($N) * 9, 'w') + \"text\""
LIBRARY = [
    _kind("std::string", _STRING, f"{_VALUE} text"),
    _kind("std::string", 'std::string("100%s\\0after", 5 + ($N) * 2)', f"{_VALUE} text"),
    _kind("std::string_view", 'std::string_view("textual", 4 + ($N))', f"{_VALUE} text"),
    _kind("$T", 'static_cast<$T>(&"a text"[$N])', f"{_VALUE} truth pointer", "using $T = const char*;"),
    _kind("$T", "($N) ? $T_cells + ($N) : nullptr", "truth equal order print copy pointer",
          "using $T = int*; inline int $T_cells[4];"),
    _kind("$T", "($N) ? &$T_run : nullptr", "truth equal copy pointer", "inline void $T_run() {} using $T = void (*)();"),
    _kind("$T", "($N) ? &$T_of::v : nullptr", "truth equal copy pointer",
          "struct $T_of { int v; }; using $T = int $T_of::*;"),
    _kind("std::unique_ptr<int>", "std::unique_ptr<int>(($N) ? new int : nullptr)", "truth equal pointer"),
    _kind("std::shared_ptr<int>", "std::shared_ptr<int>(($N) ? new int : nullptr)", "truth equal print copy pointer"),
    _kind("std::optional<int>", "($N) ? std::optional<int>(($N) - 1) : std::optional<int>()", "truth equal order copy number"),
    _kind("std::optional<bool>", "($N) ? std::optional<bool>(($N) & 1) : std::optional<bool>()", "truth equal copy"),
    _kind("std::function<void()>", "($N) ? std::function<void()>([] {}) : std::function<void()>()", "truth copy pointer"),
    _kind("std::vector<int>", "std::vector<int>($N)", "equal order copy"),
    _kind("std::bitset<4>", "std::bitset<4>($N)", "equal print show copy"),
    _kind("std::atomic<int>", "std::atomic<int>(($N) * 1011)", "truth equal order print show number"),
    _kind("std::atomic_bool", "std::atomic_bool(($N) & 1)", "truth equal print show"),
    _kind("std::atomic_size_t", "std::atomic_size_t(($N) * 1011)", "truth equal order print show number"),
    _kind("std::istringstream", 'std::istringstream(($N) ? "1" : "")', "truth"),
    _kind("$T", "$T(($N) * 1011)", f"{_VALUE} truth number", "enum $T { $T_none, $T_most = 4000 };"),
    _kind("$T", "$T(($N) * 70 + 40)", f"{_VALUE} truth number", "enum $T : uint8_t { $T_none };"),
    _kind("$T", "$T($N)", "equal order copy", "enum class $T { kA, kB, kC, kD };"),
    _kind("$T", "$T($N)", _VALUE, "enum class $T { kA, kB, kC, kD };\n"
          'inline std::ostream& operator<<(std::ostream& out, $T x) { return out << "suit" << int(x); }'),
    _kind("$T", "$T($N)", "equal print show copy", "enum $T { $T_a, $T_d = 3 };\n"
          'inline bool operator==($T a, $T b) { Note("=="); return (int(a) & 1) == (int(b) & 1); }\n'
          'inline bool operator!=($T a, $T b) { Note("!="); return (int(a) & 1) != (int(b) & 1); }'),
]  # fmt: skip

# A class is put together from one of each of the following, as (what it adds to `can`, members, what follows it).
COMPARISONS = [
    ("equal order", "bool operator$O(const $T& o) const { return v $O o.v; }", ""),
    ("equal order", 'bool operator$O(const $T& o) const { Note("$O", v * 10 + o.v); return v $O o.v; }', ""),
    ("equal order", 'friend bool operator$O(const $T& a, const $T& b) { Note("$O"); return a.v $O b.v; }', ""),
    ("equal order", "", "inline bool operator$O(const $T& a, const $T& b) { return a.v $O b.v; }"),
    ("equal order", "", 'inline bool operator$O(const $T& a, const $T& b) { Note("$O"); return a.v $O b.v; }'),
    ("equal order", "int operator$O(const $T& o) const { return (v $O o.v) * 2; }", ""),
    ("equal order", "auto operator$O(const $T& o) const { return (v $O o.v) * 0.5; }", ""),
    ("equal order", "bool operator$O(const $T& o) const { return v != 1 && v $O o.v; }", ""),
    ("equal order", "bool operator$O(const $T& o) const { return home == this && o.home == &o && v $O o.v; }", ""),
    ("equal order", "const void* operator$O(const $T& o) const { return v $O o.v ? this : nullptr; }", ""),
    ("equal order", "auto operator$O(const $T& o) const { struct R { bool b; explicit operator bool() const "
     '{ Note("result"); return b; } }; return R{v $O o.v}; }', ""),
    ("equal order", "template <class U> bool operator$O(const U& o) const { return v $O o.v; }", ""),
    ("equal order", 'bool operator$O(const $T& o) const { return v $O o.v; } bool operator$O(const $T& o) '
     '{ Note("mutable $O"); return v $O o.v; }', ""),
    ("equal order number", "bool operator$O(const $T& o) const { return v $O o.v; } "
     'bool operator$O(double n) const { Note("$O n"); return v * 1011 $O n; }',
     "inline bool operator$O(double n, const $T& o) { return n $O o.v * 1011; }"),
]  # fmt: skip
CONVERSIONS = [
    ("", "", ""),
    ("truth", "explicit operator bool() const { return v; }", ""),
    ("truth", 'explicit operator bool() const { Note("bool"); return v; }', ""),
    ("truth", 'explicit operator bool() const { return v; } bool operator!() const { Note("!"); return v == 2; }', ""),
    ("truth", "explicit operator bool() const { return v; } int operator!() const { return v ? 0 : 2; }", ""),
    ("truth", 'operator const void*() const { Note("void*"); return v ? this : nullptr; }', ""),
    ("truth", "explicit operator bool() const { return v > 1; } bool operator==(std::nullptr_t) const { return !v; }", ""),
    ("truth", "explicit operator bool() const { return v; } "
     'template <class U> bool operator&&(const U& o) const { Note("&&"); return v && o; }', ""),
]  # fmt: skip
COPYING = [
    ("copy", "", ""),
    ("copy", "", ""),
    ("copy", '$T(const $T& o) : v(o.v) { Note("copy"); }', ""),
    ("copy", "$T(const $T& o) : v(o.v + 1) {}", ""),
    ("copy", "~$T() { *const_cast<volatile int*>(&v) = 99; }", ""),
    ("copy", '~$T() { Note("gone", v); }', ""),
    ("", "$T(const $T&) = delete;", ""),
    ("", "$T($T&&) = default;", ""),
    ("", "explicit $T(const $T&) = default;", ""),
    ("", "std::unique_ptr<int> owned;", ""),
    ("", "mutable std::mutex mutex;", ""),
    ("", "std::vector<std::unique_ptr<int>> owned;", ""),
    ("", "private: $T(const $T&); public:", ""),
]
PRINTERS = [
    ("", "", ""),
    ("print show", "", 'inline std::ostream& operator<<(std::ostream& out, const $T& x) { return out << "item" << x.v; }'),
    ("print show", 'friend std::ostream& operator<<(std::ostream& out, const $T& x) { return out << "item" << x.v; }', ""),
    ("print show", "", 'template <class S> S& operator<<(S& out, const $T& x) { out << "item" << x.v; return out; }'),
    ("print show", "", 'inline std::ostream& operator<<(std::ostream& out, const $T& x) { return out << "%d{item}" << x.v; }'),
    ("print show", "", 'inline std::ostream& operator<<(std::ostream& out, const $T& x) { return out << "item" << x.v; }\n'
     "inline std::ostream& operator<<(std::ostream& out, const $T* x) { return out << x->v; }"),
]  # fmt: skip

_NUMERIC = "truth equal order print show number"
CLASSES = [
    _kind("$T", "$T{($N) * 1011}", f"{_NUMERIC} copy", "struct $T { int v; operator int() const { return v; } };"),
    _kind("$T", "$T{($N) * 0.25}", f"{_NUMERIC} copy", "struct $T { double v; operator double() const { return v; } };"),
    _kind("$T", "$T{($N) * 1011}", "truth equal order number copy",
          'struct $T { mutable int v; operator int() const { Note("int", v); return v++; } };'),
    _kind("$T", "$T{($N) * 1011}", "truth equal order number copy mutable",
          'struct $T { int v; operator int() { Note("int", v); return v++; } };'),
    _kind("$T", "$T{{($N) * 1011}}", _NUMERIC, "struct $T : std::atomic<int> {};"),
    _kind("$T", "$T{$N}", "truth copy mutable", 'struct $T { int v; explicit operator bool() { Note("bool"); return v--; } };'),
    _kind("$T", "$T{$N}", "equal copy mutable", "struct $T { int v; bool operator==(const $T& o) { return v++ == o.v; } "
          "bool operator!=(const $T& o) { return v++ != o.v; } };"),
    _kind("$T", "($N) ? &$T_one : nullptr", "truth equal copy pointer",
          "struct $T_node { int v; }; using $T = const $T_node*; inline $T_node $T_one{1};\n"
          "inline std::ostream& operator<<(std::ostream& out, $T node) { return out << node->v; }"),
    _kind("$T", "$T(&$T_all[$N])", "equal print show copy dereference",
          "struct $T_base { virtual int Id() const { return 0; } };\n"
          "struct $T_leaf : $T_base { int v; $T_leaf(int n) : v(n) {} int Id() const override { return v; } };\n"
          "inline $T_leaf $T_all[4] = {0, 1, 2, 3}; using $T = const $T_base*;\n"
          "inline bool operator==(const $T_base& a, const $T_base& b) { return a.Id() == b.Id(); }\n"
          "inline bool operator!=(const $T_base& a, const $T_base& b) { return a.Id() != b.Id(); }\n"
          'inline std::ostream& operator<<(std::ostream& out, const $T_base& x) { return out << "shape" << x.Id(); }'
    ),
]  # fmt: skip

# A lookup that goes wrong finds one of these in place of the operand's own type.
DECOYS = ["bool", "bool", "int", "unsigned", "double", "Text", "Address", "std::string"]


def random_class(random):
    """Return a class whose comparisons, conversions, copies and printer are each chosen at random."""
    can, members, after = set(), [], []
    for table in (COMPARISONS, CONVERSIONS, COPYING, PRINTERS):
        abilities, inside, outside = random.choice(table)
        operators = ("==", "!=", "<", "<=", ">", ">=") if table is COMPARISONS else ("",)
        can.update(abilities.split())
        members += (inside.replace("$O", operator) for operator in operators if inside)
        after += (outside.replace("$O", operator) for operator in operators if outside)
    if any("home" in member for member in members):
        members.append("const $T* home = this;")
    lines = [
        "struct $T {",
        "  int v;",
        "  explicit $T(int n) : v(n) {}",
        *(f"  {each}" for each in members),
        "};",
    ]
    return Kind("$T", "$T($N)", frozenset(can), "\n".join([*lines, *after]))


def random_kind(random):
    table = random.choices([NUMBERS, LIBRARY, CLASSES, None], [8, 5, 2, 5])[0]
    return random.choice(table) if table else random_class(random)
