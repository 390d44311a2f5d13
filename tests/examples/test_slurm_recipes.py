"""Each script, with Slurm's commands stood in for. `make slurm-recipes` runs them on a real one."""

import json
import os
import shutil
import subprocess

import pytest
from recipes import BIN, EXAMPLES, environment, run, stand_ins, tool

CASE = EXAMPLES.parent / "tests/fixtures/cases/slurm-lab/exception/input"
OUTAGE = "OSError: 503 Server Error: Service Unavailable for url: https://data.example/shard"
ECC = "RuntimeError: CUDA error: uncorrectable ECC error encountered"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="an epilog runs as root")


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.sh")), ids=lambda path: path.name)
def test_script_is_executable_and_clean(script):
    assert os.access(script, os.X_OK)
    tool("shellcheck", script)


def requeue(folder, error, state="RUNNING", **variables):
    """What the script asked of scontrol, after a run that ended with this error."""
    log, asked = folder / "slurm-7000002.out", folder / "asked"
    lines = [
        '1: Traceback (most recent call last):\n1:   File "train.py", line 9, in main',
        f"1:     step()\n1: {error}\nsrun: error: node03: task 1: Exited with exit code 1\n",
    ]
    (folder / "output").write_text("\n".join(lines))
    asked.touch()
    record = f"   JobState={state} Reason=None\n   StdErr={log}\n   StdOut={log}"
    programs = stand_ins(
        folder / "bin",
        srun=f"[[ $1 == --overlap ]] || {{ cat output >>{log}; exit 1; }}",
        scontrol=f'if [[ $1 == show ]]; then echo "{record}"; else echo "$*" >>{asked}; fi',
        squeue="echo node09",
        sleep="true",
    )
    env = environment(programs, SLURM_JOB_ID=7000002, SLURM_NNODES=2, **variables)
    done = run([EXAMPLES / "slurm-requeue.sh", "train"], folder, env)
    assert (done.returncode, done.stderr) == (1, "")
    return asked.read_text().splitlines()


def test_requeue_adds_the_accused_host_to_the_exclusions(tmp_path):
    assert requeue(tmp_path, ECC) == [
        "requeue 7000002",
        "update JobId=7000002 ExcNodeList=node09,node03",
    ]


def test_requeue_takes_one_task_of_an_array(tmp_path):
    task = {"SLURM_ARRAY_JOB_ID": 7000002, "SLURM_ARRAY_TASK_ID": 4}
    assert requeue(tmp_path, OUTAGE, **task) == ["requeue 7000002_4"]


@pytest.mark.parametrize(
    ("error", "given"),
    [
        ("KeyError: 'labels'", {}),
        (OUTAGE, {"SLURM_RESTART_COUNT": 5}),
        (OUTAGE, {"SLURM_RESTART_COUNT": 6}),
        (OUTAGE, {"state": "COMPLETING"}),
    ],
)
def test_no_requeue_for_a_bug_at_the_cap_or_after_a_cancel(tmp_path, error, given):
    assert requeue(tmp_path, error, **given) == []


def epilog(folder, limit=100, **programs):
    log = shutil.copy(CASE / "slurm-7000002.out", folder / "job log.out")
    slurm = {"scontrol": f"echo '   StdOut={log}'", "sacct": f"cat {CASE}/sacct.txt"}
    env = {
        "GPU_FORENSICS_BIN": str(stand_ins(folder / "bin", **slurm | programs)),
        "GPU_FORENSICS_EVIDENCE": str(folder / "evidence"),
        "GPU_FORENSICS_ERRORS": str(folder / "errors"),
        "GPU_FORENSICS_LIMIT": str(limit),
        "GPU_FORENSICS_SETTLE": "0",
        "SLURM_JOB_ID": "7000002",
        "SLURM_JOB_UID": "0",
        "SLURM_JOB_GID": "0",
    }
    done = run([EXAMPLES / "slurm-epilog.sh"], folder, env)
    assert (done.returncode, done.stdout) == (0, "")
    return folder / "job log.out.verdict.txt"


@needs_root
def test_epilog_collects_and_leaves_a_verdict(tmp_path):
    assert epilog(tmp_path).read_text().startswith("FAILED  app_exception")
    assert list(tmp_path.glob("evidence/7000002/*/*/host.json"))
    assert not list(tmp_path.glob("*.err"))


@needs_root
def test_epilog_succeeds_when_slurm_does_not_answer(tmp_path):
    assert not epilog(tmp_path, python="true", scontrol="exit 1").exists()
    assert "job 7000002: no verdict" in (tmp_path / "errors").read_text()


def test_epilog_succeeds_when_a_step_hangs(tmp_path):
    assert not epilog(tmp_path, limit=0.5, install="trap '' TERM; sleep 600").exists()


def test_nightly_scan_writes_a_page_and_metrics(tmp_path):
    (tmp_path / "logs").mkdir()
    shutil.copy(CASE / "slurm-7000002.out", tmp_path / "logs")
    programs = stand_ins(
        tmp_path / "bin",
        sacct=f'sed "s/20..-..-..T/$(date -d yesterday +%F)T/g" {CASE}/sacct.txt',
        sacctmgr="echo 'Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User'",
    )
    command = [EXAMPLES / "nightly-scan.sh", "logs", "state", ".", "--workers=1"]
    done = run(command, tmp_path, environment(programs, GPU_FORENSICS_BIN=BIN))
    assert done.returncode == 0, done.stderr
    metrics = (tmp_path / "gpu_forensics.prom").read_text()
    assert 'gpu_forensics_fault_runs{fault="app_exception"} 1\n' in metrics
    assert "app_exception" in (tmp_path / "state/fleet.html").read_text()

    held = subprocess.run(["flock", "state/lock", *command], cwd=tmp_path, capture_output=True)
    assert (held.returncode, b"still running" in held.stderr) == (1, True)


def test_watch_ends_a_stalled_job_and_keeps_the_verdict(tmp_path):
    log = tmp_path / "slurm-7000002.out"
    programs = stand_ins(
        tmp_path / "bin",
        srun=f"while ((n++ < 30)); do echo step $n loss 0.5 >>{log}; sleep 0.1; done; exec sleep 600",
        scontrol=f"echo '   StdOut={log}'",
        **{"gpu-forensics": f'exec {BIN}/gpu-forensics "$@" --stall-after=1 --interval=0.1'},
    )
    env = environment(programs, SLURM_JOB_ID=7000002)
    assert run([EXAMPLES / "slurm-watch.sh", "train"], tmp_path, env).returncode == 143
    verdict = json.loads((tmp_path / "forensics-7000002/0/stall.json").read_bytes())
    assert verdict["state"] == "stalled"
