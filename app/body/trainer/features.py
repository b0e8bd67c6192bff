"""What the network is given at each tick. `src/estimate/features.rs` is the same in Rust."""
import math
from dataclasses import dataclass

import numpy as np

from rotations import Z, Array, length, rotate, turn_level
from skeleton import ALONG, ELBOWS, FEET, HANDS, HEAD, HIPS, KNEES, RATE_HZ, UPPER_CHEST

SENSORS = [HEAD, *HANDS, UPPER_CHEST, HIPS, *ELBOWS, *KNEES, *FEET]
# The sensors that each side of the network sees: the head, its own hand, the chest, the waist and its own limbs.
VIEWS = [[0, 1 + side, 3, 4, 5 + side, 7 + side, 9 + side] for side in range(2)]
MIRROR = np.array([-1, 1, 1], np.float32)
INPUTS = 117
FACING_SHARE = 0.2
TRAIL_SHARES = (0.12, 0.025)
LIMIT = 8


@dataclass
class Sensed:
    """A performance as tracking reports it, scaled to a player of average height."""
    positions_m: Array  # [frame, sensor, 3]
    rotations: Array  # [frame, sensor, 4]
    present: Array  # [frame, sensor]
    offsets_m: Array  # [bone, 3]: the skeleton that the player is taken to have.


def axes(rotations: Array, bones: list[int]) -> Array:
    """[frame, bone, 2, 3]: each bone's own axis and its back. Unlike quaternions, they never jump."""
    return np.stack([rotate(rotations, ALONG[bones]), rotate(rotations, Z)], axis=2)


def facing_rad(head: Array) -> Array:
    """The head's heading, a little late. An upside-down head has none, and leaves it as it is."""
    headings, sureness = (2 * np.arctan2(head[:, 1], head[:, 3])).tolist(), (head[:, 1]**2 + head[:, 3]**2).tolist()
    facing, result = headings[0], []
    for heading, sure in zip(headings, sureness):
        facing += FACING_SHARE * sure * math.remainder(heading - facing, math.tau)
        result.append(facing)
    return np.array(result, np.float32)


def trail_m(head_m: Array, share: float) -> Array:
    """From a point that trails the head, to the head."""
    (x, y, z), result = head_m[0].tolist(), []
    for now_x, now_y, now_z in head_m.tolist():
        x, y, z = x + share * (now_x - x), y + share * (now_y - y), z + share * (now_z - z)
        result.append((x, y, z))
    return np.asarray(head_m - np.array(result, np.float32))


def change(values: Array) -> Array:
    return np.diff(values, axis=0, prepend=values[:1])


def features(sensed: Sensed) -> tuple[Array, Array]:
    """The inputs, as [frame, side, INPUTS], and the facing in whose space they are. The left side's are mirrored."""
    frames, head_m = len(sensed.present), sensed.positions_m[:, 0]
    facing, here = facing_rad(sensed.rotations[:, 0]), sensed.present.astype(np.float32)
    stayed = here * np.concatenate([0 * here[:1], here[:-1]])

    pointing = axes(sensed.rotations, SENSORS)
    places, speeds = 3 * (sensed.positions_m - head_m[:, None]), RATE_HZ * change(sensed.positions_m)
    places[:, 0, 1] = 4 * (head_m[:, 1] - 1.4)
    places[:, 1:, 1] += 1.5
    speeds[:, 1:] -= speeds[:, :1]
    each = np.concatenate([places[:, :, None], pointing, (speeds * stayed[..., None])[:, :, None]], axis=2)
    turning = 12 * change(pointing[:, :3]) * stayed[:, :3, None, None]
    push = 6 * change(speeds[:, 0])
    push[:2] = 0
    head = np.stack([push, 4 * trail_m(head_m, TRAIL_SHARES[0]), 2 * trail_m(head_m, TRAIL_SHARES[1])], axis=1)
    each, turning, head = (turn_level(part, -facing) for part in (each * here[..., None, None], turning, head))

    arm_m, leg_m = (float(length(sensed.offsets_m[[a[1], b[1]]]).sum()) for a, b in ((ELBOWS, HANDS), (KNEES, FEET)))
    body = np.broadcast_to(np.array([15 * (arm_m - 0.53), 15 * (leg_m - 0.84)], np.float32), (frames, 2))
    sides = []
    for view, sign in zip(VIEWS, (-1, 1)):
        parts = [each[:, view], turning[:, view[:2]], head]
        vectors = np.concatenate([part.reshape(frames, -1, 3) for part in parts], axis=1)
        vectors[..., 0] *= sign
        numbers = [here[:, view], stayed[:, :1], 12 * sign * change(facing)[:, None], 3 * speeds[:, 0, 1:2], body]
        sides.append(np.concatenate([vectors.reshape(frames, -1), *numbers], axis=1))
    return np.clip(np.stack(sides, axis=1), -LIMIT, LIMIT), facing
