"""A launch's hypotheses, weighed into one answer."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import compress
from typing import Literal, NamedTuple

from gpu_forensics.features.launch import Launch
from gpu_forensics.models.model import Model
from gpu_forensics.models.scorer.weighing import Scorer, logit, priors, softmax
from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.reasoning.proposing import propose
from gpu_forensics.rules.hypothesis import Hypothesis
from gpu_forensics.verdict import Outcome

Engine = Literal["both", "rules", "model"]

_ENOUGH_FOR_AN_ALL_CLEAR = 0.6  # a false one is worse than "cannot tell"
_LEARNT = ("read.", "ending.", "model.")
_TIE_BREAK = 0.05


class Weighed(NamedTuple):
    hypothesis: Hypothesis
    terms: dict[str, float]  # what each cue added to its score
    probability: float


@dataclass(frozen=True, eq=False)
class Judged:
    launch: Launch
    ranked: list[Weighed]  # the verdict's first
    confidence: float

    @property
    def best(self) -> Hypothesis:
        return self.ranked[0].hypothesis

    @property
    def outcome(self) -> Outcome:
        fault = self.best.fault
        if fault == "none":
            return "healthy"
        if family_of(fault) == "stop":
            return "stopped"
        if self.launch.has_failed and self.launch.timeline.course.has_its_result:
            return "degraded"
        if fault == "unknown":
            return "failed" if self.launch.has_failed else "unknown"
        is_slow = fault in ("gpu_throttle", "gpu_pcie") or family_of(fault) == "slow"
        has_ended_well = is_slow or self.launch.timeline.course.finish
        return "degraded" if has_ended_well and not self.launch.has_failed else "failed"


def judge(launch: Launch, model: Model | None, engine: Engine) -> Judged:
    model = None if engine == "rules" else model
    scorer = model.scorer if model else Scorer()
    scorer = _without_rules(scorer) if engine == "model" else scorer
    ranked = weigh(propose(launch, model), scorer)
    return Judged(launch, ranked, scorer.confidence(standing_of(ranked)))


def weigh(hypotheses: list[Hypothesis], scorer: Scorer) -> list[Weighed]:
    """Hypotheses with the same answer pool their probability, and the best of them speaks."""
    terms = [scorer.terms(each.cues) for each in hypotheses]
    chances = softmax([sum(own.values()) for own in terms])
    pooled: defaultdict[object, float] = defaultdict(float)
    for each, chance in zip(hypotheses, chances, strict=True):
        pooled[each.answer] += chance

    def order(weighed: Weighed) -> tuple[bool, float, float]:
        share = pooled[weighed.hypothesis.answer]
        is_rash = weighed.hypothesis.fault == "none" and share < _ENOUGH_FOR_AN_ALL_CLEAR
        return is_rash, -share, -weighed.probability

    return sorted(map(Weighed, hypotheses, terms, chances), key=order)


def standing_of(ranked: list[Weighed]) -> dict[str, float]:
    """What the confidence is made from. One line often allows several faults that are all right."""
    best = ranked[0].hypothesis
    same_answer = [each.hypothesis.answer == best.answer for each in ranked]
    same_line = [
        is_same or each.hypothesis.proofs[:1] == best.proofs[:1]
        for each, is_same in zip(ranked, same_answer, strict=True)
    ]
    chances = [each.probability for each in ranked]
    return {
        "base": 1,
        "answer": logit(sum(compress(chances, same_answer))),
        "line": logit(sum(compress(chances, same_line))),
        "cannot_tell": best.fault == "unknown",  # it also wins where the right answer was missed
    }


def _without_rules(scorer: Scorer) -> Scorer:
    """The rules still supply lines to check, but their cues only break ties."""
    muted = {
        cue: _TIE_BREAK * prior.weight
        for cue, prior in priors().items()
        if not cue.startswith(_LEARNT) and cue != "ruled_out"
    }
    return Scorer({**scorer.weights, **muted, "model.fault": 1, "model.suspect": 1})
