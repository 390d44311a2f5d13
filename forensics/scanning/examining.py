"""Diagnosing one job of a scan. This runs in a worker, which knows nothing but its task."""

import gc
import hashlib
from dataclasses import dataclass, field, replace
from datetime import timedelta, timezone
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from gpu_forensics.diagnosis import causes_of, require_model, vocabulary_of
from gpu_forensics.features.launch import launches_of
from gpu_forensics.models.model import Model
from gpu_forensics.models.storage.folder import stamp_of
from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.evidence.node import JobRecord
from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.formats.parsing import NOT_READ
from gpu_forensics.parsers.formats.vocabulary import Vocabulary
from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.io.garbage import collector_paused
from gpu_forensics.parsers.io.isolation import Allowance, StoppedError, call_isolated, prepare_child
from gpu_forensics.parsers.io.sources import Source
from gpu_forensics.parsers.loading import join_files, why_unreadable
from gpu_forensics.parsers.reading import read_files
from gpu_forensics.reasoning.assembly import assemble
from gpu_forensics.reasoning.judging import judge
from gpu_forensics.scanning.allocation import covered_spans, logged_span
from gpu_forensics.scanning.contents import Content, contents_of
from gpu_forensics.scanning.naming import stated_id
from gpu_forensics.scanning.normal import alarms_in, set_aside
from gpu_forensics.scanning.records import Extent
from gpu_forensics.scanning.rows import job_rows
from gpu_forensics.store.tables import SCHEMAS, JobRows

_APART_SECONDS = 15 * 3600  # more than any two time zones
_TO_WARM_UP = Allowance(600, 1 << 20)


@dataclass(frozen=True)
class Settings:
    model: str | None = None
    rules: tuple[str, ...] = ()
    columns: tuple[tuple[str, str], ...] = ()
    timezone: str | None = None
    seconds: float = 600  # for each job
    mebibytes: int = 4096
    stamp: str = ""  # of all that decides a verdict, but for the job's files


@dataclass
class Task:
    job_id: str
    sources: list[Source]
    written_at: float
    context: list[ParsedFile]  # its part of the cluster's files
    utc_offset: float = 0
    set_aside: list[str] = field(default_factory=list)  # lines that healthy jobs print too


@dataclass
class Result:
    rows: JobRows = field(default_factory=dict)
    verdict: str | None = None  # as JSON, which is far quicker to send than its objects
    cited_files: list[str] = field(default_factory=list)
    extent: Extent | None = None
    named_ids: list[str] = field(default_factory=list)  # what the logs call their job
    error: str | None = None
    doubt: str | None = None  # that its files are one job's
    is_over_limit: bool = False
    has_unread_files: bool = False
    alarms: list[str] = field(default_factory=list)
    is_healthy: bool = False
    contents: list[Content] | None = None


@cache
def tools_for(settings: Settings) -> tuple[Model, Vocabulary, str]:
    """The model, the vocabulary, and a stamp that changes whenever they do."""
    model = require_model(settings.model)
    vocabulary = vocabulary_of(settings.rules, dict(settings.columns))
    causes_of(vocabulary)  # a mistake in one ends the scan before it begins
    folders = (
        files("gpu_forensics.parsers.joblog") / "signatures",
        files("gpu_forensics.remedies") / "causes",
    )
    built_in = [file for folder in folders for file in sorted(folder.iterdir(), key=str)]
    stamp = hashlib.sha256(
        repr((version("gpu-forensics"), settings.columns, settings.timezone)).encode()
    )
    stamp.update(repr(SCHEMAS["attempts"].names).encode())  # a new column is to be filled in
    stamp.update(stamp_of(Path(settings.model) if settings.model else None))
    for rules in (*built_in, *map(Path, settings.rules)):
        stamp.update(rules.read_bytes())
    return model, vocabulary, stamp.hexdigest()[:16]


def examine_within_limits(settings: Settings, task: Task) -> Result:
    """In a child process, so that no job can hang, exhaust or crash the scan."""
    try:
        prepare_child(_warm_up, settings, allowance=_TO_WARM_UP)
    except StoppedError as error:
        raise InputError(f"a worker could not start: {error}") from None
    try:
        return call_isolated(
            _examine_or_fail,
            settings,
            task,
            allowance=Allowance(settings.seconds, settings.mebibytes),
        )
    except StoppedError as error:
        return Result(error=str(error), is_over_limit=error.is_over_limit)


def _warm_up(settings: Settings) -> None:
    _, vocabulary, stamp = tools_for(settings)
    if stamp != settings.stamp:
        raise InputError("a worker has another release, model or rules than the scan began with")
    assert vocabulary.signatures.job
    gc.freeze()  # or each full collection would walk through the catalogues again


def _examine_or_fail(settings: Settings, task: Task) -> Result:
    try:
        with collector_paused():
            return _examine(settings, task)
    except Exception as error:
        return Result(error=f"{type(error).__name__}: {error}")


def _examine(settings: Settings, task: Task) -> Result:
    model, vocabulary, _ = tools_for(settings)
    own = read_files(task.sources, vocabulary, workers=1)
    result = Result(has_unread_files=any(file.format == "unreadable" for file in own))
    result.contents = contents_of(task.sources, own)
    records = [record for file in task.context for record in file.node.jobs]
    is_blank = all(file.format == "empty" for file in own)
    if all(file.format in NOT_READ for file in own) and not (is_blank and records):
        result.error = f"nothing readable ({why_unreadable(own)})"
        return result
    members = {file.name.rpartition("!")[2].rpartition("/")[2] for file in own if "!" in file.name}
    ids = {stated_id(name, members, is_folder=False) for name in members} - {None}
    if len(ids) > 1 and not records:
        result.error = f"an archive of {len(ids)} jobs; unpack it, or give the URL of its inside"
        return result
    if len(covered_spans([file.rows for file in own], _APART_SECONDS)) > 1 and not records:
        result.doubt = "its files are from times far apart, and may be several jobs'; see --pattern"
    bounds = _bounds(settings, task, own, records)
    result.alarms, usual = alarms_in(own), set_aside(own, task.set_aside)
    evidence = join_files([*own, *task.context], bounds)
    launches = [judge(launch, model, "both") for launch in launches_of(evidence)]
    causes = causes_of(vocabulary)
    verdict = assemble(evidence.files, launches, site_causes=causes)
    result.is_healthy = not usual and all(each.outcome == "healthy" for each in launches)
    verdict.notes += (
        f"Lines that the site's healthy jobs print too were set aside, such as {row.file}:"
        f"{row.quote.line}."
        for row in usual[:1]
    )
    result.verdict = verdict.model_dump_json()
    result.cited_files = [cited.file for cited in verdict.evidence]
    result.rows = job_rows(task.job_id, launches, verdict, evidence, task.written_at, causes)
    spans = [span for rows in evidence.launches if (span := logged_span(rows))]
    hosts = sorted({host for row in result.rows["attempts"] for host in row["hosts"]})
    if spans and hosts:
        result.extent = Extent(hosts, min(spans)[0], max(end for _, end in spans))
    result.named_ids = [e.fields["job"] for e in evidence.launches[-1].events if "job" in e.fields][
        :3
    ]
    return result


def _bounds(
    settings: Settings, task: Task, own: list[ParsedFile], records: list[JobRecord]
) -> Bounds:
    for file in own if records else ():
        file.node.jobs = []  # a copy that the job saved as it ran is older than the cluster's
    is_recorded = records or any(r.job_id == task.job_id for file in own for r in file.node.jobs)
    bounds = Bounds.parse(None, None, settings.timezone, task.job_id if is_recorded else None)
    # On a busy cluster, telemetry fits any guess at the zone, so none is made.
    is_joined = any(file.node.series for file in task.context)
    return (
        replace(bounds, zone=timezone(timedelta(seconds=task.utc_offset)))
        if is_joined and not bounds.zone
        else bounds
    )
