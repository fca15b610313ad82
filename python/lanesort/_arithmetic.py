"""Elementwise operations and reductions. The arrays of a call share one dtype, and a number takes it."""

from dataclasses import replace
from typing import Any, Literal

from ._dispatch import call
from ._parameters import Array, Axes, Out
from ._plans import Operand, Result, constant, gives
from ._rules import beside, joint_shape, lane_of, of_one_type, reduced
from ._types import FLOATS, INTEGERS, sum_type


def _binary(a: Any, b: Any, tile: bool) -> dict[str, Any]:
    if not isinstance(a, Operand) and not isinstance(b, Operand):
        raise TypeError("a or b must be an array, but both are numbers")
    a = beside("a", a, b) if isinstance(b, Operand) else a
    a, b = of_one_type(a, beside("b", b, a))
    return {"out": Result(joint_shape(a, b, tile), a.dtype), "a": a, "b": b}


@call(batches=True)
def add(
    a: Array | float,
    b: Array | float,
    *,
    tile: bool = False,
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """a + b, broadcast. Either may be a number. With `tile`, an extent that divides the other repeats."""
    return gives(**_binary(a, b, tile))


@call(batches=True)
def subtract(
    a: Array | float,
    b: Array | float,
    *,
    tile: bool = False,
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """a - b, broadcast as in `add`."""
    return gives(**_binary(a, b, tile))


@call(batches=True)
def multiply(
    a: Array | float,
    b: Array | float,
    *,
    tile: bool = False,
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """a * b, broadcast as in `add`."""
    return gives(**_binary(a, b, tile))


@call(batches=True)
def divide(
    a: Array | float,
    b: Array | float,
    *,
    rounding: Literal["trunc"] | None = None,
    tile: bool = False,
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """a / b, broadcast as in `add`. With `rounding="trunc"`, the quotient is rounded toward zero.

    Integers need that rounding, since the result has their type. For them, x / 0 is 0."""
    entries = _binary(a, b, tile)
    dtype = entries["out"].dtype
    if dtype in INTEGERS and rounding is None:
        raise TypeError(
            f'a quotient of {dtype} is truncated; pass rounding="trunc", or convert to floats first'
        )
    if dtype in FLOATS and rounding is not None:
        entries["out"] = replace(entries["out"], finish=(dtype, lambda on, x: on.truncated(x)))
    return gives(**entries)


@call(batches=True)
def sigmoid(x: Array, *, out: Out[Array] = None, device: str | None = None) -> Array:
    """1 / (1 + exp(-x))."""
    return gives(out=Result(x.shape, x.dtype))


@call(batches=True)
def sum(
    x: Array, axis: Axes = -1, *, keepdims: bool = False, out: Out[Array] = None, device: str | None = None
) -> Array:
    """The sum over one axis, several, or with None all. A sum of integers or bools has 64 bits."""
    lane = lane_of(x, axis)
    return gives(out=Result(reduced(x, lane, keepdims), sum_type(x.dtype), reduced(x, lane, True)), axis=lane)


def _affine(x: Any, scale: Any, bias: Any) -> dict[str, Any]:
    """The library takes both a scale and a bias, and only of the type of `x`."""
    given = scale or bias
    scale = scale or constant("scale", 1, given.dtype).broadcast_to(given.shape)
    bias = bias or constant("bias", 0, given.dtype).broadcast_to(given.shape)
    dtype = x.dtype
    if dtype not in ("float16", "bfloat16") or {dtype, scale.dtype, bias.dtype} != {dtype, "float32"}:
        of_one_type(x, given)
        return {"scale": scale, "bias": bias}
    # Widening `x` keeps the precision of the two, and the result is rounded once.
    wide = {each.name: each.converted("float32") for each in (x, scale, bias)}
    return wide | {"out": Result(x.shape, dtype, finish=("float32", lambda on, y: on.converted(y, dtype)))}


@call(batches=False)
def group_norm(
    x: Array,
    groups: int,
    scale: Array | None = None,
    bias: Array | None = None,
    *,
    epsilon: float = 1e-5,
    channel_axis: int = 1,
    silu: bool = False,
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """Gives each group of channels of each sample mean 0 and variance 1, then applies `scale` and `bias`.

    Those two have the type of `x` or, if that has 16 bits, may be float32."""
    affine = {} if scale is None and bias is None else _affine(x, scale, bias)
    return gives(**{"out": Result(x.shape, x.dtype)} | affine)
