"""The kinds of parameter. An annotation names the kind, and the kind checks what is given for it."""

import numbers
import operator
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Protocol, TypeAlias, TypeVar, Union, get_args, get_origin

import numpy as np

from ._arrays import is_array
from ._types import ORDERED, is_time, type_name


@dataclass(frozen=True)
class Kind:
    # Takes the parameter's name and a value, and gives the value's one spelling, which passes again.
    check: Callable[[str, Any], Any]
    # Its type in the schema of a PyTorch operator, or two that the value is spread over.
    schema: str
    # For an operand, whether it takes elements of the type with this name.
    holds: Callable[[str], bool] | None = None
    optional: bool = False

    def __call__(self, name: str, value: Any) -> Any:
        return None if value is None and self.optional else self.check(name, value)


@dataclass(frozen=True)
class Fractions:
    """Numbers on the host, in any shape."""

    flat: tuple[float, ...]
    shape: tuple[int, ...]


def _wrong(name: str, wanted: str, value: Any) -> TypeError:
    shown = f"an array of {type_name(value.dtype)}" if is_array(value) else reprlib.repr(value)
    return TypeError(f"{name} must be {wanted}, not {shown}")


def _is_bool(value: Any) -> bool:
    return isinstance(value, bool) or type_name(getattr(value, "dtype", "")) == "bool"


def _plain(value: Any) -> Any:
    """A scalar of NumPy, or any array of rank 0, as Python's own."""
    return value.item() if getattr(value, "shape", None) == () and hasattr(value, "item") else value


def _flag(name: str, value: Any) -> bool:
    if isinstance(plain := _plain(value), int) and plain in (0, 1):
        return bool(plain)
    raise _wrong(name, "True or False", value)


def _integer(name: str, value: Any) -> Any:
    """Python and PyTorch take a bool for 0 or 1. Here it is most likely a flag in the wrong position."""
    if type(value).__name__ in ("int", "SymInt"):  # The second is what torch.compile traces with.
        return value
    if _is_bool(value):
        raise TypeError(f"{name} must be an integer, not the bool {value!r}")
    try:
        return operator.index(value)
    except TypeError:
        raise _wrong(name, "an integer", value) from None


def _number(name: str, value: Any, wanted: str = "a number") -> Any:
    if type(value).__name__ in ("int", "float", "SymInt", "SymFloat"):
        return value
    if _is_bool(value) or not isinstance(plain := _plain(value), numbers.Real):
        raise _wrong(name, wanted, value)
    return int(plain) if isinstance(plain, numbers.Integral) else float(plain)


def _array(name: str, value: Any) -> Any:
    if isinstance(value, np.generic):
        value = np.asarray(value)
    if not is_array(value):
        raise TypeError(f"{name} must be an array, not a {type(value).__name__}")
    return value


def _integer_or_array(name: str, value: Any) -> Any:
    return value if is_array(value) else _integer(name, value)


def _number_or_array(name: str, value: Any) -> Any:
    if is_array(value) or isinstance(value, np.datetime64 | np.timedelta64):
        return _array(name, value)
    return _number(name, value, "a number or an array")


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise _wrong(name, "a string", value)
    return str(value)


def _type(name: str, value: Any) -> str:
    if (found := type_name(value)) not in ORDERED:
        raise _wrong(name, "a type of bools, integers or floats", value)
    return found


def _bits(name: str, value: Any) -> tuple[int, ...]:
    if not isinstance(value, Sequence | np.ndarray) or len(value) != 2:
        raise _wrong(name, "a pair (begin, end)", value)
    return tuple(_integer("each of bits", end) for end in value)


def _fractions(name: str, value: Any) -> Fractions:
    if isinstance(value, Fractions):
        return value
    found = np.asarray(value.tolist() if hasattr(value, "tolist") else value, object)
    wanted = "a number from 0 to 1 or a sequence of them"
    return Fractions(tuple(float(_number(name, each, wanted)) for each in found.flat), found.shape)


def _one_of(words: Sequence[str], spell: Callable[[str, Any], str] = _text) -> Kind:
    def check(name: str, value: Any) -> str:
        if (word := spell(name, value)) not in words:
            raise ValueError(f'{name} is "{word}", not one of: {" ".join(words)}')
        return word

    return Kind(check, "str")


def _one_or_several(item: Kind) -> Kind:
    def check(name: str, value: Any) -> Any:
        several = isinstance(value, Sequence) and not isinstance(value, str)
        if several or (item.holds is None and getattr(value, "ndim", 0) > 0):
            return tuple(item(name, each) for each in value)
        return item(name, value)

    return Kind(check, item.schema + "?" * item.optional + "[]", item.holds)


class Shaped(Protocol):
    @property
    def shape(self) -> Any: ...
    @property
    def dtype(self) -> Any: ...


def _is_key(name: str) -> bool:
    return name in ORDERED or is_time(name)


# A plain Array holds bools, integers or floats. Keys may also be times, and values anything.
Array = TypeVar("Array", bound=Shaped)
Keys = Annotated[Array, Kind(_array, "Tensor", _is_key)]
Values = Annotated[Array, Kind(_array, "Tensor", lambda name: True)]
Queries = Annotated[Array | float, Kind(_number_or_array, "Tensor? Scalar?", _is_key)]
Out: TypeAlias = Array | Sequence[Array] | None

Axes = int | Sequence[int] | None
Bits = Annotated[tuple[int, int], Kind(_bits, "int[]")]
Quantiles = Annotated[float | Sequence[float] | Shaped, Kind(_fractions, "float[] int[]")]
Nans = Literal["largest", "last", "total"]
ElementType = Annotated[object, Kind(_type, "str")]
IndexType = Annotated[object, _one_of(("int32", "int64"), _type)]

_PLAIN_KINDS: dict[frozenset[Any], Kind] = {
    frozenset([bool]): Kind(_flag, "bool"),
    frozenset([int]): Kind(_integer, "SymInt"),
    frozenset([float]): Kind(_number, "float"),
    frozenset([str]): Kind(_text, "str"),
    frozenset([Array]): Kind(_array, "Tensor", ORDERED.__contains__),
    frozenset([int, Array]): Kind(_integer_or_array, "Tensor? Scalar?", ORDERED.__contains__),
    frozenset([float, Array]): Kind(_number_or_array, "Tensor? Scalar?", ORDERED.__contains__),
}


def kind_of(annotation: Any) -> Kind:
    members = set(get_args(annotation)) if get_origin(annotation) in (Union, UnionType) else {annotation}
    optional = NoneType in members
    members.discard(NoneType)
    by_origin = {get_origin(member): get_args(member) for member in members}
    kind: Kind
    if Sequence in by_origin:
        kind = _one_or_several(kind_of(by_origin[Sequence][0]))
    elif Annotated in by_origin:
        kind = by_origin[Annotated][1]
    elif Literal in by_origin:
        kind = _one_of(by_origin[Literal])
    else:
        kind = _PLAIN_KINDS[frozenset(members)]
    return replace(kind, optional=optional)
