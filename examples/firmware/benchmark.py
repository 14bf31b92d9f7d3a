"""Measures firmware on the emulated boards, and fails if a result is wrong or a target is missed.

    python3 benchmark.py [digits] [networks] [cores]

digits compares both paths with plain C loops, networks compares the tile path with CMSIS-NN, and cores runs it on the
other cores and with Clang.
"""

from __future__ import annotations

import os
import re
import statistics
import struct
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import networks
from cores import Board
from firmware import DEFAULT_BOARD, HERE, Outcome, call, find_hlo, read_npz, run_on_board

KB = 1024
MOST_STACK = 2 * KB
MOST_REFERENCE_CODE, MOST_TILE_CODE = 24 * KB, 32 * KB
MOST_OVER_LOOPS = 1.2
MOST_OVER_CMSIS, MOST_OVER_CMSIS_IN_THE_MEAN = 1.25, 1.0
# Each quantized op is within a step of the reference, and a network's differences add up to no more than this.
MOST_STEPS_APART = 4

# CMSIS-NN 7.0.0 on the same board, compiler and counter: instructions, and bytes of activations and scratch.
CMSIS = {
    "ds_cnn": (7_692_040, 16_256),
    "mobilenet": (24_093_200, 56_320),
    "resnet8": (29_848_680, 51_456),
    "autoencoder": (593_120, 256),
    "odd_channels": (4_369_240, 7_667),
    "one_dimension": (1_485_080, 4_608),
}
MLPERF_TINY = ("ds_cnn", "mobilenet", "resnet8", "autoencoder")
MOST_F32_INSTRUCTIONS = {
    "ds_cnn": 10_000_000,
    "mobilenet": 30_000_000,
    "resnet8": 32_000_000,
    "autoencoder": 750_000,
    "odd_channels": 4_700_000,
    "one_dimension": 1_800_000,
}
OTHER_BOARDS = [Board("cortex-m4", "clang"), Board("cortex-m0plus"), Board("rv32")]


@dataclass
class Report:
    subject: str
    figures: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    over_cmsis: float | None = None

    def require(self, is_met: bool, fault: str) -> None:
        if not is_met:
            self.faults.append(f"{self.subject}: {fault}")


def figures_of(outcome: Outcome) -> str:
    sizes = ", ".join(f"{name} {getattr(outcome, name)}" for name in ("code", "image", "arena", "stack"))
    return f"{outcome.instructions} instructions; {sizes} bytes"


def floats_in(data: bytes) -> list[float]:
    return [value for (value,) in struct.iter_unpack("<f", data)]


def weights_source(module: Path) -> str:
    """Defines an array for each constant of the module that is not a scalar."""
    arrays: list[str] = []
    for digits, listed in re.findall(r'dense<(?:"0x(\w+)"|(\[[^>]*))>', module.read_text()):
        values = floats_in(bytes.fromhex(digits)) if digits else [float(x) for x in re.findall(r"[-+.\deE]+", listed)]
        arrays.append(f"const float weights{len(arrays)}[] = {{{', '.join(map(repr, values))}}};\n")
    return "".join(arrays)


def are_close(got: bytes, expected: bytes) -> bool:
    return all(abs(a - b) < 1e-4 for a, b in zip(floats_in(got), floats_in(expected), strict=True))


def on_workstation(work: Path, *words: object) -> list[bytes]:
    call(find_hlo(), "run", *words, "-o", work / "expected.npz")
    return read_npz(work / "expected.npz")


def measure_digits(name: str, work: Path) -> Report:
    files = [HERE / f"digits_{name}.mlir", HERE / f"digits_{name}.npz"]
    (work / "weights.c").write_text(weights_source(files[0]))
    expected = on_workstation(work, *files)
    reference = run_on_board(work, [*files, "--strip"])
    tile = run_on_board(work, [*files, "--strip", "--kernels", "tile"])
    # The loops may fuse their multiply-adds, as GCC does by default.
    loops = run_on_board(work, files, loops=[HERE / "loops.c", "weights.c", f"-D{name.upper()}", "-ffp-contract=fast"])
    ratio = tile.instructions / loops.instructions

    report = Report(f"digits_{name}", [f"reference: {figures_of(reference)}", f"tile: {figures_of(tile)}"])
    report.figures.append(f"loops: {loops.instructions} instructions; the tile path takes {ratio:.2f} times as many")
    report.require(reference.results == expected, "the reference's bits differ from the workstation's")
    for scores, labels in (tile.results, loops.results):
        report.require(are_close(scores, expected[0]) and labels == expected[1], "the tile path or the loops are wrong")
    report.require(reference.code <= MOST_REFERENCE_CODE, "the reference takes too much code")
    report.require(reference.stack <= MOST_STACK, "the reference takes too much stack")
    report.require(ratio <= MOST_OVER_LOOPS, "the tile path takes too many instructions")
    return report


def is_right(form: str, got: bytes, expected: bytes) -> bool:
    if form == "f32":
        return are_close(got, expected)
    pairs = zip(struct.iter_unpack("b", got), struct.iter_unpack("b", expected), strict=True)
    return all(abs(a - b) <= (0 if form == "int8" else MOST_STEPS_APART) for (a,), (b,) in pairs)


def measure_network(name: str, form: str, board: Board, work: Path) -> Report:
    module, parameter_bytes = networks.generate(name, form)
    (work / "network.mlir").write_text(module)
    words = [work / "network.mlir", "--random", 1]
    outcome = run_on_board(work, [*words, "--strip", "--kernels", "tile"], board)

    report = Report(f"{name} in {form}, on {board}", [figures_of(outcome)])
    report.require(is_right(form, outcome.results[0], on_workstation(work, *words)[0]), "the results are wrong")
    if board.core_name == DEFAULT_BOARD.core_name:
        report.require(outcome.code <= MOST_TILE_CODE and outcome.stack <= MOST_STACK, "too much code or stack")
    if board != DEFAULT_BOARD:
        return report
    if form == "f32":
        report.require(outcome.instructions <= MOST_F32_INSTRUCTIONS[name], "too many instructions")
    else:
        instructions, working_memory = CMSIS[name]
        report.over_cmsis = outcome.instructions / instructions
        report.figures[0] += f"; {report.over_cmsis:.2f} times CMSIS-NN's instructions"
        report.require(report.over_cmsis <= MOST_OVER_CMSIS, "too many instructions")
        report.require(outcome.arena <= 1.1 * working_memory + 2 * KB, "the arena is too large")
        # The other networks have so few weights for each layer that its records outweigh the allowance.
        if name in MLPERF_TINY:
            report.require(outcome.image <= 1.15 * parameter_bytes + 4 * KB, "the image is too large")
    return report


def check_subtraction(board: Board, kernels: str, work: Path) -> Report:
    """libgcc's own routine for Arm gets the last bit of this difference wrong."""
    small = float.fromhex("0x1.8cf504p-33")
    (work / "subtract.hlo").write_text(
        "ENTRY e { a = f64[2] parameter(0) b = f64[2] parameter(1) ROOT c = f64[2] subtract(a, b) }"
    )
    outcome = run_on_board(work, [work / "subtract.hlo", "[1,1]", f"[{small!r},0]", "--kernels", kernels], board)
    report = Report(f"doubles on {board}")
    report.require(outcome.results == [struct.pack("<2d", 1 - small, 1)], "a difference is misrounded")
    return report


Job = Callable[[Path], Report]


def jobs_of(group: str) -> list[Job]:
    if group == "digits":
        checks: list[Job] = [partial(check_subtraction, DEFAULT_BOARD, "reference")]
        return checks + [partial(measure_digits, name) for name in ("mlp", "cnn")]
    if group == "networks":
        return [
            partial(measure_network, name, form, DEFAULT_BOARD) for name in networks.NETWORKS for form in networks.FORMS
        ]
    if group != "cores":
        sys.exit(__doc__)
    # The first job for a board compiles its runtime, so those come first and run side by side.
    checks = [partial(check_subtraction, board, "tile") for board in OTHER_BOARDS]
    cases = [("odd_channels", "f32"), ("odd_channels", "zeros"), ("one_dimension", "int8")]
    return checks + [partial(measure_network, *case, board) for board in OTHER_BOARDS for case in cases]


def in_scratch(job: Job) -> Report:
    with tempfile.TemporaryDirectory() as scratch:
        return job(Path(scratch))


def main() -> str | None:
    jobs = [job for group in sys.argv[1:] or ("cores", "digits", "networks") for job in jobs_of(group)]
    faults, ratios = [], []
    with ThreadPoolExecutor(int(os.environ.get("JOBS") or os.cpu_count() or 1)) as pool:
        for report in pool.map(in_scratch, jobs):
            for line in report.figures:
                print(f"{report.subject}: {line}", flush=True)
            faults += report.faults
            ratios += [report.over_cmsis] if report.over_cmsis else []
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"Instructions over CMSIS-NN's: {mean:.2f} in the geometric mean, and {max(ratios):.2f} at worst")
        faults += ["too many instructions in the mean"] if mean > MOST_OVER_CMSIS_IN_THE_MEAN else []
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main())
