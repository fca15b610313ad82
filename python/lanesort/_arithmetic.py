"""Elementwise operations and reductions. The operands of a call share one dtype."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from . import _core
from ._frameworks import Array, framework_of
from ._sorts import Axes


def _binary(call: Callable[..., None], a: Array, b: Array, tile: bool, device: str | None) -> Array:
    on = framework_of(a, device)
    # The library refuses the shapes that do not broadcast to this one.
    extents = zip_longest(a.shape[::-1], getattr(b, "shape", ())[::-1], fillvalue=1)
    shape = [0 if 0 in pair else max(pair) for pair in extents][::-1]
    result: Array
    (result,) = on.run(call, [a, b], [(shape, a.dtype)], _core.BinaryOptions(tile))
    return result


def add(a: Array, b: Array, *, tile: bool = False, device: str | None = None) -> Array:
    """a + b, broadcast. With `tile`, an extent that divides the other repeats."""
    return _binary(_core.add, a, b, tile, device)


def subtract(a: Array, b: Array, *, tile: bool = False, device: str | None = None) -> Array:
    """a - b, broadcast as in `add`."""
    return _binary(_core.subtract, a, b, tile, device)


def multiply(a: Array, b: Array, *, tile: bool = False, device: str | None = None) -> Array:
    """a * b, broadcast as in `add`."""
    return _binary(_core.multiply, a, b, tile, device)


def divide(a: Array, b: Array, *, tile: bool = False, device: str | None = None) -> Array:
    """a / b, broadcast as in `add`. Integer division truncates, and x / 0 is 0."""
    return _binary(_core.divide, a, b, tile, device)


def sigmoid(x: Array, *, device: str | None = None) -> Array:
    """1 / (1 + exp(-x))."""
    (x,) = framework_of(x, device).run(_core.sigmoid, [x], [(x.shape, x.dtype)])
    return x


def sum(x: Array, axis: Axes = -1, *, keepdims: bool = False, device: str | None = None) -> Array:
    """The sum over one axis, several, or with None all."""
    on = framework_of(x, device)
    options = _core.SumOptions(axis)
    rank = len(x.shape)
    listed = range(rank) if axis is None else axis if isinstance(axis, Sequence) else [axis]
    summed = {each + rank if each < 0 else each for each in listed}
    kept = [1 if each in summed else extent for each, extent in enumerate(x.shape)]
    (total,) = on.run(_core.sum, [x], [(kept, x.dtype)], options)
    dropped = [extent for each, extent in enumerate(x.shape) if each not in summed]
    result: Array = total if keepdims else total.reshape(dropped)
    return result


def group_norm(
    x: Array,
    groups: int,
    scale: Array | None = None,
    bias: Array | None = None,
    *,
    epsilon: float = 1e-5,
    channel_axis: int = 1,
    silu: bool = False,
    device: str | None = None,
) -> Array:
    """Gives each group of channels of each sample mean 0 and variance 1, then applies `scale` and `bias`."""
    if (scale is None) != (bias is None):
        raise ValueError("group_norm: give both scale and bias, or neither")
    options = _core.GroupNormOptions(groups, epsilon, channel_axis, silu)
    inputs = [operand for operand in (x, scale, bias) if operand is not None]
    (x,) = framework_of(x, device).run(_core.group_norm, inputs, [(x.shape, x.dtype)], options)
    return x
