"""The processes behind lines that name none: how many they are, and which."""

from collections import Counter

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.deaths import Death
from gpu_forensics.features.logs.order import earliest, precedes
from gpu_forensics.features.logs.timeline import Trouble
from gpu_forensics.parsers.evidence.rows import Event, Process
from gpu_forensics.rules.hypothesis import Proof


def count_unsigned(launch: Launch, troubles: list[Trouble], signed: list[Process]) -> int:
    """How many processes stand behind the lines that name none."""
    shared = [t.event for t in troubles if t.process.shared]
    if signed and all(event.signature.role == "exit" for event in shared):
        return 0  # an outer launcher repeats the failure
    # The detail of an NCCL error is on a line of its own, after the one that ends the traceback.
    shared += [
        t.event
        for t in launch.timeline.troubles
        if t.process.shared
        and t.fault == troubles[0].fault
        and t.event.raised
        and t.event not in shared
        and "exception" not in t.event.fields
    ]
    counts: Counter[tuple[Process, str]] = Counter()
    for event in [event for event in shared if event.raised] or shared:
        repeats = event.count if event.raised or event.signature.topic == "crash" else 1
        counts[event.process, event.signature.id] += repeats
    most: Counter[Process] = Counter()
    for (process, _), count in counts.items():
        most[process] = max(most[process], count)
    for process, count in most.items():
        raised = (
            sum(e.count for e in launch.rows.events if e.raised and e.process is process)
            if count > 1
            else 0
        )
        chained = sum(e.count for e in launch.timeline.facts("chained") if e.process is process)
        most[process] = min(count, max(1, raised - chained)) if raised else count
    # A rank that a summary names has usually printed the same error itself, unlabelled.
    return max(0, most.total() - len(signed))


def owners_of(launch: Launch, lead: Trouble, count: int) -> dict[Process, Proof | None]:
    """The processes behind unlabelled errors, by the GPU they name or by who died of them."""
    host, cuda = lead.process.host, lead.event.number("cuda")
    deaths = {d.process: d for d in reversed(launch.timeline.failures) if _may_own(launch, d, lead)}
    if count == 1 and len(deaths) > 1:
        first = earliest(
            d.event for d in deaths.values() if d.event.signature.topic == "first_exit"
        )
        first = first or _sole_first_exit(list(deaths.values()))
        deaths = {first.process: deaths[first.process]} if first else {}
    if 0 < len(deaths) <= count <= len(deaths) + (len(deaths) > 2):
        note = "the launcher's report of the process that died of it"
        return {p: Proof(death.event.quote, note, p) for p, death in deaths.items()}
    ranks = launch.rows.ranks
    carriers = {
        e.number("cuda"): e for e in launch.timeline.facts("helper_lost") if "cuda" in e.fields
    }
    if len(carriers) == count and carriers.keys() <= ranks.keys() and _is_one_node(launch):
        note = "it came from this rank's device"
        return {ranks[n or 0]: Proof(e.quote, note, ranks[n or 0]) for n, e in carriers.items()}
    if count == 1 and cuda is not None:
        on_host = launch.ranks_by_host.get(host or "", [])
        users = [rank for rank in on_host if ranks[rank].local_rank == cuda]
        if not users and cuda in ranks and _is_one_node(launch):
            users = [cuda]
        if len(users) == 1 and ranks[users[0]] not in launch.timeline.echoes_of:
            return {ranks[users[0]]: None}
    quiet = launch.quiet_ranks
    if count == 1 and len(quiet) == 1 and len(ranks) > 1:
        return {ranks[quiet[0]]: None}
    return {}


def _is_one_node(launch: Launch) -> bool:
    return len(launch.rows.ranks) <= 8 and len(launch.ranks_by_host) < 2


def _sole_first_exit(deaths: list[Death]) -> Event | None:
    """The task that srun reported first, if it reported that one alone."""
    first = earliest(death.event for death in deaths)
    together = [
        d for d in deaths if first and (d.event.file, d.event.line) == (first.file, first.line)
    ]
    return first if len(together) == 1 else None


def _may_own(launch: Launch, death: Death, lead: Trouble) -> bool:
    process, host = death.process, lead.process.host
    if process.shared and (host or not process.host):
        return False
    if process in launch.timeline.echoes_of or (
        precedes(death.event, lead.event) and lead.event.raised
    ):
        return False
    if process.shared and any(not d.process.shared for d in launch.timeline.failures):
        return False
    return not (host and process.host and host != process.host)


def by_elimination(launch: Launch, process: Process) -> Process | None:
    """Of the ranks with this local rank, one on each node, the only one that did not complain."""
    nodes = len({event.fields["agent"] for event in launch.rows.events if "agent" in event.fields})
    size = launch.rows.world_size
    if process.local_rank is None or not size or not nodes or size % nodes:
        return None
    ranks = (launch.rows.ranks[rank] for rank in range(process.local_rank, size, size // nodes))
    quiet = [rank for rank in ranks if rank not in launch.timeline.echoes_of]
    return quiet[0] if len(quiet) == 1 else None
