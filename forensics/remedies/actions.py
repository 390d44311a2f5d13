"""What to do about a fault. Commands are printed for a person to paste, and never run."""

from gpu_forensics.features.launch import Launch
from gpu_forensics.parsers.evidence.faults import ActionKind, family_of, fault_named
from gpu_forensics.remedies import commands
from gpu_forensics.remedies.matching import Remedy
from gpu_forensics.remedies.releases import upgrades
from gpu_forensics.remedies.situation import Situation
from gpu_forensics.rules.hypothesis import Hypothesis
from gpu_forensics.rules.relevance import SURE
from gpu_forensics.verdict import Action

EXIT_CODES: dict[ActionKind, int] = {
    "none": 0,
    "resubmit": 10,
    "drain": 11,
    "reset": 12,
    "fix_code": 13,
    "fix_config": 14,
    "investigate": 15,
}

_ENOUGH_TO_DRAIN = 0.7  # the confidence
_ENOUGH_TO_COMPARE = 3  # hosts; of two that differ, either may be the odd one


def recommend(situation: Situation, remedy: Remedy) -> list[Action]:
    launch, best = situation.launch, situation.best
    is_stop = family_of(best.fault) == "stop"
    if situation.finished_later:
        actions = [Action(kind="none", text="Nothing for this job: it restarted, and finished.")]
        has_passed = is_stop or remedy.restart == "yes"
        actions += [] if has_passed else _for_fault(situation, remedy, is_over=True)
    elif is_stop and launch.timeline.course.finish:
        actions = [
            Action(kind="none", text="Nothing: it had finished, and was stopped as it shut down.")
        ]
    elif launch.has_failed and situation.has_finished:
        text = "Nothing for this job: it had reached its target, and failed as it shut down."
        actions = [Action(kind="none", text=text), *_for_fault(situation, remedy, is_over=True)]
    elif is_stop and situation.is_queued_again:
        actions = [Action(kind="none", text="Nothing: the scheduler has queued it again.")]
    else:
        is_over = bool(launch.timeline.course.finish) and not launch.has_failed
        actions = _for_fault(situation, remedy, is_over)
    return [*actions, *upgrades(situation), *_for_broken_bystanders(launch, best)]


def hosts_to_avoid(situation: Situation, remedy: Remedy) -> list[str]:
    """Those that a restart should stay off, whether or not they are to be drained."""
    if (part := situation.best.locus.part) and part.kind != "port":
        return list(part.hosts)
    is_theirs = _is_hardwares(situation, remedy) or _is_one_hosts(situation, remedy)
    return _accused_hosts(situation) if is_theirs or remedy.restart == "elsewhere" else []


def _accused_hosts(situation: Situation) -> list[str]:
    best = situation.best
    suspects = best.locus.placed(situation.launch) if best.locus.accuses else []
    # After the accused come the ranks that it struck, and leads.
    accused = [s for s in suspects if s.shared] if best.blame == "host" else []
    return sorted({suspect.host for suspect in accused or suspects[:1] if suspect.host})


def _is_hardwares(situation: Situation, remedy: Remedy) -> bool:
    """A driver that seems broken is often a job's own set-up, unless other hosts had none of it."""
    best, cause = situation.best, remedy.cause
    if best.locus.part:
        return best.locus.accuses
    if remedy.kind in ("drain", "reset") and not (cause and cause.kind):
        return best.blame != "job" and best.remedy != "fix_config"
    if remedy.kind in ("drain", "reset"):
        return True
    if (
        not fault_named(best.fault).is_hardware
        or best.blame == "job"
        or best.remedy == "fix_config"
    ):
        return False
    is_witnessed = best.rule != "first_failure" or len(situation.launch.rows.all_hosts) > 1
    is_a_hosts = bool(cause and cause.on_one_host) and best.locus.accuses and is_witnessed
    return is_a_hosts or (remedy.kind == "investigate" and best.fault != "gpu_driver")


def _is_one_hosts(situation: Situation, remedy: Remedy) -> bool:
    """What fails on one host of many is that host's, unless it is the program's own doing."""
    cause, best = remedy.cause, situation.best
    if len(situation.launch.rows.all_hosts) < _ENOUGH_TO_COMPARE or not best.locus.accuses:
        return False
    is_of_a_state = cause.on_one_host if cause else remedy.kind == "fix_config"
    return is_of_a_state and best.blame == "host" and best.fault != "host_oom"


def _for_broken_bystanders(launch: Launch, best: Hypothesis) -> list[Action]:
    """Hardware that did not cause this, but would break the next run."""
    broken = {
        s.alarm.host
        for s in launch.node.signs
        if s.alarm.topic == "xid_hardware" and s.alarm.strength >= SURE and s.alarm.fault
        if (best.rule, best.fault) != ("fabric", s.alarm.fault)
    }
    hosts = sorted(
        host
        for host in broken - {s.host for s in best.suspects if best.rule == "hardware"}
        if host and host in launch.rows.hosts
    )
    names = ", ".join(hosts[:8])
    text = f"Have {names} checked before it is used again: see its GPU error in this report."
    return [Action(kind="investigate", text=text)] if hosts else []


def _for_fault(situation: Situation, remedy: Remedy, is_over: bool) -> list[Action]:
    """`is_over`: the job finished, so there is nothing to resubmit."""
    launch, best = situation.launch, situation.best
    if _is_hardwares(situation, remedy):
        return _for_hardware(situation, remedy, is_over)
    if best.locus.part:
        return _for_fabric(situation, remedy, is_over)
    if family_of(best.fault) == "slow" and best.blame != "job":
        return _for_slowness(launch, best, remedy, is_over)
    if remedy.kind == "resubmit":
        return commands.resubmit(launch, remedy.text, may_be_queued=best.fault == "preempted")
    is_shared = fault_named(best.fault).is_hardware and best.blame == "job"
    is_shared &= best.rule != "fabric"
    kind = "fix_config" if is_shared or remedy.kind in ("drain", "reset") else remedy.kind
    text = remedy.text or "Fix what the hosts share."
    fix = Action(kind=kind, text=text, command=remedy.command)
    hosts = [] if is_over else hosts_to_avoid(situation, remedy)
    if hosts and _is_one_hosts(situation, remedy) and kind != "investigate":
        others = len(launch.rows.all_hosts) - len(hosts)
        return [
            commands.exclude(launch, hosts, f"the job's other {others} hosts do not show this"),
            fix,
        ]
    return [fix, commands.exclude(launch, hosts)] if hosts else [fix]


def _for_fabric(situation: Situation, remedy: Remedy, is_over: bool) -> list[Action]:
    """No host is drained for what it is plugged into."""
    check = Action(kind="investigate", text=remedy.text, command=remedy.command)
    hosts, part = hosts_to_avoid(situation, remedy), situation.best.locus.part
    if is_over or not (hosts and part and situation.launch.node.has_job):
        return [check]
    text = f"Until then, resubmit on hosts that do not depend on {part.name}."
    away = commands.exclude(situation.launch, hosts)
    return [check, Action(kind="resubmit", text=text, command=away.command)]


def _for_hardware(situation: Situation, remedy: Remedy, is_over: bool) -> list[Action]:
    launch, best = situation.launch, situation.best
    advice = [Action(kind="investigate", text=remedy.text, command=remedy.command)] * bool(
        remedy.text
    )
    is_ordered = remedy.cause is not None and remedy.cause.kind in ("drain", "reset")  # by a site
    if not best.locus.accuses and not is_ordered:
        hosts = sorted({suspect.host for suspect in best.suspects if suspect.host})
        leads = f", starting with {', '.join(hosts[:4])}" if hosts else ""
        text = f"Test the job's hosts and links{leads}. Drain nothing yet."
        return [Action(kind="investigate", text=text), *advice]
    hosts = _accused_hosts(situation)
    is_doubted = situation.confidence < _ENOUGH_TO_DRAIN and not _is_surely_dead(launch, best)
    if not is_ordered and (is_doubted or not best.is_proven):
        text = f"Test {', '.join(hosts[:4]) or 'its host'}, and drain it only if it fails."
        return [Action(kind="investigate", text=text), *advice]
    if hosts:
        steps = commands.drain(launch, hosts, best.fault, is_over)
    else:
        steps = [
            Action(kind="drain", text="Drain the suspect's host, which these files do not name.")
        ]
    is_busy = best.topic == "leftover" and best.blame == "rank"
    if ("reset" in (best.remedy, remedy.kind) or is_busy) and best.blame in ("rank", "gpu"):
        steps.insert(0, commands.reset(best.locus.placed(launch)[0], "amd" in situation.variants))
    return [steps[0], *advice, *steps[1:]]


def _is_surely_dead(launch: Launch, best: Hypothesis) -> bool:
    """A lost GPU on a host of the job is to be drained, whatever else may have ended the run."""
    return best.fault == "gpu_lost" and any(
        sign.alarm.strength >= SURE
        and sign.alarm.host in launch.rows.all_hosts
        and sign.timing in ("before_start", "at_failure")
        for sign in launch.node.signs
        if sign.alarm.quote == best.proofs[0].quote
    )


def _for_slowness(launch: Launch, best: Hypothesis, remedy: Remedy, is_over: bool) -> list[Action]:
    text = "Test the hosts, to tell a bad GPU or link from uneven work:"
    check = Action(
        kind="investigate", text=text, command="torchrun ... -m probe_lite.check --out check/"
    )
    host = best.suspects[0].host if best.locus.accuses else None
    drain = commands.drain(launch, [host], best.fault, is_over) if host else []
    if drain and best.rule == "active_tests":
        return drain
    if_bad = [a.model_copy(update={"text": f"Only if it fails the test: {a.text}"}) for a in drain]
    if not remedy.cause:
        return [check, *if_bad[:1]]
    advice = Action(kind=remedy.kind, text=remedy.text, command=remedy.command)
    # The test exercises GPUs and links, and would say nothing of a loader or a busy CPU.
    if best.cause in ("slow.data_loader", "slow.host_side") or not best.locus.accuses:
        return [advice]
    return [advice, *([] if advice.command == check.command else [check]), *if_bad[:1]]
