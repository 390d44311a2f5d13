"""Collectives that run beside the computation, as DDP's do."""

from collections import defaultdict
from dataclasses import replace

from gpu_forensics.parsers.evidence.traces import Collective
from gpu_forensics.parsers.join.collectives import POINT_TO_POINT


def settle_overlapped(rows: list[Collective], groups: dict[str, set[int]]) -> list[Collective]:
    """Count as finished what every GPU reached, where some GPU went on without waiting for it.

    DDP waits for all its buckets at once. When one GPU stops before the third, the first two look
    unfinished on every rank, but it is the third that holds them.
    """
    reached: defaultdict[str, dict[int, int]] = defaultdict(dict)
    unfinished: defaultdict[tuple[str, int], set[int]] = defaultdict(set)
    for row in rows:
        if row.is_reached and row.op not in POINT_TO_POINT:
            furthest = reached[row.group]
            furthest[row.rank] = max(row.seq, furthest.get(row.rank, 0))
            if row.done is False:
                unfinished[row.group, row.seq].add(row.rank)
    common = {
        group: min(furthest.values())
        for group, furthest in reached.items()
        if furthest.keys() >= groups.get(group, set())
    }
    settled = {
        (group, seq)
        for (group, seq), ranks in unfinished.items()
        if seq <= common.get(group, 0) and any(reached[group][r] > common[group] for r in ranks)
    }
    return [
        replace(row, done=True)
        if (row.group, row.seq) in settled and row.op not in POINT_TO_POINT
        else row
        for row in rows
    ]
