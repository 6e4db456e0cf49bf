"""Applies the project's own style to the lines that were rewritten and no others.

Starting clang-format costs more than formatting a file, but it takes ranges for one file only. So it is
given whole files, many at once, and only its changes to our lines are kept.
"""

import html
import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from functools import partial
from pathlib import Path

from macromigrate.config import portable
from macromigrate.config.project import ancestors, is_python
from macromigrate.cpp.emit.style import STYLE_FILES
from macromigrate.engine import FileResult
from macromigrate.model import Edit, FileError, UsageError
from macromigrate.run.jobs import Job
from macromigrate.run.workers import processors
from macromigrate.text.reading import read_or_nothing
from macromigrate.verify.draft import FormatterDraft
from macromigrate.verify.threads import in_threads

_MOST_FILES_AT_ONCE = 64
_REPLACEMENT = re.compile(
    r"""<replacement [ ] offset='(?P<offset>\d+)' [ ] length='(?P<length>\d+)'>
        (?P<text>[^<]*)    # <replacement offset='7' length='1'>&#10;  </replacement>
    """,
    re.X,
)


class ClangFormat:
    def __init__(self) -> None:
        # The optional extra installs it beside this interpreter, which need not be on PATH.
        binary = shutil.which("clang-format") or shutil.which(
            "clang-format", path=sysconfig.get_path("scripts")
        )
        if not binary:
            raise UsageError(
                "--clang-format needs clang-format on PATH; install it, or the `clang-format` extra"
            )
        self.binary = binary

    def format_all(self, pairs: list[tuple[Job, FileResult]]) -> list[tuple[Job, FileResult]]:
        wanted = [
            (job.path, result)
            for job, result in pairs
            if result.source and result.changed and result.edit_count and not is_python(job.path)
        ]
        count = min(max(processors(), len(wanted) // _MOST_FILES_AT_ONCE + 1), len(wanted))
        formatted: dict[str, FileResult] = {}
        with tempfile.TemporaryDirectory() as scratch:
            _copy_styles(scratch, [path for path, _ in wanted])
            batches = [dict(wanted[first::count]) for first in range(count)]
            for batch in in_threads(partial(self._format, scratch), batches, "Formatting"):
                formatted |= batch
        return [(job, formatted.get(job.path, result)) for job, result in pairs]

    def _format(self, scratch: str, batch: dict[str, FileResult]) -> dict[str, FileResult]:
        """Returns the formatted results. Those of files that `.clang-format-ignore` names are left out."""
        try:
            drafts = {path: FormatterDraft(result) for path, result in batch.items()}
            for path, draft in drafts.items():
                _copy_of(scratch, path).write_bytes(draft.data)
            listings = self._replacements(scratch, list(batch))
            if len(listings) in (0, len(batch)):
                return {
                    path: self._finished(scratch, path, drafts[path], listing)
                    for path, listing in zip(batch, listings, strict=False)
                }
        except FileError as error:
            if len(batch) == 1:
                return {path: result._replace(error=str(error)) for path, result in batch.items()}
        # clang-format does not say which file it ignored or failed on.
        items, middle = list(batch.items()), len(batch) // 2
        return self._format(scratch, dict(items[:middle])) | self._format(scratch, dict(items[middle:]))

    def _finished(
        self, scratch: str, path: str, draft: FormatterDraft, replacements: list[Edit]
    ) -> FileResult:
        if draft.is_indented_anew(replacements):
            # The file may not be formatted at all. Given ranges, clang-format indents like their neighbours.
            ranges = [f"--lines={first}:{last}" for first, last in draft.new_lines()]
            [replacements] = self._replacements(scratch, [path], *ranges)
        return draft.formatted(replacements)

    def _replacements(self, scratch: str, paths: list[str], *options: str) -> list[list[Edit]]:
        """Returns what it would change in each file that it does not ignore."""
        files = [_copy_of(scratch, path) for path in paths]
        command = [self.binary, "--style=file", "--output-replacements-xml", *options, *map(str, files)]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            raise FileError(f"clang-format failed: {os.fsdecode(done.stderr).replace(scratch, '').strip()}")
        return [
            [
                Edit(int(offset), int(offset) + int(length), html.unescape(text).replace("\r", ""))
                for offset, length, text in _REPLACEMENT.findall(listing)
            ]
            for listing in done.stdout.decode("latin-1").split("<replacements ")[1:]
        ]


def _copy_of(scratch: str, path: str) -> Path:
    """Returns the path of a file's copy. It repeats the original's path, so it finds the same style."""
    return Path(portable.below(f"{scratch}/root", path))


def _copy_styles(scratch: str, paths: list[str]) -> None:
    Path(scratch, STYLE_FILES[0]).write_text("BasedOnStyle: LLVM\n")  # The search must not go higher.
    for folder in {folder for path in paths for folder in ancestors(os.path.dirname(path))}:
        _copy_of(scratch, folder).mkdir(parents=True, exist_ok=True)
        for name in (*STYLE_FILES, ".clang-format-ignore"):
            if os.path.isfile(original := portable.join(folder, name)):
                (_copy_of(scratch, folder) / name).write_bytes(read_or_nothing(original, follow_symlink=True))
