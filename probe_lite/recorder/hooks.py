"""Everything that the probe changes in torch. Each hook stands or falls alone."""

from __future__ import annotations

import functools
import importlib
import re
import time
from typing import Any, Callable, Protocol

from probe_lite.journal.journal import Journal
from probe_lite.journal.layout import FAILED, UNOBSERVED
from probe_lite.recorder.collectives import Collectives
from probe_lite.recorder.completion import Completions, Pending, storage_of
from probe_lite.recorder.device.operations import DeviceOperations, Queued
from probe_lite.recorder.marks import Marks
from probe_lite.recorder.operators import NAMES, Operator

OLDEST_TORCH = (2, 4)  # the first with OpOverload.redispatch
_libraries: list[Any] = []  # an override lasts as long as its library object


class Probe(Protocol):
    """What the hooks report to. A fork replaces its parts, so they are looked up at each call."""

    journal: Journal
    completions: Completions
    marks: Marks
    collectives: Collectives | None
    is_tracing: Callable[[], bool]
    device: DeviceOperations | None
    public_marks: tuple[Callable[..., Any], ...]

    def watch_collectives(self) -> None: ...


def install(torch: Any, probe: Probe) -> dict[str, str | None]:
    """Install every hook, and return for each what went wrong, or None."""
    if (version := _version(torch)) and version < OLDEST_TORCH:
        text = f"no collective is recorded: it needs torch 2.4 or later, not {torch.__version__}"
        probe.journal.warn("torch", text)
        return {"version": text}
    problems: dict[str, str | None] = {}
    for name, hook in HOOKS.items():
        try:
            hook(torch, probe)
            problems[name] = None
        except Exception as error:
            problems[name] = repr(error)
            probe.journal.warn(name, f"the {name} hook is left out: {error!r}")
    return problems


def _version(torch: Any) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", str(getattr(torch, "__version__", "")))[:2]))


def _hide(torch: Any, function: Callable[..., Any]) -> Callable[..., Any]:
    """Keep Dynamo out of a function and its callees, without the slow import of torch._dynamo."""
    frames = torch._C._dynamo.eval_frame
    if hasattr(frames, "set_code_exec_strategy"):
        skip = frames._FrameAction.SKIP
        frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))
        return function
    hidden: Callable[..., Any] = torch._disable_dynamo(function)
    return hidden


def _override(torch: Any, overload: Any, kernel: Callable[..., Any]) -> None:
    # BackendSelect is the last key before the backend, and every caller passes it, C++ included.
    library = torch.library.Library(overload.namespace, "IMPL")
    library.impl(overload, _hide(torch, kernel), "BackendSelect", with_keyset=True)
    _libraries.append(library)


def _redispatcher(overload: Any) -> Any:
    """What `overload.redispatch` calls, where it can be had: a call less for each collective."""
    return getattr(getattr(overload, "_handle", None), "redispatch_boxed", overload.redispatch)


def _kernel(torch: Any, probe: Probe, operator: Operator) -> Callable[..., Any]:
    redispatch, keys = _redispatcher(operator.overload), torch._C.DispatchKey
    own_key, meta = keys.BackendSelect, keys.Meta

    def kernel(keyset: Any, *args: Any, **kwargs: Any) -> Any:
        call, collectives = None, probe.collectives
        try:
            if collectives and not keyset.has(meta):  # tracing communicates nothing
                call = collectives.enter(operator, args)
        except Exception as error:
            probe.journal.warn("enter", f"{operator.name} was not recorded: {error!r}")
        try:
            result = redispatch(keyset.remove(own_key), *args, **kwargs)
        except Exception:
            if call:
                call.file.finish(call.record, time.time(), FAILED)
            raise
        if call and collectives:
            try:
                collectives.issued(call, operator, args, result)
            except Exception as error:
                call.file.finish(call.record, UNOBSERVED)
                probe.journal.warn("issued", f"no finish time for {operator.name}: {error!r}")
        return result

    return kernel


def _collectives(torch: Any, probe: Probe) -> None:
    probe.watch_collectives()
    # All are inspected before any is overridden: half a set would shift sequence numbers.
    operators = [Operator(torch, symbol) for symbol in NAMES if hasattr(torch.ops.c10d, symbol)]
    for operator, kernel in [(each, _kernel(torch, probe, each)) for each in operators]:
        _override(torch, operator.overload, kernel)


def _quietly(probe: Probe, function: Callable[..., Any], *args: Any) -> Any:
    try:
        return function(*args)
    except Exception as error:
        probe.journal.warn(function.__name__, f"{function.__name__} failed: {error!r}")
        return None


def _waits(torch: Any, probe: Probe) -> None:
    original = torch.distributed.Work.wait

    @functools.wraps(original)
    def wait(work: Any, *args: Any, **kwargs: Any) -> Any:
        if probe.device and (queued := probe.device.take(work)):
            return _hold_stream(probe, probe.device, queued, original, work, *args, **kwargs)
        pending = probe.completions.waiting_on(work)
        return _block(probe, pending, original, work, *args, **kwargs)

    torch.distributed.Work.wait = _hide(torch, wait)


def _functional_waits(torch: Any, probe: Probe) -> None:
    overload = torch.ops._c10d_functional.wait_tensor.default
    redispatch, own_key = overload.redispatch, torch._C.DispatchKey.BackendSelect

    def wait_tensor(keyset: Any, tensor: Any) -> Any:
        device = probe.device
        if device and (queued := device.take_by_output(_storage(tensor))):
            return _hold_stream(probe, device, queued, redispatch, keyset.remove(own_key), tensor)
        pending = _quietly(probe, probe.completions.waiting_on_tensor, tensor)
        result = _block(probe, pending, redispatch, keyset.remove(own_key), tensor)
        probe.completions.sweep(thorough=False)
        return result

    _override(torch, overload, wait_tensor)


def _storage(tensor: Any) -> int:
    try:
        return 0 if tensor.is_meta else storage_of(tensor)
    except RuntimeError:  # a subclass without storage
        return 0


def _hold_stream(
    probe: Probe,
    device: DeviceOperations,
    queued: Queued,
    wait: Callable[..., Any],
    /,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """A wait that holds up the current stream and not the host."""
    before = _quietly(probe, device.timeline.stamp)
    try:
        result = wait(*args, **kwargs)
    except Exception:
        queued.finish(time.time(), FAILED)
        raise
    _quietly(probe, device.resumed, [queued], before)
    return result


def _block(
    probe: Probe, pending: Pending | None, wait: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    if pending is None:
        return wait(*args, **kwargs)
    try:
        result = wait(*args, **kwargs)
    except Exception:
        _quietly(probe, probe.completions.waited, pending, True)
        raise
    _quietly(probe, probe.completions.waited, pending, result is False)  # False: aborted
    return result


def _batches(torch: Any, probe: Probe) -> None:
    group_type = torch.distributed.ProcessGroup
    start, end = group_type._start_coalescing, group_type._end_coalescing

    def start_coalescing(group: Any, *args: Any, **kwargs: Any) -> None:
        start(group, *args, **kwargs)
        if probe.collectives:
            probe.collectives.begin_batch(group)

    def end_coalescing(group: Any, *args: Any, **kwargs: Any) -> Any:
        work, failed = None, True
        try:
            work, failed = end(group, *args, **kwargs), False
        finally:
            if probe.collectives:
                _quietly(probe, probe.collectives.end_batch, group, work, failed)
        return work

    group_type._start_coalescing = _hide(torch, start_coalescing)
    group_type._end_coalescing = _hide(torch, end_coalescing)


def _graph_capture(torch: Any, probe: Probe) -> None:
    # Querying an event from any thread would invalidate a CUDA graph that is being captured.
    graph_type = torch.cuda.CUDAGraph
    begin, end = graph_type.capture_begin, graph_type.capture_end

    def resume() -> None:
        if probe.device:
            probe.device.timeline.resume()

    @functools.wraps(begin)
    def capture_begin(*args: Any, **kwargs: Any) -> None:
        if probe.device:
            probe.device.timeline.pause()
        try:
            begin(*args, **kwargs)
        except BaseException:
            resume()
            raise

    @functools.wraps(end)
    def capture_end(*args: Any, **kwargs: Any) -> None:
        try:
            end(*args, **kwargs)
        finally:
            resume()

    graph_type.capture_begin = _hide(torch, capture_begin)
    graph_type.capture_end = _hide(torch, capture_end)


def _steps(torch: Any, probe: Probe) -> None:
    is_tracing = probe.is_tracing = torch.compiler.is_dynamo_compiling

    def after_step(optimizer: Any, args: Any, kwargs: Any) -> None:
        if not is_tracing():
            probe.marks.optimizer_step(id(optimizer))

    for mark in probe.public_marks:
        _hide(torch, mark)
    optimizers = importlib.import_module("torch.optim.optimizer")
    optimizers.register_optimizer_step_post_hook(_hide(torch, after_step))


HOOKS = {
    "collectives": _collectives,
    "waits": _waits,
    "functional waits": _functional_waits,
    "batches": _batches,
    "graph capture": _graph_capture,
    "steps": _steps,
}
