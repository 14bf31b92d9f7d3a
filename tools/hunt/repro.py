"""Runs the module beside this file on JAX's default devices. It fails for as long as the fault is there."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import jax
import jax.extend.backend
import numpy as np
from jax.experimental.layout import Format, Layout

# hlo fills in the lines from here to the blank one.
MODULE, STEM = "small.mlir", "small"
REPLICAS, PARTITIONS, IS_PARTITIONED, USES_SHARDY = 1, 1, False, False
ARGUMENTS: list[tuple[str, tuple[int, ...] | None]] = []  # each one's type, and its layout from major to minor
COMPILES_ONLY = False
WRONG_RESULT: int | None = None
WRONG_ELEMENT: int | None = None  # None if the result has the wrong type or shape
IS_IMAGINARY = False
ALLOWED = (0.0, 0.0)  # for that part of the element

HERE = Path(__file__).parent
MOST_DIFFERENCES = 10


def tiles(sharding: Any, shape: tuple[int, ...]) -> list[tuple[slice, ...]]:
    """Where each partition's part of a tensor lies, by the compiler's OpSharding."""
    counts = sharding.tile_assignment_dimensions if sharding else []
    if not counts or not shape or np.prod(counts) < PARTITIONS:
        return [()] * PARTITIONS
    iota = np.arange(PARTITIONS).reshape(sharding.iota_reshape_dims or -1).transpose(sharding.iota_transpose_perm or 0)
    holders = np.reshape(sharding.tile_assignment_devices or iota, counts)
    sizes = [-(-size // count) for size, count in zip(shape, counts, strict=False)]
    places = [np.argwhere(holders == device)[0] for device in range(PARTITIONS)]
    return [tuple(slice(i * size, (i + 1) * size) for i, size in zip(place, sizes, strict=False)) for place in places]


def open_results(module: str) -> list[bool]:
    """JAX lets XLA choose the sharding of a result that has none."""
    signature = next(line for line in module.splitlines() if " @main(" in line).rpartition(") -> (")[2]
    return ["sharding" not in port or "?" in port for port in signature.split("tensor<")[1:]]


def put(array: Any, layout: tuple[int, ...] | None, sharding: Any, devices: list[Any]) -> Any:
    parts = [array[tile] for tile in tiles(sharding, array.shape)] * REPLICAS
    padded = [np.zeros(np.max([part.shape for part in parts], 0).astype(int), array.dtype) for _ in parts]
    for part, room in zip(parts, padded, strict=True):
        room[tuple(map(slice, part.shape))] = part
    parts = [jax.device_put(part, device) for part, device in zip(padded, devices, strict=True)]
    parts = [jax.device_put(part, Format(Layout(layout), part.sharding)) if layout else part for part in parts]
    everywhere = jax.NamedSharding(jax.sharding.Mesh(devices, "all"), jax.P())
    return jax.make_array_from_single_device_arrays(parts[0].shape, everywhere, parts)


def load(ending: str, index: int, dtype: Any) -> Any:
    return np.load(HERE / f"{STEM}.{ending}.npz")[f"arr_{index}"].view(dtype)


def is_wrong(got: Any, expected: Any, recorded: Any) -> bool:
    """Judges the element that was the worst when the fault was found."""
    value, wanted, before = (array.reshape(-1)[WRONG_ELEMENT] for array in (got, expected, recorded))
    if value.tobytes() in (wanted.tobytes(), before.tobytes()):
        return bool(value.tobytes() != wanted.tobytes())
    part = complex(value).imag if IS_IMAGINARY else complex(value).real
    return not (ALLOWED[0] <= part <= ALLOWED[1] or (value != value and wanted != wanted))


def show_differences(got: Any, expected: Any) -> None:
    """The worst element, and then the first others."""
    others = np.flatnonzero((got != expected) & ((got == got) | (expected == expected)))
    for flat in [WRONG_ELEMENT or 0, *others[others != WRONG_ELEMENT][:MOST_DIFFERENCES]]:
        index = np.unravel_index(flat, got.shape)
        print(f"result {WRONG_RESULT} at {list(map(int, index))} is {got[index]}, expected {expected[index]}")


def shows_fault(parts: list[Any], sharding: Any) -> bool:
    """Each copy of a tile is tried in its place, since one device alone may be wrong."""
    assert WRONG_RESULT is not None
    expected = load("expected", WRONG_RESULT, parts[0].dtype)
    if WRONG_ELEMENT is None:
        print(f"result {WRONG_RESULT} has the shape {parts[0].shape}, expected {expected.shape}")
        return bool(parts[0].shape != expected.shape)
    recorded = load("got", WRONG_RESULT, parts[0].dtype)
    for tile, part in zip(tiles(sharding, expected.shape), parts, strict=False):
        got = expected.copy()
        got[tile] = np.asarray(part)[tuple(slice(size) for size in expected[tile].shape)]
        if is_wrong(got, expected, recorded):
            show_differences(got, expected)
            return True
    print("the fault is gone")
    return False


def main() -> int:
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_num_cpu_devices", REPLICAS * PARTITIONS)
    devices = jax.devices()[: REPLICAS * PARTITIONS]
    print(f"JAX {jax.__version__} on {devices[0].device_kind}")
    module = (HERE / MODULE).read_text()
    if "lapack_" in module:
        jax.numpy.linalg.cholesky(np.eye(1))  # JAX loads LAPACK when it first needs it itself
    ids = np.reshape([device.id for device in devices], (REPLICAS, PARTITIONS))
    options = jax.extend.backend.get_compile_options(REPLICAS, PARTITIONS, ids)
    options.executable_build_options.use_spmd_partitioning = not IS_PARTITIONED
    options.executable_build_options.use_shardy_partitioner = USES_SHARDY
    options.executable_build_options.allow_spmd_sharding_propagation_to_output = open_results(module) or [False]
    executable = devices[0].client.compile_and_load(module, devices, options)
    if COMPILES_ONLY:
        return 0
    given = executable.get_parameter_shardings() or [None] * len(ARGUMENTS)
    args = [put(load("inputs", i, dtype), layout, given[i], devices) for i, (dtype, layout) in enumerate(ARGUMENTS)]
    results = jax.block_until_ready(executable.execute_sharded(args).disassemble_into_single_device_arrays())
    if WRONG_RESULT is None:
        return 0
    shardings = executable.get_output_shardings() or [None] * len(results)
    return int(shows_fault(results[WRONG_RESULT], shardings[WRONG_RESULT]))


if __name__ == "__main__":
    sys.exit(main())
