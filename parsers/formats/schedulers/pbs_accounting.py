"""The accounting logs of PBS Pro and Torque, in `server_priv/accounting/`.

03/01/2025 14:00:00;E;15.pbs01;user=ann start=1740830400 exec_host=n1/0*8 end=... Exit_status=271
"""

import re

from gpu_forensics.parsers.evidence.node import JobRecord, Quote
from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.formats.format import FileFormat
from gpu_forensics.parsers.formats.schedulers import pbs
from gpu_forensics.parsers.io.errors import RefusedError
from gpu_forensics.parsers.text.clock import find_time
from gpu_forensics.parsers.text.quoting import quote

_START = r"(\d\d/\d\d/\d{4} \d\d:\d\d:\d\d);([A-Za-z]);([^;\n]*);"
_RECORD = re.compile(_START)
_RECORD_BYTES = re.compile(_START.encode())
_ATTRIBUTE = re.compile(r"""(?<!\S)([\w.]+)=("[^"]*"|'[^']*'|\S*)""")
_ZONE_STEP = 900
_WIDEST_ZONE = 14 * 3600


def _fits(head: bytes) -> bool:
    if b";" not in head:
        return False
    lines = [line for line in head.split(b"\n", 20)[:20] if line.strip()]
    return 2 * sum(bool(_RECORD_BYTES.search(line[:300])) for line in lines) >= len(lines) > 0


class _Runs:
    """A run has an S record, and then an E, or an R if it was queued again. D precedes an E."""

    def __init__(self) -> None:
        self.records: list[JobRecord] = []
        self._open: dict[str, int] = {}
        self._deleted: set[str] = set()
        self._utc_offset: float | None = None

    def add(self, kind: str, job_id: str, time: float, message: str, cited: Quote) -> bool:
        """Whether it was whole."""
        if kind in "DA":
            self._stop(job_id, time, message, cited)
            return True
        job = {name.lower(): value.strip("\"'") for name, value in _ATTRIBUTE.findall(message)}
        if kind == "E" and pbs.whole_number(job.get("exit_status", "")) is None:
            return False
        at = self._open.pop(job_id, None)
        if kind == "R" and "start" not in job and at is not None:
            record = self.records[at]
        else:
            record = pbs.record_of(cited, job_id, job, "RUNNING")
            self._date(record, job, time, "start" if kind == "S" else "end")
        if kind == "E" and at is not None and self.records[at].state == "NODE_FAIL":
            return True
        if kind != "S":
            pbs.add_ending(record, job, job_id in self._deleted)
            record.quote, record.end = cited, record.end or time
        if at is None or kind == "S":
            at = len(self.records)
            self.records.append(record)
        self.records[at] = record
        if kind == "S":
            self._open[job_id] = at
        elif kind == "R":
            record.state = "NODE_FAIL" if record.state == "NODE_FAIL" else "REQUEUED"
            self.records.append(JobRecord(cited, job_id, "PENDING", scheduler="pbs"))
        return True

    def _stop(self, job_id: str, time: float, message: str, cited: Quote) -> None:
        self._deleted.add(job_id)
        at = self._open.get(job_id)
        record = JobRecord(cited, job_id, "", scheduler="pbs") if at is None else self.records[at]
        if pbs.add_lost_host(record, message):  # no E record follows
            record.quote, record.end = cited, time
            self.records += [record] if at is None else []

    def _date(self, record: JobRecord, job: pbs.Attributes, time: float, written_at: str) -> None:
        """The attributes count from 1970, and the line's own stamp gives the server's zone."""
        start, end, written = (
            pbs.whole_number(job.get(n, "")) for n in ("start", "end", written_at)
        )
        if written and abs(time - written) <= _WIDEST_ZONE:
            self._utc_offset = round((time - written) / _ZONE_STEP) * _ZONE_STEP
        record.is_utc, shift = self._utc_offset is None, self._utc_offset or 0
        record.start, record.end = (t + shift if t else None for t in (start, end))


def _read(parsed: ParsedFile, data: bytes) -> None:
    runs, damaged = _Runs(), []
    for number, line in enumerate(data.decode(errors="replace").split("\n"), 1):
        found = _RECORD.search(line, 0, 400)  # grep puts a file's name first
        if not found or (time := find_time(found[1])) is None:
            damaged += [number] if line.strip() else []
        elif found[2] in "SERDA" and (job_id := pbs.job_id_of(found[3])):
            cited = Quote(parsed.name, number, quote(line, max(0, line.find("Exit_status="))))
            if not runs.add(found[2], job_id, time, line[found.end() :], cited):
                damaged.append(number)
    parsed.node.jobs += runs.records
    if damaged:
        parsed.problems.append(f"{len(damaged)} line(s) are no whole record, such as {damaged[0]}")
    if not parsed.node.jobs:  # or it would pass for a file that shows no fault
        raise RefusedError("it holds no whole record of a job that ran")


PBS_ACCOUNTING = FileFormat("pbs", "scheduler", _fits, _read)
