"""NumPy arrays on the default device, against NumPy's own results."""

from concurrent.futures import ThreadPoolExecutor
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
SHAPES = arrays.array_shapes(min_dims=1, max_dims=3, min_side=0, max_side=9)


def normal(*shape: int) -> Array:
    return np.random.default_rng(1).standard_normal(shape, np.float32)


def assert_same_bits(actual: Array, expected: Array) -> None:
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def stable_order(x: Array, axis: int, descending: bool) -> Array:
    """With NaN as the largest key."""
    if not descending:
        return np.argsort(x, axis, kind="stable")
    from_the_end = np.argsort(np.flip(x, axis), axis, kind="stable")
    return np.asarray(x.shape[axis] - 1 - np.flip(from_the_end, axis))


def test_snippet_of_the_manual() -> None:
    x = np.array([[3, 1, 2], [5, 5, 0]], "float32")
    keys, indices = lanesort.top_k(x, 2)
    assert keys.tolist() == [[3, 2], [5, 5]]
    assert indices.tolist() == [[0, 2], [0, 1]]


@pytest.mark.parametrize("dtype", ["bool", "float32"])
@given(data=st.data(), descending=st.booleans())
def test_sorts(dtype: str, data: st.DataObject, descending: bool) -> None:
    x = data.draw(arrays.arrays(dtype, SHAPES)).T
    axis = data.draw(st.integers(-x.ndim, x.ndim - 1))
    order = stable_order(x, axis, descending)
    keys, indices = lanesort.sort_with_indices(x, axis, descending)
    assert_same_bits(indices, order)
    assert_same_bits(keys, np.take_along_axis(x, order, axis))


@given(data=st.data(), largest=st.booleans())
def test_top_k(data: st.DataObject, largest: bool) -> None:
    x = data.draw(arrays.arrays("float32", SHAPES))
    axis = data.draw(st.integers(-x.ndim, x.ndim - 1))
    k = data.draw(st.integers(0, x.shape[axis]))
    order = stable_order(x, axis, largest).take(np.arange(k), axis)
    keys, indices = lanesort.top_k(x, k, axis, largest)
    assert_same_bits(indices, order)
    assert_same_bits(keys, np.take_along_axis(x, order, axis))


@given(data=st.data(), shapes=arrays.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_dims=3))
def test_integer_arithmetic(data: st.DataObject, shapes: arrays.BroadcastableShapes) -> None:
    a, b = (data.draw(arrays.arrays("int32", shape)) for shape in shapes.input_shapes)
    assert_same_bits(lanesort.add(a, b), np.add(a, b))
    assert_same_bits(lanesort.subtract(a, b), np.subtract(a, b))
    assert_same_bits(lanesort.multiply(a, b), np.multiply(a, b))


@pytest.mark.parametrize(
    "dtype", ["int8", "uint8", "int16", "uint16", "float16", "int64", "uint64", "float64"]
)
def test_other_key_types(dtype: str) -> None:
    x = np.arange(20, -20, -1).astype(dtype)
    assert_same_bits(lanesort.sort(x), np.sort(x))


def test_sort_options() -> None:
    x = normal(3, 50)
    assert_same_bits(lanesort.sort(x, None), np.sort(x, None))
    assert_same_bits(lanesort.sort(x, (0, 1)), np.sort(x, None).reshape(x.shape))
    assert_same_bits(lanesort.sort(x.astype(">f4")[:, ::-2], algorithm="bitonic"), np.sort(x[:, ::-2]))
    assert_same_bits(lanesort.argsort(x, index_dtype="int32"), np.argsort(x).astype("int32"))
    special = np.array([np.nan, 0.0, -0.0, 1.0], "float32")
    assert_array_equal(lanesort.argsort(special, descending=True, nans="last"), [3, 1, 2, 0])
    assert_array_equal(lanesort.argsort(special, nans="total"), [2, 1, 3, 0])
    assert_array_equal(lanesort.sort(np.array([0x21, 0x12, 0x30], "uint32"), bits=(0, 4)), [0x30, 0x21, 0x12])


def test_values_follow_their_keys() -> None:
    keys = normal(4, 30)
    values = (keys * 1j).astype("complex64")
    order = np.argsort(keys)
    assert_same_bits(lanesort.sort_by_key(keys, values)[1], np.take_along_axis(values, order, -1))
    best = lanesort.top_k_by_key(keys, values, 3, largest=False)[1]
    assert_same_bits(best, np.take_along_axis(values, order[:, :3], -1))


def test_lengths() -> None:
    x = np.array([[1, 2, 3], [4, 5, 6]], "float32")
    assert_array_equal(lanesort.arg_top_k(x, 2, lengths=np.array([[1], [3]], "int32")), [[0, -1], [2, 1]])


def test_segments() -> None:
    keys = np.array([9, 3, 1, 2, 8, 7, 0], "int32")
    offsets = np.array([1, 4, 4, 6])
    assert_array_equal(lanesort.segmented_sort(keys, offsets), [9, 1, 2, 3, 7, 8, 0])
    values = lanesort.segmented_sort_by_key(keys, np.arange(7, dtype="int32"), offsets, descending=True)[1]
    assert_array_equal(values, [0, 1, 3, 2, 4, 5, 6])


def test_float_arithmetic() -> None:
    x = normal(2, 4, 6)
    assert_allclose(lanesort.divide(x, x[0, 0]), x / x[0, 0], rtol=1e-6)
    assert_same_bits(lanesort.add(x[0, :2, :3], x, tile=True), np.tile(x[0, :2, :3], (2, 2)) + x)
    assert_allclose(lanesort.sigmoid(x), 1 / (1 + np.exp(-x)), rtol=1e-5)
    for axis in (-1, (0, -1), None):
        assert_allclose(lanesort.sum(x, axis), x.sum(axis), atol=1e-4)
    assert lanesort.sum(x, 1, keepdims=True).shape == (2, 1, 6)


def test_group_norm() -> None:
    x = normal(2, 4, 6)
    scale, bias = normal(2, 4)
    groups = x.reshape(2, 2, -1)
    centred = groups - groups.mean(-1, keepdims=True)
    expected = (centred / np.sqrt(groups.var(-1, keepdims=True) + 0.5)).reshape(x.shape)
    assert_allclose(lanesort.group_norm(x, 2, epsilon=0.5), expected, atol=1e-5)
    scaled = expected * scale[:, None] + bias[:, None]
    assert_allclose(lanesort.group_norm(x, 2, scale, bias, epsilon=0.5), scaled, atol=1e-5)


@pytest.mark.parametrize("device", lanesort.devices())
def test_threads_on_each_device(device: str) -> None:
    rows = list(normal(16, 50))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda row: lanesort.sort(row, device=device), rows))
    assert_array_equal(results, np.sort(rows))


def test_errors() -> None:
    x = normal(2, 3)
    wrong: Any = "first"
    with pytest.raises(ValueError, match=r"^sort: .*axis 2"):
        lanesort.sort(x, 2)
    with pytest.raises(ValueError, match=r"^top_k: .*axis -3"):
        lanesort.top_k(x, 1, -3)
    with pytest.raises(ValueError, match=r"^top_k: .*4"):
        lanesort.top_k(x, 4)
    with pytest.raises(ValueError, match="negative"):
        lanesort.top_k(x, -1)
    with pytest.raises(ValueError, match=r"^add: .*\[3, 2\]|^add: .*\[2, 3\]"):
        lanesort.add(x, x.T)
    with pytest.raises(ValueError, match='no device "abacus:0"'):
        lanesort.sort(x, device="abacus:0")
    with pytest.raises(ValueError, match='nans is "first"'):
        lanesort.sort(x, nans=wrong)
    with pytest.raises(TypeError, match="not a str"):
        lanesort.sort(wrong)
    with pytest.raises(TypeError, match="another is a str"):
        lanesort.add(x, wrong)
    with pytest.raises(TypeError, match="object"):
        lanesort.sort(x.astype(object))
