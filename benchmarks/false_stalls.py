"""Replays the dated logs of healthy jobs at their own pace, and counts those that `watch` would
call stalled.

Of each job, the log with the most dated steps is replayed, if it has 10 and they are at least half
of its steps. A line with no date arrives with the one before it. The watcher's clock is simulated,
and looks at the default interval. Every stall that it suspects is counted, though a diagnosis
would still clear those that come after a finish.
"""

import argparse
import math
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from gpu_forensics.datasets.cases import find_cases
from gpu_forensics.parsers.joblog.catalogue import Catalogues
from gpu_forensics.parsers.text.clock import find_time, is_yearless, may_be_zone_gap
from gpu_forensics.watching.activity import Activity
from gpu_forensics.watching.pace import Pace
from gpu_forensics.watching.skimming import as_block, steps_in
from gpu_forensics.watching.watcher import Request

INTERVAL = Request([]).interval
ENOUGH_STEPS = 10


def dated_steps(text: bytes) -> int:
    block = as_block(text)
    times = [row.time for row in steps_in(block, np.arange(len(block)))]
    dated = sum(time is not None for time in times)
    return dated if dated >= ENOUGH_STEPS and 2 * dated >= len(times) else 0


def arrivals(text: bytes) -> Iterator[tuple[float, bytes]]:
    """Only the clock of the steps counts. Other writers may have another zone, or no year."""
    block = as_block(text)
    clock = min(row.time for row in steps_in(block, np.arange(len(block))) if row.time)
    for line in text.splitlines(keepends=True):
        time = find_time(line[:400].decode(errors="replace"))
        if time and is_yearless(time) == is_yearless(clock) and not may_be_zone_gap(time - clock):
            clock = max(clock, time)
        yield INTERVAL * math.ceil(clock / INTERVAL), line


def first_stall(text: bytes) -> str | None:
    with tempfile.NamedTemporaryFile(buffering=0) as log:
        activity, last = None, b""
        for now, lines in groupby(arrivals(text), lambda pair: pair[0]):
            if activity is None:
                activity = Activity([Path(log.name)], Catalogues().job, Pace(now), print)
            pace = activity.pace
            if pace.is_stalled(now - INTERVAL):
                return (
                    f"{pace.idle(now):.0f} s against {pace.patience():.0f}, after {last[-160:]!r}"
                )
            log.write(last := b"".join(line for _, line in lines))
            activity.look(now)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, metavar="CASES")
    parser.add_argument("--list", action="store_true", help="show each stall; not on a test split")
    args = parser.parse_args()
    replayed = stalled = 0
    for folder, label in find_cases(args.corpus, []):
        if label.faults[0] != "none":
            continue
        texts = [path.read_bytes() for path in (folder / "input").rglob("*") if path.is_file()]
        steps, text = max((dated_steps(text), text) for text in texts)
        if steps:
            replayed += 1
            if stall := first_stall(text):
                stalled += 1
                print(*[f"{folder}: {stall}\n"] * args.list, end="")
    print(f"{stalled} false stalls in {replayed} dated logs of healthy jobs")


if __name__ == "__main__":
    main()
