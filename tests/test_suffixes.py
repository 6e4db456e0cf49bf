"""What the less usual suffixes need."""

from support import becomes, findings, write


def test_a_windows_script_is_python():
    write({"a.pyw": "assert x\n"})
    assert findings() == [("a.pyw", 1, None)]
    assert becomes("assert x\n", "a.pyw") == becomes("assert x\n", "a.py")
