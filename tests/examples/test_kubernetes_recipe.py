import json
import subprocess

import yaml
from recipes import BIN, EXAMPLES, environment, run, tool

JOB, CRON = yaml.safe_load_all((EXAMPLES / "kubernetes-job.yaml").read_text())
[TRAIN] = JOB["spec"]["template"]["spec"]["containers"]
[SCAN] = CRON["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"]
[GIVES_UP] = JOB["spec"]["podFailurePolicy"]["rules"][1]["onExitCodes"]["values"]

OUTAGE = """
print("Starting training with 1 process")
for step in range(5):
    print(f"step {step} loss 1.0")
raise OSError("503 Server Error: Service Unavailable for url: https://data.example/shard")
"""


def pod(logs, name):
    return environment(BIN, RUN=logs / "jobs/train", POD_NAME=name, NODE_NAME="node01")


def test_scripts_are_clean_and_hold_nothing_that_kubernetes_expands():
    for container in (TRAIN, SCAN):
        script = container["command"][2]
        assert "$(" not in script and "$$" not in script
        tool("shellcheck", "--shell=bash", "-", stdin=script)


def test_an_outage_is_tried_again_a_crash_loop_is_not_and_the_scan_finds_the_job(tmp_path):
    (tmp_path / "train.py").write_text(OUTAGE)
    command = [*TRAIN["command"], "python", "train.py"]
    assert run(command, tmp_path, pod(tmp_path, "train-a")).returncode == 1
    assert run(command, tmp_path, pod(tmp_path, "train-b")).returncode == GIVES_UP
    verdict = json.loads((tmp_path / "jobs/train/train-b/verdict.json").read_bytes())
    assert "crash loop" in verdict["restart"]["reason"]

    done = run(SCAN["command"], tmp_path, environment(BIN, LOGS=tmp_path))
    assert done.returncode == 0, done.stderr
    assert "gpu_forensics_jobs 1\n" in (tmp_path / "reports/gpu_forensics.prom").read_text()


def test_a_finished_job_keeps_its_log(tmp_path):
    done = run([*TRAIN["command"], "echo", "finished"], tmp_path, pod(tmp_path, "train-a"))
    assert (done.returncode, done.stdout) == (0, "finished\n")
    assert (tmp_path / "jobs/train/train.log").read_text() == "finished\n"


def test_the_job_hears_of_an_eviction(tmp_path):
    job = "trap 'echo saved; exit' TERM; sleep 0.2; echo ready; while :; do sleep 0.1; done"
    command = [*TRAIN["command"], "bash", "-c", job]
    with subprocess.Popen(command, env=pod(tmp_path, "a"), stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        process.terminate()
        assert (process.stdout.read(), process.wait()) == (b"saved\n", 143)
