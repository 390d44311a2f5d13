"""All that advice may go by: the verdict's hypothesis, its error, and where the run had got to."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import basename

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.activity import (
    last_unlabelled_words,
    last_words,
    phase_in_frames,
    phase_in_words,
)
from gpu_forensics.features.logs.checkpoints import Checkpoint, last_checkpoint
from gpu_forensics.features.logs.errors import Error, error_at, related_errors, rows_near
from gpu_forensics.parsers.evidence.faults import Phase, family_of
from gpu_forensics.parsers.evidence.rows import Process, Row
from gpu_forensics.remedies.cause import Variant
from gpu_forensics.remedies.commands import job_id_of, scheduler_of
from gpu_forensics.rules.hypothesis import Hypothesis

FACTS = (
    "rank",
    "host",
    "gpu",
    "where",
    "exception",
    "step",
    "checkpoint",
    "raised_at",
    "assertion",
    "world_size",
    "job_id",
    "network_part",
    "part",
)

_AMD = re.compile(r"\b(?:HIP|RCCL|ROCm|MIOpen|amdgpu|HSA_\w+|hip[A-Z]\w+)\b|[/+]rocm")


@dataclass(frozen=True)
class Situation:
    launch: Launch
    best: Hypothesis
    confidence: float = 1
    finished_later: bool = False  # the job's last launch finished where this one did not
    is_queued_again: bool = False
    previous: "Situation | None" = None  # the launch before this one

    @cached_property
    def errors(self) -> list[Error]:
        """The cited line first. A node's record and what the job saw go together."""
        timeline, proofs = self.launch.timeline, self.best.proofs
        quotes = [proof.quote for proof in proofs if proof.quote.text]
        cited = [error_at(timeline, quote) for quote in quotes[:1]]
        if self.best.rule == "hardware":
            seen = (error_at(timeline, quote) for quote in quotes[1:3])
            cited += (error for error in seen if error.role in ("cause", "exit") or not error.row)
        elif cited and cited[0].role in (None, "fact"):
            seen = (error_at(timeline, quote) for quote in quotes[1:2])
            cited += (error for error in seen if error.role in ("cause", "exit"))
        return cited + [other for each in cited for other in related_errors(timeline, each)]

    @cached_property
    def error(self) -> Error | None:
        """The deepest error. A stop, a hang or a bare exit has none."""
        if family_of(self.best.fault) in ("stop", "hang", "slow") or self.best.fault == "none":
            return next((each for each in self.errors[:1] if each.role == "cause"), None)
        if self.best.fault == "unknown":
            return None
        worded = [each for each in self.errors[:2] if each.role not in ("exit", "stop")]
        causes = (each for each in worded if each.role == "cause")
        return next(causes, next((each for each in worded if each.row), next(iter(worded), None)))

    @cached_property
    def companion(self) -> Error | None:
        """The exception that says what the cited line does not: the other end of its chain."""
        if self.error is None or self.best.rule == "hardware":
            return None
        if self.error is not self.errors[0]:
            return self.error if self.error.type else None
        raised = [e for e in self.errors[1:] if e.event and e.event.raised and e.message]
        raised = [each for each in raised if each.message[:40] not in self.error.wording]
        if self.error.event and self.error.event.raised:
            raised = [each for each in raised if each.event and "exception" in each.event.fields]
        return min(raised, key=lambda each: each.row.line if each.row else 0, default=None)

    @cached_property
    def rows_nearby(self) -> list[Row]:
        return rows_near(self.launch.rows, self.errors[0]) if self.errors else []

    @cached_property
    def text_nearby(self) -> str:
        return "\n".join(row.text for row in self.rows_nearby)

    @cached_property
    def culprit(self) -> Process | None:
        return self.best.locus.placed(self.launch)[0] if self.best.locus.accuses else None

    @cached_property
    def last_words(self) -> Row | None:
        """Of the rank that the others waited for; or else of lines that name no rank."""
        if family_of(self.best.fault) != "hang":
            return None
        timeline, culprit = self.launch.timeline, self.culprit
        own = last_words(timeline, self.best.suspects[0]) if self.best.blame == "rank" else None
        may_be_its = culprit is None or culprit.rank == 0  # most programs log on rank 0 alone
        return own or (last_unlabelled_words(timeline) if may_be_its else None)

    @cached_property
    def phase(self) -> Phase | None:
        """The culprit's own frames and words know better than the job's last progress line."""
        launch, timeline = self.launch, self.launch.timeline
        has_trained = any(row.phase == "training" for row in timeline.course.rows)
        frames = self.error.frames if self.error else ()
        if family_of(self.best.fault) == "hang":
            trace = launch.traces.get(self.culprit.rank) if self.culprit else None
            stacks = (s for s in launch.rows.traces.stacks if s.is_saving and not s.waits_in)
            told = [trace and trace.where, self.last_words and self.last_words.text]
            phases = [phase_in_words(text) for text in told if text]
            if phase := "checkpoint" if any(stacks) else next(filter(None, phases), None):
                return phase
            frames = next((echo.frames for echo in timeline.echoes if echo.frames), ())
        return phase_in_frames(frames, has_trained) or launch.phase

    @cached_property
    def checkpoint(self) -> Checkpoint | None:
        own = last_checkpoint(self.launch.timeline, died_saving=self.phase == "checkpoint")
        is_restart = self.previous and self.launch.rows.restarted and self.step
        earlier = self.previous.checkpoint if self.previous and is_restart and not own else None
        return own or (earlier and replace(earlier, lost_seconds=None))

    @property
    def has_finished(self) -> bool:
        """Its work is done, whatever else went wrong."""
        course = self.launch.timeline.course
        if self.launch.has_failed:
            return course.has_its_result
        return bool(course.finish) and self.best.fault != "unknown"

    @property
    def was_cut_short(self) -> bool:
        """It ended, and before its work was done."""
        has_ended = self.launch.has_failed or family_of(self.best.fault) == "stop"
        is_done = self.finished_later or self.launch.timeline.course.finish
        return has_ended and self.best.fault != "none" and not is_done

    @property
    def step(self) -> int | None:
        last = self.launch.timeline.course.last_counted
        return last.step if last and last.phase == "training" else None

    @cached_property
    def variants(self) -> tuple[Variant, ...]:
        """The keys of advice that suit this run, the most particular first."""
        texts = [f"{each.wording} {each.traceback}" for each in self.errors]
        texts += (event.text for event in self.launch.timeline.facts("nccl_version")[:1])
        has_amds_tools = self.launch.sources & {"amd-smi", "rocm-smi", "amd-exporter"}
        vendor: Variant = "amd" if has_amds_tools or any(map(_AMD.search, texts)) else "nvidia"
        scheduler = scheduler_of(self.launch)
        return (vendor, scheduler, "default") if scheduler else (vendor, "default")

    @cached_property
    def facts(self) -> dict[str, str]:
        """What any template may use, where it is known."""
        culprit, error, saved = self.culprit, self.error, self.checkpoint
        frame = error.own_frame if error else None
        last = error.frames[-1] if error and error.frames else None
        known = {
            "rank": culprit and culprit.rank,
            "host": culprit and culprit.host,
            "gpu": culprit and culprit.gpu.index,
            "where": frame and f"{basename(frame.file)}:{frame.line}",
            "raised_at": last and f"{basename(last.file)}:{last.line}",
            "assertion": error and error.assertion,
            "exception": error and error.type and error.type.rpartition(".")[2],
            "step": self.step and f"{self.step:,}",
            "checkpoint": saved and (saved.path or (saved.step and f"step {saved.step:,}")),
            "world_size": self.launch.rows.world_size,
            "network_part": self.best.locus.part and self.best.locus.part.name,
            "job_id": job_id_of(self.launch),
            **self.best.facts,
        }
        return {name: str(value) for name, value in known.items() if value is not None}
