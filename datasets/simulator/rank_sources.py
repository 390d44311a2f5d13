"""Which files about the ranks' own progress were gathered, and the writing of them."""

from collections.abc import Callable, Sequence
from random import Random

from gpu_forensics.parsers.evidence.faults import family_of

from .collectives.dumps import write_dumps
from .collectives.ras import write_ras
from .collectives.stacks import write_stacks
from .collectives.standstill import has_recorder
from .sighting import Sighting
from .spread import Run
from .timings.probe import write_probes
from .timings.slowness import Slowness
from .timings.table import write_timings

_MOST_RANKS = 64
# Only some releases have a recorder or RAS, so those jobs make up for the rest.
_RECORDER_SHARE, _RAS_SHARE = 0.66, 0.36
_PROBED_SHARE, _MOST_PROBED = 0.15, 32
_TIMERS = {"timings": write_timings, "probe": write_probes}
_WRITERS = {"dumps": write_dumps, "ras": write_ras, "stacks": write_stacks}


def is_timed(rng: Random, fault: str) -> bool:
    rate = (
        0.88 if family_of(fault) == "slow" else {"gpu_throttle": 0.6, "none": 0.25}.get(fault, 0.04)
    )
    return rng.random() < rate


def draw_rank_sources(rng: Random, run: Run, *, timed: bool) -> list[str]:
    job, story, symptom = run.job, run.story, run.story.symptom
    if symptom.at_start_up or symptom.one_bystander_only:
        return []
    hang, small = family_of(story.fault) == "hang", job.size <= _MOST_RANKS
    # RAS and py-spy need processes that stay alive for long enough for someone to look.
    lingers = symptom.ending in ("stall", "thread", "wait") and story.scope != "all"
    lingers &= symptom.spread != "checked_mismatch"
    has_ras = job.backend == "nccl" and job.nccl >= (2, 24)
    ras_rate = (
        0.08 if lingers or story.fault == "node_down" else 0.02 * (symptom.ending == "finish")
    )
    rates = {
        "dumps": (0.3 if hang else 0.09) / _RECORDER_SHARE * (small and has_recorder(job)),
        "ras": ras_rate / _RAS_SHARE * has_ras,
        "stacks": 0.09 * (small and lingers),
        "timings": timed and story.step >= 12,
    }
    kinds = [kind for kind, chance in rates.items() if rng.random() < chance]
    ran_on = story.fault in ("none", "gpu_throttle") or family_of(story.fault) == "slow"
    can_probe = (
        ran_on and job.backend == "nccl" and job.torch >= (2, 4) and job.size <= _MOST_PROBED
    )
    return (
        ["probe"] if kinds == ["timings"] and can_probe and rng.random() < _PROBED_SHARE else kinds
    )


def write_rank_files(
    dice: Callable[[str], Random], run: Run, kinds: Sequence[str], slowness: Slowness
) -> tuple[dict[str, bytes], list[Sighting]]:
    files: dict[str, bytes] = {}
    sightings: list[Sighting] = []
    for kind in kinds:
        if kind in _TIMERS:
            written, seen = _TIMERS[kind](dice(kind), run, slowness)
        else:
            written, seen = _WRITERS[kind](dice(kind), run)
        files |= written
        sightings += seen
    return files, sightings
