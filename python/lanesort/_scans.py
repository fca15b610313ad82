"""The steps around a sort: gather, running sums, search and merge."""

from typing import Any, Literal

from . import _core
from ._dispatch import framework_of
from ._frameworks import Array
from ._options import IndexType, Nans, integer
from ._per_lane import arrays_among, per_lane_integer


def _type_name(x: Any) -> str:
    """The same in every framework and byte order."""
    return str(getattr(x.dtype, "name", x.dtype)).removeprefix("torch.")


def gather(
    x: Array, indices: Array, axis: int = -1, *, fill_zeros: bool = False, device: str | None = None
) -> Array:
    """The elements of each lane of `x` that the same lane of `indices` names, as `numpy.take_along_axis`.

    An index outside [0, n), so a negative one too, gives all bits set: -1 for an id and NaN for a float, but
    False for a bool. With `fill_zeros` it gives 0."""
    on = framework_of([x, indices], device)
    axis = integer("gather", "axis", axis)
    if not on.holds_integers(indices):
        raise TypeError(f"gather: indices must hold integers, not {indices.dtype}")
    shape = _core.gathered_shape("gather", x.shape, indices.shape, axis)
    if _type_name(indices) != "int32":
        indices = on.converted(indices, "int64")
    out: Array
    (out,) = on.run(_core.gather, [x, indices], [(shape, x.dtype)], _core.GatherOptions(axis, fill_zeros))
    return out


def cumsum(
    x: Array, axis: int = -1, *, exclusive: bool = False, dtype: Any = None, device: str | None = None
) -> Array:
    """The running sums of each lane. With `exclusive`, each leaves its own element out.

    The result has the type of `x`, and integers wrap; bools give int64. For bools and integers, `dtype`
    may be int32 or int64."""
    on = framework_of([x], device)
    options = _core.CumsumOptions(integer("cumsum", "axis", axis), exclusive)
    if dtype is None:
        dtype = "int64" if _type_name(x) == "bool" else x.dtype
    out: Array
    (out,) = on.run(_core.cumsum, [x], [(x.shape, dtype)], options)
    return out


def searchsorted(
    sorted: Array,
    queries: Array,
    *,
    side: Literal["left", "right"] = "left",
    descending: bool = False,
    nans: Nans = "largest",
    lengths: Array | int | None = None,
    index_dtype: IndexType = "int64",
    device: str | None = None,
) -> Array:
    """For each query, how many keys of its lane of `sorted` come before it. With side="right", ties count.

    Lanes lie along the last axis, and the other axes broadcast. `descending` and `nans` are those that the
    keys were sorted with, and `lengths` says how much of each lane of them counts."""
    on = framework_of([sorted, queries, *arrays_among(lengths)], device)
    shape = _core.searched_shape("searchsorted", sorted.shape, queries.shape)
    keys: Any = sorted
    counted = (
        None
        if lengths is None
        else per_lane_integer("searchsorted", "lengths", lengths, on, keys.shape, [-1])
    )
    if isinstance(counted, int):
        if not 0 <= counted <= keys.shape[-1]:
            raise ValueError(f"searchsorted: lengths is {counted}, but must be from 0 to {keys.shape[-1]}")
        keys, counted = keys[..., :counted], None
    options = _core.SearchsortedOptions(side, descending, nans, counted)
    indices: Array
    (indices,) = on.run(_core.searchsorted, [keys, queries], [(shape, index_dtype)], options)
    return indices


def merge(
    a: Array,
    b: Array,
    axis: int = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    device: str | None = None,
) -> Array:
    """Each sorted lane of `a` and the same lane of `b` as one sorted lane. The ties of `a` come first."""
    on = framework_of([a, b], device)
    axis = integer("merge", "axis", axis)
    shape = _core.merged_shape("merge", a.shape, b.shape, axis)
    keys: Array
    (keys,) = on.run(_core.merge, [a, b], [(shape, a.dtype)], _core.MergeOptions(axis, descending, nans))
    return keys


def merge_by_key(
    a: Array,
    a_values: Array,
    b: Array,
    b_values: Array,
    axis: int = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    device: str | None = None,
) -> tuple[Array, Array]:
    """The keys of `merge`, and the value of each."""
    inputs = [a, a_values, b, b_values]
    on = framework_of(inputs, device)
    axis = integer("merge_by_key", "axis", axis)
    shape = _core.merged_shape("merge_by_key", a.shape, b.shape, axis)
    # The library moves values that are no keys as plain bytes, so it cannot tell two such types apart.
    if _type_name(a_values) != _type_name(b_values):
        raise ValueError(
            f"merge_by_key: b_values has type {b_values.dtype}, but a_values has {a_values.dtype}"
        )
    outputs = [(shape, a.dtype), (shape, a_values.dtype)]
    keys, values = on.run(_core.merge_by_key, inputs, outputs, _core.MergeOptions(axis, descending, nans))
    return keys, values
