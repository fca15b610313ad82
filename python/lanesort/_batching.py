"""How a call runs under torch.vmap."""

from collections.abc import Callable
from typing import Any

import torch

from ._calls import Arguments, Call, arrays_of, with_arrays
from ._plans import Plan

Operate = Callable[[Call, Arguments], list[Any]]


def _changed(arguments: Arguments, change: Callable[[Any], Any]) -> Arguments:
    return {name: with_arrays(value, change) for name, value in arguments.items()}


def _at_once(call: Call, arguments: Arguments, size: int, plan: Plan, operate: Operate) -> list[Any]:
    """The batch is one more axis of lanes. Operands get one rank first, so that they broadcast as before."""
    rank = max(1, *(len(operand.shape) for operand in plan.inputs.values()))
    changed: Arguments = {}
    for name, operand in plan.inputs.items():
        if operand.source is not None:
            changed[name] = arguments[name].reshape(size, *[1] * (rank - len(operand.shape)), *operand.shape)
    if "axis" in arguments:
        lane = tuple(axis + 1 for axis in plan.options.get("axis", range(rank)))
        changed["axis"] = lane[0] if len(lane) == 1 else lane

    results = operate(call, arguments | changed)
    batch_axis = len(arguments["q"].shape) if "q" in arguments else 0
    return [
        x.movedim(batch_axis, 0).reshape(size, *result.shape)
        for x, result in zip(results, plan.results.values(), strict=True)
    ]


def batched(call: Call, arguments: Arguments, size: int, operate: Operate) -> list[Any]:
    """Every tensor of the arguments, and of the results, has the batch on its first axis."""
    plan = call.plan(_changed(arguments, lambda x: torch.empty(x.shape[1:], dtype=x.dtype, device="meta")))
    if size == 0:
        like = arrays_of(arguments)[0]
        return [like.new_empty((0, *x.shape), dtype=getattr(torch, x.dtype)) for x in plan.results.values()]
    if call.batches and not plan.has_empty_lane:
        return _at_once(call, arguments, size, plan, operate)
    each = [operate(call, _changed(arguments, lambda x, at=at: x[at])) for at in range(size)]  # type: ignore[misc]
    return [torch.stack(results) for results in zip(*each, strict=True)]
