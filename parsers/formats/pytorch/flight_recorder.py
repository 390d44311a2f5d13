"""PyTorch's Flight Recorder dumps, pickled or JSON, of any version.

Nothing inside names the rank, so it is the last number in the file's name.
"""

import io
import json
import pickle
import re
from functools import lru_cache
from math import prod
from typing import Any, NoReturn

import numpy as np

from gpu_forensics.parsers.evidence.node import FileText, Quote
from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.evidence.traces import Collective, Names, Timings, Trace
from gpu_forensics.parsers.formats.format import FileFormat
from gpu_forensics.parsers.formats.pytorch.frames import user_frame
from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.io.errors import RefusedError
from gpu_forensics.parsers.io.garbage import collector_paused
from gpu_forensics.parsers.join.collectives import DEFAULT_GROUP, operation_name

Entry = dict[str, Any]

_KEYS = (b"pg_config", b"profiling_name", b"pg_status", b"record_id", b"comm_lib_version")
_PAIR = re.compile(r"(?:send|recv) \d+(?:->|<-)(\d+)")
_RECENT, _KEPT_OF_A_GROUP, _MAX_PENDING = 256, 3, 32
_ELEMENT_BYTES = {"Double": 8, "Long": 8, "Half": 2, "BFloat16": 2, "Byte": 1, "Char": 1, "Bool": 1}


def is_dump(head: bytes) -> bool:
    is_pickle = head[:1] == b"\x80" and head[1:2] in b"\x02\x03\x04\x05"
    is_json = head.lstrip()[:1] in (b"{", b"[") and not head.lstrip().startswith(b"[rank")
    if is_pickle:
        return any(key in head for key in _KEYS)
    return is_json and any(b'"%s":' % key in head for key in _KEYS)


class _PlainData(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise RefusedError(
            f"the pickle asks for {module}.{name}; a dump never does, so it was not loaded"[:200]
        )

    def persistent_load(self, pid: object) -> NoReturn:
        raise RefusedError("the pickle asks for an outside object, so it was not loaded")


def read_dump(parsed: ParsedFile, data: bytes) -> None:
    numbers = re.findall(r"\d{1,7}", re.sub(r"\.(?:bz2|lz4)$", "", parsed.name))
    named = re.findall(r"(?i)rank\D?(\d{1,7})", parsed.name)
    if not numbers:
        raise RefusedError("a dump's file name must end with its rank")
    rank = int((named or numbers)[-1])
    if data[:1] != b"\x80":
        parsed.traces.traces.append(_load(data, parsed.name, rank))
        return
    from gpu_forensics.parsers.io.isolation import Allowance, StoppedError, call_isolated

    # Plain data alone can make an unpickler hash for ever, fill the memory or overflow its stack.
    megabytes = len(data) >> 20
    allowance = Allowance(
        limits.PICKLE_SECONDS + megabytes, limits.PICKLE_MEBIBYTES + 64 * megabytes, True
    )
    try:
        parsed.traces.traces.append(
            call_isolated(_load, data, parsed.name, rank, allowance=allowance)
        )
    except StoppedError as error:
        raise RefusedError(f"a pickle that no dump is like: {error}") from None


def _load(data: bytes, file: str, rank: int) -> Trace:
    try:
        with collector_paused():  # the entries are gone again before it resumes
            return _Dump(_decode(data), file, rank).trace()
    except RefusedError:
        raise
    except RecursionError:
        raise RefusedError("nested too deeply to be a dump") from None
    except Exception as error:  # unpickling damaged data can raise anything
        raise RefusedError(
            f"a damaged or cut Flight Recorder dump ({type(error).__name__})"
        ) from None


def _decode(data: bytes) -> Entry:
    is_pickle = data[:1] == b"\x80"
    dump = (
        _PlainData(io.BufferedReader(io.BytesIO(data))).load()
        if is_pickle
        else json.loads(data.replace(b"\0", b""))
    )
    return {"entries": dump} if isinstance(dump, list) else dump


@lru_cache(maxsize=256)
def _members(text: str) -> list[int] | range:
    """Every rank's dump lists the same large groups, so they are parsed and stored once."""
    ranks = [int(rank) for rank in re.findall(r"\d{1,7}", text)[: limits.WORLD_SIZE]]
    step = ranks[1] - ranks[0] if len(ranks) > 1 else 0
    is_run = step > 0 and ranks[-1] == ranks[0] + step * (len(ranks) - 1)
    return range(ranks[0], ranks[-1] + 1, step) if is_run and ranks == sorted(ranks) else ranks


def _text(value: object) -> str:
    """Lists that share their parts can print to any length, so only plain values are printed."""
    if isinstance(value, list) and all(isinstance(item, int) for item in value):
        return str(value)
    if not isinstance(value, str | int):
        raise TypeError(f"a {type(value).__name__} where text belongs")
    return str(value)


def _group(entry: Entry) -> str:
    named = entry.get("process_group")
    return _text(named[0] if named else entry.get("pg_id", DEFAULT_GROUP))


def _seq(entry: Entry) -> int:
    return int(entry.get("collective_seq_id") or entry.get("seq_id") or 0)


def _is_pairwise(entry: Entry) -> bool:
    return (
        bool(entry.get("is_p2p"))
        or ":send" in entry["profiling_name"]
        or ":recv" in entry["profiling_name"]
    )


class _Dump:
    def __init__(self, dump: Entry, file: str, rank: int) -> None:
        self._dump, self._file, self._rank = dump, file, rank
        self._entries: list[Entry] = dump.get("entries") or []
        self._is_gloo = bool(self._entries) and self._entries[-1]["profiling_name"].startswith(
            "gloo"
        )
        config = dump.get("pg_config") or {}
        listed = {
            str(name): group["ranks"] if isinstance(group, dict) else group
            for name, group in config.items()
        }
        self._groups = {name: _members(_text(ranks)) for name, ranks in listed.items() if name}

    def trace(self) -> Trace:
        tail = self._tail()
        last = self._entries[-1].get("time_created_ns") if self._entries else None
        return Trace(
            Quote(self._file, None, ""),
            self._rank,
            tail,
            self._timings(),
            {name: members for name, members in self._groups.items() if members},
            last_time=last / 1e9 if last else None,
            is_stalled=any(row.done is False for row in tail),
            world_size=len(self._groups.get(DEFAULT_GROUP, ())) or None,
        )

    def _is_pending(self, entry: Entry) -> bool:
        # gloo leaves finished entries "scheduled", and so does NCCL for batched sends.
        if self._is_gloo or _is_pairwise(entry):
            return (
                not entry.get("retired", entry["state"] == "completed")
                and entry["state"] != "completed"
            )
        return bool(entry["state"] != "completed")

    def _tail(self) -> list[Collective]:
        rows: list[Collective] = []
        kept: dict[str, int] = {}
        for entry in reversed(self._entries[-_RECENT:]):
            group, pending = _group(entry), self._is_pending(entry)
            if pending and _is_pairwise(entry) and group in kept:
                continue  # a later operation of its group finished, so it did too
            is_kept = kept.get(group, 0) < _KEPT_OF_A_GROUP and not _is_pairwise(entry)
            if pending or is_kept or not rows:
                # gloo retires an operation that failed just like one that worked.
                done = False if pending else None if self._is_gloo and not rows else True
                rows.append(self._row(entry, done, with_frames=pending or not rows))
            if not pending:
                kept[group] = kept.get(group, 0) + 1
        rows.reverse()
        waiting = [row for row in rows if row.done is False]
        rows = [row for row in rows if row.done is not False] + waiting[:_MAX_PENDING]
        return rows + ([] if self._is_gloo else self._from_status())

    def _row(self, entry: Entry, done: bool | None, with_frames: bool) -> Collective:
        group, name = _group(entry), entry["profiling_name"]
        row = Collective(
            self._rank, group, _seq(entry), done, Quote(self._file, None, ""), operation_name(name)
        )
        if sizes := entry.get("input_sizes"):
            row.size = str(sum(prod(map(int, shape[:16])) for shape in sizes[:4096]))
        row.dtype = _text(next(iter(entry.get("input_dtypes") or []), "")) or None
        row.time = (entry.get("time_created_ns") or 0) / 1e9 or None
        members = self._groups.get(group, ())
        if (pair := _PAIR.search(name)) and int(pair[1]) < len(members):
            row.peer = members[int(pair[1])]
        if with_frames:
            frames = (entry.get("frames") or [])[:200]
            row.where = user_frame(
                (_text(f["filename"]), _text(f["line"]), _text(f["name"])) for f in frames
            )
        return row

    def _from_status(self) -> list[Collective]:
        """The counters outlive the ring buffer, but only entries explain their ids."""
        pairwise = {_text(e.get("pg_id", "")) for e in self._entries[-_RECENT:] if _is_pairwise(e)}
        names = {"0": DEFAULT_GROUP} | {
            _text(e.get("pg_id", "")): _group(e) for e in self._entries[-_RECENT:]
        }
        rows = []
        for number, status in (self._dump.get("pg_status") or {}).items():
            completed = int(status["last_completed_collective"])
            if str(number) in names and str(number) not in pairwise and completed >= 0:
                rows.append(
                    Collective(
                        self._rank, names[str(number)], completed, True, Quote(self._file, None, "")
                    )
                )
        return rows

    def _timings(self) -> Timings:
        entries = [e for e in self._entries if not e.get("is_p2p")]
        if entries and not ("collective_seq_id" in entries[0] and "process_group" in entries[0]):
            entries = [
                e | {"collective_seq_id": _seq(e), "process_group": (_group(e),)} for e in entries
            ]
        start = np.array([e.get("time_created_ns") or 0 for e in entries], np.int64)
        if self._is_gloo:
            end = np.array([e.get("time_discovered_completed_ns") or 0 for e in entries], np.int64)
            duration = np.where(end > 0, (end - start) / 1e9, np.nan)
        elif len(entries) < len(self._entries):  # a wait in a receive would pass for slow work
            duration = np.full(len(entries), np.nan)
        else:  # NCCL's other times are the host's, and the watchdog's polls
            duration = np.array([e.get("duration_ms") or np.nan for e in entries]) / 1e3
        ops = Names.of([e["profiling_name"] for e in entries])
        ops.names = list(map(operation_name, ops.names))
        return Timings(
            FileText(self._file, None),
            np.full(1, self._rank, float),
            ops,
            duration,
            start=start / 1e9,
            group=Names.of([e["process_group"][0] for e in entries]),
            seq=np.array([e["collective_seq_id"] for e in entries], float),
            size=np.array([_bytes(e) for e in entries], np.float32).astype(float, copy=False),
            is_start_queued=not self._is_gloo,
        )


def _bytes(entry: Entry) -> float:
    try:
        return float(
            prod(map(int, entry["input_sizes"][0][:8]))
            * _ELEMENT_BYTES.get(entry["input_dtypes"][0], 4)
        )
    except (KeyError, IndexError, TypeError):
        return 0


FLIGHT_RECORDER = FileFormat("flight-recorder", "job", is_dump, read_dump)
