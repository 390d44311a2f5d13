"""From the user's paths to evidence."""

import os
from collections.abc import Sequence

from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.evidence.node import NodeRows
from gpu_forensics.parsers.evidence.rows import Evidence, LaunchRows, ParsedFile
from gpu_forensics.parsers.evidence.traces import TraceRows
from gpu_forensics.parsers.formats.parsing import NOT_READ
from gpu_forensics.parsers.formats.vocabulary import Vocabulary
from gpu_forensics.parsers.io import limits
from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.io.sources import Source, find_sources
from gpu_forensics.parsers.join.collectives import add_collectives
from gpu_forensics.parsers.join.communicators import find_communicators
from gpu_forensics.parsers.join.copies import drop_copies
from gpu_forensics.parsers.join.identity import identify
from gpu_forensics.parsers.join.launches import split_launches
from gpu_forensics.parsers.join.node_rows import place_node_rows
from gpu_forensics.parsers.join.places import empty_logs
from gpu_forensics.parsers.join.record_clocks import apply_zone
from gpu_forensics.parsers.join.records import attach_records
from gpu_forensics.parsers.join.traces import attach_traces, writer_of
from gpu_forensics.parsers.join.years import complete_years
from gpu_forensics.parsers.reading import OnProgress, read_files


def load_evidence(
    paths: Sequence[str | os.PathLike[str]],
    vocabulary: Vocabulary,
    bounds: Bounds,
    on_progress: OnProgress | None = None,
) -> Evidence:
    sources = find_sources(paths)
    return load_sources(os.fspath(paths[0]), sources, vocabulary, bounds, on_progress)


def load_sources(
    name: str,
    sources: list[Source],
    vocabulary: Vocabulary,
    bounds: Bounds,
    on_progress: OnProgress | None = None,
) -> Evidence:
    files = read_files(sources, vocabulary, on_progress)
    if all(file.format in NOT_READ for file in files):
        raise InputError(f"{name}: nothing readable ({why_unreadable(files)})")
    return join_files(files, bounds)


def join_files(files: list[ParsedFile], bounds: Bounds) -> Evidence:
    files = sorted(files, key=lambda file: file.name)
    node, traces = NodeRows(), TraceRows()
    for file in files:
        traces.extend(file.traces)
        node.extend(file.node)
    apply_zone(node.jobs, bounds)
    complete_years(files, node, bounds)
    drop_copies(files)
    launches, main = split_launches(files)
    main = writer_of(traces, launches, main)
    launches = _identify_latest(launches, any(file.from_pods for file in files))
    main = next((a for a in launches[::-1] if bounds.job and a.job_id == bounds.job), main)
    main = main if main in launches else launches[-1]
    main.empty_logs = empty_logs(main, files)
    launches = attach_traces(launches, main, traces)
    launches = attach_records(launches, main, node.jobs, bounds.job)
    main.is_wanted = bool(bounds.job)
    place_node_rows(node, launches, main)
    return Evidence(files, launches, node, bounds)


def _identify_latest(launches: list[LaunchRows], from_pods: bool) -> list[LaunchRows]:
    kept: list[LaunchRows] = []
    ranks = 0
    for launch in reversed(launches):
        if len(kept) >= limits.LAUNCHES or ranks >= limits.RANKS_IN_ALL_LAUNCHES:
            kept[0].notes.append(
                f"Only the last {len(kept):,} of {len(launches):,} launches were judged."
            )
            break
        communicators = find_communicators(launch.events)
        launch.has_pod_prefixes = from_pods
        identify(launch, communicators)
        add_collectives(launch, communicators)
        ranks += len(launch.ranks)
        kept.append(launch)
    return kept[::-1]


def why_unreadable(files: list[ParsedFile]) -> str:
    reasons = [
        f"{file.name}: {next(reversed(file.problems), file.format + ' file')}" for file in files[:3]
    ]
    more = [f"and {len(files) - 3} more"] if len(files) > 3 else []
    return "; ".join(reasons + more) or "the archive holds no files"
