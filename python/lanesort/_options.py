"""The types of the options, and the checks of those that are integers."""

import operator
from collections.abc import Sequence
from typing import Any, Literal

Axes = int | Sequence[int] | None
Nans = Literal["largest", "last", "total"]
Algorithm = Literal["automatic", "bitonic", "radix"]
IndexType = Literal["int32", "int64"]


def integer(call: str, name: str, value: Any) -> int:
    """Python and PyTorch take a bool for 0 or 1. Here it is most likely a flag in the wrong position."""
    if type(value) is int:
        return value
    if isinstance(value, bool) or str(getattr(value, "dtype", "")).endswith("bool"):
        raise TypeError(f"{call}: {name} must be an integer, not the bool {value!r}")
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{call}: {name} must be an integer, not {value!r}") from None


def axes(call: str, axis: Any) -> Axes:
    if type(axis) is int or axis is None:
        return axis
    if isinstance(axis, Sequence) or getattr(axis, "ndim", 0) > 0:
        return [integer(call, "axis", each) for each in axis]
    return integer(call, "axis", axis)
