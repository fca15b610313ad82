#!/usr/bin/env python3
"""Finds a miscompilation by ptxas in the machine code of the given libraries, objects or cubins.

A warp has one copy of each uniform register. Where its threads have parted, and meet again only at the
WARPSYNC of a barrier, each part runs the instructions just before that. ptxas 13.0 has put an update of a
uniform register there, so that the second part started from the first one's result.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator

INSTRUCTION = re.compile(r"/\*([0-9a-f]{4,})\*/\s+(?:@!?U?P\w+ )?(\S+) ?([^;]*);")
Instruction = tuple[int, str, list[str]]


def kernels(path: str) -> Iterator[tuple[str, list[Instruction]]]:
    listing = subprocess.run(["cuobjdump", "-sass", path], check=True, capture_output=True, text=True).stdout
    for text in listing.split("Function : ")[1:]:
        code = [
            (int(at, 16), opcode, operands.split(",")) for at, opcode, operands in INSTRUCTION.findall(text)
        ]
        yield text.split()[0], code


def uniform_registers(operands: list[str]) -> set[int]:
    return {int(number) for operand in operands for number in re.findall(r"UR(\d+)", operand)}


def suspects(code: list[Instruction]) -> Iterator[int]:
    """The addresses of the WARPSYNCs that follow, since the last meeting of branches, such an update."""
    targets = {int(operands[-1], 16) for _, opcode, operands in code if opcode == "BRA"}
    read_first: set[int] = set()
    written: set[int] = set()
    may_be_parted = False
    for address, opcode, operands in code:
        if address in targets:
            read_first, written, may_be_parted = set(), set(), True
        if opcode.startswith("WARPSYNC") and may_be_parted and read_first & written:
            yield address
        if opcode.startswith(("WARPSYNC", "BSYNC", "BAR", "BRA", "EXIT")):
            may_be_parted = False
        writes = operands[0].strip().startswith("UR")
        read_first |= uniform_registers(operands[writes:]) - written
        for register in uniform_registers(operands[:writes]):
            written |= {register, register + (".64" in opcode or ".WIDE" in opcode)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    checked = 0
    found = []
    for path in parser.parse_args().files:
        for name, code in kernels(path):
            checked += 1
            found += [f"{path}: {name} at {address:#x}" for address in suspects(code)]
    print(*found, f"{len(found)} suspects in {checked} kernels", sep="\n")
    sys.exit(1 if found or checked == 0 else 0)


if __name__ == "__main__":
    main()
