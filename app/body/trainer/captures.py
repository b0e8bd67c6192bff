"""Reads BVH files."""
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from rotations import X, Y, Z, Array, about, dot, multiply
from skeleton import ELBOWS, HIPS, NAMES, PARENTS, Motion, measure_m

# A BVH faces +Z, so it is turned half round.
HALF_TURN = np.array([-1, 1, -1, 1], np.float32)


def read(path: Path, echoform: str) -> Motion:
    """Reads any humanoid capture. The program `echoform` converts one whose skeleton is not already ours."""
    motion = parse(path.read_text(errors="replace"))
    if motion is None:
        with tempfile.TemporaryDirectory() as folder:
            converted = Path(folder) / "converted.bvh"
            subprocess.run([echoform, "convert", path.resolve(), converted], check=True, stdout=subprocess.DEVNULL)
            motion = parse(converted.read_text())
    if motion is None:
        raise ValueError("it has no whole body in metres, even after `echoform convert`")
    return motion


def parse(text: str) -> Motion | None:
    """None unless it has VRM's bone names, rests in a T-pose and is in metres."""
    hierarchy, _, frames = text.partition("MOTION")
    offsets: dict[str, list[float]] = {}
    parents: dict[str, str] = {}
    channels: list[tuple[str, str]] = []
    stack, name = [""], ""
    for word, *rest in filter(None, map(str.split, hierarchy.splitlines())):
        if word in ("ROOT", "JOINT", "End"):
            name = " ".join(rest)
            parents[name] = stack[-1]
        elif word == "{":
            stack.append(name)
        elif word == "}":
            stack.pop()
        elif word == "OFFSET":
            offsets[name] = [float(number) for number in rest]
        elif word == "CHANNELS":
            channels += [(name, channel) for channel in rest[1:]]
    if any(parents.get(name) != (NAMES[PARENTS[bone]] if bone else "") for bone, name in enumerate(NAMES)):
        return None
    offsets_m = np.array([[0, 0, 0]] + [offsets[name] for name in NAMES[1:]], np.float32) * HALF_TURN[:3]
    arm_m = offsets_m[ELBOWS[1]]
    if not 0.5 < measure_m(offsets_m)[0] < 2.5 or arm_m[0] < 0.95 * np.linalg.norm(arm_m):
        return None
    _, frame_time, *rows = frames.strip().splitlines()
    values = np.loadtxt(rows, np.float32, ndmin=2)
    if values.shape[1] != len(channels) or not np.isfinite(values).all():
        raise ValueError("its rows do not hold a number for each channel")
    return Motion(offsets_m, *pose(channels, values), 1 / float(frame_time.split()[-1]))


def pose(channels: list[tuple[str, str]], values: Array) -> tuple[Array, Array]:
    """The hips' positions, and every bone's rotations in the stage."""
    hips_m, rotations = np.zeros((len(values), 3), np.float32), np.zeros((len(values), len(NAMES), 4), np.float32)
    rotations[..., 3] = 1
    for (name, channel), column in zip(channels, values.T):
        axis = "XYZ".index(channel[0].upper())
        if name in NAMES and channel.endswith("rotation"):
            bone = NAMES.index(name)
            rotations[:, bone] = multiply(rotations[:, bone], about((X, Y, Z)[axis], np.radians(column)))
        elif name == NAMES[HIPS]:
            hips_m[:, axis] = column
    for bone in range(1, len(NAMES)):
        rotations[:, bone] = multiply(rotations[:, PARENTS[bone]], rotations[:, bone])
    rotations[1:] *= np.cumprod(np.where(dot(rotations[1:], rotations[:-1]) < 0, -1, 1), axis=0)
    return hips_m * HALF_TURN[:3], rotations * HALF_TURN
