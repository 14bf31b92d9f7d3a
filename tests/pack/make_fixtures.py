"""Writes a streaming model, its weights, and what JAX makes of 1,000 frames. Needs JAX."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

HERE = Path(__file__).parent
FRAMES, FEATURES, HIDDEN, HISTORY = 1000, 4, 8, 16


def step(
    w: jax.Array, gain: jax.Array, frame: jax.Array, h: jax.Array, history: jax.Array, count: jax.Array
) -> tuple[jax.Array, jax.Array, jax.Array, jax.Array]:
    """A recurrent cell, and a ring buffer of its states. The score reads both the old state and the new."""
    new = jnp.tanh(jnp.concatenate([frame, h]) @ (w * gain[:, None]).T)
    history = jax.lax.dynamic_update_slice(history, new[None], (count % HISTORY, 0))
    return jnp.stack([history.mean(), new @ h]), new, history, count + 1


def frame_at(index: int) -> jax.Array:
    """stream.c has the same formula."""
    return jnp.array([((index * FEATURES + i) * 37 % 101 - 50) / 64 for i in range(FEATURES)], jnp.float32)


def main() -> None:
    random = np.random.default_rng(0)
    w = random.normal(0, 0.3, (HIDDEN, FEATURES + HIDDEN)).astype(np.float32)
    gain = random.uniform(0.5, 1, HIDDEN).astype(np.float32)
    state = [jnp.zeros(HIDDEN), jnp.zeros((HISTORY, HIDDEN)), jnp.int32(0)]
    jitted = jax.jit(step, donate_argnums=(3, 4, 5))
    (HERE / "stream.hlo").write_text(jitted.lower(w, gain, frame_at(0), *state).as_text("hlo").rstrip() + "\n")
    np.savez(HERE / "weights.npz", w=w, gain=gain)
    scores = []
    for index in range(FRAMES):
        score, *state = jitted(w, gain, frame_at(index), *state)
        scores.append(np.asarray(score))
    np.savetxt(HERE / "scores.txt", scores, fmt="%.7f")


if __name__ == "__main__":
    main()
