"""This lint finds an integer that is compared with `true`, which only 1 equals.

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
from functools import partial

from macromigrate.cpp.emit.conversions import integer_taken_for_bool
from macromigrate.cpp.lints.calls import TargetCall
from macromigrate.cpp.lints.mistakes import Draft, Mistake
from macromigrate.expr import COMPARISONS

_LOGICAL = COMPARISONS | {"and", "or", "not"}


def find(call: TargetCall) -> Iterator[Mistake]:
    if not (call.is_comparison and "true" in call.tested):
        return
    if any(expr.op in _LOGICAL or expr.op in ("bool", "empty") for expr in call.expressions):
        return  # `a < b`, `static_cast<bool>(a)` and `a.empty()` need no types to be told from a number.
    left, right = call.sides
    if number := integer_taken_for_bool(call.key, left, right, call.comparisons):
        fix = partial(_cast_to_bool, call.sides.index(number))
        yield Mistake(f"{number.text} is of type {number.type.name}", fix, is_unsafe=True)


def _cast_to_bool(side: int, draft: Draft) -> bool:
    draft.operands[side] = f"static_cast<bool>({draft.operands[side]})"
    return True
