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
# These say whether a pointer may be null or have an alias, as in `Node* absl_nonnull next`.
_ON_POINTER = re.compile(
    r"""\b(?:absl_|_+)(?:[Nn]onnull|[Nn]ullable|nullability_unknown|Null_unspecified)\b
      | (?<=\*)\s*(?:[A-Z\d_]*_)?(?:NONNULL|NULLABLE|RESTRICT)\b(?=[*&]|\s*[\w,)>])
    """,
    re.X,
)
# This finds the macro in `void f(LIB_UNUSED int n)`. Other words in capitals there may be types or names.
_UNUSED = re.compile(r"\b(?:[A-Z\d_]*_)?UNUSED_*\b(?!\s*\()")
# The grammar cannot read a default that is a pointer, a reference or const, as in `<class T = Node*>`.
_COMPOUND_DEFAULT = re.compile(
    r"""(?P<parameter> \b(?:class|typename) \s* \w* \s* = )
        (?: \s* const \s [\w:\s*&]* | [\w:\s]* [*&][\w\s*&]* ) (?= [,>] )""",
    re.X,
)
# The grammar cannot read the second `<T>` of `Pool<T>::~Pool<T>()`.
_DESTRUCTOR_S_ARGUMENTS = re.compile(r"(?P<name>::~\w+)<[\w\s,]*>")
_UNNAMED_WITH_DEFAULT = re.compile(r"(?<=[\w> ][*&]) (?==[^=])")
_MOST_LEADING = 4


def without_labels(statement: str) -> str:
    """Returns the statement without a leading label such as `public:` or `case Mode::kFast:`."""
    label = _LABEL.match(statement) if ":" in statement.replace("::", "") else None
    return statement[label.end() :] if label else statement


def readings(statement: str) -> Iterator[str]:
    """Yields versions of a statement for the parser to try, each with more possible macros blanked out.

    `API int size GUARDED_BY(lock);` ends up as `int size;`, with every offset unchanged. Only words that
    cannot change the type are blanked: those before the type, those after the declared name, and a
    pointer's annotations.
    """
    statement = _IN_CLASS_HEAD.sub(lambda head: head["keyword"].ljust(len(head[0])), statement)
    if "=" in statement and "template" in statement:
        statement = _COMPOUND_DEFAULT.sub(lambda each: f"{each['parameter']}_".ljust(len(each[0])), statement)
    if "=" in statement:  # The grammar wants a name before a default, as in `(Node* = nullptr)`.
        statement = _UNNAMED_WITH_DEFAULT.sub("_", statement)
    if "~" in statement:
        statement = _DESTRUCTOR_S_ARGUMENTS.sub(lambda each: each["name"].ljust(len(each[0])), statement)
    yield from _without_leading(statement)
    for decoration in (_ON_POINTER, _TRAILING, _UNUSED):
        if (shorter := decoration.sub(_spaces, statement)) != statement:
            yield from _without_leading(statement := shorter)


def _spaces(words: re.Match[str]) -> str:
    return " " * len(words[0])


def _without_leading(statement: str) -> Iterator[str]:
    """Yields the statement, and then yields it again after blanking each of its leading macros."""
    yield statement
    for _ in range(_MOST_LEADING):
        if not (leading := _LEADING.match(statement, len(statement) - len(without_labels(statement)))):
            return
        start, end = leading.span("macro")
        statement = statement[:start].ljust(end) + statement[end:]
        yield statement
