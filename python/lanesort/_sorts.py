"""The sorts. All are stable."""

import math
from typing import Any, Literal

from ._dispatch import call
from ._parameters import Array, Axes, Bits, IndexType, Keys, Nans, Out, Values
from ._plans import Operand, Result, Shape, gives
from ._rules import checked_lengths, checked_offsets, lane_of, length_of, spread
from ._types import UNSIGNED

Algorithm = Literal["automatic", "bitonic", "radix"]


def _check_bits(keys: Any, bits: tuple[int, int] | None) -> None:
    if bits is not None and keys.dtype not in UNSIGNED:
        raise ValueError(f"bits needs unsigned keys, but {keys.name} has type {keys.dtype}")


def _sorting(keys: Any, axis: Axes, bits: Any, lengths: Any) -> tuple[Shape, dict[str, Any]]:
    """The shape of the results, and the library's options."""
    _check_bits(keys, bits)
    lane = lane_of(keys, axis)
    options = {"axis": None if axis is None else lane, "lengths": checked_lengths(lengths, keys, lane)}
    return (math.prod(keys.shape),) if axis is None else keys.shape, options


def _places(keys: Any, axis: Axes, lengths: Any, dtype: Any) -> Operand | None:
    """Each element's index in its lane, which it keeps beyond the lane's length."""
    if lengths is None:
        return None
    lane = lane_of(keys, axis)
    shape = tuple(extent if each in lane else 1 for each, extent in enumerate(keys.shape))
    length = length_of(keys, lane)
    places = Operand("places", shape, dtype, steps=(lambda on, _: on.counting(length, dtype),))
    return places.broadcast_to(keys.shape)


@call(batches=True)
def sort(
    x: Keys[Array],
    axis: Axes = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: Bits | None = None,
    algorithm: Algorithm = "automatic",
    lengths: Array | int | None = None,
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """The keys of each lane in order. With `axis=None`, all of them, flattened.

    With `lengths`, only that much of each lane is sorted, and the rest keeps its place."""
    shape, options = _sorting(x, axis, bits, lengths)
    return gives(keys_out=Result(shape, x.dtype), **options)


@call(batches=True)
def argsort(
    x: Keys[Array],
    axis: Axes = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: Bits | None = None,
    algorithm: Algorithm = "automatic",
    lengths: Array | int | None = None,
    index_dtype: IndexType = "int64",
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """Where in its lane each sorted key came from."""
    shape, options = _sorting(x, axis, bits, lengths)
    places = _places(x, axis, lengths, index_dtype)
    return gives(indices_out=Result(shape, index_dtype), places=places, **options)


@call(batches=True)
def sort_with_indices(
    x: Keys[Array],
    axis: Axes = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: Bits | None = None,
    algorithm: Algorithm = "automatic",
    lengths: Array | int | None = None,
    index_dtype: IndexType = "int64",
    out: Out[Array] = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """The results of `sort` and of `argsort`."""
    shape, options = _sorting(x, axis, bits, lengths)
    places = _places(x, axis, lengths, index_dtype)
    return gives(
        keys_out=Result(shape, x.dtype), indices_out=Result(shape, index_dtype), places=places, **options
    )


@call(batches=True)
def sort_by_key(
    keys: Keys[Array],
    values: Values[Array],
    axis: Axes = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: Bits | None = None,
    algorithm: Algorithm = "automatic",
    lengths: Array | int | None = None,
    out: Out[Array] = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """The sorted keys, and the value of each. The values broadcast to the keys."""
    shape, options = _sorting(keys, axis, bits, lengths)
    return gives(
        keys_out=Result(shape, keys.dtype),
        values_out=Result(shape, values.dtype),
        values=spread(values, keys),
        **options,
    )


@call(batches=False)
def segmented_sort(
    keys: Keys[Array],
    offsets: Array,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: Bits | None = None,
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """A copy of `keys` in which each `keys[offsets[i]:offsets[i + 1]]` is sorted.

    Offsets that go down are refused on the host. On a GPU, each counts as the largest before it."""
    _check_bits(keys, bits)
    return gives(keys_out=Result(keys.shape, keys.dtype), offsets=checked_offsets(offsets)[0])


@call(batches=False)
def segmented_sort_by_key(
    keys: Keys[Array],
    values: Values[Array],
    offsets: Array,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: Bits | None = None,
    out: Out[Array] = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """The result of `segmented_sort`, and the value of each key."""
    _check_bits(keys, bits)
    return gives(
        keys_out=Result(keys.shape, keys.dtype),
        values_out=Result(keys.shape, values.dtype),
        values=spread(values, keys),
        offsets=checked_offsets(offsets)[0],
    )
