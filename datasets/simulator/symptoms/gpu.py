"""Broken GPUs and drivers."""

from ..symptom import HOST, HOST_OR_ALL, ONE_OR_HOST
from ..symptom import Symptom as S

_ECC = "uncorrectable ECC error encountered"
_NVLINK = "uncorrectable NVLink error detected during the execution"
_PEER_MEMORY = "Invalid access of peer GPU memory over nvlink or a hardware error"
_NO_HANDLE = "Unable to determine the device handle for GPU{local}: {bus}: "

SYMPTOMS: dict[str, tuple[S, ...]] = {
    "gpu_lost": (
        S(
            "{cuda_error}: unspecified launch failure{cuda_advice}",
            also=("cuda_error",),
            looks_like="cuda_error",
            weight=0.5,
        ),
        S(
            "{cuda_error}: unknown error{cuda_advice}",
            site="backward",
            also=("cuda_error", "gpu_driver"),
        ),
        S(
            "CUDA error: unspecified launch failure{cuda_advice}",
            _NO_HANDLE + "Unknown Error",
            ending="watchdog",
        ),
        S(
            "{cuda_error}: unspecified launch failure{cuda_advice}",
            _NO_HANDLE + "GPU is lost.  Reboot the system to recover this GPU",
        ),
        S("pynvml.NVMLError_GpuIsLost: GPU is lost", site="loss"),
        S(
            warning=(
                "misc/nvmlwrap.cc:143 nvmlDeviceGetHandleByIndex({local}) failed: Unknown Error"
            ),
            nccl_result=2,
            site="first_collective",
            scopes=HOST,
            also=("gpu_driver",),
        ),
        S(printed=_NO_HANDLE + "Unknown Error", ending="stall", signal=9),
        S(ending="stall", signal=9, weight=0.3),
    ),
    "gpu_memory": (
        S("{cuda_error}: " + _ECC + "{cuda_advice}", weight=2),
        S("{cuda_error}: " + _ECC + "{cuda_advice}", site="first_collective"),
        S("CUDA error: " + _ECC + "{cuda_advice}", ending="watchdog", weight=2),
        S(warning="enqueue.cc:1451 Cuda failure '" + _ECC + "'", nccl_result=1, site="collective"),
        S("RuntimeError: Triton Error [CUDA]: " + _ECC, site="backward"),
        S(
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
        S("{cuda_error}: " + _NVLINK + "{cuda_advice}", site="backward", scopes=ONE_OR_HOST),
        S("CUDA error: " + _NVLINK + "{cuda_advice}", ending="watchdog", scopes=ONE_OR_HOST),
        S("CUDA error: " + _PEER_MEMORY + "{cuda_advice}", ending="watchdog", scopes=ONE_OR_HOST),
        S("{cuda_error}: " + _PEER_MEMORY + "{cuda_advice}", scopes=ONE_OR_HOST),
        S(
            warning="misc/strongstream.cc:395 Cuda failure '" + _NVLINK + "'",
            nccl_result=1,
            site="collective",
        ),
        S(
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
    "gpu_driver": (
        S(
            "RuntimeError: Unexpected error from cudaGetDeviceCount(). Did you run some cuda "
            "functions before calling NumCudaDevices() that might have already set an error? "
            "Error 802: system not yet initialized",
            site="import",
            scopes=HOST,
        ),
        S(
            "RuntimeError: Unexpected error from cudaGetDeviceCount(). Did you run some cuda "
            "functions before calling NumCudaDevices() that might have already set an error? "
            "Error 803: system has unsupported display driver / cuda driver combination",
            site="import",
            scopes=HOST_OR_ALL,
        ),
        S(
            "RuntimeError: The NVIDIA driver on your system is too old (found version 11040). "
            "Please update your GPU driver by downloading and installing a new version.",
            site="import",
            scopes=HOST_OR_ALL,
        ),
        S(
            "RuntimeError: No CUDA GPUs are available",
            "Failed to initialize NVML: Driver/library version mismatch",
            site="import",
            scopes=HOST,
        ),
        S(
            "RuntimeError: CUDA driver initialization failed, you might not have a CUDA gpu.",
            site="import",
            scopes=HOST,
        ),
        S(
            "RuntimeError: CUDA unknown error - this may be due to an incorrectly set up "
            "environment, e.g. changing env variable CUDA_VISIBLE_DEVICES after program start. "
            "Setting the available devices to be zero.",
            site="import",
            scopes=HOST,
            also=("gpu_lost",),
        ),
        S(
            "{cuda_error}: CUDA-capable device(s) is/are busy or unavailable{cuda_advice}",
            site="import",
            also=("launch_config",),
        ),
        S(
            warning="misc/nvmlwrap.cc:106 nvmlInit_v2() failed: Driver/library version mismatch",
            nccl_result=2,
            site="first_collective",
            scopes=HOST,
        ),
        S(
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
