"""Draws time per element against lane length, as SVG, from the JSON of `lanesort_bench --sweep`."""

import argparse
import json
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, ScalarFormatter

# The label, colour and line style of each backend and each peer.
SERIES = {
    "cuda": ("lanesort, CUDA", "#0072b2", "-"),
    "opencl": ("lanesort, OpenCL", "#009e73", "-"),
    "torch": ("PyTorch", "#d55e00", "--"),
    "cub": ("CUB", "#cc79a7", "--"),
    "floor": ("floor", "#666666", ":"),
}


def curves_of(records: list[dict[str, Any]]) -> dict[str, dict[int, float]]:
    """Picoseconds per element by lane length, for each series."""
    curves: dict[str, dict[int, float]] = defaultdict(dict)
    for record in records:
        if record["correct"] is False:
            raise ValueError(f"{record['case']} gave a wrong result on {record['device']}")
        backend = record["device"].partition(":")[0]
        length = record["shape"][record["axis"]]
        if length in curves[backend]:
            raise ValueError(f"{backend} has two results for length {length}: give one sweep a backend")
        for name, microseconds in {backend: record["microseconds"], **record["peer_microseconds"]}.items():
            curves[name][length] = 1e6 * microseconds / math.prod(record["shape"])
    return curves


def draw(records: list[dict[str, Any]]) -> Figure:
    if not records:
        raise ValueError("there are no results")
    curves = curves_of(records)
    figure = Figure(figsize=(9, 4.5), layout="constrained")
    axes = figure.subplots()
    for name, (label, colour, style) in SERIES.items():
        if name in curves:
            lengths = sorted(curves[name])
            axes.plot(lengths, [curves[name][n] for n in lengths], style, color=colour, label=label)
    first = records[0]
    axes.set_title(f"{first['operation']}, {first['type']}, on {first['device_name']}")
    axes.set_xlabel("lane length")
    axes.set_ylabel("picoseconds per element (lower is better)")
    axes.set_xscale("log")
    axes.set_yscale("log")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(ScalarFormatter())
    axes.grid(which="both", alpha=0.2)
    axes.legend()
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", help="files written by --json")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the SVG to write")
    arguments = parser.parse_args()
    # Text stays text, and the same results give the same file.
    matplotlib.rc("svg", fonttype="none", hashsalt="lanesort")
    try:
        records = [record for path in arguments.results for record in json.loads(path.read_text())]
        draw(records).savefig(arguments.output, format="svg", metadata={"Date": None})
    except (OSError, ValueError) as failure:
        parser.error(str(failure))
    except KeyError as missing:
        parser.error(f"a result lacks {missing}")


if __name__ == "__main__":
    main()
