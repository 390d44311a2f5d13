import pickle
from dataclasses import fields
from pathlib import Path

from gpu_forensics.parsers.formats.vocabulary import Vocabulary
from gpu_forensics.parsers.io.sources import find_sources
from gpu_forensics.parsers.packing import Packed
from gpu_forensics.parsers.reading import read_files

EXAMPLE = Path(__file__).parents[2] / "examples" / "failed-run"


def contents(file):
    rows = [
        (type(row), [getattr(row, each.name) for each in fields(row) if each.name != "process"])
        for table in file.rows.tables()
        for row in table
    ]
    alarms = [alarm.quote for alarm in file.node.alarms]
    return file.name, file.format, file.problems, file.lines, file.envelope, rows, alarms


def test_files_arrive_as_they_were_read(tmp_path):
    (tmp_path / "empty.log").touch()
    (tmp_path / "colour.log").write_text("\x1b[31mRuntimeError: no\x1b[0m\nstep 1/9 loss 2.0\n")
    (tmp_path / "dmesg.txt").write_text(
        "[ 12.000000] NVRM: Xid (PCI:0000:1b:00): 79, GPU has fallen off the bus.\n"
    )
    files = read_files(find_sources([EXAMPLE, tmp_path]), Vocabulary())
    assert any(row.stored for file in files for row in file.rows.events)
    assert any(file.node.alarms for file in files)
    arrived = pickle.loads(pickle.dumps(Packed(files))).unpacked()
    assert list(map(contents, arrived)) == list(map(contents, files))


def test_no_files():
    assert Packed([]).unpacked() == []
