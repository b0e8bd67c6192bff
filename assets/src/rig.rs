//! What makes a model a humanoid.

use glam::Affine3A;

use crate::{Bone, Model, PerBone, Proportions, Transform};

/// A model that a body can drive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Avatar {
    /// What to call it in a menu.
    pub name: String,
    /// Its meshes, skins and clips.
    pub model: Model,
    /// How its nodes stand for the humanoid bones.
    pub rig: Rig,
}

impl Avatar {
    /// For each node, whether it is the head or hangs from it. The wearer is not shown what follows those.
    pub fn head_nodes(&self) -> Vec<bool> {
        let mut of_head = Vec::with_capacity(self.model.nodes.len());
        for (index, node) in self.model.nodes.iter().enumerate() {
            of_head.push(self.rig.nodes[Bone::Head] == Some(index) || node.parent.is_some_and(|node| of_head[node]));
        }
        of_head
    }
}

/// How a model's nodes stand for the humanoid bones.
///
/// *Body space* is that of [`Proportions`]: metres, the soles on y = 0, facing -Z. A node follows its bone by
/// turning, in body space, by the bone's normalised rotation from where `t_pose` puts it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rig {
    /// Each bone's node. The hips, the head and the three joints of each limb always have one. The nodes nest
    /// as the bones do, perhaps with other nodes between: a rig that does not is mended as it is read.
    pub nodes: PerBone<Option<usize>>,
    /// Turns, scales evenly and shifts the model into body space.
    pub body_from_model: Affine3A,
    /// Every node's transform relative to its parent in the exact T-pose, whatever the file's rest pose.
    pub t_pose: Vec<Transform>,
    /// The joints of `t_pose` in body space. A missing bone has a plausible place; an offset may be zero.
    pub proportions: Proportions,
    /// How the bones were found.
    pub found_by: FoundBy,
}

/// How a model's bones were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FoundBy {
    /// The file's own VRM humanoid map.
    VrmMap,
    /// The names of its nodes.
    Names,
    /// The shape of its skeleton.
    Shape,
}
