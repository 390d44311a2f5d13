"""Commands to paste, for the scheduler that the job ran under. They are never run."""

import re
import shlex
from typing import Literal

from gpu_forensics.features.launch import Launch
from gpu_forensics.parsers.evidence.rows import Process
from gpu_forensics.parsers.text.hosts import fold_hosts, is_address, is_plain_name
from gpu_forensics.verdict import Action

_POD_NAME = re.compile(
    r".*-(?:master|worker|launcher|head|chief)(?:-\w+)*-(?:\d+|\w{5})|.*-\d+-\d+-[a-z0-9]{5}"
)
_CONTAINER_ID = re.compile(r"[0-9a-f]{12}")


Scheduler = Literal["slurm", "kubernetes", "pbs", "lsf"]

# In a line that a signature matched, and in a log's name. Others name logs train.o15 too.
_SIGNS: dict[Scheduler, tuple[re.Pattern[str], re.Pattern[str]]] = {
    "pbs": (
        re.compile(r"PBS: |Cgroup mem|execution node |Job exceeded "),
        re.compile(r"\d\]?\.[\w.-]+\.(?:OU|ER)$"),
    ),
    "lsf": (re.compile(r"TERM_|^Exited with exit code"), re.compile(r"(?:^|/)lsf[-_.][oe]?\d")),
}
_RECORD_COMMANDS: dict[Scheduler | None, str] = {"pbs": "qstat -fx {}", "lsf": "bhist -l -n 0 {}"}


def scheduler_of(launch: Launch) -> Scheduler | None:
    rows = launch.rows
    if recorded := next((record.scheduler for record in rows.records if not record.pod), None):
        return next((name for name in _SIGNS if name == recorded), "slurm")
    matched = {event.signature.id for event in rows.events}
    if any(each.startswith("slurm.") for each in matched) or any(
        "slurm" in row.file for row in rows.outputs[:50]
    ):
        return "slurm"
    own = {each for each in matched if each.startswith(("batch.", "pbs.", "lsf."))}
    said = [event.text for event in rows.events if event.signature.id in own] if own else []
    for name, (in_line, in_name) in _SIGNS.items():
        is_named = any(in_name.search(row.file) for row in rows.outputs[:50])
        if is_named or name in launch.sources or any(map(in_line.search, said)):
            return name
    is_pods = any(_POD_NAME.fullmatch(host) for host in rows.hosts) or rows.has_pod_prefixes
    if rows.records or rows.node_of_pod or is_pods:
        return "kubernetes"
    return "slurm" if "slurm-nodes" in launch.sources else None


def _is_a_name(host: str) -> bool:
    return is_plain_name(host) and not is_address(host) and not _CONTAINER_ID.fullmatch(host)


def are_node_names(launch: Launch, hosts: list[str]) -> bool:
    """Whether a scheduler would know them. A job also sees addresses, pods and containers."""
    is_pods = scheduler_of(launch) == "kubernetes" and bool(_pods_among(launch, hosts))
    return all(map(_is_a_name, hosts)) and not is_pods


def exclude(launch: Launch, hosts: list[str], reason: str = "") -> Action:
    text = f"Resubmit without {', '.join(hosts[:8])}{f': {reason}' if reason else ''}."
    scheduler = scheduler_of(launch)
    is_known = scheduler in ("slurm", "lsf") and are_node_names(launch, hosts)
    if scheduler == "pbs":
        text += " PBS cannot exclude a host, so name others with host= in the select statement."
    command = _submit_without(launch, hosts) if is_known else None
    return Action(kind="fix_config", text=text, command=command)


def _submit_without(launch: Launch, hosts: list[str]) -> str:
    if scheduler_of(launch) == "lsf":  # LSF reads a bare hyphen as a minus
        others = " && ".join(f'hname!="{host}"' for host in hosts)
        return f"bsub -R {shlex.quote(f'select[{others}]')} ..."
    return _sbatch(launch, f"--exclude={shlex.quote(fold_hosts(hosts))}")


def drain(launch: Launch, hosts: list[str], fault: str, is_over: bool) -> list[Action]:
    """`is_over`: the job finished, so there is nothing to resubmit."""
    then = "" if is_over else " and resubmit"
    names, scheduler = ", ".join(hosts[:8]), scheduler_of(launch)
    if not all(map(_is_a_name, hosts)):
        return [Action(kind="drain", text=f"Find the node behind {names}, and drain it{then}.")]
    if scheduler == "kubernetes":
        return _drain_pods(launch, hosts, then)
    if scheduler == "pbs":  # a job cannot exclude a host, so only this keeps it off
        text = f"Have an administrator take {names} offline{',' if then else ''}{then}."
        return [Action(kind="drain", text=text, command=shlex.join(["pbsnodes", "-o", *hosts]))]
    nodes = shlex.quote(fold_hosts(hosts))
    update = f"scontrol update NodeName={nodes} State=DRAIN Reason={shlex.quote(fault)}"
    if scheduler == "lsf":
        update = shlex.join(["badmin", "hclose", "-C", fault, *hosts])
    if is_over or not launch.node.has_job:
        text = f"Drain {names}." + ("" if scheduler == "lsf" else " Under Slurm:")
        return [Action(kind="drain", text=text, command=update)]
    lead = f"Drain {names} and resubmit." + ("" if scheduler else " Under Slurm:")
    return [
        Action(kind="drain", text=lead, command=_submit_without(launch, hosts)),
        Action(
            kind="drain", text=f"As an administrator, keep other jobs off {names}:", command=update
        ),
    ]


def _pods_among(launch: Launch, hosts: list[str]) -> list[str]:
    rows = launch.rows
    nodes = {
        *rows.node_of_pod.values(),
        *(host for row in rows.records for host in row.hosts),
    }
    pod_of = {host: pod for host, pod in rows.pod_of_host.items() if is_plain_name(pod)}
    # A name from inside the job is a pod's, unless something has mapped it to a node.
    inside = [host for host in hosts if host not in nodes and host in rows.hosts]
    return [pod_of.get(host, host) for host in inside]


def _drain_pods(launch: Launch, hosts: list[str], then: str) -> list[Action]:
    if pods := _pods_among(launch, hosts):
        lookup = " && ".join(
            f"kubectl get pods -A -o wide --field-selector metadata.name={pod}" for pod in pods[:4]
        )
        return [
            Action(
                kind="drain",
                text=f"Find the node of pod {', '.join(pods)}, and drain it{then}.",
                command=lookup,
            )
        ]
    command = f"kubectl cordon {' '.join(hosts)}"  # a drain stops at any pod with an emptyDir
    return [Action(kind="drain", text=f"Drain {', '.join(hosts)}{then}.", command=command)]


def reset(suspect: Process, is_amd: bool) -> Action:
    gpu = suspect.gpu
    name = gpu.uuid if (gpu.uuid or "").startswith("GPU-") else gpu.bus_id or gpu.index
    is_safe = name is not None and is_plain_name(str(name))
    tool = "amd-smi reset --gpureset -g" if is_amd else "nvidia-smi --gpu-reset -i"
    command = f"{tool} {name}" if is_safe else None
    text = (
        f"Reset the GPU on {suspect.host or 'its host'} once it is idle, and drain the node if it "
        "happens again."
    )
    return Action(kind="reset", text=text, command=command)


def resubmit(launch: Launch, text: str, may_be_queued: bool) -> list[Action]:
    """Slurm forgets a job within minutes, so `scontrol requeue` would fail. sacct remembers."""
    if (scheduler := scheduler_of(launch)) in _RECORD_COMMANDS:
        again = Action(
            kind="resubmit", text=text, command="qsub ..." if scheduler == "pbs" else "bsub ..."
        )
        look = "To see how it was submitted" + (
            ", and that it was not requeued:" if may_be_queued else ":"
        )
        shown = Action(kind="investigate", text=look, command=record_command(launch))
        return [again, shown] if job_id_of(launch) else [again]
    job = slurm_job_id(launch)
    if job is None:
        return [Action(kind="resubmit", text=text)]
    look = "First see that Slurm has not requeued it:"
    queued = [Action(kind="investigate", text=look, command=f"squeue -j {job}")] * may_be_queued
    submitted = f"sacct -XnP -j {job} -o WorkDir,SubmitLine"
    return [
        Action(kind="resubmit", text=text, command=_sbatch(launch)),
        *queued,
        Action(kind="investigate", text="To see how it was submitted:", command=submitted),
    ]


def _sbatch(launch: Launch, *options: str) -> str:
    _, is_array, task = (slurm_job_id(launch) or "").partition("_")
    return " ".join(["sbatch", *([f"--array={task}"] if is_array else []), *options, "..."])


def record_command(launch: Launch) -> str:
    """What prints the job's record in a form that can be diagnosed."""
    sacct = "sacct -D -j {} -P -o JobID,State,ExitCode,Start,End,NodeList"
    command = _RECORD_COMMANDS.get(scheduler_of(launch), sacct)
    return command.format(shlex.quote(job_id_of(launch) or "ID"))


def job_id_of(launch: Launch) -> str | None:
    """As the scheduler's own commands take it. In PBS and LSF, an array's task is 15[2]."""
    if scheduler_of(launch) not in _RECORD_COMMANDS:
        return slurm_job_id(launch)
    rows = launch.rows
    job = next((record.job_id for record in rows.records), rows.job_id or "")
    found = re.fullmatch(r"([0-9]+)(?:_([0-9]+))?", job)
    return found and (f"{found[1]}[{found[2]}]" if found[2] else found[1])


def slurm_job_id(launch: Launch) -> str | None:
    """An array task's log gives its raw id, and the last task's names the whole array."""
    if scheduler_of(launch) != "slurm":
        return None
    rows = launch.rows
    logged = [event.fields["job"] for event in rows.events[::-1] if "job" in event.fields]
    named = rows.job_id or ""
    ids = [row.job_id for row in rows.records if not row.pod]
    ids += [named, *logged] if "_" in named else [*logged, named]
    return ids[0] if re.fullmatch(r"[0-9][0-9_+]*", ids[0]) else None
