from pathlib import Path

from logs import answer

from gpu_forensics import diagnose

FIXTURES = Path(__file__).parents[2] / "fixtures"


def test_files_of_format_1_still_open():
    """A real gloo job, in which rank 3 computes 0.15 s longer from step 12."""
    verdict = diagnose(FIXTURES / "probe-v1")
    assert answer(verdict) == ("slow_compute", "rank", 3)
    assert [(file.format, file.problems) for file in verdict.inputs] == [("probe", [])] * 4
