"""GPT-2, with random weights, for the judge's benchmark and for the faults that `hlo diff` must name in it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

Weights = dict[str, Any]


@dataclass(frozen=True)
class Transformer:
    """The defaults are those of GPT-2 small. Norms and softmax work in f32, whatever the type of the rest."""

    dtype: Any
    layers: int = 12
    width: int = 768
    heads: int = 12
    words: int = 50257
    positions: int = 1024
    tokens: int = 128
    mask_leak: int = 0

    def inputs(self) -> tuple[Weights, np.ndarray[Any, Any]]:
        """The weights are drawn as GPT-2 draws them before training."""
        random = np.random.default_rng(0)

        def drawn(*shape: int, mean: float = 0) -> np.ndarray[Any, Any]:
            return (mean + 0.02 * random.standard_normal(shape, np.float32)).astype(self.dtype)

        def norm() -> Weights:
            return {"gain": drawn(self.width, mean=1), "bias": drawn(self.width)}

        def dense(inputs: int, outputs: int) -> Weights:
            return {"matrix": drawn(inputs * self.width, outputs * self.width), "bias": drawn(outputs * self.width)}

        layers = [
            {"norms": [norm(), norm()], "qkv": dense(1, 3), "out": dense(1, 1), "up": dense(1, 4), "down": dense(4, 1)}
            for _ in range(self.layers)
        ]
        weights = {"words": drawn(self.words, self.width), "positions": drawn(self.positions, self.width)}
        return {**weights, "layers": layers, "norm": norm()}, random.integers(0, self.words, self.tokens, np.int32)

    def norm(self, weights: Weights, x: jax.Array) -> jax.Array:
        wide = x.astype(jnp.float32)
        centered = wide - wide.mean(-1, keepdims=True)
        normal = centered * jax.lax.rsqrt((centered * centered).mean(-1, keepdims=True) + 1e-5)
        return jnp.asarray(normal.astype(self.dtype) * weights["gain"] + weights["bias"])

    def attend(self, qkv: jax.Array) -> jax.Array:
        q, k, v = (part.reshape(self.tokens, self.heads, -1) for part in jnp.split(qkv, 3, -1))
        scores = jnp.einsum("qhd,khd->hqk", q, k).astype(jnp.float32) / np.sqrt(q.shape[-1], dtype=np.float32)
        place = jnp.arange(self.tokens)
        masked = jnp.where(place[:, None] >= place - self.mask_leak, scores, -1e30)
        return jnp.einsum("hqk,khd->qhd", jax.nn.softmax(masked).astype(self.dtype), v).reshape(self.tokens, -1)

    def __call__(self, weights: Weights, tokens: jax.Array) -> jax.Array:
        def dense(part: Weights, x: jax.Array) -> jax.Array:
            return jnp.asarray(x @ part["matrix"] + part["bias"])

        x = weights["words"][tokens] + weights["positions"][: self.tokens]
        for layer in weights["layers"]:
            x += dense(layer["out"], self.attend(dense(layer["qkv"], self.norm(layer["norms"][0], x))))
            up = dense(layer["up"], self.norm(layer["norms"][1], x))
            x += dense(layer["down"], up * 0.5 * (1 + jax.lax.erf(up * 0.5**0.5)))
        return jnp.asarray(self.norm(weights["norm"], x) @ weights["words"].T)


def save(path: Path, tree: Any) -> Path:
    arrays = [np.asarray(leaf) for leaf in jax.tree.leaves(tree)]
    np.savez(path, *[array.view("V2") if array.dtype == jnp.bfloat16 else array for array in arrays])
    return path
