"""The lab's training script, run by path under torchrun and the probe.

Compute is a sleep, so that four ranks keep time on two cores. Tensors and traffic are real.
"""

import json
import os
import time
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

import probe_lite

WIDTH, BATCH = 512, 32  # 1 MiB of gradients and 64 KiB of activations
COMPUTE = 0.1
WARM_UP = {0: 0.8, 1: 0.3, 2: 0.1}
CHECKPOINT_STEP, CHECKPOINT_SECONDS = 20, 1.0


class Job:
    def __init__(self, plan: dict[str, Any]) -> None:
        self.plan, self.rank, self.step = plan, dist.get_rank(), 0
        self.layer = torch.nn.Linear(WIDTH, WIDTH, bias=False)
        self.groups: list[Any] = [dist.group.WORLD]

    def strikes(self, quirk: str) -> bool:
        plan = self.plan
        return (plan["quirk"], plan["culprit"], plan["onset"]) == (quirk, self.rank, self.step)

    def load_batch(self) -> torch.Tensor:
        if self.strikes("stall"):
            time.sleep(10 * self.plan["timeout"])
        return torch.randn(BATCH, WIDTH)

    def compute_forward(self) -> None:
        seconds = COMPUTE / 2
        if self.plan["quirk"] == "pauses":
            seconds += WARM_UP.get(self.step, 0)
        if self.rank == self.plan["culprit"] and self.step in self.plan["late_steps"]:
            seconds += self.plan["delay"]
        time.sleep(seconds)

    def gradients(self, batch: torch.Tensor) -> torch.Tensor:
        """Leave the averaged gradients on the layer, and return the loss."""
        raise NotImplementedError

    def save_checkpoint(self) -> None:
        if self.rank == 0:
            print("saving checkpoint", flush=True)
            time.sleep(CHECKPOINT_SECONDS)
        dist.barrier()

    def train(self) -> None:
        for step in range(self.plan["steps"]):
            self.step = step
            if self.step == len(WARM_UP):  # start-up on a busy machine needs the long timeout
                for group in self.groups:
                    group.set_timeout(timedelta(seconds=self.plan["timeout"]))
            began = time.monotonic()
            loss = self.gradients(self.load_batch())
            assert self.layer.weight.grad is not None
            self.layer.weight.data -= 0.01 * self.layer.weight.grad
            self.layer.zero_grad()
            if self.plan["quirk"] == "pauses" and self.step == CHECKPOINT_STEP:
                self.save_checkpoint()
            probe_lite.step()
            if self.rank == 0:
                took = time.monotonic() - began
                print(f"step {self.step} loss {loss.item():.4f} time {took:.3f}s", flush=True)


class DataParallel(Job):
    def __init__(self, plan: dict[str, Any]) -> None:
        super().__init__(plan)
        self.model = DistributedDataParallel(self.layer)

    def gradients(self, batch: torch.Tensor) -> torch.Tensor:
        self.compute_forward()
        loss: torch.Tensor = self.model(batch).square().mean()
        time.sleep(COMPUTE / 2)
        if self.strikes("other_op"):
            losses = [torch.zeros(1) for _ in range(dist.get_world_size())]
            dist.all_gather(losses, loss.detach().reshape(1))
        torch.autograd.backward(loss)
        return loss


class Hybrid(Job):
    """Tensor-parallel pairs (0 1) and (2 3); data-parallel groups (0 2) and (1 3)."""

    def __init__(self, plan: dict[str, Any]) -> None:
        super().__init__(plan)
        pairs = [dist.new_group(ranks, group_desc="tp") for ranks in ([0, 1], [2, 3])]
        replicas = [dist.new_group(ranks, group_desc="dp") for ranks in ([0, 2], [1, 3])]
        self.tp, self.dp = pairs[self.rank // 2], replicas[self.rank % 2]
        self.groups += [self.tp, self.dp]

    def gradients(self, batch: torch.Tensor) -> torch.Tensor:
        self.compute_forward()
        partial = self.layer(batch.requires_grad_())
        output = partial.detach().clone()
        dist.all_reduce(output, group=self.tp)
        time.sleep(COMPUTE / 2)
        partial.backward(2 * output / output.numel())
        dist.all_reduce(batch.grad, group=self.tp)
        gradient = self.layer.weight.grad
        assert gradient is not None
        dist.all_reduce(gradient.div_(2), group=self.dp)
        # The mismatch is in the world group, because a pair has no minority.
        norms = gradient.norm().repeat(1024 if self.strikes("other_size") else 16)
        dist.all_reduce(norms)
        return self.report_loss(output.square().mean().reshape(1))

    def report_loss(self, loss: torch.Tensor) -> torch.Tensor:
        if self.rank >= 2:
            dist.send(loss, self.rank - 2)
            return loss
        theirs = torch.zeros(1)
        dist.recv(theirs, self.rank + 2)
        return (loss + theirs) / 2


def main() -> None:
    # Not an argument: a recorded command line would give the answer away.
    plan = json.loads(os.environ["LAB_PLAN"])
    torch.manual_seed(plan["seed"])
    dist.init_process_group("gloo", timeout=timedelta(seconds=120))
    job = (DataParallel if plan["layout"] == "ddp" else Hybrid)(plan)
    job.train()
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
