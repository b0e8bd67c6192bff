//! A performer's joints as each kind of device would report them.
//!
//! Nothing here is shared with the product's own conversion, so that one mistake cannot cancel itself.

use echoform_assets::{Bone, Joints, Proportions, Rigid, Side};
use glam::{Mat3, Quat, Vec3};

const RIGHT: Vec3 = Vec3::X;
const LEFT: Vec3 = Vec3::NEG_X;
const UP: Vec3 = Vec3::Y;
const DOWN: Vec3 = Vec3::NEG_Y;
const FORWARD: Vec3 = Vec3::NEG_Z;
const BACK: Vec3 = Vec3::Z;

/// Where a joint's +X, +Y and +Z point in a T-pose with the palms down. Pairs are left, then right.
type Axes = [Vec3; 3];
const META_SPINE: Axes = [DOWN, FORWARD, RIGHT];
const META_ARM: [Axes; 2] = [[RIGHT, FORWARD, UP], [RIGHT, BACK, DOWN]];
const META_HAND: [Axes; 2] = [[RIGHT, DOWN, FORWARD], [RIGHT, UP, BACK]];
const META_LEG: [Axes; 2] = [[UP, BACK, RIGHT], [DOWN, FORWARD, RIGHT]];
const META_FOOT: [Axes; 2] = [[FORWARD, UP, RIGHT], [BACK, DOWN, RIGHT]];
/// -Z to the fingertips and +Y out of the back of the hand.
const EXT_HAND: [Axes; 2] = [[FORWARD, UP, RIGHT], [BACK, UP, LEFT]];
/// -Z from the little finger to the thumb; +X out of the left palm and into the right.
const GRIP: [Axes; 2] = [[DOWN, RIGHT, BACK], [UP, LEFT, BACK]];
/// Meta's own rest pose strays this far from the table, which only its skeleton reveals.
const META_ARM_ROLL_DEGREES: f32 = 30.0;
const META_ANKLE_PITCH_DEGREES: f32 = 20.0;

pub const THUMB_TIP: usize = 5;
pub const INDEX_TIP: usize = 10;

fn basis([x, y, z]: Axes) -> Quat {
    Quat::from_mat3(&Mat3::from_cols(x, y, z))
}

/// One instant of a performance, in the room.
pub struct Performer {
    pub joints: Joints,
    pub proportions: Proportions,
}

impl Performer {
    /// Something fixed to `bone`, given as it lies in the T-pose.
    fn on(&self, bone: Bone, offset_m: Vec3, rest: Quat) -> Rigid {
        self.joints[bone] * Rigid::new(offset_m, rest)
    }

    /// Something fixed to the parent of `child`, part of the way to it.
    fn toward(&self, child: Bone, fraction: f32, rest: Quat) -> Rigid {
        self.on(child.parent().unwrap_or(child), self.proportions.offsets_m[child] * fraction, rest)
    }

    pub fn eyes(&self) -> Rigid {
        self.on(Bone::Head, self.proportions.eyes_from_head_m, Quat::IDENTITY)
    }

    pub fn grip(&self, side: Side) -> Rigid {
        self.on(Bone::LeftHand.on(side), Vec3::new(0.075 * side.sign(), -0.025, 0.0), basis(GRIP[side as usize]))
    }

    /// A tracker strapped on at some angle, which only a calibration can find.
    pub fn tracker(&self, role: &str) -> Option<Rigid> {
        let side = if role.starts_with("left") { Side::Left } else { Side::Right };
        let (bone, offset_m) = match role.rsplit('_').next()? {
            "waist" => (Bone::Hips, Vec3::new(0.02, 0.03, -0.12)),
            "chest" => (Bone::UpperChest, Vec3::new(0.0, 0.02, -0.13)),
            "elbow" => (Bone::LeftUpperArm, Vec3::new(0.22 * side.sign(), 0.05, 0.0)),
            "knee" => (Bone::LeftUpperLeg, Vec3::new(0.0, -0.34, -0.08)),
            "foot" => (Bone::LeftFoot, Vec3::new(0.0, 0.01, -0.09)),
            _ => return None,
        };
        let strap = Quat::from_scaled_axis(Vec3::new(0.9, 0.3 * role.len() as f32, -0.6 * side.sign()));
        Some(self.on(bone.on(side), offset_m, strap))
    }

    pub fn ext_hand(&self, side: Side) -> Vec<Rigid> {
        self.hand(side, basis(EXT_HAND[side as usize]))
    }

    /// Palm, wrist, then each finger from its metacarpal to its tip.
    fn hand(&self, side: Side, rest: Quat) -> Vec<Rigid> {
        let offsets_m = &self.proportions.offsets_m;
        let palm = self.toward(Bone::LeftMiddleProximal.on(side), 0.55, rest);
        let mut hand = vec![palm, self.on(Bone::LeftHand.on(side), Vec3::ZERO, rest)];
        for (finger, bones) in Bone::fingers(side).into_iter().enumerate() {
            // The thumb does not lie along the hand, and its axes follow it.
            let along = offsets_m[bones[1]].normalize_or(RIGHT * side.sign());
            let rest = Quat::from_rotation_arc(RIGHT * side.sign(), along) * rest;
            if finger > 0 {
                hand.push(self.toward(bones[0], 0.3, rest));
            }
            hand.extend(bones.map(|bone| self.on(bone, Vec3::ZERO, rest)));
            hand.push(self.on(bones[2], offsets_m[bones[2]] * 0.9, rest));
        }
        hand
    }

    /// All 84 joints, in Meta's order.
    pub fn meta_body(&self) -> Vec<Rigid> {
        let at = |bone: Bone, rest: Quat| self.on(bone, Vec3::ZERO, rest);
        let spine = basis(META_SPINE);
        let root = Rigid::new(self.joints[Bone::Hips].position.with_y(0.0), Quat::IDENTITY);
        let mut body = vec![root, at(Bone::Hips, spine), at(Bone::Spine, spine), self.toward(Bone::Chest, 0.5, spine)];
        body.extend([Bone::Chest, Bone::UpperChest, Bone::Neck, Bone::Head].map(|bone| at(bone, spine)));
        for side in Side::BOTH {
            let shoulder = basis(META_ARM[side as usize]);
            let arm = shoulder * Quat::from_rotation_x(META_ARM_ROLL_DEGREES.to_radians());
            let upper_arm = Bone::LeftUpperArm.on(side);
            body.extend([at(Bone::LeftShoulder.on(side), shoulder), self.toward(upper_arm, 0.9, shoulder)]);
            body.extend([at(upper_arm, arm), at(Bone::LeftLowerArm.on(side), arm)]);
            body.push(self.toward(Bone::LeftHand.on(side), 1.0, arm));
        }
        for side in Side::BOTH {
            body.extend(self.hand(side, basis(META_HAND[side as usize])));
        }
        for side in Side::BOTH {
            let (leg, foot) = (basis(META_LEG[side as usize]), basis(META_FOOT[side as usize]));
            let ankle = Quat::from_rotation_x(-META_ANKLE_PITCH_DEGREES.to_radians()) * foot;
            let toes = Bone::LeftToes.on(side);
            body.extend([at(Bone::LeftUpperLeg.on(side), leg), at(Bone::LeftLowerLeg.on(side), leg)]);
            body.extend([self.toward(Bone::LeftFoot.on(side), 1.0, leg), at(Bone::LeftFoot.on(side), ankle)]);
            body.extend([self.toward(toes, 0.25, foot), self.toward(toes, 0.6, foot), at(toes, foot)]);
        }
        body
    }
}

/// The parent of one of Meta's joints.
pub fn meta_parent(joint: usize) -> Option<usize> {
    match joint {
        0 => None,
        8 | 13 => Some(5),
        19 => Some(11),
        45 => Some(16),
        18 | 20 | 24 | 29 | 34 | 39 => Some(19),
        44 | 46 | 50 | 55 | 60 | 65 => Some(45),
        70 | 77 => Some(1),
        _ => Some(joint - 1),
    }
}

#[cfg(test)]
mod tests {
    use echoform_assets::BodyPose;

    use super::*;

    #[test]
    fn every_set_of_axes_is_right_handed() {
        let pairs = [META_ARM, META_HAND, META_LEG, META_FOOT, EXT_HAND, GRIP];
        for [x, y, z] in pairs.into_iter().flatten().chain([META_SPINE]) {
            assert_eq!(x.cross(y), z);
        }
    }

    #[test]
    fn metas_bones_lie_along_x() {
        let proportions = Proportions::default();
        let body = Performer { joints: BodyPose::rest(&proportions).joints(&proportions), proportions }.meta_body();
        assert_eq!(body.len(), 84);
        // The spine, then the left and right upper arm, thumb, index finger and thigh.
        for (joint, sign) in [(2, -1), (10, -1), (15, 1), (21, -1), (47, 1), (25, -1), (51, 1), (70, -1), (77, 1)] {
            let bone = (body[joint + 1].position - body[joint].position).normalize();
            assert!(bone.dot(body[joint].rotation * Vec3::X) * sign as f32 > 0.99, "joint {joint}");
        }
    }
}
