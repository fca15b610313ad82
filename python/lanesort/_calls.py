"""A call is described once, by a Python function. All that any framework does with it follows from that.

The function's signature is the call's. Its annotations give the kind of each parameter. Its body is the
*rule*: it gets checked options, and an `Operand` in place of each array, and says with `gives` what the
results are. python/operations.cpp hands the same arguments, by their names, to the library."""

import inspect
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ._arrays import is_array
from ._parameters import kind_of
from ._plans import Operand, Plan, Shape
from ._types import type_name

MAX_RANK = 16
MAX_SIZE_LOG2 = 40

Arguments = dict[str, Any]


def with_arrays(value: Any, change: Callable[[Any], Any]) -> Any:
    """A checked argument with each of its arrays changed."""
    if type(value) is tuple:
        return tuple(with_arrays(each, change) for each in value)
    return change(value) if is_array(value) else value


def arrays_of(arguments: Arguments) -> list[Any]:
    arrays: list[Any] = []
    with_arrays(tuple(arguments.values()), arrays.append)
    return arrays


def _check_limits(name: str, shape: Shape) -> None:
    if len(shape) > MAX_RANK:
        raise ValueError(f"{name} has {len(shape)} axes, which is above the limit of {MAX_RANK}")
    size = math.prod(shape)
    if isinstance(size, int) and size > 2**MAX_SIZE_LOG2:  # torch.compile may not know the size yet.
        raise ValueError(
            f"{name} has shape {list(shape)}, which is above the limit of 2^{MAX_SIZE_LOG2} elements"
        )


class Call:
    def __init__(self, rule: Callable[..., Any], batches: bool) -> None:
        self.name = rule.__name__
        self.rule = rule
        self.batches = batches
        self.signature = inspect.signature(rule)
        parameters = [each for each in self.signature.parameters.values() if each.name != "out"]
        self.positional = tuple(each.name for each in parameters if each.kind is not each.KEYWORD_ONLY)
        self.kinds = {each.name: kind_of(each.annotation) for each in parameters}
        self.operands = frozenset(name for name, kind in self.kinds.items() if kind.holds)
        self.defaults = {each.name: each.default for each in parameters if each.default is not each.empty}

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        try:
            yield
        except (TypeError, ValueError, OverflowError) as error:
            error.args = (f"{self.name}: {error}",)
            raise

    def checked(self, name: str, value: Any) -> Any:
        if name not in self.kinds:
            raise TypeError(f"{self.name}() got an unexpected keyword argument {name!r}")
        try:
            return self.kinds[name](name, value)
        except (TypeError, ValueError):
            with self.naming_errors():
                raise

    def completed(self, given: Arguments) -> Arguments:
        """Every argument, checked. Those that were given come first, in their order."""
        arguments = {name: self.checked(name, value) for name, value in given.items()}
        for name in self.kinds:
            if name not in arguments:
                if name not in self.defaults:
                    raise TypeError(f"{self.name}() is missing the argument {name!r}")
                arguments[name] = self.defaults[name]
        return arguments

    def plan(self, given: Arguments) -> Plan:
        """Checks a call. It reads no more of an array than its shape and type."""
        arguments = self.completed(given)
        operands: list[Operand] = []

        def operand(x: Any) -> Operand:
            shape, dtype, holds = tuple(x.shape), type_name(x.dtype), self.kinds[name].holds
            if holds is not None and not holds(dtype):
                raise ValueError(f"{name} has type {dtype}, but must hold bools, integers or floats")
            operands.append(Operand(name, shape, dtype, len(operands), weak=getattr(x, "weak_type", False)))
            return operands[-1]

        with self.naming_errors():
            for name in arguments:
                if name in self.operands:
                    arguments[name] = with_arrays(arguments[name], operand)
            plan = Plan(self.name, arguments | self.rule(**arguments) | {"device": None}, len(operands))
            for each in operands:
                _check_limits(each.name, each.shape)
            for result in plan.results.values():
                _check_limits("the result", result.shape)
        return plan
