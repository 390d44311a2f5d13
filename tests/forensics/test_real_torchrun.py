import subprocess
import sys

import pytest
from logs import answer

from gpu_forensics import diagnose

pytest.importorskip("torch")

SCRIPT = """
import datetime, os, signal, sys, time
import torch, torch.distributed as dist

dist.init_process_group("gloo", timeout=datetime.timedelta(seconds=60))
group = dist.new_group(timeout=datetime.timedelta(seconds=3))
print(f"world_size={dist.get_world_size()}", flush=True)
for step in range(1, 6):
    if step == 3 and dist.get_rank() == 1:
        exec(sys.argv[1])
    dist.all_reduce(torch.ones(4), group=group)
    print(f"step {step}/5 loss 1.0", flush=True)
dist.destroy_process_group()
"""


@pytest.mark.parametrize(
    ("injected", "expected"),
    [
        ("pass", ("none", "nobody")),
        ("{}['labels']", ("app_exception", "rank", 1)),
        ("os.kill(os.getpid(), signal.SIGSEGV)", ("process_crash", "rank", 1)),
        ("time.sleep(60)", ("hang_not_entered", "rank", 1)),
    ],
)
def test_real_job(tmp_path, injected, expected):
    (tmp_path / "train.py").write_text(SCRIPT)
    command = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--nproc-per-node=2",
        "train.py",
        injected,
    ]
    with (tmp_path / "job.log").open("w") as log:
        subprocess.run(command, cwd=tmp_path, stdout=log, stderr=log, timeout=120, check=False)
    assert answer(diagnose(tmp_path)) == expected
