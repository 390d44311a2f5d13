"""Which answers compete, and what the calibrated step knows of each."""

import math

from gpu_forensics.features.vectors import Vector
from gpu_forensics.models.model import Claim, Prediction

_CLOSE = 0.15  # findings this near the best are in conflict, and the model decides among them
_WEAK = 0.6  # below this the model may also offer an answer of its own
_OWN_STRENGTH = 0.35


def contenders(claims: list[Claim], prediction: Prediction) -> list[Claim]:
    """`claims` are the rules', strongest first."""
    best = claims[0]
    if best.decisive:
        return [best]
    close = [claim for claim in claims if claim.strength >= best.strength - _CLOSE]
    own = prediction.claim
    is_new = all(own[:2] != claim[:2] for claim in close)
    # Whether a run finished, or left no sign at all, is for its lines alone to say.
    return (
        [*close, own]
        if best.strength < _WEAK and is_new and own.fault not in ("none", "unknown")
        else close
    )


def preference(claim: Claim, probability: float) -> float:
    """Of two likely answers, the one with the stronger lines behind it is preferred."""
    return probability * (claim.strength or _OWN_STRENGTH) ** 2


def describe_claim(claim: Claim, claims: list[Claim], prediction: Prediction) -> Vector:
    rival = max((other.strength for other in claims if other[:3] != claim[:3]), default=0)
    classes, scores = prediction.classes, prediction.scores
    of_fault = sum(p for (fault, _), p in classes.items() if fault == claim.fault)
    of_blame = sum(p for (_, accuses), p in classes.items() if accuses == claim.accuses)
    behind = 0.0
    if claim.accuses and claim.candidate is not None:
        behind = min(max(scores) - scores[claim.candidate], 4)
    return {
        "intercept": 1,
        "from_model": not claim.strength,
        "decisive": claim.decisive,
        "accuses": claim.accuses,
        "rule_strength": _logit(claim.strength) if claim.strength else 0,
        "rival_strength": rival,
        "model_fault": _logit(of_fault),
        "model_blame": _logit(of_blame),
        "behind_top_candidate": behind,
    }


def _logit(probability: float) -> float:
    # The bounds keep a model that has seen only simulations from being too sure of real logs.
    bounded = min(max(probability, 0.03), 0.97)
    return math.log(bounded / (1 - bounded))
