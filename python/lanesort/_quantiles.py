"""Order statistics: the k-th value, quantiles and the median."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from . import _core
from ._dispatch import framework_of
from ._frameworks import Array, Call
from ._options import Axes, IndexType, Nans, axes
from ._per_lane import arrays_among, per_lane_integer

Method = Literal["linear", "lower", "higher", "nearest", "midpoint"]


def _lanes(call: str, x: Any, axis: Axes, keepdims: bool) -> tuple[list[int], list[int]]:
    """The axes of a lane, counted from the front, and the shape with one result for each lane."""
    axis = axes(call, axis)
    shape = _core.reduced_shape(call, x.shape, axis, bool(keepdims))
    chosen = range(x.ndim) if axis is None else [axis] if isinstance(axis, int) else axis
    return [each % x.ndim for each in chosen], shape


def kth_value(
    x: Array,
    k: int | Array,
    axis: Axes = -1,
    descending: bool = False,
    *,
    nans: Nans = "largest",
    keepdims: bool = False,
    index_dtype: IndexType = "int64",
    device: str | None = None,
) -> tuple[Array, Array]:
    """Entry k of each lane's stable sort, counted from 1, and where it came from.

    k is a number from 1 to the lane's length, or an array with an entry for each lane, which is clamped."""
    on = framework_of([x, *arrays_among(k)], device)
    lane, shape = _lanes("kth_value", x, axis, keepdims)
    ranks = per_lane_integer("kth_value", "k", k, on, x.shape, lane)
    options = _core.KthValueOptions(ranks, lane, bool(descending), nans)
    keys, indices = on.run(_core.kth_value, [x], [(shape, x.dtype), (shape, index_dtype)], options)
    return keys, indices


def _quantiles(
    call: Call,
    x: Any,
    q: Any,
    axis: Axes,
    method: Method,
    skip_nans: bool,
    keepdims: bool,
    device: str | None,
) -> Any:
    name = call.__name__
    on = framework_of([x], device)
    lane, shape = _lanes(name, x, axis, keepdims)
    quantiles = np.asarray(q.tolist() if hasattr(q, "tolist") else q)
    if quantiles.dtype.kind not in "iuf":
        raise TypeError(f"{name}: q must be a number from 0 to 1 or a sequence of them, not {q!r}")
    if not isinstance(method, str):
        raise TypeError(f"{name}: method must be a string, not {method!r}")
    options = _core.QuantileOptions(quantiles.astype(float).ravel().tolist(), lane, method, bool(skip_nans))
    dtype = "float64" if method in ("linear", "midpoint") and not on.holds_floats(x) else x.dtype
    (result,) = on.run(call, [x], [([*quantiles.shape, *shape], dtype)], options)
    return result


def quantile(
    x: Array,
    q: float | Sequence[float] | Array,
    axis: Axes = -1,
    *,
    method: Method = "linear",
    skip_nans: bool = False,
    keepdims: bool = False,
    device: str | None = None,
) -> Array:
    """The quantiles q of each lane, as `numpy.quantile` gives them: the axes of q come first.

    Floats keep their type. Integers give float64 under "linear" and "midpoint". q is read on the host."""
    result: Array = _quantiles(_core.quantile, x, q, axis, method, skip_nans, keepdims, device)
    return result


def median(
    x: Array, axis: Axes = -1, *, skip_nans: bool = False, keepdims: bool = False, device: str | None = None
) -> Array:
    """The quantile 0.5. Of an even number of keys it is the mean of the middle two, as in NumPy."""
    result: Array = _quantiles(_core.median, x, 0.5, axis, "linear", skip_nans, keepdims, device)
    return result
