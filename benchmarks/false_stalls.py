"""Replays the dated logs of healthy jobs at their own pace, and counts those that `watch` would
call stalled.

Of each job, the last launch in the log with the most dated steps is replayed, if it has 10 and they
are half of its steps. A line with no date arrives with the one before it. The watcher's clock is
simulated, and looks at the default interval. A silence counts unless a diagnosis finds the job
ended. Of a scan's store, the jobs that it calls healthy are replayed.
"""

import argparse
import io
import math
import random
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from gpu_forensics.datasets.cases import find_cases
from gpu_forensics.diagnosis import Inquiry, investigate, vocabulary_of
from gpu_forensics.features.liveness import Present, Watched
from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.formats.parsing import parse
from gpu_forensics.parsers.io.unpack import Stream
from gpu_forensics.parsers.joblog.catalogue import Catalogues
from gpu_forensics.parsers.join.cuts import find_cuts
from gpu_forensics.parsers.reading import plain_streams
from gpu_forensics.parsers.text.clock import find_time, is_yearless, may_be_zone_gap
from gpu_forensics.store.store import Store
from gpu_forensics.store.tables import MARKER
from gpu_forensics.training.scanned_jobs import ScannedJobs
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


def _has_ended(log: Path, now: float, pace: Pace) -> bool:
    present = Present(now, now, Watched(pace.idle(now), is_stalled=True))
    inquiry = Inquiry(vocabulary_of((), None), Bounds(), present=present)
    return investigate([log], inquiry).verdict.state == "ended"


def healthy_jobs(folder: Path, most: int) -> Iterator[tuple[str, list[bytes]]]:
    if not (folder / MARKER).exists():
        for case, label in find_cases(folder, []):
            if label.faults[0] == "none":
                files = filter(Path.is_file, (case / "input").rglob("*"))
                yield str(case), [path.read_bytes() for path in files]
        return
    jobs = Store(folder).read("jobs", ["job_id", "outcome"]).to_pylist()
    ids = sorted(j["job_id"] for j in jobs if j["outcome"] == "healthy")
    chosen = random.Random(0).sample(ids, min(most, len(ids)))
    for job_id, sources in ScannedJobs(folder).logs_of(chosen):
        yield f"{folder} {job_id}", [stream.read(64 << 20) for stream in plain_streams(sources)]


def last_launch(text: bytes) -> bytes:
    """Between two launches that a person began there is a true silence."""
    parsed = parse(Stream("job.log", io.BytesIO(text).read), vocabulary_of((), None))
    return text.split(b"\n", max(find_cuts(parsed.rows), default=1) - 1)[-1]


def first_stall(text: bytes) -> str | None:
    with tempfile.NamedTemporaryFile(buffering=0) as log:
        activity, last = None, b""
        for now, lines in groupby(arrivals(text), lambda pair: pair[0]):
            if activity is None:
                activity = Activity([Path(log.name)], Catalogues().job, Pace(now), print)
            pace = activity.pace
            if pace.is_stalled(now - INTERVAL):
                if _has_ended(Path(log.name), now, pace):
                    return None
                return (
                    f"{pace.idle(now):.0f} s against {pace.patience():.0f}, after {last[-160:]!r}"
                )
            log.write(last := b"".join(line for _, line in lines))
            activity.look(now)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="CASES_OR_STORE")
    parser.add_argument("--most", type=int, default=25, help="jobs of each store")
    parser.add_argument("--list", action="store_true", help="show each stall; not on a test split")
    args = parser.parse_args()
    replayed = stalled = 0
    for name, texts in (job for each in args.folders for job in healthy_jobs(each, args.most)):
        steps, text = max(((dated_steps(t), t) for t in texts if t), default=(0, b""))
        if steps and dated_steps(text := last_launch(text)):
            replayed += 1
            if stall := first_stall(text):
                stalled += 1
                print(*[f"{name}: {stall}\n"] * args.list, end="")
    print(f"{stalled} false stalls in {replayed} dated logs of healthy jobs")


if __name__ == "__main__":
    main()
