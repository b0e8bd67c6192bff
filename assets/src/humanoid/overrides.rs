//! The file beside an avatar in which its owner corrects what was guessed.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::{Bone, Error, Model, Result, text};

/// `knight.bones.json` or `knight.glb.bones.json`, beside `knight.glb`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    bones: BTreeMap<String, Option<String>>,
    eye_height_m: Option<f32>,
}

/// What the owner chose.
#[derive(Default)]
pub struct Overrides {
    /// A bone with no node is left unused.
    pub bones: Vec<(Bone, Option<usize>)>,
    /// The avatar is scaled to have its eyes this high.
    pub eye_height_m: Option<f32>,
}

/// Reads the file beside `avatar`, if there is one.
pub fn read(avatar: &Path, model: &Model) -> Result<Overrides> {
    let paths = [avatar.with_added_extension("bones.json"), avatar.with_extension("bones.json")];
    let Some(path) = paths.into_iter().find(|path| path.exists()) else { return Ok(Overrides::default()) };
    resolve(text::read_json(&path)?, model).map_err(|error| error.in_file(&path))
}

fn resolve(file: File, model: &Model) -> Result<Overrides> {
    if let Some(height) = file.eye_height_m.filter(|height| !(0.05..=50.0).contains(height)) {
        return Err(Error::new(format!("{height} is not between 0.05 and 50 metres")).at("eye_height_m"));
    }
    let mut bones = Vec::new();
    for (bone_name, node_name) in &file.bones {
        let unknown = |what: &str, name: &str, nearest: Option<&str>| {
            let hint = nearest.map(|nearest| format!("; did you mean {nearest:?}?")).unwrap_or_default();
            Error::new(format!("there is no {what} {name:?}{hint}")).at(format!("bones.{bone_name}"))
        };
        let bone = Bone::from_name(bone_name);
        let bone =
            bone.ok_or_else(|| unknown("bone", bone_name, text::nearest(bone_name, Bone::ALL.map(Bone::name))))?;
        if bones.iter().any(|&(earlier, _)| earlier == bone) {
            return Err(Error::new(format!("{} is named twice", bone.name())).at("bones"));
        }
        let names = || model.nodes.iter().map(|node| node.name.as_str());
        let node = |name: &String| {
            let found = model.node_named(name).or_else(|| names().position(|other| other.eq_ignore_ascii_case(name)));
            found.ok_or_else(|| unknown("node", name, nearest_node(name, model)))
        };
        bones.push((bone, node_name.as_ref().map(node).transpose()?));
    }
    Ok(Overrides { bones, eye_height_m: file.eye_height_m })
}

/// People leave out a prefix such as `mixamorig:`, which would outweigh the rest of the name.
fn nearest_node<'a>(name: &str, model: &'a Model) -> Option<&'a str> {
    fn bare(name: &str) -> &str {
        name.rsplit([':', '|']).next().unwrap_or(name)
    }
    let names = || model.nodes.iter().map(|node| node.name.as_str());
    let ending = bare(name).to_lowercase();
    names().filter(|other| other.to_lowercase().ends_with(&ending)).min_by_key(|other| other.len()).or_else(|| {
        let nearest = text::nearest(bare(name), names().map(bare))?;
        names().find(|other| bare(other) == nearest)
    })
}
