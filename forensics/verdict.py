"""The verdict. Its JSON schema is generated from these classes."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from gpu_forensics.parsers.evidence.faults import ActionKind, Phase

Outcome = Literal["failed", "degraded", "stopped", "healthy", "unknown"]


class _Record(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class Citation(_Record):
    file: str = Field(description="Relative to the folder given, or archive!member.")
    line: int | None = Field(description="From 1, as grep -n counts. Null for an absence.")
    text: str = Field(description="A verbatim piece of that line.")
    note: str = Field(description="Why it matters.")
    whole: str | None = Field(
        default=None, description="As it reads, where colour codes or a torn record cut text short."
    )
    count: int = Field(default=1, description="At least so many lines say the same.")


class Device(_Record):
    index: int | None = None
    bus_id: str | None = None
    uuid: str | None = None


class Suspect(_Record):
    rank: int | None
    host: str | None
    pod: str | None = Field(default=None, description="Where the host is known to be its node.")
    gpu: Device | None
    fault: str
    score: float = Field(ge=0, le=1)
    evidence: list[Citation] = []
    reasons: list[str] = Field(default=[], description="What raised its score most.")


class Alternative(_Record):
    fault: str
    probability: float = Field(ge=0, le=1)


class Action(_Record):
    kind: ActionKind
    text: str
    command: str | None = Field(default=None, description="To paste. It is never run for you.")


class InputFile(_Record):
    file: str
    format: str
    problems: list[str] = []


class LaunchSummary(_Record):
    outcome: Outcome
    fault: str
    summary: str
    restarted: bool = Field(description="The launcher or scheduler began it, not a person.")


class OtherJob(_Record):
    job_id: str | None
    files: list[str] = Field(description="Its logs; of many, the first few.")
    outcome: Outcome
    fault: str
    summary: str


class Frame(_Record):
    file: str
    line: int
    function: str
    code: str
    is_users: bool = Field(description="It is not in an installed library.")


class Error(_Record):
    type: str | None = Field(description="The exception's class. Null for any other line.")
    message: str
    where: str | None = Field(description="The innermost line of the user's own code.")
    traceback: list[Frame] = Field(description="The user's last frames, and the one that raised.")


class Restart(_Record):
    advice: Literal["yes", "elsewhere", "no"]
    reason: str
    exclude: str | None = Field(default=None, description="A host list, as sbatch takes it.")


class Checkpoint(_Record):
    step: int | None
    path: str | None
    evidence: Citation


class Change(_Record):
    kind: Literal["version", "setting", "argument", "hosts", "world_size", "transport"]
    name: str
    before: str | None = Field(description="In the baseline. Null where it was not set.")
    after: str | None


class JobFacts(_Record):
    job_id: str | None = None
    world_size: int | None = None
    hosts: list[str] = []
    last_step: int | None = None
    total_steps: int | None = None
    step_seconds: float | None = Field(default=None, description="The median step time.")
    phase: Phase | None = Field(default=None, description="Where in its life it failed or stopped.")
    last_checkpoint: Checkpoint | None = Field(default=None, description="What it can resume from.")
    lost_seconds: float | None = Field(
        default=None, description="The work from that checkpoint to the last logged step."
    )


class Place(_Record):
    kind: Literal["rank", "gpu", "host", "port", "switch", "rail", "domain", "job"]
    name: str | None


class Cue(_Record):
    name: str = Field(description="It may change between releases.")
    words: str
    added: float = Field(description="Its part of the score.")


class Explanation(_Record):
    rule: str = Field(description="What proposed it. It may change between releases.")
    fault: str
    blame: str
    accused: str | None
    score: float = Field(description="The sum of its cues. 'Cannot tell' is near 0.")
    probability: float = Field(ge=0, le=1, description="The softmax of the scores.")
    agrees: bool = Field(description="It has the verdict's fault and accused, and so adds to it.")
    evidence: Citation | None
    cues: list[Cue]


class Verdict(_Record):
    """What happened to a run, who caused it, and what to do."""

    schema_version: Literal[1] = 1
    outcome: Outcome
    fault: str = Field(description="The deepest cause proved.")
    anomaly: str | None = Field(description="The kind of hang or slowdown that the job saw.")
    blame: Literal["rank", "gpu", "host", "job", "unclear", "nobody"]
    confidence: float = Field(ge=0, le=1, description="That fault and accusation are both right.")
    summary: str
    evidence: list[Citation] = []
    suspects: list[Suspect] = Field(default=[], description="Best first; leads, if unclear.")
    alternatives: list[Alternative] = []
    actions: list[Action] = []
    missing: list[str] = Field(default=[], description="What to turn on next time.")
    inputs: list[InputFile] = []
    wait_chain: list[str] = Field(default=[], description="Who waited for whom, from the cause.")
    notes: list[str] = []
    attempts: list[LaunchSummary] = Field(default=[], description="Every launch, oldest first.")
    job: JobFacts = JobFacts()
    unexplained: list[Citation] = Field(
        default=[], description="Alarming lines that this verdict does not account for."
    )
    other_jobs: list[OtherJob] = Field(default=[], description="Whose logs were among the files.")
    locus: Place | None = Field(default=None, description="Where the fault began.")
    cause: str | None = Field(default=None, description="An id in the catalogue of causes.")
    fingerprint: str | None = Field(
        default=None, description="Equal for the same failure again. Null if healthy."
    )
    error: Error | None = Field(default=None, description="The deepest one.")
    restart: Restart | None = Field(default=None, description="Whether to start it again as it is.")
    state: Literal["running", "stalled", "ended"] | None = Field(
        default=None,
        description="Of the job, when it was diagnosed. Null if the files cannot tell.",
    )
    changes: list[Change] = Field(default=[], description="Since the run given as the baseline.")
    hypotheses: list[Explanation] = Field(
        default=[],
        description="All that were weighed, the verdict's first. Empty without --explain.",
    )

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def map_texts(value: Any, change: Callable[[str], str], kept_keys: Iterable[str] = ()) -> Any:
    """JSON data, with each text changed but those under the kept keys."""
    if isinstance(value, dict):
        return {
            k: v if k in kept_keys else map_texts(v, change, kept_keys) for k, v in value.items()
        }
    if isinstance(value, list):
        return [map_texts(item, change, kept_keys) for item in value]
    return change(value) if isinstance(value, str) else value
