from pathlib import Path

import pytest
from logs import answer

from gpu_forensics import diagnose
from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.formats.probe import read_probe
from probe_lite.journal.journal import Journal
from probe_lite.journal.layout import HEADER, TEXT_BYTES

FIXTURES = Path(__file__).parents[2] / "fixtures"


def test_files_of_format_1_still_open():
    """A real gloo job, in which rank 3 computes 0.15 s longer from step 12."""
    verdict = diagnose(FIXTURES / "probe-v1")
    assert answer(verdict) == ("slow_compute", "rank", 3)
    assert [(file.format, file.problems) for file in verdict.inputs] == [("probe", [])] * 4


@pytest.mark.parametrize(("op", "group"), [("broadcast", "0"), ("all_reduce", "1")])
def test_a_copy_whose_records_are_newer_than_its_names_keeps_the_rest(tmp_path, op, group):
    """A running job's file is copied from front to back, and the names are at the front."""
    journal, rings_at = Journal(), HEADER.size + 2 * TEXT_BYTES
    journal.open(tmp_path, 0, 2)

    def record(op, group, seq):
        where = journal.position("groups", {"name": group, "ranks": [[0, 2, 1]]})
        journal.file.append(1.0, journal.position("ops", op), 0, where, seq, finished=2.0)

    record("all_reduce", "0", 1)
    front = journal.file.path.read_bytes()[:rings_at]
    record(op, group, 2)
    record("all_reduce", "0", 3)
    parsed = ParsedFile("copy.probe", "probe")
    read_probe(parsed, front + journal.file.path.read_bytes()[rings_at:])
    (trace,) = parsed.traces.traces
    assert [(row.group, row.seq) for row in trace.tail] == [("0", 1)]
    assert parsed.problems == ["copied while it was written; its last operations are left out"]


def test_files_without_an_exit_say_that_the_job_may_still_run(tmp_path):
    journal = Journal()
    journal.open(tmp_path, 0, 1)
    assert "still runs or was killed" in diagnose(tmp_path).summary
