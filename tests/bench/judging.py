"""Times `hlo judge` on GPT-2 small at 128 tokens, beside one f32 run of XLA:CPU on the same core.

judging.py HLO [FOLDER]

The wrong result is that of a mask which leaks the next token. With FOLDER, the files stay there.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from transformer import Transformer, save

ROUNDS = 5


def peer_seconds(model: Transformer, inputs: Any) -> float:
    compiled, on_device = jax.jit(model).lower(*inputs).compile(), jax.device_put(inputs)
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        compiled(*on_device).block_until_ready()
        times.append(time.process_time() - start)
    return min(times)


def judge(*words: Path) -> tuple[dict[str, Any], float, int]:
    """Gives the verdict, the processor's time and the peak of memory. A child starts with its parent's peak, so a small
    process stands between this one and the judge."""
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:]); "
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    command = [sys.executable, "-c", measure, sys.argv[1], "judge", "--json", *words[:-1], "--outputs", words[-1]]
    verdict, usage = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return json.loads(verdict), float(usage.split()[0]), int(usage.split()[1]) * 1024


def main(folder: Path) -> None:
    peer = f32_bytes = 0.0
    print("| Type | Result | Verdict | Runs | Seconds | Runs of XLA | Memory, in f32 weights | Catches | Found |")
    print("|---|---|---|---|---|---|---|---|---|")
    for name, dtype in [("f32", jnp.float32), ("bf16", jnp.bfloat16)]:
        model = Transformer(dtype)
        inputs = model.inputs()
        if name == "f32":
            peer, f32_bytes = peer_seconds(model, inputs), sum(leaf.nbytes for leaf in jax.tree.leaves(inputs[0]))
        module, arguments = folder / f"{name}.mlir", save(folder / f"{name}.npz", inputs)
        module.write_text(jax.jit(model).lower(*inputs).as_text())
        for label, maker in [("right", model), ("wrong", replace(model, mask_leak=1))]:
            verdict, seconds, peak = judge(
                module, arguments, save(folder / f"{name}_{label}.npz", jax.jit(maker)(*inputs))
            )
            result = verdict["results"][0]
            print(
                f"| {name} | {label} | {verdict['ruling']} | {verdict['runs']} | {seconds:.1f} | {seconds / peer:.0f} "
                f"| {peak / f32_bytes:.1f} | {result['catches']} | {result['error']} |",
                flush=True,
            )
    print(f"One f32 run of XLA:CPU takes {peer:.2f} s.")


if __name__ == "__main__":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # before XLA starts its threads
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[2] if sys.argv[2:] else scratch))
