"""The sorts. All are stable and return new arrays."""

from collections.abc import Sequence
from math import prod
from typing import Literal

from . import _core
from ._frameworks import Array, Shaped, framework_of

Axes = int | Sequence[int] | None
Nans = Literal["largest", "last", "total"]
Algorithm = Literal["automatic", "bitonic", "radix"]
IndexType = Literal["int32", "int64"]


def _sorted_shape(x: Shaped, axis: Axes) -> Sequence[int]:
    return (prod(x.shape),) if axis is None else tuple(x.shape)


def sort(
    x: Array,
    axis: Axes = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: tuple[int, int] | None = None,
    algorithm: Algorithm = "automatic",
    device: str | None = None,
) -> Array:
    """The keys of each lane in order. With `axis=None`, all of them, flattened."""
    options = _core.SortOptions(axis, descending, nans, bits, algorithm)
    keys: Array
    (keys,) = framework_of(x, device).run(_core.sort, [x], [(_sorted_shape(x, axis), x.dtype)], options)
    return keys


def argsort(
    x: Array,
    axis: Axes = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: tuple[int, int] | None = None,
    algorithm: Algorithm = "automatic",
    index_dtype: IndexType = "int64",
    device: str | None = None,
) -> Array:
    """Where in its lane each sorted key came from."""
    options = _core.SortOptions(axis, descending, nans, bits, algorithm)
    indices: Array
    (indices,) = framework_of(x, device).run(
        _core.argsort, [x], [(_sorted_shape(x, axis), index_dtype)], options
    )
    return indices


def sort_with_indices(
    x: Array,
    axis: Axes = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: tuple[int, int] | None = None,
    algorithm: Algorithm = "automatic",
    index_dtype: IndexType = "int64",
    device: str | None = None,
) -> tuple[Array, Array]:
    """The results of `sort` and of `argsort`."""
    on = framework_of(x, device)
    options = _core.SortOptions(axis, descending, nans, bits, algorithm)
    shape = _sorted_shape(x, axis)
    keys, indices = on.run(_core.sort_with_indices, [x], [(shape, x.dtype), (shape, index_dtype)], options)
    return keys, indices


def sort_by_key(
    keys: Array,
    values: Array,
    axis: Axes = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: tuple[int, int] | None = None,
    algorithm: Algorithm = "automatic",
    device: str | None = None,
) -> tuple[Array, Array]:
    """The sorted keys, and the value of each."""
    on = framework_of(keys, device)
    options = _core.SortOptions(axis, descending, nans, bits, algorithm)
    shape = _sorted_shape(keys, axis)
    keys, values = on.run(
        _core.sort_by_key, [keys, values], [(shape, keys.dtype), (shape, values.dtype)], options
    )
    return keys, values


def segmented_sort(
    keys: Array,
    offsets: Array,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: tuple[int, int] | None = None,
    device: str | None = None,
) -> Array:
    """A copy of `keys` in which each `keys[offsets[i]:offsets[i + 1]]` is sorted."""
    on = framework_of(keys, device)
    options = _core.SortOptions(-1, descending, nans, bits, "automatic")
    (keys,) = on.run(_core.segmented_sort, [keys, offsets], [(keys.shape, keys.dtype)], options)
    return keys


def segmented_sort_by_key(
    keys: Array,
    values: Array,
    offsets: Array,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: tuple[int, int] | None = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """The result of `segmented_sort`, and the value of each key."""
    on = framework_of(keys, device)
    options = _core.SortOptions(-1, descending, nans, bits, "automatic")
    outputs = [(keys.shape, keys.dtype), (values.shape, values.dtype)]
    keys, values = on.run(_core.segmented_sort_by_key, [keys, values, offsets], outputs, options)
    return keys, values
