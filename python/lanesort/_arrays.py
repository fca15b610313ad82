"""Tells the arrays of each framework apart, and takes in those of any other DLPack producer."""

import sys
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core

if TYPE_CHECKING:
    from ._frameworks import Performer

# Takes all the arrays of a call and its `device`, checks them, and gives what makes the call.
Finder = Callable[[Sequence[Any], str | None], "Performer"]
finders: dict[type, Finder] = {}

_NO_ARRAYS = frozenset({bool, float, int, str, type(None)})  # These are told at once.
_DLPACK_HOST = (1, 3)  # pageable and pinned
_DLPACK_CUDA = (2, 13)  # device and managed


def _module_for(kind: type) -> str | None:
    """No framework is loaded here: whoever holds one of its arrays has done that."""
    if issubclass(kind, np.ndarray):
        return "._numpy"
    if (torch := sys.modules.get("torch")) and issubclass(kind, torch.Tensor):
        return "._torch"
    if (cupy := sys.modules.get("cupy")) and issubclass(kind, cupy.ndarray):
        return "._cupy"
    if (jax := sys.modules.get("jax")) and issubclass(kind, (jax.Array, jax.core.Tracer)):
        return "._jax"
    return None


def is_array(value: Any) -> bool:
    """Whether it is of one of the frameworks, whose finder is then in `finders`."""
    kind = type(value)
    if kind in _NO_ARRAYS:
        return False
    if kind not in finders and (module := _module_for(kind)):
        finders[kind] = import_module(module, __package__).framework_of
    return kind in finders


def is_foreign(value: Any) -> bool:
    """Whether it is another DLPack producer's array. NumPy 2.6's scalars have `__dlpack__`, but are none."""
    return hasattr(value, "__dlpack__") and not is_array(value) and not isinstance(value, np.generic)


def adopted(value: Any) -> Any:
    """Another producer's memory as an array of NumPy or, on a GPU, of CuPy, which then makes the results."""
    if not is_foreign(value):
        return value
    place = value.__dlpack_device__()[0]
    if place in _DLPACK_HOST:
        return np.from_dlpack(value)
    if place in _DLPACK_CUDA:
        return import_module("cupy").from_dlpack(value)
    raise TypeError(
        f"a {type(value).__name__} on DLPack's device type {int(place)} is not on the host or CUDA"
    )


def _is_foreign_on_gpu(value: Any) -> bool:
    return is_foreign(value) and value.__dlpack_device__()[0] in _DLPACK_CUDA


def is_read_only_on_gpu(value: Any) -> bool:
    """Whether another producer forbids writes to this GPU memory. CuPy drops that flag when it adopts it."""
    if not _is_foreign_on_gpu(value):
        return False
    try:
        capsule = value.__dlpack__(stream=-1, max_version=(1, 0))  # This stream asks for no ordering.
    except TypeError:  # Producers from before DLPack 1.0 have neither that keyword nor the flag.
        return False
    return _core.is_read_only(capsule)


def wait_for_adopted(values: Iterable[Any]) -> None:
    """Waits for a call that used another producer's memory on a GPU. That producer's stream is unknown, so
    nothing else keeps it from reading or reusing the memory too early."""
    if any(map(_is_foreign_on_gpu, values)):
        stream = import_module("cupy").cuda.get_current_stream()
        if not stream.is_capturing():
            stream.synchronize()


def handed_back(result: Any, like: Any) -> Any:
    """A result as an array of the library of `like`, if that follows the array API standard."""
    return like.__array_namespace__().from_dlpack(result) if hasattr(like, "__array_namespace__") else result
