"""Puts a check's comments above the new statement or after it, and a NOLINT beside its code."""

import re
from collections import Counter
from itertools import groupby

from macromigrate.cpp.emit.layout import Call, lay_out, lay_out_beside, without_spaces
from macromigrate.cpp.emit.style import Style
from macromigrate.cpp.syntax.lexing import mask, tokens_hiding_code
from macromigrate.cpp.syntax.markers import LOOK_AROUND, nolints
from macromigrate.cpp.syntax.statements import Site, Statement
from macromigrate.text.source import Source, columns

_BARE_NOLINT = re.compile(
    r"""/[/*] \s* NOLINT (?:\([^()]*\))? \s* (?:\*/)?    # `// NOLINT(runtime/int)`, with no reason given
    """,
    re.X,
)
_TRAILING = re.compile(
    r"""(?P<gap>[ \t]*)
        (?P<comment> // (?![^\n]*\\[ \t]*\n) [^\n]*+    # f(x);  // why
                   | /\* (?:(?!\*/)[^\n])*+ \*/         # f(x);  /* why */
        )
        (?=[ \t]*+(?:\\?\n|\Z))
    """,
    re.X,
)
_MEANS_ITS_PLACE = re.compile(
    r"""NOLINT(?:NEXTLINE|BEGIN|END) | clang-format | macromigrate: | _EXCL_    # // LCOV_EXCL_LINE
      | (?i: falls?[ -]?thr )                                                   # // fall through
    """,
    re.X,
)
_MOST_LINES_FOR_A_COMMENT = 2
_NEVER_FLAGGED = {"0", "1", "true", "false"}


def _comments_in(text: str) -> list[str]:
    return [token[0].rstrip() for token in tokens_hiding_code(text) if token[0].startswith("/")]


def _displaced(original: str, call: Call) -> list[str]:
    """Returns the statement's comments that no operand or value carries along."""
    comments = _comments_in(original) if "/" in original else []
    if not comments:
        return []
    carriers = [*call.operands, *(part.text for part in call.message if part.is_value)]
    carriers += (*(operand for _, operand in call.bound), *call.before, *call.after)
    carried = Counter(without_spaces(comment) for text in carriers for comment in _comments_in(text))
    displaced = []
    for comment in comments:
        key = without_spaces(comment)
        carried[key] -= 1
        if carried[key] < 0 and key != "//":  # An empty one only steered the formatter.
            displaced.append(comment)
    return displaced


def _words(masked: str) -> set[str]:
    """Returns the names and numbers. The inside of a literal is masked with underscores, and has none."""
    return {word for word in re.findall(r"\w+", masked) if word.strip("_")} - _NEVER_FLAGGED


class StatementComments:
    """Holds one statement's comments. `end` is where its edit must end, past any that we move."""

    def __init__(self, source: Source, site: Site, statement: Statement, call: Call) -> None:
        self.source = source
        self.site = site
        self.call = call
        self.span = start, end = statement.start(site), statement.end
        self.end = end
        self.above = _displaced(source.text[start:end], call)
        self.trailing = _TRAILING.match(source.text, end)
        # A NOLINT that moves with an operand, inside a lambda, is still beside its code and needs no help.
        self.markers = [
            marker
            for marker in nolints(source, start, end)
            if not start < marker.comment[0] < end
            or source.text[slice(*marker.comment)].rstrip() in self.above
        ]

    def with_statement(self, style: Style, indent: int, ends_line: bool) -> tuple[list[str], str]:
        """Returns the indented lines of the statements and their comments, and the call alone."""
        statement = lay_out(self.call, style, indent)
        after = ""
        if (
            self.trailing
            and self.markers
            and not self.call.after
            and _BARE_NOLINT.fullmatch(self.trailing["comment"])
        ):
            self.end = self.trailing.end()
        elif self.trailing and ends_line:
            statement, after = self._with_trailing(self.trailing, statement, style, indent)
        if self.markers:
            self.above = [comment for comment in self.above if not _BARE_NOLINT.fullmatch(comment)]
            statement, lines = self._marked(statement, style, indent, after)
        else:
            lines = (" " * indent + statement + after).split("\n")
        before, following = (
            self._beside(each, style, indent) for each in (self.call.before, self.call.after)
        )
        return [*(" " * indent + comment for comment in self.above), *before, *lines, *following], statement

    def _beside(self, statements: tuple[str, ...], style: Style, indent: int) -> list[str]:
        """Returns the lines of the statements around the call. A NOLINT covered them too."""
        lines = [line for each in statements for line in lay_out_beside(each, style, indent).split("\n")]
        return [line + self.marker(style, ends_line=False) for line in lines] if self.markers else lines

    def _with_trailing(
        self, trailing: re.Match[str], statement: str, style: Style, indent: int
    ) -> tuple[str, str]:
        """Returns the statement and the comment to put after it. One that has no room goes above instead."""
        comment, self.end = trailing["comment"], trailing.end()
        after = " " * min(len(trailing["gap"]), style.comment_gap) + comment
        roomy = lay_out(self.call, style, indent, columns(after))
        fits = columns((" " * indent + roomy).rpartition("\n")[2] + after) <= style.width
        if self.site.define or _MEANS_ITS_PLACE.search(comment):
            return roomy if fits else statement, after
        continuation = self._continuation(trailing)
        if (
            fits
            and not continuation
            and roomy.count("\n") - statement.count("\n") <= _MOST_LINES_FOR_A_COMMENT
        ):
            return roomy, after
        self.above += (comment, *continuation)
        return statement, ""

    def _continuation(self, trailing: re.Match[str]) -> list[str]:
        """Returns the further lines of a trailing comment, which start in its column."""
        source, lines = self.source, []
        opening = "\n" + " " * (source.column(trailing.start("comment")) - 1) + "//"
        while source.text.startswith(opening, self.end) and (
            more := _TRAILING.match(source.text, self.end + 1)
        ):
            lines.append(more["comment"])
            self.end = more.end()
        return lines

    def marker(self, style: Style, ends_line: bool = True) -> str:
        """Returns one NOLINT that says what all of them do, since a linter reads only a line's first."""
        categories = dict.fromkeys(marker.categories for marker in self.markers)
        words = "NOLINT" if "" in categories else f"NOLINT({', '.join(categories)})"
        return (
            f"{' ' * style.comment_gap}// {words}"
            if ends_line and not self.site.define
            else f" /* {words} */"
        )

    def _marked(self, statement: str, style: Style, indent: int, after: str) -> tuple[str, list[str]]:
        """Returns the statement, narrower if need be, and its lines with a NOLINT beside covered code."""
        marker = self.marker(style)
        lines, covered = self._covered_lines(" " * indent + statement)
        if any(columns(lines[index] + marker) > style.width for index in covered):
            narrower = style._replace(width=style.width - len(marker))
            statement = lay_out(self.call, narrower, indent, columns(after))
            lines, covered = self._covered_lines(" " * indent + statement)
        last = len(lines) - 1
        lines[last] += after
        if self.source.text[self.end : self.source.line_end(self.end)].strip(" \t\\"):
            # What follows on the line was covered too, and must not become part of a comment.
            if "NOLINT" not in self.source.text[self.end : self.end + LOOK_AROUND].partition("\n")[0]:
                lines[last] += self.marker(style, ends_line=False)
            covered = [index for index in covered if index != last]
        covered = [index for index in covered if "NOLINT" not in lines[index]]
        for _, neighbours in groupby(enumerate(covered), key=lambda pair: pair[1] - pair[0]):
            indexes = [index for _, index in neighbours]
            widest = max(len(lines[index]) for index in indexes)
            for index in indexes:
                lines[index] = lines[index].ljust(widest) + marker
        return statement, lines

    def _covered_lines(self, text: str) -> tuple[list[str], list[int]]:
        """Returns the lines, and those that share a name with a marked line, or else the first."""
        (start, end), words = self.span, set()
        for first, last in (marker.covers for marker in self.markers):
            words |= _words(self.site.code[max(first, start) : min(last, end)])
        lines, code, covered, at = text.split("\n"), mask(text), [], 0
        for index, line in enumerate(lines):
            ends_in_comment = code.startswith(" ", at + len(line))
            if words & _words(code[at : at + len(line)]) and not (line.startswith("#") or ends_in_comment):
                covered.append(index)
            at += len(line) + 1
        return lines, covered or [0]
