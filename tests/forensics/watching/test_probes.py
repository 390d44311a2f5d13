import pytest

from gpu_forensics.watching.probes import Probes, Pulse
from probe_lite.journal.layout import EXITED, ProbeFile


@pytest.mark.parametrize("written", [1, 7, 8, 21], ids=["few", "nearly full", "full", "wrapped"])
def test_a_heartbeat_is_no_progress_and_an_operation_is(tmp_path, written):
    file, probes = ProbeFile(tmp_path / "rank0.probe", op_slots=8, sample_slots=8), Probes()

    def look():
        file.beat()
        return probes.look([str(file.path)])

    for step in range(written):
        file.append(1.0, 0, step, group=0)
    look(), look()
    assert look() == Pulse(step=written - 1)
    file.append(2.0, 0, written, group=0)
    assert look() == Pulse(has_moved=True, step=written)
    file.append(3.0, 1, written)
    assert look().is_in_a_phase
    file.set_state(EXITED)
    assert look().has_exit


def test_a_half_written_file_has_no_pulse(tmp_path):
    (tmp_path / "rank0.probe").write_bytes(b"GFPROBE\0\2")
    assert Probes().look([str(tmp_path / "rank0.probe"), str(tmp_path / "gone")]) == Pulse()
