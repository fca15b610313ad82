"""Top-k: the first k of the stable sort of each lane."""

from typing import Any

from ._dispatch import call
from ._parameters import Array, Axes, IndexType, Keys, Nans, Out, Values
from ._plans import Result, Shape, gives
from ._rules import checked_lengths, lane_of, length_of, not_negative, reduced, spread


def _selection(keys: Any, k: int, axis: Axes, lengths: Any) -> tuple[Shape, dict[str, Any]]:
    """The shape of the results, and the library's options."""
    lane = lane_of(keys, axis)
    length = length_of(keys, lane)
    if not_negative("k", k) > length:
        raise ValueError(
            f"k is {k}, but a lane of {keys.name}, of shape {list(keys.shape)}, has only {length}"
        )
    if not lane and k == 0:
        raise ValueError("k is 0, but must be 1 where a lane has no axis")
    shape = tuple(k if each in lane else n for each, n in enumerate(keys.shape) if each not in lane[1:])
    if (lengths := checked_lengths(lengths, keys, lane, "int32")) is not None:
        if lengths.dtype != "int32":
            lengths = lengths.after(lambda on, x: x.clip(0, 2**31 - 1)).converted("int32")
        lengths = lengths.broadcast_to(reduced(keys, lane, True))
    return shape, {"axis": lane, "lengths": lengths}


@call(batches=True)
def top_k(
    x: Keys[Array],
    k: int,
    axis: Axes = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    nans: Nans = "largest",
    lengths: Array | int | None = None,
    valid: Array | None = None,
    index_dtype: IndexType = "int64",
    out: Out[Array] = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """The k best keys of each lane, and where each came from. Ties go to the lower index.

    Several axes, or with None all, make one lane. The k entries lie on the lowest, and the rest are dropped.
    Only the first `lengths` keys of a lane count, and only those where `valid` is true. Slots left over get
    index -1 and the key that loses: -inf or the type's minimum if `largest`, else +inf or its maximum."""
    shape, options = _selection(x, k, axis, lengths)
    return gives(keys_out=Result(shape, x.dtype), indices_out=Result(shape, index_dtype), **options)


@call(batches=True)
def arg_top_k(
    x: Keys[Array],
    k: int,
    axis: Axes = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    nans: Nans = "largest",
    lengths: Array | int | None = None,
    valid: Array | None = None,
    index_dtype: IndexType = "int64",
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """The indices of `top_k` alone."""
    shape, options = _selection(x, k, axis, lengths)
    return gives(indices_out=Result(shape, index_dtype), **options)


@call(batches=True)
def top_k_by_key(
    keys: Keys[Array],
    values: Values[Array],
    k: int,
    axis: Axes = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    nans: Nans = "largest",
    lengths: Array | int | None = None,
    valid: Array | None = None,
    out: Out[Array] = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """The k best keys of each lane, and the value of each. The values broadcast to the keys.

    Keys are padded as in `top_k`. A value of the padding has all its bits set, so an id is -1, but a bool is
    False."""
    shape, options = _selection(keys, k, axis, lengths)
    return gives(
        keys_out=Result(shape, keys.dtype),
        values_out=Result(shape, values.dtype),
        values=spread(values, keys),
        **options,
    )
