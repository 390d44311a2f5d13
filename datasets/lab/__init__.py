"""Real torchrun jobs on CPU under the probe, with injected faults and known answers.

`scenarios` says what goes wrong and when, `train` is the job, `network` builds hosts and links out
of network namespaces, `launch` starts and stops torchrun, and `runner` puts them together.
"""

from .network import can_make_namespaces
from .runner import LabError, run_scenario
from .scenarios import SCENARIOS, Scenario

__all__ = ["SCENARIOS", "LabError", "Scenario", "can_make_namespaces", "run_scenario"]
