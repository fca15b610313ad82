"""A plan says all that a call does for operands of certain shapes and types. It holds no array."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from . import _core

if TYPE_CHECKING:
    from ._frameworks import Framework

Shape = tuple[int, ...]
Step = Callable[["Framework", Any], Any]
Returned = TypeVar("Returned")


@dataclass(frozen=True)
class Operand:
    """What a rule sees in place of an array, and how the library's input is made from that array."""

    name: str
    shape: Shape
    dtype: str
    source: int | None = None  # its place among the call's arrays, or None if the steps make it
    steps: tuple[Step, ...] = ()
    broadcast: Shape | None = None
    weak: bool = False  # JAX made it from a Python number

    def after(self, step: Step) -> "Operand":
        return replace(self, steps=(*self.steps, step))

    def converted(self, dtype: str) -> "Operand":
        if dtype == self.dtype:
            return self
        return replace(self.after(lambda on, x: on.converted(x, dtype)), dtype=dtype)

    def reshaped(self, shape: Shape) -> "Operand":
        """Only axes of extent 1 may come or go, so that any strides will do."""
        return replace(self, shape=shape)

    def broadcast_to(self, shape: Shape) -> "Operand":
        return replace(self, broadcast=shape)

    def made(self, on: "Framework", arrays: list[Any]) -> Any:
        x = None if self.source is None else arrays[self.source]
        for step in self.steps:
            x = step(on, x)
        return x


def constant(name: str, number: float, dtype: str) -> Operand:
    return Operand(name, (), dtype, steps=(lambda on, _: on.filled(number, dtype),))


@dataclass(frozen=True)
class Result:
    shape: Shape
    dtype: Any  # its name
    seen_as: Shape | None = None  # the shape that the library wants, if it is another
    # The type that the library writes, and the step from that to the result, if it does not write the result.
    finish: tuple[str, Step] | None = None
    cut: bool = False  # to the count that ends the results, which is then dropped

    @property
    def merges_axes(self) -> bool:
        return self.seen_as is not None and [n for n in self.seen_as if n != 1] != [
            n for n in self.shape if n != 1
        ]


def gives(**entries: Any) -> Returned:  # type: ignore[type-var]
    """Ends a rule. It takes each result, in order, and whatever the library gets in place of an argument.

    To a type checker, it returns what the call does."""
    return entries  # type: ignore[return-value]


def _words(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


class Plan:
    def __init__(self, call: str, arguments: dict[str, Any], arrays: int) -> None:
        """`arguments` are the library's, by name. Operands in a list get their place in it after the name."""
        self.call = call
        # Of its last call on a stream. It is only a guess for the next, since strides count too.
        self.needed_scratch = True
        self.results: dict[str, Result] = {}
        self.options: dict[str, Any] = {}
        inputs = {}
        for name, value in arguments.items():
            if isinstance(value, Result):
                self.results[name] = value
            elif isinstance(value, Operand):
                inputs[name] = value
            elif isinstance(value, list):
                inputs |= {f"{name}{at}": each for at, each in enumerate(value) if each is not None}
            elif value is not None:
                self.options[name] = value
        self.inputs = dict(
            sorted(inputs.items(), key=lambda x: arrays if x[1].source is None else x[1].source)
        )

        results = self.results.values()
        self.outputs = [(x.shape, x.finish[0] if x.finish else x.dtype) for x in results]
        self.finishes = any(x.finish for x in results)
        self.cuts = any(x.cut for x in results)
        self.input_types = [x.dtype for x in self.inputs.values()]
        as_given = [x.source for x in self.inputs.values() if not x.steps] == list(range(arrays))
        # Whether the library's inputs are the call's arrays, and its outputs the call's results.
        self.is_direct = as_given and len(inputs) == arrays and not self.finishes and not self.cuts

    @cached_property
    def takes_out(self) -> bool:
        """Whether the library may write the caller's own arrays.

        Padding is written first, and would destroy an input that is the output too. Axes that the library
        sees as one may have strides that do not allow it."""
        pads = "zero" in self.inputs
        return not (self.finishes or pads or any(x.merges_axes for x in self.results.values()))

    @property
    def has_empty_lane(self) -> bool:
        """Whether each element is a lane of its own, as in an array of rank 0."""
        return self.options.get("axis") == ()

    def _arguments(self) -> Iterator[str]:
        options = self.options
        last: Shape = ()
        if self.has_empty_lane:  # The library needs an axis, so every operand gets one more.
            options, last = options | {"axis": len(next(iter(self.inputs.values())).shape)}, (1,)
        shapes = {name: (x.shape, x.broadcast) for name, x in self.inputs.items()}
        shapes |= {
            name: (x.shape if x.seen_as is None else x.seen_as, None) for name, x in self.results.items()
        }
        for place, (name, both) in enumerate(shapes.items()):
            yield f"{name}=#{place}" + "".join(
                f":{_words(shape + last)}" for shape in both if shape is not None
            )
        for name, value in options.items():
            yield f"{name}={_words(value)}"

    @cached_property
    def text(self) -> str:
        """The plan as python/request.hpp reads it."""
        return " ".join([self.call, *self._arguments()])

    @cached_property
    def request(self) -> _core.Request:
        return _core.Request(self.text)
