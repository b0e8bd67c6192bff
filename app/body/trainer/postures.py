"""Made-up motion that capture libraries have little of: sitting, kneeling, lying, and getting between them.

A performance wanders from posture to posture. Each is a few angles drawn at random, and whatever is lowest rests on
the floor without sliding.
"""
from dataclasses import dataclass, field, fields

import numpy as np
from numpy.random import Generator

from rotations import X, Y, Z, Array, about, multiply
from skeleton import (ARMS, CHEST, FEET, HEAD, HIPS, KNEES, NECK, RATE_HZ, SHOULDERS, SIGNS, SPINE, THIGHS, TOES,
                      UPPER_CHEST, Motion)

# What may follow each posture, and how often it is held for a while.
NEXT = {
    "stand": (0.7, ["rise"] * 4 + ["squat"] * 4 + ["bend"] * 12 + ["crouch"] * 2 + ["half kneel", "fall"]),
    "crouch": (0.6, ["stand", "stand", "squat"]),
    "bend": (0.5, ["stand", "stand", "stand", "bend", "squat"]),
    "rise": (0.0, ["chair"]),
    "chair": (1.0, ["chair", "chair", "risen"]),
    "risen": (0.0, ["stand"]),
    "squat": (0.3, ["stand", "stand", "knees up", "knees up", "side sit", "all fours", "kneel"]),
    "half kneel": (0.4, ["stand", "kneel"]),
    "kneel": (0.6, ["half kneel", "heels", "all fours"]),
    "heels": (0.9, ["kneel", "all fours"]),
    "all fours": (0.3, ["prone", "prone", "kneel", "squat"]),
    "prone": (1.0, ["all fours", "all fours", "prone"]),
    "knees up": (0.5, ["legs out", "legs out", "cross-legged", "recline", "recline", "squat", "side sit"]),
    "side sit": (0.2, ["squat", "squat", "half kneel", "knees up", "knees up", "recline"]),
    "legs out": (0.7, ["knees up", "recline", "recline", "side sit"]),
    "cross-legged": (1.0, ["knees up", "cross-legged"]),
    "recline": (0.15, ["supine", "supine", "supine", "knees up", "legs out"]),
    "supine": (1.0, ["recline", "recline", "knees up", "knees up", "supine", "side"]),
    "side": (1.0, ["supine"]),
}
FALLS = ["supine", "prone", "legs out"]
STARTS = ["stand"] * 7 + ["chair"] * 3 + ["supine", "knees up", "legs out", "cross-legged", "heels", "prone", "squat"]
# The joints that can bear on the floor, and how far above it they then are.
BEARING = [*THIGHS, *KNEES, *FEET, *TOES, *SHOULDERS, UPPER_CHEST, HEAD]
CLEARANCE_M = np.array([0.1, 0.1, 0.055, 0.055, 0.07, 0.07, 0.02, 0.02, 0.07, 0.07, 0.1, 0.09], np.float32)


@dataclass
class Posture:
    """Degrees, from the vertical and not from the parent bone."""
    pelvis: float = 0  # Tipped forward.
    chest: float = 0
    head: float = 0
    twist: float = 0
    lean: float = 0
    roll: float = 0  # Of the whole body, when it lies.
    seated: float = 0  # 1 when a chair holds the hips.
    propped: float = 0  # 1 when the hands are on the floor.
    # Left, then right: the thigh, shin and foot swung forward, and the thigh and shin turned outward.
    legs: list[list[float]] = field(default_factory=list)

    def numbers(self) -> Array:
        return np.hstack([np.ravel(getattr(self, part.name)) for part in fields(self)])


def posture(name: str, random: Generator) -> Posture:
    def some(low: float, high: float) -> float:
        return float(random.uniform(low, high))

    def pair(thigh: float, shin: float, foot: float, out: float) -> list[list[float]]:
        return [[thigh + some(-2, 2), shin + some(-2, 2), foot, turn, turn] for turn in random.normal(out, 4, 2)]

    def on_floor(*raised: float) -> list[list[float]]:
        out = some(2, 18)
        return [[89 + up, 87 - up, max(0, 65 - 1.6 * up), out, out * some(0.3, 1)] for up in raised]

    def on_chair(height: float, shin: float) -> list[float]:
        thigh, out = np.degrees(np.arccos(height - np.cos(np.radians(shin)))), some(2, 22)
        return [thigh, shin, 0, out, out]

    tucked = random.random() < 0.5
    kneeling = (-104, -80) if tucked else (-93, -160)
    bent, tip, down = some(25, 60), some(0, 1), some(-10, 25)
    knees = [bent * random.choice([1, 1, 1, 0.1]), bent] if random.random() < 0.35 else [some(0, 8), some(0, 8)]
    random.shuffle(knees)
    match name:
        case "stand":
            result = Posture(some(-3, 5), some(-3, 6), some(-5, 15), legs=pair(some(0, 4), some(-6, 0), 0, some(3, 12)))
        case "crouch":
            legs = pair(30 + 45 * tip, -20 - 17 * tip, 0, some(8, 28))
            result = Posture(12 + 22 * tip, some(12, 35) + 22 * tip, down, legs=legs)
        case "bend":
            legs = pair(some(-3, 15) + some(0, 45) * tip, some(-14, 4), 0, some(3, 15))
            result = Posture(20 + 45 * tip, 40 + 65 * tip, some(35, 70) + 20 * tip, propped=some(0, 1), legs=legs)
        case "rise" | "risen":
            result = Posture(some(20, 35), some(30, 52), some(5, 30), legs=pair(some(58, 72), some(-22, -8), 0, 10))
        case "chair":
            height, shin, chest = some(0.95, 1.3), some(-18, 25), some(-15, 15) + 30 * (tip > 0.75)
            legs = [on_chair(height, shin + some(-8, 8)) for _ in range(2)]
            result = Posture(some(-25, -3) + 0.4 * chest, chest, down, seated=1, legs=legs)
        case "squat":
            legs = pair(some(85, 112), *((some(-62, -48), -35) if tucked else (some(-40, -30), 0)), some(8, 30))
            result = Posture(some(5, 30), some(30, 70), some(10, 55), propped=tip, legs=legs)
        case "half kneel":
            legs = [[some(82, 92), some(-25, 0), 0, 8, 8], [some(-8, 15), *kneeling, 3, 0]]
            result = Posture(20 * tip, 45 * tip, down + 20 * tip, legs=legs[::random.choice([-1, 1])])
        case "kneel":
            result = Posture(10 * tip, 20 * tip, down, legs=pair(some(-3, 15), *kneeling, some(0, 8)))
        case "heels":
            result = Posture(some(-12, 8), some(0, 25), down, legs=pair(some(60, 70), *kneeling, some(2, 15)))
        case "all fours":
            legs = pair(some(-5, 35), *kneeling, some(0, 8))
            result = Posture(some(62, 80), some(75, 92), some(35, 90), propped=1, legs=legs)
        case "prone":
            legs = pair(-84, -97 - 50 * (tip > 0.9), -150, some(-10, 0))
            result = Posture(86 - 8 * tip, 90 - 32 * tip, 85 - 65 * tip, propped=0.8, legs=legs)
        case "knees up":
            legs = on_floor(bent, bent + some(-12, 8))
            result = Posture(-45 + 22 * tip, -22 + 50 * tip, down, propped=float(tip < 0.55), legs=legs)
        case "legs out":
            result = Posture(-45 + 28 * tip, -25 + 50 * tip, down, propped=float(tip < 0.5), legs=on_floor(*knees))
        case "cross-legged":
            legs = [[some(98, 112), some(72, 80), 40, some(35, 50), some(-125, -105)] for _ in range(2)]
            result = Posture(some(-28, -8), some(3, 30), down, legs=legs)
        case "side sit":
            way = random.choice([-1, 1])
            legs = [[some(92, 105), some(70, 80), 30, some(25, 55), some(-120, -80)], on_floor(some(35, 60))[0]]
            result = Posture(some(-30, 0), some(5, 45), down + 15, roll=way * some(10, 35), propped=1)
            result.legs = legs[::-way]
        case "recline":
            legs = on_floor(some(0, 40), some(0, 40))
            result = Posture(some(-78, -60), some(-55, -30), some(-25, 10), propped=1, legs=legs)
        case "supine":
            result = Posture(some(-93, -86), some(-90, -80), some(-100, -55), propped=0.7, legs=on_floor(*knees))
        case _:
            legs = [[90 + bent, 90 - some(0, 30), 10, 0, 0] for _ in range(2)]
            result = Posture(-88, some(-85, -70), some(-85, -60), roll=random.choice([-1, 1]) * some(65, 95), legs=legs)
    result.twist, result.lean = random.normal(0, (8, 4))
    if name in ("stand", "crouch", "bend"):
        stride = random.normal(0, 5)
        result.legs = (np.array(result.legs) + np.outer(SIGNS, [stride, stride, 0, 0, 0])).tolist()
    if name in ("recline", "knees up") and random.random() < 0.4:
        # People get up and down over one arm.
        result.roll = random.normal(0, 18)
    return result


def wander(random: Generator, frames: int) -> Array:
    """A posture's numbers for each frame."""
    name, times_s, keys = str(random.choice(STARTS)), [0.0], []
    while True:
        keys.append(posture(name, random).numbers())
        if random.random() < NEXT[name][0]:
            times_s.append(times_s[-1] + random.uniform(0.3, 1.2) + random.exponential(2 if name == "chair" else 0.8))
            keys.append(keys[-1])
        if times_s[-1] * RATE_HZ > frames:
            break
        name = str(random.choice(NEXT[name][1]))
        times_s.append(times_s[-1] + random.uniform(0.6, 1.4) + random.random() * (name in ("fall", "bend")))
        name = str(random.choice(FALLS)) if name == "fall" else name
    # Each angle keeps its own time, and corners are rounded off.
    now_s, window = np.arange(-7, frames + 7) / RATE_HZ, np.hanning(15) / np.hanning(15).sum()
    columns = [np.interp(now_s + random.normal(0, 0.05), times_s, column) for column in np.transpose(keys)]
    return np.stack([np.convolve(column, window, "valid") for column in columns], axis=1).astype(np.float32)


def perform(random: Generator, offsets_m: Array, frames: int) -> tuple[Motion, Array]:
    """A performance with its arms left in a T-pose, and for each frame how far its hands prop it up."""
    numbers = wander(random, frames)
    pelvis, chest, head, twist, lean, roll = np.radians(numbers[:, :6].T)
    seated, propped, legs = numbers[:, 6], numbers[:, 7], np.radians(numbers[:, 8:].reshape(frames, 2, 5))
    rotations = np.zeros((frames, 22, 4), np.float32)
    for bone, share in ((HIPS, 0), (SPINE, 0.35), (CHEST, 0.7), (UPPER_CHEST, 1), (NECK, 1), (HEAD, 1)):
        pitch = {NECK: (chest + head) / 2 + 0.15, HEAD: head}.get(bone, pelvis + share * (chest - pelvis))
        rotations[:, bone] = multiply(about(X, -pitch), multiply(about(Z, share * lean), about(Y, share * twist)))
    rotations[:, ARMS] = rotations[:, UPPER_CHEST, None]
    for bones, swing, out in ((THIGHS, 0, 3), (KNEES, 1, 4), (FEET, 2, 4), (TOES, 2, 4)):
        rotations[:, bones] = multiply(about(Y, -SIGNS * legs[..., out]), about(X, legs[..., swing]))
    along = np.stack([0 * pelvis, np.cos(pelvis), -np.sin(pelvis)], axis=1)
    rotations = multiply(about(along, roll)[:, None], rotations)

    motion = Motion(offsets_m, np.zeros((frames, 3), np.float32), rotations)
    bearing_m = motion.positions_m()[:, BEARING]
    heights_m = bearing_m[..., 1] - CLEARANCE_M
    lowest_m = heights_m.min(axis=1)
    weights = np.exp((lowest_m[:, None] - heights_m) / 0.03)
    weights[:, :2] = 6 * weights[:, :2] + 30 * np.clip(seated[:, None] * 5 - 4, 0, 1)
    slide_m = (np.diff(bearing_m, axis=0) * (weights / weights.sum(axis=1, keepdims=True))[1:, :, None]).sum(axis=1)
    motion.hips_m[1:] = -np.cumsum(slide_m, axis=0)
    motion.hips_m[:, 1] = -lowest_m
    return motion, propped
