"""Sorts, selects and combines the arrays of NumPy, PyTorch, CuPy and JAX on the GPU."""

from ._library import default_device, devices  # It comes first, to explain a failure to load.

# isort: split
from ._arithmetic import add, divide, group_norm, multiply, sigmoid, subtract, sum
from ._quantiles import kth_value, median, quantile
from ._sampling import sample, sample_probabilities, uniform
from ._scans import cumsum, gather, merge, merge_by_key, searchsorted
from ._segments import compact, segmented_reduce, segmented_top_k
from ._sorts import argsort, segmented_sort, segmented_sort_by_key, sort, sort_by_key, sort_with_indices
from ._tables import order_by, unique
from ._top_k import arg_top_k, top_k, top_k_by_key

__all__ = [
    "add",
    "arg_top_k",
    "argsort",
    "compact",
    "cumsum",
    "default_device",
    "devices",
    "divide",
    "gather",
    "group_norm",
    "kth_value",
    "median",
    "merge",
    "merge_by_key",
    "multiply",
    "order_by",
    "quantile",
    "sample",
    "sample_probabilities",
    "searchsorted",
    "segmented_reduce",
    "segmented_sort",
    "segmented_sort_by_key",
    "segmented_top_k",
    "sigmoid",
    "sort",
    "sort_by_key",
    "sort_with_indices",
    "subtract",
    "sum",
    "top_k",
    "top_k_by_key",
    "uniform",
    "unique",
]
