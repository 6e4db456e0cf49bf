"""Messages of the TensorRT-LLM that formats with std::format."""

import pytest
from support import flat, reasons, write

HEADER = {"include/tensorrt_llm/common/tllmException.h": "// std::format"}


def test_a_value_keeps_its_digits_and_its_field_s_options():
    write(HEADER)
    message = '"100% of {{{}}} items are {} and {:x} wide", n, rate, n'
    text = flat(f"void f(int n, double rate) {{ TLLM_THROW({message}); }}", from_=("tllm",))
    assert (
        '"100%% of {%s} items are %s and %s wide", n, std::format("{}", rate).c_str(), '
        'std::format("{:x}", n).c_str()' in text
    )


@pytest.mark.parametrize(
    ("message", "reason"),
    [('"n is %d", n', "format-mismatch"), ('"{1} {0}", a, b', "unreadable-format"), ('"5% short"', None)],
)
def test_what_is_left(message, reason):
    write(HEADER)
    assert reasons(f"void f() {{ TLLM_CHECK_WITH_INFO(ok, {message}); }}", from_=("tllm",)) == [reason]
