"""What a call needs from a framework, and the two ways in which arrays reach a device."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol, TypeVar

import numpy as np

from . import _core
from ._calls import Arguments, Call
from ._library import default_device
from ._plans import Plan, Shape
from ._types import type_name

Made = TypeVar("Made")

# Given this, a call that needs scratch only returns how many bytes. Given None, it takes the library's pool.
_NO_SCRATCH = _core.View()

_MAX_PLANS = 1024
_plans: dict[tuple[Any, ...], Plan] = {}


class Performer(Protocol):
    def perform(
        self, call: Call, given: Arguments, arrays: list[Any], key: list[Any], out: list[Any] | None
    ) -> list[Any]:
        """The results of a call. `arrays` are those of `given`, and `key` stands for all else in it."""


def known_plan(call: Call, given: Arguments, arrays: list[Any], key: list[Any]) -> Plan:
    """As `call.plan`, which it spares a call that is like an earlier one."""
    for x in arrays:
        key += (x.shape, x.dtype)
    plan = _plans.get(known := tuple(key))
    if plan is None:
        if len(_plans) >= _MAX_PLANS:
            _plans.clear()
        plan = _plans[known] = call.plan(given)
    return plan


def check_out(plan: Plan, out: list[Any]) -> None:
    if plan.cuts:
        raise TypeError(f"{plan.call}: out needs size, since the size of the result depends on the data")
    if len(out) != len(plan.results):
        raise TypeError(f"{plan.call}: out has {len(out)} arrays, but there are {len(plan.results)} results")
    for at, (x, result) in enumerate(zip(out, plan.results.values(), strict=True)):
        name = f"out[{at}]" if len(out) > 1 else "out"
        if isinstance(x, np.ndarray) and not x.flags.writeable:
            raise ValueError(f"{plan.call}: {name} is read-only")
        if tuple(x.shape) != result.shape or type_name(x.dtype) != result.dtype:
            raise ValueError(
                f"{plan.call}: {name} has shape {list(x.shape)} and type "
                f"{type_name(x.dtype)}, but the result has {list(result.shape)} and {result.dtype}"
            )


def cut(plan: Plan, results: list[Any], copy: Callable[[Any], Any]) -> list[Any]:
    """The results of a plan that cuts. Each is copied, which frees the memory beyond the count."""
    count = int(results[-1])
    listed = zip(results[:-1], plan.results.values(), strict=False)
    return [copy(x[:count]) if result.cut else x for x, result in listed]


class Framework(ABC):
    """One framework's arrays on one queue. Its methods take arrays that `framework_of` has checked."""

    on_host: bool

    @abstractmethod
    def run(self, plan: Plan, inputs: list[Any], out: list[Any] | None) -> list[Any]:
        """Calls the library, and returns its outputs. It may write to `out`, and then returns that."""

    @abstractmethod
    def converted(self, x: Any, dtype: str) -> Any: ...

    @abstractmethod
    def filled(self, number: float, dtype: str) -> Any:
        """An array of rank 0. A GPU fills it itself, since a graph cannot capture a copy from the host."""

    @abstractmethod
    def counting(self, count: int, dtype: str) -> Any:
        """The numbers from 0 to `count` - 1."""

    @abstractmethod
    def truncated(self, x: Any) -> Any:
        """A result of floats, rounded toward zero. It may be changed in place."""

    def copied(self, x: Any) -> Any:
        return x.copy()

    def assign(self, out: Any, x: Any) -> None:
        out[...] = x

    def perform(
        self, call: Call, given: Arguments, arrays: list[Any], key: list[Any], out: list[Any] | None
    ) -> list[Any]:
        plan = known_plan(call, given, arrays, key)
        if out is None and plan.is_direct:
            return self.run(plan, arrays, None)
        return self.carry_out(plan, arrays, out)

    def carry_out(self, plan: Plan, arrays: list[Any], out: list[Any] | None) -> list[Any]:
        if out is not None:
            check_out(plan, out)
        try:
            inputs = [operand.made(self, arrays) for operand in plan.inputs.values()]
        except (TypeError, ValueError, OverflowError) as error:
            error.args = (f"{plan.call}: {error}",)
            raise
        results = self.run(plan, inputs, out if out is not None and plan.takes_out else None)
        if plan.finishes:
            finishes = [result.finish for result in plan.results.values()]
            results = [how[1](self, x) if how else x for x, how in zip(results, finishes, strict=True)]
        if out is not None and results is not out:
            for target, x in zip(out, results, strict=True):
                self.assign(target, x)
        return cut(plan, results, self.copied) if plan.cuts else results


class OnHost(Framework):
    """A framework whose arrays are copied to a device and back."""

    on_host = True

    def __init__(self, device: str | None) -> None:
        self.place = _core.open_device(default_device() if device is None else device)

    @abstractmethod
    def empty(self, shape: Shape, dtype: str) -> Any: ...

    @abstractmethod
    def export(self, x: Any) -> Any:
        """The elements, dense and in the host's byte order, for one use. A new array is not copied."""

    def run(self, plan: Plan, inputs: list[Any], out: list[Any] | None) -> list[Any]:
        place, sources, results, views = self.place, [], [], []
        for x, dtype in zip(inputs, plan.input_types):  # noqa: B905 (any keyword makes zip slower)
            sources.append(_core.upload(place, self.export(x), dtype == "bfloat16"))
        for shape, dtype in plan.outputs:
            results.append(result := self.empty(shape, dtype))
            views.append(_core.allocate_like(place, self.export(result), dtype == "bfloat16"))
        _core.run(place, None, plan.request, sources + views)
        for view, result in zip(views, results):  # noqa: B905
            _core.download(place, view, self.export(result))
        return results


class OnStream(Framework):
    """A framework whose arrays stay where they are. Its allocator frees in the order of its current stream,
    so scratch may be dropped as soon as the call is enqueued."""

    on_host = False

    def __init__(self, index: int, stream: int) -> None:
        self.place = _core.borrow_stream(stream, index)

    @abstractmethod
    def empty(self, shape: Shape, dtype: str) -> Any: ...

    @abstractmethod
    def borrow(self, x: Any) -> _core.View:
        """An output as device memory."""

    @abstractmethod
    def view(self, x: Any) -> _core.View:
        """An input as device memory."""

    def run(self, plan: Plan, inputs: list[Any], out: list[Any] | None) -> list[Any]:
        # Plain loops take the least time here, which a small call notices.
        views = []
        for x in inputs:
            views.append(self.view(x))
        tries = out is None and not plan.needed_scratch
        if out is None:
            out = []
            for shape, dtype in plan.outputs:
                out.append(x := self.empty(shape, dtype))
                views.append(self.borrow(x))
        else:
            views += map(self.borrow, out)
        if tries:
            needed = _core.try_run(self.place, plan.request, views)
        else:
            needed = _core.run(self.place, _NO_SCRATCH, plan.request, views)
        plan.needed_scratch = needed != 0
        if needed:
            _core.run(self.place, self.borrow(self.empty((needed,), "uint8")), plan.request, views)
        return out


def kept(make: Callable[..., Made]) -> Callable[..., Made]:
    """Keeps the frameworks that `make` returns, since each one's queue remembers the kernels it has loaded.

    A forked child starts without them: a thread that it did not inherit may hold the lock of one."""
    remembered = lru_cache(maxsize=256)(make)
    os.register_at_fork(after_in_child=remembered.cache_clear)
    return remembered
