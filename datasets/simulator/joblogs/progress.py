"""What training prints while all is well."""

from ..clues import Shows
from ..job import Worker
from .transcript import Stream, Transcript, logging_stamp, stamp

_DATED_FRAMEWORKS = ("megatron", "plain")
_MOST_LINES_FROM_ALL_RANKS = 400
_CLOSING_LINES = {
    "megatron": "[after training is done] datetime: {clock} ",
    "huggingface": "{{'train_runtime': {seconds:.1f}, 'train_loss': 1.92, 'epoch': 1.0}}",
    "lightning": "`Trainer.fit` stopped: `max_steps={step}` reached.",
    "tqdm": "Done. Saved the final model to out/final",
    "plain": "{clock} INFO Training complete after {step} steps",
    "plain_every_rank": "training finished in {seconds:.0f}s",
}


def write_progress(log: Transcript) -> None:
    job, story, symptom = log.job, log.story, log.story.symptom
    _write_greetings(log)
    # Megatron reports from the last rank, which holds the loss.
    reporter = job.workers[-1 if job.framework == "megatron" else 0]
    steps = range(job.log_interval, story.step + 1, job.log_interval)
    everyone_from = len(steps) - max(1, _MOST_LINES_FROM_ALL_RANKS // job.size)
    nan_from = len(steps) - log.rng.randint(1, 3) if symptom.nan_loss else len(steps)
    dates_the_stall = symptom.spread == "silent" and job.framework in _DATED_FRAMEWORKS
    stream: Stream = "stderr" if job.framework in ("tqdm", "plain") else "stdout"
    for index, step in enumerate(steps):
        is_nan = index >= nan_from
        loss = "nan" if is_nan else f"{1.7 + 8 / (1 + step / 30) + log.rng.gauss(0, 0.04):.4f}"
        shows = Shows.CAUSE if is_nan or (dates_the_stall and step == steps[-1]) else Shows.NOTHING
        everyone = job.framework == "plain_every_rank" and index >= everyone_from
        for worker in job.workers if everyone else (reporter,):
            log.worker(
                worker, job.time_of_step(step), _step_line(log, worker, step, loss), shows, stream
            )
    if len(steps) > 2 and log.rng.random() < 0.4:
        saved = log.rng.choice(steps[:-1])
        text = f"Saving checkpoint at step {saved} to /scratch/ckpt"
        log.worker(job.workers[0], job.time_of_step(saved) + 0.01, text, stream="stdout")
    if symptom.site == "checkpoint":
        log.worker(
            job.workers[0],
            story.onset - 0.01,
            f"Saving checkpoint at step {story.step} to /scratch/ckpt",
            stream="stdout",
        )
    if symptom.ending == "finish":
        text = _CLOSING_LINES[job.framework].format(
            clock=stamp(reporter.host, story.onset),
            seconds=story.onset - job.start,
            step=story.step,
        )
        log.worker(
            reporter,
            story.onset,
            text,
            Shows.CAUSE if "none" in (story.fault, symptom.looks_like) else Shows.NOTHING,
            stream,
        )


def _write_greetings(log: Transcript) -> None:
    job = log.job
    settings = (
        f"Config: world_size={job.size} backend={job.backend} timeout={job.timeout} "
        "detect_anomaly=False abort_on_nan=True"
    )
    log.worker(job.workers[0], job.start + 3, settings, stream="stdout")
    if log.story.symptom.before_groups_exist:
        return
    shape = log.rng.choice((
        "", "", "rank {rank}/{size} on {host}, local rank {local}, pid {pid}",
        "[{host}] RANK={rank} LOCAL_RANK={local} WORLD_SIZE={size}",
    ))  # fmt: skip
    if job.framework == "lightning":
        shape = "Initializing distributed: GLOBAL_RANK: {rank}, MEMBER: {member}/{size}"
    for worker in job.workers if shape else ():
        text = shape.format(
            rank=worker.rank,
            member=worker.rank + 1,
            size=job.size,
            host=worker.host.name,
            local=worker.local_rank,
            pid=worker.pid,
        )
        log.worker(worker, job.start + 10 + log.rng.random(), text, stream="stdout")


def _step_line(log: Transcript, worker: Worker, step: int, loss: str) -> str:
    job, total = log.job, log.story.planned_steps
    at, pace = job.time_of_step(step), job.pace_at(step) * log.rng.uniform(0.97, 1.04)
    if job.framework == "megatron":
        scientific = loss if loss == "nan" else f"{float(loss):.6E}"
        return (
            f" [{stamp(worker.host, at)}] iteration {step:8d}/{total:8d} | consumed samples: "
            f"{step * 512:12d} | elapsed time per iteration (ms): {pace * 1000:.1f} | learning "
            f"rate: 3.000000E-04 | lm loss: {scientific} | grad norm: 0.812 | number of skipped "
            "iterations:   0 | number of nan iterations:   0 |"
        )
    if job.framework == "plain":
        return (
            f"{logging_stamp(worker.host, at)} INFO step {step}/{total} loss {loss} lr 3.0e-04 "
            f"{pace:.2f}s/step"
        )
    if job.framework == "plain_every_rank":
        return f"[rank {worker.rank}] step={step} loss={loss} time={pace:.3f}s"
    filled = 10 * step // total
    bar = (
        f"{100 * step // total:3d}%|{'█' * filled:<10}| {step}/{total} "
        f"[{_span(step * pace)}<{_span((total - step) * pace)}, {pace:5.2f}s/it"
    )
    if job.framework == "huggingface":
        return (
            f"\r{bar}]\r{{'loss': {loss}, 'grad_norm': 0.81, 'learning_rate': 2e-05, 'epoch': "
            f"{step / total:.2f}}}"
        )
    if job.framework == "lightning":
        return f"\rEpoch 0: {bar}, v_num=3, train_loss={loss}]"
    return f"\r{bar}, loss={loss}]"


def _span(seconds: float) -> str:
    hours, rest = divmod(int(seconds), 3600)
    return f"{f'{hours}:' if hours else ''}{rest // 60:02d}:{rest % 60:02d}"
