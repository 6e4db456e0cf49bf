"""Compiles the affected units in rounds for `--verify`, until every rewrite that remains is accepted."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from macromigrate.config import portable, project
from macromigrate.config.settings import Settings
from macromigrate.engine import FileResult
from macromigrate.model import UsageError
from macromigrate.report.terminal import count, printable
from macromigrate.run.jobs import Job, Runner
from macromigrate.text import reading
from macromigrate.verify import database, probes
from macromigrate.verify.compiler import Compilation, Error, compile_unit
from macromigrate.verify.database import Unit
from macromigrate.verify.mirror import Mirror
from macromigrate.verify.threads import in_threads
from macromigrate.verify.trial import Trial

# Some errors show for one check at a time. After this many rounds, a file's checks fall back together.
_PATIENT_ROUNDS = 7


def _for_each(units: list[Unit], work: Callable[[Unit], Compilation], label: str) -> dict[Unit, Compilation]:
    return dict(zip(units, in_threads(work, units, label), strict=True))


def _includes_source(unit: Unit) -> bool:
    return bool(
        re.search(rb'#\s*include\s*["<][^">]*\.c(?:c|pp|xx|u)[">]', reading.read_or_nothing(unit.file))
    )


class Verifier:
    def __init__(self, runner: Runner, settings: Settings) -> None:
        self.runner = runner
        self.units = database.load(settings.verify or "", settings.verify_flag)
        self.header = runner.migrator(settings).target.include.strip("<>")
        self.trials: dict[str, Trial] = {}
        self.reads: dict[Unit, set[str]] = {}  # Each unit compiles these changed files.
        self.compiled: dict[Unit, set[tuple[int, int]]] = {}  # Its last good compile saw these.
        self.bypassed: set[str] = set()  # Some unit read these files from the real tree.
        self.sound: set[Unit] = set()
        self.failed_before: dict[Unit, str] = {}
        self.broken_by_include: dict[Unit, str] = {}
        self.compilations = 0
        self.resolved: Callable[[str], str] = cache(portable.realpath)

    def verify(self, pairs: list[tuple[Job, FileResult]]) -> list[tuple[Job, FileResult]]:
        for job, result in pairs:
            if result.changed and not project.is_python(job.path):
                self.trials[job.path] = Trial(
                    len(self.trials), self.runner, job, result, self._include_folders(job.path)
                )
        if self.trials:
            with tempfile.TemporaryDirectory(prefix="macromigrate-") as scratch:
                self.scratch = portable.realpath(scratch)
                self.mirror = Mirror(
                    f"{self.scratch}/tree", {trial.job.root for trial in self.trials.values()}
                )
                with open(f"{self.scratch}/probes.h", "w") as file:
                    file.write(probes.HEADER)
                self._run_rounds()
        return [
            (job, self.trials[job.path].result if job.path in self.trials else result)
            for job, result in pairs
        ]

    def _include_folders(self, path: str) -> tuple[str, ...]:
        """Returns the include folders of the file's own unit, or for a header those of the nearest unit."""
        shared = {unit: len(os.path.commonprefix([unit.file, path])) for unit in self.units}
        nearest = max(shared, key=shared.__getitem__, default=None)
        return nearest.include_folders if nearest else ()

    def _learn(self, compilations: Iterable[Compilation]) -> set[str]:
        """Passes on the types that the compiler told, and returns the files that got a better form."""
        told: dict[int, dict[tuple[int, int], set[str]]] = {}
        for compilation in compilations:
            for (number, start), index, type_ in probes.told_types(compilation.output):
                told.setdefault(number, {}).setdefault((start, index), set()).add(type_)
        trials = self.trials.items()
        return {path for path, trial in trials if trial.number in told and trial.learn(told[trial.number])}

    def original(self, path: str) -> str:
        """Returns the project's own path for one that a compiler printed."""
        return self.mirror.original(self.resolved(path))

    def _affected_units(self) -> list[Unit]:
        usable = [unit for unit in self.units if unit.is_supported]
        self.reads = {unit: {unit.file} for unit in usable if unit.file in self.trials}
        has_headers = bool(self.trials.keys() - {unit.file for unit in self.units})
        others = [
            unit for unit in usable if unit not in self.reads and (has_headers or _includes_source(unit))
        ]
        database.require_compilers([*self.reads, *others])
        listed = _for_each(
            others, lambda unit: compile_unit(unit, self.scratch, str, ("-M", "-MG")), "Following includes"
        )
        for unit, listing in listed.items():
            if reads := self._changed_among(listing):
                self.reads[unit] = reads
        return list(self.reads)

    def _changed_among(self, compilation: Compilation) -> set[str]:
        return self.trials.keys() & map(self.original, compilation.files)

    def _run_rounds(self) -> None:
        pending, stale, rounds = self._affected_units(), set(self.trials), 0
        while pending:
            for path in stale:
                self.mirror.put(path, self.trials[path].text())
            asking = ("-include", f"{self.scratch}/probes.h", *probes.FLAGS)
            results = self._compile(pending, self.mirror.redirect, asking, "Compiling")
            failing = {unit: result.errors for unit, result in results.items() if result.errors}
            for unit, result in results.items():
                self.reads[unit] |= self._changed_among(result)
                self.bypassed |= self.trials.keys() & set(map(self.resolved, result.files))
                self.compiled[unit] = set() if result.errors else probes.compiled_sites(result.output)
            rounds += 1
            stale = self._learn(results.values()) if rounds == 1 else set()
            stale |= self._respond(self._newly_failing(failing), together=rounds > _PATIENT_ROUNDS)
            # A file that went back to what it was cannot break a unit that passed.
            altered = {path for path in stale if self.trials[path].rewrites}
            pending = [
                unit
                for unit, reads in self.reads.items()
                if unit not in self.failed_before and any(self.trials[path].rewrites for path in reads)
                if reads & altered or (unit in failing and reads & stale)
            ]

    def _compile(
        self, units: list[Unit], redirect: Callable[[str], str], extra: tuple[str, ...], label: str
    ) -> dict[Unit, Compilation]:
        self.compilations += len(units)
        return _for_each(units, lambda unit: compile_unit(unit, self.scratch, redirect, extra), label)

    def _newly_failing(self, failing: dict[Unit, list[Error]]) -> dict[Unit, list[Error]]:
        """Returns the failures that the migration caused."""
        unknown = [unit for unit in failing if unit not in self.sound]
        for unit, before in self._compile(unknown, str, (), "Compiling the originals").items():
            if before.errors:
                self.failed_before[unit] = before.errors[0].message
            else:
                self.sound.add(unit)
        failing = {unit: errors for unit, errors in failing.items() if unit in self.sound}
        for unit, errors in failing.items():
            if self.header and any(self.header in error.message for error in errors):
                raise UsageError(
                    f"the flags of {portable.relpath(unit.file)} do not find {self.header}; "
                    "add its folder with --verify-flag=-IFOLDER"
                )
        return failing

    def _check_of(self, error: Error) -> tuple[str, int] | None:
        if site := probes.refusing_site("\n".join(error.context)):
            return list(self.trials)[site[0]], site[1]
        for file, line in error.places:
            trial = self.trials.get(self.original(file)) if file.startswith(self.mirror.base) else None
            if trial and (start := trial.check_at(line)) is not None:
                return trial.job.path, start
        return None

    def _respond(self, failing: dict[Unit, list[Error]], together: bool) -> set[str]:
        """Makes the checks that failed fall back, and returns the files that changed."""
        blamed = {
            unit: [(self._check_of(error), error) for error in errors] for unit, errors in failing.items()
        }
        puzzling = [
            unit for unit, pairs in blamed.items() if self.header and not all(check for check, _ in pairs)
        ]
        included = self._compile(puzzling, str, ("-include", self.header), "Trying the include alone")
        failures: dict[str, dict[int, list[str]]] = {}
        stale: set[str] = set()
        for unit, pairs in blamed.items():
            name = portable.relpath(unit.file)
            if unit in included and included[unit].errors:
                self.broken_by_include[unit] = message = included[unit].errors[0].message
                stale |= self._leave_files(self.reads[unit], "include-breaks-build", f"{name}: {message}")
                continue
            for check, error in pairs:
                if check:
                    starts = self.trials[check[0]].rewrites if together else [check[1]]
                    for start in starts:
                        failures.setdefault(check[0], {}).setdefault(start, []).append(error.message)
            if not any(check for check, _ in pairs):
                error = pairs[0][1]
                named = {self.original(file) for file, _ in error.places} & self.reads[unit]
                suspects = {path for path in named if self.trials[path].rewrites} or self.reads[unit]
                for path in suspects - stale:
                    self.trials[path].retreat(f"{name}: {error.message}")
                stale |= suspects
        for path, checks in failures.items():
            self.trials[path].fall_back(checks)
        return stale | failures.keys()

    def _leave_files(self, paths: set[str], reason: str, detail: str) -> set[str]:
        for trial in (self.trials[path] for path in paths):
            if trial.rewrites:
                trial.leave(list(trial.rewrites), reason, detail)
        return set(paths)

    def report(self) -> Iterator[str]:
        for unit, message in self.broken_by_include.items():
            yield printable(
                f"Including {self.header} breaks {portable.relpath(unit.file)} ({message}), "
                "so the files that would bring it in were left."
            )
        seen: set[tuple[int, int]] = set().union(*self.compiled.values())
        verified = fallen_back = unverified = 0
        for path, trial in self.trials.items():
            proven = {start for start in trial.rewrites if (trial.number, start) in seen}
            fallen_back += len(proven & trial.fallen_back)
            verified += len(proven - trial.fallen_back)
            if lines := [
                str(finding.line) for start, finding in trial.rewrites.items() if start not in proven
            ]:
                unverified += len(lines)
                yield printable(
                    f"{trial.job.shown}:{','.join(lines)}: unverified: {self._why_unverified(path)}"
                )
        effort = f"{count(len(self.reads), 'unit')}, {count(self.compilations, 'compilation')}"
        left = sum(len(trial.refused) for trial in self.trials.values())
        yield (
            f"Compiler: {verified:,} verified, {fallen_back:,} fell back to a safer form, {left:,} left, "
            f"{unverified:,} unverified ({effort})."
        )

    def _why_unverified(self, path: str) -> str:
        units = [unit for unit, reads in self.reads.items() if path in reads]
        if not units:
            return "no unit that g++ or clang builds covers this file"
        if all(unit in self.failed_before for unit in units):
            name, message = portable.relpath(units[0].file), self.failed_before[units[0]]
            return f"{name} did not compile before the migration ({message})"
        if path in self.bypassed:
            return "its units reach it by an absolute path or a symlink, which a trial cannot redirect"
        return "these lines are compiled out, in a macro that no unit expands, or in a system header"
