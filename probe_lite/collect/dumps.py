"""Asks a rank for its Flight Recorder dump, and copies it."""

from __future__ import annotations

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from probe_lite.collect.files import atomically
from probe_lite.collect.ranks import Process
from probe_lite.collect.steps import Outcome, time_left

_MAX_DUMP = 256 << 20
_POLL = 0.2


class _Dump(NamedTuple):
    modified: float
    size: int
    path: Path


def save_dump(folder: Path, process: Process, deadline: float) -> Outcome:
    dump = earlier = _newest_dump(process)
    outcome = Outcome("ok", "written before the collection")
    if _request_dump(process):
        outcome = Outcome("timeout", "asked through the pipe, but no new dump came")
        while time_left(deadline):
            time.sleep(_POLL)
            previous, dump = dump, _newest_dump(process)
            # The rank writes in place, so wait until the file stops changing.
            if dump and dump.size and dump != earlier and dump == previous:
                outcome = Outcome("ok", "written on request")
                break
    if dump is None:
        return (
            outcome
            if outcome.status == "timeout"
            else Outcome("missing", "no dump since the rank started")
        )
    if dump.size > _MAX_DUMP:
        return Outcome("failed", f"the dump is larger than {_MAX_DUMP >> 20} MiB")
    target = folder / f"nccl_trace_rank_{process.rank}"
    with dump.path.open("rb") as source, atomically(target) as copy:
        shutil.copyfileobj(source, copy)
    with suppress(OSError):  # a dump holds no time of writing
        os.utime(target, (dump.modified, dump.modified))
    return outcome


def _request_dump(process: Process) -> bool:
    prefix = process.environment.get("TORCH_NCCL_DEBUG_INFO_PIPE_FILE")
    if not prefix:
        return False
    pipe = _as_seen_by(process, f"{prefix}{process.rank}.pipe")
    with suppress(OSError):  # no one reads the pipe, or it is full
        if pipe.is_fifo():
            with os.fdopen(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as stream:
                return bool(stream.write(b"1\n"))
    return False


def _newest_dump(process: Process) -> _Dump | None:
    dumps = []
    for prefix in _prefixes(process.environment):
        path = _as_seen_by(process, f"{prefix}{process.rank}")
        with suppress(OSError):
            status = path.stat()
            # Nothing inside a dump names its job, so one from an earlier run would look valid.
            if path.is_file() and status.st_mtime >= process.started_at:
                dumps.append(_Dump(status.st_mtime, status.st_size, path))
    return max(dumps, default=None)


def _prefixes(environment: dict[str, str]) -> list[str]:
    names = ("TORCH_FR_DUMP_TEMP_FILE", "TORCH_NCCL_DEBUG_INFO_TEMP_FILE")
    given = [environment[name] for name in names if environment.get(name)]
    # PyTorch honours the older name in every release, and then writes nowhere else.
    if environment.get(names[1]):
        return given
    caches = [environment.get("XDG_CACHE_HOME"), f"{environment.get('HOME', '')}/.cache"]
    files = ("nccl_trace_rank_", "comm_lib_trace_rank_")
    cached = [f"{cache}/torch/{file}" for cache in caches if cache for file in files]
    return [*given, *cached, "/tmp/nccl_trace_rank_"]


def _as_seen_by(process: Process, name: str) -> Path:
    """The rank has its own working directory and, in a container, its own /tmp."""
    base = "root" if name.startswith("/") else "cwd"
    return Path(f"/proc/{process.pid}/{base}/{name}")
