"""Times NumPy for lanesort_bench: a JSON line and the inputs' bytes in, microseconds or an empty line out."""

import json
import math
import statistics
import sys
import time
from typing import Any

try:
    import numpy as np
except ImportError as missing:
    sys.exit(f"NumPy is left out: {missing}")


def microseconds(request: dict[str, Any], contents: bytes) -> float:
    names: dict[str, Any] = {"np": np}
    start = 0
    for i, wanted in enumerate(request["inputs"]):
        flat = np.frombuffer(contents, wanted["type"], math.prod(wanted["shape"]), start)
        names[f"x{i}"] = flat.reshape(wanted["shape"]).copy()
        start += flat.nbytes
    code = compile(request["code"], "peer", "exec")
    times: list[float] = []
    while len(times) < request["runs"] and sum(times) <= (request["patience"] or math.inf):
        before = time.perf_counter()
        exec(code, names)
        times.append(time.perf_counter() - before)
    return 1e6 * statistics.median_low(times)


def main() -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            answer = str(microseconds(request, sys.stdin.buffer.read(request["bytes"])))
        except TypeError as refusal:
            print(f"NumPy refused {request['code']}: {refusal}", file=sys.stderr)
            answer = ""
        print(answer, flush=True)


if __name__ == "__main__":
    main()
