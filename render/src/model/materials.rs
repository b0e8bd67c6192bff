//! Splits a material into what its draw is set up with and what the shaders look up.

use echoform_assets::{AlphaMode, Material, OutlineWidth, SurfaceMap, Toon};
use glam::{Affine2, Mat2, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::flags::Flags;
use crate::program::Fill;
use crate::uniforms;

/// One material's colours for one frame, as an expression changes them. They are linear, and replace the material's own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Paint {
    /// With straight alpha.
    pub base_color: Vec4,
    /// Light given off.
    pub emissive: Vec3,
    /// MToon's shade colour.
    pub shade: Vec3,
    /// What multiplies MToon's matcap.
    pub matcap: Vec3,
    /// MToon's rim colour.
    pub rim: Vec3,
    /// MToon's outline colour.
    pub outline: Vec3,
    /// Moves the mesh's texture coordinates.
    pub uv: Affine2,
    #[doc(hidden)]
    pub _more: (),
}

/// How many textures a draw has.
pub(super) const TEXTURES: usize = 10;
/// Which of them is the normal map.
pub(super) const NORMAL_MAP: usize = 8;

/// All that must be the same for triangles to share a draw. Other properties of a material are looked up by vertex.
/// A model's batches are drawn in this type's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Style {
    pub fill: Fill,
    pub order: i32,
    pub toon: bool,
    pub outline: bool,
    pub two_sided: bool,
    pub casts_shadow: bool,
    /// Whether it is one of a level's loose props.
    pub loose: bool,
    /// In the order of their bindings.
    pub(super) textures: [Option<Texture>; TEXTURES],
}

/// Where a texture's pixels come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Texture {
    /// One of the model's images.
    Color(usize),
    /// The same, but holding plain numbers.
    Mask(usize),
    /// One of the normal and metallic-roughness maps that [`Styles`] has met.
    Map(usize),
}

impl Style {
    pub fn has_maps(&self) -> bool {
        self.textures.iter().any(|texture| matches!(texture, Some(Texture::Map(_))))
    }
}

/// The styles of a model's materials, before any node's flags.
pub(super) struct Styles {
    styles: Vec<Style>,
    pub maps: Vec<SurfaceMap>,
}

impl Styles {
    pub fn new(materials: &[&Material], with_maps: bool) -> Styles {
        let mut maps: Vec<SurfaceMap> = Vec::new();
        let mut number = |map: &Option<SurfaceMap>| {
            let map = map.as_ref().filter(|_| with_maps)?;
            let known = maps.iter().position(|known| known.file == map.file && known.wrap == map.wrap);
            Some(Texture::Map(known.unwrap_or_else(|| {
                maps.push(map.clone());
                maps.len() - 1
            })))
        };
        let style = |material: &&Material| {
            let toon = toon_of(material);
            let (is_toon, toon) = (toon.is_some(), toon.unwrap_or_default());
            let fill = match material.alpha {
                AlphaMode::Opaque => Fill::Opaque,
                AlphaMode::Mask(_) => Fill::Cut,
                AlphaMode::Blend if toon.blend_writes_depth => Fill::BlendWithDepth,
                AlphaMode::Blend => Fill::Blend,
            };
            let (color, mask) = (|at: Option<_>| at.map(Texture::Color), |at: Option<_>| at.map(Texture::Mask));
            Style {
                fill,
                order: if material.alpha == AlphaMode::Blend { toon.render_order } else { 0 },
                toon: is_toon,
                outline: outline_widths(&toon) != Vec2::ZERO,
                two_sided: material.double_sided,
                casts_shadow: material.alpha != AlphaMode::Blend,
                loose: false,
                textures: [
                    color(material.base_color_image),
                    color(material.emissive_image),
                    color(toon.shade_image),
                    mask(toon.shift_image),
                    color(toon.matcap_image),
                    color(toon.rim_image),
                    mask(toon.uv_animation_image),
                    mask(toon.outline_image),
                    number(&material.maps.normal),
                    if is_toon { None } else { number(&material.maps.metallic_roughness) },
                ],
            }
        };
        Styles { styles: materials.iter().map(style).collect(), maps }
    }

    pub fn at(&self, material: usize, flags: Flags) -> Style {
        let style = self.styles[material];
        Style {
            two_sided: style.two_sided || flags.backfaces,
            casts_shadow: style.casts_shadow && flags.shadow,
            loose: flags.loose,
            ..style
        }
    }
}

/// A material that has only a shade colour takes the defaults, and shades its base texture.
fn toon_of(material: &Material) -> Option<Toon> {
    let plain = || Toon { shade_image: material.base_color_image, ..Toon::default() };
    material.toon.clone().or_else(|| material.toon_shade.map(|_| plain()))
}

/// In metres, and as a share of the picture's height.
fn outline_widths(toon: &Toon) -> Vec2 {
    let widths = match toon.outline {
        OutlineWidth::None => Vec2::ZERO,
        OutlineWidth::World(width_m) => Vec2::X * width_m,
        OutlineWidth::Screen(share) => Vec2::Y * share,
    };
    widths.max(Vec2::ZERO)
}

impl uniforms::Material {
    pub(super) fn new(material: &Material) -> uniforms::Material {
        let (cutoff, blends) = match material.alpha {
            AlphaMode::Opaque => (-1.0, 0.0),
            AlphaMode::Mask(cutoff) => (cutoff, 0.0),
            AlphaMode::Blend => (-1.0, 1.0),
        };
        // Any smoother, and the sun's highlight would fall between pixels.
        let (metallic, roughness) = (material.metallic.clamp(0.0, 1.0), material.roughness.clamp(0.12, 1.0));
        let map_factors = material.maps.metallic_roughness.as_ref().map_or([metallic, roughness], |map| map.factors);
        let bend = material.maps.normal.as_ref().map_or(0.0, |map| map.factors[0]);
        let toon = toon_of(material).unwrap_or_default();
        let has_matcap = toon.matcap_image.is_some();
        let is_elaborate = has_matcap
            || toon.shift_image.is_some()
            || toon.rim_color != Vec3::ZERO
            || toon.uv_scroll_per_s.extend(toon.uv_rotation_rad_per_s) != Vec3::ZERO;
        let shift_scale = if toon.shift_image.is_some() { toon.shift_image_scale } else { 0.0 };
        let steepness = 0.5 / (1.0 - toon.toony).max(1e-4);
        let record = uniforms::Material {
            base_color: material.base_color,
            emissive: material.emissive.extend(roughness),
            mode: Vec4::new((!material.unlit).into(), cutoff, blends, metallic),
            u: Vec4::X,
            v: Vec4::Y,
            maps: Vec2::from(map_factors).clamp(Vec2::ZERO, Vec2::ONE).extend(bend).extend(has_matcap.into()),
            shade: material.toon_shade.unwrap_or_default().extend(toon.shift),
            rim: toon.rim_color.extend(toon.rim_power),
            matcap: (toon.matcap_color * f32::from(has_matcap)).extend(toon.rim_lift),
            outline: toon.outline_color.extend(toon.outline_lighting_mix),
            toon: Vec4::new(steepness, toon.ambient_evenness, toon.rim_lighting_mix, shift_scale),
            extra: outline_widths(&toon).extend(toon.uv_rotation_rad_per_s).extend(is_elaborate.into()),
            quarter_turn: Vec4::new(0.0, -1.0, 1.0, 0.0),
            scroll: Vec4::new(0.5, 0.5, toon.uv_scroll_per_s.x, toon.uv_scroll_per_s.y),
        };
        record.animated_before(material.uv_transform)
    }

    /// MToon animates texture coordinates before they are transformed, and the shader has them only afterwards.
    fn animated_before(self, transform: Affine2) -> uniforms::Material {
        let linear = transform.matrix2;
        let turn = linear * Mat2::from_cols_array(&self.quarter_turn.to_array()) * linear.inverse_or_zero();
        let (middle, scroll) = (transform.transform_point2(self.scroll.xy()), linear * self.scroll.zw());
        let scroll = Vec4::new(middle.x, middle.y, scroll.x, scroll.y);
        uniforms::Material { quarter_turn: turn.to_cols_array().into(), scroll, ..self }
    }

    pub(crate) fn repainted(self, paint: &Paint) -> uniforms::Material {
        let Affine2 { matrix2, translation } = paint.uv;
        uniforms::Material {
            base_color: paint.base_color,
            emissive: paint.emissive.extend(self.emissive.w),
            u: matrix2.row(0).extend(translation.x).extend(0.0),
            v: matrix2.row(1).extend(translation.y).extend(0.0),
            shade: paint.shade.extend(self.shade.w),
            rim: paint.rim.extend(self.rim.w),
            matcap: (paint.matcap * self.maps.w).extend(self.matcap.w),
            outline: paint.outline.extend(self.outline.w),
            extra: self.extra.with_w(self.extra.w.max((paint.rim != Vec3::ZERO).into())),
            ..self.animated_before(paint.uv)
        }
    }
}
