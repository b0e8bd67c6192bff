//! Knees and toes.

use bytemuck::{Pod, Zeroable};
use echoform_assets::{Bone, Rigid, Side};
use glam::{Quat, Vec3, Vec4};

use super::limbs;
use super::sample::Sample;
use crate::figure::{Figure, Limb};
use crate::math::{arc, level, smoothstep};

/// How far above the floor a knee or an ankle is when it rests on it.
const LOWEST_M: f32 = 0.035;
/// The fastest that a knee moves about its hip: at rest, and as a multiple of the hip's own speed. Without it, the
/// knee of a leg that is nearly straight or tightly folded snaps at the least movement of its ankle.
const KNEE_MPS: [f32; 2] = [1.6, 3.0];

/// What one leg remembers of the last step, in stage space. Zero at first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Leg {
    thigh: Quat,
    hip_m: Vec4,
}

impl Leg {
    pub(super) fn recentre(&mut self, new_from_old: Rigid) {
        self.thigh = new_from_old.rotation * self.thigh;
        self.hip_m = new_from_old.transform_point(self.hip_m.truncate()).extend(0.0);
    }

    /// Brings the guessed leg to its tracked ankle, or else to `placed`.
    pub(super) fn solve(&mut self, figure: &mut Figure, side: Side, placed: Option<Rigid>, sample: &Sample<'_>) {
        let (leg, toes) = (Limb::leg(side), Bone::LeftToes.on(side));
        let ankle = sample.joint(leg.end).or(placed).unwrap_or(figure[leg.end]);
        figure[leg.end].rotation = ankle.rotation;
        if limbs::is_tracked(leg, sample) {
            figure.reach(leg, ankle.position, sample.proportions);
        } else {
            figure.solve(leg, ankle.position, limbs::pole_m(figure, leg, ankle.position, sample), sample.proportions);
        }
        let is_free = placed.is_some() && sample.joint(leg.lower).is_none();
        if is_free {
            let thigh = self.restrained(above_floor(figure, leg, sample), figure[leg.upper].position, leg, sample);
            turn_thigh(figure, leg, thigh, sample);
        }
        let (thigh, hip_m) = (figure[leg.upper].rotation, figure[leg.upper].position.extend(0.0));
        *self = if is_free { Leg { thigh, hip_m } } else { Leg::zeroed() };
        figure[toes].rotation =
            sample.joint(toes).map_or_else(|| bent_toes(figure[leg.end], toes, sample), |toes| toes.rotation);
    }

    /// As much of the way to `thigh` as a knee can go in one step.
    fn restrained(&self, thigh: Quat, hip_m: Vec3, leg: Limb, sample: &Sample<'_>) -> Quat {
        if self.thigh.length_squared() < 0.5 {
            return thigh;
        }
        let most_m = KNEE_MPS[0] * sample.size * sample.dt_s + KNEE_MPS[1] * hip_m.distance(self.hip_m.truncate());
        self.thigh.rotate_towards(thigh, most_m / leg.lengths_m(sample.proportions)[0]).normalize()
    }
}

/// The thigh's rotation, with a knee that is in the floor lifted onto it.
fn above_floor(figure: &Figure, leg: Limb, sample: &Sample<'_>) -> Quat {
    let (hip, knee_m) = (figure[leg.upper], figure[leg.lower].position);
    let (sunk_m, thigh_m) = (LOWEST_M * sample.size - knee_m.y, knee_m - hip.position);
    if sunk_m <= 0.0 {
        return hip.rotation;
    }
    // An upright thigh could tip any way, so it is nudged forward.
    let (away, rise_m) = (level(thigh_m + 4.0 * sunk_m * hip.forward()).normalize_or_zero(), thigh_m.y + sunk_m);
    arc(thigh_m, Vec3::Y * rise_m + away * (thigh_m.length_squared() - rise_m * rise_m).max(0.0).sqrt()) * hip.rotation
}

/// Gives the thigh a new rotation. The shin points at the ankle as before, but stays out of the floor.
fn turn_thigh(figure: &mut Figure, leg: Limb, thigh: Quat, sample: &Sample<'_>) {
    let turn = thigh * figure[leg.upper].rotation.conjugate();
    let (ankle_m, shin_m) = (figure[leg.end].position, turn * (figure[leg.end].position - figure[leg.lower].position));
    figure[leg.upper].rotation = thigh;
    figure.attach(leg.lower, sample.proportions);
    let (knee_m, length_m) = (figure[leg.lower].position, shin_m.length());
    let aimed_m = (ankle_m - knee_m).normalize_or_zero() * length_m;
    let rise_m = aimed_m.y.max(LOWEST_M * sample.size - knee_m.y);
    let aside_m = level(aimed_m).normalize_or_zero() * (length_m * length_m - rise_m * rise_m).max(0.0).sqrt();
    let wanted_m = if rise_m > aimed_m.y { aside_m.with_y(rise_m) } else { aimed_m };
    figure[leg.lower].rotation = arc(shin_m, wanted_m) * turn * figure[leg.lower].rotation;
    figure.attach(leg.end, sample.proportions);
}

/// Toes stay flat on the floor beneath a raised heel.
fn bent_toes(ankle: Rigid, toes: Bone, sample: &Sample<'_>) -> Quat {
    let height_m = ankle.transform_point(sample.proportions.offsets_m[toes]).y / sample.size;
    let heel_rad = (ankle.rotation * Vec3::Z).y.clamp(0.0, 1.0).asin();
    let pressed = smoothstep(0.09, 0.035, height_m) * smoothstep(-0.4, 0.1, (ankle.rotation * Vec3::Y).y);
    ankle.rotation * Quat::from_rotation_x(heel_rad.min(1.2) * pressed)
}
