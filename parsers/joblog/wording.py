"""An error in full: its whole line, and the lines that its writer went on with."""

import re

from gpu_forensics.parsers.joblog.writers import Labels, messages_of
from gpu_forensics.parsers.text.blocks import Block

_MOST_LINES = 12
_BEFORE_A_CARRIED = 3
_REACH = 160  # lines of the file, since other writers' come between
_LINE_BYTES = 600
# The next report begins: a launcher's or a logger's line, or a chained error.
_ANOTHER_REPORT = re.compile(
    rb"\[?[WEIF]\d{3,4} [\d:.]+ |\[?\d{4}-\d\d-\d\d[ T]|(?:srun|slurmstepd|wandb|ERROR|WARNING)\b"
    rb"|During handling of the above|The above exception was|Exception ignored|.*NCCL INFO"
)
_TRACEBACK = b"Traceback (most recent call"
_INNER_ERROR = re.compile(rb"[\w.]+(?:Error|Exception)\b")


def lines_after(block: Block, labels: Labels, index: int) -> list[str]:
    """Up to a dozen lines. Of a traceback that the error itself carries, only its last line."""
    writers = labels.writer[index + 1 : index + _REACH]
    lines: list[bytes] = []
    may_carry, is_carried = block.line(index).rstrip().endswith((b":", b"])")), False
    own = index + 1 + (writers == labels.writer[index]).nonzero()[0]
    for _, message in messages_of(block, labels, own):
        text = message[:_LINE_BYTES].partition(b"\r")[0].rstrip()
        if _TRACEBACK in text and may_carry and len(lines) < _BEFORE_A_CARRIED:
            is_carried = True
        elif is_carried:
            is_carried = not _INNER_ERROR.match(text)
            lines = lines if is_carried else [text]
            may_carry = is_carried
        elif _TRACEBACK in text or _ANOTHER_REPORT.match(text) or len(lines) == _MOST_LINES:
            break
        elif text:
            lines.append(text)
    return [text.decode(errors="replace") for text in lines]
