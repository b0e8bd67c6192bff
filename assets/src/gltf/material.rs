//! Materials.

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::texture::Images;
use super::{schema, toon};
use crate::{AlphaMode, Material, Result, SurfaceMaps};

pub const MOST_EMISSION: f32 = 1000.0;
/// A texture's scale is kept from zero, so that an expression can undo it. This is an eighth of a texel in 1024.
const LEAST_UV_SCALE: f32 = 1.0 / 8192.0;

pub fn read(material: &schema::Material, images: &mut Images) -> Result<Material> {
    let (surface, extensions) = (surface(material), &material.extensions);
    let fraction = |factor: Option<f32>| factor.unwrap_or(1.0).clamp(0.0, 1.0);
    // These factors scale a texture that is not always drawn. Alone they would make skin and cloth into rough metal.
    let (metallic, roughness) = if surface.metallic_roughness_texture.is_some() {
        (0.0, 0.7 * fraction(surface.roughness_factor))
    } else if extensions.specular_glossiness.is_some() {
        (0.0, 0.7)
    } else {
        (fraction(surface.metallic_factor), fraction(surface.roughness_factor))
    };
    let strength = extensions.strength.emissive_strength.unwrap_or(1.0).clamp(0.0, MOST_EMISSION);
    let shade = |toon: &schema::Toon| Vec3::from(toon.shade_color_factor.unwrap_or([1.0; 3]));
    let factors = [surface.metallic_factor, surface.roughness_factor].map(fraction);
    // A vertex has one pair of texture coordinates, which a texture that is laid on otherwise cannot use.
    let [normal, occlusion, metallic_roughness, emissive] = [
        &material.normal_texture,
        &material.occlusion_texture,
        &surface.metallic_roughness_texture,
        &material.emissive_texture,
    ]
    .map(|texture| fitting(texture.as_ref()?, material, &mut images.warnings));
    let scaled = |texture: &schema::TextureUse| [texture.strength.unwrap_or(1.0).clamp(-100.0, 100.0); 2];
    let maps = SurfaceMaps {
        normal: normal.and_then(|texture| images.map(texture, scaled(texture))),
        occlusion: occlusion.and_then(|texture| images.map(texture, [fraction(texture.strength); 2])),
        metallic_roughness: metallic_roughness.and_then(|texture| images.map(texture, factors)),
    };
    // MToon marks itself unlit only for readers that do not know it.
    let unlit = extensions.unlit.is_some() && extensions.toon.is_none();
    let (base_color_image, emissive_image) = (images.get(surface.base_color_texture.as_ref())?, images.get(emissive)?);
    // Without its texture, the usual factor of one would light the whole surface.
    let has_lost_texture =
        material.emissive_texture.as_ref().is_some_and(|it| it.index >= 0) && emissive_image.is_none();
    let strength = if has_lost_texture { 0.0 } else { strength };
    Ok(Material {
        maps,
        name: material.name.clone().unwrap_or_default(),
        base_color: Vec4::from(surface.base_color_factor.unwrap_or([1.0; 4])).clamp(Vec4::ZERO, Vec4::ONE),
        base_color_image,
        emissive: Vec3::from(material.emissive_factor).clamp(Vec3::ZERO, Vec3::splat(MOST_EMISSION)) * strength,
        emissive_image,
        metallic: if extensions.toon.is_some() { 0.0 } else { metallic },
        roughness,
        alpha: match material.alpha_mode.as_deref() {
            Some("MASK") => AlphaMode::Mask(material.alpha_cutoff.unwrap_or(0.5).clamp(0.0, 2.0)),
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        double_sided: material.double_sided,
        unlit,
        toon_shade: extensions.toon.as_deref().map(|toon| shade(toon).clamp(Vec3::ZERO, Vec3::ONE)),
        toon: extensions.toon.as_deref().map(|it| toon::read(it, material, images)).transpose()?,
        uv_transform: Some(uv_mapping(material).1).filter(Affine2::is_finite).unwrap_or_default(),
        _more: (),
    })
}

fn surface(material: &schema::Material) -> &schema::Surface {
    material.extensions.specular_glossiness.as_ref().unwrap_or(&material.pbr_metallic_roughness)
}

/// The texture, if it is laid on as the material's first is.
pub fn fitting<'a>(
    texture: &'a schema::TextureUse,
    material: &schema::Material,
    warnings: &mut Vec<String>,
) -> Option<&'a schema::TextureUse> {
    let fits = mapping_of(texture) == uv_mapping(material);
    if !fits && texture.index >= 0 {
        warnings.push(format!(
            "textures[{}] is left out of a material whose first texture is laid on otherwise",
            texture.index
        ));
    }
    fits.then_some(texture)
}

/// Which set of texture coordinates the material uses, and how it moves them.
pub fn uv_mapping(material: &schema::Material) -> (u32, Affine2) {
    let surface = surface(material);
    let textures = [
        &surface.base_color_texture,
        &material.emissive_texture,
        &material.normal_texture,
        &surface.metallic_roughness_texture,
        &material.occlusion_texture,
    ];
    let toon = material
        .extensions
        .toon
        .iter()
        .flat_map(|toon| [&toon.shade_multiply_texture, &toon.shading_shift_texture, &toon.rim_multiply_texture]);
    textures.into_iter().chain(toon).flatten().next().map_or((0, Affine2::IDENTITY), mapping_of)
}

fn mapping_of(texture: &schema::TextureUse) -> (u32, Affine2) {
    let Some(transform) = &texture.extensions.transform else { return (texture.tex_coord, Affine2::IDENTITY) };
    let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
    let scale = scale.abs().max(Vec2::splat(LEAST_UV_SCALE)).copysign(scale);
    // The angle is anticlockwise on an image whose V runs downward.
    let moved = Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());
    (transform.tex_coord.unwrap_or(texture.tex_coord), moved)
}
