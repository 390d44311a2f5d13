from random import Random

import pytest
from logs import init, nccl, steps, timeouts, write

from gpu_forensics.training import retraining
from gpu_forensics.training.labelling import Answer, Labeller


def coolant_run(folder, seed):
    """All ranks time out alike. The only sign of the culprit is a line that no signature knows."""
    rng = Random(seed)
    size = rng.choice([4, 8, 16])
    culprit = rng.randrange(size)
    chatter = [f"[rank{r}]: shard {rng.randrange(99)} prefetched from cache" for r in range(size)]
    chatter.append(f"[rank{rng.randrange(size)}]: rotating the local profile directory")
    sign = f"[rank{culprit}]: loopd: coolant flow {rng.randrange(40)} ml/s under threshold on plate {rng.randrange(4)}"
    lines = [*init(size), *steps(rng.randrange(5, 30)), *chatter, sign, *timeouts(range(size))]
    return write(folder, {"job.log": [*lines, nccl(0, f"NCCL INFO run {seed}")]}), culprit


@pytest.fixture(name="coolant_run", scope="session")
def _coolant_run():
    return coolant_run


@pytest.fixture(scope="session")
def taught(tmp_path_factory):
    """The folder of a model taught from 15 incidents whose logs were then deleted, and its report."""
    root = tmp_path_factory.mktemp("site")
    labeller = Labeller(root / "incidents", ["coolant_leak"])
    for seed in range(15):
        run, culprit = coolant_run(root / f"run{seed}", seed)
        labeller.record(str(run), Answer("coolant_leak", [culprit]))
        (run / "job.log").unlink()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(retraining, "SIMULATED_CHECKS", 56)
        return root / "model", retraining.train(root / "incidents", root / "model")
