#!/usr/bin/env python3
"""Writes what the trainer makes of a few ticks with the built-in weights, for a test of the Rust to compare with.

Run it whenever data/estimator.bin changes.
"""
import json
from pathlib import Path
from typing import Any

import jax.numpy as jnp
import numpy as np

import loss
import network
import postures
import variations
from features import SENSORS, Sensed, features
from skeleton import FEET, HANDS, build

DATA = Path(__file__).resolve().parent.parent / "data"
TICKS, SPAN_M = 5, 1.5


def rounded(numbers: Any) -> Any:
    return np.asarray(numbers, float).round(6).tolist()


def main() -> None:
    random, offsets_m = np.random.default_rng(1), build(SPAN_M)
    motion, _ = postures.perform(random, offsets_m, 150)
    variations.hold_controllers(motion, random)
    variations.look_round(motion, random, 1)
    variations.sway(motion, random, 0.2)
    motion = motion.at(3 + 0.07 * np.arange(TICKS))
    present = random.random((TICKS, len(SENSORS))) < 0.8
    present[:, 0] = True
    sensed = Sensed(motion.positions_m()[:, SENSORS], motion.rotations[:, SENSORS], present, offsets_m)

    inputs, never = jnp.asarray(features(sensed)[0].swapaxes(0, 1)[:, :, None]), jnp.zeros((TICKS, 1))
    live, hindsight, _ = network.run(network.load(DATA / "estimator.bin"), jnp.zeros((2, 1, network.PAST)), inputs,
                                     never, never, jnp.ones(network.WIDE + network.PAST))
    joints_m = np.stack(loss.placed(*loss.predicted_axes(live[:, -1:]), offsets_m[None, None]), axis=-1)[:, 0, 0]
    poses = np.concatenate([sensed.positions_m, sensed.rotations], axis=-1)
    agreement = {
        "wrist_span_m": SPAN_M,
        "ticks": [[rounded(pose) if here else None for pose, here in zip(*tick)] for tick in zip(poses, present)],
        "live": rounded(live[:, -1].ravel()),
        "hindsight": rounded(hindsight[:, 0].ravel()),
        "ends_m": rounded(joints_m[[loss.PLACED.index(bone) for bone in HANDS + FEET]]),
    }
    (DATA / "estimator-agreement.json").write_text(json.dumps(agreement, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
