"""All that the sentence generator asks of Python. A shown value is harmless to read, small and no secret."""

import re
from functools import cached_property

from macromigrate.model import Expr
from macromigrate.python.guards.traced import Tracers
from macromigrate.python.semantic.inference import Inference
from macromigrate.python.semantic.reading import runs_code
from macromigrate.python.semantic.scopes import Scope, SourceFile
from macromigrate.python.semantic.types import NUMBERS, UNKNOWN, Type
from macromigrate.python.syntax.lexing import mask
from macromigrate.python.syntax.trees import expression_in

_TYPE_AS_NAME = r"""(?x) type\b (?<![\w.]type)
    (?: (?<=def[ ]type) | (?![(\[]) )     # `def type(` or `type = 1`, but not `type(x)` or `type[int]`"""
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
_SMALL = NUMBERS | {"enum", "None"}
_MAYBE_NUMBER = _SMALL | {"unknown", "constant"}


def _is_length(expr: Expr) -> bool:
    if expr.kind == "index":
        return expr.args[0].op == "shape"
    return (expr.kind == "call" and expr.op == "len" and len(expr.args) == 1) or (expr.kind, expr.op) == (
        "member",
        "ndim",
    )


class FileFacts:
    """What holds for all the messages of one file."""

    def __init__(
        self, file: SourceFile, inference: Inference, tracers: Tracers, secret_modules: tuple[str, ...]
    ) -> None:
        self.file = file
        self.inference = inference
        self._tracers = tracers
        self._secret_modules = secret_modules

    @property
    def refuses_type(self) -> bool:
        return any(framework.refuses_type for framework in self._tracers.imported)

    @cached_property
    def may_rebind_type(self) -> bool:
        """`type` is a popular name for a variable, so any use but a call counts."""
        return bool(re.search(_TYPE_AS_NAME, self.file.code))

    @cached_property
    def handles_secrets(self) -> bool:
        """In cryptographic code any number may be a key, whatever it is called."""
        return any(map(self.file.imports.has, self._secret_modules))


class PythonFacts:
    """For the assert at the offset `at`. Without `shows_values` a message is plain text."""

    def __init__(self, shared: FileFacts, condition: str, at: int, shows_values: bool) -> None:
        self.shared = shared
        self.condition = condition
        self.at = at
        self.shows_values = shows_values

    @cached_property
    def scope(self) -> Scope:
        """It knows the function's `parameters`, and the `last_assignment` of a local."""
        return self.shared.file.scope_at(self.at)

    def type_of(self, expr: Expr) -> Type:
        node = expression_in(expr.text)
        return self.shared.inference.type_of(node, self.scope) if node else UNKNOWN

    def spelled(self, source: str) -> str:
        """`password == "hunter2"` would put the password in a log."""
        is_literal = source[-1:] in "\"'" or (source.isdigit() and len(source) > 3)
        return "" if is_literal and re.search(_SECRET, mask(self.condition, strict=False)) else source

    def truth_predicate(self, expr: Expr) -> str:
        return "truthy" if expr.kind in ("name", "member", "index") else "true"

    def shown(self, expr: Expr, other: Expr | None) -> str | None:
        is_measure = _is_length(expr) or (expr.kind == "member" and expr.op in _SHAPES)
        if (
            not self.shows_values
            or expr.is_literal
            or expr.text in ("self", "cls")
            or re.search(_SECRET, expr.text)
        ):
            return None
        if not is_measure and (self.shared.handles_secrets or not self._is_small(expr, other)):
            return None
        return expr.text if self._may_read(expr) else None

    def shown_type(self, expr: Expr) -> str | None:
        if self.shared.refuses_type or not self._may_read(expr):
            return None
        return (
            f"{expr.text}.__class__.__name__"
            if self.shared.may_rebind_type
            else f"type({expr.text}).__name__"
        )

    def _is_small(self, expr: Expr, other: Expr | None) -> bool:
        is_compared_with_number = other is not None and (other.kind == "number" or _is_length(other))
        if expr.kind not in ("name", "member", "index"):
            return False
        known = self.type_of(expr)
        if known.kinds == {"enum"} and expr.kind == "member" and self.type_of(expr.args[0]).kinds == {"type"}:
            return False  # `Color.RED` says what it is.
        return known.is_only(_MAYBE_NUMBER if is_compared_with_number else _SMALL)

    def _may_read(self, expr: Expr) -> bool:
        if not (self.shows_values and expr.text.isprintable()):
            return False
        node = expression_in(expr.text)
        return node is not None and not runs_code(node, self.scope, self.shared.inference)
