"""Reads syntax that is newer than the running interpreter, with libcst.

Each new construct is replaced by an old one of the same length, so that `ast` can read the text and its
offsets still fit the file. The result is only analysed, and is never written.

    def first[T](items): ...     becomes    def first   (items): ...
    except KeyError, OSError:    becomes    except KeyError| OSError:
"""

import re
from itertools import accumulate

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from macromigrate.model import Edit, Leave
from macromigrate.python.syntax.lexing import mask
from macromigrate.python.syntax.parsing import tree_of
from macromigrate.text.brackets import balance
from macromigrate.text.source import outermost, splice

_TOKEN = re.compile(r"[][(){},\n+*/%@&|^~<>.-]|\b(?:and|or|not|if|lambda|await)\b")
_LONGEST_CHAIN = 512  # Each operator of `a + b + c` nests the tree one level deeper.
_DEEPEST_BRACKETS = 100


def in_older_syntax(text: str) -> str:
    code = mask(text)
    if balance(code):
        raise Leave("invalid-python")
    _require_shallow(code)
    try:
        module = MetadataWrapper(cst.parse_module(text), unsafe_skip_copy=True)
        positions = module.resolve(PositionProvider)
    except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, SyntaxError, ValueError):
        raise Leave("invalid-python") from None
    except RecursionError:
        raise Leave("too-deep") from None
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    edits = []
    for node, place in positions.items():
        if replace := _REPLACEMENTS.get(type(node).__name__):
            start, end = (line_starts[each.line - 1] + each.column for each in (place.start, place.end))
            old = text[start:end]
            if (new := replace(old)) != old:
                edits.append(Edit(start, start + len(new), new))
    return splice(text, outermost(edits))


def _require_shallow(code: str) -> None:
    """Raises Leave for deeply nested code, on which libcst could overflow the stack and crash."""
    depth = chain = 0
    for token in _TOKEN.findall(code):
        depth += (token in "([{") - (token in ")]}")
        chain = 0 if token == "," or (token == "\n" and not depth) else chain + 1
        if depth > _DEEPEST_BRACKETS or chain > _LONGEST_CHAIN:
            raise Leave("too-deep")
    if code.count("elif ") > _LONGEST_CHAIN:
        raise Leave("too-deep")


def _blank(written: str) -> str:
    return " " * len(written)


def _plain_f_string(written: str) -> str:
    if tree_of(written):
        return written
    room = len(written) - len('f"{}"')
    return 'f"{' + "_" * room + '}"' if room > 0 else "f" + written[1:]


def _without_keyword(written: str) -> str:
    """Returns the `Pair     ` that takes the place of `type Pair`, or the `import     ` of `lazy import`."""
    head = re.match(r"\w+[\s\\]+(\w+)", written)
    return head[1].ljust(head.end()) if head else written


def _handler(written: str) -> str:
    """Returns the head of an `except` with `|` for the commas that no parentheses surround."""
    head = re.match(r"except[ *]+(?:[\w.]+ *, *)+(?P<last>[\w.]*) *(?=:)", mask(written))
    if head is None:
        return written
    if head["last"].islower() and "." not in head["last"] and head[0].count(",") == 1:
        raise Leave("invalid-python")  # In Python 2, `except KeyError, error:` binds a name.
    return head[0].rstrip(", ").replace(",", "|").ljust(head.end())


# Each function is given a node's text, and returns what replaces the start of it.
_REPLACEMENTS = {
    "TypeParameters": _blank,
    "FormattedString": _plain_f_string,
    "TemplatedString": _plain_f_string,
    "TypeAlias": _without_keyword,
    "LazyImport": _without_keyword,
    "LazyImportFrom": _without_keyword,
    "ExceptHandler": _handler,
    "ExceptStarHandler": _handler,
}
