"""What the nodes recorded, as the cause of what the job saw."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.node.signs import Sign
from gpu_forensics.features.node.window import STALE_AGE
from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.parsers.evidence.rows import Process
from gpu_forensics.parsers.text.clock import is_yearless
from gpu_forensics.rules.hypothesis import (
    DECISIVE,
    JOB,
    UNCLEAR,
    Cues,
    Hypothesis,
    Locus,
    Part,
    Proof,
    Symptom,
    weight_of,
)
from gpu_forensics.rules.relevance import SURE, is_cause

_PORT_CAUSES = {"net_link": "fabric.port", "slow_network": "fabric.slow_port"}
_CAUSES: dict[str | None, str] = {"memory_uncorrected": "host.bad_memory"}
_SLOWING = ("gpu_throttle", "gpu_pcie", "gpu_nvlink", "slow_network")
_TIE = 0.015
_TOGETHER_SECONDS = 30
_INCIDENT_SECONDS = 3600


def hardware(launch: Launch, symptom: Symptom) -> Iterator[Hypothesis]:
    """Proposes each fault that a node recorded where and when it could explain the symptom."""
    seen = symptom.seen
    groups: defaultdict[str, list[Sign]] = defaultdict(list)
    for sign in launch.node.signs:
        if sign.alarm.fault and is_cause(launch, sign, symptom):
            groups[sign.alarm.fault].append(sign)
    old = _old_ones(launch, [sign for signs in groups.values() for sign in signs])
    for fault, signs in sorted(groups.items()):
        signs.sort(key=lambda sign: (sign in old, _rank(sign, seen)))
        lead = signs[0]
        if lead in old and not launch.node.has_job:
            continue  # another incident, and no rival account of the latest: the notes list it
        cues = {
            "node.alarm": 1,
            "line.no_failure_followed": 0,  # the node's record is the failure's proof
            "node.strength": weight_of(lead.alarm.strength),
            "node.same_fault": fault == seen.fault,
            "node.unsure_join": bool(lead.doubt),
            "node.older": lead in old and fault != seen.fault,
            "node.follows_a_death": _follows_a_death(fault, groups, old),
        }
        yield symptom.caused_by(_with_job_side(launch, _recorded(launch, signs, seen, cues), seen))


def _old_ones(launch: Launch, signs: list[Sign]) -> set[Sign]:
    """Of events that cannot be dated against the job, those a day or more before the newest."""
    if not launch.node.has_job:
        return _earlier_incidents(signs)
    hosts = launch.rows.all_hosts
    comparable: defaultdict[tuple[bool, bool], dict[Sign, float]] = defaultdict(dict)
    for sign in signs:
        time = sign.alarm.last_time or sign.alarm.time
        if time and sign.timing == "unknown" and not sign.alarm.is_state:
            comparable[is_yearless(time), sign.alarm.host in hosts][sign] = time
    old: set[Sign] = set()
    for times in comparable.values():
        newest = max(times.values())
        old.update(sign for sign, time in times.items() if newest - time >= STALE_AGE)
    return old


def _earlier_incidents(signs: list[Sign]) -> set[Sign]:
    """With no job to date them by, the events that a later incident has overtaken.

    A dead GPU or bad memory begins a new incident after an hour, and a lesser fault after a day. A
    program's error begins none. What is still so at the end of the files is never old.
    """
    lasting = {(sign.process, sign.alarm.fault) for sign in signs if sign.alarm.is_state}
    clocks: defaultdict[object, dict[Sign, float]] = defaultdict(dict)
    for sign in signs:
        alarm = sign.alarm
        if time := alarm.last_time or alarm.time:
            clocks[is_yearless(time)][sign] = time
        elif alarm.uptime:
            clocks[alarm.host, alarm.quote.file][sign] = alarm.uptime
    old: set[Sign] = set()
    for times in clocks.values():
        horizon = max(time - _quiet_before(sign) for sign, time in times.items())
        old.update(sign for sign, time in times.items() if time <= horizon)
    return {sign for sign in old if (sign.process, sign.alarm.fault) not in lasting}


def _quiet_before(sign: Sign) -> float:
    """The seconds by which another event must precede this one, to be another incident."""
    alarm = sign.alarm
    if alarm.topic in ("xid_application", "process"):
        return float("inf")
    is_grave = alarm.fault in ("gpu_lost", "gpu_memory") and alarm.strength >= SURE
    return _INCIDENT_SECONDS if is_grave else STALE_AGE


def _follows_a_death(fault: str, groups: dict[str, list[Sign]], old: set[Sign]) -> bool:
    """A GPU that dies takes its links down with it, and overheating often comes before."""
    return fault in ("gpu_nvlink", "gpu_throttle", "gpu_pcie") and any(
        sign.alarm.strength >= max(SURE, groups[fault][0].alarm.strength) and sign not in old
        for dead in ("gpu_lost", "gpu_memory")
        for sign in groups.get(dead, ())
    )


def _rank(sign: Sign, seen: Hypothesis) -> tuple[float, bool, bool, float, float]:
    alarm = sign.alarm
    strength = alarm.strength - 0.05 * (sign.timing != "at_failure")
    count = alarm.count if alarm.topic == "telemetry" else 0
    is_other = sign.process not in seen.suspects[:1]
    return -strength, is_other, bool(sign.doubt), -count, alarm.time or alarm.uptime or 0


def _recorded(launch: Launch, signs: list[Sign], seen: Hypothesis, cues: Cues) -> Hypothesis:
    lead, alarm = signs[0], signs[0].alarm
    locus, detail = _scope(launch, signs, seen)
    is_a_port = alarm.fault in ("net_link", "slow_network") and locus.blame == "host"
    if is_a_port and alarm.name:
        locus = replace(locus, part=Part("port", alarm.name))
    is_adopted = locus.blame == "rank" and locus.suspects[0] is not lead.process
    doubt = lead.doubt and (
        "the rank is the one that the job's log points to" if is_adopted else lead.doubt
    )
    if lead.doubt and lead.timing == "unknown" and not alarm.is_state:
        detail = f"That record may not be from the job's time. {detail}".strip()
    time = None if alarm.is_state else alarm.time
    if time and (alarm.count == 1 or not alarm.last_time):
        time = launch.node.window.on_job_clock(alarm.last_time or time, alarm.utc_offset)
    is_sure = not (lead.doubt or cues["node.older"] or cues["node.follows_a_death"])
    return Hypothesis(
        "hardware",
        alarm.fault or "unknown",
        locus,
        cues,
        _says(lead, locus),
        tuple(
            Proof(s.alarm.quote, f"the node's own record: it {s.alarm.says}", s.process)
            for s in _distinct(signs)
        ),
        advice=alarm.advice,
        cause=_PORT_CAUSES.get(alarm.fault or "") if locus.part else _CAUSES.get(alarm.name),
        topic="link_counter" if (alarm.topic, seen.fault) == ("port", "net_link") else None,
        time=time,
        anomaly=seen.anomaly,
        detail=detail,
        remedy=alarm.remedy,
        notes=(f"The join to the job is uncertain: {doubt}.",) if doubt else (),
        chain=seen.chain,
        is_decisive=alarm.strength >= DECISIVE and is_sure,
    )


def _says(lead: Sign, locus: Locus) -> str:
    alarm = lead.alarm
    if locus.blame == "host" and alarm.gpu:
        return f"has {len(locus.suspects) - 1} GPUs, and each {alarm.says}"
    if locus.blame in ("host", "unclear") and alarm.topic == "process":
        return f"had a process ({alarm.name}) that {alarm.says}"
    if locus.blame == "unclear" and alarm.gpu:
        return f"ran on a GPU that {alarm.says}"
    return f"ran on several hosts, and each {alarm.says}" if locus.blame == "job" else alarm.says


def _with_job_side(launch: Launch, found: Hypothesis, seen: Hypothesis) -> Hypothesis:
    if (seen.fault, seen.rule, family_of(seen.fault)) == (found.fault, "first_failure", "job"):
        # The job's own words say more than the driver's.
        proofs = (*seen.proofs[:2], *found.proofs)
        return replace(found, proofs=proofs, says=seen.says, advice=seen.advice, time=seen.time)
    saw = [
        proof._replace(note=f"what the job saw: {proof.note}")
        for proof in seen.proofs[: seen.fault != "none"]
    ]
    slow = launch.slowdown
    if found.fault == "net_link" and not launch.has_failed and (slow or seen.rule == "slow"):
        found = replace(found, fault="slow_network")
    if seen.rule == "slow":
        found = replace(found, detail=seen.detail)
    elif slow and found.fault in _SLOWING and not found.anomaly:
        saw.insert(0, Proof(slow.onset.quote, "the first slow step"))
        if found.fault == "slow_network":  # the counters' clock may not be the job's
            found = replace(found, time=slow.onset.time or found.time)
        change = f"Steps went from {slow.before:.3g} s to {slow.after:.3g} s."
        found = replace(
            found.with_cues({"node.with_a_slowdown": 1, "node.slow_port": bool(found.locus.part)}),
            anomaly="slow_compute" if found.fault == "gpu_throttle" else "slow_network",
            detail=f"{change} {found.detail}".strip(),
        )
    if found.topic == "link_counter":  # the job's line shows the failure, and the counter whose
        return replace(found, proofs=(*saw, *found.proofs))
    return replace(found, proofs=(found.proofs[0], *saw, *found.proofs[1:]))


def _distinct(signs: list[Sign]) -> list[Sign]:
    firsts: dict[object, Sign] = {}
    for sign in signs:
        firsts.setdefault((sign.process, sign.alarm.says[:12]), sign)
    return list(firsts.values())[:5]


def _scope(launch: Launch, signs: list[Sign], seen: Hypothesis) -> tuple[Locus, str]:
    """Whose it is, and a sentence on why where one is needed."""
    lead = signs[0]
    equals = [
        s for s in signs if s.alarm.strength >= lead.alarm.strength - _TIE and _is_alike(lead, s)
    ]
    struck = list(dict.fromkeys(sign.process for sign in equals if sign.process))
    first = struck[0]
    hosts = {process.host for process in struck}
    if lead.alarm.topic == "xid_application":
        detail = "Such an error is the program's doing, and no proof of bad hardware."
        return _application_locus(launch, struck, seen), detail
    is_singled_out = (
        seen.locus.accuses and first is seen.suspects[0] and not seen.cues.get("rank.common_error")
    )
    if len(hosts) > 1 and not (lead.alarm.gpu and len(hosts) < 3) and not is_singled_out:
        return JOB, f"It struck {len(hosts)} hosts at once, so suspect what they share."
    if first.shared:
        return _host_locus(launch, lead, first, seen), ""
    on_host = [process for process in struck if process.host == first.host]
    if len(on_host) > 2 or (
        len(on_host) == 2 and lead.alarm.fault != "gpu_nvlink" and first not in seen.suspects[:1]
    ):
        whole = launch.host(first.host) if first.host else Process(shared=True)
        return Locus("host", (whole, *on_host)), ""
    if first.rank is None and (rank := _logs_own_suspect(launch, seen, first)):
        return Locus("rank", (rank,), first), ""
    return Locus("gpu" if first.rank is None else "rank", tuple(struck[:4])), ""


def _is_alike(lead: Sign, other: Sign) -> bool:
    first, second = lead.alarm, other.alarm
    if first.topic == "telemetry" and second.count < first.count / 3:
        return False  # the far end of a bad link counts a few errors too
    if first.is_state or first.topic == "throttle":
        return True
    if first.topic in ("port", "host_counter") and first.last_time and second.last_time:
        return (first.time or 0) <= second.last_time and (second.time or 0) <= first.last_time
    gap = abs((first.time or first.uptime or 0) - (second.time or second.uptime or 0))
    return gap <= _TOGETHER_SECONDS


def _logs_own_suspect(launch: Launch, seen: Hypothesis, place: Process) -> Process | None:
    """The rank that the job's log accuses, if nothing says that it ran elsewhere."""
    if seen.blame != "rank":
        return None
    rank = seen.locus.placed(launch)[0]
    is_there = None in (rank.host, place.host) or rank.host == place.host
    return seen.suspects[0] if is_there and (place.shared or not rank.gpu.bus_id) else None


def _host_locus(launch: Launch, lead: Sign, host: Process, seen: Hypothesis) -> Locus:
    is_of_a_process = lead.alarm.topic == "process"
    if (is_of_a_process or host.host is None) and (rank := _logs_own_suspect(launch, seen, host)):
        return Locus("rank", (rank,))
    if host.host is None and seen.locus.accuses:
        return seen.locus
    if host.host is None and (is_of_a_process or launch.node.has_job):
        return JOB if (seen.blame, seen.fault) == ("job", lead.alarm.fault) else UNCLEAR
    return Locus("host", (host,))


def _application_locus(launch: Launch, struck: list[Process], seen: Hypothesis) -> Locus:
    if seen.fault == "cuda_error" and seen.blame != "unclear":
        return seen.locus
    if len(struck) == 1 and struck[0].rank is not None:
        return Locus("rank", tuple(struck))
    return Locus("job" if len(struck) > 2 and launch.node.has_job else "unclear", tuple(struck[:4]))
