"""Puts neighbouring debug checks under one `#if`."""

from collections.abc import Mapping, Sequence

from macromigrate.cpp.syntax.file import CppFile
from macromigrate.model import Edit, Finding


def with_shared_switches(
    findings: Sequence[Finding], switches: Mapping[int, str], file: CppFile
) -> tuple[Finding, ...]:
    """Merges each row of debug checks into the first one's edit, so that they share one `#if`.

    `switches` has the `#if` line of each check whose edit is that line, the statement and `#endif`, by its
    offset. The other checks keep their own edits, so that each finding's fix is still right alone.
    """
    rows: list[list[tuple[int, Edit]]] = []
    switch = ""
    for index, finding in enumerate(findings):
        edit, end = finding.edit, rows[-1][-1][1].end if rows else 0
        if edit is None or finding.start not in switches or edit.start < end:
            continue
        is_next = switches[finding.start] == switch and not file.code[end : edit.start].strip()
        if not is_next or file.has_directive(end, edit.start):
            rows.append([])
        rows[-1].append((index, edit))
        switch = switches[finding.start]
    shared = list(findings)
    for (first, edit), *others in rows:
        pieces, end = [edit.text], edit.end
        for _, other in others:
            pieces[-1] = pieces[-1].rpartition("\n")[0]
            pieces += (file.text[end : other.start], other.text.partition("\n")[2])
            end = other.end
        shared[first] = findings[first]._replace(edit=Edit(edit.start, end, "".join(pieces)))
    return tuple(shared)
