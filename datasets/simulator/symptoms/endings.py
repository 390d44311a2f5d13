"""Runs with no error of their own: they hang, are stopped, finish or trail off."""

from ..job import Job
from ..symptom import ALL, HOST, Symptom, on_gloo, on_nccl

_HANGS = ("hang_not_entered", "hang_in_transfer", "hang_inconsistent")


def _scheduled(job: Job) -> bool:
    return bool(job.scheduler)


def _interactive(job: Job) -> bool:
    return not job.scheduler and not job.in_containers


_STALL_UNTIL_TIME_LIMIT = Symptom(
    ending="stall", spread="silent", notice="time_limit", also=_HANGS, when=_scheduled, weight=1.5
)

SYMPTOMS: dict[str, tuple[Symptom, ...]] = {
    "hang_not_entered": (
        Symptom(ending="stall", scopes=("rank", "rank", "rank", "few", "host"), weight=7),
        Symptom(ending="stall", site="checkpoint", scopes=("rank_zero",), weight=2),
        Symptom(ending="stall", spread="barrier", when=lambda job: job.size > 2, weight=0.7),
        Symptom(ending="stall", site="first_collective", weight=0.4),
        _STALL_UNTIL_TIME_LIMIT,
    ),
    "hang_inconsistent": (
        Symptom(ending="wait", spread="other_operation", when=on_nccl, weight=3),
        Symptom(ending="wait", spread="other_size", when=on_nccl, weight=3),
        Symptom(ending="wait", spread="checked_mismatch"),
        Symptom(
            printed=(
                "terminate called after throwing an instance of 'gloo::EnforceNotMet'\n"
                "  what():  [enforce fail at "
                "../third_party/gloo/gloo/transport/tcp/pair.cc:446] op.preamble.length <= "
                "op.nbytes. {big} vs 4096"
            ),
            ending="signal",
            signal=6,
            when=on_gloo,
        ),
    ),
    "hang_in_transfer": (
        Symptom(ending="wait", weight=6),
        Symptom(ending="wait", spread="left_behind", when=on_nccl, weight=2),
        _STALL_UNTIL_TIME_LIMIT,
    ),
    "preempted": (
        Symptom(ending="stall", scopes=ALL, notice="preempted", weight=2),
        Symptom(
            printed="Received SIGTERM: preemption notice, saving a checkpoint at step {step}",
            ending="stall",
            scopes=ALL,
            notice="preempted",
        ),
    ),
    "time_limit": (
        Symptom(ending="stall", scopes=ALL, notice="time_limit", weight=6),
        Symptom(
            ending="finish",
            scopes=ALL,
            notice="time_limit",
            also=("none",),
            when=_scheduled,
            weight=0.5,
        ),
    ),
    "cancelled": (
        Symptom(ending="stall", scopes=ALL, notice="cancelled", weight=2),
        Symptom(
            "KeyboardInterrupt",
            ending="stall",
            signal=2,
            site="backward",
            scopes=ALL,
            notice="cancelled",
            when=_interactive,
        ),
        Symptom(ending="stall", signal=1, scopes=ALL, notice="cancelled", when=_interactive),
    ),
    "none": (Symptom(ending="finish", scopes=ALL),),
    "unknown": (
        Symptom(ending="vanish", scopes=ALL),
        Symptom(ending="vanish", site="first_collective", scopes=ALL, weight=0.3),
        Symptom(
            ending="signal",
            signal=9,
            scopes=HOST,
            one_bystander_only=True,
            when=lambda job: job.multi_host,
        ),
    ),
}
