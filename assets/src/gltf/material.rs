//! Materials.

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::schema;
use super::texture::Images;
use crate::{AlphaMode, Material, Result, SurfaceMaps};

const MOST_EMISSION: f32 = 1000.0;

pub fn read(material: &schema::Material, images: &mut Images) -> Result<Material> {
    let (surface, extensions) = (surface(material), &material.extensions);
    let fraction = |factor: Option<f32>| factor.unwrap_or(1.0).clamp(0.0, 1.0);
    // These factors scale a texture that is not drawn. Alone they would make skin and cloth into rough metal.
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
    let maps = SurfaceMaps {
        normal: images.file(material.normal_texture.as_ref()),
        occlusion: images.file(material.occlusion_texture.as_ref()),
        metallic_roughness: images.file(surface.metallic_roughness_texture.as_ref()).map(|file| (file, factors)),
    };
    Ok(Material {
        maps,
        name: material.name.clone().unwrap_or_default(),
        base_color: Vec4::from(surface.base_color_factor.unwrap_or([1.0; 4])).clamp(Vec4::ZERO, Vec4::ONE),
        base_color_image: images.get(surface.base_color_texture.as_ref())?,
        emissive: Vec3::from(material.emissive_factor).clamp(Vec3::ZERO, Vec3::splat(MOST_EMISSION)) * strength,
        emissive_image: images.get(material.emissive_texture.as_ref())?,
        metallic: if extensions.toon.is_some() { 0.0 } else { metallic },
        roughness,
        alpha: match material.alpha_mode.as_deref() {
            Some("MASK") => AlphaMode::Mask(material.alpha_cutoff.unwrap_or(0.5).clamp(0.0, 2.0)),
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        double_sided: material.double_sided,
        // MToon marks itself unlit only for readers that do not know it.
        unlit: extensions.unlit.is_some() && extensions.toon.is_none(),
        toon_shade: extensions.toon.as_ref().map(|toon| shade(toon).clamp(Vec3::ZERO, Vec3::ONE)),
    })
}

fn surface(material: &schema::Material) -> &schema::Surface {
    material.extensions.specular_glossiness.as_ref().unwrap_or(&material.pbr_metallic_roughness)
}

/// Which set of texture coordinates the material uses, and how it moves them.
pub fn uv_mapping(material: &schema::Material) -> (u32, Affine2) {
    let Some(texture) = surface(material).base_color_texture.as_ref().or(material.emissive_texture.as_ref()) else {
        return (0, Affine2::IDENTITY);
    };
    let Some(transform) = &texture.extensions.transform else { return (texture.tex_coord, Affine2::IDENTITY) };
    let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
    // The angle is anticlockwise on an image whose V runs downward.
    let moved = Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());
    (transform.tex_coord.unwrap_or(texture.tex_coord), moved)
}
