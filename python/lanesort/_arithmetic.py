"""Elementwise operations and reductions. The operands of a call share one dtype."""

from typing import Any, Literal

from . import _core
from ._dispatch import framework_of
from ._frameworks import Array, Call, Framework
from ._options import Axes, axes, integer


def _binary(on: Framework, call: Call, a: Array, b: Array, tile: bool) -> Array:
    shape = _core.broadcast_shape(call.__name__, a.shape, b.shape)
    result: Array
    (result,) = on.run(call, [a, b], [(shape, a.dtype)], _core.BinaryOptions(tile))
    return result


def add(a: Array, b: Array, *, tile: bool = False, device: str | None = None) -> Array:
    """a + b, broadcast. With `tile`, an extent that divides the other repeats."""
    return _binary(framework_of([a, b], device), _core.add, a, b, tile)


def subtract(a: Array, b: Array, *, tile: bool = False, device: str | None = None) -> Array:
    """a - b, broadcast as in `add`."""
    return _binary(framework_of([a, b], device), _core.subtract, a, b, tile)


def multiply(a: Array, b: Array, *, tile: bool = False, device: str | None = None) -> Array:
    """a * b, broadcast as in `add`."""
    return _binary(framework_of([a, b], device), _core.multiply, a, b, tile)


def divide(
    a: Array,
    b: Array,
    *,
    rounding: Literal["trunc"] | None = None,
    tile: bool = False,
    device: str | None = None,
) -> Array:
    """a / b, broadcast as in `add`. With `rounding="trunc"`, the quotient is rounded toward zero.

    Integers need that rounding, since the result has their type. For them, x / 0 is 0."""
    on = framework_of([a, b], device)
    if rounding not in (None, "trunc"):
        raise ValueError(f'divide: rounding is {rounding!r}, not None or "trunc"')
    integers = on.holds_integers(a)
    if integers and rounding is None:
        raise TypeError(
            f'divide: a quotient of {a.dtype} is truncated; pass rounding="trunc", or convert to floats first'
        )
    quotient = _binary(on, _core.divide, a, b, tile)
    result: Array = quotient if integers or rounding is None else on.truncated(quotient)
    return result


def sigmoid(x: Array, *, device: str | None = None) -> Array:
    """1 / (1 + exp(-x))."""
    (x,) = framework_of([x], device).run(_core.sigmoid, [x], [(x.shape, x.dtype)])
    return x


def sum_type(x: Any) -> Any:
    """As in NumPy, the sum of integers or bools has 64 bits."""
    name = str(getattr(x.dtype, "name", x.dtype)).removeprefix("torch.")
    return "uint64" if name.startswith("uint") else "int64" if name.startswith(("int", "bool")) else x.dtype


def sum(x: Array, axis: Axes = -1, *, keepdims: bool = False, device: str | None = None) -> Array:
    """The sum over one axis, several, or with None all. A sum of integers or bools has 64 bits."""
    on = framework_of([x], device)
    axis = axes("sum", axis)
    shape = _core.reduced_shape("sum", x.shape, axis, bool(keepdims))
    (x,) = on.run(_core.sum, [x], [(shape, sum_type(x))], _core.SumOptions(axis))
    return x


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
    options = _core.GroupNormOptions(
        integer("group_norm", "groups", groups),
        epsilon,
        integer("group_norm", "channel_axis", channel_axis),
        silu,
    )
    inputs = [x] if scale is None or bias is None else [x, scale, bias]
    (x,) = framework_of(inputs, device).run(_core.group_norm, inputs, [(x.shape, x.dtype)], options)
    return x
