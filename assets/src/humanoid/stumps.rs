//! Gives a rig with no hand or foot bones the joints that it lacks, where its mesh ends.

use glam::Vec3;

use super::find::{self, Found};
use super::map::limbs;
use super::names::Part;
use super::stance::angle;
use super::tree::{Tree, for_each_vertex};
use crate::{Bone, FoundBy, Model, Node, Result, Transform};

/// Flesh whose middle is within this angle of the bone before goes on straight: a shoe must not bend its shin.
const STRAIGHT_ON_RAD: f32 = 0.45;
/// A mesh that ends within this share of the bone before shows nothing of how long a limb is.
const LEAST_LENGTH: f32 = 0.35;
/// A forearm or shin with no mesh to measure is this long, over the bone before.
const USUAL_LENGTH: f32 = 0.95;

/// Finds the bones, adding hands or feet to `model` if it is a more plausible body with them.
pub fn find_or_add(model: &mut Model, chosen: &[(Bone, Option<usize>)]) -> Result<Found> {
    let (tree, own_count) = (Tree::new(model), model.nodes.len());
    let plain = find::find(model, &tree, chosen);
    if plain.as_ref().is_ok_and(|found| found.by != FoundBy::Shape) {
        return plain;
    }
    // Every loose end is tried, and then only those that turned out to be hands or feet.
    let ends = ends(model, &tree);
    let wanted: Vec<(Bone, Node)> = find_with(model, ends.clone(), chosen).map_or(Vec::new(), |found| {
        let added = |[.., end]: [Bone; 3]| Some((end, ends[found.map[end]?.checked_sub(own_count)?].clone()));
        limbs().filter_map(added).collect()
    });
    model.nodes.truncate(own_count);
    if wanted.is_empty() {
        return plain;
    }
    let (bones, nodes): (Vec<Bone>, Vec<Node>) = wanted.into_iter().unzip();
    let is_better = |found: &Found| match &plain {
        Ok(plain) if found.by == FoundBy::Shape => found.warnings.len() < plain.warnings.len(),
        Ok(plain) => found.warnings.len() <= plain.warnings.len(),
        Err(_) => found.by != FoundBy::Shape || found.warnings.is_empty(),
    };
    let Some(mut found) = find_with(model, nodes, chosen).ok().filter(is_better) else {
        model.nodes.truncate(own_count);
        return plain;
    };
    for (node, bone) in model.nodes[own_count..].iter_mut().zip(&bones) {
        node.name = bone.name().into();
    }
    found.warnings.push(format!("it has no {}, so joints were added where its limbs end", find::list(&bones)));
    Ok(found)
}

fn find_with(model: &mut Model, added: Vec<Node>, chosen: &[(Bone, Option<usize>)]) -> Result<Found> {
    let own_count = model.nodes.len();
    model.nodes.extend(added);
    let mut tree = Tree::new(model);
    tree.deforms[own_count..].fill(true);
    find::find(model, &tree, chosen)
}

/// A node at the far end of each joint that deforms and carries nothing else that does.
fn ends(model: &Model, tree: &Tree) -> Vec<Node> {
    let count = model.nodes.len();
    let is_flesh = |node: usize| tree.is_joint[node] && tree.deforms[node] && tree.part(node) != Part::Helper;
    let mut carries_flesh = vec![false; count];
    for node in (0..count).rev() {
        if let Some(parent) = tree.parents[node] {
            carries_flesh[parent] |= carries_flesh[node] || is_flesh(node);
        }
    }
    let mut stumps: Vec<Option<usize>> = Vec::with_capacity(count);
    for (node, parent) in tree.parents.iter().enumerate() {
        let is_stump = is_flesh(node) && !carries_flesh[node];
        stumps.push(if is_stump { Some(node) } else { parent.and_then(|parent| stumps[parent]) });
    }
    let model_from_nodes = model.model_from_nodes(&model.rest_locals());
    let mut flesh = vec![Vec::new(); count];
    for_each_vertex(model, &model_from_nodes, |node, at| {
        if let Some(stump) = stumps[node] {
            flesh[stump].push(at - tree.positions[stump]);
        }
    });
    let end = |stump: usize| {
        let before = tree.lineage(stump).skip(1).find(|&node| tree.part(node) != Part::Helper)?;
        let before = tree.positions[stump] - tree.positions[before];
        let middle: Vec3 = flesh[stump].iter().sum();
        let along = if angle(middle, before) < STRAIGHT_ON_RAD { before } else { middle }.normalize_or_zero();
        let length = flesh[stump].iter().map(|at| at.dot(along)).fold(0.0, f32::max);
        let is_named = matches!(tree.part(stump), Part::LowerArm | Part::LowerLeg | Part::Leg);
        let measured = (length > LEAST_LENGTH * before.length()).then_some(along * length);
        let offset = measured.or(is_named.then_some(before * USUAL_LENGTH))?;
        let translation = model_from_nodes[stump].inverse().transform_vector3(offset);
        let local = translation.is_finite().then_some(Transform { translation, ..Transform::IDENTITY })?;
        Some(Node { parent: Some(stump), local, ..Node::default() })
    };
    (0..count).filter(|&node| stumps[node] == Some(node)).filter_map(end).collect()
}
