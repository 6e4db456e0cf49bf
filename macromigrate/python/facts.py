"""Which values a generated Python message may show: harmless to read again, small, and not secret."""

import re

from macromigrate.model import Expr

_SECRET = (
    r"(?i)pass(?:w|ph|c)|pwd|secret|credential|private|priv(?![a-z])|sec_?exp|nonce|salt|signature|cookie|session"
    r"|auth(?!or\b)|(?<!num_)(?<!max_)(?<!n_)token(?!s|iz)|(?:api|access)key|(?<![a-z])(?:key|pin|otp|ssn|cvv|pw|pass)(?![a-z])"
    r"|card_?n|account|(?-i:[a-z](?:Key|Pin)(?![a-z]))"
)
_SHAPES = ("shape", "ndim")


def _is_readable(expr: Expr) -> bool:
    if expr.kind == "index":
        return _is_readable(expr.args[0]) and expr.args[1].kind in ("number", "name")
    return expr.kind == "name" or (expr.kind == "member" and _is_readable(expr.args[0]))


def _is_length(expr: Expr) -> bool:
    if expr.kind == "index":
        return expr.args[0].op == "shape"
    return (expr.kind == "call" and expr.op == "len" and len(expr.args) == 1) or (expr.kind, expr.op) == (
        "member",
        "ndim",
    )


class PythonFacts:
    """With `shows_values` off, as in traced code, the message is evaluated even when the check passes."""

    def __init__(self, shows_values: bool, type_is_shadowed: bool) -> None:
        self.type_is_shadowed = type_is_shadowed
        self.shows_values = shows_values

    def spelled(self, source: str) -> str:
        return source

    def truth_predicate(self, expr: Expr) -> str:
        return "truthy" if expr.kind in ("name", "member", "index") else "true"

    def shown(self, expr: Expr, other: Expr | None) -> str | None:
        is_measure = _is_length(expr) or (expr.kind == "member" and expr.op in _SHAPES)
        is_small = is_measure or (other is not None and (other.kind == "number" or _is_length(other)))
        subject = expr.args[0] if expr.kind == "call" and is_measure else expr
        return (
            expr.text if is_small and self._may_read(subject) and not re.search(_SECRET, expr.text) else None
        )

    def shown_type(self, expr: Expr) -> str | None:
        if not self._may_read(expr):
            return None
        return f"{expr.text}.__class__.__name__" if self.type_is_shadowed else f"type({expr.text}).__name__"

    def _may_read(self, expr: Expr) -> bool:
        return self.shows_values and _is_readable(expr) and expr.text.isprintable()
