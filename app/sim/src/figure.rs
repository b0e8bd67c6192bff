//! A posed body somewhere in the world: what is drawn, and what blows land on.

use echoform_assets::{BodyPose, Bone, Joints, PerBone, Proportions, Rigid, Side};
use glam::{Quat, Vec3};

/// A body to put an avatar on, with [`echoform_body::fit_live`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    /// Where the pose's space is.
    pub world_from_stage: Rigid,
    /// The pose.
    pub pose: BodyPose,
    /// The measurements that the pose is for.
    pub proportions: Proportions,
}

impl Figure {
    /// Every joint, in the world.
    pub fn world_joints(&self) -> Joints {
        self.pose.transformed(self.world_from_stage).joints(&self.proportions)
    }
}

/// The middle of a clenched hand.
pub(crate) fn fist_m(joints: &PerBone<Rigid>, side: Side) -> Vec3 {
    joints[Bone::LeftMiddleProximal.on(side)].position
}

/// The point of a segment that is nearest to `point`.
pub(crate) fn nearest_on_segment([start, end]: [Vec3; 2], point: Vec3) -> Vec3 {
    let along = end - start;
    start + along * ((point - start).dot(along) / along.length_squared().max(1e-9)).clamp(0.0, 1.0)
}

/// The turn about the vertical that takes -Z to a direction.
pub(crate) fn yaw_rad(direction: Vec3) -> f32 {
    (-direction.x).atan2(-direction.z)
}

/// Takes the bones of `mask` part of the way to `other`. The hips move if they are in the mask.
pub(crate) fn blend(pose: &mut BodyPose, other: &BodyPose, weight: f32, mask: echoform_assets::BoneMask) {
    if mask.contains(Bone::Hips) {
        pose.hips_m = pose.hips_m.lerp(other.hips_m, weight);
    }
    for bone in mask.iter() {
        pose.local[bone] = Quat::lerp(pose.local[bone], other.local[bone], weight);
    }
}

/// Moves `weight` toward 1 or 0, taking `duration_s` for the whole way.
pub(crate) fn ramp(weight: &mut f32, on: bool, duration_s: f32) {
    let step = crate::STEP_S / duration_s;
    *weight = (*weight + if on { step } else { -step }).clamp(0.0, 1.0);
}

/// A ramp with its corners rounded.
pub(crate) fn eased(weight: f32) -> f32 {
    weight * weight * (3.0 - 2.0 * weight)
}

/// A rotation's axis times its angle, the shorter way round.
pub(crate) fn shortest_turn_rad(turn: Quat) -> Vec3 {
    (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis()
}
