"""The scratch that a framework gives to a call, with the default device's memory standing in for its own."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from lanesort import _core
from numpy.testing import assert_array_equal

# A radix sort takes scratch at any length.
OPTIONS = _core.SortOptions(-1, False, "largest", None, "radix", None)


def sort_with_scratch(place: _core.Place, length: int, missing_bytes: int = 0, rounds: int = 1) -> None:
    x = np.random.default_rng(length).integers(0, 256, length, "uint8")
    result = np.zeros_like(x)
    keys, out = _core.upload(place, x), _core.upload(place, result)

    needed = _core.sort(place, _core.View(), keys, out, OPTIONS)
    _core.download(place, out, result)
    assert needed > 0 and not result.any()

    scratch = _core.allocate_like(place, np.empty(needed - missing_bytes, "uint8"))
    for _ in range(rounds):
        assert _core.sort(place, scratch, keys, out, OPTIONS) == 0
    _core.download(place, out, result)
    assert_array_equal(result, np.sort(x))


def test_a_call_that_needs_no_scratch_runs_at_once() -> None:
    place = _core.open_device(_core.default_device())
    x = np.arange(5, dtype="int32")
    result, source = np.zeros_like(x), _core.upload(place, x)
    out = _core.upload(place, result)
    assert _core.add(place, _core.View(), source, source, out, _core.BinaryOptions(False)) == 0
    _core.download(place, out, result)
    assert_array_equal(result, x + x)


def test_scratch_is_taken_back_after_an_error() -> None:
    place = _core.open_device(_core.default_device())
    with pytest.raises(MemoryError, match="bytes of scratch"):
        sort_with_scratch(place, 1000, missing_bytes=1)
    x = np.arange(5000).astype("uint8")
    keys, result = _core.upload(place, x), np.empty_like(x)
    _core.sort(place, None, keys, keys, OPTIONS)
    _core.download(place, keys, result)
    assert_array_equal(result, np.sort(x))


def test_threads_on_one_queue_keep_their_own_scratch() -> None:
    """Calls run without the GIL. One that got the scratch of a shorter sort would be refused."""
    place = _core.open_device(_core.default_device())
    with ThreadPoolExecutor(4) as pool:
        sorts = [pool.submit(sort_with_scratch, place, 1000 << i, rounds=300) for i in range(4)]
    assert [each.exception() for each in sorts] == [None] * 4
