"""Which file each message lands in, and behind which prefixes."""

from collections import defaultdict
from random import Random

from ..clues import Shows
from ..job import Job
from .containers import docker_records, runtime_stamp
from .transcript import Message


class FileLayout:
    def __init__(self, rng: Random, job: Job) -> None:
        self.job = job
        self.file_per_host = job.uses_torchrun and not job.uses_srun
        self.host_file = rng.choice(("{name}.log", "train_{name}.out", "node{index}.log"))
        self.container_stamps = ""
        if job.launcher == "kubernetes":
            self.host_file = "{name}.log"
            self.container_stamps = rng.choice(("", "", "kubectl", "cri", "pod"))
        elif job.launcher == "docker":
            self.host_file = rng.choice(("{name}-json.log", "{name}/container-json.log"))
        self.coloured = job.launcher == "ray" and rng.random() < 0.5
        self.stem = rng.choice(("train", "output", f"run-{job.job_id}"))
        if job.scheduler == "slurm":
            self.stem = f"slurm-{job.job_id}"

    def append(
        self, files: defaultdict[str, list[str]], launch: Job, messages: list[Message]
    ) -> None:
        """Add one launch's messages to the files, in the order in which they arrived."""
        for message in sorted(messages, key=lambda message: message.at):
            text, prefix = message.text, self._prefix(message)
            if prefix:
                text = prefix + text.replace("\n", "\n" + prefix)
            if in_docker := self.job.launcher == "docker":
                text = docker_records(self.job.hosts[message.host], message, text)
            # Whatever wraps lines also gathers whole ones.
            ending = "\n" if message.ends_line or prefix or in_docker else ""
            files[self._file(launch, message)].append(text + ending)

    def reveals(self, message: Message) -> Shows:
        """What the file name and the prefixes say about the speaker."""
        job, capture = self.job, self.job.capture
        if message.speaker == "launcher":
            return Shows.NOTHING
        host_known = (
            self.file_per_host
            or capture.task_labels
            or job.launcher == "deepspeed"
            or not job.multi_host
        )
        if not host_known:
            return Shows.NOTHING
        rank_known = (
            capture.tee
            or job.launcher == "torchrun_log_dirs"
            or (capture.task_labels and not job.uses_torchrun)
            or len(job.hosts[message.host].ranks) == 1
        )
        return Shows.HOST | Shows.RANK if rank_known and message.speaker == "worker" else Shows.HOST

    def _file(self, launch: Job, message: Message) -> str:
        job, host = self.job, self.job.hosts[message.host]
        if job.launcher == "torchrun_log_dirs" and message.speaker == "worker":
            local_rank = job.workers[message.rank or 0].local_rank
            # The attempts of one launch share its folder.
            run_id = f"{job.job_id}_{int((job if job.attempt else launch).start):x}"
            folder = f"logs/{host.name}/{run_id}/attempt_{launch.attempt}"
            return f"{folder}/{local_rank}/{message.stream}.log"
        if self.container_stamps == "pod":  # kubectl logs --prefix merges the pods
            return f"{self.stem}.log"
        if self.file_per_host and job.multi_host and message.speaker != "launcher":
            return self.host_file.format(name=host.name, index=host.index)
        if job.in_containers:
            return self.host_file.format(name=host.name)
        split = job.capture.split_streams and job.scheduler and message.stream == "stderr"
        return f"{self.stem}.{'err' if split else 'out' if job.scheduler else 'log'}"

    def _prefix(self, message: Message) -> str:
        job, host = self.job, self.job.hosts[message.host]
        if message.speaker == "launcher":
            return ""
        prefix = ""
        if self.container_stamps:
            prefix = f"[pod/{host.name}/pytorch] " if self.container_stamps == "pod" else ""
            prefix += f"{runtime_stamp(host, message.at)} "
            prefix += f"{message.stream} F " if self.container_stamps == "cri" else ""
        elif job.launcher == "deepspeed" and job.multi_host:
            prefix = f"{host.name}: "
        elif job.launcher == "ray":
            address = f", ip={host.address}" if host.index else ""  # not on the driver's node
            actor = f"(RayTrainWorker pid={job.workers[message.rank or 0].pid}{address})"
            prefix = f"\x1b[36m{actor}\x1b[0m " if self.coloured else f"{actor} "
        elif job.capture.task_labels:
            prefix = self._task_label(message)
        if job.capture.tee and message.speaker == "worker":
            prefix += f"[default{job.workers[message.rank or 0].local_rank}]:"
        return prefix

    def _task_label(self, message: Message) -> str:
        job = self.job
        if job.launcher == "mpirun":
            return f"[1,{message.rank}]<{message.stream}>:"
        if job.launcher == "mpiexec":
            return f"[{message.rank}] "
        if job.launcher == "pals":
            return f"{job.hosts[message.host].fqdn} {message.rank}: "
        # With one torchrun on each node, a Slurm task is a node and not a rank.
        task, tasks = (
            (message.host, len(job.hosts)) if job.uses_torchrun else (message.rank, job.size)
        )
        return f"{task:>{len(str(tasks - 1))}}: "
