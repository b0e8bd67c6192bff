//! How a material's textures are laid on.

use glam::{Affine2, Vec2};

use super::schema;

/// A texture's scale is kept from zero, so that an expression can undo it. This is an eighth of a texel in 1024.
const LEAST_UV_SCALE: f32 = 1.0 / 8192.0;

/// The texture, if it is laid on as the material's first is.
pub fn fitting<'a>(
    texture: &'a schema::TextureUse,
    material: &schema::Material,
    warnings: &mut Vec<String>,
) -> Option<&'a schema::TextureUse> {
    let fits = mapping_of(texture) == mapping(material);
    if !fits && texture.index >= 0 {
        warnings.push(format!(
            "textures[{}] is left out of a material whose first texture is laid on otherwise",
            texture.index
        ));
    }
    fits.then_some(texture)
}

/// Which set of texture coordinates the material uses, and how it moves them.
pub fn mapping(material: &schema::Material) -> (u32, Affine2) {
    let surface = material.surface();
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
