//! Makes a model's nodes nest as its bones do.
//!
//! Control rigs hang feet from the root and collar bones from the neck, and leave constraints, which glTF cannot hold,
//! to keep the body together. Such nodes get the right parent, and the clips are rewritten to move them as before.

use glam::Vec3;

use super::t_pose::mapped_parent;
use super::tree::{BoneMap, Tree, least};
use crate::{Bone, Channel, Interpolation, Keys, Model, RawClip, Transform};

const REWRITE_FPS: f32 = 60.0;
/// The most frames times nodes and channels that rewriting clips may take.
const REWRITE_BUDGET: usize = 40_000_000;

/// Mends `model` and `map`. Returns each node's former index, or `None` if nothing had to move.
pub fn mend(model: &mut Model, tree: &Tree, map: &mut BoneMap) -> Option<Vec<usize>> {
    let parents = proper_parents(model, tree, map);
    let moved: Vec<(usize, usize)> = (0..parents.len())
        .filter(|&node| parents[node] != model.nodes[node].parent)
        .filter_map(|node| Some((node, parents[node]?)))
        .collect();
    if moved.is_empty() {
        return None;
    }
    let (mut budget, mut clips) = (REWRITE_BUDGET, std::mem::take(&mut model.clips));
    clips.retain_mut(|clip| {
        let work = frame_count(clip).saturating_mul(model.nodes.len() + clip.channels.len() + 10 * moved.len());
        let is_affordable = work <= budget;
        if is_affordable {
            budget -= work;
            rewrite(clip, model, &moved);
        } else {
            model.warnings.push(format!("the clip {:?} is left out: too much to rewrite for this rig", clip.name));
        }
        is_affordable
    });
    model.clips = clips;
    for (&(node, parent), local) in moved.iter().zip(moved_locals(model, &model.rest_locals(), &moved)) {
        (model.nodes[node].parent, model.nodes[node].local) = (Some(parent), local);
    }
    Some(reorder(model, map))
}

fn proper_parents(model: &Model, tree: &Tree, map: &BoneMap) -> Vec<Option<usize>> {
    // The tree's parents pass over spacers, and would let one be hung from its own child.
    let former: Vec<Option<usize>> = model.nodes.iter().map(|node| node.parent).collect();
    let mut parents = former.clone();
    let is_mapped = |node: usize| map.0.contains(&Some(node));
    for (bone, node) in map.iter().filter_map(|(bone, node)| Some((bone, (*node)?))) {
        let Some(wanted) = mapped_parent(map, bone).and_then(|parent| map[parent]) else { continue };
        if std::iter::successors(parents[node], |&node| parents[node]).find(|&node| is_mapped(node)) != Some(wanted) {
            // A palm or hip bone that only leads to this one goes with it.
            let carries_wanted =
                |above| std::iter::successors(Some(wanted), |&node| parents[node]).any(|node| node == above);
            let leads_here = |&above: &usize| {
                let is_link = tree.deforms[above] && !is_mapped(above) && tree.children[above].len() == 1;
                above == node || (is_link && !carries_wanted(above))
            };
            let top = std::iter::successors(Some(node), |&node| parents[node]).take_while(leads_here).last();
            parents[top.unwrap_or(node)] = Some(wanted);
        }
    }
    if parents == former {
        return parents;
    }
    // Any other deforming joint that constraints alone carried now follows the nearest bone.
    let mut carried = vec![false; parents.len()];
    for node in 0..parents.len() {
        let from_above = former[node].is_some_and(|parent| carried[parent]);
        let carries_bones = map.0.iter().flatten().any(|&bone| tree.is_within(bone, node));
        carried[node] = is_mapped(node) || from_above || parents[node] != former[node];
        // Blender gives unweighted vertices to a `neutral_bone`, which stays at the origin.
        if !carried[node]
            && tree.deforms[node]
            && tree.is_joint[node]
            && !carries_bones
            && model.nodes[node].name != "neutral_bone"
        {
            parents[node] = nearest_bone(tree, map, node).or(parents[node]);
            carried[node] = true;
        }
    }
    parents
}

fn nearest_bone(tree: &Tree, map: &BoneMap, node: usize) -> Option<usize> {
    // A joint is judged by its middle, since its start is often shared by two bones.
    let at = tree.children[node].first().map_or(tree.positions[node], |&child| tree.midpoint([node, child]));
    let links = map.iter().filter_map(|(bone, end)| Some((map[mapped_parent(map, bone)?]?, (*end)?)));
    let ends =
        [Bone::Head, Bone::LeftHand, Bone::RightHand].into_iter().filter_map(|bone| map[bone]).map(|end| (end, end));
    let distance = |(start, end): (usize, usize)| {
        let (start, along) = (tree.positions[start], tree.positions[end] - tree.positions[start]);
        let fraction = ((at - start).dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        at.distance(start + along * fraction)
    };
    least(ends.chain(links), distance).map(|(start, _)| start)
}

fn frame_count(clip: &RawClip) -> usize {
    (clip.duration_s * REWRITE_FPS).ceil() as usize + 1
}

/// Where each moved node is relative to its new parent, when the old hierarchy has these `locals`.
fn moved_locals(model: &Model, locals: &[Transform], moved: &[(usize, usize)]) -> Vec<Transform> {
    let placed = model.model_from_nodes(locals);
    let local = |&(node, parent): &(usize, usize)| {
        let local = Transform::from_affine(placed[parent].inverse() * placed[node]);
        if local.translation.is_finite() && local.scale.is_finite() { local } else { Transform::IDENTITY }
    };
    moved.iter().map(local).collect()
}

fn rewrite(clip: &mut RawClip, model: &Model, moved: &[(usize, usize)]) {
    let times_s: Vec<f32> =
        (0..frame_count(clip)).map(|frame| clip.duration_s.min(frame as f32 / REWRITE_FPS)).collect();
    let mut locals = model.rest_locals();
    let frame = |&time_s: &f32| {
        clip.sample(time_s, &mut locals);
        moved_locals(model, &locals, moved)
    };
    let frames: Vec<Vec<Transform>> = times_s.iter().map(frame).collect();
    clip.channels.retain(|channel| moved.binary_search_by_key(&channel.node, |moved| moved.0).is_err());
    for (at, &(node, _)) in moved.iter().enumerate() {
        let vectors = |pick: fn(&Transform) -> Vec3| frames.iter().map(|frame| pick(&frame[at])).collect();
        let rotations = Keys::Rotation(frames.iter().map(|frame| frame[at].rotation).collect());
        for keys in [
            Keys::Translation(vectors(|local| local.translation)),
            rotations,
            Keys::Scale(vectors(|local| local.scale)),
        ] {
            clip.channels.push(Channel { node, interpolation: Interpolation::Linear, times_s: times_s.clone(), keys });
        }
    }
}

/// Puts parents before children again, and returns each node's former index.
fn reorder(model: &mut Model, map: &mut BoneMap) -> Vec<usize> {
    let mut places = vec![usize::MAX; model.nodes.len()];
    let mut order = Vec::with_capacity(places.len());
    for node in 0..places.len() {
        let unplaced: Vec<usize> = model.lineage(node).take_while(|&node| places[node] == usize::MAX).collect();
        for node in unplaced.into_iter().rev() {
            places[node] = order.len();
            order.push(node);
        }
    }
    model.nodes = order.iter().map(|&node| std::mem::take(&mut model.nodes[node])).collect();
    model.node_indices_mut().chain(map.0.iter_mut().flatten()).for_each(|node| *node = places[*node]);
    order
}
