"""NumPy's arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._frameworks import Framework, OnHost, kept


class NumPy(OnHost):
    def empty(self, shape: Sequence[int], dtype: Any) -> Any:
        return np.empty(shape, np.dtype(dtype).newbyteorder("="))

    def export(self, x: Any) -> Any:
        if x.flags.c_contiguous and x.flags.aligned and x.dtype.isnative:
            return x
        return np.array(x, x.dtype.newbyteorder("="), order="C")

    def holds_integers(self, x: Any) -> bool:
        return x.dtype.kind in "iu"

    def holds_floats(self, x: Any) -> bool:
        return bool(x.dtype.kind == "f")

    def converted(self, x: Any, dtype: str) -> Any:
        return x.astype(dtype, copy=False)

    def counting(self, count: int, dtype: str) -> Any:
        return np.arange(count, dtype=dtype)

    def shortened(self, x: Any, count: int) -> Any:
        return x[:count].copy()

    def truncated(self, x: Any) -> Any:
        return np.trunc(x, out=x)


_on_device = kept(NumPy)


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
    for x in operands:
        if type(x) is not np.ndarray:
            _check_kind(type(x))
        if x.dtype.kind not in "biufc" or x.dtype.char in "gG":
            raise TypeError(f"NumPy's {x.dtype} is not supported")
    return _on_device(device)
