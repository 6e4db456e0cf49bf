"""Puts neighbouring debug checks under one `#if`."""

from collections.abc import Mapping, Sequence

from macromigrate.cpp.syntax.file import CppFile
from macromigrate.model import Edit, Finding


def with_shared_guards(
    findings: Sequence[Finding], guards: Mapping[int, str], file: CppFile
) -> tuple[Finding, ...]:
    """Widens the edit of the first check in each row to all of the row.

    `guards` has the `#if` of each check whose edit is that line, the statement and `#endif`, by its offset.
    The other checks keep their own edits, so that each finding's fix is still right alone.
    """
    rows: list[list[tuple[int, Edit]]] = []
    guard = ""
    for index, finding in enumerate(findings):
        edit, end = finding.edit, rows[-1][-1][1].end if rows else 0
        if edit is None or finding.start not in guards or edit.start < end:
            continue
        is_next = guards[finding.start] == guard and not file.code[end : edit.start].strip()
        if not is_next or file.has_directive(end, edit.start):
            rows.append([])
        rows[-1].append((index, edit))
        guard = guards[finding.start]
    shared = list(findings)
    for (first, edit), *others in rows:
        pieces, end = [edit.text], edit.end
        for _, other in others:
            pieces[-1] = pieces[-1].rpartition("\n")[0]
            pieces += (file.text[end : other.start], other.text.partition("\n")[2])
            end = other.end
        shared[first] = findings[first]._replace(edit=Edit(edit.start, end, "".join(pieces)))
    return tuple(shared)
