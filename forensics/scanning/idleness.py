"""The GPUs that a run held, and for how long they stood idle."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.node.tracks import GpuTracks

_IDLE_BELOW = {"utilisation": 5.0, "engine_active": 0.05, "sm_active": 0.05}
_SHORTEST_IDLE = 600  # start-up, evaluation and checkpoints pause a GPU too
_LONGEST_GAP = 3  # sampling intervals; what a GPU did in a longer gap is unknown


class Idleness(NamedTuple):
    watched_hours: float
    idle_hours: float


def held_gpus(
    gpus: list[GpuTracks], launch: Launch, job_id: str, hosts: list[str], count: int | None
) -> list[GpuTracks]:
    """On a node that jobs share, only the GPUs that something ties to this one."""
    pods = {record.pod for record in launch.rows.records if record.pod}
    if labelled := [g for g in gpus if g.device.job_id == job_id or g.device.pod in pods]:
        return labelled
    on_hosts = [
        g for g in gpus if g.device.host in hosts or (not g.device.host and len(hosts) <= 1)
    ]
    by_host: defaultdict[str | None, list[GpuTracks]] = defaultdict(list)
    for gpu in on_hosts:
        by_host[gpu.device.host].append(gpu)
    if count and count >= max(map(len, by_host.values()), default=0) * max(1, len(hosts)):
        return on_hosts
    used = {
        (p.host, name)
        for p in launch.rows.ranks.values()
        for name in (p.gpu.uuid, p.gpu.bus_id)
        if name
    }
    return [
        g
        for g in on_hosts
        if {(g.device.host, g.device.gpu.uuid), (g.device.host, g.device.gpu.bus_id)} & used
    ]


def measure_idleness(
    gpus: list[GpuTracks], start: float, end: float, utc_offset: float
) -> Idleness | None:
    watched = idle = 0.0
    for gpu in gpus:
        metric = next((name for name in _IDLE_BELOW if name in gpu.metrics), "")
        track = gpu.get(metric)
        if track is None or track.times is None or len(track.times) < 2:
            continue
        times = track.times + (utc_offset if track.pieces[0].is_utc else 0)
        gaps = np.diff(times)
        interval = float(np.median(gaps))
        is_gap = np.append(gaps > _LONGEST_GAP * interval, True)
        until = np.where(is_gap, times + interval, np.append(times[1:], 0))
        seconds = (np.clip(until, start, end) - np.clip(times, start, end)) * ~np.isnan(
            track.values
        )
        is_idle = track.values < _IDLE_BELOW[metric]
        stretch = np.cumsum(~is_idle | np.append(False, is_gap[:-1]))
        lengths = np.bincount(stretch, seconds * is_idle)
        watched += float(seconds.sum())
        idle += float(lengths[lengths >= _SHORTEST_IDLE].sum())
    return Idleness(watched / 3600, idle / 3600) if watched else None
