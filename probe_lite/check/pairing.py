"""Who meets whom. Every rank works out the same schedule from the list of hosts."""

from __future__ import annotations

from collections import Counter

PEERS = 3  # a rank that is slow with three different peers is itself the slow end


def schedule(hosts: list[str]) -> list[dict[int, int]]:
    """For each round, each rank's peer. A rank that sits a round out is absent from it."""
    met: list[set[int]] = [set() for _ in hosts]
    crossings: Counter[frozenset[str]] = Counter()
    wanted = min(PEERS, len(hosts) - 1)
    rounds = []
    while needy := [rank for rank, peers in enumerate(met) if len(peers) < wanted]:
        rounds.append(_round(needy, hosts, met, crossings))
    return rounds


def _round(
    needy: list[int], hosts: list[str], met: list[set[int]], crossings: Counter[frozenset[str]]
) -> dict[int, int]:
    free: dict[str, list[int]] = {}
    for rank in sorted(range(len(hosts)), key=lambda rank: len(met[rank])):
        free.setdefault(hosts[rank], []).append(rank)
    choosers = set(needy)
    pairs: dict[int, int] = {}
    while free:
        # The fullest hosts go first, or the last one's ranks would be left with each other.
        host = max(free, key=lambda host: len(free[host]))
        rank = free[host][0]
        # One that has met enough peers plays again only for one that has not.
        among = None if rank in choosers else choosers
        peer = _choose(rank, hosts, met[rank], free, crossings, among)
        for taken in [rank] if peer is None else [rank, peer]:
            free[hosts[taken]].remove(taken)
            if not free[hosts[taken]]:
                del free[hosts[taken]]
        if peer is not None:
            pairs[rank], pairs[peer] = peer, rank
            met[rank].add(peer)
            met[peer].add(rank)
            crossings[frozenset((host, hosts[peer]))] += 1
    return pairs


def _choose(
    rank: int,
    hosts: list[str],
    met: set[int],
    free: dict[str, list[int]],
    crossings: Counter[frozenset[str]],
    among: set[int] | None,
) -> int | None:
    """A new peer: on another host, on one this rank has not met, over a path seldom tried."""
    home, visited = hosts[rank], {hosts[peer] for peer in met}

    def preference(host: str) -> tuple[bool, bool, int, int]:
        return host == home, host in visited, -len(free[host]), crossings[frozenset((home, host))]

    candidates = (peer for host in sorted(free, key=preference) for peer in free[host])
    new = (peer for peer in candidates if peer != rank and peer not in met)
    return next((peer for peer in new if among is None or peer in among), None)
