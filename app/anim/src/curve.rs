//! The shapes of fades and of inertial decay.

use serde::{Deserialize, Serialize};
use wide::f32x4;

use crate::simd::Vec3x4;

/// How a fade's weight rises from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Curve {
    Linear,
    /// Starts and ends at rest.
    #[default]
    Cubic,
    /// Starts and ends with no acceleration either.
    Quintic,
}

impl Curve {
    pub fn weight(self, progress: f32) -> f32 {
        let u = progress.clamp(0.0, 1.0);
        match self {
            Curve::Linear => u,
            Curve::Cubic => u * u * (3.0 - 2.0 * u),
            Curve::Quintic => u * u * u * (10.0 + u * (6.0 * u - 15.0)),
        }
    }
}

/// What is left after `elapsed_s` of an offset that began with `velocity` and must vanish within `duration_s`.
///
/// Along the offset this is Bollo's quintic (GDC 2018), which ends with no offset, velocity or acceleration. A fast
/// approach ends early, at `-5 x / v`, so that it never passes the target. Velocity away from the target or across
/// the offset is kept too, and braked by the same quintic with a zero offset.
pub(crate) fn decay(offset: Vec3x4, velocity: Vec3x4, elapsed_s: f32, duration_s: f32) -> Vec3x4 {
    let (one, tiny, number) = (f32x4::ONE, f32x4::splat(1e-12), f32x4::splat);
    let (elapsed_s, duration_s) = (number(elapsed_s), number(duration_s));
    // The closing speed, in offsets a second.
    let closing = (-offset.dot(velocity) / offset.dot(offset).fast_max(tiny)).fast_max(f32x4::ZERO);
    let span_s = duration_s.fast_min(number(5.0) / closing.fast_max(tiny));
    let u = (elapsed_s / span_s).fast_min(one);
    // In units of the offset and the span, the quintic is (1 - u)^3 (1 + (3 + v) u + (6 + 3 v + a / 2) u^2).
    let v = -closing * span_s;
    let half_a = (number(-4.0) * v - number(10.0)).fast_max(f32x4::ZERO);
    let left = one - u;
    let along = left * left * left * (one + u * (number(3.0) + v + u * (number(6.0) + number(3.0) * v + half_a)));

    let left = one - (elapsed_s / duration_s).fast_min(one);
    offset * along + (velocity + offset * closing) * (elapsed_s * (left * left) * (left * left))
}
