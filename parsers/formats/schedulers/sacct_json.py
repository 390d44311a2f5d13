"""`sacct --json`. From Slurm 23.02 a number may be an object, and from 23.11 a state is a list.

{"jobs": [{"job_id": 15, "state": {"current": ["TIMEOUT"]}, "nodes": "n[1-2]", "steps": []}]}
"""

import re
from typing import Any

from gpu_forensics.parsers.evidence.node import JobRecord, Quote
from gpu_forensics.parsers.formats.format import JsonFormat, Reading
from gpu_forensics.parsers.text.hosts import Ranges

_STATE = re.compile(rb'"state"\s*:\s*\{\s*(?:"reason"\s*:\s*"[^"]*",\s*)?"current"\s*:[\s\[]*"')


def _read(documents: list[Any], file: Reading) -> bool:
    jobs = [
        job
        for document in documents
        if isinstance(document, dict)
        for job in document.get("jobs", [])
        if "derived_exit_code" in job and "state" in job
    ]
    ranges, states = Ranges(len(file.data)), _STATE.finditer(file.data)
    line, counted = 1, 0
    for job in jobs:
        if found := next(states, None):
            line, counted = line + file.data.count(b"\n", counted, found.end()), found.end()
        quote = file.text.quote(line, _state(job))
        record = _record(job, _job_id(job), quote, ranges)
        record.account, record.user = job.get("account") or None, job.get("user") or None
        paths = (job.get(f"{stream}_expanded") for stream in ("stdout", "stderr"))
        record.outputs = sorted({path for path in paths if isinstance(path, str) and path})
        allocated = job.get("tres", {}).get("allocated", [])
        record.gpus = next((int(t["count"]) for t in allocated if t.get("name") == "gpu"), None)
        record.steps = [
            _record(step, record.job_id, quote, ranges) for step in job.get("steps", [])
        ]
        file.parsed.node.jobs.append(record)
    file.parsed.problems += filter(None, [ranges.problem])
    return bool(jobs)


def _record(entry: dict[str, Any], job_id: str, quote: Quote, ranges: Ranges) -> JobRecord:
    nodes, time, code = entry.get("nodes") or "", entry.get("time", {}), entry.get("exit_code", {})
    nodes = nodes if isinstance(nodes, str) else nodes.get("range") or ""
    signal = code.get("signal", {})
    return JobRecord(
        quote,
        job_id,
        _state(entry),
        exit_code=_number(code.get("return_code")),
        signal=_number(signal.get("signal_id") or signal.get("id")),
        hosts=[] if nodes.startswith("None") else ranges.hosts(nodes),
        start=_number(time.get("start")) or None,
        end=_number(time.get("end")) or None,
        elapsed=_number(time.get("elapsed")),
    )


def _job_id(job: dict[str, Any]) -> str:
    array = job.get("array", {})
    task = _number(array.get("task_id"))
    return (
        f"{array['job_id']}_{task}"
        if array.get("job_id") and task is not None
        else str(job["job_id"])
    )


def _state(entry: dict[str, Any]) -> str:
    state = entry.get("state") or ""
    state = state["current"] if isinstance(state, dict) else state
    return str(state[0] if isinstance(state, list) and state else state)


def _number(value: Any) -> int | None:
    if isinstance(value, dict):
        value = value.get("number") if value.get("set", True) else None
    return None if value is None else int(value)


SACCT_JSON = JsonFormat("sacct", "scheduler", rb'"derived_exit_code"\s*:\s*\{', _read)
