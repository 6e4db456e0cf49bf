"""One file's rewrites under trial: marked, probed for their types, and falling back one by one."""

import re
from bisect import bisect_right

from macromigrate.engine import FileResult
from macromigrate.model import NO_DECISION, Caution, Choices, Decision, Finding
from macromigrate.run.jobs import Job, Runner

# The number makes each use an instantiation of its own, since a compiler reports each only once.
PROBES = """\
#pragma GCC system_header
#ifdef __cplusplus
#include <iomanip>
#include <ostream>
#include <string>
#include <type_traits>
namespace macromigrate_probe {
struct Hider {};
void operator<<(Hider, Hider);
template <class T> auto prints(int)
    -> decltype(std::declval<std::ostream&>() << std::declval<const T&>(), std::true_type());
template <class T> std::false_type prints(...);
template <class T, bool Wary, class Copy = typename std::decay<const T>::type> struct Traits {
  static const bool plain = std::is_scalar<Copy>::value || std::is_same<Copy, std::string>::value;
  static const bool copies =
      plain || (!Wary && !std::is_polymorphic<Copy>::value && std::is_copy_constructible<Copy>::value);
  static const bool manipulates = std::is_function<typename std::remove_pointer<Copy>::type>::value ||
      std::is_same<Copy, decltype(std::setw(0))>::value ||
      std::is_same<Copy, decltype(std::setprecision(0))>::value;
};
template <long Site, bool Wary, class T> void operand(const T&) {
  static_assert(Traits<T, Wary>::copies, "macromigrate needs in-place");
}
template <long Site, bool Wary, class T> void value(const T&) {
  static_assert(Traits<T, Wary>::copies && !Traits<T, Wary>::manipulates && decltype(prints<T>(0))::value,
                "macromigrate needs stream");
}
}
#endif
"""
COMPILED = re.compile(r"macromigrate compiled (\d+) (\d+)")
PROBED = re.compile(r"macromigrate_probe::(?:operand|value)(?:<|.*Site = )(\d+)")
_NEEDS: dict[str, Caution] = {
    "macromigrate needs in-place": "in-place",
    "macromigrate needs stream": "stream",
}
_LADDER: tuple[frozenset[Caution], ...] = (
    frozenset({"in-place"}),
    frozenset({"in-place", "double-not"}),
    frozenset({"stream"}),
    frozenset({"in-place", "stream"}),
    frozenset({"in-place", "double-not", "stream"}),
)
_MARK = re.compile(r"/\*macromigrate (\d+|end)\*/")


class Trial:
    def __init__(self, number: int, runner: Runner, job: Job, result: FileResult) -> None:
        self.number = number
        self.runner = runner
        self.job = job
        self.result = result
        self.decisions = dict(job.choices.decisions)
        self.fallen_back: set[int] = set()
        self.refused: set[int] = set()
        self._is_wary = False
        self._rungs: dict[int, int] = {}
        self._needs: dict[int, frozenset[Caution]] = {}
        self._tried: dict[int, set[str]] = {}
        self._last_errors: dict[int, str] = {}
        self._lines: list[int] = []
        self._owners: list[int | None] = []

    @property
    def rewrites(self) -> dict[int, Finding]:
        return {finding.start: finding for finding in self.result.findings if finding.edit}

    def _under(self, decisions: dict[int, Decision]) -> FileResult:
        return self.runner.again(self.job, self.result, Choices(decisions, self.job.choices.lines))

    def text(self) -> bytes:
        """The file as it is to be compiled. Also learns which lines belong to which check."""
        marked, wary = dict(self.decisions), str(self._is_wary).lower()
        for start, finding in self.rewrites.items():
            site = self.number << 32 | start
            probes = [("operand", text) for text in finding.copied_operands] + [
                ("value", text) for text in finding.copied_values
            ]
            calls = "".join(
                f"(::macromigrate_probe::{probe}<{site}, {wary}>(({text}))); " for probe, text in probes
            )
            seen = f'_Pragma("message \\"macromigrate compiled {self.number} {start}\\"")'
            around = (f"\n/*macromigrate {start}*/ {{ {seen} {calls}", " } /*macromigrate end*/\n")
            marked[start] = marked.get(start, NO_DECISION)._replace(around=around)
        result = self._under(marked)
        text, open_sites = result.text or "", list[int]()
        self._lines, self._owners = [], []
        for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
            for mark in _MARK.findall(line):
                open_sites = open_sites[:-1] if mark == "end" else [*open_sites, int(mark)]
                self._lines.append(number + (mark == "end"))
                self._owners.append(open_sites[-1] if open_sites else None)
        return result.source.encode(text) if result.source else b""

    def check_at(self, line: int) -> int | None:
        index = bisect_right(self._lines, line)
        return self._owners[index - 1] if index else None

    def leave(self, starts: list[int], reason: str, detail: str) -> None:
        self.decisions.update(dict.fromkeys(starts, Decision(reason, detail)))
        self.refused.update(starts)
        self.result = self._under(self.decisions)

    def retreat(self, detail: str) -> None:
        """Answer an error that names no check, a step at a time."""
        rewrites = self.rewrites
        guarded = [start for start, found in rewrites.items() if found.edit and "#endif" in found.edit.text]
        if not self._is_wary and any(
            found.copied_operands or found.copied_values for found in rewrites.values()
        ):
            self._is_wary = True  # A class can seem copyable, and then fail deep inside its members.
        elif guarded:
            self.leave(guarded, "does-not-compile", detail)  # They leave variables unused.
        else:
            self.leave(list(rewrites), "does-not-compile", detail)

    def fall_back(self, failures: dict[int, list[str]]) -> None:
        """Move each failing check to the next form that differs from all that it has tried."""
        rewrites = self.rewrites
        pending = {start: messages for start, messages in failures.items() if start in rewrites}
        probed = [
            start
            for start, messages in pending.items()
            if any("macromigrate needs" in text for text in messages)
        ]
        # g++ blames a check for the errors of one nested in it, so the inner one goes first.
        pending = {
            start: messages
            for start, messages in pending.items()
            if start in probed or not any(start < inner < rewrites[start].end for inner in probed)
        }
        self.fallen_back.update(pending)
        for start, messages in pending.items():
            if own := next((message for message in messages if "macromigrate needs" not in message), None):
                self._last_errors[start] = own
        while pending:
            for start, messages in pending.items():
                if edit := rewrites[start].edit:
                    self._tried.setdefault(start, set()).add(edit.text)
                self.decisions[start] = self._next_decision(start, messages)
            self.result = self._under(self.decisions)
            rewrites = self.rewrites
            edits = {start: rewrites[start].edit for start in pending if start in rewrites}
            self.refused.update(pending.keys() - edits.keys())
            pending = {start: [] for start, edit in edits.items() if edit and edit.text in self._tried[start]}

    def _next_decision(self, start: int, messages: list[str]) -> Decision:
        known = self._needs.get(start, frozenset())
        needs = self._needs[start] = known | {
            need for text, need in _NEEDS.items() if text in "".join(messages)
        }
        if needs == known:
            self._rungs[start] = self._rungs.get(start, -1) + 1
        rung = self._rungs.get(start, -1)
        if rung >= len(_LADDER):
            return Decision(
                "does-not-compile", self._last_errors.get(start, "it cannot be copied or printed")
            )
        return self.decisions.get(start, NO_DECISION)._replace(
            cautions=needs | _LADDER[rung] if rung >= 0 else needs
        )
