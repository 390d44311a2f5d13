"""What each GPU's sensors and counters read over the job."""

from bisect import bisect_left
from dataclasses import dataclass
from math import ceil
from random import Random

from ..job import Gpu, Host, Worker
from .scene import Proof, Scene

BLANK = -1  # each format has its own way to say so
POWER_CAP, HW_SLOWDOWN, SW_THERMAL, HW_THERMAL, POWER_BRAKE = 0x4, 0x8, 0x20, 0x40, 0x80
_MOST_SAMPLES = 30
_GAUGES = ("util", "clock", "temp", "power", "memory")


@dataclass
class Series:
    host: Host
    gpu: Gpu
    values: dict[str, list[int]]
    length: int  # shorter than the others once the GPU has vanished
    lost: bool = False


class Readings:
    """`signs` holds, for each thing that could be proved, the fields of which any one proves it."""

    def __init__(self, rng: Random, scene: Scene) -> None:
        self.rng, self.scene = rng, scene
        start = scene.run.job.start
        self.period = 30 * ceil((scene.end - start) / (_MOST_SAMPLES - 6) / 30)
        if scene.end - start < 240:
            self.period = rng.choice((10, 15, 30))
        first = int(start - rng.uniform(1, 2) * self.period)
        self.times = list(range(first, int(scene.end) + 3 * self.period + 1, self.period))
        self.onset = bisect_left(self.times, scene.onset)
        self.signs: dict[Proof, tuple[str, ...]] = {}
        self.capped = rng.random() < 0.5
        self.series = [series for host in scene.hosts for series in self._host(host)]

    def proofs(self, fields: tuple[str, ...]) -> list[Proof]:
        return [proof for proof, signs in self.signs.items() if set(signs) & set(fields)]

    def _host(self, host: Host) -> list[Series]:
        scene = self.scene
        workers = [scene.run.job.workers[rank] for rank in host.ranks]
        found = [self._healthy(host, worker.gpu, worker) for worker in workers]
        for worker in scene.struck_on(host):
            self._strike(found[worker.local_rank])
        found += [self._healthy(host, gpu, None) for gpu in scene.spares[host.index]]
        if scene.is_down(host):
            for series in found:
                series.length = self.onset
            if len(scene.hosts) > 1:
                self.signs[scene.proof()] = _GAUGES
        return found

    def _phases(self, worker: Worker | None) -> list[str]:
        if worker is None:
            return ["idle"] * len(self.times)
        run = self.scene.run
        story, gone = run.story, min(run.fates[worker.rank].exit_at, self.scene.end)
        stuck = worker.rank in story.culprits and story.symptom.ending != "wait"
        # A GPU that waits in a collective spins at full utilisation and little power.
        after = "held" if stuck or run.job.backend == "gloo" else "waiting"
        edges = (run.job.start, min(run.job.time_of_step(0), story.onset), story.onset, gone)
        names = ("idle", "held", "busy", after, "idle")
        return [names[bisect_left(edges, at)] for at in self.times]

    def _healthy(self, host: Host, gpu: Gpu, worker: Worker | None) -> Series:
        rng, model, count = self.rng, self.scene.model, len(self.times)
        warmth, full = rng.randrange(-5, 6), int(model.mebibytes * 0.86)
        rows = []
        for phase in self._phases(worker):
            noise = rng.random()
            if phase == "busy":
                capped = self.capped and noise > 0.3
                speed = model.clock - 15 * int(noise * 9) * capped
                watts = int(model.watts * (0.99 if capped else 0.8 + 0.12 * noise))
                heat = 66 + warmth + int(3 * noise)
                rows.append((94 + int(7 * noise), speed, heat, watts, full, POWER_CAP * capped))
            else:
                idle, watts = phase == "idle", int(model.watts * (0.17 + 0.02 * noise))
                rows.append((
                    100 * (phase == "waiting"), 345 if idle else model.clock,
                    36 + warmth + int(2 * noise), watts - 30 * idle, 0 if idle else full, int(idle),
                ))  # fmt: skip
        columns = zip((*_GAUGES, "reasons"), zip(*rows, strict=True), strict=True)
        values = {name: list(column) for name, column in columns}
        history = {"xid": (13, 31, 43, 79, 94), "remapped": (1, 2), "replays": (3, 58, 940)}
        for name, old in (*history.items(), ("nvlink", (2, 117))):
            values[name] = [rng.choice(old) if rng.random() < 0.08 else 0] * count
        values |= {"dbe": [0] * count, "remap_pending": [0] * count, "width": [16] * count}
        if rng.random() < 0.04:
            at = rng.randrange(count - 3)
            for name in ("temp", "reasons", "dbe"):
                values[name][at] = BLANK
        return Series(host, gpu, values, count)

    def _strike(self, series: Series) -> None:
        scene, values, onset = self.scene, series.values, self.onset
        story, left = scene.run.story, len(self.times) - onset
        code = {"gpu_memory": 48, "gpu_nvlink": 74}.get(story.fault)
        if code:
            values["xid"][onset:] = [code] * left
        if story.fault == "gpu_lost":
            self._lose(series)
        elif story.fault == "gpu_throttle":
            self._throttle(series)
        elif story.fault == "gpu_memory":
            for name in ("dbe", "remapped", "remap_pending"):
                values[name][onset:] = [values[name][-1] + 1] * left
            self.signs[scene.proof()] = ("xid", "dbe", "remapped")
        elif story.fault == "gpu_nvlink":
            self._climb(values["nvlink"])
            self.signs[scene.proof()] = ("xid", "nvlink")
        elif story.fault == "gpu_pcie":
            self._climb(values["replays"])
            narrow = self.rng.random() < 0.5
            values["width"][onset:] = [self.rng.choice((2, 4, 8)) if narrow else 16] * left
            self.signs[scene.proof()] = ("replays", "width") if narrow else ("replays",)
        elif story.fault == "hang_not_entered" and self._hangs_in_sight(series):
            self.signs[scene.proof()] = ("util",)

    def _hangs_in_sight(self, series: Series) -> bool:
        run = self.scene.run
        stop = min(run.host_stops[series.host.index], self.scene.end)
        peers = sum(len(host.ranks) for host in self.scene.hosts) - len(self.scene.struck)
        long_enough = bisect_left(self.times, stop) - self.onset >= 4
        return long_enough and run.job.backend == "nccl" and peers >= len(self.scene.struck)

    def _climb(self, counter: list[int]) -> None:
        last = bisect_left(self.times, self.scene.end)
        for i in range(self.onset, len(counter)):
            counter[i] = counter[i - 1] + (self.rng.randrange(200, 5000) if i <= last else 0)

    def _lose(self, series: Series) -> None:
        how, onset = self.rng.choice(("vanish", "freeze", "blank")), self.onset
        left, series.lost = len(self.times) - onset, True
        if how == "vanish":
            series.length = onset
        for column in series.values.values():
            column[onset:] = [column[onset - 1] if how == "freeze" else BLANK] * left
        if how == "freeze":
            series.values["xid"][:] = [0] * onset + [79] * left
        # A GPU frozen while idle looks like any other idle GPU.
        subtle = how == "freeze" and not series.values["util"][-1]
        self.signs[self.scene.proof()] = ("xid",) if subtle else _GAUGES

    def _throttle(self, series: Series) -> None:
        rng, model, values = self.rng, self.scene.model, series.values
        job = self.scene.run.job
        # The same for every GPU of a host, as they share a fan wall and a power supply.
        reasons = (SW_THERMAL, HW_SLOWDOWN | HW_THERMAL, HW_SLOWDOWN | POWER_BRAKE)[job.job_id % 3]
        slow = range(self.onset, bisect_left(self.times, self.scene.run.story.onset))
        for i in slow:
            values["clock"][i] = int(model.clock / job.slowdown * rng.uniform(0.88, 1)) // 15 * 15
            values["power"][i] = int(model.watts * rng.uniform(0.85, 0.95) / job.slowdown)
            values["temp"][i] = (
                rng.randint(50, 54) if reasons & POWER_BRAKE else rng.randint(87, 92)
            )
            values["util"][i], values["reasons"][i] = 100, reasons
        if len(slow) >= 3:
            self.signs[self.scene.proof()] = ("clock", "reasons")
