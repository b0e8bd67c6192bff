//! Reads a model in any of its formats, known by its content.

use std::path::Path;

use crate::gltf::{self, Textures};
use crate::{Mesh, Model, Result, fbx, limits};

/// Reads a glTF, GLB, VRM or FBX file, with the side files that it names in its own folder.
pub fn read_model(path: &Path) -> Result<Model> {
    let bytes = limits::read_file(path, limits::FILE_BYTES)?;
    model(&bytes, Some(path), Textures::Decode).map_err(|error| error.in_file(path))
}

/// Reads a glTF, GLB, VRM or FBX that has no side files.
pub fn parse_model(bytes: &[u8]) -> Result<Model> {
    model(bytes, None, Textures::Decode)
}

pub(crate) fn is_model(bytes: &[u8]) -> bool {
    gltf::recognises(bytes) || fbx::recognises(bytes)
}

pub(crate) fn model(bytes: &[u8], path: Option<&Path>, textures: Textures) -> Result<Model> {
    let is_fbx = fbx::recognises(bytes) && !gltf::recognises(bytes);
    let model = if is_fbx { fbx::parse(bytes, path, textures) } else { gltf::parse(bytes, path, textures) }?;
    limits::at_most(morphed_vertices(&model), limits::MORPHED_VERTICES, "vertices that morph targets move")?;
    Ok(model)
}

/// A shared mesh is read once, but what poses or draws it keeps a copy of its offsets for each node.
fn morphed_vertices(model: &Model) -> usize {
    let moved = |mesh: &Mesh| mesh.primitives.iter().flat_map(|part| &part.morphs).map(|it| it.vertices.len()).sum();
    let per_mesh: Vec<usize> = model.meshes.iter().map(moved).collect();
    model.nodes.iter().filter_map(|node| node.mesh).map(|mesh| per_mesh[mesh]).fold(0, usize::saturating_add)
}
