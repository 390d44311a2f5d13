import json
import subprocess
import sys

import pytest

from gpu_forensics.datasets.labels import Label
from gpu_forensics.datasets.simulator import LAUNCHERS, LAYOUTS, SIMULATED_FAULTS, simulate


def test_the_same_arguments_give_the_same_incident():
    assert simulate("gpu_oom", 16, 3) == simulate("gpu_oom", 16, 3)
    assert simulate("gpu_oom", 16, 3).files != simulate("gpu_oom", 16, 4).files


def test_output_does_not_depend_on_the_hash_seed_or_the_time_zone():
    code = (
        "import hashlib; from gpu_forensics.datasets.simulator import *;"
        "print(hashlib.sha1(repr([simulate(f, 8, 1) for f in SIMULATED_FAULTS]).encode()).hexdigest())"
    )
    digests = {
        subprocess.check_output(
            [sys.executable, "-c", code], env={"PYTHONHASHSEED": seed, "TZ": zone}
        )
        for seed, zone in (("1", "UTC0"), ("2", "JST-9"))
    }
    assert len(digests) == 1


@pytest.mark.parametrize("fault", SIMULATED_FAULTS)
def test_every_layout_and_launcher_gives_files_and_a_coherent_label(fault):
    sizes = (2, 3, 8, 12, 16, 17, 4)
    turn = SIMULATED_FAULTS.index(fault)  # over all faults, each layout meets each launcher
    combinations = [(LAYOUTS[(turn + n) % len(LAYOUTS)], name) for n, name in enumerate(LAUNCHERS)]
    for seed, (layout, launcher) in enumerate(combinations):
        ranks = sizes[seed % len(sizes)]
        incident = simulate(fault, ranks, seed, layout=layout, launcher=launcher)
        label = incident.label
        assert (incident.layout, incident.launcher, incident.ranks) == (layout, launcher, ranks)
        assert any(incident.files.values())
        assert fault in label.faults
        assert set(label.ranks) <= set(range(ranks))
        if label.blame in ("rank", "gpu", "host") or label.may_accuse:
            assert label.hosts
            assert label.ranks or "logs" not in label.needs
        if label.faults[0] in ("none", "unknown"):
            assert label.blame in ("nobody", "unclear")
        if label.blame in ("job", "nobody"):
            assert not label.ranks and not label.hosts


def test_the_largest_job_runs():
    incident = simulate("hang_in_transfer", 4096, 0, layout="pp_tp_dp", launcher="srun")
    assert sum(map(len, incident.files.values())) > 100_000


def test_write_makes_a_case_folder(tmp_path):
    incident = simulate("storage", 8, 0, launcher="torchrun_log_dirs")
    incident.write(tmp_path)
    assert Label(**json.loads((tmp_path / "label.json").read_text())) == incident.label
    assert {
        name: (tmp_path / "input" / name).read_bytes() for name in incident.files
    } == incident.files


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"fault": "gremlins"}, "fault 'gremlins'"),
        ({"ranks": 1}, "from 2 to 4096"),
        ({"ranks": 4097}, "from 2 to 4096"),
        ({"layout": "ring"}, "layout 'ring'"),
        ({"launcher": "qsub"}, "launcher 'qsub'"),
    ],
)
def test_bad_arguments_are_refused(arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        simulate(**{"fault": "none", "ranks": 4, "seed": 0, **arguments})
