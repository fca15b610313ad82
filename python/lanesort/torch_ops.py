"""Registers each call as an operator of PyTorch, in `torch.ops.lanesort`.

A call imports this when it first needs its operator. Import it yourself to load an exported program."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch._C import _functorch
from torch.autograd import forward_ad

from ._batching import Operate, batched
from ._calls import Arguments, Call, arrays_of, with_arrays
from ._dispatch import CALLS, perform
from ._frameworks import check_out, cut, known_plan
from ._gradients import with_derivatives
from ._parameters import Fractions, Kind
from ._torch import TRACING, plain_framework

__all__: list[str] = []

if torch.__version__ < "2.5":
    raise ImportError(
        f"lanesort needs PyTorch 2.5 or later for gradients, torch.compile and vmap, but this is "
        f"{torch.__version__}; upgrade it, or make the call eagerly on detached tensors"
    )

_library = torch.library.Library("lanesort", "FRAGMENT")  # type: ignore[no-untyped-call, unused-ignore]


def _declaration(name: str, kind: Kind) -> str:
    if kind.schema == "Tensor? Scalar?":
        return f"Tensor? {name}, Scalar? {name}_number"
    if kind.schema == "float[] int[]":
        return f"float[] {name}, int[] {name}_shape"
    return f"{kind.schema}{'?' if kind.optional and kind.schema != 'Tensor?[]' else ''} {name}"


def _flattened(call: Call, arguments: Arguments) -> list[Any]:
    """The arguments as the operator's schema has them."""
    flat: list[Any] = []
    for name, kind in call.kinds.items():
        value = arguments[name]
        if kind.schema == "Tensor? Scalar?":
            flat += [value, None] if isinstance(value, torch.Tensor) else [None, value]
        elif kind.schema == "float[] int[]":
            flat += [list(value.flat), list(value.shape)]
        elif kind.schema.endswith("[]") and (value is not None or kind.schema == "Tensor?[]"):
            flat.append(list(value) if isinstance(value, tuple) else [value])
        else:
            flat.append(value)
    return flat


def _named(call: Call, flat: Sequence[Any]) -> Arguments:
    """The inverse of `_flattened`."""
    rest = iter(flat)
    arguments = {}
    for name, kind in call.kinds.items():
        value = next(rest)
        if kind.schema == "Tensor? Scalar?":
            number = next(rest)
            value = number if value is None else value
        elif kind.schema == "float[] int[]":
            value = Fractions(tuple(value), tuple(next(rest)))
        elif isinstance(value, list | tuple):
            value = value[0] if len(value) == 1 else tuple(value)
        arguments[name] = value
    if "size" in arguments and arguments["size"] is None:
        raise TypeError(f"{call.name}: the operator needs size")
    return arguments


def _operate(call: Call, arguments: Arguments) -> list[Any]:
    return list(getattr(torch.ops.lanesort, call.name).default(*_flattened(call, arguments)))


def _layers(x: Any) -> list[Any]:
    """A tensor, and all that torch.func has wrapped in it."""
    return [x, *_layers(_functorch.get_unwrapped(x))] if _functorch.is_functorch_wrapped_tensor(x) else [x]


def _is_differentiated(tensors: Sequence[Any]) -> bool:
    in_reverse = torch.is_grad_enabled() and any(each.requires_grad for x in tensors for each in _layers(x))
    return in_reverse or (forward_ad._current_level >= 0 and torch._C._is_fwd_grad_enabled())


def _eagerly(call: Call, arguments: Arguments) -> Any:
    return perform(call, arguments, find=plain_framework)


def _differentiably(call: Call, arguments: Arguments, operate: Operate) -> list[Any]:
    if call.name == "top_k_by_key":
        arguments = arguments | {"sorted": True}  # Its derivative selects again, and only this order repeats.
    detached = {name: with_arrays(value, torch.Tensor.detach) for name, value in arguments.items()}
    return with_derivatives(call, arguments, operate(call, detached))


def _kernel(call: Call, *flat: Any) -> Any:
    return _eagerly(call, _named(call, flat))


def _fake(call: Call, *flat: Any) -> list[Any]:
    arguments = _named(call, flat)
    like = arrays_of(arguments)[0]
    return [
        like.new_empty(x.shape, dtype=getattr(torch, x.dtype)) for x in call.plan(arguments).results.values()
    ]


def _autograd(call: Call, *flat: Any) -> Any:
    arguments = _named(call, flat)
    for x in arrays_of(arguments):
        if (x.requires_grad and torch.is_grad_enabled()) or forward_ad.unpack_dual(x).tangent is not None:
            return _differentiably(call, arguments, _operate)
    with torch._C._AutoDispatchBelowAutograd():
        return _operate(call, arguments)


def _vmap(call: Call, info: Any, dims: Sequence[Any], *flat: Any) -> Any:
    def batch_first(x: Any, dim: Any) -> Any:
        if isinstance(x, list | tuple):
            return [batch_first(*pair) for pair in zip(x, dim or [None] * len(x), strict=True)]
        if not isinstance(x, torch.Tensor):
            return x
        return x.expand(info.batch_size, *x.shape) if dim is None else x.movedim(dim, 0)

    results = batched(call, _named(call, batch_first(flat, dims)), info.batch_size, _operate)
    return results, [0] * len(results)


def _register(call: Call) -> None:
    parameters = ", ".join(_declaration(name, kind) for name, kind in call.kinds.items())
    tags = (torch.Tag.pt2_compliant_tag, torch.Tag.flexible_layout)
    _library.define(f"{call.name}({parameters}) -> Tensor[]", tags=tags)
    _library.impl(call.name, partial(_kernel, call), "CompositeExplicitAutograd")
    _library.impl(call.name, partial(_autograd, call), "Autograd")
    torch.library.register_fake(f"lanesort::{call.name}", partial(_fake, call), lib=_library)
    torch.library.register_vmap(f"lanesort::{call.name}", partial(_vmap, call), lib=_library)


for _call in CALLS.values():
    _register(_call)


class _Watched:
    """Makes the calls that PyTorch must know of: those that it differentiates, transforms or traces."""

    def __init__(self, operate: Operate) -> None:
        self.operate = operate

    def perform(
        self, call: Call, given: Arguments, arrays: list[Any], key: list[Any], out: list[Any] | None
    ) -> list[Any]:
        arguments = call.completed(given)
        plan = call.plan(given) if self.operate is _operate else known_plan(call, given, arrays, key)
        if out is not None:
            check_out(plan, out)
            if torch.is_grad_enabled() and any(x.requires_grad for x in arrays + out):
                raise RuntimeError(f"{call.name}: out= records no gradient, but a tensor requires one")
        if plan.cuts:
            layers = [each for x in arrays for each in _layers(x)]
            if any(isinstance(x, TRACING) or _functorch.is_batchedtensor(x) for x in layers):
                raise TypeError(f"{call.name}: it needs size to be traced or to run under vmap")
            arguments["size"] = plan.outputs[0][0][0]

        # An operator's own derivatives serve autograd, but torch.func needs them to be made outside it.
        if _is_differentiated(arrays):
            results = _differentiably(call, arguments, self.operate)
        else:
            results = self.operate(call, arguments)
        if out is not None:
            return [target.copy_(x) for target, x in zip(out, results, strict=True)]
        return cut(plan, results, torch.clone) if plan.cuts else results


THROUGH_OPERATOR = _Watched(_operate)
RECORDING = _Watched(_eagerly)  # Autograd alone needs no operator.
