"""The order statistics, against NumPy's."""

import warnings
from collections.abc import Callable
from typing import Any

import lanesort
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray

Array = NDArray[Any]
SHAPES = arrays.array_shapes(min_dims=1, max_dims=3, min_side=1, max_side=3)
METHODS = ["linear", "lower", "higher", "nearest", "midpoint"]
QUANTILES = st.floats(0, 1) | st.sampled_from([0.25, 0.5, 0.1])


def normal(*shape: int) -> Array:
    return np.random.default_rng(1).standard_normal(shape, np.float32)


def any_axes(rank: int) -> st.SearchStrategy[Any]:
    return st.none() | st.integers(-rank, rank - 1) | arrays.valid_tuple_axes(rank, min_size=1)


def test_snippet_of_the_manual() -> None:
    x = np.array([[7, 1, 3, 5], [20, np.nan, 10, 40]], "float32")
    assert lanesort.median(x, skip_nans=True).tolist() == [4, 20]
    assert lanesort.quantile(x, [0, 0.5], axis=None, skip_nans=True).tolist() == [1, 7]
    keys, indices = lanesort.kth_value(x, np.array([1, 3]))
    assert (keys.tolist(), indices.tolist()) == ([1, 40], [1, 3])


@pytest.mark.parametrize("method", METHODS)
@given(data=st.data(), skip_nans=st.booleans(), keepdims=st.booleans())
def test_quantiles_of_floats(method: Any, data: st.DataObject, skip_nans: bool, keepdims: bool) -> None:
    elements = st.floats(-1000, 1000, width=32) | st.just(np.nan)
    x = data.draw(arrays.arrays("float32", SHAPES, elements=elements, fill=st.nothing())).T
    axis = data.draw(any_axes(x.ndim))
    q = data.draw(QUANTILES | st.lists(QUANTILES, min_size=1, max_size=8))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of lanes that are all NaN
        reference: Any = np.nanquantile if skip_nans else np.quantile
        expected = reference(x.astype("float64"), q, axis, method=method, keepdims=keepdims)
    actual = lanesort.quantile(x, q, axis, method=method, skip_nans=skip_nans, keepdims=keepdims)
    assert (actual.dtype, actual.shape) == (x.dtype, np.shape(expected))
    assert_allclose(actual, expected, rtol=0, atol=3e-4 if method in ("linear", "midpoint") else 0)


@pytest.mark.parametrize("method", METHODS)
def test_quantiles_of_integers(method: Any) -> None:
    x = np.random.default_rng(2).integers(-(2**30), 2**30, (3, 21), "int32")
    q = np.array([[0, 0.125, 0.3], [0.5, 0.975, 1]])
    actual, expected = lanesort.quantile(x, q, method=method), np.quantile(x, q, -1, method=method)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert_allclose(actual, expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "float16", "float64", ">f4"])
def test_median_has_the_type_and_the_bits_of_numpy(dtype: str) -> None:
    x = (np.abs(normal(5, 12)) * 8).astype(dtype)[::-1]
    actual, expected = lanesort.median(x), np.median(x, -1)
    assert actual.dtype == expected.dtype
    assert_array_equal(actual, expected)


@pytest.mark.parametrize("shape", [(3, 5000), (200000,)])
def test_long_lanes(shape: tuple[int, ...]) -> None:
    x = normal(*shape)
    assert_array_equal(lanesort.median(x), np.median(x, -1))
    assert_array_equal(lanesort.kth_value(x, 1234)[1], np.argsort(x, -1, kind="stable")[..., 1233])


@given(data=st.data(), descending=st.booleans())
def test_kth_value(data: st.DataObject, descending: bool) -> None:
    x = data.draw(arrays.arrays("float32", SHAPES, elements=st.sampled_from([-1, -0.0, 0, 2, np.inf]))).T
    axis = data.draw(st.integers(-x.ndim, x.ndim - 1))
    k = data.draw(arrays.arrays("int16", x.sum(axis).shape, elements=st.integers(-1, 5)))
    order = np.argsort(-x if descending else x, axis, kind="stable")
    expected = np.take_along_axis(order, np.expand_dims(np.clip(k, 1, x.shape[axis]) - 1, axis), axis)
    keys, indices = lanesort.kth_value(x, k, axis, descending, keepdims=True, index_dtype="int32")
    assert indices.dtype == "int32"
    assert_array_equal(indices, expected)
    assert keys.tobytes() == np.take_along_axis(x, expected, axis).tobytes()


def test_several_axes_count_in_row_major_order() -> None:
    x = normal(3, 2, 4)
    rows = x.transpose(1, 0, 2).reshape(2, 12)
    keys, indices = lanesort.kth_value(x, 5, (2, 0))
    assert_array_equal(keys, np.sort(rows)[:, 4])
    assert_array_equal(indices, np.argsort(rows)[:, 4])


def test_edge_shapes() -> None:
    one = np.array(3, "float32")
    assert lanesort.quantile(one, [0.2, 1], None).tolist() == [3, 3]
    assert [each.tolist() for each in lanesort.kth_value(one, 1, None)] == [3, 0]
    assert_array_equal(lanesort.median(normal(2, 0)), [np.nan, np.nan])
    assert lanesort.median(normal(0, 2)).shape == (0,)
    assert lanesort.quantile(normal(3, 2), []).shape == (0, 3)


REFUSALS: list[tuple[type[Exception], str, Callable[[Array], Any]]] = [
    (ValueError, "quantile: a quantile is -0.1, but must be from 0", lambda x: lanesort.quantile(x, -0.1)),
    (ValueError, "quantile: a quantile is 50", lambda x: lanesort.quantile(x, [0.5, 50])),
    (ValueError, "quantile: a quantile is nan", lambda x: lanesort.quantile(x, np.nan)),
    (TypeError, "quantile: q must be", lambda x: lanesort.quantile(x, "0.5")),
    (ValueError, 'method is "hazen"', lambda x: lanesort.quantile(x, 0.5, method="hazen")),
    (ValueError, "median: axis 2", lambda x: lanesort.median(x, 2)),
    (ValueError, "are empty", lambda x: lanesort.quantile(x[:, :0].astype(int), 0.5, method="lower")),
    (ValueError, "kth_value: k is 0, but must be from 1 to 3", lambda x: lanesort.kth_value(x, 0)),
    (ValueError, "kth_value: k is 4", lambda x: lanesort.kth_value(x, 4)),
    (TypeError, "kth_value: k must be an integer", lambda x: lanesort.kth_value(x, 1.0)),
    (ValueError, r"kth_value: k has shape \[3\]", lambda x: lanesort.kth_value(x, np.array([1, 1, 1]))),
]


@pytest.mark.parametrize(("error", "message", "call"), REFUSALS)
def test_refusals(error: type[Exception], message: str, call: Callable[[Array], Any]) -> None:
    with pytest.raises(error, match=message):
        call(normal(2, 3))


def test_tensors(device: str) -> None:
    torch = pytest.importorskip("torch")
    x = torch.from_numpy(normal(4, 9)).to(device)
    q = torch.tensor([0.25, 0.6], device=device)
    torch.testing.assert_close(lanesort.quantile(x, q, 0), x.quantile(q, 0))
    torch.testing.assert_close(lanesort.median(x.bfloat16()), x.bfloat16().median(1).values)
    assert lanesort.median(x.int()).dtype == torch.float64
    k = torch.full((4,), 3, device=device)
    torch.testing.assert_close(lanesort.kth_value(x, k), tuple(x.kthvalue(3)))
