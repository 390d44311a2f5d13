"""What kind of slowness a run had, if any: a late rank, a slow transfer, or uneven work."""

import warnings

import numpy as np

from gpu_forensics.features.logs.cost import is_missed
from gpu_forensics.features.logs.slowdown import LASTING_EFFECT, MIN_EFFECT, find_onset
from gpu_forensics.features.pace.from_arrivals import pace_from_arrivals
from gpu_forensics.features.pace.from_durations import pace_from_durations
from gpu_forensics.features.pace.from_profiles import pace_from_profiles
from gpu_forensics.features.pace.pace import Operations, Pace
from gpu_forensics.features.pace.profiled_slowness import (
    exposed_transfers,
    late_ranks,
    slow_groups,
    starved,
)
from gpu_forensics.features.pace.profiles import Profiles
from gpu_forensics.features.pace.queued import lacks_device_times
from gpu_forensics.features.pace.slowness import Kind, Slowness
from gpu_forensics.parsers.evidence.node import Floats
from gpu_forensics.parsers.evidence.traces import TraceRows, Whole

__all__ = ["Slowness", "find_pace", "find_slowness"]

_WARM_UP = 2
_MIN_SLOW_STEPS, _MIN_SLOW_SHARE = 4, 0.12
_STAGE_IMBALANCE = 1.25
_TRANSFER_RISE = 1.5
_CHECKPOINT_PERIOD = 5
_PLAIN_STEPS, _PLAIN_SHARE = 8, 0.8


def find_pace(rows: TraceRows) -> Pace | None:
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", RuntimeWarning)  # all-blank slices are expected
        traced = [trace for trace in rows.traces if len(trace.timings.duration)]
        pace = pace_from_durations(Operations.of(rows.tables)) if rows.tables else None
        if not pace and len(traced) > 1:
            operations = Operations.of([trace.timings for trace in traced])
            pace = pace_from_arrivals(operations, any(map(lacks_device_times, traced)))
        profiled = pace_from_profiles(rows.profiles) if rows.profiles else None
        # Profiles say more of a slowness, and the other records cover more steps.
        return profiled if profiled and (not pace or find_slowness(profiled, None)) else pace


def find_slowness(pace: Pace, baseline: Pace | None) -> Slowness | None:
    steady = np.flatnonzero(np.isfinite(pace.seconds))
    steady = steady[_WARM_UP if len(steady) > 4 * _WARM_UP else 0 :]
    if len(steady) < _MIN_SLOW_STEPS and not pace.profiles:
        return None
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", RuntimeWarning)
        if pace.profiles:
            return _in_profiles(pace, pace.profiles, steady, baseline)
        tests = (_longer_steps,) if pace.is_host_timed else (_straggler, _slow_for_all, _imbalance)
        kinds = (test(pace, steady, baseline) for test in tests)
        return next((found for found in kinds if found and _is_missed(pace, found, steady)), None)


def _is_missed(pace: Pace, found: Slowness, steady: Whole) -> bool:
    added, count = found.slow_seconds - found.usual_seconds, len(found.columns)
    if found.kind == "straggler":  # a rank answers only for what it was seen to add
        added = min(added, found.late_seconds + found.transfer_seconds)
    since = steady[steady >= found.columns[0]]
    # A few slow steps at the very end are not yet a habit.
    steps = max(len(since), _PLAIN_STEPS)
    return is_missed(added, count, steps, len(since) * _median(pace.seconds[since]))


def _in_profiles(
    pace: Pace, profiles: Profiles, steady: Whole, baseline: Pace | None
) -> Slowness | None:
    if found := late_ranks(pace, profiles) or slow_groups(pace, profiles, baseline):
        return found
    found = starved(pace, profiles) or _slow_for_all(pace, steady, baseline)
    found = found or _imbalance(pace, steady, baseline)
    if found and found.kind == "stages" and len(found.rows) == 1:
        found.sign = "lone_stage"
    if found and found.kind == "uneven" and len(steady) < 2 * _MIN_SLOW_STEPS:
        found = None  # it may be chance
    return found or (None if baseline else exposed_transfers(pace, profiles))


def _median(values: Floats) -> float:
    return float(np.nan_to_num(np.nanmedian(values))) if len(values) else 0.0


def _against_healthy(
    pace: Pace, kind: Kind, slow: Whole, steady: Whole, baseline: Pace | None
) -> Slowness:
    healthy = np.setdiff1d(steady, slow)
    found = Slowness(kind, slow, 0, _median(pace.seconds[slow]))
    if baseline:
        found.usual_seconds, usual_transfer = _median(baseline.seconds), _median(baseline.transfer)
    elif len(healthy) >= _MIN_SLOW_STEPS - 1:
        found.usual_seconds, usual_transfer = (
            _median(pace.seconds[healthy]),
            _median(pace.transfer[healthy]),
        )
        found.healthy = healthy
    else:
        return found
    is_comparable = not (baseline and baseline.is_host_timed)
    if is_comparable and _median(pace.transfer[slow]) > _TRANSFER_RISE * usual_transfer:
        found.transfer_seconds = _median(pace.transfer[slow]) - usual_transfer
    return found


def _straggler(pace: Pace, steady: Whole, baseline: Pace | None) -> Slowness | None:
    excess = pace.excess[:, steady]
    quick = float(np.quantile(pace.seconds[steady], 0.25))
    # With two ranks, half of all values are the late one's; so noise is judged step to step.
    noise = _median(np.abs(np.diff(excess, axis=1)).ravel())
    is_late = excess > max((MIN_EFFECT - 1) * quick, 4 * noise)
    counts = is_late.sum(axis=1)
    rows = np.flatnonzero(
        counts >= max(_MIN_SLOW_STEPS, _MIN_SLOW_SHARE * len(steady), counts.max() / 2)
    )
    if not 0 < len(rows) <= max(1, len(pace.ranks) // 2):
        return None
    lost = np.where(is_late, excess, 0).sum(axis=1)
    rows = rows[np.argsort(-lost[rows])]
    rows = rows[lost[rows] > 0.5 * lost[rows[0]]]
    slow = steady[is_late[rows[0]]]
    is_periodic = len(set(np.diff(slow).tolist())) == 1 and slow[1] - slow[0] >= _CHECKPOINT_PERIOD
    if (is_periodic and pace.ranks[rows[0]] == 0) or lost[rows].sum() < 0.6 * lost.sum():
        return None
    found = _against_healthy(pace, "straggler", slow, steady, baseline)
    found.rows, found.late_seconds = rows.tolist(), _median(pace.excess[rows[0], slow])
    found.usual_seconds = found.usual_seconds or max(found.slow_seconds - found.late_seconds, 1e-9)
    # Overlapping transfers add up to more than they cost.
    unexplained = found.slow_seconds - found.usual_seconds - found.late_seconds
    found.transfer_seconds = min(found.transfer_seconds, max(unexplained, 0))
    return found if found.slow_seconds >= (1 + (MIN_EFFECT - 1) / 2) * found.usual_seconds else None


def _slow_for_all(pace: Pace, steady: Whole, baseline: Pace | None) -> Slowness | None:
    if baseline and _median(pace.seconds[steady]) > MIN_EFFECT * _median(baseline.seconds):
        slow = steady
    else:
        baseline = None
        signal = next(
            (
                s
                for s in (pace.transfer, pace.seconds)
                if find_onset(np.nan_to_num(s[steady])) is not None
            ),
            None,
        )
        if signal is None:
            return None
        onset = find_onset(np.nan_to_num(signal[steady])) or 0
        later = steady[onset:]
        slow = later[signal[later] > MIN_EFFECT * _median(signal[steady[:onset]])]
    found = _against_healthy(pace, "transfer", slow, steady, baseline)
    rise = found.slow_seconds - found.usual_seconds
    if not found.usual_seconds or rise < (MIN_EFFECT - 1) * found.usual_seconds:
        return None
    if found.transfer_seconds > (0 if pace.is_transfer_measured else 0.6 * rise):
        return found
    found.kind = "all_ranks"  # healthy runs drift, so with no culprit only a large rise counts
    return found if baseline or rise > 0.75 * found.usual_seconds else None


def _longer_steps(pace: Pace, steady: Whole, baseline: Pace | None) -> Slowness | None:
    """All that a host's times can show: steps that became plainly longer, and stayed so."""
    seconds = pace.seconds[steady]
    if baseline and _median(seconds) > MIN_EFFECT * _median(baseline.seconds):
        return _against_healthy(pace, "all_ranks", steady, steady, baseline)
    if (onset := find_onset(seconds)) is None:
        return None
    usual, later = _median(seconds[:onset]), steady[onset:]
    is_slow = pace.seconds[later] > LASTING_EFFECT * usual
    if len(later) < _PLAIN_STEPS or is_slow.mean() < _PLAIN_SHARE:
        return None
    slow = later[is_slow]
    return Slowness("all_ranks", slow, usual, _median(pace.seconds[slow]), healthy=steady[:onset])


def _imbalance(pace: Pace, steady: Whole, baseline: Pace | None) -> Slowness | None:
    seconds = _median(pace.seconds[steady])
    if baseline:  # no slower than a good run, so any imbalance is by design
        return None
    if pace.compute is not None and pace.stages and len(set(pace.stages)) > 1:
        stages = np.array(pace.stages)
        loads = {s: _median(pace.compute[stages == s][:, steady].ravel()) for s in set(pace.stages)}
        heaviest = max(loads, key=loads.__getitem__)
        others = _median(np.array([load for stage, load in loads.items() if stage != heaviest]))
        if loads[heaviest] >= _STAGE_IMBALANCE * others > 0:
            late = loads[heaviest] - others
            return Slowness(
                "stages",
                steady,
                max(seconds - late, others),
                seconds,
                late,
                rows=np.flatnonzero(stages == heaviest).tolist(),
            )
    late = _median(np.nanmax(pace.excess[:, steady], axis=0))
    # Waits and gaps are noisier than measured compute.
    if late > (0.12 if pace.compute is not None else 0.3) * seconds:
        worst = int(np.nanargmax(np.nan_to_num(pace.excess[:, steady[0]])))
        return Slowness("uneven", steady, seconds - late, seconds, late, rows=[worst])
    return None
