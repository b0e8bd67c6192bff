//! Meshes, their morph targets and their skins.

use glam::{Affine3A, Vec2, Vec3, Vec4};

/// Triangles, grouped by material.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// The name in the file.
    pub name: String,
    /// One for each material.
    pub primitives: Vec<Primitive>,
    /// Its morph targets, which Blender calls shape keys.
    pub morphs: Vec<Morph>,
    #[doc(hidden)]
    pub _more: (),
}

/// One of a mesh's morph targets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Morph {
    /// The name in the file, which may be empty.
    pub name: String,
    /// Its weight at rest, which the primitives' positions and normals already include.
    pub rest_weight: f32,
    #[doc(hidden)]
    pub _more: (),
}

/// What a morph target at full weight adds to the vertices of one primitive. Those that stay still are left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphOffsets {
    /// Indices into [`Primitive::positions`], in rising order.
    pub vertices: Vec<u32>,
    /// One for each of `vertices`.
    pub positions: Vec<Vec3>,
    /// One for each of `vertices`, or empty.
    pub normals: Vec<Vec3>,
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
    /// With none, [`crate::Material::default`] applies.
    pub material: Option<usize>,
    /// One for each of [`Mesh::morphs`], or empty.
    pub morphs: Vec<MorphOffsets>,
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

impl MorphOffsets {
    /// Moves a primitive's vertices by `weight` times these offsets. `normals` may be empty, and lose their unit length.
    pub(crate) fn add_to(&self, weight: f32, positions: &mut [Vec3], normals: &mut [Vec3]) {
        for (values, offsets) in [(positions, &self.positions), (normals, &self.normals)] {
            for (&vertex, &offset) in self.vertices.iter().zip(offsets).filter(|_| weight != 0.0) {
                if let Some(value) = values.get_mut(vertex as usize) {
                    *value += offset * weight;
                }
            }
        }
    }
}
