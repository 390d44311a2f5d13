"""Which files of a tree make up each job, and which belong to the whole cluster."""

import os
from collections.abc import Mapping
from functools import cache

from gpu_forensics.parsers.io.sources import Source
from gpu_forensics.parsers.reading import plain_streams
from gpu_forensics.scanning import naming
from gpu_forensics.scanning.archives import INSIDE, members_of
from gpu_forensics.scanning.copies import leave_out_copies
from gpu_forensics.scanning.folders import Folder, as_folders
from gpu_forensics.scanning.found import Found, Job, Reason
from gpu_forensics.scanning.glances import Glances
from gpu_forensics.scanning.grouping import Grouped, Run, gathered, group, may_be_at_one_time
from gpu_forensics.scanning.listing import Entry, Tree, file_at
from gpu_forensics.scanning.memory import remembered
from gpu_forensics.scanning.owners import give_to_owners, join_repeated
from gpu_forensics.scanning.pods import take_pods

__all__ = ["Found", "Job", "discover"]

_DAY = 86400  # more than clocks in two zones differ by


def discover(tree: Tree, columns: Mapping[str, str]) -> Found:
    glances = Glances(tree, columns)
    found = _Search(glances).among(tree.entries)
    jobs, found.jobs = found.jobs, []
    for job in jobs:
        inside = _inside_archive(job, glances)
        found.add(inside if len(inside.jobs) > 1 else Found([job]))
    found.jobs = merge_same_ids(found.jobs)
    leave_out_copies(found, glances)
    join_repeated(found, glances)
    for job in found.jobs:
        job.files.sort()
    return found


def _inside_archive(job: Job, glances: Glances) -> Found:
    archive = job.files[0]
    is_lone = len(job.files) == 1 and naming.is_archive(archive.name) and not archive.problem
    if not is_lone:
        return Found()
    members = _members(glances.tree.source(archive))
    if not members:
        return Found()
    top = archive.name + INSIDE
    entries = sorted(Entry(top + name, size, modified) for name, size, modified in members)
    found = _Search(glances).among(entries, top.rstrip("/"))
    found.jobs = merge_same_ids(found.jobs)
    return found


@remembered
def _members(archive: Source) -> list[tuple[str, int, float]]:
    try:
        listed = members_of(file_at(str(archive.path)))
    except OSError:  # it stays one job, whose row says what is wrong with it
        return []
    return [(name, each.size, each.modified) for name, each in listed.items()]


class _Search:
    def __init__(self, glances: Glances) -> None:
        self._glances, self._found = glances, Found()
        self._is_one_job = cache(self._judge)
        self._grouped = cache(self._group)

    def among(self, entries: list[Entry], path: str = "") -> Found:
        top = as_folders(take_pods(entries, self._glances, self._found), path)
        if path and self._is_one_job(top):
            self._found.jobs.append(Job(None, path, list(top.entries())))
        else:
            self._within(top)
            self._join_the_roots_parts(top)
        return self._found

    def _join_the_roots_parts(self, top: Folder) -> None:
        """The root may itself be one job's folder, with `traces/`, `logs/` or one for each host."""
        jobs = self._found.jobs
        folders = [job for job in jobs if job.path in top.folders and not job.job_id]
        parts = [job for job in folders if naming.is_part_of_a_run(job.path) or _has_no_log(job)]
        if len(folders) > 1 and all(naming.is_like_a_host(job.path) for job in folders):
            parts = folders
        if not parts or len(jobs) < 2 or len(jobs) > len(parts) + 1 or not self._is_one_job(top):
            return
        owner = next((job for job in jobs if job not in parts), Job(None, "", []))
        owner.files += (entry for part in parts for entry in part.files)
        self._found.jobs = [owner]

    def _within(self, folder: Folder) -> None:
        """A folder that holds several jobs, or none."""
        members = [part for child in _members_folders(folder) for part in child.with_parts()]
        self._sort_files(folder, members)
        children = _others([folder, *members])
        jobs = set(filter(self._is_one_job, children))
        shapes = {naming.shape_of(job.name) for job in jobs}
        for child in children:
            # Beside run-1 and run-2, run-3 is a job even if only its kernel log was saved.
            is_one_of_a_series = (
                naming.shape_of(child.name) in shapes and child.files and not child.ids
            )
            if child in jobs or (is_one_of_a_series and not self._holds_jobs(child)):
                job_id = next(iter(child.ids), child.own_id)
                self._found.jobs.append(Job(job_id, child.path, list(child.entries())))
                if not job_id:
                    doubts = self._grouped(*child.with_parts()).doubts
                    self._found.doubts += [doubt for doubt in doubts if doubt.is_taken_as_one]
            else:
                self._within(child)

    def _group(self, *folders: Folder) -> Grouped:
        entries = [e for each in folders for e in each.unnamed() if not naming.is_archive(e.name)]
        return group(folders[0].path, entries, self._glances)

    def _judge(self, folder: Folder) -> bool:
        if len(folder.ids) > 1:
            return False
        parts = list(folder.with_parts())
        own_id = folder.own_id
        is_named = bool(own_id and naming.is_sure_id(own_id, folder.name))
        if own_id in folder.ids:
            return True
        if is_named and not folder.ids:
            return True
        named = [(name, part) for part in parts for name in part.id_of_file]
        logs = [part.files[name] for name, part in named if not naming.is_archive(name)]
        if folder.ids and not logs:
            return False
        grouped = self._grouped(*parts)
        # One log beside the scheduler's is most likely that job's own.
        is_unsure = bool(named) and not any(
            naming.is_sure_id(part.id_of_file[name], name) for name, part in named
        )
        words = {word for name, _ in named for word in naming.words_of(name)}
        is_another = any(
            naming.is_stream(name) and len(words & naming.words_of(name)) > 1
            for run in grouped.runs
            for name in run.names
        )
        apart = [
            run
            for run in grouped.runs
            if not any(
                job_id in run.files[0].name.removeprefix(folder.path) for job_id in folder.ids
            )
        ]
        if Grouped(apart).count() + (is_unsure or is_another) > 1:
            return False
        others = [
            child
            for child in _others(parts)
            if not naming.is_side_folder(child.name) and self._holds_jobs(child)
        ]
        beside = [*apart, *(run for c in others for run in self._grouped(*c.with_parts()).runs)]
        if logs and any(self._is_of_another_day(run, logs) for run in beside if run.is_sure):
            return False
        logs += [entry for run in grouped.runs for entry in run.files]
        if not folder.ids and self._are_one_runs_hosts(others, parts):
            return True
        if not (logs or own_id):
            return False
        if not (folder.ids or grouped.count() or own_id):
            holds = {self._glances.holds(e) for part in parts for e in part.files.values()}
            is_the_clusters = "job" not in holds and not holds.isdisjoint(("records", "readings"))
            return not others and not is_the_clusters
        is_one_allowed = bool(folder.ids) and all(map(self._is_one_job, others))
        return len(others) <= is_one_allowed or self._are_its_hosts(others, logs)

    def _is_of_another_day(self, run: Run, logs: list[Entry]) -> bool:
        clues = self._glances.clues
        return not may_be_at_one_time(clues(run.files), clues(logs), slack=_DAY)

    def _holds_jobs(self, folder: Folder) -> bool:
        return (
            bool(folder.ids)
            or self._grouped(*folder.with_parts()).count() > 0
            or any(map(self._holds_jobs, folder.folders.values()))
        )

    def _are_one_runs_hosts(self, folders: list[Folder], parts: list[Folder]) -> bool:
        """`gpu-a1/` and `gpu-a2/`, whose logs leave no doubt that they are of one run."""
        if len(folders) < 2 or not all(
            naming.is_like_a_host(each.name) and self._is_one_job(each) for each in folders
        ):
            return False
        grouped = self._grouped(*parts, *(part for each in folders for part in each.with_parts()))
        return grouped.count() == 1 and not grouped.doubts

    def _are_its_hosts(self, folders: list[Folder], logs: list[Entry]) -> bool:
        """Whether the folders are named for hosts that the job's own logs speak of."""
        names = [os.fsencode(each.name) for each in folders if naming.is_like_a_host(each.name)]
        if len(names) < len(folders):
            return False
        streams = plain_streams([self._glances.tree.source(entry) for entry in logs])
        return any(name in stream.head() for stream in streams for name in names)

    def _sort_files(self, folder: Folder, members: list[Folder]) -> None:
        found, glances = self._found, self._glances
        stated: dict[str, Job] = {}
        for name, job_id in folder.id_of_file.items():
            entry = folder.files[name]
            job = stated.setdefault(job_id, Job(job_id, naming.stem_of(entry.name), []))
            job.files.append(entry)
        for name, entry in folder.files.items():
            owners = (stated[i] for i in naming.possible_ids(name) if i in stated)
            if name not in folder.id_of_file and (owner := next(owners, None)):
                owner.files.append(entry)
        found.jobs += stated.values()
        for entry in (entry for each in (folder, *members) for entry in each.unnamed()):
            if naming.is_archive(entry.name):
                path = naming.stem_of(entry.name)
                if glances.holds(entry) in ("job", "text"):
                    found.jobs.append(Job(None, path, [entry]))
                else:
                    found.set_aside(entry, glances.holds(entry), Reason.no_run)
        grouped = self._grouped(folder, *members)
        for entry in grouped.rest:
            found.set_aside(entry, glances.holds(entry), Reason.no_run)
        found.doubts += grouped.doubts
        is_among_runs = grouped.count() > 0 or not (folder.path or stated)
        for run in give_to_owners(grouped.runs, list(stated.values()), glances):
            if run.is_sure or (is_among_runs and not run.is_aside):
                found.jobs.append(Job(None, run.path, list(run.files)))
            else:
                reason = Reason.no_owner if run.is_aside else Reason.no_run
                for entry in run.files:
                    found.set_aside(entry, glances.holds(entry), reason)


def _has_no_log(job: Job) -> bool:
    return not any(naming.is_log_name(entry.name.rpartition("/")[2]) for entry in job.files)


def _members_folders(folder: Folder) -> list[Folder]:
    """`a-node0/` beside `a-node1/`, or `errors/` beside `outputs/`: sorted together."""
    named = (c for c in folder.folders.values() if naming.is_a_members(c.name) and not c.ids)
    series = gathered(named, lambda child: naming.without_members(child.name))
    plain = (c for c in folder.folders.values() if not (naming.is_a_members(c.name) or c.ids))
    channels = gathered(plain, lambda child: naming.without_channel(child.name))
    pairs = [own for own in channels.values() if any(naming.is_for_errors(c.name) for c in own)]
    return [child for own in (*series.values(), *pairs) if len(own) > 1 for child in own]


def _others(parts: list[Folder]) -> list[Folder]:
    own = set(parts)
    return [child for part in parts for child in part.folders.values() if child not in own]


def merge_same_ids(jobs: list[Job]) -> list[Job]:
    """out/7.out and err/7.err are one job. Two files of one name are two jobs that share an id."""
    first: dict[str, Job] = {}
    merged = []
    for job in jobs:
        other = first.setdefault(job.job_id, job) if job.job_id else job
        if other is not job and _are_halves(job, other):
            other.files += job.files
        else:
            merged.append(job if other is job else Job(job.path, job.path, job.files))
    return merged


def _are_halves(job: Job, other: Job) -> bool:
    names, others = ({e.name.rpartition("/")[2] for e in each.files} for each in (job, other))
    is_sure = any(naming.is_sure_id(job.job_id or "", name) for name in names)
    stems = set(map(naming.stem_of, names)) & set(map(naming.stem_of, others))
    return names.isdisjoint(others) and (is_sure or bool(stems))
