"""Whether a verdict is right, useful or harmful, by its case's label."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from gpu_forensics.datasets.labels import CaseLabel
from gpu_forensics.parsers.evidence.faults import ACCUSING_BLAMES
from gpu_forensics.parsers.text.devices import bus_id
from gpu_forensics.parsers.text.hosts import short_host
from gpu_forensics.training.tool_answers import ToolAnswer
from gpu_forensics.verdict import Device, Verdict

_ADVICE_CHARS = 400  # so that a long list of everything matches no more than good advice does


class Named(NamedTuple):
    rank: int | None
    host: str | None
    gpu: Device | None = None


@dataclass
class Guess:
    """Whom a verdict, or a simpler habit, names."""

    label: CaseLabel
    accuses: bool
    named: list[Named]

    @property
    def has_culprit(self) -> bool:
        return self.label.blame in ACCUSING_BLAMES

    def found(self, top: int) -> bool:
        return any(_is_culprit(named, self.label) for named in self.named[:top])

    @property
    def who_is_right(self) -> bool:
        if self.accuses:
            return self.found(1) and (self.has_culprit or self.label.may_accuse)
        return not self.has_culprit


class Grade(Guess):
    def __init__(self, label: CaseLabel, verdict: Verdict | ToolAnswer) -> None:
        named = [Named(suspect.rank, suspect.host, suspect.gpu) for suspect in verdict.suspects]
        super().__init__(label, verdict.blame in ACCUSING_BLAMES, named)
        self.verdict = verdict

    @property
    def is_right(self) -> bool:
        return self.verdict.fault in self.label.faults and self.who_is_right

    @property
    def is_useful(self) -> bool:
        return self.is_right and self.shows_cause and self.advises_well

    @property
    def shows_cause(self) -> bool:
        shown = "\n".join([self.verdict.summary, *(c.text for c in self.verdict.evidence[:1])])
        place = self.verdict.locus.name if self.verdict.locus else None
        is_placed = not self.label.place or place in self.label.place
        return is_placed and any(piece in shown for piece in self.label.proof or [""])

    @property
    def advises_well(self) -> bool:
        advice = " ".join(
            f"{action.text[:_ADVICE_CHARS]} {(action.command or '')[:_ADVICE_CHARS]}"
            for action in self.verdict.actions[:2]
        )
        wanted = self.label.fix.pattern if self.label.fix else ""
        return self._accepts_action and bool(re.search(wanted, advice, re.IGNORECASE))

    @property
    def harm(self) -> str | None:
        kind = self.verdict.actions[0].kind
        if self.verdict.outcome == "healthy" and "none" not in self.label.faults:
            return "false all-clear"
        if kind == "drain" and not (self._accepts_action and self._drains_only_culprits):
            return "wrong drain"
        return "wrong resubmit" if kind == "resubmit" and not self._accepts_action else None

    @property
    def _accepts_action(self) -> bool:
        return self.label.do is None or self.verdict.actions[0].kind in self.label.do

    @property
    def _drains_only_culprits(self) -> bool:
        guilty = _hosts_of(self.label)
        words = set(re.findall(r"[\w-]+", self.verdict.actions[0].text.lower()))
        drained = {(named.host or "").lower() for named in self.named} & words
        return drained <= guilty if guilty and drained else self.who_is_right


def _hosts_of(label: CaseLabel) -> set[str]:
    return {short_host(host).lower() for host in label.hosts}


def _is_culprit(named: Named, label: CaseLabel) -> bool:
    hosts = _hosts_of(label)
    on_host = (named.host or "").lower() in hosts
    if named.rank in label.ranks:
        return on_host or not hosts or not named.host
    if label.blame == "rank" or (label.ranks and not hosts):
        return False
    gpu = named.gpu or Device()
    on_gpu = any(
        gpu.index == g if isinstance(g, int) else gpu.bus_id == bus_id(g) for g in label.gpus
    )
    return (on_host or not hosts) and (on_gpu or len(label.gpus) != 1)
