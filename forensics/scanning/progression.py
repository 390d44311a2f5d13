"""A scan under way: handing out jobs, and saving their rows as they come back."""

import json
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.io.sources import citable
from gpu_forensics.scanning.cluster import Cluster
from gpu_forensics.scanning.contents import Content
from gpu_forensics.scanning.discovery import Found
from gpu_forensics.scanning.examining import Result, Settings
from gpu_forensics.scanning.planning import Plan, Planner
from gpu_forensics.scanning.rows import error_rows
from gpu_forensics.scanning.spool import UNFETCHED
from gpu_forensics.scanning.succession import Answer, Succession, Version
from gpu_forensics.scanning.workers import Pending, Workers
from gpu_forensics.store.store import Store
from gpu_forensics.store.tables import SCHEMAS, JobRows
from gpu_forensics.verdict import Verdict

_SAVE_SECONDS = 2.0
_SAVING_SHARE = 0.02  # of the scan's time
_UNSAVED_JOBS = 2000
_UNFETCHED_IN_JSON = json.dumps(UNFETCHED).removesuffix('"')


@dataclass
class Tally:
    files: str = ""  # what became of them, as a sentence
    found: int = 0
    examined: int = 0
    unchanged: int = 0
    errors: int = 0
    stored: int = 0
    kept: int = 0  # of the unchanged: their files now tell less than the store does


@dataclass
class Options:
    patterns: Sequence[str] = ()
    cluster_files: Sequence[str] = ()
    logs_only: bool = False
    workers: int | None = None
    scheduler: str | None = None
    warn: Callable[[str], None] = lambda _message: None
    on_progress: Callable[[int, int], None] = lambda _done, _total: None


class Progression:
    _succession: Succession  # once the jobs have their ids

    def __init__(
        self,
        store: Store,
        planner: Planner,
        cluster: Cluster,
        settings: Settings,
        options: Options,
        is_cluster_new: bool,
    ) -> None:
        self._store, self._planner, self._cluster = store, planner, cluster
        self._settings, self._options, self._is_cluster_new = settings, options, is_cluster_new
        self._unsaved: dict[str, JobRows] = {}
        self._save_at = time.monotonic() + _SAVE_SECONDS
        self._capacity = 0
        self._contested: list[tuple[Plan, Result, list[Version]]] = []
        self.tally = Tally()

    def finish(self, found: Found, workers: Workers) -> None:
        planner = self._planner
        named = planner.name(found.jobs)
        self.tally.found = len(named)
        self._succession = planner.succession(self._store)
        try:
            self._examine((planner.plan(job_id, job) for job_id, job in named), workers)
            self._settle(planner.owners([job for _, job in named]) if self._contested else {})
            unlogged = [] if self._options.logs_only else list(planner.unlogged())
            self.tally.found += len(unlogged)
            self._examine((planner.plan(job_id, None) for job_id in unlogged), workers)
            self._remove_doubles()
        except BaseException:
            with suppress(InputError):
                self._save()
                self._options.warn("What was done is saved. Scan again to go on.")
            raise
        self._save()
        if self.tally.kept:
            self._options.warn(
                f"Kept the stored verdict of {self.tally.kept:,} job(s) whose files now tell less"
            )

    def _examine(self, plans: Iterator[Plan], workers: Workers) -> None:
        """Results are taken in the order of the plans, so that every scan decides alike."""
        queue: deque[tuple[Plan, Pending]] = deque()
        for plan in plans:
            if not self._planner.is_due(plan, self._is_cluster_new):
                self._leave(plan)
                self._tick()
                continue
            queue.append((plan, workers.submit(self._planner.task(plan))))
            self._capacity = self._capacity or workers.capacity()
            while len(queue) >= (self._capacity or workers.capacity()):
                self._take(queue, workers)
        while queue:
            self._take(queue, workers)

    def _take(self, queue: deque[tuple[Plan, Pending]], workers: Workers) -> None:
        plan, pending = queue[0]
        try:
            result = pending(1.0)
        except TimeoutError:
            self._tick()
            return
        queue.popleft()
        plan = self._identified(plan, result)
        if again := self._second_look(plan, result):
            queue.append((again, workers.submit(self._planner.task(again))))
        else:
            self._weigh(plan, result)
        self._tick()

    def _leave(self, plan: Plan) -> None:
        self.tally.unchanged += 1
        if old := self._succession.stored(plan.job_id):
            old.bookmark.places = plan.bookmark.places
            self._succession.note(old)

    def _identified(self, plan: Plan, result: Result) -> Plan:
        """A path is a poor name: a job may leave it, and a later one may take it."""
        if plan.is_second_look or not plan.bookmark.is_named_by_path:
            return plan
        new, old = self._version(plan, result), self._succession.stored(plan.job_id)
        if old and not old.bookmark.is_copy:
            is_another = new.is_later_run_than(old)
            job_id = self._planner.unused_id(plan.job_id) if is_another else None
        else:
            job_id = self._succession.former_id(new)
        if not job_id:
            return plan
        self._succession.release(plan.job_id)
        return self._planner.rename(plan, job_id)

    def _second_look(self, plan: Plan, result: Result) -> Plan | None:
        """Without a record, only its logs tell which part of the cluster's files is the job's."""
        if plan.is_second_look:
            return None
        if plan.bookmark.records and not plan.is_examined:  # its former id came with records
            plan.is_second_look = True
        elif plan.bookmark.extent:
            return None
        planner = self._planner
        if plan.bookmark.is_named_by_path and (
            job_id := planner.record_for(plan, result.named_ids, result.extent)
        ):
            self._succession.release(plan.job_id)
            plan = planner.rename(plan, job_id)
            plan.is_second_look = True
        extent = plan.bookmark.extent = plan.bookmark.extent or result.extent
        plan.is_second_look |= bool(extent and self._cluster.count(extent))
        return plan if plan.is_second_look else None

    def _version(self, plan: Plan, result: Result) -> Version:
        bookmark = plan.bookmark
        bookmark.has_verdict, bookmark.contents = result.verdict is not None, result.contents
        bookmark.alarms, bookmark.is_healthy = result.alarms, result.is_healthy
        if result.contents is None:
            sources = self._planner.sources(plan)
            bookmark.contents = [Content.listed(str(s.path), s.size) for s in sources if s.size]
        bookmark.limits = (
            (self._settings.seconds, self._settings.mebibytes) if result.is_over_limit else None
        )
        bookmark.is_to_retry = result.has_unread_files or bool(
            result.error and not result.is_over_limit and result.contents != []
        )
        return Version(plan.job_id, bookmark, Answer.of(result.rows.get("jobs", [{}])[0]))

    def _weigh(self, plan: Plan, result: Result) -> None:
        """Stores the result, unless a stored row may know more."""
        succession, new = self._succession, self._version(plan, result)
        if succession.is_copy(new) and not (plan.earlier and plan.earlier.has_verdict):
            self.tally.unchanged += 1
            self._unsaved[plan.job_id] = _as_copy(new)
            return
        olds = [*filter(None, [succession.stored(plan.job_id)]), *succession.note(new)]
        rivals = [
            old
            for old in olds
            if old.worth
            and (
                result.error
                or (result.has_unread_files and not old.bookmark.is_to_retry)
                or succession.has_lost(old, new)
                or _has_lost_proof(old, new)
            )
        ]
        if rivals and plan.job:
            self._contested.append((plan, result, rivals))
        elif rivals and result.error:
            self._count(plan, result)
        else:
            self._keep(plan, result)

    def _settle(self, owners: dict[str, str]) -> None:
        """Only when all jobs are seen can a row that was split be told from one that was cut."""
        succession = self._succession
        for plan, result, rivals in self._contested:
            new = self._version(plan, result)
            whole = [old for old in rivals if not succession.is_split(old, new, owners)]
            best = max(whole, key=lambda old: old.worth, default=None)
            if best is None or new.outdoes(best):
                self._keep(plan, result)
            elif len(whole) > 1 and result.error and new.contents:
                self._count(plan, result)  # their rows stay until it can be read
            else:
                self._keep_stored(best, plan, result)
            self._tick()

    def _keep_stored(self, old: Version, plan: Plan, result: Result) -> None:
        """The old rows, with a bookmark by which these files are not examined again."""
        now, taken = plan.bookmark, self._planner.taken
        if result.error and (now.is_to_retry or now.limits):
            self._count(plan, result)
        else:
            self.tally.unchanged += 1
            self.tally.kept += 1
        rows = {
            name: self._store.rows_of(name, old.job_id).drop_columns("job_id").to_pylist()
            for name in SCHEMAS
        }
        if not (rows["jobs"] and rows["bookmarks"]):  # another scan has just replaced it
            return
        job_id = plan.job_id
        if now.is_named_by_path and not plan.earlier and old.job_id not in taken:
            job_id = old.job_id
            taken.add(job_id)
        self._succession.inherit(job_id, plan.job_id)
        seen = {"path", "engine", "files", "file_count", "newest", "limits", "is_to_retry"}
        bookmark = old.bookmark.model_copy(update={name: getattr(now, name) for name in seen})
        bookmark.set_aside = (
            now.set_aside if self._planner.normal is not None else bookmark.set_aside
        )
        bookmark.records = now.records or bookmark.records
        bookmark.is_named_by_path &= now.is_named_by_path
        bookmark.context = max(bookmark.context, now.context)
        rows["jobs"][0]["path"] = now.path
        rows["bookmarks"] = [{"bookmark": bookmark.model_dump_json(), "files": self._files(plan)}]
        self._unsaved[job_id] = rows

    def _remove_doubles(self) -> None:
        self._save()  # first, so that a kill may leave a row too many but never one too few
        self._unsaved |= {job_id: {} for job_id in self._succession.replaced()}
        self._unsaved |= {copy.job_id: _as_copy(copy) for copy in self._succession.copies()}

    def _count(self, plan: Plan, result: Result) -> None:
        self.tally.examined += 1
        if result.error:
            self.tally.errors += 1
            if self.tally.errors <= 10:
                self._options.warn(f"job {plan.job_id}: {result.error}")

    def _files(self, plan: Plan) -> str:
        return json.dumps([[s.name, str(s.path), s.size] for s in self._planner.sources(plan)])

    def _keep(self, plan: Plan, result: Result) -> None:
        bookmark = plan.bookmark
        self._count(plan, result)
        rows = result.rows or error_rows(bookmark.records)
        rows["jobs"][0] |= {"path": bookmark.path, "error": result.error and citable(result.error)}
        sources = self._planner.sources(plan)
        if result.doubt:
            self._options.warn(f"job {plan.job_id}: {result.doubt}")
        if result.verdict:
            rows["verdicts"] = [{"verdict": self._with_quotes_fetched(result.verdict)}]
            for attempt in rows["attempts"]:
                if (attempt["line"] or "").startswith(UNFETCHED):
                    attempt["line"] = None
            own = {source.name for source in sources}
            own |= {record.quote.file for record in bookmark.records}
            is_watched = rows["jobs"][0]["idle_gpu_hours"] is not None
            bookmark.cites_cluster = is_watched or any(
                file.partition("!")[0] not in own for file in result.cited_files
            )
        rows["bookmarks"] = [{"bookmark": bookmark.model_dump_json(), "files": self._files(plan)}]
        self._unsaved[plan.job_id] = rows

    def _with_quotes_fetched(self, text: str) -> str:
        if _UNFETCHED_IN_JSON not in text:
            return text
        verdict = Verdict.model_validate_json(text)
        for cited in (*verdict.evidence, *(c for s in verdict.suspects for c in s.evidence)):
            if cited.line and cited.text.startswith(UNFETCHED):
                cited.text = self._cluster.spool.fetch(cited.file, cited.line, cited.text[1:])
        if verdict.error and verdict.error.message.startswith(UNFETCHED):
            verdict.error.message = verdict.evidence[0].text
        return verdict.model_dump_json()

    def _tick(self) -> None:
        self._options.on_progress(self.tally.examined + self.tally.unchanged, self.tally.found)
        if time.monotonic() >= self._save_at or len(self._unsaved) >= _UNSAVED_JOBS:
            self._save()
            self._capacity = 0  # asked again, as workers come and go

    def _save(self) -> None:
        started = time.monotonic()
        if self._unsaved:
            self._store.save(self._unsaved)
            self._unsaved = {}
        now = time.monotonic()
        self._save_at = now + max(_SAVE_SECONDS, min(60, (now - started) / _SAVING_SHARE))


def _has_lost_proof(old: Version, new: Version) -> bool:
    """The same logs, without the kernel log or telemetry that the verdict rested on."""
    was, now = old.bookmark, new.bookmark
    is_same = not new.beyond(old) and not old.beyond(new) and not was.has_other_records(now)
    return was.cites_cluster and now.context < was.context and is_same


def _as_copy(archive: Version) -> JobRows:
    update = {"is_copy": True, "has_verdict": False, "is_to_retry": False}
    bookmark = archive.bookmark.model_copy(update=update)
    return {"bookmarks": [{"bookmark": bookmark.model_dump_json(), "files": "[]"}]}
