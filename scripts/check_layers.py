"""Checks the rules of docs/architecture.md on what may include what, and on the names in kernels/."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ["base", "order", "thread", "warp", "block"]
HOST_LAYERS = ["layout", "runtime", "order", "elementwise", "reduce", "scan", "sort", "select"]
EVERY_HELPER = ROOT / "tests/every_helper_kernel.cl"

DIRECTIVE = re.compile(r'^#(?:include|pragma instantiate) "([^"]+)"(.*)', re.MULTILINE)
ANY_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"]+)[>"]', re.MULTILINE)
VENDOR_HEADER = re.compile(
    r"(?:CL|OpenCL|boost/compute|cub|thrust|cooperative_groups|crt|nv)[/.]"
    r"|cuda|cu(?:blas|rand|sparse|Complex)|nv(?:rtc|tx|ml)"
    r"|(?:builtin|device|driver|vector)_(?:types|functions|launch_parameters)\.h"
)
DECLARATION = re.compile(
    r"^(?:\w*FUNCTION [^(]*?(\w+)\(|typedef [^{;]*?(\w+);|} (\w+);|#define (\w+))", re.MULTILINE
)


def text_of(path: Path) -> str:
    return re.sub(r"//.*", "", path.read_text()).replace("\\\n", "")


def includes_of(path: Path) -> list[str]:
    return [match[1] for match in DIRECTIVE.finditer(text_of(path))]


def all_includes_of(path: Path) -> list[str]:
    """Those in angle brackets as well as those in quotes."""
    return ANY_INCLUDE.findall(text_of(path))


def parameters_of(path: Path) -> set[str]:
    return set(" ".join(re.findall(r"^#pragma parameters (.*)", text_of(path), re.MULTILINE)).split())


def names_of(path: Path) -> set[str]:
    text = text_of(path)
    names = {"".join(groups) for groups in DECLARATION.findall(text)}
    for members in re.findall(r"^enum \{([^}]*)\}", text, re.MULTILINE):
        names.update(
            re.findall(r"(?:^|,)\s*([A-Z_0-9]+)\s*(?==[^=]|,|$)", re.sub(r"\([^()]*\)", "", members))
        )
    return names


def may_include(layers: list[str], folder: str, included: str) -> bool:
    """A folder that is in no layer is a family. It comes after all layers, and stands alone."""
    return included == folder or included in layers[: layers.index(folder) if folder in layers else None]


def check_kernel_file(path: Path) -> Iterator[str]:
    is_entry = path.name.endswith("_kernel.cl")
    if is_entry != ("FUNCTION void run(" in text_of(path)):
        yield "only a file named *_kernel.cl defines `run`, and each does"
    for match in DIRECTIVE.finditer(text_of(path)):
        included = Path(match[1])
        if included.parts[0] != "kernels" or included.name.endswith("_kernel.cl"):
            yield f"{included} is no helper"
        elif not may_include(LAYERS, path.relative_to(ROOT).parts[1], included.parts[1]):
            yield f"{included} is of a later layer or of another family"
        known = parameters_of(path) | names_of(path) | set(re.findall(r"(\w+) =", match[2]))
        for helper in includes_of(path):
            known |= names_of(ROOT / helper)
        if missing := parameters_of(ROOT / included) - known:
            yield f"{included} needs {', '.join(sorted(missing))}"


def check_host_file(path: Path) -> Iterator[str]:
    folder = path.parent.name
    for included in map(Path, includes_of(path)):
        if included.parts[0] not in ("common", "kernels", "generated"):
            yield f"{included} is of a backend"
        elif included.parts[0] == "common" and len(included.parts) > 2:
            if folder == "common" or not may_include(HOST_LAYERS, folder, included.parts[1]):
                yield f"{included} is of a later layer"


def host_files() -> list[Path]:
    """The library's files that compile as C++. A .cu or .cuh file is device code, and is not among them."""
    folders = ("common", "cuda", "include", "kernels", "opencl")
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*"))
    return sorted(path for path in paths if path.suffix in (".cpp", ".hpp", ".h"))


def reached_from(path: Path) -> set[Path]:
    reached, waiting = {path}, [path]
    while waiting:
        found = {ROOT / included for included in includes_of(waiting.pop())} - reached
        reached |= found
        waiting += found
    return reached


def faults() -> Iterator[tuple[Path, str]]:
    kernel_files = sorted(path for path in (ROOT / "kernels").rglob("*") if path.is_file())
    helpers = [path for path in kernel_files if not path.name.endswith("_kernel.cl")]
    common_files = sorted((ROOT / "common").rglob("*pp"))
    for path in kernel_files:
        yield from ((path, fault) for fault in check_kernel_file(path))
    for path in common_files:
        yield from ((path, fault) for fault in check_host_file(path))
    for path in kernel_files + common_files:
        for included in filter(VENDOR_HEADER.match, all_includes_of(path)):
            yield path, f"{included} is a vendor's header"
    for path in host_files():
        for included in all_includes_of(path):
            if included.endswith(".cl"):
                yield path, f"{included} is device code, which the host cannot include"
    for path in sorted((ROOT / "include").rglob("*.*")):
        yield from ((path, f"{included} is no public header") for included in includes_of(path))

    homes = defaultdict(list)
    for path in helpers:
        for name in names_of(path):
            homes[name].append(path)
    for name, paths in homes.items():
        yield from ((path, f"`{name}` is declared in {paths[0].relative_to(ROOT)} too") for path in paths[1:])

    tested = reached_from(EVERY_HELPER)
    for path in helpers:
        # That file is for both backends, and CUDA does not compile the serial kernels.
        if path.suffix == ".cl" and path.parent.name != "serial" and path not in tested:
            yield path, f"{EVERY_HELPER.relative_to(ROOT)} does not include it"


if __name__ == "__main__":
    found = [f"{path.relative_to(ROOT)}: {fault}" for path, fault in faults()]
    sys.exit("\n".join(found) or None)
