"""Conditions on whom a failure struck, and whom it spared."""

from gpu_forensics.features.waits.complaints import find_complaints
from gpu_forensics.parsers.evidence.rows import Process
from gpu_forensics.parsers.text.hosts import fold_hosts
from gpu_forensics.remedies.situation import Situation

Facts = dict[str, str]


def one_rank(situation: Situation) -> Facts | None:
    return {} if situation.best.blame == "rank" and len(situation.best.suspects) == 1 else None


def no_one_named(situation: Situation) -> Facts | None:
    return {} if situation.best.blame == "unclear" else None


def some_hosts(situation: Situation) -> Facts | None:
    """It struck the accused's host, and the first host was heard from and spared."""
    rows, culprit = situation.launch.rows, situation.culprit
    if culprit is None:
        return None
    struck = [
        t.process for t in situation.launch.timeline.troubles if t.fault == situation.best.fault
    ]
    hosts = sorted({process.host for process in (culprit, *struck) if process.host})
    first = rows.ranks.get(0)
    if hosts and first and first.host:
        return None if first.host in hosts else {"hosts": fold_hosts(hosts)}
    is_on_a_later_node = (culprit.rank or 0) > (culprit.local_rank or 0) >= 0
    is_placed = culprit.local_rank is not None and first not in struck
    facts = {"hosts": fold_hosts(hosts)} if hosts else {}
    return facts if is_on_a_later_node and is_placed else None


def peer_unheard(situation: Situation) -> Facts | None:
    """All that the files hold is that a peer hung up."""
    complaints = find_complaints(situation.launch.timeline, "peer_lost")
    if not situation.launch.timeline.echoes_about("peer_lost"):
        return None
    peers = {complaint.peer for complaint in complaints if complaint.peer}
    return {"peer": peers.pop()} if len(peers) == 1 else {}


def same_gpu_again(situation: Situation) -> Facts | None:
    """The launch before had this fault on this GPU at another step, and so on other data."""
    earlier = situation.previous
    if earlier is None or earlier.best.fault != situation.best.fault:
        return None
    is_alone = all(
        s.best.blame == "rank" and len(s.best.suspects) == 1 for s in (earlier, situation)
    )
    is_other_data = None not in (earlier.step, situation.step) and earlier.step != situation.step
    is_again = is_alone and is_other_data and _is_one_gpu(earlier.culprit, situation.culprit)
    return {} if is_again else None


def _is_one_gpu(first: Process | None, second: Process | None) -> bool:
    if first is None or second is None or not first.host or first.host != second.host:
        return False
    pairs = (
        (first.gpu.uuid, second.gpu.uuid),
        (first.gpu.bus_id, second.gpu.bus_id),
        (first.gpu.index, second.gpu.index),
        (first.local_rank, second.local_rank),
        (first.rank, second.rank),
    )
    return next((one == other for one, other in pairs if None not in (one, other)), False)
