"""Times `hlo` beside its peers on the same inputs, in turns, and checks its results.

    race.py [--hlo COMMAND] [--limits PROGRAM] [--threads N] [-k TEXT] [--peers-only] [GROUP...]

Groups: dot, reduce, concatenate, model, assorted (tile path against the faster of XLA:CPU and NumPy/OpenBLAS),
reference (reference path against the StableHLO interpreter), startup (the whole `hlo run` process
against XLA:CPU's compile and first run). Speed is the peer's time over ours: above 1, we are ahead.
It needs JAX for the CPU.
"""

from __future__ import annotations

import argparse
import ctypes
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

GROUP_NAMES = ["dot", "reduce", "concatenate", "model", "assorted", "reference", "startup"]
ROUNDS = 3

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("groups", nargs="*", metavar="GROUP")
parser.add_argument("--hlo", default="tools/hlo")
parser.add_argument("--limits", help="limits.c, built; adds each kernel's share of the peak or of the bandwidth")
parser.add_argument("--threads", type=int, default=1)
parser.add_argument("--peers-only", action="store_true")
parser.add_argument("-k", default="", metavar="TEXT", help="only workloads whose name holds TEXT")
args = parser.parse_args()

# The peers size their thread pools when they load, so this comes before their imports.
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-args.threads :])
os.environ.update(JAX_PLATFORMS="cpu", OPENBLAS_NUM_THREADS=str(args.threads))
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(name, None)
# Keep freed memory, so that a peer which allocates its result does not pay page faults on every run.
M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8
for option, value in ((M_TRIM_THRESHOLD, 2**31 - 1), (M_MMAP_MAX, 0), (M_ARENA_MAX, 1)):
    ctypes.CDLL(None).mallopt(option, value)
sys.dont_write_bytecode = True

import jax  # noqa: E402
import jax.extend  # noqa: E402
import numpy as np  # noqa: E402
from assorted import ASSORTED  # noqa: E402
from jax.interpreters import mlir  # noqa: E402
from jaxlib.mlir import ir  # noqa: E402
from jaxlib.mlir.dialects import stablehlo  # noqa: E402
from workloads import GROUPS, Workload  # noqa: E402

jax.config.update("jax_cpu_enable_async_dispatch", False)

WORKLOADS = {**GROUPS, "assorted": ASSORTED, "startup": GROUPS["reference"]}
Timer = Callable[[], float]


def once(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def fastest(action: Callable[[], object], budget: float = 0.1) -> float:
    times = [once(action)]
    while sum(times) < budget:
        times.append(once(action))
    return min(times)


def hlo(*words: object) -> str:
    done = subprocess.run([*shlex.split(args.hlo), *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr.strip()[:120])
    return done.stdout


def interpreter_timer(text: str, inputs: list[np.ndarray]) -> Timer:
    with mlir.make_ir_context(), ir.Location.unknown():
        module = ir.Module.parse(text)
        attributes = [ir.DenseElementsAttr.get(array) for array in inputs]
    return lambda: once(lambda: stablehlo.eval_module(module, attributes))


def check(results: Path, expected: list[np.ndarray]) -> None:
    with np.load(results) as arrays:
        for i, want in enumerate(expected):
            got, want64 = arrays[f"arr_{i}"].view(want.dtype).astype(np.float64), want.astype(np.float64)
            tolerance = 0 if want.dtype.kind in "iu" else 2e-2 if want.itemsize == 2 else 1e-4
            if got.shape != want.shape or not np.all(abs(got - want64) <= tolerance * abs(want64).max()):
                raise RuntimeError(f"result {i} is wrong")


def measure(group: str, workload: Workload, scratch: Path) -> dict[str, float]:
    inputs = workload.inputs()
    lowered = jax.jit(workload.function).lower(*inputs)
    text, on_device = lowered.as_text(), jax.device_put(inputs)
    compiled = lowered.compile()
    expected = [np.asarray(x) for x in jax.tree.leaves(compiled(*on_device))]

    timers: dict[str, Timer] = {}
    if group == "startup":
        client = jax.devices()[0].client
        options = jax.extend.backend.get_compile_options(1, 1)
        timers["xla"] = lambda: once(
            lambda: client.compile_and_load(text, jax.devices(), options).execute(on_device)[0].block_until_ready()
        )
    elif group == "reference":
        timers["stablehlo"] = interpreter_timer(text, inputs)
    else:
        timers["xla"] = lambda: fastest(lambda: jax.block_until_ready(compiled(*on_device)))
        if numpy := workload.numpy:
            out = np.empty_like(expected[0])
            timers["numpy"] = lambda: fastest(lambda: numpy(out, *inputs))

    if not args.peers_only:
        (scratch / "module.mlir").write_text(text)
        np.savez(scratch / "inputs.npz", *inputs)
        kernels = "reference" if group == "reference" else "tile"
        job = (scratch / "module.mlir", scratch / "inputs.npz", "--kernels", kernels, "--threads", args.threads)
        run = ("run", *job, "-o", scratch / "results.npz")
        hlo(*run)
        check(scratch / "results.npz", expected)
        if group == "startup":
            timers["hlo"] = lambda: fastest(lambda: hlo(*run), budget=0.02)
        else:
            timers["hlo"] = lambda: json.loads(hlo("bench", *job, "--seconds", 0.1, "--json"))["min_seconds"]

    rounds = [{name: timer() for name, timer in timers.items()} for _ in range(ROUNDS)]
    return {name: min(times[name] for times in rounds) for name in timers}


def share_of_limit(group: str, workload: Workload, scratch: Path, seconds: float) -> str:
    """Of one core's peak or of its bandwidth for as many bytes, whichever the kernel is nearer to."""
    trace = scratch / "trace.json"
    job = (scratch / "module.mlir", scratch / "inputs.npz", "--kernels", "tile")
    hlo("bench", *job, "--seconds", 0, "--perfetto", trace)
    steps = [event["args"] for event in json.loads(trace.read_text())["traceEvents"]]
    operations, moved = (sum(step[key] for step in steps) for key in ("operations", "bytes"))
    probe = subprocess.run([args.limits, str(moved)], capture_output=True, text=True, check=True)
    peak, read, copy = map(float, probe.stdout.split())
    peak /= 2 if workload.dtype == np.float64 else 1
    bandwidth = copy if group == "concatenate" else read
    gflops, rate = operations / seconds / 1e9, moved / seconds / 1e9
    if gflops / peak > rate / bandwidth:
        return f"{gflops:6.1f} GFLOPS, {gflops / peak:4.0%} of {peak:.0f}"
    return f"{rate:6.1f} GB/s,   {rate / bandwidth:4.0%} of {bandwidth:.0f}"


def race(group: str) -> str:
    speeds, failures = [], 0
    for workload in WORKLOADS[group]:
        if args.k not in workload.name:
            continue
        print(f"{group:12}{workload.name:32}", end="", flush=True)
        try:
            with tempfile.TemporaryDirectory() as scratch:
                times = measure(group, workload, Path(scratch))
                has_limit = args.limits and args.threads == 1 and "hlo" in times and group in GROUP_NAMES[:3]
                share = share_of_limit(group, workload, Path(scratch), times["hlo"]) if has_limit else ""
        except (RuntimeError, OSError) as error:
            print(f"FAILED: {error}")
            failures += 1
            continue
        print(*(f"{name} {seconds * 1e3:9.3f} ms" for name, seconds in times.items()), sep="   ", end="")
        if ours := times.pop("hlo", None):
            speeds.append(min(times.values()) / ours)
            print(f"   speed {speeds[-1]:.2f}", end="")
        print(f"   {share}".rstrip())
    if failures or not speeds:
        return f"{group}: {failures} failed"
    return f"{group}: geomean {statistics.geometric_mean(speeds):.2f}, worst {min(speeds):.2f}"


if unknown := set(args.groups) - set(GROUP_NAMES):
    parser.error(f"no such group: {', '.join(unknown)}")
summaries = [race(group) for group in args.groups or GROUP_NAMES]
if not args.peers_only:
    print("; ".join(summaries))
    sys.exit(any("failed" in summary for summary in summaries))
