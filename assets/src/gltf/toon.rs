//! MToon: version 1.0's extension, and VRM 0.x's Unity properties converted to it.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec4};
use serde_json::Value;

use super::schema;
use super::texture::Images;
use super::uv::fitting;
use super::values::{MOST_EMISSION, color, fraction, index, items, number, pair, unity_color, vector};
use crate::{AlphaMode, Material, OutlineWidth, Result, Toon};

pub fn read(toon: &schema::Toon, material: &schema::Material, images: &mut Images) -> Result<Toon> {
    let (factors, usual) = (&toon.factors, Toon::default());
    let mut laid_on = |texture: &Option<schema::TextureUse>| {
        let texture = texture.as_ref().and_then(|texture| fitting(texture, material, &mut images.warnings));
        images.get(texture)
    };
    let or_zero = |key: &str| number(&factors[key]).unwrap_or(0.0);
    let width = or_zero("outlineWidthFactor");
    Ok(Toon {
        shade_image: laid_on(&toon.shade_multiply_texture)?,
        shift_image: laid_on(&toon.shading_shift_texture)?,
        rim_image: laid_on(&toon.rim_multiply_texture)?,
        // Writers disagree on whether these masks carry the material's transform.
        outline_image: images.get(toon.outline_width_multiply_texture.as_ref())?,
        uv_animation_image: images.get(toon.uv_animation_mask_texture.as_ref())?,
        matcap_image: images.get(toon.matcap_texture.as_ref())?,
        shift: or_zero("shadingShiftFactor"),
        shift_image_scale: toon
            .shading_shift_texture
            .as_ref()
            .and_then(|it| it.strength)
            .unwrap_or(1.0)
            .clamp(-1e3, 1e3),
        toony: fraction(&factors["shadingToonyFactor"]).unwrap_or(usual.toony),
        ambient_evenness: fraction(&factors["giEqualizationFactor"]).unwrap_or(usual.ambient_evenness),
        matcap_color: color(&factors["matcapFactor"]).unwrap_or(usual.matcap_color),
        rim_color: color(&factors["parametricRimColorFactor"]).unwrap_or(usual.rim_color),
        rim_lighting_mix: fraction(&factors["rimLightingMixFactor"]).unwrap_or(usual.rim_lighting_mix),
        rim_power: number(&factors["parametricRimFresnelPowerFactor"]).unwrap_or(usual.rim_power).max(0.0),
        rim_lift: or_zero("parametricRimLiftFactor"),
        outline: match factors["outlineWidthMode"].as_str().filter(|_| width > 0.0) {
            Some("worldCoordinates") => OutlineWidth::World(width),
            Some("screenCoordinates") => OutlineWidth::Screen(width),
            _ => OutlineWidth::None,
        },
        outline_color: color(&factors["outlineColorFactor"]).unwrap_or(usual.outline_color),
        outline_lighting_mix: fraction(&factors["outlineLightingMixFactor"]).unwrap_or(usual.outline_lighting_mix),
        uv_scroll_per_s: Vec2::new(or_zero("uvAnimationScrollXSpeedFactor"), or_zero("uvAnimationScrollYSpeedFactor")),
        uv_rotation_rad_per_s: or_zero("uvAnimationRotationSpeedFactor"),
        blend_writes_depth: factors["transparentWithZWrite"] == true,
        render_order: or_zero("renderQueueOffsetNumber") as i32,
        _more: (),
    })
}

/// Gives VRM 0.x's textures the offset and scale of `_MainTex`, unless they have a transform of their own.
/// Meshes take that into their texture coordinates, so it comes before they are read.
pub fn move_version_0_textures(document: &mut schema::Document) {
    let unity_materials = items(&document.extensions["VRM"]["materialProperties"]);
    for (material, properties) in document.materials.iter_mut().zip(unity_materials) {
        let moved = main_texture(properties).filter(|&moved| moved != (Vec2::ZERO, Vec2::ONE));
        let Some((offset, scale)) = moved else { continue };
        let textures = [
            &mut material.pbr_metallic_roughness.base_color_texture,
            &mut material.pbr_metallic_roughness.metallic_roughness_texture,
            &mut material.emissive_texture,
            &mut material.normal_texture,
            &mut material.occlusion_texture,
        ];
        for texture in textures.into_iter().flatten() {
            let transform =
                schema::UvTransform { offset: offset.into(), scale: Some(scale.into()), ..Default::default() };
            texture.extensions.transform.get_or_insert(transform);
        }
    }
}

/// The offset and scale in glTF's terms, where V runs downward.
fn main_texture(properties: &Value) -> Option<(Vec2, Vec2)> {
    properties["shader"].as_str().filter(|shader| shader.starts_with("VRM/"))?;
    let numbers = &properties["vectorProperties"]["_MainTex"];
    let (offset, scale) = (pair(numbers)?, Vec2::new(number(&numbers[2])?, number(&numbers[3])?));
    Some((offset.with_y(1.0 - offset.y - scale.y), scale))
}

/// Applies one of VRM 0.x's `materialProperties`, which outrank the plain material beside them.
pub fn read_version_0(properties: &Value, material: &mut Material, images: &mut Images) -> Result<()> {
    let shader = properties["shader"].as_str().unwrap_or_default();
    if shader != "VRM/MToon" {
        material.unlit |= shader.contains("Unlit");
        return Ok(());
    }
    let float = |name: &str, usual: f32| number(&properties["floatProperties"][name]).unwrap_or(usual);
    let rgba = |name: &str| unity_color(&properties["vectorProperties"][name]);
    let rgb = |name: &str, usual: Vec3| rgba(name).map_or(usual, |color| color.truncate().min(Vec3::ONE));
    let mut image = |name: &str| {
        // Tools that strip textures from a VRM leave these numbers behind.
        images.numbered(index(&properties["textureProperties"][name]).filter(|&texture| images.has(texture)))
    };

    (material.unlit, material.metallic) = (false, 0.0);
    material.base_color = rgba("_Color").map_or(material.base_color, |color| color.min(Vec4::ONE));
    material.toon_shade = Some(rgb("_ShadeColor", Vec3::ONE));
    // Unity keeps this one colour linear, since it may pass white.
    if let Some(emissive) = vector(&properties["vectorProperties"]["_EmissionColor"]) {
        material.emissive_image = image("_EmissionMap")?;
        let is_lost =
            material.emissive_image.is_none() && index(&properties["textureProperties"]["_EmissionMap"]).is_some();
        material.emissive = emissive.clamp(Vec3::ZERO, Vec3::splat(if is_lost { 0.0 } else { MOST_EMISSION }));
    }
    if properties["keywordMap"]["_ALPHABLEND_ON"] == true {
        material.alpha = AlphaMode::Blend;
    } else if properties["keywordMap"]["_ALPHATEST_ON"] == true {
        material.alpha = AlphaMode::Mask(float("_Cutoff", 0.5).clamp(0.0, 2.0));
    }
    material.double_sided |= float("_CullMode", 2.0) == 0.0;

    let shift = float("_ShadeShift", 0.0).clamp(-1.0, 1.0);
    let toony = 1.0 - (1.0 - float("_ShadeToony", 0.9).clamp(0.0, 1.0)) * (1.0 - shift) / 2.0;
    let width = float("_OutlineWidth", 0.0) / 100.0;
    let blend_writes_depth = material.alpha == AlphaMode::Blend && float("_ZWrite", 0.0) == 1.0;
    let usual_queue = if blend_writes_depth { 2501.0 } else { 3000.0 };
    let queue = number(&properties["renderQueue"]).filter(|queue| *queue >= 0.0 && material.alpha == AlphaMode::Blend);
    material.toon = Some(Toon {
        shade_image: image("_ShadeTexture")?,
        matcap_image: image("_SphereAdd")?,
        rim_image: image("_RimTexture")?,
        outline_image: image("_OutlineWidthTexture")?,
        uv_animation_image: image("_UvAnimMaskTexture")?,
        shift: -shift - (1.0 - toony),
        toony,
        ambient_evenness: 1.0 - float("_IndirectLightIntensity", 0.1).clamp(0.0, 1.0),
        rim_color: rgb("_RimColor", Vec3::ZERO),
        rim_lighting_mix: float("_RimLightingMix", 0.0).clamp(0.0, 1.0),
        rim_power: float("_RimFresnelPower", 1.0).max(0.0),
        rim_lift: float("_RimLift", 0.0),
        outline: match float("_OutlineWidthMode", 0.0) as i32 {
            1 if width > 0.0 => OutlineWidth::World(width),
            // Unity measured it in clip space, where the picture is two high.
            2 if width > 0.0 => OutlineWidth::Screen(width / 2.0),
            _ => OutlineWidth::None,
        },
        outline_color: rgb("_OutlineColor", Vec3::ZERO),
        outline_lighting_mix: (float("_OutlineColorMode", 0.0) * float("_OutlineLightingMix", 1.0)).clamp(0.0, 1.0),
        // Unity's V runs upward, and it counted whole turns.
        uv_scroll_per_s: Vec2::new(float("_UvAnimScrollX", 0.0), -float("_UvAnimScrollY", 0.0)),
        uv_rotation_rad_per_s: float("_UvAnimRotation", 0.0) * TAU,
        blend_writes_depth,
        render_order: queue.map_or(0, |queue| (queue - usual_queue) as i32),
        ..Toon::default()
    });
    Ok(())
}
