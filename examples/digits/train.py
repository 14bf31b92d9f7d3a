"""Trains a small convolutional network on handwritten digits, and writes the files beside this script."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax
from sklearn.datasets import load_digits

Weights = dict[str, jax.Array]
CHANNELS, TRAINING_IMAGES, STEPS = 12, 1400, 1500


def logits(weights: Weights, images: jax.Array) -> jax.Array:
    """Takes 8 by 8 images whose pixels count ink from 0 to 16."""
    x = images.astype(jnp.float32)[..., None] / 16
    x = jax.lax.conv_general_dilated(x, weights["kernel"], (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC"))
    x = jax.nn.relu(x + weights["kernel_bias"])
    x = jax.lax.reduce_window(x, -jnp.inf, jax.lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
    return x.reshape(len(x), -1) @ weights["dense"] + weights["dense_bias"]


def train(images: jax.Array, labels: jax.Array) -> Weights:
    kernel_key, dense_key = jax.random.split(jax.random.key(0))
    weights = {
        "kernel": 0.3 * jax.random.normal(kernel_key, (3, 3, 1, CHANNELS)),
        "kernel_bias": jnp.zeros(CHANNELS),
        "dense": 0.05 * jax.random.normal(dense_key, (4 * 4 * CHANNELS, 10)),
        "dense_bias": jnp.zeros(10),
    }
    optimizer = optax.adamw(0.01, weight_decay=0.3)

    def loss(weights: Weights, batch: jax.Array) -> jax.Array:
        return optax.softmax_cross_entropy_with_integer_labels(logits(weights, images[batch]), labels[batch]).mean()

    def step(state: tuple[Weights, optax.OptState], batch: jax.Array) -> tuple[tuple[Weights, optax.OptState], None]:
        weights, moments = state
        updates, moments = optimizer.update(jax.grad(loss)(weights, batch), moments, weights)
        return (optax.apply_updates(weights, updates), moments), None

    batches = jax.random.randint(jax.random.key(1), (STEPS, 64), 0, len(images))
    (weights, _), _ = jax.lax.scan(step, (weights, optimizer.init(weights)), batches)
    return dict(weights)


def main() -> None:
    digits = load_digits()
    images, labels = digits.images.astype(np.uint8), digits.target
    weights = train(jnp.asarray(images[:TRAINING_IMAGES]), jnp.asarray(labels[:TRAINING_IMAGES]))

    def classify(images: jax.Array) -> jax.Array:
        return jax.nn.softmax(logits(weights, images))

    images, labels = images[TRAINING_IMAGES:], labels[TRAINING_IMAGES:]
    print(f"{(classify(images).argmax(1) == labels).sum()} of {len(images)} held-out images are read correctly")

    # The first held-out image of each digit.
    samples = images[[np.flatnonzero(labels == digit)[0] for digit in range(10)]]
    folder = Path(__file__).parent
    (folder / "digits.mlir").write_text(jax.jit(classify).lower(samples).as_text())
    np.save(folder / "images.npy", samples)
    np.save(folder / "probabilities.npy", jax.jit(classify)(samples))


if __name__ == "__main__":
    main()
