"""The reader's proposals: causes, stops and endings in lines that no signature knows."""

import math
from collections.abc import Iterator
from dataclasses import replace

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.lines import OpenLine
from gpu_forensics.features.logs.timeline import Trouble
from gpu_forensics.models.reader.launch import Readings
from gpu_forensics.models.reader.reader import HARMLESS, Reading
from gpu_forensics.models.scorer.weighing import logit
from gpu_forensics.parsers.evidence.faults import family_of, meaning_of
from gpu_forensics.parsers.evidence.rows import Event, Row
from gpu_forensics.parsers.evidence.signature import Signature
from gpu_forensics.rules.ending import finished_at, stop_cues
from gpu_forensics.rules.hypothesis import JOB, Cues, Hypothesis, Proof, weight_of
from gpu_forensics.rules.scope import scopes_of

_LIKELY_FAULT = 0.15
_VAGUE_SIGNATURE = 0.6  # a strength below which a signature says little of the fault
LINES_AFTER_AN_ENDING = 60
_FINISHED = {"finish.stated", "finish.sign_off"}
_SLOW_BY_ITS_STEPS = {"slow.longer_steps", "slow.against_baseline"}
_TAUGHT = "this site's incidents tie this line to it"
_UNSIGNED = "no signature knows this line; its wording was read"


def read_lines(launch: Launch, readings: Readings) -> Iterator[Hypothesis]:
    for line, reading in readings.likeliest("cause"):
        cues = {**_standing(launch, line), "read.cause": logit(reading.roles["cause"])}
        for fault, fit in _faults(reading, are_stops=False):
            says = f"logged an error that reads as {meaning_of(fault)}"
            yield from _as_cause(launch, line, fault, says, {**cues, **fit}, _UNSIGNED)
    for line, reading in readings.likeliest("stop")[:1]:
        cues = {**_standing(launch, line), "read.stop": logit(reading.roles["stop"])}
        for fault, fit in _faults(reading, are_stops=True):
            yield _as_stop(launch, line, fault, {**cues, **fit}, _UNSIGNED)
    if readings.farewell:
        yield from _as_finish(launch, readings, readings.farewell, "ending.unsigned")
    for line, fault in readings.taught:
        if fault != "none":
            yield from _as_taught(launch, line, fault)
        elif line.lines_after <= LINES_AFTER_AN_ENDING:
            yield from _as_finish(launch, readings, line.row, "ending.taught")


def _as_finish(launch: Launch, readings: Readings, row: Row, cue: str) -> Iterator[Hypothesis]:
    return finished_at(launch, row, "reader", {cue: 1}, readings.is_taught_harmless)


def reread(known: Hypothesis, readings: Readings) -> Iterator[Hypothesis]:
    """Yields it with the reader's opinion of its line, and with any finer fault that it reads."""
    if known.fault == "none" and not known.is_taught:
        yield known.with_cues(readings.ending if known.rule in ("finished", "reader") else {})
    elif known.cues.keys() & _FINISHED and known.cues.keys() & _SLOW_BY_ITS_STEPS:
        yield known.with_cues(readings.ending)  # a good ending says nothing of the pace
    elif known.cues.get("line.bare_exit") or known.rule == "only_echoes":
        yield known.with_cues({"explained_by.unknown_line": readings.likeliest_cause})
    elif known.rule != "first_failure":
        yield known
    else:
        reading = readings.read(known.proofs[0].quote.text)
        is_vague = known.cues["line.strength"] < weight_of(_VAGUE_SIGNATURE)
        known = known.with_cues(
            {
                "read.vague_cause": is_vague * reading.roles["cause"],
                "read.taught_harmless": reading.taught == HARMLESS,
            }
        )
        # A signature that names a finer fault, or one kind of exception, knows better.
        is_open = is_vague or known.is_any_exception
        yield known.with_cues(_fit(reading, known.fault) if is_open else {})
        others = dict(_faults(reading, are_stops=False) if is_open else ())
        others = {fault: {**fit, "read.other_fault": 1} for fault, fit in others.items()}
        if reading.taught not in (None, "none", HARMLESS) and not known.is_decisive:
            others[reading.taught or ""] = {"read.taught": 1}
        for fault in sorted(others.keys() - {known.fault}):
            remark = (
                f"This site's incidents tie that line to {fault}."
                if fault == reading.taught
                else f"It reads as {meaning_of(fault)}."
            )
            detail = f"{remark} {known.detail}".strip()
            yield replace(known.with_cues(others[fault]), fault=fault, advice="", detail=detail)


def _standing(launch: Launch, line: OpenLine) -> Cues:
    return {
        "read.proposed": 1,
        "read.job_failed": launch.has_failed,
        "read.output_after": math.log10(1 + line.lines_after),
    }


def _faults(reading: Reading, are_stops: bool) -> list[tuple[str, Cues]]:
    own = {f: p for f, p in reading.faults.items() if (family_of(f) == "stop") == are_stops}
    enough = min(_LIKELY_FAULT, max(own.values(), default=0))
    return [(fault, _fit(reading, fault)) for fault, p in own.items() if p >= enough]


def _fit(reading: Reading, fault: str) -> Cues:
    """0 for the fault that the line is most like, or one that the reader does not know."""
    best = max(reading.faults.values())
    return {"read.fault": max(-3, math.log(max(reading.faults.get(fault, best), 1e-9) / best))}


def _as_taught(launch: Launch, line: OpenLine, fault: str) -> Iterator[Hypothesis]:
    cues = {"read.taught": 1}
    if family_of(fault) == "stop":
        yield _as_stop(launch, line, fault, cues, _TAUGHT)
    else:
        says = f"logged a line that this site's incidents tie to {fault}"
        yield from _as_cause(launch, line, fault, says, cues, _TAUGHT)


def _as_stop(launch: Launch, line: OpenLine, fault: str, cues: Cues, note: str) -> Hypothesis:
    return Hypothesis(
        "reader",
        fault,
        JOB,
        {**stop_cues(launch, 1), "stop.strength": 0, **cues},
        f"ended on a line that reads as {meaning_of(fault)}",
        (Proof(line.row.quote, note),),
        time=line.row.time,
    )


def _as_cause(
    launch: Launch, line: OpenLine, fault: str, says: str, cues: Cues, note: str
) -> Iterator[Hypothesis]:
    """The line is scoped as one would be that a plain signature had matched."""
    signature = Signature(id="reader", literals=("...",), fault=fault)
    troubles = [Trouble(_as_event(row, signature), fault, 1, says) for row in line.rows]
    lead = min(troubles, key=lambda trouble: (trouble.process.shared, trouble.event.line))
    proof = Proof(lead.event.quote, note, None if lead.process.shared else lead.process)
    for scope in scopes_of(launch, lead, troubles):
        yield Hypothesis(
            "reader",
            fault,
            scope.locus,
            {**cues, **scope.cues},
            says,
            (proof, *scope.proofs),
            time=lead.event.time,
            detail=scope.detail,
        )


def _as_event(row: Row, signature: Signature) -> Event:
    event = Event(row.file, row.line, row.origin, row.text, row.time, signature, {}, 1, row.line)
    event.process, event.stored = row.process, row.stored
    return event
