"""gather, cumsum, searchsorted and the merges, against NumPy's own results."""

from collections.abc import Callable
from typing import Any

import lanesort
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_array_equal
from test_numpy import SHAPES, Array, assert_same_bits, stable_order


def with_extent(shape: tuple[int, ...], axis: int, extent: int) -> tuple[int, ...]:
    changed = list(shape)
    changed[axis] = extent
    return tuple(changed)


def in_order(x: Array, axis: int, descending: bool) -> Array:
    return np.take_along_axis(x, stable_order(x, axis, descending), axis)


def test_snippet_of_the_manual() -> None:
    experts = np.array([2, 0, 2, 1, 0], "int32")
    grouped, order = lanesort.sort_with_indices(experts)
    offsets = lanesort.searchsorted(grouped, np.arange(4, dtype="int32"))
    rows = lanesort.gather(np.eye(5, dtype="float32"), order[:, None], axis=0)
    assert offsets.tolist() == [0, 2, 3, 5]
    assert rows.argmax(1).tolist() == [1, 4, 3, 0, 2]


@pytest.mark.parametrize("dtype", ["bool", "float32", "complex128"])
@given(data=st.data(), index_type=st.sampled_from(["int8", "int32", "int64", ">i4"]))
def test_gather(dtype: str, data: st.DataObject, index_type: str) -> None:
    x = data.draw(arrays.arrays(dtype, SHAPES)).T
    axis = data.draw(st.integers(-x.ndim, x.ndim - 1))
    length = x.shape[axis]
    shape = tuple(data.draw(st.sampled_from([1, extent])) for extent in x.shape)
    shape = with_extent(shape, axis, data.draw(st.integers(0, 9)))
    indices = data.draw(arrays.arrays(index_type, shape, elements=st.integers(-2, length + 1)))
    padded = np.concatenate([x, np.zeros(with_extent(x.shape, axis, 1), dtype)], axis)
    expected = np.take_along_axis(
        padded, np.where((indices >= 0) & (indices < length), indices, length), axis
    )
    assert_same_bits(lanesort.gather(x, indices, axis, fill_zeros=True), expected)


def test_gather_keeps_the_padding_of_top_k() -> None:
    indices = np.array([1, -1])
    assert lanesort.gather(np.array([40, 41], "int32"), indices).tolist() == [41, -1]
    assert_array_equal(lanesort.gather(np.array([4, 5], "float32"), indices), [5, np.nan])


@pytest.mark.parametrize(
    ("dtype", "asked", "result"),
    [
        ("bool", None, "int64"),
        ("int8", None, "int8"),
        ("uint16", "int32", "int32"),
        (">i4", np.int64, "int64"),
    ],
)
@given(data=st.data(), exclusive=st.booleans())
def test_cumsum_of_integers(
    dtype: str, asked: Any, result: str, data: st.DataObject, exclusive: bool
) -> None:
    x = data.draw(arrays.arrays(dtype, SHAPES)).T
    axis = data.draw(st.integers(-x.ndim, x.ndim - 1))
    expected = np.cumsum(x, axis, result) - x.astype(result) * np.array(exclusive, result)
    assert_same_bits(lanesort.cumsum(x, axis, exclusive=exclusive, dtype=asked), expected)


@given(data=st.data())
def test_cumsum_of_floats(data: st.DataObject) -> None:
    x = data.draw(arrays.arrays("float32", SHAPES, elements=st.floats(-(2**99), 2**99, width=32)))
    axis = data.draw(st.integers(-x.ndim, x.ndim - 1))
    sums = lanesort.cumsum(x, axis)
    assert (sums.dtype, sums.shape) == (x.dtype, x.shape)
    bound = 32 * np.finfo("float32").eps * np.cumsum(abs(x), axis, "float64") + np.finfo("float32").tiny * 9
    assert (abs(sums - np.cumsum(x, axis, "float64")) <= bound).all()


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@given(data=st.data(), side=st.sampled_from(["left", "right"]), descending=st.booleans())
def test_searchsorted(dtype: str, data: st.DataObject, side: Any, descending: bool) -> None:
    keys = in_order(data.draw(arrays.arrays(dtype, (3, data.draw(st.integers(0, 9))))), -1, descending)
    queries = np.concatenate([data.draw(arrays.arrays(dtype, 4)), keys[0]])
    lengths = data.draw(arrays.arrays("int16", 3, elements=st.integers(-1, 10)))
    places = lanesort.searchsorted(keys, queries, side=side, descending=descending, lengths=lengths)
    for lane, length, found in zip(keys, lengths, places, strict=True):
        counted = lane[: max(length, 0)]
        if descending:
            before = np.searchsorted(counted[::-1], queries, "right" if side == "left" else "left")
            assert_same_bits(found, len(counted) - before)
        else:
            assert_same_bits(found, np.searchsorted(counted, queries, side))


@pytest.mark.parametrize("shape", [(), (0,), (300, 70)])
def test_searchsorted_in_one_lane(shape: tuple[int, ...]) -> None:
    random = np.random.default_rng(1)
    keys = np.sort(random.standard_normal(5000, np.float32))
    queries = np.asarray(random.standard_normal(shape, np.float32))
    places = lanesort.searchsorted(keys, queries, lengths=4000, index_dtype="int32")
    assert_same_bits(places, np.asarray(np.searchsorted(keys[:4000], queries), "int32"))


@pytest.mark.parametrize("dtype", ["bool", "float32"])
@given(data=st.data(), descending=st.booleans())
def test_merges(dtype: str, data: st.DataObject, descending: bool) -> None:
    x = data.draw(arrays.arrays(dtype, SHAPES))
    axis = data.draw(st.integers(-x.ndim, x.ndim - 1))
    cut = [data.draw(st.integers(0, x.shape[axis]))]
    a, b = (in_order(part, axis, descending) for part in np.split(x, cut, axis))
    values = np.arange(x.size).reshape(x.shape)
    a_values, b_values = np.split(values, cut, axis)
    both = np.concatenate([a, b], axis)
    order = stable_order(both, axis, descending)
    keys, moved = lanesort.merge_by_key(a, a_values, b, b_values.astype(">i8"), axis, descending)
    assert_same_bits(keys, np.take_along_axis(both, order, axis))
    assert_same_bits(moved, np.take_along_axis(values, order, axis))
    assert_same_bits(lanesort.merge(a, b, axis, descending), keys)


X = np.zeros((2, 3), "float32")
IDS = np.zeros((2, 3), "int32")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: lanesort.gather(X, X), TypeError, "gather: indices .*float32"),
        (lambda: lanesort.gather(X, IDS[0]), ValueError, r"gather: indices .*\[3\].*\[2, 3\]"),
        (lambda: lanesort.cumsum(X, True), TypeError, "cumsum: axis"),
        (lambda: lanesort.cumsum(X, dtype="int64"), ValueError, "cumsum: .*int64.*float32"),
        (lambda: lanesort.searchsorted(X, IDS), ValueError, "searchsorted: queries .*int32.*float32"),
        (lambda: lanesort.searchsorted(X, X, side="up"), ValueError, "side .*left right"),
        (lambda: lanesort.searchsorted(X, X, lengths=4), ValueError, "searchsorted: lengths is 4"),
        (lambda: lanesort.searchsorted(X, X, lengths=IDS), ValueError, "searchsorted: lengths has shape"),
        (lambda: lanesort.merge(X, IDS), ValueError, "merge: b .*int32.*float32"),
        (lambda: lanesort.merge(X, X.T), ValueError, r"merge: b .*\[3, 2\].*\[2, 3\]"),
        (lambda: lanesort.merge_by_key(X, X, X, IDS), ValueError, "merge_by_key: b_values .*int32.*float32"),
    ],
)
def test_refusals(call: Callable[[], object], error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        call()
