"""Finding the files that the user's paths stand for."""

import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal, Protocol

from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.io.errors import InputError

STDIN = "-"
SKIPPED_FOLDERS = {".git", "__pycache__", ".venv", "site-packages", "node_modules"}


class Openable(Protocol):
    def open(self, mode: Literal["rb"], /) -> IO[bytes]: ...


@dataclass(frozen=True, slots=True)
class Source:
    name: str  # as the verdict cites it
    path: Openable | None  # None for standard input
    size: int = 0
    problem: str | None = None
    modified: float = field(default=0, kw_only=True)


def find_sources(paths: Sequence[str | os.PathLike[str]]) -> list[Source]:
    if not paths:
        raise InputError("no path given")
    given = [Path(os.path.abspath(path)) for path in paths if os.fspath(path) != STDIN]  # noqa: PTH100
    sources = [Source("<stdin>", None)] if len(given) < len(paths) else []
    for path in given:
        _require(path)
    if given:
        root = _common_root(given)
        seen: set[tuple[int, int]] = set()
        for path in given:
            for source in _walk(path, root, seen):
                sources.append(source)
                if len(sources) > limits.FILES:
                    raise InputError(f"{path}: more than {limits.FILES:,} files; name fewer")
    if not sources:
        raise InputError(f"{given[0]}: the folder holds no files")
    return sorted(sources, key=lambda source: source.name)


def _require(path: Path) -> None:
    try:
        path.stat()
    except FileNotFoundError:
        raise InputError(f"{path}: no such file or folder") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _common_root(paths: list[Path]) -> Path:
    return Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))


def _walk(top: Path, root: Path, seen: set[tuple[int, int]]) -> Iterator[Source]:
    pending = [(top, top.relative_to(root).as_posix())]
    while pending:
        path, relative = pending.pop()
        name = citable(relative)
        try:
            status = path.stat()
            if (status.st_dev, status.st_ino) in seen:  # a symlink loop, or a second name
                continue
            if status.st_ino:
                seen.add((status.st_dev, status.st_ino))
            if stat.S_ISDIR(status.st_mode):
                within = "" if relative == "." else f"{relative}/"
                pending += ((path / child, within + child) for child in _children(path))
            elif stat.S_ISREG(status.st_mode) or path == top:  # a named pipe only on request
                yield Source(name, path, status.st_size, modified=status.st_mtime)
            else:
                yield Source(name, path, problem="not a regular file")
        except OSError as error:
            yield Source(name, path, problem=error.strerror or str(error))


def _children(folder: Path) -> list[str]:
    """In reverse order of visit: real files are met before links to them."""
    with os.scandir(folder) as entries:
        children = [(e.is_symlink(), e.name) for e in entries if e.name not in SKIPPED_FOLDERS]
    return [name for _, name in sorted(children, reverse=True)]


def citable(name: str) -> str:
    """A file's name as valid Unicode, whatever its bytes."""
    return name.encode(errors="surrogateescape").decode(errors="replace")
