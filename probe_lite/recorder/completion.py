"""Finds out when a host backend's operations finish, without ever blocking on one.

A work with a future (most of gloo) can be polled, and a `wait` on it blocks. One without (gloo's
send, recv and reduce-scatter) finishes only inside `wait`.
"""

from __future__ import annotations

import contextlib
import sys
import threading
import time
from typing import Any, Callable

from probe_lite.journal.layout import FAILED, UNFINISHED, UNOBSERVED, ProbeFile

_MIN_POLL, _MAX_POLL = 0.002, 0.05
_POLL_SHARE = 0.05  # of the operation's age: the error grows with the duration, the cost does not
_MAX_PENDING = 4096


class Pending:
    is_async = False

    def __init__(self, file: ProbeFile, record: int, entered: float, handle: Any) -> None:
        self.file, self.record, self.entered, self.handle = file, record, entered, handle

    def finish(self, when: float, failed: bool = False) -> None:
        self.file.finish(self.record, when, FAILED if failed else 0)

    def done(self) -> bool:
        return bool(self.handle.is_completed())

    def failed(self) -> bool:
        # is_completed() is also true after a timeout; only the future tells the two apart.
        try:
            self.handle.get_future().value()
        except Exception:
            return True
        return False


class WaitedWork(Pending):
    output = 0  # the result's storage, by which a functional collective waits
    on_success: Callable[[], None] | None = None


class Completions:
    """The operations in flight. Whichever thread removes one from a table writes its end."""

    def __init__(self) -> None:
        self._polled: dict[int, Pending] = {}
        self._waited: dict[int, WaitedWork] = {}
        self._sweeping = threading.Lock()
        self._bell = threading.Lock()  # released to wake the watcher; cheaper than an Event
        self._idle = False
        self._is_wait_expected = False  # the last asynchronous work was waited for from Python

    def poll(self, pending: Pending, is_async: bool = True) -> None:
        if len(self._polled) >= _MAX_PENDING:
            pending.finish(UNOBSERVED)
            return
        self._polled[id(pending.handle)] = pending
        pending.is_async = is_async
        # A wait gives the time for free, whereas waking the watcher costs more than all the rest.
        if is_async and self._idle and not self._is_wait_expected:
            self.wake()

    def await_wait(self, pending: WaitedWork) -> None:
        # Until someone waits, "unfinished" would claim more than is known.
        pending.finish(UNOBSERVED)
        if len(self._waited) < _MAX_PENDING:
            self._waited[id(pending.handle)] = pending

    def waiting_on(self, work: Any) -> Pending | None:
        """The operation that a `wait` on this work will block for, if any."""
        pending = self._waited.pop(id(work), None)
        if pending is not None:
            pending.finish(UNFINISHED)
            return pending
        polled = self._polled.pop(id(work), None)
        if polled is not None and polled.is_async:
            self._is_wait_expected = True
        return polled

    def waiting_on_tensor(self, tensor: Any) -> Pending | None:
        for pending in list(self._waited.values()):
            if pending.output and pending.output == storage_of(tensor):
                return self.waiting_on(pending.handle)
        return None

    def waited(self, pending: Pending, failed: bool) -> None:
        if isinstance(pending, WaitedWork):
            if pending.on_success and not failed:
                pending.on_success()
        elif failed and not pending.done():
            self._is_wait_expected = False
            self.poll(pending)  # the wait gave up, but the operation runs on
            return
        pending.finish(time.time(), failed)

    def sweep(self, thorough: bool = True) -> None:
        """Record what has finished. Unless `thorough`, stop at the first that has not."""
        if not self._polled or not self._sweeping.acquire(blocking=False):
            return
        try:
            for key, pending in self._polled.copy().items():
                if not self._settle(key, pending) and not thorough:
                    break
        finally:
            self._sweeping.release()

    def _settle(self, key: int, pending: Pending) -> bool:
        try:
            if not pending.done():
                return False
            failed = pending.failed()
        except Exception:
            failed = True
        if self._polled.pop(key, None):
            self._is_wait_expected &= not pending.is_async
            pending.finish(time.time(), failed)
        return True

    def sleep(self, limit: float) -> None:
        """Wait until the next poll is due."""
        self._idle = True
        youngest = next(reversed(self._polled.copy().values()), None)
        if youngest is None:
            if not self._bell.acquire(timeout=min(limit, _MAX_POLL)):
                return
            delay = _MIN_POLL
        else:
            delay = (time.time() - youngest.entered) * _POLL_SHARE
            if delay > _MIN_POLL:  # a new operation must cut a long sleep short
                self._bell.acquire(timeout=min(delay, limit, _MAX_POLL))
                return
        self._idle = False
        time.sleep(_MIN_POLL)

    def wake(self) -> None:
        self._idle = False
        with contextlib.suppress(RuntimeError):  # already rung
            self._bell.release()

    def drop_abandoned(self) -> None:
        """Let go of works that no Python code holds, and with them their tensors."""
        for key, pending in self._waited.copy().items():
            # Two references are ours: the attribute and the argument.
            if time.time() - pending.entered > 5 and sys.getrefcount(pending.handle) <= 2:
                self._waited.pop(key, None)

    def clear(self) -> None:
        self._polled.clear()
        self._waited.clear()


def storage_of(tensor: Any) -> int:
    return int(tensor.untyped_storage().data_ptr())
