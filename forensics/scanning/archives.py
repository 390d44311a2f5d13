"""The members of a zip or tar as files of the tree: `old/march.zip!/slurm-7.out`."""

import calendar
import io
import lzma
import os
import tarfile
import threading
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import IO, Any, NamedTuple, Protocol

from gpu_forensics.parsers.io import limits

INSIDE = "!/"
_DAMAGE = (
    EOFError,
    ValueError,
    KeyError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)


class _File(Protocol):
    def open(self, mode: str, /) -> IO[bytes]: ...
    def __hash__(self) -> int: ...


class Listed(NamedTuple):
    size: int
    modified: float
    open: Callable[[], IO[bytes] | None]


@dataclass(frozen=True)
class Member:
    location: str
    archive: _File
    name: str

    def __str__(self) -> str:
        return self.location

    def open(self, _mode: str, /) -> IO[bytes]:
        listed = _opened(self.archive, os.getpid(), threading.get_ident())
        file = _as_os_error(lambda: listed[self.name].open())
        return io.BufferedReader(_Guarded(file))


def members_of(archive: _File) -> dict[str, Listed]:
    """Raises OSError if it is damaged, or expands beyond the limits."""
    _opened.cache_clear()  # it may have been written anew
    return _opened(archive, os.getpid(), threading.get_ident())


@lru_cache(1)  # a tar has no index, so it is listed once for all its jobs
def _opened(archive: _File, _process: int, _thread: int) -> dict[str, Listed]:
    listed: dict[str, Listed] = _as_os_error(lambda: _list(_Guarded(archive.open("rb"))))
    return listed


def _list(raw: "_Guarded") -> dict[str, Listed]:
    file, listed = io.BufferedReader(raw), {}
    allowed = limits.EXPANSION_ALLOWANCE + file.seek(0, io.SEEK_END) * limits.EXPANSION_RATIO
    file.seek(0)
    if file.peek(2).startswith(b"PK"):
        folder = zipfile.ZipFile(file)
        for info in (info for info in folder.infolist() if not info.is_dir()):
            modified = float(calendar.timegm(info.date_time))
            listed[info.filename] = Listed(info.file_size, modified, partial(folder.open, info))
            allowed -= info.file_size
    else:
        tar = tarfile.open(fileobj=file, errors="replace")  # noqa: SIM115
        for count, member in enumerate(tar):
            allowed -= member.size
            if allowed < 0 or count > limits.FILES:
                raise OSError("too large")
            if member.isfile() and not member.issparse():
                read = partial(tar.extractfile, member)
                listed[member.name] = Listed(member.size, float(member.mtime), read)
    if allowed < 0 or len(listed) > limits.FILES:
        raise OSError("too large")
    return {name.removeprefix("./").lstrip("/"): each for name, each in listed.items()}


def _as_os_error(action: Callable[[], Any]) -> Any:
    try:
        return action()
    except _DAMAGE as error:
        raise OSError(f"damaged archive: {error}") from None


class _Guarded(io.RawIOBase):
    """A file whose damage is an OSError, as its readers expect, and that closes when dropped."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0, /) -> int:
        return int(_as_os_error(lambda: self._file.seek(offset, whence)))

    def readinto(self, buffer: Any, /) -> int:
        data = _as_os_error(lambda: self._file.read(len(buffer)))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()
