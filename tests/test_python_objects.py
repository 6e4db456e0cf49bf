"""Generated conditions meet unusual objects, and must do exactly what the assert did to them."""

import random
import warnings

import pytest
from support import becomes

LOG = []


class Maybe:
    """Like SQL's NULL, it answers every comparison with a value that is false."""

    def _unknown(self, other):
        LOG.append("compared")
        return self

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _unknown
    __hash__ = object.__hash__

    def __bool__(self):
        return False


class Ambiguous(Maybe):
    def __bool__(self):
        raise ValueError("the truth value is ambiguous")


class Caseless(str):
    __hash__ = str.__hash__

    def __eq__(self, other):
        return self.lower() == str(other).lower()


class Modular(int):
    __hash__ = int.__hash__

    def __eq__(self, other):
        return isinstance(other, int) and self % 2 == other % 2

    def __lt__(self, other):
        return True


class Tape(list):
    """Every look at it uses an item up."""

    def __getitem__(self, at):
        LOG.append("item")
        return self.pop(at)

    @property
    def size(self):
        LOG.append("size")
        return self.pop()


def mark(value):
    LOG.append("call")
    return value


OBJECTS = [
    *(lambda value=value: value for value in (0, 1, 3, -1.5, float("nan"), None, "get", "x" * 5000, (1, 2))),
    *(Maybe, Ambiguous, list, lambda: {1}, lambda: {2, 3}, lambda: list(range(3000))),
    *(lambda: Caseless("GET"), lambda: Modular(3), lambda: Tape([1]), lambda: Tape([0, 3])),
]
ATOMS = [
    *(
        "a",
        "b",
        "a",
        "b",
        "c",
        "count",
        "0",
        "1",
        "3",
        "'get'",
        "(1, 2)",
        "{1, 2}",
        "None",
        "len(a)",
        "len(b)",
    ),
    *("a[0]", "b[-1]", "a.size", "b.size", "rows[0]", "len(rows)", "mark(a)", "type(a)", "count - 1"),
]
OPERATORS = ["==", "==", "!=", "<", "<=", ">", ">=", "in", "not in", "is", "is not"]
HEADERS = ["a, b", "a: int, b: int", "a: str, b: list[int]", "a: list[int], b: float"]


def condition(choose, depth=2):
    atom, inner = (lambda: choose(ATOMS)), (lambda: condition(choose, depth - 1))
    forms = [
        *[lambda: f"{atom()} {choose(OPERATORS)} {atom()}"] * 4,
        lambda: f"{atom()} {choose(OPERATORS)} {atom()} {choose(OPERATORS)} {atom()}",
        lambda: choose(["a", "b.size", "isinstance(a, int)", "rows.pop()"]),
    ]
    if depth:
        forms += [
            lambda: f"not ({inner()})",
            lambda: f"{inner()} and {inner()}",
            lambda: f"({inner()} or {inner()})",
        ]
    return choose(forms)()


def outcome(function, makers):
    LOG.clear()
    try:
        function(*(make() for make in makers))
    except Exception as error:
        assert len(str(error)) < 1000 or not isinstance(error, AssertionError)
        return type(error), list(LOG)
    return None, list(LOG)


@pytest.mark.parametrize("seed", range(4))
def test_a_rewrite_ends_as_the_assert_did_and_runs_no_more_code(seed):
    choose = random.Random(seed).choice
    cases = [
        f"def f{number}({choose(HEADERS)}):\n    c = b\n    rows = [a]\n    count = len(rows)\n    assert {condition(choose)}\n"
        for number in range(150)
    ]
    after = becomes("".join(cases), "a.py")
    assert "assert " not in after
    old, new = {"mark": mark}, {"mark": mark}
    with warnings.catch_warnings(action="ignore"):  # The compiler remarks on `a is 1`.
        exec("".join(cases), old)
        exec(compile(after, "a.py", "exec", optimize=1), new)
    for number, case in enumerate(cases):
        for _ in range(80):
            makers = choose(OBJECTS), choose(OBJECTS)
            assert outcome(new[f"f{number}"], makers) == outcome(old[f"f{number}"], makers), case
