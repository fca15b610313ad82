"""Operands and options as users hold them, against NumPy's own results."""

import inspect
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import lanesort
import numpy as np
import pytest
from every_call import USES, each_use, results_of
from numpy.testing import assert_allclose, assert_array_equal

X = np.array([[3, 1, 2], [5, 5, 0]], "float32")
HUGE = np.broadcast_to(X, (10**11, 2, 3))


def assert_same(actual: Any, expected: Any) -> None:
    assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("axis", [-1, 0])
def test_rank_0(axis: int) -> None:
    one, zero = np.array(3, "float32"), np.array(0)
    for call in (lanesort.sort, lanesort.sum, lanesort.cumsum, lanesort.median):
        assert_same(call(one, axis), one)
    for keys, indices in (
        lanesort.sort_with_indices(one[()], axis),
        lanesort.top_k(one, 1, axis),
        lanesort.kth_value(one, 1, axis),
    ):
        assert_same(keys, one)
        assert_same(indices, zero)
    assert_same(lanesort.gather(one, zero, axis), one)
    assert_same(lanesort.sort(one, None), np.sort(one, None))


def test_no_axes() -> None:
    assert_same(lanesort.sum(X, ()), X.sum(()))
    assert_same(lanesort.sort(X, ()), X)
    assert_same(lanesort.quantile(X, [0, 0.5], ()), np.stack([X, X]))


def test_no_offsets() -> None:
    none = np.array([], "int64")
    assert_same(lanesort.segmented_sort(X[0], none), X[0])
    assert_same(lanesort.segmented_sort_by_key(X[0], X[1], none)[1], X[1])
    assert lanesort.segmented_reduce(X, none).shape == (0, 3)
    assert lanesort.segmented_top_k(X[0], none, 2)[0].shape == (0, 2)


@pytest.mark.parametrize("dtype", ["int8", "uint32", "int64", ">i4", "uint64"])
def test_any_integers_as_lengths_and_offsets(dtype: str) -> None:
    for lengths in (np.array([1, 3], dtype), np.array([[1], [3]], dtype)):
        assert lanesort.arg_top_k(X, 2, lengths=lengths).tolist() == [[0, -1], [0, 1]]
    assert lanesort.segmented_sort(X[0], np.array([0, 2], dtype)).tolist() == [1, 3, 2]
    assert lanesort.segmented_sort_by_key(X[0], X[0], np.array([0, 2], dtype))[1].tolist() == [1, 3, 2]


def test_lengths_of_top_k_broadcast_and_clamp() -> None:
    assert lanesort.arg_top_k(X, 2, lengths=np.array([2**32, -(2**32) + 1])).tolist() == [[0, 2], [-1, -1]]
    for one in (1, np.array(1), np.array([1])):
        assert lanesort.arg_top_k(X, 2, lengths=one).tolist() == [[0, -1], [0, -1]]


def test_operands_left_short() -> None:
    ids, normal = np.array([7, 8, 9]), (X - X.mean(1, keepdims=True)) / X.std(1, keepdims=True)
    assert_allclose(lanesort.group_norm(X, 1, X[0], epsilon=0), normal * X[0], atol=1e-5)
    assert_allclose(lanesort.group_norm(X, 1, bias=X[0], epsilon=0), normal + X[0], atol=1e-5)
    assert_same(lanesort.sort_by_key(X, ids)[1], ids[np.argsort(X, kind="stable")])
    assert_same(lanesort.top_k_by_key(X, ids, 1)[1], ids[X.argmax(1, keepdims=True)])
    sources = lanesort.merge_by_key(np.sort(X), np.array(0), np.sort(X) + 0.5, np.array(1))[1]
    assert sources.tolist() == [[0, 1, 0, 1, 0, 1], [0, 1, 0, 0, 1, 1]]


def test_a_number_as_an_operand() -> None:
    assert_same(lanesort.subtract(X, X.max()), X - X.max())
    assert_same(lanesort.add(X, 0.1), X + 0.1)
    assert_same(lanesort.subtract(1, X), 1 - X)
    assert_same(lanesort.divide(X, np.float64(4)), X / 4)
    assert_same(lanesort.multiply(X.astype("int32"), 3), X.astype("int32") * 3)
    assert_same(lanesort.searchsorted(np.sort(X[0]), 2.5), np.array(2))
    assert_same(lanesort.searchsorted(np.sort(X), 2.5), (X < 2.5).sum(1))
    for zero in (0.0, -0.0):  # The two are equal, but may not share a plan.
        assert_same(np.signbit(lanesort.multiply(X, zero)), np.signbit(X * zero))


def test_a_number_beside_a_tensor(device: str) -> None:
    torch = pytest.importorskip("torch")
    x = torch.tensor(X, device=device, requires_grad=True)
    y = lanesort.divide(2, lanesort.add(x, 1.0))
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), x) for each in (y, 2 / (x + 1))))
    assert lanesort.add(x, 1e300).isinf().all()


def test_a_graph_captures_a_number() -> None:
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch finds no GPU")
    x, graph = torch.zeros(2, 3, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = lanesort.add(x, 1.5)
    x.copy_(torch.tensor(X))
    graph.replay()
    assert_same(y.cpu().numpy(), X + 1.5)


def test_options_in_other_spellings() -> None:
    for true in (1, np.True_, np.int8(1), np.array(True)):
        assert_same(lanesort.sort(X, descending=true), np.sort(X)[:, ::-1])
    for first in (np.array(0), np.uint8(0), [0], np.array([0]), range(1)):
        assert_same(lanesort.sum(X, first), X.sum(0))
    for int32 in (np.int32, np.dtype("int32")):
        assert lanesort.argsort(X, index_dtype=int32).dtype == "int32"
        assert lanesort.cumsum(X > 1, dtype=int32).dtype == "int32"
    assert_same(lanesort.sort(x=X, nans=np.str_("last")), np.sort(X))


@each_use
def test_every_argument_of_the_wrong_type_is_named(use: str) -> None:
    call = use.split()[0]
    for name in inspect.signature(getattr(lanesort, call)).parameters:
        with pytest.raises(TypeError, match=f"^{call}: {name} must "):
            results_of(use, USES[use] | {name: object()})


REFUSALS: list[tuple[type[Exception], str, Callable[[], Any]]] = [
    (TypeError, "top_k: largest must be True or False, not None", lambda: lanesort.top_k(X, 1, None, None)),
    (TypeError, "sample: axis must be an integer, not None", lambda: lanesort.sample(X, 0.5, None)),
    (TypeError, "sort: axis must be an integer, not 1.0", lambda: lanesort.sort(X, axis=1.0)),
    (TypeError, "sort: bits must be a pair", lambda: lanesort.sort(X, bits=8)),
    (
        TypeError,
        "sort_by_key: values must be an array, not a list",
        lambda: lanesort.sort_by_key(X[0], [1, 2, 3]),
    ),
    (TypeError, "top_k.. is missing the argument 'k'", lambda: lanesort.top_k(X)),
    (TypeError, "sort.. got an unexpected keyword argument 'dim'", lambda: lanesort.sort(X, dim=0)),
    (TypeError, "sort: multiple values for argument 'axis'", lambda: lanesort.sort(X, 0, axis=0)),
    (TypeError, "sigmoid: too many positional arguments", lambda: lanesort.sigmoid(X, X)),
    (TypeError, "add: a or b must be an array", lambda: lanesort.add(1, 2)),
    (TypeError, "add: b is 0.5, which int64 cannot hold", lambda: lanesort.add(X.astype(int), 0.5)),
    (
        OverflowError,
        "add: b is -1, which is out of range for uint8",
        lambda: lanesort.add(X.astype("u1"), -1),
    ),
    (ValueError, "top_k: k is 1000000000000", lambda: lanesort.top_k(X, 10**12)),
    (ValueError, "sort: axis 5", lambda: lanesort.sort(HUGE, 5)),
    (ValueError, 'sort: nans is "first"', lambda: lanesort.sort(HUGE, nans="first")),
    (ValueError, "sort: bits needs unsigned keys", lambda: lanesort.sort(HUGE, bits=(0, 8))),
    (ValueError, "kth_value: k is 4", lambda: lanesort.kth_value(HUGE, 4)),
    (ValueError, "quantile: a quantile is 2", lambda: lanesort.quantile(HUGE, 2)),
    (ValueError, "add: b has type int64, but a has float32", lambda: lanesort.add(HUGE, X.astype(int))),
    (ValueError, r"sum: x has .* limit of 2\^40", lambda: lanesort.sum(np.broadcast_to(X[0, 0], 2**50))),
    (ValueError, r"add: a has shape \[5\] and b has \[2, 3\]", lambda: lanesort.add(np.ones(5, "f4"), X)),
    (ValueError, r"sort_by_key: values has shape \[2\].*\[2, 3\]", lambda: lanesort.sort_by_key(X, X[:, 0])),
    (ValueError, "sort: x has type complex64", lambda: lanesort.sort(X * 1j)),
    (ValueError, "add: a has type complex64", lambda: lanesort.add(X * 1j, X * 1j)),
    (ValueError, r"median: x has type timedelta64\[s\]", lambda: lanesort.median(X.astype("m8[s]"))),
    (
        ValueError,
        "sort: x has 17 axes, which is above the limit of 16",
        lambda: lanesort.sort(np.ones([1] * 17)),
    ),
]


@pytest.mark.parametrize(("error", "message", "call"), REFUSALS)
def test_refusals(error: type[Exception], message: str, call: Callable[[], Any]) -> None:
    with pytest.raises(error, match=f"^{message}"):
        call()


def test_bfloat16_of_ml_dtypes() -> None:
    ml_dtypes = pytest.importorskip("ml_dtypes")
    x = (X - 2).astype(ml_dtypes.bfloat16).T
    assert_same(lanesort.sort(x), np.sort(X.T - 2).astype(x.dtype))
    assert_same(lanesort.add(x, x.max()), x + x.max())
    with pytest.raises(TypeError, match="float8_e5m2"):
        lanesort.sort(X.astype(ml_dtypes.float8_e5m2))


class Producer:
    """It has nothing but DLPack's two methods."""

    def __init__(self, x: Any) -> None:
        self.__dlpack__, self.__dlpack_device__ = x.__dlpack__, x.__dlpack_device__


def test_other_dlpack_producers() -> None:
    assert_same(lanesort.sort(Producer(X.T)), np.sort(X.T))
    assert_same(lanesort.add(X, Producer(X)), X + X)
    assert_same(lanesort.order_by([Producer(X[1]), X[0]]), np.lexsort(X))
    written = np.zeros_like(X)
    assert lanesort.sort(X, out=(out := Producer(written))) is out
    assert_same(written, np.sort(X))


def test_results_go_back_to_a_library_of_the_array_api() -> None:
    strict = pytest.importorskip("array_api_strict")
    keys, _ = lanesort.top_k(strict.asarray(X), 2)
    assert strict.all(keys == strict.sort(strict.asarray(X), descending=True)[:, :2])


class ProducerOnGpu:
    """It claims that a NumPy array lies on a CUDA device."""

    def __init__(self, x: Any) -> None:
        self.x = x

    def __dlpack__(self, stream: int | None = None, max_version: Any = None) -> Any:
        return self.x.__dlpack__(max_version=max_version)

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, 0


def replace_cupy(monkeypatch, stream) -> None:
    """The stand-in gives NumPy's arrays. Like CuPy's, they are writable whatever the producer said."""

    def from_dlpack(producer):
        return producer.x if producer.x.flags.writeable else producer.x.base

    cuda = SimpleNamespace(get_current_stream=lambda: stream)
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(ndarray=(), from_dlpack=from_dlpack, cuda=cuda))


@pytest.mark.parametrize("capturing", [False, True])
@pytest.mark.parametrize("foreign", ["input", "out"])
def test_a_call_waits_for_another_producers_gpu_memory(monkeypatch, foreign, capturing) -> None:
    written, waits = np.zeros_like(X), []
    replace_cupy(
        monkeypatch,
        SimpleNamespace(is_capturing=lambda: capturing, synchronize=lambda: waits.append(written.tolist())),
    )
    operands = {"input": X.copy(), "out": written}
    operands[foreign] = ProducerOnGpu(operands[foreign])
    lanesort.sort(operands["input"], out=operands["out"])
    assert waits == ([] if capturing else [np.sort(X).tolist()])


def test_another_producers_read_only_gpu_memory_is_not_written(monkeypatch) -> None:
    replace_cupy(monkeypatch, SimpleNamespace(is_capturing=lambda: True))
    memory = np.zeros_like(X)
    locked = memory.view()
    locked.flags.writeable = False
    with pytest.raises(ValueError, match="^sort: out is read-only"):
        lanesort.sort(X, out=ProducerOnGpu(locked))
    assert not memory.any()


def test_another_dlpack_producer_on_a_gpu() -> None:
    cupy = pytest.importorskip("cupy")
    if not cupy.cuda.is_available():
        pytest.skip("CuPy finds no GPU")
    assert_same(lanesort.sort(Producer(cupy.asarray(X))).get(), np.sort(X))
