//! What one expression does to a model's meshes and materials.

use glam::{Vec2, Vec4};

/// A named change of morph weights, colours and texture coordinates, which has a weight from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expression {
    /// VRM 1.0's name for a preset, whichever version the file is; otherwise the author's own.
    pub name: String,
    /// Whether it is wholly on above a weight of one half, and otherwise off.
    pub is_binary: bool,
    /// The morph targets that it adds to.
    pub morphs: Vec<MorphBind>,
    /// The colours that it changes.
    pub colors: Vec<ColorBind>,
    /// The textures that it slides.
    pub textures: Vec<TextureBind>,
    /// What it does to the three blinks.
    pub over_blink: Override,
    /// What it does to the five vowels.
    pub over_mouth: Override,
    /// What it does to the four expressions of gaze.
    pub over_gaze: Override,
    #[doc(hidden)]
    pub _more: (),
}

impl Expression {
    /// The names of the presets that a gaze drives.
    pub const LOOKS: [&str; 4] = ["lookLeft", "lookRight", "lookDown", "lookUp"];

    /// How many things it changes. Authors often declare a preset and leave it empty.
    pub fn bind_count(&self) -> usize {
        self.morphs.len() + self.colors.len() + self.textures.len()
    }
}

/// An expression's pull on one morph target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MorphBind {
    /// A node with a mesh.
    pub node: usize,
    /// An index into [`crate::Mesh::morphs`].
    pub morph: usize,
    /// The target's weight when the expression's is one.
    pub weight: f32,
}

/// An expression's change of one colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColorBind {
    /// An index into [`crate::Model::materials`].
    pub material: usize,
    /// Which of its colours.
    pub color: MaterialColor,
    /// Linear RGBA at full weight. Only the base colour has alpha.
    pub target: Vec4,
}

/// The colours of a material that an expression can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaterialColor {
    /// [`crate::Material::base_color`].
    Base,
    /// [`crate::Material::emissive`].
    Emissive,
    /// [`crate::Material::toon_shade`].
    Shade,
    /// [`crate::Toon::matcap_color`].
    Matcap,
    /// [`crate::Toon::rim_color`].
    Rim,
    /// [`crate::Toon::outline_color`].
    Outline,
}

/// What an expression at full weight makes of [`crate::Material::uv_transform`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureBind {
    /// An index into [`crate::Model::materials`].
    pub material: usize,
    /// The transform's scale.
    pub scale: Vec2,
    /// The transform's offset.
    pub offset: Vec2,
}

/// What an expression does to a group of others, such as a smile that shuts the eyes does to blinks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Override {
    /// Nothing.
    #[default]
    None,
    /// It stops them as soon as it has any weight.
    Block,
    /// It weakens them by its own weight.
    Blend,
}
