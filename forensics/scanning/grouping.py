"""Sorting logs whose names give no job id into runs, by their names and then by their content."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import TypeVar

from gpu_forensics.parsers.text.clock import in_year_of
from gpu_forensics.scanning import naming
from gpu_forensics.scanning.clues import Clues
from gpu_forensics.scanning.found import Doubt
from gpu_forensics.scanning.glances import Glances
from gpu_forensics.scanning.listing import Entry

T = TypeVar("T")

_SAME_START = 120  # seconds between the first lines of one run's nodes
_SAME_MOMENT = 5
_PEEKED_IN_A_RUN = 8
_DIGITS = re.compile("[0-9]+")


@dataclass(eq=False)
class Run:
    path: str
    files: list[Entry]
    is_sure: bool = True  # False for a log with none of a job's lines, or a side log
    is_likely: bool = False  # such a log, which is a scheduler's output or speaks of GPUs

    @property
    def names(self) -> list[str]:
        return [entry.name.rpartition("/")[2] for entry in self.files]

    @property
    def is_aside(self) -> bool:
        return not self.is_sure and all(map(naming.is_side_log, self.names))


@dataclass
class Grouped:
    runs: list[Run] = field(default_factory=list)
    rest: list[Entry] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def count(self) -> int:
        """Beside one run, other logs are its own, unless they are named as it is."""
        logs = [run for run in self.runs if run.is_sure or not run.is_aside]
        logs = [run for run in logs if run.is_sure or any(map(naming.is_log_name, run.names))]
        models = [run for run in logs if run.is_sure or run.is_likely]
        traits = Counter(trait for run in models for trait in _traits(run))
        own = set(models)
        return sum(
            run.is_sure or any(traits[trait] > (run in own) for trait in _traits(run))
            for run in logs
        )


def group(folder: str, entries: list[Entry], glances: Glances) -> Grouped:
    return _Grouping(folder, glances).of(entries)


def gathered(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups: defaultdict[str, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def may_be_at_one_time(one: Clues, other: Clues, slack: float = _SAME_START) -> bool:
    if not (one.start and other.start):
        return True
    times = (one.start, one.end or one.start, other.start, other.end or other.start)
    start, end, other_start, other_end = (in_year_of(time, max(times)) for time in times)
    return max(start, other_start) <= min(max(start, end), max(other_start, other_end)) + slack


class _Grouping:
    def __init__(self, folder: str, glances: Glances) -> None:
        self._prefix, self._glances = f"{folder}/" if folder else "", glances
        self._grouped, self._has_dumps = Grouped(), False

    def of(self, entries: list[Entry]) -> Grouped:
        grouped = self._grouped
        runs = [
            run
            for key, files in gathered(entries, self._key).items()
            for run in self._named_alike(key, files)
        ]
        runs = self._paired(runs)
        logs = [run for run in runs if self._is_a_log(run)]
        if len(logs) > 1:
            logs = self._with_launcher(self._by_marks(self._by_ranks(logs)))
            self._doubt_the_split(logs)
        grouped.runs = sorted(logs, key=lambda run: run.files[0])
        return grouped

    def _key(self, entry: Entry) -> str:
        own = naming.stem_of(entry.name).removeprefix(self._prefix)
        return self._prefix + naming.without_members(re.sub(r"std(?:out|err)[^/]*$", "std", own))

    def _clues(self, run: Run) -> Clues:
        return self._glances.clues(run.files)

    def _named_alike(self, key: str, files: list[Entry]) -> list[Run]:
        """`node1.log` and `node2.log` are one run, unless each is whole and they ran in turn."""
        stems = gathered(files, lambda entry: naming.stem_of(entry.name))
        each = [Run(stem, own) for stem, own in stems.items()]
        if len(each) == 1:
            return each
        together = Run(key, files)
        if "*" not in key:
            return [together]
        if all(self._clues(run).leads for run in each) and len(self._by_time(each)) == len(each):
            return each
        return [together]

    def _paired(self, runs: list[Run]) -> list[Run]:
        """`train_error.log` with `train_output.log`."""
        paired = []
        for alike in gathered(runs, lambda run: naming.without_channel(self._own(run))).values():
            outputs = [run for run in alike if not naming.is_for_errors(self._own(run))]
            if len(alike) == 2 and len(outputs) == 1:
                alike = [Run(outputs[0].path, sorted(alike[0].files + alike[1].files))]
            paired += alike
        return paired

    def _own(self, run: Run) -> str:
        return run.path.removeprefix(self._prefix)

    def _with_launcher(self, runs: list[Run]) -> list[Run]:
        """One log beside one set of ranks' logs of the same time is their launcher's."""
        sure = sorted((run for run in runs if run.is_sure), key=lambda run: len(run.files))
        if (
            len(sure) != 2
            or "*" not in sure[1].path
            or not may_be_at_one_time(self._clues(sure[0]), self._clues(sure[1]))
        ):
            return runs
        is_deeper = sure[1].path.count("/") > sure[0].path.count("/")
        if is_deeper or not ("*" in sure[0].path or any(map(naming.is_a_members, sure[0].names))):
            return _joined(runs, sure, f"{sure[0].path}*")
        return runs

    def _is_a_log(self, run: Run) -> bool:
        names = run.names
        largest = sorted(run.files, key=lambda entry: -entry.size)[:_PEEKED_IN_A_RUN]
        if any(self._glances.holds(entry) == "job" for entry in largest):
            is_text = any(naming.is_log_name(name) or name.endswith(".txt") for name in names) or (
                any("." not in name for name in names) and bool(self._clues(run).start)
            )
            self._has_dumps |= not is_text
            is_aside = all(map(naming.is_side_log, names)) and not self._clues(run).leads
            run.is_sure = is_text and not is_aside
            return True
        run.is_sure = False
        holds = {self._glances.holds(e) for e in largest if e.size or e.problem}
        is_text = holds == {"text"}
        if is_text and self._clues(run).leads:
            run.is_sure = True
            return True
        if is_text and any(map(naming.is_log_name, names)):
            run.is_sure = not run.is_aside and bool(self._clues(run).ranks)  # from its tail
            run.is_likely = any(map(naming.is_stream, names)) or self._clues(run).is_of_gpus
            return True
        self._grouped.rest += run.files
        return False

    def _series(self, runs: list[Run]) -> list[list[Run]]:
        """Runs whose names differ in one number, the longest series first; then in any numbers."""
        by_one: defaultdict[str, list[Run]] = defaultdict(list)
        for run in runs:
            for number in _DIGITS.finditer(run.path, len(self._prefix)):
                by_one[f"{run.path[: number.start()]}*{run.path[number.end() :]}"].append(run)
        by_any = gathered(runs, lambda run: naming.shape_of(run.path))
        every = [*sorted(by_one.values(), key=len, reverse=True), *by_any.values()]
        return [series for series in every if len(series) > 1]

    def _by_ranks(self, runs: list[Run]) -> list[Run]:
        taken: set[Run] = set()
        everything = runs
        for series in [*self._series(runs), everything]:
            free = [run for run in series if run not in taken]
            for together in self._by_time(free):
                if len(together) > 1 and self._are_one(together, series is not everything):
                    taken.update(together)
                    whole = len(together) == len(series)
                    path = _path_of(together) if whole else f"{together[0].path}*"
                    runs = _joined(runs, together, path)
        return runs

    def _by_time(self, runs: list[Run]) -> list[list[Run]]:
        """Those that began together. Logs with no date go with the others, if those are one lot."""
        starts = {run: self._clues(run).start or 0 for run in runs}
        lots: list[list[Run]] = []
        for run in sorted(filter(starts.get, runs), key=starts.__getitem__):
            if lots and may_be_at_one_time(self._clues(lots[-1][0]), self._clues(run)):
                lots[-1].append(run)
            else:
                lots.append([run])
        undated = [run for run in runs if not starts[run]]
        return [runs] if len(lots) <= 1 else [*lots, *([undated] if undated else [])]

    def _are_one(self, runs: list[Run], is_series: bool) -> bool:
        clues = [self._clues(run) for run in runs]
        ranks = [rank for each in clues for rank in each.ranks]
        if sum(each.leads for each in clues) > 1 or len(ranks) > len(set(ranks)):
            return False
        with_ranks = sum(bool(each.ranks) for each in clues)
        if with_ranks == len(runs) or (is_series and with_ranks > 1):
            return True
        if all(_is_named_for_its_host(run, each) for run, each in zip(runs, clues, strict=True)):
            return True
        if not is_series:
            return False
        starts = [each.start for each in clues if each.start]
        is_at_once = len(starts) == len(runs) and max(starts) - min(starts) <= _SAME_MOMENT
        is_counted_from_0 = any(re.fullmatch("0+", number) for number in _differences(runs))
        is_bundled = self._has_dumps and not starts  # dumps are gathered for one run
        is_named_by_time = re.search(
            r"[0-9]{2}[-_:.][0-9]{2}[-_:.]?\*|\*[-_:.][0-9]{2}", _path_of(runs)
        )
        is_likely = (is_at_once or is_counted_from_0 or is_bundled) and not is_named_by_time
        if is_likely and any(run.is_sure for run in runs):
            self._grouped.doubts.append(Doubt(_names(runs), is_taken_as_one=True))
        return is_likely

    def _by_marks(self, runs: list[Run]) -> list[Run]:
        """A log with no first rank belongs with the one log that has it and shares its marks."""
        leaders: defaultdict[str, list[Run]] = defaultdict(list)
        clues = {run: self._clues(run) for run in runs}
        for run in runs:
            for mark in clues[run].marks if clues[run].leads else ():
                leaders[mark].append(run)
        followers: defaultdict[Run, list[Run]] = defaultdict(list)
        for run in (run for run in runs if not clues[run].leads):
            owners = {
                owner
                for mark in clues[run].marks
                for owner in leaders.get(mark, ())
                if may_be_at_one_time(clues[owner], clues[run])
            }
            if len(owners) == 1:
                followers[owners.pop()].append(run)
        for owner, own in followers.items():
            runs = _joined(runs, [owner, *own], f"{owner.path}*")
        return runs

    def _doubt_the_split(self, runs: list[Run]) -> None:
        clues = {run: self._clues(run) for run in runs if run.is_sure}
        mute = [run for run, each in clues.items() if not (each.leads or each.start)]
        if len(mute) > 1 or (mute and len(clues) == 2):
            self._grouped.doubts.append(
                Doubt(_names(mute if len(mute) > 1 else list(clues)), is_taken_as_one=False)
            )


def _joined(runs: list[Run], parts: list[Run], path: str) -> list[Run]:
    gone = set(parts)
    files = sorted(entry for part in parts for entry in part.files)
    whole = Run(path, files, is_sure=any(part.is_sure for part in parts))
    return [*(run for run in runs if run not in gone), whole]


def _traits(run: Run) -> set[str]:
    return {naming.shape_of(run.path), *naming.words_of(run.path)}


def _names(runs: list[Run]) -> tuple[str, ...]:
    return tuple(sorted(entry.name for run in runs for entry in run.files))


def common_ends(names: list[str]) -> tuple[str, str]:
    """What all the names begin and end with, short of cutting a number in two."""
    start = commonprefix(names).rstrip("0123456789")  # noqa: RUF071
    rests = [name[len(start) :][::-1] for name in names]
    return start, commonprefix(rests).rstrip("0123456789")[::-1]  # noqa: RUF071


def _path_of(runs: list[Run]) -> str:
    return "*".join(common_ends([run.path for run in runs]))


def _differences(runs: list[Run]) -> Iterator[str]:
    start, end = common_ends([run.path for run in runs])
    return (run.path.removeprefix(start).removesuffix(end) for run in runs)


def _is_named_for_its_host(run: Run, clues: Clues) -> bool:
    return len(clues.hosts) == 1 and min(clues.hosts) in run.path
