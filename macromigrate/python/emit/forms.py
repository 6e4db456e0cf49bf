"""Writes the lines of the new statement, which is an `if` with a `raise`, or the assert with a message."""

from typing import NamedTuple

from macromigrate.expr import Part
from macromigrate.python.emit.comments import LooseComment, is_about_length, is_pragma, with_comments
from macromigrate.python.emit.layout import PythonLayout
from macromigrate.python.syntax.lexing import mask
from macromigrate.python.syntax.shapes import unparenthesized
from macromigrate.text.brackets import balance


class RaiseParts(NamedTuple):
    """These are the parts of `if test: raise exception(message) from cause`.

    `test` is empty for an assert that always fails, and `cause` outside `except ... as cause`.
    """

    test: str
    exception: str
    message: str | list[Part]
    cause: str

    @property
    def around_message(self) -> tuple[str, str]:
        return f"raise {self.exception}(", f") from {self.cause}" if self.cause else ")"


def _pragmas(comments: list[LooseComment], in_message: bool) -> str:
    """Returns the pragmas that will stand beside the condition, or beside the message."""
    covering = (each for each in comments if (each.covers_message if in_message else each.covers_condition))
    return "".join(
        f"  {each.text}" for each in covering if is_pragma(each.text) and not is_about_length(each.text)
    )


def _needs_own_line(line: str, pragmas: str, indent: str, layout: PythonLayout) -> bool:
    """Says whether a formatter would wrap the line, and leave its pragmas behind on a bracket."""
    is_counted = layout.style.formatter == "black" and not pragmas.startswith("  # type: ignore")
    return bool(pragmas) and not layout.fits(line + pragmas if is_counted else line, indent)


def as_raise(new: RaiseParts, comments: list[LooseComment], indent: str, layout: PythonLayout) -> list[str]:
    test_lines, (head, tail) = [], new.around_message
    if new.test:
        test = layout.tidied(new.test)
        needs_own_line = _needs_own_line(f"if {test}:", _pragmas(comments, in_message=False), indent, layout)
        if needs_own_line and layout.fits(test, indent + layout.step):
            test_lines = layout.opened("if (", test, "):", indent)
        else:
            test_lines = layout.statement("if ", test, ":", indent)
        indent += layout.step
    message = (
        layout.tidied(new.message)
        if isinstance(new.message, str)
        else layout.string(new.message, indent + layout.step)
    )
    if _needs_own_line(head + message + tail, _pragmas(comments, in_message=True), indent, layout):
        raise_lines = layout.opened(head, message, tail, indent)
    else:
        raise_lines = layout.call(head, message, tail, indent)
    return with_comments(test_lines, raise_lines, comments, layout) if comments else test_lines + raise_lines


def as_unformatted_raise(
    new: RaiseParts, comments: list[LooseComment], indent: str, layout: PythonLayout, message_column: int
) -> list[str]:
    """Returns the lines under `# fmt: off`, where the author's breaks and alignment are kept."""
    test_lines, (head, tail) = [], new.around_message
    if new.test:
        shift = (
            len("if not ") - len("assert ") if new.test.startswith("not ") else len("if ") - len("assert ")
        )
        test = new.test if _breaks_are_bracketed(new.test) else f"({new.test})"
        test_lines = _moved(f"{indent}if {test}:", shift if test == new.test else shift + 1, "")
        indent += layout.step
    if isinstance(new.message, str):
        text = new.message
        if unparenthesized(text, mask(text)) != text:  # Its own parentheses become the call's.
            text, message_column = text[1:-1], message_column + 1
        raise_lines = _moved(
            indent + head + text + tail, len(indent + head) - message_column, layout.step if new.test else ""
        )
    else:
        raise_lines = layout.call(head, layout.string(new.message, indent + layout.step), tail, indent)
    return with_comments(test_lines, raise_lines, comments, layout)


def _breaks_are_bracketed(text: str) -> bool:
    code = mask(text)
    return all(balance(code, 0, at) > 0 for at, letter in enumerate(code) if letter == "\n")


def _moved(statement: str, shift: int, step: str) -> list[str]:
    """Moves a statement's later lines along: its first line has moved by `shift`, and its block by `step`."""
    first, *rest = statement.split("\n")
    if mask(first).rstrip().endswith(("(", "[", "{")):
        return [first, *(step + line if line else line for line in rest)]
    return [first, *(" " * shift + line if shift >= 0 else line.removeprefix(" " * -shift) for line in rest)]


def as_assert(
    written: str, message: list[Part], comment: str, indent: str, layout: PythonLayout
) -> list[str]:
    """Adds a message to the assert that is `written`, and keeps the `comment` that follows it."""
    text = layout.string(message, indent + layout.step)
    *earlier, last = (indent + written).split("\n")
    beside = f"  {comment}" if comment else ""
    counted = "" if is_pragma(comment) else beside
    if layout.fits(f"{last}, {text}") and layout.is_short(f"{last}, {text}{counted}"):
        return [*earlier, f"{last}, {text}{beside}"]
    # Black wraps the condition, and not a message that is one literal.
    is_one_literal = " " not in mask(text) and layout.fits(f"), {text}", indent)
    if layout.style.formatter == "black" and is_one_literal and not (earlier or comment):
        return layout.statement("assert ", written.removeprefix("assert").strip(), f", {text}", indent)
    _, *rest = layout.opened("", text, ")", indent)
    return [*earlier, f"{last}, ({beside}", *rest]
