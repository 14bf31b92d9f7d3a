#!/usr/bin/env python3
"""Checks that other targets compute the same bits as this host, and pack the same images.

Each CASE is a folder with module.mlir and, unless that takes no arguments, inputs.npz. docs/targets.md has the method.
"""

import argparse
import ast
import os
import shlex
import struct
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# By NumPy's name of a type: how struct reads one float, and the bits of infinity. Two raw bytes hold a bf16.
FLOATS = {
    "f2": ("H", 0x7C00),
    "V2": ("H", 0x7F80),
    "f4": ("I", 0x7F80_0000),
    "c8": ("I", 0x7F80_0000),
    "f8": ("Q", 0x7FF0_0000_0000_0000),
    "c16": ("Q", 0x7FF0_0000_0000_0000),
}
REFUSED = 2


def canonical_array(npy: bytes) -> tuple[str, list[int]]:
    """The header, and the bits of each element, with -1 for any NaN."""
    start = 10 + int.from_bytes(npy[8:10], "little")
    header = npy[10:start].decode()
    name = ast.literal_eval(header)["descr"][1:]
    if name not in FLOATS:
        return header, list(npy[start:])
    code, infinity = FLOATS[name]
    magnitude = (1 << 8 * struct.calcsize(code) - 1) - 1
    return header, [
        -1 if bits & magnitude > infinity else bits for (bits,) in struct.iter_unpack("<" + code, npy[start:])
    ]


def arrays_of(path: Path) -> object:
    with zipfile.ZipFile(path) as archive:
        return [canonical_array(archive.read(name)) for name in archive.namelist()]


def outcome(hlo: str, words: list[str], output: Path, read: Callable[[Path], object]) -> object:
    """What the command wrote, or else its exit status."""
    output.unlink(missing_ok=True)
    status = subprocess.run([*shlex.split(hlo), *words, "-o", str(output)], capture_output=True, check=False).returncode
    return status or read(output)


def differences(host: str, targets: list[str], case: Path) -> list[str] | None:
    """None if the host refuses the module, and so does every target."""
    module = str(case / "module.mlir")
    inputs = [str(path) for path in case.glob("inputs.npz")]
    with tempfile.TemporaryDirectory() as folder:
        results, image, host_image = (Path(folder, name) for name in ("out.npz", "out.hlopack", "host.hlopack"))
        run, pack = ["run", module, *inputs], ["pack", module, *inputs]
        pack_tiled = [*pack, "--kernels", "tile"]
        expected = outcome(host, run, results, arrays_of)
        if isinstance(expected, int):
            found = [f"{hlo}: no refusal" for hlo in [host, *targets] if outcome(hlo, run, results, str) != REFUSED]
            return found or None
        checks: list[tuple[str, list[str], Path, Callable[[Path], object], object]] = [
            ("the results", run, results, arrays_of, expected),
            ("the image", pack, image, Path.read_bytes, outcome(host, pack, host_image, Path.read_bytes)),
            ("the tiled image", pack_tiled, image, Path.read_bytes, outcome(host, pack_tiled, image, Path.read_bytes)),
            ("the results of the host's image", ["run", str(host_image), *inputs], results, arrays_of, expected),
        ]
        return [
            f"{hlo}: a difference in {what}"
            for hlo in targets
            for what, words, output, read, wanted in checks
            if isinstance(wanted, int) or outcome(hlo, words, output, read) != wanted
        ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hlo", required=True, help="the host's command")
    parser.add_argument("--target", required=True, action="append", help="a command from tools/cross; may repeat")
    parser.add_argument("cases", metavar="CASE", nargs="+", type=Path)
    args = parser.parse_args()
    for case in args.cases:
        if not (case / "module.mlir").is_file():
            parser.error(f"{case} has no module.mlir")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        reports = list(pool.map(lambda case: differences(args.hlo, args.target, case), args.cases))
    for case, report in zip(args.cases, reports, strict=True):
        for line in report or []:
            print(f"{case.name}: {line}")
    same, refused = reports.count([]), reports.count(None)
    print(f"{same} of {len(reports) - refused} cases are the same on every target; {refused} are refused on all")
    return 0 if same > 0 and same + refused == len(reports) else 1


if __name__ == "__main__":
    sys.exit(main())
