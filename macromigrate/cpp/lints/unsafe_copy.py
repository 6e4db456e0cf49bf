"""This lint finds an operand that the macro's copy, `auto value = (operand);`, slices or leaves dangling.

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
from macromigrate.cpp.lints.mistakes import Mistake
from macromigrate.cpp.semantic.lifetimes import is_sliced, temporary_behind
from macromigrate.expr import Expr

_GIVE_NUMBERS = {"unary": ("-", "not"), "binary": ("*", "/", "%"), "method": ("size", "length")}


def find(call: TargetCall) -> Iterator[Mistake]:
    if not (call.is_comparison and call.target.lint.copies_operands) or any(map(_is_plain, call.expressions)):
        return
    if any(expr.kind == "name" and call.context.type_of(expr).is_number for expr in call.expressions):
        return  # A name is often a local, whose type is quick to find.
    may_be_objects = not any(map(_is_no_object, call.expressions))
    for text, expr in zip(call.tested, call.expressions, strict=True):
        if temporary := temporary_behind(expr, call.context):
            yield Mistake(f"{text} points into {temporary.text}, which is gone before the comparison")
        elif may_be_objects and is_sliced(expr, call.context):
            yield Mistake(f"the copy of {text} is only a {call.context.type_of(expr).name}")


def _is_no_object(expr: Expr) -> bool:
    """Says whether it is written as an iterator, an address or an enumerator, which nothing slices."""
    if expr.kind == "name":
        return expr.text.rpartition(":")[2].isupper() and len(expr.text) > 2
    return (expr.kind, expr.op) in (("method", "begin"), ("method", "end"), ("unary", "&"))


def _is_plain(expr: Expr) -> bool:
    """Says whether it is written as a number or as null, so that the other side is a number or an address."""
    return expr.kind in ("number", "bool", "char", "null") or expr.op in _GIVE_NUMBERS.get(expr.kind, ())
