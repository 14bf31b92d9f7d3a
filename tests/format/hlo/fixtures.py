"""Writes the HLO proto that the tests read. Run it in this folder, with JAX installed."""

from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax


def program(x: Any) -> Any:
    """For x = [[1, 2, 3], [4, 5, 6]], each line's comment is its value."""
    product = x @ np.array([[1, 0], [0, 1], [2, -1]], np.float32)  # [[7, -1], [16, -1]]
    ordered = jnp.sort(product.reshape(4))  # [-1, -1, 7, 16]
    padded = lax.pad(ordered[1:], 0.0, [(1, 0, 0)])  # [0, -1, 7, 16]
    peaks = lax.reduce_window(padded, -np.inf, lax.max, (2,), (2,), "VALID")  # [0, 16]
    doubled = lax.fori_loop(0, 3, lambda _, v: v + v, peaks + 1)  # [8, 136]
    window = jnp.convolve(x[0], np.array([1, -1], np.float32), "valid")  # [1, 1]
    picked = x[1][np.array([2, 0])] + np.array([0.5, 1.5], np.float16)  # [6.5, 5.5]
    return lax.cond(x.sum() > 0, lambda: doubled + window + picked, lambda: peaks)  # [15.5, 142.5]


if __name__ == "__main__":
    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
    lowered: Any = jax.jit(program).lower(np.zeros((2, 3), np.float32))
    Path("program.pb").write_bytes(lowered.compiler_ir("hlo").as_serialized_hlo_module_proto())
