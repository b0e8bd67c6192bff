//! Reads glTF, GLB and VRM files.

use std::path::Path;

use crate::{Error, Model, Result};

/// Reads a glTF, GLB or VRM file, with the side files that it names in its own folder.
pub fn read_model(path: &Path) -> Result<Model> {
    Err(Error::new("glTF is not read yet").in_file(path))
}

/// Reads a glTF, GLB or VRM that has no side files.
pub fn parse_model(_bytes: &[u8]) -> Result<Model> {
    Err(Error::new("glTF is not read yet"))
}
