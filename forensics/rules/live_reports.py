"""What was asked of a job while it hung: NCCL's RAS report, and py-spy's stacks."""

from collections import Counter
from collections.abc import Iterator

from gpu_forensics.features.launch import Launch
from gpu_forensics.parsers.evidence import Process
from gpu_forensics.parsers.node_evidence import Gpu
from gpu_forensics.parsers.trace_evidence import Outlier, Stack
from gpu_forensics.phrases import count
from gpu_forensics.rules.finding import Finding, Proof

_MEANINGS = {
    "dead": ("process_crash", 0.85, "is dead, by NCCL's status report", ("node_down", "host_oom")),
    "missing": (
        "process_crash",
        0.66,
        "gives NCCL's status report no answer, so it is dead or frozen",
        ("hang_not_entered",),
    ),
    "behind": (
        "hang_not_entered",
        0.72,
        "has launched fewer collectives than its peers",
        ("slow_compute",),
    ),
}


def ras_report(launch: Launch) -> Iterator[Finding]:
    outliers = launch.attempt.traces.outliers
    for state, (fault, strength, says, lookalikes) in _MEANINGS.items():
        if own := [outlier for outlier in outliers if outlier.state == state]:
            suspects = list(
                dict.fromkeys(
                    _process(launch, o) for o in sorted(own, key=lambda o: (o.rank is None, -o.gap))
                )
            )
            suspects = [s for s in suspects if s.rank not in launch.graph.waiting_in]
            if not suspects:
                continue
            if (
                state == "behind"
                and max(o.gap for o in own) < 2
                and not launch.hung
                and len({o.quote.file for o in own}) < 2
            ):
                strength = 0.5  # a running job shows small differences too
            proofs = [Proof(o.quote, f"NCCL's report names it as {o.state}") for o in own[:3]]
            yield _accusing(
                launch,
                Finding(
                    "ras_report",
                    fault,
                    "rank",
                    strength,
                    says,
                    proofs,
                    suspects,
                    could_be=lookalikes,
                ),
            )
            return
    if outliers:
        says = "has ranks that NCCL's report sets apart, but they are not the ones holding it up"
        yield Finding(
            "ras_report",
            "unknown",
            "unclear",
            0.45,
            says,
            [
                Proof(
                    outliers[0].quote,
                    f"this rank is {outliers[0].state.replace('error', 'reporting an error')}",
                )
            ],
        )


def _process(launch: Launch, outlier: Outlier) -> Process:
    known = launch.attempt.ranks.get(outlier.rank) if outlier.rank is not None else None
    return known or Process(host=outlier.host, pid=outlier.pid, gpu=Gpu(outlier.gpu))


def _accusing(launch: Launch, finding: Finding) -> Finding:
    hosts = {suspect.host for suspect in finding.suspects}
    pids = {suspect.pid for suspect in finding.suspects}
    if len(hosts) > 1:
        finding.blame, finding.strength = "unclear", finding.strength * 0.8
        finding.says = f"has processes on {len(hosts)} hosts of which each {finding.says}"
    elif len(pids) > 3 and (host := finding.suspects[0].host):
        finding.blame, finding.suspects = "host", [launch.host(host), *finding.suspects]
        finding.fault = "node_down" if finding.fault == "process_crash" else finding.fault
    elif finding.suspects[0].rank is None:
        finding.blame, finding.says = "gpu", f"ran a process that {finding.says}"
    return finding


def stacks(launch: Launch) -> Iterator[Finding]:
    seen = launch.attempt.traces.stacks
    waiting = [stack for stack in seen if stack.waits_in]
    if not waiting or len(seen) < 2:
        return
    witness = Proof(waiting[0].quote, f"{count(len(waiting), 'stack')} wait in a collective")
    if elsewhere := [stack for stack in seen if not stack.waits_in]:
        says = f"stands in {elsewhere[0].where}, and its peers wait for it"
        yield _from_stacks(
            launch, elsewhere, "hang_not_entered", says, witness, 2 * len(elsewhere) <= len(seen)
        )
        return
    kinds = Counter(stack.waits_in for stack in waiting if stack.waits_in != "a collective")
    odd = [stack for stack in waiting if kinds.get(stack.waits_in) == 1]
    if len(odd) == 1 and len(kinds) == 2 and len(waiting) > 2:
        says = f"waits in {odd[0].waits_in} at {odd[0].where}, and its peers in another collective"
        finding = _from_stacks(launch, odd, "hang_inconsistent", says, witness, is_few=True)
        finding.strength *= 0.7  # it may be in another group, waiting for someone not shown
        yield finding
    else:
        says = "hung; every process in these stacks waits in a collective"
        yield Finding(
            "stacks",
            "hang_not_entered",
            "unclear",
            0.45,
            says,
            [witness],
            could_be=("hang_in_transfer",),
        )


def _from_stacks(
    launch: Launch, odd: list[Stack], fault: str, says: str, witness: Proof, is_few: bool
) -> Finding:
    suspects = [
        launch.attempt.ranks[s.rank]
        for s in odd
        if s.rank in launch.attempt.ranks and s.rank is not None
    ]
    proofs = [Proof(odd[0].quote, "where it stands"), witness]
    if suspects and is_few:
        return Finding("stacks", fault, "rank", 0.88, says, proofs, suspects, anomaly=fault)
    return Finding(
        "stacks",
        fault,
        "unclear",
        0.72,
        f"hung: process {odd[0].pid or '?'} {says}",
        proofs,
        suspects,
        anomaly=fault,
    )
