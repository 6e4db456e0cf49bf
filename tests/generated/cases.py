"""This module puts one case together from a seed: its types, operands, check, message and surroundings."""

import re
from random import Random
from typing import NamedTuple

from generated import frames, kinds, ways

MARK = "Says:"  # The author's message is compared from this word on.
RESPELLED = "<|", "|>"  # These stand around a value that may be spelled in another way.
_MACROS = {"==": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE"}
# "Limits" in docs/cpp.md lists what is assumed of code out of view, so declarations that break it stay in view.
_NEEDS_TO_BE_SEEN = re.compile(
    r"""\#define | std::hex | _t&[ ]x\) | static[ ]const | operator (?: ! | < | \|\| | && ) \( (?! const[ ]Kind | double ) | (?: int | auto | void\* ) [ ] operator==""",
    re.X,
)
_LITERAL = re.compile(r"""(R"\(.*?\)"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|^#.*)""", re.M)


class Case(NamedTuple):
    """`header` holds the declarations, unless they are in `source`. The project cannot see it if `is_hidden`.

    `shows_operands` says that glog prints operands which the new message must show too.
    """

    name: str
    source: str
    header: str
    is_hidden: bool
    shows_operands: bool


def _fill(template, **fields):
    return re.sub(r"\$(\w)", lambda field: fields.get(field[1], field[0]), template)


def _respaced(code, spacing):
    """Change the spacing of the code, but not of its literals and directives."""
    pieces = _LITERAL.split(code)
    for old, new in spacing.items():
        pieces[::2] = [piece.replace(old, new) for piece in pieces[::2]]
    return "".join(pieces)


class CaseMaker:
    def __init__(self, name):
        self.name = name
        self.random = Random(name)
        self.count = 0
        self.top, self.later, self.opens, self.closes = [], [], [], []
        self.function = self.random.choice(frames.FUNCTIONS)
        self.may_be_parameter = self.chance(0.15)
        self.shows_operands = False
        self.last_operand = None
        self.names_of_rewrites = self.random.sample(["lhs", "rhs", "error_text", "status", "result"], 2)

    def chance(self, probability):
        return self.random.random() < probability

    def fresh(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def kind(self, *abilities):
        """Return a type with these abilities, and declare it."""
        while not (kind := kinds.random_kind(self.random)).can.issuperset(abilities):
            pass
        name = self.fresh("Kind")
        self.top.append(_fill(kind.declarations, T=name))
        return kind._replace(name=_fill(kind.name, T=name), make=_fill(kind.make, T=name))

    def operand(self, kind, number="k"):
        """Return an expression of that type, and add all that it needs to the program."""
        random, name = self.random, self.fresh(self.random.choice(["x", "size", "is_ok", "ptr", "status"]))
        fields = {
            "T": kind.name,
            "V": _fill(kind.make, N=number),
            "D": random.choice(kinds.DECOYS),
            "x": name,
        }
        if self.names_of_rewrites and self.chance(0.1):
            name = fields["x"] = self.names_of_rewrites.pop()
        if self.may_be_parameter:
            self.may_be_parameter = False
            self.function = _fill(random.choice(frames.FUNCTIONS_WITH_OPERAND), **fields)
            expression = name
        else:
            expression = self._use(
                ways.VARIABLES[:1] if self.chance(0.2) else random.choice(ways.WAYS), kind, fields
            )
        while self.chance(0.2):
            expression = self._use(ways.WRAPPINGS, kind, {**fields, "x": self.fresh("pass"), "E": expression})
        return f"*({expression})" if "dereference" in kind.can else expression

    def _use(self, table, kind, fields):
        abilities = kind.can if "mutable" in kind.can else kind.can | {"const"}
        way = self.random.choice([each for each in table if abilities.issuperset(each.needs.split())])
        fields = {**fields, "X": fields["x"].upper()}
        in_body = fields
        if "$U" in self.function and "$T" in way.opens and not way.top:
            self.function = _fill(self.function, T=kind.name, U="Param")
            in_body = {**fields, "T": "Param"}
        self.top.append(_fill(way.top, **fields))
        self.later.append(_fill(way.later, **fields))
        self.opens.append(_fill(way.opens, **in_body))
        self.closes.insert(0, _fill(way.closes, **fields))
        return _fill(way.expression, **fields)

    def idiom(self, table):
        return self._use(table, kinds.NUMBERS[0], {"x": self.fresh("item")})

    def comparison(self, *abilities):
        """Return an operator and its two operands."""
        random, kind = self.random, self.kind("equal", *abilities)
        operator = random.choice(list(_MACROS) if "order" in kind.can else ["==", "!="])
        left, is_literal = self.operand(kind), self.chance(0.35)
        if is_literal and "number" in kind.can:
            right = random.choice(frames.LITERALS)
        elif is_literal and "text" in kind.can:
            right = '"text"'
        elif is_literal and "pointer" in kind.can:
            operator, right = random.choice(["==", "!="]), "nullptr"
        else:
            is_literal = False
            other = self.kind("arithmetic") if "number" in kind.can and self.chance(0.4) else kind
            right = self.operand(other, random.choice(["2", "1", "3 - k", "k & 2"]))
        # When `x != 5` fails, the message need not show x, whose value the check itself gives.
        self.shows_operands = "show" in kind.can and not (is_literal and operator == "!=")
        self.last_operand = (left, kind) if "show" in kind.can else None
        return (operator, right, left) if self.chance(0.25) else (operator, left, right)

    def condition(self, depth=0):
        choice = self.random.random()
        if self.chance(0.15):
            return self.idiom(ways.CONDITIONS)
        if choice < 0.4:
            return self.operand(self.kind("truth"), self.random.choice(["k", "k", "3 - k"]))
        if choice < 0.7 or depth > 1:
            operator, left, right = self.comparison()
            return f"{left} {operator} {right}"
        if choice < 0.85:
            inner = self.condition(depth + 1)
            return f"!{inner}" if re.fullmatch(r"[\w.()]+", inner) else f"!({inner})"
        return self.random.choice([" && ", " || "]).join(
            [self.condition(depth + 1), self.condition(depth + 1)]
        )

    def check(self):
        """Return the macro's name and its arguments."""
        random, choice = self.random, self.random.random()
        if choice < 0.42:
            operator, left, right = self.comparison("print")
            return f"CHECK_{_MACROS[operator]}", [left, right]
        name, arguments = "CHECK", []
        if choice < 0.84:
            arguments = [self.condition()]
        elif choice < 0.87:
            arguments = [f'({self.condition()}) && "an explanation"']
        elif choice < 0.92:
            name, arguments = "LOG_IF", ["FATAL", self.condition()]
        elif choice < 0.95:
            name = random.choice(["", "", "auto&& kept = ", "const void* kept; kept = &*"]) + "CHECK_NOTNULL"
            arguments = [self.operand(self.kind("pointer"))]
        elif choice < 0.96:
            text = kinds.NUMBERS[0]._replace(
                name="Text", make='($N) ? "text" + ($N) / 2 : nullptr', can=frozenset(["copy"])
            )
            name = random.choice(["CHECK_STREQ", "CHECK_STRNE", "CHECK_STRCASEEQ"])
            arguments = [self.operand(text), random.choice(['"text"', self.operand(text, "k & 2")])]
        elif choice < 0.98:
            name, arguments = "if (k & 1) LOG", ["FATAL"]
        else:
            kind = self.kind("arithmetic")
            name = random.choice(["CHECK_NEAR", "CHECK_DOUBLE_EQ"])
            arguments = [self.operand(kind), self.operand(kind, "2"), *["0.2"] * (name == "CHECK_NEAR")]
        self.shows_operands = False
        return name, arguments

    def message(self):
        random, items = self.random, [f'"{MARK}"'] if self.chance(0.85) else ["k", f'"{MARK}"']
        for _ in range(random.randrange(4)):
            items.append(random.choice(frames.WORDS))
            choice = random.random()
            if choice < 0.5:
                items += self.streamed(self.operand(kind := self.kind("show"), "k + !k"), kind)
            elif choice < 0.65 and self.last_operand:
                items += self.streamed(*self.last_operand)
            elif choice < 0.75:
                items.append(self.idiom(ways.STREAMED))
            elif choice < 0.9:
                items += random.sample(frames.STREAMED, random.randint(1, 2))
        return "".join(f" << {item}" for item in [*items, *[random.choice(frames.WORDS)] * self.chance(0.5)])

    def streamed(self, value, kind):
        """Return the items that stream a value, with marks around one that may be spelled otherwise.

        The manual says that a byte is shown as a number, and a bool may be shown as a word.
        """
        value = value if re.fullmatch(r"[\w.()*]+", value) else f"({value})"
        is_respelled = re.search(r"int8_t|bool", kind.name) or re.search(
            r"int8_t|\[k\]", kind.declarations + value
        )
        return [f'"{RESPELLED[0]}"', value, f'"{RESPELLED[1]}"'] if is_respelled else [value]

    def statement(self):
        name, arguments = self.check()
        streams = not name.endswith(("NOTNULL", "NEAR", "DOUBLE_EQ")) and self.chance(0.5)
        message = self.message() if streams else ""
        if name.startswith("CHECK") and self.chance(0.08):
            parameters = ", ".join("abc"[: len(arguments)])
            body = self.random.choice(["do { $S; } while (0)", "$S"]).replace(
                "$S", f"{name}({parameters}){message}"
            )
            self.opens.append(f"\n#define REQUIRE({parameters}) {body}\n")
            name, message = "REQUIRE", ""
        return f"{name}({', '.join(arguments)}){message};"

    def case(self):
        random, statement = self.random, self.statement()
        before, frame = random.choice(frames.STATEMENTS)
        lines = [*self.opens, frame.replace("$S", statement), 'Note("passed");', *self.closes]
        body = _respaced("\n".join(filter(None, lines)), random.choice(frames.SPACINGS))
        function = _fill(self.function, T="int", U="Param").replace("$S", body)
        top = "\n".join(filter(None, [*self.top, before]))
        code = "\n".join(filter(None, [function, *self.later]))
        may_hide = not (before or _NEEDS_TO_BE_SEEN.search(top))
        place = random.choice(["source", "source", "header", "hidden" if may_hide else "header"])
        include = {
            "source": "",
            "header": f'#include "{self.name}.h"\n',
            "hidden": f"#include <{self.name}.h>\n",
        }
        header, code = ("", f"{top}\n{code}") if place == "source" else (self._in_namespace(top), code)
        source = f'#include "probe.h"\n{include[place]}{self._in_namespace(code)}'
        return Case(self.name, source, header, place == "hidden", self.shows_operands)

    def _in_namespace(self, code):
        return f"namespace {self.name} {{\n{code}\n}}\n"


def make_case(seed, number):
    """Return the same case for the same two numbers, whatever else is generated."""
    return CaseMaker(f"case_{seed}_{number}").case()
