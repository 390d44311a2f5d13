"""Timings as CSV, and what they prove."""

from collections import Counter
from collections.abc import Iterable
from random import Random

from ..job import Job
from ..sighting import Sighting, Written
from ..spread import Run
from .slowness import Slowness
from .steps import Span, Steps

_OPTIONAL = {
    "start": 0.5,
    "kind": 0.6,
    "stage": 0.7,
    "group": 0.7,
    "seq": 0.4,
    "bytes": 0.5,
    "host": 0.6,
}
_FAINT = 1.2


def write_timings(rng: Random, run: Run, slowness: Slowness) -> Written:
    job, steps = run.job, Steps(rng, run, slowness)
    columns = ["rank", "step", "op", "duration"]
    columns += [name for name, chance in _OPTIONAL.items() if rng.random() < chance]
    if job.pp_size == 1 and "stage" in columns:
        columns.remove("stage")
    # Some people time only their collectives; without groups, those of a mesh cannot be compared.
    comparable = "group" in columns or len({e.group for e in steps.exchanges}) == 1
    only_comm = comparable and rng.random() < 0.2
    spans = (s for s in steps.play() if not only_comm or s.exchange or s.operation == "step")
    rows = _rows(job, spans, columns)
    header = ",".join(columns) + "\n"
    if job.size <= 64 and rng.random() < 0.3:
        texts = {f"timings/rank{rank}.csv": "".join(own) for rank, own in enumerate(rows)}
    else:
        name = rng.choice(("timings.csv", "step_times.csv", "profile/ops.csv"))
        texts = {name: "".join(row for own in rows for row in own)}
    files = {name: (header + text).encode() for name, text in texts.items()}
    return files, _read(run, steps, columns)


def _rows(job: Job, spans: Iterable[Span], columns: list[str]) -> list[list[str]]:
    rows: list[list[str]] = [[] for _ in job.workers]
    counts: Counter[str] = Counter()
    skews = [worker.host.clock_skew for worker in job.workers]
    for span in spans:
        shared = {"step": span.step, "op": span.operation, "group": "", "seq": "", "bytes": ""}
        shared["kind"] = "" if span.operation in ("step", "checkpoint") else "compute"
        if exchange := span.exchange:
            counts[exchange.group] += 1
            shared |= {"kind": "comm", "group": exchange.group, "bytes": exchange.size}
            shared["seq"] = counts[exchange.group]
        shared |= {
            "rank": "{0}",
            "duration": "{1:.6f}",
            "start": "{2:.6f}",
            "stage": "{3}",
            "host": "{4}",
        }
        fill = (",".join(str(shared[name]) for name in columns) + "\n").format
        stage_size = job.stage_size
        for rank, start, end in zip(span.ranks, span.starts, span.ends, strict=True):
            host = job.workers[rank].host.name
            rows[rank].append(
                fill(rank, end - start, start + skews[rank], rank // stage_size, host)
            )
    return rows


def _read(run: Run, steps: Steps, columns: list[str]) -> list[Sighting]:
    cause, weak = steps.slowness.cause, run.job.slowdown < _FAINT
    if cause in ("stage", "lengths"):
        # Without its number, a heavy stage is just some slow ranks.
        return [
            Sighting("slow_compute", "job", weak or (cause == "stage" and "stage" not in columns))
        ]
    if cause == "rank":
        return [Sighting("slow_compute", "rank", weak or steps.slowness.duty < 0.4)]
    if cause == "rank_and_link":
        return [Sighting("slow_mixed", "rank", weak)]
    if not cause:
        return []
    # One slow link slows its whole ring, so it takes several groups to tell which it is.
    crossing = [e for e in steps.exchanges if len(e.hosts) > 1]
    common = frozenset.intersection(*(e.hosts for e in crossing if e.group in steps.slow_groups))
    cleared = {host for e in crossing if e.group not in steps.slow_groups for host in e.hosts}
    suspects = common - cleared
    if "group" not in columns or len(suspects) > 1:
        return [Sighting("slow_network", "", weak)]
    return [Sighting("slow_network", "host" if cause == "link" else "job", weak)]
