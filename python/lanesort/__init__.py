"""Sorts, selects and combines NumPy, PyTorch and CuPy arrays on the GPU."""

from ._arithmetic import add, divide, group_norm, multiply, sigmoid, subtract, sum
from ._core import default_device, devices
from ._quantiles import kth_value, median, quantile
from ._sorts import argsort, segmented_sort, segmented_sort_by_key, sort, sort_by_key, sort_with_indices
from ._top_k import arg_top_k, top_k, top_k_by_key

__all__ = [
    "add",
    "arg_top_k",
    "argsort",
    "default_device",
    "devices",
    "divide",
    "group_norm",
    "kth_value",
    "median",
    "multiply",
    "quantile",
    "segmented_sort",
    "segmented_sort_by_key",
    "sigmoid",
    "sort",
    "sort_by_key",
    "sort_with_indices",
    "subtract",
    "sum",
    "top_k",
    "top_k_by_key",
]
