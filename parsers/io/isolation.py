"""Calling a function in a child process, which is killed if it takes too much time or memory."""

import operator
import os
import threading
import time
from collections.abc import Callable, Container
from typing import Any, NamedTuple, TypeVar

import psutil

from gpu_forensics.parsers.io.children import Children, StoppedError
from gpu_forensics.parsers.io.errors import InputError, RefusedError

__all__ = ["Allowance", "StoppedError", "call_isolated", "close_children", "prepare_child"]

Returned = TypeVar("Returned")

_LOOK_SECONDS = 0.05


class Allowance(NamedTuple):
    seconds: float
    mebibytes: int
    counts_cpu: bool = False  # and not the clock, which a busy machine would run down


class _Child:
    def __init__(self) -> None:
        # Never a fork, whose memory would count all of the caller's.
        self._children = Children(operator.call, passed_on=(InputError, RefusedError))
        assert self._children.interpreter
        self.process = self._children.interpreter
        self._connection = self._children.connections[0]
        self._watched = psutil.Process(self.process.pid)
        self.prepared_for: object = None

    def call(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], allowance: Allowance
    ) -> Any:
        try:
            self._connection.send((function, *arguments))
            self._connection.recv()  # starting up and importing are not on the clock
            self._wait(allowance)
            kind, answer = self._connection.recv()
            if self._mebibytes() > 0.75 * allowance.mebibytes:  # the next call is not to pay for it
                self.close()
        except (EOFError, OSError, psutil.Error):
            self.close()
            raise StoppedError(
                f"its process died with status {self.process.returncode}", False
            ) from None
        except BaseException:
            self.close()
            raise
        if kind == "raised":
            raise answer
        return answer

    def close(self) -> None:
        self._children.kill()

    def _wait(self, allowance: Allowance) -> None:
        seconds, mebibytes, counts_cpu = allowance

        def clock() -> float:
            return sum(self._watched.cpu_times()[:2]) if counts_cpu else time.monotonic()

        deadline = clock() + seconds
        while not self._connection.poll(min(_LOOK_SECONDS, seconds)):
            if clock() > deadline:
                raise StoppedError(f"past the time limit of {seconds:.3g} s", True)
            if self._mebibytes() > mebibytes:
                raise StoppedError(f"past the memory limit of {mebibytes} MiB", True)

    def _mebibytes(self) -> float:
        return float(self._watched.memory_info().rss) / (1 << 20)


_children: dict[tuple[int, int], _Child] = {}


def call_isolated(
    function: Callable[..., Returned], *arguments: Any, allowance: Allowance
) -> Returned:
    """Each thread keeps its child from one call to the next. Raises StoppedError."""
    returned: Returned = _own_child().call(function, arguments, allowance)
    return returned


def prepare_child(function: Callable[..., None], *arguments: Any, allowance: Allowance) -> None:
    """The same, unless this was the last preparation that the thread's child has had."""
    child = _own_child()
    if child.prepared_for != (function, arguments):
        child.call(function, arguments, allowance)
        child.prepared_for = function, arguments


def _own_child() -> _Child:
    caller = os.getpid(), threading.get_ident()
    if caller not in _children or _children[caller].process.poll() is not None:
        _children[caller] = _Child()
    return _children[caller]


def close_children(threads: Container[int] | None = None) -> None:
    """Kill the children of the threads with those identifiers, or of all threads."""
    for process, thread in list(_children):
        is_meant = process == os.getpid() and (threads is None or thread in threads)
        if is_meant and (child := _children.pop((process, thread), None)):
            child.close()
