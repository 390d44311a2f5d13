"""Child processes that answer calls: the one way in which work runs in another process.

`isolation` gives a call a child and limits, and `pool` shares work among several children.
`multiprocessing` would not do: it runs the caller's script again, and refuses a Dask worker.

A fresh interpreter takes half a second to import the parsers, and a fork takes none but is safe
only without threads. So a caller with threads starts one interpreter, and that one forks the rest.
"""

import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, Literal, NoReturn

Message = tuple[Literal["began", "progress", "returned", "raised"], Any]

_REPORT_SECONDS = 0.1


class StoppedError(Exception):
    """The child was killed, or died."""

    def __init__(self, message: str, is_over_limit: bool) -> None:
        super().__init__(message)
        self.is_over_limit = is_over_limit


class Children:
    """Each child answers a tuple of arguments on its connection with the `Message`s of `work`.

    `prepare` runs once for them all. An error that is not among `passed_on` ends the child.
    """

    def __init__(
        self,
        work: Callable[..., Any],
        count: int = 1,
        *,
        prepare: Callable[[], None] | None = None,
        passed_on: tuple[type[Exception], ...] = (Exception,),
        may_fork: bool = False,
    ) -> None:
        pipes = [Pipe() for _ in range(count)]
        self.connections = [ours for ours, _ in pipes]
        theirs = [end for _, end in pipes]
        self.interpreter: subprocess.Popen[bytes] | None = None
        self._forks: list[int] = []
        try:
            if may_fork and sys.platform == "linux" and threading.active_count() == 1:
                if prepare:
                    prepare()
                for end in theirs:
                    self._forks.append(_fork(end, [*self.connections, *theirs], work, passed_on))
            else:
                self.interpreter = _start_interpreter(theirs)
                _close(theirs)
                with suppress(OSError):  # the first call finds that it died
                    self.connections[0].send((work, prepare, passed_on))
        except BaseException:
            self.kill()
            raise
        finally:
            _close(theirs)

    def dismiss(self) -> None:
        """End idle children. The interpreter gets time to reap its forks, so no zombie is left."""
        if self.interpreter:
            for connection in self.connections:
                with suppress(OSError):
                    connection.send(None)
            with suppress(subprocess.TimeoutExpired):
                self.interpreter.wait(5)
        self.kill()

    def kill(self) -> None:
        if self.interpreter and self.interpreter.returncode is None:
            with suppress(ProcessLookupError, PermissionError):  # macOS refuses it for a zombie
                os.killpg(self.interpreter.pid, signal.SIGKILL)
            self.interpreter.wait()
        while self._forks:
            pid = self._forks.pop()
            with suppress(ProcessLookupError, ChildProcessError):  # the caller ignores SIGCHLD
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def _start_interpreter(ends: Sequence[Connection]) -> subprocess.Popen[bytes]:
    descriptors = [end.fileno() for end in ends]
    # The caller's import path, but for the current folder, which may hold other people's scripts.
    path = [each for each in sys.path if Path(each).is_absolute() and not _is_current(each)]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as m; m._main({descriptors})"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=descriptors,
        env=os.environ
        | {
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
            "PYTHONPATH": os.pathsep.join(filter(None, [*path, os.environ.get("PYTHONPATH")])),
        },
        start_new_session=True,
    )


def _is_current(folder: str) -> bool:
    try:
        return Path(folder).samefile(".")
    except OSError:
        return False


def _close(connections: Sequence[Connection]) -> None:
    for connection in connections:
        connection.close()


# What follows runs in the children.


class _Progress:
    """Sums what the work reports, since a message for each small file would cost too much."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._unsent, self._sent_at = connection, 0, time.monotonic()

    def add(self, amount: int) -> None:
        self._unsent += amount
        if time.monotonic() > self._sent_at + _REPORT_SECONDS:
            self.flush()

    def flush(self) -> None:
        if self._unsent:
            self._connection.send(("progress", self._unsent))
        self._unsent, self._sent_at = 0, time.monotonic()


_progress: _Progress


def report_progress(amount: int) -> None:
    """For work in a pool's child: add to the pool's `progress`."""
    _progress.add(amount)


def _main(descriptors: list[int]) -> NoReturn:
    parent = os.getppid()
    own, *others = ends = [Connection(descriptor) for descriptor in descriptors]
    work, prepare, passed_on = own.recv()
    if prepare:
        prepare()
    forks = [_fork(end, ends, work, passed_on) for end in others]
    _close(others)
    _serve(own, parent, work, passed_on)
    for pid in forks:
        os.waitpid(pid, 0)
    os._exit(0)


def _fork(
    own: Connection,
    inherited: Sequence[Connection],
    work: Callable[..., Any],
    passed_on: tuple[type[Exception], ...],
) -> int:
    parent = os.getpid()
    if pid := os.fork():
        return pid
    try:
        # An end that stayed open here would hide the death of the child that it belongs to.
        _close([end for end in inherited if end is not own])
        _serve(own, parent, work, passed_on)
    finally:
        os._exit(0)  # never into the caller's code or exit handlers


def _serve(
    connection: Connection,
    parent: int,
    work: Callable[..., Any],
    passed_on: tuple[type[Exception], ...],
) -> None:
    global _progress
    _progress = _Progress(connection)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    while (arguments := connection.recv()) is not None:
        connection.send(("began", None))
        try:
            answer = work(*arguments)
            _progress.flush()
            connection.send(("returned", answer))
        except passed_on as error:
            error.add_note(f"In a child process:\n{traceback.format_exc()}")
            connection.send(("raised", error))
        answer = arguments = None  # or an idle child would hold their memory


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
