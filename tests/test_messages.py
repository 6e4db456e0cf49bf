"""These test what rule files can change in generated messages, what must always hold, and the samples at run time.

The sentences themselves are in fixtures/messages/.
"""

import re
import shutil

import pytest
import toolchain
from hypothesis import assume, given
from hypothesis import strategies as st
from support import REPOSITORY, becomes, flat, run, write

from macromigrate import UsageError

PARAMETERS = "int n, int m, std::vector<int> rows, std::set<int> ids, Box box, Unknown u"


def message(check, wording="", **settings):
    write({"own.toml": f"format = 1\n{wording}"})
    rules = ("own.toml",) if wording else ()
    text = flat(f"void Resize({PARAMETERS}) {{\n  {check};\n}}\n", rules=rules, **settings)
    return re.search(r'"((?:\\.|[^"\\])*)"', text)[1]


@pytest.mark.parametrize(
    ("wording", "check", "expected"),
    [
        ('sentences.expected = "Wanted {clause}!"', "CHECK(!rows.empty())", "Wanted rows not to be empty!"),
        (
            'sentences.expected = "Wanted {clause}!"',
            "CHECK_GT(n, 0)",
            "Expected n to be greater than 0, but received %s.",
        ),
        (
            'sentences.negative-clause = "{a} to never {predicate}"',
            "CHECK(!box.IsLeaf())",
            "Expected box to never be a leaf.",
        ),
        (
            'sentences.unreachable = "Nobody should ever come here."',
            "CHECK(false)",
            "Nobody should ever come here.",
        ),
        (
            'predicates."==" = "match {b}"',
            "CHECK_EQ(n, 4)",
            "The argument n of Resize should match 4, but it is %s.",
        ),
        (
            'predicates.contains = "know {b}"',
            "CHECK(ids.count(n))",
            "The argument ids of Resize should know n (%s).",
        ),
        (
            'measures.".size()" = "the extent of {a}"',
            "CHECK_GT(rows.size(), 2U)",
            "The extent of rows in Resize should be greater than 2, but it is %s.",
        ),
        (
            'states.".IsLeaf()" = "have no children"',
            "CHECK(box.IsLeaf())",
            "The argument box of Resize should have no children.",
        ),
        ('words.nouns = "unk"', "CHECK(box.is_unk())", "The argument box of Resize should be an unk."),
        ('words.nouns = "unk"', "CHECK(box.IsLeaf())", "The argument box of Resize should be a leaf."),
        (
            'verbs.dominates = "dominate"',
            "CHECK(box.Dominates(u))",
            "The argument box of Resize should dominate u.",
        ),
        ("patterns.secret = '^m$'", "CHECK(m == 1 || m == 2)", "The argument m of Resize should be 1 or 2."),
    ],
)
def test_one_reworded_key_takes_effect_and_the_sentence_stays_whole(wording, check, expected):
    assert message(check, f"[wording]\n{wording}\n") == expected


@pytest.mark.parametrize(
    ("says", "expected"),
    [
        ("{1} to be close to {2}", "The argument n of Resize should be close to m (%s), but it is %s."),
        ("{2} not to follow {1}", "The argument m of Resize should not follow n (%s), but it is %s."),
        ("{1} to be odd and {2} to be even", "Expected n to be odd and m to be even."),
    ],
)
def test_what_a_macro_says(says, expected):
    dialect = f"""
    dialect.name = "own"
    macro = [{{ name = "NEAR", test = "custom", arguments = 2, says = "{says}", case = {{ condition = "{{1}} < {{2}}" }} }}]
    """
    assert message("NEAR(n, m)", dialect, from_=("own",)) == expected


def test_a_rule_file_sets_the_kind_for_its_own_predicates():
    write(
        {
            "own.toml": 'format = 1\n[wording.kinds]\n".IsMounted()" = "Unavailable"\n"not .is_locked()" = "PermissionDenied"\n'
        }
    )
    checks = "CHECK(disk.IsMounted()); CHECK(!disk.IsLocked()); CHECK(disk.IsLocked());"
    text = flat(f"void f() {{ {checks} }}", rules=("own.toml",), error_kind="auto")
    assert re.findall(r'(\w+)\("', text) == ["Unavailable", "PermissionDenied", "InvalidArgument"]


@pytest.mark.parametrize(
    ("wording", "complaint"),
    [
        ("patterns.secret = '('", "not a regular expression"),
        ('words.nuons = "leaf"', "did you mean 'nouns'"),
        ('kinds.contians = "NotFound"', "did you mean 'contains'"),
        ('subjects.argument = "the input {name}"', "unknown field 'name'"),
    ],
)
def test_a_mistake_in_the_wording_is_named(wording, complaint):
    with pytest.raises(UsageError, match=complaint):
        message("CHECK(u)", f"[wording]\n{wording}\n")


NAMES = st.sampled_from(["n", "u", "box", "rows", "a_name_that_is_far_longer_than_a_line_should_ever_be"])
OPERANDS = st.one_of(
    NAMES,
    st.sampled_from(
        ["0", "kOk", '"a"', "nullptr", "Next(u)", 'Get("a;b")', "rows.size()", "ids.end()", "n % m"]
    ),
    st.builds(
        "{}.{}".format,
        NAMES,
        st.sampled_from(["IsA()", "Has()", "As<T>()", "_()", "count(n)", "ok()", "get()"]),
    ),
)
AUTHORS = st.sampled_from(
    ["", ' << "bad"', " << n", ' << "say \\"no\\" to it, every time"', " << msg", ' << "a" << std::hex << n']
)


@given(st.sampled_from(["EQ", "NE", "LT", "GE"]), OPERANDS, OPERANDS, AUTHORS, st.booleans())
def test_the_first_literal_is_long_enough_and_starts_with_the_author_s_words(
    name, left, right, author, is_bare
):
    # `CHECK_EQ(n, n)` is left, since it never fails, and the string in `n || !"a"` counts as a message.
    assume(left != right and not (is_bare and '"a"' in (left, right)))
    check = f"CHECK({left} || !{right})" if is_bare else f"CHECK_{name}({left}, {right})"
    text = becomes(f"void f({PARAMETERS}) {{\n  {check}{author};\n}}\n")
    literal = re.search(r'errors::\w+\(\s*(?:[\w:]+Sprintf\(\s*)?"([^"]*)', text)[1]
    assert len(literal) >= 21, text
    if '"' in author:
        assert literal.startswith(author.split('"')[1].rstrip("\\")), text


@pytest.mark.parametrize("target", ["paddle", "torch", "tllm"])
@pytest.mark.parametrize("author", ["", ' << "The stream is out of order"', ' << "bad"', " << n"])
def test_two_operands_of_one_text_are_both_shown(target, author):
    text = flat(f"void f({PARAMETERS}) {{\n  CHECK_LT(u.get(), u.get()){author};\n}}\n", to=target)
    arguments = text[text.index('"', text.index("[&]")) :]
    assert "lhs" in arguments and "rhs" in arguments and text.count("}(u.get(), u.get());") == 1


SHOWN = r"""
#include <glog/logging.h>

#include <iostream>
#include <string_view>

namespace ir {
enum class Mode { kFast, kSafe, kOdd };
std::ostream& operator<<(std::ostream& out, Mode mode) { return out << "mode " << static_cast<int>(mode); }
struct Type {
  Type() = default;
  Type(const Type&) = delete;
  bool is_float() const { return false; }
};
std::ostream& operator<<(std::ostream& out, const Type&) { return out << "int32"; }
struct Value {
  static const int limit = 3;
  const Type& type() const { return type_; }
  Type type_;
  unsigned rank : 3;
  int8_t level;
};
}  // namespace ir

void Round(int which, const ir::Value& v, ir::Mode mode, std::string_view name, const ir::Value* other) {
  if (which == 0) CHECK(v.type().is_float());
  if (which == 1) CHECK(mode == ir::Mode::kFast || mode == ir::Mode::kSafe);
  if (which == 2) CHECK(name == "a" || name == "b");
  if (which == 3) CHECK(v.rank == 1 || v.level == ir::Value::limit);
  if (which == 4) CHECK(other && other->level > which);
  if (which == 5) CHECK(other) << "No \"other\" value was given";
}

int main() {
  for (int which = 0; which < 6; ++which) {
    try {
      Round(which, ir::Value{}, ir::Mode::kOdd, "c", nullptr);
    } catch (const std::exception& error) {
      std::cout << error.what() << "\n";
    }
  }
}
"""


def test_the_values_that_a_sentence_adds_compile_and_print():
    write({"a.cc": becomes(SHOWN, unsafe_fixes=True)})
    toolchain.build(["a.cc"], "main", toolchain.glog().flags + toolchain.paddle().flags)
    printed = toolchain.execute("./main").stdout
    expected = [
        "The type of v in Round should be a float, but it is int32.",
        "should be ir::Mode::kFast or ir::Mode::kSafe, but it is mode 2.",
        "The argument name of Round should be 'a' or 'b', but it is 'c'.",
        "but v.rank is 0, v.level is 0 and ir::Value::limit is 3.",
        "other->level should be greater than which.",
        'No "other" value was given',
    ]
    assert [text for text in expected if text not in printed] == [], printed


def test_the_sample_s_failures_explain_themselves():
    shutil.copytree(REPOSITORY / "samples/cpp", "sample")
    assert run("apply", "sample").returncode == 0
    flags = toolchain.glog().flags + toolchain.paddle().flags
    toolchain.build(["sample/main.cc", "sample/matrix.cc"], "main", flags)
    for arguments, expected in (
        ((), "Give a reduction, and perhaps a matrix (argc is 1)"),
        (("sum", "tall"), "The name 'tall' was not found in examples, in Find."),
        (("sum", "wide"), "The argument matrix of Squared should be square."),
    ):
        assert expected in toolchain.execute("./main", *arguments).stderr


PAGE = (REPOSITORY / "docs/messages.md").read_text()


@pytest.mark.parametrize(("code", "expected"), re.findall(r"^\| `(.*CHECK.*;)` \| (.*?) \|", PAGE, re.M))
def test_each_message_in_the_manual_is_what_is_generated(code, expected):
    [declarations] = (block for block in re.findall(r"```cpp\n(.*?)```", PAGE, re.S) if "struct" in block)
    head = re.search(r"Draw\(.*\)", declarations)[0]
    body = code.replace("\\|", "|")
    text = flat(f"#include <fstream>\n{declarations}void Canvas::{head} {{\n  {body}\n}}\n")
    assert re.search(r'InvalidArgument\((?:[\w:]+Sprintf\()?"((?:\\.|[^"\\])*)"', text)[1] == expected
