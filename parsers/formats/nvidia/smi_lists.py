"""`nvidia-smi -L`, its NVLink reports, and its own error messages.

GPU 0: Tesla V100-SXM2-32GB (UUID: GPU-...)
     Link 0: CRC Errors: 0
"""

import re
from collections import defaultdict

from gpu_forensics.parsers.evidence.node import Alarm, Device, Gpu
from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.formats.format import TextFormat
from gpu_forensics.parsers.formats.lines import Line
from gpu_forensics.parsers.formats.telemetry.samples import Samples
from gpu_forensics.parsers.text.devices import bus_id

_GPU = re.compile(r"GPU (\d{1,3}): (.+?) \(UUID: (\S+)\)")
_COUNTER = re.compile(r"\s+Link \d+: ([A-Za-z ]+): (\d{1,18})")
_STATE = re.compile(r"\s+Link \d+: (?:(<inactive>)|[\d.]+ GB/s)")
_METRICS = {
    "replay errors": "nvlink_replays",
    "recovery errors": "nvlink_recoveries",
    "crc errors": "nvlink_crc_errors",
    # NVLink 5. Its FEC and raw counts are left out: they grow by millions on a sound link.
    "malformed packet errors": "nvlink_malformed_packets",
    "buffer overrun errors": "nvlink_buffer_overruns",
    "rx errors": "nvlink_rx_errors",
    "rx remote errors": "nvlink_rx_remote_errors",
    "rx general errors": "nvlink_rx_general_errors",
    "local link integrity errors": "nvlink_integrity_errors",
    "tx discards": "nvlink_tx_discards",
    "link recovery successful events": "nvlink_successful_recoveries",
    "link recovery failed events": "nvlink_failed_recoveries",
    "total link recovery events": "nvlink_recovery_events",
    "effective errors": "nvlink_effective_errors",
    "symbol errors": "nvlink_symbol_errors",
}
_NO_HANDLE = re.compile(r"Unable to determine the device handle for (?:GPU|gpu) ?(?:(\d+): )?")
_NO_DRIVER = re.compile(r"Failed to initialize NVML|NVIDIA-SMI has failed")
_NO_DEVICES = "No devices were found"


def read_smi_lists(lines: list[Line], samples: Samples) -> bool:
    reports: list[tuple[Device, defaultdict[str, list[tuple[int, int]]]]] = []
    for line in lines:
        if gpu := _GPU.match(line.text):
            roles = {"host": line.host or "", "gpu": gpu[1], "model": gpu[2], "uuid": gpu[3]}
            reports.append((samples.device(roles), defaultdict(list)))
        elif reports and (counter := _COUNTER.match(line.text)):
            if metric := _METRICS.get(counter[1].lower()):
                reports[-1][1][metric].append((int(counter[2]), line.number))
        elif reports and (state := _STATE.match(line.text)):
            reports[-1][1]["nvlink_links_down"].append((bool(state[1]), line.number))
        elif reports and "all links are inActive" in line.text:
            reports[-1][1]["nvlink_links_down"].append((99, line.number))
    for device, metrics in reports:
        for metric, links in metrics.items():
            samples.add(device, metric, str(sum(count for count, _ in links)), max(links)[1])
    return bool(reports)


def read_smi_errors(lines: list[Line], parsed: ParsedFile) -> bool:
    alarms = []
    for line in lines:
        if found := _NO_HANDLE.match(line.text):
            gpu = Gpu(int(found[1]) if found[1] else None, bus_id(line.text))
            alarms.append(
                Alarm(
                    line.quote(parsed.name),
                    "gpu_lost",
                    0.92,
                    "no longer answers nvidia-smi",
                    line.host,
                    gpu,
                    is_state=True,
                )
            )
        elif _NO_DRIVER.match(line.text):
            alarms.append(
                Alarm(
                    line.quote(parsed.name),
                    "gpu_driver",
                    0.88,
                    "has a driver that nvidia-smi cannot use",
                    line.host,
                    is_state=True,
                )
            )
        elif line.text.startswith(_NO_DEVICES):
            # A shell outside the job's allocation sees the same, so it only backs a GPU's error.
            says = "shows nvidia-smi no GPU, or it was run without access to them"
            place = line.quote(parsed.name)
            alarms.append(
                Alarm(place, "gpu_driver", 0.88, says, line.host, None, "no_gpus", is_state=True)
            )
    parsed.node.alarms += alarms
    return bool(alarms)


SMI_LISTS = TextFormat(
    "nvidia-smi", "node", (b"(UUID: GPU-",), lambda lines, file: read_smi_lists(lines, file.samples)
)
SMI_ERRORS = TextFormat(
    "nvidia-smi",
    "node",
    (
        b"Unable to determine the device handle",
        b"Failed to initialize NVML",
        b"NVIDIA-SMI has failed",
        b"No devices were found",
    ),
    # In a job's log, the signatures know these lines.
    lambda lines, file: not file.is_log and read_smi_errors(lines, file.parsed),
)
