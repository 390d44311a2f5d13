"""What was asked of a job while it hung: NCCL's RAS report, and py-spy's stacks."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from gpu_forensics.features.launch import Launch
from gpu_forensics.parsers.evidence.node import Gpu
from gpu_forensics.parsers.evidence.rows import Process
from gpu_forensics.parsers.evidence.traces import Outlier, Stack
from gpu_forensics.rules.hypothesis import UNCLEAR, Hypothesis, Locus, Proof, at_host
from gpu_forensics.rules.phrases import count

_MEANINGS = {
    "dead": ("process_crash", "is dead, by NCCL's status report", ("node_down", "host_oom")),
    "missing": (
        "process_crash",
        "gives NCCL's status report no answer, so it is dead or frozen",
        ("hang_not_entered",),
    ),
    "behind": (
        "hang_not_entered",
        "has launched fewer collectives than its peers",
        ("slow_compute",),
    ),
}
_FEW = 3  # if more of a host's processes seem gone, the host or its link has failed


def ras_report(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes the processes in the gravest state that the report has."""
    outliers = launch.rows.traces.outliers
    for state, (fault, says, lookalikes) in _MEANINGS.items():
        own = sorted(
            (o for o in outliers if o.state == state), key=lambda o: (o.rank is None, -o.gap)
        )
        named = dict.fromkeys(_process(launch, outlier) for outlier in own)
        suspects = tuple(s for s in named if s.rank not in launch.graph.waiting_in)
        if not suspects:
            continue
        is_snapshot = state == "behind" and not launch.hung and len({o.quote.file for o in own}) < 2
        if is_snapshot and own[0].gap <= 2 and len({suspect.host for suspect in suspects}) > 1:
            break
        is_a_death = state == "dead" and len({(o.host, o.pid) for o in own}) <= _FEW
        found = Hypothesis(
            "dead_process" if is_a_death else "ras_report",
            fault,
            Locus("rank", suspects),
            {f"ras.{state}": 1, "ras.by_one_operation": is_snapshot and own[0].gap < 2},
            says,
            tuple(map(_named_by_nccl, own[:3])),
            cause="hang.one_snapshot" if is_snapshot else None,
            could_be=lookalikes,
        )
        yield _widened(launch, found)
        return
    if outliers:
        says = "shows no rank that the others must be waiting for, by NCCL's status report"
        proofs = (_named_by_nccl(outliers[0]),)
        cues = {"report.inconclusive": 1}
        yield Hypothesis(
            "ras_report", "unknown", UNCLEAR, cues, says, proofs, cause="hang.one_snapshot"
        )


def _named_by_nccl(outlier: Outlier) -> Proof:
    state = outlier.state.replace("error", "reporting an error")
    gap = f"{count(outlier.gap, 'operation')} " if outlier.gap else ""
    return Proof(outlier.quote, f"by NCCL's report this process is {gap}{state}")


def _process(launch: Launch, outlier: Outlier) -> Process:
    known = launch.rows.ranks.get(outlier.rank) if outlier.rank is not None else None
    return known or Process(host=outlier.host, pid=outlier.pid, gpu=Gpu(outlier.gpu))


def _widened(launch: Launch, found: Hypothesis) -> Hypothesis:
    """From a rank to its host or to no one, where the report names many."""
    suspects, hosts = found.suspects, {suspect.host for suspect in found.suspects}
    if len(hosts) > 1:
        says = f"has a process on each of {len(hosts)} hosts that {found.says}"
        found = found.with_cues({"suspects.several": 1})
        return replace(found, locus=Locus("unclear", suspects), says=says)
    if len({suspect.pid for suspect in suspects}) > _FEW and (host := suspects[0].host):
        fault = "node_down" if found.fault == "process_crash" else found.fault
        return replace(found, locus=at_host(launch, host, *suspects), fault=fault)
    if suspects[0].rank is None:
        return replace(found, locus=Locus("gpu", suspects), says=f"ran a process that {found.says}")
    return found


def stacks(launch: Launch) -> Iterator[Hypothesis]:
    """Proposes the processes that stand elsewhere than their peers."""
    seen = sorted(launch.rows.traces.stacks, key=lambda stack: stack.rank or 0)
    waiting = [stack for stack in seen if stack.waits_in]
    if not waiting or len(seen) < 2:
        return
    witness = Proof(waiting[0].quote, f"{count(len(waiting), 'stack')} wait in a collective")
    kinds = Counter(stack.waits_in for stack in waiting if stack.waits_in != "a collective")
    odd = [stack for stack in waiting if kinds.get(stack.waits_in) == 1]
    if elsewhere := [stack for stack in seen if not stack.waits_in]:
        says = f"stands in {elsewhere[0].where}, and its peers wait for it"
        found = _from_stacks(launch, elsewhere, "hang_not_entered", says, witness)
        is_saving = elsewhere[0].is_saving and not launch.hung
        found = found.with_cues({"stack.only_saving": is_saving})
        yield replace(found, cause="hang.maybe_saving" if is_saving else None)
    elif len(odd) == 1 and len(kinds) == 2 and len(waiting) > 2:
        says = f"waits in {odd[0].waits_in} at {odd[0].where}, and its peers in another collective"
        found = _from_stacks(launch, odd, "hang_inconsistent", says, witness)
        yield found.with_cues({"stack.maybe_other_group": 1})
    else:
        yield Hypothesis(
            "stacks",
            "hang_not_entered",
            UNCLEAR,
            {"report.inconclusive": 1},
            "hung; every process in these stacks waits in a collective",
            (witness,),
            could_be=("hang_in_transfer",),
        )


def _from_stacks(
    launch: Launch, odd: list[Stack], fault: str, says: str, witness: Proof
) -> Hypothesis:
    ranks = launch.rows.ranks
    suspects = tuple(ranks[s.rank] for s in odd if s.rank is not None and s.rank in ranks)
    is_named = bool(suspects) and 2 * len(odd) <= len(launch.rows.traces.stacks)
    return Hypothesis(
        "stacks",
        fault,
        Locus("rank" if is_named else "unclear", suspects),
        {"stack.elsewhere": 1, "suspects.several": not is_named},
        says if is_named else f"hung: process {odd[0].pid or '?'} {says}",
        (Proof(odd[0].quote, "where it stands"), witness),
        anomaly=fault,
    )
