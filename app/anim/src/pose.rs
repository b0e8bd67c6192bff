//! Every joint's local transform, and the ways of mixing two poses.

use echoform_assets::{BodyPose, Bone, Transform};
use wide::f32x4;

use crate::simd::{Group, LANES};

/// Each joint's transform relative to its parent, stored four joints at a time for SIMD.
///
/// Make one by cloning [`crate::Skeleton::rest`]. No method allocates, nor does `clone_from`.
#[derive(Debug, PartialEq)]
pub struct Pose {
    /// Lanes past the last joint hold the identity.
    pub(crate) groups: Vec<Group>,
    joint_count: usize,
}

/// A weight for each joint.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    pub(crate) groups: Vec<f32x4>,
}

impl Pose {
    /// How many joints there are.
    pub fn joint_count(&self) -> usize {
        self.joint_count
    }

    /// One joint's transform.
    ///
    /// # Panics
    /// If there is no such joint.
    #[inline]
    pub fn get(&self, joint: usize) -> Transform {
        assert!(joint < self.joint_count, "no such joint");
        self.groups[joint / LANES].lane(joint % LANES)
    }

    /// Replaces one joint's transform.
    ///
    /// # Panics
    /// If there is no such joint.
    #[inline]
    pub fn set(&mut self, joint: usize, local: Transform) {
        assert!(joint < self.joint_count, "no such joint");
        self.groups[joint / LANES].set_lane(joint % LANES, local);
    }

    /// Every joint's transform, in order.
    pub fn iter(&self) -> impl Iterator<Item = Transform> {
        (0..self.joint_count).map(|joint| self.get(joint))
    }

    /// Moves `fraction` of the way to `other`, each joint turning the short way round.
    pub fn blend(&mut self, other: &Pose, fraction: f32) {
        let fraction = f32x4::splat(fraction);
        for (group, other) in self.groups.iter_mut().zip(&other.groups) {
            group.blend(other, fraction);
        }
    }

    /// As [`Pose::blend`], with `fraction` multiplied by each joint's weight in `mask`.
    pub fn blend_masked(&mut self, other: &Pose, fraction: f32, mask: &Mask) {
        let fraction = f32x4::splat(fraction);
        for ((group, other), &weights) in self.groups.iter_mut().zip(&other.groups).zip(&mask.groups) {
            group.blend(other, weights * fraction);
        }
    }

    /// Adds `weight` times the change from `reference` to `other`, in each joint's own frame.
    pub fn add(&mut self, other: &Pose, reference: &Pose, weight: f32) {
        let weight = f32x4::splat(weight);
        for ((group, other), reference) in self.groups.iter_mut().zip(&other.groups).zip(&reference.groups) {
            group.add(other, reference, weight);
        }
    }

    /// A pose of [`crate::Skeleton::humanoid`] as a body, ready to retarget.
    pub fn to_body(&self) -> BodyPose {
        let mut body = BodyPose::default();
        for (rotations, group) in body.local.0.as_chunks_mut::<LANES>().0.iter_mut().zip(&self.groups) {
            let lanes = &group.rotation;
            *rotations = [lanes.lane(0), lanes.lane(1), lanes.lane(2), lanes.lane(3)];
        }
        if let Some(first) = self.groups.first() {
            body.hips_m = first.translation.lane(Bone::Hips as usize);
        }
        body
    }

    /// Gives a pose of [`crate::Skeleton::humanoid`] a body's rotations and hips.
    pub fn set_body(&mut self, body: &BodyPose) {
        for (joint, &rotation) in body.local.0.iter().enumerate().take(self.joint_count) {
            self.groups[joint / LANES].rotation.set_lane(joint % LANES, rotation);
        }
        if let Some(first) = self.groups.first_mut() {
            first.translation.set_lane(Bone::Hips as usize, body.hips_m);
        }
    }
}

impl Clone for Pose {
    fn clone(&self) -> Pose {
        Pose { groups: self.groups.clone(), joint_count: self.joint_count }
    }

    #[inline]
    fn clone_from(&mut self, other: &Pose) {
        if self.groups.len() == other.groups.len() {
            self.groups.copy_from_slice(&other.groups);
        } else {
            self.groups.clone_from(&other.groups);
        }
        self.joint_count = other.joint_count;
    }
}

impl FromIterator<Transform> for Pose {
    fn from_iter<I: IntoIterator<Item = Transform>>(locals: I) -> Pose {
        let mut pose = Pose { groups: Vec::new(), joint_count: 0 };
        for (joint, local) in locals.into_iter().enumerate() {
            pose.groups.resize(joint / LANES + 1, Group::IDENTITY);
            pose.joint_count += 1;
            pose.set(joint, local);
        }
        pose
    }
}

impl Mask {
    /// A mask with one weight a joint, each from 0 to 1.
    pub fn new(weights: &[f32]) -> Mask {
        let group =
            |lanes: &[f32]| f32x4::from_array(std::array::from_fn(|lane| lanes.get(lane).copied().unwrap_or(0.0)));
        Mask { groups: weights.chunks(LANES).map(group).collect() }
    }
}
