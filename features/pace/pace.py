"""The one shape that every source of timings is brought to."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from gpu_forensics.features.pace.profiles import Profiles
from gpu_forensics.parsers.evidence.node import Floats, Quote
from gpu_forensics.parsers.evidence.traces import Names, Timings, Whole


@dataclass
class Pace:
    """Matrices have a row for each rank and a column for each step. All times are seconds."""

    ranks: list[int]
    steps: list[int]
    seconds: Floats
    excess: Floats  # the time that the rank took beyond its peers in the same role
    transfer: Floats  # in collectives, once every member had arrived
    cite: Callable[[int, int], Quote]  # by row and column
    is_transfer_measured: bool = True
    are_steps_counted: bool = True  # else they were inferred from the operations' rhythm
    group_transfer: dict[frozenset[int], Floats] = field(default_factory=dict)
    bandwidth: dict[str, Floats] = field(default_factory=dict)  # bus GB/s, by kind of collective
    compute: Floats | None = None
    stages: list[int] | None = None
    cite_transfer: Callable[[int, int], Quote] | None = None  # where `cite` shows compute
    profiles: Profiles | None = None
    group_bytes: dict[frozenset[int], float] = field(default_factory=dict)  # a member's, in a step
    is_host_timed: bool = False  # only `seconds` is known


@dataclass
class Operations:
    """All sources' rows as one table."""

    sources: list[Timings]
    source: Whole
    rank: Floats
    op: Names
    group: Names
    duration: Floats
    step: Floats
    start: Floats
    seq: Floats
    size: Floats
    stage: Floats
    is_compute: Floats

    @classmethod
    def of(cls, tables: list[Timings]) -> "Operations":
        def numbers(name: str) -> Floats:
            own = (getattr(t, name) for t in tables)
            return np.concatenate(
                [
                    np.broadcast_to(np.nan if c is None else c, len(t.duration)).astype(float)
                    for t, c in zip(tables, own, strict=True)
                ]
            )

        def names(name: str) -> Names:
            places: dict[str, int] = {}
            parts = []
            for table in tables:
                own = getattr(table, name) or Names([""], np.zeros(len(table.duration), np.int32))
                codes = np.array(
                    [places.setdefault(str(n), len(places)) for n in own.names], np.int32
                )
                parts.append(codes[own.codes])
            return Names(list(places), np.concatenate(parts))

        source = np.repeat(np.arange(len(tables)), [len(table.duration) for table in tables])
        return cls(
            tables,
            source,
            numbers("rank"),
            names("op"),
            names("group"),
            *map(numbers, ("duration", "step", "start", "seq", "size", "stage", "is_compute")),
        )

    def where_op(self, test: Callable[[str], bool]) -> NDArray[np.bool_]:
        return np.array([test(name) for name in self.op.names], bool)[self.op.codes]

    def quote(self, row: int) -> Quote:
        table = self.sources[int(self.source[row])]
        own = row - int(np.searchsorted(self.source, self.source[row]))
        return table.text.quote(0 if table.lines is None else int(table.lines[own]))


def numbered(*columns: NDArray[np.generic]) -> Whole:
    """A number for each distinct combination. Blanks count as one value."""
    key = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        distinct, codes = np.unique(column, return_inverse=True)
        key = np.unique(key * len(distinct) + codes, return_inverse=True)[1]
    return key


def within(key: Whole, values: Floats, share: float) -> Floats:
    """For each row, the value at this share of the way up those with its key, rounded down."""
    order = np.lexsort((values, key))
    sizes, known = np.bincount(key), np.bincount(key, ~np.isnan(values)).astype(np.int64)
    chosen = np.cumsum(sizes) - sizes + (np.maximum(known - 1, 0) * share).astype(np.int64)
    return np.asarray(values[order][np.minimum(chosen, len(order) - 1)][key])


def totals(row: Whole, column: Whole, values: Floats, shape: tuple[int, int]) -> Floats:
    """Sums by cell. A cell with no value is NaN."""
    known = ~np.isnan(values)
    cell, size = (row * shape[1] + column)[known], shape[0] * shape[1]
    sums = np.bincount(cell, values[known], size)
    return np.where(np.bincount(cell, minlength=size) > 0, sums, np.nan).reshape(shape)
