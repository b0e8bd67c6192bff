"""Turns captures into lessons: what tracking would have reported, and what the body really did."""
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

import postures
import variations
from features import SENSORS, Sensed, axes, features
from rotations import Y, Array, from_vector, length, multiply, rotate, turn_level
from skeleton import (AVERAGE_EYES_M, FEET, HEAD, RATE_HZ, TOES, Motion, build, measure_m)

# Which of SENSORS each rig has, and how often it is drawn. A random one takes what is left.
RIGS = {
    "head and hands": ([0, 1, 2], 0.61),
    "head": ([0], 0.04),
    "one hand": ([0, 1], 0.04),
    "waist and feet": ([0, 1, 2, 4, 9, 10], 0.07),
    "upper body": ([0, 1, 2, 3, 4, 5, 6], 0.08),
}
# How far each sensor may sit from its joint, and be turned on it.
MOUNT_M = np.array([0.008, 0.008, 0.008] + [0.015] * 8)[:, None]
MOUNT_RAD = np.array([[0.09, 0.03, 0.03]] + [[0.2, 0.13, 0.13]] * 2 + [[0.07] * 3] * 8)
PLANTED_MPS, ANKLE_M = 0.3, 0.078


class Lesson(NamedTuple):
    """Every array starts with the frame. Lengths are for a player of average height."""
    inputs: Array  # [side, INPUTS]
    facing_rad: Array
    starts: Array  # Whether an episode starts here.
    forgets: Array  # Whether the network's memory is cleared here.
    offsets_m: Array  # [bone, 3]: the skeleton to pose.
    joints_m: Array  # [bone, 3]: from the tracked head, in the facing's space.
    axes: Array  # [bone, 2, 3]: in the facing's space.
    planted: Array  # [side]


def planted(motion: Motion, joints_m: Array) -> Array:
    """Whether each foot stands still on the floor."""
    speeds = length(np.gradient(joints_m[:, FEET + TOES], axis=0))[..., 0] * RATE_HZ
    standing = (joints_m[:, TOES, 1] < 0.12) & (rotate(motion.rotations[:, FEET], Y)[..., 1] > 0.3)
    return np.asarray(standing & (np.minimum(speeds[:, :2], speeds[:, 2:]) < PLANTED_MPS))


def lesson(motion: Motion, present: Array, random: Generator, flaws: float, knows_skeleton: bool = False) -> Lesson:
    """`flaws` scales the errors of tracking and calibration; 0 is a perfect capture."""
    frames, (eyes_m, span_m) = len(present), measure_m(motion.offsets_m)
    # A player who is measured stands at ease, a little lower than a skeleton's T-pose.
    scale = AVERAGE_EYES_M / (eyes_m * (1 + flaws * random.normal(-0.005, 0.01)))
    joints_m = motion.positions_m() * scale
    offsets_m = build(span_m * scale * (1 + flaws * random.normal(0, 0.015)))
    positions_m, rotations = joints_m[:, SENSORS], motion.rotations[:, SENSORS]
    slipping = variations.drift(random, frames, 1, 33).reshape(-1, 11, 3)
    errors_rad = MOUNT_RAD * (random.normal(size=(11, 3)) + 0.4 * slipping)
    positions_m = positions_m + rotate(rotations, (flaws * MOUNT_M * random.normal(size=(11, 3))).astype(np.float32))
    positions_m += flaws * random.exponential(0.0003) * random.standard_normal(positions_m.shape, np.float32)
    sensed = Sensed(positions_m, multiply(rotations, from_vector(flaws * errors_rad)), present,
                    motion.offsets_m * scale if knows_skeleton else offsets_m)
    inputs, facing = features(sensed)
    # Some captures' ankles are lower than ours can go.
    joints_m[:, FEET, 1] = np.maximum(joints_m[:, FEET, 1], ANKLE_M * rotate(motion.rotations[:, FEET], Y)[..., 1])
    starts = np.arange(frames) == 0
    # Some episodes start with the last one's memory, so that no memory is too old or too odd to recover from.
    forgets = starts & (flaws == 0 or random.random() < 0.8)
    return Lesson(inputs, facing, starts, forgets, np.broadcast_to(sensed.offsets_m, (frames, 22, 3)),
                  turn_level(joints_m - positions_m[:, :1], -facing),
                  turn_level(axes(motion.rotations, list(range(22))), -facing), planted(motion, joints_m))


def wearing(sensors: list[int], frames: int) -> Array:
    return np.tile(np.isin(np.arange(len(SENSORS)), sensors), (frames, 1))


def join(lessons: list[Lesson]) -> Lesson:
    return Lesson(*(np.concatenate(part, dtype=np.float32) for part in zip(*lessons)))


class Teacher:
    """Draws endless varied episodes from some captures."""

    def __init__(self, captures: list[Motion], seed: int):
        self.captures, self.random = captures, np.random.default_rng(seed)
        odds, self.pauses = [], []
        for capture in captures:
            ticks = capture.at(np.arange(0, capture.duration_s(), 1 / RATE_HZ))
            joints_m = ticks.positions_m()
            low = np.mean(joints_m[:, HEAD, 1] < 0.5 * measure_m(capture.offsets_m)[0])
            # Long captures repeat themselves, and those near the floor are rare.
            odds.append(np.sqrt(capture.duration_s()) * (1 + 4 * low))
            slow = length(np.gradient(joints_m[:, HEAD], axis=0))[:, 0] * RATE_HZ < 0.15
            resting = slow & planted(ticks, joints_m).all(axis=1)
            self.pauses += [(capture, tick / RATE_HZ) for tick in np.flatnonzero(resting)]
        self.odds = np.array(odds) / sum(odds)

    def lessons(self, frames: int) -> Lesson:
        """Episodes end to end, for exactly so many frames."""
        episodes, total = [], 0
        while total < frames:
            episodes.append(self.episode())
            total += len(episodes[-1].starts)
        return Lesson(*(part[:frames] for part in join(episodes)))

    def capture(self) -> Motion:
        return self.captures[self.random.choice(len(self.captures), p=self.odds)]

    def excerpt(self) -> Motion:
        """Part of a capture, at another pace."""
        capture, random = self.capture(), self.random
        length_s = min(random.uniform(1.5, 11), capture.duration_s() * random.uniform(0.7, 1))
        step_s = np.exp(random.normal(0, 0.12)) / RATE_HZ
        return capture.at(random.uniform(0, capture.duration_s() - length_s) + np.arange(0, length_s, step_s))

    def arms(self, frames: int) -> Motion:
        """Some capture, played to and fro for so many frames."""
        capture = self.capture()
        phase = np.arange(frames) / RATE_HZ * self.random.uniform(0.2, 1) / capture.duration_s() + self.random.random()
        return capture.at(np.abs(phase % 2 - 1) * capture.duration_s())

    def pause(self) -> Motion:
        """A capture that comes to a stop, or has already, and stays there."""
        capture, time_s = self.pauses[self.random.integers(len(self.pauses))]
        before_s = min(time_s, self.random.choice([0, 2]))
        times_s = np.arange(-before_s, self.random.uniform(3, 9), 1 / RATE_HZ)
        return capture.at(time_s - 0.15 * np.logaddexp(0, -times_s / 0.15))

    def episode(self) -> Lesson:
        random = self.random
        rig = str(random.choice([*RIGS, "any"], p=[*(odds for _, odds in RIGS.values()), 0.16]))
        sensors = RIGS[rig][0] if rig in RIGS else [0, 1, 2, *(3 + np.flatnonzero(random.random(8) < random.random()))]
        lost = [side for side in range(2) if 1 + side not in sensors]
        kind, arms, propped = random.random(), random.random(), None
        is_made, is_pause = kind < 0.09, 0.09 <= kind < 0.16 and bool(self.pauses)
        if is_made:
            motion, propped = postures.perform(random, self.capture().offsets_m.copy(), int(random.integers(200, 500)))
        else:
            motion = self.pause() if is_pause else self.excerpt()
        frames, idle = len(motion.hips_m), is_made or is_pause
        variations.reshape(motion, random)
        if arms < (0.4 if idle else 0.05):
            variations.hold_controllers(motion, random)
        elif arms < (1 if is_made else 0.65 if is_pause else 0.09):
            variations.borrow_arms(motion, self.arms(frames))
        for side in lost if idle or arms < 0.09 else []:
            variations.hang_arm(motion, side)
        if random.random() < 0.6:
            variations.sway(motion, random, random.uniform(0, 0.05))
        if propped is not None:
            variations.rest_hands(motion, random, propped, not lost)
        if random.random() < (0.25 if idle else 0.07):
            variations.aim_hands(motion, random)
        if random.random() < (0.85 if is_pause else 0.45 if is_made else 0.12):
            variations.look_round(motion, random, random.uniform(0.5, 1) if is_pause else random.uniform(0.1, 0.7))

        present = wearing(sensors, frames)
        if len(sensors) > 1 and random.random() < 0.15:
            start = random.integers(frames)
            present[start:start + random.integers(5, 90), random.choice(sensors[1:])] = False
        knows_skeleton = random.random() < (0.7 if rig == "upper body" else 0.03)
        return lesson(motion, present, random, random.choice([0.4, 1, 1, 2], p=[0.3, 0.3, 0.3, 0.1]), knows_skeleton)
