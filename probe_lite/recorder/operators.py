"""The c10d operators that the probe overrides, and where each keeps its arguments."""

from __future__ import annotations

from typing import Any

NAMES = {
    "allreduce_": "all_reduce",
    "allreduce_coalesced_": "all_reduce",
    "allgather_": "all_gather",
    "_allgather_base_": "all_gather",
    "allgather_coalesced_": "all_gather",
    "allgather_into_tensor_coalesced_": "all_gather",
    "reduce_scatter_": "reduce_scatter",
    "_reduce_scatter_base_": "reduce_scatter",
    "reduce_scatter_tensor_coalesced_": "reduce_scatter",
    "alltoall_": "all_to_all",
    "alltoall_base_": "all_to_all",
    "broadcast_": "broadcast",
    "reduce_": "reduce",
    "gather_": "gather",
    "scatter_": "scatter",
    "barrier": "barrier",
    "monitored_barrier_": "monitored_barrier",
    "send": "send",
    "recv_": "recv",
    "recv_any_source_": "recv",
}


class Operator:
    """Argument positions are read from the schema, because they move between torch versions."""

    def __init__(self, torch: Any, symbol: str) -> None:
        self.name = NAMES[symbol]
        self.overload = getattr(torch.ops.c10d, symbol).default
        arguments = [argument.name for argument in self.overload._schema.arguments]
        at = {name: position for position, name in enumerate(arguments)}
        self.group_at = at["process_group"]
        self.peer_at = at.get("dst", at.get("src"))
        self.is_transfer = self.name in ("send", "recv")
        self.has_data = "barrier" not in self.name
        self._async_at = at.get("async_op")

    def inputs(self, args: tuple[Any, ...]) -> list[Any]:
        # Inputs come just before the group. Only the root of a scatter has any.
        return tensors_in(args[self.group_at - 1]) or tensors_in(args[0])

    def is_async(self, args: tuple[Any, ...]) -> bool:
        # The dispatcher leaves out trailing arguments that have their default, here True.
        at = self._async_at
        return at is None or at >= len(args) or bool(args[at])


def tensors_in(value: Any) -> list[Any]:
    if not isinstance(value, list):
        return [value]
    if value and isinstance(value[0], list):
        return [tensor for inner in value for tensor in inner]
    return value
