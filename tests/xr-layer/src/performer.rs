//! A performer's joints as each kind of device would report them.
//!
//! Nothing here is shared with the product's own conversion, so that one mistake cannot cancel itself.

use echoform_assets::{BodyPose, Bone, Joints, Proportions, Rigid, Side};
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
/// How the right side's joints stray from those axes on a real headset, as turns in the body's axes, in degrees.
const META_SHOULDER_TURN: Vec3 = Vec3::new(0.0, -28.0, 0.0);
const META_ARM_TURN: Vec3 = Vec3::new(31.0, 0.0, 0.0);
const META_WRIST_TURN: Vec3 = Vec3::new(-7.4, 4.6, 4.5);
const META_ANKLE_TURN: Vec3 = Vec3::new(0.0, -7.0, -20.0);
const META_BALL_TURN: Vec3 = Vec3::new(0.0, -14.0, -10.0);
/// The roll of each of a finger's three bones about its length, from the thumb on.
const META_FINGER_ROLLS: [[f32; 3]; 5] = [[-83.0, -73.0, -82.0], [-9.0; 3], [-5.0; 3], [2.0; 3], [10.0; 3]];
/// In a real frame, though not in the skeleton, the forearm's axis misses the wrist by this turn.
const META_FOREARM_MISS: Vec3 = Vec3::new(0.0, 8.5, -8.5);

pub const THUMB_TIP: usize = 5;
pub const INDEX_TIP: usize = 10;

fn basis([x, y, z]: Axes) -> Quat {
    Quat::from_mat3(&Mat3::from_cols(x, y, z))
}

/// A turn that is given in degrees for the right side.
fn turn(degrees: Vec3, side: Side) -> Quat {
    Quat::from_scaled_axis(degrees * Vec3::new(1.0, side.sign(), side.sign()) * 1_f32.to_radians())
}

/// Meta's T-pose is not flat: the arms droop, and the hands are bent down and rolled thumb up.
pub fn meta_rest_pose(proportions: &Proportions) -> BodyPose {
    let mut pose = BodyPose::rest(proportions);
    for side in Side::BOTH {
        pose.local[Bone::LeftUpperArm.on(side)] = turn(Vec3::new(0.0, 0.0, -4.0), side);
        pose.local[Bone::LeftHand.on(side)] = turn(Vec3::new(12.0, 0.0, -8.0), side);
        let [thumb, fingers @ ..] = Bone::fingers(side);
        pose.local[thumb[0]] = turn(Vec3::new(-14.0, 7.0, -3.0), side);
        fingers.iter().for_each(|finger| pose.local[finger[0]] = turn(Vec3::new(0.0, 0.0, -3.0), side));
    }
    pose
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
        self.hand(side, basis(EXT_HAND[side as usize]), Quat::IDENTITY, [[0.0; 3]; 5])
    }

    /// Palm, wrist, then each finger from its metacarpal to its tip.
    fn hand(&self, side: Side, axes: Quat, wrist_turn: Quat, roll_degrees: [[f32; 3]; 5]) -> Vec<Rigid> {
        let offsets_m = &self.proportions.offsets_m;
        let palm = self.toward(Bone::LeftMiddleProximal.on(side), 0.55, axes);
        let mut hand = vec![palm, self.on(Bone::LeftHand.on(side), Vec3::ZERO, wrist_turn * axes)];
        for (finger, bones) in Bone::fingers(side).into_iter().enumerate() {
            // The thumb does not lie along the hand, and its axes follow it.
            let along = offsets_m[bones[1]].normalize_or(RIGHT * side.sign());
            let along = Quat::from_rotation_arc(RIGHT * side.sign(), along);
            let rest = roll_degrees[finger].map(|degrees| along * turn(Vec3::X * degrees, side) * axes);
            if finger > 0 {
                hand.push(self.toward(bones[0], 0.3, rest[0]));
            }
            hand.extend([0, 1, 2].map(|bone| self.on(bones[bone], Vec3::ZERO, rest[bone])));
            hand.push(self.on(bones[2], offsets_m[bones[2]] * 0.9, rest[2]));
        }
        hand
    }

    /// All 84 joints as a frame has them, in Meta's order.
    pub fn meta_body(&self) -> Vec<Rigid> {
        self.meta_joints(META_FOREARM_MISS)
    }

    /// The same as the skeleton has them.
    pub fn meta_skeleton(&self) -> Vec<Rigid> {
        self.meta_joints(Vec3::ZERO)
    }

    fn meta_joints(&self, forearm_miss: Vec3) -> Vec<Rigid> {
        let at = |bone: Bone, rest: Quat| self.on(bone, Vec3::ZERO, rest);
        let [hips, spine, neck] = [0.0, 2.0, -17.0].map(|pitch| turn(Vec3::X * pitch, Side::Right) * basis(META_SPINE));
        let root = Rigid::new(self.joints[Bone::Hips].position.with_y(0.0), Quat::IDENTITY);
        let mut body = vec![root, at(Bone::Hips, hips), at(Bone::Spine, spine), self.toward(Bone::Chest, 0.5, spine)];
        body.extend([at(Bone::Chest, spine), at(Bone::UpperChest, spine), at(Bone::Neck, neck), at(Bone::Head, hips)]);
        for side in Side::BOTH {
            let [shoulder, arm] =
                [META_SHOULDER_TURN, META_ARM_TURN].map(|it| turn(it, side) * basis(META_ARM[side as usize]));
            let upper_arm = Bone::LeftUpperArm.on(side);
            body.extend([at(Bone::LeftShoulder.on(side), shoulder), self.toward(upper_arm, 0.9, shoulder)]);
            body.extend([at(upper_arm, arm), at(Bone::LeftLowerArm.on(side), turn(forearm_miss, side) * arm)]);
            body.push(self.toward(Bone::LeftHand.on(side), 1.0, arm));
        }
        for side in Side::BOTH {
            let axes = basis(META_HAND[side as usize]);
            body.extend(self.hand(side, axes, turn(META_WRIST_TURN, side), META_FINGER_ROLLS));
        }
        for side in Side::BOTH {
            let (leg, foot) = (basis(META_LEG[side as usize]), basis(META_FOOT[side as usize]));
            let [ankle, ball] = [META_ANKLE_TURN, META_BALL_TURN].map(|it| turn(it, side) * foot);
            let toes = Bone::LeftToes.on(side);
            body.extend([at(Bone::LeftUpperLeg.on(side), leg), at(Bone::LeftLowerLeg.on(side), leg)]);
            body.extend([self.toward(Bone::LeftFoot.on(side), 1.0, leg), at(Bone::LeftFoot.on(side), ankle)]);
            body.extend([self.toward(toes, 0.25, foot), self.toward(toes, 0.6, foot), at(toes, ball)]);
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
