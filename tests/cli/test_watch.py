import json
import os
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from command import cli
from logs import OOM_RUN, steps, traceback, write

from gpu_forensics import diagnose
from gpu_forensics.watching import notifying

QUICK = "--interval", 0.05, "--stall-after", 0.3
HOSTILE = "ValueError: <!channel> ``` $(touch pwned) <https://example.org|click>"


@pytest.fixture
def webhook():
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/secret", bodies
        server.shutdown()


def stale(folder, lines):
    log = write(folder, {"job.log": lines}) / "job.log"
    os.utime(log, (time.time() - 60,) * 2)
    return log


def test_the_command_and_the_webhook_get_the_stalls_verdict(tmp_path, webhook):
    url, bodies = webhook
    log, given = stale(tmp_path, steps(20)), tmp_path / "given.json"
    options = "--exec", f"cat > {given}", "--webhook", url, "--exit-on-stall", "--format", "json"
    done = cli("watch", log, *QUICK, *options)
    verdict = json.loads(done.stdout)
    assert (done.returncode, verdict["state"]) == (3, "stalled")
    assert json.loads(given.read_text()) == verdict
    assert "no progress" in bodies[0].pop("text")
    assert bodies == [verdict]


def test_an_end_runs_no_command_and_log_text_stays_text_in_slack(tmp_path, webhook):
    url, bodies = webhook
    log = stale(tmp_path, [*steps(3), *traceback(HOSTILE)])
    done = cli("watch", log, *QUICK, "--exec", f"touch {tmp_path}/ran", "--webhook", url)
    assert (done.returncode, (tmp_path / "ran").exists()) == (0, False)
    assert "] ended\nFAILED  app_exception" in done.stdout
    assert "&lt;!channel&gt;" in bodies[0]["text"]
    assert (bodies[0]["text"].count("```"), "<" in bodies[0]["text"]) == (2, False)


def test_the_watch_outlives_a_dead_webhook_and_a_command_that_hangs(tmp_path):
    log, pid = stale(tmp_path, steps(20)), tmp_path / "pid"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        options = ["--webhook", f"http://127.0.0.1:{closed.getsockname()[1]}/secret"]
        options += [
            "--exec",
            f"echo $$ > {pid}; exec sleep 100",
            "--format",
            "json",
            *map(str, QUICK),
        ]
        command = [Path(sys.executable).with_name("gpu-forensics"), "watch", log, *options]
        with subprocess.Popen(command, stdout=-1, stderr=-1, text=True) as watch:
            assert json.loads(watch.stdout.readline())["state"] == "stalled"
            with log.open("a") as file:
                file.write("\n".join(OOM_RUN) + "\n")
            while json.loads(watch.stdout.readline())["state"] != "ended":
                pass
            os.kill(int(pid.read_text()), 9)
            warnings = watch.communicate()[1]
    assert watch.returncode == 0
    assert "127.0.0.1 did not take the verdict" in warnings
    assert "secret" not in warnings


def test_a_command_is_killed_at_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(notifying, "COMMAND_SECONDS", 0)
    warnings = []
    command = notifying.Command("sleep 100", diagnose(stale(tmp_path, steps(3))), warnings.append)
    assert command.is_done()
    assert "killed" in warnings[0]


def test_what_the_command_collects_revises_the_verdict(tmp_path):
    stale(tmp_path / "run", steps(20))
    error = write(tmp_path, {"job.err": traceback("KeyError: 'x'", 3)}) / "job.err"
    (tmp_path / "run/job.log").open("a").write("".join(f"[rank{r}]: up\n" for r in range(4)))
    os.utime(tmp_path / "run/job.log", (time.time() - 60,) * 2)
    options = "--exec", f"cp {error} {tmp_path}/run", "--exit-on-stall", "--format", "json"
    lines = cli("watch", tmp_path / "run", *QUICK, *options).stdout.splitlines()
    assert [json.loads(line)["fault"] for line in lines] == ["hang_not_entered", "app_exception"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["no/such/job.log"], "no such file"),
        (["-"], "needs files"),
        ([".", "--webhook", "file:///etc/passwd"], "https://"),
    ],
)
def test_bad_requests(arguments, message):
    done = cli("watch", *arguments)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_the_slack_example(tmp_path, webhook):
    url, bodies = webhook
    log = stale(tmp_path / "run", OOM_RUN)
    (tmp_path / "url").write_text(f"{url}\n")
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "WEBHOOK_FILE": str(tmp_path / "url")}
    example = Path(__file__).parents[2] / "examples/watch-slack.sh"
    subprocess.run([example, log], env=environment, check=True, capture_output=True, timeout=120)
    assert [(body["state"], body["fault"]) for body in bodies] == [("ended", "gpu_oom")]
