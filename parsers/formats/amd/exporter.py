"""AMD's Device Metrics Exporter. Its names may have the prefix `amd_`.

gpu_ecc_uncorrect_umc{card_model="102-G30211-0C",gpu_id="3",hostname="node1"} 2
"""

import re

from gpu_forensics.parsers.formats.amd.exporter_labels import in_common_terms, is_amds
from gpu_forensics.parsers.formats.format import JsonFormat, Reading, TextFormat
from gpu_forensics.parsers.formats.lines import Line
from gpu_forensics.parsers.formats.telemetry.prometheus import parse_labels
from gpu_forensics.parsers.formats.telemetry.samples import by_role

_SAMPLE = re.compile(r"((?:amd_)?(?:gpu|pcie)_\w+)\{(.*)\}\s+(\S+)(?:\s+(\d{10,13}))?\s*")
_SAMPLE_LINE = re.compile(rb'(?m)^(?:[\w.-]+: )?(?:amd_)?(?:gpu|pcie)_\w+\{.*\bgpu_id="')
_QUERIED = re.compile(
    rb'"(?:card_model|gpu_partition_id|clock_type)"\s*:|"__name__"\s*:\s*"(?:amd_gpu|gpu_ecc)_'
)


def read_amd_exporter(lines: list[Line], file: Reading) -> bool:
    found, samples = False, file.samples
    for line in lines:
        sample = _SAMPLE.fullmatch(line.text)
        if sample and is_amds(labels := parse_labels(sample[2]) | {"__name__": sample[1]}):
            roles = {"host": line.host or ""} | by_role(in_common_terms(labels), samples.columns)
            time = float(sample[4][:10]) if sample[4] else None
            device, name, part = samples.device(roles), roles["metric"], roles.get("part", "")
            samples.add(device, name, sample[3], line.number, time, is_utc=True, part=part)
            found = True
    return found


AMD_EXPORTER = TextFormat(
    "amd-exporter",
    "node",
    (b'gpu_id="',),
    read_amd_exporter,
    fits=lambda head: b'gpu_id="' in head and bool(_SAMPLE_LINE.search(head)),
)
# Prometheus's own reader takes the values. This names their source, by which advice is chosen.
AMD_QUERY_RESULT = JsonFormat(
    "amd-exporter",
    "node",
    rb'"metric"\s*:\s*\{',
    lambda _, file: b'"gpu_id"' in file.data and bool(_QUERIED.search(file.data)),
)
