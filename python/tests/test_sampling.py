"""Sampling from Python: the forms that operands take, and PyTorch's tensors. The C++ tests cover the rest."""

import lanesort
import numpy as np
import pytest


def normal(*shape, seed=0):
    return (2 * np.random.default_rng(seed).standard_normal(shape)).astype("f4")


def reference_probabilities(logits, temperature, top_k, top_p, min_p):
    """One lane in the standard order, in float64."""
    order = np.argsort(-logits, kind="stable")[: 1 if temperature == 0 else top_k or None]
    weights = np.exp((logits[order].astype("f8") - logits.max()) / (temperature or 1))
    kept = (weights.cumsum() - weights < top_p * weights.sum()) & (weights >= min_p)
    probabilities = np.zeros(len(logits))
    probabilities[order[kept]] = weights[kept] / weights[kept].sum()
    return probabilities


REQUESTS = {
    "temperature": [0, 0.7, 1, 1.3, 1],
    "top_k": [0, 20, 0, 0, 0],
    "top_p": [1, 0.9, 0.8, 1, 1],
    "min_p": [0, 0, 0, 0.05, 0],
}


def test_the_manual() -> None:
    logits = np.log(np.array([[0.1, 0.5, 0.3, 0.1], [0.4, 0.3, 0.2, 0.1]], "f4"))
    probabilities = lanesort.sample_probabilities(logits, top_p=np.array([0.7, 0.3]))
    assert np.allclose(probabilities, [[0, 0.625, 0.375, 0], [1, 0, 0, 0]])
    assert lanesort.sample(logits, 0.9, top_p=0.75).tolist() == [2, 2]

    uniforms = lanesort.uniform(np.array([11, 22]), steps=0)  # a seed for each request
    tokens, logprobs = lanesort.sample(logits, uniforms, top_k=2, logprobs=True)
    assert tokens[0] in (1, 2) and tokens[1] in (0, 1)
    assert np.allclose(np.exp(logprobs), np.exp(logits[[0, 1], tokens]) / [0.8, 0.7])


@pytest.mark.parametrize("dtype", ["f4", "f2", ">f4"])
def test_a_mixed_batch_matches_the_reference(dtype) -> None:
    logits, uniforms = normal(5, 3000).astype(dtype), np.linspace(0.1, 0.9, 5)
    options = {name: np.array(values) for name, values in REQUESTS.items()}
    wanted = np.array(
        [reference_probabilities(*each) for each in zip(logits, *REQUESTS.values(), strict=True)]
    )
    probabilities = lanesort.sample_probabilities(logits, **options)
    assert probabilities.dtype == np.float32
    np.testing.assert_allclose(probabilities, wanted, rtol=1e-4)

    tokens, logprobs = lanesort.sample(logits, uniforms, logprobs=True, index_dtype="int32", **options)
    assert (tokens.dtype, logprobs.dtype) == (np.int32, np.float32)
    assert tokens.tolist() == (wanted.cumsum(1) > uniforms[:, None]).argmax(1).tolist()
    np.testing.assert_allclose(logprobs, np.log(wanted[range(5), tokens]), atol=1e-5)
    _, raw = lanesort.sample(logits, uniforms, logprobs=True, raw_logprobs=True, **options)
    whole = np.logaddexp.reduce(logits.astype("f8"), 1)
    np.testing.assert_allclose(raw, logits[range(5), tokens] - whole, atol=1e-5)


@pytest.mark.parametrize(
    ("order", "kept"), [("standard", 2), ("min_p_first", 1), ("joint", 2), ("temperature_last", 2)]
)
def test_orders_by_name(order, kept) -> None:
    logits = np.log(np.array([0.5, 0.3, 0.1, 0.1], "f4"))
    assert np.count_nonzero(lanesort.sample_probabilities(logits, top_p=0.6, min_p=0.5, order=order)) == kept
    by_mass = lanesort.sample_probabilities(logits, top_k=2, top_p=0.6, order=order)
    assert np.count_nonzero(by_mass) == (2 if order == "joint" else 1)
    by_heat = lanesort.sample_probabilities(logits, temperature=0.5, min_p=0.5, order=order)
    assert np.count_nonzero(by_heat) == (2 if order == "temperature_last" else 1)


@pytest.mark.parametrize(
    ("top_k", "kept"),
    [
        (np.array([[1, 2, 3], [4, 5, 6]], "i4"), [[1, 2, 3], [4, 5, 6]]),
        (np.array([[[1, 2, 3]], [[4, 5, 6]]], "u1"), [[1, 2, 3], [4, 5, 6]]),
        (np.array([3, 2, 1], ">i8")[::-1], [[1, 2, 3], [1, 2, 3]]),
        (np.array([[2], [-1]], "i2"), [[2, 2, 2], [9, 9, 9]]),
        (np.array(4), [[4, 4, 4], [4, 4, 4]]),
        (np.int8(4), [[4, 4, 4], [4, 4, 4]]),
        (10**30, [[9, 9, 9], [9, 9, 9]]),
    ],
)
def test_the_forms_of_a_per_lane_option(top_k, kept) -> None:
    probabilities = lanesort.sample_probabilities(normal(2, 9, 3), 1, top_k=top_k)
    assert np.count_nonzero(probabilities, axis=1).tolist() == kept


def test_the_axis_is_dropped() -> None:
    logits = normal(2, 9, 3)
    for axis in (0, 1, -1):
        assert np.array_equal(lanesort.sample(logits, 0.5, axis, temperature=0), logits.argmax(axis))
    assert lanesort.sample(logits[0, :, 0], np.float32(0.5), top_k=1).shape == ()
    assert lanesort.sample(np.empty((2, 0), "f4"), 0.5).tolist() == [-1, -1]
    assert lanesort.sample(np.empty((0, 2), "f4"), np.empty(0)).shape == (0,)


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"top_p": -0.1}, ValueError, "sample: top_p is -0.1, but must be 0 or more"),
        ({"min_p": float("nan")}, ValueError, "sample: min_p is nan"),
        ({"temperature": float("nan")}, ValueError, "sample: temperature is NaN"),
        ({"top_p": np.ones(9)}, ValueError, r"sample: top_p has shape \[9\].*\[2\] or \[2, 1\]"),
        ({"top_p": np.ones((2, 9))}, ValueError, r"sample: top_p has shape \[2, 9\]"),
        ({"top_k": 2.0}, TypeError, "sample: top_k must be an integer"),
        ({"top_k": np.ones(2)}, TypeError, "sample: top_k must hold integers"),
        ({"top_p": None}, TypeError, "sample: top_p must be a number or an array"),
        ({"min_p": [0, 0]}, TypeError, "sample: min_p must be a number or an array"),
        ({"temperature": np.ones(2, bool)}, TypeError, "sample: temperature must hold real numbers"),
        ({"order": "vllm"}, ValueError, "min_p_first"),
        ({"axis": 2}, ValueError, "sample: axis 2"),
    ],
)
def test_a_bad_option_is_named(options, kind, message) -> None:
    with pytest.raises(kind, match=message):
        lanesort.sample(normal(2, 9), 0.5, **options)


def test_uniform() -> None:
    assert lanesort.uniform(0) == 0x6627E8 / 2**24
    seeds, steps = np.array([[0], [-1], [5]]), np.array([0, 7], "u1")
    grid = lanesort.uniform(seeds, steps)
    assert grid.dtype == np.float32 and len(np.unique(grid)) == 6
    assert grid.tolist() == [[lanesort.uniform(seed, step) for step in (0, 7)] for seed in (0, 2**64 - 1, 5)]
    assert np.array_equal(lanesort.uniform(-1, steps), grid[1])
    assert np.array_equal(lanesort.uniform(seeds.astype("i2"), 7), grid[:, 1:])
    with pytest.raises(TypeError, match="uniform: seeds must hold integers"):
        lanesort.uniform(np.ones(2))
    with pytest.raises(ValueError, match="uniform: steps is .* 64 bits"):
        lanesort.uniform(seeds, 2**64)


def test_tensors_give_the_bits_of_numpy(device: str) -> None:
    torch = pytest.importorskip("torch")
    logits = torch.from_numpy(normal(3000, 5)).to(device, torch.bfloat16).T
    options = {name: torch.tensor(values, device=device) for name, values in REQUESTS.items()}
    options["top_p"] = options["top_p"].double()
    got = lanesort.sample(
        logits, lanesort.uniform(3, torch.arange(5, device=device)), logprobs=True, **options
    )
    wanted = lanesort.sample(
        logits.float().cpu().numpy(),
        lanesort.uniform(3, np.arange(5)),
        logprobs=True,
        **{name: np.array(values) for name, values in REQUESTS.items()},
    )
    assert [part.tolist() for part in got] == [part.tolist() for part in wanted]
    assert got[0].device == logits.device


def test_derivatives_are_refused(device: str) -> None:
    torch = pytest.importorskip("torch")
    logits = torch.tensor([1.0, 3.0, 2.0], device=device, requires_grad=True)
    assert lanesort.sample(logits, 0.5, top_k=1).item() == 1
    with pytest.raises(NotImplementedError, match="sample_probabilities has no derivative"):
        lanesort.sample_probabilities(logits)[0].backward()
    with pytest.raises(NotImplementedError, match="sample_probabilities has no derivative"):
        lanesort.sample_probabilities(logits.detach(), temperature=logits[0])[0].backward()


def test_a_graph_replays_on_new_logits_and_options() -> None:
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch finds no GPU")
    logits, steps = torch.zeros(5, 50_000, device="cuda"), torch.zeros(5, dtype=torch.int64, device="cuda")
    options = {name: torch.tensor(values, device="cuda") for name, values in REQUESTS.items()}
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        tokens = lanesort.sample(logits, lanesort.uniform(3, steps), **options)
    for step in (1, 2, 3):
        host = normal(5, 50_000, seed=step)
        logits.copy_(torch.from_numpy(host))
        steps += 1
        for option in options.values():
            option.copy_(option.roll(1))
        graph.replay()
        rolled = {name: np.roll(values, step) for name, values in REQUESTS.items()}
        assert tokens.tolist() == lanesort.sample(host, lanesort.uniform(3, step), **rolled).tolist()
