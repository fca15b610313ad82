"""Takes a call from its Python function to the framework of its operands."""

import sys
from collections.abc import Callable
from functools import wraps
from types import NoneType
from typing import Any, TypeVar, cast

from . import _numpy
from ._arrays import (
    Finder,
    adopted,
    finders,
    handed_back,
    is_array,
    is_foreign,
    is_read_only_on_gpu,
    wait_for_adopted,
)
from ._calls import Arguments, Call, with_arrays

Function = TypeVar("Function", bound=Callable[..., Any])

CALLS: dict[str, Call] = {}

# Values of these types are checked only when no plan is known for them.
_SIMPLE = frozenset({int, bool, str, NoneType})


def perform(call: Call, given: Arguments, out: list[Any] | None = None, find: Finder | None = None) -> Any:
    """The list of a call's results. A small call notices every step here."""
    arrays: list[Any] = []
    key: list[Any] = [call]  # with the arrays' shapes and types, all that the plan depends on
    for name, value in given.items():
        kind = type(value)
        if kind in _SIMPLE:
            key += (name, kind, value)
        elif kind in finders and name in call.operands:
            arrays.append(value)
            key.append(name)
        elif kind is float:
            key += (name, value.hex())  # This tells -0.0 from 0.0.
        elif name in call.operands and any(map(is_foreign, _listed(value))):
            return _perform_foreign(call, given, out)
        else:
            given[name] = value = call.checked(name, value)
            with_arrays(value, arrays.append)
            key += (name, repr(with_arrays(value, type)))

    everything = arrays if out is None else arrays + out
    if find is None:
        find = finders[type(everything[0])] if everything else _numpy.framework_of
    return find(everything, given.get("device")).perform(call, given, arrays, key, out)


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _perform_foreign(call: Call, given: Arguments, out: list[Any] | None) -> Any:
    operands = {name: value for name, value in given.items() if name in call.operands}
    foreign = [x for value in operands.values() for x in _listed(value) if is_foreign(x)]
    for name, value in operands.items():
        given[name] = list(map(adopted, value)) if isinstance(value, list | tuple) else adopted(value)
    results = perform(call, given, out)
    wait_for_adopted(foreign)
    return results if out is not None else [handed_back(result, foreign[0]) for result in results]


def _perform_into(call: Call, given: Arguments, out: Any) -> list[Any]:
    targets = list(map(adopted, _listed(out)))
    if not all(map(is_array, targets)):
        raise TypeError(f"{call.name}: out must be an array, or a tuple with an array for each result")
    if any(map(is_read_only_on_gpu, _listed(out))):
        raise ValueError(f"{call.name}: out is read-only")
    perform(call, given, targets)
    wait_for_adopted(_listed(out))
    return _listed(out)


def _add_keywords(call: Call, given: Arguments, args: tuple[Any, ...], kwargs: Arguments) -> Any:
    """Returns `out`, which is kept apart from the other arguments."""
    given.update(kwargs)
    if len(given) != len(args) + len(kwargs):
        with call.naming_errors():
            call.signature.bind(*args, **kwargs)
    if "device" in given:
        call.checked("device", given["device"])
    return given.pop("out", None)


def _public_function(call: Call) -> Callable[..., Any]:
    positional = call.positional

    def function(*args: Any, **kwargs: Any) -> Any:
        torch = sys.modules.get("torch")
        if torch is not None and torch.compiler.is_dynamo_compiling():
            from ._dynamo import traced  # Dynamo runs an import for real, so this may be the first call.

            return traced(call, args, kwargs)

        given = dict(zip(positional, args))  # noqa: B905 (any keyword makes zip slower)
        out = _add_keywords(call, given, args, kwargs) if kwargs or len(given) != len(args) else None
        results = perform(call, given) if out is None else _perform_into(call, given, out)
        return results[0] if len(results) == 1 else tuple(results)

    return function


def call(*, batches: bool) -> Callable[[Function], Function]:
    """Makes a public function of a description, as _calls.py defines that.

    A call `batches` if it works lane by lane or element by element, so that one call serves a whole vmap."""

    def describe(rule: Function) -> Function:
        described = CALLS[rule.__name__] = Call(rule, batches)
        return cast(Function, wraps(rule)(_public_function(described)))

    return describe
