//! A scene as glTF describes one, decoded and checked: every index is in range and every number is finite.

mod clip;
mod expression;
mod material;
mod mesh;
mod spring;
mod vrm;

use glam::{Affine3A, Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

pub use clip::{Channel, Interpolation, Keys, Marker, MorphChannel, RawClip};
pub use expression::{ColorBind, Expression, MaterialColor, MorphBind, Override, TextureBind};
pub(crate) use material::linear_from_srgb;
pub use material::{AlphaMode, Image, Material, OutlineWidth, SurfaceMap, SurfaceMaps, Toon, Wrap};
pub use mesh::{Mesh, Morph, MorphOffsets, Primitive, Skin};
pub use spring::{Collider, ColliderShape, Constraint, ConstraintKind, Spring, SpringJoint};
pub use vrm::{GazeMap, LookAt, Vrm};

/// Nodes with their meshes, materials and clips. Avatars, levels and props are all models.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The scene's nodes, parents before their children.
    pub nodes: Vec<Node>,
    /// Meshes, which nodes may share.
    pub meshes: Vec<Mesh>,
    /// The joints that deform skinned meshes.
    pub skins: Vec<Skin>,
    /// Materials, which primitives may share.
    pub materials: Vec<Material>,
    /// The materials' textures.
    pub images: Vec<Image>,
    /// Animations of the nodes.
    pub clips: Vec<RawClip>,
    /// What a VRM or VRMA file says about its humanoid.
    pub vrm: Option<Vrm>,
    /// What a face can do to its meshes and materials. With none, morph targets are found by their names.
    pub expressions: Vec<Expression>,
    /// Chains of nodes that swing, such as hair.
    pub springs: Vec<Spring>,
    /// What `springs` are kept out of.
    pub colliders: Vec<Collider>,
    /// Nodes that turn as others do.
    pub constraints: Vec<Constraint>,
    /// The scene's `extras`, which Blender calls its custom properties.
    pub extras: serde_json::Map<String, serde_json::Value>,
    /// The author, copyright and licence fields, as the file names and words them.
    pub licence: Vec<(String, String)>,
    /// What was wrong with the file but could be worked round.
    pub warnings: Vec<String>,
    /// Whether it was read from an FBX, in which case an FBX of its motion is written in the unit of its bones.
    #[doc(hidden)]
    pub is_from_fbx: bool,
    #[doc(hidden)]
    pub _more: (),
}

impl Model {
    /// The first node with this name.
    pub fn node_named(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.name == name)
    }

    /// How many triangles are drawn, counting a shared mesh each time.
    pub fn triangle_count(&self) -> usize {
        let triangles = |mesh: &Mesh| mesh.primitives.iter().map(|primitive| primitive.indices.len() / 3).sum();
        let per_mesh: Vec<usize> = self.meshes.iter().map(triangles).collect();
        self.nodes.iter().filter_map(|node| node.mesh).map(|mesh| per_mesh[mesh]).sum()
    }

    /// The morph targets of a node's mesh, if it has one.
    pub fn morphs(&self, node: usize) -> &[Morph] {
        self.nodes[node].mesh.map_or(&[], |mesh| &self.meshes[mesh].morphs)
    }

    /// `node`, its parent, and so on to the root.
    pub(crate) fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// Every index of a node that the model holds, for whatever renumbers them.
    pub(crate) fn node_indices_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let binds = self.expressions.iter_mut().flat_map(|expression| &mut expression.morphs);
        (self.nodes.iter_mut().filter_map(|node| node.parent.as_mut()))
            .chain(self.skins.iter_mut().flat_map(|skin| &mut skin.joints))
            .chain(self.clips.iter_mut().flat_map(RawClip::node_indices_mut))
            .chain(self.vrm.iter_mut().flat_map(Vrm::node_indices_mut))
            .chain(binds.map(|bind| &mut bind.node))
            .chain(self.springs.iter_mut().flat_map(Spring::node_indices_mut))
            .chain(self.colliders.iter_mut().map(|collider| &mut collider.node))
            .chain(self.constraints.iter_mut().flat_map(|it| [&mut it.node, &mut it.source]))
    }

    /// Each node's transform relative to its parent, at rest.
    pub fn rest_locals(&self) -> Vec<Transform> {
        self.nodes.iter().map(|node| node.local).collect()
    }

    /// `model_from_node` for each node, given each one's transform relative to its parent.
    pub fn model_from_nodes(&self, locals: &[Transform]) -> Vec<Affine3A> {
        let mut model_from_nodes: Vec<Affine3A> = Vec::with_capacity(self.nodes.len());
        for (node, local) in self.nodes.iter().zip(locals) {
            let model_from_parent = node.parent.map_or(Affine3A::IDENTITY, |parent| model_from_nodes[parent]);
            model_from_nodes.push(model_from_parent * local.to_affine());
        }
        model_from_nodes
    }
}

/// A joint, a placed mesh or a plain marker.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The name in the file, which may be empty or repeated.
    pub name: String,
    /// An earlier node.
    pub parent: Option<usize>,
    /// The rest transform, relative to the parent.
    pub local: Transform,
    /// The mesh drawn here.
    pub mesh: Option<usize>,
    /// The skin that deforms the mesh, in which case the node's own transform does not move it.
    pub skin: Option<usize>,
    /// glTF's `extras`, which Blender calls custom properties.
    pub extras: serde_json::Map<String, serde_json::Value>,
    /// Who sees the mesh when the model is worn.
    pub seen_by: SeenBy,
    /// The light that shines from here, along the node's -Z if it has a direction.
    pub light: Option<Light>,
    #[doc(hidden)]
    pub _more: (),
}

/// A light of `KHR_lights_punctual`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Light {
    /// Where it shines.
    pub kind: LightKind,
    /// Linear, from 0 to 1.
    pub color: Vec3,
    /// In lux for a directional light, and otherwise in candela.
    pub intensity: f32,
    /// How far it reaches, if the file limits that.
    pub range_m: Option<f32>,
    #[doc(hidden)]
    pub _more: (),
}

/// Where a [`Light`] shines.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Everywhere along one direction, as the sun does.
    #[default]
    Directional,
    /// All round a point.
    Point,
    /// In a cone, whose angles are measured from its axis.
    Spot {
        /// Where it starts to fade.
        inner_rad: f32,
        /// Where it ends.
        outer_rad: f32,
    },
}

/// Who sees one of an avatar's meshes: VRM's first-person annotation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SeenBy {
    /// Others see all of it; the wearer does not see what follows the head. See [`crate::Avatar::head_nodes`].
    #[default]
    Auto,
    /// The wearer and others.
    Everyone,
    /// Others, mirrors and shadows.
    Others,
    /// The wearer alone.
    Wearer,
}

impl Node {
    /// One of `extras` as true or false, by its key in any letter case. Blender writes such a property as a boolean, a
    /// number or a string, as its author chose.
    pub fn switch(&self, key: &str) -> Option<bool> {
        match self.extras.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(key))?.1 {
            serde_json::Value::Bool(on) => Some(*on),
            serde_json::Value::Number(number) => Some(number.as_f64()? != 0.0),
            serde_json::Value::String(word) => word.trim().to_lowercase().parse().ok(),
            _ => None,
        }
    }
}

/// Scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    /// The inner space's origin, in the outer space.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// Along the inner space's axes.
    pub scale: Vec3,
}

impl Transform {
    /// The transform that changes nothing.
    pub const IDENTITY: Transform = Transform { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// The nearest transform to a matrix: any shear is lost, and a flattened matrix has no rotation.
    pub fn from_affine(matrix: Affine3A) -> Transform {
        let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        let mut scale = Vec3::from(axes.map(|axis| axis.length()));
        let [x, y, z] = axes.map(|axis| Vec3::from(axis).normalize_or_zero());
        let handedness = if x.dot(y.cross(z)) < 0.0 { -1.0 } else { 1.0 };
        scale.x *= handedness;
        let rotation = match scale.x * scale.y * scale.z {
            0.0 => None,
            _ => Vec4::from(Quat::from_rotation_axes(x * handedness, y, z)).try_normalize().map(Quat::from_vec4),
        };
        Transform { translation: matrix.translation.into(), rotation: rotation.unwrap_or_default(), scale }
    }

    /// The same transform as a matrix.
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

impl Default for Transform {
    fn default() -> Transform {
        Transform::IDENTITY
    }
}
