"""What is new in a job's files since the last look, through rotation and truncation."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gpu_forensics.parsers.formats.probe import MAGIC
from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.io.sources import SKIPPED_FOLDERS

_MOST_BYTES = 1 << 20  # of one file in one look; where the job stands now is at the end
_HISTORY_BYTES = 64 << 20  # of all files together, in the first look
_LONGEST_LINE = 4096
_OVERLAP = 64  # bytes that are read again, to see that the file was not written anew
_NOT_TEXT = (b"\x1f\x8b", b"PK\x03", b"\x28\xb5\x2f\xfd", b"\x80")


class News(NamedTuple):
    path: str
    text: bytes  # whole lines, or none if the file is no text
    modified: float
    began_anew: bool = False


@dataclass(slots=True)
class _Followed:
    stamp: tuple[int, int] = (-1, -1)
    offset: int = 0
    overlap: bytes = b""
    unfinished: bytes = b""
    is_text: bool = True
    is_probe: bool = False


class Follower:
    def __init__(self, paths: Sequence[Path], warn: Callable[[str], None]) -> None:
        self._paths, self._warn = list(map(os.fspath, paths)), warn
        self._files: dict[tuple[int, int], _Followed] = {}  # by inode, so a rename is nothing new
        self._problems: set[str] = set()
        self._is_first_look = True
        self.probes: list[str] = []

    def look(self) -> Iterator[News]:
        problems: dict[str, str] = {}
        listed = dict(self._list(problems))
        most = _MOST_BYTES
        if self._is_first_look:
            most = max(_LONGEST_LINE, _HISTORY_BYTES // max(8, len(listed)))
        self._files = {key: self._files.get(key) or _Followed() for key in listed}
        self.probes = []
        for key, (path, status) in listed.items():
            file = self._files[key]
            if not file.is_probe and file.stamp != (status.st_size, status.st_mtime_ns):
                try:
                    yield from _read(path, file, status, most)
                except OSError as error:
                    problems[path] = error.strerror or str(error)
            if file.is_probe:
                self.probes.append(path)
        for path in sorted(problems.keys() - self._problems)[:5]:
            self._warn(f"{path}: {problems[path]}; the watch goes on")
        self._problems, self._is_first_look = set(problems), False

    def _list(
        self, problems: dict[str, str]
    ) -> Iterator[tuple[tuple[int, int], tuple[str, os.stat_result]]]:
        pending, folders = self._paths[::-1], set()
        for _ in range(limits.FILES):
            if not pending:
                return
            path = pending.pop()
            try:
                status = os.stat(path)  # noqa: PTH116 (a Path for each of 4,096 files costs more)
                key = status.st_dev, status.st_ino
                if stat.S_ISREG(status.st_mode):
                    yield key, (path, status)
                elif stat.S_ISDIR(status.st_mode) and key not in folders:
                    folders.add(key)
                    with os.scandir(path) as entries:
                        pending += (e.path for e in entries if e.name not in SKIPPED_FOLDERS)
            except OSError as error:
                if path in self._paths or not isinstance(error, FileNotFoundError):
                    problems[path] = error.strerror or str(error)


def _read(path: str, file: _Followed, status: os.stat_result, most: int) -> Iterator[News]:
    size, began_anew = status.st_size, False
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        start = file.offset - len(file.overlap)
        data = os.pread(descriptor, min(max(0, size - start), most), start) if file.is_text else b""
        if size < file.offset or (file.is_text and not data.startswith(file.overlap)):
            file.offset, file.overlap, file.unfinished, began_anew = 0, b"", b"", True
            start, data = 0, os.pread(descriptor, min(size, most), 0)
        if file.offset == 0:
            file.is_probe = data.startswith(MAGIC)
            # After copytruncate, a writer that does not append leaves a hole of NULs first.
            file.is_text = b"\0" not in data.strip(b"\0")[:1024] and not data.startswith(_NOT_TEXT)
        if file.is_text and size - start > most:
            start, file.overlap, file.unfinished = size - most, b"", b""
            data = os.pread(descriptor, most, start)
    finally:
        os.close(descriptor)
    if file.offset == 0 and not data.strip(b"\0"):
        return  # its kind does not show yet; a probe fills its file with zeros before it starts
    file.stamp = size, status.st_mtime_ns
    if not file.is_text:
        file.offset = size
        yield from () if file.is_probe else [News(path, b"", status.st_mtime)]
        return
    fresh = data[len(file.overlap) :]
    file.offset, file.overlap = start + len(data), data[-_OVERLAP:]
    if fresh:
        yield News(path, _whole_lines(file, fresh), status.st_mtime, began_anew)


def _whole_lines(file: _Followed, fresh: bytes) -> bytes:
    """A progress bar begins each drawing with a carriage return, and ends it with nothing."""
    data = file.unfinished + fresh
    cut = data.rfind(b"\n") + 1
    if b"\r" in data[cut:-1]:
        cut = len(data)
    file.unfinished = data[cut:][-_LONGEST_LINE:]
    return data[:cut]
