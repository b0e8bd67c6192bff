//! Unity's axes and names, which both protocols use.

use echoform_assets::{Bone, Rigid, Side};
use glam::{Quat, Vec3};

/// Between our space and Unity's, in which a body faces +Z. It is its own inverse.
pub(super) fn flipped(pose: Rigid) -> Rigid {
    let Rigid { position: at, rotation: turn } = pose;
    Rigid::new(Vec3::new(at.x, at.y, -at.z), Quat::from_xyzw(-turn.x, -turn.y, turn.z, turn.w))
}

pub(super) fn capitalised(name: &str) -> String {
    name[..1].to_ascii_uppercase() + &name[1..]
}

/// A bone's name on the wire, where the thumb's are those of VRM 0.x.
pub(super) fn name(bone: Bone) -> String {
    capitalised(&match bone.on(Side::Left) {
        Bone::LeftThumbMetacarpal => bone.name().replace("Metacarpal", "Proximal"),
        Bone::LeftThumbProximal => bone.name().replace("Proximal", "Intermediate"),
        _ => bone.name().to_owned(),
    })
}

pub(super) const EYES: [&str; 2] = ["LeftEye", "RightEye"];
/// The presets that turn the eyes: to the face's left, to its right, down and up.
pub(super) const LOOKS: [&str; 4] = ["LookLeft", "LookRight", "LookDown", "LookUp"];
