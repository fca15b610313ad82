"""Prints the host's time for one small top-k on a CUDA tensor, in lanesort and in PyTorch."""

from collections.abc import Callable
from statistics import median
from time import perf_counter

import lanesort
import torch

CALLS = 100  # few enough that the launch queue never fills, so the host never waits for the device
BATCHES = 21


def microseconds(call: Callable[[torch.Tensor, int], object], x: torch.Tensor, k: int) -> float:
    times = []
    for _ in range(BATCHES):
        torch.cuda.synchronize()
        start = perf_counter()
        for _ in range(CALLS):
            call(x, k)
        times.append(perf_counter() - start)
    return median(times) / CALLS * 1e6


def main() -> None:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}: host microseconds for a call")
    for lanes, length, k in [(4, 32, 4), (16, 256, 8), (1, 151936, 50)]:
        x = torch.randn(lanes, length, device="cuda")
        ours, theirs = microseconds(lanesort.top_k, x, k), microseconds(torch.topk, x, k)
        print(f"[{lanes}, {length}] k={k}: lanesort.top_k {ours:.1f}, torch.topk {theirs:.1f}")


if __name__ == "__main__":
    main()
