"""Sampling tokens from logits."""

from typing import Any, Literal, overload

import numpy as np

from . import _core
from ._dispatch import framework_of
from ._frameworks import Array, Framework, Output
from ._options import IndexType, integer
from ._per_lane import arrays_among, is_array, per_lane_float, per_lane_integer

Order = Literal["standard", "min_p_first", "joint", "temperature_last"]


def _options(
    call: str, on: Framework, logits: Any, axis: int, filters: tuple[Any, ...], order: Order, raw: bool
) -> _core.SampleOptions:
    if not isinstance(order, str):
        raise TypeError(f"{call}: order must be a string, not {order!r}")
    temperature, top_k, top_p, min_p = filters
    lanes = (on, logits.shape, (axis,))
    return _core.SampleOptions(
        axis,
        per_lane_float(call, "temperature", temperature, *lanes),
        per_lane_integer(call, "top_k", top_k, *lanes),
        per_lane_float(call, "top_p", top_p, *lanes),
        per_lane_float(call, "min_p", min_p, *lanes),
        order,
        bool(raw),
    )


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
    device: str | None = ...,
) -> tuple[Array, Array]: ...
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
    device: str | None = None,
) -> Array | tuple[Array, Array]:
    """A token for each lane, drawn by its number of `uniforms`; with `logprobs`, its log-probability too.

    Each filter, and `uniforms`, is a number or an array with an entry for each lane. A temperature of 0 is
    greedy. A lane of only NaN and -inf gives -1. With `raw_logprobs`, the log-probability is over the whole
    lane at temperature 1. A lane's result does not depend on the batch or on the device."""
    filters = (temperature, top_k, top_p, min_p)
    on = framework_of([logits, *arrays_among(uniforms, *filters)], device)
    axis = integer("sample", "axis", axis)
    shape = _core.reduced_shape("sample", logits.shape, axis, False)
    options = _options("sample", on, logits, axis, filters, order, raw_logprobs)
    drawn_by = per_lane_float("sample", "uniforms", uniforms, on, logits.shape, (axis,))
    outputs: list[Output] = [(shape, index_dtype), (shape, "float32")] if logprobs else [(shape, index_dtype)]
    results: list[Array] = on.run(_core.sample, [logits], outputs, drawn_by, options)
    return (results[0], results[1]) if logprobs else results[0]


def sample_probabilities(
    logits: Array,
    axis: int = -1,
    *,
    temperature: float | Array = 1,
    top_k: int | Array = 0,
    top_p: float | Array = 1,
    min_p: float | Array = 0,
    order: Order = "standard",
    device: str | None = None,
) -> Array:
    """The probability with which `sample` draws each token, as float32."""
    call, filters = "sample_probabilities", (temperature, top_k, top_p, min_p)
    on = framework_of([logits, *arrays_among(*filters)], device)
    axis = integer(call, "axis", axis)
    _core.reduced_shape(call, logits.shape, axis, False)  # It checks the axis.
    options = _options(call, on, logits, axis, filters, order, False)
    probabilities: Array
    (probabilities,) = on.run(_core.sample_probabilities, [logits], [(logits.shape, "float32")], options)
    return probabilities


def _bits_of(name: str, value: Any) -> int:
    number = integer("uniform", name, value)
    if not -(2**63) <= number < 2**64:
        raise ValueError(f"uniform: {name} is {number}, but must fit 64 bits")
    return number % 2**64


def _wide_integers(name: str, value: Any, on: Framework) -> Any:
    """An array of 32- or 64-bit integers. A number is filled in on the device, so a graph can capture it."""
    if not is_array(value):
        # Assigning a number would copy it from the host, which a CUDA graph cannot capture.
        made = on.counting(1, "int64").reshape(())
        made += (_bits_of(name, value) + 2**63) % 2**64 - 2**63
        return made
    if not on.holds_integers(value):
        raise TypeError(f"uniform: {name} must hold integers, not {value.dtype}")
    return value if value.itemsize >= 4 else on.converted(value, "int32")


def uniform(seeds: Any, steps: Any = 0, *, device: str | None = None) -> Any:
    """A float32 in [0, 1) for each seed and step, by Philox4x32-10.

    Each is an integer or an array of integers, and they broadcast. Two numbers give a NumPy array."""
    on = framework_of(arrays_among(seeds, steps) or [np.empty(0)], device)
    seeds = _wide_integers("seeds", seeds, on)
    if not is_array(steps):
        return on.run(_core.uniform, [seeds], [(seeds.shape, "float32")], _bits_of("steps", steps))[0]
    steps = _wide_integers("steps", steps, on)
    shape = _core.broadcast_shape("uniform", seeds.shape, steps.shape)
    return on.run(_core.uniform, [seeds, steps], [(shape, "float32")])[0]
