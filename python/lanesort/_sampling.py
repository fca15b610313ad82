"""Sampling tokens from logits."""

from typing import Any, Literal, overload

from ._dispatch import call
from ._parameters import Array, IndexType, Out
from ._plans import Operand, Result, gives
from ._rules import joint_shape, lane_of, per_lane_float, per_lane_integer, reduced
from ._types import INTEGERS

Order = Literal["standard", "min_p_first", "joint", "temperature_last"]


def _filters(logits: Any, axis: int, temperature: Any, top_k: Any, top_p: Any, min_p: Any) -> dict[str, Any]:
    lane = lane_of(logits, axis)
    return {
        "axis": lane,
        "temperature": per_lane_float(temperature, logits, lane),
        "top_k": per_lane_integer(top_k, logits, lane),
        "top_p": per_lane_float(top_p, logits, lane),
        "min_p": per_lane_float(min_p, logits, lane),
    }


@overload
def sample(
    logits: Array,
    uniforms: float | Array,
    axis: int = ...,
    *,
    temperature: float | Array = ...,
    top_k: int | Array = ...,
    top_p: float | Array = ...,
    min_p: float | Array = ...,
    order: Order = ...,
    logprobs: Literal[False] = ...,
    raw_logprobs: bool = ...,
    index_dtype: IndexType = ...,
    out: Out[Array] = ...,
    device: str | None = ...,
) -> Array: ...
@overload
def sample(
    logits: Array,
    uniforms: float | Array,
    axis: int = ...,
    *,
    temperature: float | Array = ...,
    top_k: int | Array = ...,
    top_p: float | Array = ...,
    min_p: float | Array = ...,
    order: Order = ...,
    logprobs: Literal[True],
    raw_logprobs: bool = ...,
    index_dtype: IndexType = ...,
    out: Out[Array] = ...,
    device: str | None = ...,
) -> tuple[Array, Array]: ...
@call(batches=True)
def sample(
    logits: Array,
    uniforms: float | Array,
    axis: int = -1,
    *,
    temperature: float | Array = 1,
    top_k: int | Array = 0,
    top_p: float | Array = 1,
    min_p: float | Array = 0,
    order: Order = "standard",
    logprobs: bool = False,
    raw_logprobs: bool = False,
    index_dtype: IndexType = "int64",
    out: Out[Array] = None,
    device: str | None = None,
) -> Array | tuple[Array, Array]:
    """A token for each lane, drawn by its number of `uniforms`; with `logprobs`, its log-probability too.

    Each filter, and `uniforms`, is a number or an array with an entry for each lane. A temperature of 0 is
    greedy. A lane of only NaN and -inf gives -1. With `raw_logprobs`, the log-probability is over the whole
    lane at temperature 1. A lane's result does not depend on the batch or on the device."""
    filters = _filters(logits, axis, temperature, top_k, top_p, min_p)
    lane = filters["axis"]
    shape, kept = reduced(logits, lane, False), reduced(logits, lane, True)
    return gives(
        tokens_out=Result(shape, index_dtype, kept),
        logprobs_out=Result(shape, "float32", kept) if logprobs else None,
        uniforms=per_lane_float(uniforms, logits, lane),
        **filters,
    )


@call(batches=True)
def sample_probabilities(
    logits: Array,
    axis: int = -1,
    *,
    temperature: float | Array = 1,
    top_k: int | Array = 0,
    top_p: float | Array = 1,
    min_p: float | Array = 0,
    order: Order = "standard",
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """The probability with which `sample` draws each token, as float32."""
    return gives(
        out=Result(logits.shape, "float32"), **_filters(logits, axis, temperature, top_k, top_p, min_p)
    )


def _bits_of(name: str, number: Any) -> Any:
    if not isinstance(number, int):  # It is a symbol of torch.compile.
        return number
    if not -(2**63) <= number < 2**64:
        raise ValueError(f"{name} is {number}, but must fit 64 bits")
    return number % 2**64


def _signed(seed: Any) -> Any:
    return (_bits_of("seeds", seed) + 2**63) % 2**64 - 2**63


def _wide_integers(x: Operand) -> Operand:
    """Integers of 32 or 64 bits."""
    if x.dtype not in INTEGERS:
        raise TypeError(f"{x.name} must hold integers, not {x.dtype}")
    return x if x.dtype.endswith(("32", "64")) else x.converted("int32")


@call(batches=True)
def uniform(
    seeds: int | Array, steps: int | Array = 0, *, out: Out[Array] = None, device: str | None = None
) -> Any:
    """A float32 in [0, 1) for each seed and step, by Philox4x32-10.

    Each is an integer or an array of integers, and they broadcast. Two numbers give a NumPy array."""
    if isinstance(seeds, Operand):
        wide = _wide_integers(seeds)
    else:
        wide = Operand("seeds", (), "int64", steps=(lambda on, _: on.filled(_signed(seeds), "int64"),))
    if not isinstance(steps, Operand):
        return gives(out=Result(wide.shape, "float32"), seeds=wide, steps=_bits_of("steps", steps))
    return gives(out=Result(joint_shape(wide, steps), "float32"), seeds=wide, steps=_wide_integers(steps))
