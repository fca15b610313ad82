"""Reductions and top-k by segment, and compaction by a mask. All work along axis 0."""

from typing import Any, Literal, overload

from ._dispatch import call
from ._parameters import Array, IndexType, Keys, Nans, Out, Values
from ._plans import Result, constant, gives
from ._rules import checked_offsets, not_negative
from ._types import sum_type


@call(batches=False)
def segmented_reduce(
    x: Array,
    offsets: Array,
    op: Literal["sum", "mean", "min", "max"] = "sum",
    *,
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """Row i is the sum, mean, least or greatest of the rows `x[offsets[i]:offsets[i + 1]]`.

    Sums of integers have 64 bits, and a mean takes floats. An empty segment gives a sum of 0, a mean of NaN,
    and for `min` and `max` an infinity or the type's limit."""
    usable, segments = checked_offsets(offsets)
    dtype = sum_type(x.dtype) if op == "sum" else x.dtype
    return gives(out=Result((segments, *x.shape[1:]), dtype), offsets=usable)


@call(batches=False)
def segmented_top_k(
    keys: Keys[Array],
    offsets: Array,
    k: int,
    largest: bool = True,
    sorted: bool = True,
    *,
    nans: Nans = "largest",
    valid: Array | None = None,
    index_dtype: IndexType = "int64",
    out: Out[Array] = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """The k best of each `keys[offsets[i]:offsets[i + 1]]`, and where in `keys` each came from.

    A segment with fewer than k valid keys is padded as in `top_k`."""
    usable, segments = checked_offsets(offsets)
    shape = (segments, not_negative("k", k))
    return gives(
        keys_out=Result(shape, keys.dtype), indices_out=Result(shape, index_dtype), offsets=usable, axis=-1
    )


@overload
def compact(x: Array, keep: Array, *, size: None = None, device: str | None = None) -> Array: ...
@overload
def compact(
    x: Array, keep: Array, *, size: int, out: Out[Array] = None, device: str | None = None
) -> tuple[Array, Array]: ...
@call(batches=False)
def compact(
    x: Values[Array],
    keep: Array,
    *,
    size: int | None = None,
    out: Out[Array] = None,
    device: str | None = None,
) -> Any:
    """`x[keep]`, for one bool of `keep` to each row.

    It waits for the device to learn the result's size, unless `size` gives it. The rows are then cut or
    padded with zeros to that size, and come with the true count."""
    if not x.shape:
        raise ValueError("x has rank 0, but needs an axis of rows")
    rows = x.shape[0] if size is None else not_negative("size", size)
    return gives(
        values_out=Result((rows, *x.shape[1:]), x.dtype, cut=size is None),
        count_out=Result((), "int64"),
        zero=None if size is None else constant("zero", 0, x.dtype),
    )
