"""How wrong the network is. Its rotations pose the player's skeleton, so it learns with bones of fixed length.

Arrays here are [bone, frame, lane], and a vector is a tuple of three of them, which compiles to much faster code.
"""
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax  # type: ignore[import-untyped]

import network
from episodes import Lesson
from skeleton import (ALONG, CHAINS, COLLARS, ELBOWS, FEET, HANDS, HEAD, KNEES, PARENTS, SHOULDERS, THIGHS, TOES)

Vector = tuple[jax.Array, ...]
# The bones that the network turns: the trunk, then each side's seven.
TURNED = [0, 1, 2, 3, 4] + [pair[side] for side in range(2)
                            for pair in (COLLARS, SHOULDERS, ELBOWS, HANDS, THIGHS, KNEES, FEET)]
PLACED = SHOULDERS + ELBOWS + THIGHS + KNEES + FEET + HANDS + TOES
JUDGED = 10  # The first of PLACED, whose mean is the error that is reported.
PLACE_WEIGHTS = np.array([1] * 10 + [0.6] * 2 + [0.4] * 2, np.float32)[:, None, None]
# In metres of one joint's error: of a joint's movement in a tick, a foot's height, a bone's axes and a contact.
SPEED_WEIGHT, HEIGHT_WEIGHT, AXES_WEIGHT, CONTACT_WEIGHT = 2.0, 0.6, 0.05, 0.15


def size(vector: Vector) -> jax.Array:
    return jnp.sqrt(sum(part * part for part in vector) + 1e-6)


def minus(a: Vector, b: Vector) -> Vector:
    return tuple(p - q for p, q in zip(a, b))


def turn(vector: Vector, yaw_rad: jax.Array) -> Vector:
    (x, y, z), sin, cos = vector, jnp.sin(yaw_rad), jnp.cos(yaw_rad)
    return cos * x + sin * z, y, cos * z - sin * x


def vector(array: Any, bones: list[int]) -> Vector:
    """From a lesson's [frame, lane, bone, 3]."""
    return tuple(jnp.transpose(array[:, :, np.array(bones)], (3, 2, 0, 1)))


def predicted_axes(outputs: jax.Array) -> tuple[Vector, Vector]:
    """The own axis and the back of each of TURNED. Both sides have their say on the trunk."""
    sides = jnp.transpose(outputs[..., :72], (0, 3, 1, 2)).reshape(2, 12, 6, *outputs.shape[1:3])
    left, right = sides[0] * np.array([-1, 1, 1, -1, 1, 1], np.float32)[:, None, None], sides[1]
    bones = jnp.concatenate([(left[:5] + right[:5]) / 2, left[5:], right[5:]]).swapaxes(0, 1)
    return tuple(bones[:3]), tuple(bones[3:])


def placed(along: Vector, back: Vector, offsets_m: Any) -> Vector:
    """The joints of PLACED, from the head joint."""
    along = tuple(part / size(along) for part in along)
    shared = sum(a * b for a, b in zip(along, back))
    back = tuple(b - a * shared for a, b in zip(along, back))
    back = tuple(part / size(back) for part in back)
    third = tuple(along[i - 2] * back[i - 1] - along[i - 1] * back[i - 2] for i in range(3))
    # What each turned bone adds to each placed joint is one of its children's offsets.
    children = list(range(1, 22))
    own, parents = ALONG[PARENTS[1:]][..., None, None], np.array([TURNED.index(PARENTS[child]) for child in children])
    x, y, z = vector(offsets_m, children)
    by_along, by_third = x * own[:, 0] + y * own[:, 1], x * own[:, 1] - y * own[:, 0]
    chains = (CHAINS[PLACED] - CHAINS[HEAD])[:, 1:]
    return tuple(jnp.tensordot(chains, a[parents] * by_along + b[parents] * z + c[parents] * by_third, 1)
                 for a, b, c in zip(along, back, third))


def judge(outputs: jax.Array, truth: Lesson, facing_rad: Any, counts: Any) -> tuple[jax.Array, jax.Array]:
    """The loss, and the mean error in metres. `facing_rad` is that of the outputs; `counts` marks the frames to use."""
    along, back = predicted_axes(outputs)
    into_outputs = truth.facing_rad - facing_rad
    errors_m = minus(placed(along, back, truth.offsets_m), turn(vector(truth.joints_m, PLACED), into_outputs))
    distances_m = size(errors_m)
    true_along, true_back = (turn(vector(truth.axes[..., axis, :], TURNED), into_outputs) for axis in range(2))
    contacts = optax.sigmoid_binary_cross_entropy(outputs[..., 72], jnp.moveaxis(truth.planted, -1, 0))
    each = ((PLACE_WEIGHTS * distances_m).sum(0) + HEIGHT_WEIGHT * size((errors_m[1][8:10],)).sum(0)
            + AXES_WEIGHT * size(minus(along + back, true_along + true_back)).sum(0) + CONTACT_WEIGHT * contacts.sum(0))
    slips_m = size(tuple(jnp.diff(part, axis=1) for part in turn(errors_m, facing_rad)))
    slips = (PLACE_WEIGHTS * slips_m).sum(0) * counts[1:] * counts[:-1] * (1 - truth.starts[1:])
    total = (each * counts).sum() + SPEED_WEIGHT * slips.sum()
    return total / counts.sum(), (distances_m[:JUDGED].mean(0) * counts).sum() / counts.sum()


def loss(weights: network.Weights, memory: jax.Array, lesson: Any, dropout: jax.Array) -> tuple[jax.Array, Any]:
    """Over a lesson of [frame, lane] whose last frame is only looked ahead to. With both errors, and the memory."""
    now, later = Lesson(*(part[:-1] for part in lesson)), Lesson(*(part[1:] for part in lesson))
    inputs = jnp.moveaxis(now.inputs, 2, 0)
    live, hindsight, memory = network.run(weights, memory, inputs, lesson.forgets[:-1], lesson.starts[1:], dropout)
    live_loss, live_m = judge(live, later, now.facing_rad, 1 - later.starts)
    hindsight_loss, hindsight_m = judge(hindsight, now, now.facing_rad, jnp.ones_like(now.starts))
    return live_loss + 0.7 * hindsight_loss, (jnp.stack([live_m, hindsight_m]), memory)
