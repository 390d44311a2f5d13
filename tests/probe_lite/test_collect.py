"""The collector as a user runs it, with stand-in tools as the whole of PATH."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path

import pytest
from logs import init, run, timeouts, traceback
from logs import steps as logged_steps

import probe_lite
from gpu_forensics import diagnose
from probe_lite.collect.vendors import has_only_other_gpus

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

IDLE = "import sys; print(flush=True); sys.stdin.read()"
LOST = "Unable to determine the device handle for GPU0000:9B:00.0: Unknown Error"


class Node:
    def __init__(self, root, server):
        self.root, self.server, self.children = root, server, []
        self.port = server.getsockname()[1]
        (root / "bin").mkdir()
        (root / "lib").mkdir()
        (root / "lib/probe_lite").symlink_to(Path(probe_lite.__file__).parent)
        # The job id keeps the collector to this test's processes, the address to its socket.
        self.env = {
            "PATH": str(root / "bin"),
            "PYTHONPATH": str(root / "lib"),
            "HOME": str(root),
            "SLURM_JOB_ID": uuid.uuid4().hex,
            "NCCL_RAS_ADDR": f"127.0.0.1:{self.port}",
        }

    def tool(self, name, script):
        path = self.root / "bin" / name
        path.write_text(f"#!/bin/sh\nPATH={os.defpath}\n{script}\n")
        path.chmod(0o755)

    def process(self, code=IDLE, **env):
        """Returns once the code has printed a line, which is kept as `said`."""
        arguments = ["-c", code] if isinstance(code, str) else [str(code)]
        child = subprocess.Popen(
            [sys.executable, "-S", *arguments],
            env=self.env | env,
            cwd=self.root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self.children.append(child)
        child.said = child.stdout.readline()
        return child

    def serve(self, answer):
        requests = []

        def reply():
            with self.server.accept()[0] as connection:
                requests.append(connection.recv(100))
                connection.sendall(answer)

        self.server.listen()
        threading.Thread(target=reply, daemon=True).start()
        return requests

    def run(self, *arguments, **env):
        # -S: nothing that is installed can be imported.
        command = [sys.executable, "-S", "-m", "probe_lite.collect", "-o", str(self.root / "out")]
        return subprocess.run(
            [*command, *arguments],
            env=self.env | env,
            cwd=self.root / "bin",
            capture_output=True,
            text=True,
            timeout=60,
        )

    def collect(self, *arguments, **env):
        result = self.run(*arguments, **env)
        assert (result.returncode, result.stderr) == (0, "")
        folder = Path(result.stdout.strip())
        host = json.loads((folder / "host.json").read_text())
        return folder, host, {step["name"]: step["status"] for step in host["steps"]}


@pytest.fixture
def node(tmp_path):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        node = Node(tmp_path, server)
        yield node
    for child in node.children:
        os.killpg(child.pid, signal.SIGKILL)
        child.communicate()


def test_a_node_without_tools_still_gives_its_clock_and_limits(node):
    folder, host, steps = node.collect(TZ="IST-5:30", NODE_NAME="worker-3")
    assert folder.parent == node.root / "out" / socket.gethostname().split(".")[0]
    assert next(iter(host.items())) == ("gpu_forensics_host", 1)
    assert (host["utc_offset"], host["time_zone"], host["node"]) == (19800, "IST", "worker-3")
    assert host["job_id"] == node.env["SLURM_JOB_ID"]
    assert 0 < host["boot_time"] <= host["collected_at"]
    assert steps["kernel"] == steps["nvidia-smi-q"] == "missing"
    assert "nccl-ras" not in steps
    assert "max locked memory" in (folder / "ulimit.txt").read_text()


def test_only_reading_commands_run_and_a_second_run_keeps_the_first(node):
    for name in ("dmesg", "journalctl", "nvidia-smi", "dcgmi", "ibstat", "lspci", "df"):
        node.tool(name, f'echo {name} "$@"')
    first, second = node.collect()[0], node.collect()[0]
    assert first != second
    own = ("host.json", "ulimit.txt", "fabricmanager.log")
    for folder in (first, second):
        ran = {
            path.read_text().strip().split(" 100,")[0]
            for path in folder.iterdir()
            if path.name not in own
        }
        assert ran == {
            "dmesg",
            "journalctl -k -q -o short-iso --no-pager -b -1 --since=-7d",
            "dcgmi dmon -c 1 -e 497,498,499",
            "dcgmi dmon -c 1 -e 1204,1205,1206,1207,1208,1209,1210,1211,1212,1213,1214,1219",
            "nvidia-smi -q",
            "nvidia-smi -L",
            "nvidia-smi nvlink -e",
            "dcgmi health -c",
            "dcgmi dmon -c 1 -e",
            "ibstat",
            "lspci -vvv",
            "df -h",
        }


def test_a_failing_tool_keeps_its_message_or_gives_way_to_another(node):
    node.tool("nvidia-smi", f"echo '{LOST}' >&2; exit 15")
    node.tool("dmesg", "echo 'Operation not permitted' >&2; exit 1")
    node.tool("journalctl", "echo journal")
    node.tool("ibv_devinfo", "echo hca_id")
    folder, _, steps = node.collect()
    assert (steps["nvidia-smi-q"], steps["kernel"], steps["infiniband"]) == ("failed", "ok", "ok")
    assert (folder / "nvidia-smi-q.txt").read_text() == f"{LOST}\n"
    assert (folder / "kernel.log").read_text() == "journal\n"


def test_an_empty_journal_is_a_failure_that_the_verdict_explains(node):
    node.tool("dmesg", "echo 'dmesg: read kernel buffer failed: Operation not permitted'; exit 1")
    node.tool("journalctl", 'case "$*" in *-q*) ;; *) echo "-- No entries --";; esac')
    folder, _, steps = node.collect()
    assert (steps["kernel"], steps["kernel-previous-boot"]) == ("failed", "missing")
    assert "not permitted" in (folder / "kernel.log").read_text()
    assert not (folder / "kernel-previous-boot.log").exists()
    assert "run it as root" in diagnose(folder).model_dump_json()


def test_the_xid_that_led_to_a_reboot_is_kept(node):
    xid = "NVRM: Xid (PCI:0000:9b:00): 79, pid=7, GPU has fallen off the bus."
    node.tool("dmesg", "echo '[    0.000000] Linux version 6.8.0'")
    node.tool("journalctl", f"echo '2025-03-01T12:00:00+0000 n1 kernel: {xid}'")
    verdict = diagnose(node.collect()[0])
    assert (verdict.fault, verdict.evidence[0].file) == ("gpu_lost", "kernel-previous-boot.log")


def test_a_dcgm_without_the_newer_fields_still_gives_the_others(node):
    node.tool("dcgmi", 'case "$*" in *497*|*1204*) echo refused; exit 1;; *) echo sample;; esac')
    folder, _, steps = node.collect()
    assert (steps["dcgmi-dmon"], steps["dcgmi-nvlink4"]) == ("ok", "missing")
    assert not list(folder.glob("dcgmi-nvlink*"))


@pytest.mark.parametrize(
    ("log", "fault"),
    [
        ([*init(4), *logged_steps(5), *timeouts([0, 1, 2])], "hang_not_entered"),
        ([*init(4), *traceback("RuntimeError: No CUDA GPUs are available", 1)], "gpu_driver"),
    ],
)
def test_no_devices_may_be_only_a_shell_without_access(tmp_path, log, fault):
    verdict = run(tmp_path, {"job.log": log, "node0/nvidia-smi-q.txt": ["No devices were found"]})
    assert verdict.fault == fault


def test_a_stuck_tool_times_out_and_a_held_pipe_does_not(node):
    holder = node.root / "holder"
    node.tool("lspci", "echo so far; trap '' TERM; sleep 100")
    node.tool("df", f"sleep 100 & echo $! > {holder}; echo done")
    node.server.listen()  # and never answers
    try:
        folder, _, steps = node.collect("--hung", "--timeout", "1.5")
    finally:
        with suppress(OSError):
            os.kill(int(holder.read_text()), signal.SIGKILL)
    assert (steps["lspci"], steps["nccl-ras"], steps["df"]) == ("timeout", "timeout", "ok")
    assert (folder / "lspci.txt").read_text() == "so far\n"


def test_steps_run_side_by_side(node):
    node.tool("lspci", f"echo met > {node.root}/meeting")
    node.tool("df", f"cat {node.root}/meeting")
    os.mkfifo(node.root / "meeting")
    folder, _, steps = node.collect()
    assert (steps["lspci"], (folder / "df.txt").read_text()) == ("ok", "met\n")


def test_a_flood_is_cut_to_whole_lines_and_the_kernel_log_keeps_its_end(node):
    for name in ("dmesg", "lspci"):
        node.tool(name, "echo first; yes 0123456789 | head -n 900000; echo last")
    folder = node.collect()[0]
    for name, kept in (("kernel.log", b"last"), ("lspci.txt", b"first")):
        data = (folder / name).read_bytes()
        assert len(data) <= 8 << 20
        assert set(data.splitlines()) == {kept, b"0123456789"}


@pytest.mark.parametrize("arguments", [(), ("--timeout", "nan"), ("--ras-port", "70000")])
def test_an_unwritable_folder_or_a_bad_number_is_one_line_and_status_2(node, arguments):
    if not arguments:
        (node.root / "out").touch()
    result = node.run(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_ranks_are_told_from_launchers_loaders_and_other_jobs(node):
    worker = "import os, sys; os.fork() and print(os.getpid(), flush=True); sys.stdin.read()"
    launcher = f"import os, subprocess, sys; subprocess.run([sys.executable, '-S', '-c', {worker!r}], env=dict(os.environ, RANK='9021', LOCAL_RANK='5'))"
    pid = int(node.process(launcher, SLURM_PROCID="2", API_TOKEN="hunter2").said)
    mpi = node.process(OMPI_COMM_WORLD_RANK="9022", SLURM_PROCID="0").pid
    (node.root / "torchrun").write_text(IDLE)
    node.process(node.root / "torchrun", RANK="1")
    node.process(RANK="3", SLURM_JOB_ID=uuid.uuid4().hex)
    node.tool("py-spy", 'echo "$@"')
    node.tool(
        "nvidia-smi",
        f"echo '{pid}, GPU-a, 00000000:9B:00.0\n{mpi}, GPU-a, 00000000:9B:00.0\n{mpi}, GPU-b, 00000000:1B:00.0'",
    )
    folder, host, steps = node.collect("--hung")
    assert host["processes"] == [
        {
            "pid": pid,
            "rank": 9021,
            "local_rank": 5,
            "gpu_uuid": "GPU-a",
            "bus_id": "00000000:9B:00.0",
        },
        {"pid": mpi, "rank": 9022, "local_rank": None, "gpu_uuid": None, "bus_id": None},
    ]
    assert (folder / "stack_rank_9021.txt").read_text() == f"dump --pid {pid}\n"
    assert steps["nccl-ras"] == "missing"
    assert not any(b"hunter2" in path.read_bytes() for path in folder.iterdir())


def test_two_processes_with_one_rank_keep_both_stacks(node):
    pids = [node.process(RANK="9000").pid for _ in range(2)]
    node.tool("py-spy", "echo $3")
    folder = node.collect("--hung")[0]
    assert [int((folder / f"pid_{pid}/stack_rank_9000.txt").read_text()) for pid in pids] == pids


@pytest.mark.parametrize("by_flag", [True, False])
def test_the_ras_port_is_asked_when_there_is_no_client(node, by_flag):
    requests = node.serve(b"Job summary\n")
    if by_flag:
        folder = node.collect("--hung", "--ras-port", str(node.port), NCCL_RAS_ADDR="unused")[0]
    else:
        folder = node.collect("--hung")[0]
    assert requests == [b"verbose status\n"]
    assert (folder / "nccl-ras.txt").read_text() == "Job summary\n"


def test_the_ras_client_is_preferred(node):
    node.tool("ncclras", 'echo "$@"')
    folder = node.collect("--hung")[0]
    assert (folder / "nccl-ras.txt").read_text() == f"-v -h 127.0.0.1 -p {node.port}\n"


def test_dumps_are_requested_and_stale_ones_left_behind(node):
    for rank in (9000, 9001):
        os.mkfifo(node.root / f"ask{rank}.pipe")
    answers = "import os, sys; pipe = os.open('ask9000.pipe', os.O_RDWR); print(flush=True); os.read(pipe, 9); open('fr_9000', 'w').write('fresh'); sys.stdin.read()"
    settings = {"TORCH_NCCL_DEBUG_INFO_PIPE_FILE": "ask", "TORCH_NCCL_DEBUG_INFO_TEMP_FILE": "fr_"}
    node.process(answers, RANK="9000", **settings)
    node.process(RANK="9001", **settings)  # never opens its pipe
    node.process(RANK="9002")
    (node.root / "fr_9001").write_text("stale")
    os.utime(node.root / "fr_9001", (time.time() - 86400,) * 2)
    (node.root / ".cache/torch").mkdir(parents=True)
    (node.root / ".cache/torch/comm_lib_trace_rank_9002").write_text("default")
    folder, _, steps = node.collect("--hung")
    copied = {path.name: path.read_text() for path in folder.glob("nccl_trace_*")}
    assert copied == {"nccl_trace_rank_9000": "fresh", "nccl_trace_rank_9002": "default"}
    assert steps["dump of rank 9001"] == "missing"


@pytest.mark.skipif(has_only_other_gpus("AMD"), reason="this node's GPUs are NVIDIA's")
def test_amd_smi_is_read_and_rocm_smi_stands_in_for_it(node):
    def ran():
        return {path.name: path.read_text().strip() for path in node.collect()[0].glob("amd-*")}

    node.tool("rocm-smi", 'echo rocm-smi "$1"')
    assert ran() == {
        "amd-list.txt": "rocm-smi --showbus",
        "amd-metric.txt": "rocm-smi --showtemp",
        "amd-bad-pages.txt": "rocm-smi --showpagesinfo",
    }
    node.tool("amd-smi", 'echo amd-smi "$@"')
    names = ("list", "metric", "bad-pages", "xgmi")
    assert ran() == {f"amd-{name}.txt": f"amd-smi {name}" for name in names}


@pytest.mark.parametrize(
    ("devices", "passed_over"),
    [
        (["0x1002 0x120000", "0x1a03 0x030000"], ["NVIDIA"]),
        (["0x10de 0x030200", "0x1002 0x060400"], ["AMD"]),
        (["0x10de 0x030000", "0x1002 0x038000"], []),
        (["0x1002 0x030000"], []),
        ([], []),
    ],
)
def test_a_vendors_tools_are_passed_over_only_for_the_others_gpus(tmp_path, devices, passed_over):
    for slot, device in enumerate(devices):
        (folder := tmp_path / f"0000:0{slot}:00.0").mkdir()
        for name, value in zip(("vendor", "class"), device.split(), strict=True):
            (folder / name).write_text(f"{value}\n")
    assert [
        name for name in ("NVIDIA", "AMD") if has_only_other_gpus(name, tmp_path)
    ] == passed_over
