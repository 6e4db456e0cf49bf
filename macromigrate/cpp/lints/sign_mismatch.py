"""A signed number that must exceed an unsigned one. It is converted first, so every negative one passes.

Found:
    PADDLE_ENFORCE_GE(count, 1UL, error);
    PADDLE_ENFORCE_GT(count, 0U, error);
    PADDLE_ENFORCE_LE(sizes.size(), count, error);

Fine:
    PADDLE_ENFORCE_GE(count, 1, error);
    PADDLE_ENFORCE_LT(count, sizes.size(), error);
    PADDLE_ENFORCE_EQ(count, sizes.size(), error);
    PADDLE_ENFORCE_LE(sizes.size(), 4, error);
    PADDLE_ENFORCE_LE(sizes.size(), kMost * 2, error);
    PADDLE_ENFORCE_GE(static_cast<int>(sizes.size()), 1UL, error);
    PADDLE_ENFORCE_GE(static_cast<long>(count), 1U, error);
"""

from collections.abc import Iterator

from macromigrate.cpp.emit.conversions import negative_that_passes
from macromigrate.cpp.lints.calls import TargetCall


def find(call: TargetCall) -> Iterator[str]:
    # A plain number on either side settles it, and spares looking up the other's type.
    if call.is_comparison and call.key not in ("==", "!=") and not any(map(str.isdigit, call.tested)):
        left, right = call.sides
        if signed := negative_that_passes(call.key, left, right, call.comparisons):
            other = right if signed is left else left
            yield f"{signed.text} is of type {signed.type.name}, and {other.text} is unsigned"
