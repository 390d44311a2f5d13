"""Choosing the entry of the catalogue that fits a failure, and filling in its advice."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

import regex

from gpu_forensics.features.logs.errors import Error
from gpu_forensics.parsers.evidence.faults import ActionKind, family_of, fault_named
from gpu_forensics.parsers.evidence.node import Quote
from gpu_forensics.parsers.io import limits
from gpu_forensics.remedies.catalogue import SITE_PRIORITY, built_in_causes, in_force
from gpu_forensics.remedies.cause import FALLBACK, Cause, Restart, Variants
from gpu_forensics.remedies.conditions import CONDITIONS
from gpu_forensics.remedies.situation import Situation
from gpu_forensics.remedies.templates import fill

_OF_AN_ERROR = ("gpu", "network", "host", "job", "site")  # where an entry names no faults
_VAGUE_FAULTS = ("app_exception", "launch_config", "storage", "net_setup", "unknown")

_MAYBE_SET_UP = ("gpu_driver", "gpu_pcie")  # other hardware faults break every library alike

_QUOTED_PATH = re.compile(r"""(['"])([/~.][^'"\n]{1,300})\1""")

Found = re.Match[str] | regex.Match[str]


@dataclass(frozen=True)
class Remedy:
    """What to do in this run."""

    kind: ActionKind
    text: str
    cause: Cause | None = None  # None for a fault's usual advice, or a site's signature's
    command: str | None = None
    says: str = ""
    clue: Quote | None = None  # the line that settled the cause, if it is not the cited one

    @property
    def restart(self) -> Restart | None:
        return self.cause.restart if self.cause else None


def find_remedy(situation: Situation, site: Sequence[Cause] = ()) -> Remedy:
    best = situation.best
    fault = fault_named(best.fault)
    usual = Remedy(fault.action, best.advice or fault.advice)
    if best.fault == "none":
        return usual
    has_lead = best.fault == "unknown" and any(e.role != "echo" for e in situation.errors[:1])
    ask = _Ask(best.fault, best.cause, has_lead, bool(best.advice))
    wordings = tuple(error.wording for error in situation.errors)
    groups = _candidates(in_force(site), ask) if site else _built_in_candidates(ask)
    shown = _patterns_in(wordings)
    for equals in groups:
        possible = [cause for cause, screen in equals if not screen or shown[screen]]
        if fits := [fit for cause in possible if (fit := _fit(cause, situation))]:
            return min(fits, key=lambda fit: fit[0])[1]
    return usual


class _Ask(NamedTuple):
    """All that decides which causes are tried."""

    fault: str
    named_cause: str | None  # by the rule
    has_lead: bool  # the fault is unknown, but a line is cited that is no mere echo
    has_sites_advice: bool  # written for this very line


class _Candidate(NamedTuple):
    cause: Cause
    screen: str | None  # a built-in pattern that one of the errors must match


class _Shown(dict[str, bool]):
    """Whether a built-in pattern matches any of these errors. Most do not."""

    def __init__(self, wordings: tuple[str, ...]) -> None:
        self._wordings = wordings

    def __missing__(self, pattern: str) -> bool:
        return self.setdefault(pattern, any(map(_compiled(pattern).search, self._wordings)))


_patterns_in = lru_cache(maxsize=64)(_Shown)  # a site's jobs fail in the same words


def _candidates(causes: list[Cause], ask: _Ask) -> list[list[_Candidate]]:
    """Those that may apply, in groups of equal rank, the highest first."""
    causes = [cause for cause in causes if _may_apply(cause, ask)]
    causes.sort(key=lambda cause: cause.rank, reverse=True)
    return [
        [_Candidate(cause, cause.error if _is_built_in(cause) else None) for cause in equals]
        for _, equals in groupby(causes, lambda cause: cause.rank)
    ]


def _is_built_in(cause: Cause) -> bool:
    return cause is built_in_causes().get(cause.cause)


@lru_cache(maxsize=256)
def _built_in_candidates(ask: _Ask) -> list[list[_Candidate]]:
    return _candidates(in_force(()), ask)


def _may_apply(cause: Cause, ask: _Ask) -> bool:
    if ask.has_sites_advice and cause.priority < SITE_PRIORITY:
        return False
    if not (cause.faults or cause.rank[1]):
        return cause.cause == ask.named_cause
    if cause.faults:
        return ask.fault in cause.faults
    if cause.is_a_fallback and ask.fault not in _VAGUE_FAULTS:
        return False
    if fault_named(ask.fault).is_hardware and ask.fault not in _MAYBE_SET_UP:
        return bool(cause.signatures) or cause.priority >= SITE_PRIORITY
    return ask.has_lead if ask.fault == "unknown" else family_of(ask.fault) in _OF_AN_ERROR


def _fit(cause: Cause, situation: Situation) -> tuple[tuple[int, int], Remedy] | None:
    """Its remedy, if it fits, with how far from the start of the cited error it matched."""
    if not (cause.patterns or cause.signatures):
        facts = CONDITIONS[cause.when].test(situation) if cause.when else {}
        remedy = None if facts is None else _filled(cause, situation, facts)
        return ((0, 0), remedy) if remedy else None
    errors = situation.errors
    if cause.priority <= FALLBACK:
        errors = [situation.error] if situation.error else errors[:1]
    for number, error in enumerate(errors):
        found = _search(cause, error, situation)
        if found is None:
            continue
        facts = CONDITIONS[cause.when].test(situation) if cause.when else {}
        if facts is None:
            continue
        captured = {k: v for each in found.values() for k, v in each.groupdict().items() if v}
        if "path" in captured:
            captured["path"] = _whole_path(captured["path"], error.wording)
        if remedy := _filled(cause, situation, {**facts, **captured}):
            start = found["error"].start() if "error" in found else 0
            return (number, start), replace(remedy, clue=_clue(found, error, situation))
    return None


def _whole_path(piece: str, text: str) -> str:
    """A pattern stops at a space, but quotes show that the path goes on."""
    quoted = (found[2] for found in _QUOTED_PATH.finditer(text))
    return next((path for path in quoted if piece in path), piece)


def _search(cause: Cause, error: Error, situation: Situation) -> dict[str, Found] | None:
    if cause.signatures and not (error.event and error.event.signature.id in cause.signatures):
        return None
    is_built_in = _is_built_in(cause)
    found = {}
    for key, pattern in cause.patterns.items():
        text = error.traceback if key == "frames" else error.wording
        text = f"{text}\n{situation.text_nearby}" if key == "log" else text
        match = _compiled(pattern).search(text) if is_built_in else _search_warily(pattern, text)
        if match is None:
            return None
        found[key] = match
    return found


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """The standard library compiles hundreds in a fraction of the time, but cannot be stopped."""
    return re.compile(pattern, re.MULTILINE)


def _search_warily(pattern: str, text: str) -> Found | None:
    try:
        return regex.search(pattern, text, regex.MULTILINE, timeout=limits.PATTERN_SECONDS)
    except TimeoutError:
        return None


def _clue(found: Mapping[str, Found], error: Error, situation: Situation) -> Quote | None:
    if "log" in found and (at := found["log"].start() - len(error.wording) - 1) >= 0:
        return situation.rows_nearby[situation.text_nearby.count("\n", 0, at)].quote
    return None if error is situation.errors[0] else error.quote


def _filled(cause: Cause, situation: Situation, own: Mapping[str, str]) -> Remedy | None:
    facts = {**situation.facts, **own}
    text = fill(_variant(cause.do, situation), facts) or fill(cause.otherwise, facts)
    if not text:
        return None
    fault = situation.best.fault
    return Remedy(
        "investigate" if fault == "unknown" else cause.kind or fault_named(fault).action,
        text,
        cause,
        fill(_variant(cause.command, situation), facts, is_command=True) or None,
        fill(cause.says, facts) or "",
    )


def _variant(variants: Variants, situation: Situation) -> str:
    return next((variants[name] for name in situation.variants if name in variants), "")
