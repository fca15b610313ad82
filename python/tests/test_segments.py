"""Calls on segments and masks, against NumPy, SciPy and scikit-learn."""

from itertools import pairwise
from typing import Any

import lanesort
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

OFFSETS = np.array([1, 4, 4, 700, 9000])


def random(seed: int = 0) -> np.random.Generator:
    return np.random.default_rng(seed)


def assert_same(actual: Any, expected: Any) -> None:
    assert_array_equal(actual, expected, strict=True)


def test_the_duplicates_of_a_sparse_matrix_add_up_as_in_scipy() -> None:
    sparse = pytest.importorskip("scipy.sparse")
    rows, columns = random(1).zipf(1.5, (2, 20_000)) % 60
    entries = random(2).uniform(1, 2, 20_000).astype("float32")
    expected = sparse.coo_matrix((entries.astype("float64"), (rows, columns)), (60, 60)).tocsr()

    cells, moved = lanesort.sort_by_key(rows * 60 + columns, entries)
    cells, starts = lanesort.unique(cells, consecutive=True, return_index=True)
    sums = lanesort.segmented_reduce(moved, np.append(starts, len(moved)))
    assert_array_equal(np.searchsorted(cells, 60 * np.arange(61)), expected.indptr)
    assert_array_equal(cells % 60, expected.indices)
    assert_allclose(sums, expected.data, rtol=2e-6)


def test_the_nearest_allowed_digits_of_each_class_are_exact() -> None:
    digits = pytest.importorskip("sklearn.datasets").load_digits()
    neighbors = pytest.importorskip("sklearn.neighbors")
    by_class = np.argsort(digits.target, kind="stable")
    images, labels = digits.data[by_class].astype("float32"), digits.target[by_class]
    offsets = np.searchsorted(labels, np.arange(11))
    allowed = random().random(len(images)) < np.where(labels == 3, 0.02, 0.5)
    queries = images[::300]
    differences = lanesort.subtract(queries[:, None], images)
    distances = lanesort.sum(lanesort.multiply(differences, differences))

    exact = neighbors.NearestNeighbors(n_neighbors=10, algorithm="brute", metric="sqeuclidean")
    nearest, found = lanesort.top_k(distances, 10, largest=False, valid=allowed)
    assert_allclose(nearest, exact.fit(images[allowed]).kneighbors(queries)[0], atol=1e-6)
    assert allowed[found].all()

    of_classes, found = lanesort.segmented_top_k(distances[0], offsets, 10, largest=False, valid=allowed)
    assert (found[3] == -1).any()
    for label, (nearest, ids) in enumerate(zip(of_classes, found, strict=True)):
        members = np.flatnonzero(allowed & (labels == label))
        k = min(10, len(members))
        assert_allclose(nearest[:k], exact.fit(images[members]).kneighbors(queries[:1], k)[0][0], atol=1e-6)
        assert_array_equal(ids[:k], members[np.argsort(distances[0, members], kind="stable")[:k]])
        assert (ids[k:] == -1).all()
        assert np.isposinf(nearest[k:]).all()


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", ">i4"])
def test_integers_add_up_as_in_numpy(dtype: str) -> None:
    x = random().integers(-(2**31), 2**31, (9001, 3)).astype(dtype)
    assert_same(lanesort.sum(x, 0), x.sum(0))
    assert_same(
        lanesort.segmented_reduce(x, OFFSETS), np.stack([x[a:b].sum(0) for a, b in pairwise(OFFSETS)])
    )


def test_each_reduction_and_its_empty_segment() -> None:
    x = random().normal(100, 1, (3, 9001)).astype("float32").T
    for op, of_nothing in [("sum", 0), ("mean", np.nan), ("min", np.inf), ("max", -np.inf)]:
        reduce = getattr(np, op)
        expected = [
            reduce(x[a:b].astype("float64"), 0) if a < b else [of_nothing] * 3 for a, b in pairwise(OFFSETS)
        ]
        assert_allclose(lanesort.segmented_reduce(x, OFFSETS.astype("uint32"), op), expected, rtol=2e-6)


def test_top_k_over_several_axes() -> None:
    scores = random().normal(size=(2, 5, 7, 3)).astype("float32")
    cells = np.argsort(-scores.reshape(2, 35, 3), 1, stable=True)[:, :4]
    assert_same(lanesort.arg_top_k(scores, 4, (1, 2)), cells)
    assert_same(lanesort.top_k(scores, 4, None)[0], np.sort(scores, None)[:-5:-1])


def test_compact_is_boolean_indexing() -> None:
    x = random().normal(size=(5000, 3)).astype("float32")
    keep = x[:, 0] > 1
    assert_same(lanesort.compact(x, keep), x[keep])
    assert_same(lanesort.compact(x[:0], keep[:0]), x[:0])
    for size in (0, 10, 6000):
        kept, count = lanesort.compact(x, keep, size=size)
        assert_same(kept, np.pad(x[keep], [(0, size), (0, 0)])[:size])
        assert count == keep.sum()


def test_tensors_stay_on_their_device(device: str) -> None:
    torch = pytest.importorskip("torch")
    x = torch.tensor([3.0, 1, 4, 1, 5], device=device)
    offsets = torch.tensor([0, 2, 5], dtype=torch.int32, device=device)
    for result, expected in [
        (lanesort.segmented_reduce(x, offsets), [4, 10]),
        (lanesort.segmented_top_k(x, offsets, 2, valid=x > 1)[1], [[0, -1], [4, 2]]),
        (lanesort.compact(x, x > 1), [3, 4, 5]),
        (lanesort.compact(x, x > 3, size=3)[0], [4, 5, 0]),
        (lanesort.sum(x > 1), 3),
    ]:
        assert result.device == x.device
        assert result.tolist() == expected


def test_bad_operands_are_named() -> None:
    x, offsets = np.zeros(5, "float32"), np.array([0, 2, 5])
    with pytest.raises(ValueError, match=r"^top_k: valid has shape \[4\].*keys.*\[5\]"):
        lanesort.top_k(x, 1, valid=np.ones(4, bool))
    with pytest.raises(ValueError, match=r"^segmented_top_k: valid has type int64.*keys"):
        lanesort.segmented_top_k(x, offsets, 1, valid=np.ones(5, "int64"))
    with pytest.raises(ValueError, match=r"^segmented_top_k: k is -1"):
        lanesort.segmented_top_k(x, offsets, -1)
    with pytest.raises(ValueError, match=r"^compact: keep has shape \[4\].*x.*\[5\]"):
        lanesort.compact(x, np.ones(4, bool))
    with pytest.raises(ValueError, match=r'^segmented_reduce: op is "product"'):
        lanesort.segmented_reduce(x, offsets, "product")
    with pytest.raises(ValueError, match=r"^segmented_reduce: x has type int64, but a mean"):
        lanesort.segmented_reduce(offsets, offsets, "mean")
    with pytest.raises(ValueError, match=r"^segmented_reduce: offsets must not go down"):
        lanesort.segmented_reduce(x, offsets[::-1])
    with pytest.raises(TypeError, match=r"^segmented_reduce: offsets must hold integers"):
        lanesort.segmented_reduce(x, x)
