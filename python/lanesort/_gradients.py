"""Derivatives for PyTorch's autograd.

A result always has the bits that the kernels gave it. Its derivatives are those of its stand-in, which is the
same function of the inputs, written in PyTorch's operations. A call without a rule for its stand-ins gives
results that raise when they are differentiated."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch

from . import _core
from ._frameworks import Call, Framework, Output

# Takes (on, inputs, results, *options), and returns the stand-in of each result, or None for indices.
Rule = Callable[..., Sequence[Any]]


class _Function(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        """torch.func takes only a function that has this step, even if it saves nothing."""


class _Unwrapped(_Function):
    """Calls `work` on tensors that have memory, which the wrappers of torch.func do not."""

    @staticmethod
    def forward(work: Callable[..., Any], *inputs: Any) -> Any:
        return tuple(work(inputs))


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


class _WithoutDerivative(_Function):
    @staticmethod
    def forward(name: str, result: Any, *inputs: Any) -> Any:
        return result.detach()

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        ctx.call = inputs[0]

    @staticmethod
    def backward(ctx: Any, *derivatives: Any) -> Any:
        raise NotImplementedError(f"lanesort.{ctx.call} has no derivative; detach its operands")

    jvp = backward


def _run(on: Framework, call: Call, inputs: Sequence[Any], outputs: Sequence[Output], *options: Any) -> Any:
    return _Unwrapped.apply(
        lambda plain: on.run(call, plain, outputs, *options), *(x.detach() for x in inputs)
    )


def unwrapped_view(on: Framework, x: Any) -> _core.View:
    """As `on.view`, for an option's tensor, which torch.func may have wrapped."""
    views = []

    def take_view(plain: Sequence[Any]) -> Sequence[Any]:
        views.append(on.view(plain[0]))
        return ()

    _Unwrapped.apply(take_view, x.detach())
    return views[0]


def _is_continuous(x: Any) -> bool:
    return bool(x.is_floating_point() or x.is_complex())


def _positions(x: Any) -> Any:
    return torch.arange(x.numel(), device=x.device).view(x.shape)


def _taken(x: Any, positions: Any) -> Any:
    """Unlike take and gather, this saves no `x` for the backward pass, so `x` may be changed in place."""
    if not _is_continuous(x):
        return None
    return x.reshape(-1).index_select(0, positions.view(-1)).view(positions.shape)


def _sort(by_key: Call, moved: int, on: Framework, inputs: Any, results: Any, options: Any, *_: Any) -> Any:
    """The first `moved` inputs go where their positions go in a sort by the same keys."""
    keys, shape = inputs[0], results[0].shape
    operands = [keys, _positions(keys), *inputs[moved:]]
    _, sources = _run(on, by_key, operands, [(shape, keys.dtype), (shape, "int64")], options)
    return [_taken(x, sources) for x in inputs[:moved]] + [None] * (len(results) - moved)


def _taken_or_zero(x: Any, positions: Any, filled: Any) -> Any:
    """The slots that are not `filled` are padding, and depend on no input."""
    if not _is_continuous(x):
        return None
    if x.numel() == 0:
        return x.sum().expand(positions.shape)
    return _taken(x, positions.where(filled, 0)).where(filled, x.new_zeros(()))


def _selected(x: Any, indices: Any, axes: Sequence[int] | None) -> Any:
    lane = list(range(x.ndim)) if axes is None else sorted(axis % x.ndim for axis in axes)
    first, last = lane[0], lane[0] + len(lane) - 1
    positions = _positions(x).movedim(lane, list(range(first, last + 1))).flatten(first, last)
    return _taken_or_zero(x, positions.gather(first, indices.long().clamp(min=0)), indices >= 0)


def _top_k(on: Framework, inputs: Any, results: Any, options: Any) -> Any:
    return [_selected(inputs[0], results[1], options.axis), None]


def _top_k_by_key(on: Framework, inputs: Any, results: Any, options: Any) -> Any:
    (indices,) = _run(on, _core.arg_top_k, inputs[:1], [(results[0].shape, "int64")], options)
    return [_selected(x, indices, options.axis) for x in inputs]


def _segmented_top_k(on: Framework, inputs: Any, results: Any, options: Any) -> Any:
    return [_taken_or_zero(inputs[0], results[1].long(), results[1] >= 0), None]


def _segmented_reduce(on: Framework, inputs: Any, results: Any, op: str) -> Any:
    """The rows before the first offset and after the last make two more segments, which are dropped."""
    x, offsets = inputs
    rising = offsets.long().clamp(0, len(x)).cummax(0).values
    segments = torch.searchsorted(rising, torch.arange(len(x), device=x.device), right=True)
    targets = segments.view([-1] + [1] * (x.ndim - 1)).expand(x.shape)
    totals = x.new_zeros((len(rising) + 1, *x.shape[1:]))
    if op in ("min", "max"):
        totals.fill_(torch.inf if op == "min" else -torch.inf)
        return [totals.scatter_reduce(0, targets, x, f"a{op}")[1:-1]]
    sums = totals.scatter_add(0, targets, x)[1:-1]
    return [sums if op == "sum" else sums / rising.diff().clamp(min=1).view([-1] + [1] * (x.ndim - 1))]


def _compact(on: Framework, inputs: Any, results: Any, *_: Any) -> Any:
    x, keep = inputs
    kept, count = results
    positions, _count = _run(on, _core.compact, [_positions(x), keep], [(kept.shape, "int64"), ((), "int64")])
    filled = torch.arange(len(kept), device=x.device) < count
    return [_taken_or_zero(x, positions, filled.view([-1] + [1] * (x.ndim - 1))), None]


def _as_rows(x: Any, axes: Sequence[int]) -> Any:
    """A row for each lane along these axes."""
    others = [axis for axis in range(x.ndim) if axis not in axes]
    return x.permute([*others, *sorted(axes)]).reshape(math.prod(x.shape[axis] for axis in others), -1)


def _kth_value(on: Framework, inputs: Any, results: Any, options: Any) -> Any:
    (x,), (keys, indices) = inputs, results
    if x.numel() == 0:
        return [x.reshape(keys.shape), None]
    sources = _as_rows(_positions(x), options.axes).gather(1, indices.long().view(-1, 1))
    return [_taken(x, sources.view(keys.shape)), None]


def _quantile(on: Framework, inputs: Any, results: Any, options: Any) -> Any:
    """Each quantile depends on the two keys of the stable sort around its rank. A NaN depends on none."""
    (x,), (result,) = inputs, results
    if not _is_continuous(x):
        return [None]
    if x.numel() == 0 or result.numel() == 0:
        return [x.flatten()[:0].sum().expand(result.shape)]
    rows = _as_rows(x.detach(), options.axes)
    ascending = _core.SortOptions(-1, False, "largest", None, "automatic", None)
    (order,) = _run(on, _core.argsort, [rows], [(rows.shape, "int64")], ascending)
    sources = _as_rows(_positions(x), options.axes).gather(1, order)
    last = (rows.isnan().logical_not().sum(1, keepdim=True) - 1).clamp(min=0)
    ranks = last * torch.tensor(options.quantiles, dtype=torch.float64, device=x.device)
    below, above = ranks.floor(), ranks.ceil()
    # In the order of the methods: linear, lower, higher, nearest and midpoint.
    share = (ranks, below, above, ranks.round(), (below + above) / 2)[options.method] - below
    low, high = (_taken(x, sources.gather(1, each.long())) for each in (below, above))
    blended = (low * (1 - share).to(x.dtype) + high * share.to(x.dtype)).T.reshape(result.shape)
    return [blended.where(result.isnan().logical_not(), blended.new_zeros(()))]


def _tiled(x: Any, shape: Sequence[int]) -> Any:
    extents = zip(shape[len(shape) - x.ndim :], x.shape, strict=True)
    return x.tile([whole // max(part, 1) for whole, part in extents])


def _binary(operation: Any, on: Framework, inputs: Any, results: Any, options: Any) -> Any:
    return [operation(*(_tiled(x, results[0].shape) if options.tile else x for x in inputs))]


def _sigmoid(on: Framework, inputs: Any, results: Any) -> Any:
    return [inputs[0].sigmoid()]


def _sum(on: Framework, inputs: Any, results: Any, options: Any) -> Any:
    return [inputs[0].sum(options.axis).reshape(results[0].shape)]


def _gather(on: Framework, inputs: Any, results: Any, options: Any) -> Any:
    """An index out of range takes a constant, which is put after the elements."""
    x, indices = inputs
    how = _core.GatherOptions(options.axis, False)
    (sources,) = _run(on, _core.gather, [_positions(x), indices], [(results[0].shape, "int64")], how)
    return [_taken(torch.cat([x.flatten(), x.new_zeros(1)]), sources.where(sources >= 0, x.numel()))]


def _cumsum(on: Framework, inputs: Any, results: Any, options: Any) -> Any:
    x, axis = inputs[0], options.axis
    if options.exclusive and x.numel() != 0:
        x = torch.cat([torch.zeros_like(x.narrow(axis, 0, 1)), x.narrow(axis, 0, x.shape[axis] - 1)], axis)
    return [x.cumsum(axis)]


def _merge(on: Framework, inputs: Any, results: Any, options: Any) -> Any:
    """The inputs are the first keys and any values, and then the second."""
    firsts, seconds = inputs[: len(results)], inputs[len(results) :]
    a, b, shape = firsts[0], seconds[0], results[0].shape
    operands = [a, _positions(a), b, _positions(b) + a.numel()]
    _, sources = _run(on, _core.merge_by_key, operands, [(shape, a.dtype), (shape, "int64")], options)
    return [
        _taken(torch.cat([x.flatten(), y.flatten()]), sources) for x, y in zip(firsts, seconds, strict=True)
    ]


def _group_norm(on: Framework, inputs: Any, results: Any, options: Any) -> Any:
    x, *affine = inputs
    if x.numel() == 0:  # There is nothing to normalize, and every gradient is empty or 0.
        return [x + sum(each.sum() for each in affine)]
    channels_second = x.movedim(options.channel_axis, 1).contiguous()
    y = torch.group_norm(channels_second, options.groups, *affine, eps=options.epsilon)
    return [(torch.nn.functional.silu(y) if options.silu else y).movedim(1, options.channel_axis)]


RULES: dict[Call, Rule] = {
    _core.sort: partial(_sort, _core.sort_by_key, 1),
    _core.sort_with_indices: partial(_sort, _core.sort_by_key, 1),
    _core.sort_by_key: partial(_sort, _core.sort_by_key, 2),
    _core.segmented_sort: partial(_sort, _core.segmented_sort_by_key, 1),
    _core.segmented_sort_by_key: partial(_sort, _core.segmented_sort_by_key, 2),
    _core.top_k: _top_k,
    _core.top_k_by_key: _top_k_by_key,
    _core.segmented_top_k: _segmented_top_k,
    _core.segmented_reduce: _segmented_reduce,
    _core.compact: _compact,
    _core.kth_value: _kth_value,
    _core.quantile: _quantile,
    _core.median: _quantile,
    _core.add: partial(_binary, torch.add),
    _core.subtract: partial(_binary, torch.sub),
    _core.multiply: partial(_binary, torch.mul),
    _core.divide: partial(_binary, torch.div),
    _core.sigmoid: _sigmoid,
    _core.sum: _sum,
    _core.group_norm: _group_norm,
    _core.gather: _gather,
    _core.cumsum: _cumsum,
    _core.merge: _merge,
    _core.merge_by_key: _merge,
}


def run_recorded(
    on: Framework, call: Call, inputs: Sequence[Any], outputs: Sequence[Output], *options: Any
) -> list[Any]:
    """As `on.run`, with each result of floats joined to the inputs in autograd's graph."""
    if call is _core.top_k_by_key:
        options[0].sorted = True  # Its rule selects again, and only this order repeats.
    results = _run(on, call, inputs, outputs, *options)
    if not any(map(_is_continuous, results)):
        return list(results)
    if call not in RULES:
        refusing = partial(_WithoutDerivative.apply, call.__name__)
        return [refusing(result, *inputs) if _is_continuous(result) else result for result in results]
    # Autocast may have given a stand-in another type.
    return [
        result if stand_in is None else _WithStandIn.apply(result, stand_in.to(result.dtype))
        for result, stand_in in zip(results, RULES[call](on, inputs, results, *options), strict=True)
    ]
