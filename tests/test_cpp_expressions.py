"""An expression is read as C++ reads it, or not at all: its loosest operator decides the form."""

import random

from macromigrate.cpp.syntax.expressions import parse

# From the tightest to the loosest.
LEVELS = ["* / %", "+ -", "<< >>", "< <= > >=", "== !=", "&", "^", "|", "&&", "||"]
TIGHT, LOOSEST = -1, len(LEVELS)
OPERANDS = (
    "a n N 1 x.y p->q v[i] f() f(a) ns::k sizeof(a) sizeof(int) (a) (n) T{1} int(a) g<T>(a) *p &a -a".split()
)


def operand(generator, depth, loosest):
    text, level, _, _ = expression(generator, depth)
    return f"({text})" if level > loosest else text


def expression(generator, depth):
    """Its text, and the level, spelling and left operand of its loosest operator."""
    shape = generator.choice(["binary"] * 7 + ["prefix", "?", "="]) if depth else "operand"
    if shape == "operand":
        return generator.choice(OPERANDS), TIGHT, "", ""
    if shape == "prefix":
        return generator.choice(["!", "~", "(int)"]) + operand(generator, depth - 1, TIGHT), TIGHT, "", ""
    if shape != "binary":
        start = "a<n ? 1 : " if shape == "?" else generator.choice(["a = ", "*p = ", "v[i] += "])
        return start + operand(generator, depth - 1, LOOSEST), LOOSEST, shape, ""
    level = generator.randrange(len(LEVELS))
    operator = generator.choice(LEVELS[level].split())
    left = operand(generator, generator.randrange(depth), level)
    right = operand(generator, generator.randrange(depth), level - 1)
    gap = " " if generator.random() < 0.6 or right[0] in "*&-" else ""
    return f"{left}{gap}{operator}{gap}{right}", level, operator, left


def test_the_loosest_operator_is_found_or_the_expression_is_opaque():
    generator, read = random.Random(1), 0
    for _ in range(20_000):
        text, level, operator, left = expression(generator, generator.randrange(1, 4))
        expr = parse(text)
        # `a<b>(c)` is a template's call to any reader who does not know the names.
        if expr.kind == "other" or (operator == ">" and "<" in left):
            continue
        read += 1
        found = {"and": "&&", "or": "||"}.get(expr.op, expr.op) if expr.kind == "binary" else ""
        assert found == operator, text
        assert level == TIGHT or expr.args[0].text.strip("()") == left.strip("()"), text
    assert read > 12_000
