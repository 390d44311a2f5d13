"""The main thread's stack, taken when progress stops."""

from __future__ import annotations

import sys
import threading
import time
import traceback
from pathlib import Path

from probe_lite.journal.journal import Journal

_OWN = (f"{Path(__file__).parents[1]}/", "<frozen runpy>")
_MAX_FRAMES = 100


def main_thread_frames() -> list[tuple[str, int, str]]:
    """Innermost first, without the probe's own frames."""
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    walk = traceback.walk_stack(frame) if frame else ()
    frames = [(each.f_code.co_filename, line or 0, each.f_code.co_name) for each, line in walk]
    return [each for each in frames if not each[0].startswith(_OWN)][:_MAX_FRAMES]


def note_stall(journal: Journal, stall: float) -> None:
    """Take the stack after `stall` quiet seconds, renew it as often, and clear it on progress."""
    now, stack = time.time(), journal.text["stack"]
    if now - journal.last_progress < stall:
        if stack:
            journal.update(stack=None)
    elif not stack or now - stack["time"] >= stall:
        journal.update(stack={"time": now, "frames": main_thread_frames()})
