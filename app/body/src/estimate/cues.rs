//! What the head and hands say about the trunk: which way it faces, and the numbers that predict its lean.

use bytemuck::{Pod, Zeroable};
use echoform_assets::{Rigid, Side};
use glam::{Mat3, Quat, Vec3, Vec4};

use super::Frame;
use super::model::Facing;
use crate::math::{follow, heading, level, rotation_vector};

/// How many cues a mirror leaves unchanged. They predict pitch.
pub(super) const EVEN: usize = 18;
/// How many cues a mirror negates. They predict roll and twist.
pub(super) const ODD: usize = 16;

/// The head turns this far on a still body before the body follows.
const LOOK_ROUND_RAD: f32 = 1.05;
/// Hands slower than this are only trembling.
const STILL_MPS: f32 = 0.04;
/// How quickly a still body turns to where the head looks, with hands and without.
const DRIFT_PER_S: [f32; 2] = [0.05, 0.5];
/// The time constants of the head's trail. Its differences stand for velocity, acceleration and sway.
const TRAIL_S: [f32; 3] = [0.1, 0.35, 1.5];
/// Where the middle of two hanging hands is, relative to the head joint.
const HANGING_M: Vec3 = Vec3::new(0.0, -0.65, -0.06);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Memory {
    /// The head's attitude with looking round taken out: it follows only while the body moves.
    settled: Quat,
    pub(super) facing: Quat,
    slow_facing: Quat,
    /// The head, ever more delayed, and in `w` by how long: less than the time constant at first.
    trail: [Vec4; 3],
    /// The hands, slightly delayed.
    hands: [Vec4; 2],
}

/// The cues are in the facing's space, for a body of average height. At rest all but the first are near zero.
pub(super) struct Cues {
    pub(super) facing: Quat,
    pub(super) velocity_mps: Vec3,
    /// From 0 when standing to nearly 1 in any real crouch.
    pub(super) crouched: f32,
    /// How far the right hand is behind the left.
    pub(super) swing_m: f32,
    /// What goes with the right foot being in the air: the right hand moving back, and the head being pushed rightward.
    pub(super) stride: [f32; 2],
    pub(super) even: [f32; EVEN],
    pub(super) odd: [f32; ODD],
}

/// Leaves short vectors alone and holds long ones to `limit`.
fn saturate(vector: Vec3, limit: f32) -> Vec3 {
    vector / (1.0 + vector.length_squared() / (limit * limit)).sqrt()
}

/// Positive to the left.
fn yaw_rad(rotation: Quat) -> f32 {
    rotation_vector(heading(rotation)).y
}

/// Toward the fingertips, out of the back of the hand, and toward the thumb.
pub(super) fn hand_axes(hand: Quat, side: Side) -> [Vec3; 3] {
    let axes = Mat3::from_quat(hand);
    [axes.x_axis * side.sign(), axes.y_axis, -axes.z_axis]
}

impl Memory {
    pub(super) fn new(head: Rigid, hands: [Rigid; 2]) -> Memory {
        let facing = heading(head.rotation);
        let (trail, hands) = ([head.position.extend(0.0); 3], hands.map(|hand| hand.position.extend(0.0)));
        Memory { settled: head.rotation, facing, slow_facing: facing, trail, hands }
    }

    pub(super) fn recentre(&mut self, new_from_old: Rigid) {
        for rotation in [&mut self.settled, &mut self.facing, &mut self.slow_facing] {
            *rotation = new_from_old.rotation * *rotation;
        }
        for point in self.trail.iter_mut().chain(&mut self.hands) {
            *point = new_from_old.transform_point(point.truncate()).extend(point.w);
        }
    }

    /// `hands` are hand joints; `seen` says whether either is tracked.
    pub(super) fn update(&mut self, model: &Facing, frame: &Frame<'_>, hands: [Rigid; 2], seen: bool) -> Cues {
        let (head, dt_s, per_m) = (frame.head, frame.dt_s, 1.0 / frame.size);
        let lead = |past: &mut Vec4, now: Vec3, lag_s: f32| {
            let aged_s = if frame.is_first { 0.0 } else { dt_s };
            *past = (*past + Vec4::W * aged_s).lerp(now.extend(0.0), follow(dt_s, lag_s));
            now - past.truncate()
        };
        let trail: [Vec3; 3] = std::array::from_fn(|index| lead(&mut self.trail[index], head.position, TRAIL_S[index]));
        let moved: [Vec3; 2] =
            std::array::from_fn(|side| lead(&mut self.hands[side], hands[side].position, TRAIL_S[0]));
        let [velocity_mps, earlier_mps] = [0, 1].map(|index| level(trail[index]) / self.trail[index].w.max(0.02));
        let busy_mps =
            if seen { 0.5 * (moved[0].length() + moved[1].length()) } else { trail[0].length() } / TRAIL_S[0];
        let rate = model.settle_per_m * (busy_mps - STILL_MPS).max(0.0) + DRIFT_PER_S[usize::from(!seen)];
        self.settled = self.settled.lerp(head.rotation, follow(dt_s, 1.0 / rate));
        let turned_rad = yaw_rad(head.rotation * self.settled.conjugate());
        self.settled =
            Quat::from_rotation_y(turned_rad - turned_rad.clamp(-LOOK_ROUND_RAD, LOOK_ROUND_RAD)) * self.settled;

        let [left, right] = Side::BOTH.map(|side| {
            let hand = hands[side as usize];
            let [fingers, back, thumb] = hand_axes(hand.rotation, side);
            [(hand.position - head.position) * per_m, fingers, back, thumb]
        });
        let sums: [Vec3; 4] = std::array::from_fn(|cue| 0.5 * (right[cue] + left[cue]));
        let differences: [Vec3; 4] = std::array::from_fn(|cue| right[cue] - left[cue]);
        self.turn(model, frame, &sums, &differences, velocity_mps);

        let local = self.facing.conjugate();
        let relative = local * self.settled;
        let tilt = rotation_vector(relative * heading(relative).conjugate());
        let (pitch, roll) = (-tilt.x, -tilt.z);
        let drop = (1.0 - head.position.y / frame.standing_head_m).clamp(0.0, 0.55);
        let crouched = drop * drop / (drop * drop + 0.01);
        let dipped = drop / (drop + 0.04);
        let (middle, apart) = (saturate(local * sums[0] - HANGING_M, 1.5), saturate(local * differences[0], 2.0));
        let (fingers, fingers_apart) = (local * sums[1], local * differences[1]);
        let [quick, sway, slow] = trail.map(|trail| saturate(local * trail * per_m, 0.3));
        let turning = yaw_rad(self.facing * self.slow_facing.conjugate());
        let swinging = saturate(local * (moved[1] - moved[0]) * per_m, 0.3);
        #[rustfmt::skip]
        let even = [
            1.0, drop, crouched, dipped, pitch, pitch * crouched, middle.y, middle.z, middle.y * crouched,
            middle.z * crouched, fingers.y + 0.9, fingers.z, quick.z, sway.z, slow.z, quick.y, sway.y, apart.x - 0.45,
        ];
        #[rustfmt::skip]
        let odd = [
            roll, roll * crouched, yaw_rad(relative), middle.x, middle.x * crouched, apart.y, apart.z, fingers.x,
            fingers_apart.y, fingers_apart.z, quick.x, sway.x, slow.x, turning, swinging.z, apart.z * middle.y,
        ];
        let stride = [swinging.z, (local * (velocity_mps - earlier_mps)).x];
        Cues { facing: self.facing, velocity_mps, crouched, swing_m: apart.z, stride, even, odd }
    }

    /// Turns the facing toward where the head, the hands and the direction of travel vote for.
    fn turn(
        &mut self,
        model: &Facing,
        frame: &Frame<'_>,
        sums: &[Vec3; 4],
        differences: &[Vec3; 4],
        velocity_mps: Vec3,
    ) {
        // An upside-down head has no heading, so the old facing has a small vote.
        let (forward, by_ears) = (self.settled * Vec3::NEG_Z, Vec3::Y.cross(self.settled * Vec3::X));
        let gaze = (level(forward) + 1.5 * by_ears + 0.1 * (self.facing * Vec3::NEG_Z)).normalize_or(Vec3::NEG_Z);
        let weigh = |weights: &[f32; 4], cues: &[Vec3; 4]| {
            weights.iter().zip(cues).map(|(&weight, &cue)| weight * cue).sum::<Vec3>()
        };
        let travel = saturate(velocity_mps, 1.0);
        let votes = gaze
            + weigh(&model.ahead, sums)
            + Vec3::Y.cross(weigh(&model.across, differences))
            + model.travel * travel * travel.dot(gaze);
        // Hands behind the back, or crossed, vote for the opposite way. They may weaken the gaze but not overrule it.
        let aside_rad = votes.dot(Vec3::Y.cross(gaze)).atan2(votes.dot(gaze).max(0.7));
        let wanted = Quat::from_rotation_y((-gaze.x).atan2(-gaze.z) + aside_rad);
        self.facing = self.facing.lerp(wanted, frame.follow(model.lag_s));
        self.slow_facing = self.slow_facing.lerp(self.facing, frame.follow(0.3));
    }
}
