"""Times PyTorch for lanesort_bench: a JSON request a line in, microseconds or an empty line out."""

import ctypes
import functools
import json
import statistics
import sys
import time
from typing import Any

try:
    import torch
except ImportError as missing:
    sys.exit(f"PyTorch is left out: {missing}")

# As in rig.cpp and kernels/job.h.
BLOCKS, THREADS, BALLAST_BYTES = 2048, 128, 512 << 20
Numbers = ctypes.c_int64 * 12
Buffers = ctypes.c_void_p * 6


class Rig:
    """One GPU, with the benchmark's own kernels to make inputs and to empty the cache."""

    def __init__(self, library: str, device: int) -> None:
        self.device = torch.device("cuda", device)
        self.stream = torch.cuda.Stream(self.device)
        self.kernels = ctypes.CDLL(library)
        with torch.cuda.stream(self.stream):
            self.totals = torch.empty(BLOCKS * THREADS, dtype=torch.int64, device=self.device)
            self.ballast = torch.ones(BALLAST_BYTES, dtype=torch.uint8, device=self.device)

    def launch(self, stem: str, count: int, numbers: list[int], buffer: torch.Tensor) -> None:
        status = self.kernels.lanesort_bench_launch(
            stem.encode(),
            ctypes.c_void_p(self.stream.cuda_stream),
            BLOCKS,
            THREADS,
            ctypes.c_uint64(count),
            Numbers(*numbers),
            Buffers(buffer.data_ptr()),
            ctypes.c_void_p(self.totals.data_ptr()),
        )
        if status != 0:
            raise RuntimeError(f"{stem} failed with CUDA error {status}")

    def make_input(self, wanted: dict[str, Any]) -> torch.Tensor:
        dtype = getattr(torch, wanted["type"].replace("boolean", "bool"))
        made = torch.empty(wanted["shape"], dtype=dtype, device=self.device)
        self.launch("fill", made.numel(), wanted["recipe"], made)
        return made

    def replay(self, graph: torch.cuda.CUDAGraph) -> float:
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        self.launch("touch", BALLAST_BYTES // 16, [], self.ballast)
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        return 1000 * float(start.elapsed_time(stop))

    def time(self, request: dict[str, Any]) -> float:
        """Replays the code as a graph, so that Python costs it nothing."""
        with torch.cuda.stream(self.stream):
            names: dict[str, Any] = {"torch": torch}
            names.update((f"x{i}", self.make_input(each)) for i, each in enumerate(request["inputs"]))
            exec(request["setup"], names)
            exec(request["code"], names)
            self.stream.synchronize()
            graph = torch.cuda.CUDAGraph()
            graph.capture_begin()
            try:
                exec(request["code"], names)
            finally:
                graph.capture_end()
            self.replay(graph)
            return statistics.median_high(self.replay(graph) for _ in range(request["runs"]))


def main() -> None:
    rig_of = functools.cache(functools.partial(Rig, sys.argv[1]))
    for line in sys.stdin:
        request = json.loads(line)
        try:
            answer = str(rig_of(request["device"]).time(request))
        except RuntimeError as refusal:
            print(f"PyTorch refused {request['code']}: {refusal}", file=sys.stderr)
            answer = ""
        # Freeing memory slows the kernels that run soon after, so it is rare and is waited out.
        device = request["device"]
        if torch.cuda.memory_reserved(device) > torch.cuda.get_device_properties(device).total_memory // 4:
            torch.cuda.empty_cache()
            time.sleep(0.3)
        print(answer, flush=True)


if __name__ == "__main__":
    main()
