"""The topics that rules select lines by, and the fields that a line of each must capture."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

_TEXT = re.compile(".*", re.DOTALL)
_NUMBER = re.compile("[0-9]{1,9}")
_HEX = re.compile("[0-9a-fA-F]{1,16}")


@dataclass(frozen=True)
class Topic:
    about: str
    needs: Mapping[str, re.Pattern[str]] = field(default_factory=dict)

    def accepts(self, fields: Mapping[str, str]) -> bool:
        """Whether a match captured all that the rules will read. A group may be optional."""
        for name, shape in self.needs.items():
            if name not in fields or not shape.fullmatch(fields[name]):
                return False
        return True


_VALUE = {"value": _TEXT}
_OF_JOB_LINES = {
    # Who is where
    "address": Topic("a host's network address"),
    "agent_host": Topic("the host of a torchrun agent"),
    "comm_init": Topic(
        "a process joins a communicator",
        {"comm": _TEXT, "comm_rank": _NUMBER, "comm_size": _NUMBER, "nccl_bus": _HEX},
    ),
    "comm_nodes": Topic("the nodes of a communicator"),
    "comm_destroy": Topic("a process leaves a communicator"),
    "multi_process": Topic("a launcher starts several processes on a node"),
    "placement": Topic("a rank names its host"),
    "rank_map": Topic("the ranks of each host"),
    "world_size": Topic("the number of ranks"),
    # How NCCL was set up
    "driver_version": Topic("the CUDA driver's version", _VALUE),
    "nccl_version": Topic("NCCL's version", _VALUE),
    "network": Topic("the network that NCCL chose", _VALUE),
    "nics": Topic("a host's RDMA adapters", _VALUE),
    "nvls": Topic("whether NVLS is available", _VALUE),
    "nvlink_domain": Topic("the NVLink domain of a GPU", {"clique": _TEXT, **_VALUE}),
    "provider": Topic("the libfabric provider that NCCL's plugin chose"),
    "ring": Topic("a rank's neighbours in a ring"),
    "setting": Topic("an NCCL variable", {"name": _TEXT, **_VALUE}),
    "transport": Topic("how two ranks are connected", _VALUE),
    "tree": Topic("a rank's neighbours in a tree"),
    # The run's own account
    "save_or_resume": Topic("a checkpoint is saved, or resumed from"),
    "library_release": Topic("a library's version", {"name": _TEXT, **_VALUE}),
    "target_reached": Topic("the run has its result, and only has to shut down"),
    # Causes
    "crash": Topic("a crash in native code"),
    "disagreement": Topic("two ranks that differ"),
    "exception": Topic("an exception of no special kind"),
    "leftover": Topic("what an earlier process may have left behind"),
    "maybe_hardware": Topic("an error that a GPU or the code can cause"),
    "nan_check": Topic("a kernel found a NaN, and aborts"),
    "nan_loss": Topic("a loss that is not finite"),
    "last_words": Topic("an error that a script may run past, so it counts only near the end"),
    "oom_kill": Topic("a kill for host memory"),
    "port_down": Topic("an RDMA port went down"),
    "unnamed_culprit": Topic("one host or rank failed, and the line does not say which"),
    # Echoes
    "absent": Topic("ranks that a report names as missing", {"peer_ranks": _TEXT}),
    "connect": Topic("a connection could not be made"),
    "dump_signal": Topic("a rank was told of another's timeout"),
    "follow_on": Topic("what follows any failure"),
    "helper_lost": Topic("a helper process is gone"),
    "kernel_timeout": Topic("a kernel gave up waiting for a peer, and aborts"),
    "link": Topic("an open connection got no answer"),
    "nccl_error": Topic("an NCCL error with no detail"),
    "peer_lost": Topic("a peer closed its connection"),
    "rendezvous": Topic("the processes could not meet"),
    "store": Topic("the store is gone"),
    "stuck": Topic("even the watchdog is blocked"),
    "timeout": Topic("a wait timed out"),
    "vanished": Topic("a coordinator lost a task"),
    "watchdog": Topic("a collective timed out"),
    "watchdog_kill": Topic("a monitor killed a process that had stalled"),
    "work_status": Topic("the last collectives that a rank issued and finished"),
    # Exits
    "closed": Topic("a launcher asks a process to end"),
    "first_exit": Topic("the first exit that a launcher saw"),
    "ignored_sigterm": Topic("a process would not end"),
    "killed_all": Topic("a launcher kills all its processes"),
    "root_cause_heading": Topic("the heading of torchrun's Root Cause"),
    "summary": Topic("a launcher's closing summary"),
    "summary_entry": Topic("one process in that summary"),
    "task_exit": Topic("a task's exit, by srun"),
    # Stops
    "hangup": Topic("the terminal that ran the job was closed"),
    "signal": Topic("a signal whose sender is not known"),
    # Other facts
    "failure_status": Topic("a tool reports that the program failed"),
    "barrier_count": Topic("how many tasks reached a barrier"),
    "stragglers": Topic("the ranks that a detector finds slow", _VALUE),
    "chained": Topic("one exception leads to the next"),
    "desync_started": Topic("the ranks that began an operation"),
    "lines_dropped": Topic("a relay dropped repeated lines"),
    "nccl_warning": Topic("any NCCL warning"),
}
_OF_KERNEL_LINES = {
    "boot": Topic("the host booted"),
    "gpu_error": Topic("a GPU failed, by a driver that has no Xids"),
    "program_error": Topic("a program misused a GPU, by such a driver"),
    "gpu_name": Topic("the UUID of the GPU in a slot", {"uuid": _TEXT}),
    "host_setting": Topic("a fault that a setting of the host causes, and that is normal at boot"),
    "process": Topic("one process was killed or crashed"),
    "quiet_at_boot": Topic("a line that is normal while the host boots"),
    "sxid": Topic("an NVSwitch error", {"code": _NUMBER}),
    "xid": Topic("a GPU error", {"code": _NUMBER}),
}
OF_EITHER_STREAM = ("save_or_resume", "library_release")  # each library prints its own
TOPICS: dict[str, dict[str, Topic]] = {"job": _OF_JOB_LINES, "kernel": _OF_KERNEL_LINES}
