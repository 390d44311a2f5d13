"""The text of `kubectl describe pod`, `kubectl get pods` and `kubectl get events`.

Name:         train-worker-1
Node:         gpu-07/10.0.0.7
Reason:       Evicted
Message:      The node was low on resource: memory.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gpu_forensics.parsers.evidence.node import JobRecord
from gpu_forensics.parsers.formats.format import Reading, TextFormat
from gpu_forensics.parsers.formats.lines import Line
from gpu_forensics.parsers.formats.schedulers.kubernetes import job_of_pod, pod_state
from gpu_forensics.parsers.text.hosts import is_plain_name, short_host

_DESCRIBED = re.compile(rb"(?m)^Name: +\S+\s*\nNamespace: ")
_LISTED = re.compile(rb"(?m)^(?:NAMESPACE +)?(?:NAME +READY +STATUS|LAST SEEN +TYPE +REASON)")
_FIELD = re.compile(r"( *)(Name|Node|Status|Reason|Message): +(\S.*)")
# A listed event names its object, as in pod/train-0. A described pod's events are its own.
_EVENT = re.compile(r"(?:Normal|Warning) +(\w+) +(?:([\w.]+)/(\S+))?(.*)")
_POD_ROW = re.compile(r"(?<!\S)(?:pod/)?([\w.-]+) +\d+/\d+ +(?:Init:)?([A-Za-z]+)\S* +\d")
_NODE_COLUMN = re.compile(r" (?:[\da-f.:]{7,}|<none>) +([\w.-]+) +\S+ +\S+\s*$")
_PHASES = {  # the STATUS column gives a container's reason in place of the pod's phase
    "Completed": "Succeeded",
    "ContainerStatusUnknown": "Failed",
    "CrashLoopBackOff": "Failed",
}


@dataclass
class _Pod:
    line: Line
    node: str | None = None
    reasons: dict[str, Line] = field(default_factory=dict)
    messages: dict[str, str] = field(default_factory=dict)  # by reason
    last_reason: str = ""


def _fits(data: bytes) -> bool:
    if not any(word in data for word in (b"Namespace: ", b"READY", b"LAST SEEN")):
        return False
    return bool(_DESCRIBED.search(data) or _LISTED.search(data))


def _read(lines: list[Line], file: Reading) -> bool:
    pods: dict[str, _Pod] = {}
    for name, line, kind, value in _statements(lines):
        pod = pods.setdefault(name, _Pod(line))
        if kind == "Node" and is_plain_name(node := value.partition("/")[0]):
            pod.node = short_host(node)
        elif kind == "Message":
            pod.messages.setdefault(pod.last_reason, value)
        elif kind in ("Status", "Reason"):
            pod.reasons.setdefault(value, line)
            pod.last_reason = value
    for name, pod in pods.items():
        reason, state = pod_state({each: pod.messages.get(each, "") for each in pod.reasons})
        quote = pod.reasons.get(reason, pod.line).quote(file.parsed.name)
        hosts = [pod.node] if pod.node else []
        file.parsed.node.jobs.append(
            JobRecord(quote, job_of_pod(name), state, hosts=hosts, pod=name)
        )
    return bool(pods)


def _statements(lines: list[Line]) -> Iterator[tuple[str, Line, str, str]]:
    """The pod that each line is about, the line, and the name and value of what it says."""
    described = None
    for line in lines:
        text = line.text.rstrip()
        if text.startswith("Roles: "):  # the name was a node's
            described = None
        elif found := _FIELD.fullmatch(text):
            if found[2] == "Name" and not found[1]:
                described = found[3]
            elif described:
                yield described, line, found[2], found[3]
        elif event := _EVENT.search(text):
            reason, kind, name, message = event.groups()
            name = name or described
            if name and kind in (None, "pod", "Pod") and not _is_passing(reason, message):
                yield name, line, "Reason", reason
                yield name, line, "Message", message
        elif row := _POD_ROW.search(text):
            yield row[1], line, "Reason", _PHASES.get(row[2], row[2])
            if node := _NODE_COLUMN.search(text):
                yield row[1], line, "Node", node[1]


def _is_passing(reason: str, message: str) -> bool:
    """An event that only sounds like an end: a pull that is retried, or an eviction called off."""
    return reason == "Failed" or "Cancelling deletion" in message


KUBECTL_TEXT = TextFormat("kubernetes", "scheduler", (), _read, fits=_fits)
