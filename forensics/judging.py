"""The rules' findings and the model's scores, weighed into one answer for a launch."""

from dataclasses import replace
from typing import Literal

from gpu_forensics.attempts import Judged
from gpu_forensics.features.launch import Launch
from gpu_forensics.features.vectors import build_vectors
from gpu_forensics.model_finding import finding_from_model
from gpu_forensics.models.combiner import contenders, describe_claim, preference
from gpu_forensics.models.explaining import explain
from gpu_forensics.models.model import Claim, Model, Prediction
from gpu_forensics.parsers.evidence import Process
from gpu_forensics.parsers.faults import ACCUSING_BLAMES
from gpu_forensics.rules.engine import apply_rules
from gpu_forensics.rules.finding import Finding

Engine = Literal["both", "rules", "model"]

_EXPLAINED_SUSPECTS = 3
_MAX_CONFIDENCE = 0.99


def judge(launch: Launch, model: Model | None, engine: Engine) -> Judged:
    if model is None:
        return Judged(launch, apply_rules(launch))
    job, vectors = build_vectors(launch)
    candidates = list(vectors)
    prediction = model.predict(job, list(vectors.values()))
    if engine == "model":
        claim = prediction.claim
        finding = finding_from_model(launch, claim, candidates, prediction, checkable_only=False)
        findings = [replace(finding, strength=prediction.classes[claim[:2]])] if finding else []
    else:
        findings = _combined(launch, model, candidates, prediction)
    suspects = [s for s in findings[0].suspects[:_EXPLAINED_SUSPECTS] if s in vectors]
    return Judged(launch, findings, {s: explain(model, vectors[s]) for s in suspects})


def claims_of(findings: list[Finding], candidates: list[Process]) -> list[Claim]:
    return [
        Claim(
            f.fault,
            accuses,
            _index(f.suspects[0], candidates) if accuses else None,
            f.strength,
            f.decisive,
        )
        for f in findings
        for accuses in [f.blame in ACCUSING_BLAMES]
    ]


def _index(suspect: Process, candidates: list[Process]) -> int | None:
    """The suspect's place among the candidates; for a host, that of its first rank."""
    if suspect in candidates:
        return candidates.index(suspect)
    on_host = (n for n, other in enumerate(candidates) if other.host == suspect.host)
    return next(on_host, None) if suspect.host and suspect.rank is None else None


def _combined(
    launch: Launch, model: Model, candidates: list[Process], prediction: Prediction
) -> list[Finding]:
    findings = apply_rules(launch)
    claims = claims_of(findings, candidates)
    weighed = []
    for claim in contenders(claims, prediction):
        finding: Finding | None
        if claim.strength:
            finding = findings[claims.index(claim)]
        else:
            finding = finding_from_model(launch, claim, candidates, prediction, checkable_only=True)
        if finding:
            probability = model.probability(describe_claim(claim, claims, prediction))
            if all(fault != claim.fault for fault, _ in prediction.classes):  # a site's own
                probability = claim.strength
            probability = max(probability, finding.strength if finding.decisive else 0)
            weighed.append((preference(claim, probability), probability, finding))
    _, probability, best = max(weighed, key=lambda entry: entry[0])
    confidence = min(probability, _MAX_CONFIDENCE)
    return [replace(best, strength=confidence), *(f for f in findings if f is not best)]
