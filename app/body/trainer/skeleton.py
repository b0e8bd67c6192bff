"""The body's 22 bones, in stage space: metres, +Y up, facing -Z, with the right hand at +X."""
from dataclasses import dataclass

import numpy as np

from rotations import X, Y, Array, rotate, unit

RATE_HZ = 30
AVERAGE_EYES_M = 1.65
EYES_ABOVE_HEAD_M, TOES_ABOVE_FLOOR_M = 0.07, 0.02

NAMES = ["hips", "spine", "chest", "upperChest", "neck", "head"] + [
    side + bone for chain in (("Shoulder", "UpperArm", "LowerArm", "Hand"), ("UpperLeg", "LowerLeg", "Foot", "Toes"))
    for side in ("left", "right") for bone in chain]
PARENTS = [0, 0, 1, 2, 3, 4, 3, 6, 7, 8, 3, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20]
HIPS, SPINE, CHEST, UPPER_CHEST, NECK, HEAD = range(6)
# Left, then right.
COLLARS, SHOULDERS, ELBOWS, HANDS = ([6 + bone, 10 + bone] for bone in range(4))
THIGHS, KNEES, FEET, TOES = ([14 + bone, 18 + bone] for bone in range(4))
ARMS, LEGS = slice(6, 14), slice(14, 22)
SIGNS = np.array([-1, 1], np.float32)

# Each bone's own axis: outward for an arm, and up for the rest.
ALONG = np.array([Y] * 6 + [-X] * 4 + [X] * 4 + [Y] * 8)
# Row j marks the joints whose offsets add up to joint j's position.
CHAINS = np.eye(22, dtype=np.float32)
for _bone in range(1, 22):
    CHAINS[_bone] += CHAINS[PARENTS[_bone]]
CHAINS[:, 0] = 0

_ARM = np.array([[0.03, 0.11, 0], [0.15, 0, 0.01], [0.28, 0, 0], [0.25, 0, 0]])
_LEG = np.array([[0.09, -0.06, 0], [0, -0.42, 0], [0, -0.42, 0], [0, -0.06, -0.13]])
_TRUNK = [[0, 0, 0], [0, 0.1, 0], [0, 0.12, 0], [0, 0.13, 0], [0, 0.16, 0.01], [0, 0.09, -0.01]]
AVERAGE = np.concatenate([_TRUNK, _ARM * [-1, 1, 1], _ARM, _LEG * [-1, 1, 1], _LEG]).astype(np.float32)


@dataclass
class Motion:
    offsets_m: Array  # [bone, 3]: each joint from its parent in the T-pose.
    hips_m: Array  # [frame, 3]
    rotations: Array  # [frame, bone, 4]: each bone's turn away from the T-pose, in the stage.
    fps: float = RATE_HZ

    def positions_m(self) -> Array:
        return np.asarray(self.hips_m[:, None] + CHAINS @ rotate(self.rotations[:, PARENTS], self.offsets_m))

    def duration_s(self) -> float:
        return (len(self.hips_m) - 1) / self.fps

    def at(self, times_s: Array) -> "Motion":
        """One frame for each time. Neighbouring frames' quaternions must agree in sign."""
        frames = np.clip(times_s * self.fps, 0, len(self.hips_m) - 1.001)
        before, share = frames.astype(int), (frames % 1).astype(np.float32)[:, None]
        rotations = self.rotations[before] * (1 - share[:, None]) + self.rotations[before + 1] * share[:, None]
        hips_m = self.hips_m[before] * (1 - share) + self.hips_m[before + 1] * share
        return Motion(self.offsets_m.copy(), hips_m, unit(rotations))


def measure_m(offsets_m: Array) -> tuple[float, float]:
    """The eye height and the wrist span in a T-pose."""
    rest_m = CHAINS @ offsets_m
    eyes_m = rest_m[HEAD, 1] + EYES_ABOVE_HEAD_M - rest_m[TOES, 1].mean() + TOES_ABOVE_FLOOR_M
    return float(eyes_m), float(rest_m[HANDS[1], 0] - rest_m[HANDS[0], 0])


def build(span_m: float) -> Array:
    """The offsets that `Estimate::proportions` gives a player of average height with this span."""
    offsets_m, extra_m = AVERAGE.copy(), (span_m - 1.42) / 2
    offsets_m[SHOULDERS, 0] += 0.25 * extra_m * SIGNS
    offsets_m[ELBOWS + HANDS] *= 1 + 0.75 * extra_m / 0.53
    return offsets_m
