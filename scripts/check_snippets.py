"""Fails unless each code block of the README and docs/ is an excerpt of code that the tests run."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).resolve().parent.parent
PAGES = ["README.md", "docs/*.md"]
SOURCES = {
    "cpp": ["examples/*.cpp", "examples/*.cu", "include/lanesort/*.hpp", "include/lanesort/*.cuh"],
    "python": ["python/tests/*.py"],
    "cmake": ["tests/package/CMakeLists.txt"],
}
UNCHECKED = ["sh", "text"]
BLOCK = re.compile(r"^ *```(?P<language>[^\n]*)\n(?P<code>.*?)^ *```$", re.MULTILINE | re.DOTALL)


def files(patterns: list[str]) -> list[Path]:
    return sorted(path for pattern in patterns for path in ROOT.glob(pattern))


def is_excerpt(code: str, source: Path) -> bool:
    """Whether the code is consecutive whole lines of the source, but for an indentation that all share."""
    lines = source.read_text("utf-8").splitlines(keepends=True)
    wanted, count = dedent(code), code.count("\n")
    return any(dedent("".join(lines[start : start + count])) == wanted for start in range(len(lines)))


def findings(page: Path) -> Iterator[str]:
    text = page.read_text("utf-8")
    for block in BLOCK.finditer(text):
        language = block["language"]
        line = text.count("\n", 0, block.start()) + 1
        place = f"{page.relative_to(ROOT)}:{line}"
        if language in SOURCES:
            if not any(is_excerpt(block["code"], source) for source in files(SOURCES[language])):
                yield f"{place}: this block is no excerpt of {', '.join(SOURCES[language])}"
        elif language not in UNCHECKED:
            yield f'{place}: the language "{language}" is none of {", ".join([*SOURCES, *UNCHECKED])}'


if __name__ == "__main__":
    sys.exit("\n".join(finding for page in files(PAGES) for finding in findings(page)) or 0)
