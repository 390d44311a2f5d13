"""Which files of a tree make up each job, and which belong to the whole cluster."""

import os
import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field

from gpu_forensics.parsers.reading import plain_streams
from gpu_forensics.scanning import naming
from gpu_forensics.scanning.listing import Entry, Tree
from gpu_forensics.scanning.peeking import Holds, peek

_PEEKED_IN_A_FOLDER = 8
_MAX_DEPTH = 64
_YEAR = re.compile(r"20[1-3][0-9]")
_CHECKPOINTS = re.compile(r"(?i)ckpt|checkpoint")


@dataclass(slots=True)
class Job:
    job_id: str | None  # None where its name states none
    path: str  # its folder, or its files without their endings; from the root
    files: list[Entry]


@dataclass
class Found:
    jobs: list[Job] = field(default_factory=list)
    cluster_files: list[tuple[Entry, Holds]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # logs that fit no job


@dataclass(slots=True, eq=False)
class _Folder:
    path: str
    files: dict[str, Entry] = field(default_factory=dict)
    folders: dict[str, "_Folder"] = field(default_factory=dict)
    own_id: str | None = None
    id_of_file: dict[str, str] = field(default_factory=dict)
    ids: set[str] = field(default_factory=set)  # beneath it; two are enough to know

    def entries(self) -> Iterator[Entry]:
        yield from self.files.values()
        for folder in self.folders.values():
            yield from folder.entries()


def discover(tree: Tree, known_paths: Container[str], columns: Mapping[str, str]) -> Found:
    """`known_paths` were jobs in an earlier scan, so their files need not be opened."""
    top = _Folder("")
    for entry in tree.entries:
        *parents, name = entry.name.split("/", _MAX_DEPTH)
        folder = top
        for parent in parents:
            if parent not in folder.folders:
                folder.folders[parent] = _Folder(_join(folder.path, parent))
            folder = folder.folders[parent]
        folder.files[name] = entry
    _find_ids(top)
    search = _Search(tree, known_paths, columns)
    search.within(top)
    search.found.jobs = _merge_same_ids(search.found.jobs)
    return search.found


def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _find_ids(folder: _Folder) -> None:
    for name in folder.files:
        if job_id := naming.stated_id(name, folder.files, is_folder=False):
            folder.id_of_file[name] = job_id
    ids = set(folder.id_of_file.values())
    for name, child in folder.folders.items():
        _find_ids(child)
        is_step = name.isdigit() and _CHECKPOINTS.search(folder.path.rpartition("/")[2])
        if not is_step and not (_YEAR.fullmatch(name) and not child.files):
            child.own_id = naming.stated_id(name, folder.folders, is_folder=True)
        ids |= child.ids or set(filter(None, [child.own_id]))
    folder.ids = set(sorted(ids)[:2])


class _Search:
    def __init__(self, tree: Tree, known_paths: Container[str], columns: Mapping[str, str]) -> None:
        self._tree, self._known, self._columns = tree, known_paths, columns
        self._peeked: dict[str, Holds] = {}
        self.found = Found()

    def within(self, folder: _Folder) -> None:
        self._sort_files(folder)
        jobs = {name for name, child in folder.folders.items() if self._is_one_job(child)}
        shapes = set(map(naming.shape_of, jobs))
        for name, child in folder.folders.items():
            # Beside run-1 and run-2, run-3 is a job even if only its kernel log was saved.
            is_one_of_a_series = naming.shape_of(name) in shapes and child.files and not child.ids
            if name in jobs or is_one_of_a_series:
                job_id = next(iter(child.ids), child.own_id)
                self.found.jobs.append(Job(job_id, child.path, list(child.entries())))
            else:
                self.within(child)

    def _is_one_job(self, folder: _Folder) -> bool:
        if len(folder.ids) > 1:
            return False
        parts = [child for name, child in folder.folders.items() if naming.is_part_of_a_run(name)]
        if folder.ids:
            is_a_step = folder.own_id in folder.ids or any(part.id_of_file for part in parts)
            has_its_log = not all(map(naming.is_archive, folder.id_of_file))
            return is_a_step or (has_its_log and not self._holds_other_runs(folder))
        if folder.own_id or self._tree.locate(folder.path) in self._known:
            return True
        names = sorted(folder.files, key=lambda name: not naming.is_log_name(name))
        names = [name for name in names if not naming.is_archive(name)][:_PEEKED_IN_A_FOLDER]
        if any(self._peek(folder.files[name]) == "job" for name in names) or any(
            map(self._is_one_job, parts)
        ):
            return True
        holds = {self._peek(folder.files[name]) for name in names}
        return (
            any(map(naming.is_log_name, names))
            and holds.isdisjoint(("records", "readings"))
            and not any(map(self._is_one_job, folder.folders.values()))
        )

    def _holds_other_runs(self, folder: _Folder) -> bool:
        """Several folders of logs, which are not named for hosts that its own log speaks of."""
        others = [
            name
            for name, child in folder.folders.items()
            if not naming.is_part_of_a_run(name)
            and any(naming.is_log_name(entry.name) for entry in child.entries())
            and self._is_one_job(child)
        ]
        logs = [self._tree.source(folder.files[name]) for name in folder.id_of_file]
        heads = (stream.head() for stream in plain_streams(logs))
        return len(others) > 1 and not any(
            os.fsencode(name) in head for head in heads for name in others
        )

    def _sort_files(self, folder: _Folder) -> None:
        """The files of a folder that holds several jobs, or none."""
        stated: dict[str, Job] = {}
        for name, job_id in folder.id_of_file.items():
            job = stated.setdefault(
                job_id, Job(job_id, _join(folder.path, naming.stem_of(name)), [])
            )
            job.files.append(folder.files[name])
        unnamed: defaultdict[str, list[Entry]] = defaultdict(list)
        for name, entry in folder.files.items():
            if name in folder.id_of_file:
                continue
            if owner := next((i for i in naming.possible_ids(name) if i in stated), None):
                stated[owner].files.append(entry)
            elif path := self._path_of_unnamed(folder, name):
                unnamed[path].append(entry)
        self.found.jobs += [*stated.values(), *(Job(None, *item) for item in unnamed.items())]

    def _path_of_unnamed(self, folder: _Folder, name: str) -> str | None:
        entry, is_archive = folder.files[name], naming.is_archive(name)
        is_part = naming.is_part_of_a_run(name) and not is_archive
        path = folder.path if is_part else _join(folder.path, naming.stem_of(name))
        looks_like_a_job = is_archive or naming.is_log_name(name)
        holds = (
            "job"
            if looks_like_a_job and not is_part and self._tree.locate(path) in self._known
            else self._peek(entry)
        )
        if holds in ("records", "readings"):
            self.found.cluster_files.append((entry, holds))
        elif holds == "job" or (holds == "text" and looks_like_a_job) or entry.problem:
            # Beside the scheduler's files, a log with no id is most likely one of those jobs' own.
            is_doubtful = (
                folder.id_of_file
                or (holds == "text" and folder.path)
                or not (holds == "job" or looks_like_a_job)
            )
            if is_archive or not is_doubtful:
                return path
            self.found.left_out.append(entry.name)
        return None

    def _peek(self, entry: Entry) -> Holds:
        if entry.name not in self._peeked:
            self._peeked[entry.name] = peek(self._tree.source(entry), self._columns)
        return self._peeked[entry.name]


def _merge_same_ids(jobs: list[Job]) -> list[Job]:
    """out/7.out and err/7.err are one job. Two files of one name are two jobs that share an id."""
    first: dict[str, Job] = {}
    merged = []
    for job in jobs:
        other = first.setdefault(job.job_id, job) if job.job_id else job
        if other is not job and _names(job).isdisjoint(_names(other)):
            other.files += job.files
        else:
            merged.append(job if other is job else Job(job.path, job.path, job.files))
    return merged


def _names(job: Job) -> set[str]:
    return {entry.name.rpartition("/")[2] for entry in job.files}
