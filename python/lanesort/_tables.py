"""Ordering and grouping the rows of a table."""

import math
from collections.abc import Sequence
from typing import Any

from ._dispatch import call
from ._parameters import Array, IndexType, Keys, Nans, Out
from ._plans import Result, constant, gives
from ._rules import checked_lengths, lane_of, not_negative


def _for_each_column(name: str, option: Any, count: int) -> tuple[Any, ...]:
    if not isinstance(option, tuple):
        return (option,) * count
    if len(option) != count:
        raise ValueError(f"{name} has {len(option)} entries, but there are {count} columns")
    return option


@call(batches=False)
def order_by(
    columns: Sequence[Keys[Array]] | Array,
    *,
    descending: bool | Sequence[bool] = False,
    nans: Nans | Sequence[Nans] = "largest",
    valid: Array | Sequence[Array | None] | None = None,
    nulls_first: bool | Sequence[bool] = False,
    limit: int | None = None,
    lengths: Array | int | None = None,
    index_dtype: IndexType = "int64",
    out: Out[Array] = None,
    device: str | None = None,
) -> Array:
    """The numbers of a table's rows in sorted order. The first column counts most, and ties keep their order.

    Each of the first four options is one value, or a list with an entry for each column. Rows where a
    column's `valid` is False are nulls: they tie, and come last in either direction unless `nulls_first`.
    Only the first `lengths` rows count, and the result has -1 beyond them."""
    table: list[Any] = list(columns) if isinstance(columns, tuple) else [columns]
    if not table:
        raise ValueError("there are no columns")
    if len(table[0].shape) != 1:
        raise ValueError(f"column 0 has shape {list(table[0].shape)}, but must have rank 1")
    (rows,) = table[0].shape
    return gives(
        indices_out=Result((rows if limit is None else max(0, min(limit, rows)),), index_dtype),
        columns=table,
        valid=list(_for_each_column("valid", valid, len(table))),
        descending=_for_each_column("descending", descending, len(table)),
        nans=_for_each_column("nans", nans, len(table)),
        nulls_first=_for_each_column("nulls_first", nulls_first, len(table)),
        lengths=checked_lengths(lengths, table[0], (0,)),
    )


@call(batches=False)
def unique(
    x: Keys[Array],
    *,
    consecutive: bool = False,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    size: int | None = None,
    lengths: Array | int | None = None,
    out: Out[Array] = None,
    device: str | None = None,
) -> Any:
    """What `numpy.unique` returns, or with `consecutive` the same for each run of equal neighbours.

    It waits for the device to learn the results' size, unless `size` gives it. The lists are then cut or
    padded with zeros to that size, and the true count ends the tuple. Only the first `lengths` keys count,
    and the inverse has -1 beyond them."""
    room = (math.prod(x.shape) if size is None else not_negative("size", size),)
    numbers = Result(room, "int64", cut=size is None)
    return gives(
        keys_out=Result(room, x.dtype, cut=size is None),
        first_out=numbers if return_index else None,
        inverse_out=Result(x.shape, "int64") if return_inverse else None,
        counts_out=numbers if return_counts else None,
        count_out=Result((), "int64"),
        lengths=checked_lengths(lengths, x, lane_of(x, None)),
        zero=None if size is None else constant("zero", 0, "int64"),
        minus_one=constant("minus_one", -1, "int64") if return_inverse and lengths is not None else None,
    )
