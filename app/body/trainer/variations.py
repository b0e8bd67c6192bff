"""Ways to make a capture more like a player in a headset. Each changes a motion in place."""
import numpy as np
from numpy.random import Generator

from rotations import X, Y, Z, Array, about, arc, cross, dot, from_vector, inverse, length, multiply, rotate, unit
from skeleton import (ARMS, COLLARS, ELBOWS, HANDS, HEAD, KNEES, LEGS, NECK, RATE_HZ, SHOULDERS, SIGNS, SPINE, THIGHS,
                      UPPER_CHEST, Motion)


def drift(random: Generator, frames: int, period_s: float, columns: int) -> Array:
    """Smooth noise of about unit size, which takes a new value every period."""
    at = np.arange(frames) / (period_s * RATE_HZ) + random.random()
    keys, before, share = random.normal(size=(int(at[-1]) + 2, columns)), at.astype(int), at[:, None] % 1
    share = share * share * (3 - 2 * share)
    return np.asarray(keys[before] * (1 - share) + keys[before + 1] * share, np.float32)


def reshape(motion: Motion, random: Generator) -> None:
    """Gives it other proportions. The travel grows with the legs, so planted feet stay planted."""
    legs, trunk, collars, upper, lower = np.exp(random.normal(0, (0.03, 0.04, 0.08, 0.04, 0.06)))
    if random.random() < 0.08:
        legs *= 0.88  # A child.
    motion.offsets_m[LEGS] *= legs
    motion.hips_m *= legs
    motion.offsets_m[SPINE:HEAD + 1] *= trunk
    motion.offsets_m[COLLARS] *= trunk
    for bones, scale in ((SHOULDERS, collars), (ELBOWS, upper), (HANDS, lower)):
        motion.offsets_m[bones] *= scale


def look_round(motion: Motion, random: Generator, size: float) -> None:
    """Turns the head on the body."""
    yaw, pitch = size * np.tanh(0.7 * drift(random, len(motion.hips_m), random.uniform(0.5, 2), 2).T)
    chest = motion.rotations[:, UPPER_CHEST]
    for bone, share in ((NECK, 0.3), (HEAD, 1.0)):
        turned = multiply(about(rotate(chest, Y), 1.3 * share * yaw), motion.rotations[:, bone])
        motion.rotations[:, bone] = multiply(turned, about(X, 0.75 * share * pitch))


def sway(motion: Motion, random: Generator, size_rad: float) -> None:
    """Bends the spine this way and that."""
    bend = size_rad * drift(random, len(motion.hips_m), random.uniform(0.8, 3), 3)
    shares = np.array([0.4, 0.7] + [1] * 11, np.float32)[:, None]
    above = slice(SPINE, ARMS.stop)
    motion.rotations[:, above] = multiply(from_vector(bend[:, None] * shares), motion.rotations[:, above])


def borrow_arms(motion: Motion, other: Motion) -> None:
    """Gives it the arms of a motion of as many frames, or of one frame."""
    on_chest = multiply(inverse(other.rotations[:, UPPER_CHEST, None]), other.rotations[:, ARMS])
    motion.rotations[:, ARMS] = multiply(motion.rotations[:, UPPER_CHEST, None], on_chest)


def pose_arm(motion: Motion, side: int, forward_rad: float, out_rad: float, bend_rad: float, roll_rad: float) -> None:
    """Holds an arm still on the chest. With no angles it hangs with its palm to the thigh."""
    sign, chest = SIGNS[side], motion.rotations[:, UPPER_CHEST]
    upper = multiply(multiply(chest, about(X, forward_rad)), about(Z, -sign * (np.pi / 2 - out_rad)))
    lower = multiply(upper, about(Y, sign * bend_rad))
    motion.rotations[:, COLLARS[side]:HANDS[side] + 1] = np.stack(
        [chest, upper, lower, multiply(lower, about(X, roll_rad))], axis=1)


def hang_arm(motion: Motion, side: int) -> None:
    pose_arm(motion, side, -0.08, 0.14, 0.35, 0)


def hold_controllers(motion: Motion, random: Generator) -> None:
    usual = random.uniform((-0.3, 0.05, 0.7, -0.6), (0.6, 0.35, 1.9, 0.2))
    for side in range(2):
        pose_arm(motion, side, *(usual + random.normal(0, 0.1, 4)))


def aim_hands(motion: Motion, random: Generator) -> None:
    """Points the hands ahead with the thumbs up, as at a menu, or any other way, whatever the arms do."""
    across, frames = rotate(motion.rotations[:, UPPER_CHEST], X), len(motion.hips_m)
    ahead = about(Y, np.arctan2(-across[:, 2], across[:, 0])[:, None] + SIGNS * np.pi / 2)
    astray_rad = random.choice([0.15, 0.8]) * drift(random, frames, random.uniform(1, 6), 6).reshape(frames, 2, 3)
    motion.rotations[:, HANDS] = multiply(multiply(ahead, about(X, np.pi / 2)), from_vector(astray_rad))


def reach(motion: Motion, joints_m: Array, wrists_m: Array) -> None:
    """Brings the wrists toward new places, bending each elbow in the plane that it is in."""
    shoulders_m, (a, b) = joints_m[:, SHOULDERS], (length(motion.offsets_m[bones]) for bones in (ELBOWS, HANDS))
    upper, lower = joints_m[:, ELBOWS] - shoulders_m, joints_m[:, HANDS] - joints_m[:, ELBOWS]
    along, distance = unit(wrists_m - shoulders_m), np.clip(length(wrists_m - shoulders_m), 0.15, 0.99 * (a + b))
    pole = rotate(arc(upper + lower, along), upper + 0.1 * rotate(motion.rotations[:, SHOULDERS], Z))
    # Near the floor, an elbow goes out to the side and not down.
    low = np.clip(0.3 - shoulders_m[..., 1:2] - pole[..., 1:2], 0, 1) * (shoulders_m[..., 1:2] < 0.45)
    pole = pole + low * (0.7 * Y + unit(shoulders_m - shoulders_m[:, ::-1]))
    cos = np.clip((a * a + distance * distance - b * b) / (2 * a * distance), -1, 1)
    new_upper = a * (along * cos + unit(pole - along * dot(pole, along)) * np.sqrt(1 - cos * cos))
    swing = arc(lower, along * distance - new_upper)
    for bones, turn in ((SHOULDERS, arc(upper, new_upper)), (ELBOWS, swing), (HANDS, swing)):
        motion.rotations[:, bones] = multiply(turn, motion.rotations[:, bones])


def rest_hands(motion: Motion, random: Generator, propped: Array, may_rest: bool) -> None:
    """Puts the hands on the floor where they prop the body up, and perhaps otherwise on the thighs or a desk."""
    joints_m = motion.positions_m()
    wrists_m, shoulders_m, hips_m = joints_m[:, HANDS], joints_m[:, SHOULDERS], joints_m[:, THIGHS]
    right = unit(hips_m[:, 1:] - hips_m[:, :1])
    outward, ahead = right * SIGNS[:, None], cross(Y, right)
    if may_rest and random.random() < 0.6:
        resting_m = hips_m + random.uniform(0.3, 0.9) * (joints_m[:, KNEES] - hips_m) + 0.09 * Y + 0.03 * outward
        if random.random() < 0.4:
            resting_m = hips_m + random.uniform(0.3, 0.5) * ahead + random.uniform(0.17, 0.3) * Y + 0.08 * outward
        wrists_m = resting_m + random.normal(0, 0.025, (2, 3))
    # A propping hand is beneath its shoulder, or as far toward the hips as a low shoulder leaves arm for.
    spare_m = np.sqrt(np.clip(random.uniform(0.2, 0.27) - shoulders_m[..., 1:2] ** 2, 0, 1))
    face_up = np.clip(-2 * rotate(motion.rotations[:, UPPER_CHEST], Z)[:, None, 1:2], -0.2, 1)
    floor_m = shoulders_m + random.uniform(0.03, 0.18) * outward + spare_m * face_up * unit(hips_m - shoulders_m)
    floor_m[..., 1] = 0.04
    share = np.clip(propped[:, None] * random.choice([0, 1.5, 1.5, 1.5], 2), 0, 1)[..., None]
    wrists_m = wrists_m + share * (floor_m - wrists_m)
    wrists_m[..., 1] = np.maximum(wrists_m[..., 1], 0.04)
    reach(motion, joints_m, wrists_m)
    # A hand on the floor lies flat, whichever way its fingers point.
    hands = motion.rotations[:, HANDS]
    flat = multiply(arc(rotate(hands, Y), Y), hands)
    motion.rotations[:, HANDS] = unit(hands + random.random() * share * (flat - hands))
