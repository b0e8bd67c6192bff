//! Writes motion for other programs: BVH, VRMA, GLB and FBX.
//!
//! All are in metres (FBX, and BVH if asked, in centimetres) with +Y up, and face +Z at rest: stage space turned half
//! round the vertical, and not shifted. They write a take's frames as they are, so pass [`crate::Take::edited`].

mod animation;
mod bvh;
mod document;
mod euler;
mod fbx;
mod glb;
mod materials;
mod meshes;
mod nodes;
mod reshape;
mod tracks;
mod vrma;

use glam::{Quat, Vec3};

pub use bvh::{Units, bvh, bvh_of};
pub use fbx::Fbx;
pub use glb::{Glb, Keyframe, glb, model};
pub use reshape::reshaped;
pub use vrma::{Vrma, vrma};

/// Takes stage space to a file's.
const HALF_TURN: Quat = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);

/// Takes a point from stage space to a file's.
fn turned_point(point: Vec3) -> Vec3 {
    Vec3::new(-point.x, point.y, -point.z)
}

/// The same rotation, about axes that are turned as in [`turned_point`].
fn turned_rotation(rotation: Quat) -> Quat {
    Quat::from_xyzw(-rotation.x, rotation.y, -rotation.z, rotation.w)
}

#[cfg(test)]
mod tests;
