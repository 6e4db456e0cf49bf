"""Wrapping, comments and the include."""

import re

import pytest
from support import INCLUDE, ONE_CHECK, becomes, dedent


def body(text, **settings):
    return becomes(text, **settings).removeprefix(INCLUDE + "\n\n")


def test_aligned_under_the_parenthesis():
    assert body("""
        void f() {
          CHECK_GE(inputs.size(), 2U) << "Need two inputs for " << op_name << " compute";
          CHECK_EQ(order.size(), nodes.size());
        }
        """) == dedent("""
        void f() {
          PADDLE_ENFORCE_GE(inputs.size(),
                            2U,
                            ::common::errors::InvalidArgument(
                                "Need two inputs for %s compute", op_name));
          PADDLE_ENFORCE_EQ(order.size(),
                            nodes.size(),
                            ::common::errors::InvalidArgument(
                                "Expected the size of order to equal the size of "
                                "nodes, but received %s and %s.",
                                order.size(),
                                nodes.size()));
        }
        """)


def test_a_long_condition_hangs_and_breaks_at_its_loosest_operator():
    assert body("""
        void f() {
          CHECK(options.min_row_block_size <= options.max_row_block_size && options.num_row_blocks > 0)
              << "The block sizes make no sense";
        }
        """) == dedent("""
        void f() {
          PADDLE_ENFORCE_EQ(
              options.min_row_block_size <= options.max_row_block_size &&
              options.num_row_blocks > 0,
              true,
              ::common::errors::InvalidArgument("The block sizes make no sense"));
        }
        """)


def test_comments_move_above_the_statement_or_stay_in_their_operand():
    assert body("""
        void f() {
          CHECK_GT(Count(/*all=*/true),  // the count
                   1 /* exclusive */)
              // why it matters
              << "There are too few of them";  // trailing
        }
        """) == dedent("""
        void f() {
          // the count
          /* exclusive */
          // why it matters
          PADDLE_ENFORCE_GT(Count(/*all=*/true),
                            1,
                            ::common::errors::InvalidArgument(
                                "There are too few of them"));  // trailing
        }
        """)


def test_a_define_keeps_its_backslashes_in_their_column():
    assert body(r"""
        #define NEED_POSITIVE(v)                                      \
          do {                                                        \
            CHECK_GT(v, 0) << #v << " is too small for this";         \
          } while (0)
        """) == dedent(r"""
        #define NEED_POSITIVE(v)                                      \
          do {                                                        \
            PADDLE_ENFORCE_GT(v,                                      \
                              0,                                      \
                              ::common::errors::InvalidArgument(      \
                                  "%s is too small for this", #v));   \
          } while (0)
        """)


def test_a_guard_around_an_unbraced_body_gets_braces():
    text = body(
        "void f() {\n  if (a)\n    DCHECK(b);\n  else\n    g();\n}\n", debug_checks="guard", line_length=200
    )
    assert re.sub(r"PADDLE.*", "X;", text) == (
        "void f() {\n  if (a) {\n#if !defined(NDEBUG) || defined(DCHECK_ALWAYS_ON)\n    X;\n#endif\n  }\n  else\n    g();\n}\n"
    )


def test_tabs_stay_tabs():
    assert all(
        line.startswith("\t") for line in body("void f(int n) {\n\tCHECK_GT(n, 0);\n}").split("\n")[1:-1]
    )


def test_a_raw_string_in_an_operand_is_not_indented():
    assert 'R"(a\n b)"' in body('void f() {\n  CHECK_EQ(text,\n R"(a\n b)");\n}')


@pytest.mark.parametrize("width", [60, 80, 100])
def test_the_first_literal_is_long_enough_and_no_line_too_long(width):
    text = body(
        'void f() {\n      CHECK(ok) << "A message of many small words, ' + "ü and more " * 20 + '" << n;\n}',
        line_length=width,
    )
    assert len(re.search(r'"([^"]*)', text)[1]) >= 21
    assert max(map(len, text.split("\n"))) <= width


@pytest.mark.parametrize(
    "expected",
    [
        "@\n\n",
        "// Licence\n// text\n\n@\n\n",
        '#include "a.h"\n\n#include <vector>\n\n#include "base/x.h"\n@\n#include "util/y.h"\n\n',
        '#include "a.h"\n\n@\n\n',
        '#include "stdafx.h"\n@\n#include "util/y.h"\n',
        "#include <vector>\n\n@\n\n",
        "// Licence\n\n@\n\n/// About f.\n",
        "module;\n#include <vector>\n\n@\n\nexport module a;\n",
        '#include <vector>\n\n@\n// About q.h.\n#include "q.h"\n',
        "#pragma once\n\n@\n\n",
        "#if _WIN32\n#include <windows.h>\n#endif\n\n@\n\n",
        'extern "C" {\n#include "z.h"\n}\n'.replace("extern", "@\n\nextern"),
        '#ifdef A\n#include "paddle/common/enforce.h"\n#endif\n\n@\n\n',
    ],
)
def test_where_the_include_goes(expected):
    before = re.sub(r"^@\n\n|\n@\n(?=\n)|@\n", "", expected)
    assert becomes(before + ONE_CHECK).startswith(expected.replace("@", INCLUDE))


def test_the_include_goes_inside_the_guard_and_before_the_first_use():
    text = becomes(f'#ifndef A_H\n#define A_H\n\n{ONE_CHECK}#include "late.h"\n#endif\n', "a.h")
    assert text.startswith(f"#ifndef A_H\n#define A_H\n\n{INCLUDE}\n\nvoid f")


def test_a_header_that_provides_the_macros_is_enough():
    assert INCLUDE not in becomes('#include "paddle/phi/core/enforce.h"\n' + ONE_CHECK)


def test_an_include_in_the_same_branch_as_every_check_is_enough():
    assert becomes(f"#ifdef X\n{INCLUDE}\n{ONE_CHECK}#endif\n").count(INCLUDE) == 1


def test_a_linter_s_marker_stays_on_the_first_line():
    assert "PADDLE_ENFORCE_EQ(  // NOLINT\n" in becomes(
        'void f() {\n  CHECK_EQ(n, 1)  // NOLINT\n    << "x";\n}'
    )


def test_a_second_check_on_a_line_gets_a_line_of_its_own():
    assert "));\n  PADDLE_ENFORCE_EQ(" in becomes("void f() {\n  CHECK(a); CHECK_EQ(b, 1);\n}")


def test_a_header_that_c_also_reads_keeps_the_include_from_it():
    text = becomes(f"#include <stdio.h>\n#ifdef __cplusplus\n{ONE_CHECK}#endif\n", "a.h")
    assert f"#ifdef __cplusplus\n{INCLUDE}\n#endif\n" in text
