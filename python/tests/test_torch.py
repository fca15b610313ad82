"""PyTorch's tensors, against PyTorch's stable sort on the CPU."""

from collections.abc import Callable
from typing import Any

import lanesort
import pytest

torch = pytest.importorskip("torch")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no GPU")


def normal(*shape: int, seed: int = 1) -> Any:
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def assert_same(actual: tuple[Any, Any], expected: Any, device: str = "cuda") -> None:
    for ours, theirs in zip(actual, expected, strict=True):
        assert ours.device.type == device
        torch.testing.assert_close(ours.cpu(), theirs, rtol=0, atol=0)


@needs_gpu
def test_snippet_of_the_manual() -> None:
    torch.manual_seed(1)
    logits = torch.randn(64, 151936, device="cuda", dtype=torch.bfloat16)
    scores, tokens = lanesort.top_k(logits, 50)
    expected = logits.cpu().sort(descending=True, stable=True)
    assert_same((scores, tokens), [part[:, :50] for part in expected])


@pytest.mark.parametrize("dtype", ["bool", "int64", "float16", "bfloat16", "float32"])
@pytest.mark.parametrize("axis", [0, -1])
def test_strided_tensors(device: str, dtype: str, axis: int) -> None:
    host = (normal(300, 2001) * 100).to(getattr(torch, dtype))
    x = host.to(device)[1:, 1::2].T
    expected = host[1:, 1::2].T.sort(dim=axis, descending=True, stable=True)
    assert_same(lanesort.sort_with_indices(x, axis, descending=True), expected, device)
    assert_same(lanesort.top_k(x, 7, axis), [part.narrow(axis, 0, 7) for part in expected], device)


def test_empty_broadcast_and_trainable_tensors(device: str) -> None:
    assert lanesort.sort(torch.empty(0, 3, device=device)).shape == (0, 3)
    host = normal(5)
    x = host.to(device, copy=True).requires_grad_().expand(3, 5)
    assert_same(lanesort.sort_with_indices(x), host.expand(3, 5).sort(), device)
    torch.testing.assert_close(lanesort.sum(x, None).cpu(), 3 * host.sum())


@needs_gpu
def test_runs_on_the_current_stream() -> None:
    host = normal(1 << 16)
    source, x = host.cuda(), torch.zeros(1 << 16, device="cuda")
    with torch.cuda.stream(torch.cuda.Stream()):
        lanesort.sort_with_indices(x)  # loading a kernel may wait for the device
        torch.cuda._sleep(100_000_000)
        x.copy_(source)
        assert_same(lanesort.sort_with_indices(x), host.sort(stable=True))


@needs_gpu
def test_scratch_is_from_pytorch() -> None:
    x = normal(1 << 22).cuda()
    torch.cuda.reset_peak_memory_stats()
    result = lanesort.sort(x)
    assert torch.cuda.max_memory_allocated() > torch.cuda.memory_allocated() >= x.nbytes + result.nbytes


def test_strides_that_need_scratch_after_those_that_do_not(device: str) -> None:
    dense = torch.randn(16, 1000, device=device)
    for x in [dense, dense, dense.T.contiguous().T, dense]:
        assert torch.equal(lanesort.sort(x), x.sort().values)


@needs_gpu
def test_graph_of_a_call_that_was_warmed_up() -> None:
    x = torch.randn(16, 1000, device="cuda")
    lanesort.sort(x)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=torch.cuda.Stream()):
        result = lanesort.sort(x)
    x.normal_()
    graph.replay()
    assert torch.equal(result, x.sort().values)


@needs_gpu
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


def test_conjugate_and_negative_bits(device: str) -> None:
    keys, imaginary = normal(2, 9)
    values = torch.complex(keys, imaginary).to(device).conj()
    assert values.is_conj() and values.imag.is_neg()
    order, conjugates = keys.argsort(), torch.complex(keys, -imaginary)
    assert_same(lanesort.sort_by_key(keys.to(device), values), (keys[order], conjugates[order]), device)
    assert_same(lanesort.sort_with_indices(values.imag), (-imaginary).sort(), device)
    # One element is dense whatever its stride, so no copy resolves the bit by chance.
    assert lanesort.sort(values.imag[:1]).item() == -imaginary[0].item()


@pytest.mark.filterwarnings("ignore::UserWarning")  # PyTorch calls these kinds prototypes, or deprecated.
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda x: x.to_sparse(), "sparse_coo"),
        (lambda x: x.to_sparse_csr(), "sparse_csr"),
        (lambda x: torch.quantize_per_tensor(x, 0.1, 0, torch.qint8), "quantized"),
        (lambda x: torch.nested.nested_tensor(list(x)), "nested"),
        (lambda x: torch.nested.nested_tensor(list(x), layout=torch.jagged), "NestedTensor"),
        (lambda x: torch.masked.masked_tensor(x, x > 0), "MaskedTensor"),
        (lambda x: x.to("meta"), "on meta"),
    ],
)
def test_tensors_that_are_not_their_bytes_are_refused(make: Callable[[Any], Any], cause: str) -> None:
    x = normal(2, 3)
    special = make(x)
    with pytest.raises(TypeError, match=cause):
        lanesort.sort(special)
    with pytest.raises(TypeError, match=cause):
        lanesort.sort_by_key(x, special)


def test_plain_subclasses(device: str) -> None:
    class Tagged(torch.Tensor):
        pass

    host = normal(9)
    for x in (host.to(device).as_subclass(Tagged), torch.nn.Parameter(host.to(device))):
        assert_same(lanesort.sort_with_indices(x), host.sort(), device)


@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="this PyTorch has no jit.trace")
@pytest.mark.filterwarnings("ignore:.*jit.trace")
def test_tracing_is_refused() -> None:
    with pytest.raises(NotImplementedError, match="jit.trace"):
        torch.jit.trace(lambda x: lanesort.sort(x), normal(4))


def test_compiled_function_follows_its_input(device: str) -> None:
    compiled = torch.compile(lambda x: lanesort.top_k(x * 2, 3), backend="aot_eager", fullgraph=True)
    for seed in (1, 2):
        host = normal(4, 9, seed=seed)
        assert_same(compiled(host.to(device)), (host * 2).topk(3), device)


def test_division_names_its_rounding(device: str) -> None:
    a, b = torch.tensor([[7, -7, 1], [2, 2, 4]], device=device)
    with pytest.raises(TypeError, match="rounding"):
        lanesort.divide(a, b)
    for x, y in ((a, b), (a.float(), b.float())):
        assert torch.equal(lanesort.divide(x, y, rounding="trunc"), x.div(y, rounding_mode="trunc"))


def test_offsets_that_go_down_are_refused_on_the_cpu() -> None:
    with pytest.raises(ValueError, match=r"offsets\[1\] is 4 and offsets\[2\] is 2"):
        lanesort.segmented_sort(normal(6), torch.tensor([0, 4, 2, 6]))


@needs_gpu
def test_offsets_that_go_down_on_the_gpu() -> None:
    host = normal(6)
    result = lanesort.segmented_sort(host.cuda(), torch.tensor([0, 4, 2, 6], device="cuda"))
    assert torch.equal(result.cpu(), torch.cat([part.sort()[0] for part in host.split(4)]))


@pytest.mark.parametrize("name", lanesort.devices())
def test_cpu_tensors_run_on_the_named_device(name: str) -> None:
    host = normal(9)
    assert_same(lanesort.sort_with_indices(host, device=name), host.sort(), "cpu")
    with pytest.raises(ValueError, match="no device"):
        lanesort.sort(host, device=name + "0")


def test_errors(device: str) -> None:
    x = normal(4).to(device)
    with pytest.raises(TypeError, match="another is a ndarray"):
        lanesort.add(x, x.cpu().numpy())
    with pytest.raises(TypeError, match="axis must be an integer, not the bool"):
        lanesort.sort(x, torch.tensor(False))
    with pytest.raises(ValueError, match=r"^sort: .*axis 1"):
        lanesort.sort(x, 1)


@needs_gpu
def test_errors_of_placement() -> None:
    x = normal(4)
    with pytest.raises(TypeError, match="another is on cpu"):
        lanesort.add(x.cuda(), x)
    with pytest.raises(TypeError, match="another is on cuda"):
        lanesort.add(x, x.cuda())
    with pytest.raises(TypeError, match="for NumPy arrays"):
        lanesort.sort(x.cuda(), device="cuda:0")
