"""Reads and writes the message file, which is JSON Lines, and finds the source file of each entry."""

import json
import os
import shutil
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Sequence
from contextlib import suppress

from macromigrate.config import portable
from macromigrate.messages.entries import VERSION, MessageEntry, file_id
from macromigrate.model import UsageError
from macromigrate.run.jobs import Job

_MOST_FAULTS_NAMED = 10
_KEY_TYPES = {"message": str, "kind": str, "path": str, "line": int, "generated": dict}
_TYPE_NAMES = {str: "a string", int: "a number", dict: "an object"}


def as_lines(entries: Iterable[MessageEntry]) -> bytes:
    # Half of a surrogate pair has no UTF-8, and the escape that stands in for it is JSON's own.
    return b"".join(
        json.dumps(entry.fields, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
        for entry in entries
    )


def parse_entries(lines: Iterable[bytes], name: str) -> list[MessageEntry]:
    """Returns the entries in the lines of a message file.

    Of two lines with one id the later counts. A malformed line may be an answer, so it stops the run.
    """
    entries, faults = {}, []
    for number, line in enumerate(lines, 1):
        if number == 1 and line.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise UsageError(f"{name}:1: it is UTF-16; save it as UTF-8 and run again")
        if text := line.removeprefix(BOM_UTF8).strip():
            try:
                entry = _entry_in(text)
                entries[entry.id] = entry
            except ValueError as error:
                faults.append(f"{name}:{number}: line {number} is malformed: {error}")
    if faults:
        more = [f"and {len(faults) - _MOST_FAULTS_NAMED:,} more"] if faults[_MOST_FAULTS_NAMED:] else []
        raise UsageError("\n".join([*faults[:_MOST_FAULTS_NAMED], *more, "Nothing was changed."]))
    return list(entries.values())


def _entry_in(line: bytes) -> MessageEntry:
    try:
        fields = json.loads(line.decode())
    except UnicodeError:
        raise ValueError("it is not UTF-8") from None
    except json.JSONDecodeError as error:
        raise ValueError(
            f"it is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        ) from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("id"), str):
        raise ValueError('it must be an object with an "id"')
    if fields.get("version", VERSION) != VERSION:
        raise ValueError(f'its "version" must be {VERSION}; another needs a newer macromigrate')
    for key, wanted in _KEY_TYPES.items():
        if fields.get(key) is not None and not isinstance(fields[key], wanted):
            raise ValueError(f'its "{key}" must be {_TYPE_NAMES[wanted]}')
    return MessageEntry(fields)


class MessageFile:
    """This holds the entries for the run's files in `by_file`, and the rest in `others`."""

    def __init__(self, path: str, jobs: Sequence[Job], may_be_new: bool) -> None:
        self.path = path
        self.by_file: dict[str, dict[str, MessageEntry]] = {}  # The keys are `Job.shown` and a check's id.
        self.others: list[MessageEntry] = []
        self._folder = os.path.dirname(portable.abspath(path))
        if may_be_new and not os.path.isfile(path):
            return
        with open(path, "rb") as file:
            entries = parse_entries(file, path)
        by_id, by_path = {file_id(job.shown): job for job in jobs}, {job.path: job for job in jobs}
        for entry in entries:
            # The file may have been exported from its own folder, and be used from another.
            job = by_id.get(entry.id.partition("-")[0]) or by_path.get(self._source_beside(entry))
            if job:
                self.by_file.setdefault(job.shown, {})[entry.check_id] = entry
            else:
                self.others.append(entry)

    def _source_beside(self, entry: MessageEntry) -> str:
        return portable.normpath(portable.join(self._folder, entry.fields.get("path") or ""))

    def has_lost_its_source(self, entry: MessageEntry) -> bool:
        return not any(map(os.path.isfile, (entry.fields.get("path") or "", self._source_beside(entry))))

    def refresh(self, exported: Iterable[MessageEntry]) -> list[MessageEntry]:
        """Takes a new export, and returns it with the answers that the file had. No answer is dropped."""
        old, self.by_file, current = self.by_file, {}, []
        for entry in exported:
            earlier = old.get(entry.fields["path"], {}).pop(entry.check_id, None)
            if earlier:
                added = {key: value for key, value in earlier.fields.items() if key not in entry.fields}
                entry = MessageEntry(entry.fields | added).with_answer(earlier.answer)
            self._put(entry)
            current.append(entry)
        for shown, entries in old.items():
            self.by_file.setdefault(shown, {}).update(
                (key, entry) for key, entry in entries.items() if entry.is_answered
            )
        self.others = [entry for entry in self.others if entry.is_answered]
        return current

    def _put(self, entry: MessageEntry) -> None:
        self.by_file.setdefault(entry.fields["path"], {})[entry.check_id] = entry

    @property
    def entries(self) -> list[MessageEntry]:
        return [*(entry for entries in self.by_file.values() for entry in entries.values()), *self.others]

    def add(self, answered: list[MessageEntry]) -> None:
        """Appends the entries at once, so that a run that is killed keeps what it has paid for."""
        for entry in answered:
            self._put(entry)
        with open(self.path, "ab") as file:
            file.write(as_lines(answered))

    def save(self) -> None:
        """Replaces the file whole or not at all, since it may hold a day's work."""
        if os.path.exists(self.path) and not os.path.isfile(self.path):  # It may be a pipe or a device.
            self._write(self.path, "wb")
            return
        path = portable.realpath(self.path)
        temporary = f"{path}.{os.getpid()}.macromigrate-tmp"
        try:
            self._write(temporary, "xb")
            with suppress(FileNotFoundError):
                shutil.copymode(path, temporary)
            os.replace(temporary, path)
        except OSError as error:
            raise UsageError(f"{self.path}: cannot write it: {error.strerror}") from None
        finally:
            with suppress(OSError):
                os.unlink(temporary)

    def _write(self, path: str, mode: str) -> None:
        with open(path, mode) as file:
            file.writelines(as_lines([entry]) for entry in self.entries)
