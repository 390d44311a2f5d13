"""Examining a job in a child process, so that no job can hang, exhaust or crash the scan."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection

import psutil

from gpu_forensics.parsers.errors import InputError
from gpu_forensics.scanning.examining import Result, Settings, Task, examine, tools_for

_LOOK_SECONDS = 0.05


class _Sandbox:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        ours, theirs = socket.socketpair()
        # Not multiprocessing: a Dask worker may have no children. -P keeps the current folder,
        # which may be full of other people's scripts, off the import path.
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
                start_new_session=True,
            )
        self._connection = Connection(ours.detach())
        self._watched = psutil.Process(self.process.pid)
        self._is_ready = False

    def run(self, task: Task) -> Result:
        try:
            if not self._is_ready:  # starting up is not on the job's clock
                self._ask(self.settings)
                self._receive()
                self._is_ready = True
            self._ask(task)
            return self._await_result()
        except (EOFError, OSError, psutil.Error):
            self.close()
            if not self._is_ready:
                raise InputError(
                    f"a worker ended with status {self.process.returncode} as it started"
                ) from None
            return Result(error=f"the worker died with status {self.process.returncode}")

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def _ask(self, message: Settings | Task) -> None:
        self._connection.send(message)

    def _receive(self) -> Result:
        answer: Result | InputError = self._connection.recv()
        if isinstance(answer, InputError):
            raise answer
        return answer

    def _await_result(self) -> Result:
        seconds, mebibytes = self.settings.seconds, self.settings.mebibytes
        deadline = time.monotonic() + seconds
        while not self._connection.poll(min(_LOOK_SECONDS, seconds)):
            is_late = time.monotonic() > deadline
            if is_late or self._mebibytes() > mebibytes:
                self.close()
                limit = (
                    f"time limit of {seconds:g} s"
                    if is_late
                    else f"memory limit of {mebibytes} MiB"
                )
                return Result(error=f"past the {limit}", is_over_limit=True)
        result = self._receive()
        if self._mebibytes() > 0.75 * mebibytes:  # the next job is not to pay for this one
            self.close()
        return result

    def _mebibytes(self) -> float:
        return float(self._watched.memory_info().rss) / (1 << 20)


_of_thread: dict[int, _Sandbox] = {}


def examine_in_sandbox(settings: Settings, task: Task) -> Result:
    """Each thread keeps its child from one job to the next."""
    box = _of_thread.get(threading.get_ident())
    if box is None or box.settings != settings or box.process.poll() is not None:
        if box:
            box.close()
        box = _of_thread[threading.get_ident()] = _Sandbox(settings)
    return box.run(task)


def close_sandboxes() -> None:
    while _of_thread:
        _of_thread.popitem()[1].close()


def _serve(connection: Connection) -> None:
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    settings: Settings = connection.recv()
    try:
        assert tools_for(settings)[1].signatures.job
        connection.send(Result())
        while True:
            connection.send(_attempt(settings, connection.recv()))
    except InputError as error:
        connection.send(error)


def _attempt(settings: Settings, task: Task) -> Result:
    try:
        return examine(settings, task)
    except InputError:
        raise
    except Exception as error:
        return Result(error=f"{type(error).__name__}: {error}")


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


if __name__ == "__main__":
    with suppress(EOFError, OSError):  # the scan is over
        _serve(Connection(int(sys.argv[1])))
