"""Top-k: the first k of the stable sort of each lane."""

from . import _core
from ._frameworks import Array, Shaped, framework_of
from ._sorts import IndexType, Nans


def _selected_shape(x: Shaped, k: int, axis: int) -> list[int]:
    if k < 0:
        raise ValueError(f"top_k: k is {k}, which is negative")
    shape = list(x.shape)
    if -len(shape) <= axis < len(shape):  # otherwise the library refuses the axis
        shape[axis] = k
    return shape


def top_k(
    x: Array,
    k: int,
    axis: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    nans: Nans = "largest",
    lengths: Array | None = None,
    index_dtype: IndexType = "int64",
    device: str | None = None,
) -> tuple[Array, Array]:
    """The k best keys of each lane, and where each came from. Ties go to the lower index."""
    on = framework_of(x, device)
    options = _core.TopKOptions(axis, largest, sorted, nans, None if lengths is None else on.view(lengths))
    shape = _selected_shape(x, k, axis)
    keys, indices = on.run(_core.top_k, [x], [(shape, x.dtype), (shape, index_dtype)], options)
    return keys, indices


def arg_top_k(
    x: Array,
    k: int,
    axis: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    nans: Nans = "largest",
    lengths: Array | None = None,
    index_dtype: IndexType = "int64",
    device: str | None = None,
) -> Array:
    """The indices of `top_k` alone."""
    on = framework_of(x, device)
    options = _core.TopKOptions(axis, largest, sorted, nans, None if lengths is None else on.view(lengths))
    shape = _selected_shape(x, k, axis)
    indices: Array
    (indices,) = on.run(_core.arg_top_k, [x], [(shape, index_dtype)], options)
    return indices


def top_k_by_key(
    keys: Array,
    values: Array,
    k: int,
    axis: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    nans: Nans = "largest",
    lengths: Array | None = None,
    device: str | None = None,
) -> tuple[Array, Array]:
    """The k best keys of each lane, and the value of each."""
    on = framework_of(keys, device)
    options = _core.TopKOptions(axis, largest, sorted, nans, None if lengths is None else on.view(lengths))
    shape = _selected_shape(keys, k, axis)
    keys, values = on.run(
        _core.top_k_by_key, [keys, values], [(shape, keys.dtype), (shape, values.dtype)], options
    )
    return keys, values
