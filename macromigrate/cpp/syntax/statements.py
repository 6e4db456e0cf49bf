"""Cuts one check out of the code: its arguments, its stream, and whether it is a statement at all."""

import re
from collections.abc import Container

from macromigrate.cpp.syntax.catalog import PASTE, Entry, Use
from macromigrate.cpp.syntax.file import CppFile, Define
from macromigrate.cpp.syntax.lexing import UNCLOSED, code_before, split_arguments, word_before
from macromigrate.cpp.syntax.scopes import Scopes, callable_around
from macromigrate.model import MAX_NESTING, Leave
from macromigrate.text.brackets import opening_parenthesis, without_parentheses
from macromigrate.text.source import Span, trim

_NEXT_CODE = re.compile(r"\s*+(<<|.?)")
_STREAM_TOKEN = re.compile(r"<<|[()\[\]{};,?]")
# An angle bracket in `[i]`, `{1, 2}`, `->`, `<<` or `<=` is not a template's.
_NOT_TEMPLATE_BRACKETS = r"(?x) \[ [^\[\]]* \] | \{ [^{}]* \} | -> | << | <="
_ELSE = re.compile(r"\s*+else\b")
_NO_IF = ("fail", "false", "not-null")  # LOG(FATAL), LOG_IF and CHECK_NOTNULL are expressions.
_RETURN_TYPES = ("void", "bool", "int", "auto")
_EXPRESSION_KEYWORDS = frozenset({"return", "co_return", "throw", "co_yield", "co_await", "and", "or", "not"})


class Site:
    """Says where a use stands. Inside a #define, `code` and `scopes` are those of its body."""

    def __init__(self, use: Use, scopes: Scopes, define: Define | None) -> None:
        self.use = use
        self.code = scopes.code
        self.scopes = scopes
        self.scope = scopes.at(use.start)
        self.define = define


class Statement:
    """Holds the spans of a check's arguments and of its streamed items. `end` is past the semicolon.

    `unbraced` says that it is the whole body of an `if`, a loop or a label. One that `is_open` ends a
    #define, and has no semicolon. Where the check is only a value in a larger statement, `host` gives the
    start of that statement and the end of the check's own call.
    """

    def __init__(
        self,
        arguments: list[Span],
        stream: list[Span],
        end: int,
        unbraced: bool,
        is_open: bool = False,
        host: Span | None = None,
    ) -> None:
        self.arguments = arguments
        self.stream = stream
        self.end = end
        self.unbraced = unbraced
        self.is_open = is_open
        self.host = host

    def start(self, site: Site) -> int:
        return self.host[0] if self.host else site.use.start


class RunsInto(Leave):
    """A stream lacks its semicolon, and reaches the check whose parenthesis is at `opening`."""

    def __init__(self, opening: int) -> None:
        super().__init__("unfinished")
        self.opening = opening


def locate(file: CppFile, use: Use) -> Site | None:
    """Returns where a use stands, or None if the name is only being defined or tested there."""
    if file.code[use.start] != " ":
        if use.opening < 0 and not _is_macro_argument(file.code, use):
            return None
        return Site(use, file.scopes, None)
    define = file.define_at(use.start)
    if (
        define is None
        or use.start < define.body_start
        or use.name.removesuffix(PASTE) in (define.parameters or ())
    ):
        return None
    if not (0 <= use.opening < define.end or use.name.endswith(PASTE)):
        if define.body.strip() != use.name and not _is_macro_argument(file.masked, use):
            return None
        use.opening = -1
    return Site(use, file.scopes_of(define), define)


def _is_macro_argument(code: str, use: Use) -> bool:
    """Says whether the bare name is passed to another macro, as in `APPLY(CHECK_EQ, a, b)`."""
    end = use.start + len(use.name)
    if not code[end : end + 100].lstrip().startswith((",", ")")):
        return False
    if code.endswith(("::", ".", "->"), 0, use.start):  # It is like `State::CHECK`.
        return False
    opening = opening_parenthesis(code, use.start, use.start - 200)
    return opening >= 0 and word_before(code, opening).isupper()


def declares_function(site: Site) -> bool:
    """Says whether the name is that of a function being declared, as in `void CHECK(bool ok)`."""
    return (
        site.scope.holds_functions
        and word_before(site.code, code_before(site.code, site.use.start)) in _RETURN_TYPES
    )


def is_outside_functions(site: Site) -> bool:
    return callable_around(site.scope) is None


def read_statement(file: CppFile, site: Site, entry: Entry, calls: Container[int]) -> Statement:
    """Cuts out the check's statement, or raises Leave. `calls` has the `(` of every check in the file."""
    use, code, limit = site.use, site.code, site.scopes.root.end
    if use.opening < 0:
        if use.name.endswith(PASTE):
            raise Leave("pasted-name")
        raise Leave("open-define" if site.define else "used-as-expression")
    arguments, end = split_arguments(code, use.opening, limit)
    unbraced = require_statement_start(site)
    stream: list[Span] = []
    following = _NEXT_CODE.match(code, end, limit)
    token, after = (following[1], following.end()) if following else ("", limit)
    if token == ";":
        end = after
    elif token == "<<":
        stream, end = _split_stream(file, site, after, calls)
    elif not (entry.dialect.optional_semicolon or (site.define and not token)):
        if not site.define and file.has_directive(end, after):
            raise Leave("directive-inside")
        raise Leave("unfinished" if not token or token.isalnum() or token == "}" else "used-as-expression")
    if not site.define and file.has_directive(use.start, end):
        raise Leave("directive-inside")
    if code.find(UNCLOSED, use.start, end) >= 0:
        raise Leave("unfinished")
    if entry.dialect.expands_to_if and entry.macro.test not in _NO_IF and _ELSE.match(code, end, limit):
        raise Leave("dangling-else")
    if entry.macro.test == "not-null" and _is_value_of_block(site, end):
        raise Leave("used-as-expression")
    is_open = code[end - 1] != ";" and not entry.dialect.optional_semicolon
    return Statement(arguments, stream, end, unbraced, is_open)


def _is_value_of_block(site: Site, end: int) -> bool:
    """Says whether the statement that ends there is the last of a `({ ... })`."""
    code, scope = site.code, site.scope
    return code.endswith("(", 0, code_before(code, scope.opening)) and code_before(code, scope.end) <= end


def require_statement_start(site: Site) -> bool:
    """Raises unless a statement can begin here. Returns whether it is the unbraced body of another."""
    code, floor = site.code, site.scopes.root.start
    before = code_before(code, site.use.start, floor)
    last = code[before - 1] if before > floor else ";"
    if last in ";{}":
        return False
    if last == ")":
        # This must be `if (x)` or a macro call, and not a cast.
        opening = opening_parenthesis(code, before - 1, floor)
        word = word_before(code, code_before(code, max(opening, floor), floor))
        if word and word not in ("else", "do") and word not in _EXPRESSION_KEYWORDS:
            return word != site.use.name
    elif last == ":":
        head = without_parentheses(code[site.scopes.statement_start(before) : before])
        if "?" not in head and "(" not in head and not head.endswith("::"):
            return True
    elif code.startswith("]]", before - 2) or (
        (word := word_before(code, before)) and word not in _EXPRESSION_KEYWORDS
    ):
        return True
    raise Leave("used-as-expression")


def _split_stream(file: CppFile, site: Site, start: int, calls: Container[int]) -> tuple[list[Span], int]:
    code, depth = site.code, 0
    items: list[Span] = []
    for match in _STREAM_TOKEN.finditer(code, start, site.scopes.root.end):
        token, at = match[0], match.start()
        if token in "([{":
            if not depth and at in calls and _follows_operand(code, at):
                # This is another check, so the semicolon is missing or under an #if.
                raise Leave("directive-inside") if file.has_directive(site.use.start, at) else RunsInto(at)
            depth += 1
            if depth > MAX_NESTING:
                raise Leave("too-deep")
        elif token in ")]}":
            depth -= 1
            if depth < 0:
                raise Leave("unfinished" if token == "}" else "used-as-expression")
        elif not depth and (token == ";" or not _in_template_arguments(code[start:at])):
            if token == ",":
                raise Leave("comma-in-message")
            if token == "?":
                raise Leave("used-as-expression")
            items.append(trim(code, start, at))
            if items[-1][0] == items[-1][1]:
                raise Leave("unfinished")
            start = match.end()
            if token == ";":
                return items, start
    last = trim(code, start, site.scopes.root.end)
    if site.define and not depth and last[0] < last[1]:
        return [*items, last], last[1]
    raise Leave("open-define" if site.define else "unfinished")


def _follows_operand(code: str, opening: int) -> bool:
    """Says whether no operator or cast stands before a call, as one does in `<< *CHECK_NOTNULL(p)`."""
    name_end = code_before(code, opening)
    before = code_before(code, name_end - len(word_before(code, name_end)))
    if code[before - 1] == ")":  # It ends a call, or else a cast.
        before = max(opening_parenthesis(code, before - 1), 1)
        return code[before - 1] == ">" or bool(word_before(code, code_before(code, before)))
    return code[before - 1] not in "<>*&!+-/%|^~="


def _in_template_arguments(item: str) -> bool:
    """Says whether a streamed value stops inside template arguments, as `<< Get<int` does at a comma.

    A less-than cannot stand bare in a stream, so an open `<` is a template's.
    """
    if "<" not in item:
        return False
    bare = re.sub(_NOT_TEMPLATE_BRACKETS, "", without_parentheses(item))
    return bare.count("<") > bare.count(">")
