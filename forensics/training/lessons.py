"""What a site's labels teach the reader: the few lines that tell one answer from all others."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from gpu_forensics.datasets.lines.written import written_messages
from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.templates import template_name
from gpu_forensics.models.reader.fitting import fit_layer
from gpu_forensics.models.reader.reader import HARMLESS, UNTAUGHT, Layer, Reader
from gpu_forensics.models.reader.words import features_of, words_of
from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.rules.reading import LINES_AFTER_AN_ENDING

_LEAST_INCIDENTS = 2
_STRAY_SHARE = 0.1  # of the jobs that print a line, those that may have ended otherwise
_LINES_FROM_THE_END = 100  # unless only the culprit wrote it
_OPENING_LINES = 10
_READS_AS_TELLING = 0.2
_READS_AS_A_FINISH = 0.3
_JOBS_TO_COMPARE = 10
_EXACT = "words: "
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_FREEDOM, _WEIGHT = 300.0, 20.0
_OTHER_LINES = 20_000


@dataclass
class Printed:
    """What one of the site's jobs printed, and how it ended."""

    fault: str  # by its label, or by a verdict that is sure
    lines: dict[str, str]  # an example under each of its lines' names
    closing: set[str]  # the names of those that it ends with


@dataclass
class Labelled(Printed):
    said: str  # the fault that the shipped model gives it
    needs_teaching: bool
    telling: dict[str, int]  # templates that could tell its ending, and the lines after each
    of_the_culprit: set[str]
    alarms: set[str]  # templates that speak against a finish
    opening: set[str]  # names that close a file only because it fell quiet after start-up


def names_of(text: str) -> list[str]:
    """A line's very words, and its template, in which quoted names may vary too."""
    template = template_name(text)
    return [f"{_EXACT}{' '.join(words_of(text))}", template] if template else []


def printed_in(launch: Launch) -> dict[str, str]:
    launch_rows = launch.rows
    rows = (
        *launch_rows.progress,
        *launch_rows.events,
        *launch_rows.rare_lines,
        *launch_rows.last_lines,
    )
    return {name: row.text for row in rows for name in names_of(row.text)}


def closing_in(launch: Launch) -> set[str]:
    return {name for tail in launch.tails for row in tail.rows[:3] for name in names_of(row.text)}


def opening_in(launch: Launch) -> set[str]:
    rows = (row for tail in launch.tails for row in tail.rows if row.line <= _OPENING_LINES)
    return {name for row in rows for name in names_of(row.text)}


def telling_in(launch: Launch, fault: str, ranks: list[int]) -> tuple[dict[str, int], set[str]]:
    """The lines that no step followed; and of those, the ones that only culprits wrote."""
    standing = [line for line in launch.open_lines if not line.is_outlived]
    standing += launch.closing_steps if fault == "none" else []
    own = {
        name
        for line in standing
        if all(row.process.rank in ranks for row in line.rows)
        for name in names_of(line.row.text)
    }
    reach = LINES_AFTER_AN_ENDING if fault == "none" else _LINES_FROM_THE_END
    telling = {
        name: line.lines_after
        for line in standing
        for name in names_of(line.row.text)
        if line.lines_after <= reach or name in own
    }
    for trouble in launch.timeline.troubles if fault != "none" else ():
        if trouble.event.signature.role == "cause":
            telling |= dict.fromkeys(names_of(trouble.event.text), 0)
    return telling, own


def alarms_in(launch: Launch) -> set[str]:
    grave = (each.row for each in launch.unexplained if each.is_grave)
    rows = (*grave, *(trouble.event for trouble in launch.timeline.troubles))
    return {name for row in rows for name in names_of(row.text)[:1]}


def choose_lines(
    labelled: Sequence[Labelled], others: Sequence[Printed], reader: Reader
) -> dict[str, str]:
    """Templates and their faults: for each fault, as few as cover the incidents that need it."""
    survived = Counter(name for each in labelled if each.fault == "none" for name in each.alarms)
    chosen = {
        name: HARMLESS for name, count in sorted(survived.items()) if count >= _LEAST_INCIDENTS
    }
    for fault in sorted({each.fault for each in labelled} - {"unknown"}):
        own = [each for each in labelled if each.fault == fault]
        # A job that got the verdict which these incidents wrongly got may well be one of them.
        excused = {fault, "unknown", *(each.said for each in own if each.said != "none")}
        rest = [each for each in labelled if each.fault != fault]
        rest_of_site = [*rest, *(each for each in others if each.fault not in excused)]
        counts = Counter(name for each in own for name in each.telling if name not in chosen)
        merits = {
            name: merit
            for name, count in counts.items()
            if count >= _LEAST_INCIDENTS and (merit := _merit(name, own, rest_of_site, reader))
        }
        untaught = [each for each in own if each.needs_teaching]
        while untaught and merits:
            best = max(merits, key=lambda n: (sum(n in e.telling for e in untaught), merits[n], n))
            if not any(best in each.telling for each in untaught):
                break
            chosen[best] = fault
            untaught = [each for each in untaught if best not in each.telling]
    return chosen


def _merit(name: str, own: list[Labelled], rest: list[Printed], reader: Reader) -> float:
    """0 for a line that jobs print whatever becomes of them, or that nothing speaks for."""
    holders = [each for each in own if name in each.telling]
    fault, roles = own[0].fault, reader.read(holders[0].lines[name]).roles
    # A last evaluation prints what every earlier one did, so it tells only by standing last.
    is_closing = fault == "none" and all(name in each.closing - each.opening for each in holders)
    strays = sum(name in (each.closing if is_closing else each.lines) for each in rest)
    if strays > _STRAY_SHARE * len(holders):
        return 0
    role = {"stop": "stop", "no_fault": "finish"}.get(family_of(fault), "cause")
    marks_culprit = all(name in each.of_the_culprit for each in holders)
    reads_so = roles[role] if role == "finish" else 1 - roles["harmless"] - roles["finish"]
    if not (marks_culprit or reads_so >= _READS_AS_TELLING or len(rest) >= _JOBS_TO_COMPARE):
        return 0
    if role != "finish" and roles["finish"] >= _READS_AS_A_FINISH:
        return 0
    nearness = 1 / (2 + max(each.telling[name] for each in holders))
    return marks_culprit + roles[role] + nearness + 0.01 * name.startswith(_EXACT)


def fit_lessons(chosen: dict[str, str], jobs: Sequence[Printed]) -> Layer | None:
    """The site's other lines, and general ones, show the layer what to leave alone."""
    if not chosen:
        return None
    taught = [
        (job.lines[name], fault)
        for job in jobs
        for name, fault in chosen.items()
        if name in job.lines
    ]
    texts = dict.fromkeys(text for job in jobs for text in job.lines.values())
    others = [text for text in texts if not chosen.keys() & names_of(text)][:_OTHER_LINES]
    # Where every incident quoted one name, the same line with another name is not meant.
    renamed = [_QUOTED.sub("'other'", text) for text, _ in taught if _QUOTED.search(text)]
    others += 5 * [text for text in renamed if not chosen.keys() & names_of(text)]
    untaught = [*map(features_of, others), *_general_lines()]
    counts = Counter(fault for _, fault in taught)
    return fit_layer(
        [*(features_of(text) for text, _ in taught), *untaught],
        [*(fault for _, fault in taught), *[UNTAUGHT] * len(untaught)],
        [*(_WEIGHT / counts[fault] for _, fault in taught), *[1.0] * len(untaught)],
        _FREEDOM,
    )


@cache
def _general_lines() -> list[list[int]]:
    return [features_of(message.text) for message in written_messages()]
