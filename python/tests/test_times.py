"""datetime64 and timedelta64, against the same calls on floats that have NaN for NaT."""

from collections.abc import Callable
from typing import Any

import lanesort
import numpy as np
import pytest
from numpy.testing import assert_array_equal

FLOATS = np.array([3, np.nan, -1, 0, np.nan, 3, -7], "float32")
OFFSETS = np.array([0, 3, 7])


def as_times(x: Any, dtype: str) -> Any:
    return np.where(np.isnan(x), np.iinfo("int64").min, np.nan_to_num(x).astype("int64")).astype(dtype)


def in_order(x: Any, down: bool, nans: Any) -> Any:
    return lanesort.sort(x, descending=down, nans=nans)


CALLS: list[Callable[[Any, bool, Any], Any]] = [
    lambda x, down, nans: lanesort.sort_with_indices(x, -1, down, nans=nans),
    lambda x, down, nans: lanesort.sort_by_key(x, x[::-1], -1, down, nans=nans),
    lambda x, down, nans: lanesort.top_k(x, 6, largest=down, nans=nans),
    lambda x, down, nans: lanesort.top_k_by_key(FLOATS, x, 6, largest=down, nans=nans, lengths=4)[1:],
    lambda x, down, nans: lanesort.kth_value(x, 2, -1, down, nans=nans),
    lambda x, down, nans: [lanesort.segmented_sort(x, OFFSETS, down, nans=nans)],
    lambda x, down, nans: [lanesort.order_by([x, FLOATS], descending=[down, False], nans=nans)],
    lambda x, down, nans: [lanesort.searchsorted(in_order(x, down, nans), x, descending=down, nans=nans)],
    lambda x, down, nans: [lanesort.merge(*[in_order(x, down, nans)] * 2, -1, down, nans=nans)],
    lambda x, down, nans: [lanesort.gather(x, np.array([2, 9, 1]), fill_zeros=down)],
    lambda x, down, nans: lanesort.compact(x, FLOATS != 3, size=6),
    lambda x, down, nans: lanesort.unique(x, return_counts=True, size=6),
]


@pytest.mark.parametrize("dtype", ["datetime64[D]", "timedelta64[ns]"])
@pytest.mark.parametrize("call", CALLS)
def test_nat_goes_where_nan_does(call: Callable[[Any, bool, Any], Any], dtype: str) -> None:
    for down in (False, True):
        for nans in ("largest", "last", "total"):
            pairs = zip(call(as_times(FLOATS, dtype), down, nans), call(FLOATS, down, nans), strict=True)
            for actual, of_floats in pairs:
                expected = as_times(of_floats, dtype) if of_floats.dtype.kind == "f" else of_floats
                assert_array_equal(actual, expected, strict=True)


def test_as_numpy() -> None:
    x = np.array([2**63 - 1, -(2**63), 0, 1 - 2**63]).astype("datetime64[ns]")
    assert_array_equal(lanesort.sort(x.astype(">M8[ns]")), np.sort(x), strict=True)
    days, noon = (
        np.array(["2020-01-01", "2020-01-02", "NaT"], "datetime64[D]"),
        np.datetime64("2020-01-01T12"),
    )
    assert lanesort.searchsorted(days, noon) == np.searchsorted(days, noon)
