"""JAX's arrays. Each call is one custom call of XLA, which python/xla.cpp handles."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from . import _core
from ._calls import Arguments, Call
from ._frameworks import Framework
from ._plans import Plan

if not _core.xla_handlers:
    raise ImportError("lanesort was built without JAX; build it with pip, for Python 3.12 or later")
for _platform, _handler in _core.xla_handlers.items():
    jax.ffi.register_ffi_target("lanesort", _handler, platform=_platform)


class Jax(Framework):
    on_host = False  # A traced array cannot be read.

    def __init__(self, device: str | None) -> None:
        self.device = device or ""

    def converted(self, x: Any, dtype: str) -> Any:
        return jnp.asarray(x, dtype)

    def filled(self, number: float, dtype: str) -> Any:
        return jnp.asarray(np.full((), number, dtype))

    def counting(self, count: int, dtype: str) -> Any:
        return jnp.arange(count, dtype=dtype)

    def truncated(self, x: Any) -> Any:
        return jnp.trunc(x)

    def run(self, plan: Plan, inputs: list[Any], out: list[Any] | None) -> list[Any]:
        outputs = [jax.ShapeDtypeStruct(shape, jnp.dtype(dtype)) for shape, dtype in plan.outputs]
        if not any(jnp.issubdtype(output.dtype, jnp.inexact) for output in outputs):
            inputs = jax.lax.stop_gradient(inputs)  # Any other call raises when it is differentiated.
        custom_call = jax.ffi.ffi_call("lanesort", outputs, vmap_method="sequential")
        return list(custom_call(*inputs, request=plan.text, device=self.device))

    def perform(
        self, call: Call, given: Arguments, arrays: list[Any], key: list[Any], out: list[Any] | None
    ) -> list[Any]:
        if out is not None:
            raise TypeError(f"{call.name}: JAX's arrays cannot be changed, so it takes no out")
        if "index_dtype" in call.kinds and not jax.config.read("jax_enable_x64"):
            call.checked("index_dtype", given.get("index_dtype", "int32"))
            given["index_dtype"] = "int32"
        plan = call.plan(given)
        if plan.cuts and any(isinstance(x, jax.core.Tracer) for x in arrays):
            raise TypeError(f"{call.name}: it needs size to be traced, as under jit")

        # The library has 64-bit seeds, sums and counts. They are narrowed unless JAX has such types on.
        narrowed = [jax.dtypes.canonicalize_dtype(jnp.dtype(x.dtype)) for x in plan.results.values()]
        with jax.enable_x64(True):
            results = self.carry_out(plan, arrays, None)
            return [x.astype(dtype) for x, dtype in zip(results, narrowed, strict=False)]


def framework_of(operands: Sequence[Any], device: str | None) -> Framework:
    for x in operands:
        if not isinstance(x, jax.Array):
            raise TypeError(f"the first operand is a JAX array, but another is a {type(x).__name__}")
        if jax.dtypes.issubdtype(x.dtype, jax.dtypes.extended):
            raise TypeError(f"JAX's {x.dtype} is not supported")
    return Jax(device)
