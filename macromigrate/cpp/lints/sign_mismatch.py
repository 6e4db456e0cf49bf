"""This lint finds a signed number that must exceed an unsigned one, so that every negative one passes.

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

import re
from collections.abc import Iterator
from functools import partial

from macromigrate.cpp.emit.conversions import negative_that_passes
from macromigrate.cpp.lints.calls import TargetCall
from macromigrate.cpp.lints.mistakes import Draft, Mistake
from macromigrate.cpp.semantic.types import type_of_number


def find(call: TargetCall) -> Iterator[Mistake]:
    if not call.is_comparison or call.key in ("==", "!="):
        return
    lesser = int(call.key.startswith(">"))
    # Most checks are settled by a plain number or by one side, which spares looking up the other's type.
    if any(map(str.isdigit, call.tested)) or not call.context.type_of(call.expressions[lesser]).is_unsigned:
        return
    left, right = call.sides
    if signed := negative_that_passes(call.key, left, right, call.comparisons):
        detail = f"{signed.text} is of type {signed.type.name}, and {call.tested[lesser]} is unsigned"
        yield Mistake(detail, partial(_make_signed, lesser), is_unsafe=True)


def _make_signed(side: int, draft: Draft) -> bool:
    """Makes one operand signed.

    `1UL` becomes `1`, and `sizes.size()` becomes `static_cast<int64_t>(sizes.size())`.
    """
    operand = draft.operands[side]
    bare = re.sub(r"(?i)[ul]+$", "", operand)
    is_signed = (number := type_of_number(bare)).is_known and not number.is_unsigned
    draft.operands[side] = bare if is_signed else f"static_cast<int64_t>({operand})"
    return True
