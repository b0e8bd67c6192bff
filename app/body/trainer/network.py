"""The network and its file. `src/estimate/network.rs` runs the same in Rust.

It has a left and a right half, which share their weights, so a mirrored performance gives the mirrored body. A layer
works on the halves' sum and on their difference, which takes half the multiplications of a plain one as wide.
"""
import struct
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

from features import INPUTS

Layer = dict[str, jax.Array]
Weights = dict[str, Layer]

WIDE, PAST, FUTURE, OUTPUTS = 128, 96, 64, 80
# Each layer's inputs and outputs on one side, in the file's order.
LAYERS = {
    "sense": (INPUTS, WIDE), "past in": (WIDE, 3 * PAST), "past loop": (PAST, 3 * PAST),
    "think": (WIDE + PAST, WIDE), "pose": (WIDE, OUTPUTS),
    "future in": (WIDE, 3 * FUTURE), "future loop": (FUTURE, 3 * FUTURE),
    "rethink": (WIDE + FUTURE, WIDE), "repose": (WIDE, OUTPUTS),
}
MAGIC = b"EFBODY01"


def initial(seed: int) -> Weights:
    """Random weights that stand upright with hanging arms."""
    random, weights = np.random.default_rng(seed), {}
    upright, hanging = [0, 1, 0, 0, 0, 1], [0.2, -1, 0, 0, 0, 1]
    for name, (inputs, outputs) in LAYERS.items():
        size, bias = (0.05 if outputs == OUTPUTS else 0.6) / np.sqrt(inputs), np.zeros(outputs)
        if outputs == OUTPUTS:
            bias[:72] = upright * 5 + [1, 0, 0, 0, 0, 1] + hanging * 3 + upright * 3
        elif name.endswith("loop"):
            bias[outputs // 3:2 * outputs // 3] = np.linspace(-1, 3, outputs // 3)  # Memories short and long.
        even, odd = random.normal(0, size, (2, inputs, outputs))
        weights[name] = {"even": jnp.asarray(even), "odd": jnp.asarray(odd), "bias": jnp.asarray(bias)}
    return weights


def apply(layer: Layer, halves: jax.Array) -> jax.Array:
    """The first axis of `halves` is the side."""
    even, odd = (halves[0] + halves[1]) @ layer["even"] + layer["bias"], (halves[0] - halves[1]) @ layer["odd"]
    return jnp.stack([even + odd, even - odd])


def recur(weights: Weights, name: str, memory: jax.Array, inputs: jax.Array, clear: jax.Array) -> jax.Array:
    """A gated recurrent unit over [side, frame, lane, input]. The future's runs backward."""
    def tick(memory: jax.Array, now: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        memory = memory * (1 - now[1])[:, None]
        given, held = jnp.split(now[0], 3, axis=-1), jnp.split(apply(weights[name + " loop"], memory), 3, axis=-1)
        recall, keep = jax.nn.sigmoid(given[0] + held[0]), jax.nn.sigmoid(given[1] + held[1])
        memory = keep * memory + (1 - keep) * jnp.tanh(given[2] + recall * held[2])
        return memory, memory

    given = apply(weights[name + " in"], inputs).swapaxes(0, 1)
    return jax.lax.scan(tick, memory, (given, clear), reverse=name == "future")[1].swapaxes(0, 1)


def run(weights: Weights, memory: jax.Array, inputs: jax.Array, forgets: jax.Array, ends: jax.Array,
        dropout: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
    """From [side, frame, lane, input]: the outputs for a tick later, those with hindsight, and the new memory."""
    sensed = jax.nn.relu(apply(weights["sense"], inputs)) * dropout[..., :WIDE]
    past = recur(weights, "past", memory, sensed, forgets)
    thought = jax.nn.relu(apply(weights["think"], jnp.concatenate([sensed, past * dropout[..., WIDE:]], axis=-1)))
    future = recur(weights, "future", jnp.zeros((2, inputs.shape[2], FUTURE)), thought, ends)
    rethought = jax.nn.relu(apply(weights["rethink"], jnp.concatenate([thought, future], axis=-1)))
    return apply(weights["pose"], thought), apply(weights["repose"], rethought), past[:, -1]


def save(weights: Weights, path: Path) -> None:
    """After MAGIC, each layer has its two sizes, a scale, its biases, then its weights as 16-bit multiples of that."""
    data = MAGIC
    for name, sizes in LAYERS.items():
        both = np.stack([weights[name]["even"], weights[name]["odd"]])
        scale = np.abs(both).max() / 32767
        data += struct.pack("<IIf", *sizes, scale) + np.asarray(weights[name]["bias"], "<f4").tobytes()
        data += np.round(both / scale).astype("<i2").tobytes()
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(data)
    partial.replace(path)


def load(path: Path) -> Weights:
    data, at, weights = path.read_bytes(), len(MAGIC), {}
    if not data.startswith(MAGIC):
        raise ValueError(f"{path} is not a file of the estimator's weights")
    for name, (inputs, outputs) in LAYERS.items():
        scale, bias = struct.unpack_from("<IIf", data, at)[2], np.frombuffer(data, "<f4", outputs, at + 12)
        both = np.frombuffer(data, "<i2", 2 * inputs * outputs, at + 12 + bias.nbytes).reshape(2, inputs, outputs)
        at += 12 + bias.nbytes + both.nbytes
        weights[name] = {"even": jnp.asarray(both[0] * scale), "odd": jnp.asarray(both[1] * scale),
                         "bias": jnp.asarray(bias)}
    return weights
