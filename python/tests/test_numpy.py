"""NumPy arrays on the default device, against NumPy's own results."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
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


@pytest.mark.parametrize(
    ("dtype", "least", "greatest"),
    [("float32", -np.inf, np.inf), ("int32", -(2**31), 2**31 - 1), ("uint32", 0, 2**32 - 1)],
)
def test_padding_loses(dtype: str, least: float, greatest: float) -> None:
    x, lengths = np.array([5, 7, 9], dtype), np.array([1], "int32")
    assert_array_equal(lanesort.top_k(x, 2, lengths=lengths), [[5, least], [0, -1]])
    nearest = lanesort.top_k_by_key(x, np.array([40, 41, 42]), 2, largest=False, lengths=lengths)
    assert_array_equal(nearest, [[5, greatest], [40, -1]])
    assert lanesort.top_k_by_key(x, np.ones(3, bool), 2, lengths=lengths)[1].tobytes() == bytes([1, 0])


@pytest.mark.parametrize("largest", [False, True])
def test_search_over_ragged_lists(largest: bool) -> None:
    queries, lists, capacity, k = 6, 4, 10, 5
    rng = np.random.default_rng(1)
    # A padding of zeros would beat every one of these.
    scores = rng.uniform(1, 2, (queries, lists, capacity)).astype("float32") * (-1 if largest else 1)
    ids = rng.permutation(scores.size).reshape(scores.shape)
    lengths = rng.integers(0, capacity + 1, (queries, lists, 1), "int32")
    lengths[0], lengths[1] = 0, 1  # These queries have fewer than k candidates in all.

    of_each_list = lanesort.top_k_by_key(scores, ids, k, largest=largest, lengths=lengths)
    best, found = lanesort.top_k_by_key(*(x.reshape(queries, -1) for x in of_each_list), k, largest=largest)

    for query, counts in enumerate(np.arange(capacity) < lengths):
        order = stable_order(scores[query][counts], 0, largest)[:k]
        missing = k - len(order)
        assert best[query].tolist() == [
            *scores[query][counts][order],
            *[-np.inf if largest else np.inf] * missing,
        ]
        assert found[query].tolist() == [*ids[query][counts][order], *[-1] * missing]


def test_all_true_bytes_tie() -> None:
    raw = np.array([0, 1, 2, 255, 3, 0], "uint8")
    assert_array_equal(lanesort.arg_top_k(raw.view(bool), 1), [np.argmax(raw != 0)])
    assert_array_equal(lanesort.argsort(raw.view(bool)), np.argsort(raw != 0, kind="stable"))


@pytest.mark.parametrize("dtype", ["int32", ">i8"])
def test_offsets_that_go_down_are_refused(dtype: str) -> None:
    keys, offsets = normal(6), np.array([0, 4, 2, 6], dtype)
    with pytest.raises(ValueError, match=r"^segmented_sort: .*offsets\[1\] is 4 and offsets\[2\] is 2"):
        lanesort.segmented_sort(keys, offsets)
    with pytest.raises(ValueError, match="^segmented_sort_by_key: offsets must not go down"):
        lanesort.segmented_sort_by_key(keys, keys, offsets)


def test_division_names_its_rounding() -> None:
    a, b = np.array([7, -7, 1], "int32"), np.array([2, 2, 4], "int32")
    for dtype in ("int32", "uint8"):
        with pytest.raises(TypeError, match="^divide: .*rounding"):
            lanesort.divide(a.astype(dtype), b.astype(dtype))
    for dtype in ("int32", "float32"):
        quotient = lanesort.divide(a.astype(dtype), b.astype(dtype), rounding="trunc")
        assert_same_bits(quotient, np.trunc(a / b).astype(dtype))
    wrong: Any = "floor"
    with pytest.raises(ValueError, match='rounding is "floor"'):
        lanesort.divide(a, b, rounding=wrong)


INTEGER_OPTIONS: list[tuple[str, str, Callable[[Array, Any], Any]]] = [
    ("sort", "axis", lambda x, n: lanesort.sort(x, n)),
    ("sort", "axis", lambda x, n: lanesort.sort(x, (0, n))),
    ("sort", "bits", lambda x, n: lanesort.sort(x.view("uint32"), bits=(n, 8))),
    ("argsort", "axis", lambda x, n: lanesort.argsort(x, n)),
    ("sort_with_indices", "axis", lambda x, n: lanesort.sort_with_indices(x, n)),
    ("sort_by_key", "axis", lambda x, n: lanesort.sort_by_key(x, x, n)),
    ("top_k", "k", lambda x, n: lanesort.top_k(x, n)),
    ("top_k", "axis", lambda x, n: lanesort.top_k(x, 2, n)),
    ("arg_top_k", "axis", lambda x, n: lanesort.arg_top_k(x, 2, n)),
    ("top_k_by_key", "k", lambda x, n: lanesort.top_k_by_key(x, x, n)),
    ("sum", "axis", lambda x, n: lanesort.sum(x, n)),
    ("sum", "axis", lambda x, n: lanesort.sum(x, np.array([n]))),
    ("group_norm", "groups", lambda x, n: lanesort.group_norm(x, n)),
    ("group_norm", "channel_axis", lambda x, n: lanesort.group_norm(x, 1, channel_axis=n)),
]


@pytest.mark.parametrize(("call", "option", "use"), INTEGER_OPTIONS)
def test_a_bool_is_no_integer(call: str, option: str, use: Callable[[Array, Any], Any]) -> None:
    x = normal(2, 3)
    for flag in (True, False, np.True_, np.array(True)):
        with pytest.raises(TypeError, match=f"^{call}: .*{option} must be an integer, not the bool"):
            use(x, flag)
    assert_array_equal(use(x, np.int64(1)), use(x, 1))


def test_masks_are_refused() -> None:
    x, masked = normal(3), np.ma.array([4, 9e9, 2], mask=[0, 1, 0])
    with pytest.raises(TypeError, match="fill the mask"):
        lanesort.sort(masked)
    with pytest.raises(TypeError, match="fill the mask"):
        lanesort.sort_by_key(x, masked)
    with pytest.raises(TypeError, match="fill the mask"):
        lanesort.top_k(x, 1, lengths=np.ma.array([2], "int32", mask=[1]))


def test_subclasses(tmp_path: Path) -> None:
    class Metres(np.ndarray):
        def __array_ufunc__(self, *arguments: Any, **keywords: Any) -> Any:
            return NotImplemented

    x = normal(5)
    with pytest.raises(TypeError, match="Metres defines __array_ufunc__"):
        lanesort.add(x, x.view(Metres))
    x.tofile(tmp_path / "keys")
    assert_same_bits(lanesort.sort(np.memmap(tmp_path / "keys", x.dtype, "r")), np.sort(x))


def test_byte_order_and_alignment_change_nothing() -> None:
    keys = normal(9)
    values = (keys + 2j).astype("complex64")
    unaligned = np.frombuffer(b"\0" + keys.tobytes(), keys.dtype, offset=1)
    for x in (keys.astype(">f4"), unaligned):
        assert_same_bits(lanesort.sort_by_key(x, values.astype(">c8"))[1], values[np.argsort(keys)])
        assert_same_bits(lanesort.add(x, keys), keys + keys)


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
        assert lanesort.sum(x, axis).shape == x.sum(axis).shape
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


@pytest.mark.parametrize("name", lanesort.devices())
def test_threads_on_each_device(name: str) -> None:
    rows = list(normal(16, 50))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda row: lanesort.sort(row, device=name), rows))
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
    with pytest.raises(ValueError, match=r"^arg_top_k: k is 1000000000000"):  # before any allocation
        lanesort.arg_top_k(x, 10**12)
    with pytest.raises(ValueError, match=r"^argsort: .*axis 5"):
        lanesort.argsort(np.broadcast_to(x, (10**12, 2, 3)), 5)
    with pytest.raises(ValueError, match=r"^sum: .*twice"):
        lanesort.sum(x, (1, -1))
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
    with pytest.raises(TypeError, match="add: b must be a number or an array"):
        lanesort.add(x, wrong)
    with pytest.raises(TypeError, match="object"):
        lanesort.sort(x.astype(object))
