"""The option `out`."""

from typing import Any

import lanesort
import numpy as np
import pytest
from every_call import USES, X, assert_as_in_numpy, changed, each_use, results_of
from lanesort import _core, _dispatch
from lanesort._frameworks import OnStream
from lanesort._numpy import NumPy
from numpy.testing import assert_array_equal


def test_every_call_has_a_use() -> None:
    assert set(lanesort.__all__) - set(USES) == {"default_device", "devices"}


def spaced_like(use: str) -> list[Any]:
    """Room for the results, in the second of each pair of elements."""
    return [np.full((*x.shape, 2), 77, x.dtype) for x in results_of(use, USES[use])]


@each_use
def test_strided_arrays(use: str) -> None:
    wholes = spaced_like(use)
    out = [x[..., 1] for x in wholes]
    returned = results_of(use, USES[use] | {"out": out[0] if len(out) == 1 else tuple(out)})
    assert all(x is y for x, y in zip(returned, out, strict=True))
    assert_as_in_numpy(use, out)
    assert all((x[..., 0] == 77).all() for x in wholes)


@each_use
def test_strided_tensors(use: str, device: str) -> None:
    torch = pytest.importorskip("torch")
    out = [torch.tensor(x, device=device)[..., 1] for x in spaced_like(use)]
    results_of(use, changed(USES[use], lambda x: torch.tensor(x, device=device)) | {"out": out})
    assert_as_in_numpy(use, [x.cpu() for x in out])


class Streamed(OnStream, NumPy):
    """Makes calls as for a GPU's arrays. The default device has a twin of each array, for the library."""

    empty = NumPy.empty

    def __init__(self) -> None:
        NumPy.__init__(self, None)
        self.twins: list[tuple[Any, _core.View]] = []

    def view(self, x: Any) -> _core.View:
        return _core.upload(self.place, self.export(x), False)

    def borrow(self, x: Any) -> _core.View:
        self.twins.append((x, self.view(x)))
        return self.twins[-1][1]

    def run(self, plan: Any, inputs: list[Any], out: list[Any] | None) -> list[Any]:
        results = super().run(plan, inputs, out)
        for x, twin in self.twins:
            _core.download(self.place, twin, x)
        return results


@each_use
def test_the_path_of_a_gpu_with_scratch_from_the_framework(use: str) -> None:
    call = _dispatch.CALLS[use.split()[0]]
    for out in (None, [np.full_like(x, 77) for x in results_of(use, USES[use])]):
        results = _dispatch.perform(call, dict(USES[use]), out, lambda arrays, device: Streamed())
        assert_as_in_numpy(use, results if out is None else out)


class Aliasing(Streamed):
    """An array has one twin, however many operands it is."""

    def view(self, x: Any) -> _core.View:
        return next((twin for known, twin in self.twins if known is x), None) or self.borrow(x)

    def borrow(self, x: Any) -> _core.View:
        if not any(known is x for known, _ in self.twins):
            self.twins.append((x, Streamed.view(self, x)))
        return self.view(x)


def test_the_path_of_a_gpu_pads_without_destroying_the_input() -> None:
    x, count = np.array([3, 1, 3, 2]), np.array(0)
    _dispatch.perform(_dispatch.CALLS["unique"], dict(x=x, size=4), [x, count], lambda *_: Aliasing())
    assert (x.tolist(), count) == ([1, 2, 3, 0], 3)


def test_quantiles_of_rank_2_into_axes_that_cannot_merge(device: str) -> None:
    torch = pytest.importorskip("torch")
    q, out = [[0.1, 0.2], [0.3, 0.4]], torch.empty(4, 2, 2, device=device).permute(2, 1, 0)
    lanesort.quantile(torch.tensor(X, device=device), q, method="lower", out=out)
    assert_array_equal(out.cpu(), np.quantile(X, q, axis=-1, method="lower"))


def test_snippet_of_the_manual() -> None:
    x = np.array([[3, 1, 2], [5, 5, 0]], "float32")
    lanesort.sort(x, out=x)
    lanesort.subtract(x, x.max(), out=x)
    assert x.tolist() == [[-4, -3, -2], [-5, 0, 0]]


def test_refusals_leave_out_as_it_was() -> None:
    out, indices = np.zeros((4, 2), "float32"), np.zeros((4, 2), "int32")
    with pytest.raises(
        ValueError, match=r"^top_k: out\[1\] has .*int32, but the result has \[4, 2\] and int64"
    ):
        lanesort.top_k(X, 2, out=(out, indices))
    with pytest.raises(ValueError, match=r"^sort: out has shape \[4, 2\].* \[4, 6\]"):
        lanesort.sort(X, out=out)
    with pytest.raises(TypeError, match="^top_k: out has 1 arrays, but there are 2 results"):
        lanesort.top_k(X, 2, out=out)
    with pytest.raises(TypeError, match="^unique: out needs size"):
        lanesort.unique(X, out=out)
    with pytest.raises(TypeError, match="^sort: out must be an array"):
        lanesort.sort(X[0], out=[0.0] * 6)
    with pytest.raises(ValueError, match=r"^top_k: out\[1\] is read-only"):
        lanesort.top_k(X, 2, out=(out, np.broadcast_to(0, (4, 2))))
    assert not out.any()


def test_autograd_knows_of_out(device: str) -> None:
    torch = pytest.importorskip("torch")
    x, weight = torch.tensor(X, device=device), torch.ones(6, device=device, requires_grad=True)
    with pytest.raises(RuntimeError, match="^sort: out= records no gradient"):
        lanesort.sort(x * weight, out=x)
    product = (x * weight).sum()
    lanesort.sort(x, out=x)
    assert_array_equal(x.cpu(), np.sort(X))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()
