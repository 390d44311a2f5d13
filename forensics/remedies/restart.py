"""Whether to start the job again as it is."""

from collections.abc import Sequence

from gpu_forensics.parsers.evidence.faults import family_of, fault_named
from gpu_forensics.parsers.text.hosts import fold_hosts
from gpu_forensics.remedies.actions import hosts_to_avoid
from gpu_forensics.remedies.cause import Cause
from gpu_forensics.remedies.commands import are_node_names
from gpu_forensics.remedies.fingerprint import fingerprint_of
from gpu_forensics.remedies.matching import Remedy, find_remedy
from gpu_forensics.remedies.situation import Situation
from gpu_forensics.verdict import Action, Restart

_MAYBE_BY_CHANCE = ("hang_not_entered", "process_crash")
_WHY_NOT = {
    "fix_code": "It is likely to fail again until the program or its data is changed.",
    "fix_config": "It is likely to fail again until a setting or the environment is changed.",
}


def advise_restart(
    situation: Situation, remedy: Remedy, first: Action, site: Sequence[Cause]
) -> Restart:
    launch, fault = situation.launch, situation.best.fault
    if reason := _nothing_to_restart(situation):
        return Restart(advice="no", reason=reason)
    hosts = hosts_to_avoid(situation, remedy)
    is_loop = _is_crash_loop(situation, remedy, site)
    has_moved = situation.previous and hosts_to_avoid(situation.previous, remedy) != hosts
    part = situation.best.locus.part
    shared = part.name if part and part.kind != "port" else None
    if shared and not hosts:
        return Restart(
            advice="no", reason=f"Other hosts would use {shared} too, so see to it first."
        )
    if hosts and not (is_loop and has_moved):
        names = fold_hosts(hosts)
        is_nameable = are_node_names(launch, hosts)
        reason = f"The fault is tied to {shared or names}, so other hosts should not have it."
        return Restart(advice="elsewhere", reason=reason, exclude=names if is_nameable else None)
    if is_loop:
        reason = (
            "It is a crash loop: the launch before ended the same way, with no progress between."
        )
        return Restart(advice="no", reason=reason)
    is_everywhere = situation.best.blame == "job" and launch.timeline.size > 1
    if first.kind in ("drain", "reset") or (remedy.restart == "elsewhere" and not is_everywhere):
        reason = (
            "The fault is tied to the GPU or host that it ran on, which these files do not name."
        )
        return Restart(advice="elsewhere", reason=reason)
    if first.kind == "resubmit" and remedy.restart != "no":
        is_stop = family_of(fault) == "stop"
        reason = "Nothing in the job had failed." if is_stop else "A new launch should get past it."
        return Restart(advice="yes", reason=reason)
    is_chance = fault_named(fault).is_hardware and fault != "gpu_driver"
    is_chance &= first.kind == "investigate"
    if remedy.restart == "yes" or (is_chance and remedy.restart is None):
        return Restart(
            advice="yes", reason="Such a failure often passes, so one more try is worthwhile."
        )
    is_understood = remedy.cause is not None and fault not in _MAYBE_BY_CHANCE
    reason = _WHY_NOT.get(first.kind) if is_understood else None
    return Restart(
        advice="no", reason=reason or "The files do not show that a second try would go better."
    )


def _nothing_to_restart(situation: Situation) -> str | None:
    launch, fault = situation.launch, situation.best.fault
    if not launch.node.has_job:
        return "The files hold no job."
    if fault == "none" or situation.finished_later or situation.has_finished:
        return "Nothing failed." if fault == "none" else "It finished."
    if situation.is_queued_again:
        return "The scheduler has queued it again."
    if launch.liveness.state == "running" and not launch.has_failed:
        return "It is still running."
    if fault == "cancelled":
        return "It was stopped from outside, and that may have been meant."
    if not launch.has_failed and (fault == "unknown" or family_of(fault) == "slow"):
        return "The files do not show that it has ended."
    return None


def _is_crash_loop(situation: Situation, remedy: Remedy, site: Sequence[Cause]) -> bool:
    earlier = situation.previous
    if earlier is None or situation.best.fault == "preempted" or _has_advanced(earlier, situation):
        return False
    return fingerprint_of(earlier, find_remedy(earlier, site)) == fingerprint_of(situation, remedy)


def _has_advanced(earlier: Situation, later: Situation) -> bool:
    """A run that was stopped while it logged no steps may well have been working."""
    before, after = (each.launch.timeline.course.last_counted for each in (earlier, later))
    if after is None:
        return family_of(later.best.fault) == "stop" or bool(later.launch.timeline.course.last)
    return before is None or (after.epoch or 0, after.step or 0) > (
        before.epoch or 0,
        before.step or 0,
    )
