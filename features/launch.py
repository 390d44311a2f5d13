"""Everything worked out about one launch. Rules and vectors both read it."""

from functools import cached_property

from gpu_forensics.features.liveness import Liveness, Present, find_liveness
from gpu_forensics.features.logs.lines import OpenLine, Tail, find_open_lines, find_tails
from gpu_forensics.features.logs.phase import find_phase
from gpu_forensics.features.logs.sign_off import find_sign_off
from gpu_forensics.features.logs.slowdown import Slowdown
from gpu_forensics.features.logs.survival import WAITING
from gpu_forensics.features.logs.timeline import Timeline
from gpu_forensics.features.logs.unexplained import Unexplained, find_unexplained
from gpu_forensics.features.node.signs import NodeView
from gpu_forensics.features.pace.analysis import Slowness, find_pace, find_slowness
from gpu_forensics.features.pace.pace import Pace
from gpu_forensics.features.topology import Topology
from gpu_forensics.features.waits.graph import WaitGraph
from gpu_forensics.features.waits.silence import captured_ranks
from gpu_forensics.parsers.evidence.faults import Phase
from gpu_forensics.parsers.evidence.rows import Event, Evidence, LaunchRows, Process, Progress, Row
from gpu_forensics.parsers.evidence.traces import Trace
from gpu_forensics.parsers.formats.parsing import UNKNOWN

_FAILED_STATES = ("FAILED", "NODE_FAIL", "BOOT_FAIL", "OUT_OF_MEMORY", "OUT_OF_DISK")
_MOST_TAILS = 32


class Launch:
    def __init__(
        self,
        rows: LaunchRows,
        evidence: Evidence,
        baseline: "Launch | None" = None,
        present: Present | None = None,
    ) -> None:
        self.baseline = baseline
        self.rows = rows
        self.sources = evidence.node.formats
        self.unread = [file.name for file in evidence.files if file.format == "unreadable"]
        self.not_understood = {file.name for file in evidence.files if file.format == UNKNOWN}
        self.timeline = Timeline(rows)
        self._present, self._zone = present, evidence.bounds.zone
        self._groups = evidence.node.groups
        self._hosts: dict[str, Process] = {}
        self.node = NodeView(self.timeline, evidence.node, evidence.bounds, self._hosts, present)

    @cached_property
    def topology(self) -> Topology:
        return Topology(self._groups, self.timeline)

    @cached_property
    def liveness(self) -> Liveness:
        found = find_liveness(self.timeline, self._present, self._zone)
        is_open = found.state in ("running", "stalled")
        # A line such as "done" may end only a stage, so a watch waits for the silence after it.
        is_awaited = found.state == "running" and found.is_alive
        has_probes = any(trace.ending == "none" for trace in self.traces.values())
        if is_open and not (is_awaited or has_probes) and self._sign_off:
            return Liveness("ended")
        return found

    @cached_property
    def _sign_off(self) -> Row | None:
        return find_sign_off(self.timeline, self.not_understood)

    @property
    def sign_off(self) -> Row | None:
        return None if self.liveness.state in ("running", "stalled") else self._sign_off

    @cached_property
    def has_failed(self) -> bool:
        timeline = self.timeline
        recorded = any(
            row.state in _FAILED_STATES for r in self.rows.records for row in (r, *r.steps)
        )
        recorded |= any(trace.ending == "exception" for trace in self.traces.values())
        recorded |= bool(timeline.facts("failure_status"))
        return (
            recorded or self.hung or bool(timeline.failures or timeline.echoes or timeline.troubles)
        )

    @cached_property
    def unexplained(self) -> list[Unexplained]:
        return find_unexplained(self.timeline)

    @cached_property
    def last_lines(self) -> dict[str, int]:
        """The number of each file's last line in this launch."""
        return {row.file: row.line for row in sorted(self.rows.outputs, key=lambda r: r.line)}

    def lines_after(self, row: Row) -> int:
        last = row.last_line if isinstance(row, Event) else row.line
        return max(0, self.last_lines.get(row.file, 0) - last)

    @cached_property
    def open_lines(self) -> list[OpenLine]:
        return find_open_lines(self.timeline, self.last_lines)

    @cached_property
    def tails(self) -> list[Tail]:
        """A file of no known kind speaks for no run, unless it is a log's other stream."""
        stems = {f.rpartition(".")[0] for f in self.last_lines if f not in self.not_understood}
        ends = {
            file: line
            for file, line in self.last_lines.items()
            if file not in self.not_understood
            or (file.endswith((".out", ".err")) and file.rpartition(".")[0] in stems)
        }
        return find_tails(self.timeline, dict(list(ends.items())[-_MOST_TAILS:]))

    @cached_property
    def closing_steps(self) -> list[OpenLine]:
        """Progress lines that end a file. A site's last evaluation may look like any step."""
        rows = (row for tail in self.tails for row in tail.rows[:2] if isinstance(row, Progress))
        return [OpenLine([row], self.lines_after(row), False) for row in rows]

    @cached_property
    def phase(self) -> Phase | None:
        return find_phase(self.timeline)

    @cached_property
    def slowdown(self) -> Slowdown | None:
        found, last = self.timeline.course.slowdown, self.timeline.course.last
        seen = self.liveness.watched and self.liveness.watched.slowdown
        if seen and last and not (found and found.is_lasting):
            return Slowdown(found.onset if found else last, *seen, is_lasting=True)
        return found

    @cached_property
    def slow_ports(self) -> set[tuple[str | None, str | None]]:
        """By host and name."""
        alarms = (sign.alarm for sign in self.node.signs)
        return {(alarm.host, alarm.name) for alarm in alarms if alarm.fault == "slow_network"}

    @cached_property
    def pace(self) -> Pace | None:
        return None if self.has_failed else find_pace(self.rows.traces)

    @cached_property
    def slowness(self) -> Slowness | None:
        return (
            find_slowness(self.pace, self.baseline.pace if self.baseline else None)
            if self.pace
            else None
        )

    @cached_property
    def traces(self) -> dict[int | None, Trace]:
        return {trace.rank: trace for trace in self.rows.traces.traces}

    @cached_property
    def hung(self) -> bool:
        timeline = self.timeline
        if self.liveness.hangs:
            return True
        is_stalled = any(trace.is_stalled for trace in self.traces.values())
        is_stalled &= not self.liveness.watched  # a watch knows the run's pauses better
        if (
            self.traces
            and not timeline.course.finish
            and (is_stalled or timeline.echoes_about("peer_lost"))
        ):
            return True
        timed_out = timeline.echoes_about(
            *WAITING, "dump_signal", "stuck", "absent", "watchdog_kill", "kernel_timeout"
        )
        return bool(timed_out) or any(map(timeline.course.stalled_before, timeline.stops[:1]))

    @cached_property
    def graph(self) -> WaitGraph:
        return WaitGraph(self.rows.collectives if self.hung else [], self.rows.groups)

    @cached_property
    def captured(self) -> set[int]:
        return captured_ranks(self.timeline)

    @cached_property
    def waiters(self) -> set[int]:
        """Ranks known to have been inside a collective, or waiting for one to start."""
        echoes = self.timeline.echoes_about(*WAITING, "peer_lost", "link", "absent")
        ranks = {echo.process.rank for echo in echoes if echo.process.rank is not None}
        return ranks | self.graph.waiting_in.keys()

    @cached_property
    def quiet_ranks(self) -> list[int]:
        """Ranks that made no complaint about anyone else."""
        complained = {
            echo.process.rank
            for echo in self.timeline.echoes
            if echo.signature.topic not in ("dump_signal", "stuck", "follow_on")
        }
        return [r for r in self.rows.ranks if r not in complained and r not in self.waiters]

    @cached_property
    def ranks_by_host(self) -> dict[str, list[int]]:
        ranks: dict[str, list[int]] = {host: [] for host in sorted(self.rows.hosts)}
        for rank, process in self.rows.ranks.items():
            if process.host:
                ranks.setdefault(process.host, []).append(rank)
        return ranks

    def host(self, name: str) -> Process:
        """The candidate that stands for a whole host."""
        return self._hosts.setdefault(name, Process(host=name, shared=True))


def launches_of(
    evidence: Evidence, good_run: Evidence | None = None, present: Present | None = None
) -> list[Launch]:
    """Only a job's last launch can still be under way."""
    baseline = Launch(good_run.launches[-1], good_run) if good_run else None
    lasts = list({rows.job: rows for rows in evidence.launches}.values())
    launches = [
        Launch(rows, evidence, baseline, present if rows in lasts else None)
        for rows in evidence.launches
    ]
    for launch in launches if present and present.watched else ():
        launch.rows.is_wanted = launch.liveness.is_alive  # and not an old job beside it
    return launches
