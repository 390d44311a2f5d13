"""The file's rings and text, group ranges, and step counting."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probe_lite.journal.journal import Journal
from probe_lite.journal.layout import ProbeFile
from probe_lite.reader import read
from probe_lite.recorder.groups import as_ranges
from probe_lite.recorder.marks import Marks


@pytest.fixture
def journal(tmp_path):
    journal = Journal()
    journal.file = ProbeFile(tmp_path / "a.probe", op_slots=8, sample_slots=2)
    return journal


@given(st.lists(st.integers(0, 40), unique=True))
def test_ranges_give_back_the_ranks(ranks):
    assert [rank for run in as_ranges(ranks) for rank in range(*run)] == ranks


def test_a_strided_group_is_one_range():
    assert as_ranges(list(range(3, 4096, 8))) == [[3, 4092, 8]]


def test_the_ring_wraps_and_a_late_finish_spares_the_new_record(journal):
    file, op = journal.file, journal.position("ops", "barrier")
    size = file.path.stat().st_size
    indices = [file.append(1.0, op, step) for step in range(10)]
    file.finish(indices[0], 2.0)
    assert [(each.step, each.finished) for each in read(file.path).records] == [
        (step, 0) for step in range(2, 10)
    ]
    assert file.path.stat().st_size == size


def test_a_file_is_read_rightly_while_it_is_written(tmp_path):
    journal = Journal()
    journal.open(tmp_path, 0, 1)
    file = journal.file

    def write():
        for number in range(250):
            file.append(1.0, journal.position("ops", str(number)), number)
            file.sample(1.0, number, journal.position("metrics", str(number)))
            time.sleep(0.001)

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        while not writing.done():
            recording = read(file.path)
            assert all(each.op == str(each.step) for each in recording.records)
            assert all(int(metric) == value for _, metric, value in recording.samples)
        writing.result()
    assert len(read(file.path).samples) == 250


def test_text_that_does_not_fit_loses_only_the_stack(journal):
    journal.update(stack={"time": 1, "frames": [["x" * 200_000, 1, "f"]]}, rank=4)
    text = read(journal.file.path).text
    assert (text["rank"], text["stack"]) == (4, None)


@pytest.mark.parametrize(
    ("calls", "steps"),
    [("aaa", 3), ("ababab", 3), ("aabbbb", 5), ("a.a.a.", 3), ("ab.ab.", 2), ("..a.", 3)],
)
def test_steps_are_counted_once(journal, calls, steps):
    """A letter is an optimizer's step, and a dot is probe_lite.step()."""
    marks = Marks(journal, lambda: None)
    for call in calls:
        marks.manual_step() if call == "." else marks.optimizer_step(ord(call))
    assert [each.step for each in read(journal.file.path).records] == list(range(steps))


def test_endless_phase_names_leave_room_for_operations(journal):
    marks = Marks(journal, lambda: None)
    for number in range(300):
        marks.begin_phase(f"checkpoint {number}")
    assert read(journal.file.path).records[-1].op == "phase:other"
    assert journal.position("ops", "all_reduce") < 256


def test_the_heartbeat_gives_the_newest_record(journal):
    for step in range(11):
        journal.file.append(1.0, journal.position("ops", "step"), step)
    journal.file.beat()
    assert int.from_bytes(journal.file.path.read_bytes()[48:56], "little") == 11
