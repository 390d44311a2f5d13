"""Submits one scenario's job, and says how far it has come."""

import json
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from .cluster import run
from .scenarios import Scenario

FIELDS = "JobID,JobIDRaw,JobName,Partition,State,ExitCode,Start,End,NodeList,AllocTRES"
UNDER_WAY = b" step 15 loss"


@dataclass(frozen=True)
class Submitted:
    id: str
    folder: Path

    @property
    def logs(self) -> list[Path]:
        return sorted(self.folder.glob("slurm-*.out"))

    def accounting(self) -> str:
        return run("sacct", "-D", "-P", "-j", self.id, "-o", FIELDS)

    def states(self) -> list[str]:
        """Of each run, and for an array of each task, in order."""
        rows = run("sacct", "-D", "-P", "-X", "-n", "-j", self.id, "-o", "JobID,State")
        runs = sorted((row.split("|") for row in rows.splitlines()), key=lambda row: row[0])
        return [state.split()[0] for _, state in runs]

    def awaits_blow(self) -> bool:
        """It is making progress, and the other tasks of its array have finished."""
        under_way = any(UNDER_WAY in log.read_bytes() for log in self.logs)
        return under_way and [s for s in self.states() if s != "COMPLETED"] == ["RUNNING"]

    def is_at_rest(self) -> bool:
        """Nothing more is written until a restart, if there is one."""
        active = run("squeue", "--noheader", "--states=RUNNING,COMPLETING", "--format=%F")
        return self.id not in active.split() and "|RUNNING|" not in self.accounting()


@dataclass(frozen=True)
class Job(Submitted):
    name: str
    scenario: Scenario


def submit(name: str, scenario: Scenario, folder: Path) -> Job:
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("train.py"), folder)
    (folder / "plan.json").write_text(json.dumps(scenario.plan), "utf-8")
    settings = f"PYTHON={shlex.quote(sys.executable)} OMP_NUM_THREADS=1 GLOO_SOCKET_IFNAME=lo"
    script = f"#!/bin/sh\nset -e\nexport {settings}\n{scenario.script}\n"
    (folder / "job.sh").write_text(script, "utf-8")
    options = ["--parsable", "--job-name=train", *scenario.options.split()]
    return Job(run("sbatch", *options, "job.sh", cwd=folder).strip(), folder, name, scenario)
