"""Faults that a job log shows only as a hang or a launch failure; the node knows better."""

from ..symptom import HOST, Symptom

_HANG = Symptom(ending="stall", signal=9)
_LAUNCH_FAILURE = Symptom(
    "{cuda_error}: unspecified launch failure{cuda_advice}", looks_like="cuda_error"
)

MASKED: dict[str, tuple[Symptom, ...]] = {
    "gpu_lost": (_HANG, _LAUNCH_FAILURE),
    "gpu_memory": (_HANG, _LAUNCH_FAILURE),
    "gpu_nvlink": (_HANG, _LAUNCH_FAILURE, Symptom(ending="stall", scopes=HOST)),
    "gpu_pcie": (_HANG, _LAUNCH_FAILURE),
    "gpu_driver": (_HANG,),
    "net_link": (Symptom(ending="stall", scopes=HOST),),
    "net_setup": (Symptom(ending="stall", site="first_collective", scopes=HOST),),
    "storage": (Symptom(ending="stall", site="data", scopes=HOST),),
}
