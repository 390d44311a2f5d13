"""Lines that no signature knows, as the best that the files offer."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.order import precedes
from gpu_forensics.features.logs.unexplained import Unexplained
from gpu_forensics.rules.hypothesis import JOB, Hypothesis, Proof

_NETWORK = re.compile(r"(?i)\bNET\b|socket|\bib|rdma|interface|connect")
_LINES_BEFORE_AN_EXIT = 60


def unknown_nccl_error(launch: Launch) -> Iterator[Hypothesis]:
    """NCCL failed before any step, and every host gave the same reason: that is set-up."""
    timeline = launch.timeline
    if timeline.course.rows or not timeline.echoes_about("nccl_error"):
        return
    lead = next((each.row for each in launch.unexplained if each.is_nccls), None)
    if lead is None:
        return
    words = re.findall(r"[A-Za-z]{3,}", lead.text)[-6:]
    alike = (e for e in timeline.facts("nccl_warning") if all(word in e.text for word in words))
    hosts = {event.process.host for event in alike} - {None}
    if len(hosts) > 1 and hosts >= launch.rows.hosts:
        yield Hypothesis(
            "unknown_nccl_error",
            "net_setup" if _NETWORK.search(lead.text) else "launch_config",
            JOB,
            {"nccl.same_warning_everywhere": 1},
            "failed in NCCL before its first step, with the same warning on every host",
            (Proof(lead.quote, "NCCL's own reason, which no signature knows"),),
            cause="nccl.unknown_warning",
        )


def with_lead(launch: Launch, vague: Hypothesis) -> Hypothesis:
    """Puts an unexplained line first, where there is only an exit or an echo to show."""
    is_bare = vague.rule == "first_failure"
    is_mute = vague.rule == "cannot_tell" or (vague.rule, vague.fault) == ("scheduler", "unknown")
    if not (is_mute or is_bare or vague.rule == "only_echoes") or not (
        lead := _lead_for(launch, vague, is_bare)
    ):
        return vague
    proof = Proof(lead.row.quote, f"the best lead; {lead.note}")
    if not is_mute:
        return replace(vague, proofs=(proof, *vague.proofs))
    return replace(
        vague,
        proofs=(proof, *vague.proofs),
        says="failed for a reason that no signature knows"
        if launch.has_failed
        else "cannot be judged: its logs just stop, after an alarming line of no known kind",
        cause="unknown.lead",
    )


def _lead_for(launch: Launch, vague: Hypothesis, is_bare: bool) -> Unexplained | None:
    shown = vague.proofs[0].quote if vague.proofs else None
    cause = (
        next((t.event for t in launch.timeline.troubles if t.event.quote == shown), None)
        if is_bare
        else None
    )
    for each in launch.unexplained:
        row = each.row
        if each.is_nccls and (
            cause is None or "NCCL" in cause.text or cause.signature.role == "exit"
        ):
            return each
        if cause is None:
            if each.is_grave or each.closes_its_file or launch.has_failed:
                return each
        elif cause.signature.role == "exit" and not precedes(cause, row):
            is_near = row.file == cause.file and cause.line - row.line < _LINES_BEFORE_AN_EXIT
            if each.is_grave or is_near:
                return each
    return None
