"""Process groups: their members, and the sequence numbers of their operations."""

from __future__ import annotations

import itertools
import weakref
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from probe_lite.journal.journal import Journal


def as_ranges(ranks: list[int]) -> list[list[int]]:
    """Ranks as ascending [start, stop, step] runs, in their given order."""
    runs: list[range] = []
    for rank in ranks:
        last = runs[-1] if runs else None
        if last and rank > last[-1] and (len(last) == 1 or rank - last[-1] == last.step):
            runs[-1] = range(last.start, rank + 1, rank - last[-1])
        else:
            runs.append(range(rank, rank + 1))
    return [[run.start, run.stop, run.step] for run in runs]


class Group:
    def __init__(self, position: int, ranks: list[int]) -> None:
        self.position, self.ranks = position, ranks
        self.collectives = itertools.count(1)
        self.transfers: dict[tuple[str, int], Iterator[int]] = defaultdict(
            lambda: itertools.count(1)
        )


class Groups:
    """Finds the `Group` of a c10d process group, without keeping the latter alive."""

    def __init__(self, journal: Journal, dist: Any) -> None:
        self._journal, self._dist = journal, dist
        self._known: weakref.WeakKeyDictionary[Any, Group] = weakref.WeakKeyDictionary()
        self._by_position: dict[int, Group] = {}

    def of(self, process_group: Any) -> Group:
        return self._known.get(process_group) or self._add(process_group)

    def discover(self) -> None:
        """Publish unused groups too: a rank that never enters one is still its member."""
        for process_group in list(self._dist.distributed_c10d._world.pg_group_ranks):
            self.of(process_group)

    def _add(self, process_group: Any) -> Group:
        ranks = self._dist.get_process_group_ranks(process_group)
        entry = {"name": process_group.group_name, "ranks": as_ranges(ranks)}
        position = self._journal.position("groups", entry)
        # A group made again under its old name counts on, so that trace ids stay unique.
        group = self._by_position.setdefault(position, Group(position, ranks))
        self._known[process_group] = group
        return group
