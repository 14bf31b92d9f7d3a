"""Measures the tests of lib/ref/: changes one line at random, and sees whether a test fails. Run it as

    make -C build mutate MUTATE_FLAGS='--seed 7 --tries 100'

A try picks one of the lines that hold a comparison, an offset or a sign, and changes one such thing in it. The changed
file is compiled in a scratch folder and linked in the place of its original, so neither the sources nor the build are
touched. Of the programs of `make check` only tests/ref/ref_test is run, and a change that happens to alter nothing
counts as missed, so the share that is caught is a lower bound.
"""

import argparse
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
SWAPS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "+": "-", "-": "+", "+=": "-=", "-=": "+="}
# clang-format puts spaces around each binary operator, and none after a unary one.
CHANGES: list[tuple[str, Callable[[str], str]]] = [
    (r"(?<= )([<>]=?|[=!]=|[+-]=?)(?=\s)", SWAPS.__getitem__),
    (r"(?<= [-+=] )\d+\b(?!\.)", lambda number: str(int(number) + 1)),
    (r"(?<=[ (])-(?=[\w(])", lambda _: ""),
]
COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\])*"', re.DOTALL)
# A changed loop may never end. The tests take less than a second.
TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Mutant:
    path: Path
    start: int
    end: int
    replacement: str

    def text(self) -> str:
        original = self.path.read_text()
        return original[: self.start] + self.replacement + original[self.end :]

    def line(self) -> int:
        return self.path.read_text().count("\n", 0, self.start) + 1

    def __str__(self) -> str:
        old = self.path.read_text()[self.start : self.end]
        marked = Mutant(self.path, self.start, self.end, f"[{old} => {self.replacement}]")
        return f"{self.path.name}:{self.line()}: {marked.text().splitlines()[self.line() - 1].strip()}"


def mutants_by_line(folder: Path) -> list[list[Mutant]]:
    lines: dict[tuple[Path, int], list[Mutant]] = {}
    for path in sorted(folder.glob("*.[ch]")):
        code = COMMENT_OR_STRING.sub(lambda found: "_" * len(found[0]), path.read_text())
        # An assertion is itself a test.
        code = re.sub(r"HLO_ASSERT\([^;]*;", lambda found: "_" * len(found[0]), code)
        for pattern, change in CHANGES:
            for found in re.finditer(pattern, code):
                mutant = Mutant(path, found.start(), found.end(), change(found[0]))
                lines.setdefault((path, mutant.line()), []).append(mutant)
    return [lines[key] for key in sorted(lines)]


def succeeds(command: list[str]) -> bool:
    # Without a process for each test the program is much quicker, and a crash fails it all the same.
    environment = os.environ | {"CK_FORK": "no", "HLO_SOURCE": str(SOURCE)}
    try:
        return subprocess.run(command, capture_output=True, env=environment, timeout=TIMEOUT_SECONDS).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def compile_mutant(mutant: Mutant, scratch: Path, options: argparse.Namespace) -> list[str] | None:
    """The objects that replace the test program's, or None if the change does not compile."""
    changed = scratch / "ref" / mutant.path.name
    changed.parent.mkdir()
    changed.write_text(mutant.text())
    sources = [changed]
    if changed.suffix == ".h":
        sources = [path for path in mutant.path.parent.glob("*.c") if f'"ref/{changed.name}"' in path.read_text()]
    objects = [str(scratch / f"{path.stem}.o") for path in sources]
    compiler = [*shlex.split(options.cc), f"-I{scratch}", *shlex.split(options.cflags), "-w", "-c"]
    is_compiled = all(succeeds([*compiler, str(path), "-o", to]) for path, to in zip(sources, objects, strict=True))
    return objects if is_compiled else None


def passes_tests(changed: list[str], scratch: Path, options: argparse.Namespace) -> bool:
    replaced = tuple(f"-{Path(name).name}" for name in changed)
    kept = [name for name in options.objects if not (name.startswith("lib/") and name.endswith(replaced))]
    test = str(scratch / "test")
    subprocess.run(
        [*shlex.split(options.cc), "-s", "-o", test, *changed, *kept, *shlex.split(options.libs)], check=True
    )
    return succeeds([test])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tries", type=int, default=100)
    parser.add_argument("--least", type=int, default=90, help="fail if a smaller percentage is caught")
    parser.add_argument("--cc", required=True)
    parser.add_argument("--cflags", required=True)
    parser.add_argument("--libs", required=True)
    parser.add_argument("objects", nargs="+", help="those of the test program")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        if not passes_tests([], Path(scratch), options):
            sys.exit("The tests fail without any change.")

    draw = random.Random(options.seed)
    lines = mutants_by_line(SOURCE / "lib/ref")
    tried = caught = 0
    for line in draw.sample(lines, len(lines)):
        if tried == options.tries:
            break
        mutant = draw.choice(line)
        with tempfile.TemporaryDirectory() as scratch:
            objects = compile_mutant(mutant, Path(scratch), options)
            if objects is None:
                continue
            tried += 1
            if passes_tests(objects, Path(scratch), options):
                print("missed", mutant, flush=True)
            else:
                caught += 1
    print(f"The tests caught {caught} of {tried} changes, drawn from {len(lines)} lines.")
    sys.exit(100 * caught < options.least * tried)


if __name__ == "__main__":
    main()
