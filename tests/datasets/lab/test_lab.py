import pytest

from gpu_forensics import diagnose
from gpu_forensics.datasets.lab import SCENARIOS, can_make_namespaces, run_scenario

pytest.importorskip("torch")


@pytest.mark.parametrize(
    "name", ["hybrid_hang_not_entered", "ddp_slow_compute", "ddp_slow_network"]
)
def test_real_job_is_diagnosed_from_the_probes_files_alone(tmp_path, name):
    if SCENARIOS[name].needs_namespaces and not can_make_namespaces():
        pytest.skip("no privilege to make network namespaces")
    label = run_scenario(name, tmp_path)
    verdict = diagnose(tmp_path / "input/probe")
    assert verdict.fault == label.faults[0]
    assert label.blame != "rank" or [suspect.rank for suspect in verdict.suspects] == label.ranks
