"""Writes the node-side sources that were gathered."""

from collections.abc import Callable, Sequence
from random import Random

from ..spread import Run
from .dcgm import write_long_csv, write_prometheus, write_wide_csv
from .kernel import write_kernel_logs
from .nvidia_smi import write_query_csv, write_snapshots
from .readings import Readings
from .sacct import write_sacct
from .scene import Proof, Scene, Written, set_scene

_TELEMETRY = (write_long_csv, write_wide_csv, write_prometheus, write_query_csv, write_snapshots)


def _write_telemetry(rng: Random, scene: Scene) -> Written:
    return rng.choice(_TELEMETRY)(rng, Readings(rng, scene))


_WRITERS = {"kernel": write_kernel_logs, "telemetry": _write_telemetry, "sacct": write_sacct}


def write_node_files(
    dice: Callable[[str], Random], run: Run, sources: Sequence[str]
) -> tuple[dict[str, bytes], list[Proof]]:
    """The files, and what they prove."""
    files: dict[str, bytes] = {}
    proofs: list[Proof] = []
    if kinds := [kind for kind in sources if kind in _WRITERS]:
        scene = set_scene(dice("scene"), run, has_logs="logs" in sources)
        for kind in kinds:
            texts, proved = _WRITERS[kind](dice(kind), scene)
            files |= {name: text.encode() for name, text in texts.items()}
            proofs += proved
    return files, proofs
