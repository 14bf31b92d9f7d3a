"""Has XLA compile small JAX programs for described GPUs, and compares libhlo's results for those modules with JAX's own
on the CPU. It needs jaxlib's CUDA build, but no GPU.

    gpu_programs.py HLO XLA_SOURCE/xla/backends/gpu/target_config/specs GPU[,GPU...] [PATTERN]

A GPU is the name of a description, such as h100_sxm, or `rocm`, for which a program is only lowered. Where compiling
needs a device, the last module that XLA dumped is taken.
"""

# mypy: ignore-errors

import contextlib
import re
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from unittest import mock

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax._src.cudnn import fused_attention_stablehlo as fused
from jax.experimental import topologies

RANDOM = np.random.default_rng(0)
PROGRAMS = {}
F8, BF16 = jnp.float8_e4m3fn, jnp.bfloat16


def normal(*shape, dtype=np.float32):
    x = RANDOM.normal(size=shape)
    return (x + 1j * RANDOM.normal(size=shape) if np.dtype(dtype).kind == "c" else x).astype(dtype)


def small(*shape, dtype=np.int8):
    return RANDOM.integers(-5, 6, shape).astype(dtype)


def program(name, function, *args, on_cpu=None, tolerance=2e-5, **flags):
    PROGRAMS[name] = (function, on_cpu or function, args, tolerance, {"xla_gpu_" + k: v for k, v in flags.items()})


def with_gradients(function, count):
    def both(*args):
        y, pull_back = jax.vjp(lambda *varied: function(*varied, *args[count:]), *args[:count])
        return y, pull_back(jnp.cos(jnp.arange(y.size, dtype=np.float32)).reshape(y.shape).astype(y.dtype))

    return both


def epilogues(a, b, bias, c):
    before = a @ (b + 4) + bias
    return (2 * (a @ b) + c, jax.nn.relu(a @ (b + 1) + bias), jax.nn.gelu(a @ (b + 2)), jax.nn.gelu(before), before,
            jax.nn.silu(a @ (b + 3) + bias), (a @ (b + 5) + bias).T, (b + 6).T @ a.T + bias[:, None])  # fmt: skip


for dtype, tolerance in ((np.float32, 2e-5), (np.float16, 4e-3), (BF16, 3e-2)):
    arrays = [normal(*shape, dtype=dtype) for shape in ((32, 48), (48, 40), (40,), (32, 40))]
    program(f"epilogues_{np.dtype(dtype).name}", epilogues, *arrays, tolerance=tolerance)
program("products", lambda a, b, z, i: (jnp.einsum("bij,bkj->bki", a, a), a @ b + b[0], (2 + 1j) * (z @ z.T) + z,
        lax.dot(i, i.T, preferred_element_type=np.int32), jnp.dot(b, b.T, precision="BF16_BF16_F32_X6")),
        normal(3, 32, 48), normal(48, 40), normal(32, 32, dtype=np.complex64), small(32, 64))  # fmt: skip


def f8_products(a, b, scale, bias, c):
    def product(s):
        return (a.astype(np.float32) * scale) @ (b.astype(np.float32) * s)

    y = jax.nn.relu(product(scale + 1))
    narrow = jnp.clip(y / (3 * scale), -448, 448).astype(F8)
    halves = (a.astype(np.float16) * scale.astype(np.float16)) @ (b.astype(np.float16) * scale.astype(np.float16))
    return narrow, jnp.abs(y).max(), product(scale + 2) + c, jax.nn.gelu(halves + bias)


program("f8_products", f8_products, small(32, 64, dtype=F8), small(64, 48, dtype=F8), np.float32(0.25),
        normal(48, dtype=np.float16), normal(32, 48), tolerance=2e-3)  # fmt: skip


def convolve(x, w, strides=(1, 1), padding="SAME", **more):
    letters = "HWD"[: x.ndim - 2]
    labels = (f"N{letters}C", f"{letters}IO", f"N{letters}C")
    return lax.conv_general_dilated(x, w, strides, padding, dimension_numbers=labels, **more)


for name, (x, w, settings) in {
    "plain": ((2, 9, 8, 4), (3, 2, 4, 6), {}),
    "strided": ((2, 10, 9, 4), (3, 4, 4, 6), {"strides": (2, 3), "padding": ((2, 0), (1, 3))}),
    "dilated": ((2, 12, 9, 4), (3, 2, 4, 6), {"rhs_dilation": (2, 3), "strides": (2, 1)}),
    "transposed": ((2, 5, 4, 4), (3, 4, 4, 6), {"lhs_dilation": (2, 2), "padding": ((2, 1), (2, 2))}),
    "grouped": ((2, 9, 8, 6), (3, 3, 2, 9), {"feature_group_count": 3, "strides": (2, 1)}),
    "depthwise": ((2, 9, 8, 4), (3, 3, 1, 8), {"feature_group_count": 4}),
    "1d": ((2, 17, 3), (5, 3, 4), {"strides": (2,)}),
    "3d": ((2, 5, 6, 4, 3), (2, 3, 2, 3, 4), {"strides": (1, 2, 1)}),
}.items():
    program(f"convolution_{name}", with_gradients(partial(convolve, **settings), 2), normal(*x), normal(*w))


def activations(x, w, bias, side):
    y = [convolve(x, w + i) + bias for i in range(5)]
    return (jax.nn.relu(2 * convolve(x, -w) + bias + 3 * side), y[0] + side, jax.nn.elu(y[1]), jnp.clip(y[2], 0, 6),
            jnp.where(y[3] > 0, y[3], 0.25 * y[3]), jnp.tanh(y[4] / 64))  # fmt: skip


for dtype, tolerance in ((np.float32, 2e-5), (np.float16, 2e-2)):
    arrays = [normal(*shape, dtype=dtype) for shape in ((2, 6, 6, 8), (3, 3, 8, 8), (8,), (2, 6, 6, 8))]
    program(f"activations_{np.dtype(dtype).name}", activations, *arrays, tolerance=tolerance, use_runtime_fusion=True)


def int8_convolutions(x, w, bias):
    sums = [convolve(x, k, preferred_element_type=np.int32) for k in (w, -w, w + 1)]
    scaled = jax.nn.relu(sums[1].astype(np.float32) * 2 + bias)  # cuDNN would round a fraction, not cut it.
    return jnp.clip(sums[0], -128, 127).astype(np.int8), jnp.clip(scaled, -128, 127).astype(np.int8), sums[2] * 1.0


for channels in (4, 32):
    arrays = small(2, 6, 6, channels), small(3, 3, channels, channels), small(channels, dtype=np.float32)
    program(f"int8_convolutions_{channels}", int8_convolutions, *arrays)


def f8_convolution(x, w, scale):
    y = jax.nn.relu(convolve(x.astype(np.float32) * scale, w.astype(np.float32) * scale))
    return jnp.clip(y * scale, -448, 448).astype(F8), jnp.abs(y).max()


program("f8_convolution", f8_convolution, small(2, 6, 6, 16, dtype=F8), small(3, 3, 16, 16, dtype=F8), np.float32(0.5))


def layer_norm(x, scale, bias):
    mean = x.sum(-1, keepdims=True) * np.float32(1 / 32)
    variance = ((x - mean) * (x - mean)).sum(-1, keepdims=True) * np.float32(1 / 32)
    return (x - mean) * lax.rsqrt(variance + 0.001) * scale + bias


program("layer_norm", layer_norm, normal(4, 6, 32), normal(32), normal(32), enable_cudnn_layer_norm=True)
program("sorts", lambda x, i: (jnp.sort(x), jnp.argsort(x[0], descending=True), lax.sort_key_val(i, i * 3 % 7),
        lax.top_k(x, 8), jnp.cumsum(i), lax.cumsum(x[0], reverse=True)),
        normal(2, 40000), RANDOM.permutation(70000).astype(np.uint32), tolerance=1e-4)  # fmt: skip
program("random", lambda k: jax.random.bits(jax.random.wrap_key_data(k), (5, 7)), np.uint32([1, 2]), tolerance=0)


def factorizations(a, b):
    square, results = a[..., :4, :4], []
    gram = square @ square.conj().mT + jnp.eye(4)
    for matrix in (a, a.mT):
        for algorithm in (None, lax.linalg.SvdAlgorithm.QR):
            u, s, v = lax.linalg.svd(matrix, full_matrices=False, algorithm=algorithm)
            results += [s, u * s[..., None, :] @ v, lax.linalg.svd(matrix, compute_uv=False, algorithm=algorithm)]
    values, vectors = jnp.linalg.eigh(gram)
    q, r, order = jax.scipy.linalg.qr(a, pivoting=True)
    results += [values, vectors * values[..., None, :] @ vectors.conj().mT, jnp.linalg.cholesky(gram), q @ r, order]
    results += [jnp.linalg.solve(gram, b), jnp.linalg.qr(a), lax.linalg.lu(a), lax.linalg.tridiagonal(gram)]
    results += [lax.linalg.triangular_solve(gram, b.mT, lower=True, transpose_a=True, conjugate_a=True)]
    roots, right = jnp.linalg.eig(square)
    results += [jnp.sort(abs(roots)), (square @ right - right * roots[..., None, :]) + 1]
    return results, lax.linalg.tridiagonal_solve(
        b[..., 0].at[..., 0].set(0), b[..., 1] + 9, b[..., 2].at[..., -1].set(0), b
    )


program("factorizations_real", factorizations, normal(6, 4), normal(4, 3), tolerance=1e-4)
program("factorizations_complex", factorizations, normal(2, 6, 4, dtype=np.complex64),
        normal(2, 4, 3, dtype=np.complex64), tolerance=1e-4)  # fmt: skip
program("updates", lambda a, c, w: (jnp.tril(lax.linalg.symmetric_product(a, c, alpha=2.0, beta=0.5)),
        lax.linalg.symmetric_product(a, c, symmetrize_output=True), lax.linalg.cholesky_update(jnp.triu(c @ c.T), w)),
        normal(5, 3), normal(5, 5), normal(5))  # fmt: skip


def attend(implementation, settings, q, k, v, *more):
    given = dict(zip(settings.get("extra", ()), more, strict=True))
    known = {key: value for key, value in settings.items() if key != "extra"}
    y = jax.nn.dot_product_attention(q, k, v, implementation=implementation, **known, **given)
    lengths = given.get("query_seq_lengths")
    return y if lengths is None else y * (jnp.arange(y.shape[1]) < lengths[:, None])[..., None, None]


LENGTHS = np.int32([9, 16]), np.int32([16, 5])
for name, (heads, settings, more, varied) in {
    "plain": (4, {}, (), 3),
    "causal_shared_heads": (2, {"is_causal": True, "scale": 0.3}, (), 3),
    "window": (4, {"is_causal": True, "local_window_size": (5, 0)}, (), 3),
    "bias": (4, {"extra": ["bias"]}, (normal(1, 4, 16, 16, dtype=BF16),), 4),
    "mask": (4, {"extra": ["mask"]}, (RANDOM.random((2, 1, 16, 16)) < 0.7,), 3),
    "padded": (4, {"extra": ["query_seq_lengths", "key_value_seq_lengths"]}, LENGTHS, 3),
}.items():
    on_gpu, on_cpu = (with_gradients(partial(attend, by, settings), varied) for by in ("cudnn", "xla"))
    arrays = [normal(2, 16, count, 32, dtype=BF16) for count in (4, heads, heads)]
    program(f"attention_{name}", on_gpu, *arrays, *more, on_cpu=on_cpu, tolerance=3e-2)


def modules_of(function, args, flags, specs, gpu, folder):
    """The module as JAX lowers it if that has calls, and as XLA compiles it."""
    if gpu == "rocm":
        return [jax.jit(function, keep_unused=True).trace(*args).lower(lowering_platforms=("rocm",)).as_text()]
    description = (Path(specs) / f"{gpu}.txtpb").read_text()
    device = topologies.get_topology_desc("gpu", "cuda", target_config=description, topology="1x1x1").devices[0]
    there = jax.sharding.SingleDeviceSharding(device)
    shapes = [jax.ShapeDtypeStruct(np.shape(a), a.dtype, sharding=there) for a in args]
    lowered = jax.jit(function, keep_unused=True, out_shardings=there).lower(*shapes)
    dumps = {f"xla_dump_{what}": True for what in ("large_constants", "hlo_as_proto", "hlo_as_text")}
    options = {"xla_gpu_enable_triton_gemm": False, "xla_dump_to": str(folder), "xla_dump_hlo_pass_re": ".*"}
    with contextlib.suppress(jax.errors.JaxRuntimeError):
        lowered.compile(options | dumps | flags)
    ours = min(folder.glob("module_*.jit_*")).name.split(".")[0]  # XLA compiles pieces of it as modules too.
    last = max(folder.glob(f"{ours}.*.after_*.before_*.txt"))
    return [lowered.as_text(), last.read_text(), last.with_suffix(".hlo.pb").read_bytes()]


def fault_of(hlo, module, args, expected, tolerance, folder):
    (folder / "module").write_bytes(module.encode() if isinstance(module, str) else module)
    np.savez(folder / "in.npz", *args)
    command = [hlo, "run", folder / "module", folder / "in.npz", "-o", folder / "out.npz"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode:
        return run.stderr[:400]
    for i, (got, wanted) in enumerate(zip(np.load(folder / "out.npz").values(), expected, strict=True)):
        got, wanted = got.view(wanted.dtype).astype(complex), wanted.astype(complex)
        if not abs(got - wanted).max() <= tolerance * abs(wanted).max():
            return f"result {i} is off by {abs(got - wanted).max():.3g}, of {abs(wanted).max():.3g}"
    return None


def main(hlo, specs, gpus, pattern=""):
    tally = Counter()
    for name, (function, on_cpu, args, tolerance, flags) in PROGRAMS.items():
        if not re.search(pattern, name):
            continue
        expected = [np.asarray(x) for x in jax.tree.leaves(jax.jit(on_cpu)(*args))]
        for gpu in gpus.split(","):
            if gpu == "rocm" and name.startswith("attention"):
                continue
            with tempfile.TemporaryDirectory() as folder:
                modules = modules_of(function, args, flags, specs, gpu, Path(folder))
                faults = [fault_of(hlo, module, args, expected, tolerance, Path(folder)) for module in modules]
            found = re.findall(r'custom_call_target="([^"]*)|custom_call @"?([\w$]*)', modules[:2][-1])
            tally["wrong" if any(faults) else "right"] += 1
            print(name, gpu, faults if any(faults) else "right", *sorted({a or b for a, b in found}), flush=True)
    print(dict(tally))
    return tally["wrong"] > 0


if __name__ == "__main__":
    # JAX asks a real device for these two before it lowers an attention to cuDNN's.
    with (
        mock.patch.object(fused, "check_cudnn_version", return_value=91000),
        mock.patch.object(fused, "check_compute_capability", return_value=True),
    ):
        sys.exit(main(*sys.argv[1:]))
