"""Shows how the time and the memory of a whole `hlo run` grow when a module, or its data, is ten times as large.

scaling.py HLO [TEXT]

TEXT is a regular expression that picks rows, as "op: .* reference" does. A run fails once it has taken a minute.
Time is the least processor time of five runs; memory is the resident peak.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

import scaling_programs

SIZES = [10_000, 100_000, 1_000_000]
ROUNDS = 5
TYPE = "tensor<4xf32>"
OPS = ["add", "multiply", "subtract", "maximum"]


def mlir_main(body: Iterator[str], result: str) -> Iterator[str]:
    yield f"func.func @main(%v0: {TYPE}) -> {TYPE} {{"
    yield from body
    yield f"return {result} : {TYPE}\n}}"


def mlir_deep(size: int) -> Iterator[str]:
    return mlir_main((f"%v{i + 1} = stablehlo.{OPS[i % 4]} %v{i}, %v0 : {TYPE}" for i in range(size)), f"%v{size}")


def hlo_deep(size: int) -> Iterator[str]:
    yield "ENTRY main {\nv0 = f32[4] parameter(0)"
    yield from (f"v{i + 1} = f32[4] {OPS[i % 4]}(v{i}, v0)" for i in range(size))
    yield "}"


def mlir_wide(size: int) -> Iterator[str]:
    """Half of the values are live at once, and a tree joins them."""

    def body() -> Iterator[str]:
        yield from (f"%v{i + 1} = stablehlo.{OPS[i % 4]} %v0, %v0 : {TYPE}" for i in range(size // 2))
        for i in range(size // 2 - 1):
            yield f"%v{size // 2 + i + 1} = stablehlo.add %v{2 * i + 1}, %v{2 * i + 2} : {TYPE}"

    return mlir_main(body(), f"%v{size - 1}")


def hlo_wide(size: int) -> Iterator[str]:
    """One op takes all the values."""
    yield "ENTRY main {\nv = f32[4] parameter(0)"
    yield from (f"v{i} = f32[4] {OPS[i % 4]}(v, v)" for i in range(size))
    yield f"all = f32[{4 * size}] concatenate({', '.join(f'v{i}' for i in range(size))}), dimensions={{0}}\n}}"


def mlir_functions(size: int) -> Iterator[str]:
    for i in range(size // 2):
        yield f"func.func private @f{i}(%a: {TYPE}) -> {TYPE} {{"
        yield f"%b = stablehlo.{OPS[i % 4]} %a, %a : {TYPE}\nreturn %b : {TYPE}\n}}"
    calls = (f"%v{i + 1} = call @f{i}(%v{i}) : ({TYPE}) -> {TYPE}" for i in range(size // 2))
    yield from mlir_main(calls, f"%v{size // 2}")


def hlo_computations(size: int) -> Iterator[str]:
    """Each reduce has a reducer of its own, as XLA prints them."""
    for i in range(size // 4):
        yield f"f{i} {{\na = f32[] parameter(0)\nb = f32[] parameter(1)\nROOT c = f32[] {OPS[i % 4]}(a, b)\n}}"
    yield "ENTRY main {\nx = f32[4] parameter(0)\nv0 = f32[] constant(0)"
    yield from (f"v{i + 1} = f32[] reduce(x, v{i}), dimensions={{0}}, to_apply=f{i}" for i in range(size // 4))
    yield "}"


def mlir_constant(size: int) -> Iterator[str]:
    """100 bytes for each unit of size, in hexadecimal."""
    large = f"tensor<{25 * size}xf32>"
    body = [
        f'%c = stablehlo.constant dense<"0x{"0000803F00000040" * (25 * size // 2)}"> : {large}',
        f"%n = stablehlo.negate %c : {large}",
        f"%s = stablehlo.slice %n [0:4] : ({large}) -> {TYPE}",
    ]
    return mlir_main(iter(body), "%s")


def hlo_constant(size: int) -> Iterator[str]:
    """The same in decimal."""
    yield f"ENTRY main {{\nc = f32[{25 * size}] constant({{{'0.125, -3.7, ' * (25 * size // 2 - 1)}1, 2}})"
    yield f"n = f32[{25 * size}] negate(c)\ns = f32[4] slice(n), slice={{[0:4]}}\n}}"


MODULES: dict[str, Callable[[int], Iterator[str]]] = {
    "deep, StableHLO": mlir_deep,
    "deep, HLO": hlo_deep,
    "wide, StableHLO": mlir_wide,
    "wide, HLO": hlo_wide,
    "functions, StableHLO": mlir_functions,
    "computations, HLO": hlo_computations,
    "constant, StableHLO": mlir_constant,
    "constant, HLO": hlo_constant,
    **scaling_programs.PROGRAMS,
}

# A child's peak starts at its parent's, so a new, small Python starts it.
MEASURE = """import os, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)"""


def cost(module: Path, kernels: str, *inputs: str) -> tuple[float, float]:
    """Seconds and megabytes."""
    command = [sys.executable, "-IS", "-c", MEASURE, sys.argv[1], "run", str(module), *inputs, "--random", "0"]
    command += ["--kernels", kernels, "-o", str(module.with_suffix(".npz"))]
    seconds, megabytes = map(float, subprocess.check_output(command).split())
    return seconds, megabytes


def least_costs(modules: list[Path], kernels: str) -> list[tuple[float, float]]:
    """The sizes take turns, so that a busy spell on the machine meets them all."""
    rounds = [[cost(module, kernels) for module in modules] for _ in range(ROUNDS)]
    return [min(costs) for costs in zip(*rounds, strict=True)]


def growth(values: list[float]) -> str:
    return ", ".join(f"{larger / smaller:.1f}" for smaller, larger in pairwise(values))


def chosen_kernels(name: str) -> list[str]:
    pattern = sys.argv[2] if sys.argv[2:] else ""
    return [kernels for kernels in ("reference", "tile") if re.search(pattern, f"{name} {kernels}")]


def show_weights() -> None:
    print("\n| 1 GB of | Kernels | Peak, over their size |\n|---|---|---|")
    for name, write in scaling_programs.WEIGHTS.items():
        if not chosen_kernels(name):
            continue
        with tempfile.TemporaryDirectory() as folder:
            module, *inputs = write(Path(folder))
            for kernels in chosen_kernels(name):
                _, megabytes = cost(module, kernels, *map(str, inputs))
                print(f"| {name} | {kernels} | {megabytes * 2**20 / scaling_programs.WEIGHT_BYTES:.2f} |", flush=True)


def main() -> None:
    print("| Module | Kernels | Largest: s | MB | Growth in time | In memory |\n|---|---|---|---|---|---|")
    for name, lines in MODULES.items():
        if not chosen_kernels(name):
            continue
        with tempfile.TemporaryDirectory() as folder:
            modules = [Path(folder, str(size)) for size in SIZES]
            for size, module in zip(SIZES, modules, strict=True):
                module.write_text("\n".join(lines(size)))
            for kernels in chosen_kernels(name):
                times, peaks = map(list, zip(*least_costs(modules, kernels), strict=True))
                row = f"{times[-1]:.2f} | {peaks[-1]:.0f} | {growth(times)} | {growth(peaks)}"
                print(f"| {name} | {kernels} | {row} |", flush=True)
    show_weights()


if __name__ == "__main__":
    main()
