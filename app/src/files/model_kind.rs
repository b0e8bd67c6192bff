//! Tells an avatar from a level.

use std::path::Path;

use echoform_assets::{Avatar, Model, Result, read_model};

/// What a glTF turns out to be.
pub(crate) enum ModelKind {
    Avatar(Box<Avatar>),
    Level(Box<Model>),
}

/// A model is a level unless it is a humanoid. One that was plainly meant as a character, and is none, is refused.
pub(crate) fn read(path: &Path) -> Result<ModelKind> {
    let model = read_model(path)?;
    let (skinned, rigid): (Vec<_>, Vec<_>) =
        (model.nodes.iter().filter(|node| node.mesh.is_some())).partition(|node| node.skin.is_some());
    let is_character = model.vrm.is_some() || skinned.len() >= rigid.len();
    match Avatar::from_model_at(path, model.clone()) {
        Ok(avatar) => Ok(ModelKind::Avatar(avatar.into())),
        Err(error) if is_character => Err(error),
        Err(_) => Ok(ModelKind::Level(model.into())),
    }
}
