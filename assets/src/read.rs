//! Reads a model in any of its formats, known by its content.

use std::path::Path;

use crate::gltf::{self, Textures};
use crate::{Model, Result, fbx, limits};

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
    if fbx::recognises(bytes) && !gltf::recognises(bytes) {
        fbx::parse(bytes, path, textures)
    } else {
        gltf::parse(bytes, path, textures)
    }
}
