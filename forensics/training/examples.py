"""Labelled files, through the real parsers and rules, to training examples."""

import io

from gpu_forensics.datasets.labels import Label
from gpu_forensics.features.launch import Launch
from gpu_forensics.features.vectors import build_vectors
from gpu_forensics.judging import claims_of
from gpu_forensics.models.examples import Example
from gpu_forensics.parsers.catalogue import load_catalogue
from gpu_forensics.parsers.evidence import Evidence, Process
from gpu_forensics.parsers.faults import ACCUSING_BLAMES
from gpu_forensics.parsers.formats import parse
from gpu_forensics.parsers.hosts import short_host
from gpu_forensics.parsers.loading import join_files
from gpu_forensics.parsers.unpack import Stream
from gpu_forensics.rules.engine import apply_rules


def evidence_from(files: dict[str, bytes]) -> Evidence:
    catalogue = load_catalogue()
    streams = (Stream(name, io.BytesIO(data).read) for name, data in sorted(files.items()))
    return join_files([parse(stream, catalogue) for stream in streams])


def example_from(evidence: Evidence, label: Label) -> Example:
    launch = Launch(evidence.attempts[-1])
    job, vectors = build_vectors(launch)
    return Example(
        faults=label.faults,
        accused=label.blame in ACCUSING_BLAMES,
        may_accuse=label.may_accuse,
        job=job,
        candidates=list(vectors.values()),
        guilty=[_is_guilty(process, label) for process in vectors],
        claims=claims_of(apply_rules(launch), list(vectors)),
    )


def _is_guilty(process: Process, label: Label) -> bool:
    if process.rank in label.ranks:
        return True
    return label.blame != "rank" and process.host in {short_host(host) for host in label.hosts}
