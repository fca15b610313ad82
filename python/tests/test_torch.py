"""PyTorch's CUDA tensors, against PyTorch's stable sort on the CPU."""

from typing import Any

import lanesort
import pytest

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no GPU")


def normal(*shape: int, seed: int = 1) -> Any:
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def assert_same(actual: tuple[Any, Any], expected: Any) -> None:
    for ours, theirs in zip(actual, expected, strict=True):
        assert ours.is_cuda
        torch.testing.assert_close(ours.cpu(), theirs, rtol=0, atol=0)


def test_snippet_of_the_manual() -> None:
    torch.manual_seed(1)
    logits = torch.randn(64, 151936, device="cuda", dtype=torch.bfloat16)
    scores, tokens = lanesort.top_k(logits, 50)
    expected = logits.cpu().sort(descending=True, stable=True)
    assert_same((scores, tokens), [part[:, :50] for part in expected])


@pytest.mark.parametrize("dtype", ["bool", "int64", "float16", "bfloat16", "float32"])
@pytest.mark.parametrize("axis", [0, -1])
def test_strided_tensors(dtype: str, axis: int) -> None:
    host = (normal(300, 2001) * 100).to(getattr(torch, dtype))
    x = host.cuda()[1:, 1::2].T
    expected = host[1:, 1::2].T.sort(dim=axis, descending=True, stable=True)
    assert_same(lanesort.sort_with_indices(x, axis, descending=True), expected)
    assert_same(lanesort.top_k(x, 7, axis), [part.narrow(axis, 0, 7) for part in expected])


def test_empty_broadcast_and_trainable_tensors() -> None:
    assert lanesort.sort(torch.empty(0, 3, device="cuda")).shape == (0, 3)
    host = normal(5)
    x = host.cuda().requires_grad_().expand(3, 5)
    assert_same(lanesort.sort_with_indices(x), host.expand(3, 5).sort())
    torch.testing.assert_close(lanesort.sum(x, None).cpu(), 3 * host.sum())


def test_runs_on_the_current_stream() -> None:
    host = normal(1 << 16)
    source, x = host.cuda(), torch.zeros(1 << 16, device="cuda")
    with torch.cuda.stream(torch.cuda.Stream()):
        lanesort.sort_with_indices(x)  # loading a kernel may wait for the device
        torch.cuda._sleep(100_000_000)
        x.copy_(source)
        assert_same(lanesort.sort_with_indices(x), host.sort(stable=True))


def test_scratch_is_from_pytorch() -> None:
    x = normal(1 << 22).cuda()
    torch.cuda.reset_peak_memory_stats()
    result = lanesort.sort(x)
    assert torch.cuda.max_memory_allocated() > torch.cuda.memory_allocated() >= x.nbytes + result.nbytes


def test_graph_replays_on_new_data() -> None:
    x = torch.zeros(2, 200_000, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ordered = lanesort.sort_with_indices(x, descending=True)
        best = lanesort.top_k(x, 50)
    for seed in (1, 2):
        host = normal(*x.shape, seed=seed)
        x.copy_(host)
        graph.replay()
        expected = host.sort(descending=True, stable=True)
        assert_same(ordered, expected)
        assert_same(best, [part[:, :50] for part in expected])


def test_errors() -> None:
    x = normal(4)
    with pytest.raises(TypeError, match="is on cpu"):
        lanesort.sort(x)
    with pytest.raises(TypeError, match="another is not"):
        lanesort.add(x.cuda(), x)
    with pytest.raises(TypeError, match="for NumPy arrays"):
        lanesort.sort(x.cuda(), device="cuda:0")
    with pytest.raises(ValueError, match=r"^sort: .*axis 1"):
        lanesort.sort(x.cuda(), 1)
