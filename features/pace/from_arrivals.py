"""Pace from each rank's own record of when it entered collectives.

A rank that arrives late may only have been waiting in another group. So what is compared is the
gap before each operation: the time since the rank was last released by anyone.
"""

from collections import Counter

import numpy as np

from gpu_forensics.features.pace.pace import Operations, Pace, numbered, totals, within
from gpu_forensics.features.pace.queued import even_out
from gpu_forensics.features.pace.transfers import add_transfers
from gpu_forensics.parsers.evidence.node import Floats, Quote
from gpu_forensics.parsers.evidence.traces import Whole
from gpu_forensics.parsers.join.collectives import POINT_TO_POINT

_MIN_STEPS = 6
_MAX_STEPS = 2000


def pace_from_arrivals(ops: Operations, is_host_timed: bool = False) -> Pace | None:
    is_mark = ops.where_op(lambda name: name == "step" or name.startswith("phase:"))
    rows = np.flatnonzero(~is_mark & (ops.start > 0))
    if not len(rows):
        return None
    ranks, who = np.unique(ops.rank[rows], return_inverse=True)
    is_collective = ~ops.where_op(lambda name: name in POINT_TO_POINT)[rows]
    # A send or receive is given a key of its own, so it is compared with nothing.
    key = numbered(ops.group.codes[rows], ops.seq[rows], np.where(is_collective, -1, rows))
    start, duration = ops.start[rows], ops.duration[rows]
    enough = 0 if all(source.is_on_device for source in ops.sources) else 0.5
    is_measured = (
        np.isfinite(duration[is_collective]).mean() > enough if is_collective.any() else False
    )
    is_queued = is_host_timed or any(source.is_start_queued for source in ops.sources)
    if not is_measured:
        start = start - _clock_offsets(key, who, start)[who]
    end = np.where(
        np.isnan(duration), start if is_measured else within(key, start, 1), start + duration
    )
    gap = _gaps(who, start, end)
    counted = np.nanmax(ops.step[rows], initial=0) >= _MIN_STEPS
    steps, step, seconds = (
        _counted_steps(ops, rows, who) if counted else _inferred_steps(ops, rows, key, start)
    )
    if len(steps) < _MIN_STEPS:
        return None
    kept = (step >= 0) & is_collective
    shape = len(ranks), len(steps)

    def cite(row: int, _column: int) -> Quote:
        return ops.quote(int(rows[np.argmax(who == row)]))

    if is_host_timed:
        excess = np.full(shape, np.nan)
    elif is_queued:
        waited = totals(who[kept], step[kept], duration[kept], shape)
        untimed = totals(who[kept], step[kept], np.isnan(duration[kept]).astype(float), shape)
        excess = _waited_less(np.where(untimed > 0, np.nan, waited), _roles(ops, rows, who))
    else:
        role = numbered(key, _roles(ops, rows, who)[who])
        beyond = np.where(np.bincount(role)[role] > 1, gap - within(role, gap, 0.5), np.nan)
        excess = totals(who[kept], step[kept], beyond[kept], shape)
    pace = Pace(
        [int(r) for r in ranks],
        steps,
        even_out(seconds) if is_queued else seconds,
        excess,
        np.zeros(shape[1]),
        cite,
        bool(is_measured) and not is_host_timed,
        bool(counted),
        is_host_timed=is_host_timed,
    )
    if is_host_timed:
        return pace
    if is_measured:
        add_transfers(
            pace,
            ops,
            rows[kept],
            who[kept],
            step[kept],
            within(key, duration, 0)[kept],
            np.bincount(key)[key][kept],
        )
    else:  # the time until the next operation holds the transfer, above all after a large one
        after_large = np.roll(ops.size[rows] >= 0.5 * np.nanmax(ops.size[rows]), 1) & kept
        pace.transfer = np.nanmedian(
            totals(who[after_large], step[after_large], gap[after_large], shape), axis=0
        )
    return pace


def _waited_less(waited: Floats, roles: Whole) -> Floats:
    """With durations but no arrivals, the late rank is the one that waits least in all groups."""
    excess = np.full(waited.shape, np.nan)
    for peers in (roles == role for role in np.unique(roles)):
        excess[peers] = np.nanquantile(waited[peers], 0.5, axis=0, method="higher") - waited[peers]
    return excess


def _clock_offsets(key: Whole, who: Whole, start: Floats) -> Floats:
    """A skewed clock makes a rank late for everything; slow work only for some operations."""
    offsets = np.zeros(who.max() + 1)
    for _ in range(3):
        corrected = start - offsets[who]
        lateness = corrected - within(key, corrected, 0.5)
        low, high = within(who, lateness, 0.15), within(who, lateness, 0.85)
        shift = np.zeros_like(offsets)
        shift[who] = np.where(low > 0, low, np.minimum(high, 0))
        offsets += shift
    return offsets


def _gaps(who: Whole, start: Floats, end: Floats) -> Floats:
    gap = np.full(len(start), np.nan)
    order = np.argsort(who, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(who[order])) + 1):
        moments = np.sort(np.concatenate((start[own], end[own])))
        before = np.searchsorted(moments, start[own]) - 1
        gap[own] = np.where(before >= 0, start[own] - moments[before], np.nan)
    return gap


def _roles(ops: Operations, rows: Whole, who: Whole) -> Whole:
    """Pipeline stages issue different mixes of operations, and may differ in speed by design."""
    kind = numbered(ops.op.codes[rows], np.round(np.log2(np.nan_to_num(ops.size[rows]) + 1) / 4))
    counts = np.nan_to_num(totals(who, kind, np.ones(len(rows)), (who.max() + 1, kind.max() + 1)))
    shares = counts / counts.sum(axis=1, keepdims=True)
    role = np.full(len(shares), -1)
    for number in range(64):
        if (role < 0).any():
            is_alike = np.abs(shares - shares[np.argmax(role < 0)]).sum(axis=1) < 0.08
            role[(role < 0) & is_alike] = number
    return role


def _counted_steps(ops: Operations, rows: Whole, who: Whole) -> tuple[list[int], Whole, Floats]:
    marks = np.flatnonzero(ops.where_op(lambda name: name == "step") & np.isfinite(ops.duration))
    paused = ops.step[
        ops.where_op(
            lambda name: (
                name.startswith("phase:")
                and any(w in name for w in ("check", "save", "eval", "valid"))
            )
        )
    ]
    steps = np.setdiff1d(ops.step[marks], paused)[-_MAX_STEPS:]
    marks = marks[np.isin(ops.step[marks], steps)]
    column = np.searchsorted(steps, ops.step[marks])
    seconds = np.zeros(len(steps))
    seconds[column] = within(column, ops.duration[marks], 0.5) if len(marks) else 0
    step = np.where(np.isin(ops.step[rows], steps), np.searchsorted(steps, ops.step[rows]), -1)
    return [int(number) for number in steps], step, seconds


def _inferred_steps(
    ops: Operations, rows: Whole, key: Whole, start: Floats
) -> tuple[list[int], Whole, Floats]:
    """The rarest operation that recurs throughout one rank's record marks its steps."""
    own = np.flatnonzero(ops.rank[rows] == ops.rank[rows[0]])
    kind = numbered(ops.group.codes[rows][own], ops.op.codes[rows][own], ops.size[rows][own])
    counts = Counter(kind.tolist())
    enough = max(_MIN_STEPS + 1, max(counts.values()) // 200)
    regular = [
        k
        for k, n in counts.items()
        if n >= enough and np.ptp(np.flatnonzero(kind == k)) > 0.7 * len(own)
    ]
    if not regular:
        return [], np.zeros(0, np.int64), np.zeros(0)
    usual = Counter(
        counts[k] for k in regular if counts[k] < 3 * min(counts[k] for k in regular)
    ).most_common(1)[0][0]
    anchor = next(k for k in regular if counts[k] == usual)
    released = within(key, start, 1)  # when the last member arrived
    bounds = np.sort(released[own[kind == anchor]])[-_MAX_STEPS:]
    step = np.searchsorted(bounds, released) - 1
    step[step >= len(bounds) - 1] = -1
    return list(range(1, len(bounds))), step, np.diff(bounds)
