"""Top-k: the first k of the stable sort of each lane."""

from collections.abc import Sequence
from typing import Any

from . import _core
from ._dispatch import framework_of
from ._frameworks import Array, Framework
from ._options import Axes, IndexType, Nans, axes, integer


def _selection(
    call: str,
    inputs: list[Any],
    k: int,
    axis: Axes,
    largest: bool,
    sorted: bool,
    nans: Nans,
    lengths: Any,
    valid: Any,
    device: str | None,
) -> tuple[Framework, Sequence[int], _core.TopKOptions]:
    """Where a call runs, the shape of its results, and its options."""
    if lengths is not None:
        inputs = [*inputs, lengths]
    on = framework_of(inputs if valid is None else [*inputs, valid], device)
    axis = axes(call, axis)
    shape = _core.top_k_shape(call, inputs[0].shape, integer(call, "k", k), axis)
    counted = None if lengths is None else on.view(lengths)
    mask = None if valid is None else on.view(valid)
    return on, shape, _core.TopKOptions(axis, largest, sorted, nans, counted, mask)


def top_k(
    x: Array,
    k: int,
    axis: Axes = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    nans: Nans = "largest",
    lengths: Array | None = None,
    valid: Array | None = None,
    index_dtype: IndexType = "int64",
    device: str | None = None,
) -> tuple[Array, Array]:
    """The k best keys of each lane, and where each came from. Ties go to the lower index.

    Several axes, or with None all, make one lane. The k entries lie on the lowest, and the rest are dropped.
    Only the first `lengths` keys of a lane count, and only those where `valid` is true. Slots left over get
    index -1 and the key that loses: -inf or the type's minimum if `largest`, else +inf or its maximum."""
    on, shape, options = _selection("top_k", [x], k, axis, largest, sorted, nans, lengths, valid, device)
    keys, indices = on.run(_core.top_k, [x], [(shape, x.dtype), (shape, index_dtype)], options)
    return keys, indices


def arg_top_k(
    x: Array,
    k: int,
    axis: Axes = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    nans: Nans = "largest",
    lengths: Array | None = None,
    valid: Array | None = None,
    index_dtype: IndexType = "int64",
    device: str | None = None,
) -> Array:
    """The indices of `top_k` alone."""
    on, shape, options = _selection("arg_top_k", [x], k, axis, largest, sorted, nans, lengths, valid, device)
    indices: Array
    (indices,) = on.run(_core.arg_top_k, [x], [(shape, index_dtype)], options)
    return indices


def top_k_by_key(
    keys: Array,
    values: Array,
    k: int,
    axis: Axes = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    nans: Nans = "largest",
    lengths: Array | None = None,
    valid: Array | None = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """The k best keys of each lane, and the value of each.

    Keys are padded as in `top_k`. A value of the padding has all its bits set, so an id is -1, but a bool is
    False."""
    on, shape, options = _selection(
        "top_k_by_key", [keys, values], k, axis, largest, sorted, nans, lengths, valid, device
    )
    keys, values = on.run(
        _core.top_k_by_key, [keys, values], [(shape, keys.dtype), (shape, values.dtype)], options
    )
    return keys, values
