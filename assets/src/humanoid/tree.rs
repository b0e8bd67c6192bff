//! A model's nodes, with what the search for bones asks of them.

use glam::{Affine3A, Vec3};

use super::names::{Label, Part};
use crate::{Model, PerBone};

/// Each bone's node.
pub type BoneMap = PerBone<Option<usize>>;

/// One entry a node, in each field.
pub struct Tree {
    /// Spacers are passed over, so this is not always the model's parent.
    pub parents: Vec<Option<usize>>,
    pub depths: Vec<usize>,
    /// Only those that may be joints.
    pub children: Vec<Vec<usize>>,
    /// False for a mesh that merely hangs from the skeleton, and for a spacer.
    pub is_joint: Vec<bool>,
    /// Whether some surface follows the node. With no surface at all, every joint but a tip counts.
    pub deforms: Vec<bool>,
    pub labels: Vec<Label>,
    /// At rest, in the model's space.
    pub positions: Vec<Vec3>,
}

impl Tree {
    pub fn new(model: &Model) -> Tree {
        let nodes = &model.nodes;
        let (mut depths, mut is_joint) = (vec![0; nodes.len()], vec![false; nodes.len()]);
        for (index, node) in nodes.iter().enumerate() {
            if let Some(parent) = node.parent {
                (depths[index], is_joint[parent]) = (depths[parent] + 1, true);
            }
        }
        // A puppet is a tree of meshes, whose last ones are its hands and feet.
        let is_puppet = nodes.iter().zip(&is_joint).filter(|&(node, &inner)| inner && node.mesh.is_some()).count() >= 4;
        for (node, is_joint) in nodes.iter().zip(&mut is_joint) {
            *is_joint |= node.mesh.is_none() || (is_puppet && node.skin.is_none());
        }
        // MakeHuman bridges the gap from a bone's tip to its child `X` with a joint `__X`, which is no part of the body.
        let mut parents: Vec<Option<usize>> = nodes.iter().map(|node| node.parent).collect();
        for (index, node) in nodes.iter().enumerate() {
            let is_spacer = |&parent: &usize| nodes[parent].name.strip_prefix("__") == Some(&node.name);
            if let Some(spacer) = node.parent.filter(is_spacer) {
                (parents[index], is_joint[spacer]) = (parents[spacer], false);
            }
        }
        let labels: Vec<Label> = nodes.iter().map(|node| Label::of(&node.name)).collect();
        let mut deforms = vec![false; nodes.len()];
        for_each_influence(model, |node| {
            deforms[nodes[node].parent.filter(|_| !is_joint[node]).unwrap_or(node)] = true;
        });
        if deforms.iter().filter(|&&deforms| deforms).count() < 8 {
            deforms = labels.iter().map(|label| label.part != Part::Tip).collect();
        }
        let mut children = vec![Vec::new(); nodes.len()];
        for (index, parent) in parents.iter().enumerate().filter(|&(index, _)| is_joint[index]) {
            parent.iter().for_each(|&parent| children[parent].push(index));
        }
        let positions = model.model_from_nodes(&model.rest_locals()).iter().map(|at| at.translation.into()).collect();
        Tree { parents, depths, children, is_joint, deforms, labels, positions }
    }

    pub fn joints(&self) -> impl Iterator<Item = usize> {
        (0..self.parents.len()).filter(|&node| self.is_joint[node])
    }

    /// `node`, its parent, and so on to the root.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.parents[node])
    }

    /// Whether `node` is `root` or hangs from it.
    pub fn is_within(&self, node: usize, root: usize) -> bool {
        self.lineage(node).take_while(|&node| node >= root).any(|node| node == root)
    }

    pub fn common_ancestor(&self, mut a: usize, mut b: usize) -> Option<usize> {
        while a != b {
            (a, b) = (a.min(b), self.parents[a.max(b)]?);
        }
        Some(a)
    }

    /// The joints that hang from `root`, parents first.
    pub fn descendants(&self, root: usize) -> Vec<usize> {
        let mut found = self.children[root].clone();
        let mut visited = 0;
        while let Some(&node) = found.get(visited) {
            found.extend(&self.children[node]);
            visited += 1;
        }
        found
    }

    pub fn distance(&self, a: usize, b: usize) -> f32 {
        self.positions[a].distance(self.positions[b])
    }

    pub fn midpoint(&self, [a, b]: [usize; 2]) -> Vec3 {
        self.positions[a].midpoint(self.positions[b])
    }

    /// How many chains of two joints or more branch from `node`.
    pub fn finger_count(&self, node: usize) -> usize {
        let is_flesh = |&&node: &&usize| self.deforms[node] && self.part(node) != Part::Helper;
        let goes_on = |&&child: &&usize| self.children[child].iter().any(|next| is_flesh(&next));
        self.children[node].iter().filter(is_flesh).filter(goes_on).count()
    }

    pub fn part(&self, node: usize) -> Part {
        self.labels[node].part
    }
}

/// The item with the least `cost`; the first, of equals.
pub fn least<T: Copy>(items: impl IntoIterator<Item = T>, cost: impl Fn(T) -> f32) -> Option<T> {
    let costed = items.into_iter().map(|item| (cost(item), item)).filter(|(cost, _)| !cost.is_nan());
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}

/// Calls `found`, perhaps many times, with each node that moves a vertex.
fn for_each_influence(model: &Model, mut found: impl FnMut(usize)) {
    for (index, node) in model.nodes.iter().enumerate() {
        let Some(mesh) = node.mesh else { continue };
        let Some(skin) = node.skin else {
            found(index);
            continue;
        };
        for primitive in &model.meshes[mesh].primitives {
            for (&joint, &weight) in primitive.joints.as_flattened().iter().zip(primitive.weights.as_flattened()) {
                if weight > 0.0 {
                    found(model.skins[skin].joints[usize::from(joint)]);
                }
            }
        }
    }
}

/// Calls `found` with the node that pulls each vertex most, and where that node alone would put it.
pub fn for_each_vertex(model: &Model, space_from_nodes: &[Affine3A], mut found: impl FnMut(usize, Vec3)) {
    for (index, node) in model.nodes.iter().enumerate() {
        for primitive in node.mesh.iter().flat_map(|&mesh| &model.meshes[mesh].primitives) {
            let Some(skin) = node.skin.map(|skin| &model.skins[skin]) else {
                primitive.positions.iter().for_each(|&at| found(index, space_from_nodes[index].transform_point3(at)));
                continue;
            };
            for ((&at, joints), &weights) in primitive.positions.iter().zip(&primitive.joints).zip(&primitive.weights) {
                let joint = usize::from(joints[glam::Vec4::from(weights).max_position()]);
                let in_joint = skin.joint_from_bind[joint].transform_point3(at);
                found(skin.joints[joint], space_from_nodes[skin.joints[joint]].transform_point3(in_joint));
            }
        }
    }
}

/// The vertices that mostly follow `root` or what hangs from it, with the nodes placed by `space_from_nodes`.
pub fn surface(model: &Model, space_from_nodes: &[Affine3A], root: usize) -> Vec<Vec3> {
    let mut within = Vec::with_capacity(model.nodes.len());
    for (index, node) in model.nodes.iter().enumerate() {
        within.push(index == root || node.parent.is_some_and(|parent| within[parent]));
    }
    let mut points = Vec::new();
    for (index, node) in model.nodes.iter().enumerate() {
        for primitive in node.mesh.iter().flat_map(|&mesh| &model.meshes[mesh].primitives) {
            let Some(skin) = node.skin.map(|skin| &model.skins[skin]) else {
                let placed = primitive.positions.iter().map(|&at| space_from_nodes[index].transform_point3(at));
                points.extend(placed.take_while(|_| within[index]));
                continue;
            };
            for ((&at, joints), &weights) in primitive.positions.iter().zip(&primitive.joints).zip(&primitive.weights) {
                let pulls = || joints.iter().map(|&joint| usize::from(joint)).zip(weights);
                let pulled = |(joint, weight): (usize, f32)| {
                    let in_joint = skin.joint_from_bind[joint].transform_point3(at);
                    space_from_nodes[skin.joints[joint]].transform_point3(in_joint) * weight
                };
                if pulls().filter(|&(joint, _)| within[skin.joints[joint]]).map(|pull| pull.1).sum::<f32>() >= 0.5 {
                    points.push(pulls().map(pulled).sum());
                }
            }
        }
    }
    points.retain(|point| point.is_finite());
    points
}
