"""Amends a label with what dumps, RAS reports, stacks, timings and probe files show."""

from collections.abc import Sequence

from gpu_forensics.datasets.labels import Label
from gpu_forensics.parsers.evidence.faults import FAMILIES, family_of

from .sighting import Sighting
from .spread import Run

_ACCUSING = ("rank", "gpu", "host")


def settle_label(label: Label, run: Run, sightings: Sequence[Sighting], needs: list[str]) -> Label:
    story = run.story
    faults, blame = _so_far(label, run, needs)
    if sightings:
        best = max(sightings, key=lambda s: (s.fault != "hang", s.place == "rank", bool(s.place)))
        faults, blame = _with_sighting(run, faults, blame, best, needs)
    if "probe" in needs and (sightings or "logs" not in needs):
        faults = _by_host_times(faults, sightings)
    if faults[0] in ("none", "unknown"):
        blame = "nobody" if faults[0] == "none" else "unclear"
    update: dict[str, object] = {"faults": list(dict.fromkeys(faults)), "blame": blame}
    all_alike = story.fault == "hang_in_transfer" and story.symptom.spread != "left_behind"
    if blame in ("job", "nobody") or story.scope == "all":
        update |= {"ranks": [], "hosts": [], "gpus": [], "may_accuse": False}
    elif (sightings and not all_alike) or family_of(story.fault) == "slow":
        ranks = sorted(story.culprits)
        hosts = dict.fromkeys(run.job.workers[rank].host.name for rank in ranks)
        update |= {"ranks": ranks, "hosts": list(hosts), "may_accuse": blame not in _ACCUSING}
    elif blame == "unclear":
        update["may_accuse"] = bool(label.hosts)
    return label.model_copy(update=update | {"needs": needs})


def _by_host_times(faults: list[str], sightings: Sequence[Sighting]) -> list[str]:
    """Longer steps fit any kind of slowness, and steps that look even clear no run."""
    if not sightings:
        return ["unknown", *faults] if faults[0] == "none" else faults
    is_faint = any(seen.weak for seen in sightings)
    return [*faults, *FAMILIES["slow"], *(["unknown", "none"] if is_faint else [])]


def _so_far(label: Label, run: Run, needs: list[str]) -> tuple[list[str], str]:
    fault = run.story.fault
    if family_of(fault) == "slow":
        # A log can show that the steps grew longer, but never why.
        if "logs" in needs and run.job.slow_from and run.job.slowdown >= 1.2:
            return ["unknown", *FAMILIES["slow"], "none"], "unclear"
        first = "none" if label.faults[0] == "none" else "unknown"
        return [first, "none", "unknown", fault], "unclear"
    if (
        label.faults[0] == "none"
        and "logs" not in needs
        and {"dumps", "ras", "stacks"} & set(needs)
    ):
        if run.story.scope != "all":
            return ["unknown", *label.faults], "unclear"
        # Dumps without the GPU's times would not show a slow rank.
        return [*label.faults, *(["unknown"] if "dumps" in needs else [])], "unclear"
    return label.faults, label.blame


def _with_sighting(
    run: Run, faults: list[str], blame: str, seen: Sighting, needs: list[str]
) -> tuple[list[str], str]:
    story, first = run.story, faults[0]
    vague = first in ("none", "unknown") or family_of(first) == "stop"
    if seen.fault == "hang":  # ranks are waiting, but the files do not say for what
        if not vague:
            return faults, blame
        guess = story.fault if family_of(story.fault) == "hang" else "unknown"
        return [guess, *FAMILIES["hang"], "unknown", story.fault], "unclear"
    if vague:
        blame = "unclear"
    if vague or family_of(first) == "hang":
        faults = [seen.fault, story.fault]
        if story.fault == "slow_mixed" and seen.weak:
            faults += FAMILIES["slow"]
    elif family_of(seen.fault) == "slow":
        faults = [*faults, seen.fault]
    if blame in _ACCUSING and not (blame == "host" and story.scope != "host" and not seen.weak):
        return faults, blame
    if seen.place == "job":
        return faults, "job"
    if not seen.place or (seen.weak and not vague and family_of(first) != "hang"):
        return faults, blame
    if seen.place == "host":
        one_host = len({run.job.workers[rank].host.index for rank in story.culprits}) == 1
        return faults, "host" if one_host else blame
    # Dumps know ranks only; it takes a log to see that they make up a host.
    return faults, "host" if story.scope == "host" and "logs" in needs else "rank"
