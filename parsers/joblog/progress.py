"""Training progress: Megatron, Hugging Face, Lightning, tqdm and plain "step N" lines.

iteration  120/ 5000 | elapsed time per iteration (ms): 1003.2 | lm loss: 2.1E+00 |
{'loss': 1.91, 'learning_rate': 2e-05, 'epoch': 0.3}
Epoch 1:  45%|####5     | 450/1000 [05:00<06:06,  1.50it/s, loss=0.3]
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpu_forensics.parsers.evidence.rows import Progress, ProgressPhase, Row
from gpu_forensics.parsers.text.blocks import Block, Ints
from gpu_forensics.parsers.text.clock import find_time
from gpu_forensics.parsers.text.screen import Screen
from gpu_forensics.parsers.text.shapes import by_shape

_COUNTER = r"(?:\b|global_|train_)(?:step|iter|iteration|update|batch|epoch)[ :=#'\"(\[]+\d+"
_IS_PROGRESS = Screen(  # it matches up to the line's end, so once for each line
    [
        (
            rf"(?m)(?:{_COUNTER}(?: ?/ *\d| of \d|.*(?:loss|\blr\b|time|/s\b|s/it|tokens))"
            r"|(?:\b|train_|val_|eval_)loss['\"]?(?:: *'?|=| +)-?\d+\.\d|\d%\||\dit \[|\d\] +eta: "
            r'|"key": "(?:epoch_start|train_loss)").*$'  # MLPerf's logger
        ).encode(),
        rf"(?m){_COUNTER}(?: done)?[ \t\r\f]*$".encode(),
    ],
    ignore_case=True,
    finds_all=True,
)
_STEP = re.compile(
    r"(?i)(?:\b|global_|train_)(?:step|iter|iteration|update|batch)[ :=#'\"(\[]+(\d[\d,]{0,12})"
    r"(?<!,)(?!\d*\.\d)(?: ?(?:/| of) *(\d[\d,]{0,12})(?<!,))?"
)
_EPOCH = re.compile(r"(?i)\bepoch(?:_num)?[ :=#'\"(\[]+(\d{1,9})\b(?!\.\d)(?: ?/ *(\d{1,9}))?")
_WITHIN_EPOCH = re.compile(
    r"(?i)(?:\bepoch:? ?\[[\d/ ]+\] *|(?=\[[\d/ ]+\] +eta: ))\[ *(\d{1,9})/ *(\d{1,9})\]"
)
_BAR = re.compile(r"(?:\||^|\d%) *(\d{1,12})/(\d{1,12}) \[|(\d{1,12})it \[")
_HISTORY = re.compile(r"\[(?:\(\d+, )?\{['\"]")  # a list of earlier results, printed at the end
_SETTING = re.compile(r"(?i)\b(?:each|per) (?:epoch|step|batch|iteration) *[=:] *\d+\s*$")
_FAILURE = re.compile(r"Error|Exception|[Tt]imeout|[Tt]imed out|[Ff]ailed|CANCELLED AT")
_NUMBER = r"(\d{1,12}(?:\.\d+)?(?:[eE][+-]?\d{1,2})?)"
_LOSS = re.compile(rf"(?i)loss['\"]?(?:, \"value\")?[ :=]+'?(-?{_NUMBER}|nan|inf)")
_TIME_NAME = r"(?i)\b(?:(?:step|iter|batch)[_ ]?time(?:_s| \(s\))?|timing in s|dt|time)\W{1,3}"
_STEP_TIMES = [  # a pattern, its number's unit in seconds, and -1 where the number is a rate
    (re.compile(rf"per iteration \(ms\): *{_NUMBER}"), 0.001, 1),
    (re.compile(rf"{_NUMBER} ?ms/(?:it|step|batch)"), 0.001, 1),
    (re.compile(rf"{_NUMBER} ?s(?:ec)?/(?:it|step|batch)"), 1, 1),
    (re.compile(rf"{_NUMBER} ?(?:it|steps?)/s"), 1, -1),
    (re.compile(rf"{_TIME_NAME}{_NUMBER} ?ms"), 0.001, 1),
    (re.compile(rf"{_TIME_NAME}{_NUMBER}(?![\d.:/-])"), 1, 1),
]
_OF_STEP_TIMES = Screen(  # what each of those needs at least
    [
        rb"per iteration",
        rb"ms/",
        rb"s(?:ec)?/(?:it|step|batch)",
        rb"(?:it|steps?)/s",
        rb"(?:tim|dt).*ms",
        rb"(?:time|time_s|\(s\)|in s|dt)\W+\d",
    ],
    ignore_case=True,
)
_ELAPSED = re.compile(r" \[(?:(\d{1,4}):)?(\d\d):(\d\d)[<,]")
_PREPARING = re.compile(
    r"(?i)^\W*(?:map|filter|tokeniz|running tokenizer|grouping|download|upload|load|fetch|resolv"
    r"|scan|extract|generating \w+ split|convert|pre-?process|processing|apply|pack|format|read"
    r"|cach|captur|compil|warm|writ|sav|creat|build|comput|index|truncat|adding|cast|pars|prepar"
    r"|render|pre-?load)"
    r"|examples?/s|[\d ][kMG]?i?B/s|files?/s|ba/s|\(num_proc=|\d{5}\.\d\dit/s"
)
_EVALUATING = re.compile(
    r"(?i)^\W*(?:[a-z]+\W{1,3})?(?:eval|val\b|valid|test|sanity|predict|infer|processed prompts)"
)
_PLAIN_PROGRESS = re.compile(rf"(?i){_COUNTER}(?: ?/ *\d|.*loss)|\d%\|")
_OF_PLAIN_PROGRESS = Screen(
    [rb"(?:step|iter|iteration|update|batch|epoch)\W+\d", rb"%\|"], ignore_case=True
)
_TITLE_PREFIX = re.compile(r"^.*(?:\] | - )(?=[A-Za-z])")


def starts_as_progress(head: str) -> bool:
    """Whether every line that starts like this reports progress, whatever follows."""
    return bool(_OF_PLAIN_PROGRESS.found_in(head) and _PLAIN_PROGRESS.search(head))


def find_progress(block: Block, lines: Ints) -> NDArray[np.bool_]:
    """Which of these lines report progress."""
    if not len(lines):
        return np.zeros(0, bool)
    starts, ends = block.starts[lines], block.offsets[lines + 1]
    breaks = (starts[1:] != ends[:-1]).nonzero()[0]
    runs = zip(
        [int(starts[0]), *starts[breaks + 1].tolist()],
        [*ends[breaks].tolist(), int(ends[-1])],
        strict=True,
    )
    found = _IS_PROGRESS.ends_in(b"".join([block.data[start:end] for start, end in runs]))
    flags = np.zeros(len(lines), bool)
    if found:
        flags[(ends - starts).cumsum().searchsorted(np.array(found) - 1, side="right")] = True
    return flags


class _Layout(NamedTuple):
    """Where the numbers stand in progress lines of one shape."""

    step: slice | None
    total: slice | None
    epoch: slice | None
    epochs: slice | None
    loss: slice | None
    step_times: list[tuple[slice, float, int]]  # with unit and power; the first above 0 counts
    elapsed: list[tuple[slice, int]]  # with their units in seconds
    is_bar: bool
    may_restart: bool  # its steps are counted from the start of their epoch
    phase: ProgressPhase


def parse_progress(row: Row, message: str) -> Progress | None:
    """`row` says where the line is; `message` is the whole of its last redraw."""
    layout = _layout_of(message)
    if not layout:
        return None
    step, total, epoch, epochs, loss, step_times, elapsed, is_bar, may_restart, phase = layout
    progress = Progress(row.file, row.line, row.origin, row.text, find_time(message) or row.time)
    progress.stored, progress.is_bar, progress.phase = row.stored, is_bar, phase
    if step:
        progress.step = int(message[step].replace(",", ""))
    if total:
        progress.total = int(message[total].replace(",", ""))
    if epoch:
        progress.epoch = int(message[epoch])
        if epochs:
            progress.epochs = int(message[epochs])
            progress.is_bar |= may_restart and message[epochs] != message[epoch]
    if loss:
        progress.loss = float(message[loss])
    if elapsed:
        progress.elapsed = sum([unit * int(message[place]) for place, unit in elapsed])
    for place, unit, power in step_times:
        if number := float(message[place]):
            progress.seconds = unit * number**power
            break
    return progress


@by_shape
def _layout_of(message: str) -> _Layout | None:
    lower = message.lower()  # a search for a word costs a hundredth of one for its pattern
    bar = _BAR.search(message) if " [" in message else None
    epoch = _EPOCH.search(message) if "epoch" in lower else None
    counter = bar or _STEP.search(message) or _WITHIN_EPOCH.search(message)
    loss = _LOSS.search(message) if "loss" in lower else None
    if not counter and message.startswith("   "):  # source code in a traceback
        return None
    if not bar and (_HISTORY.search(message) or (not loss and _SETTING.search(message))):
        return None
    if not bar and not loss and _FAILURE.search(message):
        return None
    is_drawn = bool(bar) or "%|" in message
    elapsed = _ELAPSED.search(message) if is_drawn else None
    step_times = (_STEP_TIMES[n] for n in sorted(_OF_STEP_TIMES.found_in(message)))
    return _Layout(
        step=_place(counter or epoch, 1) or _place(bar, 3),
        total=_place(counter or epoch, 2),
        epoch=_place(epoch, 1),
        epochs=_place(epoch, 2),
        loss=_place(loss, 1),
        step_times=[
            (place, unit, power)
            for pattern, unit, power in step_times
            if (place := _place(pattern.search(message), 1))
        ],
        elapsed=[
            (place, unit)
            for group, unit in enumerate((3600, 60, 1), 1)
            if (place := _place(elapsed, group))
        ],
        is_bar=bool(counter and counter.re is not _STEP),
        may_restart=bool(counter and counter.re is _STEP),
        phase=_phase_of(message, is_drawn),
    )


def _place(found: re.Match[str] | None, group: int) -> slice | None:
    return slice(*found.span(group)) if found and found[group] else None


def _phase_of(message: str, is_bar: bool) -> ProgressPhase:
    """A bar that maps a data set or loads shards counts no steps."""
    title = _TITLE_PREFIX.sub("", message.partition("%|")[0][:160] if is_bar else message[:60])
    if _EVALUATING.match(title) and "train" not in title.lower():
        return "evaluation"
    if not is_bar or "loss" in message:
        return "training"
    is_preparing = _PREPARING.search(title) or _PREPARING.search(f"_{message[-60:]}")
    return "data_preparation" if is_preparing else "training"
