"""The job's GPUs, host by host, with the part that each played."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from gpu_forensics.features.topology import Group
from gpu_forensics.parsers.evidence.faults import ACCUSING_BLAMES
from gpu_forensics.parsers.evidence.rows import Process
from gpu_forensics.reasoning.judging import Judged
from gpu_forensics.rules.phrases import describe_process
from gpu_forensics.verdict import Verdict

ROLES = {
    "accused": "accused",
    "lead": "lead",
    "victim": "victim: it waited, or lost a peer",
    "quiet": "no sign",
}
_KINDS = {"switch": "Switch", "domain": "NVLink domain"}
_ALL_UP_TO, _SHOWN_OF_MANY = 48, 12  # hosts
_IN_A_ROW = 16
_OVERVIEW_CELLS = 4096


class Cell(NamedTuple):
    label: str
    role: str
    score: float
    title: str


class Host(NamedTuple):
    name: str
    cells: list[Cell]

    @property
    def worst(self) -> Cell:
        return min(self.cells, key=_gravity)


class Shelf(NamedTuple):
    """The hosts of one switch or NVLink domain."""

    title: str  # empty with no topology
    is_blamed: bool
    hosts: list[Host]


@dataclass
class GpuMap:
    shelves: list[Shelf]
    counts: dict[str, int]
    left_out: int
    overview: list[Cell]  # every host, where not all are shown
    hosts_in_a_cell: int


def gpu_map(judged: Judged, verdict: Verdict) -> GpuMap | None:
    launch = judged.launch
    victims = {process.rank for process in launch.timeline.echoes_of} | launch.waiters
    scores = _scores(judged, verdict)
    rows: defaultdict[str | None, list[Process]] = defaultdict(list)
    # Beside ranks, a GPU with no rank is most likely one of theirs that could not be joined.
    taken = {process.host for process in launch.rows.ranks.values()}
    unranked = [
        p
        for p in launch.node.gpu_candidates
        if p in scores or not (None in taken or p.host in taken or (taken and not p.host))
    ]
    for process in (*launch.rows.ranks.values(), *unranked):
        rows[process.host].append(process)
    for name in sorted(
        {*verdict.job.hosts, *(s.host for s in verdict.suspects if s.host)} - rows.keys()
    ):
        if name in scores or None not in taken:
            rows[name].append(launch.host(name))

    def cell(process: Process) -> Cell:
        other = "victim" if process.rank is not None and process.rank in victims else "quiet"
        role, score = scores.get(process) or scores.get(process.host) or (other, 0)
        label = process.rank if process.rank is not None else process.gpu.index
        shown = "" if label is None else f"{'g' if process.rank is None else ''}{label}"
        return Cell(
            shown,
            role,
            score,
            f"{describe_process(process)}: {role}{f' {score:.2f}' if score else ''}",
        )

    hosts = [
        Host(name or "host not known", list(map(cell, row)))
        for name, own in rows.items()
        for row in (own[start : start + _IN_A_ROW] for start in range(0, len(own), _IN_A_ROW))
    ]
    counts = Counter(cell.role for host in hosts for cell in host.cells)
    if counts.total() < 2:
        return None
    ordered = {role: counts[role] for role in ROLES if counts[role]}
    if len(hosts) <= _ALL_UP_TO:
        return GpuMap(_shelves(judged, hosts), ordered, 0, [], 1)
    blamed = set(judged.best.locus.part.hosts) if judged.best.locus.part else set()
    shown = sorted(hosts, key=lambda host: (host.name not in blamed, _gravity(host.worst)))
    shown = shown[:_SHOWN_OF_MANY]
    each = -(-len(hosts) // _OVERVIEW_CELLS)
    worst = (
        min(hosts[n : n + each], key=lambda h: _gravity(h.worst))
        for n in range(0, len(hosts), each)
    )
    overview = [host.worst._replace(title=host.name) for host in worst]
    return GpuMap(_shelves(judged, shown), ordered, len(hosts) - len(shown), overview, each)


def _shelves(judged: Judged, hosts: list[Host]) -> list[Shelf]:
    """A host is on many switches. It stands under the blamed one, or else its lowest."""
    topology, part = judged.launch.topology, judged.best.locus.part
    kind = "domain" if part and part.kind == "domain" else "switch"
    groups = topology.of_kind(kind) or topology.groups
    blamed = [group for group in groups if part and group.name == part.name]
    group_of = {host: group for group in (*groups[::-1], *blamed) for host in group.hosts}
    shelves: dict[Group | None, list[Host]] = {group: [] for group in blamed}
    for host in hosts:
        shelves.setdefault(group_of.get(host.name), []).append(host)
    rest = "Not in the topology" if groups else ""
    return [
        Shelf(f"{_KINDS[group.kind]} {group.name}" if group else rest, group in blamed, own)
        for group, own in shelves.items()
    ]


def _gravity(cell: Cell) -> tuple[int, float]:
    return list(ROLES).index(cell.role), -cell.score


def _scores(judged: Judged, verdict: Verdict) -> dict[Process | str | None, tuple[str, float]]:
    """By process, or by name for a whole host."""
    ranks, best = judged.launch.rows.ranks, judged.best
    scores: dict[Process | str | None, tuple[str, float]] = {}
    for suspect in verdict.suspects:
        if suspect.rank is not None and suspect.rank in ranks:
            scores[ranks[suspect.rank]] = "lead", suspect.score
        elif suspect.host and not suspect.gpu:
            scores[suspect.host] = "lead", suspect.score
    for process in best.suspects if best.blame not in ("job", "nobody") else ():
        key = process.host if process.shared and process.host else process
        if best.blame in ACCUSING_BLAMES:
            scores[key] = "accused", verdict.confidence
        else:
            scores.setdefault(key, ("lead", verdict.confidence / (1 + len(best.suspects))))
    return scores
