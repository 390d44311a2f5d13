"""`py-spy dump`. Threads listed with no frames share the stack that follows them.

Thread 688514 (idle): "MainThread"
    broadcast (torch/distributed/distributed_c10d.py:1191)
"""

import re
from dataclasses import replace

from gpu_forensics.parsers.evidence.rows import ParsedFile
from gpu_forensics.parsers.evidence.traces import Stack
from gpu_forensics.parsers.formats.format import TextFormat
from gpu_forensics.parsers.formats.lines import Line
from gpu_forensics.parsers.formats.pytorch.frames import user_frame
from gpu_forensics.parsers.join.collectives import operation_name

_PROCESS = re.compile(r"Process (\d{1,9}): ")
_THREAD = re.compile(r'Thread (0x[0-9A-Fa-f]+|\d{1,9}) \([\w+]+\)(?:: "(.*)")?')
_FRAME = re.compile(r"\s+(\S+) \((.+?)(?::(\d+))?\)\s*$")
_CHECKPOINTING = re.compile(r"serialization\.py|checkpoint|safetensors")
_LAUNCHERS = ("elastic/agent", "deepspeed/launcher", "_utils/worker.py")
# The CPU runs ahead of the GPU, so a rank often waits for a collective at its next synchronisation.
_SYNCHRONISING = ("synchronize", "_engine_run_backward", "backward", "item", "wait_tensor")


def read_stacks(lines: list[Line], parsed: ParsedFile) -> bool:
    threads: list[tuple[list[tuple[Line, int | None]], list[tuple[Line, re.Match[str]]]]] = []
    pid, is_main, found = None, False, False
    for line in lines:
        if process := _PROCESS.match(line.text):
            pid = int(process[1])
        elif thread := _THREAD.match(line.text):
            found, is_main = True, thread[2] in (None, "MainThread")
            if is_main:
                if not threads or threads[-1][1]:
                    threads.append(([], []))
                threads[-1][0].append(
                    (line, pid or (int(thread[1]) if thread[1].isdigit() else None))
                )
        elif is_main and (frame := _FRAME.match(line.text[:500])):
            threads[-1][1].append((line, frame))
    named = re.findall(r"(?i)rank\D?(\d{1,7})", parsed.name)
    for owners, frames in threads:
        if frames and not any(word in frame[2] for _, frame in frames for word in _LAUNCHERS):
            stack = _describe(frames, parsed.name)
            rank = int(named[-1]) if named and len(threads) == len(owners) == 1 else None
            parsed.traces.stacks += (
                replace(stack, pid=own, rank=rank, host=line.host) for line, own in owners
            )
    return found


def _describe(frames: list[tuple[Line, re.Match[str]]], file: str) -> Stack:
    own = next((pair for pair in frames if user_frame([(pair[1][2], "", "")])), frames[0])
    where = f"{own[1][2]}:{own[1][3]} in {own[1][1]}"
    for line, frame in frames[:12]:
        if "distributed_c10d" in frame[2] or "_functional_collectives" in frame[2]:
            return Stack(line.quote(file), operation_name(frame[1]), where, None)
    if frames[0][1][1] in _SYNCHRONISING:
        return Stack(frames[0][0].quote(file), "a collective", where, None)
    if any("dataloader.py" in frame[2] for _, frame in frames):
        where = f"its data loader, from {where}"
    if any("save" in frame[1] and _CHECKPOINTING.search(frame[2]) for _, frame in frames):
        return Stack(
            own[0].quote(file), None, f"a checkpoint write, from {where}", None, is_saving=True
        )
    return Stack(own[0].quote(file), None, where, None)


def _fits(head: bytes) -> bool:
    start = head[:4096]
    is_thread = b"Thread " in start and re.search(rb'(?m)^Thread \w+ \([\w+]+\)(?:: "|\r?$)', start)
    return bool(is_thread) and b"Traceback" not in head


STACKS = TextFormat(
    "py-spy",
    "job",
    (b': "MainThread"',),
    lambda lines, file: read_stacks(lines, file.parsed),
    fits=_fits,
    quotes_code=True,
)
