"""Where a call runs, and how the arrays of each framework become views."""

import atexit
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any, Protocol, TypeVar

import numpy as np

from . import _core


class Shaped(Protocol):
    @property
    def shape(self) -> Any: ...
    @property
    def dtype(self) -> Any: ...


Array = TypeVar("Array", bound=Shaped)
Output = tuple[Sequence[int], Any]  # a shape, and a dtype of the framework or its name


class Framework(ABC):
    """One framework's arrays on one queue."""

    place: _core.Place

    @abstractmethod
    def view(self, x: Any) -> _core.View:
        """An input as device memory."""

    @abstractmethod
    def run(
        self, call: Callable[..., None], inputs: Sequence[Any], outputs: Sequence[Output], *options: object
    ) -> Any:
        """Makes `call(place, *inputs, *outputs, *options)` and returns the tuple of outputs."""


class NumPy(Framework):
    def __init__(self, device: str) -> None:
        self.place = _core.open_device(device)

    def view(self, x: Any) -> _core.View:
        if not isinstance(x, np.ndarray):
            raise TypeError(f"the first operand is a NumPy array, but another is a {type(x).__name__}")
        if x.dtype.kind not in "biufc" or x.dtype.char in "gG":
            raise TypeError(f"NumPy's {x.dtype} is not supported")
        return self.place.upload(np.require(x, x.dtype.newbyteorder("="), ["C", "A"]))

    def run(
        self, call: Callable[..., None], inputs: Sequence[Any], outputs: Sequence[Output], *options: object
    ) -> Any:
        sources = [self.view(x) for x in inputs]
        results = tuple(np.empty(shape, np.dtype(dtype).newbyteorder("=")) for shape, dtype in outputs)
        views = [self.place.allocate_like(result) for result in results]
        call(self.place, *sources, *views, *options)
        for view, result in zip(views, results, strict=True):
            self.place.download(view, result)
        return results


class OnStream(Framework):
    """A framework whose arrays stay where they are. Its allocator frees in the order of its current stream,
    so scratch may be dropped as soon as the call is enqueued."""

    def __init__(self, index: int, stream: int) -> None:
        self.index = index
        self.place = _core.borrow_stream(stream, index, partial(self.scratch, index))

    @staticmethod
    @abstractmethod
    def empty(index: int, shape: Sequence[int], dtype: Any) -> Any: ...

    @staticmethod
    @abstractmethod
    def borrow(x: Any) -> _core.View: ...

    @classmethod
    def scratch(cls, index: int, size: int) -> _core.View:
        return cls.borrow(cls.empty(index, (size,), "uint8"))

    def run(
        self, call: Callable[..., None], inputs: Sequence[Any], outputs: Sequence[Output], *options: object
    ) -> Any:
        sources = [self.view(x) for x in inputs]
        results = [self.empty(self.index, shape, dtype) for shape, dtype in outputs]
        call(self.place, *sources, *map(self.borrow, results), *options)
        return tuple(results)


class PyTorch(OnStream):
    @staticmethod
    def empty(index: int, shape: Sequence[int], dtype: Any) -> Any:
        torch = sys.modules["torch"]
        return torch.empty(
            shape, dtype=getattr(torch, dtype) if isinstance(dtype, str) else dtype, device=index
        )

    @staticmethod
    def borrow(x: Any) -> _core.View:
        # Unlike __dlpack__, this orders no streams and takes a tensor that requires a gradient.
        return _core.borrow(sys.modules["torch"].to_dlpack(x))

    def view(self, x: Any) -> _core.View:
        if not isinstance(x, sys.modules["torch"].Tensor) or x.get_device() != self.index:
            raise TypeError(f"the first operand is a tensor on cuda:{self.index}, but another is not")
        return self.borrow(x.resolve_neg())


class CuPy(OnStream):
    @staticmethod
    def empty(index: int, shape: Sequence[int], dtype: Any) -> Any:
        return sys.modules["cupy"].empty(shape, dtype)

    @staticmethod
    def borrow(x: Any) -> _core.View:
        return _core.borrow(x.__dlpack__(stream=-1))  # -1 orders no streams

    def view(self, x: Any) -> _core.View:
        if not isinstance(x, sys.modules["cupy"].ndarray) or x.device.id != self.index:
            raise TypeError(f"every operand must be a CuPy array on the current device, cuda:{self.index}")
        if any(stride % x.itemsize for stride in x.strides):
            raise ValueError(
                f"the strides {x.strides} are no multiples of the {x.itemsize} bytes of {x.dtype}"
            )
        return self.borrow(x)


# Queues are kept, since each remembers the kernels that it has loaded.
_numpy = cache(NumPy)
_pytorch = lru_cache(maxsize=256)(PyTorch)
_cupy = lru_cache(maxsize=256)(CuPy)
_default_device = cache(_core.default_device)
for _queues in (_numpy, _pytorch, _cupy):
    atexit.register(_queues.cache_clear)


def framework_of(x: Any, device: str | None) -> Framework:
    """Neither PyTorch nor CuPy is imported here: whoever holds one of their arrays has done that."""
    if isinstance(x, np.ndarray):
        return _numpy(_default_device() if device is None else device)
    if device is not None:
        raise TypeError(f"device= is for NumPy arrays, not for a {type(x).__name__}")
    if (torch := sys.modules.get("torch")) and isinstance(x, torch.Tensor):
        if not x.is_cuda:
            raise TypeError(f"the tensor is on {x.device}; move it to a CUDA device, or pass its .numpy()")
        index = x.get_device()
        # torch.cuda.current_stream(index).cuda_stream, without the cost of making a Stream.
        return _pytorch(index, torch._C._cuda_getCurrentRawStream(index))
    if (cupy := sys.modules.get("cupy")) and isinstance(x, cupy.ndarray):
        return _cupy(cupy.cuda.runtime.getDevice(), cupy.cuda.get_current_stream().ptr)
    raise TypeError(f"lanesort takes NumPy, PyTorch and CuPy arrays, not a {type(x).__name__}")
