"""An assertion for tests that needs neither expected values nor a tolerance."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax

from libhlo.files import lower, npz_of, write_case
from libhlo.native import command_path

EXIT_WRONG = 1
EXIT_INCONCLUSIVE = 3
MOST_THREADS = 4  # each holds a run of the function in memory


class InconclusiveError(AssertionError):
    """Nothing was found wrong, but grossly wrong values would have passed too."""


def device_class(results: Any) -> str:
    """What `hlo judge` is to allow for: a GPU and a TPU round the operands of a product by default."""
    arrays = [leaf for leaf in jax.tree.leaves(results) if isinstance(leaf, jax.Array)]
    platforms = {device.platform for array in arrays for device in array.devices()}
    return next(iter(platforms & {"gpu", "tpu"}), "cpu")


def assert_right(fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Runs `fn` under jit on the default device, and returns its result if `hlo judge` finds that right.

    Raises AssertionError if rounding cannot explain the result; InconclusiveError, which is one, if it explains so much
    that the test shows nothing; and RuntimeError if libhlo cannot evaluate the function. In each case the files stay,
    and the message gives the command that judges them again.
    """
    __tracebackhide__ = True
    lowered = lower(fn, args, kwargs)
    results = lowered.compile()(*args, **kwargs)
    folder = Path(tempfile.mkdtemp(prefix="libhlo-"))
    try:
        module, inputs = write_case(folder / "case", lowered, (args, kwargs))
        (folder / "outputs.npz").write_bytes(npz_of(results))
        words = ["judge", str(module), str(inputs), "--outputs", str(folder / "outputs.npz")]
        words += ["--device", device_class(results), "--threads", str(min(os.cpu_count() or 1, MOST_THREADS))]
        judged = subprocess.run([command_path(), *words], capture_output=True, text=True, errors="replace", check=False)
    except BaseException:
        shutil.rmtree(folder)
        raise
    if judged.returncode == 0:
        shutil.rmtree(folder)
        return results
    report = f"{judged.stdout}{judged.stderr}To see it again: {shlex.join(['hlo', *words])}"
    if judged.returncode == EXIT_INCONCLUSIVE:
        raise InconclusiveError(report)
    raise AssertionError(report) if judged.returncode == EXIT_WRONG else RuntimeError(report)
