"""Which Flight Recorder dumps reach the reader, and what they prove."""

from random import Random

from ..sighting import Sighting, Written
from ..spread import Run
from .gloo import GlooRecorder
from .history import History, Operation
from .recorder import Recorder
from .standstill import culprits_entered, culprits_live, is_blocked, is_partial, witnesses

_DAY = 86_400


def write_dumps(rng: Random, run: Run) -> Written:
    job = run.job
    recorder = (GlooRecorder if job.backend == "gloo" else Recorder)(rng, job)
    history = History(rng, run, recorder.capacity)
    default = "comm_lib_trace_rank_" if job.torch >= (2, 13) else "nccl_trace_rank_"
    prefix = rng.choice((default, f"traces/{default}", "{host}/" + default, "fr/dump_", "rank"))
    written = _writers(rng, run)
    damage = rng.choices(("", "truncated", "stale"), (82, 9, 9))[0] if len(written) > 1 else ""
    damaged = rng.choice(written) if damage else -1
    files = {}
    for rank in written:
        worker, operations, shift = job.workers[rank], history.of(rank), 0.0
        if rank == damaged and damage == "stale":
            operations, shift = _of_an_earlier_run(rng, operations), -rng.uniform(0.5, 9) * _DAY
        content = recorder.dump(worker, operations, shift)
        if rank == damaged and damage == "truncated":
            content = content[: rng.randrange(len(content))]
        suffix = ".json" if recorder.as_json else ""
        files[f"{prefix.format(host=worker.host.name)}{rank}{suffix}"] = content
    seen = _read(run, set(written) - {damaged})
    # A stale dump looks like a rank that fell behind, and so accuses someone else.
    return files, [s._replace(weak=s.weak or damage == "stale") for s in seen]


def _writers(rng: Random, run: Run) -> list[int]:
    job, story = run.job, run.story
    # A dead process writes nothing, and a stalled one only while its monitor thread still runs.
    answers = culprits_live(run) and (culprits_entered(run) or rng.random() < 0.75)
    able = [r for r in range(job.size) if answers or not is_partial(run) or r not in story.culprits]
    loss, host = rng.choices(("", "some", "host"), (76, 14, 10))[0], rng.choice(job.hosts)
    if loss == "some":
        return [rank for rank in able if rng.random() < 0.8] or able
    if loss == "host":  # written to a node's own disk
        return [rank for rank in able if rank not in host.ranks] or able
    return able


def _of_an_earlier_run(rng: Random, operations: list[Operation]) -> list[Operation]:
    lowest = min((op.sequence for op in operations), default=1)
    by = rng.choice((-rng.randrange(lowest), rng.randrange(100, 9000))) if lowest > 0 else 0
    return [op._replace(sequence=op.sequence + by) for op in operations]


def _read(run: Run, intact: set[int]) -> list[Sighting]:
    story, near = run.story, witnesses(run)
    if not is_blocked(run) or not intact - story.culprits:
        return []
    heard, own = near & intact, story.culprits & intact
    if heard and own and not culprits_entered(run):
        return [Sighting("hang_not_entered", "rank")]
    if run.job.backend == "gloo":  # no entry shows that it is stuck, so only a laggard stands out
        return []
    if not culprits_entered(run):
        if heard and len(intact) == run.job.size - len(story.culprits):
            return [Sighting("hang_not_entered", "rank", weak=True)]
        return [Sighting("hang", weak=True)]
    group = run.waits[min(story.culprits)].group
    members = set(group.ranks)
    others = (members & intact) - story.culprits
    if own and others and group.kind != "pp":
        if story.fault == "hang_inconsistent":
            # Of two ranks that disagree, either may be the wrong one.
            return [Sighting(story.fault, "rank" if len(others) > 1 else "")]
        if story.symptom.spread == "left_behind":
            return [Sighting("hang_in_transfer", "rank")]
        if members <= intact:
            return [Sighting("hang_in_transfer")]
    return [Sighting("hang", weak=True)]
