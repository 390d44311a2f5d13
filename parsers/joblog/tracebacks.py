"""Following Python tracebacks to their last line, through other writers' lines."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from gpu_forensics.parsers.joblog.catalogue import TRACEBACK
from gpu_forensics.parsers.joblog.frames import FRAME, LIBRARY
from gpu_forensics.parsers.joblog.writers import Labels, messages_of
from gpu_forensics.parsers.text.blocks import Block, Ints

HEADER = TRACEBACK.encode()
_MAX_LINES = 600
_MAX_STRAY_LINES = 12
_LOOK_AHEAD = 6
_LINES_OF_A_SYNTAX_ERROR = 8  # it has four, but two processes may write theirs at once
_MAX_TANGLED_LINES = 100_000
_ERROR = re.compile(rb"[\w.]+(?:Error|Exception)(?:: |\s*$)")
_WARNING = re.compile(rb"[\w.]+Warning: ")
_EXCEPTION = re.compile(
    rb"(?:[a-z_]\w*\.)*(?:[A-Z]\w*[a-z]\w*|(?<=\.)\w*(?:error|timeout))(?:: |:?\s*$|\(\w+\): )"
)
# The interpreter prints these and goes on.
_SURVIVED_LEAD = re.compile(
    rb"Exception ignored|Error in atexit|--- Logging error"
    rb"|\b(?:WARN(?:ING)?|DEBUG)\b.*(?:[Ee]rror|fail)"
    rb"|\bW\d{4} [\d:.]+ +\d+ \S+\] (?:\[\S+\] )?Trace"
    rb"|[Ii]mport\w* .*fail|[Ff]ailed to import|[Rr]etrying|[Ww]ill retry|[Ff]alling back"
)
_SYNTAX_ERRORS = (b"SyntaxError", b"IndentationError", b"TabError")
_SURVIVED_FRAME = (b"_run_finalizers", b"__del__", b"_exitfunc", b"_exit_function")
# An error that only carries another, whose frames and message follow it.
_WRAPPER = re.compile(
    rb"Caught \w+ in (?:DataLoader worker|pin memory thread|replica \d)"
    rb"|ray\.exceptions\.RayTaskError|error raised in its creation task|: Traceback \(most"
)
_DECORATED = (
    "│".encode(),
    "╭".encode(),
    "╰".encode(),
    b"--",
    b"Cell In",
    b"File ",
    b"> File",
    b"<ipython",
)
_CHAINED = (b"During handling of the above", b"The above exception was the direct")


@dataclass(slots=True)
class Traceback:
    survived: bool
    where: str | None = None
    from_top: bool = False
    in_thread: bool = False
    wrapper: int | None = None  # the line of the error that carries the one being read
    is_quoted: bool = False  # its error stood indented, as in a launcher's summary
    lines: int = 0
    frames: int = 0
    stray_lines: int = 0
    text: list[bytes] = field(default_factory=list)


class Tracebacks:
    def __init__(self) -> None:
        self._open: dict[int, Traceback] = {}
        self._inner_headers: set[int] = set()
        self._last_survived: dict[int, bool] = {}
        self._tangled: defaultdict[int, deque[int]] = defaultdict(deque)

    def find_ends(
        self, block: Block, labels: Labels, headers: dict[int, int]
    ) -> dict[int, Traceback]:
        """The lines of the block that name a raised exception. `headers`: line to offset."""
        ends: dict[int, Traceback] = {}
        carried, self._open, self._inner_headers = self._open, {}, set()
        for writer, traceback in carried.items():
            traceback.wrapper = None if traceback.wrapper is None else -1  # in an earlier block
            self._follow(block, labels, writer, 0, traceback, ends)
        for line, at in headers.items():
            if b"C++ Traceback" in block.line(line) or line in self._inner_headers:
                continue
            writer = int(labels.writer[line])
            survived = self._last_survived[writer] = self._is_survived(block, labels, line, at)
            self._follow(block, labels, writer, line + 1, Traceback(survived), ends)
        return ends

    def loose_end(
        self, block: Block, labels: Labels, line: int, writer: int, message: bytes
    ) -> Traceback | None:
        """The traceback that this line ends, although no heading led to it.

        Unlabelled processes mix their tracebacks, and any error line then ends one of them.
        """
        if message.startswith(_SYNTAX_ERRORS) and (own := _syntax_error_at(block, labels, line)):
            return own
        lost = self._tangled.get(writer)
        is_near = lost and 0 < block.first_line + line - lost[0] < _MAX_TANGLED_LINES
        if lost and is_near and _ERROR.match(message.rstrip(b"\r\n")):
            lost.popleft()
            return Traceback(survived=False)
        return None

    def _is_survived(self, block: Block, labels: Labels, line: int, at: int) -> bool:
        writer, first = int(labels.writer[line]), max(0, line - 40)
        before = first + np.flatnonzero(labels.writer[first:line] == writer)[-2:]
        texts = [block.line(index)[:400] for index in before.tolist()]
        if any(mark in text for text in texts for mark in _CHAINED):
            return self._last_survived.get(writer, False)
        own = block.data[max(int(block.starts[line]), at - 400) : at]
        if _SURVIVED_LEAD.search(own):
            return True
        return bool(texts) and any(
            mark in texts[-1] for mark in (b"Exception ignored", b"in atexit", b"--- Logging error")
        )

    def _follow(
        self,
        block: Block,
        labels: Labels,
        writer: int,
        start: int,
        traceback: Traceback,
        ends: dict[int, Traceback],
    ) -> None:
        own = (
            start + np.flatnonzero(labels.writer[start:] == writer)[: _MAX_LINES - traceback.lines]
        )
        for line, message in messages_of(block, labels, own):
            message = message[:1000]
            traceback.lines += 1
            traceback.text.append(message)
            if _WRAPPER.search(message) and _EXCEPTION.match(message):
                traceback.wrapper, traceback.stray_lines = line, 0
                self._inner_headers.add(line)
            elif HEADER in message:
                if traceback.wrapper is None or not message.startswith(b"Original "):
                    break  # another process's, unlabelled; its own walk takes over
                self._inner_headers.add(line)
            elif frame := FRAME.search(message):
                _note_frame(traceback, frame)
            elif _WARNING.match(message) and (
                traceback.is_quoted or _goes_on(block, labels, own[own > line][:_LOOK_AHEAD])
            ):
                continue  # another thread's, unless warnings were made errors
            elif traceback.lines > 1 and (_ERROR if traceback.stray_lines else _EXCEPTION).match(
                message
            ):
                ends[line] = traceback
                return
            elif _note_other_line(traceback, message) > _MAX_STRAY_LINES:
                break
        else:
            if traceback.lines < _MAX_LINES:
                self._open[writer] = traceback
        if traceback.wrapper is not None and traceback.wrapper >= 0:
            ends[traceback.wrapper] = traceback  # what it carried is lost, or yet to come
        elif not traceback.survived and self._open.get(writer) is not traceback:
            self._tangled[writer].append(
                int(block.numbers[start - 1]) + 1 if start else block.first_line
            )


def _goes_on(block: Block, labels: Labels, following: Ints) -> bool:
    texts = (block.line(line)[labels.prefix[line] :] for line in following.tolist())
    own = takewhile(lambda text: HEADER not in text, texts)
    return any(text.startswith((b"  File", b"    ")) or _ERROR.match(text) for text in own)


def _note_other_line(traceback: Traceback, message: bytes) -> int:
    """Returns how many lines so far have been no part of a traceback."""
    if message[:1] in b" \t":
        traceback.is_quoted |= bool(_ERROR.match(message, 2))
    elif not message.startswith(_DECORATED):  # as rich and IPython draw one
        traceback.stray_lines += 1
    return traceback.stray_lines


def _syntax_error_at(block: Block, labels: Labels, line: int) -> Traceback | None:
    """A script that does not compile gets one frame and no heading."""
    for earlier in range(line - 1, max(line - _LINES_OF_A_SYNTAX_ERROR, -1), -1):
        if (frame := FRAME.search(block.line(earlier))) and not frame[1].startswith(b"<"):
            where = (frame[1] + b":" + frame[2]).decode(errors="replace")
            text = [block.line(n)[labels.prefix[n] :] for n in range(earlier, line)]
            return Traceback(survived=False, where=where, from_top=True, text=text)
    return None


def _note_frame(traceback: Traceback, frame: re.Match[bytes]) -> None:
    traceback.survived |= frame[3] in _SURVIVED_FRAME
    traceback.frames += 1
    if traceback.frames == 1:
        traceback.from_top = frame[3] in (b"<module>", b"_run_module_as_main", b"_bootstrap")
        traceback.in_thread = frame[3] == b"_bootstrap_inner"
    # W&B's helper threads die when its service does, and the program does not wait for them.
    traceback.survived |= traceback.in_thread and traceback.frames <= 3 and b"/wandb/" in frame[1]
    if not LIBRARY.search(frame[1]):
        function = b" in " + frame[3] if frame[3] else b""
        traceback.where = (frame[1] + b":" + frame[2] + function).decode(errors="replace")
