//! The pose of one hand's fingers.

use bytemuck::{Pod, Zeroable};
use echoform_assets::{BodyPose, Bone, Side};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// How far a finger's three joints bend in a fist.
const FIST_RAD: [f32; 3] = [1.35, 1.6, 1.0];
/// The same for the thumb.
const THUMB_RAD: [f32; 3] = [0.45, 0.6, 0.8];

/// One hand's 15 finger bones in [`Bone`] order, each a normalised rotation relative to its parent.
/// The default is a flat hand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Pod, Zeroable)]
#[repr(transparent)]
pub struct Fingers(pub [Quat; 15]);

impl Fingers {
    /// Fingers curled from 0 (straight) to 1 (a fist), thumb first.
    pub fn curled(side: Side, curls: [f32; 5]) -> Fingers {
        let knuckle = Vec3::NEG_Z * side.sign();
        let thumb = thumb_hinge(side);
        Fingers(std::array::from_fn(|index| {
            let (finger, joint) = (index / 3, index % 3);
            let (axis, full_rad) = if finger == 0 { (thumb, THUMB_RAD) } else { (knuckle, FIST_RAD) };
            Quat::from_axis_angle(axis, full_rad[joint] * curls[finger].clamp(0.0, 1.0))
        }))
    }

    /// A hand at rest.
    pub fn relaxed(side: Side) -> Fingers {
        Fingers::curled(side, [0.25, 0.16, 0.21, 0.26, 0.31])
    }

    /// One hand of a pose.
    pub fn of(pose: &BodyPose, side: Side) -> Fingers {
        let first = Bone::LeftThumbMetacarpal.on(side) as usize;
        Fingers(std::array::from_fn(|index| pose.local.0[first + index]))
    }

    /// Puts these fingers on one hand of a pose.
    pub fn apply(&self, pose: &mut BodyPose, side: Side) {
        let first = Bone::LeftThumbMetacarpal.on(side) as usize;
        pose.local.0[first..first + self.0.len()].copy_from_slice(&self.0);
    }

    /// Part of the way to `other`.
    pub fn lerp(&self, other: &Fingers, fraction: f32) -> Fingers {
        Fingers(std::array::from_fn(|index| self.0[index].lerp(other.0[index], fraction)))
    }
}

/// The thumb folds about this axis: across the palm, toward the little finger.
pub(crate) fn thumb_hinge(side: Side) -> Vec3 {
    Vec3::new(-0.45, -0.75 * side.sign(), -0.45 * side.sign()).normalize()
}

#[cfg(test)]
mod tests {
    use echoform_assets::Proportions;

    use super::*;

    #[test]
    fn a_fist_closes_toward_the_palm_alike_on_both_sides() {
        let proportions = Proportions::default();
        let mut pose = BodyPose::rest(&proportions);
        for side in Side::BOTH {
            Fingers::curled(side, [1.0; 5]).apply(&mut pose, side);
        }
        let (fist, twin) = (pose.joints(&proportions), pose.mirrored().joints(&proportions));
        for [_, _, tip] in Bone::fingers(Side::Right) {
            let moved = fist[tip].position - proportions.rest_position_m(tip);
            assert!(moved.y < -0.015, "{tip:?} moved {moved}");
            assert!(fist[tip].position.distance(twin[tip].position) < 1e-5);
        }
        let thumb = Bone::RightThumbDistal;
        assert!(fist[thumb].position.z > proportions.rest_position_m(thumb).z + 0.02);
    }
}
