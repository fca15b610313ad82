"""The sorts. All are stable and return new arrays."""

import math
from collections.abc import Sequence
from typing import Any

from . import _core
from ._dispatch import framework_of
from ._frameworks import Array, Framework
from ._lengths import lengths_view
from ._options import Algorithm, Axes, IndexType, Nans, axes, integer
from ._per_lane import arrays_among


def _options(
    call: str,
    axis: Axes,
    descending: bool,
    nans: Nans,
    bits: Sequence[int] | None,
    algorithm: Algorithm,
    lengths: _core.View | None = None,
) -> _core.SortOptions:
    if bits is not None:
        bits = [integer(call, "each of bits", bit) for bit in bits]
    return _core.SortOptions(axes(call, axis), descending, nans, bits, algorithm, lengths)


def _lane(call: str, keys: Any, axis: Axes) -> list[int]:
    """The axes of a lane, checked and counted from the front."""
    axis = axes(call, axis)
    if axis is None:
        return list(range(keys.ndim))
    _core.reduced_shape(call, keys.shape, axis, True)
    return [each % keys.ndim for each in ([axis] if isinstance(axis, int) else axis)]


def _place(
    call: str, inputs: list[Any], axis: Axes, lengths: Any, device: str | None
) -> tuple[Framework, _core.View | None]:
    """Where a sort runs, and its lengths there."""
    if lengths is None:
        return framework_of(inputs, device), None
    on = framework_of([*inputs, *arrays_among(lengths)], device)
    return on, lengths_view(call, lengths, on, inputs[0].shape, _lane(call, inputs[0], axis))


def _own_indices(call: str, on: Framework, keys: Any, axis: Axes, dtype: IndexType) -> _core.View:
    """Each element's index in its lane, which it keeps beyond the lane's length."""
    lane = _lane(call, keys, axis)
    shape = [extent if each in lane else 1 for each, extent in enumerate(keys.shape)]
    return on.view(on.counting(math.prod(shape), dtype).reshape(shape))


def _check_offsets(call: str, on: Framework, offsets: Any) -> None:
    """Offsets on a device are not read, since that would wait for it."""
    if on.on_host and offsets.ndim == 1 and (falls := offsets[1:] < offsets[:-1]).any():
        at = falls.tolist().index(True)
        raise ValueError(
            f"{call}: offsets must not go down, but offsets[{at}] is {offsets[at]} "
            f"and offsets[{at + 1}] is {offsets[at + 1]}"
        )


def sort(
    x: Array,
    axis: Axes = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: tuple[int, int] | None = None,
    algorithm: Algorithm = "automatic",
    lengths: Array | int | None = None,
    device: str | None = None,
) -> Array:
    """The keys of each lane in order. With `axis=None`, all of them, flattened.

    With `lengths`, only that much of each lane is sorted, and the rest keeps its place."""
    on, counted = _place("sort", [x], axis, lengths, device)
    options = _options("sort", axis, descending, nans, bits, algorithm, counted)
    shape = _core.sorted_shape("sort", x.shape, options)
    keys: Array
    (keys,) = on.run(_core.sort, [x], [(shape, x.dtype)], options)
    return keys


def argsort(
    x: Array,
    axis: Axes = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: tuple[int, int] | None = None,
    algorithm: Algorithm = "automatic",
    lengths: Array | int | None = None,
    index_dtype: IndexType = "int64",
    device: str | None = None,
) -> Array:
    """Where in its lane each sorted key came from."""
    on, counted = _place("argsort", [x], axis, lengths, device)
    options = _options("argsort", axis, descending, nans, bits, algorithm, counted)
    shape = _core.sorted_shape("argsort", x.shape, options)
    own = () if counted is None else (_own_indices("argsort", on, x, axis, index_dtype),)
    indices: Array
    (indices,) = on.run(_core.argsort, [x], [(shape, index_dtype)], options, *own)
    return indices


def sort_with_indices(
    x: Array,
    axis: Axes = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    bits: tuple[int, int] | None = None,
    algorithm: Algorithm = "automatic",
    lengths: Array | int | None = None,
    index_dtype: IndexType = "int64",
    device: str | None = None,
) -> tuple[Array, Array]:
    """The results of `sort` and of `argsort`."""
    on, counted = _place("sort_with_indices", [x], axis, lengths, device)
    options = _options("sort_with_indices", axis, descending, nans, bits, algorithm, counted)
    shape = _core.sorted_shape("sort_with_indices", x.shape, options)
    own = () if counted is None else (_own_indices("sort_with_indices", on, x, axis, index_dtype),)
    keys, indices = on.run(
        _core.sort_with_indices, [x], [(shape, x.dtype), (shape, index_dtype)], options, *own
    )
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
    lengths: Array | int | None = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """The sorted keys, and the value of each."""
    on, counted = _place("sort_by_key", [keys, values], axis, lengths, device)
    options = _options("sort_by_key", axis, descending, nans, bits, algorithm, counted)
    shape = _core.sorted_shape("sort_by_key", keys.shape, options)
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
    """A copy of `keys` in which each `keys[offsets[i]:offsets[i + 1]]` is sorted.

    Offsets that go down are refused on the host. On a GPU, each counts as the largest before it."""
    on = framework_of([keys, offsets], device)
    _check_offsets("segmented_sort", on, offsets)
    options = _options("segmented_sort", -1, descending, nans, bits, "automatic")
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
    on = framework_of([keys, values, offsets], device)
    _check_offsets("segmented_sort_by_key", on, offsets)
    options = _options("segmented_sort_by_key", -1, descending, nans, bits, "automatic")
    outputs = [(keys.shape, keys.dtype), (values.shape, values.dtype)]
    keys, values = on.run(_core.segmented_sort_by_key, [keys, values, offsets], outputs, options)
    return keys, values
