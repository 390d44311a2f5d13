"""Runs with no error of their own: they hang, are stopped, finish or trail off."""

from ..job import Job
from ..symptom import ALL, HOST, on_gloo, on_nccl
from ..symptom import Symptom as S

_HANGS = ("hang_not_entered", "hang_in_transfer", "hang_inconsistent")


def _scheduled(job: Job) -> bool:
    return bool(job.scheduler)


def _interactive(job: Job) -> bool:
    return not job.scheduler and job.launcher != "kubernetes"


_STALL_UNTIL_TIME_LIMIT = S(
    ending="stall", spread="silent", notice="time_limit", also=_HANGS, when=_scheduled, weight=1.5
)

SYMPTOMS: dict[str, tuple[S, ...]] = {
    "hang_not_entered": (
        S(ending="stall", scopes=("rank", "rank", "rank", "few", "host"), weight=7),
        S(ending="stall", site="checkpoint", scopes=("rank_zero",), weight=2),
        S(ending="stall", spread="barrier", when=lambda job: job.size > 2, weight=0.7),
        S(ending="stall", site="first_collective", weight=0.4),
        _STALL_UNTIL_TIME_LIMIT,
    ),
    "hang_inconsistent": (
        S(ending="wait", spread="other_operation", when=on_nccl, weight=3),
        S(ending="wait", spread="other_size", when=on_nccl, weight=3),
        S(ending="wait", spread="checked_mismatch"),
        S(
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
        S(ending="wait", weight=6),
        S(ending="wait", spread="left_behind", when=on_nccl, weight=2),
        _STALL_UNTIL_TIME_LIMIT,
    ),
    "preempted": (
        S(ending="stall", scopes=ALL, notice="preempted", weight=2),
        S(
            printed="Received SIGTERM: preemption notice, saving a checkpoint at step {step}",
            ending="stall",
            scopes=ALL,
            notice="preempted",
        ),
    ),
    "time_limit": (
        S(ending="stall", scopes=ALL, notice="time_limit", weight=6),
        S(
            ending="finish",
            scopes=ALL,
            notice="time_limit",
            also=("none",),
            when=_scheduled,
            weight=0.5,
        ),
    ),
    "cancelled": (
        S(ending="stall", scopes=ALL, notice="cancelled", weight=2),
        S(
            "KeyboardInterrupt",
            ending="stall",
            signal=2,
            site="backward",
            scopes=ALL,
            notice="cancelled",
            when=_interactive,
        ),
        S(ending="stall", signal=1, scopes=ALL, notice="cancelled", when=_interactive),
    ),
    "none": (S(ending="finish", scopes=ALL),),
    "unknown": (
        S(ending="vanish", scopes=ALL),
        S(ending="vanish", site="first_collective", scopes=ALL, weight=0.3),
        S(
            ending="signal",
            signal=9,
            scopes=HOST,
            one_bystander_only=True,
            when=lambda job: job.multi_host,
        ),
    ),
}
