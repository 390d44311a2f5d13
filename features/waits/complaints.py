"""Network errors as pairs of hosts: who complained, and about whom."""

from collections import Counter
from dataclasses import dataclass

from gpu_forensics.features.logs.timeline import Timeline
from gpu_forensics.parsers.evidence.rows import Event
from gpu_forensics.parsers.text.hosts import is_address, is_loopback, short_host


@dataclass(slots=True)
class Complaint:
    event: Event
    reporter: str | None
    peer: str | None  # a host name, or an address that nothing resolves


def find_complaints(timeline: Timeline, *topics: str) -> list[Complaint]:
    known = timeline.rows.host_of_address
    complaints = []
    for event in timeline.echoes_about(*topics):
        peer = short_host(event.fields["peer"]) if "peer" in event.fields else None
        reporter = event.process.host
        peer = reporter if peer and is_loopback(peer) else known.get(peer or "", peer)
        complaints.append(Complaint(event, reporter, peer))
    _name_the_common_address(complaints)
    return complaints


def _name_the_common_address(complaints: list[Complaint]) -> None:
    """An address that all complainers name but one is that one's own."""
    reporters = {complaint.reporter for complaint in complaints if complaint.reporter}
    pairs = {
        (c.reporter, c.peer) for c in complaints if c.reporter and c.peer and is_address(c.peer)
    }
    for address, count in Counter(peer for _, peer in pairs).most_common(1):
        others = reporters - {reporter for reporter, peer in pairs if peer == address}
        if count > 1 and len(others) == 1:
            for complaint in complaints:
                complaint.peer = min(others) if complaint.peer == address else complaint.peer


def failed_links(complaints: list[Complaint]) -> list[tuple[str, str]]:
    """In the order of their first complaints, so that ties fall alike in every run."""
    links = (
        (min(c.reporter, c.peer), max(c.reporter, c.peer))
        for c in complaints
        if c.reporter and c.peer not in (None, c.reporter) and c.peer
    )
    return list(dict.fromkeys(links))


def common_end(complaints: list[Complaint]) -> str | None:
    """The one host that stands at an end of nearly every failed link."""
    links = failed_links(complaints)
    ends = Counter(host for link in links for host in link).most_common(2)
    if len(links) < 2 or ends[0][1] == ends[1][1] or ends[0][1] < 0.75 * len(links):
        return None
    return ends[0][0]
