"""Forms that depend on more than a fixture can hold. tests/fixtures/forms/ has the rest."""

import pytest
from support import becomes, flat, migrate, reasons, write

from macromigrate import UsageError


def test_a_member_is_looked_up_in_the_header_of_the_same_name():
    write(
        {
            "a.h": "class Pool {\n  void Drain();\n private:\n  std::atomic<int> live_{0};\n  int size_ = 0;\n};"
        }
    )
    text = flat('#include "a.h"\nvoid Pool::Drain() {\n  CHECK_EQ(live_, 0);\n  CHECK(size_ > 0);\n}')
    assert "EQ(live_ == 0, true" in text
    assert "GT(size_, 0" in text


def test_a_declaration_far_above_still_hides_a_namesake():
    text = "char* n;\nvoid f() {" + "g();\n" * 50_000 + "enum { n }; CHECK(n); }"
    assert "static_cast<bool>(n)" in flat(text)


def test_mnn_s_printing_macros_are_never_touched():
    text = 'void f() { MNN_PRINT("a"); MNN_ERROR("b"); MNN_CHECK(ok, "c"); }'
    assert migrate(text, from_=("mnn",), debug_checks="always").findings == ()


PLAIN = [
    "",
    "Box() = default; Box(int n) : n{n} {}",
    "Box(const Box&) = default; Box(Box&&) = default; Box& operator=(Box&&) = default;",
    "~Box() = default;",
    "int twice() const { return this->n * 2; } Box& self() { return *this; }",
    "INLINE int size() const { return n; }",
]
NOT_PLAIN = [
    "Box(const Box&) = delete;",
    "Box() = default; Box(const Box&) = delete;",
    "Box() {} Box(const Box& other) : n(0) {}",
    "Box(const Box& other, int = 0);",
    "Box(Box&&) = default;",
    "Box& operator=(Box&&) = default;",
    "explicit Box(const Box&) = default;",
    "private: Box(const Box&) = default;",
    "template <class T> Box(T&& any);",
    "~Box();",
    "virtual int size() const;",
    "NO_COPY(Box);",
    "UNSEEN_MACRO(Box);",
    "VIRTUAL int size() const;",
    "std::mutex lock;",
    "Unseen part;",
    "bool operator<(const Box& other) const;",
    "bool operator<(const Box& other) const { return this < &other; }",
    "friend bool operator<(const Box& a, const Box& b) { return &a < &b; }",
]


@pytest.mark.parametrize("members", PLAIN + NOT_PLAIN)
def test_a_class_is_copied_only_if_all_its_members_allow_it(members):
    text = (
        "#define INLINE inline\n#define VIRTUAL virtual\n#define NO_COPY(T) T(const T&) = delete\n"
        f"struct Box {{ {members} int n; }};\nvoid f(Box a, Box b) {{ CHECK_EQ(a, b); }}"
    )
    assert ("ENFORCE_EQ(a, b," in flat(text)) == (members in PLAIN)


@pytest.mark.parametrize(
    ("definition", "check", "reason"),
    [
        ("CHECK_LT(x, y) CHECK((x < y))", "CHECK_LT(a && b, 1)", "operand-regroups"),
        ("CHECK_LT(x, y) CHECK((x < y))", "CHECK_LT(1, a & b)", "operand-regroups"),
        ("CHECK_LT(x, y) CHECK((x < y))", "CHECK_LT(a ? 1 : 2, b)", "operand-regroups"),
        ("CHECK_LT(x, y) CHECK((x < y))", "CHECK_LT(a + 1, (a && b))", None),
        ("CHECK_LT(x, y) CHECK((x) < (y))", "CHECK_LT(a && b, 1)", None),
        ("CHECK_EQ(x, y) BINARY(x, ==, y)", "CHECK_EQ(a | b, 1)", "operand-regroups"),
        ("CHECK_EQ(x, y) BINARY(x, ==, y)", "CHECK_EQ(a * b, -1)", None),
        ("CHECK(x) if (!x) Die()", "CHECK(a == b)", "operand-regroups"),
        ("CHECK(x) if (!x) Die()", "CHECK(!a)", None),
    ],
)
def test_a_trusted_macro_that_splits_an_operand_is_a_bug(definition, check, reason):
    write({"own.h": f"#define BINARY(x, op, y) CHECK((x op y)) << x << #op << y\n#define {definition}\n"})
    assert reasons(f'#include "own.h"\nvoid f(int a, int b) {{ {check}; }}', trust=("own.h",)) == [reason]


@pytest.mark.parametrize(
    ("use", "reason"),
    [
        ("void g() { NO_GPU; }", None),
        ("#ifdef NO_GPU\n#undef NO_GPU\n#endif // NO_GPU << 1", None),
        ("void g() { NO_GPU << 1; }", "open-define"),
        ("void g(bool b) { b ? void() : NO_GPU; }", "open-define"),
        ("#define LATER NO_GPU\nvoid g() { LATER << 1; }", "open-define"),
    ],
)
def test_a_define_is_open_only_if_some_file_goes_on_after_it(use, reason):
    write({"CMakeLists.txt": "", "other/use.cc": use})
    assert reasons('#define NO_GPU LOG(FATAL) << "There is no GPU in this build."\n', "a.h") == [reason]


APPENDS = """format = 1
macro = [{ name = "CALL_OK", append = [": ", "%s"] }]
[dialect]
name = "calls"
"""


def test_an_appended_value_may_name_an_operand():
    write({"calls.toml": APPENDS % "Describe({1})"})
    text = "const char* Describe(int); void f(int code) { CALL_OK(code); CALL_OK(Next()); }"
    settings = {"from_": ("calls",), "rules": ("calls.toml",)}
    assert ", Describe(code))" in flat(text, **settings)
    assert reasons(text, **settings) == [None, "no-exact-form"]


def test_an_appended_value_may_not_name_an_operand_that_is_not_there():
    write({"calls.toml": APPENDS % "Describe({2})"})
    with pytest.raises(UsageError, match="append"):
        migrate("", from_=("calls",), rules=("calls.toml",))


@pytest.mark.parametrize(
    ("function", "needs_stream"),
    [
        ("namespace app { void f(T t) { %s } }", False),
        ("namespace lib { void f(T t) { %s } }", True),
        ("namespace lib::inner { void f(T t) { %s } }", True),
        ("using namespace lib; void f(T t) { %s }", True),
        ("using lib::operator<<; void f(T t) { %s }", True),
        ("void f(T t) { using namespace lib; %s }", True),
        ("void lib::f(T t) { %s }", True),
        ("namespace lib { struct A { void f(T t); }; } using lib::A; void A::f(T t) { %s }", True),
    ],
)
def test_an_unknown_value_is_streamed_only_where_the_check_can_find_a_foreign_printer(function, needs_stream):
    printer = "namespace lib { std::ostream& operator<<(std::ostream&, const std::vector<int>&); }\n"
    assert ("ostringstream" in flat(printer + function % "LOG(FATAL) << t;")) == needs_stream


def test_a_header_s_macro_in_lower_case_may_hide_a_stream():
    write({"tail.h": '#define tail "one" << k << "two"\n'})
    assert "error_text << tail;" in flat('#include "tail.h"\nvoid f(int k) { LOG(FATAL) << tail; }')


def test_the_author_s_words_survive_a_zero_byte_in_a_result_of_unknown_type():
    assert 'Sprintf("%s", t.name()).c_str()' in flat(
        'void f(T t) { LOG(FATAL) << t.name() << " is missing"; }'
    )


def test_a_streamed_macro_that_splits_the_stream_is_left():
    assert reasons("#define PICK k ? v : 0\nvoid f(int k, int v) { CHECK(k) << PICK; }") == ["no-exact-form"]


def test_a_function_that_is_declared_only_after_a_call_does_not_give_it_a_type():
    before, after = "const char* Find(int);\n", "void f(int k) { CHECK(Find(k)); }\n"
    assert "PADDLE_ENFORCE_NOT_NULL" in becomes(before + after)
    assert "static_cast<bool>(Find(k))" in becomes(after + before)


def test_a_call_before_a_comma_is_a_side_effect_whose_order_is_kept():
    tail = " int Next(); };\nvoid f(Cell a, Cell b) { CHECK_EQ(a.Get(), b.Next()); }"
    assert "[&]" not in becomes("struct Cell { int n; int Get() const { return n; }" + tail)
    assert "[&]" in becomes("struct Cell { int n; int Get() const { return Log(), n; }" + tail)
    assert "[&]" in becomes("void Log(int);\nvoid f(int a) { CHECK(a) << (Log(1), a) << (Log(2), a); }")


@pytest.mark.parametrize(
    "operands", ["rows[0], cell.get()", "rows[0], cells[1]", "cell.Next(), count", "abs(cell), rows->size"]
)
def test_an_unknown_subscript_or_method_may_have_a_side_effect_whose_order_is_kept(operands):
    assert "[&]" in becomes(
        f"int count;\nvoid f(Rows rows, Cells cells, Cell cell) {{ CHECK_GT({operands}); }}"
    )


@pytest.mark.parametrize(("body", "keeps_order"), [(";", True), (" { int m = n; return m; }", False)])
def test_a_function_whose_body_is_out_of_view_may_have_a_side_effect(body, keeps_order):
    text = f"int Read(int n){body}\nvoid f(int file) {{ CHECK_LT(Read(file), Read(file)); }}"
    assert ("[&]" in becomes(text)) == keeps_order


def test_a_conversion_of_an_unknown_type_keeps_its_place_in_the_message():
    assert "ostringstream" in becomes("int Next();\nvoid f() { CHECK(ok) << (short)cell << Next(); }")


def test_a_class_that_is_unequal_to_a_constant_shows_both_operands():
    text = """
        struct Cell { Cell(); Cell(const Cell&) = delete; bool operator!=(const Cell&) const; };
        std::ostream& operator<<(std::ostream&, const Cell&);
        const Cell kNull;
        void f(const Cell& cell) { CHECK_NE(cell, kNull); }
    """
    assert 'not be kNull (%s), but it is %s.", kNull, cell)' in becomes(text, line_length=1000)


def test_a_class_constant_of_unknown_type_needs_no_definition():
    text = "struct Limits { static const Count most = 2; };\nvoid f(bool ok) { CHECK(ok) << Limits::most; }"
    assert "std::is_scalar_v<decltype(Limits::most)>" in becomes(text, line_length=1000)


@pytest.mark.parametrize("constant", ["Limits::most", "Other::most"])
def test_a_class_constant_that_cannot_be_looked_up_needs_no_definition(constant):
    text = "struct Limits { static const int most = 2; };\nstruct Pool : Base { void f() { CHECK_EQ(size, %s); } };"
    assert f"std::is_scalar_v<decltype({constant})>" in becomes(text % constant, line_length=1000)


def test_an_unseen_base_hides_no_typedef_of_a_c_library():
    text = flat(
        "struct Binder : Unseen { void f(jclass type, Handle handle) { CHECK(type); CHECK(handle); } };"
    )
    assert "NOT_NULL(type," in text and "static_cast<bool>(handle)" in text


def test_a_name_of_ours_hides_nothing_that_a_macro_in_the_message_uses():
    text = "#define LAST rhs()\n#define SHOWN LAST\nvoid f() { CHECK_GT(a.Next(), b.Next()) << SHOWN; }"
    assert "[&](const auto& lhs, const auto& rhs_)" in becomes(text)


def test_a_function_in_a_define_knows_its_parameters():
    text = "#define DEFINE(name) template <class T> void v##name(int n, T* y) { CHECK_GT(n, 0); CHECK(y); }"
    assert "GT(n, 0," in flat(text) and "NOT_NULL(y," in flat(text)


@pytest.mark.parametrize(
    ("declared", "is_direct"),
    [("int size", True), ("Unseen size", False), ("int size, Unseen LENGTH", False)],
)
def test_an_undeclared_name_in_capitals_is_a_constant_beside_a_number(declared, is_direct):
    assert ("EQ(size, LENGTH," in flat(f"void f({declared}) {{ CHECK_EQ(size, LENGTH); }}")) == is_direct


def test_an_undeclared_class_constant_is_copied_beside_a_number():
    assert "EQ(size, Limits::kMost," in flat("void f(int size) { CHECK_EQ(size, Limits::kMost); }")
    assert "EQ(size, Limits::most," not in flat("void f(int size) { CHECK_EQ(size, Limits::most); }")


def test_a_byte_is_tested_without_a_cast():
    text = flat("void f(unsigned char flag, JNIEnv* env) { CHECK(flag); CHECK(!env->ExceptionCheck()); }")
    assert "EQ(flag != 0, true" in text and "EQ(env->ExceptionCheck() == 0, true" in text


def test_a_mutex_s_operator_not_says_nothing_of_other_types():
    text = "struct Mutex { const Mutex& operator!() const; }; void f(Unseen x) { CHECK(x); }"
    assert "EQ(static_cast<bool>(x), true" in flat(text)


def test_a_long_calculation_is_left_to_the_hint():
    text = flat("void f(int word, int base) { CHECK_EQ(word, 0x6800 | (base << 3)); }")
    assert 'should equal 0x6800 | (base << 3), but it is %s.", word));' in text


def test_an_author_s_only_value_is_shown_once():
    text = flat("void f(std::string path) { std::ifstream file(path); CHECK(file.is_open()) << path; }")
    assert """("The file '%s' could not be opened in f.", path))""" in text


@pytest.mark.parametrize("operand", ["SAME(flags | 2)", "SAME(FLAGS)", "pass_on(FLAGS)"])
def test_a_macro_may_bring_an_operator_of_its_argument(operand):
    head = "#define SAME(x) x\n#define pass_on(x) SAME(x)\n#define FLAGS flags | 2\n"
    assert "static_cast<bool>" in flat(f"{head}void f(int flags) {{ CHECK({operand} <= 3); }}")
    assert "static_cast<bool>" not in flat(f"{head}void f(int flags) {{ CHECK(SAME(flags) <= 3); }}")


def test_an_overloaded_address_operator_runs_once_in_a_comparison_of_c_strings():
    text = flat('struct Cell { Text& operator&(); };\nvoid f(Cell cell) { CHECK_STREQ(&cell, "a") << "no"; }')
    assert "&cell &&" not in text and "strcmp(&cell" not in text


def test_a_negative_value_is_shown_where_its_cast_would_hide_it():
    text = 'void f(int n, unsigned mask, std::vector<int> rows) { CHECK_GE(n, %s) << "It is far too small here"; }'
    assert '(n is %s)", n)' in flat(text % "mask")
    assert "(n is" not in flat(text % "rows.size()")


@pytest.mark.parametrize(
    ("result", "is_ordinary"), [("!static_cast<int>(mode)", True), ("mode == Mode::kOff", False)]
)
def test_an_enum_s_operator_not_that_negates_its_number_says_nothing_of_other_types(result, is_ordinary):
    head = f"enum class Mode {{ kOn, kOff }};\nbool operator!(Mode mode) {{ return {result}; }}\n"
    assert ("EQ(!!x, true" not in flat(head + "void f(Unseen x) { CHECK(x); }")) == is_ordinary


@pytest.mark.parametrize("target", ["torch", "tllm"])
@pytest.mark.parametrize(
    ("check", "condition"),
    [("CHECK(side)", "(!static_cast<bool>(!side),"), ("LOG_IF(FATAL, side)", "(static_cast<bool>(!side),")],
)
def test_an_object_that_operator_not_gives_is_not_negated_again(target, check, condition):
    head = "struct Verdict { operator bool() const; bool operator!() const; };\n"
    head += "enum class Side { kLeft };\nVerdict operator!(Side side);\n"
    assert condition in flat(head + f"void f(Side side) {{ {check}; }}", to=target)


def test_an_operand_of_unknown_types_is_no_bool_where_an_operator_builds_an_object():
    text = "struct Term {}; Term& operator||(Term, bool);\nvoid f(Unseen a, Term b) { CHECK_NE((a || false), b); }"
    assert "const auto checked_value =" not in flat(text) and "%d" not in flat(text)


def test_an_undeclared_constant_is_compared_and_printed_with_no_reference_to_it():
    text = flat("void f(Unseen mode) { CHECK_EQ(mode, Mode::kFast); CHECK(false) << proto::FAILED; }")
    assert "EQ(mode == Mode::kFast, true" in text
    assert '"%s", Mode::kFast)' not in text and '"%s", proto::FAILED)' not in text and "decltype" not in text


def test_a_macro_for_a_class_constant_needs_no_definition_of_it():
    text = "struct Grid { static const int rank = 2; };\n#define RANK Grid::rank\nvoid f(int n) { CHECK(n) << RANK; }"
    assert "+RANK" in flat(text)


@pytest.mark.parametrize("change", ["Reset(&n)", "Clear(n)"])
def test_a_check_is_left_if_a_call_in_its_message_changes_an_operand_that_is_yet_to_be_printed(change):
    text = f"int Clear(int& n);\nvoid f(int n, unsigned mask) {{ CHECK_GE(n, mask) << {change}; }}"
    assert reasons(text) == ["no-exact-form"]


def test_a_wide_character_in_parentheses_is_a_declaration():
    text = 'std::string mark;\nvoid f(int n) { wchar_t (mark) = 1; CHECK(n) << mark << " is wrong"; }'
    assert "mark.c_str()" not in flat(text)


@pytest.mark.parametrize(
    ("denied", "form"),
    [
        ("!ok", "EQ(ok, true,"),
        ("!p", "NOT_NULL(p,"),
        ("!in", "EQ(in.fail(), false,"),
        ("!(ratio > 0)", "GT(ratio, 0,"),
        ("n < 0", "GE(n, 0,"),
        ("p == NULL", "NOT_NULL(p,"),
        ("ratio < 0", "EQ(ratio < 0, false,"),
        ("!unknown", "EQ(!unknown, false,"),
        ("unknown < 0", "EQ(unknown < 0, false,"),
        ("!SUM", "EQ(static_cast<bool>(!SUM), false,"),
    ],
)
def test_a_negation_is_worked_out_only_where_that_is_exact(denied, form):
    head = "#define SUM n + 1\nvoid f(bool ok, int* p, std::ifstream& in, double ratio, int n)"
    assert form in flat(f"{head} {{ LOG_IF(FATAL, {denied}); }}")


@pytest.mark.parametrize("type_", ["unsigned", "unsigned char", "double"])
def test_a_macro_that_needs_a_lambda_is_left_if_a_use_passes_a_volatile_value(type_):
    text = "#define BELOW(a, b) CHECK_LT(a, b)\nvoid f(int n) { %s limit = 2; BELOW(n, limit); }"
    assert reasons(text % type_) == [None]
    assert reasons(text % f"volatile {type_}") == ["no-exact-form"]
