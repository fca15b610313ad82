"""NumPy's datetime64 and timedelta64, which the library sees as int64.

NaT is the least int64. To put it where NaN goes, keys are moved down by one, so it wraps to the greatest.
Among values it changes places with -1, since the library pads with all bits set."""

from typing import Any

import numpy as np

from ._plans import Plan

_NAT = np.iinfo("int64").min


def _holds_keys(plan: Plan, name: str) -> bool:
    return "values" not in name and plan.call not in ("gather", "compact")


def _shift(plan: Plan, name: str) -> int:
    """0 if NaT is to stay the least, as it does where it comes last in descending order."""
    nans = plan.options.get("nans")
    descending = plan.options.get("descending", plan.options.get("largest"))
    if name.startswith("columns"):
        column = int(name.removeprefix("columns"))
        nans, descending = plan.options["nans"][column], plan.options["descending"][column]
    return 0 if nans == "last" and descending else 1


def _translated(plan: Plan, name: str, x: Any, direction: int) -> Any:
    if x.dtype.kind not in "mM":
        return x
    ticks = x.astype("int64")
    if _holds_keys(plan, name):
        ticks += direction * _shift(plan, name)
    else:
        ticks = np.where(ticks == _NAT, -1, np.where(ticks == -1, _NAT, ticks))
    return ticks.view(x.dtype.newbyteorder("="))


def encoded(plan: Plan, inputs: list[Any]) -> list[Any]:
    return [_translated(plan, name, x, -1) for name, x in zip(plan.inputs, inputs, strict=True)]


def decoded(plan: Plan, outputs: list[Any]) -> list[Any]:
    results = [_translated(plan, name, x, 1) for name, x in zip(plan.results, outputs, strict=True)]
    if plan.call == "unique":  # Its padding is no key, so it is 0 and not moved.
        results[0][results[-1] :] = 0
    return results
