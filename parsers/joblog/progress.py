"""Training progress: Megatron, Hugging Face, Lightning, tqdm and plain "step N" lines.

iteration  120/ 5000 | elapsed time per iteration (ms): 1003.2 | lm loss: 2.1E+00 |
{'loss': 1.91, 'learning_rate': 2e-05, 'epoch': 0.3}
Epoch 1:  45%|####5     | 450/1000 [05:00<06:06,  1.50it/s, loss=0.3]
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gpu_forensics.parsers.evidence.rows import Progress, Row
from gpu_forensics.parsers.text.blocks import Block, Ints
from gpu_forensics.parsers.text.clock import find_time
from gpu_forensics.parsers.text.screen import Screen

_COUNTER = r"(?:\b|global_|train_)(?:step|iter|iteration|update|batch|epoch)[ :=#'\"(\[]+\d+"
_IS_PROGRESS = (
    rf"(?i){_COUNTER}(?: ?/ *\d| of \d|.*(?:loss|\blr\b|time|/s\b|s/it|tokens)|(?: done)?\s*$)"
    r"|(?:\b|train_|val_|eval_)loss['\"]?(?:: *'?|=| +)-?\d+\.\d|\d%\||\dit \[|\d\] +eta: "
    r'|"key": "(?:epoch_start|train_loss)"'  # MLPerf's logger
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
    buffers = [None, pa.py_buffer(block.offsets), pa.py_buffer(block.data)]
    texts = pa.Array.from_buffers(pa.large_binary(), len(block), buffers)
    if len(lines) < len(block):
        chosen = pa.Array.from_buffers(pa.int64(), len(lines), [None, pa.py_buffer(lines)])
        texts = pc.call_function("array_take", [texts, chosen])
    bits = pc.match_substring_regex(texts, _IS_PROGRESS).buffers()[1]
    flags = np.unpackbits(np.frombuffer(bits, np.uint8), count=len(lines), bitorder="little")
    return flags.view(bool)


def parse_progress(row: Row, message: str) -> Progress | None:
    """`row` says where the line is; `message` is the whole of its last redraw."""
    lower = message.lower()  # a search for a word costs a hundredth of one for its pattern
    bar = _BAR.search(message) if " [" in message else None
    epoch = _EPOCH.search(message) if "epoch" in lower else None
    counter = bar or _STEP.search(message) or _WITHIN_EPOCH.search(message)
    loss = _LOSS.search(message) if "loss" in lower else None
    if not counter and message.startswith("   "):  # source code in a traceback
        return None
    if not bar and (_HISTORY.search(message) or (not loss and _SETTING.search(message))):
        return None
    if (
        not bar
        and not loss
        and re.search(r"Error|Exception|[Tt]imeout|[Tt]imed out|[Ff]ailed|CANCELLED AT", message)
    ):
        return None
    progress = Progress(row.file, row.line, row.origin, row.text, row.time, is_bar=bool(bar))
    progress.time, progress.stored = find_time(message) or row.time, row.stored
    if counter := counter or epoch:
        progress.step = int((counter[1] or counter[3]).replace(",", ""))
        progress.total = int(counter[2].replace(",", "")) if counter[2] else None
    if epoch and counter and counter.re is _STEP:
        progress.is_bar = epoch[2] not in (None, epoch[1])  # the count restarts each epoch
    progress.is_bar |= bool(counter and counter.re is _WITHIN_EPOCH)
    if epoch:
        progress.epoch, progress.epochs = int(epoch[1]), int(epoch[2]) if epoch[2] else None
    _add_phase(progress, message, is_bar=bool(bar) or "%|" in message)
    progress.loss = float(loss[1]) if loss else None
    for pattern, unit, power in (_STEP_TIMES[n] for n in sorted(_OF_STEP_TIMES.found_in(message))):
        if (found := pattern.search(message)) and float(found[1]):
            progress.seconds = unit * float(found[1]) ** power
            break
    return progress


def _add_phase(progress: Progress, message: str, is_bar: bool) -> None:
    """A bar that maps a data set or loads shards counts no steps."""
    if is_bar and (elapsed := _ELAPSED.search(message)):
        progress.elapsed = 3600 * int(elapsed[1] or 0) + 60 * int(elapsed[2]) + int(elapsed[3])
    title = _TITLE_PREFIX.sub("", message.partition("%|")[0][:160] if is_bar else message[:60])
    if _EVALUATING.match(title) and "train" not in title.lower():
        progress.phase = "evaluation"
    elif (
        is_bar
        and "loss" not in message
        and (_PREPARING.search(title) or _PREPARING.search(f"_{message[-60:]}"))
    ):
        progress.phase = "data_preparation"
