"""This lint finds a check that passes for every input, which usually has lost its condition.

Found:
    PADDLE_ENFORCE_NOT_NULL("name", error);
    PADDLE_ENFORCE_EQ(count, count, error);
    PADDLE_ENFORCE_GE(sizes.size(), sizes.size(), error);
    PADDLE_ENFORCE_EQ(count == count, true, error);
    PADDLE_ENFORCE_EQ(count > 0 || "too few", true, error);
    PADDLE_ENFORCE_EQ(count != 1 || count != 2, true, error);

Fine:
    PADDLE_ENFORCE_NOT_NULL(text, error);
    PADDLE_ENFORCE_EQ(ratio, ratio, error);
    PADDLE_ENFORCE_EQ(Next(), Next(), error);
    PADDLE_ENFORCE_LT(count, count, error);
    PADDLE_ENFORCE_EQ(count > 0 && "too few", true, error);
    PADDLE_ENFORCE_EQ(count != 1 || wide != 2, true, error);
"""

import re
from collections.abc import Iterator

from macromigrate.cpp.lints.calls import TargetCall
from macromigrate.cpp.lints.mistakes import Mistake
from macromigrate.cpp.semantic.tautologies import why_always_true, why_comparison_holds


def find(call: TargetCall) -> Iterator[Mistake]:
    if call.tested and (why := _why(call)):
        yield Mistake(why)


def _why(call: TargetCall) -> str:
    first = call.tested[0]
    if call.is_comparison:
        if first != call.tested[1] and not any(re.search(r'"|[=!<>]=', text) for text in call.tested):
            return ""  # Most checks end here, and are not even parsed.
        left, right = call.expressions
        return why_comparison_holds(call.key, left, right, call.context)
    if call.key == "not-null":
        return "a string literal is never null" if call.expressions[0].kind == "string" else ""
    if len(call.tested) > 1 or call.key not in ("", "truth", "boolean"):
        return ""
    return why_always_true(call.expressions[0], call.context)
