"""This module migrates a batch of cases, builds them before and after as one unit each, and compares the runs."""

import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import toolchain

from generated.cases import MARK, RESPELLED, Case

HERE = Path(__file__).parent
FLAGS = ["-std=c++17", "-O0", "-w", "-pipe", "-pthread", "-fno-diagnostics-show-caret"]
PASSED, FAILED, FAILED_WITH_LOCK = 0, 70, 71
# Each target has a header, and an error that its checks throw.
TARGETS = {
    "paddle": ("paddle/common/enforce.h", "common::enforce::EnforceNotMet"),
    "torch": ("c10/util/Exception.h", "c10::Error"),
}
_STACK_TRACE = "*** Check failure stack trace"
_NAME = re.compile(r"\bcase_\d+_\d+\b")
_NOTE = re.compile("\2(.*?)\3")
_C_CALL = re.compile(r"PADDLE_ENFORCE_..\(\s*(?:[^,()]*,\s*)?[a-z]\w*\(|const auto \w+ = [a-z]\w*\(")
_OPERANDS = re.compile(r"Check failed: .* \((.*) vs\. (.*?)\) ", re.S)


class Run(NamedTuple):
    ending: int
    effects: list[str]
    message: str


class Fault(NamedTuple):
    case: Case
    kind: str
    detail: str
    migrated: str

    @property
    def assumption(self):
        """Return the assumption under "Limits" in docs/cpp.md that the case breaks, if that explains the fault."""
        if self.kind == "side effects" and self.case.is_hidden and "'mutable " in self.detail:
            return "a type out of view compares in the same way whether or not it is const"
        if "use of deleted function" in self.detail and self.case.is_hidden and _C_CALL.search(self.migrated):
            return "a function out of view that is named as in C returns a value that can be copied"
        if self.case.is_hidden and re.search(r"out << value.*const std::vector", self.detail):
            return "an operator<< out of view is in the namespace of the type that it prints"
        if self.kind.startswith("lost") and "\\x00" in self.detail and "std::ostringstream" in self.migrated:
            return "a value of unknown type in a streaming lambda holds no zero byte"
        if self.kind == "lost value" and re.search(r"char value 0|vs\. \\x00\)|\(\\x00 vs", self.detail):
            return "an operand that the message shows is no zero byte"
        return ""

    def __str__(self):
        case = self.case
        header = (
            f"// In a header that is {'out of view' if case.is_hidden else 'in the project'}:\n{case.header}"
        )
        changes = difflib.ndiff(case.source.splitlines(), self.migrated.splitlines())
        source = "\n".join(line for line in changes if not line.startswith("?"))
        return f"=== {case.name}: {self.kind}: {self.detail}\n{header if case.header else ''}{source}\n"


class Outcome(NamedTuple):
    """A rewritten case is compared if it compiles and runs soundly before the migration."""

    rewritten: int
    compared: int
    failing: int  # This counts the compared cases that fail for some k.
    faults: list[Fault]


class Workshop:
    """This is a folder with the precompiled headers and the driver, which all batches share."""

    def __init__(self, folder, target="paddle"):
        self.folder = Path(folder).resolve()
        self.target = target
        header, error = TARGETS[target]
        flags = [*getattr(toolchain, target)().flags, *toolchain.glog().flags]
        compiling = [flag for flag in flags if flag.startswith(("-I", "-std"))]
        linking = [flag for flag in flags if flag not in compiling]
        self.flags = [*FLAGS, *compiling, f"-DTARGET_ERROR={error}", f"-I{self.folder}", "-I../hidden"]
        # A case that does not link is named in a warning, which spares building the others again.
        self.libraries = [*linking, "-no-pie", "-Wl,--warn-unresolved-symbols"]
        (self.folder / "all.h").write_text(f'#include "probe.h"\n#include "{header}"\n')
        shutil.copy(HERE / "probe.h", self.folder)
        shutil.copy(HERE / "driver.cc", self.folder)
        for step in (["-xc++-header", "all.h"], ["-include", "all.h", "-c", "driver.cc"]):
            subprocess.run(["g++", *self.flags, *step], cwd=self.folder, check=True)

    def compare(self, cases):
        with tempfile.TemporaryDirectory(dir=self.folder) as batch:
            old, new, hidden = (Path(batch, name) for name in ("old", "new", "hidden"))
            old.mkdir()
            hidden.mkdir()
            for case in cases:
                (old / f"{case.name}.cc").write_text(case.source)
                ((hidden if case.is_hidden else old) / f"{case.name}.h").write_text(case.header)
            migrated = self._migrate(old, new)
            # A case whose check is left has not changed, so it need not be built.
            rewritten = [case for case in cases if migrated[case.name] != case.source]
            before, _ = self._observe(old, rewritten)
            sound = {
                name for name, runs in before.items() if {run.ending for run in runs} <= {PASSED, FAILED}
            }
            changed = [case for case in rewritten if case.name in sound]
            after, errors = self._observe(new, changed)
        faults = []
        for case in changed:
            found = [("compile error", errors[case.name])] if case.name in errors else []
            for k, runs in enumerate(zip(before[case.name], after.get(case.name, ()), strict=False)):
                found += ((kind, f"k={k}: {detail}") for kind, detail in differences(case, *runs))
            faults += (Fault(case, *first, migrated[case.name]) for first in found[:1])
        failing = sum(any(run.ending for run in before[case.name]) for case in changed)
        return Outcome(len(rewritten), len(changed), failing, faults)

    def _migrate(self, old, new):
        shutil.copytree(old, new, dirs_exist_ok=True)
        shutil.copy(HERE / "probe.h", new)
        (new / "macromigrate.toml").touch()
        command = [sys.executable, "-m", "macromigrate", "apply", "--to", self.target, "."]
        done = subprocess.run(command, cwd=new, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        (new / "probe.h").unlink()  # The compiler must find the one that is precompiled.
        return {path.stem: path.read_text() for path in new.glob("*.cc")}

    def _observe(self, folder, cases):
        """Return each case's four runs, and the error of each case that does not build."""
        is_built, errors = self._build(folder, cases)
        while not is_built:
            cases = [case for case in cases if case.name not in errors]
            is_built, more = self._build(folder, cases)
            errors |= more
        environment = {**os.environ, "MALLOC_PERTURB_": "165"}  # Freed memory then holds something else.
        output = subprocess.run([folder / "program"], capture_output=True, env=environment, check=True).stdout
        runs = [
            Run(int(ending), _NOTE.findall(text), _NOTE.sub("", text).partition(_STACK_TRACE)[0])
            for text, ending in re.findall("(.*?)\4(-?\\d+)\5", output.decode(errors="replace"), re.S)
        ]
        assert len(runs) == 4 * len(cases)
        by_name = {case.name: runs[4 * at : 4 * at + 4] for at, case in enumerate(cases)}
        return {name: by_name[name] for name in by_name.keys() - errors.keys()}, errors

    def _build(self, folder, cases):
        """Build the cases as one unit. Return whether that worked, and the first error of each case that has one."""
        lines = []
        for case in cases:
            macros = re.findall(r"#define (\w+)", case.header + case.source)
            lines += [f'#include "{case.name}.cc"', *(f"#undef {name}" for name in macros)]
        table = "".join(f"{case.name}::Run, " for case in cases)
        (folder / "unit.cpp").write_text(
            "\n".join([*lines, f"extern void (*const cases[])() = {{{table}nullptr}};\n"])
        )
        sources = ["-include", "all.h", "unit.cpp", "../../driver.o", "-o", "program", *self.libraries]
        built = subprocess.run(
            ["g++", *self.flags, *sources], cwd=folder, capture_output=True, text=True, errors="replace"
        )
        names = {case.name for case in cases}
        blamed = {name: error for name, error in _blamed(built.stderr).items() if name in names}
        if built.returncode and not blamed:
            return False, self._bisected(folder, cases, built.stderr)
        return not built.returncode, blamed

    def _bisected(self, folder, cases, errors):
        assert cases, errors
        if len(cases) == 1:
            return {cases[0].name: errors[:300]}
        half = len(cases) // 2
        found = self._build(folder, cases[:half])[1] or self._build(folder, cases[half:])[1]
        assert found, errors[:3000]
        return found


def _blamed(output):
    """Return the first error of each case.

    An error in a library's header belongs to the case that the compiler named last before it.
    """
    errors, name = {}, None
    for line in output.splitlines():
        if "note:" not in line and (names := _NAME.findall(line)):
            name = names[-1] if "undefined reference" in line else names[0]
        if name and ("error: " in line or "undefined reference" in line) and "collect2" not in line:
            errors.setdefault(name, line[-300:])
    return errors


def differences(case, old, new):
    """Yield each way in which the run after the migration is not the run before it."""
    # Where no exception can leave, the process ends with the message, as it did under glog.
    is_ours = any(error in new.message for _, error in TARGETS.values())
    ending = FAILED if "terminate called" in new.message and is_ours else new.ending
    if ending != old.ending:
        kind = "lock kept" if ending == FAILED_WITH_LOCK else "verdict" if ending >= 0 else "crash"
        yield kind, f"it ended with {ending}, and before with {old.ending}"
    elif _effects_of(new) != _effects_of(old):
        yield "side effects", f"{new.effects}, and before {old.effects}"
    elif ending == FAILED:
        head, mark, words = old.message.rpartition(MARK)
        if mark and not re.search(_pattern_of(mark + words.rstrip("\n")), new.message, re.S):
            yield "lost words", f"{new.message!r}, and before {old.message!r}"
        operands = _OPERANDS.match(head if mark else words) if case.shows_operands else None
        values = [value for value in operands.groups() if _is_telling(value, case)] if operands else []
        # The manual says that a zero byte in an operand ends the message.
        if "\0" not in "".join(values) and any(value not in new.message for value in values):
            yield "lost value", f"{new.message!r}, and before {old.message!r}"


def _effects_of(run):
    """Return the side effects that must stay the same.

    In a run that fails, it is no difference whether a temporary ends just before the failure or after it.
    """
    return [effect for effect in run.effects if not (run.ending and effect.startswith("gone"))]


def _pattern_of(words):
    """Return a pattern for the author's words.

    A zero byte would end the message, so the rest of a value that holds one is excused.
    """
    opening, closing = map(re.escape, RESPELLED)
    kept = re.split(f"{opening}.*?(?={closing})|\0(?:after|aft|a)?z*", words, flags=re.S)
    return ".{0,30}".join(map(re.escape, kept))


def _is_telling(value, case):
    """Say whether the new message must hold this operand as glog printed it.

    A value counts if it has only one spelling. A character, or a literal in the source, may have another.
    """
    return len(value) > 3 and "char value" not in value and not re.search(r"0x3F3|1LL ?<<", case.source)
