"""Derivatives for PyTorch's autograd.

A result always has the bits that the kernels gave it. Its derivatives are those of its stand-in, which is the
same function of the inputs, written in PyTorch's operations. A call without a rule for its stand-ins gives
results that raise when they are differentiated."""

import inspect
import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

import torch
from torch.autograd import forward_ad

from ._calls import Arguments, Call, arrays_of
from ._rules import Lane, lane_of
from ._scans import gather, merge_by_key
from ._segments import compact
from ._sorts import argsort, segmented_sort_by_key, sort_by_key
from ._top_k import arg_top_k

# Takes the call's arguments as attributes, and its results. Gives the stand-in of each result, or None.
Rule = Callable[[Any, Sequence[Any]], Sequence[Any]]


class _Function(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    generate_vmap_rule = True

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        """torch.func takes only a function that has this step, even if it saves nothing."""


class _WithStandIn(_Function):
    @staticmethod
    def forward(result: Any, stand_in: Any) -> Any:
        return result.detach()  # An input that is returned as it is cannot be changed in place afterwards.

    @staticmethod
    def backward(ctx: Any, gradient: Any) -> Any:
        return None, gradient

    @staticmethod
    def jvp(ctx: Any, of_result: Any, of_stand_in: Any) -> Any:
        return of_stand_in


def _refusal(call: str) -> NotImplementedError:
    return NotImplementedError(f"lanesort.{call} has no derivative; detach its operands")


def _refuse(gradient: torch.Tensor, call: str) -> torch.Tensor:
    raise _refusal(call)


# torch.compile traces a backward pass that may never run, so the refusal must wait in an operator.
_no_derivative: Any = torch.library.custom_op("lanesort::no_derivative", _refuse, mutates_args=())
_no_derivative.register_fake(lambda gradient, call: gradient.new_empty(()))


class _WithoutDerivative(_Function):
    @staticmethod
    def forward(call: str, result: Any, *inputs: Any) -> Any:
        return result.detach()

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        ctx.call, ctx.inputs = inputs[0], [(x.shape, x.dtype) for x in inputs[2:]]

    @staticmethod
    def backward(ctx: Any, gradient: Any) -> Any:
        if torch._C._are_functorch_transforms_active():
            raise _refusal(ctx.call)
        never = _no_derivative(gradient, ctx.call)
        return None, None, *(never.to(dtype).expand(shape) for shape, dtype in ctx.inputs)

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Any:
        raise _refusal(ctx.call)


def _again(function: Callable[..., Any], a: Any, **changed: Any) -> Any:
    """Another call, with those of this call's arguments that it takes. It records no derivative."""
    names = inspect.signature(function).parameters
    arguments = {name: value for name, value in vars(a).items() if name in names} | changed
    with forward_ad._set_fwd_grad_enabled(False):
        return function(**{name: x.detach() if torch.is_tensor(x) else x for name, x in arguments.items()})


def _is_continuous(x: Any) -> bool:
    return bool(x.is_floating_point() or x.is_complex())


def _positions(x: Any) -> Any:
    return torch.arange(x.numel(), device=x.device).view(x.shape)


def _taken(x: Any, positions: Any) -> Any:
    """Unlike take and gather, this saves no `x` for the backward pass, so `x` may be changed in place."""
    if not _is_continuous(x):
        return None
    return x.reshape(-1).index_select(0, positions.reshape(-1)).reshape(positions.shape)


def _sort(by_key: Callable[..., Any], a: Any, results: Any) -> Any:
    """Keys and values go where their positions go in a sort by the same keys."""
    keys = a.x if hasattr(a, "x") else a.keys
    _, sources = _again(by_key, a, keys=keys, values=_positions(keys))
    values = _taken(a.values.expand(keys.shape), sources) if hasattr(a, "values") else None
    return [_taken(keys, sources), values][: len(results)]


def _taken_or_zero(x: Any, positions: Any, filled: Any) -> Any:
    """The slots that are not `filled` are padding, and depend on no input."""
    if not _is_continuous(x):
        return None
    if x.numel() == 0:
        return x.sum().expand(positions.shape)
    return _taken(x, positions.where(filled, 0)).where(filled, x.new_zeros(()))


def _selected(x: Any, indices: Any, lane: Lane) -> Any:
    positions = _positions(x)
    if lane:
        first, last = lane[0], lane[0] + len(lane) - 1
        lanes = positions.movedim(lane, tuple(range(first, last + 1))).flatten(first, last)
        positions = lanes.gather(first, indices.long().clamp(min=0))
    return _taken_or_zero(x, positions, indices >= 0)


def _top_k(a: Any, results: Any) -> Any:
    return [_selected(a.x, results[1], lane_of(a.x, a.axis)), None]


def _top_k_by_key(a: Any, results: Any) -> Any:
    indices = _again(arg_top_k, a, x=a.keys)
    return [_selected(x, indices, lane_of(a.keys, a.axis)) for x in (a.keys, a.values.expand(a.keys.shape))]


def _segmented_top_k(a: Any, results: Any) -> Any:
    return [_taken_or_zero(a.keys, results[1].long(), results[1] >= 0), None]


def _segmented_reduce(a: Any, results: Any) -> Any:
    """The rows before the first offset and after the last make two more segments, which are dropped."""
    x, column = a.x, [-1] + [1] * (a.x.ndim - 1)
    rising = a.offsets.long().clamp(0, x.shape[0]).cummax(0).values
    segments = torch.searchsorted(rising, torch.arange(x.shape[0], device=x.device), right=True)
    targets = segments.view(column).expand(x.shape)
    totals = x.new_zeros((rising.shape[0] + 1, *x.shape[1:]))
    if a.op in ("min", "max"):
        start = totals + (torch.inf if a.op == "min" else -torch.inf)
        return [start.scatter_reduce(0, targets, x, f"a{a.op}")[1:-1]]
    sums = totals.scatter_add(0, targets, x)[1:-1]
    return [sums if a.op == "sum" else sums / rising.diff().clamp(min=1).view(column)]


def _compact(a: Any, results: Any) -> Any:
    positions, count = _again(compact, a, x=_positions(a.x))
    filled = torch.arange(a.size, device=a.x.device) < count
    return [_taken_or_zero(a.x, positions, filled.view([-1] + [1] * (a.x.ndim - 1))), None]


def _as_rows(x: Any, lane: Lane) -> Any:
    """A row for each lane."""
    others = [axis for axis in range(x.ndim) if axis not in lane]
    return x.permute([*others, *lane]).reshape(math.prod(x.shape[axis] for axis in others), -1)


def _kth_value(a: Any, results: Any) -> Any:
    x, (keys, indices) = a.x, results
    if x.numel() == 0:
        return [x.reshape(keys.shape), None]
    sources = _as_rows(_positions(x), lane_of(x, a.axis)).gather(1, indices.long().reshape(-1, 1))
    return [_taken(x, sources.reshape(keys.shape)), None]


def _quantiles(a: Any, result: Any, quantiles: Sequence[float], method: str) -> Any:
    """Each quantile depends on the two keys of the stable sort around its rank. A NaN depends on none."""
    x, lane = a.x, lane_of(a.x, a.axis)
    if not _is_continuous(x):
        return None
    if x.numel() == 0 or result.numel() == 0:
        return x.flatten()[:0].sum().expand(result.shape)
    rows = _as_rows(x.detach(), lane)
    sources = _as_rows(_positions(x), lane).gather(1, argsort(rows, device=a.device))
    last = (rows.isnan().logical_not().sum(1, keepdim=True) - 1).clamp(min=0)
    # A tensor of the quantiles would be copied from the host, which a graph cannot capture.
    ranks = torch.cat([last.double() * q for q in quantiles], 1)
    below, above = ranks.floor(), ranks.ceil()
    chosen = {"lower": below, "higher": above, "nearest": ranks.round(), "midpoint": (below + above) / 2}
    share = chosen.get(method, ranks) - below
    low, high = (_taken(x, sources.gather(1, each.long())) for each in (below, above))
    blended = (low * (1 - share).to(x.dtype) + high * share.to(x.dtype)).T.reshape(result.shape)
    return blended.where(result.isnan().logical_not(), blended.new_zeros(()))


def _tiled(x: Any, shape: Sequence[int]) -> Any:
    extents = zip(shape[len(shape) - x.ndim :], x.shape, strict=True)
    return x.tile([whole // max(part, 1) for whole, part in extents])


def _binary(operation: Any, a: Any, results: Any) -> Any:
    y = operation(*(_tiled(x, results[0].shape) if a.tile and torch.is_tensor(x) else x for x in (a.a, a.b)))
    return [y if getattr(a, "rounding", None) is None else y.trunc()]


def _sum(a: Any, results: Any) -> Any:
    lane = lane_of(a.x, a.axis)
    return [a.x.sum(lane, keepdim=a.keepdims) if lane else a.x]


def _gather(a: Any, results: Any) -> Any:
    """An index out of range takes a constant, which is put after the elements."""
    x, sources = a.x, _again(gather, a, x=_positions(a.x), fill_zeros=False)
    return [_taken(torch.cat([x.flatten(), x.new_zeros(1)]), sources.where(sources >= 0, x.numel()))]


def _cumsum(a: Any, results: Any) -> Any:
    x, axis = torch.atleast_1d(a.x), a.axis
    if a.exclusive and x.numel() != 0:
        x = torch.cat([torch.zeros_like(x.narrow(axis, 0, 1)), x.narrow(axis, 0, x.shape[axis] - 1)], axis)
    return [x.cumsum(axis).reshape(a.x.shape)]


def _merge(a: Any, results: Any) -> Any:
    _, sources = _again(merge_by_key, a, a_values=_positions(a.a), b_values=_positions(a.b) + a.a.numel())
    pairs = [(a.a, a.b)]
    if len(results) == 2:
        pairs.append((a.a_values.expand(a.a.shape), a.b_values.expand(a.b.shape)))
    return [_taken(torch.cat([x.flatten(), y.flatten()]), sources) for x, y in pairs]


def _group_norm(a: Any, results: Any) -> Any:
    x, affine = a.x, [each for each in (a.scale, a.bias) if each is not None]
    if x.numel() == 0:  # There is nothing to normalize, and every gradient is empty or 0.
        return [x + sum(each.sum() for each in affine)]
    dtype = x.dtype if all(each.dtype == x.dtype for each in affine) else torch.float32
    scale = bias = None
    if affine:
        scale = torch.ones_like(a.bias, dtype=dtype) if a.scale is None else a.scale.to(dtype)
        bias = torch.zeros_like(scale) if a.bias is None else a.bias.to(dtype)
    y = torch.group_norm(
        x.movedim(a.channel_axis, 1).to(dtype).contiguous(), a.groups, scale, bias, a.epsilon
    )
    return [(torch.nn.functional.silu(y) if a.silu else y).movedim(1, a.channel_axis)]


RULES: dict[str, Rule] = {
    "sort": partial(_sort, sort_by_key),
    "sort_with_indices": partial(_sort, sort_by_key),
    "sort_by_key": partial(_sort, sort_by_key),
    "segmented_sort": partial(_sort, segmented_sort_by_key),
    "segmented_sort_by_key": partial(_sort, segmented_sort_by_key),
    "top_k": _top_k,
    "top_k_by_key": _top_k_by_key,
    "segmented_top_k": _segmented_top_k,
    "segmented_reduce": _segmented_reduce,
    "compact": _compact,
    "kth_value": _kth_value,
    "quantile": lambda a, results: [_quantiles(a, results[0], a.q.flat, a.method)],
    "median": lambda a, results: [_quantiles(a, results[0], [0.5], "linear")],
    "add": partial(_binary, operator.add),
    "subtract": partial(_binary, operator.sub),
    "multiply": partial(_binary, operator.mul),
    "divide": partial(_binary, operator.truediv),
    "sigmoid": lambda a, results: [a.x.sigmoid()],
    "sum": _sum,
    "group_norm": _group_norm,
    "gather": _gather,
    "cumsum": _cumsum,
    "merge": _merge,
    "merge_by_key": _merge,
}


def with_derivatives(call: Call, arguments: Arguments, results: list[Any]) -> list[Any]:
    """The results of a call, with each that holds floats joined to the operands in autograd's graph."""
    if not any(map(_is_continuous, results)):
        return results
    if call.name not in RULES:
        inputs = [x for x in arrays_of(arguments) if _is_continuous(x)]
        refusing = partial(_WithoutDerivative.apply, call.name)
        return [refusing(result, *inputs) if _is_continuous(result) else result for result in results]
    # Autocast may have given a stand-in another type.
    return [
        result if stand_in is None else _WithStandIn.apply(result, stand_in.to(result.dtype))
        for result, stand_in in zip(
            results, RULES[call.name](SimpleNamespace(**arguments), results), strict=True
        )
    ]
