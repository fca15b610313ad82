"""What a call needs from a framework, and the two ways in which arrays reach a device."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Protocol, TypeVar

from . import _core


class Shaped(Protocol):
    @property
    def shape(self) -> Any: ...
    @property
    def dtype(self) -> Any: ...


Array = TypeVar("Array", bound=Shaped)
Call = Callable[..., int]  # an operation of _core
Output = tuple[Sequence[int], Any]  # a shape, and a dtype of the framework or its name
Made = TypeVar("Made")

# Given this, a call that needs scratch only returns how many bytes. Given None, it takes the library's pool.
_NO_SCRATCH = _core.View()


class Framework(ABC):
    """One framework's arrays on one queue. Its methods take operands that `framework_of` has checked."""

    on_host: bool

    @abstractmethod
    def empty(self, shape: Sequence[int], dtype: Any) -> Any: ...

    @abstractmethod
    def view(self, x: Any) -> _core.View:
        """An input as device memory."""

    @abstractmethod
    def run(self, call: Call, inputs: Sequence[Any], outputs: Sequence[Output], *options: object) -> Any:
        """Makes the call on the inputs and on new outputs, and returns the list of outputs."""

    @abstractmethod
    def holds_integers(self, x: Any) -> bool: ...

    @abstractmethod
    def holds_floats(self, x: Any) -> bool: ...

    @abstractmethod
    def converted(self, x: Any, dtype: str) -> Any:
        """An option's array as another type. One that has that type is not copied."""

    @abstractmethod
    def counting(self, count: int, dtype: str) -> Any:
        """The numbers from 0 to `count` - 1."""

    @abstractmethod
    def shortened(self, x: Any, count: int) -> Any:
        """A copy of the first entries of a result, which frees the memory of the others."""

    @abstractmethod
    def truncated(self, x: Any) -> Any:
        """A result of floats, rounded toward zero. It may be changed in place."""


class OnHost(Framework):
    """A framework whose arrays are copied to a device and back."""

    on_host = True

    def __init__(self, device: str | None) -> None:
        self.place = _core.open_device(_core.default_device() if device is None else device)

    @abstractmethod
    def export(self, x: Any) -> Any:
        """The elements, dense and in the host's byte order, for one use. A new array is not copied."""

    def view(self, x: Any) -> _core.View:
        return _core.upload(self.place, self.export(x))

    def run(self, call: Call, inputs: Sequence[Any], outputs: Sequence[Output], *options: object) -> Any:
        sources = [self.view(x) for x in inputs]
        results = [self.empty(shape, dtype) for shape, dtype in outputs]
        views = [_core.allocate_like(self.place, self.export(result)) for result in results]
        call(self.place, None, *sources, *views, *options)
        for view, result in zip(views, results, strict=True):
            _core.download(self.place, view, self.export(result))
        return results


class OnStream(Framework):
    """A framework whose arrays stay where they are. Its allocator frees in the order of its current stream,
    so scratch may be dropped as soon as the call is enqueued."""

    on_host = False

    def __init__(self, index: int, stream: int) -> None:
        self.place = _core.borrow_stream(stream, index)

    @abstractmethod
    def borrow(self, x: Any) -> _core.View:
        """A new array as device memory."""

    def run(self, call: Call, inputs: Sequence[Any], outputs: Sequence[Output], *options: object) -> Any:
        # Plain loops take the least time here, which a small call notices.
        arguments: list[object] = []
        results = []
        for x in inputs:
            arguments.append(self.view(x))
        for shape, dtype in outputs:
            results.append(result := self.empty(shape, dtype))
            arguments.append(self.borrow(result))
        arguments += options
        if needed := call(self.place, _NO_SCRATCH, *arguments):
            call(self.place, self.borrow(self.empty((needed,), "uint8")), *arguments)
        return results


def kept(make: Callable[..., Made]) -> Callable[..., Made]:
    """Keeps the frameworks that `make` returns, since each one's queue remembers the kernels it has loaded.

    A forked child starts without them: a thread that it did not inherit may hold the lock of one."""
    remembered = lru_cache(maxsize=256)(make)
    os.register_at_fork(after_in_child=remembered.cache_clear)
    return remembered
