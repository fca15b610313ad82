"""The calls as operators of PyTorch: under torch.compile, torch.export and torch.vmap."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lanesort
import numpy as np
import pytest
from every_call import USES, assert_as_in_numpy, changed, each_use, results_of
from test_gradients import CASES, Function, assert_close, loss, normal, operands
from test_processes import output_of

torch = pytest.importorskip("torch")

# Without size, the shape of its result depends on the data.
STATIC_CASES = {name: case for name, case in CASES.items() if name != "compact"}
each_static_case = pytest.mark.parametrize(("ours", "theirs"), STATIC_CASES.values(), ids=STATIC_CASES)


@pytest.fixture(autouse=True)
def forget_compiled_functions() -> Iterator[None]:
    yield
    torch.compiler.reset()


def compiled(function: Any, **options: Any) -> Any:
    return torch.compile(function, fullgraph=True, backend="aot_eager", **options)


def tensors_of(use: str, device: str) -> Any:
    return changed(USES[use], lambda x: torch.tensor(x, device=device))


class Operators(torch.utils._python_dispatch.TorchDispatchMode):
    """Notes each use of one of lanesort's operators."""

    def __init__(self) -> None:
        super().__init__()
        self.uses: list[tuple[Any, Any]] = []

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if operator.namespace == "lanesort":
            self.uses.append((operator, args))
        return operator(*args, **(kwargs or {}))


@each_use
def test_opcheck(use: str, device: str) -> None:
    with Operators() as seen:
        results = results_of(use, tensors_of(use, device))
    assert_as_in_numpy(use, [x.cpu() for x in results])
    ((operator, arguments),) = seen.uses
    assert operator.name() == f"lanesort::{use.split()[0]}"
    if not use.startswith("sample"):  # The check runs the backward pass, which sampling refuses.
        arguments = changed(list(arguments), lambda x: x.detach().requires_grad_(x.is_floating_point()))
    torch.library.opcheck(operator, tuple(arguments))


def test_every_call_compiles_into_one_graph(device: str) -> None:
    def all_calls(arguments: Any) -> Any:
        return {use: results_of(use, arguments[use]) for use in USES}

    for use, results in compiled(all_calls)({use: tensors_of(use, device) for use in USES}).items():
        assert_as_in_numpy(use, [x.cpu() for x in results])


def test_compiled_gradients(device: str) -> None:
    def of_each(side: int, inputs: Any) -> Any:
        return [case[side](*pair) for case, pair in zip(STATIC_CASES.values(), inputs, strict=True)]

    def derivatives(function: Any, side: int) -> Any:
        inputs = [[x.requires_grad_() for x in operands(device)] for _ in STATIC_CASES]
        results = function(side, inputs)
        sum(map(loss, results)).backward()
        gradients = [[torch.zeros_like(x) if x.grad is None else x.grad for x in pair] for pair in inputs]
        return dict(zip(STATIC_CASES, zip(results, gradients, strict=True), strict=True))

    assert_close(derivatives(compiled(of_each), 0), derivatives(of_each, 1))


@each_use
def test_vmap(use: str, device: str) -> None:
    """The batch holds a use and the same with other floats. First all arrays have a batch, then one."""

    def call(batch: Any) -> Any:
        return results_of(use, tensors_of(use, device) | batch)

    def other(x: Any) -> Any:
        return x if not x.is_floating_point() else x.abs() / 2 if use.startswith("sample") else x * 2 + 1

    arrays = {name: x for name, x in tensors_of(use, device).items() if torch.is_tensor(x)}
    if use == "order_by":
        arrays = {"columns": tensors_of(use, device)["columns"]}
    for first in (arrays, dict([arrays.copy().popitem()])):
        second = changed(first, other)
        batch = torch.utils._pytree.tree_map(lambda *pair: torch.stack(pair, -1), first, second)
        expected = [torch.stack(pair) for pair in zip(call(first), call(second), strict=True)]
        torch.testing.assert_close(torch.vmap(call, -1)(batch), expected, equal_nan=True)


@each_static_case
def test_gradients_under_vmap(device: str, ours: Function, theirs: Function) -> None:
    a, b = (torch.stack([x, x.flip(0) * 2]) for x in operands(device))
    weights = normal(device, *theirs(a[0], b[0]).shape, seed=3)

    def gradient_of(function: Function) -> Any:
        return torch.func.grad(lambda a, b: (function(a, b).square() * weights).sum(), (0, 1))

    each_sample = zip(*map(gradient_of(theirs), a, b), strict=True)
    expected = [torch.stack(gradients) for gradients in each_sample]
    assert_close(torch.vmap(gradient_of(ours))(a, b), expected)
    total = (torch.vmap(ours)(a.requires_grad_(), b.requires_grad_()).square() * weights).sum()
    assert_close(torch.autograd.grad(total, (a, b), materialize_grads=True), expected)


def test_vmap_of_lanes_is_one_call(device: str) -> None:
    x = normal(device, 3, 5, 6, seed=1)
    with Operators() as seen:
        results = torch.vmap(torch.vmap(lambda row: lanesort.top_k(row, 2)))(x)
    assert_close(results, tuple(x.topk(2)))
    assert len(seen.uses) == 1


def test_dynamic_shapes_and_integers_compile_once(device: str) -> None:
    def ours(x: Any, k: int, seeds: Any, step: int) -> Any:
        return *lanesort.top_k(x, k), lanesort.quantile(x, [0.25]), lanesort.uniform(seeds, step)

    function = compiled(ours, dynamic=True)
    with torch._dynamo.config.patch(error_on_recompile=True):
        for rows, length, k in [(3, 7, 2), (5, 11, 4)]:
            x, seeds = (
                normal(device, rows, length, seed=k).requires_grad_(),
                torch.arange(rows, device=device),
            )
            expected = *x.topk(k), x.quantile(0.25, 1)[None], lanesort.uniform(seeds, 100 + k)
            assert_close(function(x, k, seeds, 100 + k), expected)


def test_a_router_trains_to_the_same_loss(device: str) -> None:
    def losses(top_k: Any) -> list[float]:
        @torch.compile(fullgraph=True)
        def error(tokens: Any, gate: Any, experts: Any) -> Any:
            scores, chosen = top_k(tokens @ gate, 2)
            outputs = torch.einsum("td,tkd->tk", tokens, experts[chosen])
            return ((scores.softmax(-1) * outputs).sum(-1) - tokens[:, 0].abs()).square().mean()

        tokens = normal(device, 64, 4, seed=1)
        weights = [
            normal(device, 4, 6, seed=2).requires_grad_(),
            normal(device, 6, 4, seed=3).requires_grad_(),
        ]
        optimizer, history = torch.optim.SGD(weights, lr=0.3), []
        for _ in range(40):
            optimizer.zero_grad()
            (value := error(tokens, *weights)).backward()
            optimizer.step()
            history.append(value.item())
        return history

    ours, theirs = losses(lanesort.top_k), losses(torch.topk)
    assert ours[-1] < ours[0] / 4
    assert ours == pytest.approx(theirs, rel=1e-5)


def test_snippet_of_the_manual(device: str) -> None:
    def route(logits: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        scores, experts = lanesort.top_k(logits, 2)
        return scores.softmax(-1), experts

    logits = normal(device, 4, 6, seed=1)
    assert_close(compiled(route)(logits), (logits.topk(2)[0].softmax(-1), logits.topk(2)[1]))


def test_a_compiled_call_without_a_derivative_raises_only_on_backward(device: str) -> None:
    logits = normal(device, 4, 6, seed=1).requires_grad_()
    probabilities = compiled(lambda x: lanesort.sample_probabilities(x))(logits)
    assert_close(probabilities, logits.softmax(-1))
    with pytest.raises(NotImplementedError, match="sample_probabilities has no derivative"):
        probabilities.sum().backward()


def test_compiled_out(device: str) -> None:
    x = normal(device, 4, 6, seed=1)
    expected = x.sort()[0]
    assert compiled(lambda x: lanesort.sort(x, out=x))(x) is x
    assert_close(x, expected)


def test_what_cannot_compile_breaks_the_graph(device: str) -> None:
    x = torch.tensor([3.0, 1, 3], device=device)
    with pytest.raises(torch._dynamo.exc.Unsupported, match="only with size"):
        compiled(lambda x: lanesort.unique(x))(x)
    assert torch.compile(lambda x: lanesort.unique(x) + 1, backend="aot_eager")(x).tolist() == [2, 4]
    of_numpy = torch.compile(lambda x: lanesort.sort(x), backend="aot_eager")(np.array([2, 1], "float32"))
    assert isinstance(of_numpy, np.ndarray) and of_numpy.tolist() == [1, 2]
    with pytest.raises(TypeError, match="^unique: it needs size"):
        torch.vmap(lanesort.unique)(x[None])


@pytest.mark.parametrize("strict", [False, True])
def test_export(device: str, strict: bool) -> None:
    class Best(torch.nn.Module):
        def forward(self, x: Any) -> Any:
            return lanesort.top_k(x, 2)

    program = torch.export.export(Best(), (normal(device, 4, 6, seed=1),), strict=strict)
    x = normal(device, 4, 6, seed=2)
    assert_close(program.module()(x), tuple(x.topk(2)))


@pytest.mark.parametrize("modules", ["lanesort, torch", "torch, lanesort"])
def test_the_first_call_may_be_the_compiled_one(tmp_path: Path, modules: str) -> None:
    program = f"""
        import {modules}

        best = torch.compile(lambda x: lanesort.top_k(x, 2)[1], fullgraph=True, backend="aot_eager")
        print(best(torch.tensor([1.0, 3.0, 2.0])).tolist())
    """
    assert output_of(tmp_path, program) == "[1, 2]"


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_group_norm_of_16_bits_with_float32_scale_and_bias(device: str, dtype: str) -> None:
    def derivatives(group_norm: Any) -> Any:
        x = normal(device, 4, 6, 5, seed=1).to(getattr(torch, dtype))
        inputs = [each.requires_grad_() for each in (x, *(normal(device, 6, seed=seed) for seed in (2, 3)))]
        y = group_norm(inputs[0], 2, *inputs[1:])
        return y, torch.autograd.grad((y * normal(device, 4, 6, 5, seed=4)).sum(), inputs)

    expected = derivatives(lambda x, *rest: torch.nn.functional.group_norm(x.float(), *rest).to(x.dtype))
    torch.testing.assert_close(derivatives(lanesort.group_norm), expected)
