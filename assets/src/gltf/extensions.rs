//! Which of glTF's extensions are read, which a model is whole without, and which are refused.

use super::schema::Document;
use crate::{Error, Result};

const READ: [&str; 19] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
    "VRM",
    "VRMC_materials_mtoon",
    "VRMC_node_constraint",
    "VRMC_springBone",
    "VRMC_springBone_extended_collider",
    "VRMC_vrm",
    "VRMC_vrm_animation",
];

pub fn is_read(name: &str) -> bool {
    READ.contains(&name)
}

/// After the maker's prefix, an extension's name says what it extends.
fn changes_only_the_look(name: &str) -> bool {
    let subject = name.split_once('_').map_or("", |(_, subject)| subject);
    ["materials_", "lights_", "xmp"].iter().any(|start| subject.starts_with(start))
}

pub fn check_required(document: &Document) -> Result<()> {
    let is_missed = |name: &&String| !is_read(name) && !changes_only_the_look(name);
    let Some(name) = document.extensions_required.iter().find(is_missed) else { return Ok(()) };
    let what = if name == "KHR_texture_basisu" { "KTX2 textures" } else { "it" };
    let cause = format!("needs {name}, which is not supported; export the model again without {what}");
    Err(Error::new(cause).at("extensionsRequired"))
}
