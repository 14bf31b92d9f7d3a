"""Quantizes the trained network to int8, and counts the digits that it reads correctly on an emulated Cortex-M4.

    python3 quantize.py FOLDER

It leaves digits_int8.mlir there, which takes one image, for hlo pack. docs/embedding.md explains the method.
"""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from sklearn.datasets import load_digits
from train import TRAINING_IMAGES, Weights, logits, train

RUN_ON_BOARD = Path(__file__).resolve().parent.parent / "firmware/run"
LAYOUT = ("NHWC", "HWIO", "NHWC")
# The pixels are small integers already, which the float network divides by 16.
PIXEL_SCALE = 1 / 16


class Layer(NamedTuple):
    weights: jax.Array  # s8
    bias: jax.Array  # s32, in the units of the sums
    multiplier: jax.Array  # f32, from those units to the output's


def scale_of(samples: jax.Array) -> float:
    """The largest magnitude that calibration has seen becomes 127."""
    return float(jnp.abs(samples).max()) / 127


def quantize_layer(weights: jax.Array, bias: jax.Array, input_scale: float, output_scale: float) -> Layer:
    """Each output channel gets a scale of its own."""
    weight_scales = jnp.abs(weights).reshape(-1, len(bias)).max(0) / 127
    sum_scales = input_scale * weight_scales
    return Layer(
        jnp.round(weights / weight_scales).astype(jnp.int8),
        jnp.round(bias / sum_scales).astype(jnp.int32),
        sum_scales / output_scale,
    )


def quantize(weights: Weights, samples: jax.Array) -> tuple[Layer, Layer]:
    pixels = samples[..., None] * PIXEL_SCALE
    features = jax.lax.conv_general_dilated(pixels, weights["kernel"], (1, 1), "SAME", dimension_numbers=LAYOUT)
    feature_scale = scale_of(jax.nn.relu(features + weights["kernel_bias"]))
    return (
        quantize_layer(weights["kernel"], weights["kernel_bias"], PIXEL_SCALE, feature_scale),
        quantize_layer(weights["dense"], weights["dense_bias"], feature_scale, scale_of(logits(weights, samples))),
    )


def requantize(sums: jax.Array, layer: Layer, least: int) -> jax.Array:
    """A `least` of 0 is a ReLU."""
    scaled = (sums + layer.bias).astype(jnp.float32) * layer.multiplier
    return jnp.clip(jnp.round(scaled), least, 127).astype(jnp.int8)


def integer_logits(conv: Layer, dense: Layer, images: jax.Array) -> jax.Array:
    sums = jax.lax.conv_general_dilated(
        images[..., None], conv.weights, (1, 1), "SAME", dimension_numbers=LAYOUT, preferred_element_type=jnp.int32
    )
    x = requantize(sums, conv, least=0)
    x = jax.lax.reduce_window(x, np.int8(-128), jax.lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
    sums = jnp.dot(x.reshape(len(x), -1), dense.weights, preferred_element_type=jnp.int32)
    return requantize(sums, dense, least=-128)


def main(folder: Path) -> str | None:
    digits = load_digits()
    images, labels = digits.images.astype(np.int8), digits.target
    samples = jnp.asarray(images[:TRAINING_IMAGES])
    weights = train(samples, jnp.asarray(labels[:TRAINING_IMAGES]))
    conv, dense = quantize(weights, samples)
    network = jax.jit(lambda images: integer_logits(conv, dense, images))
    images, labels = images[TRAINING_IMAGES:], labels[TRAINING_IMAGES:]

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "digits_int8.mlir").write_text(network.lower(images[:1]).as_text())
    # The board gets all the held-out images as one batch.
    (folder / "batch.mlir").write_text(network.lower(images).as_text())
    np.save(folder / "batch.npy", images)
    files: list[str | Path] = [folder / "batch.mlir", folder / "batch.npy", "-o", folder / "board.npz"]
    subprocess.run([sys.executable, RUN_ON_BOARD, *files, "--kernels", "tile"], check=True)

    on_board = np.load(folder / "board.npz")["arr_0"]
    in_floats = (logits(weights, jnp.asarray(images)).argmax(1) == labels).sum()
    in_integers = (on_board.argmax(1) == labels).sum()
    print(f"Of {len(images)} held-out images, f32 reads {in_floats} correctly, and int8 on the board {in_integers}.")
    if not np.array_equal(on_board, network(images)):
        return "The board's logits are not JAX's."
    return "Quantizing has cost more than 1% of accuracy." if in_floats - in_integers > len(images) / 100 else None


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
