//! A human body apart from any avatar: its proportions and its pose.
//!
//! Rotations are *normalised*: all identity is the T-pose, which stands on y = 0 facing -Z with its arms exactly
//! along X, its palms down, its fingers straight and its legs exactly along -Y. A pose therefore points the limbs
//! of every body the same way.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Bone, PerBone, Rigid, Side};

/// Every joint's position and normalised rotation in one common space, such as the stage.
pub type Joints = PerBone<Rigid>;

/// The measurements of a performer or an avatar, in the T-pose.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proportions {
    /// Each joint relative to its parent; the hips relative to the floor beneath them.
    pub offsets_m: PerBone<Vec3>,
    /// The point between the eyes, relative to the head joint.
    pub eyes_from_head_m: Vec3,
}

/// The right half of an average adult whose eyes are 1.65 m up.
const AVERAGE_OFFSETS_M: [(Bone, [f32; 3]); 29] = [
    (Bone::Hips, [0.0, 0.98, 0.0]),
    (Bone::Spine, [0.0, 0.10, 0.0]),
    (Bone::Chest, [0.0, 0.12, 0.0]),
    (Bone::UpperChest, [0.0, 0.13, 0.0]),
    (Bone::Neck, [0.0, 0.16, 0.01]),
    (Bone::Head, [0.0, 0.09, -0.01]),
    (Bone::RightShoulder, [0.03, 0.11, 0.0]),
    (Bone::RightUpperArm, [0.15, 0.0, 0.01]),
    (Bone::RightLowerArm, [0.28, 0.0, 0.0]),
    (Bone::RightHand, [0.25, 0.0, 0.0]),
    (Bone::RightUpperLeg, [0.09, -0.06, 0.0]),
    (Bone::RightLowerLeg, [0.0, -0.42, 0.0]),
    (Bone::RightFoot, [0.0, -0.42, 0.0]),
    (Bone::RightToes, [0.0, -0.06, -0.13]),
    (Bone::RightThumbMetacarpal, [0.022, -0.010, -0.022]),
    (Bone::RightThumbProximal, [0.030, 0.0, -0.030]),
    (Bone::RightThumbDistal, [0.023, 0.0, -0.023]),
    (Bone::RightIndexProximal, [0.092, 0.0, -0.031]),
    (Bone::RightIndexIntermediate, [0.040, 0.0, 0.0]),
    (Bone::RightIndexDistal, [0.025, 0.0, 0.0]),
    (Bone::RightMiddleProximal, [0.094, 0.0, -0.010]),
    (Bone::RightMiddleIntermediate, [0.044, 0.0, 0.0]),
    (Bone::RightMiddleDistal, [0.028, 0.0, 0.0]),
    (Bone::RightRingProximal, [0.090, 0.0, 0.011]),
    (Bone::RightRingIntermediate, [0.040, 0.0, 0.0]),
    (Bone::RightRingDistal, [0.026, 0.0, 0.0]),
    (Bone::RightLittleProximal, [0.082, 0.0, 0.031]),
    (Bone::RightLittleIntermediate, [0.032, 0.0, 0.0]),
    (Bone::RightLittleDistal, [0.020, 0.0, 0.0]),
];

impl Default for Proportions {
    /// An average adult whose eyes are 1.65 m up.
    fn default() -> Proportions {
        let mut offsets_m = PerBone::default();
        for (bone, [x, y, z]) in AVERAGE_OFFSETS_M {
            offsets_m[bone.mirrored()] = Vec3::new(-x, y, z);
            offsets_m[bone] = Vec3::new(x, y, z);
        }
        Proportions { offsets_m, eyes_from_head_m: Vec3::new(0.0, 0.07, -0.09) }
    }
}

impl Proportions {
    /// Where a joint is in the T-pose.
    pub fn rest_position_m(&self, bone: Bone) -> Vec3 {
        std::iter::successors(Some(bone), |bone| bone.parent()).map(|bone| self.offsets_m[bone]).sum()
    }

    /// The height of the eyes when standing.
    pub fn eye_height_m(&self) -> f32 {
        self.rest_position_m(Bone::Head).y + self.eyes_from_head_m.y
    }

    /// The distance between the wrists in the T-pose.
    pub fn wrist_span_m(&self) -> f32 {
        self.rest_position_m(Bone::LeftHand).distance(self.rest_position_m(Bone::RightHand))
    }

    /// The same body, `scale` times as large.
    pub fn scaled(&self, scale: f32) -> Proportions {
        Proportions {
            offsets_m: PerBone(self.offsets_m.0.map(|offset| offset * scale)),
            eyes_from_head_m: self.eyes_from_head_m * scale,
        }
    }

    /// The same body with upper arms and forearms `scale` times as long.
    pub fn with_arms_scaled(mut self, scale: f32) -> Proportions {
        for side in Side::BOTH {
            self.offsets_m[Bone::LeftLowerArm.on(side)] *= scale;
            self.offsets_m[Bone::LeftHand.on(side)] *= scale;
        }
        self
    }
}

/// A pose that fits any [`Proportions`]. The default has the T-pose's rotations and its hips at the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BodyPose {
    /// Where the hips are.
    pub hips_m: Vec3,
    /// Each bone's normalised rotation relative to its parent.
    pub local: PerBone<Quat>,
}

impl BodyPose {
    /// The T-pose, standing at the origin.
    pub fn rest(proportions: &Proportions) -> BodyPose {
        BodyPose { hips_m: proportions.offsets_m[Bone::Hips], local: PerBone::default() }
    }

    /// The pose with these joints' rotations and hips. Other positions are not used.
    pub fn from_joints(joints: &Joints) -> BodyPose {
        let local = PerBone::from_fn(|bone| match bone.parent() {
            Some(parent) => joints[parent].rotation.conjugate() * joints[bone].rotation,
            None => joints[bone].rotation,
        });
        BodyPose { hips_m: joints[Bone::Hips].position, local }
    }

    /// The joints of a body of these proportions in this pose.
    pub fn joints(&self, proportions: &Proportions) -> Joints {
        let mut joints = PerBone([Rigid::new(self.hips_m, self.local[Bone::Hips]); Bone::COUNT]);
        for bone in Bone::ALL {
            if let Some(parent) = bone.parent() {
                joints[bone] = joints[parent] * Rigid::new(proportions.offsets_m[bone], self.local[bone]);
            }
        }
        joints
    }

    /// Part of the way to `other`, each bone turning the short way round.
    pub fn lerp(&self, other: &BodyPose, fraction: f32) -> BodyPose {
        BodyPose {
            hips_m: self.hips_m.lerp(other.hips_m, fraction),
            local: PerBone::from_fn(|bone| self.local[bone].lerp(other.local[bone], fraction)),
        }
    }

    /// The reflection in the plane x = 0, with left and right swapped.
    pub fn mirrored(&self) -> BodyPose {
        let local = PerBone::from_fn(|bone| {
            let twin = self.local[bone.mirrored()];
            Quat::from_xyzw(twin.x, -twin.y, -twin.z, twin.w)
        });
        BodyPose { hips_m: self.hips_m.with_x(-self.hips_m.x), local }
    }

    /// The same pose, taken from an inner space to an outer one.
    pub fn transformed(mut self, outer_from_inner: Rigid) -> BodyPose {
        self.hips_m = outer_from_inner.transform_point(self.hips_m);
        self.local[Bone::Hips] = outer_from_inner.rotation * self.local[Bone::Hips];
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_average_body_has_its_eyes_at_165_cm() {
        assert!((Proportions::default().eye_height_m() - 1.65).abs() < 1e-5);
    }

    #[test]
    fn a_mirrored_pose_reflects_every_joint() {
        let proportions = Proportions::default();
        let local = PerBone::from_fn(|bone| Quat::from_scaled_axis(Vec3::new(0.3, -0.2, 0.01 * bone as u8 as f32)));
        let pose = BodyPose { hips_m: Vec3::new(0.4, 1.0, 2.0), local };
        let (joints, mirrored) = (pose.joints(&proportions), pose.mirrored().joints(&proportions));
        for (bone, joint) in joints.iter() {
            let reflected = joint.position.with_x(-joint.position.x);
            assert!(mirrored[bone.mirrored()].position.distance(reflected) < 1e-5, "{bone:?}");
        }
    }
}
