"""Runs the stages in order."""

from collections.abc import Callable, Sequence
from random import Random

from .incident import Incident
from .job import LAUNCHERS, LAYOUTS, Job
from .joblogs import write_job_logs
from .joblogs.lesser import lesser_fault
from .labelling import fair_label
from .nodes.labelling import amend_label
from .nodes.sources import draw_sources
from .nodes.writer import write_node_files
from .planning import plan_earlier_launch, plan_job
from .rank_labelling import settle_label
from .rank_sources import draw_rank_sources, is_timed, write_rank_files
from .restarts import can_restart, first_attempt, second_attempt
from .spread import Run, play
from .story import tell_story
from .subtlety import is_subtle
from .symptoms import SIMULATED_FAULTS, SYMPTOMS
from .symptoms.masked import MASKED
from .throttling import single_out, slow_down
from .timings.slowness import draw_slowness, hold_back, lengthen, pick_culprits

MIN_RANKS, MAX_RANKS = 2, 4096
_RELAUNCH_RATE = 0.08
_RESTART_RATE = 0.1
_MASKED_RATE = 0.3
_NO_LOG_RATE = 0.08
_PASSING_FAULTS = ("app_exception", "process_crash", "storage")
_FAULTS_FIXED_BY_HAND = ("app_exception", "gpu_oom", "launch_config", "net_setup", "storage")


def simulate(
    fault: str, ranks: int, seed: int, *, layout: str | None = None, launcher: str | None = None
) -> Incident:
    """An incident with the given fault; the same arguments give the same bytes.

    The fault is always among `label.faults`, but comes first only if the files can show it.
    """
    _require_one_of("fault", fault, SIMULATED_FAULTS)
    _require_one_of("layout", layout, LAYOUTS)
    _require_one_of("launcher", launcher, LAUNCHERS)
    if not MIN_RANKS <= ranks <= MAX_RANKS:
        raise ValueError(f"ranks must be from {MIN_RANKS} to {MAX_RANKS}, not {ranks}")

    def dice(stage: str) -> Random:
        # One generator for each stage, so that a new writer leaves the others' output alone.
        return Random(f"{fault}/{ranks}/{seed}/{stage}")

    job = plan_job(dice("job"), fault, ranks, layout, launcher)
    sources = draw_sources(dice("sources"), job, fault)
    masked = "kernel" in sources or "telemetry" in sources
    masked &= fault in MASKED and dice("masking").random() < _MASKED_RATE
    slowness, timed = draw_slowness(dice("slowness"), job, fault), is_timed(dice("timed"), fault)

    def tell(job: Job) -> Run:
        rng = dice("story")
        story = tell_story(rng, job, fault, (MASKED if masked else SYMPTOMS)[fault])
        if fault == "gpu_throttle":
            job, story = slow_down(rng, job, story)
        elif slowness.cause:
            job, story = hold_back(rng, job, story, slowness)
        elif fault == "none" and timed:
            story = lengthen(job, story)
        return play(rng, job, story)

    run, earlier = _launches(dice, job, tell)
    kinds = draw_rank_sources(dice("rank sources"), run, timed=timed)
    if kinds and dice("no log").random() < _NO_LOG_RATE:
        sources = []
    files, clues = write_job_logs(dice("logs"), run, earlier, lesser_fault(dice("lesser"), run))
    label = fair_label(run, clues)
    if "logs" not in sources:
        files, clues = {}, []
    if fault == "gpu_throttle":
        run = single_out(dice("throttled"), run)
    elif slowness.cause:
        run = pick_culprits(dice("slowed"), run, slowness)
    node_files, proofs = write_node_files(dice, run, sources)
    rank_files, sightings = write_rank_files(dice, run, kinds, slowness)
    label = settle_label(amend_label(label, run, proofs, sources), run, sightings, sources + kinds)
    subtle = is_subtle(run, clues, proofs, sightings)
    return Incident(files | node_files | rank_files, label, job.layout, job.launcher, ranks, subtle)


def _require_one_of(what: str, value: str | None, known: Sequence[str]) -> None:
    if value is not None and value not in known:
        raise ValueError(f"cannot simulate {what} {value!r}; choose from {', '.join(known)}")


def _launches(
    dice: Callable[[str], Random], job: Job, tell: Callable[[Job], Run]
) -> tuple[Run, Run | None]:
    """The launch to diagnose, and the one before it in the same files."""
    run, rng = tell(job), dice("restart")
    if job.uses_torchrun and rng.random() < _RESTART_RATE and run.failures(job.world.ranks):
        # A fault mostly comes back; sometimes the first failure was another one.
        once = first_attempt(job)
        first = tell(once) if rng.random() < 0.7 else _run(rng, once, rng.choice(_PASSING_FAULTS))
        if can_restart(first):
            return tell(second_attempt(rng, job, first)), first
    return run, _earlier_run(dice("earlier"), job)


def _run(rng: Random, job: Job, fault: str) -> Run:
    return play(rng, job, tell_story(rng, job, fault, SYMPTOMS[fault]))


def _earlier_run(rng: Random, job: Job) -> Run | None:
    if rng.random() >= _RELAUNCH_RATE:
        return None
    return _run(rng, plan_earlier_launch(rng, job), rng.choice(_FAULTS_FIXED_BY_HAND))
