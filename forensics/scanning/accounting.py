"""Saying what became of every file, and where the layout could be read another way."""

import re
import shlex
from collections import Counter

from gpu_forensics.parsers.io.sources import citable
from gpu_forensics.reports.plain import printable
from gpu_forensics.scanning.found import Doubt, Found
from gpu_forensics.scanning.grouping import common_ends
from gpu_forensics.scanning.patterns import AUTO

_DOUBTS_TOLD = 3
_NAMES_TOLD = 3


def counts_of(found: Found) -> str:
    in_jobs = sum(len(job.files) for job in found.jobs)
    total = in_jobs + len(found.cluster_files) + len(found.left_out)
    reasons = Counter(found.left_out.values()).most_common()
    why = "; ".join(f"{reason}: {count:,}" for reason, count in reasons)
    return (
        f"Of {total:,} file(s), {in_jobs:,} are in {len(found.jobs):,} job(s), "
        f"{len(found.cluster_files):,} are the cluster's, and {len(found.left_out):,} are left out"
        + (f" ({why})." if why else ".")
    )


def listing_of(found: Found) -> str:
    lines = []
    for job in sorted(found.jobs, key=lambda job: job.path):
        lines += [f"job {job.job_id or job.path}", *(f"  {e.name}" for e in sorted(job.files))]
    lines += [f"the cluster's: {entry.name}" for entry, _ in sorted(found.cluster_files)]
    lines += [f"left out ({reason}): {name}" for name, reason in sorted(found.left_out.items())]
    lines += [_warning(doubt) for doubt in found.doubts[_DOUBTS_TOLD:]]
    safe = (printable(citable(line)).replace("\n", "\\n") for line in lines)
    return "\n".join([*safe, counts_of(found), ""])


def warnings_of(found: Found) -> list[str]:
    warnings = [citable(_warning(doubt)) for doubt in found.doubts[:_DOUBTS_TOLD]]
    if more := len(found.doubts[_DOUBTS_TOLD:]):
        warnings.append(f"{more:,} more set(s) of files are as unclear; --dry-run lists them")
    return warnings + [
        f"--pattern {shlex.quote(each)} fits no file" for each in found.idle_patterns
    ]


def _warning(doubt: Doubt) -> str:
    names = ", ".join(doubt.names[:_NAMES_TOLD])
    if more := len(doubt.names[_NAMES_TOLD:]):
        names += f" and {more:,} more"
    start, end = (re.sub(r"[*%{}]", "?", text) for text in common_ends(list(doubt.names)))
    taken, other, varying = (
        ("one job", "separate jobs", "*")
        if doubt.is_taken_as_one
        else ("separate jobs", "one job", "{rank}")
    )
    pattern = shlex.quote(f"/{start}{varying}{end}")
    return (
        f"Took {names} as {taken}. If they are {other}, give --pattern {pattern} --pattern {AUTO}"
    )
