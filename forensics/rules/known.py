"""The list of rules. Their order means nothing, except that a deeper one may build on another."""

from collections.abc import Callable, Iterator

from gpu_forensics.features.launch import Launch
from gpu_forensics.rules import ending, live_reports, network, scheduler
from gpu_forensics.rules.active_tests import active_tests
from gpu_forensics.rules.disagreement import disagreement
from gpu_forensics.rules.fabric import fabric
from gpu_forensics.rules.first_failure import first_failure
from gpu_forensics.rules.hang import hang
from gpu_forensics.rules.hardware import hardware
from gpu_forensics.rules.hypothesis import Hypothesis, Symptom
from gpu_forensics.rules.kernel_waits import kernel_waits
from gpu_forensics.rules.leads import unknown_nccl_error
from gpu_forensics.rules.slow import slow
from gpu_forensics.rules.stall import stall
from gpu_forensics.rules.stragglers import reported_stragglers

RULES: tuple[Callable[[Launch], Iterator[Hypothesis]], ...] = (
    first_failure,
    disagreement,
    network.broken_link,
    network.unreachable,
    network.vanished,
    hang,
    stall,
    kernel_waits,
    live_reports.ras_report,
    live_reports.stacks,
    unknown_nccl_error,
    ending.only_echoes,
    ending.stopped,
    ending.terminated,
    ending.finished,
    ending.nothing_wrong,
    scheduler.recorded_ending,
    ending.cannot_tell,
)
# Each is asked, of every plausible account so far, what lay beneath it.
DEEPER_RULES: tuple[Callable[[Launch, Symptom], Iterator[Hypothesis]], ...] = (
    scheduler.recorded_fault,
    slow,
    reported_stragglers,
    active_tests,
    hardware,
    fabric,
)
