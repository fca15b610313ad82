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
_REASON = (
    "a call of lanesort compiles only on tensors, with Python's own values as its other options, "
    "and unique and compact only with size"
)
_outside_graph: Any = torch.compiler.disable(  # type: ignore[no-untyped-call, unused-ignore]
    _invoke, **({"reason": _REASON} if torch.__version__ >= "2.9" else {})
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
    # The Dynamo of PyTorch 2.9 cannot follow a zip of unequal lengths here.
    named = {name: args[at] for at, name in enumerate(call.positional[: len(args)])}
    if _compiles(call, {**named, **kwargs}):
        return _in_graph(call.name, args, kwargs)
    return _outside_graph(call.name, args, kwargs)
