"""Kernel logs (dmesg in each time format, journal, syslog) and Fabric Manager's.

Mar  1 12:00:00 node1 kernel: [12345.678901] NVRM: Xid (PCI:0000:3b:00): 79, ...
"""

import re
from typing import NamedTuple

import numpy as np

from gpu_forensics.parsers.evidence.node import Alarm, Device, Gpu, Quote
from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.evidence.signature import Signature
from gpu_forensics.parsers.formats.nvidia.xids import describe_xid, is_fatal_sxid
from gpu_forensics.parsers.joblog.catalogue import Catalogues
from gpu_forensics.parsers.text.blocks import Block
from gpu_forensics.parsers.text.clock import find_stamp, read_stamp
from gpu_forensics.parsers.text.devices import bus_id
from gpu_forensics.parsers.text.hosts import HOST_PREFIX, is_loopback, short_host
from gpu_forensics.parsers.text.quoting import quote
from gpu_forensics.parsers.text.screen import Screen

KERNEL_LINE = re.compile(
    rb"(?m)^(?:[\w.-]+: )?(?:\w+ *:\w+ *: |<\d>)?(?:\[ *\d{1,9}\.\d{6}\]"  # ten digits are a date
    rb"|\[\w{3} \w{3} +\d+ [\d:]{8} \d{4}\] "
    rb"|\d+,\d+,\d+,[-c+];|[\d-]{10}T[\d:]{8},\d{6}[+-]|.{0,80}\bkernel: |NVRM: "
    rb"|\[\w{3} \d\d \d{4} [\d:]{8}\] \[\w+\] \[tid"
    rb"|\w{3} +\d+ [\d:]{8} [\w.-]+ [\w./-]+(?:\[\d+\])?: )"
)
_MAY_BE_KERNELS = Screen(  # what each form of those needs at least
    [
        rb"\d\.\d{6}\]|[\d:]{8} \d{4}\] |\d,[-c+];|,\d{6}[+-]|kernel: |NVRM: |\] \[tid",
        rb"\w +\d+ [\d:]{8} [\w.-]+ [\w./-]+[\[:]",
    ]
)
SYSTEM_PROGRAM = re.compile(
    r"kernel|systemd-.*|\(.*\)|sshd.*|sudo|su|CRON|crond?|dbus.*|audit.*|polkitd|NetworkManager"
    r"|chronyd|ntpd|rsyslogd|snapd|cloud-init|kubelet|containerd|dockerd|munged|slurmd|slurmctld"
    r"|nv-.*|nvidia-.*|dcgm.*|.*_exporter"
)
_SYSLOG_HOST = re.compile(
    r"\d\d:\d\d:\d\d\S* (?!kernel:)([A-Za-z0-9][\w.-]*) (?:kernel|[\w./-]+\[\d+\]): "
)
_UPTIME = re.compile(r"\[ *(\d{1,10}\.\d{6})\]|^\d+,\d+,(\d{1,16}),[-c+];")
_LIKE_XIDS = {"gpu_error": "xid_hardware", "program_error": "xid_application"}
_BOOT_SECONDS = 600
_SAME_BURST = 300
_TAIL_LINES = 3000


class _Wrapper(NamedTuple):
    host: str | None
    time: float | None
    utc_offset: float | None
    uptime: float | None


def _unwrap(text: str) -> _Wrapper:
    prefix = HOST_PREFIX.match(text)
    is_host = prefix and KERNEL_LINE.match(text[prefix.end() :].encode(errors="replace"))
    host = prefix[1] if prefix and is_host and not prefix[1].isdigit() else None
    head = text[prefix.end() if prefix and is_host else 0 :][:130]
    if named := _SYSLOG_HOST.search(head):
        host = host or named[1]
    since = _UPTIME.search(head)
    uptime = None if not since else float(since[1]) if since[1] else int(since[2]) / 1e6
    time, offset = find_stamp(head[:60]) or (None, None)
    return _Wrapper(
        short_host(host) if host and not is_loopback(host) else None, time, offset, uptime
    )


def _wrapper_of(block: Block, line: int) -> _Wrapper:
    """What the line itself says, and for the rest what its envelope says."""
    own = _unwrap(block.line(line)[:400].decode(errors="replace"))
    if not block.senders or not (stored := block.stored(line)):
        return own
    time, offset = own[1:3] if own.time else read_stamp(stored.stamp) or (None, None)
    uptime = own.uptime or _unwrap(str(stored.stamp or "")).uptime
    return _Wrapper(own.host or block.senders[line].host, time, offset, uptime)


def is_kernel_log(head: bytes) -> bool:
    if not _MAY_BE_KERNELS.found_in(head[:16384]):
        return False
    lines = list(filter(bytes.strip, head[:16384].split(b"\n")))
    others = 0
    for line in lines:
        others += not KERNEL_LINE.match(line)
        if len(lines) - others < 0.4 * len(lines):
            return False
    return bool(lines)


class KernelLog:
    def __init__(self, parsed: ParsedFile, signatures: Catalogues) -> None:
        self._parsed = parsed
        self._signatures = signatures
        self.last_block: Block | None = None
        self._latest: dict[object, Alarm] = {}
        self._booted: dict[str | None, float] = {}
        self._named: set[object] = set()
        self._in_slot: dict[object, str] = {}  # a long log outlasts a change of GPU
        self._alarms: list[Alarm] = []

    def add(self, block: Block) -> None:
        self.last_block, catalogue = block, self._signatures.kernel
        literals, ends = catalogue.find_literals(block.data)
        lines = np.searchsorted(block.offsets, np.array(ends, np.int64) - 1, side="right") - 1
        wanted: dict[int, set[int]] = {}
        for line, literal in zip(lines.tolist(), literals, strict=True):
            if line < len(block):
                wanted.setdefault(line, set()).update(catalogue.owners[literal])
        for line, candidates in wanted.items():
            text = block.line(line)[:2000].decode(errors="replace")
            for signature in (catalogue.signatures[n] for n in sorted(candidates)):
                if match := signature.search(text):
                    shown = quote(text[text.rfind("] ", 0, match.start()) + 1 :])
                    number, shown = (
                        stored.locate(shown) if (stored := block.stored(line)) else (0, shown)
                    )
                    fields = {name: value for name, value in match.groupdict().items() if value}
                    place = Quote(self._parsed.name, number or block.first_line + line, shown)
                    if signature.fits_its_topic(fields):
                        self._record(signature, fields, place, _wrapper_of(block, line))
                    break

    def _record(
        self, signature: Signature, fields: dict[str, str], place: Quote, at: _Wrapper
    ) -> None:
        gpu = Gpu(bus_id=bus_id(fields["bus_id"])) if "bus_id" in fields else None
        if signature.topic == "boot":
            self._booted[at.host] = at.time or 0
        elif signature.topic == "gpu_name" and gpu:
            gpu.uuid = self._in_slot[at.host, gpu.bus_id] = fields["uuid"]
            if (at.host, gpu.uuid) not in self._named:
                self._named.add((at.host, gpu.uuid))
                self._parsed.node.devices.append(Device(place.file, at.host, gpu))
        elif signature.role != "harmless" and not (
            signature.topic in ("quiet_at_boot", "host_setting") and self._is_booting(at)
        ):
            alarm = Alarm(
                place,
                signature.fault,
                signature.strength,
                signature.says or f"logged {signature.id}",
                at.host,
                gpu,
                signature.topic,
                at.time,
                at.utc_offset,
                at.uptime,
                advice=signature.advice,
            )
            alarm.pid = (
                int(fields["pid"][:10]) or None if fields.get("pid", "").isdecimal() else None
            )
            alarm.name = fields.get("name")
            alarm.remedy = "fix_config" if signature.topic == "host_setting" else None
            if gpu:
                gpu.uuid = self._in_slot.get((at.host, gpu.bus_id))
            if _interpret(alarm, fields):
                self._add_or_count(alarm)

    def _is_booting(self, at: _Wrapper) -> bool:
        if at.uptime is not None:
            return at.uptime < _BOOT_SECONDS
        return bool(at.time) and abs((at.time or 0) - self._booted.get(at.host, 0)) < _BOOT_SECONDS

    def _add_or_count(self, alarm: Alarm) -> None:
        key = (
            alarm.host,
            alarm.gpu and alarm.gpu.bus_id,
            alarm.says,
            alarm.topic == "process" and alarm.pid,
        )
        first = self._latest.get(key)
        moment = alarm.time or alarm.uptime or 0
        if first and abs(moment - (first.time or first.uptime or 0)) < _SAME_BURST:
            first.count += 1
            first.last_time, first.pid = alarm.time, first.pid or alarm.pid
        else:
            self._latest[key] = alarm
            self._alarms.append(alarm)

    def finish(self) -> None:
        """With only since-boot stamps, the end of the log is the one landmark."""
        if (block := self.last_block) is None:
            return
        ends: dict[str | None, float] = {}
        for line in range(max(0, len(block) - _TAIL_LINES), len(block)) if self._alarms else ():
            at = _wrapper_of(block, line)
            if at.uptime is not None:
                ends[at.host] = at.uptime
        for alarm in self._alarms:
            if alarm.uptime is not None and alarm.host in ends:
                alarm.age = abs(ends[alarm.host] - alarm.uptime)
        self._parsed.node.alarms += self._alarms


def _interpret(alarm: Alarm, fields: dict[str, str]) -> bool:
    """Fills in what a code means, and says whether it means anything."""
    if alarm.topic == "sxid":
        code = int(fields["code"])
        if "fatal" not in fields and ("minor" in fields or not is_fatal_sxid(code)):
            alarm.fault, alarm.says = None, "had a non-fatal NVSwitch error"
        alarm.says += f" (SXid {code})"
        return bool(alarm.fault) or "minor" in fields
    if alarm.topic != "xid":
        alarm.topic = _LIKE_XIDS.get(alarm.topic or "", alarm.topic)
        return True
    xid = describe_xid(int(fields.get("previous") or fields["code"]))
    alarm.fault, alarm.strength, alarm.says = xid.fault, xid.strength, xid.says
    alarm.topic, alarm.remedy = f"xid_{xid.kind}", xid.remedy
    if "previous" in fields:  # second-hand: the line for that Xid is the better witness
        alarm.strength *= 0.7
    if "minor" in fields:
        alarm.fault, alarm.says = None, f"had a non-fatal NVLink error (Xid {fields['code']})"
    if re.search("Reset|Reboot", fields.get("recovery", "")):
        alarm.fault, alarm.strength, alarm.remedy = "gpu_lost", 0.6, "reset"
        alarm.topic, alarm.says = "xid_hardware", "needs a reset (Xid 154)"
    return alarm.topic != "xid_follow_on"
