"""Runs the corpus on both kernel paths, and fails if a score is below its minimum in .ci/scores."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

MINIMUMS = Path(__file__).with_name("scores")
HEADER = "# The least that each line of the corpus must score on both kernel paths. `scores.py --raise` updates it.\n"


def read_minimums() -> dict[str, int]:
    rows = (line.split(maxsplit=1) for line in MINIMUMS.read_text().splitlines() if line and not line.startswith("#"))
    return {name: int(score) for score, name in rows}


def measure(conform: str, hlo: str, kernels: str, suites: list[str]) -> dict[str, int]:
    command = [conform, "--hlo", hlo, "--kernels", kernels, "--timeout", "120", *suites]
    report = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    # The closing total is left out: it counts the known failures, which are no failures of this run.
    print(f"--kernels {kernels}", *report.splitlines()[:-1], sep="\n", flush=True)
    return {name: int(score) for name, score in re.findall(r"^(\S.*?) +(\d+) of \d+$", report, re.MULTILINE)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conform")
    parser.add_argument("hlo")
    parser.add_argument("--raise", dest="update", action="store_true", help="run every suite, and record the gains")
    args = parser.parse_args()

    minimums = read_minimums()
    suites = [] if args.update else sorted({re.split("[/,]", name)[0] for name in minimums})
    reference, tile = (measure(args.conform, args.hlo, kernels, suites) for kernels in ("reference", "tile"))
    scores = {name: min(reference.get(name, 0), tile.get(name, 0)) for name in reference | minimums}

    dropped = [name for name, minimum in minimums.items() if scores[name] < minimum]
    for name in dropped:
        print(f"{name}: {scores[name]} is below the minimum of {minimums[name]}", file=sys.stderr)
    if args.update:
        best = {name: max(score, minimums.get(name, 0)) for name, score in sorted(scores.items())}
        MINIMUMS.write_text(HEADER + "".join(f"{score:5} {name}\n" for name, score in best.items() if score))
    return 1 if dropped or not reference else 0


if __name__ == "__main__":
    sys.exit(main())
