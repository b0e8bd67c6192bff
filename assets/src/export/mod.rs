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

pub use bvh::*;
pub use fbx::Fbx;
pub use glb::{Glb, Keyframe, glb, model};
pub use reshape::reshaped;
pub use vrma::{Vrma, vrma};

use crate::{Error, Result, Take};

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

/// Refuses a take that would give a file which nothing can open.
fn check(take: &Take) -> Result<()> {
    if take.frames.is_empty() {
        return Err(Error::new("the take has no frames"));
    }
    let is_sound = |pose: &crate::BodyPose| pose.hips_m.is_finite() && pose.local.0.iter().all(|turn| turn.is_finite());
    match take.frames.iter().position(|frame| !is_sound(&frame.pose)) {
        Some(frame) => Err(Error::new("the pose is not a number").at(format_args!("frame {frame}"))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests;
