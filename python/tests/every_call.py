"""A use of each call on NumPy arrays. Other tests check what those give against NumPy's own functions, and
the tests that import this check that each other way to make the call gives the same."""

from collections.abc import Callable
from typing import Any

import lanesort
import numpy as np
import pytest
from numpy.testing import assert_array_equal

X, Y = np.random.default_rng(1).standard_normal((2, 4, 6), np.float32)
IDS = np.arange(24, dtype="int32").reshape(4, 6) % 5
OFFSETS = np.array([1, 3, 3, 6], "int32")
LENGTHS = np.array([6, 0, 2, 4], "int32")

# The first word of each name is the call.
USES: dict[str, dict[str, Any]] = {
    "sort": dict(x=X, axis=0, descending=True),
    "sort of all": dict(x=X, axis=None),
    "sort of one element": dict(x=X[0, 0, ...]),
    "argsort": dict(x=X, lengths=LENGTHS),
    "sort_with_indices": dict(x=X, nans="last", lengths=3),
    "sort_by_key": dict(keys=X, values=IDS[0]),
    "segmented_sort": dict(keys=X[0], offsets=OFFSETS),
    "segmented_sort_by_key": dict(keys=X[0], values=Y[0], offsets=OFFSETS),
    "top_k": dict(x=X, k=2, lengths=LENGTHS, valid=Y[0] > -1),
    "top_k of two axes": dict(x=X, k=3, axis=(0, 1)),
    "arg_top_k": dict(x=X, k=2, axis=0),
    "top_k_by_key": dict(keys=X, values=Y, k=2, largest=False),
    "add": dict(a=X, b=Y[0]),
    "subtract": dict(a=1.5, b=X),
    "multiply": dict(a=X, b=Y[0, :3], tile=True),
    "divide": dict(a=X, b=Y, rounding="trunc"),
    "sigmoid": dict(x=X),
    "sum": dict(x=X, axis=0),
    "sum of integers": dict(x=IDS, axis=None, keepdims=True),
    "group_norm": dict(x=X, groups=2, scale=Y[0]),
    "sample": dict(logits=X, uniforms=abs(Y[:, 0]) / 4, top_k=LENGTHS, top_p=0.9, logprobs=True),
    "sample_probabilities": dict(logits=X, temperature=abs(Y[:, :1])),
    "uniform": dict(seeds=2**40, steps=IDS),
    "kth_value": dict(x=X, k=LENGTHS),
    "quantile": dict(x=X, q=[0.1, 0.5, 1], axis=1),
    "median": dict(x=X, axis=0),
    "gather": dict(x=X, indices=IDS[:1]),
    "cumsum": dict(x=X, exclusive=True),
    "searchsorted": dict(sorted=np.sort(X[0]), queries=Y, lengths=5),
    "merge": dict(a=np.sort(X), b=np.sort(Y)),
    "merge_by_key": dict(a=np.sort(X), a_values=IDS, b=np.sort(Y), b_values=IDS[0]),
    "segmented_reduce": dict(x=X.T.copy(), offsets=OFFSETS),
    "segmented_top_k": dict(keys=X[0], offsets=OFFSETS, k=2),
    "compact": dict(x=X, keep=LENGTHS > 0, size=4),
    "order_by": dict(columns=[IDS[0] // 2, X[0]], descending=[False, True], valid=[None, Y[0] > 0], limit=4),
    "unique": dict(x=IDS, return_inverse=True, return_counts=True, size=7),
}
each_use = pytest.mark.parametrize("use", USES)


def changed(value: Any, change: Callable[[Any], Any]) -> Any:
    """The arguments of a use, with each array changed."""
    if isinstance(value, dict):
        return {name: changed(each, change) for name, each in value.items()}
    if isinstance(value, list):
        return [changed(each, change) for each in value]
    return change(value) if hasattr(value, "shape") else value


def results_of(use: str, arguments: dict[str, Any]) -> list[Any]:
    results = getattr(lanesort, use.split()[0])(**arguments)
    return list(results) if isinstance(results, tuple) else [results]


def assert_as_in_numpy(use: str, results: Any) -> None:
    for actual, expected in zip(results, results_of(use, USES[use]), strict=True):
        assert_array_equal(np.asarray(actual), expected, strict=True)
