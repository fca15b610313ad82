"""NumPy's arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _times
from ._frameworks import Framework, OnHost, kept
from ._plans import Plan, Shape


class NumPy(OnHost):
    def empty(self, shape: Shape, dtype: str) -> Any:
        return np.empty(shape, dtype)

    def export(self, x: Any) -> Any:
        if not (x.flags.c_contiguous and x.flags.aligned and x.dtype.isnative):
            x = np.array(x, x.dtype.newbyteorder("="), order="C")
        if x.dtype.kind in "mM":
            return x.view("int64")
        return x.view("uint16") if _is_bfloat16(x.dtype) else x

    def converted(self, x: Any, dtype: str) -> Any:
        return np.asarray(x, dtype)

    def filled(self, number: float, dtype: str) -> Any:
        return np.full((), number, dtype)

    def counting(self, count: int, dtype: str) -> Any:
        return np.arange(count, dtype=dtype)

    def truncated(self, x: Any) -> Any:
        return np.trunc(x, out=x)


class WithTimes(NumPy):
    """For calls with an operand of datetime64 or timedelta64."""

    def __init__(self, plain: NumPy) -> None:
        self.place = plain.place

    def run(self, plan: Plan, inputs: list[Any], out: list[Any] | None) -> list[Any]:
        return _times.decoded(plan, super().run(plan, _times.encoded(plan, inputs), None))


_on_device = kept(NumPy)


def _is_number(dtype: Any) -> bool:
    """Long doubles are not, and nor are the types that other packages add."""
    return bool(dtype.kind in "biufc" and dtype.char not in "gG" and dtype.isbuiltin != 2)


def _is_bfloat16(dtype: Any) -> bool:
    """That of ml_dtypes, which adds it to NumPy's own types."""
    return bool(dtype.type.__name__ == "bfloat16")


def check_subclass(kind: type, base: type) -> None:
    """Refuses a subclass that takes over NumPy's functions, as one does that carries units."""
    for hook in ("__array_ufunc__", "__array_function__"):
        if getattr(kind, hook) is not getattr(base, hook):
            raise TypeError(
                f"a {kind.__name__} defines {hook}, so it may mean more than its elements; "
                "pass those as a plain array"
            )


def _check_kind(kind: type) -> None:
    if not issubclass(kind, np.ndarray):
        raise TypeError(f"the first operand is a NumPy array, but another is a {kind.__name__}")
    if issubclass(kind, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask; fill the mask first, with .filled(value)")
    check_subclass(kind, np.ndarray)


def framework_of(operands: Sequence[Any], device: str | None) -> Framework:
    has_times = False
    for x in operands:
        if type(x) is not np.ndarray:
            _check_kind(type(x))
        if x.dtype.kind in "mM":
            has_times = True
        elif not _is_number(x.dtype) and not _is_bfloat16(x.dtype):
            raise TypeError(f"NumPy's {x.dtype} is not supported")
    return WithTimes(_on_device(device)) if has_times else _on_device(device)
