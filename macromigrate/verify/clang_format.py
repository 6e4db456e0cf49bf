"""`--clang-format`: the project's own style, on the lines that were rewritten and no others."""

import os
import re
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator
from xml.etree import ElementTree

from macromigrate.config.project import is_python
from macromigrate.engine import FileResult
from macromigrate.model import Edit, FileError, UsageError
from macromigrate.run.jobs import Job
from macromigrate.text.source import Source, as_whole_lines, splice
from macromigrate.verify.threads import in_threads


def _is_include_or_blank(line: str) -> bool:
    return not line.strip() or line.lstrip("# \t").startswith("include")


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
        return in_threads(self._format, pairs, "Formatting")

    def _format(self, pair: tuple[Job, FileResult]) -> tuple[Job, FileResult]:
        job, result = pair
        if not (result.source and result.changed) or is_python(job.path):
            return pair
        try:
            statements = self._statements(job.path, result.source, result._replace(support=()).edits)
            includes = self._includes(job.path, result.source, list(result.support), statements)
        except FileError as error:
            return job, result._replace(error=str(error))
        # Each of these holds the findings' own edits, and so takes their place.
        return job, result._replace(support=(*includes, *statements))

    def _run(self, path: str, text: str, *options: str) -> bytes:
        command = [self.binary, "--style=file", f"--assume-filename={path}", *options]
        done = subprocess.run(command, input=text.encode(errors="surrogateescape"), capture_output=True)
        if done.returncode:
            raise FileError(f"clang-format failed: {os.fsdecode(done.stderr).strip()}")
        return done.stdout

    def _statements(self, path: str, source: Source, edits: list[Edit]) -> list[Edit]:
        """The edits, widened to whole lines and formatted."""
        regions = list(as_whole_lines(source.text, edits))
        # Latin-1 makes each byte one character, as clang-format counts its offsets.
        pieces = [source.encode(piece).decode("latin-1") for piece in _pieces(source.text, regions)]
        text, bounds, at = "".join(pieces), [], 0
        for index, piece in enumerate(pieces):
            if index % 2:
                bounds.append((at, at + len(piece)))
            at += len(piece)
        ranges = [
            f"--{name}={value}"
            for start, end in bounds
            for name, value in (("offset", start), ("length", end - start))
        ]
        listing = self._run(
            path, splice(source.text, regions), "--output-replacements-xml", "--sort-includes=false", *ranges
        )
        wanted = [
            Edit(
                start := int(item.attrib["offset"]),
                start + int(item.attrib["length"]),
                (item.text or "").replace("\r", ""),
            )
            for item in ElementTree.fromstring(listing.decode("latin-1")).iter("replacement")
        ]
        formatted = []
        for region, (start, end) in zip(regions, bounds, strict=True):
            inside = [edit for edit in wanted if start <= edit.start and edit.end <= end]
            # The indentation of the first line is one replacement with the line break before it.
            inside[:0] = [
                Edit(start, edit.end, edit.text.rpartition("\n")[2])
                for edit in wanted
                if edit.start < start <= edit.end
            ]
            # A style may also add or remove braces, whose partners can lie outside these lines.
            inside = [
                edit for edit in inside if not re.search(r"[{}()]", edit.text + text[edit.start : edit.end])
            ]
            new = splice(text, inside, start, end).encode("latin-1").decode(errors="surrogateescape")
            formatted.append(region._replace(text=new))
        return formatted

    def _includes(
        self, path: str, source: Source, includes: list[Edit], statements: list[Edit]
    ) -> list[Edit]:
        """The new includes where the style sorts them, if that moves no other line."""
        if not includes:
            return []
        ranges, added = [], 0
        for edit in sorted(includes):
            first = source.line(edit.start) + added
            added += edit.text.count("\n")
            ranges.append(
                f"--lines={first + edit.text.startswith(chr(10))}:{first + edit.text.rstrip().count(chr(10))}"
            )
        output = self._run(path, splice(source.text, sorted(includes)), *ranges).decode(
            errors="surrogateescape"
        )
        old, insertions, at, index = source.text.split("\n"), list[Edit](), 0, 0
        for line in output.replace("\r\n", "\n").split("\n"):
            if index < len(old) and line == old[index]:
                at, index = at + len(line) + 1, index + 1
            elif not _is_include_or_blank(line) or at > statements[0].start:
                return includes
            else:
                insertions.append(Edit(at, at, line + "\n"))
        return insertions if index == len(old) else includes


def _pieces(text: str, edits: list[Edit]) -> Iterator[str]:
    """What is kept and what is new, in turn."""
    at = 0
    for edit in edits:
        yield from (text[at : edit.start], edit.text)
        at = edit.end
    yield text[at:]
