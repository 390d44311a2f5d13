"""Plays a training job, lets a fault spread through it and writes the files left behind.

The stages: `planning` draws a Job, `story` picks who fails and how, `spread` works out what
becomes of every rank, `joblogs` writes that down, and `labelling` says what the files can prove.
`nodes` adds kernel logs, telemetry and sacct, and amends the label with what they show.
`collectives` adds dumps, RAS reports and stacks, `timings` adds slow runs and their tables, and
`rank_labelling` amends the label once more.
The simulator shares no pattern with the parsers, so a model cannot learn a shared mistake.
"""

from .incident import Incident
from .job import LAUNCHERS, LAYOUTS
from .simulation import simulate
from .symptoms import SIMULATED_FAULTS

__all__ = ["LAUNCHERS", "LAYOUTS", "SIMULATED_FAULTS", "Incident", "simulate"]
