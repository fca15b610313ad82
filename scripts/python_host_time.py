"""Prints the host's time for one small top-k on a CUDA tensor, in lanesort and in PyTorch."""

from collections.abc import Callable
from statistics import median
from time import perf_counter

import lanesort
import torch

CALLS = 100  # few enough that the launch queue never fills, so the host never waits for the device
BATCHES = 101


def microseconds(call: Callable[[torch.Tensor, int], object], x: torch.Tensor, k: int) -> float:
    torch.cuda.synchronize()
    start = perf_counter()
    for _ in range(CALLS):
        call(x, k)
    return (perf_counter() - start) / CALLS * 1e6


def main() -> None:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}: host microseconds for a call")
    for lanes, length, k in [(4, 32, 4), (16, 256, 8), (1, 151936, 50)]:
        x = torch.randn(lanes, length, device="cuda")
        # The two take turns, since a host's speed drifts by more than they differ.
        turns = [[microseconds(call, x, k) for call in (lanesort.top_k, torch.topk)] for _ in range(BATCHES)]
        ours, theirs = map(median, zip(*turns, strict=True))
        print(f"[{lanes}, {length}] k={k}: lanesort.top_k {ours:.1f}, torch.topk {theirs:.1f}")


if __name__ == "__main__":
    main()
