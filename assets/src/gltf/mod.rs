//! Reads glTF, GLB and VRM files.
//!
//! The format is read here, not by the `gltf` crate, which trusts offsets and counts that a stranger's file may fake
//! and has no quantised or meshopt data.

mod accessor;
mod animation;
mod container;
mod draco;
mod extensions;
mod material;
mod mesh;
mod meshopt;
mod morph;
mod omitted;
mod scene;
mod schema;
mod texture;
mod toon;
mod uv;
mod values;
mod vrm;

use std::path::Path;

use crate::{Error, Model, Result, text};
use accessor::Data;
pub(crate) use container::SideFiles;
#[cfg(all(feature = "fbx", not(target_os = "android")))]
pub(crate) use {container::Unread, texture::decode_image};

/// Whether to spend time on textures.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Textures {
    Decode,
    Skip,
}

/// Whether `bytes` start as a GLB or a JSON object does.
pub(crate) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF") || text::decode(&bytes[..bytes.len().min(256)]).trim_start().starts_with('{')
}

/// Reads the file `bytes`. Its side files are beside `path`.
pub(crate) fn parse(bytes: &[u8], path: Option<&Path>, textures: Textures) -> Result<Model> {
    let (json, chunk) = container::split(bytes)?;
    let mut document = schema::Document::parse(&text::decode(json))?;
    check_supported(&document)?;
    toon::move_version_0_textures(&mut document);
    let side_files = SideFiles::beside(path);
    let data = Data::load(&document, chunk, &side_files, bytes.len())?;

    let mut model = Model::default();
    let places = scene::read_nodes(&document, &mut model)?;
    model.skins = each("skins", &document.skins, |skin| scene::read_skin(skin, &places, &data))?;
    model.meshes = mesh::read_all(&document, &data)?;
    scene::add_instances(&document, &places, &data, &mut model)?;
    scene::check_meshes(&mut model)?;
    // Whatever shows the model keeps a weight for each morph target of each node.
    data.spend((0..model.nodes.len()).map(|node| model.morphs(node).len()).sum(), 16)?;
    model.clips = each("animations", &document.animations, |clip| animation::read(clip, &places, &data, &mut model))?;

    let mut images = texture::Images::new(&document, &data, &side_files, textures);
    model.materials = each("materials", &document.materials, |material| material::read(material, &mut images))?;
    let unity_materials = values::items(&document.extensions["VRM"]["materialProperties"]);
    for (material, properties) in model.materials.iter_mut().zip(unity_materials) {
        toon::read_version_0(properties, material, &mut images)?;
    }
    images.move_into(&mut model);

    model.licence.extend(document.asset.copyright.clone().map(|copyright| ("copyright".into(), copyright)));
    vrm::read(&document, &places, &data, &mut model)?;
    omitted::warn(&document, &places, &mut model.warnings);
    // An unlit material's emission is only for readers that cannot draw it unlit.
    model
        .materials
        .iter_mut()
        .filter(|material| material.unlit)
        .for_each(|material| material.emissive = Default::default());
    Ok(model)
}

fn check_supported(document: &schema::Document) -> Result<()> {
    let version = &document.asset.version;
    if version.is_empty() {
        return Err(Error::new("this JSON is not glTF: it has no asset.version"));
    }
    if version.split('.').next() != Some("2") {
        return Err(Error::new(format!("this is glTF {version}; only version 2 is read")).at("asset.version"));
    }
    extensions::check_required(document)
}

/// Reads every item of the array `name`, placing any error at its item.
fn each<T, U>(name: &str, items: &[T], mut read: impl FnMut(&T) -> Result<U>) -> Result<Vec<U>> {
    let placed = |(index, item)| read(item).map_err(|error| error.at(format!("{name}[{index}]")));
    items.iter().enumerate().map(placed).collect()
}

/// Follows a reference into the array `name`.
fn lookup<'a, T>(name: &str, items: &'a [T], index: usize) -> Result<&'a T> {
    items.get(index).ok_or_else(|| Error::new(format!("there is no {name}[{index}]; the file has {}", items.len())))
}
