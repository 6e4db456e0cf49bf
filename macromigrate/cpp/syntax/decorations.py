"""Takes the macros and labels off a declaration, since the grammar reads C++ only after preprocessing."""

import re
from collections.abc import Iterator

MACRO_NAME = r"(?:[A-Z_][A-Z\d_]++|__\w+__)\b"
_ARGUMENTS = r"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
_MACRO = rf"\b(?:{MACRO_NAME}|alignas|__declspec)(?:\s*{_ARGUMENTS})?"
ATTRIBUTE = r"\[\[[^\[\]]*\]\]"
_LABEL = re.compile(
    r"""  .*\b(?:public|protected|private|signals|slots|Q_SIGNALS|Q_SLOTS)\s*:(?!:)   # Q_OBJECT public:
        | \s*(?:(?:case\b[^;?]*?|default\s*)(?<!:):(?!:)\s*)+                          # case Mode::kFast:
    """,
    re.S | re.X,
)
_IN_CLASS_HEAD = re.compile(
    rf"""\b(?P<keyword>class|struct|union)\s+
         (?:(?:{_MACRO}|{ATTRIBUTE})\s+)+                        # LIB_EXPORT
         (?=(?!final\b)[\w:]+\s*(?:final\b|[:{{<]|(?<=[a-z\d]);))  # Pool : public Base
    """,
    re.X,
)
_LEADING = re.compile(
    rf"""\s*(?:template\s*<[^;{{}}]*?>\s*)*                          # template <class T>
         (?:(?:static|inline|extern|virtual|constexpr|explicit|friend|"_")\s+|{ATTRIBUTE}\s*)*
         (?P<macro>{_MACRO})(?=\s*[\w\[:~])                           # HOST_DEVICE
    """,
    re.X,
)
_TRAILING = re.compile(
    rf"""(?<=[\w)\]])(?:\s+(?:{_MACRO}|__\w+))+             # int size GUARDED_BY(lock)
         (?=\s*(?:[;={{:]|override\b|final\b|const\b))
    """,
    re.X,
)
# `void f(LIB_UNUSED int n)`. Any other word in capitals there may be a type, or the parameter's name.
_UNUSED = re.compile(r"\b(?:[A-Z\d_]*_)?UNUSED_*\b(?!\s*\()")
_MOST_LEADING = 4


def without_labels(statement: str) -> str:
    label = _LABEL.match(statement) if ":" in statement.replace("::", "") else None
    return statement[label.end() :] if label else statement


def readings(statement: str) -> Iterator[str]:
    """The statement as it is, then with ever more of what may be macros taken off.

    Only words that stand where a type cannot be changed are taken: before it, and after the declared name.
    """
    statement = _IN_CLASS_HEAD.sub(r"\g<keyword> ", without_labels(statement))
    yield from _without_leading(statement)
    if (shorter := _TRAILING.sub("", statement)) != statement:
        yield from _without_leading(shorter)
    if (shortest := _UNUSED.sub("", shorter)) != shorter:
        yield from _without_leading(shortest)


def _without_leading(statement: str) -> Iterator[str]:
    yield statement
    for _ in range(_MOST_LEADING):
        if not (leading := _LEADING.match(statement)):
            return
        statement = statement[: leading.start("macro")] + statement[leading.end("macro") :]
        yield statement
