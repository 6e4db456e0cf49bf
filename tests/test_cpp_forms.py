"""Which form a check gets, and what its message says."""

import pytest
from support import flat, migrate, reasons, write


def statement(check, declarations="", **settings):
    return flat(f"void f({declarations}) {{\n{check}\n}}", **settings).partition("{\n")[2].removesuffix("\n}")


def form(check, declarations=""):
    return statement(check, declarations).partition(", InvalidArgument")[0].removeprefix("PADDLE_ENFORCE_")


def message(check, declarations="", **settings):
    return statement(check, declarations, **settings).partition("InvalidArgument(")[2].removesuffix("));")


@pytest.mark.parametrize(
    ("declarations", "check", "expected"),
    [
        ("", "CHECK_EQ(Count(), n);", "EQ(Count(), n"),
        ("", "CHECK_EQ(dims.size() == 2UL, true);", "EQ(dims.size() == 2UL, true"),
        ("", "CHECK_EQ(n, flip ? rows : cols);", "EQ(n, flip ? rows : cols"),
        ("const std::string& a", 'CHECK_NE(a, "x");', 'NE(a, "x"'),
        ("std::atomic<int>& n", "CHECK_LT(n, a & b);", "EQ(n < (a & b), true"),
        ("const Shape& a", "CHECK_EQ(a, b);", "EQ(a == b, true"),
        ("int* p", "CHECK_EQ(*p = q, nullptr);", "EQ((*p = q) == nullptr, true"),
        ("", "CHECK(a<b | c >> 1);", "EQ(static_cast<bool>(a<b | c >> 1), true"),
        ("int a, int b", "CHECK((int)(n) && a == b);", "EQ(static_cast<bool>((int)(n) && a == b), true"),
        ("std::atomic<int>& n", "CHECK_EQ(n, (a) & b);", "EQ(n == ((a) & b), true"),
        ("std::atomic<int>& n", "CHECK_EQ(n, a<b && c > (d));", "EQ(n == (a<b && c > (d)), true"),
        ("", "CHECK((n) xor (a) != b);", "EQ(static_cast<bool>((n) xor (a) != b), true"),
        ("", "CHECK((n) bitand -a != b);", "EQ(static_cast<bool>((n) bitand -a != b), true"),
        ("int n", "CHECK(n > (int)-1);", "GT(n, (int)-1"),
        ("Shape* a", "CHECK_EQ(*a, b);", "EQ(*a == b, true"),
        ("int* a", "CHECK_EQ(*a, b);", "EQ(*a, b"),
        ("", "CHECK_EQ(name, Label().c_str());", "EQ(name == Label().c_str(), true"),
        ("", "CHECK_EQ(std::move(s), t);", "EQ(std::move(s) == t, true"),
        ("", "CHECK_EQ(::std::move(s), t);", "EQ(::std::move(s) == t, true"),
        ("", "CHECK_NE(p, NULL);", "EQ(p != NULL, true"),
        ("Item* p", "CHECK_NE(p, NULL);", "NOT_NULL(p"),
        ("", "CHECK(items.size());", "EQ(static_cast<bool>(items.size()), true"),
        ("", "CHECK(is_ready);", "EQ(static_cast<bool>(is_ready), true"),
        ("", "CHECK(!done);", "EQ(!done, true"),
        ("", "CHECK(a > b);", "EQ(a > b, true"),
        ("int a", "CHECK(a > b.size());", "GT(a, b.size()"),
        ("std::shared_ptr<Item> p", "CHECK(p);", "NOT_NULL(p"),
        (
            "",
            "auto p = std::make_unique<Item>(); CHECK(nullptr != p);",
            "auto p = std::make_unique<Item>(); PADDLE_ENFORCE_NOT_NULL(p",
        ),
        ("", "CHECK_NOTNULL(ring[k % 2]);", "EQ(ring[k % 2] != nullptr, true"),
        ("", "CHECK((w < 2 && w >= 1));", "EQ((w < 2 && w >= 1), true"),
        ("", "CHECK((or)x);", "EQ(static_cast<bool>((or)x), true"),
        ("", "CHECK(Has<1>(x));", "EQ(static_cast<bool>(Has<1>(x)), true"),
        ("", "CHECK(Has<A && B>(x));", "EQ(static_cast<bool>(Has<A && B>(x)), true"),
        ("", "CHECK((this->*hook)(opts));", "EQ(static_cast<bool>((this->*hook)(opts)), true"),
        ("", 'CHECK(GET_AS(bool, attr("on")));', 'EQ(static_cast<bool>(GET_AS(bool, attr("on"))), true'),
        ("", "CHECK_GT((*operator->()).size(), 0);", "GT((*operator->()).size(), 0"),
        ("", "CHECK(dims == Dims({1, 2}));", "EQ(dims == Dims({1, 2}), true"),
        ("", "LOG_IF(FATAL, rate < 0);", "EQ(rate < 0, false"),
    ],
)
def test_form(declarations, check, expected):
    assert form(check, declarations) == expected


def test_a_member_is_looked_up_in_the_header_of_the_same_name():
    write(
        {
            "a.h": "class Pool {\n  void Drain();\n private:\n  std::atomic<int> live_{0};\n  int size_ = 0;\n};"
        }
    )
    text = flat('#include "a.h"\nvoid Pool::Drain() {\n  CHECK_EQ(live_, 0);\n  CHECK(size_ > 0);\n}')
    assert "EQ(live_ == 0, true" in text
    assert "GT(size_, 0" in text


@pytest.mark.parametrize(
    ("body", "condition"),
    [("a + b", "!M"), ("a == b", "(int)M < 2"), ("a, b", "1 < M"), ("a bitand b", "M != 0")],
)
def test_a_macro_s_own_operator_may_be_the_loosest(body, condition):
    assert f"EQ(static_cast<bool>({condition}), true" in flat(
        f"#define M {body}\nvoid f() {{ CHECK({condition}); }}"
    )


def test_a_comma_hidden_by_a_header_s_macro_is_protected():
    write({"pairs.h": "#define FIRST First<1, 2>()\n"})
    assert "EQ(static_cast<bool>(k == FIRST), true" in flat(
        '#include "pairs.h"\nvoid f() { CHECK(k == FIRST); }'
    )


@pytest.mark.parametrize(
    "head",
    [
        "For(n * size, [&](int i)",
        "Both([&](int* size) { int* size = p; }, [&]",
        "Run([&](int k = g(n * size), void (*then)(int* size))",
    ],
)
def test_what_only_looks_like_a_parameter_is_no_evidence(head):
    assert "static_cast<bool>(size)" in statement(head + " { CHECK(size); });", "int size")


@pytest.mark.parametrize(
    "head", ["Run(v[0], [q = v[1]](int a[2], int* p) [[gnu::hot]]", "for (int* p : all) Run([&]"]
)
def test_a_lambda_sees_its_parameters_and_the_loop_that_it_is_the_body_of(head):
    assert "NOT_NULL(p" in statement(head + " { CHECK(p); });")


@pytest.mark.parametrize(
    "code",
    [
        "template <int n> void f() { CHECK(n); }",
        "template <int n> struct S { void f() { CHECK(n); } };",
        "void f() { auto g = []<int n>() { CHECK(n); }; }",
        "void f() { int (n) = 1; CHECK(n); }",
        "void f() { int (&n)[2] = a; CHECK(n); }",
        "void f(int (n)) { CHECK(n); }",
        "void f() { if (int n = g()) { h(); } else { CHECK(n); } }",
        "void f() { if (int n = g()) { h(); } else CHECK(n); }",
        "void f() { if (int n = g()) h(); else { CHECK(n); } }",
        "void f() { if (int n = g(); n > 1) { h(); } else if (k) { h(); } else { CHECK(n); } }",
        "void f() { if (int n = g(); n > 1) { h(); } else if (k) { CHECK(n); } }",
        "struct B { int n; }; struct D : B { void f() { CHECK(n); } };",
        "struct B { int n; }; struct D : public ns::B<int>, C { void f(); }; void D::f() { CHECK(n); }",
        "struct D : Unseen { void f() { CHECK(n); } };",
        "void Unseen::f() { CHECK(n); }",
        "void f() { enum { n = 1 }; CHECK(n); }",
        "struct S { enum { n = 1 }; void f() { CHECK(n); } };",
        "struct S { union { int n; float x; }; void f() { CHECK(n); } };",
        "namespace a { int n; } namespace a { void f() { CHECK(n); } }",
        "namespace a { int n; void f(); } void a::f() { CHECK(n); }",
        "namespace a { namespace { int n; } void f() { CHECK(n); } }",
        "void f() { using a::n; CHECK(n); }",
        "void f() { DECLARE(int, n); CHECK(n); }",
        "void f() { FOR_EACH(n, v) { CHECK(n); } }",
        "void f() { for (int n : v) if (k) h(); else CHECK(n); }",
        "void f(int n) try { h(); } catch (...) { CHECK(n); }",
        "void f() { struct { int a; } s, n; CHECK(n); }",
        "void f() { struct P { int a; } n; CHECK(n); }",
        "void f() { alignas(8) int n; CHECK(n); }",
        "void f() { __attribute__((unused)) int n; CHECK(n); }",
        "void f() { int n __attribute__((unused)); CHECK(n); }",
        "void f() { std::array<int, (1>2)> n; CHECK(n); }",
        "void f() { int a[2] = {1,{2}}, n; CHECK(n); }",
        "struct O { static int n; struct I { void f(); }; }; void O::I::f() { CHECK(n); }",
        "void f(int... n) { CHECK(n); }",
        "void f(char* n) { if (auto [it, n] = g(); !n) {} else { CHECK(n); } }",
        "void f(char* n) { if (const int & n = 1) {} else { CHECK(n); } }",
        "void f() { std::unique_ptr<int> n(new int); if (int n = 1) {} else { CHECK(n); } }",
        "struct O { char* n; struct I : B { void f() { CHECK(n); } }; };",
        pytest.param("void f() {" + "g();\n" * 50_000 + "enum { n }; CHECK(n); }", id="far away"),
        "void f() { MACRO(x) int n = 0; CHECK(n); }",
    ],
)
def test_a_declaration_that_is_not_read_still_hides_a_namesake(code):
    assert "static_cast<bool>(n)" in flat("char* n;\n" + code)


@pytest.mark.parametrize("outer", ["struct S { char* n; void f() { %s } };", "void f(char* n) { { %s } }"])
@pytest.mark.parametrize(
    ("inner", "hides"),
    [
        ("if (int n = g()) h(); else CHECK(n);", True),
        ("enum { m, n }; CHECK(n);", True),
        ("alignas(8) int n = 0; CHECK(n);", True),
        ("n = g(n, *n, k * n[0], k > n[1]); in >> n; s.n = 0; LOG_ALL(k, n); CHECK(n);", False),
        ("if (n) { delete n; return n; } CHECK(n); { int n; }", False),
    ],
)
def test_only_a_declaration_hides_a_member_or_a_local(outer, inner, hides):
    assert ("NOT_NULL(n" not in flat(outer % inner)) == hides


@pytest.mark.parametrize(
    "code",
    [
        "const int n = 3; void Unseen::f() { CHECK(n > 0); }",
        "int n; struct S { void f() { CHECK(n > 0); } };",
        "extern int n; int n; void g(int n); void f() { CHECK(n > 0); }",
        "void f(int n) { int t = k*n + 2*n; if (k&&n) { CHECK(n > 0); } }",
        "void f(int n) { for (i = 0, n = 3; ; ) { CHECK(n > 0); } }",
        "void f(int n) { for (auto x : enumerate(v, n)) { CHECK(n > 0); } }",
        "void f(int n) { KERNEL_LOOP(i, n) { CHECK(n > 0); } }",
        "void f(int 长度) { int 宽度 = 1; if (k) { CHECK(长度 > 0); } }",
    ],
)
def test_what_only_looks_like_a_declaration_hides_nothing(code):
    assert "PADDLE_ENFORCE_GT(" in flat(code)


def test_a_number_that_may_be_hidden_is_compared_like_any_unknown():
    assert "EQ(n, k," in flat("struct S { int n; void f() { for (int n : v) {} CHECK_EQ(n, k); } };")


def test_another_function_s_parameter_is_no_evidence():
    assert "static_cast<bool>(p)" in flat("void g(int* p);\nvoid h(int* p) {}\nvoid f() { CHECK(p); }")


@pytest.mark.parametrize("check", ["CHECK(false);", "CHECK(0);", 'CHECK(false && "why");', 'CHECK(!"why");'])
def test_a_check_that_always_fails_throws(check):
    assert statement(check).startswith("PADDLE_THROW(InvalidArgument(")


@pytest.mark.parametrize(
    ("declarations", "check", "expected"),
    [
        ("int n", "CHECK_GE(n, 1);", '"Expected n to be at least 1, but received %s.", n'),
        ("int n", "CHECK(0 < n);", '"Expected n to be greater than 0, but received %s.", n'),
        ("", "CHECK_LE(n, static_cast<Index>(limit));", '"Expected n to be at most limit."'),
        ("", "CHECK_LE(n, limit);", '"Expected n to be at most limit."'),
        ("char c", "CHECK_EQ(c, ',');", "\"Expected c to equal ','.\""),
        ("int i", "CHECK_LT(i++, 3);", '"Expected i++ to be less than 3."'),
        ("volatile int n", "CHECK_EQ(n, 3);", '"Expected n to equal 3."'),
        ("", "CHECK_EQ(Load().size(), 3);", '"Expected the size of Load() to equal 3."'),
        ("", "CHECK(!names.empty());", '"Expected names not to be empty."'),
        ("", "CHECK_GT(names.size(), 0U);", '"Expected names not to be empty."'),
        ("", "CHECK(ids.count(id));", '"Expected ids to contain id."'),
        ("", "CHECK(ids.find(id) == ids.end());", '"Expected ids not to contain id."'),
        ("", "CHECK(it != table.end());", '"Expected it to point to an element of table."'),
        ("", "CHECK(file.is_open());", '"Expected file to be open."'),
        ("int i", "CHECK(i >= 0 && i < n);", '"Expected i to be in the range [0, n), but received %s.", i'),
        ("", "CHECK(n == 1 || n == 3);", '"Expected n to equal 1 or 3."'),
        ("int* p", "CHECK(p && *p > 1);", '"Expected p not to be null and *p to be greater than 1."'),
        ("", "CHECK_EQ(n % step, 0);", '"Expected n to be a multiple of step."'),
        ("", "CHECK_EQ(n % step, 1);", '"Expected n %% step to equal 1."'),
        ("", "LOG_IF(FATAL, rate < 0);", '"Expected rate not to be less than 0."'),
        ("", r'CHECK_EQ(mode, "a\\b");', r'"Expected mode to equal \"a\\\\b\"."'),
        ("", 'CHECK(f("x"));', r'"A requirement was not met. Expected f(\"x\") to be true."'),
        ("", 'CHECK(ok) << "Short.";', '"Expected ok to be true. Short."'),
        ("", "CHECK(ok) << why;", '"Expected ok to be true: %s", why'),
        ("", 'CHECK(ok) << "100% of the rows failed" << std::endl;', '"100%% of the rows failed"'),
        (
            "",
            'CHECK(ok) << "One long literal and "\n "two " << __LINE__;',
            '"One long literal and two %s", __LINE__',
        ),
        (
            "",
            'CHECK(ok) << "The count is too low: " << "%" PRId64;',
            '"The count is too low: %s", "%" PRId64',
        ),
        (
            "",
            'CHECK(ok) << "The range is from " << -n << ".." << n - 1;',
            '"The range is from %s..%s", -n, n - 1',
        ),
        (
            "",
            'CHECK(ok) << "There is no library: " << [[err text] UTF8String];',
            '"There is no library: %s", [[err text] UTF8String]',
        ),
        ("", 'CHECK((n == 1 || n == 2) && "Only one or two axes work");', '"Only one or two axes work"'),
    ],
)
def test_message(declarations, check, expected):
    assert message(check, declarations) == expected


def test_a_define_s_parameter_is_named_by_the_preprocessor_and_not_evaluated_again():
    assert '"Expected %s to be greater than 0.", #a))' in flat(
        "#define NEED(a) do { CHECK_GT(a, 0); } while (0)"
    )


@pytest.mark.parametrize(
    ("check", "kind"),
    [
        ("CHECK(ids.count(id));", "NotFound"),
        ("CHECK(!ids.count(id));", "AlreadyExists"),
        ('CHECK_LT(i, ids.size()) << "That index is not in the list";', "OutOfRange"),
        ("CHECK(false);", "Unimplemented"),
        ("CHECK_EQ(a, b);", "InvalidArgument"),
        ('LOG(FATAL) << "x";', "Fatal"),
    ],
)
def test_error_kind_auto(check, kind):
    assert f"{kind}(" in statement(check, error_kind="auto")


def test_error_kind_by_name():
    assert "PreconditionNotMet(" in statement("CHECK(ok);", error_kind="PreconditionNotMet")
    assert statement("CHECK(ok);", to="torch", error_kind="OutOfRange").startswith("TORCH_CHECK_INDEX(ok, ")


@pytest.mark.parametrize(
    ("dialect", "check", "reason"),
    [
        ("tllm", 'TLLM_CHECK_WITH_INFO(ok, "%d of %d", a);', "format-mismatch"),
        ("tllm", 'TLLM_CHECK_WITH_INFO(ok, "none", a);', "format-mismatch"),
        ("tllm", 'TLLM_CHECK_WITH_INFO(ok, "%s", name);', "format-mismatch"),
        ("tllm", 'TLLM_CHECK_WITH_INFO(ok, "100%");', "format-mismatch"),
        ("tllm", 'TLLM_CHECK_WITH_INFO(ok, "%*d", width, a);', "unreadable-format"),
        ("tllm", "TLLM_CHECK_WITH_INFO(ok, format, a);", "unreadable-format"),
        ("paddle-legacy", 'PD_CHECK(n > 0, "n is %d", n);', "format-ignored"),
        ("paddle-legacy", 'PADDLE_ENFORCE(ok, phi::errors::NotFound("x"));', "already-typed"),
        ("glog", "CHECK_STREQ(Word(), other);", "no-exact-form"),
        ("glog", "PCHECK(ok) << Describe();", "no-exact-form"),
    ],
)
def test_messages_that_cannot_be_carried_over(dialect, check, reason):
    assert reasons(f"void f(std::string name) {{ {check} }}", from_=(dialect,)) == [reason]


def test_mnn_s_printing_macros_are_never_touched():
    text = 'void f() { MNN_PRINT("a"); MNN_ERROR("b"); MNN_CHECK(ok, "c"); }'
    assert migrate(text, from_=("mnn",), debug_checks="always").findings == ()
