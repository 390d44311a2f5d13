"""Finding jobs by id, group, or host and time, and their files, in a scan store."""

import io
import json
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

import pyarrow.compute as pc

from gpu_forensics.history.unexplained import PREFIX, group_of
from gpu_forensics.parsers.evidence.node import JobRecord
from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.io.sources import Source
from gpu_forensics.parsers.text.clock import show_time
from gpu_forensics.scanning.archives import Member
from gpu_forensics.scanning.bookmarks import parse_bookmark
from gpu_forensics.scanning.listing import file_at, is_url, source_at
from gpu_forensics.store.store import Store
from gpu_forensics.store.tables import Row

_OPENED_WITHIN = timedelta(hours=2)  # of the failure


class _InMemory(NamedTuple):
    data: bytes

    def open(self, mode: str, /) -> IO[bytes]:
        return io.BytesIO(self.data)


class LogsGoneError(InputError):
    pass


class ScannedJob(NamedTuple):
    id: str
    outcome: str
    fault: str
    rank: int | None  # the accused
    host: str | None
    has_logs: bool  # or had, when it was scanned
    # Of the launch that its verdict is about:
    attempt: int | None
    line: str | None
    hosts: list[str]


class Group(NamedTuple):
    name: str
    jobs: list[ScannedJob]
    notes: list[str]


class ScannedJobs:
    def __init__(self, folder: Path) -> None:
        self._store = Store(folder)

    @cached_property
    def _runs_on(self) -> dict[str, list[Row]]:
        runs: defaultdict[str, list[Row]] = defaultdict(list)
        for run in self._store.read(
            "attempts", ["job_id", "outcome", "start", "end", "hosts"]
        ).to_pylist():
            for host in run["hosts"] if run["start"] and run["end"] else ():
                runs[host].append(run)
        return runs

    @cached_property
    def jobs(self) -> dict[str, ScannedJob]:
        answer = ["job_id", "outcome", "fault", "confidence"]
        launches: defaultdict[str, list[Row]] = defaultdict(list)
        for run in self._store.read("attempts", [*answer, "attempt", "line", "hosts"]).to_pylist():
            launches[run["job_id"]].append(run)
        rows = self._store.read("jobs", [*answer, "rank", "host", "path"]).sort_by("job_id")
        return {row["job_id"]: _job(row, launches[row["job_id"]]) for row in rows.to_pylist()}

    def job(self, job_id: str) -> ScannedJob:
        if job_id not in self.jobs:
            raise InputError(f"job {job_id} is not in {self._store.folder}")
        return self.jobs[job_id]

    def group(self, name: str) -> Group:
        """By a fingerprint, or by the name of one of `fleet`'s unexplained groups."""
        if not re.fullmatch(r"[A-Za-z0-9.]+", name):  # it also names the draft's file
            raise InputError(f"{name!r} is not a fingerprint; `fleet` lists the groups")
        is_unexplained = name.startswith(PREFIX)
        launches = self._unexplained(name) if is_unexplained else self._launches_with(name)
        if is_unexplained:
            ids = {job.id for job in self.jobs.values() if (job.id, job.attempt) in launches}
        else:
            ids = self._verdicts_with(name)
        jobs = [job for job in self.jobs.values() if job.id in ids]
        notes = []
        if others := sorted({job_id for job_id, _ in launches} - ids):
            notes.append(
                f"{len(others):,} job(s), such as {others[0]}, failed so only in a launch that "
                "their verdict is not about, and cannot be labelled with the group."
            )
        if not jobs:
            why = notes or [
                "`fleet` lists the groups. A store from an earlier release gets its fingerprints "
                "when it is scanned again."
            ]
            raise InputError(f"{self._store.folder}: no verdict is in group {name!r}. {why[0]}")
        kinds = {group_of(job.line) for job in jobs}
        if (
            len(jobs) > 1
            and jobs[0].fault == "unknown"
            and (len(kinds) > 1 or group_of("") in kinds)
        ):
            notes.append("No one line ties this group's jobs together. They may not share a cause.")
        return Group(name, jobs, notes)

    def _verdicts_with(self, fingerprint: str) -> set[str]:
        """From the verdicts themselves, since rows of earlier releases lack the column."""
        return {
            row["job_id"]
            for piece in self._store.pieces("verdicts")
            for row in piece.filter(pc.match_substring(piece["verdict"], fingerprint)).to_pylist()
            if json.loads(row["verdict"]).get("fingerprint") == fingerprint
        }

    def _launches_with(self, fingerprint: str) -> set[tuple[str, int]]:
        runs = self._store.read("attempts", ["job_id", "attempt", "fingerprint"])
        own = runs.filter(pc.equal(runs["fingerprint"], fingerprint))
        return {(run["job_id"], run["attempt"]) for run in own.to_pylist()}

    def _unexplained(self, name: str) -> set[tuple[str, int]]:
        from gpu_forensics.history.runs import load_runs

        runs = load_runs(self._store.folder)
        own = runs[runs["is_unexplained"] & (runs["line"].fillna("").map(group_of) == name)]
        return set(zip(own["job_id"], own["attempt"], strict=True))

    def logs_of(self, ids: Collection[str]) -> Iterator[tuple[str, list[Source]]]:
        """Those that still exist, of many jobs in one pass over the store."""
        for piece in self._store.pieces("bookmarks", ["job_id", "files"]):
            for row in piece.to_pylist():
                if row["job_id"] in ids:
                    yield row["job_id"], _existing(row["files"])

    def ids(self) -> list[str]:
        return sorted(self._store.read("jobs", ["job_id"])["job_id"].to_pylist())

    def job_at(self, hosts: list[str], time: str) -> str:
        """A ticket comes after the failure, when the host may be running its next job."""
        try:
            first = last = datetime.fromisoformat(time).replace(tzinfo=None)
        except ValueError:
            raise InputError(
                f"it has no path or job, and {time!r} is not a time like '2025-03-01 12:00'"
            ) from None
        if ":" not in time:
            last += timedelta(days=1)
        near = [
            run
            for run in self._runs_on.get(next(iter(hosts), ""), ())
            if run["start"] <= last and first <= run["end"] + _OPENED_WITHIN
        ]
        troubled = [run for run in near if run["outcome"] in ("failed", "degraded", "unknown")]
        ids = sorted(
            {run["job_id"] for run in troubled or [run for run in near if first <= run["end"]]}
        )
        if len(ids) != 1:
            which = f"jobs {', '.join(ids[:5])} all" if ids else "no job in the store"
            raise InputError(
                f"{which} ran on {', '.join(hosts) or 'an unnamed host'} around {time}; name one "
                "under `job`"
            )
        return str(ids[0])

    def files_of(self, job_id: str) -> tuple[str, list[Source]]:
        """Where the job lies, and its files, with the scheduler's records as one more."""
        rows = self._store.rows_of("bookmarks", job_id).to_pylist()
        bookmark = parse_bookmark(rows[0]["bookmark"]) if rows else None
        if bookmark is None:
            raise InputError(f"job {job_id} is not in {self._store.folder}")
        sources = _existing(rows[0]["files"])
        if not sources or not bookmark.path:
            raise LogsGoneError(f"job {job_id}: no log of it is left to learn from")
        if records := [record for record in bookmark.records if not record.pod]:
            text = _as_sacct(records).encode()
            sources.append(Source("scheduler.sacct", _InMemory(text), len(text)))
        return bookmark.path, sources


def _job(row: Row, launches: list[Row]) -> ScannedJob:
    """Its verdict is about the latest launch that has the same answer."""
    launch = max(
        launches,
        key=lambda run: (
            run["fault"] == row["fault"],
            run["confidence"] == row["confidence"],
            run["attempt"],
        ),
        default={},
    )
    return ScannedJob(
        *(row["job_id"], row["outcome"], row["fault"], row["rank"], row["host"]),
        has_logs=bool(row["path"]),
        attempt=launch.get("attempt"),
        line=launch.get("line"),
        hosts=launch.get("hosts") or [],
    )


def _existing(files: str | None) -> list[Source]:
    return [
        source_at(location, name, size)
        for name, location, size, *_ in json.loads(files or "[]")
        if is_url(location) or _is_there(location)
    ]


def _is_there(location: str) -> bool:
    file = file_at(location)
    outer = file.archive if isinstance(file, Member) else file
    return os.path.exists(str(outer))  # noqa: PTH110 (Path's raises if denied)


def _as_sacct(records: list[JobRecord]) -> str:
    def stamp(time: float | None) -> str:
        return show_time(time).replace(" ", "T") if time else "Unknown"

    return "JobID|State|ExitCode|Start|End|NodeList\n" + "".join(
        f"{r.job_id}|{r.state}|{r.exit_code or 0}:{r.signal or 0}|{stamp(r.start)}|{stamp(r.end)}|"
        f"{','.join(r.hosts)}\n"
        for record in records
        for r in (record, *record.steps)
    )
