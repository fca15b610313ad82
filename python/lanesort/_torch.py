"""PyTorch's tensors, on a CUDA device or on the CPU."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from . import _core
from ._frameworks import Call, Framework, OnHost, OnStream, Output, kept
from ._gradients import run_recorded, unwrapped_view

# Unlike __dlpack__, this orders no streams and takes a tensor that requires a gradient.
_to_dlpack = torch.to_dlpack
# These are looked up once, since every call asks them.
_is_tracing = torch._C._is_tracing
_is_transforming = torch._C._are_functorch_transforms_active
_PLAIN = (torch.Tensor, torch.nn.Parameter)
_STRIDED = torch.strided


def _resolved(x: Any) -> Any:
    """A tensor whose memory holds its values. PyTorch may note a negation or conjugation in a flag."""
    return x.resolve_neg().resolve_conj() if x.is_neg() or x.is_conj() else x


class PyTorch(Framework):
    home: Any  # the device of the tensors

    def empty(self, shape: Sequence[int], dtype: Any) -> Any:
        if type(dtype) is str:
            dtype = getattr(torch, dtype)
        return torch.empty(size=shape, dtype=dtype, device=self.home)  # It is faster with size named.

    def holds_integers(self, x: Any) -> bool:
        return not (x.is_floating_point() or x.is_complex() or x.dtype is torch.bool)

    def holds_floats(self, x: Any) -> bool:
        return bool(x.is_floating_point())

    def converted(self, x: Any, dtype: str) -> Any:
        return x.to(getattr(torch, dtype))

    def counting(self, count: int, dtype: str) -> Any:
        return torch.arange(count, out=self.empty((count,), dtype))

    def shortened(self, x: Any, count: int) -> Any:
        return x[:count].clone()

    def truncated(self, x: Any) -> Any:
        return x.trunc_()


class OnCpu(PyTorch, OnHost):
    home = torch.device("cpu")

    def export(self, x: Any) -> Any:
        return _to_dlpack(_resolved(x).contiguous())


class OnCuda(PyTorch, OnStream):
    def __init__(self, index: int, stream: int) -> None:
        super().__init__(index, stream)
        self.home = torch.device("cuda", index)

    def borrow(self, x: Any) -> _core.View:
        return _core.borrow(_to_dlpack(x))

    def view(self, x: Any) -> _core.View:
        return _core.borrow(_to_dlpack(_resolved(x)))


class Recording(PyTorch):
    """Makes the calls of another framework, and tells autograd of them."""

    def __init__(self, plain: Framework) -> None:
        self.plain = plain
        self.on_host = plain.on_host

    def empty(self, shape: Sequence[int], dtype: Any) -> Any:
        return self.plain.empty(shape, dtype)

    def view(self, x: Any) -> _core.View:
        return unwrapped_view(self.plain, x)

    def converted(self, x: Any, dtype: str) -> Any:
        if x.requires_grad and torch.is_grad_enabled():
            raise NotImplementedError("lanesort has no derivative with respect to an option; detach it")
        return super().converted(x, dtype)

    def run(self, call: Call, inputs: Sequence[Any], outputs: Sequence[Output], *options: object) -> Any:
        return run_recorded(self.plain, call, inputs, outputs, *options)


_on_cpu = kept(OnCpu)
_on_cuda = kept(OnCuda)


def _check_kind(kind: Any) -> None:
    if not issubclass(kind, torch.Tensor):
        raise TypeError(f"the first operand is a tensor, but another is a {kind.__name__}")
    if kind.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise TypeError(
            f"a {kind.__name__} defines __torch_dispatch__, so its memory may not hold its values; "
            "pass those as a plain tensor"
        )


def _storage_error(x: Any) -> TypeError:
    if x.is_nested:
        return TypeError("a nested tensor has no one shape; pad it first")
    if x.is_quantized:
        return TypeError("a quantized tensor would lose its scale; call .dequantize() first")
    return TypeError(f"the tensor's layout is {x.layout}; call .to_dense() first")


def framework_of(operands: Sequence[Any], device: str | None) -> Framework:
    first = operands[0]
    requires_grad = False
    for x in operands:
        if type(x) not in _PLAIN:
            _check_kind(type(x))
        if x.layout is not _STRIDED or x.is_nested or x.is_quantized:
            raise _storage_error(x)
        if x is not first and x.device != first.device:
            raise TypeError(f"the first operand is a tensor on {first.device}, but another is on {x.device}")
        requires_grad |= x.requires_grad
    if _is_tracing():
        raise NotImplementedError("torch.jit.trace cannot record a call of lanesort")

    plain: Framework
    if first.is_cuda:
        if device is not None:
            raise TypeError("device= is for NumPy arrays and CPU tensors, not for a CUDA tensor")
        index = first.get_device()
        # torch.cuda.current_stream(index).cuda_stream, without the cost of making a Stream.
        plain = _on_cuda(index, torch._C._cuda_getCurrentRawStream(index))
    elif first.is_cpu:
        plain = _on_cpu(device)
    else:
        raise TypeError(f"the tensor is on {first.device}; move it to a CUDA device or to the CPU")

    # Neither a tangent of forward mode nor a wrapper of torch.func need show in requires_grad.
    if (requires_grad and torch.is_grad_enabled()) or forward_ad._current_level >= 0 or _is_transforming():
        return Recording(plain)
    return plain
