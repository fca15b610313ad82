"""The scratch that a framework gives to a call, with the default device's memory standing in for its own."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from lanesort import _core
from numpy.testing import assert_array_equal

# A radix sort takes scratch at any length.
SORT = _core.Request("sort x=#0:-1 keys_out=#1:-1 axis=-1 descending=False nans=largest algorithm=radix")


def sort_with_scratch(place: _core.Place, length: int, missing_bytes: int = 0, rounds: int = 1) -> None:
    x = np.random.default_rng(length).integers(0, 256, length, "uint8")
    result = np.zeros_like(x)
    keys, out = _core.upload(place, x, False), _core.upload(place, result, False)

    needed = _core.run(place, _core.View(), SORT, [keys, out])
    _core.download(place, out, result)
    assert needed > 0 and not result.any()

    scratch = _core.allocate_like(place, np.empty(needed - missing_bytes, "uint8"), False)
    for _ in range(rounds):
        assert _core.run(place, scratch, SORT, [keys, out]) == 0
    _core.download(place, out, result)
    assert_array_equal(result, np.sort(x))


def test_a_call_that_needs_no_scratch_runs_at_once() -> None:
    place = _core.open_device(_core.default_device())
    x = np.arange(5, dtype="int32")
    result, source = np.zeros_like(x), _core.upload(place, x, False)
    out = _core.upload(place, result, False)
    add = _core.Request("add a=#0:5 b=#0:5 out=#1:5 tile=False")
    assert _core.run(place, _core.View(), add, [source, out]) == 0
    _core.download(place, out, result)
    assert_array_equal(result, x + x)


def test_a_call_that_is_tried_without_scratch_never_takes_the_pool() -> None:
    place = _core.open_device(_core.default_device())
    x = np.arange(5000).astype("uint8")
    result = np.zeros_like(x)
    keys, out = _core.upload(place, x, False), _core.upload(place, result, False)
    assert _core.try_run(place, SORT, [keys, out]) == _core.run(place, _core.View(), SORT, [keys, out]) > 0
    _core.run(place, None, SORT, [keys, out])
    _core.download(place, out, result)
    assert_array_equal(result, np.sort(x))

    assert (
        _core.try_run(place, _core.Request("add a=#0:5000 b=#0:5000 out=#1:5000 tile=False"), [keys, out])
        == 0
    )
    _core.download(place, out, result)
    assert_array_equal(result, x + x)


def test_scratch_is_taken_back_after_an_error() -> None:
    place = _core.open_device(_core.default_device())
    with pytest.raises(MemoryError, match="bytes of scratch"):
        sort_with_scratch(place, 1000, missing_bytes=1)
    x = np.arange(5000).astype("uint8")
    keys, result = _core.upload(place, x, False), np.empty_like(x)
    _core.run(place, None, SORT, [keys, keys])
    _core.download(place, keys, result)
    assert_array_equal(result, np.sort(x))


def test_threads_on_one_queue_keep_their_own_scratch() -> None:
    """Calls run without the GIL. One that got the scratch of a shorter sort would be refused."""
    place = _core.open_device(_core.default_device())
    with ThreadPoolExecutor(4) as pool:
        sorts = [pool.submit(sort_with_scratch, place, 1000 << i, rounds=300) for i in range(4)]
    assert [each.exception() for each in sorts] == [None] * 4
