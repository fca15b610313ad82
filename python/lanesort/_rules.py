"""What the rules of several calls share. An extent may be a symbol of torch.compile."""

import math
from typing import Any

import numpy as np

from ._frameworks import Framework
from ._plans import Operand, Shape, constant
from ._types import FLOATS, INTEGERS, is_time

Lane = tuple[int, ...]  # axes, counted from the front and in order

_LARGEST_BFLOAT16 = 2**128 - 2**120


def lane_of(x: Any, axis: Any) -> Lane:
    """As in PyTorch, axes 0 and -1 of an array of rank 0 stand for its one element."""
    rank = len(x.shape)
    if axis is None:
        return tuple(range(rank))
    given = [int(each) for each in (axis if isinstance(axis, tuple) else [axis])]
    for each in given:
        if not -max(rank, 1) <= each < max(rank, 1):
            raise ValueError(f"axis {each} is out of range for rank {rank}")
    lane = sorted(each % max(rank, 1) for each in given)
    if len(set(lane)) != len(lane):
        raise ValueError(f"the axes {given} name axis {max(lane, key=lane.count)} twice")
    return tuple(lane) if rank else ()


def length_of(x: Any, lane: Lane) -> int:
    return math.prod(x.shape[axis] for axis in lane)


def reduced(x: Any, lane: Lane, keepdims: bool) -> Shape:
    """The shape that has an entry for each lane."""
    return tuple(1 if axis in lane else n for axis, n in enumerate(x.shape) if keepdims or axis not in lane)


def fits(shape: Shape, whole: Shape) -> bool:
    """Whether the first shape broadcasts to the second."""
    extents = zip(reversed(shape), reversed(whole), strict=False)
    return len(shape) <= len(whole) and all(given == extent or given == 1 for given, extent in extents)


def joint_shape(a: Any, b: Any, tile: bool = False) -> Shape:
    """The shape that both broadcast to. With `tile`, an extent that divides the other repeats."""
    rank = max(len(a.shape), len(b.shape))
    shape = []
    for m, n in zip(*((1,) * (rank - len(x.shape)) + x.shape for x in (a, b)), strict=True):
        if m == n or n == 1 or (tile and n != 0 and m % n == 0):
            shape.append(m)
        elif m == 1 or (tile and m != 0 and n % m == 0):
            shape.append(n)
        else:
            raise ValueError(
                f"{a.name} has shape {list(a.shape)} and {b.name} has {list(b.shape)}, "
                f"which do not {'tile each other' if tile else 'broadcast'}"
            )
    return tuple(shape)


def spread(values: Any, keys: Any) -> Any:
    """Values with an entry for each key."""
    if not fits(values.shape, keys.shape):
        raise ValueError(
            f"{values.name} has shape {list(values.shape)}, which does not broadcast to {keys.name}, "
            f"of shape {list(keys.shape)}"
        )
    return values.broadcast_to(keys.shape)


def of_one_type(a: Any, b: Any) -> tuple[Any, Any]:
    """Times of two units get the finer one, as in NumPy."""
    if a.dtype != b.dtype and is_time(a.dtype) and a.dtype[:8] == b.dtype[:8]:
        finer = np.promote_types(a.dtype, b.dtype).name
        return a.converted(finer), b.converted(finer)
    if a.dtype != b.dtype:
        raise ValueError(f"{b.name} has type {b.dtype}, but {a.name} has {a.dtype}")
    return a, b


def _in_type(name: str, number: Any, dtype: str) -> Any:
    if dtype == "bfloat16" and abs(number) > _LARGEST_BFLOAT16:
        is_finite = abs(number) < _LARGEST_BFLOAT16 + 2**119  # It is less than half a step away.
        return math.copysign(_LARGEST_BFLOAT16 if is_finite else math.inf, number)
    if dtype in FLOATS:
        with np.errstate(over="ignore"):  # It becomes infinite, which not every framework allows a number to.
            return float(np.array(float(number)).astype("float32" if dtype == "bfloat16" else dtype))
    if dtype not in INTEGERS or number % 1 != 0:
        raise TypeError(f"{name} is {number}, which {dtype} cannot hold; convert the array first")
    if not np.iinfo(dtype).min <= number <= np.iinfo(dtype).max:
        raise OverflowError(f"{name} is {number}, which is out of range for {dtype}")
    return int(number)


def beside(name: str, value: Any, array: Any) -> Any:
    """An operand that may be a number, which then takes the type of the array."""
    if isinstance(value, Operand):
        takes_type = value.weak and not array.weak and (array.dtype in FLOATS or value.dtype in INTEGERS)
        return value.converted(array.dtype) if takes_type else value
    dtype = array.dtype
    return Operand(name, (), dtype, steps=(lambda on, _: on.filled(_in_type(name, value, dtype), dtype),))


def as_indices(x: Any) -> Any:
    """Integers in one of the two types that the library takes."""
    if x.dtype not in INTEGERS:
        raise TypeError(f"{x.name} must hold integers, not {x.dtype}")
    return x if x.dtype == "int32" else x.converted("int64")


def not_negative(name: str, count: int) -> int:
    if count < 0:
        raise ValueError(f"{name} is {count}, but must not be negative")
    return count


def _for_each_lane(entries: Operand, keys: Any, lane: Lane) -> Operand:
    """An array of the keys' rank has the axes of the lane. One of lower rank gets them here."""
    with_axes, without = reduced(keys, lane, True), reduced(keys, lane, False)
    has_axes = len(entries.shape) == len(with_axes)
    if not fits(entries.shape, with_axes if has_axes else without):
        raise ValueError(
            f"{entries.name} has shape {list(entries.shape)}, but must broadcast to {list(without)} or "
            f"{list(with_axes)}, which have an entry for each lane"
        )
    if has_axes:
        return entries
    own = iter((1,) * (len(without) - len(entries.shape)) + entries.shape)
    return entries.reshaped(tuple(1 if axis in lane else next(own) for axis in range(len(with_axes))))


def per_lane_integer(value: Any, keys: Any, lane: Lane) -> Any:
    """A number, or an array with an entry for each lane."""
    if isinstance(value, Operand):
        return _for_each_lane(as_indices(value), keys, lane)
    return max(-(2**63), min(value, 2**63 - 1)) if isinstance(value, int) else value


def per_lane_float(value: Any, keys: Any, lane: Lane) -> Any:
    if not isinstance(value, Operand):
        return value
    if value.dtype == "bool":
        raise TypeError(f"{value.name} must hold real numbers, not bool")
    return _for_each_lane(value.converted("float32"), keys, lane)


def checked_lengths(lengths: Any, keys: Any, lane: Lane, dtype: str = "int64") -> Any:
    """The option that says how much of each lane counts. A number becomes an array of this type."""
    if lengths is None or isinstance(lengths, Operand):
        return per_lane_integer(lengths, keys, lane)
    if not 0 <= lengths <= length_of(keys, lane):
        raise ValueError(f"lengths is {lengths}, but must be from 0 to {length_of(keys, lane)}")
    return constant("lengths", lengths, dtype)


def _rising(on: Framework, offsets: Any) -> Any:
    """Offsets on a device are not read, since that would wait for it."""
    if on.on_host and (falls := offsets[1:] < offsets[:-1]).any():
        at = falls.tolist().index(True)
        raise ValueError(
            f"offsets must not go down, but offsets[{at}] is {offsets[at]} "
            f"and offsets[{at + 1}] is {offsets[at + 1]}"
        )
    return offsets


def checked_offsets(offsets: Any) -> tuple[Operand, int]:
    """The offsets as the library takes them, and the number of segments."""
    offsets = as_indices(offsets)
    if len(offsets.shape) != 1:
        raise ValueError(f"offsets must have shape [n + 1] for n segments, not {list(offsets.shape)}")
    if offsets.shape[0] == 0:
        return constant("offsets", 0, "int32").reshaped((1,)), 0
    return offsets.after(_rising), offsets.shape[0] - 1
