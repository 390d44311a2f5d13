"""Everything that the probe changes in torch. Each hook stands or falls alone."""

from __future__ import annotations

import functools
import importlib
import time
from typing import Any, Callable, Protocol

from probe_lite.journal.journal import Journal
from probe_lite.journal.layout import UNOBSERVED
from probe_lite.recorder.collectives import Collectives
from probe_lite.recorder.completion import Completions, Pending
from probe_lite.recorder.marks import Marks
from probe_lite.recorder.operators import NAMES, Operator

_libraries: list[Any] = []  # an override lasts as long as its library object


class Probe(Protocol):
    """What the hooks report to. A fork replaces its parts, so they are looked up at each call."""

    journal: Journal
    completions: Completions
    marks: Marks
    collectives: Collectives | None
    is_tracing: Callable[[], bool]
    public_marks: tuple[Callable[..., Any], ...]

    def watch_collectives(self) -> None: ...


def install(torch: Any, probe: Probe) -> dict[str, str | None]:
    """Install every hook, and return for each what went wrong, or None."""
    problems: dict[str, str | None] = {}
    for name, hook in HOOKS.items():
        try:
            hook(torch, probe)
            problems[name] = None
        except Exception as error:
            problems[name] = repr(error)
            probe.journal.warn(name, f"the {name} hook is left out: {error!r}")
    return problems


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


def _kernel(torch: Any, probe: Probe, operator: Operator) -> Callable[..., Any]:
    redispatch, keys = operator.overload.redispatch, torch._C.DispatchKey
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
                call.file.finish(call.record, time.time(), failed=True)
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
        pending = probe.completions.waiting_on(work)
        return _block(probe, pending, original, work, *args, **kwargs)

    torch.distributed.Work.wait = _hide(torch, wait)


def _functional_waits(torch: Any, probe: Probe) -> None:
    overload = torch.ops._c10d_functional.wait_tensor.default
    redispatch, own_key = overload.redispatch, torch._C.DispatchKey.BackendSelect

    def wait_tensor(keyset: Any, tensor: Any) -> Any:
        pending = _quietly(probe, probe.completions.waiting_on_tensor, tensor)
        result = _block(probe, pending, redispatch, keyset.remove(own_key), tensor)
        probe.completions.sweep(thorough=False)
        return result

    _override(torch, overload, wait_tensor)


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
        work = None
        try:
            work = end(group, *args, **kwargs)
        finally:
            if probe.collectives:
                _quietly(probe, probe.collectives.end_batch, group, work)
        return work

    group_type._start_coalescing = _hide(torch, start_coalescing)
    group_type._end_coalescing = _hide(torch, end_coalescing)


def _graph_capture(torch: Any, probe: Probe) -> None:
    # Querying an event from any thread would invalidate a CUDA graph that is being captured.
    graph_type = torch.cuda.CUDAGraph
    begin, end = graph_type.capture_begin, graph_type.capture_end

    @functools.wraps(begin)
    def capture_begin(*args: Any, **kwargs: Any) -> None:
        probe.completions.pause()
        try:
            begin(*args, **kwargs)
        except BaseException:
            probe.completions.paused = False
            raise

    @functools.wraps(end)
    def capture_end(*args: Any, **kwargs: Any) -> None:
        try:
            end(*args, **kwargs)
        finally:
            probe.completions.paused = False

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
