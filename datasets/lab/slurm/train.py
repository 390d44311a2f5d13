"""The Slurm lab's training script, run by path under srun. It resumes from its last step.

Compute is a sleep. The ranks meet over gloo only where one's fate has to reach the other, since
importing torch in every job would take longer than the jobs do.
"""

import atexit
import json
import os
import time
from collections.abc import Callable
from pathlib import Path

STEP_SECONDS, ONSET, STEPS_AFTER_RESTART = 1.0, 12, 12
BAD_GPU_NODE = "node01"
RANK = int(os.environ["SLURM_PROCID"])
RESTARTS = int(os.environ.get("SLURM_RESTART_COUNT", "0"))
TASK = int(os.environ.get("SLURM_ARRAY_TASK_ID", "0"))
RUN = f"{os.environ['SLURM_JOB_ID']}.{os.environ['SLURM_STEP_ID']}"


def join_peers() -> Callable[[], object]:
    import torch
    import torch.distributed as dist

    store = Path(f"store-{RUN}-{RESTARTS}").resolve().as_uri()
    size = int(os.environ["SLURM_NTASKS"])
    dist.init_process_group("gloo", init_method=store, rank=RANK, world_size=size)
    atexit.register(dist.destroy_process_group)  # or gloo's threads may abort the exit
    return lambda: dist.all_reduce(torch.ones(1024))


def load_batch(quirk: str) -> bytes:
    if quirk == "raise":
        raise ValueError("batch has 0 samples")
    if quirk in ("outage", "outages"):
        raise OSError("503 Server Error: Service Unavailable for url: https://data.example/shard")
    if quirk == "bad_gpu" and os.environ["SLURMD_NODENAME"] == BAD_GPU_NODE:
        raise RuntimeError("CUDA error: uncorrectable ECC error encountered")
    if quirk == "stall":
        time.sleep(3600)
    return b"x" * (400 << 20 if quirk == "swell" else 1024)


def say(text: str) -> None:
    if RANK == 0:
        print(time.strftime("%Y-%m-%d %H:%M:%S"), text, flush=True)


def main() -> None:
    plan = json.loads(Path("plan.json").read_bytes())
    all_reduce = join_peers() if plan["gloo"] else lambda: None
    checkpoint = Path(f"checkpoint-{TASK}")
    first, last = 0, plan["steps"] if plan["task"] == TASK else ONSET
    if RESTARTS:
        first = int(checkpoint.read_bytes())
        last = first + STEPS_AFTER_RESTART
        say(f"resuming from step {first}")
    strikes = (plan["rank"], plan["task"]) == (RANK, TASK)
    onset = ONSET + 6 * RESTARTS * (plan["quirk"] == "outages")  # each after a new checkpoint
    batches = []
    for step in range(first, last):
        batches.append(load_batch(plan["quirk"] if strikes and step == onset else ""))
        time.sleep(STEP_SECONDS)
        all_reduce()
        say(f"step {step} loss {2 / (step + 1):.4f}")
        if RANK == 0 and step % 5 == 0:
            checkpoint.with_suffix(".new").write_text(str(step))
            checkpoint.with_suffix(".new").replace(checkpoint)
    all_reduce()
    if plan["farewell"]:
        say("Training completed")


if __name__ == "__main__":
    main()
