//! A scene as glTF describes one, decoded and checked: every index is in range and every number is finite.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::{PerBone, RawClip};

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
    /// The author, copyright and licence fields, as the file names and words them.
    pub licence: Vec<(String, String)>,
    /// What was wrong with the file but could be worked round.
    pub warnings: Vec<String>,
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
    #[doc(hidden)]
    pub _more: (),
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

/// What a VRM or VRMA file says about its humanoid.
#[derive(Clone, Debug, Default)]
pub struct Vrm {
    /// `VRM 0.x`, `VRM 1.0` or `VRMA 1.0`.
    pub format: &'static str,
    /// Each bone's node.
    pub bones: PerBone<Option<usize>>,
    /// The nodes of the left and right eye.
    pub eyes: [Option<usize>; 2],
    /// Where a headset goes, in the head node's space.
    pub viewpoint: Option<Vec3>,
    #[doc(hidden)]
    pub _more: (),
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

/// Triangles, grouped by material.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// The name in the file.
    pub name: String,
    /// One for each material.
    pub primitives: Vec<Primitive>,
    #[doc(hidden)]
    pub _more: (),
}

/// Indexed triangles of one material. An attribute is either empty or as long as `positions`.
#[derive(Clone, Debug, Default)]
pub struct Primitive {
    /// In the node's space, or the skin's bind space.
    pub positions: Vec<Vec3>,
    /// Unit length, and never empty.
    pub normals: Vec<Vec3>,
    /// Texture coordinates, with any texture transform applied.
    pub uvs: Vec<Vec2>,
    /// Linear RGBA, which multiplies the base colour.
    pub colors: Vec<Vec4>,
    /// Indices into [`Skin::joints`].
    pub joints: Vec<[u16; 4]>,
    /// The pull of each of `joints`, summing to one.
    pub weights: Vec<[f32; 4]>,
    /// Three a triangle, anticlockwise from the front.
    pub indices: Vec<u32>,
    /// With none, [`Material::default`] applies.
    pub material: Option<usize>,
    #[doc(hidden)]
    pub _more: (),
}

/// The joints of a skinned mesh.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// Node indices.
    pub joints: Vec<usize>,
    /// The inverse bind matrix of each of `joints`.
    pub joint_from_bind: Vec<Affine3A>,
    #[doc(hidden)]
    pub _more: (),
}

/// How a surface looks. Colours are linear.
#[derive(Clone, Debug)]
pub struct Material {
    /// The name in the file.
    pub name: String,
    /// RGBA, which multiplies `base_color_image`.
    pub base_color: Vec4,
    /// An index into [`Model::images`].
    pub base_color_image: Option<usize>,
    /// Light given off, which multiplies `emissive_image` and may exceed one.
    pub emissive: Vec3,
    /// An index into [`Model::images`].
    pub emissive_image: Option<usize>,
    /// From 0 for plastic or stone to 1 for bare metal.
    pub metallic: f32,
    /// From 0 for polished to 1 for matt.
    pub roughness: f32,
    /// What alpha means.
    pub alpha: AlphaMode,
    /// Whether the back is drawn too.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, without lighting.
    pub unlit: bool,
    /// MToon's colour for the side away from the light.
    pub toon_shade: Option<Vec3>,
    /// Textures that are not drawn, kept for an exporter.
    pub maps: SurfaceMaps,
    #[doc(hidden)]
    pub _more: (),
}

/// A material's other textures, which are never decoded.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SurfaceMaps {
    /// glTF's `normalTexture`.
    pub normal: Option<SurfaceMap>,
    /// glTF's `occlusionTexture`.
    pub occlusion: Option<SurfaceMap>,
    /// glTF's `metallicRoughnessTexture`.
    pub metallic_roughness: Option<SurfaceMap>,
}

/// One of [`SurfaceMaps`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SurfaceMap {
    /// A PNG or JPEG file.
    pub file: Arc<[u8]>,
    /// What lies beyond its edges, across and down.
    pub wrap: [Wrap; 2],
    /// What scales it: the metallic and roughness factors, or twice over a normal's scale or an occlusion's strength.
    pub factors: [f32; 2],
}

impl Default for Material {
    fn default() -> Material {
        Material {
            _more: (),
            name: String::new(),
            base_color: Vec4::ONE,
            base_color_image: None,
            emissive: Vec3::ZERO,
            emissive_image: None,
            metallic: 0.0,
            roughness: 0.8,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            toon_shade: None,
            maps: SurfaceMaps::default(),
        }
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// The surface is cut away where alpha is below this.
    Mask(f32),
    /// The surface is see-through.
    Blend,
}

/// A decoded texture.
#[derive(Clone, Debug, Default)]
pub struct Image {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Four bytes a pixel in rows from the top: sRGB colour and straight alpha.
    pub rgba: Vec<u8>,
    /// Whether it is magnified with no smoothing, as pixel art wants.
    pub nearest: bool,
    /// What lies beyond its edges, across and down.
    pub wrap: [Wrap; 2],
    /// The PNG or JPEG file that it came from, for an exporter to pass on as it is; otherwise empty.
    pub file: Vec<u8>,
    #[doc(hidden)]
    pub _more: (),
}

/// What lies beyond the edge of a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its reflection.
    Mirror,
    /// The colour of the edge.
    Clamp,
}
