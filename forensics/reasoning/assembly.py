"""The best hypothesis, put into the shape of a verdict."""

from collections.abc import Sequence

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.liveness import State
from gpu_forensics.features.logs.errors import Error
from gpu_forensics.parsers.evidence.faults import family_of
from gpu_forensics.parsers.evidence.node import Quote
from gpu_forensics.parsers.evidence.rows import LaunchRows, ParsedFile
from gpu_forensics.parsers.text.quoting import mask_secrets
from gpu_forensics.reasoning import explaining
from gpu_forensics.reasoning.errors import shown_error
from gpu_forensics.reasoning.explaining import MAX_EVIDENCE, citations, cite
from gpu_forensics.reasoning.judging import Judged
from gpu_forensics.reasoning.launches import by_job, decide, decide_within_job, launch_before
from gpu_forensics.reasoning.narrative import aftermath, headline
from gpu_forensics.reasoning.notes import notes_on
from gpu_forensics.remedies.actions import recommend
from gpu_forensics.remedies.cause import Cause
from gpu_forensics.remedies.fingerprint import fingerprint_of
from gpu_forensics.remedies.matching import Remedy, find_remedy
from gpu_forensics.remedies.missing import what_is_missing
from gpu_forensics.remedies.restart import advise_restart
from gpu_forensics.remedies.situation import Situation
from gpu_forensics.rules.hypothesis import Proof
from gpu_forensics.verdict import (
    Change,
    Checkpoint,
    Citation,
    InputFile,
    JobFacts,
    LaunchSummary,
    OtherJob,
    Place,
    Verdict,
    map_texts,
)

_TELLING_CHARS = 30


def assemble(
    files: list[ParsedFile],
    launches: list[Judged],
    explain: bool = False,
    site_causes: Sequence[Cause] = (),
    changes: Sequence[Change] = (),
) -> Verdict:
    judged, outcome = decide(launches)
    launch, best = judged.launch, judged.best
    jobs = {own[0].launch.rows.job: own for own in by_job(launches)}
    last = jobs.pop(launch.rows.job)[-1]
    earlier = launch_before(judged, launches)
    situation = Situation(
        launch,
        best,
        judged.confidence,
        finished_later=last.outcome == "healthy" and last.launch is not launch,
        is_queued_again=last.launch.rows.is_queued_again,
        previous=Situation(earlier.launch, earlier.best) if earlier else None,
    )
    remedy = find_remedy(situation, site_causes)
    actions = recommend(situation, remedy)
    verdict = Verdict(
        outcome=outcome,
        fault=best.fault,
        anomaly=best.anomaly,
        blame=best.blame,
        confidence=round(judged.confidence, 2),
        summary=f"{headline(situation)}\n{aftermath(situation, remedy)}",
        evidence=explaining.evidence(_proofs(situation, remedy)),
        suspects=explaining.suspects(judged),
        alternatives=explaining.alternatives(judged),
        actions=actions,
        missing=what_is_missing(situation, remedy),
        inputs=[InputFile(file=f.name, format=f.format, problems=f.problems) for f in files],
        wait_chain=list(best.chain),
        notes=notes_on(launch, best),
        attempts=[
            LaunchSummary(
                outcome=each.outcome,
                fault=each.best.fault,
                summary=headline(Situation(each.launch, each.best)),
                restarted=each.launch.rows.restarted,
            )
            for each in launches
        ],
        job=_job_facts(situation),
        unexplained=_unexplained(launch if outcome != "degraded" else last.launch, situation),
        other_jobs=list(map(_other_job, jobs.values())),
        locus=place_of(judged),
        cause=remedy.cause.cause if remedy.cause else None,
        fingerprint=fingerprint_of(situation, remedy),
        error=shown_error(situation.error) if situation.error else None,
        restart=advise_restart(situation, remedy, actions[0], site_causes),
        state=_state(last),
        changes=list(changes),
        hypotheses=explaining.explanations(judged) if explain else [],
    )
    # Quotes stop short of secrets, but a note or a problem may repeat some other part of a line.
    return Verdict.model_validate(
        map_texts(verdict.to_dict(), without_secrets, ("file", "files", "text", "cause"))
    )


def _state(last: Judged) -> State | None:
    """Errors that no sign of life follows are the end, though no launcher confirms it."""
    launch = last.launch
    if launch.liveness.state or not launch.node.has_job:
        return launch.liveness.state
    if family_of(last.best.fault) == "hang" and not launch.timeline.echoes:
        return "stalled"  # by dumps or stacks, as it was when they were taken
    return (
        "ended"
        if (last.outcome == "healthy" and launch.rows.outputs) or launch.has_failed
        else None
    )


def without_secrets(text: str) -> str:
    return mask_secrets(text if text.isascii() else text.encode(errors="replace").decode())


def _proofs(situation: Situation, remedy: Remedy) -> list[Proof]:
    proofs = list(situation.best.proofs)
    if remedy.clue:
        proofs.insert(1, Proof(remedy.clue, "it tells which cause this is"))
    elif other := situation.companion:
        proofs.insert(1, Proof(other.quote, "the exception that came with it"))
    if words := situation.last_words:
        proofs.insert(2, Proof(words.quote, "the last words before the wait"))
    return proofs


def _unexplained(launch: Launch, situation: Situation) -> list[Citation]:
    best, error = situation.best, situation.error
    # An unknown verdict's lead is its first evidence, and is still not accounted for.
    cited = {proof.quote for proof in best.proofs} if best.fault != "unknown" else set()
    proofs = (Proof(each.row.quote, each.note) for each in launch.unexplained[: 2 * MAX_EVIDENCE])
    return citations([p for p in proofs if p.quote not in cited and not _repeats(p.quote, error)])


def _repeats(quote: Quote, error: Error | None) -> bool:
    """Whether the line is part of the error, or a logger's copy of it."""
    if error is None:
        return False
    text, start = quote.whole or quote.text, error.message[:_TELLING_CHARS]
    return text in error.wording or (len(start) == _TELLING_CHARS and start in text)


def place_of(judged: Judged) -> Place | None:
    locus = judged.best.locus
    if locus.part:
        return Place(kind=locus.part.kind, name=locus.part.name)
    if locus.blame == "job":
        return Place(kind="job", name=_job_id(judged.launch.rows))
    if not locus.accuses:
        return None
    first = locus.placed(judged.launch)[0]
    if locus.blame == "host":
        return Place(kind="host", name=first.host)
    if locus.blame == "rank":
        return Place(kind="rank", name=None if first.rank is None else str(first.rank))
    index = None if first.gpu.index is None else str(first.gpu.index)
    return Place(kind="gpu", name=first.gpu.uuid or first.gpu.bus_id or index)


def _other_job(launches: list[Judged]) -> OtherJob:
    judged, outcome = decide_within_job(launches)
    return OtherJob(
        job_id=_job_id(judged.launch.rows),
        files=sorted({row.file for row in judged.launch.rows.outputs})[:MAX_EVIDENCE],
        outcome=outcome,
        fault=judged.best.fault,
        summary=headline(Situation(judged.launch, judged.best)),
    )


def _job_id(rows: LaunchRows) -> str | None:
    return next((record.job_id for record in rows.records), rows.job_id)


def _job_facts(situation: Situation) -> JobFacts:
    rows, course = situation.launch.rows, situation.launch.timeline.course
    is_healthy, saved = situation.best.fault == "none", situation.checkpoint
    last = course.last_counted
    return JobFacts(
        job_id=_job_id(rows),
        world_size=rows.world_size,
        hosts=sorted(rows.all_hosts),
        last_step=last.step if last else None,
        total_steps=last.total if last else None,
        step_seconds=course.step_seconds,
        phase=None if is_healthy else situation.phase,
        last_checkpoint=Checkpoint(
            step=saved.step,
            path=saved.path,
            evidence=cite(saved.quote, "the last checkpoint"),
        )
        if saved
        else None,
        lost_seconds=saved.lost_seconds if saved and situation.was_cut_short else None,
    )
