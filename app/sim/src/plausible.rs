//! Whether numbers from a save are near enough to a game's own for arithmetic on them to stay finite.

use echoform_assets::{BodyPose, Rigid};
use glam::{Quat, Vec3};

/// Far beyond where a walker can get, and far short of where a squared length overflows.
const LONGEST: f32 = 1e12;

pub(crate) fn vector(vector: Vec3) -> bool {
    vector.length() < LONGEST
}

/// Loosely, since a chain of rotations drifts from unit length.
pub(crate) fn rotation(rotation: Quat) -> bool {
    (0.5..2.0).contains(&rotation.length())
}

pub(crate) fn rigid(rigid: Rigid) -> bool {
    vector(rigid.position) && rotation(rigid.rotation)
}

pub(crate) fn pose(pose: &BodyPose) -> bool {
    vector(pose.hips_m) && pose.local.0.iter().copied().all(rotation)
}
