"""CuPy's arrays, against NumPy."""

import lanesort
import numpy as np
import pytest
from numpy.testing import assert_array_equal

cupy = pytest.importorskip("cupy")
pytestmark = pytest.mark.skipif(not cupy.cuda.is_available(), reason="CuPy finds no GPU")


@pytest.mark.parametrize("dtype", ["bool", "uint16", "float16", "float64"])
def test_strided_arrays(dtype: str) -> None:
    host = np.random.default_rng(1).integers(0, 1000, (300, 2001)).astype(dtype)
    x, expected = cupy.asarray(host)[::-1, 1::2].T, host[::-1, 1::2].T
    result = lanesort.sort(x)
    assert isinstance(result, cupy.ndarray)
    assert_array_equal(result.get(), np.sort(expected))
    order = np.argsort(expected, 0, kind="stable")
    assert_array_equal(lanesort.top_k(x, 5, 0, largest=False)[1].get(), order[:5])


def test_runs_on_the_current_stream_with_scratch_from_cupy() -> None:
    host = np.random.default_rng(1).standard_normal(1 << 20, np.float32)
    pool = cupy.cuda.MemoryPool()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.zeros(host.shape, host.dtype)
        # Only work on this stream is captured, and so replayed on the data that arrives later.
        with cupy.cuda.using_allocator(pool.malloc):
            lanesort.sort(x)  # fills the pool, which cannot grow in a capture
            stream.begin_capture()
            result = lanesort.sort(x)
            graph = stream.end_capture()
        x.set(host)
        graph.launch(stream)
        assert_array_equal(result.get(), np.sort(host))
    assert pool.total_bytes() > pool.used_bytes() == result.nbytes


def test_division_names_its_rounding() -> None:
    a, b = np.array([7, -7, 1]), np.array([2, 2, 4])
    with pytest.raises(TypeError, match="rounding"):
        lanesort.divide(cupy.asarray(a), cupy.asarray(b))
    for dtype in ("int32", "float32"):
        quotient = lanesort.divide(cupy.asarray(a, dtype), cupy.asarray(b, dtype), rounding="trunc")
        assert_array_equal(quotient.get(), np.trunc(a / b))


def test_a_zero_keeps_its_sign() -> None:
    assert_array_equal(lanesort.divide(cupy.ones(3, "float32"), -0.0).get(), np.full(3, -np.inf))


def test_errors() -> None:
    x = cupy.arange(4, dtype="float32")
    with pytest.raises(TypeError, match="must be a CuPy array"):
        lanesort.add(x, x.get())
    with pytest.raises(TypeError, match="for NumPy arrays"):
        lanesort.sort(x, device="cuda:0")
