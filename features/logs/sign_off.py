"""The weaker signs that a run finished, for programs that have no closing line of a known kind.

Each could also be seen in mid-run, so it counts only where nothing failed and no step is left.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise

from gpu_forensics.features.logs.order import precedes
from gpu_forensics.features.logs.timeline import Timeline
from gpu_forensics.parsers.evidence.rows import Event, Remark, Row

_FAREWELL = re.compile(
    r"(?i)(?:^\W*|[-:|\]] +|\b(?:jobs?|tasks?|runs?|all|rank \d+|script|experiments?|evaluation"
    r"|inference|testing|benchmark|fine-?tuning|training|pipeline|program)\b.{0,40}\b)"
    r"(?:done|finished|succeeded|completed?|ended)(?: successfully|(?: at| in| on|:) .*)?\W*$"
    r"|\b(?:training|total|elapsed|total \w+) (?:run ?)?time\W+\d|^\W*end time\b"
    r"|\bexit (?:code|status)\W+0$|(?:训练|运行|评估|测试)(?:完成|结束)"
)
_NO_FAREWELL = re.compile(
    r"(?i)warm.?up|epoch|\bstep\b|\biter|load|init|compil|build|download|prepar|set.?up|tokeniz"
    r"|process|sav(?:e|ing)|shard|captur|\bnot\b"
)
# What a program says once, when it has its result.
_RESULT = re.compile(
    r"(?i)\bfinal\b|\bsummary\b|\bresults?\b.{0,20}\b(?:saved|written)\b|\brun stats\b"
    r"|\b(?:sav(?:ed|ing)|wrote|writing)\b.{0,30}(?:\bresults?\b|\bpredictions?\b|\.(?:csv|png|pdf)\b)"
    r"|\btest(?:ing)?[ _/](?:set )?(?:acc|accuracy|loss|results?|metrics?|score|error)\b.*\d"
    r"|\b(?:eval|evaluation) results\b"
)
_FAREWELL_LINES, _RESULT_LINES, _LINES_AFTER_A_SIGNATURE = 3, 15, 200
_SECONDS_OF_REAL_WORK = 20
_NOT_THE_PROGRAMS = re.compile(r"NCCL|NVRM: |^\S+@\S+[$#] ")  # the last is a shell's prompt


def find_sign_off(timeline: Timeline, not_understood: Collection[str]) -> Row | None:
    finish = timeline.course.finish
    if (finish and finish.line) or timeline.stops:  # the probes' clean exits have no line
        return None
    if shutdown := _clean_shutdown(timeline):
        return shutdown
    if timeline.troubles or timeline.echoes:
        return None
    tails = _tails(timeline, not_understood)
    signs = [*_said(timeline), *_farewells(tails)]
    if not timeline.course.has_steps_left:
        signs += [*_full_bar(timeline), *_results(timeline, tails)]
    elif not any("early stop" in sign.text.lower() for sign in signs):
        return None
    return next(iter(signs), None)


def _clean_shutdown(timeline: Timeline) -> Event | None:
    """Every process that made a communicator destroyed it, and nothing else happened."""
    destroyed = timeline.facts("comm_destroy")
    made = {event.process for event in timeline.facts("comm_init")}
    rows = timeline.course.rows
    is_last = destroyed and not (rows and precedes(destroyed[-1], rows[-1]))
    return destroyed[-1] if is_last and made <= {event.process for event in destroyed} else None


def _tails(timeline: Timeline, not_understood: Collection[str]) -> dict[str, list[Remark]]:
    """Each file's lines after its last step. A file of no known kind speaks for no run."""
    logs = {
        row.file.rpartition(".")[0]
        for row in timeline.rows.outputs
        if row.file not in not_understood
    }
    last_steps = {row.file: row.line for row in timeline.course.rows if row.phase == "training"}
    tails: defaultdict[str, list[Remark]] = defaultdict(list)
    for row in timeline.rows.last_lines:
        is_a_logs = row.file not in not_understood or (
            row.file.endswith((".out", ".err")) and row.file.rpartition(".")[0] in logs
        )
        is_late = row.line > last_steps.get(row.file, 0)
        if is_a_logs and is_late and not _NOT_THE_PROGRAMS.search(row.text):
            tails[row.file].append(row)
    return {file: sorted(rows, key=lambda row: row.line) for file, rows in tails.items()}


def _said(timeline: Timeline) -> Iterator[Event]:
    ends = {row.file: row.line for row in sorted(timeline.rows.outputs, key=lambda r: r.line)}
    for event in reversed(timeline.rows.events):
        if event.signature.role == "finish":
            is_near_end = ends[event.file] - event.last_line < _LINES_AFTER_A_SIGNATURE
            if is_near_end and not _began_more(timeline, event.file, event.last_line):
                yield event


def _began_more(timeline: Timeline, file: str, line: int) -> bool:
    later = [row for row in timeline.course.rows_after(file, line) if row.phase == "training"]
    return any(row.total and row.step != row.total for row in later[-1:])


def _farewells(tails: dict[str, list[Remark]]) -> Iterator[Remark]:
    for rows in tails.values():
        for row in rows[-_FAREWELL_LINES:]:
            if _FAREWELL.search(row.text) and not _NO_FAREWELL.search(row.text):
                yield row


def _full_bar(timeline: Timeline) -> Iterator[Row]:
    bar = timeline.course.main_bar
    if bar and bar.step == bar.total and (bar.elapsed or 0) >= _SECONDS_OF_REAL_WORK:
        alike = [r for r in timeline.course.rows if (r.file, r.total) == (bar.file, bar.total)]
        has_restarted = any((a.step or 0) > (b.step or 0) for a, b in pairwise(alike))
        # A bar is drawn again as it closes, but its clock does not go back.
        has_restarted |= any((a.elapsed or 0) > (b.elapsed or 0) for a, b in pairwise(alike))
        is_of_a_part = has_restarted or "poch" in bar.text
        if not is_of_a_part and not _began_more(timeline, bar.file, bar.line):
            yield bar


def _results(timeline: Timeline, tails: dict[str, list[Remark]]) -> Iterator[Remark]:
    if timeline.course.rows or timeline.course.preparation:
        for rows in tails.values():
            yield from (
                r
                for r in rows[-_RESULT_LINES:]
                if r.since >= rows[0].line and _RESULT.search(r.text)
            )
