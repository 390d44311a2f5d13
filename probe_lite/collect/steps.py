"""Steps that run side by side, and are abandoned when they overrun."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass
from typing import Callable, Literal

Status = Literal["ok", "missing", "failed", "timeout"]

# Lets a step that met its own deadline save what it has.
_GRACE = 2.0


@dataclass(frozen=True)
class Outcome:
    status: Status
    detail: str = ""


class Step:
    """Starts at once. The action is given its deadline on the monotonic clock.

    Any system call can block for good on a sick node, so this is a daemon thread: an executor's
    threads are joined at exit.
    """

    def __init__(self, name: str, action: Callable[[float], Outcome], timeout: float) -> None:
        self.name = name
        self._deadline = time.monotonic() + timeout
        self._outcome = Outcome("timeout", "blocked in a system call")
        self._thread = threading.Thread(target=self._run, args=(action,), daemon=True)
        try:
            self._thread.start()
        except RuntimeError as error:  # the node is out of memory or of process ids
            self._outcome = Outcome("failed", str(error))

    def wait(self) -> Outcome:
        if self._thread.is_alive():
            self._thread.join(time_left(self._deadline + _GRACE))
        return self._outcome

    def _run(self, action: Callable[[float], Outcome]) -> None:
        try:
            self._outcome = action(self._deadline)
        except Exception as error:  # one broken step must not cost the others
            self._outcome = Outcome("failed", f"{type(error).__name__}: {error}")


def time_left(deadline: float) -> float:
    return max(0.0, deadline - time.monotonic())
