"""Finds where the text of an expression can be broken into lines, and joins the lines that it has."""

import re
from textwrap import dedent
from typing import NamedTuple

from macromigrate.python.syntax.lexing import comments_in, hidden_spans, mask
from macromigrate.text.brackets import closing_parenthesis

# Source.text holds no CR, so it can stand for a line break inside a string, which must not be indented.
STRING_BREAK = "\r"
_TOKEN = re.compile(
    r"""[][(){},] | \blambda\b
      | (?<=[)\]}]) \.                      # A link of a chain: a().b
      | (?<=") [ ] (?=[a-zA-Z]{0,2}")       # The space between adjacent strings: "a" f"b"
      | [ ] (?= (?: (?:async[ ])?for | if | else | and | or | not[ ]in | is | (?<!not[ ])in
                  | [=!<>]= | << | >> | // | [-<>|^&+*/%@]
                ) [ ] )                     # The space before an operator: a + b
    """,
    re.X,
)
# These run from the loosest to the tightest, and a long line is cut at its loosest operator.
_LEVELS = (
    "for async",
    ",",
    "if else",
    "and or",
    '"',
    "not is in == != < > <= >=",
    "|",
    "^",
    "&",
    "<< >>",
    "+ -",
    "* / // % @",
    ".",
)
LEVEL_OF = {token: level for level, tokens in enumerate(_LEVELS) for token in tokens.split()}
COMMA, DOT = LEVEL_OF[","], LEVEL_OF["."]
_ENDS_IN_VALUE = re.compile(r'[\w)\]}"]')
_TRAILING_COMMA = re.compile(r", *[)\]}]")
_LITERAL = re.compile(r'(?P<prefix>\w*)"_*"')  # This and the next match masked code.
_ADJACENT_LITERALS = re.compile(r'(?<![\w"])\w*"_*"(?: \w*"_*")+')
_UNMERGEABLE = re.compile(
    r"""^(.)\1\1|\\\d{1,2}.$"""
)  # Quotes are tripled, or an escape such as \1 could grow.
_LINE_BREAK = re.compile(
    r"""(?<=[(\[{]) \s*\n\s*                # After an opening bracket, or
      | \s*\n\s* (?= [)\]}] | \.[^\W\d] )   # before a closing one or `.name`, it leaves nothing.
      | (?P<spaced> \s*\n\s* )
    """,
    re.X,
)


class TextShape(NamedTuple):
    """This holds the cuts at a text's loosest operator outside brackets, and its outermost bracket pairs."""

    level: int
    cuts: list[int]
    brackets: list[tuple[int, int]]


def shape_of(code: str) -> TextShape:
    """Finds the cuts and brackets of one line of masked code."""
    cuts: dict[int, list[int]] = {}
    brackets, depth, opening, in_lambda = [], 0, 0, False
    in_target = code.startswith(("for ", "async for "))
    for match in _TOKEN.finditer(code):
        token, at = match[0], match.start()
        if token in "([{":
            opening, depth = opening if depth else at, depth + 1
        elif token in ")]}":
            if depth == 1 and at > opening + 1:
                brackets.append((opening, at))
            depth = max(depth - 1, 0)  # A line may start by closing an earlier one's bracket.
        elif depth or in_lambda:
            continue
        elif in_target:  # Nothing is cut from a `for` up to and with its `in`.
            in_target = not code.startswith(" in ", at)
        elif token == "lambda":
            in_lambda = True
        elif token == ",":
            cuts.setdefault(COMMA, []).append(at + 1)
        elif token == ".":
            cuts.setdefault(DOT, []).append(at)
        else:
            word = code[at + 1 : code.find(" ", at + 1)]
            in_target = word in ("for", "async")
            in_comprehension = word == "if" and 0 in cuts
            cuts.setdefault(0 if in_comprehension else LEVEL_OF.get(word, LEVEL_OF['"']), []).append(at)
    level = min(cuts, default=-1)
    return TextShape(level, cuts.get(level, []), brackets)


def follows_value(code: str, bracket: int) -> bool:
    """Says whether a bracket opens a call or a subscript, and no tuple, list or group."""
    return bracket > 0 and bool(_ENDS_IN_VALUE.match(code, bracket - 1))


def spare_commas(text: str) -> list[int]:
    """Finds the trailing commas in a line, except those that make a tuple, as in `(a,)` and `x[a,]`."""
    if not _TRAILING_COMMA.search(text):
        return []
    code, found = mask(text), []
    brackets: list[list[int]] = [[0]]  # Each list holds an open bracket's offset, and those of its commas.
    for token in re.finditer(r"[][(){},]", code):
        if token[0] in "([{":
            brackets.append([token.start()])
        elif token[0] == ",":
            brackets[-1].append(token.start())
        elif len(brackets) > 1:
            opening, *commas = brackets.pop()
            needs_it = len(commas) == 1 and code[opening] == ("[" if follows_value(code, opening) else "(")
            if commas and not code[commas[-1] + 1 : token.start()].strip() and not needs_it:
                found.append(commas[-1])
    return found


def without_spare_commas(text: str) -> str:
    for at in reversed(spare_commas(text)):
        text = text[:at] + text[at + 1 :]
    return text


def with_string_breaks(text: str) -> str:
    """Puts STRING_BREAK for each line break inside a string."""
    for start, end in hidden_spans(text) if "\n" in text else ():
        if text[start] in "\"'":
            text = text[:start] + text[start:end].replace("\n", STRING_BREAK) + text[end:]
    return text


def flattened(text: str) -> str:
    """Puts an expression on one line. With comments it keeps its lines, which then start at the margin."""
    if "\n" not in text:
        return text
    pieces, at, commented = list[str](), 0, False
    for start, end in hidden_spans(text):
        commented |= text[start] == "#"
        pieces += (
            text[at:start],
            "\n" if text[start] == "\\" else text[start:end].replace("\n", STRING_BREAK),
        )
        at = end
    text = "".join(pieces) + text[at:]
    if not commented:
        return _LINE_BREAK.sub(lambda gap: " " if gap["spaced"] else "", text)
    first, line_break, rest = text.partition("\n")
    return first + line_break + dedent(rest)


def with_literals_merged(text: str) -> str:
    """Turns `"a " f"{b}"` into `f"a {b}"`, wherever two literals on a line can become one as they are."""
    code = mask(text)
    for row in reversed(list(_ADJACENT_LITERALS.finditer(code))):
        found = list(_LITERAL.finditer(code, *row.span()))
        prefixes = [each["prefix"] for each in found]
        literals = [text[each.end("prefix") : each.end()] for each in found]
        quote, prefix = literals[0][0], max(prefixes)
        if all(
            own in ("", "f")
            and literal[0] == quote
            and not _UNMERGEABLE.search(literal)
            and (own == prefix or not re.search("[{}]", literal))
            for own, literal in zip(prefixes, literals, strict=True)
        ):
            inside = "".join(literal[1:-1] for literal in literals)
            text = f"{text[: row.start()]}{prefix}{quote}{inside}{quote}{text[row.end() :]}"
    return text


def unparenthesized(text: str, code: str) -> str:
    """Drops outer parentheses that make no tuple and frame no comments. `code` is the masked text."""
    while code.startswith("(") and code.endswith(")"):
        inner = code[1:-1]
        spaced = " ".join(inner.split())
        if not spaced or spaced.startswith("yield") or closing_parenthesis(code, 0) < len(code) - 1:
            break
        if ("," in inner or "for" in inner) and shape_of(spaced).level in (0, COMMA):
            break
        start, end = len(code) - 1 - len(inner.lstrip()), 1 + len(inner.rstrip())
        if "#" in text[:start] + text[end:] and comments_in(text[start:end]):
            break
        text, code = text[start:end], code[start:end]
    return text
