//! Poses as plain arrays.

use glam::{Quat, Vec3};
use openxr::{Posef, SpaceLocationFlags};

/// `[x, y, z, qx, qy, qz, qw]`.
pub type Pose = [f32; 7];

/// Stands for a joint that the runtime did not locate. No rotation has an all-zero quaternion.
pub(crate) const UNKNOWN: Pose = [0.0; 7];

pub(crate) fn new(position: Vec3, rotation: Quat) -> Pose {
    [position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w]
}

pub(crate) fn position(pose: Pose) -> Vec3 {
    Vec3::from_slice(&pose)
}

pub(crate) fn rotation(pose: Pose) -> Quat {
    Quat::from_slice(&pose[3..])
}

pub(crate) fn from_xr(Posef { position: p, orientation: q }: Posef) -> Pose {
    [p.x, p.y, p.z, q.x, q.y, q.z, q.w]
}

/// The pose, if its numbers can be used.
pub(crate) fn sound(pose: Posef) -> Option<Pose> {
    let pose = from_xr(pose);
    (position(pose).is_finite() && (rotation(pose).length_squared() - 1.0).abs() < 0.1).then_some(pose)
}

/// Asks only for VALID: Quest never marks body joints as TRACKED, and a briefly hidden controller is still inferred.
pub(crate) fn is_valid(flags: SpaceLocationFlags) -> bool {
    flags.contains(SpaceLocationFlags::POSITION_VALID | SpaceLocationFlags::ORIENTATION_VALID)
}

/// The turn about +Y, which is defined even when looking straight up or down.
pub(crate) fn heading(pose: Pose) -> Quat {
    let twist = Quat::from_xyzw(0.0, pose[4], 0.0, pose[6]);
    if twist.length_squared() > 1e-8 { twist.normalize() } else { Quat::IDENTITY }
}
