"""What kubectl's prefix says about where a line was written."""

from logs import ECC, OOM_RUN, PEER_CLOSED, answer, run, summary, traceback

LAUNCHER = "[pod/job-launcher/mpi] "


def accused(verdict):
    return verdict.suspects[0].rank, verdict.suspects[0].host


def test_a_launchers_pod_is_not_the_host_of_the_ranks_that_it_relays(tmp_path):
    lines = [LAUNCHER + line for line in OOM_RUN] + ["[pod/node1/sshd] Server listening"] * 2
    verdict = run(tmp_path / "pod", lines)
    assert accused(verdict) == accused(run(tmp_path / "plain", OOM_RUN))
    assert verdict.job.hosts == ["node0", "node1"]


def test_host_labels_count_under_a_pods_prefix(tmp_path):
    lines = [
        *(f"{LAUNCHER}gpu-1: {line}" for line in traceback(ECC, 5)),
        *(f"{LAUNCHER}gpu-0: {line}" for line in traceback(PEER_CLOSED, 0)),
    ]
    assert accused(run(tmp_path, lines)) == (5, "gpu-1")


def test_a_lone_pod_yields_to_the_host_that_its_lines_name(tmp_path):
    lines = [LAUNCHER + line for line in (*traceback(ECC, 1), *summary(1, 1))]
    assert accused(run(tmp_path, lines)) == (1, "node0")


def test_workers_pods_are_their_hosts_whatever_their_lines_begin_with(tmp_path):
    lines = [
        *(f"[pod/job-worker-{n % 2}/main] epoch-1: loading" for n in range(8)),
        *(f"[pod/job-worker-1/main] {line}" for line in traceback(ECC, 5)),
    ]
    verdict = run(tmp_path, lines)
    assert (answer(verdict), accused(verdict)) == (("gpu_memory", "rank", 5), (5, "job-worker-1"))
    assert verdict.job.hosts == ["job-worker-0", "job-worker-1"]
