"""What `ncclras` answers while the job is still alive."""

from collections import defaultdict
from random import Random

from ..job import Group, Job, Worker
from ..sighting import Sighting, Written
from ..spread import Run
from .standstill import culprits_entered, is_blocked, pending, release, usual_waits

_NAMES = {
    "BROADCAST": "Broadcast", "ALLGATHER": "AllGather", "_ALLGATHER_BASE": "AllGather",
    "_REDUCE_SCATTER_BASE": "ReduceScatter",
}  # fmt: skip
_MOST_LISTED = 10


def write_ras(rng: Random, run: Run) -> Written:
    job, story = run.job, run.story
    absent = is_blocked(run) and not culprits_entered(run)
    # The RAS thread answers for a stalled process, unless the whole process is frozen.
    frozen = absent and (story.symptom.ending == "vanish" or rng.random() < 0.25)
    report = _Report(rng, run, story.culprits if frozen else frozenset())
    repeats = rng.choice((1, 1, 2))
    texts = [report.text(rng, dead=bool(i)) for i in range(repeats)]
    name = rng.choice(("ras.txt", "ncclras.out", f"nccl-ras-{job.job_id}.log"))
    files = {name: "\n".join(texts).encode()}
    if frozen:
        return files, [Sighting("hang_not_entered", "rank")]
    group = run.waits[min(story.culprits)].group
    differs = absent or story.symptom.spread == "other_operation"
    if not differs or not report.mismatches(group):
        return files, []
    # Ranks are numbered within a communicator, and only a few outliers are listed.
    listed = len(story.culprits) <= _MOST_LISTED and 2 * len(story.culprits) < len(group.ranks)
    fault = "hang_not_entered" if absent else "hang_inconsistent"
    # A running job shows small mismatches too, so one report proves little.
    return files, [Sighting(fault, "rank" if listed and group.kind == "world" else "", repeats < 2)]


def _where(worker: Worker) -> str:
    return f"GPU {worker.local_rank} managed by process {worker.pid} on node {worker.host.address}"


def _count(number: int, noun: str, ending: str = "s") -> str:
    return f"{number} {noun}{ending if number != 1 else ''}"


def _span(numbers: list[int]) -> str:
    return str(numbers[0]) if min(numbers) == max(numbers) else f"{min(numbers)}-{max(numbers)}"


class _Report:
    def __init__(self, rng: Random, run: Run, silent: frozenset[int]) -> None:
        self.run, self.job, self.silent, self.usual = run, run.job, silent, usual_waits(run)
        groups = (g for rank in range(run.job.size) for g in run.job.groups_of(rank))
        self.hashes = {g: rng.getrandbits(64) for g in dict.fromkeys((run.job.world, *groups))}
        self.ahead: set[int] = set()
        self.progress = 0

    def text(self, rng: Random, *, dead: bool) -> str:
        job = self.job
        if self.run.story.symptom.ending == "finish":
            self.ahead = set(rng.sample(range(job.size), rng.randint(0, job.size // 2)))
            self.progress += rng.randint(20, 400)
        kinds: defaultdict[tuple[str, ...], list[Group]] = defaultdict(list)
        for group in self.hashes:
            if not self.silent.issuperset(group.ranks):
                kinds[self._shape(group)].append(group)
        rows, errors, warnings = [], self._missing_processes(dead=dead), []
        for i, ((nodes, per_node, size, state), groups) in enumerate(kinds.items()):
            total = len({rank for group in groups for rank in group.ranks} - self.silent)
            cells = (len(groups), nodes, per_node, size, total, "RUNNING")
            rows.append(f"{i:5}" + "".join(f"{cell:>10}" for cell in cells) + f"  {state:>6}")
            for j, group in enumerate(groups):
                title = f"#{i}-{j} ({self.hashes[group]:016x})"
                if lost := [rank for rank in group.ranks if rank in self.silent]:
                    errors += [f"{title} INCOMPLETE"]
                    errors += [f"  Missing communicator data from {_count(len(lost), 'rank')}"]
                    errors += [*self._listing(group, lost), ""]
                if lines := self.mismatches(group):
                    warnings += [f"{title} MISMATCH", *lines, ""]
        return "\n".join((
            _summary(job),
            f"Communicators... ({5 * bool(self.silent) + rng.uniform(0, 0.04):.2f}s)\n{'=' * 13}\n",
            "Group     Comms     Nodes     Ranks     Ranks     Ranks    Status  Errors",
            "    #  in group  per comm  per node  per comm  in group",
            *rows, "\nErrors\n======\n", *errors, "Warnings\n========\n", *warnings, "",
        ))  # fmt: skip

    def mismatches(self, group: Group) -> list[str]:
        """Sends and receives are not counted, so a pipeline never shows one."""
        if group.kind == "pp" or group.kind not in self.usual:
            return []
        counts = {
            rank: self._launched(group, rank) for rank in group.ranks if rank not in self.silent
        }
        lines = []
        for name in sorted({name for launched in counts.values() for name in launched}):
            by_count: defaultdict[int, list[int]] = defaultdict(list)
            for rank, launched in counts.items():
                by_count[launched.get(name, 0)].append(rank)
            if len(by_count) > 1:
                lines.append(f"  Communicator ranks have different {name} operation counts")
                for count, ranks in sorted(by_count.items(), key=lambda item: -len(item[1])):
                    lines += self._level(group, count, ranks)
        return lines

    def _launched(self, group: Group, rank: int) -> dict[str, int]:
        usual, wait = self.usual[group.kind], pending(self.run, rank)
        name = _NAMES.get(usual.operation, "AllReduce")
        if wait is None or wait.hops < self._depth(group, rank):
            return {name: usual.sequence - 1 + self.progress + (rank in self.ahead)}
        if wait.group != group:
            return {name: usual.sequence}
        own = _NAMES.get(wait.operation, "AllReduce")
        return {name: wait.last_enqueued - (own != name)} | ({own: 1} if own != name else {})

    def _depth(self, group: Group, rank: int) -> int:
        return self.job.groups_of(rank).index(group)

    def _level(self, group: Group, count: int, ranks: list[int]) -> list[str]:
        did = f"launched up to operation {count}" if count else "not launched any operations"
        if len(ranks) == 1:
            where = _where(self.job.workers[ranks[0]])
            return [f"  Rank {group.ranks.index(ranks[0])} has {did} -- {where}"]
        few = len(ranks) <= _MOST_LISTED and 2 * len(ranks) < len(group.ranks)
        return [f"  {len(ranks)} ranks have {did}", *self._listing(group, ranks if few else [])]

    def _listing(self, group: Group, ranks: list[int]) -> list[str]:
        return [f"  Rank {group.ranks.index(r)} -- {_where(self.job.workers[r])}" for r in ranks]

    def _shape(self, group: Group) -> tuple[str, ...]:
        hosts = [self.job.workers[r].host.index for r in group.ranks if r not in self.silent]
        per_node = [hosts.count(host) for host in set(hosts)]
        state = "MISMATCH" if self.mismatches(group) else "OK"
        state = "INCOMPLETE" if len(hosts) < len(group.ranks) else state
        return str(len(per_node)), _span(per_node), str(len(group.ranks)), state

    def _missing_processes(self, *, dead: bool) -> list[str]:
        if not self.silent:
            return []
        number = _count(len(self.silent), "job process", "es")
        lines = ["INCOMPLETE", f"  Missing communicator data from {number}"]
        if dead:
            verb = "is" if len(self.silent) == 1 else "are"
            lines = ["DEAD", f"  {number} {verb} considered dead (unreachable via the RAS network)"]
        for worker in (self.job.workers[rank] for rank in sorted(self.silent)):
            where = f"on node {worker.host.address} managing GPU {worker.local_rank}"
            lines.append(f"  Process {worker.pid} {where}")
        return [*lines, ""]


def _summary(job: Job) -> str:
    per_node = _span([len(host.ranks) for host in job.hosts])
    return (
        f"NCCL version {release(job.nccl)} compiled with CUDA 12.8\n"
        "CUDA runtime version 12080, driver version 12080\n\nJob summary\n===========\n\n"
        "  Nodes  Processes         GPUs  Processes     GPUs\n"
        "(total)   per node  per process    (total)  (total)\n"
        f"{len(job.hosts):7}{per_node:>11}{1:13}{job.size:11}{job.size:9}\n"
    )
