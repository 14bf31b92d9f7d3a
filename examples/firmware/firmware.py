"""Packs a module, links it into bare-metal firmware, and runs that under QEMU: on a Cortex-M4, unless --core says.

Needs the Debian packages that cores.py names. The command is $HLO, or this tree's build of it. Other options, such as
--bind and --random, go to `hlo pack`.
"""

from __future__ import annotations

import argparse
import fcntl
import hashlib
import math
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cores import ARM, CORES, RISCV, Board

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "libhlo" / "firmware"
CFLAGS = ["-std=c11", "-Wall", "-Wextra", "-ffunction-sections", "-fdata-sections", "-fno-math-errno"]
RUNTIME_WARNINGS = ["-Werror=shadow", "-Werror=double-promotion", "-Werror=missing-prototypes"]
QEMU_OPTIONS = "-display none -serial none -monitor none -nic none -semihosting -icount shift=0"
DEFAULT_BOARD = Board()
# main.c exits with 10 plus an hlo_status.
FAILURES = {
    11: "the image is invalid",
    12: "the module needs the host, for a custom call or a feed",
    14: "a limit was passed",
    15: "a check that the module carries failed",
    100: "the board could not reach its files",
    101: "the processor faulted",
}


class Failure(Exception):
    """Ends the script with its message."""


@dataclass
class Port:
    dtype: str
    dims: tuple[int, ...]

    @property
    def width(self) -> int:
        bits = re.search(r"\d+", self.dtype)
        return math.ceil(int(bits[0]) / 8) if bits else 1

    @property
    def size(self) -> int:
        return self.width * math.prod(self.dims)

    @property
    def descr(self) -> str:
        """As np.save writes it; a type that NumPy lacks is raw bytes."""
        if self.dtype == "pred":
            return "|b1"
        if not re.fullmatch(r"[sufc](8|16|32|64|128)", self.dtype):
            return f"<V{self.width}"
        return f"{'|' if self.width == 1 else '<'}{self.dtype[0].replace('s', 'i')}{self.width}"


@dataclass
class Outcome:
    ports: list[Port]
    results: list[bytes]
    instructions: int
    code: int
    image: int
    arena: int
    stack: int


def call(*command: object, folder: Path | None = None) -> str:
    try:
        done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True, check=False)
    except FileNotFoundError as error:
        packages = f"Arm needs {ARM.packages}; RISC-V needs {RISCV.packages}"
        raise Failure(f"{command[0]} is not installed. {packages}") from error
    # QEMU warns that the board's network port leads nowhere.
    sys.stderr.write(re.sub(r".*has no peer\n", "", done.stderr))
    if done.returncode:
        why = FAILURES.get(done.returncode) if str(command[0]).startswith("qemu") else None
        raise Failure(why or f"{Path(str(command[0])).name} failed with status {done.returncode}")
    return done.stdout


def find_hlo() -> str:
    built = [path for path in (ROOT / "build/tools/hlo", ROOT / "tools/hlo") if path.is_file()]
    found = os.environ.get("HLO") or (str(built[0]) if built else shutil.which("hlo"))
    if found:
        return found
    call(ROOT / "bootstrap", folder=ROOT)
    call("sh", "-c", "mkdir -p build && cd build && ../configure --quiet && make -s -j2 tools/hlo", folder=ROOT)
    return str(ROOT / "build/tools/hlo")


def runtime_compiler(board: Board) -> list[str]:
    if board.compiler == "gcc":
        return board.core.gcc
    if board.core.family is not ARM:
        raise Failure("this script uses Clang for Arm cores only")
    # Clang takes the headers of GCC's C library, and the enumerations of GCC's ABI.
    library = Path(call(f"{ARM.triple}-gcc", "-print-file-name=libc.a").strip())
    headers = os.path.normpath(library.parent / "../include")
    command = ["clang", f"--target={ARM.triple}", *board.core.flags.split(), "-fshort-enums", "-isystem", headers]
    # These two are GCC's defaults. Without them the code is twice as large, and half as fast.
    return [*command, "-fno-unroll-loops", *([] if "m0" in board.core_name else ["-munaligned-access"])]


def runtime_object(work: Path, board: Board, rank: int, tile: bool) -> Path:
    """Compiles the runtime's one file, or finds what an earlier run made from the same text and flags."""
    call(ROOT / "tools/amalgamate.sh", work)
    bound = next(bound for bound in (4, 8, 32) if rank <= bound)
    command = [*runtime_compiler(board), *CFLAGS, *RUNTIME_WARNINGS, f"-DHLO_MAX_RANK={bound}"]
    command += ["-O2", "-DHLO_WITH_TILE"] if tile else ["-Os"]
    texts = [(work / name).read_text() for name in ("hlo_runtime.c", "hlo_runtime.h")]
    digest = hashlib.sha256(repr([texts, command, call(command[0], "--version")]).encode()).hexdigest()
    cached = CACHE / f"{digest[:24]}.o"
    CACHE.mkdir(parents=True, exist_ok=True)
    with cached.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not cached.exists():
            call(*command, "-c", "hlo_runtime.c", "-o", cached.with_suffix(".part"), folder=work)
            cached.with_suffix(".part").rename(cached)
    return cached


def ports_in(header: str, group: str) -> list[Port]:
    members = re.search(r"\{([^}]*)\} model_" + group, header)
    shapes = re.findall(r"/\* (\w+)\[([\d,]*)\] \*/", members[1] if members else "")
    return [Port(dtype, tuple(int(size) for size in dims.split(",") if size)) for dtype, dims in shapes]


def offsets_of(ports: list[Port]) -> list[int]:
    """Where each starts in its file, and then where the file ends."""
    offsets = [0]
    for port in ports:
        offsets.append(offsets[-1] + -(-port.size // 16) * 16)
    return offsets


def ports_header(inputs: list[Port], outputs: list[Port]) -> str:
    structs, arguments = "", ""
    for group, buffer, ports in (("inputs", "in", inputs), ("outputs", "out", outputs)):
        if ports:
            pointers = ", ".join(f"(void *)({buffer} + {offset})" for offset in offsets_of(ports)[:-1])
            structs += f"static const model_{group} {group} = {{{pointers}}}; "
            arguments += f"&{group}, "
    return (
        f"#define INPUT_BYTES {offsets_of(inputs)[-1]}\n#define OUTPUT_BYTES {offsets_of(outputs)[-1]}\n"
        f"#define LAST_OUTPUT {offsets_of(outputs[:-1])[-1]}\n"
        f"#define PORTS {structs}\n#define PORT_ARGUMENTS {arguments}\n"
    )


def read_npz(path: Path) -> list[bytes]:
    """The elements of each array in a file that hlo wrote."""
    with zipfile.ZipFile(path) as archive:
        files = [archive.read(name) for name in archive.namelist()]
    return [file[10 + int.from_bytes(file[8:10], "little") :] for file in files]


def write_npz(path: str, outcome: Outcome) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for index, (port, elements) in enumerate(zip(outcome.ports, outcome.results, strict=True)):
            header = repr({"descr": port.descr, "fortran_order": False, "shape": port.dims})
            header += " " * (-(len(header) + 11) % 64) + "\n"
            start = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header))
            archive.writestr(f"arr_{index}.npy", start + header.encode() + elements)


def link(work: Path, board: Board, name: str, *more: object) -> int:
    """Gives the bytes of flash that the firmware takes, but for the image."""
    family = board.core.family
    sources = [HERE / "main.c", HERE / "board.c", HERE / f"{family.name}.c", *more]
    compiling = [*CFLAGS, "-O2", "-fno-tree-loop-distribute-patterns", "-I."]
    linking = ["-nostartfiles", "-Wl,--gc-sections,-z,noexecstack", "-L", HERE, "-T", HERE / f"{family.name}.ld", "-lm"]
    call(*board.core.gcc, *compiling, *sources, *linking, "-o", name, folder=work)
    sections = call(f"{family.triple}-size", "-A", name, folder=work)
    return sum(int(size) for size in re.findall(r"^\.(?:text|data|ARM\.exidx) +(\d+)", sections, re.MULTILINE))


def run_on_board(
    work: Path, pack_words: Sequence[object], board: Board = DEFAULT_BOARD, loops: Sequence[object] = ()
) -> Outcome:
    """`loops` are compiler arguments that put plain C in the model's place."""
    call(
        find_hlo(), "pack", *pack_words, "-o", work / "model.c", "--section", ".model", "--save-inputs", work / "in.npz"
    )
    header = (work / "model.h").read_text()
    sizes = {name: int(value) for name, value in re.findall(r"#define MODEL_(\w+) (\d+)", header)}
    inputs, outputs = ports_in(header, "inputs"), ports_in(header, "outputs")
    if "model_state" in header:
        raise Failure("this script runs a model once, so it takes no state")
    (work / "ports.h").write_text(ports_header(inputs, outputs))
    (work / "in.bin").write_bytes(b"".join(data + bytes(-len(data) % 16) for data in read_npz(work / "in.npz")))

    runtime = runtime_object(work, board, sizes["MAX_RANK"], bool(sizes["USES_TILE"]))
    code = link(work, board, "model.elf", *(["-DLOOPS", *loops] if loops else ["model.c", runtime]))
    code -= link(work, board, "empty.elf", "-DEMPTY")
    call(*board.core.emulator.split(), *QEMU_OPTIONS.split(), "-kernel", "model.elf", folder=work)

    out = (work / "out.bin").read_bytes()
    results = [out[offset : offset + port.size] for port, offset in zip(outputs, offsets_of(outputs), strict=False)]
    instructions, stack = struct.unpack("<QQ", (work / "figures.bin").read_bytes())
    return Outcome(outputs, results, instructions, code, sizes["IMAGE_BYTES"], sizes["ARENA_BYTES"], stack)


def module_options(module: str) -> list[str]:
    """One run needs no state and no names; an image has settled both already."""
    if Path(module).is_file():
        with open(module, "rb") as file:
            if file.read(4) == b"\x89HLO":
                return []
    return ["--state", "none", "--strip"]


def main() -> int:
    usage = "run MODULE [INPUT...] [--kernels tile] -o OUT.npz"
    parser = argparse.ArgumentParser(usage=usage, description=__doc__, allow_abbrev=False)
    parser.add_argument("-o", "--output", required=True, metavar="OUT.npz", help="where the results go")
    parser.add_argument("--keep", metavar="FOLDER", type=Path, help="build there, and keep the sources and model.elf")
    parser.add_argument("--core", choices=list(CORES), default=DEFAULT_BOARD.core_name)
    parser.add_argument("--compiler", choices=["gcc", "clang"], default=DEFAULT_BOARD.compiler, help="of the runtime")
    options, words = parser.parse_known_args()
    if not words:
        parser.error("a MODULE is needed")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            work = (options.keep or Path(scratch)).resolve()
            work.mkdir(parents=True, exist_ok=True)
            outcome = run_on_board(work, [*module_options(words[0]), *words], Board(options.core, options.compiler))
        write_npz(options.output, outcome)
    except (Failure, OSError) as error:
        print(f"run: {error}", file=sys.stderr)
        return 2
    print(f"instructions {outcome.instructions}")
    print(", ".join(f"{figure} {getattr(outcome, figure)} bytes" for figure in ("code", "image", "arena", "stack")))
    return 0
