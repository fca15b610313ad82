"""What a call does while Dynamo, the front end of torch.compile, reads it."""

import sys
from typing import Any

import numpy as np
import torch

from ._calls import Arguments, Call


def _invoke(name: str, args: tuple[Any, ...], kwargs: Arguments) -> Any:
    return getattr(sys.modules["lanesort"], name)(*args, **kwargs)


# Dynamo does not look into this. The later stages run it on fake tensors, and so find the operator.
_in_graph: Any = torch.compiler.allow_in_graph(_invoke)  # type: ignore[no-untyped-call, unused-ignore]
_outside_graph: Any = torch.compiler.disable(  # type: ignore[no-untyped-call, unused-ignore]
    _invoke,
    reason="a call of lanesort compiles only on tensors, with Python's own values as its other options, "
    "and unique and compact only with size",
)


def _compiles(call: Call, given: Arguments) -> bool:
    has_tensors = False
    for name, value in given.items():
        for each in value if isinstance(value, (list, tuple)) else [value]:
            if isinstance(each, torch.Tensor) and name in call.operands:
                has_tensors = True
            elif isinstance(each, (torch.Tensor, np.ndarray)) and name != "out":
                return False
    return has_tensors and ("size" not in call.kinds or given.get("size") is not None)


def traced(call: Call, args: tuple[Any, ...], kwargs: Arguments) -> Any:
    if _compiles(call, dict(zip(call.positional, args, strict=False)) | kwargs):
        return _in_graph(call.name, args, kwargs)
    return _outside_graph(call.name, args, kwargs)
