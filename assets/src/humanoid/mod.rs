//! Finds the humanoid in a model.

use std::path::Path;

use crate::{Avatar, Error, Model, Result};

/// Reads a glTF, GLB or VRM humanoid, with the `NAME.bones.json` beside it if there is one.
pub fn read_avatar(path: &Path) -> Result<Avatar> {
    Avatar::from_model("", crate::read_model(path)?)
}

/// Reads a glTF, GLB or VRM humanoid that has no side files.
pub fn parse_avatar(name: impl Into<String>, bytes: &[u8]) -> Result<Avatar> {
    Avatar::from_model(name, crate::parse_model(bytes)?)
}

impl Avatar {
    /// Finds the model's bones and its T-pose.
    pub fn from_model(_name: impl Into<String>, _model: Model) -> Result<Avatar> {
        Err(Error::new("bones are not found yet"))
    }
}
