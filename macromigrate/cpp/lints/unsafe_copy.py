"""An operand that the macro's own copy, `auto value = (operand);`, slices or leaves dangling.

Found:
    PADDLE_ENFORCE_EQ(shape, Square(), error);
    PADDLE_ENFORCE_EQ(*pointer, Square(), error);
    PADDLE_ENFORCE_EQ(Line().c_str(), name, error);
    PADDLE_ENFORCE_EQ((name + "x").data(), name, error);
    PADDLE_ENFORCE_EQ(std::string_view(Line()), name, error);
    PADDLE_ENFORCE_EQ(Strip(Line()), name, error);
    PADDLE_ENFORCE_NE(Sizes().begin(), sizes.end(), error);

Fine:
    PADDLE_ENFORCE_EQ(pointer, &shape, error);
    PADDLE_ENFORCE_EQ(Square(), Square(), error);
    PADDLE_ENFORCE_EQ(shapes[0], shapes[1], error);
    PADDLE_ENFORCE_EQ(name.c_str(), Line(), error);
    PADDLE_ENFORCE_EQ(Strip(name), Line().substr(1), error);
    PADDLE_ENFORCE_EQ(Intern(Line()), name, error);
    PADDLE_ENFORCE_NE(Sizes().data(), nullptr, error);
"""

from collections.abc import Iterator

from macromigrate.cpp.lints.calls import TargetCall
from macromigrate.cpp.semantic.lifetimes import is_sliced, temporary_behind
from macromigrate.cpp.syntax.expressions import parse


def find(call: TargetCall) -> Iterator[str]:
    if not (call.is_comparison and call.target.lint.copies_operands):
        return
    # What is compared with a number or with null is only a number or an address.
    if any(parse(text).kind in ("number", "bool", "char", "null") for text in call.tested):
        return
    for side in call.sides:
        if is_sliced(side.expr, call.operands):
            yield f"the copy of {side.text} is only a {side.type.name}"
        elif temporary := temporary_behind(side.expr, call.operands):
            yield f"{side.text} points into {temporary.text}, which is gone before the comparison"
