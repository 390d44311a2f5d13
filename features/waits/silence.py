"""Ranks that said nothing while the others complained, and whether they could have been heard."""

from collections import defaultdict
from itertools import groupby

from gpu_forensics.features.logs.timeline import Timeline

_SMALLEST_NODE = 4  # a shorter run of unheard ranks cannot be a node whose log is missing


def captured_ranks(timeline: Timeline) -> set[int]:
    """Ranks whose complaints, had they made any, would be in the files."""
    rows = timeline.rows
    if timeline.facts("lines_dropped"):
        return set()
    heard = {rank for rank, process in rows.ranks.items() if process.heard}
    in_file: defaultdict[str, set[int]] = defaultdict(set)
    for event in timeline.echoes:
        if event.process.rank is not None:
            in_file[event.file].add(event.process.rank)
    if all(len(ranks) < 2 for ranks in in_file.values()) and len(in_file) != 1:
        return heard
    reported = {e.process.rank for e in rows.events if e.process.rank is not None}
    hosts = {rows.ranks[rank].host for rank in heard} - {None}
    holds_all_nodes = len(in_file) == 1 and (len(hosts) > 1 or len(heard) > 8)
    captured = heard | reported
    for is_known, run in groupby(rows.ranks, key=heard.__contains__):
        ranks = list(run)
        if not is_known and (holds_all_nodes or len(ranks) < _SMALLEST_NODE):
            captured.update(ranks)
    return captured
