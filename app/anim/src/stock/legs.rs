//! Putting a foot on the ground, and bending the leg to reach it.

use echoform_assets::{BodyPose, Bone, Proportions, Side};
use glam::{Mat3, Quat, Vec3};

use super::figure::{about_x, about_y};

/// A leg is never straighter than this share of its length, where a knee would snap.
const REACH: f32 = 0.994;
const HEEL_BEHIND_ANKLE_M: f32 = 0.05;

/// Where a foot is. Angles are degrees.
#[derive(Clone, Copy)]
pub struct Foot {
    /// The sole beneath the ankle, were the foot flat.
    pub sole_m: Vec3,
    /// To the right.
    pub turn: f32,
    /// Positive lifts the heel about the ball; negative lifts the toes about the heel.
    pub roll: f32,
    /// The share of a lifted heel that the toes undo, to stay flat on the ground.
    pub toes_down: f32,
}

impl Foot {
    /// Standing at ease.
    pub fn at_ease(side: Side) -> Foot {
        let sole_m = Vec3::new(0.115 * side.sign(), 0.0, 0.02 + 0.02 * side.sign());
        Foot { sole_m, turn: 9.0 * side.sign(), roll: 0.0, toes_down: 1.0 }
    }

    fn ankle_m(&self, proportions: &Proportions) -> Vec3 {
        let ankle_m = Vec3::Y * proportions.rest_position_m(Bone::RightFoot).y;
        let ball_m = ankle_m + proportions.offsets_m[Bone::RightToes];
        let pivot_m = if self.roll > 0.0 { ball_m } else { Vec3::Z * HEEL_BEHIND_ANKLE_M };
        self.sole_m + about_y(-self.turn) * (pivot_m + about_x(-self.roll) * (ankle_m - pivot_m))
    }
}

/// From the hip joint to the ankle, with the thigh's and shin's lengths.
fn span(body: &BodyPose, side: Side, foot: &Foot, proportions: &Proportions) -> (Vec3, f32, f32) {
    let offset_m = |bone: Bone| proportions.offsets_m[bone.on(side)];
    let hip_m = body.hips_m + body.local[Bone::Hips] * offset_m(Bone::LeftUpperLeg);
    (foot.ankle_m(proportions) - hip_m, offset_m(Bone::LeftLowerLeg).length(), offset_m(Bone::LeftFoot).length())
}

/// How far the hips could rise with the foot still in reach; negative if they must sink.
pub fn headroom_m(body: &BodyPose, side: Side, foot: &Foot, proportions: &Proportions) -> f32 {
    let (span_m, thigh_m, shin_m) = span(body, side, foot, proportions);
    ((REACH * (thigh_m + shin_m)).powi(2) - span_m.x.powi(2) - span_m.z.powi(2)).max(0.0).sqrt() + span_m.y
}

/// Bends a leg so that its foot is at `foot`, with the knee over the toes.
pub fn plant(body: &mut BodyPose, side: Side, foot: &Foot, proportions: &Proportions) {
    let (span_m, thigh_m, shin_m) = span(body, side, foot, proportions);
    let length_m = span_m.length().min(REACH * (thigh_m + shin_m));
    let angle = |a: f32, b: f32, opposite: f32| ((a * a + b * b - opposite * opposite) / (2.0 * a * b)).acos();
    let (up, heading) = (-span_m.normalize(), about_y(-foot.turn));
    let hinge = (heading * Vec3::X).reject_from_normalized(up).normalize();
    let along_span = Quat::from_mat3(&Mat3::from_cols(hinge, up, hinge.cross(up)));
    let thigh = along_span * Quat::from_rotation_x(angle(thigh_m, length_m, shin_m));
    let knee = Quat::from_rotation_x(angle(thigh_m, shin_m, length_m) - std::f32::consts::PI);
    body.local[Bone::LeftUpperLeg.on(side)] = body.local[Bone::Hips].conjugate() * thigh;
    body.local[Bone::LeftLowerLeg.on(side)] = knee;
    body.local[Bone::LeftFoot.on(side)] = (thigh * knee).conjugate() * heading * about_x(-foot.roll);
    body.local[Bone::LeftToes.on(side)] = about_x(foot.roll.max(0.0) * foot.toes_down);
}
