"""Derivatives of each call, against those of PyTorch's own operations."""

from collections.abc import Callable
from functools import partial
from typing import Any

import lanesort
import pytest

torch = pytest.importorskip("torch")
forward_ad = torch.autograd.forward_ad
assert_close = partial(torch.testing.assert_close, rtol=1e-4, atol=1e-4)
Function = Callable[[Any, Any], Any]


def normal(device: str, *shape: int, seed: int) -> Any:
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed)).to(device)


def operands(device: str) -> list[Any]:
    """Both are strided. The first has ties, so the order of equal keys shows in its gradient."""
    return [normal(device, 6, 4, seed=1).round().T + 0.25, normal(device, 4, 12, seed=2)[:, ::2]]


def by_key(keys: Any, values: Any, axis: int = -1, descending: bool = False, k: int | None = None) -> Any:
    order = keys.argsort(dim=axis, descending=descending, stable=True)
    return torch.stack(
        [x.gather(axis, order if k is None else order.narrow(axis, 0, k)) for x in (keys, values)]
    )


def offsets(x: Any) -> Any:
    return torch.tensor([2, 9, 9, 20], device=x.device)


def by_segment(keys: Any, values: Any) -> Any:
    both = torch.stack([keys.flatten(), values.flatten()])
    return torch.cat([both[:, :2], by_key(*both[:, 2:9]), by_key(*both[:, 9:20]), both[:, 20:]], 1)


def of_filled_segments(function: Callable[[Any], Any], x: Any) -> Any:
    return torch.stack([function(x.flatten()[2:9]), function(x.flatten()[9:20])])


def odd_rows(x: Any) -> Any:
    return torch.arange(len(x), device=x.device) % 2 == 1


def silu_of_group_norm(x: Any, affine: Any) -> Any:
    y = torch.nn.functional.group_norm(x.reshape(2, 2, 6).mT.contiguous(), 3, affine[0], affine[1], 0.5)
    return torch.nn.functional.silu(y).mT


# Each is lanesort's function of two operands of shape [4, 6], and then PyTorch's.
CASES: dict[str, tuple[Function, Function]] = {
    "sort": (lambda a, b: lanesort.sort(a, 0, True), lambda a, b: by_key(a, b, 0, True)[0]),
    "sort of all": (lambda a, b: lanesort.sort(a, None), lambda a, b: a.flatten().sort(stable=True)[0]),
    "sort of two axes": (
        lambda a, b: lanesort.sort(a.reshape(2, 2, 6), (1, 2)),
        lambda a, b: a.reshape(2, 12).sort(stable=True)[0].view(2, 2, 6),
    ),
    "sort_with_indices": (lambda a, b: lanesort.sort_with_indices(a)[0], lambda a, b: by_key(a, b)[0]),
    "argsort": (lambda a, b: b.gather(1, lanesort.argsort(a)), lambda a, b: by_key(a, b)[1]),
    "order_by": (lambda a, b: b[0][lanesort.order_by([a[0]])], lambda a, b: by_key(a, b)[1, 0]),
    "sort_by_key": (lambda a, b: torch.stack(lanesort.sort_by_key(a, b)), by_key),
    "sort_by_key of integers": (
        lambda a, b: lanesort.sort_by_key(a.int(), b)[1],
        lambda a, b: by_key(a.int(), b)[1],
    ),
    "segmented_sort": (
        lambda a, b: lanesort.segmented_sort(a.flatten(), offsets(a)),
        lambda a, b: by_segment(a, b)[0],
    ),
    "segmented_sort_by_key": (
        lambda a, b: torch.stack(lanesort.segmented_sort_by_key(a.flatten(), b.flatten(), offsets(a))),
        by_segment,
    ),
    "top_k": (lambda a, b: lanesort.top_k(b, 2, 0, index_dtype="int32")[0], lambda a, b: b.topk(2, 0)[0]),
    "arg_top_k": (lambda a, b: a.gather(1, lanesort.arg_top_k(b, 2)), lambda a, b: a.gather(1, b.topk(2)[1])),
    "top_k_by_key": (
        lambda a, b: torch.stack(lanesort.top_k_by_key(a, b, 3, largest=False, sorted=False)),
        partial(by_key, k=3),
    ),
    "top_k over two axes, with a mask": (
        lambda a, b: lanesort.top_k(
            b.reshape(2, 2, 6), 2, (0, 2), valid=torch.arange(6, device=b.device) < 4
        )[0],
        lambda a, b: b.reshape(2, 2, 6)[..., :4].mT.reshape(8, 2).topk(2, 0)[0],
    ),
    "segmented_top_k": (
        lambda a, b: lanesort.segmented_top_k(b.flatten(), offsets(b), 3)[0][::2],
        lambda a, b: of_filled_segments(lambda x: x.topk(3)[0], b),
    ),
    "segmented_reduce": (
        lambda a, b: lanesort.segmented_reduce(b.flatten(), offsets(b))[::2],
        lambda a, b: of_filled_segments(torch.sum, b),
    ),
    "segmented_reduce to means": (
        lambda a, b: lanesort.segmented_reduce(b, torch.tensor([1, 4], device=b.device), "mean"),
        lambda a, b: b[1:].mean(0, keepdim=True),
    ),
    "segmented_reduce to maxima": (
        lambda a, b: lanesort.segmented_reduce(a.flatten(), offsets(a), "max")[::2],
        lambda a, b: of_filled_segments(torch.amax, a),
    ),
    "compact": (lambda a, b: lanesort.compact(b, odd_rows(b)), lambda a, b: b[1::2]),
    "compact to a size": (
        lambda a, b: lanesort.compact(b, odd_rows(b), size=3)[0],
        lambda a, b: torch.cat([b[1::2], b.new_zeros(1, 6)]),
    ),
    "kth_value": (lambda a, b: lanesort.kth_value(a, 3, 0)[0], lambda a, b: by_key(a, b, 0)[0, 2]),
    "kth_value of all": (
        lambda a, b: lanesort.kth_value(b, 7, None)[0],
        lambda a, b: b.flatten().sort()[0][6],
    ),
    "quantile": (
        lambda a, b: lanesort.quantile(b, [0.1, 1, 0.5], 0),
        lambda a, b: b.quantile(b.new_tensor([0.1, 1, 0.5]), 0),
    ),
    "quantile by the nearest rank": (
        lambda a, b: lanesort.quantile(b, 0.55, method="nearest", keepdims=True),
        lambda a, b: b.sort()[0][:, 3:4],
    ),
    "median": (lambda a, b: lanesort.median(a), lambda a, b: by_key(a, b)[0, :, 2:4].mean(1)),
    "median without NaNs": (
        lambda a, b: lanesort.median(b.where(b < 1, torch.nan), None, skip_nans=True),
        lambda a, b: b.where(b < 1, torch.nan).nanquantile(0.5),
    ),
    "add": (lambda a, b: lanesort.add(a, b[0]), lambda a, b: a + b[0]),
    "gather": (
        lambda a, b: lanesort.gather(b, offsets(b)[None] - 7, fill_zeros=True),
        lambda a, b: b[:, 2:3] * b.new_tensor([0, 1, 1, 0]),
    ),
    "cumsum": (lambda a, b: lanesort.cumsum(b, 0), lambda a, b: b.cumsum(0)),
    "exclusive cumsum": (lambda a, b: lanesort.cumsum(b, exclusive=True), lambda a, b: b.cumsum(1) - b),
    "searchsorted": (
        lambda a, b: a * lanesort.searchsorted(b.sort()[0], a),
        lambda a, b: a * (b[:, None] < a[..., None]).sum(2),
    ),
    "merge": (
        lambda a, b: lanesort.merge(by_key(a, b)[0], b.sort()[0]),
        lambda a, b: torch.cat([a, b], 1).sort(stable=True)[0],
    ),
    "merge_by_key": (
        lambda a, b: torch.stack(
            lanesort.merge_by_key(*by_key(a[:1], b[:1], 0), *by_key(a[1:], b[1:], 0), 0)
        ),
        partial(by_key, axis=0),
    ),
    "subtract": (lambda a, b: lanesort.subtract(a[:, :1], b), lambda a, b: a[:, :1] - b),
    "multiply": (lambda a, b: lanesort.multiply(a[0, :3], b, tile=True), lambda a, b: a[0, :3].repeat(2) * b),
    "divide": (lambda a, b: lanesort.divide(b, a), lambda a, b: b / a),
    "divide with rounding": (
        lambda a, b: lanesort.divide(b, a, rounding="trunc"),
        lambda a, b: b.div(a, rounding_mode="trunc"),
    ),
    "sigmoid": (lambda a, b: lanesort.sigmoid(a), lambda a, b: a.sigmoid()),
    "sum": (lambda a, b: lanesort.sum(a, 0), lambda a, b: a.sum(0)),
    "sum of all": (lambda a, b: lanesort.sum(a, None, keepdims=True), lambda a, b: a.sum().view(1, 1)),
    "group_norm": (
        lambda a, b: lanesort.group_norm(b, 2),
        lambda a, b: torch.nn.functional.group_norm(b.contiguous(), 2),
    ),
    "group_norm with all options": (
        lambda a, b: lanesort.group_norm(
            a.reshape(2, 2, 6), 3, b[0], b[1], epsilon=0.5, channel_axis=-1, silu=True
        ),
        silu_of_group_norm,
    ),
}
each_case = pytest.mark.parametrize(("ours", "theirs"), CASES.values(), ids=CASES)


def loss(y: Any) -> Any:
    """Each element has its own weight, so a gradient that reaches the wrong input shows."""
    return (y.square() * normal(y.device, *y.shape, seed=3)).sum()


WITHOUT_DERIVATIVE: dict[str, Callable[[Any], Any]] = {
    "sample": lambda x: lanesort.sample(x, 0.5, logprobs=True)[1],
    "sample_probabilities": lanesort.sample_probabilities,
    "unique": lanesort.unique,
}


def test_every_call_has_a_case() -> None:
    take_no_floats = {"default_device", "devices", "uniform"}
    assert set(lanesort.__all__) - set(CASES) == set(WITHOUT_DERIVATIVE) | take_no_floats


@pytest.mark.parametrize("call", WITHOUT_DERIVATIVE)
def test_backward_raises_without_a_derivative(device: str, call: str) -> None:
    result = WITHOUT_DERIVATIVE[call](operands(device)[1].float().requires_grad_())
    with pytest.raises(NotImplementedError, match="no derivative"):
        result.sum().backward()


@each_case
def test_first_and_second_gradients(device: str, ours: Function, theirs: Function) -> None:
    def derivatives(function: Function) -> Any:
        inputs = [x.requires_grad_() for x in operands(device)]
        y = function(*inputs)
        first = torch.autograd.grad(loss(y), inputs, create_graph=True, materialize_grads=True)
        return y, first, torch.autograd.grad(sum(map(loss, [y, *first])), inputs, materialize_grads=True)

    torch.testing.assert_close(derivatives(ours), derivatives(theirs), rtol=1e-3, atol=1e-3)


@each_case
def test_forward_mode(device: str, ours: Function, theirs: Function) -> None:
    tangents = normal(device, 2, 4, 6, seed=4)
    with forward_ad.dual_level(), torch.no_grad():
        inputs = [forward_ad.make_dual(x, t) for x, t in zip(operands(device), tangents, strict=True)]
        assert_close(forward_ad.unpack_dual(ours(*inputs)), forward_ad.unpack_dual(theirs(*inputs)))


@each_case
def test_torch_func(device: str, ours: Function, theirs: Function) -> None:
    def derivatives(function: Function) -> Any:
        inputs, tangents = tuple(operands(device)), tuple(normal(device, 2, 4, 6, seed=4))
        gradients = torch.func.grad(lambda a, b: loss(function(a, b)), (0, 1))(*inputs)
        return gradients, torch.func.jvp(function, inputs, tangents)

    assert_close(derivatives(ours), derivatives(theirs))


def test_snippet_of_the_manual(device: str) -> None:
    logits = torch.tensor([[0.5, 2.0, 1.0]], device=device, requires_grad=True)
    weights, experts = lanesort.top_k(logits, 2)
    weights.sum().backward()
    assert logits.grad.tolist() == [[0, 1, 1]]
    assert not experts.requires_grad


def test_router_that_works_in_place_under_autocast(device: str) -> None:
    def gradient(top_k: Any) -> Any:
        gate = normal(device, 8, 6, seed=1).requires_grad_()
        with torch.autocast(device, torch.bfloat16):
            logits = normal(device, 4, 8, seed=2) @ gate
            weights, experts = top_k(logits, 2)
        logits.scatter_(1, experts, 0)
        weights *= 2
        return torch.autograd.grad(loss(weights) + loss(logits), gate)

    assert_close(gradient(lanesort.top_k), gradient(torch.topk))


def test_under_torch_compile(device: str) -> None:
    def gradient(top_k: Any, seed: int) -> Any:
        x = normal(device, 4, 6, seed=seed).requires_grad_()
        return torch.autograd.grad(loss(top_k(x)), x)

    compiled = torch.compile(lambda x: lanesort.top_k(x * 2, 3)[0], backend="aot_eager", fullgraph=True)
    for seed in (1, 2):
        assert_close(gradient(compiled, seed), gradient(lambda x: (x * 2).topk(3)[0], seed))


def test_padding_has_no_gradient(device: str) -> None:
    host = [[5.0, 7.0, 9.0], [1.0, 2.0, 3.0]]
    keys, values = (torch.tensor(host, device=device, requires_grad=True) for _ in range(2))
    lengths = torch.tensor([[2], [0]], dtype=torch.int32, device=device)
    results = [
        lanesort.top_k(keys, 3, lengths=lengths)[0],
        *lanesort.top_k_by_key(keys, values, 3, lengths=lengths),
    ]
    torch.autograd.backward(results, [torch.tensor(host, device=device)] * 3)
    assert keys.grad.tolist() == [[14, 10, 0], [0, 0, 0]]
    assert values.grad.tolist() == [[7, 5, 0], [0, 0, 0]]


def test_a_gradient_changes_no_bit_of_a_result(device: str) -> None:
    x = torch.tensor([0.0, -0.0, float("nan"), -1.0], device=device)
    expected = lanesort.sort(x)
    assert torch.equal(lanesort.sort(x.requires_grad_()).view(torch.int32), expected.view(torch.int32))


def test_conjugated_values(device: str) -> None:
    keys, imaginary = operands(device)
    values = torch.complex(keys, imaginary).requires_grad_()
    ours = lanesort.sort_by_key(keys, values.conj())[1]
    theirs = values.conj().gather(1, keys.argsort(stable=True))
    assert_close(*(torch.autograd.grad(loss(y.imag), values) for y in (ours, theirs)))


@pytest.mark.parametrize("shape", [(0, 4), (2, 0), (2, 4, 0)])
def test_empty_operands(device: str, shape: tuple[int, ...]) -> None:
    x = torch.zeros(shape, device=device, requires_grad=True)
    results = [lanesort.sort(x), lanesort.top_k(x, 0)[0], lanesort.add(x, x, tile=True), lanesort.sum(x)]
    for y in [*results, lanesort.group_norm(x, 2)]:
        assert torch.autograd.grad(y.sum(), x)[0].shape == shape


def test_nothing_is_recorded_without_need(device: str) -> None:
    x = normal(device, 5, seed=1)
    assert not lanesort.sort(x).requires_grad
    assert not lanesort.sort_by_key(x, x.clone().requires_grad_())[0].requires_grad
    with torch.no_grad():
        assert not lanesort.sort(x.requires_grad_()).requires_grad


def test_a_call_without_a_rule_raises_when_differentiated(
    device: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("lanesort._gradients.RULES", {})
    x = normal(device, 5, seed=1).requires_grad_()
    keys, indices = lanesort.sort_with_indices(x)
    assert_close((keys, indices), tuple(x.sort()))
    with pytest.raises(NotImplementedError, match="sort_with_indices has no derivative"):
        (keys + x).sum().backward()
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="sort has no derivative"):
        lanesort.sort(forward_ad.make_dual(x.detach(), torch.ones_like(x)))
