#!/usr/bin/env python3
"""Trains the body estimator on a folder of BVH files. See docs/estimator.md."""
import argparse
import subprocess
import sys
import time
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, Iterator

import jax
import jax.numpy as jnp
import numpy as np
import optax  # type: ignore[import-untyped]

import captures
import network
from episodes import RIGS, Lesson, Teacher, join, lesson, wearing
from loss import loss
from skeleton import RATE_HZ, Motion

# A step learns from so many frames of so many performances, each of which carries on from the last step.
FRAMES, LANES = 40, 32
STEPS_A_ROUND = 50
DROPOUT = 0.08
SHORTEST_S = 0.5


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="searched for .bvh files, with its subfolders")
    parser.add_argument("weights", type=Path, help="the file to write; it is brought up to date as training goes")
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rate", type=float, default=0.006, help="the highest learning rate")
    parser.add_argument("--start", type=Path, help="weights to carry on from, such as the built-in ones")
    parser.add_argument("--hold-out", nargs="+", default=[], metavar="PATTERN", help="names to score and not learn")
    parser.add_argument("--echoform", default="echoform", help="the program that converts other skeletons")
    return parser.parse_args()


def read_folder(options: argparse.Namespace) -> tuple[list[Motion], list[Motion]]:
    """The captures to learn from, and those held out."""
    taught: list[Motion] = []
    held_out: list[Motion] = []
    for path in sorted(path for path in options.folder.rglob("*") if path.suffix.lower() == ".bvh"):
        try:
            motion = captures.read(path, options.echoform)
        except (OSError, ValueError, IndexError, subprocess.CalledProcessError) as error:
            sys.exit(f"{path}: {error}")
        if motion.duration_s() < SHORTEST_S:
            print(f"{path}: left out, as it is shorter than {SHORTEST_S} s", file=sys.stderr)
        else:
            (held_out if any(fnmatch(path.stem, name) for name in options.hold_out) else taught).append(motion)
    if not taught:
        sys.exit(f"{options.folder} has no BVH file to learn from")
    for name, motions in (("Learning from", taught), ("Holding out", held_out)):
        print(f"{name} {len(motions)} captures, {sum(motion.duration_s() for motion in motions) / 60:.1f} minutes")
    return taught, held_out


def batches(whole: Lesson) -> Iterator[Lesson]:
    """Deals episodes that lie end to end into lanes, and gives FRAMES + 1 of each lane at a time."""
    each = len(whole.starts) // LANES
    lanes = Lesson(*(part[:each * LANES].reshape(LANES, each, *part.shape[1:]).swapaxes(0, 1) for part in whole))
    lanes.forgets[0] = 1
    for start in range(0, each - FRAMES, FRAMES):
        yield Lesson(*(part[start:start + FRAMES + 1] for part in lanes))


def exam(held_out: list[Motion]) -> list[Lesson]:
    """The held-out captures as a headset and two hands would report them, repeated to fill the lanes."""
    ticks = [motion.at(np.arange(0, motion.duration_s(), 1 / RATE_HZ)) for motion in held_out]
    random, sensors = np.random.default_rng(0), RIGS["head and hands"][0]
    lessons = [lesson(motion, wearing(sensors, len(motion.hips_m)), random, 0) for motion in ticks]
    frames = sum(len(motion.hips_m) for motion in ticks)
    return list(batches(join(lessons * (1 + LANES * 6 * FRAMES // frames)))) if lessons else []


def main() -> None:
    options = arguments()
    taught, held_out = read_folder(options)
    teacher, questions = Teacher(taught, options.seed), exam(held_out)
    weights = network.load(options.start) if options.start else network.initial(options.seed)
    rate = optax.join_schedules([optax.linear_schedule(0, options.rate, 50),
                                 optax.linear_schedule(options.rate, 0, options.steps - 50)], [50])
    optimiser = optax.chain(optax.clip_by_global_norm(2), optax.contrib.muon(rate, ns_steps=4, weight_decay=0.05))
    state, blank = optimiser.init(weights), jnp.zeros((2, LANES, network.PAST))

    @jax.jit
    def learn(weights: network.Weights, state: Any, memory: jax.Array, batch: Lesson, dropout: jax.Array) -> Any:
        slopes, (errors_m, memory) = jax.grad(loss, has_aux=True)(weights, memory, batch, dropout)
        updates, state = optimiser.update(slopes, state, weights)
        return optax.apply_updates(weights, updates), state, memory, errors_m

    def report(name: str, errors_m: list[jax.Array]) -> str:
        live, hindsight = 100 * np.mean(errors_m, axis=0)
        return f"; {name} {live:.2f} cm live, {hindsight:.2f} with hindsight"

    score, shape = jax.jit(loss), (2, 1, LANES, network.WIDE + network.PAST)
    step, start_s = 0, time.process_time()
    while step < options.steps:
        memory, errors_m = blank, []
        for batch in batches(teacher.lessons(LANES * (FRAMES * min(STEPS_A_ROUND, options.steps - step) + 1))):
            dropout = (teacher.random.random(shape) > DROPOUT).astype(np.float32) / (1 - DROPOUT)
            weights, state, memory, error_m = learn(weights, state, memory, batch, dropout)
            errors_m.append(error_m)
        step += len(errors_m)
        line = report("taught", errors_m)
        if step % (5 * STEPS_A_ROUND) == 0 or step == options.steps:
            memory, errors_m = blank, []
            for batch in questions:
                _, (error_m, memory) = score(weights, memory, batch, jnp.ones(shape))
                errors_m.append(error_m)
            line += report("held out", errors_m) if errors_m else ""
        network.save(weights, options.weights)
        print(f"Step {step} of {options.steps}, {time.process_time() - start_s:.0f} s of work{line}", flush=True)


if __name__ == "__main__":
    main()
