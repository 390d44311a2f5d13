"""What each launch failed of and ran with, as columns. A verdict is about one launch only."""

import json
from collections.abc import Sequence

from gpu_forensics.features.launch import Launch
from gpu_forensics.reasoning.assembly import place_of, without_secrets
from gpu_forensics.reasoning.changes import setup_of
from gpu_forensics.reasoning.errors import shown_error
from gpu_forensics.reasoning.judging import Judged
from gpu_forensics.reasoning.launches import decide, launch_before
from gpu_forensics.reasoning.narrative import headline
from gpu_forensics.remedies.actions import recommend
from gpu_forensics.remedies.cause import Cause
from gpu_forensics.remedies.fingerprint import fingerprint_of
from gpu_forensics.remedies.matching import find_remedy
from gpu_forensics.remedies.situation import Situation
from gpu_forensics.scanning.spool import UNFETCHED
from gpu_forensics.store.tables import Row
from gpu_forensics.verdict import Action, Place


def situations_of(launches: list[Judged]) -> list[Situation]:
    """One for each launch, as if the job had ended with it, so that its advice is for its fault."""
    lead, _ = decide(launches)  # a later launch may have told more about this one
    situations = []
    for judged in launches:
        best = lead.best if judged.launch is lead.launch else judged.best
        earlier = launch_before(judged, launches)
        previous = Situation(earlier.launch, earlier.best) if earlier else None
        situations.append(Situation(judged.launch, best, judged.confidence, previous=previous))
    return situations


def cause_columns(cause: str | None, fingerprint: str | None, locus: Place | None) -> Row:
    return {
        "cause": cause,
        "fingerprint": fingerprint,
        "locus_kind": locus and locus.kind,
        "locus_name": locus and locus.name,
    }


def failure_columns(judged: Judged, situation: Situation, site_causes: Sequence[Cause]) -> Row:
    remedy = find_remedy(situation, site_causes)
    cause = remedy.cause.cause if remedy.cause else None
    row = cause_columns(cause, fingerprint_of(situation, remedy), place_of(judged))
    if situation.best.fault == "none":
        return row
    words = {
        "message": _message(situation),
        "code_line": _code_line(situation),
        "fix": _fix(recommend(situation, remedy)[0]),
    }
    return row | {name: text and without_secrets(text) for name, text in words.items()}


def _fix(action: Action) -> str:
    """Its command is shown where the text leads up to it."""
    return (
        f"{action.text} {action.command}"
        if action.command and action.text.endswith(":")
        else action.text
    )


def _message(situation: Situation) -> str:
    """The error's own words, or else the verdict's."""
    error = situation.error and shown_error(situation.error)
    if error and not error.message.startswith(UNFETCHED):
        said = ": ".join(filter(None, (error.type, error.message.strip().partition("\n")[0])))
        return said or headline(situation)
    return headline(situation)


def _code_line(situation: Situation) -> str | None:
    error = situation.error
    if error is None or error.own_frame is None:
        return None
    return ": ".join(filter(None, (shown_error(error).where, error.own_frame.code)))


def setup_columns(launch: Launch) -> Row:
    setup = {
        kind: {name: _without_its_secret(name, value) for name, value in own.items()}
        for kind, own in setup_of(launch).items()
        if own
    }
    return {
        "setup": json.dumps(setup, sort_keys=True) if setup else None,
        "switches": _leaves(launch, "switch"),
        "domains": _leaves(launch, "domain"),
    }


def _without_its_secret(name: str, value: str) -> str:
    """A secret is known by its name."""
    return without_secrets(f"{name}={value}").partition("=")[2]


def _leaves(launch: Launch, kind: str) -> list[str] | None:
    groups = launch.topology.of_kind(kind)
    return sorted({without_secrets(group.name) for group in groups if group.is_leaf}) or None
