"""Hosts that die, run out of memory or lose their storage."""

from ..symptom import ALL, ANY, HOST, HOST_OR_ALL, ONE_OR_HOST, ZERO_OR_ALL, Symptom, on_nccl

SYMPTOMS: dict[str, tuple[Symptom, ...]] = {
    "node_down": (
        Symptom(ending="vanish", scopes=HOST, notice="node_failure", weight=3),
        Symptom(ending="vanish", scopes=HOST),
    ),
    "host_oom": (
        Symptom(
            ending="signal",
            signal=9,
            notice="oom",
            when=lambda job: job.scheduler == "slurm",
            weight=4,
        ),
        Symptom(ending="signal", signal=9, also=("process_crash",), weight=1.5),
        Symptom(
            "RuntimeError: DataLoader worker (pid {child_pid}) is killed by signal: Killed. ",
            site="data",
            notice="oom",
            scopes=("rank", "few"),
            also=("process_crash",),
            weight=2,
        ),
        Symptom("OSError: [Errno 12] Cannot allocate memory", site="data", scopes=ONE_OR_HOST),
        Symptom("MemoryError", site="checkpoint", scopes=("rank_zero", "rank"), weight=0.5),
        Symptom(
            "RuntimeError: [enforce fail at alloc_cpu.cpp:117] err == 0. DefaultCPUAllocator: "
            "can't allocate memory: you tried to allocate {big} bytes. Error code 12 (Cannot "
            "allocate memory)",
            site="checkpoint",
            scopes=ANY,
        ),
        Symptom(
            "numpy.core._exceptions._ArrayMemoryError: Unable to allocate {small}.4 GiB for an "
            "array with shape ({big},) and data type int64",
            site="data",
            scopes=ANY,
            weight=0.5,
        ),
        Symptom(
            printed=(
                "terminate called after throwing an instance of 'std::bad_alloc'\n"
                "  what():  std::bad_alloc"
            ),
            ending="signal",
            signal=6,
            also=("process_crash",),
            weight=0.5,
        ),
    ),
    "storage": (
        Symptom(
            "OSError: [Errno 28] No space left on device",
            site="checkpoint",
            scopes=("rank", "rank_zero", "host", "all"),
            weight=2,
        ),
        Symptom(
            "OSError: [Errno 122] Disk quota exceeded: '/scratch/ckpt/step_{step}/shard_{rank}.pt'",
            site="checkpoint",
            scopes=ZERO_OR_ALL,
        ),
        Symptom(
            "RuntimeError: [enforce fail at inline_container.cc:778] . PytorchStreamWriter "
            "failed writing file data/{small}: file write failed",
            site="checkpoint",
            scopes=ZERO_OR_ALL,
        ),
        Symptom("OSError: [Errno 116] Stale file handle", site="data", scopes=ONE_OR_HOST),
        Symptom(
            "OSError: [Errno 5] Input/output error: '/data/shards/{number}.tar'",
            site="data",
            scopes=ANY,
        ),
        Symptom(
            "BrokenPipeError: [Errno 108] Cannot send after transport endpoint shutdown",
            site="data",
            scopes=HOST,
            weight=0.4,
        ),
        Symptom(
            "OSError: [Errno 30] Read-only file system: '/local/cache/{number}.lock'",
            site="data",
            scopes=HOST,
            weight=0.5,
        ),
        Symptom(
            "RuntimeError: DataLoader worker (pid {child_pid}) is killed by signal: Bus error. "
            "It is possible that dataloader's workers are out of shared memory. Please try to "
            "raise your shared memory limit.",
            "ERROR: Unexpected bus error encountered in worker. This might be caused by "
            "insufficient shared memory (shm).",
            site="data",
            scopes=ANY,
        ),
        Symptom(
            warning=(
                "misc/shmutils.cc:72 Error: failed to extend /dev/shm/nccl-Xq{number} to "
                "9637892 bytes"
            ),
            nccl_result=2,
            site="first_collective",
            scopes=HOST_OR_ALL,
            when=on_nccl,
        ),
        Symptom(
            "safetensors_rust.SafetensorError: Error while serializing: IoError(Os {{ code: 28, "
            'kind: StorageFull, message: "No space left on device" }})',
            site="checkpoint",
            scopes=("rank_zero",),
            weight=0.5,
        ),
        Symptom(
            "OSError: [Errno 28] No space left on device",
            ending="thread",
            site="checkpoint",
            weight=0.5,
        ),
        Symptom(ending="signal", signal=7, scopes=ALL, also=("process_crash",), weight=0.3),
    ),
}
