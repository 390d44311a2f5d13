"""GPUs that were lost, and that nothing shows to have worked or been repaired since."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import pandas as pd

from gpu_forensics.history.nodes.spells import Spell, is_out

_SLOT = ("gpu_bus_id", "gpu_index")  # a job may renumber its GPUs, so the bus id is tried first


class DeadGpu(NamedTuple):
    host: str
    gpu_uuid: str | None
    since: datetime
    jobs: list[str]


def dead_gpus(
    runs: pd.DataFrame, gpus: pd.DataFrame, spells: Mapping[str, list[Spell]]
) -> list[DeadGpu]:
    """`gpus` has the GPUs that each run's ranks used, on the hosts that ever lost one."""
    dead = list(_lost_by_jobs(runs, gpus, spells))
    named = {gpu.host for gpu in dead}
    for host, own in spells.items():
        lost = [e for e in own[-1].troubles if e.fault == "gpu_lost" and e.job_id is None]
        if lost and is_out(own) and host not in named:
            dead.append(DeadGpu(host, None, lost[0].time, []))
    return sorted(dead, key=lambda gpu: gpu.since)


def _lost_by_jobs(
    runs: pd.DataFrame, gpus: pd.DataFrame, spells: Mapping[str, list[Spell]]
) -> Iterator[DeadGpu]:
    lost = runs[(runs["fault"] == "gpu_lost") & runs["host"].notna() & runs["end"].notna()]
    if lost.empty:
        return
    good = runs.loc[runs["ending"] == "useful", ["job_id", "attempt", "start"]]
    worked = gpus.merge(good)
    held = runs.assign(per_host=runs["gpus"] / runs["hosts"].map(len).clip(lower=1))
    held = held[["ending", "start", "per_host", "hosts"]].explode("hosts")
    held_on = dict(list(held[held["hosts"].isin(lost["host"])].groupby("hosts")))
    for host, on_host in lost.groupby("host"):
        still = [
            run
            for run in on_host.itertuples()
            if not _was_mended(run, spells)
            and not _was_used_whole(run, held_on.get(host))
            and not _worked_again(run, gpus, worked[worked["start"] > run.end])
        ]
        uuids = dict.fromkeys(run.gpu_uuid for run in still if pd.notna(run.gpu_uuid))
        for uuid in uuids or ([None] if still else []):
            own = [run for run in still if run.gpu_uuid == uuid or pd.isna(run.gpu_uuid)]
            yield DeadGpu(host, uuid, own[0].end.to_pydatetime(), [run.job_id for run in own])


def _was_mended(run: Any, spells: Mapping[str, list[Spell]]) -> bool:
    began = run.start if pd.notna(run.start) else run.end
    own = (*spells.get(run.host, ()), *spells.get(run.gpu_uuid, ()))
    return any(spell.returned and spell.returned > began for spell in own)


def _worked_again(run: Any, gpus: pd.DataFrame, later: pd.DataFrame) -> bool:
    """Whether a later good run used this GPU, wherever it now is, or another in its slot."""
    if pd.notna(run.gpu_uuid) and (later["gpu_uuid"] == run.gpu_uuid).any():
        return True
    there = gpus[gpus["host"] == run.host]
    is_its_rank = (there["job_id"] == run.job_id) & (there["attempt"] == run.attempt)
    is_its_rank &= there["rank"] == run.rank
    own = there[is_its_rank | (there["gpu_uuid"].notna() & (there["gpu_uuid"] == run.gpu_uuid))]
    slot = next((name for name in _SLOT if own[name].notna().any()), None)
    return bool(slot and later.loc[later["host"] == run.host, slot].isin(own[slot].dropna()).any())


def _was_used_whole(run: Any, held: pd.DataFrame | None) -> bool:
    """Whether a later good run held as many of the host's GPUs as any run has."""
    if held is None:
        return False
    later = held[(held["ending"] == "useful") & (held["start"] > run.end)]
    return bool((~(later["per_host"] < held["per_host"].max())).any())
