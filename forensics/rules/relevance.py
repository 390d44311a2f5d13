"""Whether a node's alarm explains the job's failure, or is only context."""

from dataclasses import replace

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.order import CLOCK_SLACK
from gpu_forensics.features.node.signs import Sign
from gpu_forensics.parsers.evidence.faults import family_of, fault_named
from gpu_forensics.parsers.text.clock import may_be_zone_gap
from gpu_forensics.rules.hypothesis import Hypothesis, Symptom

SURE = 0.9  # on the job's GPU at its failure, an alarm this strong needs nothing more
_WEAK = 0.62
_ONSET_SLACK = 600  # seconds; steps are logged, and ports read, only now and then
_SLOWING = ("gpu_throttle", "gpu_pcie", "gpu_nvlink")
_TRAINING_PROCESSES = ("python", "pt_", "ray", "torch", "vllm", "deepspeed", "accelerate")


def is_cause(launch: Launch, sign: Sign, symptom: Symptom) -> bool:
    alarm, seen = sign.alarm, symptom.seen
    may_be_no_access = alarm.topic == "no_gpus" and family_of(seen.fault) != "gpu"
    if sign.process is None or may_be_no_access:
        return False
    if not launch.node.has_job:
        return (
            sign.timing != "outside"
            and alarm.topic != "needs_a_job"
            and alarm.fault != "process_crash"
        )
    if alarm.topic == "node_state" and (sign.timing != "at_failure" or sign.doubt):
        return False  # some of a cluster's nodes are always drained
    if sign.timing == "before_start":  # it kept the job from starting
        never_ran = not launch.timeline.course.last and (
            seen.topic == "leftover" or family_of(seen.fault) == "gpu"
        )
        return (
            never_ran
            and alarm.fault in ("gpu_lost", "gpu_driver")
            and _is_same_place(launch, sign, symptom)
        )
    if alarm.fault == "slow_network" or (alarm.topic == "port" and not launch.has_failed):
        if _slowed_it(launch, sign, symptom):
            return True
        if alarm.fault == "slow_network":
            return False
    if not launch.has_failed or alarm.topic == "throttle":
        return _degraded_it(launch, sign, symptom)
    if not sign.could_be_cause or not _is_jobs_own_process(sign, seen):
        return False
    if sign.timing == "at_failure" and alarm.strength >= SURE and not alarm.is_state and alarm.gpu:
        is_later = (
            bool(alarm.time and seen.time)
            and launch.node.window.on_job_clock(alarm.time or 0, alarm.utc_offset)
            > (seen.time or 0) + 10 * CLOCK_SLACK
        )
        if not is_later and (not sign.doubt or sign.process.rank is not None):
            return True
    return _explains(launch, sign, symptom) and _is_same_place(launch, sign, symptom)


def _slowed_it(launch: Launch, sign: Sign, symptom: Symptom) -> bool:
    """A port that is slow or flaps matters if the job was slow, and if it became so then."""
    alarm, seen, slow = sign.alarm, symptom.seen, launch.slowdown
    if launch.has_failed or sign.timing == "outside":
        return False
    if alarm.fault == "net_link" and (alarm.host, alarm.name) in launch.slow_ports:
        return False  # the lower rate says more than the flap that led to it
    if family_of(seen.fault) == "slow" and (launch.pace or not slow):
        is_of_transfers = seen.fault != "slow_compute" or seen.blame == "unclear"
        return is_of_transfers and _is_same_place(launch, replace(sign, timing="unknown"), symptom)
    if slow is None or not (slow.onset.time and alarm.time) or alarm.is_state:
        return slow is not None
    began = launch.node.window.on_job_clock(alarm.time, alarm.utc_offset) - slow.onset.time
    ended = began + (alarm.last_time or alarm.time) - alarm.time
    is_shifted = sign.timing == "shifted" and may_be_zone_gap((began + ended) / 2, _ONSET_SLACK)
    return is_shifted or (began <= _ONSET_SLACK and ended >= -_ONSET_SLACK)


def _degraded_it(launch: Launch, sign: Sign, symptom: Symptom) -> bool:
    """For a job that did not fail, or a fault that makes no job fail."""
    alarm, seen = sign.alarm, symptom.seen
    if sign.timing == "outside" or alarm.topic == "needs_a_job" or launch.has_failed:
        return False
    if alarm.fault in _SLOWING and family_of(seen.fault) == "slow":
        return seen.blame != "job" and _is_same_place(
            launch, replace(sign, timing="unknown"), symptom
        )
    if alarm.fault in _SLOWING:
        is_measured = alarm.topic == "throttle" and not alarm.is_flag
        has_steps = launch.timeline.course.step_seconds is not None
        if launch.slowdown or (
            family_of(seen.fault) != "stop"
            and alarm.topic == "throttle"
            and (is_measured or not has_steps or seen.fault == "unknown")
        ):
            return True
    # A log that just stops, at the moment when its node broke.
    has_no_end = seen.fault == "unknown" or (
        family_of(seen.fault) == "stop"
        and sign.timing == "at_failure"
        and alarm.strength >= SURE
        and bool(alarm.gpu)
        and not sign.doubt
    )
    return (
        has_no_end
        and sign.could_be_cause
        and alarm.topic != "throttle"
        and alarm.strength > _WEAK
        and _is_jobs_own_process(sign, seen)
    )


def _is_jobs_own_process(sign: Sign, seen: Hypothesis) -> bool:
    if sign.alarm.topic != "process" or (sign.process and sign.process.rank is not None):
        return True
    return (sign.alarm.name or "").lower().startswith(_TRAINING_PROCESSES) or (
        seen.fault == sign.alarm.fault and sign.timing == "at_failure"
    )


def _explains(launch: Launch, sign: Sign, symptom: Symptom) -> bool:
    alarm, fault, seen = sign.alarm, sign.alarm.fault or "", symptom.seen
    if seen.fault == fault:
        return True
    if (fault, seen.fault) == ("net_setup", "net_link") and alarm.topic != "needs_a_job":
        return not launch.timeline.course.last  # a host that is set up differently never works
    if alarm.topic == "needs_a_job" and fault != "node_down":
        # Such a setting is common on healthy hosts. It would have broken the first collective.
        return (
            fault in ("gpu_pcie", "net_link")
            and launch.hung
            and (fault == "net_link" or not launch.timeline.course.last)
        )
    if alarm.strength < _WEAK and (sign.doubt or sign.process not in seen.suspects):
        return False
    if family_of(seen.fault) == "hang":
        return seen.fault != "hang_inconsistent"
    if seen.fault == "unknown" or (not symptom.is_clear and seen.rule != "stopped"):
        return True
    if sign.doubt and (seen.blame == "job" or not alarm.host) and seen.topic != "maybe_hardware":
        return False  # one device, perhaps another job's, does not explain an error common to all
    if family_of(fault) == "gpu":
        is_device_error = seen.fault == "cuda_error" and (
            seen.topic == "maybe_hardware" or not symptom.is_clear or alarm.strength >= SURE
        )
        is_deeper = family_of(seen.fault) != "gpu" or alarm.strength >= SURE
        return (
            is_device_error
            or seen.topic == "leftover"
            or (seen.fault in fault_named(fault).explains and is_deeper)
        )
    return seen.fault in fault_named(fault).explains


def _is_same_place(launch: Launch, sign: Sign, symptom: Symptom) -> bool:
    """A sign that is not sure must at least be where the job's own files point."""
    place, seen = sign.process, symptom.seen
    if place is None or not seen.locus.accuses or not symptom.is_clear:
        return True
    if sign.timing == "at_failure" and not sign.doubt and seen.rule != "first_failure":
        return True
    hosts = {suspect.host for suspect in seen.suspects}
    if place.host and None not in hosts and place.host not in hosts:
        return False
    # NVLink errors surface on a bad GPU's neighbours.
    may_differ = (
        seen.blame != "rank" or place.rank is None or "gpu_nvlink" in (seen.fault, sign.alarm.fault)
    )
    return may_differ or place in seen.suspects
