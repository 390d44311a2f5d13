"""How late each rank was in each step."""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpu_forensics.features.pace.analysis import find_pace
from gpu_forensics.parsers.evidence.node import Floats
from gpu_forensics.reasoning.judging import Judged
from gpu_forensics.rules.phrases import list_ranks

SHADES = 5
_ALL_UP_TO, _SINGLED_OUT, _COLUMNS = 32, 8, 120
_LEAST_SCALE = 0.25  # of a step in a slow run, and a whole one in others: jitter is to stay pale


class Band(NamedTuple):
    label: str
    is_suspect: bool
    shades: list[int]  # -1 where nothing was measured


@dataclass
class Lateness:
    bands: list[Band]
    first_step: int
    last_step: int
    darkest_seconds: float
    step_seconds: float
    is_pooled: bool


def lateness(judged: Judged) -> Lateness | None:
    pace = judged.launch.pace or find_pace(judged.launch.rows.traces)
    if pace is None or min(pace.excess.shape) < 2 or not np.isfinite(pace.excess).any():
        return None
    suspects = {process.rank for process in judged.best.suspects}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # all-blank slices are expected
        stretches = np.array_split(pace.excess, min(_COLUMNS, len(pace.steps)), axis=1)
        excess = np.column_stack([np.nanmean(stretch, axis=1) for stretch in stretches])
        usual = float(np.nan_to_num(np.nanmedian(pace.seconds)))
        rows = _rows(
            np.nansum(excess, axis=1) + 1e9 * np.array([r in suspects for r in pace.ranks])
        )
        values = np.array([np.nanmax(excess[own], axis=0) for own in rows])
        scale = max(
            float(np.nanmax(np.nanquantile(values, 0.9, axis=1))),
            (_LEAST_SCALE if judged.launch.slowness else 1) * usual,
            1e-9,
        )
    shades = np.where(
        np.isnan(values), -1, np.clip(np.nan_to_num(values) / scale * SHADES, 0, SHADES - 1)
    )
    bands = []
    for own, row in zip(rows, shades.astype(int).tolist(), strict=True):
        ranks = [pace.ranks[n] for n in own]
        label = list_ranks(ranks) if len(ranks) == 1 else f"ranks {min(ranks)}-{max(ranks)}"
        bands.append(Band(label, len(ranks) == 1 and ranks[0] in suspects, row))
    return Lateness(bands, pace.steps[0], pace.steps[-1], scale, usual, len(rows) < len(pace.ranks))


def _rows(interest: Floats) -> list[list[int]]:
    """In a large job, the latest ranks alone, and then the rest in bands."""
    if len(interest) <= _ALL_UP_TO:
        return [[n] for n in range(len(interest))]
    order = np.argsort(-interest, kind="stable")
    bands = np.array_split(np.sort(order[_SINGLED_OUT:]), _ALL_UP_TO - _SINGLED_OUT)
    return [*([n] for n in order[:_SINGLED_OUT].tolist()), *(band.tolist() for band in bands)]
