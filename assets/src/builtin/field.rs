//! Signed distance fields, negative inside, and the blends that sculpt with them.
//!
//! A field must not change its parameter in place, even through `with_x`: when it is called as a generic closure,
//! rustc 1.95's optimiser lets that overwrite the caller's copy.

use glam::{Vec2, Vec3, vec3};

/// Eases from 0 at `from` to 1 at `to`, which may be in either order.
pub fn ease(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The lesser of two distances, which is their union, with a fillet where they are within `width`.
pub fn smooth_min(a: f32, b: f32, width: f32) -> f32 {
    let overlap = (width - (a - b).abs()).max(0.0) / width;
    a.min(b) - overlap * overlap * width * 0.25
}

/// The greater of two distances, which is their intersection, with the edge rounded over `width`.
pub fn smooth_max(a: f32, b: f32, width: f32) -> f32 {
    -smooth_min(-a, -b, width)
}

/// An ellipsoid along the axes. The distance is close near the surface.
pub fn ellipsoid(p: Vec3, centre: [f32; 3], radii: [f32; 3]) -> f32 {
    let radii = Vec3::from(radii);
    let unit = (p - Vec3::from(centre)) / radii;
    let reach = unit.length().max(1e-6);
    reach * (reach - 1.0) / (unit / radii).length().max(1e-6)
}

/// A capsule whose radius changes from end to end.
pub fn limb(p: Vec3, from: impl Into<Vec3>, from_radius: f32, to: impl Into<Vec3>, to_radius: f32) -> f32 {
    let from = from.into();
    let (axis, p) = (to.into() - from, p - from);
    let along = (p.dot(axis) / axis.length_squared()).clamp(0.0, 1.0);
    p.distance(axis * along) - (from_radius + (to_radius - from_radius) * along)
}

/// Any simple polygon.
pub fn polygon(p: Vec2, corners: &[[f32; 2]]) -> f32 {
    let (mut nearest_squared, mut sign) = (f32::MAX, 1.0);
    let mut from = Vec2::from(corners[corners.len() - 1]);
    for &to in corners {
        let to = Vec2::from(to);
        let (edge, offset) = (to - from, p - from);
        let along = (offset.dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
        nearest_squared = nearest_squared.min(offset.distance_squared(edge * along));
        if (from.y > p.y) != (to.y > p.y) && offset.x < edge.x * offset.y / edge.y {
            sign = -sign;
        }
        from = to;
    }
    sign * nearest_squared.sqrt()
}

/// The field's value and the way out, both averaged over about `step`.
pub fn sample(field: &impl Fn(Vec3) -> f32, p: Vec3, step: f32) -> (f32, Vec3) {
    let (mut value, mut gradient) = (0.0, Vec3::ZERO);
    for corner in [vec3(1.0, -1.0, -1.0), vec3(-1.0, -1.0, 1.0), vec3(-1.0, 1.0, -1.0), Vec3::ONE] {
        let distance = field(p + corner * step);
        value += distance * 0.25;
        gradient += corner * distance;
    }
    (value, gradient.normalize_or(Vec3::Y))
}

/// The nearby point where the field is zero, to within `tolerance`.
pub fn project(field: &impl Fn(Vec3) -> f32, mut p: Vec3, tolerance: f32) -> Vec3 {
    for _ in 0..6 {
        let (distance, normal) = sample(field, p, tolerance);
        p -= normal * distance;
        if distance.abs() < tolerance * 4.0 {
            break;
        }
    }
    p
}

/// How much of the sky a point of the surface sees, from 0 to 1, judged from the field within `reach`.
pub fn openness(field: &impl Fn(Vec3) -> f32, p: Vec3, normal: Vec3, reach: f32) -> f32 {
    let clear = |share: f32| (field(p + normal * reach * share) / (reach * share)).clamp(0.0, 1.0);
    (clear(0.2) + clear(0.5) + clear(1.0)) / 3.0
}

/// A number from 0 to 1 that looks unrelated to its neighbours'.
pub fn random(seed: u32) -> f32 {
    let mixed = (seed ^ seed >> 16).wrapping_add(0x9e37_79b9).wrapping_mul(0x7feb_352d);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x846c_a68b);
    ((mixed ^ mixed >> 16) >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise from -1 to 1, with about one bump a unit.
pub fn noise(p: Vec3) -> f32 {
    let cell = p.floor();
    let blend = (p - cell) * (p - cell) * (3.0 - 2.0 * (p - cell));
    let base = (cell.x as i32).wrapping_add(cell.y as i32 * 613).wrapping_add(cell.z as i32 * 75_011) as u32;
    let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
    let along_x = |offset: u32| mix(random(base.wrapping_add(offset)), random(base.wrapping_add(offset + 1)), blend.x);
    let along_y = |offset: u32| mix(along_x(offset), along_x(offset + 613), blend.y);
    mix(along_y(0), along_y(75_011), blend.z) * 2.0 - 1.0
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn a_concave_polygon_is_negative_only_inside() {
        let ell = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]];
        assert_eq!(polygon(vec2(0.25, 1.5), &ell), -0.25);
        assert_eq!(polygon(vec2(1.5, 1.75), &ell), 0.5);
    }

    #[test]
    fn projection_lands_on_an_ellipsoid() {
        let radii = [0.3, 0.1, 0.2];
        let p = project(&|p| ellipsoid(p, [0.0; 3], radii), vec3(0.3, 0.2, 0.1), 1e-4);
        assert!(((p / Vec3::from(radii)).length() - 1.0).abs() < 1e-3);
    }
}
