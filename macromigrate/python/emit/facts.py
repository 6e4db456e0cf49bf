"""Which values a generated Python message may show: harmless to read again, small, and not secret."""

import re

from macromigrate.model import Expr
from macromigrate.python.guards.blocks import Places
from macromigrate.python.syntax.lexing import mask

_SECRET = r"""(?ix)
      pass (?! es | ed | _(?:name|id|count|type) )          # password, but not num_passes
    | pwd | secret | credential | priv | sec_?exp | nonce | salt | seed | signature | cookie | session
    | auth (?!or) | card_?n | account
    | (?<!num_) (?<!max_) (?<!n_) token (?! s | iz )        # api_token, but not num_token or tokenizer
    | key (?! word | point )
    | (?<![a-z]) (?:pin|otp|ssn|cvv|pw) (?![a-z])           # user_pin, but not mapping
    | (?-i: [a-z]Pin (?![a-z]) )                            # userPin
"""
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
    """`shows_values` is off in traced code, where the message is evaluated even when the check passes."""

    def __init__(self, condition: str, places: Places, shows_values: bool) -> None:
        self.condition = condition
        self.places = places
        self.shows_values = shows_values

    def spelled(self, source: str) -> str:
        """`password == "hunter2"` would put the password in a log."""
        is_literal = source[-1:] in "\"'" or (source.isdigit() and len(source) > 3)
        return "" if is_literal and re.search(_SECRET, mask(self.condition, strict=False)) else source

    def truth_predicate(self, expr: Expr) -> str:
        return "truthy" if expr.kind in ("name", "member", "index") else "true"

    def shown(self, expr: Expr, other: Expr | None) -> str | None:
        is_measure = _is_length(expr) or (expr.kind == "member" and expr.op in _SHAPES)
        is_compared = other is not None and (other.kind == "number" or _is_length(other))
        subject = expr.args[0] if expr.kind == "call" and is_measure else expr
        if not (is_measure or is_compared) or not self._may_read(subject) or re.search(_SECRET, expr.text):
            return None
        return expr.text if is_measure or not self.places.handles_secrets else None

    def shown_type(self, expr: Expr) -> str | None:
        if not self._may_read(expr):
            return None
        return (
            f"{expr.text}.__class__.__name__"
            if self.places.may_rebind_type
            else f"type({expr.text}).__name__"
        )

    def _may_read(self, expr: Expr) -> bool:
        return self.shows_values and _is_readable(expr) and expr.text.isprintable()
