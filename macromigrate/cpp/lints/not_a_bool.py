"""An integer that is compared with `true`, which only 1 equals.

Found:
    PADDLE_ENFORCE_EQ(count, true, error);
    PADDLE_ENFORCE_EQ(true, sizes.size(), error);
    PADDLE_ENFORCE_EQ(count & 2, true, error);
    PADDLE_ENFORCE_NE(count, true, error);
    PADDLE_ENFORCE_EQ(bag.count(1), true, error);

Fine:
    PADDLE_ENFORCE_EQ(count, false, error);
    PADDLE_ENFORCE_EQ(static_cast<bool>(count), true, error);
    PADDLE_ENFORCE_EQ(count & 1, true, error);
    PADDLE_ENFORCE_EQ((count > 0) & (count < 9), true, error);
    PADDLE_ENFORCE_EQ(seen.count(1), true, error);
"""

from collections.abc import Iterator

from macromigrate.cpp.emit.conversions import integer_taken_for_bool
from macromigrate.cpp.lints.calls import TargetCall


def find(call: TargetCall) -> Iterator[str]:
    if call.is_comparison and "true" in call.tested:
        left, right = call.sides
        if number := integer_taken_for_bool(call.key, left, right, call.comparisons):
            yield f"{number.text} is of type {number.type.name}"
