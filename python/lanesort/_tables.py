"""Ordering and grouping the rows of a table."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._dispatch import framework_of
from ._frameworks import Array, Output
from ._lengths import lengths_view, number_on
from ._options import IndexType, Nans, integer
from ._per_lane import arrays_among, is_array


def _flag(call: str, name: str, value: Any) -> bool:
    if isinstance(value, int | np.bool_ | np.integer) and value in (0, 1):
        return bool(value)
    raise TypeError(f"{call}: {name} must be True or False, not {value!r}")


def _for_each_column(name: str, option: Any, count: int) -> Sequence[Any]:
    if not isinstance(option, list | tuple):
        return [option] * count
    if len(option) != count:
        raise ValueError(f"order_by: {name} has {len(option)} entries, but there are {count} columns")
    return option


def order_by(
    columns: Sequence[Array] | Array,
    *,
    descending: bool | Sequence[bool] = False,
    nans: Nans | Sequence[Nans] = "largest",
    valid: Array | Sequence[Array | None] | None = None,
    nulls_first: bool | Sequence[bool] = False,
    limit: int | None = None,
    lengths: Array | int | None = None,
    index_dtype: IndexType = "int64",
    device: str | None = None,
) -> Array:
    """The numbers of a table's rows in sorted order. The first column counts most, and ties keep their order.

    Each of the first four options is one value, or a list with an entry for each column. Rows where a
    column's `valid` is False are nulls: they tie, and come last in either direction unless `nulls_first`.
    Only the first `lengths` rows count, and the result has -1 beyond them."""
    table: list[Any] = [columns] if is_array(columns) else list(columns)  # type: ignore[arg-type]
    if not table:
        raise ValueError("order_by: there are no columns")
    inputs, terms = [], []
    for keys, down, nan_order, mask, first in zip(
        table,
        _for_each_column("descending", descending, len(table)),
        _for_each_column("nans", nans, len(table)),
        _for_each_column("valid", valid, len(table)),
        _for_each_column("nulls_first", nulls_first, len(table)),
        strict=True,
    ):
        if not isinstance(nan_order, str):
            raise TypeError(f"order_by: nans must be a string, not {nan_order!r}")
        inputs += [keys] if mask is None else [keys, mask]
        down, first = _flag("order_by", "descending", down), _flag("order_by", "nulls_first", first)
        terms.append((down, nan_order, mask is not None, first))
    on = framework_of([*inputs, *arrays_among(lengths)], device)
    if table[0].ndim != 1:
        raise ValueError(f"order_by: column 0 has shape {list(table[0].shape)}, but must have rank 1")
    (rows,) = table[0].shape
    size = rows if limit is None else max(0, min(integer("order_by", "limit", limit), rows))
    counted = lengths_view("order_by", lengths, on, [rows], [0])
    indices: Array
    (indices,) = on.run(_core.order_by, inputs, [((size,), index_dtype)], terms, counted)
    return indices


def unique(
    x: Array,
    *,
    consecutive: bool = False,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    size: int | None = None,
    lengths: Array | int | None = None,
    device: str | None = None,
) -> Any:
    """What `numpy.unique` returns, or with `consecutive` the same for each run of equal neighbours.

    It waits for the device to learn the results' size, unless `size` gives it. The lists are then cut or
    padded with zeros to that size, and the true count ends the tuple. Only the first `lengths` keys count,
    and the inverse has -1 beyond them."""
    on = framework_of([x, *arrays_among(lengths)], device)
    consecutive = _flag("unique", "consecutive", consecutive)
    wanted = (
        _flag("unique", "return_index", return_index),
        _flag("unique", "return_inverse", return_inverse),
        _flag("unique", "return_counts", return_counts),
    )
    room = math.prod(x.shape) if size is None else integer("unique", "size", size)
    if room < 0:
        raise ValueError(f"unique: size is {room}, but must not be negative")
    counted = lengths_view("unique", lengths, on, x.shape, range(len(x.shape)))
    shapes = [
        shape for shape, is_wanted in zip([(room,), x.shape, (room,)], wanted, strict=True) if is_wanted
    ]
    outputs: list[Output] = [((room,), x.dtype), *((shape, "int64") for shape in shapes), ((), "int64")]
    of_lists = None if size is None else number_on(on, 0)
    of_inverse = number_on(on, -1) if return_inverse and counted is not None else None
    *results, count = on.run(_core.unique, [x], outputs, wanted, consecutive, counted, of_lists, of_inverse)
    if size is not None:
        return (*results, count)

    found = int(count)
    inverse_at = 1 + wanted[0] if return_inverse else None
    results = [each if at == inverse_at else on.shortened(each, found) for at, each in enumerate(results)]
    return tuple(results) if any(wanted) else results[0]
