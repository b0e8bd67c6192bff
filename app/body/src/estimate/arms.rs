//! Collarbones and elbows.

use bytemuck::{Pod, Zeroable};
use echoform_assets::{Bone, Rigid, Side};
use glam::{Quat, Vec3, Vec4};

use super::Frame;
use super::cues::hand_axes;
use super::model::Elbow;
use crate::figure::{Figure, Limb};
use crate::math::{arc, smoothstep};

/// The middle of a right arm's range. Elbows are carried from there, so their one ambiguous place is opposite it,
/// through the spine, where no wrist goes.
const MID_RANGE: Vec3 = Vec3::new(0.7, -0.1, -0.7);
const MID_RANGE_ELBOW: Vec3 = Vec3::new(0.25, -0.9, 0.38);
/// An elbow swings round its arm no faster than this, so it cannot flip.
const SWIVEL_RAD_PER_S: f32 = 12.0;
/// Collarbones help before an arm is quite straight, where the elbow would snap.
const COMFORTABLE_REACH: f32 = 0.995;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Memory {
    /// The arm's direction and its elbow's, in the chest's space and mirrored to the right; zero at first.
    along: Vec4,
    pole: Vec4,
}

/// Raises a shoulder as its hand goes up, and brings it forward or back with the reach.
pub(super) fn follow_reach(figure: &mut Figure, side: Side, wrist_m: Vec3, frame: &Frame<'_>) {
    let (collar, arm) = (Bone::LeftShoulder.on(side), Limb::arm(side));
    if frame.tracking.joint(collar).is_none() {
        let chest = figure[Bone::UpperChest].rotation;
        let reach = chest.conjugate() * (wrist_m - figure[arm.upper].position) / arm.length_m(frame.proportions);
        let reach = reach.clamp_length_max(1.2);
        let (raise_rad, forward_rad) = (0.3 * reach.y.max(0.0).powi(2), -0.2 * reach.z * reach.z.abs());
        figure[collar].rotation = chest * Quat::from_scaled_axis(Vec3::new(0.0, forward_rad, raise_rad) * side.sign());
        figure.attach(arm.upper, frame.proportions);
    }
}

/// The hand joint of an arm that hangs with its palm to the thigh, or rests on the floor.
pub(super) fn hanging(facing: Quat, side: Side, frame: &Frame<'_>) -> Rigid {
    let (arm, body) = (Limb::arm(side), frame.proportions);
    let shoulder_m =
        frame.head.position + facing * (body.rest_position_m(arm.upper) - body.rest_position_m(Bone::Head));
    let hang = facing * Vec3::new(0.14 * side.sign(), -0.965, -0.1) * arm.length_m(body);
    let drop_m = hang.y.max(0.1 * frame.size - shoulder_m.y);
    let aside_m = (hang.y * hang.y - drop_m * drop_m).max(0.0).sqrt();
    let to_wrist = hang.with_y(drop_m) + facing * Vec3::new(0.6 * side.sign(), 0.0, -0.6) * aside_m;
    let rotation = facing * Quat::from_rotation_x(0.25) * Quat::from_rotation_z(-1.5 * side.sign());
    Rigid::new(shoulder_m + to_wrist, arc(hang, to_wrist) * rotation)
}

impl Memory {
    /// Poses one arm so that its hand joint is `hand`, or as near as it reaches.
    pub(super) fn solve(&mut self, model: &Elbow, frame: &Frame<'_>, figure: &mut Figure, side: Side, hand: Rigid) {
        let (arm, proportions) = (Limb::arm(side), frame.proportions);
        let length_m = arm.length_m(proportions);
        figure[arm.end].rotation = hand.rotation;
        let tracked = [arm.upper, arm.lower].map(|bone| frame.tracking.joint(bone));
        follow_reach(figure, side, hand.position, frame);
        if let [Some(upper), Some(lower)] = tracked {
            (figure[arm.upper].rotation, figure[arm.lower].rotation) = (upper.rotation, lower.rotation);
            figure.shrug(side, hand.position, 1.001 * length_m, proportions);
            figure.reach(arm, hand.position, proportions);
            *self = Memory::zeroed();
            return;
        }
        figure.shrug(side, hand.position, COMFORTABLE_REACH * length_m, proportions);
        let (chest, shoulder_m) = (figure[Bone::UpperChest].rotation, figure[arm.upper].position);
        let flip = Vec3::new(side.sign(), 1.0, 1.0);
        let local = |vector: Vec3| chest.conjugate() * vector * flip;
        let reach = local(hand.position - shoulder_m) / length_m;
        let wanted = match tracked[1] {
            // Near a straight arm the elbow's position says little, and the tracker's roll takes over.
            Some(elbow) => local((elbow.position - shoulder_m) / length_m + elbow.rotation * arm.bulge * 0.05) * 10.0,
            None => predict(model, reach, hand_axes(hand.rotation, side).map(local)),
        };
        let pole = self.swivel(reach.normalize_or(Vec3::NEG_Y), wanted, frame.follow(model.lag_s), frame.dt_s);
        figure.solve(arm, hand.position, chest * (pole * flip), proportions);
    }

    /// Carries the elbow along with the arm, and turns it part of the way to `wanted`.
    fn swivel(&mut self, along: Vec3, wanted: Vec3, share: f32, dt_s: f32) -> Vec3 {
        let wanted = wanted.reject_from_normalized(along);
        let carried = (arc(self.along.truncate(), along) * self.pole.truncate()).reject_from_normalized(along);
        let pole = match carried.try_normalize() {
            Some(pole) => {
                let angle_rad = wanted.dot(along.cross(pole)).atan2(wanted.dot(pole));
                // Cues that nearly cancel have no direction worth following.
                let step_rad = angle_rad * share * smoothstep(0.0, 0.3, wanted.length());
                let (sin, cos) = step_rad.clamp(-SWIVEL_RAD_PER_S * dt_s, SWIVEL_RAD_PER_S * dt_s).sin_cos();
                pole * cos + along.cross(pole) * sin
            }
            None => wanted.normalize_or(Vec3::Z),
        };
        *self = Memory { along: along.extend(0.0), pole: pole.extend(0.0) };
        pole
    }
}

/// Where a right elbow points, given the wrist in arm's lengths from the shoulder and the hand's axes.
fn predict(model: &Elbow, reach: Vec3, hand: [Vec3; 3]) -> Vec3 {
    let straight = smoothstep(0.7, 1.0, reach.length());
    let mut pole = arc(MID_RANGE, reach) * MID_RANGE_ELBOW + model.bias;
    for axis in 0..3 {
        pole += model.by_wrist[axis] * reach[axis];
        pole += hand[axis] * (model.by_hand[axis] + model.by_hand_straight[axis] * straight);
    }
    pole
}
