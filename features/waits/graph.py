"""Who waits for whom, over every source of collectives."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal

from gpu_forensics.features.waits.overlap import settle_overlapped
from gpu_forensics.parsers.evidence.traces import Collective
from gpu_forensics.parsers.join.collectives import POINT_TO_POINT, UNNAMED_GROUP

_SIZES_MAY_DIFFER = ("all_to_all", "gather", "scatter", "coalesced", *POINT_TO_POINT)
_MAX_CHAIN = 8

Kind = Literal["absent", "mismatch", "stuck", "ahead", "all_entered"]


@dataclass
class Wait:
    """One operation that some members of a group cannot leave."""

    group: str
    seq: int
    waiters: dict[int, Collective]
    kind: Kind = "all_entered"
    on: set[int] = field(default_factory=set)  # the ranks that hold it up
    proof: dict[int, Collective] = field(default_factory=dict)  # where those ranks stood

    @property
    def example(self) -> Collective:
        innocent = (row for rank, row in self.waiters.items() if rank not in self.on)
        return next(innocent, next(iter(self.waiters.values())))


class WaitGraph:
    def __init__(self, rows: list[Collective], groups: dict[str, set[int]]) -> None:
        rows = settle_overlapped(rows, groups)
        self._members = groups
        self._by_group: defaultdict[str, defaultdict[int, list[Collective]]] = defaultdict(
            lambda: defaultdict(list)
        )
        self._rows = rows
        self.last_of: dict[int, Collective] = {}
        for row in rows:
            if row.op not in POINT_TO_POINT:  # these repeat, or have their own, sequence numbers
                self._by_group[row.group][row.rank].append(row)
            held = self.last_of.get(row.rank)
            if held is None or (row.time or 0) >= (held.time or 0):
                self.last_of[row.rank] = row
        self.waiting_in = _oldest_unfinished(rows)
        for rank, row in self.last_of.items():
            if row.done is None and row.op == "recv":
                self.waiting_in.setdefault(rank, row)
        self._infer_waiting()
        waiters: defaultdict[tuple[str, int | None], dict[int, Collective]] = defaultdict(dict)
        for rank, row in self.waiting_in.items():
            is_pair = row.op in POINT_TO_POINT and row.peer is not None  # a wait of its own
            waiters[row.group, rank if is_pair else None][rank] = row
        self.waits = [self._examine(group, own) for (group, _), own in waiters.items()]
        self._wait_of = {rank: wait for wait in self.waits for rank in wait.waiters}
        self._held_up_by: defaultdict[int, list[Wait]] = defaultdict(list)
        for wait in self.waits:
            for rank in wait.on if wait.kind == "absent" else ():
                self._held_up_by[rank].append(wait)

    def _infer_waiting(self) -> None:
        """Where a source shows only what was issued, those in front wait for those behind."""
        for members in self._by_group.values():
            last = {rank: max(rows, key=_seq) for rank, rows in members.items()}
            front = max(row.seq for row in last.values())
            unsure = {r: row for r, row in last.items() if row.seq == front and row.done is None}
            if unsure and (
                any(row.seq < front for row in last.values()) or self._minority(members, front)
            ):
                for rank, row in unsure.items():
                    self.waiting_in.setdefault(rank, row)

    def _examine(self, group: str, waiters: dict[int, Collective]) -> Wait:
        seq = Counter(row.seq for row in waiters.values()).most_common(1)[0][0]
        wait = Wait(group, seq, waiters)
        if group == UNNAMED_GROUP:  # perhaps several groups
            return wait
        if any(row.op in POINT_TO_POINT for row in waiters.values()):
            return self._examine_pairs(wait)
        rows = self._by_group[group]
        furthest = {rank: max(own, key=_seq) for rank, own in rows.items()}
        behind = {r: row for r, row in furthest.items() if row.seq < seq and r not in waiters}
        unheard = self._members.get(group, set()) - rows.keys()
        stuck = {rank: row for rank, row in waiters.items() if row.seq < seq}
        ahead = {rank: row for rank, row in waiters.items() if row.seq > seq}
        finished = [r for r, own in rows.items() if any(x.done and x.seq >= seq for x in own)]
        if odd := self._minority(rows, seq):
            wait.kind, wait.proof = "mismatch", odd
        elif stuck:
            wait.kind, wait.proof = "stuck", stuck
        elif len(finished) >= len(waiters):
            wait.kind, wait.proof = "stuck", waiters
        elif behind or unheard:
            wait.kind, wait.proof = "absent", behind
            wait.on |= unheard
            # Its own record has nothing of this group, and shows where it stood instead.
            wait.proof |= {
                r: self.last_of[r]
                for r in unheard
                if r in self.last_of and not self.last_of[r].quote.line
            }
        elif ahead:
            wait.kind, wait.proof = "ahead", ahead
        wait.on |= wait.proof.keys()
        return wait

    def _minority(self, rows: dict[int, list[Collective]], seq: int) -> dict[int, Collective]:
        """The members whose operation differs from most. With no majority, all of them."""
        issued = {
            rank: row for rank, own in rows.items() for row in own if row.seq == seq and row.op
        }
        for describe in (_operation, _size, _dtype):
            known = {rank: row for rank, row in issued.items() if describe(row)}
            counts = Counter(map(describe, known.values()))
            if len(counts) > 1:
                (usual, most), (_, second) = counts.most_common(2)
                if most == second:  # what sibling groups issued at this point, or this one before
                    group = next(iter(known.values())).group
                    alike = (r for r in self._rows if (r.seq == seq) != (r.group == group))
                    votes = Counter(value for value in map(describe, alike) if value in counts)
                    ranked = [*votes.most_common(2), (None, 0), (None, 0)]
                    usual = ranked[0][0] if ranked[0][1] > 2 * ranked[1][1] else None
                return {rank: row for rank, row in known.items() if describe(row) != usual}
        return {}

    def _examine_pairs(self, wait: Wait) -> Wait:
        """Send and receive have counters of their own, so only a named peer says anything."""
        for rank, row in wait.waiters.items():
            answer = self.waiting_in.get(row.peer) if row.peer is not None else None
            if row.peer is not None and not (
                answer and answer.peer == rank and answer.op != row.op
            ):
                wait.kind = "absent"
                wait.on.add(row.peer)
                wait.proof |= {row.peer: self.last_of[row.peer]} if row.peer in self.last_of else {}
        return wait

    def roots(self) -> dict[int, Wait]:
        """Ranks that others wait for and that wait for no one."""
        return {
            rank: max(
                waits,
                key=lambda wait: (rank in wait.proof, -(wait.example.time or 0), len(wait.waiters)),
            )
            for rank, waits in self._held_up_by.items()
            if rank not in self.waiting_in
        }

    def chain_from(self, start: Wait) -> list[Wait]:
        """The waits that spread from one, each held up by a rank that is in the one before."""
        chain, seen = [start], {id(start)}
        while len(chain) < _MAX_CHAIN:
            later = (wait for rank in chain[-1].waiters for wait in self._held_up_by.get(rank, ()))
            following = next((wait for wait in later if id(wait) not in seen), None)
            if following is None:
                break
            chain.append(following)
            seen.add(id(following))
        return chain

    def cycle(self) -> list[Wait]:
        """Waits that hold each other up: ranks issued collectives in different orders."""
        for start in self.waits:
            path: list[Wait] = []
            wait: Wait | None = start
            while wait and wait.kind == "absent" and len(path) <= 4 * _MAX_CHAIN:
                if any(wait is earlier for earlier in path):
                    return path[next(n for n, earlier in enumerate(path) if earlier is wait) :]
                path.append(wait)
                wait = next((self._wait_of[r] for r in sorted(wait.on) if r in self._wait_of), None)
        return []

    def held_up_by(self, rank: int) -> list[Wait]:
        return self._held_up_by.get(rank, [])

    def blocked_by(self, rank: int) -> int:
        return sum(len(wait.waiters) for wait in self.held_up_by(rank))


def _seq(row: Collective) -> int:
    return row.seq


def _oldest_unfinished(rows: list[Collective]) -> dict[int, Collective]:
    oldest: dict[int, Collective] = {}
    for row in rows:
        if row.done is False:
            held = oldest.get(row.rank)
            if held is None or _is_older(row, held):
                oldest[row.rank] = row
    return oldest


def _is_older(row: Collective, other: Collective) -> bool:
    if row.group == other.group and row.seq != other.seq:
        return row.seq < other.seq
    if row.time is not None and other.time is not None:
        return row.time < other.time
    return other.op is None and row.op is not None


def _operation(row: Collective) -> str | None:
    return row.op


def _size(row: Collective) -> str | None:
    return None if row.op in _SIZES_MAY_DIFFER else row.size


def _dtype(row: Collective) -> str | None:
    return None if row.op in _SIZES_MAY_DIFFER else row.dtype
