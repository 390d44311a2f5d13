"""What a process was doing when it failed or fell silent, by its frames or its last words."""

import re
from collections.abc import Iterable

from gpu_forensics.features.logs.order import earliest
from gpu_forensics.features.logs.timeline import Timeline
from gpu_forensics.parsers.evidence.faults import Phase
from gpu_forensics.parsers.evidence.rows import Frame, Process, Progress, Row

_FUNCTIONS: dict[Phase, re.Pattern[str]] = {
    "checkpoint": re.compile(
        r"_?(?:async_)?save(?:_\w*(?:checkpoint|ckpt|model|state|pretrained)\w*)?"
    ),
    "evaluation": re.compile(
        r"_?(?:run_|do_)?(?:evaluat(?:e|ion)|validat(?:e|ion)|inference)(?:_(?:loop|step|model|epoch))?"
    ),
    "rendezvous": re.compile(r"init_process_group|_?rendezvous|next_rendezvous"),
    "start_up": re.compile(
        r"from_pretrained|_?load_(?:checkpoint|state_dict)|_find_and_load|parse_args"
    ),
    "data_preparation": re.compile(r"load_dataset|download_and_prepare|build_train_valid_test_\w+"),
}
_BEFORE_STEPS = ("rendezvous", "start_up", "data_preparation")
_WORDS: dict[Phase, re.Pattern[str]] = {
    "checkpoint": re.compile(
        r"(?i)\b(?:sav|writ|upload|merg)(?:e|ing)?[ _].{0,40}(?:checkpoint|ckpt|model|state)"
    ),
    "evaluation": re.compile(r"(?i)\b(?:evaluat(?:e|ing|ion)|validat(?:e|ing|ion)|eval)\b"),
    "data_preparation": re.compile(
        r"(?i)\b(?:tokeniz|pre-?process|download(?:ing)?\b"
        r"|building .{0,30}(?:index|indices|data)"
        r"|generating .{0,20}split|map(?: \(num_proc=\d+\))?: )"
    ),
}
_NEAR = 20  # lines; further back, some may not have been kept
_OVER = re.compile(r"(?i)\b(?:saved|done|finished|completed?|took)\b|100%")
_NOT_ITS_OWN = re.compile(
    r"NCCL (?:INFO|WARN)|ProcessGroupNCCL|frame #\d|^\s*File \"|\[c10d\]"
    r"|Warning|warn\(|^[WEI]\d{4} "
)


def phase_in_frames(frames: Iterable[Frame], has_trained: bool) -> Phase | None:
    """By the outermost function whose name tells. Libraries validate arguments and save tensors."""
    frames = list(frames)
    for depth, frame in enumerate(frames):
        is_helper = not frame.is_users and frame.function.lstrip("_") in ("validate", "validation")
        for phase, pattern in _FUNCTIONS.items():
            is_possible = not (has_trained and phase in _BEFORE_STEPS)
            if pattern.fullmatch(frame.function) and is_possible and not is_helper:
                return phase
        if depth == 0 and frame.code.startswith(("import ", "from ")) and not has_trained:
            return "start_up"
    return None


def phase_in_words(text: str) -> Phase | None:
    """What a line or a place in the code begins, unless it says that this is over."""
    phases = (phase for phase, pattern in _WORDS.items() if pattern.search(text))
    return None if _OVER.search(text) else next(phases, None)


def last_words(timeline: Timeline, process: Process) -> Row | None:
    """The last line that the program itself wrote as that process, before any alarm of its own."""
    launch_rows = timeline.rows
    alarms = [
        event
        for event in launch_rows.events
        if event.process is process and event.signature.role in ("cause", "echo", "stop")
    ]
    silenced = {event.file: event.line for event in reversed(alarms)}
    rows = (*launch_rows.last_lines, *launch_rows.rare_lines, *launch_rows.progress)
    own = (
        row
        for row in rows
        if row.process is process
        and row.line < silenced.get(row.file, row.line + 1)
        and _is_the_programs(row)
        and not (
            alarms and alarms[0].raised and alarms[0].line - row.line <= 3 * len(alarms[0].frames)
        )
    )
    return max(own, key=lambda row: (row.time or 0, row.line), default=None)


def last_unlabelled_words(timeline: Timeline) -> Row | None:
    """The last line before any wait timed out, unless that is a step."""
    first = earliest(timeline.echoes) or earliest(timeline.stops)
    rows = (*timeline.rows.last_lines, *timeline.rows.rare_lines, *timeline.rows.progress)
    before = [
        row
        for row in rows
        if first and row.file == first.file and first.line - _NEAR < row.line < first.line
        if row.process.shared and _is_the_programs(row)
    ]
    last = max(before, key=lambda row: row.line, default=None)
    is_in_a_traceback = first is not None and first.raised
    return None if isinstance(last, Progress) or is_in_a_traceback else last


def _is_the_programs(row: Row) -> bool:
    return any(map(str.isalpha, row.text)) and not _NOT_ITS_OWN.search(row.text)
