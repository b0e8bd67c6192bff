//! Writes a model's materials and their textures into a glTF.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use serde_json::json;

use super::document::Document;
use crate::{AlphaMode, Error, Image, Model, Result, SurfaceMap, Wrap};

/// Gives the file's number for each of the model's materials.
pub fn write(document: &mut Document, model: &Model) -> Result<Vec<usize>> {
    let mut textures = vec![None; model.images.len()];
    for image in
        model.materials.iter().flat_map(|material| [material.base_color_image, material.emissive_image]).flatten()
    {
        if textures[image].is_none() {
            textures[image] = Some(json!({"index": write_texture(document, &model.images[image])?}));
        }
    }
    let texture = |image: Option<usize>| image.and_then(|image| textures[image].clone());
    let (mut maps, mut decoded_pixels) = (HashMap::new(), 0);
    let used = model.materials.iter().flat_map(|it| [&it.maps.metallic_roughness, &it.maps.normal, &it.maps.occlusion]);
    for map in used.flatten() {
        if let Entry::Vacant(unwritten) = maps.entry((Arc::as_ptr(&map.file), map.wrap)) {
            unwritten.insert(match map.file.starts_with(b"RIFF") {
                // WebP needs an extension that many importers lack.
                true => write_texture(document, &map.decode(&mut decoded_pixels)?)?,
                false => write_file(document, &map.file, &Image { wrap: map.wrap, ..Image::default() }),
            });
        }
    }
    let map = |map: &SurfaceMap| json!({"index": maps[&(Arc::as_ptr(&map.file), map.wrap)]});
    let numbers = model.materials.iter().map(|source| {
        let mut surface = json!({
            "baseColorFactor": source.base_color.clamp(Vec4::ZERO, Vec4::ONE),
            "metallicFactor": source.metallic.clamp(0.0, 1.0),
            "roughnessFactor": source.roughness.clamp(0.0, 1.0),
        });
        if let Some(texture) = texture(source.base_color_image) {
            surface["baseColorTexture"] = texture;
        }
        if let Some(texture @ SurfaceMap { factors: [metallic, roughness], .. }) = &source.maps.metallic_roughness {
            surface["metallicRoughnessTexture"] = map(texture);
            (surface["metallicFactor"], surface["roughnessFactor"]) = (json!(metallic), json!(roughness));
        }
        let mut material =
            json!({"name": source.name, "pbrMetallicRoughness": surface, "doubleSided": source.double_sided});
        for (key, factor, texture) in
            [("normalTexture", "scale", &source.maps.normal), ("occlusionTexture", "strength", &source.maps.occlusion)]
        {
            if let Some(texture) = texture {
                material[key] = map(texture);
                material[key][factor] = json!(texture.factors[0]);
            }
        }
        match source.alpha {
            AlphaMode::Opaque => {}
            AlphaMode::Mask(cutoff) => {
                (material["alphaMode"], material["alphaCutoff"]) = (json!("MASK"), json!(cutoff.max(0.0)))
            }
            AlphaMode::Blend => material["alphaMode"] = json!("BLEND"),
        }
        let strength = source.emissive.max_element().max(1.0);
        material["emissiveFactor"] = json!((source.emissive / strength).clamp(Vec3::ZERO, Vec3::ONE));
        if let Some(texture) = texture(source.emissive_image) {
            material["emissiveTexture"] = texture;
        }
        let extension = match source.unlit {
            true => Some(("KHR_materials_unlit", json!({}))),
            false => {
                (strength > 1.0).then(|| ("KHR_materials_emissive_strength", json!({"emissiveStrength": strength})))
            }
        };
        if let Some((name, value)) = extension {
            document.use_extension(name);
            material["extensions"] = json!({name: value});
        }
        document.push("materials", material)
    });
    Ok(numbers.collect())
}

fn write_texture(document: &mut Document, image: &Image) -> Result<usize> {
    let mut file = Cow::from(&image.file);
    if file.is_empty() {
        let encoder = PngEncoder::new(file.to_mut());
        encoder.write_image(&image.rgba, image.width, image.height, ExtendedColorType::Rgba8).map_err(Error::new)?;
    }
    Ok(write_file(document, &file, image))
}

/// Writes a PNG or JPEG file as a texture that is sampled as `image` is.
fn write_file(document: &mut Document, file: &[u8], image: &Image) -> usize {
    let mime_type = if file.starts_with(b"\x89PNG") { "image/png" } else { "image/jpeg" };
    let view = document.view(file, None);
    let source = document.push("images", json!({"bufferView": view, "mimeType": mime_type}));
    // OpenGL's numbers, as glTF uses them.
    let [wrap_s, wrap_t] = image.wrap.map(|wrap| match wrap {
        Wrap::Repeat => 10497,
        Wrap::Mirror => 33648,
        Wrap::Clamp => 33071,
    });
    let filter = if image.nearest { 9728 } else { 9729 };
    let sampler = document.push("samplers", json!({"magFilter": filter, "wrapS": wrap_s, "wrapT": wrap_t}));
    document.push("textures", json!({"source": source, "sampler": sampler}))
}
