//! In-betweens for key poses.

use super::figure::{Arm, Figure, Leg};

const CHANNELS: usize = size_of::<Figure>() / size_of::<f32>();

const ARM_LAG_S: Arm =
    Arm { swing: 0.02, spread: 0.02, across: 0.02, twist: 0.03, elbow: 0.04, roll: 0.05, wrist: 0.06, grip: 0.05 };
const LEG_LAG_S: Leg = Leg { lift: 0.01, spread: 0.01, knee: 0.03, point: 0.05 };
/// Motion starts at the hips and travels outward, so each part reaches a key a little after the one that carries it.
const LAG_S: Figure = Figure {
    hips_m: [0.0; 3],
    pelvis: [0.0; 3],
    chest: [0.012; 3],
    head: [0.04; 3],
    arms: [ARM_LAG_S; 2],
    legs: [LEG_LAG_S; 2],
};

/// The figure at a time among `keys`, which are in order of time.
pub fn between(keys: &[(f32, Figure)], time_s: f32) -> Figure {
    let lags_s: &[f32; CHANNELS] = bytemuck::cast_ref(&LAG_S);
    let channel = |channel: usize| {
        let key = |index: usize| (keys[index].0, bytemuck::cast_ref::<_, [f32; CHANNELS]>(&keys[index].1)[channel]);
        spline(keys.len(), key, time_s - lags_s[channel])
    };
    bytemuck::cast::<[f32; CHANNELS], _>(std::array::from_fn(channel))
}

/// The value at `at` of a curve through `points`.
pub fn curve(points: &[(f32, f32)], at: f32) -> f32 {
    spline(points.len(), |index| points[index], at)
}

/// A monotone cubic: it flows through a key on the way to the next, and eases into one that is an extreme.
fn spline(count: usize, key: impl Fn(usize) -> (f32, f32), at: f32) -> f32 {
    let Some(next) = (0..count).find(|&index| key(index).0 > at) else { return key(count - 1).1 };
    let Some(last) = next.checked_sub(1) else { return key(0).1 };
    let slope = |index: usize| (key(index + 1).1 - key(index).1) / (key(index + 1).0 - key(index).0);
    let tangent = |index: usize| {
        let (before, after) =
            if index == 0 || index == count - 1 { (0.0, 0.0) } else { (slope(index - 1), slope(index)) };
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    };
    let ((from, start), (to, end)) = (key(last), key(next));
    let u = (at - from) / (to - from);
    start + (end - start) * smooth(u) + (to - from) * u * (1.0 - u) * (tangent(last) * (1.0 - u) - tangent(next) * u)
}

pub fn smooth(u: f32) -> f32 {
    u * u * (3.0 - 2.0 * u)
}
