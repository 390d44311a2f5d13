"""What happens to output on its way to the person who reads it."""

from collections.abc import Callable
from random import Random

from ..clues import Shows
from ..spread import Run
from .transcript import Message


def lose_output(rng: Random, run: Run, messages: list[Message]) -> list[Message]:
    kept = _choose_loss(rng, run)
    # A person with nothing at all to show would not have asked.
    return [message for message in messages if kept(message)] or messages


def _choose_loss(rng: Random, run: Run) -> Callable[[Message], bool]:
    job, story = run.job, run.story
    if story.symptom.one_bystander_only:
        bystander = rng.choice([host for host in job.hosts if host.ranks[0] not in story.culprits])
        return lambda message: message.host == bystander.index and message.speaker != "launcher"
    loss = rng.choices(("none", "rank", "host", "filter", "cut", "head"), (82, 4, 4, 3, 3, 4))[0]
    # The culprit's output is the likeliest to be lost: it died with its buffers full.
    unlucky = job.workers[min(story.culprits) if rng.random() < 0.3 else rng.randrange(job.size)]
    if loss == "rank":
        return lambda message: message.speaker != "worker" or message.rank != unlucky.rank
    if loss == "host" and job.multi_host:
        return lambda message: message.speaker == "launcher" or message.host != unlucky.host.index
    if loss == "filter" and job.uses_torchrun:  # torchrun --local-ranks-filter 0
        return lambda message: (
            message.speaker != "worker" or job.workers[message.rank or 0].local_rank == 0
        )
    if loss == "cut":
        end = story.onset + rng.choice((0.5, 3, job.timeout + 0.05))
        return lambda message: message.at <= end
    if loss == "head" and story.step > 8 * job.log_interval:  # rotation took the start
        start = job.time_of_step(story.step // 2)
        return lambda message: message.at >= start
    return lambda message: True


def garble(rng: Random, messages: list[Message]) -> list[Message]:
    """Delay, colour and tear messages, but leave every clue readable."""
    if rng.random() < 0.2:
        messages = _buffer_stdout(rng, messages)
    if rng.random() < 0.08:
        messages = [_colour(message) for message in messages]
    if rng.random() < 0.2:
        messages = [_tear(rng, message) if rng.random() < 0.04 else message for message in messages]
    return messages


def _buffer_stdout(rng: Random, messages: list[Message]) -> list[Message]:
    """Stdout comes in blocks, so its last lines land after the errors that followed them."""
    times = [message.at for message in messages]
    end = max(times)
    block = (end - min(times) + 1) * rng.uniform(0.05, 0.4)
    return [
        # The small remainder keeps the lines of one block in their order.
        message._replace(
            at=end - (end - message.at) // block * block - (end - message.at) % block * 1e-3
        )
        if message.stream == "stdout"
        else message
        for message in messages
    ]


def _colour(message: Message) -> Message:
    if message.speaker != "worker":
        return message
    code = 32 if message.stream == "stdout" else 31
    return message._replace(text=f"\x1b[{code}m{message.text}\x1b[0m")


def _tear(rng: Random, message: Message) -> Message:
    if message.shows != Shows.NOTHING or message.speaker != "worker":
        return message
    cut = rng.randrange(len(message.text))
    if rng.random() < 0.5:
        return message._replace(text=f"{message.text[:cut]}\n{message.text[cut:]}")
    return message._replace(ends_line=False)
