"""Deducing a process's rank and host from everything that is claimed about any of them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

from gpu_forensics.parsers.join.places import Claim, Place

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value", bound=Hashable)

_MOST_ON_A_NODE = 256
_NOWHERE = Place("?")  # of a rank that wrote no line


class Agreed(Generic[Key, Value]):
    """A mapping that answers only where all claims agree."""

    def __init__(self) -> None:
        self._values: dict[Key, Value | None] = {}

    def add(self, key: Key, value: Value | None) -> None:
        if value is not None and self._values.setdefault(key, value) != value:
            self._values[key] = None

    def get(self, key: Key) -> Value | None:
        return self._values.get(key)

    def either(self, first: Key, second: Key) -> Value | None:
        value = self._values.get(first)
        return self._values.get(second) if value is None else value

    def is_disputed(self, key: Key) -> bool:
        return self._values.get(key, key) is None


class Directory:
    def __init__(self, claims: Iterable[Claim], agents: int, world: int | None) -> None:
        """`agents`: how many launchers were seen, each starting several processes on a node."""
        has_agents = agents > 0
        self._claims = list(dict.fromkeys(claims))
        self._world = world
        self._host_of_place: Agreed[Place, str] = Agreed()
        self._rank_of_pid: Agreed[tuple[Hashable, int], int] = Agreed()
        self._local_of_pid: Agreed[tuple[Hashable, int], int] = Agreed()
        self._host_of_pid: Agreed[int, str] = Agreed()
        self._first_rank: Agreed[Hashable, int] = Agreed()
        self._host_of_rank: Agreed[int, str] = Agreed()
        self._rank_of_place: dict[Place, int] = {}
        self._tasks_are_ranks = self._are_tasks_ranks(has_agents)
        self._places = {claim.place for claim in self._claims}
        self._has_local_ranks = any(claim.local_rank is not None for claim in self._claims)
        # What is known of any other pid would never be asked for.
        self._open_pids = {c.pid for c in self._claims if c.pid and not self._is_whole(c)}
        for claim in self._claims:
            self._host_of_place.add(claim.place, claim.host)
            if claim.pid and claim.pid in self._open_pids:
                self._host_of_pid.add(claim.pid, claim.host)
        self._hosts = {claim.host for claim in self._claims if claim.host}
        self._single_node = agents < 2 and self._is_single_node()
        self._place_hosts = {place: self._place_host(place) for place in (*self._places, _NOWHERE)}
        self._find_rank_files(has_agents)
        self._learn_all()
        if self._has_local_ranks:
            self._fill_nodes()

    def complete(self, claim: Claim) -> Claim:
        """Fills in one of the claims that the directory was made from."""
        if self._is_whole(claim):
            return claim
        place, rank, local, host, pid = claim
        host = host or self._place_hosts[place] or (self._host_of_pid.get(pid) if pid else None)
        if local is None and self._has_local_ranks and pid:
            local = self._local_of_pid.either((host, pid), (place, pid))
        if rank is None and pid:
            rank = self._rank_of_pid.either((host, pid), (place, pid))
        if rank is None and self._tasks_are_ranks:
            rank = place.task
        if rank is None:
            rank = self._rank_of_place.get(place)
        if rank is None and local is not None:
            first = self._first_rank.either(host, self._node(place))
            rank = local if self._single_node else None if first is None else first + local
        if rank is not None:
            host = host or self._host_of_rank.get(rank)
        return Claim(place, rank, local, host, pid)

    def _is_whole(self, claim: Claim) -> bool:
        _, rank, local, host, pid = claim
        lacks_local = local is None and self._has_local_ranks
        return bool(host) and rank is not None and not (pid and lacks_local)

    def _learn_all(self) -> None:
        """In two rounds, of which the second uses what the first one joined."""
        learnt = []
        for claim in self._claims:
            learnt.append(self.complete(claim))
            self._learn(learnt[-1])
        for claim, before in zip(self._claims, learnt, strict=True):
            if before is not claim and (now := self.complete(claim)) != before:
                self._learn(now)

    def _learn(self, claim: Claim) -> None:
        place, rank, local, host, pid = claim
        if rank is not None:
            self._host_of_rank.add(rank, host)
        pid = pid if pid in self._open_pids else None
        if not pid and local is None:
            return
        for node in (host, place) if host else (place,):
            if pid:
                self._rank_of_pid.add((node, pid), rank)
            if pid and local is not None:
                self._local_of_pid.add((node, pid), local)
            if rank is not None and local is not None and rank >= local:
                self._first_rank.add(node, rank - local)

    def _node(self, place: Place) -> Place | None:
        """The place, unless it may hold several nodes."""
        return place if self._is_narrow(place) else None

    def _is_narrow(self, place: Place) -> bool:
        if not place.file or place.file.endswith("/"):
            return True
        return not self._host_of_place.is_disputed(place) and self._is_one_of_many(place)

    def _is_one_of_many(self, place: Place) -> bool:
        return len(self._hosts) > 1 and len(self._places) > 1

    def _place_host(self, place: Place) -> str | None:
        if self._single_node and len(self._hosts) == 1:
            return next(iter(self._hosts))
        host = self._host_of_place.get(place) if self._is_narrow(place) else None
        return host or place.label

    def _are_tasks_ranks(self, has_agents: bool) -> bool:
        tasked = [claim for claim in self._claims if claim.place.task is not None]
        ranked = [claim for claim in tasked if claim.rank is not None]
        if any(claim.rank != claim.place.task for claim in ranked):
            return False
        return any(claim.rank for claim in ranked) or not has_agents

    def _is_single_node(self) -> bool:
        """Whether local ranks are global ones."""
        nodes = {place for place in self._places if not place.file or place.file.endswith("/")}
        if len(self._hosts) > 1 or (len(nodes) > 1 and not self._tasks_are_ranks):
            return False
        placed = [c for c in self._claims if c.rank is not None and c.local_rank is not None]
        if any(claim.rank != claim.local_rank for claim in placed):
            return False
        locals_seen = {c.local_rank for c in self._claims if c.local_rank is not None}
        pids = {claim.pid for claim in self._claims if claim.pid}
        top = max((claim.rank or 0 for claim in self._claims), default=0)
        size = max(self._world or 0, top + 1)
        return size <= max(len(pids), max(locals_seen, default=-1) + 1) or (
            size <= 8 and not self._world and bool(locals_seen)
        )

    def _find_rank_files(self, has_agents: bool) -> None:
        """Files that each hold one rank, whatever they are called."""
        ranks: defaultdict[Place, set[int]] = defaultdict(set)
        pids: defaultdict[Place, set[int]] = defaultdict(set)
        for claim in self._claims:
            if not claim.place.file:
                continue
            if claim.rank is not None:
                ranks[claim.place].add(claim.rank)
            if claim.pid:
                pids[claim.place].add(claim.pid)
        single = {
            place: min(own)
            for place, own in ranks.items()
            if len(own) == 1 and len(pids[place]) < 2 - has_agents
        }
        if len(set(single.values())) > 1:
            self._rank_of_place = single

    def _fill_nodes(self) -> None:
        """Launchers number a node's ranks in one run, from its local rank 0."""
        known = [self.complete(claim) for claim in self._claims]
        per_node = min(
            max((claim.local_rank or 0 for claim in known), default=0) + 1, _MOST_ON_A_NODE
        )
        spans: defaultdict[str, set[int]] = defaultdict(set)
        for claim in known:
            if claim.host and claim.rank is not None and claim.local_rank is not None:
                spans[claim.host].add(claim.rank - claim.local_rank)
        for host, firsts in spans.items():
            if len(firsts) == 1:
                for rank in range(min(firsts), min(firsts) + per_node):
                    if rank >= 0 and self._host_of_rank.get(rank) is None:
                        self._host_of_rank.add(rank, host)

    def host_of_rank(self, rank: int) -> str | None:
        return self._place_hosts[_NOWHERE] or self._host_of_rank.get(rank)
