"""CuPy's arrays."""

from collections.abc import Sequence
from typing import Any

import cupy

from . import _core
from ._frameworks import Framework, OnStream, kept
from ._numpy import check_subclass
from ._plans import Shape


class CuPy(OnStream):
    def empty(self, shape: Shape, dtype: str) -> Any:
        return cupy.empty(shape, dtype)

    def borrow(self, x: Any) -> _core.View:
        return _core.borrow(x.__dlpack__(stream=-1))  # -1 orders no streams

    def view(self, x: Any) -> _core.View:
        return self.borrow(x)

    def converted(self, x: Any, dtype: str) -> Any:
        return x.astype(dtype, copy=False)

    def filled(self, number: float, dtype: str) -> Any:
        return cupy.full((), number, dtype)

    def counting(self, count: int, dtype: str) -> Any:
        return cupy.arange(count, dtype=dtype)

    def truncated(self, x: Any) -> Any:
        return cupy.trunc(x, out=x)


_on_stream = kept(CuPy)


def framework_of(operands: Sequence[Any], device: str | None) -> Framework:
    if device is not None:
        raise TypeError("device= is for NumPy arrays and CPU tensors, not for a CuPy array")
    index = cupy.cuda.runtime.getDevice()
    for x in operands:
        if not isinstance(x, cupy.ndarray) or x.device.id != index:
            raise TypeError(f"every operand must be a CuPy array on the current device, cuda:{index}")
        if type(x) is not cupy.ndarray:
            check_subclass(type(x), cupy.ndarray)
        if not x.dtype.isnative:
            raise TypeError(f"the byte order of {x.dtype} is not the device's")
        if any(stride % x.itemsize for stride in x.strides):
            raise ValueError(
                f"the strides {x.strides} are no multiples of the {x.itemsize} bytes of {x.dtype}"
            )
    return _on_stream(index, cupy.cuda.get_current_stream().ptr)
