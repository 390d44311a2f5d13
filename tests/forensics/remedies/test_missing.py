from pathlib import Path

import pytest

from gpu_forensics import diagnose

CASES = Path(__file__).parents[2] / "fixtures/cases/slurm-lab"


@pytest.mark.parametrize(
    ("case", "is_advised"),
    [("node_failure_log_truncated", True), ("node_failure_requeued", False), ("exception", False)],
)
def test_appending_is_advised_where_a_requeue_overwrote_the_log(case, is_advised):
    missing = diagnose(CASES / case / "input").missing
    assert any("--open-mode=append" in line for line in missing) == is_advised


def test_a_hang_without_dumps_is_told_where_to_put_them():
    advice = " ".join(diagnose(CASES / "time_limit_after_stall/input").missing)
    assert "TORCH_FR_DUMP_TEMP_FILE" in advice and "TORCH_NCCL_DEBUG_INFO_TEMP_FILE" in advice
