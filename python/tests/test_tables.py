"""`order_by`, `unique` and `lengths`, against NumPy and DuckDB."""

from typing import Any

import lanesort
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_array_equal
from numpy.typing import NDArray

Array = NDArray[Any]
SHAPES = arrays.array_shapes(min_dims=1, max_dims=3, min_side=0, max_side=6)
SQL_TYPES = {
    "bool": "BOOLEAN",
    "int32": "INTEGER",
    "uint64": "UBIGINT",
    "float32": "FLOAT",
    "float64": "DOUBLE",
}


def assert_same_bits(actual: Array, expected: Array) -> None:
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


@st.composite
def tables(draw: st.DrawFn) -> list[Array]:
    """Each column repeats a few keys, so that later columns matter."""
    rows = draw(st.integers(0, 15))
    pools = st.sampled_from(list(SQL_TYPES)).flatmap(lambda dtype: arrays.arrays(dtype, 3))
    picks = arrays.arrays("int64", rows, elements=st.integers(0, 2), fill=st.nothing())
    return [pool[draw(picks)] for pool in draw(st.lists(pools, min_size=2, max_size=5))]


def test_snippet_of_the_manual() -> None:
    city = np.array([7, 3, 7, 5, 3, 7])
    cities, visits = lanesort.unique(city, return_counts=True)
    busiest = lanesort.order_by([visits, cities], descending=[True, False], limit=2)
    assert cities[busiest].tolist() == [7, 3]


@given(columns=tables())
def test_order_by_is_lexsort(columns: list[Array]) -> None:
    assert_same_bits(lanesort.order_by(columns), np.lexsort(columns[::-1]))


@given(columns=tables(), data=st.data(), limit=st.none() | st.integers(0, 20))
def test_order_by_is_sql(columns: list[Array], data: st.DataObject, limit: int | None) -> None:
    duckdb = pytest.importorskip("duckdb")
    rows, flags = len(columns[0]), st.lists(st.booleans(), min_size=len(columns), max_size=len(columns))
    descending, nulls_first = data.draw(flags), data.draw(flags)
    valid = [data.draw(st.none() | arrays.arrays("bool", rows, fill=st.nothing())) for _ in columns]

    # Keys go as text, since a NaN that is passed as a number may become a null.
    lists, terms = [f"unnest(range({rows})) AS number"], []
    for c, keys in enumerate(columns):
        lists.append(f"unnest(?::VARCHAR[])::{SQL_TYPES[keys.dtype.name]} AS c{c}")
        terms.append(
            f"c{c} {'DESC' if descending[c] else 'ASC'} NULLS {'FIRST' if nulls_first[c] else 'LAST'}"
        )
    texts = [
        [str(key) if mask is None or mask[row] else None for row, key in enumerate(keys.tolist())]
        for keys, mask in zip(columns, valid, strict=True)
    ]
    query = f"SELECT number FROM (SELECT {', '.join(lists)}) ORDER BY {', '.join(terms)}, number LIMIT ?"
    wanted = [number for (number,) in duckdb.execute(query, [*texts, limit]).fetchall()]

    found = lanesort.order_by(
        columns, descending=descending, valid=valid, nulls_first=nulls_first, limit=limit
    )
    assert found.tolist() == wanted


def test_order_by_of_a_long_table_with_a_limit_and_lengths() -> None:
    random = np.random.default_rng(1)
    table = np.stack([random.integers(-5, 5, 70000), random.integers(0, 2**62, 70000)], axis=1).astype(">i8")
    found = lanesort.order_by(list(table.T), limit=50, lengths=np.array(60000, "uint32"), index_dtype="int32")
    assert_same_bits(found, np.lexsort(table[:60000].T[::-1])[:50].astype("int32"))
    assert lanesort.order_by(list(table.T), limit=3, lengths=1).tolist() == [0, -1, -1]


@pytest.mark.parametrize("dtype", ["bool", "float32"])
@given(data=st.data(), wanted=st.tuples(st.booleans(), st.booleans(), st.booleans()))
def test_unique_is_numpys(dtype: str, data: st.DataObject, wanted: tuple[bool, bool, bool]) -> None:
    x = data.draw(arrays.arrays(dtype, SHAPES)).T
    keys, *others = np.unique(x, return_index=True, return_inverse=True, return_counts=True)
    expected = [x.reshape(-1)[others[0]]] + [each for each, kept in zip(others, wanted, strict=True) if kept]
    found = lanesort.unique(x, return_index=wanted[0], return_inverse=wanted[1], return_counts=wanted[2])
    assert_array_equal(expected[0], keys)
    for actual, reference in zip(found if any(wanted) else [found], expected, strict=True):
        assert_same_bits(actual, reference)


@given(
    x=arrays.arrays("float32", st.integers(1, 30), elements=st.sampled_from([1.0, 2.0]), fill=st.nothing())
)
def test_unique_of_runs(x: Array) -> None:
    heads = np.flatnonzero(np.r_[True, x[1:] != x[:-1]])
    keys, first, counts = lanesort.unique(x, consecutive=True, return_index=True, return_counts=True)
    assert_same_bits(keys, x[heads])
    assert_same_bits(first, heads)
    assert_same_bits(counts, np.diff(np.r_[heads, len(x)]))


def test_unique_with_a_size_and_lengths() -> None:
    x = np.array([5, 2, 5, 9, 1], "float32")
    found = lanesort.unique(x, return_inverse=True, return_counts=True, size=4, lengths=4)
    assert [each.tolist() for each in found] == [[2, 5, 9, 0], [1, 0, 1, 2, -1], [1, 2, 1, 0], 3]
    assert [each.tolist() for each in lanesort.unique(x, size=2)] == [[1, 2], 4]


@given(data=st.data())
def test_sorts_with_lengths(data: st.DataObject) -> None:
    x = data.draw(arrays.arrays("float32", SHAPES))
    axis = data.draw(st.integers(0, x.ndim - 1))
    lanes = np.moveaxis(x, axis, -1)
    lengths = data.draw(arrays.arrays("int64", lanes.shape[:-1], elements=st.integers(-1, 7)))
    order = np.broadcast_to(np.arange(x.shape[axis]), lanes.shape).copy()
    for lane in np.ndindex(lengths.shape):
        length = max(lengths[lane], 0)
        order[lane][:length] = np.argsort(lanes[lane][:length], kind="stable")
    order = np.moveaxis(order, -1, axis)
    ids = np.arange(x.size).reshape(x.shape)

    keys, indices = lanesort.sort_with_indices(x, axis, lengths=lengths)
    assert_same_bits(indices, order)
    assert_same_bits(keys, np.take_along_axis(x, order, axis))
    assert_same_bits(lanesort.argsort(x, axis, lengths=np.expand_dims(lengths, axis)), order)
    assert_array_equal(lanesort.sort(x, axis, lengths=lengths), keys)
    assert_same_bits(
        lanesort.sort_by_key(x, ids, axis, lengths=lengths)[1], np.take_along_axis(ids, order, axis)
    )


def test_one_length_for_all_axes() -> None:
    x = np.array([[4, 3, 2], [1, 0, -1]], "float32")
    keys, indices = lanesort.sort_with_indices(x, None, lengths=4)
    assert (keys.tolist(), indices.tolist()) == ([1, 2, 3, 4, 0, -1], [3, 2, 1, 0, 4, 5])


def test_tensors_pass_a_count_from_call_to_call(device: str) -> None:
    torch = pytest.importorskip("torch")
    x = torch.tensor([7.0, 3, 7, 5, 3, 7], device=device, requires_grad=True)
    keys, counts, count = lanesort.unique(x, return_counts=True, size=5)
    assert lanesort.order_by([counts, keys], lengths=count).tolist() == [1, 0, 2, -1, -1]
    assert lanesort.unique(x).tolist() == [3, 5, 7]

    moved, indices = lanesort.sort_with_indices(x, lengths=count)
    assert indices.tolist() == [1, 0, 2, 3, 4, 5]
    (moved * torch.arange(6, device=device)).sum().backward()
    assert x.grad.tolist() == [1, 0, 2, 3, 4, 5]


def test_refusals() -> None:
    x = np.zeros(3, "float32")
    with pytest.raises(ValueError, match=r"order_by: column 1 has shape \[2\], but column 0 has \[3\]"):
        lanesort.order_by([x, x[:2]])
    with pytest.raises(ValueError, match="order_by: descending has 1 entries, but there are 2 columns"):
        lanesort.order_by([x, x], descending=[True])
    with pytest.raises(TypeError, match="order_by: nulls_first must be True or False"):
        lanesort.order_by(x, nulls_first="yes")
    with pytest.raises(ValueError, match="order_by: there are no columns"):
        lanesort.order_by([])
    with pytest.raises(ValueError, match="unique: size is -1"):
        lanesort.unique(x, size=-1)
    with pytest.raises(ValueError, match="sort: lengths is 4, but must be from 0 to 3"):
        lanesort.sort(x, lengths=4)
    with pytest.raises(TypeError, match="argsort: lengths must hold integers"):
        lanesort.argsort(x, lengths=x[:1])
    with pytest.raises(ValueError, match=r"sort: .*axis"):
        lanesort.sort(x, 2, lengths=1)
