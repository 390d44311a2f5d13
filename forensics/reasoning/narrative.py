"""The summary: what happened to the culprit, and what became of the others."""

import re

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.logs.order import earliest
from gpu_forensics.parsers.evidence.faults import ACCUSING_BLAMES
from gpu_forensics.parsers.text.clock import show_time
from gpu_forensics.parsers.text.quoting import mask_secrets
from gpu_forensics.remedies.matching import Remedy
from gpu_forensics.remedies.situation import Situation
from gpu_forensics.rules.hypothesis import Hypothesis
from gpu_forensics.rules.phrases import (
    count,
    describe_operation,
    describe_process,
    duration,
    list_ranks,
)

_QUOTED_CHARS, _RECOGNISABLE = 240, 20
_STAGES = 10  # "Step 3/3: train" counts a script's stages
_SHELL_LINE = re.compile(r": line \d+: ")
_DOING = {
    "start_up": "starting up",
    "rendezvous": "waiting for its processes to meet",
    "first_collective": "in its first collectives",
    "data_preparation": "preparing its data",
    "evaluation": "evaluating",
    "checkpoint": "saving a checkpoint",
}


def headline(situation: Situation) -> str:
    launch, best = situation.launch, situation.best
    subject = (
        "The job"
        if launch.node.has_job
        else "What the nodes recorded"
        if best.fault == "none"
        else "A job"
    )
    if best.blame in ACCUSING_BLAMES:
        subject = describe_process(best.locus.placed(launch)[0])
    elif (
        best.rule in ("first_failure", "reader")
        and best.blame == "unclear"
        and best.topic != "unnamed_culprit"
    ):
        subject = "A process that the files do not name"
    when = (
        f" at {show_time(best.time)}" if best.time and best.rule not in ("hang", "timeout") else ""
    )
    event, comma, remark = re.split(r"(, (?!and )|$)", best.says, maxsplit=1)
    return f"{subject} {event}{when}{comma}{remark}{_message(situation) or '.'}"


def _message(situation: Situation) -> str:
    """An exception's class alone says little. Other lines have words of their own."""
    error = situation.error
    if error is None or error is not situation.errors[0] or not (error.type and error.event):
        return ""
    if not error.message and error.assertion:
        return f": assert {_clipped(error.assertion)}"
    is_cited = error.message[:_RECOGNISABLE] in error.event.text
    is_told = error.message and ("exception" in error.event.fields or not is_cited)
    return f": {_clipped(error.message)}" if is_told else ""


def aftermath(situation: Situation, remedy: Remedy) -> str:
    launch, best, words = situation.launch, situation.best, situation.last_words
    sentences = [remedy.says, best.detail]
    other = situation.companion
    if clue := remedy.clue:
        sentences.insert(0, f"The log also says {_in_quotes(clue.whole or clue.text)}")
    elif other and other.type:
        said = f"{other.type.rpartition('.')[2]}: {other.message}"
        sentences.insert(0, f"With it came {_in_quotes(said)}")
    if words:
        whose = "The last words before the wait" if words.process.shared else "Its last words"
        sentences.append(f"{whose} were {_in_quotes(words.text)}")
    if best.blame in ACCUSING_BLAMES:
        sentences += [_fellows(best), _victims(launch, best)]
    sentences += [_how_far(situation), _what_is_saved(situation)]
    return " ".join(filter(None, sentences)) or _what_it_rests_on(launch)


def _fellows(best: Hypothesis) -> str:
    ranks = [suspect.rank for suspect in best.suspects[1:] if suspect.rank is not None]
    if not ranks:
        return ""
    return (
        f"So did {list_ranks(ranks)}." if best.blame == "rank" else f"It hit {list_ranks(ranks)}."
    )


def _victims(launch: Launch, best: Hypothesis) -> str:
    guilty = {suspect.rank for suspect in best.suspects}
    if best.blame == "host":
        guilty |= set(launch.ranks_by_host.get(best.suspects[0].host or "", []))
    echoed = {process.rank for process in launch.timeline.echoes_of} | launch.waiters
    victims = echoed - guilty - {None}
    if not victims:
        return ""
    waits = launch.graph.waits
    fate = "only waited for it" if launch.hung else "only lost touch with it"
    if len(waits) == 1 and best.rule != "hang":
        fate += f" in {describe_operation(waits[0].example)}"
    named = torchrun_root_cause(launch)
    if victims == {named}:
        return f"Rank {named}, which torchrun named, {fate}."
    decoy = f", including rank {named}, which torchrun named" if named in victims else ""
    return f"{count(len(victims), 'other rank')} {fate}{decoy}."


def torchrun_root_cause(launch: Launch) -> int | None:
    heading = earliest(launch.timeline.facts("root_cause_heading"))
    for entry in launch.timeline.facts("summary_entry") if heading else ():
        if heading and entry.file == heading.file and entry.line > heading.line:
            return entry.process.rank
    return None


def _how_far(situation: Situation) -> str:
    """Not every form of progress line is known, so the run may have got further than this."""
    phase, last = situation.phase, situation.launch.timeline.course.last_counted
    error = situation.error
    is_the_shells = error is not None and bool(_SHELL_LINE.search(error.wording))  # at any stage
    is_guess = phase == "start_up" and (error is None or is_the_shells)
    doing = _DOING.get(phase or "") if situation.was_cut_short and not is_guess else None
    is_a_stage = (
        last and (last.total or _STAGES) < _STAGES and last.loss is None and not last.is_bar
    )
    if last is None or not last.step or is_a_stage or situation.finished_later:
        return f"It was {doing}." if doing else ""
    counted = f"{last.step:,}" + (f" of {last.total:,}" if last.total else "")
    counts_epochs = (last.step, last.total) == (last.epoch, last.epochs)
    counted += f" in epoch {last.epoch:,}" if last.epoch is not None and not counts_epochs else ""
    if last.phase == "evaluation":
        return f"It had reached batch {counted} of an evaluation."
    unit = "epoch" if counts_epochs else "step"
    return f"It had reached {unit} {counted}{f', and was {doing}' if doing else ''}."


def _what_is_saved(situation: Situation) -> str:
    saved = situation.checkpoint
    if saved is None or not situation.was_cut_short:
        return ""
    name = f"step {saved.step:,}" if saved.step else saved.path
    seconds = round(saved.lost_seconds or 0)
    lost = f", {duration(seconds)} of work earlier" if seconds else ""
    if saved.is_resumed:
        return f"It had resumed from {name or 'a checkpoint'}{lost}, and logged no save since."
    place = f"logged at {saved.quote.file}:{saved.quote.line}"
    return f"The last checkpoint is {name or place}{lost}."


def _what_it_rests_on(launch: Launch) -> str:
    if not launch.rows.outputs:
        return f"No job log was given; this rests on {', '.join(sorted(launch.sources))} alone."
    last = launch.timeline.course.last_counted
    if last and last.step == 0:
        return "No step after its first was recognised in the files."
    return "No step number was recognised in the files."


def _in_quotes(text: str) -> str:
    """It ends a sentence."""
    text = _clipped(text)
    return f'"{text}"' if text.endswith((".", "!", "?")) else f'"{text}".'


def _clipped(text: str) -> str:
    text = " ".join(mask_secrets(text).split())
    return text if len(text) <= _QUOTED_CHARS else f"{text[:_QUOTED_CHARS]}..."
