"""Reading many files, or the stretches of a large one, on all cores."""

import itertools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import IO

from gpu_forensics.parsers.evidence.rows import Event, ParsedFile, Remark
from gpu_forensics.parsers.formats.linux.kernel import KernelLog
from gpu_forensics.parsers.formats.logs import LOG, read_job_log
from gpu_forensics.parsers.formats.parsing import note_formats, parse
from gpu_forensics.parsers.formats.sniffing import sniff
from gpu_forensics.parsers.formats.vocabulary import Vocabulary
from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.io.children import StoppedError, report_progress
from gpu_forensics.parsers.io.errors import InputError, RefusedError
from gpu_forensics.parsers.io.garbage import collector_paused
from gpu_forensics.parsers.io.pool import Pool
from gpu_forensics.parsers.io.sources import Source
from gpu_forensics.parsers.io.unpack import HEAD_BYTES, Stream, is_packed, unpack
from gpu_forensics.parsers.packing import Packed
from gpu_forensics.parsers.text.blocks import read_blocks

OnProgress = Callable[[int, int], None]  # bytes read, and bytes in all

STRETCH_BYTES = 32 << 20  # less than this is not worth another core
_FILE_COST = 100_000  # opening and closing a file takes as long as reading this many bytes
_OWN_DESCRIPTORS = ("/dev/fd/", "/dev/stdin", "/proc/self/")  # another process has other ones


@dataclass(frozen=True, slots=True)
class _Task:
    source: Source
    stretch: tuple[int, int] | None = None
    stays_here: bool = False  # its rows would cost more to send back than to read

    @property
    def size(self) -> int:
        return self.stretch[1] - self.stretch[0] if self.stretch else self.source.size


class _Reader:
    def __init__(self, vocabulary: Vocabulary, on_bytes: Callable[[int], None]) -> None:
        self._vocabulary = vocabulary
        self._on_bytes = on_bytes

    def compile_signatures(self) -> None:
        assert self._vocabulary.signatures.job

    def read_batch(self, tasks: list[_Task]) -> list[list[ParsedFile]]:
        with collector_paused():
            return [self._read(task) for task in tasks]

    def read_to_send(self, tasks: list[_Task]) -> tuple[list[int], Packed]:
        """How many files each task held, and all of them."""
        with collector_paused():
            results = self.read_batch(tasks)
            return list(map(len, results)), Packed([file for own in results for file in own])

    def _read(self, task: _Task) -> list[ParsedFile]:
        source = task.source
        if source.problem:
            return [ParsedFile(source.name, "unreadable", [source.problem])]
        try:
            if source.path is None:
                return self._read_whole(source, sys.stdin.buffer)
            with source.path.open("rb") as file:
                if task.stretch:
                    return [self._read_stretch(source, file, *task.stretch)]
                return self._read_whole(source, file)
        except OSError as error:
            return [ParsedFile(source.name, "unreadable", [error.strerror or str(error)])]

    def _read_whole(self, source: Source, file: IO[bytes]) -> list[ParsedFile]:
        def fetch(size: int) -> bytes:
            data = file.read(size)
            self._on_bytes(len(data))
            return data

        stream = Stream(source.name, fetch, seekable=file if source.size else None)
        return [parse(plain, self._vocabulary) for plain in unpack(stream)]

    def _read_stretch(self, source: Source, file: IO[bytes], start: int, end: int) -> ParsedFile:
        def read(size: int) -> bytes:
            data = file.read(min(size, end - file.tell()))
            self._on_bytes(len(data))
            return data

        file.seek(start)
        parsed = ParsedFile(source.name, LOG)
        blocks = read_blocks(read, parsed.problems)
        kernel = KernelLog(parsed, self._vocabulary.signatures)
        note_formats(parsed, read_job_log(parsed, blocks, self._vocabulary, kernel, not start))
        return parsed


def read_files(
    sources: Sequence[Source],
    vocabulary: Vocabulary,
    on_progress: OnProgress | None = None,
    workers: int | None = None,
) -> list[ParsedFile]:
    total = sum(source.size for source in sources)
    workers = min(workers or usable_cores(), (total + _FILE_COST * len(sources)) // STRETCH_BYTES)
    report = on_progress or (lambda _done, _total: None)
    with collector_paused():
        if workers < 2 or any(source.path is None for source in sources):
            tasks = [_Task(source) for source in sources]
            results = _read_here(tasks, vocabulary, lambda done: report(done, total))
        else:
            tasks = [task for source in sources for task in _split(source, workers, vocabulary)]
            if len(tasks) <= workers:  # this process would only wait, and then unpack their rows
                tasks[-1] = replace(tasks[-1], stays_here=True)  # a log's end has the most
            results = _read_in_pool(tasks, vocabulary, workers, lambda done: report(done, total))
    files: list[ParsedFile] = []
    for task, parsed in zip(tasks, results, strict=True):
        if task.stretch and task.stretch[0]:
            _append(files[-1], parsed[0])
        else:
            files += parsed
    return files


def plain_streams(sources: Sequence[Source]) -> Iterator[Stream]:
    """For a second look at files that were read. Their problems have been listed already."""
    for source in sources:
        if source.path and not source.problem:
            with suppress(OSError, RefusedError), source.path.open("rb") as file:
                yield from unpack(Stream(source.name, file.read, seekable=file))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _read_here(
    tasks: list[_Task], vocabulary: Vocabulary, report: Callable[[int], None]
) -> list[list[ParsedFile]]:
    done = 0

    def on_bytes(size: int) -> None:
        nonlocal done
        done += size
        report(done)

    return _Reader(vocabulary, on_bytes).read_batch(tasks)


def _split(source: Source, workers: int, vocabulary: Vocabulary) -> list[_Task]:
    """A large plain log as stretches that end at line ends."""
    if str(source.path).startswith(_OWN_DESCRIPTORS):
        return [_Task(source, stays_here=True)]
    parts = min(workers, source.size // STRETCH_BYTES)
    if parts < 2 or source.path is None or source.problem:
        return [_Task(source)]
    cuts = {0, source.size}
    try:
        with source.path.open("rb") as file:
            head = file.read(HEAD_BYTES)
            if is_packed(head):
                return [_Task(source)]
            if sniff(head, source.name, vocabulary.columns) != LOG:
                return [_Task(source, stays_here=True)]
            for part in range(1, parts):
                file.seek(source.size * part // parts)
                if file.readline(limits.LINE_BYTES).endswith(b"\n"):
                    cuts.add(min(file.tell(), source.size))
    except OSError:
        return [_Task(source)]
    ordered = sorted(cuts)
    return [_Task(source, stretch) for stretch in itertools.pairwise(ordered)]


def _read_in_pool(
    tasks: list[_Task], vocabulary: Vocabulary, workers: int, report: Callable[[int], None]
) -> list[list[ParsedFile]]:
    batches = list(_batches([task for task in tasks if not task.stays_here]))
    own_tasks = [task for task in tasks if task.stays_here]
    if not batches:
        return _read_here(own_tasks, vocabulary, report)
    reader = _Reader(vocabulary, report_progress)
    with Pool(reader.read_to_send, min(workers, len(batches)), reader.compile_signatures) as pool:
        pending = [pool.submit(batch) for batch in batches]
        own = iter(_read_here(own_tasks, vocabulary, lambda done: report(done + pool.progress)))
        own_bytes = sum(task.size for task in own_tasks)
        while futures.wait(pending, timeout=0.2).not_done:
            report(own_bytes + pool.progress)
        report(own_bytes + pool.progress)
        try:
            sent = iter([parsed for future in pending for parsed in _received(*future.result())])
        except StoppedError as error:
            raise InputError(f"the files could not be read: {error}") from None
    return [next(own if task.stays_here else sent) for task in tasks]


def _received(counts: list[int], packed: Packed) -> list[list[ParsedFile]]:
    files = iter(packed.unpacked())
    return [list(itertools.islice(files, count)) for count in counts]


def _batches(tasks: list[_Task]) -> Iterator[list[_Task]]:
    batch: list[_Task] = []
    cost = 0
    for task in tasks:
        batch.append(task)
        cost += task.size + _FILE_COST
        if cost >= STRETCH_BYTES // 4:
            yield batch
            batch, cost = [], 0
    if batch:
        yield batch


def _append(file: ParsedFile, stretch: ParsedFile) -> None:
    for table in stretch.rows.tables():
        for row in table:
            row.line += file.lines
            if isinstance(row, Event):
                row.last_line += file.lines
            elif isinstance(row, Remark):
                row.since += file.lines
    for alarm in stretch.node.alarms:
        alarm.quote = alarm.quote._replace(line=(alarm.quote.line or 0) + file.lines)
    file.node.extend(stretch.node)
    file.rows.extend(stretch.rows)
    file.lines += stretch.lines
    file.problems += [problem for problem in stretch.problems if problem not in file.problems]
