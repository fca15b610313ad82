"""JAX's arrays, through XLA's handler for the CPU and its handler for CUDA."""

from collections.abc import Iterator
from typing import Any

import lanesort
import numpy as np
import pytest
from every_call import IDS, USES, X, assert_as_in_numpy, changed, each_use, results_of
from numpy.testing import assert_array_equal

jax = pytest.importorskip("jax")
jnp = jax.numpy


@pytest.fixture(params=["cpu", "cuda"], autouse=True)
def platform(request: pytest.FixtureRequest) -> Iterator[str]:
    try:
        first = jax.devices(request.param)[0]
    except RuntimeError:
        pytest.skip("JAX finds no GPU")
    with jax.default_device(first):
        yield request.param


def test_a_jitted_function_samples_a_token(platform: str) -> None:
    @jax.jit
    def next_token(logits: jax.Array, key: jax.Array) -> jax.Array:
        uniforms = jax.random.uniform(key, logits.shape[:1])
        return lanesort.sample(logits, uniforms, temperature=0.8, top_k=3)

    weights = np.exp(X / 0.8) * (X >= np.sort(X)[:, -3:-2])
    shares = weights.cumsum(1) / weights.sum(1, keepdims=True)
    for key in jax.random.split(jax.random.key(1), 4):
        tokens = next_token(jnp.asarray(X), key)
        assert tokens.dtype == jnp.int32 and tokens.devices() == {jax.devices(platform)[0]}
        assert_array_equal(tokens, (shares <= np.asarray(jax.random.uniform(key, (4, 1)))).sum(1))


@each_use
def test_eager_calls_with_64_bit_types(use: str) -> None:
    with jax.enable_x64(True):
        results = results_of(use, changed(USES[use], jnp.asarray))
    assert all(isinstance(x, jax.Array) for x in results)
    assert_as_in_numpy(use, results)


@each_use
def test_jitted_calls_with_32_bit_types(use: str) -> None:
    def call(zero: Any) -> Any:
        return results_of(use, changed(USES[use], lambda x: jnp.where(zero == 0, x, jnp.zeros_like(x))))

    for actual, expected in zip(jax.jit(call)(0), results_of(use, USES[use]), strict=True):
        narrow = expected.astype("int32") if expected.dtype == "int64" else expected
        assert_array_equal(np.asarray(actual), narrow, strict=True)


def test_other_types() -> None:
    keys, values = jnp.asarray(X, jnp.bfloat16), jnp.asarray(X * 1j)
    order = np.argsort(np.asarray(keys, "float32"), kind="stable")
    for actual, x in zip(lanesort.sort_by_key(keys, values), (keys, values), strict=True):
        assert_array_equal(actual, np.take_along_axis(np.asarray(x), order, 1), strict=True)
    assert_array_equal(jax.jit(lanesort.median)(IDS), np.median(IDS, 1).astype("float32"), strict=True)
    assert_array_equal(jax.jit(lanesort.multiply)(keys, 2.0), keys * 2, strict=True)
    assert lanesort.sort(jnp.zeros((0, 3))).shape == (0, 3)


def test_transforms() -> None:
    assert_array_equal(jax.vmap(lambda row: lanesort.top_k(row, 2)[1])(X), np.argsort(-X)[:, :2])
    by_index = jax.grad(lambda x: jnp.take_along_axis(x, lanesort.arg_top_k(x, 1), 1).sum())
    assert_array_equal(by_index(X), X == X.max(1, keepdims=True))
    with pytest.raises(ValueError, match="cannot be differentiated"):
        jax.grad(lambda x: lanesort.sort(x).sum())(X)


def test_64_bit_operands_of_the_library_survive_nested_transforms() -> None:
    def step(total: Any, row: Any) -> Any:
        return total + lanesort.sum(row), lanesort.uniform(2**40, row)

    scanned = jax.vmap(jax.jit(lambda rows: jax.lax.scan(step, 0, rows)))
    totals, uniforms = scanned(IDS.reshape(2, 2, 6))
    assert_array_equal(totals, IDS.reshape(2, 12).sum(1, "int32"), strict=True)
    assert_array_equal(uniforms.reshape(4, 6), lanesort.uniform(2**40, IDS))


def test_unique_needs_size_only_when_traced() -> None:
    assert_array_equal(lanesort.unique(jnp.asarray(IDS)), np.unique(IDS), strict=True)
    with pytest.raises(TypeError, match="^unique: it needs size"):
        jax.jit(lanesort.unique)(IDS)


def test_refusals() -> None:
    x = jnp.asarray(X)
    with pytest.raises(ValueError, match="^top_k: k is 7"):
        jax.jit(lambda x: lanesort.top_k(x, 7))(x)
    with pytest.raises(jax.errors.JaxRuntimeError, match="group_norm: 4 groups do not divide"):
        lanesort.group_norm(x, 4).block_until_ready()
    with pytest.raises(jax.errors.JaxRuntimeError, match="device"):
        lanesort.sort(x, device="abacus:0").block_until_ready()
    with pytest.raises(TypeError, match="^sort: .*no out"):
        lanesort.sort(x, out=x)
    with pytest.raises(TypeError, match="another is a ndarray"):
        lanesort.add(x, X)
