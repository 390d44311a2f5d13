import lzma
import time
from pathlib import Path

import pytest
from logs import answer

from gpu_forensics import diagnose
from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.formats.probe import read_probe
from probe_lite.journal.journal import Journal
from probe_lite.journal.layout import FAILED, HEADER, NOT_REACHED, TEXT_BYTES
from probe_lite.reader import read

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


def test_files_without_an_exit_say_that_the_job_may_still_run(tmp_path, monkeypatch):
    journal = Journal()
    journal.open(tmp_path, 0, 1)
    assert diagnose(tmp_path).state == "running"
    monkeypatch.setattr(time, "time", lambda now=time.time(): now + 3600)  # noqa: B008
    assert "still runs or was killed" in diagnose(tmp_path).summary


def test_the_probes_own_reader_opens_format_1(tmp_path):
    packed = min((FIXTURES / "probe-v1").iterdir())
    (tmp_path / "a.probe").write_bytes(lzma.decompress(packed.read_bytes()))
    assert {(len(each), each.arrived) for each in read(tmp_path / "a.probe").records} == {(10, 0)}


def test_files_of_format_2_still_open():
    """Stand-in GPUs that overlap their all-reduces, of which rank 2's never ends a kernel."""
    verdict = diagnose(FIXTURES / "probe-v2")
    assert answer(verdict) == ("hang_not_entered", "rank", 2)
    assert verdict.cause == "hang.stuck_kernel"


def write_rank(folder, rank, backend, records):
    """Each record is an all-reduce's (entered, arrived, finished, flags); times are seconds ago."""
    journal, now = Journal(), time.time()
    journal.open(folder, rank, 3)
    journal.update(backend=backend)
    group = journal.position("groups", {"name": "0", "ranks": [[0, 3, 1]]})
    for seq, (*times, flags) in enumerate(records, 1):
        entered, arrived, finished = (now - ago if ago > 0 else ago for ago in times)
        op = journal.position("ops", "all_reduce")
        index = journal.file.append(entered, op, 0, group, seq, arrived=arrived)
        journal.file.finish(index, finished, flags)
    journal.file.note_poll(now)
    journal.file.beat()


@pytest.mark.parametrize(
    ("backend", "arrived", "all_entered"),
    [("nccl", 0, False), ("nccl", 60, True), ("gloo", 0, True)],
)
def test_only_the_devices_times_show_that_every_rank_entered(
    tmp_path, backend, arrived, all_entered
):
    for rank in range(3):
        write_rank(tmp_path, rank, backend, [(60, arrived, 0, 0)])
    verdict = diagnose(tmp_path)
    assert verdict.outcome == "failed"
    assert ("every rank had entered" in verdict.summary) == all_entered


@pytest.mark.parametrize(("queued", "is_stuck"), [(60, True), (0.5, False)])
def test_a_rank_that_died_with_work_queued_is_not_stuck_in_a_kernel(tmp_path, queued, is_stuck):
    first = (70, 70, 69, 0)
    for rank in range(2):
        write_rank(tmp_path, rank, "nccl", [first, (60, 60, 0, 0)])
    write_rank(tmp_path, 2, "nccl", [first, (queued, NOT_REACHED, 0, 0)])
    verdict = diagnose(tmp_path)
    assert answer(verdict) == ("hang_not_entered", "rank", 2)
    assert (verdict.cause == "hang.stuck_kernel") == is_stuck


@pytest.mark.parametrize(("later", "is_hang"), [([], True), ([(40, 0, 39, 0)], False)])
def test_a_failure_is_a_hang_unless_the_job_went_on(tmp_path, later, is_hang):
    for rank in range(3):
        write_rank(tmp_path, rank, "gloo", [(60, 0, 50, FAILED), *later])
    assert diagnose(tmp_path).fault.startswith("hang") == is_hang
