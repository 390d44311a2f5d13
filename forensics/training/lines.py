"""Labelled lines for the reader, from a job's label or from the signatures that its lines match."""

import re
from collections.abc import Iterable, Iterator

from gpu_forensics.datasets.labels import CaseLabel
from gpu_forensics.datasets.lines import Message
from gpu_forensics.features.launch import Launch
from gpu_forensics.models.reader.fitting import Line
from gpu_forensics.models.reader.words import features_of
from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.parsers.evidence.rows import Event, Row
from gpu_forensics.parsers.evidence.topics import OF_EITHER_STREAM

_SECOND_FAULT = 0.3  # the weight of a fault that the label accepts, but does not put first
_CLOSING_WEIGHTS = (1.0, 0.6, 0.4, 0.2, 0.2, 0.1, 0.1, 0.1)  # a finished run's last new lines
_OPEN_TOPICS = ("nccl_warning", *OF_EITHER_STREAM)  # their signatures say nothing of the role
_ROLES = {"exit": "echo", "fact": "harmless"}


def as_lines(messages: Iterable[Message], weight: float) -> Iterator[Line]:
    return (Line(tuple(features_of(text)), role, fault, weight) for text, role, fault in messages)


def lines_of(launch: Launch, label: CaseLabel | None) -> set[Line]:
    """With no label, only what the signatures and a stated finish make sure."""
    launch_rows, timeline = launch.rows, launch.timeline
    is_finished = label.faults[0] == "none" if label else _plainly_finished(launch)
    rows = [*launch_rows.events, *launch_rows.rare_lines, *launch_rows.last_lines]
    pieces = label.proof or () if label else ()
    proven = {row.text for row in rows if any(piece in row.text for piece in pieces)}
    lines = {line for text in proven if label for line in _as_proof(text, label)}
    outlived = set(timeline.outlived)
    for event in launch_rows.events:
        if event.text not in proven and event.signature.topic not in _OPEN_TOPICS:
            lines.update(_by_signature(event, is_finished or event in outlived))
    closing = _closing_lines(launch) if is_finished else {}
    doubtful = proven | {each.row.text for each in launch.unexplained if not is_finished}
    for each in launch.open_lines:
        text = each.row.text
        if each.row in closing:
            lines.add(_line(text, "finish", weight=closing[each.row]))
        elif text not in doubtful and (label or is_finished or each.is_outlived):
            lines.add(_line(text, "harmless"))
    lines.update(_line(row.text, "harmless") for row in launch_rows.progress[::20])
    return lines


def _plainly_finished(launch: Launch) -> bool:
    return bool(launch.timeline.course.finish) and not launch.has_failed


def _line(text: str, role: str, fault: str | None = None, weight: float = 1) -> Line:
    return Line(tuple(features_of(text)), role, fault, weight)


def _as_proof(text: str, label: CaseLabel) -> Iterator[Line]:
    """The proof of a hang is a timeout, which any failure leaves behind."""
    role = {"stop": "stop", "hang": "echo"}.get(family_of(label.faults[0]), "cause")
    for fault in label.faults:
        is_of_role = family_of(fault) not in ("hang", "slow", "no_fault") and role != "echo"
        weight = 1 if fault == label.faults[0] else _SECOND_FAULT
        yield _line(text, role, fault if is_of_role else None, weight)


def _by_signature(event: Event, is_survived: bool) -> Iterator[Line]:
    """The line as it is, and with the signature's literal masked, so that the rest is learnt."""
    signature = event.signature
    role = _ROLES.get(signature.role, signature.role)
    if role in ("cause", "echo") and (is_survived or signature.topic == "last_words"):
        yield _line(event.text, "harmless", weight=0.5)
    elif "exception" in event.fields:  # it matches any, so it tells nothing of the fault
        yield from [_line(event.text, "cause")] * event.raised
    else:
        fault = signature.fault if role in ("cause", "stop") else None
        yield _line(event.text, role, fault)
        literals = "|".join(map(re.escape, signature.literals))
        masked = re.sub(literals, " ", event.text, flags=re.IGNORECASE)
        if len(re.findall("[A-Za-z]{3,}", masked)) > 3:
            yield _line(masked, role, fault, 0.3)


def _closing_lines(launch: Launch) -> dict[Row, float]:
    rows_after = launch.timeline.course.rows_after
    return {
        row: weight
        for tail in launch.tails
        for row, weight in zip(tail.rows, _CLOSING_WEIGHTS, strict=False)
        if row in tail.new and not rows_after(row.file, row.line)
    }
