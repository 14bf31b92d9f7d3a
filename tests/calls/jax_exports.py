"""Runs the modules of JAX's compatibility tests, and judges the results that real devices gave for them.

    jax_exports.py HLO JAX_SOURCE/jax/_src/internal_test_util/export_back_compat_test_data [PATTERN]

Needs NumPy.
"""

# mypy: ignore-errors

import runpy
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

DEVICES = {"cpu": "cpu", "cuda": "gpu", "rocm": "gpu", "gpu": "gpu", "tpu": "tpu"}


def cases_in(name, data):
    if isinstance(data, dict) and "mlir_module_serialized" in data:
        yield name, data
    elif isinstance(data, dict):
        for key, inner in data.items():
            yield from cases_in(f"{name}/{key}", inner)


def verdict(hlo, case, folder):
    module, inputs, outputs = folder / "module.mlirbc", folder / "inputs.npz", folder / "outputs.npz"
    module.write_bytes(case["mlir_module_serialized"])
    np.savez(inputs, *case["inputs"])
    np.savez(outputs, *case["expected_outputs"])
    given = [module, inputs] if len(case["inputs"]) else [module]
    run = subprocess.run([hlo, "run", *given], capture_output=True, text=True, check=False)
    if run.returncode:
        return "does not run", run.stderr
    judging = [hlo, "judge", *given, "--outputs", outputs, "--device", DEVICES[case["platform"]]]
    judge = subprocess.run(judging, capture_output=True, text=True, check=False)
    words = {0: "accepted", 1: "called wrong", 3: "inconclusive"}
    return words.get(judge.returncode, "not judged"), judge.stdout + judge.stderr


def main(hlo, root, pattern=""):
    tally = Counter()
    for file in sorted(Path(root).rglob("*.py")):
        for name, case in cases_in(file.stem, runpy.run_path(str(file))):
            if pattern not in name:
                continue
            with tempfile.TemporaryDirectory() as folder:
                word, text = verdict(hlo, case, Path(folder))
            tally[word] += 1
            if word != "accepted":
                print(f"{name}: {word}: {' '.join(text.split())[:300]}")
    print(dict(tally))


if __name__ == "__main__":
    main(*sys.argv[1:])
