//! Tells an avatar from a level.

use std::path::Path;

use echoform_assets::{Avatar, Model, Result, read_model};

/// A skin with fewer joints than this is a flag or a door, never a failed attempt at a body.
const FEWEST_BODY_JOINTS: usize = 10;

/// What a glTF or an FBX turns out to be.
pub(crate) enum ModelKind {
    Avatar(Box<Avatar>),
    Level(Box<Model>),
}

/// A model is a level if it has a spawn or is no humanoid. One that was plainly meant as a character, and is none, is refused.
pub(crate) fn read(path: &Path) -> Result<ModelKind> {
    let model = read_model(path)?;
    let (skinned, rigid): (Vec<_>, Vec<_>) =
        (model.nodes.iter().filter(|node| node.mesh.is_some())).partition(|node| node.skin.is_some());
    let has_scenery = model.vrm.is_none() && !rigid.is_empty();
    if has_scenery && model.nodes.iter().any(|node| is_spawn(&node.name)) {
        return Ok(ModelKind::Level(model.into()));
    }
    let joints = model.skins.iter().map(|skin| skin.joints.len()).max().unwrap_or(0);
    let is_character = !has_scenery || (skinned.len() >= rigid.len() && joints >= FEWEST_BODY_JOINTS);
    match Avatar::from_model_at(path, model.clone()) {
        Ok(avatar) => Ok(ModelKind::Avatar(avatar.into())),
        Err(error) if is_character => Err(error),
        Err(_) => Ok(ModelKind::Level(model.into())),
    }
}

/// Editors number a copy: `spawn.001`, `Spawn (1)`.
fn is_spawn(name: &str) -> bool {
    name.trim_end_matches(|letter: char| !letter.is_alphabetic()).eq_ignore_ascii_case("spawn")
}
