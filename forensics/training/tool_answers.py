"""Another tool's answer for one case: those keys of a verdict's JSON that grading reads."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from gpu_forensics.parsers.evidence.faults import ActionKind
from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.parsers.text.devices import bus_id
from gpu_forensics.parsers.text.hosts import short_host
from gpu_forensics.verdict import Device, Outcome, Place

_SHOWN_CHARS = 2000  # or an answer that pastes the whole log would always show the cause
_Shown = Annotated[str, AfterValidator(lambda text: text[:_SHOWN_CHARS])]


class _Suspect(BaseModel):
    rank: int | None = None
    host: Annotated[str, AfterValidator(short_host)] | None = None
    gpu: Device | None = None

    @model_validator(mode="after")
    def _spell_bus_id_as_labels_do(self) -> Self:
        if self.gpu and self.gpu.bus_id:
            self.gpu.bus_id = bus_id(self.gpu.bus_id)
        return self


class _Citation(BaseModel):
    text: _Shown


class _Action(BaseModel):
    kind: ActionKind
    text: str = ""
    command: str | None = None


class ToolAnswer(BaseModel):
    fault: str
    blame: Literal["rank", "gpu", "host", "job", "unclear", "nobody"]
    actions: list[_Action] = Field(min_length=1)
    outcome: Outcome | None = None
    suspects: list[_Suspect] = []
    summary: _Shown = ""
    evidence: list[_Citation] = []
    locus: Place | None = None
    confidence: float | None = Field(default=None, ge=0, le=1)

    @model_validator(mode="after")
    def _no_fault_means_healthy(self) -> Self:
        if self.outcome is None and self.fault == "none":
            self.outcome = "healthy"
        return self


# No label accepts this fault, so a tool gains nothing by passing over the hard cases.
NO_ANSWER = ToolAnswer(fault="(no answer)", blame="unclear", actions=[_Action(kind="investigate")])


def read_answer(path: Path) -> ToolAnswer:
    try:
        return ToolAnswer.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {': '.join([*map(str, first['loc']), first['msg']])}") from None
