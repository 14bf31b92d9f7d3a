"""Runs the digit classifiers on the board: on both paths, and as plain C loops. Fails if a target is missed."""

from __future__ import annotations

import re
import struct
import sys
import tempfile
from pathlib import Path

from firmware import HERE, Outcome, call, find_hlo, read_npz, run_on_board

MOST_INSTRUCTIONS = 1.2  # of the tile path, over the loops'
MOST_CODE, MOST_STACK = 24 * 1024, 2 * 1024  # of the reference path


def floats_in(data: bytes) -> list[float]:
    return [value for (value,) in struct.iter_unpack("<f", data)]


def weights_source(module: Path) -> str:
    """Defines an array for each constant of the module that is not a scalar."""
    arrays: list[str] = []
    for digits, listed in re.findall(r'dense<(?:"0x(\w+)"|(\[[^>]*))>', module.read_text()):
        values = floats_in(bytes.fromhex(digits)) if digits else [float(x) for x in re.findall(r"[-+.\deE]+", listed)]
        arrays.append(f"const float weights{len(arrays)}[] = {{{', '.join(map(repr, values))}}};\n")
    return "".join(arrays)


def agrees(outcome: Outcome, expected: list[bytes]) -> bool:
    pairs = zip(floats_in(outcome.results[0]), floats_in(expected[0]), strict=True)
    return all(abs(got - wanted) < 1e-4 for got, wanted in pairs) and outcome.results[1] == expected[1]


def measure(name: str, work: Path) -> list[str]:
    """Prints the model's figures, and gives what is wrong with them."""
    files = [HERE / f"digits_{name}.mlir", HERE / f"digits_{name}.npz"]
    (work / "weights.c").write_text(weights_source(files[0]))
    call(find_hlo(), "run", *files, "-o", work / "expected.npz")
    expected = read_npz(work / "expected.npz")
    reference = run_on_board(work, [*files, "--strip"])
    tile = run_on_board(work, [*files, "--strip", "--kernels", "tile"])
    # The loops may fuse their multiply-adds, as GCC does by default.
    loops = run_on_board(work, files, [HERE / "loops.c", "weights.c", f"-D{name.upper()}", "-ffp-contract=fast"])
    for path, outcome in (("reference", reference), ("tile", tile)):
        print(
            f"digits_{name}, {path}: {outcome.instructions} instructions, code {outcome.code}, image {outcome.image},"
            f" arena {outcome.arena}, stack {outcome.stack} bytes"
        )
    ratio = tile.instructions / loops.instructions
    print(f"digits_{name}, loops: {loops.instructions} instructions; the tile path takes {ratio:.2f} times as many")
    targets = {
        "the reference's bits differ from the workstation's": reference.results == expected,
        "the tile path or the loops give wrong results": agrees(tile, expected) and agrees(loops, expected),
        "the reference takes too much code or stack": reference.code <= MOST_CODE and reference.stack <= MOST_STACK,
        "the tile path takes too many instructions": ratio <= MOST_INSTRUCTIONS,
    }
    return [f"digits_{name}: {fault}" for fault, is_met in targets.items() if not is_met]


def check_subtraction(work: Path) -> list[str]:
    """libgcc's own routine gets the last bit of this difference wrong."""
    small = float.fromhex("0x1.8cf504p-33")
    (work / "subtract.hlo").write_text(
        "ENTRY e { a = f64[] parameter(0) b = f64[] parameter(1) ROOT c = f64[] subtract(a, b) }"
    )
    is_right = run_on_board(work, [work / "subtract.hlo", 1, repr(small)]).results == [struct.pack("<d", 1 - small)]
    return [] if is_right else ["a difference of doubles is misrounded"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        faults = [fault for model in ("mlp", "cnn") for fault in measure(model, Path(scratch))]
        faults += check_subtraction(Path(scratch))
    sys.exit("\n".join(faults) or None)
