"""Options that are one number, or an array with an entry for each lane."""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._frameworks import Framework
from ._options import integer


def is_array(value: Any) -> bool:
    return type(value) not in (int, float) and hasattr(value, "ndim") and not isinstance(value, np.generic)


def arrays_among(*values: Any) -> list[Any]:
    """Those that `framework_of` must check."""
    return [value for value in values if is_array(value)]


def _entries(
    call: str, name: str, value: Any, dtype: str, on: Framework, keys: Sequence[int], axes: Sequence[int]
) -> _core.View:
    """An array of the keys' rank has the axes of the lane. One of lower rank gets them here."""
    lane = {axis % len(keys) for axis in axes}
    with_axes = [1 if axis in lane else extent for axis, extent in enumerate(keys)]
    without = [extent for axis, extent in enumerate(keys) if axis not in lane]
    wanted = with_axes if value.ndim == len(keys) else without
    extents = zip(reversed(value.shape), reversed(wanted), strict=False)
    if value.ndim > len(wanted) or any(given != 1 and given != extent for given, extent in extents):
        raise ValueError(
            f"{call}: {name} has shape {list(value.shape)}, but must broadcast to {without} or {with_axes}, "
            "which have an entry for each lane"
        )
    if value.ndim < len(keys):
        own = iter([1] * (len(without) - value.ndim) + list(value.shape))
        value = value.reshape([1 if axis in lane else next(own) for axis in range(len(keys))])
    return on.view(on.converted(value, dtype))


def per_lane_integer(
    call: str, name: str, value: Any, on: Framework, keys: Sequence[int], axes: Sequence[int]
) -> int | _core.View:
    """`keys` is the keys' shape, and `axes` are checked. A view must be kept until the call is made."""
    if not is_array(value):
        return max(-(2**63), min(integer(call, name, value), 2**63 - 1))
    if not on.holds_integers(value):
        raise TypeError(f"{call}: {name} must hold integers, not {value.dtype}")
    dtype = "int32" if str(value.dtype).removeprefix("torch.") == "int32" else "int64"
    return _entries(call, name, value, dtype, on, keys, axes)


def per_lane_float(
    call: str, name: str, value: Any, on: Framework, keys: Sequence[int], axes: Sequence[int]
) -> float | _core.View:
    """As `per_lane_integer`."""
    if type(value) is float:
        return value
    if not is_array(value):
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise TypeError(f"{call}: {name} must be a number or an array, not {value!r}")
        return float(value)
    if not on.holds_integers(value) and not on.holds_floats(value):
        raise TypeError(f"{call}: {name} must hold real numbers, not {value.dtype}")
    return _entries(call, name, value, "float32", on, keys, axes)
