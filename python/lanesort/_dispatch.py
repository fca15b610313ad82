"""Finds the framework of a call's operands."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _numpy
from ._frameworks import Framework

Finder = Callable[[Sequence[Any], str | None], Framework]
_finders: dict[type, Finder] = {}


def _finder_of(kind: type) -> Finder:
    """Neither PyTorch nor CuPy is loaded here: whoever holds one of their arrays has done that."""
    if issubclass(kind, np.ndarray):
        return _numpy.framework_of
    if (torch := sys.modules.get("torch")) and issubclass(kind, torch.Tensor):
        from . import _torch

        return _torch.framework_of
    if (cupy := sys.modules.get("cupy")) and issubclass(kind, cupy.ndarray):
        from . import _cupy

        return _cupy.framework_of
    raise TypeError(f"lanesort takes NumPy, PyTorch and CuPy arrays, not a {kind.__name__}")


def framework_of(operands: Sequence[Any], device: str | None) -> Framework:
    """Checks all the array operands of a call. The first decides where it runs."""
    kind = type(operands[0])
    if kind not in _finders:
        _finders[kind] = _finder_of(kind)
    return _finders[kind](operands, device)
