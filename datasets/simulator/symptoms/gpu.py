"""Broken GPUs and drivers."""

from ..symptom import ALL, HOST, HOST_OR_ALL, ONE_OR_HOST, Symptom
from .masked import MASKED

_ECC = "uncorrectable ECC error encountered"
_NVLINK = "uncorrectable NVLink error detected during the execution"
_PEER_MEMORY = "Invalid access of peer GPU memory over nvlink or a hardware error"
_NO_HANDLE = "Unable to determine the device handle for GPU{local}: {bus}: "

SYMPTOMS: dict[str, tuple[Symptom, ...]] = {
    "gpu_lost": (
        Symptom(
            "{cuda_error}: unspecified launch failure{cuda_advice}",
            also=("cuda_error",),
            looks_like="cuda_error",
            weight=0.5,
        ),
        Symptom(
            "{cuda_error}: unknown error{cuda_advice}",
            site="backward",
            also=("cuda_error", "gpu_driver"),
        ),
        Symptom(
            "CUDA error: unspecified launch failure{cuda_advice}",
            _NO_HANDLE + "Unknown Error",
            ending="watchdog",
        ),
        Symptom(
            "{cuda_error}: unspecified launch failure{cuda_advice}",
            _NO_HANDLE + "GPU is lost.  Reboot the system to recover this GPU",
        ),
        Symptom("pynvml.NVMLError_GpuIsLost: GPU is lost", site="loss"),
        Symptom(
            warning=(
                "misc/nvmlwrap.cc:143 nvmlDeviceGetHandleByIndex({local}) failed: Unknown Error"
            ),
            nccl_result=2,
            site="first_collective",
            scopes=HOST,
            also=("gpu_driver",),
        ),
        Symptom(printed=_NO_HANDLE + "Unknown Error", ending="stall", signal=9),
        Symptom(ending="stall", signal=9, weight=0.3),
    ),
    "gpu_memory": (
        Symptom("{cuda_error}: " + _ECC + "{cuda_advice}", weight=2),
        Symptom("{cuda_error}: " + _ECC + "{cuda_advice}", site="first_collective"),
        Symptom("CUDA error: " + _ECC + "{cuda_advice}", ending="watchdog", weight=2),
        Symptom(
            warning="enqueue.cc:1451 Cuda failure '" + _ECC + "'", nccl_result=1, site="collective"
        ),
        Symptom("RuntimeError: Triton Error [CUDA]: " + _ECC, site="backward"),
        Symptom(
            printed=(
                "terminate called after throwing an instance of 'c10::Error'\n"
                "  what():  CUDA error: "
            )
            + _ECC
            + "{cuda_advice}",
            ending="signal",
            signal=6,
        ),
    ),
    "gpu_nvlink": (
        Symptom("{cuda_error}: " + _NVLINK + "{cuda_advice}", site="backward", scopes=ONE_OR_HOST),
        Symptom("CUDA error: " + _NVLINK + "{cuda_advice}", ending="watchdog", scopes=ONE_OR_HOST),
        Symptom(
            "CUDA error: " + _PEER_MEMORY + "{cuda_advice}", ending="watchdog", scopes=ONE_OR_HOST
        ),
        Symptom("{cuda_error}: " + _PEER_MEMORY + "{cuda_advice}", scopes=ONE_OR_HOST),
        Symptom(
            warning="misc/strongstream.cc:395 Cuda failure '" + _NVLINK + "'",
            nccl_result=1,
            site="collective",
        ),
        Symptom(
            warning=(
                "transport/nvls.cc:284 Failed to bind NVLink SHARP (NVLS) Multicast memory of "
                "size 2097152 : CUDA error 1 'invalid argument'."
            ),
            nccl_result=1,
            site="first_collective",
            scopes=HOST,
            also=("gpu_driver",),
            weight=0.5,
        ),
    ),
    "gpu_pcie": MASKED["gpu_pcie"],
    "gpu_throttle": (
        Symptom(ending="finish", scopes=ALL, looks_like="none", also=("slow_compute",), weight=2),
        Symptom(ending="vanish", scopes=ALL),
    ),
    "gpu_driver": (
        Symptom(
            "RuntimeError: Unexpected error from cudaGetDeviceCount(). Did you run some cuda "
            "functions before calling NumCudaDevices() that might have already set an error? "
            "Error 802: system not yet initialized",
            site="import",
            scopes=HOST,
        ),
        Symptom(
            "RuntimeError: Unexpected error from cudaGetDeviceCount(). Did you run some cuda "
            "functions before calling NumCudaDevices() that might have already set an error? "
            "Error 803: system has unsupported display driver / cuda driver combination",
            site="import",
            scopes=HOST_OR_ALL,
        ),
        Symptom(
            "RuntimeError: The NVIDIA driver on your system is too old (found version 11040). "
            "Please update your GPU driver by downloading and installing a new version.",
            site="import",
            scopes=HOST_OR_ALL,
        ),
        Symptom(
            "RuntimeError: No CUDA GPUs are available",
            "Failed to initialize NVML: Driver/library version mismatch",
            site="import",
            scopes=HOST,
        ),
        Symptom(
            "RuntimeError: CUDA driver initialization failed, you might not have a CUDA gpu.",
            site="import",
            scopes=HOST,
        ),
        Symptom(
            "RuntimeError: CUDA unknown error - this may be due to an incorrectly set up "
            "environment, e.g. changing env variable CUDA_VISIBLE_DEVICES after program start. "
            "Setting the available devices to be zero.",
            site="import",
            scopes=HOST,
            also=("gpu_lost",),
        ),
        Symptom(
            "{cuda_error}: CUDA-capable device(s) is/are busy or unavailable{cuda_advice}",
            site="import",
            also=("launch_config",),
        ),
        Symptom(
            warning="misc/nvmlwrap.cc:106 nvmlInit_v2() failed: Driver/library version mismatch",
            nccl_result=2,
            site="first_collective",
            scopes=HOST,
        ),
        Symptom(
            warning=(
                "init.cc:1832 Cuda failure 'CUDA driver version is insufficient for CUDA "
                "runtime version'"
            ),
            nccl_result=1,
            site="first_collective",
            scopes=HOST_OR_ALL,
        ),
    ),
}
