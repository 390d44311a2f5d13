"""Recording, correcting and removing a run's confirmed answer."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from gpu_forensics.datasets.excerpts import take_excerpts
from gpu_forensics.datasets.incidents import Incident, IncidentStore, Record, incident_id
from gpu_forensics.datasets.labels import Label
from gpu_forensics.parsers.bounds import Bounds
from gpu_forensics.parsers.errors import InputError
from gpu_forensics.parsers.evidence import Evidence
from gpu_forensics.parsers.faults import FAULTS, family_of
from gpu_forensics.parsers.formats import Vocabulary
from gpu_forensics.parsers.hosts import short_host
from gpu_forensics.parsers.loading import load_evidence
from gpu_forensics.phrases import list_ranks
from gpu_forensics.training.examples import evidence_from


@dataclass
class Answer:
    fault: str
    ranks: list[int] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)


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
        self._faults = {*FAULTS, *new_faults, *(r.label.faults[0] for r in self._records.values())}

    def record(self, run: str, answer: Answer) -> str:
        """`run` is a path, or the id of a stored incident. Returns what was done."""
        self._check_fault(answer.fault)
        too_large: list[str] = []
        if run in self._records:
            stored = self._store.read(run)
            files, source, evidence = (
                stored.files,
                stored.record.source,
                evidence_from(stored.files),
            )
        else:
            evidence = load_evidence([run], Vocabulary(), Bounds())
            (files, too_large), source = take_excerpts([run], evidence), str(Path(run).resolve())
        label = _label(run, answer, evidence)
        record = Record(id=incident_id(files), source=source, label=label, files=sorted(files))
        if (old := self._records.get(record.id)) and not self._replace:
            raise InputError(
                f"{run}: already labelled {old.label.faults[0]}, as incident {old.id}; "
                "--replace corrects it"
            )
        if not self._dry_run:
            self._store.write(Incident(record, files))
        self._records[record.id] = record
        verb = "Would record" if self._dry_run else "Corrected" if old else "Recorded"
        culprit = list_ranks(label.ranks) if label.ranks else ", ".join(label.hosts) or "no culprit"
        left_out = f" Too large to keep: {', '.join(too_large[:5])}." if too_large else ""
        return f"{verb} incident {record.id}: {answer.fault}, {culprit}.{left_out}"

    def remove(self, run: str) -> str:
        source = str(Path(run).resolve())
        found = (
            [run]
            if run in self._store.ids()
            else [r.id for r in self._records.values() if r.source == source]
        )
        if not found and Path(run).exists():
            name = incident_id(
                take_excerpts([run], load_evidence([run], Vocabulary(), Bounds()))[0]
            )
            found = [name] if name in self._records else []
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

    def _check_fault(self, fault: str) -> None:
        if fault not in self._faults:
            near = get_close_matches(fault.lower(), sorted(self._faults), 1, 0.5)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise InputError(
                f"{fault!r} is not a known fault.{hint} To declare a new one, add --new-fault "
                f"{re.sub(r'[^a-z0-9]+', '_', fault.lower())}"
            )


def _label(run: str, answer: Answer, evidence: Evidence) -> Label:
    ranks = {rank for attempt in evidence.attempts for rank in attempt.ranks}
    if absent := [rank for rank in answer.ranks if rank not in ranks]:
        has = f"it has {list_ranks(ranks)}" if ranks else "its files name no rank"
        raise InputError(f"{run}: the run has no rank {absent[0]}; {has}")
    known = {host for attempt in evidence.attempts for host in attempt.hosts}
    known |= {
        host for attempt in evidence.attempts for row in attempt.records for host in row.hosts
    }
    known |= {
        row.host
        for rows in (evidence.node.alarms, evidence.node.devices)
        for row in rows
        if row.host
    }
    hosts = list(map(short_host, answer.hosts))
    if unknown := [host for host in hosts if host not in known]:
        near = get_close_matches(unknown[0], sorted(known), 3, 0)
        raise InputError(
            f"{run}: its files name no host {unknown[0]}"
            + (f"; they name {', '.join(near)}" if near else "")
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
