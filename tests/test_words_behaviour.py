"""Under arbitrary answers, each check builds, passes and fails as before, and shows the text as written."""

import json
from pathlib import Path

import pytest
import toolchain
from hypothesis import given, settings
from hypothesis import strategies as st
from support import run, write

AWKWARD = [
    *"\"'\\%{}\n\r\t\x1b\x7f\x85\u2028\u202e\xa0é语😀;,)#",
    *("%s", "%n", "%%", "??/", "??)", "\\n", "\\x4", "*/", "//", 'R"(', '"""', "'''", "\\N{", "\x017", "!r"),
    "// macromigrate: ignore",
    "CHECK(x);",
    "assert x",
    " a few ordinary words ",
    "x" * 90,
]
TEXT = st.one_of(st.sampled_from(AWKWARD), st.text(max_size=8))
# A number picks one of the values or kinds on offer, and a tuple stands in the template unescaped.
PIECES = st.one_of(TEXT, TEXT, TEXT, st.integers(0, 20), st.just(" some more plain words "))
ANSWERS = st.tuples(
    st.lists(PIECES, min_size=2, max_size=7),
    st.sampled_from([()] * 15 + [("{",), ("{Evil()}",), ("{}",), ("{0}",), ("\0",)]),
    st.one_of(st.integers(0, 20), st.integers(0, 20), st.integers(0, 20), st.none()),
    st.sampled_from([None] * 18 + ['Fatal("x"), y', ""]),
)


def arbitrary_answers(number):
    drawn = []

    @settings(max_examples=number)
    @given(ANSWERS)
    def draw(answer):
        drawn.append(answer)

    draw()
    return drawn


def answer_all(drawn, values, *flags):
    """Applies the answers. Returns for each the text that its failure must show, or None if it was refused."""
    assert run("messages", "export", *flags).returncode == 0
    entries = [json.loads(line) for line in Path("messages.jsonl").read_bytes().splitlines()]
    shown = []
    assert len(entries) == len(drawn), run("check", *flags).stdout[-2000:]
    for entry, (pieces, raw, kind, odd_kind) in zip(entries, drawn, strict=True):
        names = [
            each if isinstance(each, str) else [entry["values"][each % len(entry["values"])]]
            for each in pieces
        ]
        template = (
            each.replace("{", "{{").replace("}", "}}") if isinstance(each, str) else f"{{{each[0]}}}"
            for each in names
        )
        entry["message"] = "".join([*template, *raw])
        if odd_kind is not None or (kind is not None and entry["kinds"]):
            entry["kind"] = entry["kinds"][kind % len(entry["kinds"])] if odd_kind is None else odd_kind
        shown.append("".join(each if isinstance(each, str) else values[each[0]] for each in names).strip(" "))
    Path("messages.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    done = run("apply", "--messages", "messages.jsonl", *flags)
    assert done.returncode == 0 and f"Rewrote {len(drawn)} checks" in done.stderr, done.stderr
    refused = [f":{entry['line']}: answer refused" in done.stderr for entry in entries]
    assert sum(refused) < len(drawn) * 0.6, done.stderr
    return [None if is_refused else text for text, is_refused in zip(shown, refused, strict=True)]


# Each fails when k is 1. With it stand the author's words, and the values that glog printed.
CPP_CHECKS = [
    ("CHECK_EQ(k + 700, 700)", "", ["701"]),
    ('CHECK(k != 1) << "The author wrote \\"100%\\" {here}"', 'The author wrote "100%" {here}', []),
    ('CHECK_LT(Next(k), Box{811}) << "bad"', "bad", ["box 812", "box 811"]),
    ("CHECK_EQ(Next(k), Next(0))", "", ["box 812", "box 810"]),
    ("CHECK(rows.size() > 2U + k) << name", "", ["the name"]),
    ('CHECK_EQ(k, 0) << "in hex " << std::hex << 255 + k', "in hex 100", []),
    ('if (k == 1) LOG(FATAL) << "stop at " << ++calls', "stop at 1", []),
    ('CHECK_STREQ(k ? "left" : "right", "right")', "", ["left"]),
    ("CHECK(k ? nullptr : &k)", "", []),
]
CPP_VALUES = {
    "k": "1", "k + 700": "701", "name": "the name", "rows.size()": "3", "2U + k": "3", "ratio": "0.5", "small": "0",
    "Next(k)": "box 812", "Next(0)": "box 810", "Box(811)": "box 811", 'k ? "left" : "right"': "left",
    "name.size()": "8", "255 + k": "256",
}  # fmt: skip
CPP_HEAD = """
#include <glog/logging.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

static int calls = 0;
struct Box { int n; };
bool operator<(Box a, Box b) { return a.n < b.n; }
bool operator==(Box a, Box b) { return a.n == b.n; }
std::ostream& operator<<(std::ostream& out, Box box) { return out << "box " << box.n; }
Box Next(int k) { ++calls; return Box{810 + 2 * k}; }
using Case = void(int, const std::string&, const std::vector<int>&, double, int8_t);
"""
CPP_MAIN = """
int main() {
  Case* cases[] = {%s};
  int number = 0;
  for (Case* each : cases) {
    for (int k = 0; k < 2; ++k) {
      if (!fork()) {
        std::set_terminate([] {
          try { throw; } catch (const std::exception& error) { std::ofstream(std::to_string(current) + ".out") << error.what(); }
          _exit(100);
        });
        current = number;
        each(k, "the name", {1, 2, 3}, 0.5, 0);
        _exit(calls);
      }
      int status = 0;
      wait(&status);
      printf("%%d ", WIFEXITED(status) ? WEXITSTATUS(status) : 100);
      fflush(stdout);
    }
    ++number;
  }
}
"""


@pytest.mark.parametrize(
    "target",
    ["paddle", pytest.param("torch", marks=pytest.mark.slow), pytest.param("tllm", marks=pytest.mark.slow)],
)
def test_no_answer_changes_a_cpp_check(target):
    drawn = arbitrary_answers(135)
    checks = [CPP_CHECKS[number % len(CPP_CHECKS)] for number in range(len(drawn))]
    parameters = "int k, const std::string& name, const std::vector<int>& rows, double ratio, int8_t small"
    cases = "".join(f"void t{n}({parameters}) {{\n  {check};\n}}\n" for n, (check, _, _) in enumerate(checks))
    main = CPP_MAIN % ", ".join(f"t{n}" for n in range(len(checks)))
    # The driver is apart, since a check that is seen to run in the child of a fork is left.
    write({"a.cc": (CPP_HEAD + cases).encode(), "main.cc": '#include "a.cc"\nstatic int current;' + main})
    toolchain.build(["main.cc"], "old", toolchain.glog().flags)
    before = toolchain.execute("./old").stdout.split()
    assert before[1::2] == ["100"] * len(checks) and "100" not in before[::2]

    shown = answer_all(drawn, CPP_VALUES, "--to", target, "a.cc")
    linted = run("lint", "--to", target, "a.cc")
    assert linted.returncode == 0, linted.stdout
    flags = [
        *toolchain.glog().flags,
        *getattr(toolchain, target)().flags,
        "-trigraphs",
        "-Werror=bidi-chars=any",
    ]
    toolchain.build(["main.cc"], "new", flags)
    assert toolchain.execute("./new").stdout.split() == before
    for number, (text, (_, author, printed)) in enumerate(zip(shown, checks, strict=True)):
        message = Path(f"{number}.out").read_bytes().decode()
        assert author in message and all(value in message for value in printed), message
        assert text is None or text in message.partition(author or "\0")[2 if author else 0], (text, message)


PYTHON_CHECKS = [
    ("assert k == 0", ""),
    ("assert not k, 'The author wrote \"100%\" {here}'", 'The author wrote "100%" {here}'),
    ('assert len(rows) > 2 + k, f"only {len(rows)} rows"', "only 3 rows"),
    ("assert k != 1, (\n        'two '\n        r'li\\nes'\n    )", "two li\\nes"),
    ("if k: assert False", ""),
]
PYTHON_VALUES = {"k": "1", "name": "'the name'", "len(name)": "8", "rows": "[1, 2, 3]", "len(rows)": "3"}


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_no_answer_changes_an_assert(encoding):
    drawn = arbitrary_answers(200)
    checks = [PYTHON_CHECKS[number % len(PYTHON_CHECKS)] for number in range(len(drawn))]
    cases = (
        f"def t{n}(k: int, name: str, rows: list):\n    {check}\n" for n, (check, _) in enumerate(checks)
    )
    write({"a.py": f"# coding: {encoding}\n{''.join(cases)}".encode()})
    shown = answer_all(drawn, PYTHON_VALUES, "a.py")
    scope = {}
    exec(compile(Path("a.py").read_bytes(), "a.py", "exec", optimize=2), scope)
    for number, (text, (_, author)) in enumerate(zip(shown, checks, strict=True)):
        scope[f"t{number}"](0, "the name", [1, 2, 3])
        with pytest.raises(AssertionError) as failure:
            scope[f"t{number}"](1, "the name", [1, 2, 3])
        message = str(failure.value)
        assert message.startswith(author) and (text is None or message.endswith(text)), (text, message)
