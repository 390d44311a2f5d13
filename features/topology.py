"""The switches and NVLink domains that a job's hosts are on."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from gpu_forensics.features.logs.timeline import Timeline
from gpu_forensics.parsers.evidence.node import HostGroup, Quote

_TIERS = 8  # more than any tree has, and an end to a loop in the file


@dataclass(eq=False)
class Group:
    kind: Literal["switch", "domain"]
    name: str
    quote: Quote
    everyone: set[str] = field(default_factory=set)  # whether the job ran there or not
    hosts: set[str] = field(default_factory=set)  # the job's
    adapters: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    is_leaf: bool = True

    def holds(self, host: str | None, adapter: str | None = None) -> bool:
        """A description such as HCA-1 cannot be compared with a driver's name for the adapter."""
        named = {a for a in self.adapters.get(host or "", ()) if not a.startswith("HCA-")}
        return host in self.hosts and (adapter is None or not named or adapter in named)


class Topology:
    def __init__(self, rows: list[HostGroup], timeline: Timeline) -> None:
        self._hosts = timeline.rows.all_hosts
        self._aliases = {host.lower(): host for host in self._hosts}
        self._aliases |= timeline.rows.host_of_address
        groups = self._gather(rows)
        if not any(group.kind == "domain" and group.hosts for group in groups):
            groups += self._gather(_nccl_domains(timeline))
        # The smallest first, so that a leaf comes before the spine above it.
        self.groups = sorted((g for g in groups if g.hosts), key=lambda g: len(g.everyone))
        placed = {host for group in self.groups for host in group.hosts}
        self.unplaced = sorted(self._hosts - placed) if rows else []

    def of_kind(self, kind: str) -> list[Group]:
        return [group for group in self.groups if group.kind == kind]

    def _gather(self, rows: list[HostGroup]) -> list[Group]:
        groups: dict[tuple[str, str], Group] = {}
        below: defaultdict[Group, set[str]] = defaultdict(set)
        for row in rows:
            group = groups.setdefault((row.kind, row.name), Group(row.kind, row.name, row.quote))
            hosts = [self._aliases.get(host.lower(), host) for host in row.hosts]
            if self._hosts.isdisjoint(group.everyone) and not self._hosts.isdisjoint(hosts):
                group.quote = row.quote
            group.everyone.update(hosts)
            for host in hosts if row.adapter else ():
                group.adapters[host].add(row.adapter or "")
            if row.switches:
                below[group].update(row.switches)
        for _ in range(_TIERS if below else 0):
            for group, names in below.items():
                lower = (groups[key] for name in names if (key := ("switch", name)) in groups)
                group.everyone.update(*(each.everyone for each in lower if each is not group))
        for group in groups.values():
            group.hosts, group.is_leaf = group.everyone & self._hosts, group not in below
        return list(groups.values())


def _nccl_domains(timeline: Timeline) -> list[HostGroup]:
    """A clique's id is unique only within its cluster."""
    return [
        HostGroup(event.quote, "domain", "{value}/{clique}".format_map(event.fields), [host])
        for event in timeline.facts("nvlink_domain")
        if (host := event.process.host)
    ]
