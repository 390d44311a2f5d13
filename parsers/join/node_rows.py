"""Giving node rows their hosts, and each GPU all of its names."""

import re
from dataclasses import replace

from gpu_forensics.parsers.evidence.node import Device, Gpu, HostInfo, NodeRows, folder_of
from gpu_forensics.parsers.evidence.rows import LaunchRows, Process
from gpu_forensics.parsers.join.directory import Agreed
from gpu_forensics.parsers.text.hosts import is_address, names_in_path

_HOST_LIKE = re.compile(r"(?!rank|job|run|slurm|attempt|worker)[a-z][a-z0-9-]*\d")


def place_node_rows(node: NodeRows, launches: list[LaunchRows], main: LaunchRows) -> None:
    nodes = {row.pod: row.hosts[0] for row in node.jobs if row.pod and row.hosts}
    nodes = {d.pod: d.host for d in node.devices if d.pod and d.host} | nodes
    origins = {output.origin for launch in launches for output in launch.outputs}
    nodes = {o.pod: o.node for o in origins if o.pod and o.node} | nodes
    nodes |= {info.host: info.node for info in node.hosts if info.node}
    for launch in launches:
        _add_collected_ranks(launch, node.hosts if launch is main else [])
        _move_pods_to_nodes(launch, nodes)
    _Hosts(
        node, [*(a for a in launches if a.job == main.job and a is not main), main], nodes
    ).assign()
    names = GpuNames(node.devices)
    for device in node.devices:
        device.host, device.gpu = names.complete(device.host, device.gpu, device.file)
    for alarm in node.alarms:
        if alarm.gpu:
            alarm.host, alarm.gpu = names.complete(alarm.host, alarm.gpu, alarm.quote.file)
    for launch in launches if node.devices else ():
        for process in launch.ranks.values():
            # NCCL's index is renumbered in a container, so only a bus id or UUID is trusted.
            if process.gpu.uuid or (process.host and process.gpu.bus_id):
                _, known = names.complete(process.host, replace(process.gpu, index=None), "")
                process.gpu = _merged(known, process.gpu)


def _add_collected_ranks(launch: LaunchRows, infos: list[HostInfo]) -> None:
    for info in infos:
        for pid, rank, gpu in info.processes:
            process = launch.ranks.setdefault(rank, Process(rank))
            process.host, process.pid = process.host or info.host, process.pid or pid
            process.gpu = _merged(process.gpu, gpu)
            launch.hosts.add(process.host)


def _move_pods_to_nodes(launch: LaunchRows, nodes: dict[str, str]) -> None:
    launch.node_of_pod = moved = {pod: nodes[pod] for pod in launch.hosts if pod in nodes}
    if not moved:
        return
    rows = (row.process for table in launch.tables() for row in table)
    for process in {*launch.ranks.values(), *rows}:
        if process.host in moved and not process.pod:
            process.pod, process.host = process.host, moved[process.host]
    launch.hosts = {moved.get(host, host) for host in launch.hosts}
    addresses = launch.host_of_address.items()
    launch.host_of_address = moved | {address: moved.get(h, h) for address, h in addresses}


class _Hosts:
    """A file that names no host gets one from its folder's host.json, its path, or the job."""

    def __init__(self, node: NodeRows, launches: list[LaunchRows], nodes: dict[str, str]) -> None:
        self._node = node
        self._infos = {info.folder: info for info in node.hosts}
        self._aliases = {k: v for a in launches for k, v in a.host_of_address.items()} | nodes
        self._job_hosts = {host for launch in launches for host in launch.all_hosts}
        named = {row.host for rows in (node.alarms, node.devices, node.checks) for row in rows}
        self._known = {host for host in self._job_hosts | named | nodes.keys() if host}
        # Where logs are named like the folders of the nodes' files, those are the hosts' names.
        logs = " ".join({row.file.rpartition("/")[2] for row in launches[-1].outputs[:5000]})
        folders = {folder_of(d.file) for d in node.devices} | {
            folder_of(a.quote.file) for a in node.alarms
        }
        folders |= {folder_of(series.text.name) for series in node.host_series}
        names = {folder.rstrip("/").rpartition("/")[2] for folder in folders}
        self._known |= set(filter(_HOST_LIKE.fullmatch, names & set(re.split(r"[ ._]", logs))))
        self._by_case = {host.lower(): host for host in self._job_hosts}
        self._of_file: dict[str, str | None] = {}
        self._only = next(iter(self._job_hosts)) if self._is_one_node(launches) else None

    def _is_one_node(self, launches: list[LaunchRows]) -> bool:
        ranks = launches[-1].ranks.values()
        return len(self._job_hosts) == 1 and (len(ranks) <= 8 or all(p.host for p in ranks))

    def assign(self) -> None:
        for device in self._node.devices:
            device.host = self._host(device.host, device.file)
        self._node.checks = [
            c._replace(host=self._host(c.host, c.quote.file)) for c in self._node.checks
        ]
        cabled = {f"LID {end}": row for row in self._node.groups for end in row.ends}
        for series in self._node.host_series:
            if row := cabled.get(series.part or ""):
                series.host, series.part = row.hosts[0], row.adapter
            series.host = self._host(series.host, series.text.name)
        for alarm in self._node.alarms:
            alarm.host = self._host(alarm.host, alarm.quote.file)
            info = self._infos.get(folder_of(alarm.quote.file))
            if info and alarm.time is None and alarm.uptime is not None and info.boot_time:
                alarm.time, alarm.utc_offset = info.boot_time + alarm.uptime, 0

    def _host(self, named: str | None, file: str) -> str | None:
        if named is None and file not in self._of_file:
            info = self._infos.get(folder_of(file))
            self._of_file[file] = info.host if info else self._in_path(file) or self._only
        host = named or self._of_file[file]
        if host and is_address(host) and host not in self._aliases:
            return host if host in self._job_hosts or not self._job_hosts else self._only
        host = self._aliases.get(host or "", host)
        return self._by_case.get((host or "").lower(), host)

    def _in_path(self, file: str) -> str | None:
        return max(sorted(names_in_path(file) & self._known), key=len, default=None)


class GpuNames:
    """Joins by UUID, else by host and bus id, else by host and index."""

    def __init__(self, devices: list[Device]) -> None:
        self._by_uuid: dict[str, Device] = {}
        self._agreed: Agreed[tuple[object, object], tuple[int | None, str | None, str | None]] = (
            Agreed()
        )
        for device in devices:
            if uuid := device.gpu.uuid:
                held = self._by_uuid.setdefault(uuid, replace(device))
                held.host, held.gpu = held.host or device.host, _merged(held.gpu, device.gpu)
        for device in devices:
            whole = self._by_uuid.get(device.gpu.uuid or "", device)
            names = whole.gpu.index, whole.gpu.bus_id, whole.gpu.uuid
            for name in names[:2] if whole.gpu.uuid or None not in names[:2] else ():
                self._agreed.add((whole.host or folder_of(device.file), name), names)

    def complete(self, host: str | None, gpu: Gpu, file: str) -> tuple[str | None, Gpu]:
        name = gpu.bus_id or gpu.index
        if (
            not gpu.uuid
            and name is not None
            and (names := self._agreed.get((host or folder_of(file), name)))
        ):
            gpu = _merged(gpu, Gpu(*names))
        whole = self._by_uuid.get(gpu.uuid or "")
        return (host or whole.host, _merged(gpu, whole.gpu)) if whole else (host, gpu)


def _merged(first: Gpu, second: Gpu) -> Gpu:
    index = second.index if first.index is None else first.index
    return Gpu(index, first.bus_id or second.bus_id, first.uuid or second.uuid)
