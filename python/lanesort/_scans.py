"""The steps around a sort: gather, running sums, search and merge."""

from typing import Any, Literal

from ._dispatch import call
from ._parameters import Array, ElementType, IndexType, Keys, Nans, Out, Queries, Values
from ._plans import Operand, Result, Shape, gives
from ._rules import as_indices, beside, checked_lengths, lane_of, of_one_type, spread


def _lanes_meet(source: Any, asking: Any, axis: int) -> Shape:
    """The shape in which the two broadcast on all axes but one, where `asking` has its say."""
    rank = max(len(source.shape), len(asking.shape))
    shape = []
    for at, (m, n) in enumerate(
        zip(*((1,) * (rank - len(x.shape)) + x.shape for x in (source, asking)), strict=True)
    ):
        if at != axis % rank and m != n and m != 1 and n != 1:
            raise ValueError(
                f"{asking.name} has shape {list(asking.shape)}, which does not broadcast with {source.name}, "
                f"of shape {list(source.shape)}, on axis {at}"
            )
        shape.append(m if at != axis % rank and n == 1 else n)
    return tuple(shape)


@call(batches=True)
def gather(
    x: Values[Array],
    indices: Array,
    axis: int = -1,
    *,
    fill_zeros: bool = False,
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """The elements of each lane of `x` that the same lane of `indices` names, as `numpy.take_along_axis`.

    An index outside [0, n), so a negative one too, gives all bits set: -1 for an id and NaN for a float, but
    False for a bool. With `fill_zeros` it gives 0."""
    lane, usable = lane_of(x, axis), as_indices(indices)
    if len(indices.shape) != len(x.shape):
        raise ValueError(
            f"indices has shape {list(indices.shape)}, but must have the rank of x, of shape {list(x.shape)}"
        )
    return gives(values_out=Result(_lanes_meet(x, indices, axis), x.dtype), indices=usable, axis=lane)


@call(batches=True)
def cumsum(
    x: Array,
    axis: int = -1,
    *,
    exclusive: bool = False,
    dtype: ElementType | None = None,
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """The running sums of each lane. With `exclusive`, each leaves its own element out.

    The result has the type of `x`, and integers wrap; bools give int64. For bools and integers, `dtype`
    may be int32 or int64."""
    return gives(
        out=Result(x.shape, dtype or ("int64" if x.dtype == "bool" else x.dtype)), axis=lane_of(x, axis)
    )


@call(batches=True)
def searchsorted(
    sorted: Keys[Array],
    queries: Queries[Array],
    *,
    side: Literal["left", "right"] = "left",
    descending: bool = False,
    nans: Nans = "largest",
    lengths: Array | int | None = None,
    index_dtype: IndexType = "int64",
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """For each query, how many keys of its lane of `sorted` come before it. With side="right", ties count.

    Lanes lie along the last axis, and the other axes broadcast. `descending` and `nans` are those that the
    keys were sorted with, and `lengths` says how much of each lane of them counts."""
    keys, asking = of_one_type(sorted, beside("queries", queries, sorted))
    rank = len(keys.shape)
    if rank == 0:
        raise ValueError("sorted has rank 0, so it has no axis to search")
    if rank == 1:
        result = Result(asking.shape, index_dtype)
    elif asking.shape:
        result = Result(_lanes_meet(keys, asking, -1), index_dtype)
    else:  # One query is put to every lane.
        asking, result = asking.reshaped((1,)), Result(keys.shape[:-1], index_dtype, (*keys.shape[:-1], 1))
    counted = checked_lengths(lengths, keys, (rank - 1,))
    counted = counted if isinstance(lengths, Operand) else lengths
    return gives(indices_out=result, sorted=keys, queries=asking, lengths=counted)


def _merging(a: Any, b: Any, axis: int) -> dict[str, Any]:
    a, b = of_one_type(a, b)
    lane = lane_of(a, axis)
    if not lane:
        raise ValueError("a has rank 0, so it has no axis to merge along")
    (at,) = lane
    if len(a.shape) != len(b.shape) or a.shape[:at] + a.shape[at + 1 :] != b.shape[:at] + b.shape[at + 1 :]:
        raise ValueError(
            f"b has shape {list(b.shape)}, but a has {list(a.shape)}; they may differ only on axis {at}"
        )
    shape = (*a.shape[:at], a.shape[at] + b.shape[at], *a.shape[at + 1 :])
    return {"keys_out": Result(shape, a.dtype), "a": a, "b": b, "axis": lane}


@call(batches=True)
def merge(
    a: Keys[Array],
    b: Keys[Array],
    axis: int = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """Each sorted lane of `a` and the same lane of `b` as one sorted lane. The ties of `a` come first."""
    return gives(**_merging(a, b, axis))


@call(batches=True)
def merge_by_key(
    a: Keys[Array],
    a_values: Values[Array],
    b: Keys[Array],
    b_values: Values[Array],
    axis: int = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    out: Out[Array] = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """The keys of `merge`, and the value of each. Values broadcast to their keys."""
    entries = _merging(a, b, axis)
    first, second = of_one_type(a_values, b_values)
    values_out = Result(entries["keys_out"].shape, first.dtype)
    return gives(**entries, values_out=values_out, a_values=spread(first, a), b_values=spread(second, b))
