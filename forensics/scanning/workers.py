"""Where jobs are examined: on this machine's cores, or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.io.isolation import close_children
from gpu_forensics.scanning.examining import Result, Settings, Task, examine_within_limits

Pending = Callable[[float], Result]  # waits that many seconds, then raises TimeoutError

_QUEUED_FOR_EACH = 16
_CONNECT_SECONDS = 15


class Workers(NamedTuple):
    submit: Callable[[Task], Pending]
    capacity: Callable[[], int]  # how many tasks to keep under way


@contextmanager
def local_workers(settings: Settings, count: int) -> Iterator[Workers]:
    threads: set[int] = set()  # each has a child, and the program's other threads may have theirs
    pool = ThreadPoolExecutor(count, initializer=lambda: threads.add(threading.get_ident()))
    try:
        yield Workers(
            lambda task: pool.submit(examine_within_limits, settings, task).result,
            lambda: _QUEUED_FOR_EACH * count,
        )
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        close_children(threads)


@contextmanager
def dask_workers(
    settings: Settings, address: str, warn: Callable[[str], None]
) -> Iterator[Workers]:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--scheduler needs Dask: install gpu-forensics with the extra `cluster`"
        ) from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: cannot reach a Dask scheduler: {error}") from None

    def submit(task: Task) -> Pending:
        # Dask itself runs a task again when its worker is lost.
        future = client.submit(examine_within_limits, settings, _Opaque(task), pure=False)

        def wait(seconds: float) -> Result:
            try:
                result: Result = future.result(seconds)
            except distributed.KilledWorker:
                return Result(error="several workers died while they held it")
            return result

        return wait

    def capacity() -> int:
        return _QUEUED_FOR_EACH * max(2, sum(client.nthreads().values()))

    try:
        if not client.nthreads():
            warn(f"{address} has no workers yet; waiting for them")
        yield Workers(submit, capacity)
    except InputError:
        raise
    except (
        distributed.CancelledError,
        ImportError,
        OSError,
        RuntimeError,
        distributed.client.ClosedClientError,
    ) as error:
        raise InputError(
            f"{address}: the cluster failed ({error!r}). Scan again to resume"
        ) from None
    finally:
        with suppress(Exception):
            if client.status == "running":
                client.run(close_children)
        client.close()


class _Opaque:
    """Arrives as the task. Dask would otherwise walk through a dataclass, looking for futures."""

    def __init__(self, task: Task) -> None:
        self._task = task

    def __reduce__(self) -> tuple[Any, ...]:
        return _unwrapped, (self._task,)


def _unwrapped(task: Task) -> Task:
    return task
