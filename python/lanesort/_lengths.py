"""The option `lengths`, which says how much of each lane counts."""

import math
from collections.abc import Sequence
from typing import Any

from . import _core
from ._frameworks import Framework
from ._per_lane import per_lane_integer


def number_on(on: Framework, number: int) -> _core.View:
    """One int64 on the device."""
    held = on.empty((), "int64")
    held[...] = number
    return on.view(held)


def lengths_view(
    call: str, lengths: Any, on: Framework, keys: Sequence[int], axes: Sequence[int]
) -> _core.View | None:
    """`keys` is the keys' shape, and `axes` are checked. A number out of range is refused."""
    if lengths is None:
        return None
    given = per_lane_integer(call, "lengths", lengths, on, keys, axes)
    if not isinstance(given, int):
        return given
    extent = math.prod(keys[axis] for axis in axes)
    if not 0 <= given <= extent:
        raise ValueError(f"{call}: lengths is {given}, but must be from 0 to {extent}")
    return number_on(on, given)
