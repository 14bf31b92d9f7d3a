"""Plants five faults in XLA:CPU's run of a 12-layer bf16 transformer, and has `hlo diff` name the op of each.

faults.py HLO [FAULT...]

`hlo diff` runs this file again as its backend, which rewrites each module that it gets before XLA runs it.
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

WIDTH, TOKENS, TILE, RUN_OF_TERMS = 256, 64, 16, 8

# The product that ends each layer, as `hlo print` writes it.
DOWN = (
    rf'(?P<y>%\S+) = "stablehlo.dot_general"\((?P<a>%\S+), (?P<b>%\S+)\).* : '
    rf"\(tensor<{TOKENS}x{4 * WIDTH}xbf16>, tensor<{4 * WIDTH}x{WIDTH}xbf16>\) -> tensor<{TOKENS}x{WIDTH}xbf16>.*"
)


def of(*dims: int, element: str = "bf16") -> str:
    return f"tensor<{''.join(f'{size}x' for size in dims)}{element}>"


def leak_mask(text: str) -> str:
    places = of(TOKENS, TOKENS, element="i32")
    return re.sub(
        rf'(%\S+) = "stablehlo.compare"\((%\S+), (%\S+)\)(.*direction GE.*\({places}.*)',
        rf"\1_one = stablehlo.constant dense<1> : {places}\n\1_next = stablehlo.add \2, \1_one : {places}\n"
        r'\1 = "stablehlo.compare"(\1_next, \3)\4',
        text,
    )


def drop_tile(text: str) -> str:
    """One tile of the result misses its last tile of terms."""
    terms, tile, result = 4 * WIDTH, of(TILE, TILE), of(TOKENS, WIDTH)
    short = terms - TILE

    def rewrite(match: re.Match[str]) -> str:
        y, a, b = match["y"], match["a"], match["b"]
        return f"""{match[0].replace(y, f"{y}_whole", 1)}
            {y}_a = stablehlo.slice {a} [0:{TILE}, 0:{short}] : ({of(TOKENS, terms)}) -> {of(TILE, short)}
            {y}_b = stablehlo.slice {b} [0:{short}, 0:{TILE}] : ({of(terms, WIDTH)}) -> {of(short, TILE)}
            {y}_tile = stablehlo.dot {y}_a, {y}_b : ({of(TILE, short)}, {of(short, TILE)}) -> {tile}
            {y}_0 = stablehlo.constant dense<0> : tensor<i32>
            {y} = stablehlo.dynamic_update_slice {y}_whole, {y}_tile, {y}_0, {y}_0
                : ({result}, {tile}, tensor<i32>, tensor<i32>) -> {result}"""

    return re.sub(DOWN, rewrite, text)


def narrow_accumulator(text: str) -> str:
    """The sum is rounded to bf16 after each run of terms."""
    terms = 4 * WIDTH
    runs = terms // RUN_OF_TERMS
    left, right = of(TOKENS, runs, RUN_OF_TERMS), of(runs, RUN_OF_TERMS, WIDTH)
    parts, total = of(runs, TOKENS, WIDTH, element="f32"), of(TOKENS, WIDTH, element="f32")

    def rewrite(match: re.Match[str]) -> str:
        y = match["y"]
        return f"""{y}_a = stablehlo.reshape {match["a"]} : ({of(TOKENS, terms)}) -> {left}
            {y}_b = stablehlo.reshape {match["b"]} : ({of(terms, WIDTH)}) -> {right}
            {y}_parts = stablehlo.dot_general {y}_a, {y}_b, batching_dims = [1] x [0], contracting_dims = [2] x [1]
                : ({left}, {right}) -> {parts}
            {y}_0 = stablehlo.constant dense<0.0> : tensor<f32>
            {y}_sum = "stablehlo.reduce"({y}_parts, {y}_0) ({{
            ^bb0({y}_p: tensor<f32>, {y}_q: tensor<f32>):
                {y}_s = stablehlo.add {y}_p, {y}_q : tensor<f32>
                {y}_r = stablehlo.reduce_precision {y}_s, format = e8m7 : tensor<f32>
                stablehlo.return {y}_r : tensor<f32>
            }}) {{dimensions = array<i64: 0>}} : ({parts}, tensor<f32>) -> {total}
            {y} = stablehlo.convert {y}_sum : ({total}) -> {of(TOKENS, WIDTH)}"""

    return re.sub(DOWN, rewrite, text)


def change_epsilon(text: str) -> str:
    return text.replace("dense<1.0e-05>", "dense<1.0e-06>")


def approximate_erf(text: str) -> str:
    """GELU's usual approximation, in f32. It is at most 0.0004 off, a fifth of one rounding to bf16."""
    narrow, wide = of(TOKENS, 4 * WIDTH), of(TOKENS, 4 * WIDTH, element="f32")
    return re.sub(
        r'(%\S+) = "chlo.erf"\((%\S+)\).*',
        rf"""\1_x = stablehlo.convert \2 : ({narrow}) -> {wide}
            \1_linear = stablehlo.constant dense<1.1283792> : {wide}
            \1_cubic = stablehlo.constant dense<0.10091094> : {wide}
            \1_xx = stablehlo.multiply \1_x, \1_x : {wide}
            \1_term = stablehlo.multiply \1_xx, \1_cubic : {wide}
            \1_factor = stablehlo.add \1_term, \1_linear : {wide}
            \1_inner = stablehlo.multiply \1_factor, \1_x : {wide}
            \1_tanh = stablehlo.tanh \1_inner : {wide}
            \1 = stablehlo.convert \1_tanh : ({wide}) -> {narrow}""",
        text,
    )


# Each with the op that must be named. The epsilon is a constant, and first shows where it is broadcast.
FAULTS: dict[str, tuple[Callable[[str], str], str | None]] = {
    "none": (str, None),
    "leaking-mask": (leak_mask, "stablehlo.compare"),
    "dropped-tile": (drop_tile, "stablehlo.dot_general"),
    "bf16-accumulator": (narrow_accumulator, "stablehlo.dot_general"),
    "wrong-epsilon": (change_epsilon, "stablehlo.broadcast_in_dim"),
    "tanh-for-erf": (approximate_erf, "chlo.erf"),
}


def be_backend(hlo: str, fault: str, module: str, inputs: str, outputs: str) -> int:
    printed = subprocess.run([hlo, "print", module, "--to", "stablehlo"], capture_output=True, text=True, check=True)
    real = Path(__file__).parents[2] / "tools/python/libhlo/backend.py"
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as faulty:
        faulty.write(FAULTS[fault][0](printed.stdout))
        faulty.flush()
        return subprocess.run([sys.executable, real, faulty.name, inputs, outputs], check=False).returncode


def main(hlo: str, faults: list[str], folder: Path) -> int:
    import jax  # noqa: PLC0415 (the backend's own process does without it)
    from transformer import Transformer, save  # noqa: PLC0415

    model = Transformer(jax.numpy.bfloat16, width=WIDTH, heads=4, words=1000, positions=TOKENS, tokens=TOKENS)
    module, inputs = folder / "model.mlir", save(folder / "inputs.npz", model.inputs())
    module.write_text(jax.jit(model).lower(*model.inputs()).as_text())
    print("| Fault | The results | Instruction named | Its wrong elements |\n|---|---|---|---|")
    missed = 0
    for fault in faults:
        backend = shlex.join([sys.executable, "-B", __file__, "--backend", hlo, fault])
        command = [hlo, "diff", str(module), str(inputs), "--backend", backend, "--timeout", "600", "--json"]
        finding = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
        culprit = finding.get("culprit", {})
        named = f"{culprit['op']}, line {culprit['line']}" if culprit else f"none: {finding['ruling']}"
        where = ", ".join(f"{r['wrong']}: {r['pattern']}" for r in culprit.get("verdict", {}).get("results", []))
        results = finding.get("verdict", {}).get("ruling", finding["message"])
        print(f"| {fault} | {results} | {named} | {where} |", flush=True)
        missed += culprit.get("op") != FAULTS[fault][1] or finding["ruling"] == "inconclusive"
    return int(missed > 0)


if __name__ == "__main__":
    if sys.argv[1] == "--backend":
        sys.exit(be_backend(*sys.argv[2:]))
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(str(Path(sys.argv[1]).resolve()), sys.argv[2:] or list(FAULTS), Path(scratch)))
