"""Reductions and top-k by segment, and compaction by a mask. All work along axis 0."""

from typing import Any, Literal, overload

from . import _core
from ._arithmetic import sum_type
from ._dispatch import framework_of
from ._frameworks import Array, Framework
from ._options import IndexType, Nans, integer
from ._sorts import _check_offsets


def _usable_offsets(call: str, on: Framework, offsets: Any) -> tuple[Any, int]:
    """The offsets in a type that the library takes, and the number of segments."""
    if not on.holds_integers(offsets):
        raise TypeError(f"{call}: offsets must hold integers, not {offsets.dtype}")
    if offsets.ndim != 1 or offsets.shape[0] == 0:
        raise ValueError(f"{call}: offsets must have shape [n + 1] for n segments, not {list(offsets.shape)}")
    if str(offsets.dtype).removeprefix("torch.") != "int32":
        offsets = on.converted(offsets, "int64")
    _check_offsets(call, on, offsets)
    return offsets, offsets.shape[0] - 1


def _count(call: str, name: str, value: Any) -> int:
    count = integer(call, name, value)
    if count < 0:
        raise ValueError(f"{call}: {name} is {count}, but must not be negative")
    return count


def segmented_reduce(
    x: Array, offsets: Array, op: Literal["sum", "mean", "min", "max"] = "sum", *, device: str | None = None
) -> Array:
    """Row i is the sum, mean, least or greatest of the rows `x[offsets[i]:offsets[i + 1]]`.

    Sums of integers have 64 bits, and a mean takes floats. An empty segment gives a sum of 0, a mean of NaN,
    and for `min` and `max` an infinity or the type's limit."""
    on = framework_of([x, offsets], device)
    if not isinstance(op, str):
        raise TypeError(f"segmented_reduce: op must be a string, not {op!r}")
    offsets, segments = _usable_offsets("segmented_reduce", on, offsets)
    output = ((segments, *x.shape[1:]), sum_type(x) if op == "sum" else x.dtype)
    (x,) = on.run(_core.segmented_reduce, [x, offsets], [output], op)
    return x


def segmented_top_k(
    keys: Array,
    offsets: Array,
    k: int,
    largest: bool = True,
    sorted: bool = True,
    *,
    nans: Nans = "largest",
    valid: Array | None = None,
    index_dtype: IndexType = "int64",
    device: str | None = None,
) -> tuple[Array, Array]:
    """The k best of each `keys[offsets[i]:offsets[i + 1]]`, and where in `keys` each came from.

    A segment with fewer than k valid keys is padded as in `top_k`."""
    on = framework_of([keys, offsets] if valid is None else [keys, offsets, valid], device)
    offsets, segments = _usable_offsets("segmented_top_k", on, offsets)
    shape = (segments, _count("segmented_top_k", "k", k))
    options = _core.TopKOptions(-1, largest, sorted, nans, None, None if valid is None else on.view(valid))
    outputs = [(shape, keys.dtype), (shape, index_dtype)]
    keys, indices = on.run(_core.segmented_top_k, [keys, offsets], outputs, options)
    return keys, indices


@overload
def compact(x: Array, keep: Array, *, size: None = None, device: str | None = None) -> Array: ...
@overload
def compact(x: Array, keep: Array, *, size: int, device: str | None = None) -> tuple[Array, Array]: ...
def compact(x: Array, keep: Array, *, size: int | None = None, device: str | None = None) -> Any:
    """`x[keep]`, for one bool of `keep` to each row.

    It waits for the device to learn the result's size, unless `size` gives it. The rows are then cut or
    padded with zeros to that size, and come with the true count."""
    on = framework_of([x, keep], device)
    if size is None:
        kept, count = on.run(_core.compact, [x, keep], [(x.shape, x.dtype), ((), "int64")])
        return on.shortened(kept, int(count))

    shape = (_count("compact", "size", size), *x.shape[1:])
    zero = on.empty((), x.dtype)
    zero[...] = 0
    return tuple(on.run(_core.compact, [x, keep], [(shape, x.dtype), ((), "int64")], on.view(zero)))
