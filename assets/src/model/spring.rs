//! The nodes that move of their own accord: spring bones with their colliders, and constraints.
//!
//! Radii and forces are in the model's own units, and offsets in their node's space.

use glam::Vec3;

/// Joints that swing, and what they share.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spring {
    /// The name in the file.
    pub name: String,
    /// The joints, in any order.
    pub joints: Vec<SpringJoint>,
    /// Indices into [`crate::Model::colliders`], in the order in which they push.
    pub colliders: Vec<usize>,
    /// The node whose movement the joints do not feel.
    pub center: Option<usize>,
    #[doc(hidden)]
    pub _more: (),
}

impl Spring {
    pub(super) fn node_indices_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let joints = self.joints.iter_mut().flat_map(|joint| std::iter::once(&mut joint.node).chain(&mut joint.tail));
        joints.chain(&mut self.center)
    }
}

/// A node that turns to point at a weight on a string.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpringJoint {
    /// The node that turns.
    pub node: usize,
    /// The descendant at which the weight rests. With none it is 7 cm further along the node's own offset.
    pub tail: Option<usize>,
    /// The pull towards the rest direction.
    pub stiffness: f32,
    /// The share of its speed that the weight loses in a step, from 0 to 1.
    pub drag: f32,
    /// A steady pull, along the model's axes as it stands at rest.
    pub gravity: Vec3,
    /// How far the weight keeps from colliders.
    pub radius: f32,
    #[doc(hidden)]
    pub _more: (),
}

/// A shape on a node that pushes spring joints.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collider {
    /// The node that carries it.
    pub node: usize,
    /// Its shape.
    pub shape: ColliderShape,
}

/// The shape of a [`Collider`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ColliderShape {
    /// All that is near a line. A sphere has both ends in one place.
    Capsule {
        /// The line's ends.
        ends: [Vec3; 2],
        /// How near.
        radius: f32,
        /// Whether joints are kept inside it, and not outside.
        keeps_inside: bool,
    },
    /// All that is behind a plane.
    Plane {
        /// A point on it.
        point: Vec3,
        /// The side on which joints are kept; unit length.
        normal: Vec3,
    },
}

/// A node that turns from its rest rotation because of another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constraint {
    /// The node that turns.
    pub node: usize,
    /// The node that it follows.
    pub source: usize,
    /// How it follows.
    pub kind: ConstraintKind,
    /// How far, from 0 to 1.
    pub weight: f32,
}

/// How a [`Constraint`] follows its source. Axes are unit vectors in the node's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ConstraintKind {
    /// It turns as the source has turned from rest.
    Rotation,
    /// It takes only the part of that turn which is about this axis.
    Roll(Vec3),
    /// It points this axis at the source.
    Aim(Vec3),
}
