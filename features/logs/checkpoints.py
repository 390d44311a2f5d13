"""The last checkpoint that a launch can resume from, and the work that it did since."""

import re
from dataclasses import dataclass

from gpu_forensics.features.logs.course import Course
from gpu_forensics.features.logs.order import earliest, precedes, seconds_between
from gpu_forensics.features.logs.timeline import Timeline
from gpu_forensics.parsers.evidence.node import Quote
from gpu_forensics.parsers.evidence.rows import Event, Progress
from gpu_forensics.parsers.text.clock import may_be_zone_gap

_BEGUN = re.compile(r"(?i)(?<!finished )\bsaving\b")
_RESUMED = re.compile(r"(?i)\b(?:resum|restored|loaded)")
_VERB = re.compile(r"(?i)\b(?:sav(?:ed|ing)|wrote|written|resum|restored|loaded)")
# A space belongs to it only before a further folder.
_PATH = re.compile(
    r"(?<![^\s'\"`:])(?=\S*[A-Za-z])(?=\S*(?:/\w|\.[A-Za-z]))[\w/.~][^\s'\"`,]*"
    r"(?: [A-Za-z][\w-]*/[^\s'\"`,]*)*"
)
_SAID_STEP = re.compile(
    r"(?i)\b(?:step|iteration|iter)[ :=#]+(\d{1,12})\b|\b(\d{1,12}) (?:iter|step)"
)
_STEP_IN_PATH = re.compile(r"(?i)(?:step|iter(?:ation)?)[_=-]?(\d{1,12})|checkpoint-(\d{1,12})\b")
_LINES_OF_A_SAVE = 40
_TRIED = 64


@dataclass(frozen=True)
class Checkpoint:
    quote: Quote
    step: int | None
    path: str | None
    lost_seconds: float | None
    is_resumed: bool  # this launch started from it, and saved none since


def last_checkpoint(timeline: Timeline, died_saving: bool) -> Checkpoint | None:
    """A save counts if steps followed it, or if it says that it ended and nothing died in it."""
    course, events = timeline.course, timeline.facts("save_or_resume")
    failures = [event for event in events if "failure" in event.fields]
    events = sorted((e for e in events if "failure" not in e.fields), key=_last_said)[-_TRIED:]
    diverged = earliest(t.event for t in timeline.troubles if t.event.signature.topic == "nan_loss")
    # A resume that stands after the saves is that of the launch that came next.
    for event in sorted(events, key=lambda each: not _is_resume(each))[::-1]:
        path = _path_in(event.fields.get("about", event.text))
        step, is_resume = _step_in(event.text, path), _is_resume(event)
        if is_resume:
            is_good = bool(course.last) or not timeline.troubles  # or it may have died loading it
        else:
            says_done = not (_BEGUN.search(event.text) or died_saving)
            is_good = (says_done or _went_on(course, event, step)) and not (
                _is_before_training(course, event)
                or any(_follows_closely(failure, event, course) for failure in failures)
                or (diverged and not precedes(event, diverged))  # its weights gave NaN
            )
        if is_good and step != 0:
            step, path = _completed(course, events, event, step, path)
            lost = _lost_seconds(course, event, step)
            return Checkpoint(_last_quote(event), step, path, lost, is_resume)
    return None


def _last_said(event: Event) -> tuple[float, int]:
    return event.time or 0, event.last_line


def _is_resume(event: Event) -> bool:
    verb = _VERB.search(event.text)
    return bool(verb and _RESUMED.match(verb[0]))


def _follows_closely(later: Event, event: Event, course: Course) -> bool:
    """With no step between."""
    is_near = later.file == event.file and 0 < later.last_line - event.last_line < _LINES_OF_A_SAVE
    return is_near and (
        course.count_after(event.file, event.last_line)
        == course.count_after(event.file, later.last_line)
    )


def _last_quote(event: Event) -> Quote:
    """An event stands for every line with the same text."""
    is_plain = event.stored is None and "about" in event.fields
    return event.quote._replace(line=event.last_line) if is_plain else event.quote


def _completed(
    course: Course, events: list[Event], last: Event, step: int | None, path: str | None
) -> tuple[int | None, str | None]:
    """The line that ends a save often leaves out what the line that began it had said."""
    for event in (each for each in events[::-1] if _follows_closely(last, each, course)):
        own = _path_in(event.fields.get("about", event.text))
        step, path = step or _step_in(event.text, own), path or own
    return step, path


def _path_in(text: str) -> str | None:
    verb = _VERB.search(text)  # a logger's prefix may name its own file
    found = _PATH.search(text, verb.end() if verb else 0)
    return found[0].rstrip(".") if found else None


def _step_in(text: str, path: str | None) -> int | None:
    found = _SAID_STEP.search(text) or _STEP_IN_PATH.search("/".join((path or "").split("/")[-2:]))
    return int(found[1] or found[2]) if found else None


def _is_before_training(course: Course, event: Event) -> bool:
    """Such a save is of a download, or of the untrained model."""
    own = course.rows_in(event.file)
    return bool(own) and own[0].line > event.last_line and (own[0].step or 0) <= 1


def _went_on(course: Course, event: Event, step: int | None) -> bool:
    last = course.last_counted
    if step is not None and last and last.step is not None and last.step > step:
        return True
    later = course.rows_after(event.file, event.last_line)
    before = _row_before(course, event)
    return any(not before or (row.step, row.epoch) != (before.step, before.epoch) for row in later)


def _row_before(course: Course, event: Event) -> Progress | None:
    row = course.row_before(event.file, event.last_line)
    return row if row and event.last_line - row.line < _LINES_OF_A_SAVE else None


def _lost_seconds(course: Course, event: Event, step: int | None) -> float | None:
    """From the checkpoint to the last step: by the clock, or else by the count of steps."""
    last, counted = course.last, course.last_counted
    if last is None:
        return None
    saved = event if event.time and event.count == 1 else _row_before(course, event)
    gap = seconds_between(saved, last) if saved else None
    if gap is not None and (event.file == last.file or not may_be_zone_gap(gap)):
        return round(max(gap, 0), 1)
    if step is not None and counted and counted.step is not None and counted.step >= step:
        pace = course.step_seconds
        return round((counted.step - step) * pace, 1) if pace else None
    return None
