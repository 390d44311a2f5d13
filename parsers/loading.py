"""From the user's paths to evidence."""

import os
from collections.abc import Sequence

from gpu_forensics.parsers.attempts import split_attempts
from gpu_forensics.parsers.catalogue import Catalogue
from gpu_forensics.parsers.collectives import add_collectives
from gpu_forensics.parsers.communicators import find_communicators
from gpu_forensics.parsers.errors import InputError
from gpu_forensics.parsers.evidence import Evidence, ParsedFile
from gpu_forensics.parsers.formats import NOT_READ
from gpu_forensics.parsers.identity import identify
from gpu_forensics.parsers.reading import OnProgress, read_files
from gpu_forensics.parsers.sources import find_sources


def load_evidence(
    paths: Sequence[str | os.PathLike[str]],
    catalogue: Catalogue,
    on_progress: OnProgress | None = None,
) -> Evidence:
    files = read_files(find_sources(paths), catalogue, on_progress)
    if all(file.format in NOT_READ for file in files):
        raise InputError(f"{os.fspath(paths[0])}: nothing readable ({_reasons(files)})")
    return join_files(files)


def join_files(files: list[ParsedFile]) -> Evidence:
    attempts = split_attempts(files)
    for attempt in attempts:
        communicators = find_communicators(attempt.events)
        identify(attempt, communicators)
        add_collectives(attempt, communicators)
    return Evidence(files, attempts)


def _reasons(files: list[ParsedFile]) -> str:
    reasons = [
        f"{file.name}: {next(iter(file.problems), file.format + ' file')}" for file in files[:3]
    ]
    more = [f"and {len(files) - 3} more"] if len(files) > 3 else []
    return "; ".join(reasons + more) or "the archive holds no files"
