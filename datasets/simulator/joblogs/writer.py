"""Gathers every speaker's output, damages it and lays it out as files."""

from collections import defaultdict
from random import Random

from ..clues import Clue
from ..spread import Run
from .alarms import write_alarms
from .damage import garble, lose_output
from .echoes import write_echoes
from .failure import write_symptoms
from .file_layout import FileLayout
from .launchers import write_deepspeed, write_mpirun
from .mpi import write_hydra, write_jsrun, write_pals
from .nccl import write_nccl_info
from .progress import write_progress
from .ray import write_ray
from .ray_relay import relay
from .schedulers import write_scheduler
from .torchrun import write_torchrun
from .transcript import Message, Transcript

# The launchers come last, because their summaries quote the workers.
_SPEAKERS = (
    write_nccl_info, write_progress, write_alarms, write_symptoms, write_echoes, write_torchrun,
    write_deepspeed, write_mpirun, write_hydra, write_pals, write_jsrun, write_ray,
    write_scheduler,
)  # fmt: skip


def write_job_logs(
    rng: Random, run: Run, earlier: Run | None, lesser: list[Message]
) -> tuple[dict[str, bytes], list[Clue]]:
    """The files, and the clues about `run` that are left in them."""
    layout = FileLayout(rng, run.job)
    messages = garble(rng, lose_output(rng, run, _transcribe(rng, run) + lesser))
    messages = relay(run.job, messages)
    pieces: defaultdict[str, list[str]] = defaultdict(list)
    if earlier and not run.story.symptom.one_bystander_only:
        layout.append(pieces, earlier.job, relay(earlier.job, _transcribe(rng, earlier)))
    layout.append(pieces, run.job, messages)
    files = {name: "".join(texts).encode() for name, texts in sorted(pieces.items())}
    clues = [
        Clue(message.shows | layout.reveals(message), message.host, message.rank)
        for message in messages
        if message.shows
    ]
    return files, clues


def _transcribe(rng: Random, run: Run) -> list[Message]:
    transcript = Transcript(rng, run)
    for speaker in _SPEAKERS:
        speaker(transcript)
    return transcript.messages
