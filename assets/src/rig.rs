//! What makes a model a humanoid.

use glam::Affine3A;

use crate::{Model, PerBone, Proportions, Transform};

/// A model that a body can drive.
#[derive(Clone, Debug)]
pub struct Avatar {
    /// What to call it in a menu.
    pub name: String,
    /// Its meshes, skins and clips.
    pub model: Model,
    /// How its nodes stand for the humanoid bones.
    pub rig: Rig,
}

/// How a model's nodes stand for the humanoid bones.
///
/// *Body space* is that of [`Proportions`]: metres, the soles on y = 0, facing -Z. A node follows its bone by
/// turning, in body space, by the bone's normalised rotation from where `t_pose` puts it.
#[derive(Clone, Debug)]
pub struct Rig {
    /// Each bone's node. The hips, the head and the three joints of each limb always have one.
    pub nodes: PerBone<Option<usize>>,
    /// Turns, scales evenly and shifts the model into body space.
    pub body_from_model: Affine3A,
    /// Every node's transform relative to its parent in the exact T-pose, whatever the file's rest pose.
    pub t_pose: Vec<Transform>,
    /// The joints of `t_pose` in body space. A missing bone has a plausible place.
    pub proportions: Proportions,
}
