//! Materials.

use glam::{Affine2, Vec3, Vec4};

use super::texture::Images;
use super::values::MOST_EMISSION;
use super::{schema, toon, uv};
use crate::{AlphaMode, Material, Result, SurfaceMaps};

pub fn read(material: &schema::Material, images: &mut Images) -> Result<Material> {
    let (surface, extensions) = (material.surface(), &material.extensions);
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
    .map(|texture| uv::fitting(texture.as_ref()?, material, &mut images.warnings));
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
        uv_transform: Some(uv::mapping(material).1).filter(Affine2::is_finite).unwrap_or_default(),
        _more: (),
    })
}
