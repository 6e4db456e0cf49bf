"""`--from paddle-errors`, and PD_CHECK's formats. Their layout is in fixtures/respelling/."""

import json
import re
import shutil
from pathlib import Path

import pytest
import toolchain
from hypothesis import given
from hypothesis import strategies as st
from support import REPOSITORY, becomes, run, tree, write

TOKEN = re.compile(r'//.*|/\*(?s:.*?)\*/|"(?:\\(?s:.)|[^"\\])*"|\'(?:\\.|[^\'\\])\'|[\w:]+|[^\s\\]')
OLD = re.compile(r"^(::)?(paddle::)?(phi|platform)::errors::")
CHECKS = """
#include "paddle/common/enforce.h"
// As in paddle/phi/core/enforce.h, which needs more of Paddle than its wheel links.
#define PADDLE_ENFORCE(COND, ...) do { if (is_error(COND)) PADDLE_THROW(__VA_ARGS__); } while (0)
#include "paddle/common/exception.h"
// says: (OutOfRange) It is 100% wrong:
void t_compared(int k) { PADDLE_ENFORCE(k < 2, phi::errors::OutOfRange("It is 100%% " "wrong: %d", k)); }
// says: (NotFound) 5% x
void t_pointer(int k) { PADDLE_ENFORCE(k ? &k : nullptr, phi::errors::NotFound(std::string("5% x"))); }
// says: (Fatal)
void t_number(int k) { PADDLE_ENFORCE(k, ::phi::errors::Fatal("Zero")); }
// says: The rank of x is 0, and so too low
void t_format(int k) { PD_CHECK(k, "The rank of %s is %d, and so too low", std::string("x"), k); }
"""


def respelled_tokens(text):
    return [OLD.sub("::common::errors::", token) for token in TOKEN.findall(text)]


def test_checks_keep_their_inputs_kinds_and_messages():
    migrated = becomes(CHECKS, from_=("paddle-errors", "paddle-legacy"), trust=("a.cc",))
    assert not re.search(r"\{ (PADDLE_ENFORCE|PD_CHECK)\(|phi::", migrated)
    assert toolchain.assert_same_behaviour(CHECKS, [], toolchain.paddle(), migrated) == 5


@pytest.mark.parametrize("width", [40, 60, 80, 120])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_no_other_token_changes_at_any_width(width, ending):
    text = (REPOSITORY / "tests/fixtures/respelling/layout.cc").read_text().replace("\n", ending)
    write({"a.cc": text.encode()})
    run("apply", "--from", "paddle-errors", "--line-length", width)
    after = Path("a.cc").read_bytes().decode()
    old, new = (re.sub(r"\\\r?\n|// NOLINT", "", each) for each in (text, after))
    assert TOKEN.findall(new) == respelled_tokens(old)
    assert after.count("\n") == after.count(ending)
    assert run("check", "--from", "paddle-errors").returncode == 0


NAMES = st.sampled_from(["phi::errors::Fatal", "::paddle::platform::errors::NotFound", "errors::Fatal"])
ERRORS = st.builds(
    "{}( {} )".format,
    NAMES,
    st.sampled_from(['"Short."', '"A text of some length" "and more: %d" , a + b', "f( x , y )"]),
)
STATEMENTS = st.recursive(
    st.builds(
        str.replace,
        st.sampled_from(
            [
                "PADDLE_THROW( @ ) ;",
                "auto e = @ ;",
                "if ( a ) F( @ ) ; else G( @ ) ;",
                "case 1: F( a , @ , @ ) ;",
                "out << @ << x ;",
            ]
        ),
        st.just("@"),
        ERRORS,
    ),
    lambda inner: st.builds("Run( [&] {{ {} }} , {} ) ;".format, inner, ERRORS),
    max_leaves=2,
)
GAPS = st.sampled_from([" ", " ", " ", "\n", "\n  ", "\n" + " " * 40, " /* c */ "])


@given(st.lists(STATEMENTS, min_size=1, max_size=3), st.booleans(), st.data())
def test_no_other_token_changes_in_any_layout(statements, in_define, data):
    code = re.sub(r'"[^"]*"|( )', lambda gap: data.draw(GAPS) if gap[1] else gap[0], " ".join(statements))
    text = "#define M " + code.replace("\n", " \\\n") if in_define else f"void f() {{\n{code}\n}}"
    after = becomes(text + "\n", from_=("paddle-errors",))
    assert TOKEN.findall(after) == respelled_tokens(text)
    assert not in_define or after.count("\n") == after.count("\\\n") + 1


def test_the_compiler_verifies_a_new_spelling():
    code = """
        #include "paddle/common/enforce.h"
        auto f(int n) {
          if (n) PADDLE_THROW(phi::errors::Fatal("a")); else PADDLE_THROW(phi::errors::Fatal("b"));
          auto error = phi::errors::Fatal("c");
          return error;
        }
        """
    command = ["g++", "-std=c++17", f"-I{toolchain.paddle_folder()}/include", "-c", "a.cc"]
    write(
        {
            "a.cc": code,
            "cc.json": json.dumps([{"directory": str(Path.cwd()), "file": "a.cc", "arguments": command}]),
        }
    )
    assert "Compiler: 3 verified" in run("apply", "--from", "paddle-errors", "--verify", "cc.json").stderr


def test_no_handler_is_listed_since_nothing_throws_anew():
    write({"a.cc": 'void f() { try { PADDLE_THROW(phi::errors::Fatal("x")); } catch (...) {} }\n'})
    assert run("apply", "--from", "paddle-errors").stderr.splitlines()[1:] == ["Rewrote 1 check in 1 file."]


@pytest.mark.slow
def test_the_headers_of_paddle_2_6():
    shutil.copytree(toolchain.fetched("paddle-2.6") / "paddle/include/paddle", "paddle")
    before = tree()
    run("apply", "--from", "paddle-errors")
    changed = {name: data for name, data in tree().items() if data != before[name]}
    assert len(changed) > 150
    for name, data in changed.items():
        assert TOKEN.findall(data.decode()) == respelled_tokens(before[name].decode()), name
    assert run("check", "--from", "paddle-errors").returncode == 0
