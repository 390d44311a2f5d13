"""The model's own answer, with the lines that a person can check it by."""

from gpu_forensics.features.launch import Launch
from gpu_forensics.models.model import Claim, Prediction
from gpu_forensics.parsers.evidence import Event, Process
from gpu_forensics.parsers.faults import family_of
from gpu_forensics.rules.finding import Blame, Finding, Proof, absence

_TIE = 0.05


def finding_from_model(
    launch: Launch,
    claim: Claim,
    candidates: list[Process],
    prediction: Prediction,
    checkable_only: bool,
) -> Finding | None:
    timeline = launch.timeline
    alarms = [*(t.event for t in timeline.troubles), *timeline.stops, *timeline.echoes]
    alarms += [death.event for death in timeline.failures]
    if checkable_only and not _could_show(launch, claim.fault, alarms):
        return None
    alarms.sort(key=lambda event: event.signature.fault != claim.fault)
    says = {"none": "finished", "unknown": "left files that cannot tell what happened"}.get(
        claim.fault, f"shows signs that the model takes for {claim.fault}"
    )
    proofs = [Proof(event.quote, "the clearest sign") for event in alarms[:1]]
    finding = Finding("model", claim.fault, _unaccusing_blame(claim.fault), 0, says, proofs)
    if launch.hung:
        finding.anomaly = claim.fault if family_of(claim.fault) == "hang" else "hang_not_entered"
    if claim.accuses and claim.candidate is not None:
        top = prediction.scores[claim.candidate]
        tied = [c for c, s in zip(candidates, prediction.scores, strict=True) if s > top - _TIE]
        suspect = candidates[claim.candidate]
        own = _own_proofs(launch, suspect, alarms)
        on_one_host = bool(suspect.host) and all(other.host == suspect.host for other in tied)
        if checkable_only and not (own and (len(tied) == 1 or on_one_host)):
            return None
        finding.proofs = own + proofs
        finding.suspects = [suspect]
        finding.blame = (
            "unclear"
            if not finding.proofs
            else "gpu"
            if suspect.rank is None and not suspect.shared
            else "rank"
            if suspect.rank is not None
            else "host"
        )
        if finding.proofs and suspect.host and (suspect.shared or (len(tied) > 1 and on_one_host)):
            finding.blame, finding.suspects = "host", [launch.host(suspect.host), *tied]
    return finding


def _could_show(launch: Launch, fault: str, alarms: list[Event]) -> bool:
    """Whether some line bears on the fault. A hunch alone is never a verdict."""
    if family_of(fault) == "hang":
        return launch.hung
    return fault == "unknown" or any(event.signature.fault == fault for event in alarms)


def _unaccusing_blame(fault: str) -> Blame:
    if fault == "none":
        return "nobody"
    is_common = family_of(fault) in ("job", "stop") or fault in ("net_setup", "storage")
    return "job" if is_common else "unclear"


def _own_proofs(launch: Launch, suspect: Process, alarms: list[Event]) -> list[Proof]:
    own = [e for e in alarms if e.process is suspect and e.signature.role != "echo"]
    proofs = [Proof(event.quote, "the suspect's own line", suspect) for event in own[:2]]
    signs = [s for s in launch.node.signs if s.process is suspect and s.could_be_cause]
    proofs += (Proof(s.alarm.quote, f"it {s.alarm.says}", suspect) for s in signs[:2])
    echoes = launch.timeline.echoes
    if (
        not proofs
        and echoes
        and suspect.rank in launch.captured
        and suspect.rank in launch.quiet_ranks
    ):
        return [absence("its peers complained; it did not", echoes[0].quote, suspect)]
    return proofs
