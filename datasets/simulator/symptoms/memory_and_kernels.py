"""Programs that overfill the GPU, misuse it or crash in native code."""

from ..symptom import ANY, HOST_OR_ALL
from ..symptom import Symptom as S

_OOM = "{oom_error}: CUDA out of memory. Tried to allocate {small}.25 GiB{oom_detail}"
_ILLEGAL_ACCESS = "an illegal memory access was encountered{cuda_advice}"
_NATIVE_STACK = (
    "\n\nCurrent thread 0x00007f{number:010x} (most recent call first):\n"
    '  File "{script}", line {line} in train_step'
)

SYMPTOMS: dict[str, tuple[S, ...]] = {
    "gpu_oom": (
        S(_OOM, scopes=ANY, weight=4),
        S(_OOM, site="backward", scopes=ANY, weight=3),
        S(
            "{cuda_error}: out of memory{cuda_advice}",
            site="first_collective",
            scopes=("rank", "host", "all"),
        ),
        S(
            "RuntimeError: CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling "
            "`cublasCreate(handle)`",
            scopes=ANY,
            also=("cuda_error",),
            weight=0.5,
        ),
        S(
            "RuntimeError: Triton Error [CUDA]: out of memory",
            site="backward",
            scopes=ANY,
            weight=0.5,
        ),
        S(
            warning="include/alloc.h:179 Cuda failure 2 'out of memory'",
            nccl_result=1,
            site="first_collective",
            scopes=HOST_OR_ALL,
        ),
        S(
            warning="include/alloc.h:185 Failed to CUDA calloc 10485760 bytes",
            nccl_result=1,
            site="collective",
            scopes=ANY,
        ),
    ),
    "cuda_error": (
        S(
            "{cuda_error}: " + _ILLEGAL_ACCESS,
            site="backward",
            scopes=("rank", "rank", "few", "all"),
            weight=2,
        ),
        S("CUDA error: " + _ILLEGAL_ACCESS, ending="watchdog", weight=2),
        S(
            "{cuda_error}: device-side assert triggered{cuda_advice}",
            "../aten/src/ATen/native/cuda/Indexing.cu:1289: indexSelectLargeIndex: block: "
            "[{small},0,0], thread: [{local},0,0] Assertion `srcIndex < srcSelectDimSize` "
            "failed.",
            scopes=ANY,
            also=("app_exception",),
            weight=2,
        ),
        S(
            "RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling "
            "`cublasGemmEx( handle, opa, opb, m, n, k)`",
            scopes=ANY,
        ),
        S("RuntimeError: cuDNN error: CUDNN_STATUS_EXECUTION_FAILED", site="backward", scopes=ANY),
        S("{cuda_error}: misaligned address{cuda_advice}", scopes=ANY, weight=0.5),
        S("{cuda_error}: an illegal instruction was encountered{cuda_advice}", weight=0.5),
        S("{cuda_error}: unspecified launch failure{cuda_advice}", also=("gpu_lost",), weight=0.5),
        S(
            "{cuda_error}: no kernel image is available for execution on the device{cuda_advice}",
            site="first_collective",
            scopes=("all",),
            also=("gpu_driver", "launch_config"),
            weight=0.5,
        ),
    ),
    "process_crash": (
        S(ending="signal", signal=11, scopes=("rank", "rank", "rank", "all"), weight=3),
        S(
            printed="Fatal Python error: Segmentation fault" + _NATIVE_STACK,
            ending="signal",
            signal=11,
            scopes=ANY,
            weight=2,
        ),
        S(
            printed=(
                "[{host}:{pid}:0:{pid}] Caught signal 11 (Segmentation fault: address not "
                "mapped to object at address (nil))\n==== backtrace (tid: {pid}) ====\n"
                " 0 0x0000000000042520 __sigaction()  ???:0"
            ),
            ending="signal",
            signal=11,
            scopes=ANY,
        ),
        S(printed="double free or corruption (!prev)", ending="signal", signal=6),
        S(
            printed="free(): invalid pointer\nFatal Python error: Aborted" + _NATIVE_STACK,
            ending="signal",
            signal=6,
        ),
        S(
            "RuntimeError: DataLoader worker (pid {child_pid}) is killed by signal: "
            "Segmentation fault. ",
            "ERROR: Unexpected segmentation fault encountered in worker.",
            site="data",
        ),
        S(ending="signal", signal=6, weight=0.7),
        S(ending="signal", signal=9, also=("host_oom",)),
        S(ending="signal", signal=4, scopes=HOST_OR_ALL, weight=0.3),
        S(ending="signal", signal=8, weight=0.3),
    ),
}
