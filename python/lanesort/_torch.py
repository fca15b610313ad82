"""PyTorch's tensors, on a CUDA device or on the CPU."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensor
from torch._subclasses.functional_tensor import FunctionalTensor
from torch.autograd import forward_ad

from . import _core
from ._frameworks import Framework, OnHost, OnStream, Performer, kept
from ._plans import Plan, Shape

# Unlike __dlpack__, this orders no streams and takes a tensor that requires a gradient.
_to_dlpack = torch.to_dlpack
# These are looked up once, since every call uses them.
_empty = torch.empty
_empty_on_current_gpu = torch._C._dynamo.guards._empty_strided_cuda
_is_tracing = torch._C._is_tracing
_is_transforming = torch._C._are_functorch_transforms_active
_dispatch_modes = torch._C._len_torch_dispatch_stack
_PLAIN = (torch.Tensor, torch.nn.Parameter)
_NAMES = vars(torch)
_STRIDED = torch.strided

# torch.compile and torch.export trace with these.
TRACING = (FakeTensor, FunctionalTensor)


def _resolved(x: Any) -> Any:
    """A tensor whose memory holds its values. PyTorch may note a negation or conjugation in a flag."""
    return x.resolve_neg().resolve_conj() if x.is_neg() or x.is_conj() else x


@lru_cache(maxsize=1024)
def _dense_strides(shape: Shape) -> Shape:
    return tuple(math.prod(max(n, 1) for n in shape[axis + 1 :]) for axis in range(len(shape)))


class PyTorch(Framework):
    home: Any  # the device of the tensors

    def empty(self, shape: Shape, dtype: str) -> Any:
        # It is faster with size named.
        return _empty(size=shape, dtype=_NAMES[dtype], device=self.home)

    def converted(self, x: Any, dtype: str) -> Any:
        return x.to(_NAMES[dtype])

    def filled(self, number: float, dtype: str) -> Any:
        return torch.full((), number, dtype=_NAMES[dtype], device=self.home)

    def counting(self, count: int, dtype: str) -> Any:
        return torch.arange(count, out=self.empty((count,), dtype))

    def truncated(self, x: Any) -> Any:
        return x.trunc_()

    def copied(self, x: Any) -> Any:
        return x.clone()

    def assign(self, out: Any, x: Any) -> None:
        out.copy_(x)

    def carry_out(self, plan: Plan, arrays: list[Any], out: list[Any] | None) -> list[Any]:
        if out is not None:
            if any(x.is_neg() or x.is_conj() for x in out):
                raise TypeError(f"{plan.call}: out has its conjugate or negative bit set")
            for x in out:
                torch.autograd.graph.increment_version(x)  # Autograd cannot see the library write.
        return super().carry_out(plan, arrays, out)


class OnCpu(PyTorch, OnHost):
    home = torch.device("cpu")

    def export(self, x: Any) -> Any:
        return _to_dlpack(_resolved(x).contiguous())


class OnCuda(PyTorch, OnStream):
    def __init__(self, index: int, stream: int) -> None:
        super().__init__(index, stream)
        self.home = torch.device("cuda", index)
        self.index = index

    def empty(self, shape: Shape, dtype: str) -> Any:
        # Inductor's allocator skips the dispatcher, and so takes half the time of torch.empty.
        if torch._C._cuda_getDevice() != self.index:
            return super().empty(shape, dtype)
        return _empty_on_current_gpu(shape, _dense_strides(shape), _NAMES[dtype])

    def borrow(self, x: Any) -> _core.View:
        return _core.borrow(_to_dlpack(x))

    def view(self, x: Any) -> _core.View:
        return _core.borrow(_to_dlpack(_resolved(x)))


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


def plain_framework(operands: Sequence[Any], device: str | None) -> Framework:
    """Makes a call on tensors that have memory, and records nothing."""
    first = operands[0]
    if first.is_cuda:
        if device is not None:
            raise TypeError("device= is for NumPy arrays and CPU tensors, not for a CUDA tensor")
        index = first.get_device()
        # torch.cuda.current_stream(index).cuda_stream, without the cost of making a Stream.
        return _on_cuda(index, torch._C._cuda_getCurrentRawStream(index))
    if first.is_cpu:
        return _on_cpu(device)
    raise TypeError(f"the tensor is on {first.device}; move it to a CUDA device or to the CPU")


def framework_of(operands: Sequence[Any], device: str | None) -> Performer:
    first = operands[0]
    requires_grad = is_traced = False
    for x in operands:
        if type(x) not in _PLAIN:
            if isinstance(x, TRACING):
                is_traced = True
            else:
                _check_kind(type(x))
        if x.layout is not _STRIDED or x.is_nested or x.is_quantized:
            raise _storage_error(x)
        if x is not first and x.device != first.device:
            raise TypeError(f"the first operand is a tensor on {first.device}, but another is on {x.device}")
        requires_grad |= x.requires_grad
    if _is_tracing():
        raise NotImplementedError("torch.jit.trace cannot record a call of lanesort")

    if is_traced or _is_transforming() or _dispatch_modes():
        from .torch_ops import THROUGH_OPERATOR

        return THROUGH_OPERATOR
    # A tangent of forward mode does not show in requires_grad.
    if (requires_grad and torch.is_grad_enabled()) or forward_ad._current_level >= 0:
        from .torch_ops import RECORDING

        return RECORDING
    return plain_framework(operands, device)
