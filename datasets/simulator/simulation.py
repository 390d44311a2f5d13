"""Runs the stages in order."""

from collections.abc import Sequence
from random import Random

from .incident import Incident
from .job import LAUNCHERS, LAYOUTS, Job
from .joblogs import write_job_logs
from .labelling import fair_label
from .nodes.labelling import amend_label
from .nodes.sources import draw_sources
from .nodes.writer import write_node_files
from .planning import plan_earlier_launch, plan_job
from .spread import Run, play
from .story import tell_story
from .symptoms import SIMULATED_FAULTS, SYMPTOMS
from .symptoms.masked import MASKED
from .throttling import single_out, slow_down

MIN_RANKS, MAX_RANKS = 2, 4096
_RELAUNCH_RATE = 0.08
_MASKED_RATE = 0.3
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
    run = _run(dice("story"), job, fault, masked=masked)
    files, clues = write_job_logs(dice("logs"), run, _earlier_run(dice("earlier"), job))
    label = fair_label(run, clues)
    if fault == "gpu_throttle":
        run = single_out(dice("throttled"), run)
    node_files, proofs = write_node_files(dice, run, sources)
    files = files | node_files if "logs" in sources else node_files
    label = amend_label(label, run, proofs, sources)
    return Incident(files, label, job.layout, job.launcher, ranks)


def _require_one_of(what: str, value: str | None, known: Sequence[str]) -> None:
    if value is not None and value not in known:
        raise ValueError(f"cannot simulate {what} {value!r}; choose from {', '.join(known)}")


def _run(rng: Random, job: Job, fault: str, *, masked: bool = False) -> Run:
    story = tell_story(rng, job, fault, (MASKED if masked else SYMPTOMS)[fault])
    if fault == "gpu_throttle":
        job, story = slow_down(rng, job, story)
    return play(rng, job, story)


def _earlier_run(rng: Random, job: Job) -> Run | None:
    if rng.random() >= _RELAUNCH_RATE:
        return None
    return _run(rng, plan_earlier_launch(rng, job), rng.choice(_FAULTS_FIXED_BY_HAND))
