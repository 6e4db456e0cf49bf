"""The child's side of a `fork`, where an exception would unwind into a copy of the parent's code."""

import re
from collections import Counter
from collections.abc import Iterator

from macromigrate.cpp.guards.flow import Flow
from macromigrate.cpp.syntax.extents import (
    find_word,
    statement_end,
)
from macromigrate.text.brackets import closing_parenthesis
from macromigrate.text.source import Span

_FORKS = ("fork", "vfork")
# A test of the result, once that is spelled `@`: `@ == 0`, `!@` or `@ > 0`.
_IN_CHILD = r"(?x) @==0 | 0==@ | !@ | @<=0 | @<1"
_IN_PARENT = r"(?x) @ | @!=0 | 0!=@ | @>0 | 0<@ | @<0 | 0>@ | @==-1 | -1==@"
# A statement that the child does not get past: `_exit(1)` or `PCHECK(execl(...))`.
_ENDS_CHILD = r"""(?xs) \s* (?: std )? (?: :: )? (?: _?exit | _Exit | quick_exit | abort | return ) \b
    | .* \b exec[lv]"""
_MOST_FORKS = 16  # In one function. All that follows any more counts as a child's.
_WAITS = r"\b(?:wait|waitpid|waitid|wait[34])\s*\("


def children(flow: Flow) -> Iterator[Span]:
    """All of a function after its `fork()`, less what only the parent is seen to run."""
    seen: Counter[int] = Counter()
    for name in _FORKS:
        for start, end in flow.calls(name):
            at = flow.code.rfind(name, 0, start)
            function = flow.callable_at(at)
            if not function or flow.code[start:end].strip() or flow.code.endswith((".", "->"), 0, at):
                continue
            seen[function.opening] += 1
            if seen[function.opening] <= _MOST_FORKS:
                for first, last in sorted(_parent_only(flow, at, name, function.end)):
                    if first > end:
                        yield end, first
                    end = max(end, last)
            if seen[function.opening] <= _MOST_FORKS + 1:
                yield end, function.end


def _parent_only(flow: Flow, fork: int, name: str, limit: int) -> Iterator[Span]:
    code, scopes, store = flow.code, flow.file.scopes, flow.store_of(fork)
    result = rf"(?:\w+=)?(?:::)?{name}\(\)" + (rf"|\b{store.name}\b" if store else "")
    for wait in re.compile(_WAITS).finditer(code, fork, limit):
        if scopes.at(wait.start()) is scopes.at(fork):
            yield wait.start(), limit
    for at in find_word(code, "if", scopes.statement_start(fork), limit):
        closing = closing_parenthesis(code, at)
        condition = "".join(code[at + len("if") : closing].rpartition(";")[2].split())
        condition = re.sub(r"[()]", "", re.sub(result, "@", condition))
        then_end, end = statement_end(scopes, closing + 1), statement_end(scopes, at)
        if re.fullmatch(_IN_PARENT, condition):
            yield closing, then_end
        elif re.fullmatch(_IN_CHILD, condition):
            ends_child = _ends_child(code[closing + 1 : then_end])
            yield then_end, scopes.at(at).end if ends_child else end
    for at in find_word(code, "switch", scopes.statement_start(fork), limit):
        closing = closing_parenthesis(code, at)
        if re.search(result, "".join(code[at + len("switch") : closing + 1].split())):
            yield from _other_cases(code, closing, statement_end(scopes, at), scopes.at(at).end)


def _ends_child(branch: str) -> bool:
    """Whether its last statement does, whatever happens before."""
    branch = branch.strip()
    if branch.startswith("{"):
        branch = branch[1:-1].rstrip()
    last = re.split("[;}]", branch.removesuffix(";"))[-1]
    return branch.endswith(";") and bool(re.match(_ENDS_CHILD, last))


def _other_cases(code: str, start: int, end: int, block_end: int) -> Iterator[Span]:
    """What is not `case 0:` in a switch on the result."""
    if child := re.compile(r"(?s)\bcase\s+0\s*:.*?(?=\bcase\b|\bdefault\s*:|\Z)").search(code, start, end):
        yield start, child.start()
        if _ends_child(re.sub(r"\bbreak\s*;", "", child[0].partition(":")[2])):
            yield child.end(), block_end
        elif re.search(r"\bbreak\b", child[0]):
            yield child.end(), end
