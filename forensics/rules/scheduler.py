"""The scheduler's record of how the job ended."""

from collections.abc import Iterator

from gpu_forensics.features.launch import Launch
from gpu_forensics.parsers.evidence.faults import family_of, fault_named
from gpu_forensics.parsers.evidence.node import JobRecord
from gpu_forensics.rules.ending import stop_cues
from gpu_forensics.rules.hypothesis import (
    JOB,
    NOBODY,
    UNCLEAR,
    Hypothesis,
    Locus,
    Proof,
    Symptom,
    at_host,
)

_STOPS = {
    "TIMEOUT": ("time_limit", 0.95, "reached its time limit"),
    "DEADLINE": ("time_limit", 0.93, "reached its deadline"),
    "PREEMPTED": ("preempted", 0.95, "was preempted by the scheduler"),
    "REQUEUED": ("preempted", 0.7, "was requeued"),
    "CANCELLED": ("cancelled", 0.88, "was cancelled"),
}
_FAULTS = {  # and what to say of the job, and of a host
    "NODE_FAIL": ("node_down", "lost a node", "went down"),
    "BOOT_FAIL": ("node_down", "had a node that did not boot", "did not boot"),
    "OUT_OF_MEMORY": ("host_oom", *["went over its host memory limit"] * 2),
    "OUT_OF_DISK": ("storage", "was evicted from a full disk", "ran out of disk space"),
}
_CRASH_SIGNALS = (4, 7, 8, 11)


def recorded_ending(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes a stop, a finish or a bare failure."""
    records, rows = launch.rows.records, _rows(launch)
    if any(row.state in _FAULTS or _is_logged(launch, row) for row in rows):
        return
    if stop := next((row for row in records if row.state in _STOPS), None):
        fault, strength, says = _STOPS[stop.state]
        cues = {**stop_cues(launch, strength), "record.stop": 1}
        if stop.pod:  # an eviction makes the other pods fail
            has_cause = any(t.event.raised and not t.doubts for t in launch.timeline.troubles)
            cues |= {"stop.after_a_failure": has_cause, "stop.after_network_errors": 0}
            cues["record.eviction"] = 1
        yield Hypothesis("scheduler", fault, JOB, cues, says, (_proof(stop),), time=stop.end)
    elif records and all(row.state == "COMPLETED" for row in records) and not launch.has_failed:
        # A script's exit status is that of its last command, whatever failed before.
        if not any(each.is_grave and each.closes_its_file for each in launch.unexplained):
            proofs, cues = (_proof(records[0]),), {"record.completed": 1}
            end = records[0].end
            yield Hypothesis("scheduler", "none", NOBODY, cues, "finished", proofs, time=end)
    elif broke := next((row for row in rows if row.state == "FAILED"), None):
        yield _bare_failure(broke, rows, bool(launch.rows.outputs))


def _rows(launch: Launch) -> list[JobRecord]:
    return [row for record in launch.rows.records for row in (record, *record.steps)]


def _is_logged(launch: Launch, record: JobRecord) -> bool:
    """LSF's reason is also a line of the job's log, or of a copy, and is one witness."""
    return record.scheduler == "lsf" and any(
        event.signature.fault and event.text == record.quote.text for event in launch.rows.events
    )


def _proof(record: JobRecord) -> Proof:
    return Proof(
        record.quote,
        "the scheduler's record of "
        f"{f'pod {record.pod}' if record.pod else f'job {record.job_id}'}",
    )


def recorded_fault(launch: Launch, symptom: Symptom) -> Iterator[Hypothesis]:
    """Proposes a lost node or a memory kill as the cause of what the job saw."""
    failed, seen = [row for row in _rows(launch) if row.state in _FAULTS], symptom.seen
    if not failed or _is_logged(launch, failed[0]):
        return
    record = failed[0]
    fault, of_job, of_host = _FAULTS[record.state]
    symptoms = (fault, "unknown", "none", *fault_named(fault).explains)
    explains = seen.fault in symptoms or family_of(seen.fault) in ("hang", "stop")
    is_unrelated = symptom.is_clear and not explains
    locus = UNCLEAR if is_unrelated else _locus(launch, failed, seen)
    is_shared = (locus.accuses and seen.locus.accuses) or seen.fault == fault
    also = [proof for proof in seen.proofs[:2] if is_shared and proof.quote != record.quote]
    found = Hypothesis(
        "scheduler",
        fault,
        locus,
        {"record.fault": 1, "record.unrelated": is_unrelated},
        of_host if locus.suspects else of_job,
        (_proof(record), *also),
        time=record.end,
        anomaly=seen.anomaly,
    )
    yield symptom.caused_by(found)


def _locus(launch: Launch, failed: list[JobRecord], seen: Hypothesis) -> Locus:
    record, fault = failed[0], _FAULTS[failed[0].state][0]
    hosts = sorted({host for row in failed if row.state == record.state for host in row.hosts})
    if record.lost_host:
        return at_host(launch, record.lost_host)
    if seen.locus.accuses and (not record.pod or seen.suspects[0].host in hosts):
        host = seen.suspects[0].host
        return at_host(launch, host) if fault == "node_down" and host else seen.locus
    is_a_hosts = record.pod or fault == "node_down" or not launch.rows.outputs
    if len(hosts) == 1 and (is_a_hosts or seen.blame != "job"):
        return at_host(launch, hosts[0])
    return JOB if (seen.fault, seen.blame) == (fault, "job") else UNCLEAR


def _bare_failure(record: JobRecord, rows: list[JobRecord], has_logs: bool) -> Hypothesis:
    if record.reason == "too_many_cpus":
        says = "was killed for using more CPUs or threads than it asked for"
        cues, proofs = {"record.fault": 1}, (_proof(record),)
        return Hypothesis("scheduler", "launch_config", JOB, cues, says, proofs, time=record.end)
    # Slurm takes 128 off a status, so 139 shows as 11:0.
    segfaults = (11, 139) if record.scheduler == "slurm" else (139,)
    crashed = next(
        (r for r in rows if r.signal in _CRASH_SIGNALS or r.exit_code in segfaults), None
    )
    if crashed:
        says, proofs = "crashed in native code", (_proof(crashed),)
        cues = {"record.signal": 1}
        return Hypothesis(
            "scheduler", "process_crash", UNCLEAR, cues, says, proofs, time=crashed.end
        )
    says = (
        "could not be started, and only the scheduler's own log could say why"
        if record.reason == "not_started"
        else "failed, and its logs show no error of a known kind"
        if has_logs
        else "failed, but only its logs could say why"
    )
    return Hypothesis(
        "scheduler", "unknown", UNCLEAR, {"record.failed": 1}, says, (_proof(record),)
    )
