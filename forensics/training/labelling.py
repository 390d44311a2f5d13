"""Recording, correcting and removing a run's confirmed answer."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from gpu_forensics.datasets.excerpts import take_excerpts
from gpu_forensics.datasets.incidents import Incident, IncidentStore, Record, incident_id
from gpu_forensics.datasets.labels import Label
from gpu_forensics.parsers.evidence.bounds import Bounds
from gpu_forensics.parsers.evidence.faults import FAULTS, family_of
from gpu_forensics.parsers.evidence.rows import Evidence
from gpu_forensics.parsers.formats.vocabulary import Vocabulary
from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.io.sources import Source, find_sources
from gpu_forensics.parsers.loading import load_sources
from gpu_forensics.parsers.text.hosts import short_host
from gpu_forensics.rules.phrases import list_ranks
from gpu_forensics.training.examples import evidence_from


@dataclass
class Answer:
    fault: str
    ranks: list[int] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)


class DuplicateError(InputError):
    def __init__(self, message: str, is_same: bool) -> None:
        super().__init__(message)
        self.is_same = is_same


class Labeller:
    def __init__(
        self, folder: Path, new_faults: list[str], replace: bool = False, dry_run: bool = False
    ) -> None:
        self._store = IncidentStore(folder)
        self._replace, self._dry_run = replace, dry_run
        self._records = {record.id: record for record in self._store.records([])}
        for name in new_faults:
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
                raise InputError(
                    f"{name!r} cannot name a fault: use lower-case letters, digits and _"
                )
        known = {*FAULTS, *(record.label.faults[0] for record in self._records.values())}
        self._faults = known | set(new_faults)
        self.hints = [] if folder.exists() else [f"{folder} is a new store of incidents."]
        for name in sorted(set(new_faults) - known):
            for near in get_close_matches(name, sorted(known), 1, 0.8):
                self.hints.append(f"{name} is a new fault type, though it is close to {near}.")

    def listing(self) -> list[str]:
        return [
            f"{r.id}  {r.label.faults[0]}, {_culprit(r.label)}  {r.source}"
            for r in self._records.values()
        ]

    def record(self, run: str, answer: Answer) -> str:
        """`run` is a path, or the id of a stored incident. Returns what was done."""
        self.check_fault(answer.fault)
        if run in self._records:
            stored = self._store.read(run)
            return self._keep(
                run, stored.record.source, stored.files, evidence_from(stored.files), answer
            )
        return self.record_files(run, str(Path(run).resolve()), find_sources([run]), answer)

    def record_files(self, run: str, origin: str, sources: list[Source], answer: Answer) -> str:
        self.check_fault(answer.fault)
        evidence = load_sources(run, sources, Vocabulary(), Bounds())
        files, too_large = take_excerpts(sources, evidence)
        left_out = f" Too large to keep: {', '.join(too_large[:5])}." if too_large else ""
        return self._keep(run, origin, files, evidence, answer) + left_out

    def _keep(
        self, run: str, origin: str, files: dict[str, bytes], evidence: Evidence, answer: Answer
    ) -> str:
        label = _label(run, answer, evidence, files)
        record = Record(id=incident_id(files), source=origin, label=label, files=sorted(files))
        if (old := self._records.get(record.id)) and not self._replace:
            raise DuplicateError(
                f"{run}: already labelled {old.label.faults[0]}, as incident {old.id}; "
                "--replace corrects it",
                is_same=old.label == label,
            )
        if not self._dry_run:
            self._store.write(Incident(record, files))
        self._records[record.id] = record
        verb = "correct" if old else "record"
        done = f"Would {verb}" if self._dry_run else f"{verb.capitalize()}ed"
        return f"{done} incident {record.id}: {answer.fault}, {_culprit(label)}."

    def remove(self, run: str) -> str:
        source = str(Path(run).resolve())
        found = (
            [run]
            if run in self._store.ids()
            else [r.id for r in self._records.values() if r.source == source]
        )
        if not found and Path(run).exists():
            return self.remove_files(run, find_sources([run]))
        return self._remove_one(run, found)

    def remove_files(self, run: str, sources: list[Source]) -> str:
        evidence = load_sources(run, sources, Vocabulary(), Bounds())
        name = incident_id(take_excerpts(sources, evidence)[0])
        return self._remove_one(run, [name] if name in self._records else [])

    def _remove_one(self, run: str, found: list[str]) -> str:
        if len(found) != 1:
            why = (
                f"it is the source of {', '.join(found)}; name one"
                if found
                else f"no such incident in {self._store.folder}"
            )
            raise InputError(f"{run}: {why}")
        if not self._dry_run:
            self._store.remove(found[0])
        return f"{'Would remove' if self._dry_run else 'Removed'} incident {found[0]}."

    def accept_faults(self, faults: Iterable[str]) -> None:
        """Those of a scan's verdicts, which the site's rules or model may have declared."""
        self._faults.update(faults)

    def check_fault(self, fault: str) -> None:
        if fault not in self._faults:
            near = get_close_matches(fault.lower(), sorted(self._faults), 1, 0.5)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise InputError(
                f"{fault!r} is not a known fault.{hint} To declare a new one, add --new-fault "
                f"{re.sub(r'[^a-z0-9]+', '_', fault.lower())}"
            )


def _culprit(label: Label) -> str:
    return list_ranks(label.ranks) if label.ranks else ", ".join(label.hosts) or "no culprit"


def _is_mentioned(host: str, files: dict[str, bytes]) -> bool:
    word = re.compile(
        rb"(?<![A-Za-z0-9])%s(?![A-Za-z0-9])" % re.escape(host.encode(errors="replace"))
    )
    return any(word.search(name.encode()) or word.search(data) for name, data in files.items())


def _label(run: str, answer: Answer, evidence: Evidence, files: dict[str, bytes]) -> Label:
    ranks = {rank for rows in evidence.launches for rank in rows.ranks}
    if absent := [rank for rank in answer.ranks if rank not in ranks]:
        has = f"it has {list_ranks(ranks)}" if ranks else "its files name no rank"
        raise InputError(f"{run}: the run has no rank {absent[0]}; {has}")
    known = {host for rows in evidence.launches for host in rows.all_hosts}
    known |= {
        row.host
        for rows in (evidence.node.alarms, evidence.node.devices)
        for row in rows
        if row.host
    }
    hosts = list(map(short_host, answer.hosts))
    # A dead host may have left no name, but then its ranks say which it was.
    unknown = [
        h for h in hosts if not answer.ranks and h not in known and not _is_mentioned(h, files)
    ]
    if unknown:
        near = get_close_matches(unknown[0], sorted(known), 3, 0)
        raise InputError(
            f"{run}: its files name no host {unknown[0]}"
            + (f"; they name {', '.join(near)}" if near else "")
            + ". Give one of its ranks as well"
        )
    if answer.fault == "none" and (answer.ranks or hosts):
        raise InputError(f"{run}: a healthy run has no culprit")
    label = Label(
        faults=[answer.fault], blame="job", ranks=answer.ranks, hosts=hosts, basis="site-confirmed"
    )
    if answer.ranks or hosts:
        label.blame = "rank" if answer.ranks else "host"
    elif answer.fault == "none":
        label.blame = "nobody"
    elif family_of(answer.fault) in ("gpu", "hang", "no_fault"):
        label.blame = "unclear"
    return label
