"""The target's expansion has commas outside parentheses. They split an argument that a macro passes on.

Left as in-macro-argument:
    void f() { RUN({ CHECK(k); }); }
    void f() { RUN(g(); CHECK(k);); }
    #define RUN(f) AGAIN(f)
        void f() { RUN([&] { CHECK(k); }); }
    void f() { EXPECT_TRUE([&] { CHECK(k); return true; }()); }

Rewritten:
    void f() { DISPATCH(type, [&] { CHECK(k); }); }
    void f() { pool.run([&](int i) { CHECK(k); }); }
"""

from macromigrate.cpp.places.spot import Spot
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.syntax.file import Define
from macromigrate.cpp.syntax.lexing import WORD, code_before, word_before
from macromigrate.cpp.syntax.scopes import Scope
from macromigrate.model import Leave
from macromigrate.text.brackets import closing_parenthesis, opening_parenthesis

_FORWARDING_PREFIXES = ("EXPECT_", "ASSERT_")  # Test frameworks pass their statement on.


class _Arguments:
    """Caches whether each scope is in an argument that a macro passes on, and how many `(` are open in it."""

    def __init__(self, view: View) -> None:
        self.is_passed_on: dict[Scope, bool] = {}
        self.depths: dict[Scope, tuple[int, int]] = {}


def find(spot: Spot) -> Leave | None:
    known, scope, missing = spot.view.analysis(_Arguments), spot.body.scope, []
    while scope not in known.is_passed_on and scope.parent:
        missing.append(scope)
        scope = scope.parent
    is_passed_on = known.is_passed_on.get(scope, False)
    for scope in reversed(missing):
        is_passed_on = known.is_passed_on[scope] = is_passed_on or _is_passed_on(scope, spot)
    return Leave("in-macro-argument") if is_passed_on or _is_in_parentheses(spot, known) else None


def is_in_macro_call(scope: Scope) -> bool:
    """Says whether the braces, or any around them, stand inside the parentheses of a macro."""
    while scope.parent:
        if any(name.isupper() for name in _open_calls(scope)):
            return True
        scope = scope.parent
    return False


def _open_calls(scope: Scope) -> list[str]:
    """Returns the names of the calls still open at a scope's brace: `RUN` and `g` in `RUN(a, g([&] {`."""
    pieces = [piece.rstrip() for piece in scope.outline.split("(")[:-1]]
    return [word_before(piece, len(piece)) for piece in pieces]


def _is_passed_on(scope: Scope, spot: Spot) -> bool:
    """Says whether the braces are directly an argument of a macro that may pass them on."""
    if "(" not in scope.outline:
        return False
    name = _open_calls(scope)[-1]
    if name in spot.view.project.checks:  # If that check is rewritten, it puts the braces in parentheses.
        return name in spot.guarded.kept_checks
    if not name.isupper() and name not in spot.guarded.file.defines:
        return False
    if scope.kind == "argument" or name.startswith(_FORWARDING_PREFIXES):
        return True
    return any(map(_passes_arguments_on, spot.view.defines(name)))


def _passes_arguments_on(define: Define) -> bool:
    """Says whether it hands a parameter to another macro, as `#define RUN(f) AGAIN(f)` does."""
    body, parameters = define.body, set(define.parameters or ())
    calls = (word.end() for word in WORD.finditer(body) if word[0].isupper() and len(word[0]) > 1)
    passed = (body[at : closing_parenthesis(body, at)] for at in calls if body[at:].lstrip().startswith("("))
    return "__VA_ARGS__" not in body and any(parameters.intersection(WORD.findall(text)) for text in passed)


def _is_in_parentheses(spot: Spot, known: _Arguments) -> bool:
    """Says whether the check stands directly inside parentheses, as in `RUN(g(); CHECK(k););`.

    The count of parentheses goes on from the scope's previous check, so that a file is read once.
    """
    code, at, scope = spot.body.code, spot.at, spot.body.scope
    start, depth = known.depths.get(scope, (scope.opening, 0))
    if at >= start:
        depth += code.count("(", start, at) - code.count(")", start, at)
    else:
        depth -= code.count("(", at, start) - code.count(")", at, start)
    known.depths[scope] = (at, depth)
    if depth <= 0 or (opening := opening_parenthesis(code, at, scope.opening)) < 0:
        return False
    # Both branches of an #if may open the same parenthesis.
    name = word_before(code, code_before(code, opening))
    return name.isupper() or not spot.guarded.file.has_directive(opening, at)
