//! Materials and their textures.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};

/// One channel of an sRGB colour as linear light.
pub(crate) fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// How a surface looks. Colours are linear.
#[derive(Clone, Debug)]
pub struct Material {
    /// The name in the file.
    pub name: String,
    /// RGBA, which multiplies `base_color_image`.
    pub base_color: Vec4,
    /// An index into [`crate::Model::images`].
    pub base_color_image: Option<usize>,
    /// Light given off, which multiplies `emissive_image` and may exceed one.
    pub emissive: Vec3,
    /// An index into [`crate::Model::images`].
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
    /// The rest of MToon. A file's material has both this and `toon_shade`, or neither.
    pub toon: Option<Toon>,
    /// The file's texture transform, which [`crate::Primitive::uvs`] already include.
    pub uv_transform: Affine2,
    /// Textures that are kept as files.
    pub maps: SurfaceMaps,
    #[doc(hidden)]
    pub _more: (),
}

/// MToon 1.0's parameters, into which those of VRM 0.x are converted. Colours are linear.
///
/// Each image is an index into [`crate::Model::images`]. The three masks hold plain numbers, not sRGB.
#[derive(Clone, Debug, PartialEq)]
pub struct Toon {
    /// Multiplies [`Material::toon_shade`].
    pub shade_image: Option<usize>,
    /// Added to the cosine of the light's angle, which moves the edge of the shade.
    pub shift: f32,
    /// A mask whose red, times `shift_image_scale`, is added to `shift`.
    pub shift_image: Option<usize>,
    /// Multiplies `shift_image`.
    pub shift_image_scale: f32,
    /// How sharp the edge of the shade is, from 0 to 1.
    pub toony: f32,
    /// How far ambient light is made the same from every side, from 0 to 1.
    pub ambient_evenness: f32,
    /// Multiplies `matcap_image`.
    pub matcap_color: Vec3,
    /// Added to the rim, and looked up by the normal as the viewer sees it.
    pub matcap_image: Option<usize>,
    /// The colour at a grazing angle.
    pub rim_color: Vec3,
    /// Multiplies the rim and the matcap.
    pub rim_image: Option<usize>,
    /// How much the light multiplies the rim, from 0 to 1.
    pub rim_lighting_mix: f32,
    /// A larger one gives a narrower rim.
    pub rim_power: f32,
    /// Added to the rim's angle term before `rim_power`.
    pub rim_lift: f32,
    /// Whether there is an outline, and how wide.
    pub outline: OutlineWidth,
    /// A mask whose green multiplies the outline's width.
    pub outline_image: Option<usize>,
    /// The outline's colour.
    pub outline_color: Vec3,
    /// How much the lit surface's colour multiplies the outline's, from 0 to 1.
    pub outline_lighting_mix: f32,
    /// How far the texture coordinates move in a second, before [`Material::uv_transform`].
    pub uv_scroll_per_s: Vec2,
    /// How fast they turn about (0.5, 0.5).
    pub uv_rotation_rad_per_s: f32,
    /// A mask whose blue multiplies both.
    pub uv_animation_image: Option<usize>,
    /// Whether it writes depth although it is blended. Those that do are drawn before those that do not.
    pub blend_writes_depth: bool,
    /// Among blended materials that agree on `blend_writes_depth`, a lower one is drawn first.
    pub render_order: i32,
    #[doc(hidden)]
    pub _more: (),
}

impl Default for Toon {
    /// The specification's defaults.
    fn default() -> Toon {
        Toon {
            shade_image: None,
            shift: 0.0,
            shift_image: None,
            shift_image_scale: 1.0,
            toony: 0.9,
            ambient_evenness: 0.9,
            matcap_color: Vec3::ONE,
            matcap_image: None,
            rim_color: Vec3::ZERO,
            rim_image: None,
            rim_lighting_mix: 1.0,
            rim_power: 5.0,
            rim_lift: 0.0,
            outline: OutlineWidth::None,
            outline_image: None,
            outline_color: Vec3::ZERO,
            outline_lighting_mix: 1.0,
            uv_scroll_per_s: Vec2::ZERO,
            uv_rotation_rad_per_s: 0.0,
            uv_animation_image: None,
            blend_writes_depth: false,
            render_order: 0,
            _more: (),
        }
    }
}

/// How wide MToon's outline is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum OutlineWidth {
    /// There is none.
    #[default]
    None,
    /// In metres.
    World(f32),
    /// As a fraction of the picture's height.
    Screen(f32),
}

/// A material's other textures, which take no memory for pixels until [`SurfaceMap::decode`] is called.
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
    /// A PNG, JPEG or WebP file.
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
            toon: None,
            uv_transform: Affine2::IDENTITY,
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
