"""Quaternions as arrays whose last axis is x, y, z, w."""
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
X, Y, Z = np.eye(3, dtype=np.float32)


def cross(a: Array, b: Array) -> Array:
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], axis=-1)


def dot(a: Array, b: Array) -> Array:
    """It keeps the last axis, with length one."""
    return np.asarray(np.einsum("...i,...i->...", a, b))[..., None]


def length(vectors: Array) -> Array:
    return np.asarray(np.sqrt(dot(vectors, vectors)))


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (length(vectors) + 1e-9))


def multiply(a: Array, b: Array) -> Array:
    ax, ay, az, aw = a[..., 0], a[..., 1], a[..., 2], a[..., 3]
    bx, by, bz, bw = b[..., 0], b[..., 1], b[..., 2], b[..., 3]
    return np.stack([aw * bx + ax * bw + ay * bz - az * by, aw * by - ax * bz + ay * bw + az * bx,
                     aw * bz + ax * by - ay * bx + az * bw, aw * bw - ax * bx - ay * by - az * bz], axis=-1)


def inverse(rotation: Array) -> Array:
    return np.asarray(rotation * np.array([-1, -1, -1, 1], np.float32))


def rotate(rotation: Array, vectors: Array) -> Array:
    twice = 2 * cross(rotation[..., :3], vectors)
    return np.asarray(vectors + rotation[..., 3:] * twice + cross(rotation[..., :3], twice))


def about(axis: Array, angle_rad: ArrayLike) -> Array:
    half = np.asarray(angle_rad, np.float32)[..., None] / 2
    return np.concatenate([axis * np.sin(half), np.cos(half)], axis=-1)


def from_vector(turn_rad: Array) -> Array:
    """From axis times angle."""
    turn_rad = turn_rad.astype(np.float32)
    return about(unit(turn_rad), length(turn_rad)[..., 0])


def arc(start: Array, end: Array) -> Array:
    """The shortest turn from one direction to another."""
    start, end = unit(start), unit(end)
    return unit(np.concatenate([cross(start, end), 1.0001 + dot(start, end)], axis=-1))


def turn_level(vectors: Array, yaw_rad: Array) -> Array:
    """Turns each frame's vectors about the vertical."""
    shape = (-1,) + (1,) * (vectors.ndim - 2)
    sin, cos = np.sin(yaw_rad).reshape(shape), np.cos(yaw_rad).reshape(shape)
    x, z = vectors[..., 0], vectors[..., 2]
    return np.stack([cos * x + sin * z, vectors[..., 1], cos * z - sin * x], axis=-1)
