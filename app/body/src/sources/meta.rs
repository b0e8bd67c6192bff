//! The body of `XR_FB_body_tracking` and `XR_META_body_tracking_full_body`.
//!
//! Meta's joints point along X, with signs that differ by side, and at rest they are rolled from those axes. So each
//! joint is read as a turn away from the skeleton that the runtime reports, and the axes are only a fallback.

use echoform_assets::{Bone, PerBone, Proportions, Rigid, Side};
use glam::{Mat3, Quat, Vec3};

use super::hands;
use super::raw::{FARTHEST_M, RawPose, checked};
use crate::math::{arc, level, smoothstep};
use crate::state::is_plausible;
use crate::tracking::{BODY_BONES, LEGS};
use crate::{Tracking, wrist_from_hand_joint};

pub(super) const UPPER_BODY_JOINTS: usize = 70;
pub(super) const FULL_BODY_JOINTS: usize = 84;
/// A headset farther than this from the body's head is not on it.
const SAME_HEAD_M: f32 = 0.25;

/// Which of Meta's joints a bone is.
fn joint_of(bone: Bone) -> usize {
    let right = usize::from(bone.side() == Some(Side::Right));
    let (arm, hand, leg) = (8 + 5 * right, 18 + 26 * right, 70 + 7 * right);
    match bone.on(Side::Left) {
        Bone::Hips => 1,
        Bone::Spine => 2,
        Bone::Chest => 4,
        Bone::UpperChest => 5,
        Bone::Neck => 6,
        Bone::Head => 7,
        Bone::LeftShoulder => arm,
        Bone::LeftUpperArm => arm + 2,
        Bone::LeftLowerArm => arm + 3,
        Bone::LeftHand => hand + hands::WRIST,
        Bone::LeftUpperLeg => leg,
        Bone::LeftLowerLeg => leg + 1,
        Bone::LeftFoot => leg + 3,
        Bone::LeftToes => leg + 6,
        finger => hand + hands::finger_joint(finger as usize - BODY_BONES),
    }
}

/// The parent of one of Meta's joints, other than the root.
fn parent_joint(joint: usize) -> usize {
    match joint {
        8 | 13 => 5,
        19 => 11,
        45 => 16,
        70 | 77 => 1,
        18..70 if matches!((joint - 18) % 26, 0 | 2 | 6 | 11 | 16 | 21) => joint - (joint - 18) % 26 + hands::WRIST,
        _ => joint - 1,
    }
}

/// How a joint's axes nominally lie in a T-pose that faces -Z.
fn nominal_axes(bone: Bone) -> Quat {
    let (right, up, forward) = (Vec3::X, Vec3::Y, Vec3::NEG_Z);
    let (x, y) = match bone.on(Side::Left) {
        _ if bone.side().is_none() => (-up, forward),
        Bone::LeftShoulder | Bone::LeftUpperArm | Bone::LeftLowerArm => (right, forward),
        Bone::LeftUpperLeg | Bone::LeftLowerLeg => (up, -forward),
        Bone::LeftFoot | Bone::LeftToes => (forward, up),
        _ => (right, -up),
    };
    // The right side's axes are the left's, turned half round X.
    let left = Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y)));
    if bone.side() == Some(Side::Right) { Quat::from_xyzw(1.0, 0.0, 0.0, 0.0) * left } else { left }
}

/// For a bone that a T-pose holds straight: the joint at its far end, and the way that it points.
fn straight(bone: Bone) -> Option<(usize, Vec3)> {
    let outward = Vec3::X * bone.side()?.sign();
    match bone.on(Side::Left) {
        Bone::LeftUpperArm | Bone::LeftLowerArm => Some((joint_of(Bone::ALL[bone as usize + 1]), outward)),
        Bone::LeftUpperLeg | Bone::LeftLowerLeg => Some((joint_of(Bone::ALL[bone as usize + 1]), Vec3::NEG_Y)),
        Bone::LeftThumbMetacarpal | Bone::LeftThumbProximal | Bone::LeftThumbDistal => {
            Some((joint_of(bone) + 1, outward + Vec3::NEG_Z))
        }
        _ => bone.is_finger().then_some((joint_of(bone) + 1, outward)),
    }
}

/// How to read one performer's joints.
#[derive(Clone, Debug)]
pub(super) struct Skeleton {
    /// A joint's rotation times this is its normalised rotation.
    normalise: PerBone<Quat>,
    proportions: Proportions,
    pub(super) joint_count: usize,
    knows_eyes: bool,
}

impl Skeleton {
    /// From the T-pose that the runtime reports, which may face any way and may have no rotations.
    pub(super) fn from_t_pose(reported: &[RawPose]) -> Option<Skeleton> {
        let mut joints = positions(reported)?;
        let rotations: Option<arrayvec::ArrayVec<_, FULL_BODY_JOINTS>> =
            reported.iter().skip(1).map(|&pose| checked(pose)).collect();
        for (joint, pose) in joints.iter_mut().zip(reported) {
            joint.rotation = checked(*pose).map_or(Quat::IDENTITY, |pose| pose.rotation);
        }
        let at = |joints: &[Rigid], bone: Bone| joints[joint_of(bone)].position;
        // The specification can be read as giving each pose relative to its parent; then both wrists are near zero.
        let span_m = at(&joints, Bone::LeftHand).distance(at(&joints, Bone::RightHand));
        if at(&joints, Bone::Head).y - at(&joints, Bone::Hips).y < 0.2 * span_m.max(0.5) {
            for joint in (1..reported.len()).filter(|joint| ![18, 44].contains(joint)) {
                joints[joint] = joints[parent_joint(joint)] * joints[joint];
            }
        }
        let across = level(at(&joints, Bone::RightUpperArm) - at(&joints, Bone::LeftUpperArm)).try_normalize()?;
        let facing = Quat::from_rotation_y((-across.z).atan2(across.x));
        for bone in Bone::ALL.into_iter().filter(|_| rotations.is_none()) {
            // With only positions, each joint has its nominal axes, turned to lie along its bone.
            let along = straight(bone).filter(|&(end, _)| end < reported.len()).map(|(end, direction)| {
                let nominal = if bone.is_finger() { direction.with_z(0.0) } else { direction };
                arc(facing * nominal, joints[end].position - at(&joints, bone))
            });
            joints[joint_of(bone)].rotation = along.unwrap_or_default() * facing * nominal_axes(bone);
        }
        Skeleton::new(&joints[..reported.len()], |_| facing)
    }

    /// From a body in any pose, trusting the nominal axes.
    pub(super) fn from_sample(body: &[RawPose]) -> Option<Skeleton> {
        let mut joints = positions(body)?;
        for bone in Bone::ALL.into_iter().filter(|&bone| joint_of(bone) < body.len()) {
            joints[joint_of(bone)].rotation = checked(body[joint_of(bone)])?.rotation;
        }
        let turn = |bone: Bone| joints[joint_of(bone)].rotation * nominal_axes(bone).conjugate();
        let mut skeleton = Skeleton::new(&joints[..body.len()], turn)?;
        if body.len() < FULL_BODY_JOINTS {
            // The hips' height says nothing of the legs unless the player stands.
            add_legs(&mut skeleton.proportions, None);
        }
        Some(skeleton)
    }

    /// `turn` gives each bone's normalised rotation in `joints`, before limbs and fingers are straightened.
    fn new(joints: &[Rigid], turn: impl Fn(Bone) -> Quat) -> Option<Skeleton> {
        let (mut normalise, mut turns) = (PerBone::<Quat>::default(), PerBone::<Quat>::default());
        let mut proportions = Proportions::default();
        for bone in Bone::ALL.into_iter().filter(|&bone| joint_of(bone) < joints.len()) {
            let joint = joints[joint_of(bone)];
            turns[bone] = match straight(bone) {
                Some((end, direction)) => {
                    arc(turn(bone) * direction, joints[end].position - joint.position) * turn(bone)
                }
                None => turn(bone),
            };
            normalise[bone] = joint.rotation.conjugate() * turns[bone];
            if let Some(parent) = bone.parent() {
                let from_parent_m = joint.position - joints[joint_of(parent)].position;
                proportions.offsets_m[bone] = turns[parent].conjugate() * from_parent_m;
            }
        }
        let hips_m = joints[joint_of(Bone::Hips)].position.y - joints[0].position.y;
        if joints.len() == FULL_BODY_JOINTS {
            let above_toes_m = proportions.offsets_m[Bone::Hips].y - proportions.rest_position_m(Bone::LeftToes).y;
            let stands = (0.0..0.08).contains(&(hips_m - above_toes_m));
            proportions.offsets_m[Bone::Hips].y = if stands { hips_m } else { above_toes_m + 0.02 };
        } else {
            add_legs(&mut proportions, Some(hips_m));
        }
        let has_arms = Side::BOTH.iter().all(|&side| proportions.offsets_m[Bone::LeftHand.on(side)].length() > 0.02);
        let skeleton = Skeleton { normalise, proportions, joint_count: joints.len(), knows_eyes: false };
        (has_arms && is_plausible(&proportions)).then_some(skeleton)
    }

    /// Adds the body to `tracking`, less any joint that is unusable. Returns whether there was a body.
    pub(super) fn convert(&mut self, body: &[RawPose], tracking: &mut Tracking) -> bool {
        let joint = |bone: Bone| {
            let pose = checked(*body.get(joint_of(bone)).filter(|_| joint_of(bone) < self.joint_count)?)?;
            Some(Rigid::new(pose.position, pose.rotation * self.normalise[bone]))
        };
        let (Some(head), Some(hips)) = (joint(Bone::Head), joint(Bone::Hips)) else { return false };
        if head.position.distance(hips.position) < 0.05 {
            return false;
        }
        Bone::ALL[..BODY_BONES].iter().for_each(|&bone| tracking.set_joint(bone, joint(bone)));
        for side in Side::BOTH {
            if let Some(hand) = joint(Bone::LeftHand.on(side)) {
                let first = Bone::LeftThumbMetacarpal.on(side) as usize;
                let finger = |bone: usize| Some(joint(Bone::ALL[first + bone])?.rotation);
                tracking.wrists[side as usize] = Some(wrist_from_hand_joint(hand, side));
                tracking.fingers[side as usize] = hands::relative(hand.rotation, finger);
            }
        }
        // No headset sees the legs: Meta estimates them.
        tracking.guessed = tracking.guessed | LEGS;

        let worn = tracking.head.filter(|eyes| eyes.position.distance(head.position) < SAME_HEAD_M);
        if let Some(eyes) = worn.filter(|_| !self.knows_eyes) {
            self.proportions.eyes_from_head_m = eyes.rotation.conjugate() * (eyes.position - head.position);
            self.knows_eyes = true;
        }
        let own = Rigid::new(head.transform_point(self.proportions.eyes_from_head_m), head.rotation);
        tracking.head = Some(tracking.head.map_or(own, |eyes| {
            eyes.lerp(own, smoothstep(SAME_HEAD_M, 2.0 * SAME_HEAD_M, eyes.position.distance(own.position)))
        }));
        tracking.proportions = Some(self.proportions);
        true
    }
}

/// The joints' positions, if there are 70 or 84 and all are numbers.
fn positions(poses: &[RawPose]) -> Option<[Rigid; FULL_BODY_JOINTS]> {
    let mut joints = [Rigid::IDENTITY; FULL_BODY_JOINTS];
    for (joint, pose) in joints.iter_mut().zip(poses) {
        joint.position = Some(Rigid::from_array(*pose).position).filter(|at| at.length() < FARTHEST_M)?;
    }
    [UPPER_BODY_JOINTS, FULL_BODY_JOINTS].contains(&poses.len()).then_some(joints)
}

/// Gives an upper body average legs: as long as `hips_m` says if that is believable, else in proportion to the arms.
fn add_legs(proportions: &mut Proportions, hips_m: Option<f32>) {
    let average = Proportions::default();
    let by_arms = proportions.wrist_span_m() / average.wrist_span_m();
    let by_hips = hips_m.map(|hips_m| hips_m / average.offsets_m[Bone::Hips].y);
    let scale = by_hips.filter(|by_hips| (0.7..1.4).contains(&(by_hips / by_arms))).unwrap_or(by_arms);
    for bone in LEGS.with(Bone::Hips).iter() {
        proportions.offsets_m[bone] = average.offsets_m[bone] * scale;
    }
}
