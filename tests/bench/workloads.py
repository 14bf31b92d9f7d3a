"""The programs that race.py times. Every operand is a parameter, so nothing can be folded away."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

jax.config.update("jax_enable_x64", True)
F32, BF16 = np.float32, jnp.bfloat16


@dataclass
class Workload:
    name: str
    function: Callable
    shapes: list[tuple[int, ...]]
    dtype: type = F32
    scale: float = 1.0
    numpy: Callable | None = None  # (out, *inputs): the same job by OpenBLAS or NumPy's loops

    def inputs(self) -> list[np.ndarray]:
        random = np.random.default_rng(0)
        if np.issubdtype(self.dtype, np.integer):
            return [random.integers(-100, 100, shape).astype(self.dtype) for shape in self.shapes]
        return [(self.scale * random.standard_normal(shape)).astype(self.dtype) for shape in self.shapes]


def matmul(name: str, lhs: tuple[int, ...], rhs: tuple[int, ...], dtype: type = F32) -> Workload:
    return Workload(name, jnp.matmul, [lhs, rhs], dtype, numpy=lambda out, a, b: np.matmul(a, b, out=out))


def widening_matmul(name: str, dtype: type, result: type) -> Workload:
    return Workload(name, lambda a, b: lax.dot(a, b, preferred_element_type=result), [(1024, 1024)] * 2, dtype)


def reduction(op: str, shape: tuple[int, ...], axis: int | None) -> Workload:
    name = f"{op} f32 {'x'.join(map(str, shape))} axis {'all' if axis is None else axis}"
    return Workload(
        name, lambda x: getattr(jnp, op)(x, axis), [shape], numpy=lambda out, x: getattr(np, op)(x, axis, out=out)
    )


def concatenation(name: str, shapes: list[tuple[int, ...]], axis: int) -> Workload:
    return Workload(
        name, lambda *xs: jnp.concatenate(xs, axis), shapes, numpy=lambda out, *xs: np.concatenate(xs, axis, out=out)
    )


def mlp(x, w1, w2, w3):
    return jax.nn.softmax(jax.nn.relu(jax.nn.relu(x @ w1) @ w2) @ w3)


def mlp_train_step(x, y, *weights):
    gradients = jax.grad(lambda ws: jnp.mean((mlp(x, *ws) - y) ** 2))(weights)
    return [w - 0.1 * g for w, g in zip(weights, gradients, strict=True)]


def cnn(x, k1, depthwise, k2, w):
    def conv(x, kernel, stride=1, groups=1):
        layout = ("NHWC", "HWIO", "NHWC")
        y = lax.conv_general_dilated(x, kernel, (stride,) * 2, "SAME", None, None, layout, groups)
        return jax.nn.relu(y)

    x = conv(x, k1)
    x = lax.reduce_window(x, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
    return conv(conv(x, depthwise, groups=x.shape[-1]), k2, stride=2).mean((1, 2)) @ w


def layer_norm(x):
    x = x - x.mean(-1, keepdims=True)
    return x * lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-5)


def transformer_block(x, qkv, out, up, down):
    q, k, v = (part.reshape(len(x), 8, -1) for part in jnp.split(layer_norm(x) @ qkv, 3, -1))
    scores = jax.nn.softmax(jnp.einsum("qhd,khd->hqk", q, k) / q.shape[-1] ** 0.5)
    x = x + jnp.einsum("hqk,khd->qhd", scores, v).reshape(x.shape) @ out
    return x + jax.nn.gelu(layer_norm(x) @ up) @ down


def lstm(xs, w):
    def step(state, x):
        h, c = state
        i, f, g, o = jnp.split(jnp.concatenate([x, h]) @ w, 4)
        c = jax.nn.sigmoid(f) * c + jax.nn.sigmoid(i) * jnp.tanh(g)
        h = jax.nn.sigmoid(o) * jnp.tanh(c)
        return (h, c), h

    zero = jnp.zeros(w.shape[1] // 4, xs.dtype)
    return lax.scan(step, (zero, zero), xs)[1]


def pendulums(state):
    def slope(s):
        return jnp.stack([s[1], -jnp.sin(s[0]) - 0.1 * s[1]])

    return lax.fori_loop(0, 1000, lambda _, s: s + 0.01 * slope(s + 0.005 * slope(s)), state)


def frame(a, b):
    return jnp.concatenate([a[None], b[None], jnp.cross(a, b)[None]])


GROUPS: dict[str, list[Workload]] = {
    "dot": [
        matmul("f32 128", (128, 128), (128, 128)),
        matmul("f32 512", (512, 512), (512, 512)),
        matmul("f32 2048", (2048, 2048), (2048, 2048)),
        matmul("f32 997x1003x501", (997, 1003), (1003, 501)),
        matmul("f32 row times matrix", (1, 2048), (2048, 2048)),
        matmul("f32 16 rows", (16, 1024), (1024, 1024)),
        matmul("f32 batch 48x128x64x128", (48, 128, 64), (48, 64, 128)),
        Workload("f32 512 a.T@b.T", lambda a, b: a.T @ b.T, [(512, 512)] * 2,
                 numpy=lambda out, a, b: np.matmul(a.T, b.T, out=out)),
        matmul("f64 512", (512, 512), (512, 512), np.float64),
        widening_matmul("bf16 1024 to f32", BF16, F32),
        widening_matmul("s8 1024 to s32", np.int8, np.int32),
    ],
    "reduce": [
        reduction("sum", (1 << 24,), None),
        reduction("sum", (512, 256), 1),
        reduction("sum", (4096, 1024), 1),
        reduction("sum", (4096, 1024), 0),
        reduction("sum", (64, 256, 256), 1),
        reduction("sum", (1 << 20, 3), 1),
        reduction("max", (4096, 1024), 1),
        reduction("argmax", (4096, 1024), 1),
        Workload("sum bf16 4096x1024 axis 1", lambda x: x.sum(1), [(4096, 1024)], BF16),
    ],
    "concatenate": [
        concatenation("2 of 1024x1024 axis 0", [(1024, 1024)] * 2, 0),
        concatenation("3 of 256x256 axis 1", [(256, 256)] * 3, 1),
        concatenation("widths 2 and 1", [(1 << 18, 2), (1 << 18, 1)], 1),
        concatenation("7 of width 1", [(1 << 17, 1)] * 7, 1),
        concatenation("32 of width 24", [(2048, 24)] * 32, 1),
        concatenation("100 of width 5", [(1000, 5)] * 100, 1),
    ],
    "model": [
        Workload("mlp", mlp, [(64, 784), (784, 512), (512, 512), (512, 10)], scale=0.1),
        Workload("mlp train step", mlp_train_step, [(64, 784), (64, 10), (784, 512), (512, 512), (512, 10)], scale=0.1),
        Workload("cnn", cnn, [(4, 64, 64, 3), (3, 3, 3, 32), (3, 3, 1, 32), (3, 3, 32, 64), (64, 10)], scale=0.3),
        Workload("transformer block", transformer_block,
                 [(128, 512), (512, 1536), (512, 512), (512, 2048), (2048, 512)], scale=0.04),
        Workload("lstm 100 steps", lstm, [(100, 64), (192, 512)], scale=0.1),
        Workload("logsumexp", lambda x: jax.nn.logsumexp(x, -1), [(1024, 1024)]),
        Workload("vmapped frames", jax.vmap(frame), [(100_000, 3)] * 2),
        Workload("ode 1000 steps", pendulums, [(2, 16)]),
    ],
    # Small enough for the other interpreters.
    "reference": [
        Workload("dot 48", jnp.matmul, [(48, 48)] * 2),
        Workload("sum 128x128", lambda x: x.sum(1), [(128, 128)]),
        Workload("argmax 64x128", lambda x: x.argmax(1), [(64, 128)]),
        Workload("logsumexp 64x128", lambda x: jax.nn.logsumexp(x, -1), [(64, 128)]),
        Workload("sort 16x128", lambda x: jnp.sort(x, -1), [(16, 128)]),
        Workload("frames 1000", jax.vmap(frame), [(1000, 3)] * 2),
        Workload("cnn", cnn, [(1, 12, 12, 3), (3, 3, 3, 8), (3, 3, 1, 8), (3, 3, 8, 8), (8, 10)], scale=0.3),
        Workload("transformer block", transformer_block,
                 [(16, 32), (32, 96), (32, 32), (32, 64), (64, 32)], scale=0.1),
    ],
}  # fmt: skip
