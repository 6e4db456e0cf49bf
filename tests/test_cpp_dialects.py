"""What sets each dialect apart, beyond the examples in its rule file."""

import pytest
from support import flat, migrate, reasons, write


@pytest.mark.parametrize(
    ("dialect", "statement"),
    [
        ("glog", "LOG(DFATAL) << a"),
        ("glog", "LOG_EVERY_T(FATAL, 1.0) << a"),
        ("glog", "PLOG_EVERY_N(FATAL, 2) << a"),
        ("glog", "SYSLOG_ASSERT(a)"),
        ("glog", 'RAW_DCHECK(a, "text")'),
        ("absl", "LOG(DFATAL) << a"),
        ("absl", "LOG_EVERY_N(FATAL, 2) << a"),
        ("absl", "ABSL_LOG_IF_EVERY_POW_2(QFATAL, a) << a"),
        ("tvm", "TVM_FFI_CHECK_EQ(a, 1, KeyError)"),
        ("tvm", "TVM_FFI_LOG_AND_THROW(ValueError) << a"),
    ],
)
def test_a_macro_with_no_exact_form_is_listed(dialect, statement):
    assert reasons(f"void f() {{ {statement}; }}", from_=(dialect,), debug_checks="always") == [
        "no-exact-form"
    ]


def test_abseil_s_null_test_is_left_where_its_value_is_used():
    text = "void f(int* p) { ABSL_DIE_IF_NULL(p); g(ABSL_DIE_IF_NULL(p)); PLOG(QFATAL) << 1; }"
    assert reasons(text, from_=("absl",)) == [None, "used-as-expression", None]


def test_a_header_that_a_rule_file_names_without_delimiters_is_included_in_quotes():
    text = "enum Color { kRed };\ntemplate <class Sink> void AbslStringify(Sink& sink, Color);\n"
    text += "void f(int n, Color color) { CHECK(n) << color; }"
    assert '#include "absl/strings/str_cat.h"\n' in flat(text, from_=("absl",))


def test_mnn_converts_only_what_may_not_be_a_truth_value():
    text = flat(
        "void f(float x, int n) { MNN_ASSERT(x) MNN_ASSERT(x < 1 && g()) MNN_ASSERT(n) }",
        from_=("mnn",),
        debug_checks="always",
    )
    assert text.count("static_cast<int>") == 1 and "static_cast<int>(x)" in text


NEWER_TLLM = {
    "include/tensorrt_llm/common/assert.h": "// tensorrt_llm::DebugConfig std::source_location",
    "include/tensorrt_llm/common/tllmException.h": "// std::format",
}


def test_the_newer_tensorrt_llm_has_its_switch_in_a_namespace():
    write(NEWER_TLLM)
    text = flat("void f() { TLLM_CHECK_DEBUG(a); }", from_=("tllm",), debug_checks="guard")
    assert "if (tensorrt_llm::DebugConfig::isCheckDebugEnabled())" in text


def test_no_printf_format_is_written_for_the_newer_tensorrt_llm():
    write(NEWER_TLLM)
    assert reasons("void f() { CHECK(a) << a; }", to="tllm") == ["no-exact-form"]


def test_a_format_with_fields_is_no_bug_even_without_the_header():
    assert reasons('void f() { TLLM_CHECK_WITH_INFO(a, "n is {}", n); }', from_=("tllm",)) == [
        "unreadable-format"
    ]


def test_a_target_s_own_macros_are_not_read_as_its_dialect():
    written = 'TLLM_CHECK_WITH_INFO(n<9, "too many"); TLLM_THROW("no %d", n);'
    result = migrate(f"void f(int n) {{\n  TLLM_CHECK(n > 0);\n  {written}\n}}\n", from_=("tllm",), to="tllm")
    assert [finding.line for finding in result.findings] == [2]
    assert written in result.text


@pytest.mark.parametrize(
    ("dialect", "check", "reason"),
    [
        ("dmlc", "CHECK(b)", "dangling-else"),
        ("dmlc", "CHECK_EQ(b, 1) << b", "dangling-else"),
        ("tvm", "TVM_FFI_ICHECK(b)", "dangling-else"),
        ("dmlc", "LOG(FATAL) << b", None),
        ("glog", "CHECK(b)", None),
    ],
)
def test_an_else_that_the_macro_s_own_if_takes_is_reported(dialect, check, reason):
    assert reasons(f"void f(int a, int b) {{ if (a) {check}; else g(); }}", from_=(dialect,)) == [reason]
