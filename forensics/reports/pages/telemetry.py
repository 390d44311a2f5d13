"""The suspect's readings, against the band of its peers'."""

import warnings
from dataclasses import dataclass

import numpy as np

from gpu_forensics.features.node.alignment import job_span
from gpu_forensics.features.node.tracks import GpuTracks, Track, gather_tracks
from gpu_forensics.parsers.evidence.node import Floats
from gpu_forensics.parsers.evidence.rows import Evidence, Process
from gpu_forensics.parsers.text.clock import show_time
from gpu_forensics.reasoning.judging import Judged

WIDTH, HEIGHT = 400, 110
_BINS, _MOST_PEERS, _MOST_CHARTS = 100, 512, 6
_ALWAYS = {
    "sm_clock": "SM clock (MHz)",
    "temperature": "Temperature (°C)",
    "power": "Power (W)",
    "utilisation": "Utilisation (%)",
}
_IF_THEY_CHANGE = {
    "ecc_uncorrected": "Uncorrected ECC errors",
    "xid": "Last Xid",
    "rows_remapped_uncorrected": "Remapped rows",
    "nvlink_crc_errors": "NVLink CRC errors",
    "nvlink_data_crc_errors": "NVLink data CRC errors",
    "nvlink_recoveries": "NVLink recoveries",
    "nvlink_replays": "NVLink replays",
    "pcie_replays": "PCIe replays",
}


@dataclass
class Chart:
    title: str
    line: str  # SVG paths
    band: str
    low: float
    high: float
    start: str
    end: str
    peers: int


def charts(judged: Judged, evidence: Evidence) -> list[Chart]:
    if not judged.best.suspects or judged.best.blame in ("job", "nobody"):
        return []
    suspect, window = judged.best.locus.placed(judged.launch)[0], judged.launch.node.window
    hosts = judged.launch.rows.all_hosts
    gpus = [
        g
        for g in gather_tracks(evidence.node.series)
        if g.device.host in (None, suspect.host, *hosts) or not hosts
    ]
    own = [gpu for gpu in gpus if _is_of(suspect, gpu)]
    if len(own) > 1 and not suspect.shared:  # on hosts that the files do not name
        cited = {p.quote.file for p in judged.best.proofs if p.about is judged.best.suspects[0]}
        own = [gpu for gpu in own if gpu.device.file in cited][:1]
    if not own:
        return []
    peers = [gpu for gpu in gpus if gpu.device.model == own[0].device.model and gpu not in own]
    peers = peers[:: 1 + len(peers) // _MOST_PEERS]
    span = job_span(own + peers, window)[0]
    drawn: list[Chart] = []
    for metric, title in (_IF_THEY_CHANGE | _ALWAYS).items():
        mine, theirs = (
            [t for gpu in side if (t := gpu.get(metric)) and len(t.values) > 1]
            for side in (own, peers)
        )
        if mine and (
            metric in _ALWAYS or any(np.nanmax(t.values) > np.nanmin(t.values) for t in mine)
        ):
            shift = (window.utc_offset or 0) if mine[0].pieces[0].is_utc else 0
            drawn += filter(None, [_chart(title, mine, theirs, span, shift)])
    return drawn[:_MOST_CHARTS]


def _is_of(suspect: Process, gpu: GpuTracks) -> bool:
    wanted, device = suspect.gpu, gpu.device
    if suspect.shared:
        return bool(suspect.host) and device.host == suspect.host
    if wanted.uuid and device.gpu.uuid:
        return wanted.uuid == device.gpu.uuid
    if device.host and suspect.host and device.host != suspect.host:
        return False
    if wanted.bus_id and device.gpu.bus_id:
        return wanted.bus_id == device.gpu.bus_id
    return wanted.index is not None and wanted.index == device.gpu.index


def _clock(track: Track) -> Floats:
    return np.arange(len(track.values), dtype=float) if track.times is None else track.times


def _chart(
    title: str,
    mine: list[Track],
    theirs: list[Track],
    span: tuple[float, float] | None,
    shift: float,
) -> Chart | None:
    is_dated = mine[0].times is not None
    theirs = [track for track in theirs if (track.times is not None) == is_dated]
    start, end = min(_clock(t)[0] for t in mine + theirs), max(_clock(t)[-1] for t in mine + theirs)
    if span and is_dated and max(start, span[0]) < min(end, span[1]):
        start, end = max(start, span[0]), min(end, span[1])
    bins = min(
        _BINS,
        max(int(((_clock(t) >= start) & (_clock(t) <= end)).sum()) for t in mine + theirs[:8]),
    )
    if bins < 2 or not end > start:
        return None

    def binned(track: Track) -> Floats:
        kept = np.isfinite(track.values) & (_clock(track) >= start) & (_clock(track) <= end)
        places = np.rint((_clock(track)[kept] - start) / (end - start) * (bins - 1)).astype(int)
        return np.asarray(
            np.bincount(places, track.values[kept], bins) / np.bincount(places, minlength=bins)
        )

    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", RuntimeWarning)  # all-blank slices are expected
        line = np.nanmedian(list(map(binned, mine)), axis=0)
        band = np.nanquantile(list(map(binned, theirs)) or [line * np.nan], (0.05, 0.95), axis=0)
    if np.isfinite(line).sum() < 2:
        return None
    known = np.concatenate([values[np.isfinite(values)] for values in (line, *band)])
    low, high = float(known.min()), float(known.max())
    # Without room around it, a wobble of one degree would look like an event.
    room = max(0.25 * abs(high) - (high - low), 0 if high else 2) / 2
    low, high = max(low - room, min(low, 0)), high + room

    def points(values: Floats) -> list[str]:
        heights = HEIGHT - 4 - (values - low) / (high - low) * (HEIGHT - 8)
        return [
            f"{n * WIDTH / (bins - 1):.1f},{y:.1f}" for n, y in enumerate(heights) if np.isfinite(y)
        ]

    outline = points(band[1]) + points(band[0])[::-1]
    ends = [
        show_time(t + shift) if is_dated and 1e8 < t < 1e10 else f"sample {t + 1:.0f}"
        for t in (start, end)
    ]
    return Chart(
        title,
        f"M{' '.join(points(line))}",
        f"M{' '.join(outline)}Z" if outline else "",
        low,
        high,
        ends[0],
        ends[1],
        len(theirs),
    )
