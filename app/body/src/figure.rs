//! The 22 joints of a body without its fingers, in stage space, and the inverse kinematics that moves them.

use std::ops::{Index, IndexMut};

use echoform_assets::{BodyPose, Bone, Proportions, Rigid, Side};
use glam::{Mat3, Quat, Vec3};

use crate::math::arc;
use crate::tracking::BODY_BONES;

/// The farthest that a collarbone swings to help an arm reach.
const SHRUG_LIMIT_RAD: f32 = 0.7;

/// A limb whose elbow or knee is out of line by less than this share of its upper bone counts as straight. Lower, and
/// noise in a straight limb decides which way it bends.
const STRAIGHT_SHARE: f32 = 0.15;
/// How strongly the hinge then pulls, in the same measure. At zero, a straight limb could bend backwards.
const HINGE_SHARE: f32 = 0.3;
/// A limb stops this share of its length short of folding flat, where its bones would have no direction.
const FOLD_SHARE: f32 = 0.01;

/// An arm or a leg.
#[derive(Clone, Copy)]
pub(crate) struct Limb {
    pub(crate) upper: Bone,
    pub(crate) lower: Bone,
    pub(crate) end: Bone,
    /// Where the elbow or knee points in the T-pose, which is also its direction in the upper bone's own space.
    pub(crate) bulge: Vec3,
}

impl Limb {
    pub(crate) const fn arm(side: Side) -> Limb {
        let (upper, lower, end) = (Bone::LeftUpperArm, Bone::LeftLowerArm, Bone::LeftHand);
        Limb { upper: upper.on(side), lower: lower.on(side), end: end.on(side), bulge: Vec3::Z }
    }

    pub(crate) const fn leg(side: Side) -> Limb {
        let (upper, lower, end) = (Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot);
        Limb { upper: upper.on(side), lower: lower.on(side), end: end.on(side), bulge: Vec3::NEG_Z }
    }

    pub(crate) fn lengths_m(self, proportions: &Proportions) -> [f32; 2] {
        [self.lower, self.end].map(|bone| proportions.offsets_m[bone].length().max(1e-4))
    }

    pub(crate) fn length_m(self, proportions: &Proportions) -> f32 {
        self.lengths_m(proportions).iter().sum()
    }
}

/// Joints with normalised rotations.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Figure([Rigid; BODY_BONES]);

impl Index<Bone> for Figure {
    type Output = Rigid;

    fn index(&self, bone: Bone) -> &Rigid {
        &self.0[bone as usize]
    }
}

impl IndexMut<Bone> for Figure {
    fn index_mut(&mut self, bone: Bone) -> &mut Rigid {
        &mut self.0[bone as usize]
    }
}

impl Figure {
    pub(crate) fn new(pose: &BodyPose, proportions: &Proportions) -> Figure {
        let mut figure = Figure([Rigid::new(pose.hips_m, pose.local[Bone::Hips]); BODY_BONES]);
        for &bone in &Bone::ALL[1..BODY_BONES] {
            let parent = figure[bone.parent().unwrap_or(bone)];
            figure[bone] = parent * Rigid::new(proportions.offsets_m[bone], pose.local[bone]);
        }
        figure
    }

    /// Writes the hips and the rotations, leaving the fingers as they are.
    pub(crate) fn store(&self, pose: &mut BodyPose) {
        pose.hips_m = self[Bone::Hips].position;
        for &bone in &Bone::ALL[..BODY_BONES] {
            let parent = bone.parent().map_or(Quat::IDENTITY, |parent| self[parent].rotation);
            pose.local[bone] = (parent.conjugate() * self[bone].rotation).normalize();
        }
    }

    pub(crate) fn eyes(&self, proportions: &Proportions) -> Rigid {
        let head = self[Bone::Head];
        Rigid::new(head.transform_point(proportions.eyes_from_head_m), head.rotation)
    }

    /// Puts a joint where its parent carries it.
    pub(crate) fn attach(&mut self, bone: Bone, proportions: &Proportions) {
        if let Some(parent) = bone.parent() {
            self[bone].position = self[parent].transform_point(proportions.offsets_m[bone]);
        }
    }

    /// Hangs the trunk from the head joint, keeping every rotation, and attaches the roots of the limbs.
    pub(crate) fn hang_trunk(&mut self, proportions: &Proportions) {
        for pair in Bone::ALL[..=Bone::Head as usize].windows(2).rev() {
            self[pair[0]].position = self[pair[1]].position - self[pair[0]].rotation * proportions.offsets_m[pair[1]];
        }
        for side in Side::BOTH {
            for bone in [Bone::LeftShoulder, Bone::LeftUpperArm, Bone::LeftUpperLeg] {
                self.attach(bone.on(side), proportions);
            }
        }
    }

    /// Poses a limb afresh, as a hinge whose elbow or knee points toward `pole`. The end keeps its rotation.
    ///
    /// `target_m` is a point in the stage, and `pole` a direction there, of any length. A target out of reach leaves
    /// the limb straight and short of it. The limb spins as the pole passes through the line from root to target, and
    /// on that line it bends any way.
    pub(crate) fn solve(&mut self, limb: Limb, target_m: Vec3, pole: Vec3, proportions: &Proportions) {
        let root = self[limb.upper].position;
        let bend = Bend::new(target_m - root, pole, limb.lengths_m(proportions));
        let hinge = bend.outward.cross(bend.along);
        for (bone, child, direction) in [(limb.upper, limb.lower, bend.upper), (limb.lower, limb.end, bend.lower)] {
            let rest = proportions.offsets_m[child].normalize_or(Vec3::NEG_Y);
            let rest_hinge = limb.bulge.cross(rest).normalize_or(Vec3::X);
            let frame = |along: Vec3, hinge: Vec3| Mat3::from_cols(along, hinge, along.cross(hinge));
            self[bone].rotation = Quat::from_mat3(&(frame(direction, hinge) * frame(rest, rest_hinge).transpose()));
            self.attach(child, proportions);
        }
    }

    /// Brings a posed limb's end to `target_m` with the least change, keeping its twist and the end's rotation.
    ///
    /// `target_m` is in the stage. The limb swings by the shortest arc, so it spins as the target passes behind its
    /// root, opposite to where the end is now.
    pub(crate) fn reach(&mut self, limb: Limb, target_m: Vec3, proportions: &Proportions) {
        let (upper, lower) = (self[limb.upper].rotation, self[limb.lower].rotation);
        let bones = [upper * proportions.offsets_m[limb.lower], lower * proportions.offsets_m[limb.end]];
        let (now, wanted) = (bones[0] + bones[1], target_m - self[limb.upper].position);
        if now.distance_squared(wanted) > 1e-10 {
            let lengths_m = limb.lengths_m(proportions);
            // A straight limb has no bend to keep, so it bends the way that its hinge does.
            let bulge = bones[0].reject_from_normalized(now.normalize_or_zero());
            let straight = (1.0 - bulge.length() / (STRAIGHT_SHARE * lengths_m[0])).max(0.0);
            let swing = arc(now, wanted);
            let pole = swing * (bulge + upper * limb.bulge * (HINGE_SHARE * lengths_m[0] * straight));
            let bend = Bend::new(wanted, pole, lengths_m);
            self[limb.upper].rotation = arc(swing * bones[0], bend.upper) * swing * upper;
            self[limb.lower].rotation = arc(swing * bones[1], bend.lower) * swing * lower;
        }
        self.attach(limb.lower, proportions);
        self.attach(limb.end, proportions);
    }

    /// Swings a collarbone just far enough for the wrist to be within `reach_m` of the shoulder, if it can.
    ///
    /// `wrist_m` is in the stage. One in line with the collarbone gives no axis, and no swing. The arm is left behind,
    /// to be posed next.
    pub(crate) fn shrug(&mut self, side: Side, wrist_m: Vec3, reach_m: f32, proportions: &Proportions) {
        let (collar, arm) = (Bone::LeftShoulder.on(side), Bone::LeftUpperArm.on(side));
        let (bone, to_wrist) = (self[arm].position - self[collar].position, wrist_m - self[collar].position);
        let (a, b) = (bone.length(), to_wrist.length());
        if bone.distance(to_wrist) <= reach_m || a * b < 1e-6 {
            return;
        }
        let allowed_rad = ((a * a + b * b - reach_m * reach_m) / (2.0 * a * b)).clamp(-1.0, 1.0).acos();
        let swing_rad = (bone.angle_between(to_wrist) - allowed_rad).clamp(0.0, SHRUG_LIMIT_RAD);
        let swing = Quat::from_scaled_axis(bone.cross(to_wrist).normalize_or_zero() * swing_rad);
        self[collar].rotation = swing * self[collar].rotation;
        self.attach(arm, proportions);
    }
}

/// The triangle of a two-bone limb, as unit vectors in the stage.
struct Bend {
    /// From the root to the target; down, if they are at one point.
    along: Vec3,
    /// Square to that, toward the elbow or knee.
    outward: Vec3,
    upper: Vec3,
    lower: Vec3,
}

impl Bend {
    fn new(to_target: Vec3, pole: Vec3, [a, b]: [f32; 2]) -> Bend {
        let along = to_target.normalize_or(Vec3::NEG_Y);
        let outward = pole.reject_from_normalized(along);
        let outward =
            if outward.length_squared() > 1e-10 { outward.normalize() } else { along.any_orthonormal_vector() };
        let distance = to_target.length().max((a - b).abs() + FOLD_SHARE * (a + b)).min(a + b);
        let cos = ((a * a + distance * distance - b * b) / (2.0 * a * distance)).clamp(-1.0, 1.0);
        let upper = along * cos + outward * (1.0 - cos * cos).sqrt();
        Bend { along, outward, upper, lower: (along * distance - upper * a).normalize_or(along) }
    }
}
