"""Running one function on many items, in several child processes at once."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Generic, Self, TypeVar

from gpu_forensics.parsers.io.children import Children, Message, StoppedError

Item = TypeVar("Item")
Returned = TypeVar("Returned")


class Pool(Generic[Item, Returned]):
    """Use it in a `with`. `prepare` runs once, and every child has what it built.

    A future raises what `work` raised, or StoppedError if the child died.
    """

    def __init__(
        self,
        work: Callable[[Item], Returned],
        count: int,
        prepare: Callable[[], None] | None = None,
        may_fork: bool = True,
    ) -> None:
        self._children = Children(work, count, prepare=prepare, may_fork=may_fork)
        self._progress = [0] * count
        self._idle: SimpleQueue[int] = SimpleQueue()
        for child in range(count):
            self._idle.put(child)
        self._threads = ThreadPoolExecutor(count)  # they only wait for the children

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._idle.qsize() == len(self._progress):
            self._children.dismiss()
        else:
            self._children.kill()
        self._threads.shutdown()
        for connection in self._children.connections:
            connection.close()

    @property
    def progress(self) -> int:
        """The sum of what the work has given to `report_progress`."""
        return sum(self._progress)

    def submit(self, item: Item) -> Future[Returned]:
        return self._threads.submit(self._call, item)

    def _call(self, item: Item) -> Returned:
        child = self._idle.get()
        try:
            kind, content = self._exchange(child, item)
        except (EOFError, OSError):
            raise StoppedError("a worker process died, perhaps for want of memory", False) from None
        finally:
            self._idle.put(child)
        if kind == "raised":
            raise content
        answer: Returned = content
        return answer

    def _exchange(self, child: int, item: Item) -> Message:
        connection = self._children.connections[child]
        connection.send((item,))
        while True:
            kind, content = connection.recv()
            if kind == "progress":
                self._progress[child] += content
            elif kind != "began":
                return kind, content
