"""Tells a Python 2 file, which could not run the f-strings that a rewrite writes."""

from macromigrate.python.syntax.trees import syntax_tree
from macromigrate.text.search import find_pattern

# A word to search the masked code for, and the pattern that must follow it.
_SIGNS = (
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


def is_python_2(text: str, code: str) -> bool:
    """`code` is the masked text. The whole file is parsed only after a sign, since that is slow."""
    if any(find_pattern(code, "print >>", r"(?<![\w.]print >>)")):  # Python 3 parses that, and cannot run it.
        return True
    return any(any(find_pattern(code, word, rest)) for word, rest in _SIGNS) and not syntax_tree(text)
