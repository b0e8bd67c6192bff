//! The body of `XR_FB_body_tracking` and `XR_META_body_tracking_full_body`.
//!
//! Meta's joints point along X, with signs that differ by side, and at rest they are rolled from those axes. So each
//! joint is read as a turn away from the skeleton that the runtime reports, and the axes are only a fallback. Its
//! rotations and positions also disagree, by 12 degrees at a forearm, and then the positions are believed.

mod joints;

use echoform_assets::{Bone, PerBone, Proportions, Rigid, Side};
use glam::{Mat3, Quat, Vec3};

use self::joints::{joint_of, parent_joint, rest_axes, straight};
use super::hands;
use super::raw::{FARTHEST_M, RawPose, checked};
use crate::math::{arc, facing, heading, level, smoothstep};
use crate::tracking::{BODY_BONES, LEGS, is_plausible};
use crate::{Tracking, wrist_from_hand_joint};

pub(super) const UPPER_BODY_JOINTS: usize = 70;
pub(super) const FULL_BODY_JOINTS: usize = 84;
/// Eyes that are farther than this from where most people's are mean that the body is not where the headset is.
const ODD_EYES_M: f32 = 0.1;
/// A body that is this far from the headset, or turned this far from it, starts to be moved there, and then wholly is.
const ASTRAY_M: [f32; 2] = [0.05, 0.15];
const ASTRAY_RAD: [f32; 2] = [0.5, 0.9];
/// A wrist is tracked apart from its arm, so a forearm's length changes, by at most this factor.
const MOST_FOREARM_STRETCH: f32 = 1.2;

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
        let facing = facing(across);
        let mut skeleton = Skeleton::new(&joints[..reported.len()], |bone, turns| match bone.is_finger() {
            true => turns[Bone::LeftHand.on(bone.side().unwrap_or(Side::Left))],
            false => facing,
        })?;
        if reported[1..].iter().any(|&pose| checked(pose).is_none()) {
            skeleton.normalise = PerBone::from_fn(|bone| rest_axes(bone).conjugate());
        }
        Some(skeleton)
    }

    /// From a body in any pose, trusting the usual axes.
    pub(super) fn from_sample(body: &[RawPose]) -> Option<Skeleton> {
        let mut joints = positions(body)?;
        for bone in Bone::ALL.into_iter().filter(|&bone| joint_of(bone) < body.len()) {
            joints[joint_of(bone)].rotation = checked(body[joint_of(bone)])?.rotation;
        }
        let turn = |bone: Bone, _: &PerBone<Quat>| joints[joint_of(bone)].rotation * rest_axes(bone).conjugate();
        let mut skeleton = Skeleton::new(&joints[..body.len()], turn)?;
        if body.len() < FULL_BODY_JOINTS {
            // The hips' height says nothing of the legs unless the player stands.
            add_legs(&mut skeleton.proportions, None);
        }
        Some(skeleton)
    }

    /// `turn` gives each bone's normalised rotation in `joints`, from those of the bones before it. Limbs, hands and
    /// fingers are then straightened.
    fn new(joints: &[Rigid], turn: impl Fn(Bone, &PerBone<Quat>) -> Quat) -> Option<Skeleton> {
        let (mut normalise, mut turns) = (PerBone::<Quat>::default(), PerBone::<Quat>::default());
        let mut proportions = Proportions::default();
        for bone in Bone::ALL.into_iter().filter(|&bone| joint_of(bone) < joints.len()) {
            let joint = joints[joint_of(bone)];
            turns[bone] = aimed(bone, turn(bone, &turns), |joint| Some(joints[joint].position));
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
        let pose = |joint: usize| checked(*body.get(joint).filter(|_| joint < self.joint_count)?);
        let joints = PerBone::from_fn(|bone| {
            let Rigid { position, rotation } = pose(joint_of(bone))?;
            let mut turn = aimed(bone, rotation * self.normalise[bone], |joint| Some(pose(joint)?.position));
            // Meta has one more joint in the spine and in each shoulder than we do.
            if let (Bone::Spine | Bone::LeftShoulder | Bone::RightShoulder, next) = (bone, bone as usize + 1)
                && let Some(end) = pose(joint_of(Bone::ALL[next]))
            {
                turn = arc(turn * self.proportions.offsets_m.0[next], end.position - position) * turn;
            }
            Some(Rigid::new(position, turn))
        });
        let joint = |bone: Bone| joints[bone];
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

        self.follow_headset(head, tracking);

        let mut proportions = self.proportions;
        for [elbow, wrist] in [[Bone::LeftLowerArm, Bone::LeftHand], [Bone::RightLowerArm, Bone::RightHand]] {
            if let (Some(from), Some(to)) = (joint(elbow), joint(wrist)) {
                let stretch = from.position.distance(to.position) / proportions.offsets_m[wrist].length();
                proportions.offsets_m[wrist] *= stretch.clamp(1.0 / MOST_FOREARM_STRETCH, MOST_FOREARM_STRETCH);
            }
        }
        (tracking.proportions, tracking.size_is_guessed) = (Some(proportions), true);
        true
    }

    /// Brings the body whose head joint is `head` to the headset, since that is where the player sees from.
    fn follow_headset(&mut self, head: Rigid, tracking: &mut Tracking) {
        let eyes_from_head_m = &mut self.proportions.eyes_from_head_m;
        if let Some(eyes) = tracking.head.filter(|_| !self.knows_eyes) {
            let found_m = eyes.rotation.conjugate() * (eyes.position - head.position);
            if found_m.distance(*eyes_from_head_m) < ODD_EYES_M {
                (*eyes_from_head_m, self.knows_eyes) = (found_m, true);
            }
        }
        let own = Rigid::new(head.transform_point(*eyes_from_head_m), head.rotation);
        let eyes = tracking.head.unwrap_or(own);
        let (gap_m, turn) = (eyes.position - own.position, heading(eyes.rotation * own.rotation.conjugate()));
        let shift_m = gap_m * smoothstep(ASTRAY_M[0], ASTRAY_M[1], gap_m.length());
        let turn =
            Quat::IDENTITY.lerp(turn, smoothstep(ASTRAY_RAD[0], ASTRAY_RAD[1], turn.angle_between(Quat::IDENTITY)));
        if shift_m != Vec3::ZERO || turn != Quat::IDENTITY {
            *tracking = tracking.transformed(Rigid::new(own.position + shift_m - turn * own.position, turn));
        }
        if shift_m.y.abs() > ASTRAY_M[0] {
            // Its feet have left the floor.
            LEGS.iter().for_each(|bone| tracking.set_joint(bone, None));
        }
        tracking.head = Some(eyes);
    }
}

/// A bone's normalised rotation `turn`, changed to lie along the joints whose positions `at` gives. Bones that a T-pose
/// does not hold straight keep it.
fn aimed(bone: Bone, turn: Quat, at: impl Fn(usize) -> Option<Vec3>) -> Quat {
    let to = |end: usize| Some(at(end)? - at(joint_of(bone))?);
    let aim = || match bone {
        Bone::LeftHand | Bone::RightHand => {
            // As on an avatar, a hand points at the middle of its knuckles, and is flat when they are level.
            let side = bone.side()?;
            let [_, index, middle, ring, little] = Bone::fingers(side).map(|finger| to(joint_of(finger[0])));
            let x = (index? + middle? + ring? + little?).try_normalize()? * side.sign();
            let z = Some((little? - index?).reject_from_normalized(x)).filter(|z| z.length() > 0.01)?.normalize();
            Some(Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)))
        }
        _ => {
            let (end, direction) = straight(bone)?;
            Some(arc(turn * direction, to(end)?) * turn)
        }
    };
    aim().unwrap_or(turn)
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
