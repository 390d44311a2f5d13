"""Alarming lines that no signature knows. What is not recognised is not absent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from gpu_forensics.features.logs.order import precedes
from gpu_forensics.features.logs.templates import with_numbers_blurred
from gpu_forensics.features.logs.timeline import Timeline
from gpu_forensics.parsers.evidence.rows import Progress, Row
from gpu_forensics.parsers.text.screen import Screen
from gpu_forensics.parsers.text.shapes import by_shape

_GRAVE = re.compile(
    r"(?<![\w/.-])(?:FATAL|CRITICAL|CRIT|PANIC|EMERG|ERROR|ABORT(?:ED|ING)?|FAILED|FAILURE)"
    r"(?![\w/=-]|\.\w)"
    r"|(?i:\bfatal\b|\bpanic(?:ked)?\b|\bunrecoverable\b|\bgiving up\b|\baborting\b|\bcore dumped\b"
    r"|\bcrashed\b|(?:^|[:\]] )error\b[:!]"
    r"|\b(?:job|run|training|task|script|step|process) (?:has )?failed"
    r"|\bexit(?:ed|ing)?(?: with)?(?: exit| error| return)? (?:code|status)\W+-?[1-9])"
    r"|^\[?[EF]\d{3,4} \d\d:|\w(?:Error|Exception): |错误|失败"
)
_MILD = re.compile(
    r"(?i)(?<![\w/.-])(?:errors?|fail(?:ed|ure)|exception|abort(?:ed)?|killed|denied|refused|cannot"
    r"|could not|unable to|no such|not found|timed out|corrupt\w*|invalid|lost)(?![\w/=-]|\.\w)"
)
_MAY_ALARM = Screen(  # what either of those needs at least
    [
        rb"fatal|crit|panic|emerg|error|abort|fail|unrecoverable|giving up|core dumped|crashed|exit"
        rb"|exception|killed|denied|refused|cannot|could not|unable to|no such|not found|timed out"
        rb"|corrupt|invalid|lost",
        rb"^\[?[EF]\d",
        "错误|失败".encode(),
    ],
    ignore_case=True,
)
_HARMLESS = re.compile(
    r"Warning\b|^W \S+\] |\b(?:WARN(?:ING)?|INFO|DEBUG)\b(?!.*(?:FATAL|CRITICAL))|^\[?[IW]\d{3,4} "
    r"|(?i:\bwarning\b|non-?fatal|\b(?:no|0|without) (?:\w+ )?(?:errors?|fail)"
    r"|(?:errors?|failed|failures?)\W{1,3}(?:\d+\.\d|0\b|none|false)|error rate|retrying|\.{5})"
)
# What launchers and libraries print around any failure.
_STOCK = re.compile(
    r"^\s|^[-=*#│╭╰+]|^(?:frame #|File \"|raise |warnings\.warn|Traceback|Original Traceback"
    r"|Failures:|Root Cause|Last error|Exception (?:raised from|ignored|in thread)"
    r"|terminate called|what\(\)"
    r"|During handling|The above exception|CUDA kernel errors|For debugging|Compile with|Search for"
    r"|srun: (?:Job step aborted|Terminating|Force)|error_file|traceback|exitcode|wandb: (?!ERROR)"
    r"|Error executing job|Set the environment variable|Error in atexit|Primary job"
    r"|a non-zero exit)"
    r"|\.py FAILED$|^\S+ FAILED$|pid \d+: Test failure"
)
_GRAVE_LEVELS = ("CRITICAL", "FATAL")
_CLOSING_LINES = 3
_MOST = 200


@dataclass(slots=True)
class Unexplained:
    row: Row
    is_grave: bool  # it reads as a failure, and not only as a complaint
    is_nccls: bool
    closes_its_file: bool

    @property
    def note(self) -> str:
        return "an NCCL warning of no known kind" if self.is_nccls else "no signature knows it"

    def is_last_word(self, finish: Row) -> bool:
        """Whether it is grave, and may have come after the finish."""
        is_beside = self.closes_its_file and self.row.file != finish.file
        is_later = precedes(finish, self.row) or (is_beside and not precedes(self.row, finish))
        is_same_line = (self.row.file, self.row.line) == (finish.file, finish.line)
        return self.is_grave and (is_later or (is_same_line and isinstance(finish, Progress)))


def find_unexplained(timeline: Timeline) -> list[Unexplained]:
    """Those that no later step followed: NCCL's, then the grave ones, each kind oldest first."""
    rows, course = timeline.rows, timeline.course
    alarming = list(islice(_alarming(timeline), 100 * _MOST))
    if not alarming:
        return []
    troubles = {trouble.event for trouble in timeline.troubles}
    known = [
        event
        for event in rows.events
        if event.signature.role != "fact"
        and (event.signature.topic != "exception" or event.raised or event in troubles)
    ]
    places = {(event.file, line) for event in known for line in (event.line, event.last_line)}
    seen = {_template(event.text) for event in known}
    ends = {row.file: row.line for row in sorted(rows.outputs, key=lambda row: row.line)}
    found = []
    for row, is_grave, is_nccls in alarming:
        if (row.file, row.line) in places or (template := _template(row.text)) in seen:
            continue
        if course.count_after(row.file, getattr(row, "last_line", row.line)) < 2:
            seen.add(template)
            closes = ends.get(row.file, 0) - row.line < _CLOSING_LINES
            found.append(Unexplained(row, is_grave, is_nccls, closes))
    found.sort(key=lambda u: (not u.is_nccls, not u.is_grave, u.row.file, u.row.line))
    return found[:_MOST]


def _alarming(timeline: Timeline) -> Iterator[tuple[Row, bool, bool]]:
    rows = timeline.rows
    yield from ((event, False, True) for event in timeline.facts("nccl_warning"))
    last_steps = {row.file: row for row in timeline.course.rows}.values()
    for row in (*rows.rare_lines, *rows.last_lines, *last_steps):
        is_grave = True if row.stored and row.stored.level in _GRAVE_LEVELS else _gravity(row.text)
        if is_grave or (is_grave is not None and not isinstance(row, Progress)):
            yield row, is_grave, False


def is_alarming(text: str) -> bool:
    return _gravity(text) is not None


@lru_cache(maxsize=4096)  # many ranks write the same text, and a scan asks twice
def _gravity(text: str) -> bool | None:
    return _gravity_of_blurred(with_numbers_blurred(text)) if _may_alarm(text) else None


@by_shape
def _may_alarm(text: str) -> bool:
    return bool(_MAY_ALARM.found_in(text))


@lru_cache(maxsize=4096)
def _gravity_of_blurred(text: str) -> bool | None:
    # Slurm calls even its own housekeeping's troubles errors.
    is_grave = bool(_GRAVE.search(text.removeprefix("slurmstepd: error")))
    if not (is_grave or _MILD.search(text)) or _STOCK.search(text) or _HARMLESS.search(text):
        return None
    return is_grave


@by_shape
def _template(text: str) -> str:
    return re.sub(r"[\W\d]+", "", text.rpartition("NCCL WARN")[2])[:60]
