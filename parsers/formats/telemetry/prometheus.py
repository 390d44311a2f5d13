"""dcgm-exporter's text, and the JSON answer to a Prometheus query.

DCGM_FI_DEV_GPU_TEMP{gpu="0",UUID="GPU-...",Hostname="node1"} 61
"""

import re
from typing import Any

from gpu_forensics.parsers.formats.amd.exporter_labels import in_common_terms
from gpu_forensics.parsers.formats.format import JsonFormat, Reading, TextFormat
from gpu_forensics.parsers.formats.lines import Line
from gpu_forensics.parsers.formats.telemetry.host_samples import (
    host_metric,
    is_node_exporters,
    part_of,
)
from gpu_forensics.parsers.formats.telemetry.samples import Samples, by_role

_SAMPLE = re.compile(r"(DCGM_\w+)\{(.*)\}\s+(\S+)(?:\s+(\d{10,13}))?\s*")
_SAMPLE_LINE = re.compile(rb"(?m)^(?:[\w.-]+: )?DCGM_\w+\{.*\} \S+(?: \d+)?\r?$")
_LABEL = re.compile(r'(\w+)\s*=\s*"((?:[^"\\]|\\.)*)"')
_METRIC_KEY = re.compile(rb'"metric"\s*:')


def parse_labels(text: str) -> dict[str, str]:
    return dict(_LABEL.findall(text))


def read_exporter(lines: list[Line], samples: Samples) -> bool:
    found = False
    for line in lines:
        if sample := _SAMPLE.fullmatch(line.text):
            roles = {"host": line.host or ""} | by_role(parse_labels(sample[2]), samples.columns)
            time = float(sample[4][:10]) if sample[4] else None
            device, part = samples.device(roles), roles.get("part", "")
            samples.add(device, sample[1], sample[3], line.number, time, is_utc=True, part=part)
            found = True
    return found


def read_query_result(documents: list[Any], data: bytes, name: str, samples: Samples) -> bool:
    results = [result for document in documents for result in _results(document)]
    line, counted = 1, 0
    for result, key in zip(results, _METRIC_KEY.finditer(data), strict=False):
        line, counted = line + data.count(b"\n", counted, key.start()), key.start()
        labels = {label: str(value) for label, value in result["metric"].items()}
        roles = by_role(in_common_terms(labels), samples.columns)
        # An expression drops the metric's name; people then keep it in the file's.
        metric = roles.get("metric") or name.rpartition("/")[2].partition(".")[0]
        readings = result.get("values") or [result["value"]]
        if is_node_exporters(metric):
            host, port = roles.get("host"), part_of(labels)
            near = data[key.start() : key.start() + 400].partition(b"}")[0].partition(b"\n")[0]
            for time, value in readings if host_metric(metric) else ():
                text = near.decode(errors="ignore")
                samples.of_hosts.add(host, port, metric, str(value), line, float(time), text)
            continue
        device, part = samples.device(roles), roles.get("part", "")
        for time, value in readings:
            samples.add(device, metric, str(value), line, float(time), is_utc=True, part=part)
    return bool(results)


def _results(document: Any) -> list[dict[str, Any]]:
    if isinstance(document, list):
        return [result for item in document for result in _results(item)]
    if not isinstance(document, dict):
        return []
    if isinstance(document.get("metric"), dict):
        return [document] if document.get("values") or document.get("value") else []
    return _results(list(document.values()))


EXPORTER = TextFormat(
    "dcgm-exporter",
    "node",
    (b"DCGM_FI_", b"DCGM_EXP_"),
    lambda lines, file: read_exporter(lines, file.samples),
    fits=lambda head: b"DCGM_" in head and bool(_SAMPLE_LINE.search(head)),
)


def _read_refusal(documents: list[Any], file: Reading) -> bool:
    """curl saves Prometheus's refusal as if it were the answer."""
    for document in documents:
        if isinstance(document, dict) and document.get("status") == "error":
            file.parsed.problems.append(
                f"Prometheus refused the query: {document.get('error')!s:.200}"
            )
    return False


QUERY_REFUSAL = JsonFormat(
    "prometheus", "node", rb'"status"\s*:\s*"error"\s*,\s*"errorType"', _read_refusal
)
QUERY_RESULT = JsonFormat(
    "prometheus",
    "node",
    rb'"metric"\s*:\s*\{',
    lambda documents, file: read_query_result(documents, file.data, file.parsed.name, file.samples),
)
