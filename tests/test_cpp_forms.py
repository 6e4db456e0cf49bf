"""Forms that depend on more than a fixture can hold. tests/fixtures/forms/ has the rest."""

from support import flat, migrate, write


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
