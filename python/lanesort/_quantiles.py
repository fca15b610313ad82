"""Order statistics: the k-th value, quantiles and the median."""

from typing import Any, Literal

from ._dispatch import call
from ._parameters import Array, Axes, IndexType, Keys, Nans, Out, Quantiles
from ._plans import Operand, Result, gives
from ._rules import lane_of, length_of, per_lane_integer, reduced
from ._types import FLOATS

Method = Literal["linear", "lower", "higher", "nearest", "midpoint"]


@call(batches=True)
def kth_value(
    x: Keys[Array],
    k: int | Array,
    axis: Axes = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    keepdims: bool = False,
    index_dtype: IndexType = "int64",
    out: Out[Array] = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """Entry k of each lane's stable sort, counted from 1, and where it came from.

    k is a number from 1 to the lane's length, or an array with an entry for each lane, which is clamped."""
    lane = lane_of(x, axis)
    ranks = per_lane_integer(k, x, lane)
    if not isinstance(ranks, Operand) and not 1 <= ranks <= length_of(x, lane):
        raise ValueError(f"k is {k}, but must be from 1 to {length_of(x, lane)}, the length of a lane")
    shape, kept = reduced(x, lane, keepdims), reduced(x, lane, True)
    return gives(
        keys_out=Result(shape, x.dtype, kept),
        indices_out=Result(shape, index_dtype, kept),
        k=ranks,
        axis=lane,
    )


def _quantile_type(x: Any, method: Method) -> str:
    return "float64" if method in ("linear", "midpoint") and x.dtype not in FLOATS else str(x.dtype)


@call(batches=True)
def quantile(
    x: Array,
    q: Quantiles,
    axis: Axes = -1,
    *,
    method: Method = "linear",
    skip_nans: bool = False,
    keepdims: bool = False,
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """The quantiles q of each lane, as `numpy.quantile` gives them: the axes of q come first.

    Floats keep their type. Integers give float64 under "linear" and "midpoint". q is read on the host."""
    lane = lane_of(x, axis)
    fractions: Any = q
    for each in fractions.flat:
        if not 0 <= each <= 1:
            raise ValueError(f"a quantile is {each}, but must be from 0 to 1")
    shape = fractions.shape + reduced(x, lane, keepdims)
    result = Result(shape, _quantile_type(x, method), (len(fractions.flat), *reduced(x, lane, True)))
    return gives(out=result, q=fractions.flat, axis=lane)


@call(batches=True)
def median(
    x: Array,
    axis: Axes = -1,
    *,
    skip_nans: bool = False,
    keepdims: bool = False,
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """The quantile 0.5. Of an even number of keys it is the mean of the middle two, as in NumPy."""
    lane = lane_of(x, axis)
    result = Result(reduced(x, lane, keepdims), _quantile_type(x, "linear"), reduced(x, lane, True))
    return gives(out=result, axis=lane)
