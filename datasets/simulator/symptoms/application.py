"""Bugs, diverged training and wrong launches."""

from ..symptom import ALL, ANY, HOST_OR_ALL, ZERO_OR_ALL, Symptom, on_nccl

SYMPTOMS: dict[str, tuple[Symptom, ...]] = {
    "app_exception": (
        Symptom("KeyError: 'attention_mask'", site="data", scopes=ANY),
        Symptom("IndexError: list index out of range", site="data", scopes=ANY),
        Symptom("ZeroDivisionError: division by zero", site="loss", scopes=ANY),
        Symptom("AssertionError", scopes=ANY),
        Symptom("StopIteration", site="data", scopes=ANY, weight=0.5),
        Symptom("TypeError: forward() got an unexpected keyword argument 'use_cache'", scopes=ALL),
        Symptom("AttributeError: 'NoneType' object has no attribute 'shape'", scopes=ANY),
        Symptom(
            "RuntimeError: The size of tensor a ({number}) must match the size of tensor b "
            "(2048) at non-singleton dimension 1",
            scopes=ANY,
        ),
        Symptom(
            "RuntimeError: Expected all tensors to be on the same device, but found at least "
            "two devices, cuda:{local} and cpu!",
            scopes=ALL,
        ),
        Symptom(
            "RuntimeError: Expected to have finished reduction in the prior iteration before "
            "starting a new one. This error indicates that your module has parameters that were "
            "not used in producing loss.",
            scopes=ALL,
        ),
        Symptom(
            "ValueError: Caught ValueError in DataLoader worker process {local}.\n"
            "Original Traceback (most recent call last):\n"
            '  File "{script}", line {line}, in __getitem__\n'
            "    return self.decode(self.rows[index])\nValueError: sample {number} has no tokens",
            site="data",
        ),
        Symptom(
            "PIL.UnidentifiedImageError: cannot identify image file '/data/img/{number}.jpg'",
            site="data",
        ),
        Symptom(
            "json.decoder.JSONDecodeError: Unterminated string starting at: line 1 column "
            "{number} (char {number})",
            site="data",
        ),
        Symptom(
            "FileNotFoundError: [Errno 2] No such file or directory: "
            "'/data/index/part-{small}.idx'",
            site="data",
            scopes=ANY,
            also=("storage",),
        ),
        Symptom(
            "ModuleNotFoundError: No module named 'flash_attn'",
            site="import",
            scopes=("all", "all", "host"),
            also=("launch_config",),
        ),
        Symptom(
            "ImportError: /opt/ext/fused_ops.so: undefined symbol: _ZN3c104cuda9SetDeviceEi",
            site="import",
            scopes=ALL,
            also=("launch_config",),
            weight=0.5,
        ),
        Symptom(
            "RuntimeError: Error(s) in loading state_dict for Model:\n"
            '\tMissing key(s) in state_dict: "head.weight". ',
            site="first_collective",
            scopes=ALL,
        ),
        Symptom(
            "wandb.errors.CommError: Run initialization has timed out after 90.0 sec.",
            site="first_collective",
            scopes=("rank_zero",),
            weight=0.5,
        ),
        Symptom(
            "TypeError: Object of type Tensor is not JSON serializable",
            site="checkpoint",
            scopes=ZERO_OR_ALL,
        ),
        Symptom(
            "UnicodeDecodeError: 'utf-8' codec can't decode byte 0x8b in position {number}: "
            "invalid start byte",
            ending="thread",
            site="data",
        ),
    ),
    "numerics": (
        Symptom(
            "FloatingPointError: loss is nan at step {step}", site="loss", scopes=ALL, nan_loss=True
        ),
        Symptom("ValueError: Loss is NaN, stopping training", site="loss", scopes=ANY),
        Symptom(
            "AssertionError: Rank {rank}: found NaN in local forward loss calculation. Device: "
            "{local}, node: {host}",
            site="loss",
            scopes=ANY,
        ),
        Symptom(
            "RuntimeError: Rank {rank}, node {host}, device {local}, iteration {step}: "
            "Unexpected result nan (message='found NaN in local grad norm for bucket #0 in "
            "backward pass before data-parallel communication collective')",
            site="backward",
            scopes=ANY,
        ),
        Symptom(
            "RuntimeError: Function 'LogSoftmaxBackward0' returned nan values in its 0th output.",
            site="backward",
            scopes=ANY,
        ),
        Symptom(
            "RuntimeError: The total norm of order 2.0 for gradients from `parameters` is "
            "non-finite, so it cannot be clipped.",
            site="loss",
            scopes=ALL,
        ),
        Symptom(
            "Exception: Current loss scale already at minimum - cannot decrease scale anymore. "
            "Exiting run.",
            site="loss",
            scopes=ALL,
            nan_loss=True,
        ),
        Symptom(ending="finish", scopes=ALL, nan_loss=True),
    ),
    "launch_config": (
        Symptom(
            "{cuda_error}: invalid device ordinal{cuda_advice}",
            site="import",
            scopes=HOST_OR_ALL,
            weight=2,
        ),
        Symptom(
            warning=(
                "init.cc:871 Duplicate GPU detected : rank {rank} and rank {other_rank} both on "
                "CUDA device 18000"
            ),
            nccl_result=5,
            site="first_collective",
            scopes=ALL,
            when=on_nccl,
            weight=2,
        ),
        Symptom(
            warning=(
                "init.cc:765 Mismatched NCCL version detected : rank 0 version 22703 rank "
                "{last_rank} version 22602"
            ),
            nccl_result=5,
            site="first_collective",
            scopes=ALL,
            when=lambda job: on_nccl(job) and job.multi_host and job.nccl >= (2, 23),
        ),
        Symptom(
            "ValueError: Error initializing torch.distributed using env:// rendezvous: "
            "environment variable MASTER_ADDR expected, but not set",
            site="rendezvous",
            scopes=ALL,
        ),
        Symptom(
            "KeyError: 'LOCAL_RANK'", site="import", scopes=ALL, also=("app_exception",), weight=0.5
        ),
        Symptom(
            "AssertionError: world size ({size}) is not divisible by tensor parallel size (7) "
            "times pipeline parallel size (5)",
            site="import",
            scopes=ALL,
            also=("app_exception",),
        ),
        Symptom(
            "AssertionError: Check batch related parameters. train_batch_size is not equal to "
            "micro_batch_per_gpu * gradient_acc_step * world_size 250 != 4 * 8 * {size}",
            site="first_collective",
            scopes=ALL,
            also=("app_exception",),
        ),
        Symptom(
            "torch.distributed.DistStoreError: Timed out after 901 seconds waiting for clients. "
            "{size}/{twice_size} clients joined.",
            site="rendezvous",
            scopes=ALL,
            also=("net_setup",),
        ),
        Symptom(
            printed=(
                "usage: {script} [-h] --config CONFIG\n"
                "{script}: error: unrecognized arguments: --local-rank={local}"
            ),
            site="import",
            scopes=ALL,
            also=("app_exception",),
        ),
    ),
}
