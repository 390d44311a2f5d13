"""Writes logs that are large in their ranks or in their distinct lines, not in their bytes."""

from collections.abc import Iterator
from itertools import product
from string import ascii_lowercase

from hung_job import lines

Lines = Iterator[tuple[int, str]]  # each with the rank that writes it

_STEPS, _FRAMES, _FLOODING_RANKS = 6, 12, 8


def hang(ranks: int) -> Lines:
    """One rank skips an all-reduce, and all the others time out."""
    return lines(ranks, _STEPS, 777 % ranks, coll=False)


def tracebacks(ranks: int) -> Lines:
    """One rank runs out of memory, and each of the others raises an error for having lost it."""
    yield from (line for line in hang(ranks) if "Watchdog" not in line[1])
    culprit = 777 % ranks
    for rank in (culprit, *range(culprit), *range(culprit + 1, ranks)):
        texts = ["Traceback (most recent call last):"]
        for depth in range(_FRAMES):
            function = f"stage_{depth}" if depth else "<module>"
            texts.append(f'  File "/app/train.py", line {400 - 9 * depth}, in {function}')
            texts.append(f"    stage_{depth + 1}(batch)")
        texts.append(
            "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB."
            if rank == culprit
            else f"RuntimeError: Connection closed by peer [10.0.0.7]:{20000 + rank % 40000}"
        )
        yield from ((rank, f"[rank{rank}]: {text}") for text in texts)


def warnings(count: int) -> Lines:
    """Warnings that no signature knows, of which no two are alike."""
    return _flood(count, "WARNING: could not read sample {}, skipping it")


def errors(count: int) -> Lines:
    """Errors that a signature matches, of which no two are alike."""
    return _flood(count, "OSError: [Errno 5] Input/output error: '/data/{}.tar'")


def _flood(count: int, form: str) -> Lines:
    # Lines that differ only in their digits would count as repeats.
    words = map("".join, product(ascii_lowercase, repeat=6))
    for number, word in zip(range(count), words, strict=False):
        yield number % _FLOODING_RANKS, form.format(word)
    yield from hang(_FLOODING_RANKS)
