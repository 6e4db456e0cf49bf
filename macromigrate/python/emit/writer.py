"""Chooses the words of the message and the class of the exception for one assert."""

import ast
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.expr import Expr, Part
from macromigrate.model import Leave
from macromigrate.python.emit.facts import PythonFacts
from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.model import PythonRun
from macromigrate.python.semantic.roles import checks_argument, is_type_error
from macromigrate.python.syntax.parsing import dotted_name, names_in
from macromigrate.ruleset.rulebook import Rulebook
from macromigrate.ruleset.tables import fill
from macromigrate.wording.sentences import Describer, error_kind
from macromigrate.wording.vocabulary import Vocabulary

if TYPE_CHECKING:
    from macromigrate.wording.answers import AnswerSheet

_MOST_NODES = 2000  # The wording recurses once for each operator of a condition.
_ACCEPTING = (ast.Return, ast.Assign)  # A branch that ends in one of these has accepted its input.
_WRONG_VALUE, _WRONG_TYPE = "ValueError", "TypeError"  # `--exception auto` raises these for an argument.


class Failure(NamedTuple):
    """A failed check raises `exception`. Its message is the author's `kept` one, if any, and then `words`."""

    exception: str
    kept: ast.expr | None
    words: list[Part]


class FailureWriter:
    """Chooses the message and the exception for the asserts of one run."""

    def __init__(self, rulebook: Rulebook, run: PythonRun) -> None:
        self.vocabulary = Vocabulary(rulebook.wording)
        self._target = rulebook.target("python")
        self._run = run
        # These give some conditions a more exact class: under `ValueError`, `isinstance` gets `TypeError`.
        self._refinements = self._target.exceptions.get(run.settings.exception or "", {})
        self._is_auto = run.settings.exception == "auto"
        others = (_WRONG_VALUE, _WRONG_TYPE) if self._is_auto else self._refinements.values()
        self.exceptions = (run.exception, *others)

    def _exception(self, site: AssertSite) -> str:
        if not (self._is_auto and checks_argument(site)):
            return self._run.exception
        return _WRONG_TYPE if is_type_error(site) else _WRONG_VALUE

    def failure(self, facts: PythonFacts, sheet: "AnswerSheet | None") -> Failure:
        """Chooses the failure of an assert. `sheet` holds the words of a message file or a reviewer."""
        site = facts.site
        words, kind, exception = list[Part](), "", self._exception(site)
        if not site.node.msg and (explanation := _explanation(site.node.test)):
            words = [Part(explanation)]  # The message is in the condition, as in `assert not "text"`.
        elif not site.node.msg or self._refinements:
            # The condition is described either for a missing message, or only to refine the class.
            generated, shapes, generated_kind = self._describe(facts)
            refined = (
                self._refinements[key] for key in (*shapes, generated_kind) if key in self._refinements
            )
            exception = next(refined, exception)
            if not site.node.msg:
                words, kind = generated, "" if site.settings.error_kind == "none" else generated_kind
        elif exception != self._run.exception and (sentence := self._around_bare_value(facts)):
            # A sentence replaces a message that is only a name, as in `assert n < 256, n`.
            if sheet:
                sheet.keep_as_it_is(site.start, f"{{{dotted_name(site.node.msg)}}}")
            return Failure(exception, None, sentence)
        if sheet:
            from macromigrate.python.emit.offer import reworded

            words, kind = reworded(sheet, facts, words, kind, self._target.kinds)
        prefix = [Part(fill(self._target.message.prefix, {"kind": kind}))] if kind else []
        return Failure(exception, site.node.msg, [*prefix, *words])

    def _around_bare_value(self, facts: PythonFacts) -> list[Part]:
        """Returns a sentence that shows `n` for `assert n < 256, n`, since `ValueError(n)` says nothing."""
        message = facts.site.node.msg
        if not isinstance(message, ast.Name) or message.id not in names_in(facts.site.node.test):
            return []
        words, field = self._describe(facts)[0], facts.shown(facts.site.expr_of(message), None)
        if not (field and "!r" in field and any(part.is_value and part.text == field for part in words)):
            return []
        return [
            Part(f"{message.id}!r", True) if part.is_value and part.text == field else part for part in words
        ]

    def _describe(self, facts: PythonFacts) -> tuple[list[Part], tuple[str, ...], str]:
        """Returns the generated sentence, the shapes of the condition, and its kind of error."""
        site, setting = facts.site, facts.site.settings.error_kind
        if site.end - site.start > _MOST_NODES and sum(1 for _ in ast.walk(site.node.test)) > _MOST_NODES:
            raise Leave("too-deep")
        condition = None if site.always_fails else _with_earlier_lengths(site)
        words, shapes = Describer(self.vocabulary, facts).describe(condition, wants_kind=setting == "auto")
        fixed_kind = None if setting == "none" else setting
        return words, shapes, error_kind(self.vocabulary, shapes, fixed_kind, self._target.default_kind)


def _with_earlier_lengths(site: AssertSite) -> Expr:
    """Returns the condition to put in words. In the `else` of `if len(a) == 4`, 4 is allowed too."""
    condition, measured = site.condition, _measured_name(site.node.test)
    clause: ast.AST = site.node
    for suite in site.suite.outward() if measured else ():
        branch = suite.owner
        if not (isinstance(branch, ast.If) and suite.part == "orelse" and suite.clauses[0] is clause):
            break
        if _measured_name(branch.test) != measured or not isinstance(branch.body[-1], _ACCEPTING):
            break
        earlier = site.expr_of(branch.test)
        condition = Expr("binary", f"{earlier.text} or {condition.text}", "or", (earlier, condition))
        clause = branch
    return condition


def _measured_name(test: ast.expr) -> str:
    """Returns the `a` of `len(a) == 4`, and the empty string for a condition of any other form."""
    match test:
        case ast.Compare(ast.Call(ast.Name("len"), [ast.Name(name)]), [ast.Eq()], [ast.Constant(int())]):
            return name
    return ""


def _explanation(condition: ast.expr) -> str:
    """Returns the text of `not "text"` or `False and "text"`, which always fail."""
    match condition:
        case ast.UnaryOp(ast.Not(), ast.Constant(str(text))):
            return text if text.isprintable() else ""
        case ast.BoolOp(ast.And(), [ast.Constant(False | 0), ast.Constant(str(text))]):
            return text if text.isprintable() else ""
    return ""
