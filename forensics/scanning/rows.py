"""A diagnosed job as rows of the store's tables."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gpu_forensics.features.node.tracks import GpuTracks, gather_tracks
from gpu_forensics.parsers.evidence.faults import ACCUSING_BLAMES
from gpu_forensics.parsers.evidence.node import Gpu, JobRecord
from gpu_forensics.parsers.evidence.rows import Evidence
from gpu_forensics.parsers.text.quoting import quote
from gpu_forensics.reasoning.judging import Judged
from gpu_forensics.remedies.cause import Cause
from gpu_forensics.scanning.allocation import Allocation, allocate, recorded
from gpu_forensics.scanning.failures import (
    cause_columns,
    failure_columns,
    setup_columns,
    situations_of,
)
from gpu_forensics.scanning.idleness import held_gpus, measure_idleness
from gpu_forensics.scanning.losses import loss_columns
from gpu_forensics.store.tables import JobRows, Row
from gpu_forensics.verdict import Verdict

_NO_ANSWER = {"outcome": "unknown", "fault": "unknown", "blame": "unclear"}
_ALARMING = re.compile(
    r"(?i)error(?!_file)|fail|fatal|abort|panic|exception|denied|lost|unable|cannot|critical"
)


def job_rows(
    job_id: str,
    launches: list[Judged],
    verdict: Verdict,
    evidence: Evidence,
    written_at: float,
    site_causes: Sequence[Cause] = (),
) -> JobRows:
    tracks = gather_tracks(evidence.node.series)
    attempts: list[Row] = []
    gpus: list[Row] = []
    allocations = allocate([judged.launch.rows for judged in launches], written_at)
    situations = situations_of(launches)
    for number, (judged, held) in enumerate(zip(launches, allocations, strict=True)):
        own = held_gpus(tracks, judged.launch, job_id, held.hosts, held.gpus)
        row = {
            "attempt": number,
            **_answer(judged),
            **failure_columns(judged, situations[number], site_causes),
            **setup_columns(judged.launch),
            **held.columns(),
            **loss_columns(situations[number], held),
            "line": _telling_line(judged),
            "is_bare_exit": _is_bare_exit(judged),
        }
        offset = judged.launch.node.window.utc_offset or 0
        if (
            held.start
            and held.end
            and (found := measure_idleness(own, held.start, held.end, offset))
        ):
            row["watched_gpu_hours"], row["idle_gpu_hours"] = found
        attempts.append(row)
        gpus += ({"attempt": number, **place} for place in _places(judged, held, own))
    top = verdict.suspects[0] if verdict.blame in ACCUSING_BLAMES and verdict.suspects else None
    job = verdict.model_dump(include={"outcome", "fault", "blame", "confidence", "summary"})
    job |= cause_columns(verdict.cause, verdict.fingerprint, verdict.locus)
    if top:
        job |= {
            "rank": top.rank if verdict.blame == "rank" else None,
            "host": top.host,
            "gpu_uuid": top.gpu and top.gpu.uuid,
        }
    return {"jobs": [job | _totals(attempts)], "attempts": attempts, "gpus": gpus}


def error_rows(records: list[JobRecord]) -> JobRows:
    """A job that could not be diagnosed still held what the scheduler says it held."""
    runs = [records] if records and records[0].pod else [[record] for record in records]
    held = [recorded(run) for run in runs] or [Allocation()]
    attempts = [{"attempt": n, **_NO_ANSWER, **each.columns()} for n, each in enumerate(held)]
    gpus = [{"attempt": n, "host": host} for n, each in enumerate(held) for host in each.hosts]
    return {"jobs": [_NO_ANSWER | _totals(attempts)], "attempts": attempts, "gpus": gpus}


def _answer(judged: Judged) -> Row:
    best = judged.best
    row: Row = {
        "outcome": judged.outcome,
        "fault": best.fault,
        "blame": best.blame,
        "confidence": round(judged.confidence, 2),
    }
    if best.blame in ACCUSING_BLAMES and best.suspects:
        top = best.locus.placed(judged.launch)[0]
        row |= {
            "rank": top.rank if best.blame == "rank" else None,
            "host": top.host,
            "gpu_uuid": top.gpu.uuid,
        }
    return row


def _totals(attempts: list[Row]) -> Row:
    def known(name: str) -> list[object]:
        return [row[name] for row in attempts if row.get(name) is not None]

    def total(name: str) -> float | None:
        return sum(row.get(name) or 0 for row in attempts) if known(name) else None

    return {
        "attempts": len(attempts),
        "account": next(reversed(known("account")), None),
        "start": next(iter(known("start")), None),
        "end": next(reversed(known("end")), None),
        "gpus": next(reversed(known("gpus")), None),
        "gpu_hours": total("gpu_hours"),
        "idle_gpu_hours": total("idle_gpu_hours"),
        "hours_from": "logs"
        if "logs" in known("hours_from")
        else next(iter(known("hours_from")), None),
    }


def _places(judged: Judged, held: Allocation, watched: list[GpuTracks]) -> list[Row]:
    places: list[tuple[str | None, int | None, Gpu]] = [
        (process.host, rank, judged.launch.node.placed(process).gpu)
        for rank, process in sorted(judged.launch.rows.ranks.items())
        if process.host
    ]
    place_of: dict[object, int] = {
        (host, name): n
        for n, (host, _, gpu) in enumerate(places)
        for name in (gpu.uuid, gpu.bus_id, gpu.index)
        if name is not None
    }
    for device in (each.device for each in watched):
        names = (device.gpu.uuid, device.gpu.bus_id, device.gpu.index)
        same = next(
            (place_of[device.host, name] for name in names if (device.host, name) in place_of), None
        )
        if same is None:
            places.append((device.host, None, device.gpu))
        else:
            host, rank, gpu = places[same]
            places[same] = host, rank, replace(gpu, uuid=gpu.uuid or device.gpu.uuid)
    listed = {host for host, _, _ in places}
    places += ((host, None, Gpu()) for host in held.hosts if host not in listed)
    return [
        {
            "host": host,
            "rank": rank,
            "gpu_index": gpu.index,
            "gpu_bus_id": gpu.bus_id,
            "gpu_uuid": gpu.uuid,
        }
        for host, rank, gpu in places
    ]


def _is_bare_exit(judged: Judged) -> bool:
    """Whether all that is known of the fault is that a process ended."""
    exits = {
        death.event.quote for death in judged.launch.timeline.deaths if death.manner != "crash"
    }
    best = judged.best
    is_guess = best.fault in ("app_exception", "process_crash")
    return is_guess and bool(best.proofs) and best.proofs[0].quote in exits


def _telling_line(judged: Judged) -> str | None:
    """What to group a failure by. With no cause, the last alarming line that no rule knows."""
    best, logged = judged.best, judged.launch.rows
    if judged.outcome == "healthy":
        return None
    recorded = {row.quote for record in logged.records for row in (record, *record.steps)}
    cited = next(
        (p.quote.text for p in best.proofs if p.quote.text and p.quote not in recorded), None
    )
    is_known = best.fault not in ("unknown", "hang_not_entered") and not _is_bare_exit(judged)
    if is_known and best.blame != "unclear":
        return cited
    rows = sorted([*logged.rare_lines, *logged.last_lines], key=lambda row: (row.file, row.line))
    alarming = [row for row in rows if _ALARMING.search(row.text) and not row.text[:1].isspace()]
    last = max([*rows, *logged.progress], key=lambda row: (row.file, row.line), default=None)
    return quote(alarming[-1].text) if alarming else cited or (quote(last.text) if last else None)
