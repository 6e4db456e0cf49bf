"""Parses Python with `ast`, and says where each node stands in its file.

Two thirds of a typical file are functions without an assert. So a file is first parsed as an outline, in
which each function is folded to `def name(): 0`, and a function is parsed when something asks about it.
"""

import ast
import io
import re
import warnings
from bisect import bisect_left
from functools import lru_cache
from itertools import accumulate

from macromigrate.model import Leave
from macromigrate.text.search import find_pattern
from macromigrate.text.source import Span

# The parser checks this guess: if it cuts a function short, the outline does not parse.
_FUNCTION = re.compile(
    r"""^ (?P<margin>[ \t]*+) (?:async[ ]+)? def[ ]+ \w++ (?=[ ]*[(\[])
        (?P<rest> .*+ (?: (?:\n [ \t\f]*+ $)*+ \n (?P=margin) [ \t)\]] .*+ )*+ )
    """,
    re.M | re.X,
)
_FOLDED = "():"
_BLOCK_OPENER = "if 1:\n"  # This lets a method be parsed with its indentation.
# Each pair is a word to search the masked code for, and the pattern that must follow it.
_SIGNS_OF_PYTHON_2 = (
    ("print", r'(?<![\w.]print)(?: +(?!(?:if|else|for|in|is|and|or|as|import)\b)\w| *["{])'),  # print "a"
    ("exec ", r'(?<![\w.]exec )["\w]'),  # exec code
    ("except ", r"(?:[\w.]+|\([\w., ]+\)) *, *[a-z_]+ *:"),  # except KeyError, error:
    ("raise ", r"[\w.]+ *,"),  # raise KeyError, "a"
    ("def ", r"\w+\((?:[\w, ]*, *)?\("),  # def f(a, (b, c))
    ("`", ""),  # `a`
    ("<>", ""),  # a <> b
    ('ur"', ""),  # ur"a"
    ("L", r"(?<=\dL)(?<![a-zA-Z_]\dL)\b"),  # 10L
    (" 0", r"\d"),  # 0755
    ("=0", r"\d"),
)

PlacedNode = ast.stmt | ast.expr | ast.ExceptHandler | ast.pattern


class ParsedText:
    """This is the syntax tree of a text that begins at the offset `start` of its file.

    Making one raises `Leave` if the text cannot be read.
    """

    def __init__(self, text: str, start: int = 0) -> None:
        if not text.isascii():  # A byte that is invalid in the file's encoding would stop the parser.
            text = re.sub("[\ud800-\udfff]", "?", text)
        tree = tree_of(text)
        if tree is None:
            # Importing libcst takes a tenth of a second, so only such a file pays for it.
            from macromigrate.python.syntax.newer import in_older_syntax

            text = in_older_syntax(text)
            tree = tree_of(text)
        if tree is None:
            raise Leave("invalid-python")
        self.tree = tree
        self._start = start
        # `ast` counts columns in bytes of UTF-8, where a character's later bytes are 0x80 to 0xBF.
        data = text.encode()
        self._line_starts = [0, *accumulate(map(len, io.BytesIO(data)))]
        self._later_bytes = (
            [] if text.isascii() else [each.start() for each in re.finditer(b"[\x80-\xbf]", data)]
        )

    def _offset(self, line: int, column: int) -> int:
        byte = self._line_starts[line - 1] + column
        return self._start + byte - bisect_left(self._later_bytes, byte)

    def start(self, node: PlacedNode) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: PlacedNode) -> int:
        return self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def span(self, node: PlacedNode) -> Span:
        """Returns where a node stands in the file. The span of `(a + b)` leaves out the parentheses."""
        return self.start(node), self.end(node)


def tree_of(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # The parser would remark on "\d" and on `1if`.
            return ast.parse(text)
    except (RecursionError, MemoryError):
        raise Leave("too-deep") from None
    except (SyntaxError, ValueError) as error:
        if str(error).startswith("too many levels of indentation"):
            raise Leave("too-deep") from None
        return None


def parse_outline(text: str, code: str) -> tuple[ParsedText, set[int]]:
    """Parses a file whose masked text is `code`. Also returns where the folded functions end."""
    if any(find_pattern(code, "print >>", r"(?<![\w.]print >>)")):  # Python 3 parses that, but cannot run it.
        raise Leave("invalid-python")
    # Python 2 could not run the f-strings that we write, and only the whole file shows which version it is.
    if any(any(find_pattern(code, word, rest)) for word, rest in _SIGNS_OF_PYTHON_2):
        return ParsedText(text), set()
    pieces, ends, at = list[str](), set(), 0
    for function in _FUNCTION.finditer(code):
        start, length = function.start("rest"), len(function["rest"].rstrip())
        if length > len(_FOLDED):
            pieces += (text[at:start], _FOLDED.ljust(length - 1), "0")
            at = start + length
            ends.add(at)
    try:
        return ParsedText("".join([*pieces, text[at:]])), ends
    except Leave:
        return ParsedText(text), set()


def parse_function(
    text: str, start: int, end: int
) -> tuple[ParsedText, ast.FunctionDef | ast.AsyncFunctionDef]:
    """Parses the function that was folded between two offsets of a file."""
    line_start = text.rfind("\n", 0, start) + 1
    opener = _BLOCK_OPENER if line_start < start else ""
    parsed = ParsedText(opener + text[line_start:end], line_start - len(opener))
    match parsed.tree.body:
        case [ast.If(body=[function])] | [function] if isinstance(
            function, ast.FunctionDef | ast.AsyncFunctionDef
        ):
            return parsed, function
    raise Leave("invalid-python")


@lru_cache(maxsize=512)
def quoted_annotation(text: str) -> ast.expr | None:
    """Parses the `list[int]` of `rows: "list[int]"`."""
    match tree_of(f"({text}\n)") if text.isascii() else None:
        case ast.Module(body=[ast.Expr(value)]):
            return value
    return None


def dotted_name(node: ast.AST | None) -> str:
    """Returns `a.b.c` for such a chain of names, and the empty string for anything else."""
    rest = ""
    while isinstance(node, ast.Attribute):
        rest = f".{node.attr}{rest}"
        node = node.value
    return node.id + rest if isinstance(node, ast.Name) else ""


def last_name(node: ast.expr | None) -> str:
    """Returns `List` for both `typing.List` and `List[int]`."""
    return dotted_name(node.value if isinstance(node, ast.Subscript) else node).rpartition(".")[2]


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def is_docstring(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Constant(str())):
            return True
    return False
