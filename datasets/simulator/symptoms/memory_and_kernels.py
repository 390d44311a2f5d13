"""Programs that overfill the GPU, misuse it or crash in native code."""

from ..symptom import ANY, HOST_OR_ALL, Symptom

_OOM = "{oom_error}: CUDA out of memory. Tried to allocate {small}.25 GiB{oom_detail}"
_ILLEGAL_ACCESS = "an illegal memory access was encountered{cuda_advice}"
_NATIVE_STACK = (
    "\n\nCurrent thread 0x00007f{number:010x} (most recent call first):\n"
    '  File "{script}", line {line} in train_step'
)

SYMPTOMS: dict[str, tuple[Symptom, ...]] = {
    "gpu_oom": (
        Symptom(_OOM, scopes=ANY, weight=4),
        Symptom(_OOM, site="backward", scopes=ANY, weight=3),
        Symptom(
            "{cuda_error}: out of memory{cuda_advice}",
            site="first_collective",
            scopes=("rank", "host", "all"),
        ),
        Symptom(
            "RuntimeError: CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling "
            "`cublasCreate(handle)`",
            scopes=ANY,
            also=("cuda_error",),
            weight=0.5,
        ),
        Symptom(
            "RuntimeError: Triton Error [CUDA]: out of memory",
            site="backward",
            scopes=ANY,
            weight=0.5,
        ),
        Symptom(
            warning="include/alloc.h:179 Cuda failure 2 'out of memory'",
            nccl_result=1,
            site="first_collective",
            scopes=HOST_OR_ALL,
        ),
        Symptom(
            warning="include/alloc.h:185 Failed to CUDA calloc 10485760 bytes",
            nccl_result=1,
            site="collective",
            scopes=ANY,
        ),
    ),
    "cuda_error": (
        Symptom(
            "{cuda_error}: " + _ILLEGAL_ACCESS,
            site="backward",
            scopes=("rank", "rank", "few", "all"),
            weight=2,
        ),
        Symptom("CUDA error: " + _ILLEGAL_ACCESS, ending="watchdog", weight=2),
        Symptom(
            "{cuda_error}: device-side assert triggered{cuda_advice}",
            "../aten/src/ATen/native/cuda/Indexing.cu:1289: indexSelectLargeIndex: block: "
            "[{small},0,0], thread: [{local},0,0] Assertion `srcIndex < srcSelectDimSize` "
            "failed.",
            scopes=ANY,
            also=("app_exception",),
            weight=2,
        ),
        Symptom(
            "RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling "
            "`cublasGemmEx( handle, opa, opb, m, n, k)`",
            scopes=ANY,
        ),
        Symptom(
            "RuntimeError: cuDNN error: CUDNN_STATUS_EXECUTION_FAILED", site="backward", scopes=ANY
        ),
        Symptom("{cuda_error}: misaligned address{cuda_advice}", scopes=ANY, weight=0.5),
        Symptom("{cuda_error}: an illegal instruction was encountered{cuda_advice}", weight=0.5),
        Symptom(
            "{cuda_error}: unspecified launch failure{cuda_advice}", also=("gpu_lost",), weight=0.5
        ),
        Symptom(
            "{cuda_error}: no kernel image is available for execution on the device{cuda_advice}",
            site="first_collective",
            scopes=("all",),
            also=("gpu_driver", "launch_config"),
            weight=0.5,
        ),
    ),
    "process_crash": (
        Symptom(ending="signal", signal=11, scopes=("rank", "rank", "rank", "all"), weight=3),
        Symptom(
            printed="Fatal Python error: Segmentation fault" + _NATIVE_STACK,
            ending="signal",
            signal=11,
            scopes=ANY,
            weight=2,
        ),
        Symptom(
            printed=(
                "[{host}:{pid}:0:{pid}] Caught signal 11 (Segmentation fault: address not "
                "mapped to object at address (nil))\n==== backtrace (tid: {pid}) ====\n"
                " 0 0x0000000000042520 __sigaction()  ???:0"
            ),
            ending="signal",
            signal=11,
            scopes=ANY,
        ),
        Symptom(printed="double free or corruption (!prev)", ending="signal", signal=6),
        Symptom(
            printed="free(): invalid pointer\nFatal Python error: Aborted" + _NATIVE_STACK,
            ending="signal",
            signal=6,
        ),
        Symptom(
            "RuntimeError: DataLoader worker (pid {child_pid}) is killed by signal: "
            "Segmentation fault. ",
            "ERROR: Unexpected segmentation fault encountered in worker.",
            site="data",
        ),
        Symptom(ending="signal", signal=6, weight=0.7),
        Symptom(ending="signal", signal=9, also=("host_oom",)),
        Symptom(ending="signal", signal=4, scopes=HOST_OR_ALL, weight=0.3),
        Symptom(ending="signal", signal=8, weight=0.3),
    ),
}
