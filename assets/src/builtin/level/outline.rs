//! Plans of things seen from above: closed loops of (x, z) that run anticlockwise.

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

pub type Outline = Vec<Vec2>;

/// The point `radius` away on a compass bearing in degrees: 0 is -Z and 90 is +X.
pub fn bearing(degrees: f32, radius: f32) -> Vec2 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    vec2(sin, -cos) * radius
}

/// A point of a plan, at a height.
pub fn raised(point: Vec2, y: f32) -> Vec3 {
    vec3(point.x, y, point.y)
}

/// A whole plan at a height.
pub fn ring(outline: &[Vec2], y: f32) -> Vec<Vec3> {
    outline.iter().map(|&point| raised(point, y)).collect()
}

/// Puts something at `position` with its -Z on a bearing.
pub fn at(position: impl Into<Vec3>, degrees: f32) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_rotation_y(-degrees.to_radians()), position.into())
}

/// Puts something on the floor, on a bearing from the origin, with its +Z side toward the origin.
pub fn around(degrees: f32, radius: f32) -> Affine3A {
    at(raised(bearing(degrees, radius), 0.0), degrees)
}

/// Stands a plan up, so that its z points down and its height toward +Z.
pub fn upright(position: impl Into<Vec3>) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2), position.into())
}

pub fn rectangle([left, right]: [f32; 2], [far, near]: [f32; 2]) -> Outline {
    vec![vec2(left, far), vec2(left, near), vec2(right, near), vec2(right, far)]
}

/// A rectangle about the origin.
pub fn centred(width: f32, depth: f32) -> Outline {
    rectangle([-width / 2.0, width / 2.0], [-depth / 2.0, depth / 2.0])
}

pub fn circle(radius: f32, sides: usize) -> Outline {
    (0..sides).map(|corner| bearing(corner as f32 * -360.0 / sides as f32, radius)).collect()
}

/// Part of a ring, between two bearings.
pub fn sector([inner, outer]: [f32; 2], [from, to]: [f32; 2]) -> Outline {
    let steps = ((to - from) / 7.0).ceil() as usize;
    let along = |step: usize, radius| bearing(from + (to - from) * step as f32 / steps as f32, radius);
    (0..=steps).map(|step| along(step, inner)).chain((0..=steps).rev().map(|step| along(step, outer))).collect()
}

/// Each corner, with the directions to the one before and the one after.
fn corners(outline: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2, Vec2)> {
    let count = outline.len();
    outline.iter().enumerate().map(move |(i, &corner)| {
        let toward = |other: usize| (outline[other % count] - corner).normalize();
        (corner, toward(i + count - 1), toward(i + 1))
    })
}

/// Every side moved inward by `distance`.
pub fn inset(outline: &[Vec2], distance: f32) -> Outline {
    let moved = |(corner, back, on): (Vec2, Vec2, Vec2)| {
        let (before, after) = (back.perp(), -on.perp());
        corner + (before + after) * distance / (1.0 + before.dot(after)).max(0.2)
    };
    corners(outline).map(moved).collect()
}

/// Every corner cut off, `distance` along each side.
pub fn chamfered(outline: &[Vec2], distance: f32) -> Outline {
    corners(outline).flat_map(|(corner, back, on)| [corner + back * distance, corner + on * distance]).collect()
}
