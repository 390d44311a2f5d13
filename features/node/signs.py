"""Node alarms, each joined to the rank, GPU or host of the job that it fell on."""

from dataclasses import dataclass, replace

from gpu_forensics.features.liveness import Present
from gpu_forensics.features.logs.timeline import Timeline
from gpu_forensics.features.node.adapters import Adapters
from gpu_forensics.features.node.alignment import job_span
from gpu_forensics.features.node.checks import check_alarms
from gpu_forensics.features.node.counters import counter_alarms
from gpu_forensics.features.node.host_counters import host_alarms, steady_rates
from gpu_forensics.features.node.throttling import Standing, compare_gpus
from gpu_forensics.features.node.tracks import gather_tracks
from gpu_forensics.features.node.vanishing import vanishing_alarms
from gpu_forensics.features.node.window import STALE_AGE, Timing, find_window
from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.evidence.node import Alarm, Gpu, NodeRows
from gpu_forensics.parsers.evidence.rows import Process


@dataclass(slots=True, eq=False)
class Sign:
    alarm: Alarm
    process: Process | None  # None on a host or GPU that the job did not use
    timing: Timing
    doubt: str | None = None  # what is uncertain about the join

    @property
    def could_be_cause(self) -> bool:
        return bool(self.process and self.alarm.fault) and self.timing in (
            "at_failure",
            "shifted",
            "unknown",
        )


class NodeView:
    def __init__(
        self,
        timeline: Timeline,
        node: NodeRows,
        bounds: Bounds,
        hosts: dict[str, Process],
        present: Present | None,
    ) -> None:
        """`hosts` holds the candidates that stand for whole hosts, and is added to."""
        rows = timeline.rows
        self.has_job = bool(rows.outputs or rows.records or rows.traces.reports)
        self.window = find_window(timeline, node, bounds, present)
        self._hosts = hosts
        self._job_hosts = rows.all_hosts
        self._all_hosts_known = bool(rows.records and rows.records[0].hosts) or (
            bool(rows.ranks) and all(process.host for process in rows.ranks.values())
        )
        self._ranks_on: dict[str | None, list[Process]] = {}
        for process in rows.ranks.values():
            self._ranks_on.setdefault(process.host, []).append(process)
        self._pods = set(rows.node_of_pod)
        self._gpus: dict[object, Process] = {}
        self._learnt: dict[Process, Gpu] = {}  # GPUs that only the nodes' files tie to a rank
        self._counts: dict[str | None, int] = {}
        self.standings: dict[Process, Standing] = {}
        self.adapters = Adapters(timeline)
        self.ports = {
            each.part for each in node.host_series if each.metric.startswith(("port", "link"))
        }
        checks = [*node.checks, *steady_rates(node.host_series)]
        alarms = [*node.alarms, *check_alarms(checks, timeline), *self._read_telemetry(node)]
        alarms += host_alarms(node.host_series, self.has_job)
        # An alarm's pid can tell a rank's GPU, so the job's own hosts go first.
        alarms.sort(key=lambda alarm: alarm.host not in self._job_hosts)
        self.signs = [self._sign(alarm) for alarm in alarms]
        self._adopt_dead_neighbours()

    @property
    def gpu_candidates(self) -> list[Process]:
        return list(self._gpus.values())

    def placed(self, process: Process) -> Process:
        """The process with the GPU that the nodes' files give it, for showing."""
        return replace(process, gpu=self._learnt[process]) if process in self._learnt else process

    def _gpu(self, process: Process) -> Gpu:
        return self._learnt.get(process, process.gpu)

    def _read_telemetry(self, node: NodeRows) -> list[Alarm]:
        gpus = gather_tracks(node.series)
        for gpu in gpus:
            self._counts[gpu.device.host] = self._counts.get(gpu.device.host, 0) + 1
        owners = {
            gpu: self._owner(gpu.device.host, gpu.device.gpu, gpu.device.file, gpu.device.pod)[0]
            for gpu in gpus
        }
        used = [gpu for gpu in gpus if owners[gpu]]
        span, self.guessed_offset = job_span(used, self.window)
        if (
            self.guessed_offset
            and used[0].metrics
            and next(iter(used[0].metrics.values()))[0].pieces[0].is_utc
        ):
            self.window.utc_offset = self.guessed_offset
        alarms = [
            *(alarm for gpu in gpus for alarm in counter_alarms(gpu)),
            *vanishing_alarms(gpus),
        ]
        for gpu, standing in compare_gpus(used, span).items():
            self.standings[owners[gpu] or Process()] = standing
            alarms += filter(None, [standing.alarm])
        return alarms

    def _sign(self, alarm: Alarm) -> Sign:
        timing = self.window.timing(alarm)
        if not self.has_job and alarm.time is None:
            timing = "unknown"
        elif alarm.topic == "throttle" and timing in ("earlier_in_run", "shifted"):
            timing = "at_failure"
        elif alarm.is_state and self.has_job and timing != "at_failure":
            timing = "unknown" if self._is_fresh(alarm) else "outside"
        pod = alarm.name if alarm.topic in ("telemetry", "throttle") else None
        process, doubt = self._owner(alarm.host, alarm.gpu, alarm.quote.file, pod)
        if alarm.topic == "port" and not self.adapters.may_have_used(alarm.host, alarm.name or ""):
            process = None
        ranks = (
            self._ranks_on.get(alarm.host, [])
            if alarm.host
            else [p for own in self._ranks_on.values() for p in own]
        )
        named = [p for p in ranks if alarm.pid and p.pid == alarm.pid]
        if (
            len(named) == 1
            and timing != "before_start"
            and (process is None or process.rank is None or process is named[0])
        ):
            if alarm.gpu and self._gpu(named[0]).bus_id not in (None, alarm.gpu.bus_id):
                # The process touched a GPU besides its own. That GPU is the one to replace.
                return Sign(
                    alarm, self._unranked(alarm.host, alarm.gpu, alarm.quote.file, None)[0], timing
                )
            if alarm.gpu and not self._gpu(named[0]).bus_id:
                self._learnt[named[0]] = alarm.gpu
            return Sign(
                alarm, named[0], "at_failure" if timing in ("unknown", "shifted") else timing
            )
        if timing in _TIME_DOUBTS and self.has_job and not alarm.is_state:
            doubt = doubt or _TIME_DOUBTS[timing]
        return Sign(alarm, process, timing, doubt)

    def _adopt_dead_neighbours(self) -> None:
        """A GPU that the job did not use is still its cause, if it took the job's NVLinks down."""
        broken = [
            s.alarm
            for s in self.signs
            if s.could_be_cause and s.alarm.fault == "gpu_nvlink" and s.alarm.gpu
        ]
        for sign in self.signs if broken else ():
            alarm = sign.alarm
            if sign.process is None and alarm.gpu and alarm.fault == "gpu_lost":
                moment = alarm.time or alarm.uptime or 0
                if any(
                    b.host == alarm.host and abs((b.time or b.uptime or 0) - moment) < 30
                    for b in broken
                ):
                    sign.process = self._unranked(alarm.host, alarm.gpu, alarm.quote.file, None)[0]

    def _is_fresh(self, alarm: Alarm) -> bool:
        """A state seen within a day of the job may well have been so during it."""
        end = self.window.end
        return (
            not alarm.time
            or not end
            or abs(alarm.time - end) < STALE_AGE
            or self.window.timing(alarm) == "unknown"
        )

    def _owner(
        self, host: str | None, gpu: Gpu | None, file: str, pod: str | None
    ) -> tuple[Process | None, str | None]:
        if (host and self._all_hosts_known and host not in self._job_hosts) or (
            pod and self._pods and pod not in self._pods
        ):
            return None, None
        doubt = None
        if self.has_job and host not in self._job_hosts:
            doubt = (
                "the job's files do not show that it ran on this host"
                if host
                else f"{file} names no host"
            )
        if gpu is None or gpu == Gpu():
            return self._hosts.setdefault(
                host or f"\0{file}", Process(host=host, shared=True)
            ), doubt
        ranks = (
            self._ranks_on.get(host, [])
            if host
            else [p for own in self._ranks_on.values() for p in own]
        )
        for name in ("uuid", "bus_id", "index"):
            wanted, held = getattr(gpu, name), [getattr(self._gpu(p), name) for p in ranks]
            if wanted is not None and held.count(wanted) == 1:
                guess = (
                    "it was joined by GPU index, which containers renumber"
                    if name == "index"
                    else None
                )
                return ranks[held.index(wanted)], (None if name == "uuid" else doubt) or guess
            if wanted is not None and held and None not in held and wanted not in held:
                return None, None
        return self._by_local_rank(host, gpu, ranks, doubt) or self._unranked(
            host, gpu, file, doubt
        )

    def _by_local_rank(
        self, host: str | None, gpu: Gpu, ranks: list[Process], doubt: str | None
    ) -> tuple[Process, str] | None:
        """Only where the job has a rank for each of the host's GPUs."""
        if (
            gpu.index is None
            or len(ranks) != self._counts.get(host)
            or any(self._gpu(p).bus_id for p in ranks)
        ):
            return None
        if gpu.index >= len(ranks) or ranks[gpu.index].local_rank not in (None, gpu.index):
            return None
        self._learnt[ranks[gpu.index]] = gpu
        return ranks[gpu.index], doubt or "the rank was taken to use the GPU of its local rank"

    def _unranked(
        self, host: str | None, gpu: Gpu, file: str, doubt: str | None
    ) -> tuple[Process, str | None]:
        key = gpu.uuid or (host or file, gpu.bus_id or gpu.index)
        unproven = "the job's files do not show which GPUs it used" if self.has_job else None
        return self._gpus.setdefault(key, Process(host=host, gpu=gpu)), doubt or unproven


_TIME_DOUBTS = {
    "shifted": (
        "its time fits the failure only if the clocks are in different zones (see --timezone)"
    ),
    "unknown": "its time cannot be compared with the job's (see --since and --until)",
}
