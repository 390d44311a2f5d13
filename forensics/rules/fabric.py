"""The switch, rail or NVLink domain that failures on several hosts have in common."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.order import CLOCK_SLACK
from gpu_forensics.features.topology import Group
from gpu_forensics.features.waits.complaints import Complaint, common_end, find_complaints
from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.parsers.evidence.node import Alarm, Quote
from gpu_forensics.parsers.text.hosts import fold_hosts
from gpu_forensics.rules.hypothesis import JOB, Hypothesis, Locus, Part, Proof, Symptom
from gpu_forensics.rules.relevance import is_cause

_NEARLY_ALL = 0.8
_ENOUGH_LINKS = 3
_TRAYS = 3  # a bad NVLink has two ends
_CAUSES = {"switch": "fabric.switch", "rail": "fabric.rail", "domain": "fabric.domain"}
_SHOWN = 4
_LIST_CHARS = 120


class _Hit(NamedTuple):
    """A host's own word that something of its failed."""

    host: str
    adapter: str | None
    quote: Quote
    time: float | None
    says: str


def fabric(launch: Launch, symptom: Symptom) -> Iterator[Hypothesis]:
    """Proposes what the failed hosts share and the healthy ones do not.

    Four hosts whose ports go down in one second, and that are the job's only hosts under leaf07,
    point at leaf07.
    """
    fault = symptom.seen.fault
    if fault == "gpu_nvlink":
        found = _domain(launch, symptom)
    elif fault in ("net_link", "slow_network", "node_down"):
        hits = _together(_in_log(launch, fault)), _together(_on_nodes(launch, symptom))
        hit = max(hits, key=lambda own: len({each.host for each in own}))
        found = _by_hosts(launch, symptom, hit) if hit else _by_links(launch, symptom)
    elif family_of(fault) == "hang":
        found = _by_hosts(launch, symptom, _together(_in_log(launch, "net_link")))
    else:
        return
    if found:
        yield symptom.caused_by(found)


def _in_log(launch: Launch, fault: str) -> list[_Hit]:
    """Other events of an adapter also follow a peer's failure. A port's own error does not."""
    events = (trouble.event for trouble in launch.timeline.troubles if trouble.fault == fault)
    return [
        _Hit(event.process.host, event.fields.get("nic"), event.quote, event.time, says)
        for event in events
        if event.process.host and (fault != "net_link" or "down" in event.fields)
        if (says := event.signature.says)
    ]


def _on_nodes(launch: Launch, symptom: Symptom) -> list[_Hit]:
    fault = symptom.seen.fault
    alarms = [
        sign.alarm
        for sign in launch.node.signs
        if sign.alarm.fault == fault and is_cause(launch, sign, symptom)
    ]
    return _strongest(alarms)


def _strongest(alarms: list[Alarm]) -> list[_Hit]:
    strongest = max((alarm.strength for alarm in alarms), default=0)
    return [
        _Hit(alarm.host, alarm.name, alarm.quote, alarm.last_time or alarm.time, alarm.says)
        for alarm in alarms
        if alarm.host and alarm.strength >= strongest - 0.05
    ]


def _together(hits: list[_Hit]) -> list[_Hit]:
    """The largest set that came at one time. Scrapes of different hosts lie minutes apart."""
    dated = sorted((hit for hit in hits if hit.time), key=lambda hit: hit.time or 0)
    bursts: list[list[_Hit]] = [[]]
    for hit in dated:
        if bursts[-1] and (hit.time or 0) - (bursts[-1][0].time or 0) > 2.5 * CLOCK_SLACK:
            bursts.append([])
        bursts[-1].append(hit)
    largest = max(bursts[::-1], key=lambda burst: len({hit.host for hit in burst}))
    return largest + [hit for hit in hits if not hit.time]


def _by_hosts(launch: Launch, symptom: Symptom, hits: list[_Hit]) -> Hypothesis | None:
    hosts = {hit.host for hit in hits}
    if len(hosts) < 2:
        return None
    fault = "net_link" if family_of(symptom.seen.fault) == "hang" else symptom.seen.fault
    adapters = {hit.adapter for hit in hits}
    rail = _rail(launch, adapters) if fault != "node_down" else None
    switch = _switch_of(launch, hits)
    # A leaf with all the job's hosts is no explanation of why only one adapter of each failed.
    is_idle_guess = switch and rail and not switch.adapters and not _healthy(launch, switch.hosts)
    what = {"net_link": "lost ports", "slow_network": "had ports slow down"}.get(fault, "went down")
    proofs = _proofs(hits)
    if switch and not is_idle_guess:
        detail = f"{_share(launch, switch, hosts)} {what} together: {_listed(hosts)}."
        detail += _rest(launch, switch)
        return _at_group(launch, symptom, fault, switch, proofs, detail)
    if rail:
        detail = f"{len(hosts)} hosts {what} together, each on {rail} alone: {_listed(hosts)}."
        return _at(symptom, fault, Part("rail", rail), proofs, detail)
    if fault == "node_down":
        return None
    return Hypothesis(
        "fabric",
        fault,
        JOB,
        {"fabric.shared": 1},
        f"{what} on {len(hosts)} hosts together",
        tuple(proofs),
        cause="fabric.unknown_switch",
        time=hits[0].time if symptom.seen.rule != "hardware" else symptom.seen.time,
        anomaly=symptom.seen.anomaly,
        detail=f"They are {_listed(hosts)}, and the files do not show what they share.",
    )


def _rail(launch: Launch, adapters: set[str | None]) -> str | None:
    """Where hosts have one adapter each, it is no rail."""
    name = next(iter(adapters)) if len(adapters) == 1 else None
    known = launch.node.adapters.names or launch.node.ports
    return name if name and len(known) != 1 else None


def _switch_of(launch: Launch, hits: list[_Hit]) -> Group | None:
    """The lowest switch with nearly all of the failed ports, most of whose hosts failed."""
    ports = {(hit.host, hit.adapter) for hit in hits}
    hosts = {host for host, _ in ports}
    for group in launch.topology.of_kind("switch"):
        if 2 * len(hosts & group.hosts) <= len(group.hosts):
            continue
        is_telling = group.is_leaf or _healthy(launch, group.hosts)
        if is_telling and sum(group.holds(*port) for port in ports) >= _NEARLY_ALL * len(ports):
            return group
    return None


def _by_links(launch: Launch, symptom: Symptom) -> Hypothesis | None:
    """With no word from any port. A set-up that never worked fails everywhere too."""
    complaints = find_complaints(launch.timeline, "link")
    links = {frozenset((c.reporter, c.peer)) - {None} for c in complaints if c.reporter}
    if symptom.seen.fault != "net_link" or len(links) < _ENOUGH_LINKS or common_end(complaints):
        return None
    proofs = _link_proofs(complaints)
    adapters = {launch.node.adapters.in_line(complaint.event) for complaint in complaints}
    rail = _rail(launch, adapters) if launch.timeline.course.last else None
    if switch := _switch_at_an_end(launch, links, rail):
        share = sum(not link.isdisjoint(switch.hosts) for link in links)
        detail = f"{share} of the {len(links)} failed links end under it, at no one host."
        return _at_group(launch, symptom, "net_link", switch, proofs, detail)
    if rail and len({complaint.reporter for complaint in complaints}) >= _ENOUGH_LINKS:
        detail = f"All {len(links)} failed links run through {rail}, and share no host."
        hits = [_Hit(c.reporter or "", rail, c.event.quote, None, "") for c in complaints]
        if (switch := _switch_of(launch, hits)) and switch.adapters:
            return _at_group(launch, symptom, "net_link", switch, proofs, detail)
        return _at(symptom, "net_link", Part("rail", rail), proofs, detail)
    if spine := _switch_between(launch, links):
        detail = f"All {len(links)} failed links cross it, and none within a leaf failed."
        return _at_group(launch, symptom, "net_link", spine, proofs, detail)
    return None


def _switch_at_an_end(
    launch: Launch, links: set[frozenset[str | None]], rail: str | None
) -> Group | None:
    """Of two switches that only each other's hosts complain of, either may be the bad one."""
    ends = Counter(host for link in links for host in link)
    fitting = [
        group
        for group in launch.topology.of_kind("switch")
        if sum(ends[host] for host in group.hosts) >= _NEARLY_ALL * len(links)
        and sum(host in ends for host in group.hosts) >= 2
        and _healthy(launch, group.hosts)
        and sum(any(group.holds(host, rail) for host in link) for link in links) == len(links)
    ]
    is_alone = all(fitting[0].hosts <= other.hosts for other in fitting[1:])
    is_local = fitting and (fitting[0].is_leaf or ends.keys() - fitting[0].hosts)
    return fitting[0] if is_local and is_alone else None


def _switch_between(launch: Launch, links: set[frozenset[str | None]]) -> Group | None:
    switches = launch.topology.of_kind("switch")
    leaf_of = {host: group for group in switches[::-1] for host in group.hosts}
    leaves = [{leaf_of.get(host or "") for host in link} for link in links]
    if not all(len(pair) == 2 and None not in pair for pair in leaves):
        return None
    crossed = {leaf for pair in leaves for leaf in pair if leaf}
    hosts = {host for leaf in crossed for host in leaf.hosts}
    above = [group for group in switches if hosts <= group.hosts]
    is_one = len(above) == 1 or (above and above[0].everyone != above[1].everyone)
    is_telling = len(crossed) > 2 and len(hosts) > len(crossed) and launch.timeline.course.last
    return above[0] if is_one and is_telling else None


def _domain(launch: Launch, symptom: Symptom) -> Hypothesis | None:
    """Where one tray has the fatal error, the others only echo it, and that tray is to blame."""
    # Any GPU of a tray is a witness, whether or not it could be joined to a rank.
    alarms = [
        sign.alarm
        for sign in launch.node.signs
        if sign.alarm.fault == "gpu_nvlink" and sign.timing == "at_failure"
        if sign.alarm.host in launch.rows.all_hosts
    ]
    recorded = _together(_on_nodes(launch, symptom) or _strongest(alarms))
    hits = recorded or _in_log(launch, "gpu_nvlink")
    hosts = {hit.host for hit in hits}
    if len(hosts) < _TRAYS:
        return None
    detail = f"{len(hosts)} hosts had NVLink errors together, and none stands out as the origin."
    for group in launch.topology.of_kind("domain"):
        if len(hosts & group.hosts) >= _NEARLY_ALL * len(hosts):
            detail += _rest(launch, group)
            found = _at_group(launch, symptom, "gpu_nvlink", group, _proofs(hits), detail)
            return replace(found, cause="fabric.nvlink_switch") if recorded else found
    return None


def _healthy(launch: Launch, hosts: set[str]) -> int:
    return len(launch.rows.all_hosts) - len(hosts)


def _share(launch: Launch, group: Group, hosts: set[str]) -> str:
    count = len(hosts & group.hosts)
    share = f"All {count}" if count == len(group.hosts) else f"{count} of the {len(group.hosts)}"
    return f"{'Both' if share == 'All 2' else share} hosts that the job had under it"


def _rest(launch: Launch, group: Group) -> str:
    others = _healthy(launch, group.hosts)
    return f" The job had {others} more elsewhere." if others else ""


def _listed(hosts: set[str]) -> str:
    listed = fold_hosts(sorted(hosts))
    return listed if len(listed) <= _LIST_CHARS else f"{min(hosts)} and others"


def _proofs(hits: list[_Hit]) -> list[Proof]:
    firsts = {hit.host: hit for hit in reversed(hits)}
    shown = [hit for hit in hits if firsts[hit.host] is hit][:_SHOWN]
    return [Proof(hit.quote, f"{hit.host} {hit.says}") for hit in shown]


def _link_proofs(complaints: list[Complaint]) -> list[Proof]:
    return _proofs(
        [
            _Hit(c.reporter, None, c.event.quote, c.event.time, c.event.signature.says)
            for c in complaints
            if c.reporter
        ]
    )


def _at_group(
    launch: Launch, symptom: Symptom, fault: str, group: Group, proofs: list[Proof], detail: str
) -> Hypothesis:
    is_avoidable = group.is_leaf or _healthy(launch, group.hosts)
    part = Part(group.kind, group.name, tuple(sorted(group.everyone)) if is_avoidable else ())
    placed = Proof(group.quote, f"what is plugged into {group.name}")
    return _at(symptom, fault, part, [*proofs[:2], placed, *proofs[2:]], detail)


def _at(symptom: Symptom, fault: str, part: Part, proofs: list[Proof], detail: str) -> Hypothesis:
    seen = symptom.seen
    verbs = {"slow_network": "was slowed by", "node_down": "lost its hosts under"}
    verb = verbs.get(fault, "lost its links through")
    name = "NVLink domain" if part.kind == "domain" else part.kind
    # The job's own line reads better than a counter.
    is_shown = seen.proofs[0].quote in {proof.quote for proof in proofs}
    lead = seen.proofs[:1] if seen.topic == "link_counter" and not is_shown else ()
    return Hypothesis(
        "fabric",
        fault,
        Locus("job", part=part),
        {"fabric.shared": 1},
        f"{verb} {name} {part.name}",
        (*lead, *proofs),
        cause="fabric.rack" if fault == "node_down" else _CAUSES[part.kind],
        time=None if fault == "node_down" else seen.time,  # a boot comes long after
        anomaly=seen.anomaly,
        detail=detail,
    )
