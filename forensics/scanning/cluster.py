"""The cluster's own files, read once and handed out to each job by host and time."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from gpu_forensics.features.node.host_counters import host_alarms
from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.evidence.node import (
    Alarm,
    Device,
    HostGroup,
    HostInfo,
    JobRecord,
    NodeRows,
    Series,
)
from gpu_forensics.parsers.evidence.rows import LaunchRows, ParsedFile
from gpu_forensics.parsers.formats.vocabulary import Vocabulary
from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.io.sources import Source
from gpu_forensics.parsers.join.node_rows import place_node_rows
from gpu_forensics.parsers.join.record_clocks import apply_zone, has_no_zone
from gpu_forensics.parsers.reading import read_files
from gpu_forensics.parsers.text.clock import as_datetime, in_year_of, is_yearless
from gpu_forensics.parsers.text.hosts import names_in_path
from gpu_forensics.scanning.coverage import Coverage
from gpu_forensics.scanning.records import Extent, Records
from gpu_forensics.scanning.spool import Spool

_MARGIN = 300
_DAY = 86400


class _AlarmAt(NamedTuple):
    file: int
    number: int  # among that file's
    time: float
    utc_offset: float | None


class Cluster:
    def __init__(
        self,
        records: list[Source],
        readings: list[Source],
        vocabulary: Vocabulary,
        bounds: Bounds,
        warn: Callable[[str], None],
    ) -> None:
        """`readings` are large, so they are read only once some job needs them.

        A file whose coverage is remembered is read only for a job at its hosts and time.
        """
        self._vocabulary, self._bounds, self._warn = vocabulary, bounds, warn
        # host.json names the host of the files beside it.
        records = sorted(records, key=lambda source: not source.name.endswith("host.json"))
        self._sources = [*records, *readings]  # a file goes by its place in this list
        self._unmet = list(range(len(records), len(self._sources)))
        self.spool = Spool()
        self._alarms_of: dict[int, list[Alarm]] = {}  # of each file that has been read
        self._alarms: defaultdict[tuple[str, int, int], list[_AlarmAt]] = defaultdict(list)
        self._samples: defaultdict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)
        self._inventory: defaultdict[str, list[Device]] = defaultdict(list)
        self._groups: defaultdict[str, list[HostGroup]] = defaultdict(list)  # by name
        self._groups_of: defaultdict[str, set[str]] = defaultdict(set)  # a host or a switch
        self._infos: list[HostInfo] = []
        self._formats: dict[str, str] = {}
        self._stated_offset, self._is_warned = 0.0, False
        self.records = Records([job for file in range(len(records)) for job in self._meet(file)])

    def utc_offset_at(self, time: float) -> float:
        given = self._bounds.utc_offset_at(time)
        return self._stated_offset if given is None else given

    def count(self, extent: Extent) -> int:
        """Grows when more becomes known about these hosts at this time."""
        samples = sum(count for _, count in self._samples_in(extent))
        return len(self._alarms_in(extent)) + len(self._groups_above(extent.hosts)) + samples

    def context(self, records: list[JobRecord], extent: Extent | None) -> list[ParsedFile]:
        """What a diagnosis would have read, had these files held one job's part alone."""
        node = NodeRows(jobs=records)
        if extent:
            start, end = self._span(extent)
            alarms = self._alarms_in(extent)
            needed = {at.file for _, at in alarms} | {file for file, _ in self._samples_in(extent)}
            for file in sorted(needed - self._alarms_of.keys()):
                self._read(file)
            node.alarms = [
                replace(alarm, host=host)
                for host, at in alarms
                # None, if the file was rotated away after it was listed.
                for alarm in self._alarms_of[at.file][at.number : at.number + 1]
            ]
            node.groups = self._groups_above(extent.hosts)
            for host in extent.hosts:
                series = list(self.spool.series(host, start, end, self.utc_offset_at(end)))
                node.series += series
                node.devices += list(
                    dict.fromkeys(one.device for one in series)
                ) or self._inventory.get(host, ())
        formats = {record.quote.file: _format_of(record) for record in records}
        for name in [*(a.quote.file for a in node.alarms), *(one.text.name for one in node.series)]:
            formats[name] = self._formats[name]
        formats |= {row.quote.file: self._formats[row.quote.file] for row in node.groups}
        node.formats = set(formats.values())
        files = [ParsedFile(*item) for item in formats.items()]
        if files:
            files[0].node = node
        return files

    def _span(self, extent: Extent) -> tuple[float, float]:
        while self._unmet:
            self._meet(self._unmet.pop(0))
        start, end = extent.start, extent.end
        if is_yearless(end) and self.spool.latest:
            end = in_year_of(end, self.spool.latest - 180 * _DAY)
            start = in_year_of(start, end)
        return start - _MARGIN, end + _MARGIN

    def _samples_in(self, extent: Extent) -> Iterator[tuple[int, int]]:
        """Each file that has samples of these hosts in the days around this time, and how many."""
        start, end = self._span(extent)
        for day in self.spool.days(start, end, self.utc_offset_at(end)) if self._samples else ():
            for host in extent.hosts:
                yield from self._samples.get((host, day), ())

    def _groups_above(self, hosts: Iterable[str]) -> list[HostGroup]:
        names: set[str] = set()
        found = set(hosts)
        while found := {name for each in found for name in self._groups_of.get(each, ())} - names:
            names |= found
        return [row for name in sorted(names) for row in self._groups[name]]

    def _alarms_in(self, extent: Extent) -> list[tuple[str, _AlarmAt]]:
        if not self._alarms:
            return []
        start, end = extent.start - _MARGIN, extent.end + _MARGIN
        offset = self.utc_offset_at(end)
        # By month and day, since syslog and torchrun write no year.
        moments = range(int(start) - _DAY, int(min(end, start + 366 * _DAY)) + 2 * _DAY, _DAY)
        days = dict.fromkeys(map(_month_and_day, moments))

        def is_within(alarm: _AlarmAt) -> bool:
            time = alarm.time
            if alarm.utc_offset == 0 or (alarm.utc_offset and self._bounds.zone):
                time += offset - alarm.utc_offset
            first, last = (
                in_year_of(t, time) if not is_yearless(time) else t for t in (start, end)
            )
            return first <= (time if is_yearless(last) else in_year_of(time, last)) <= last

        return [
            (host, alarm)
            for host in extent.hosts
            for day in days
            for alarm in self._alarms.get((host, *day), ())
            if is_within(alarm)
        ]

    def _meet(self, file: int) -> list[JobRecord]:
        """Learns what the file covers, by reading it if need be."""
        coverage, jobs = Coverage.recall(self._sources[file]), list[JobRecord]()
        if coverage is None:
            coverage, jobs = self._read(file)
        for host, day, count in coverage.samples:
            self._samples[host, day].append((file, count))
        for number, (host, time, offset) in enumerate(coverage.alarms):
            self._alarms[host, *_month_and_day(time)].append(_AlarmAt(file, number, time, offset))
        self.spool.latest = max(self.spool.latest, coverage.latest)
        self._stated_offset = coverage.stated_offset or self._stated_offset
        return jobs

    def _read(self, order: int) -> tuple[Coverage, list[JobRecord]]:
        source, coverage, jobs = self._sources[order], Coverage(), list[JobRecord]()
        self._alarms_of[order], is_covered = [], True
        for file in read_files([source], self._vocabulary, workers=1):
            node = file.node
            # What has no time may bear on any job, and damage may be a passing error.
            is_covered &= not (node.jobs or node.hosts or node.groups or _is_damaged(file))
            for problem in file.problems[:3]:
                self._warn(f"{file.name}: {problem}")
            if not file.node.formats and not file.problems:
                self._warn(f"{file.name}: is no telemetry, kernel log or scheduler's record")
            self._formats[file.name] = file.format
            self._infos += (replace(info, processes=[]) for info in file.node.hosts)
            file.node.hosts = self._infos
            no_job = LaunchRows()
            place_node_rows(file.node, [no_job], no_job)
            try:
                is_covered &= self._file_away(file, order, coverage)
            except OSError as error:
                raise InputError(
                    f"{tempfile.gettempdir()}: {error.strerror}; set TMPDIR to a larger disk"
                ) from None
            jobs += file.node.jobs
            apply_zone(file.node.jobs, self._bounds)
            if any(map(has_no_zone, file.node.jobs)):
                self._warn_of_utc(file.name)
        if is_covered:
            coverage.remember(source)
        return coverage, jobs

    def _warn_of_utc(self, file: str) -> None:
        if not (self._bounds.zone or self._is_warned):
            self._is_warned = True
            self._warn(f"{file} is in UTC. If the jobs' clock is not, give --timezone")

    def _file_away(self, file: ParsedFile, order: int, coverage: Coverage) -> bool:
        """Tells whether `coverage` can stand for the file, as it cannot for a list of GPUs."""
        node, in_path = file.node, sorted(names_in_path(file.name))
        node.alarms += host_alarms(node.host_series)
        for row in node.groups:
            self._groups[row.name].append(row)
            for member in (*row.hosts, *row.switches):
                self._groups_of[member].add(row.name)
        for alarm in node.alarms:
            coverage.stated_offset = alarm.utc_offset or coverage.stated_offset
            for host in ([alarm.host] if alarm.host else in_path) if alarm.time else ():
                self._alarms_of[order].append(alarm)
                coverage.alarms.append((host, alarm.time or 0, alarm.utc_offset))
        by_host: defaultdict[str | None, list[Series]] = defaultdict(list)
        for one in node.series:
            if (
                one.times is not None
                and len(one.times)
                and one.times[0] > 1e8
                and one.times[-1] < 1e10
            ):
                by_host[one.device.host].append(one)
                coverage.latest = max(coverage.latest, float(one.times[-1]))
        if any(one.is_utc for one in node.series[:1]):
            self._warn_of_utc(file.name)
        for named, series in by_host.items():
            hosts = [named] if named else in_path
            for day, count in self.spool.add(order, hosts, series).items():
                coverage.samples += ((host, day, count) for host in hosts)
        inventory = node.devices if not by_host and file.format != "kernel" else []
        for device in inventory:
            self._inventory[device.host or ""].append(device)
        if any(not alarm.time for alarm in node.alarms) or (node.series and not by_host):
            self._warn(f"{file.name}: what it records has no date, so it was joined to no job")
        return not inventory


def _is_damaged(file: ParsedFile) -> bool:
    return file.format == "unreadable" or any(p.startswith("damaged") for p in file.problems)


def _format_of(record: JobRecord) -> str:
    return "kubernetes" if record.pod else record.scheduler.replace("slurm", "sacct")


def _month_and_day(time: float) -> tuple[int, int]:
    moment = as_datetime(time)
    return moment.month, moment.day
