"""Element types. They go by NumPy's names, which every framework shares."""

from typing import Any

import numpy as np

SIGNED = frozenset({"int8", "int16", "int32", "int64"})
UNSIGNED = frozenset({"uint8", "uint16", "uint32", "uint64"})
INTEGERS = SIGNED | UNSIGNED
FLOATS = frozenset({"float16", "bfloat16", "float32", "float64"})
ORDERED = INTEGERS | FLOATS | {"bool"}


def type_name(dtype: Any) -> str:
    """The same in every framework and byte order."""
    if isinstance(dtype, type):
        dtype = np.dtype(dtype)
    return str(getattr(dtype, "name", dtype)).removeprefix("torch.")


def is_time(name: str) -> bool:
    return name.startswith(("datetime64", "timedelta64"))


def sum_type(name: str) -> str:
    """As in NumPy, the sum of integers or bools has 64 bits."""
    return name if name in FLOATS else "uint64" if name in UNSIGNED else "int64"
