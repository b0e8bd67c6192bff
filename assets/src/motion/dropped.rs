//! Says what a motion file holds that a take cannot.

use super::clip::face_nodes;
use crate::humanoid::names::Part;
use crate::humanoid::tree::{BoneMap, Tree};
use crate::{Avatar, Channel, Interpolation, Keys, Model, RawClip, face};

const MOST_NAMES: usize = 4;

/// A warning about those of the `moving` nodes that neither are bones nor carry any, if some surface follows them.
pub fn other_joints(model: &Model, tree: &Tree, map: &BoneMap, moving: impl Iterator<Item = usize>) -> Option<String> {
    let mut is_told = vec![false; model.nodes.len()];
    for &bone in map.0.iter().flatten() {
        std::iter::successors(Some(bone), |&node| model.nodes[node].parent).for_each(|node| is_told[node] = true);
    }
    // Twist joints and the like only repeat what the bones do.
    let matters = |node: usize| {
        (tree.deforms[node] || model.nodes[node].mesh.is_some())
            && !matches!(tree.part(node), Part::Helper | Part::Tip | Part::Finger(_) | Part::Palm | Part::Hand)
    };
    let lost = moving.filter(|&node| matters(node) && !std::mem::replace(&mut is_told[node], true));
    let names: Vec<&str> = lost.map(|node| model.nodes[node].name.as_str()).collect();
    (!names.is_empty()).then(|| format!("the motion of what is no humanoid bone is left out: {}", some_of(&names)))
}

/// What is lost when one of an avatar's clips becomes a take.
pub fn from_clip(avatar: &Avatar, clip: &RawClip) -> Vec<String> {
    let (model, map) = (&avatar.model, &avatar.rig.nodes);
    let moving = || clip.channels.iter().filter(|channel| moves(channel));
    let is_stretched =
        |channel: &&Channel| matches!(channel.keys, Keys::Scale(_)) && map.0.contains(&Some(channel.node));
    let scaled: Vec<&str> =
        moving().filter(is_stretched).map(|channel| model.nodes[channel.node].name.as_str()).collect();
    let scaled = (!scaled.is_empty()).then(|| format!("the changing scale of {} is left out", some_of(&scaled)));
    let face_nodes = face_nodes(model);
    let joints = moving().map(|channel| channel.node).filter(|node| !face_nodes.contains(node));
    let joints = other_joints(model, &Tree::new(model), map, joints);
    [joints, scaled, other_expressions(model, clip)].into_iter().flatten().collect()
}

/// A warning about the morph targets that change, and for which a face has no place.
fn other_expressions(model: &Model, clip: &RawClip) -> Option<String> {
    let mut names: Vec<&str> = Vec::new();
    for channel in &clip.morph_channels {
        let morphs = model.morphs(channel.node);
        let changes =
            |at: usize| channel.weights.iter().skip(at).step_by(morphs.len()).any(|&it| it != channel.weights[at]);
        let changing = morphs.iter().enumerate().filter(|&(at, _)| changes(at)).map(|(_, morph)| morph.name.as_str());
        names.extend(changing.filter(|name| face::meaning(name).is_none()));
    }
    (!names.is_empty())
        .then(|| format!("expressions that are no preset or ARKit shape are left out: {}", some_of(&names)))
}

fn moves(channel: &Channel) -> bool {
    let (first, step) = if channel.interpolation == Interpolation::Cubic { (1, 3) } else { (0, 1) };
    match &channel.keys {
        Keys::Translation(keys) | Keys::Scale(keys) => {
            let mut values = keys.iter().skip(first).step_by(step);
            values.any(|key| key.distance(keys[first]) > 0.01 * keys[first].length() + 1e-4)
        }
        Keys::Rotation(keys) => keys.iter().skip(first).step_by(step).any(|key| key.angle_between(keys[first]) > 0.01),
    }
}

/// The first few names, quoted, and how many more there are.
pub fn some_of(names: &[&str]) -> String {
    let quoted: Vec<String> =
        names.iter().take(MOST_NAMES).map(|name| format!("{:?}", &name[..name.floor_char_boundary(64)])).collect();
    match names.len() - quoted.len() {
        0 => quoted.join(", "),
        more => format!("{} and {more} more", quoted.join(", ")),
    }
}
