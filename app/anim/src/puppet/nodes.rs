//! An avatar's hierarchy, and turning one node with all that hangs from it.

use echoform_assets::Avatar;
use glam::Affine3A;

/// What is asked about the nodes while a puppetry is prepared.
pub struct Tree {
    children: Vec<Vec<usize>>,
    /// Whether a node is a bone or hangs from one.
    pub is_carried: Vec<bool>,
    /// Whether a node is a bone or has one hanging from it.
    pub carries_bone: Vec<bool>,
    /// In the T-pose.
    pub body_from_nodes: Vec<Affine3A>,
}

impl Tree {
    pub fn new(Avatar { model, rig, .. }: &Avatar) -> Tree {
        let mut is_carried = vec![false; model.nodes.len()];
        rig.nodes.0.iter().flatten().for_each(|&node| is_carried[node] = true);
        let (mut carries_bone, mut children) = (is_carried.clone(), vec![Vec::new(); model.nodes.len()]);
        let links = || model.nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.parent?)));
        for (node, parent) in links() {
            is_carried[node] |= is_carried[parent];
            children[parent].push(node);
        }
        links().rev().for_each(|(node, parent)| carries_bone[parent] |= carries_bone[node]);
        let body_from_nodes = model.model_from_nodes(&rig.t_pose).into_iter().map(|node| rig.body_from_model * node);
        Tree { children, is_carried, carries_bone, body_from_nodes: body_from_nodes.collect() }
    }

    pub fn len(&self) -> usize {
        self.children.len()
    }

    pub fn branch(&self, node: usize) -> Branch {
        let (mut below, mut done) = (self.children[node].clone(), 0);
        while let Some(&next) = below.get(done) {
            below.extend(&self.children[next]);
            done += 1;
        }
        Branch { node, below }
    }
}

/// A node with its descendants.
#[derive(Clone, Debug)]
pub struct Branch {
    pub node: usize,
    below: Vec<usize>,
}

impl Branch {
    /// Moves the node, and its descendants with it. One that is scaled to nothing stays.
    pub fn place(&self, stage_from_node: Affine3A, stage_from_nodes: &mut [Affine3A]) {
        let change = stage_from_node * stage_from_nodes[self.node].inverse();
        if change.is_finite() {
            stage_from_nodes[self.node] = stage_from_node;
            self.below.iter().for_each(|&node| stage_from_nodes[node] = change * stage_from_nodes[node]);
        }
    }
}
