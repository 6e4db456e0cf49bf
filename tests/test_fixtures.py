"""Each file in fixtures/ becomes the `.out` file beside it. `pytest tests/test_fixtures.py --refresh` rewrites those.

A line of `// ----` (`# ----` in Python) starts a case, which is migrated as a file of its own. Settings may
follow it, as in `// ---- to="torch"`. A case can include the files in its folder's `include/`.
"""

import ast
import re
import shutil

import pytest
from support import REPOSITORY, migrate

FIXTURES = REPOSITORY / "tests" / "fixtures"
INPUTS = sorted(path for path in FIXTURES.glob("*/*.*") if path.suffix != ".out")
CASE_START = re.compile(r"^(?P<comment>//|#) ----(?P<settings>.*)\n", re.M)


def settings_of(written):
    call = ast.parse(f"settings({written})", mode="eval").body
    return {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}


def migrated_cases(path):
    text = path.read_text("utf-8")
    starts = list(CASE_START.finditer(text))
    assert starts and starts[0].start() == 0, "a fixture begins with a case's line"
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), None], strict=True):
        result = migrate(text[start.end() : end], f"a{path.suffix}", **settings_of(start["settings"]))
        left = [f"{start['comment']} left: {each.reason}\n" for each in result.findings if each.reason]
        yield start[0] + result.text + "".join(left)


@pytest.mark.parametrize("path", INPUTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_fixture(path, request):
    if (path.parent / "include").exists():
        shutil.copytree(path.parent / "include", "include")
    actual, expected = "".join(migrated_cases(path)), path.with_name(f"{path.name}.out")
    if request.config.getoption("--refresh"):
        expected.write_text(actual, "utf-8")
    assert actual == expected.read_text("utf-8")
