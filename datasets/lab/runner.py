"""Runs one scenario and writes its case folder."""

import json
import random
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from gpu_forensics.datasets.labels import Label

from .launch import torchrun
from .network import Network, NetworkError, make_network
from .scenarios import ONSET, RANKS, SCENARIOS, STEPS, Scenario

START_LIMIT, RUN_LIMIT = 240.0, 90.0
LAST_WORDS = 10.0  # for the other hosts once one has exited; a cut-off one may never exit


class LabError(RuntimeError):
    """The run did not go as its label would claim."""


def run_scenario(name: str, folder: Path, seed: int = 0) -> Label:
    """Write input/probe/*.probe, input/<host>.log and label.json. The seed picks the culprit."""
    scenario = SCENARIOS[name]
    rng = random.Random(f"{name} {seed}")
    culprit = rng.randrange(RANKS)
    inputs = _prepare(folder)
    try:
        _play(scenario, culprit, json.dumps(scenario.plan(culprit, rng)), inputs)
    except NetworkError as error:
        raise LabError(f"cannot set up the network: {error}") from error
    if len(list(inputs.glob("probe/*.probe"))) < RANKS:
        raise LabError(f"some ranks wrote no probe file; see the logs in {inputs}")
    label = scenario.label(culprit)
    (folder / "label.json").write_text(label.model_dump_json(indent=1) + "\n", "utf-8")
    return label


def _prepare(folder: Path) -> Path:
    inputs = folder.resolve() / "input"
    (inputs / "probe").mkdir(parents=True, exist_ok=True)
    for stale in [folder / "label.json", *inputs.glob("lab-n*.log"), *inputs.glob("probe/*.probe")]:
        stale.unlink(missing_ok=True)
    return inputs


def _play(scenario: Scenario, culprit: int, plan: str, inputs: Path) -> None:
    log = inputs / f"{scenario.host_of(0)}.log"

    def finished(step: int) -> bool:
        return f"step {step} loss".encode() in log.read_bytes()

    with ExitStack() as stack:
        network = stack.enter_context(make_network(RANKS)) if scenario.needs_namespaces else None
        agents = [
            stack.enter_context(torchrun(network, node, scenario.host_of(node), plan, inputs))
            for node in range(RANKS if network else 1)
        ]
        _wait(lambda: finished(ONSET - 1) or _exited(agents) > 0, START_LIMIT)
        if not finished(ONSET - 1):
            raise LabError(f"the job never reached step {ONSET}; see the logs in {inputs}")
        if network:
            _damage(network, scenario, culprit)
        if not _wait(lambda: _exited(agents) > 0, RUN_LIMIT):
            raise LabError(f"the job did not end; see the logs in {inputs}")
        _wait(lambda: _exited(agents) == len(agents), LAST_WORDS)
        failed = any(agent.returncode for agent in agents)
    if failed != scenario.hangs or finished(STEPS - 1) == scenario.hangs:
        expected = "fail" if scenario.hangs else "finish"
        raise LabError(f"the job did not {expected} as planned; see the logs in {inputs}")


def _damage(network: Network, scenario: Scenario, host: int) -> None:
    if scenario.link == "slow":
        network.throttle(host, scenario.slow_link_bits_per_second)
    elif scenario.link == "cut":
        time.sleep(0.01)  # rank 0 has finished the step; let the others finish it too
        network.cut(host)


def _exited(agents: list[subprocess.Popen[bytes]]) -> int:
    return sum(agent.poll() is not None for agent in agents)


def _wait(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True
