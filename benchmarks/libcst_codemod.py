"""A peer for the benchmark: the plain LibCST codemod that someone might write to replace asserts.

python benchmarks/libcst_codemod.py FOLDER
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import libcst as cst
from libcst.helpers import parse_template_statement


class AssertToRaise(cst.CSTTransformer):
    def leave_SimpleStatementLine(
        self, original_node: cst.SimpleStatementLine, updated_node: cst.SimpleStatementLine
    ) -> cst.BaseStatement:
        statement, *others = updated_node.body
        if others or not isinstance(statement, cst.Assert):
            return updated_node
        message = statement.msg or cst.SimpleString('"The check failed."')
        raising = parse_template_statement(
            "if not ({test}):\n    raise AssertionError({message})\n", test=statement.test, message=message
        )
        return raising.with_changes(leading_lines=updated_node.leading_lines)


def rewrite(path: Path) -> None:
    source = path.read_bytes()
    if b"assert " in source:
        path.write_bytes(cst.parse_module(source).visit(AssertToRaise()).bytes)


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        list(pool.map(rewrite, Path(sys.argv[1]).rglob("*.py"), chunksize=8))
