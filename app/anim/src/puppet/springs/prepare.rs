//! Lays out a model's springs for stepping.

use echoform_assets::{Avatar, Spring, SpringJoint};
use glam::{Vec3, Vec3A};

use super::{Anchor, Colliders, Joint, Link, STEP_S, Springs};
use crate::puppet::nodes::Tree;

/// VRM 0.x's length for a joint that has no child.
const LEAF_M: f32 = 0.07;
/// A shorter joint has no direction, and is only carried.
const SHORTEST_M: f32 = 1e-4;

impl Springs {
    pub fn new(avatar: &Avatar, tree: &Tree) -> Springs {
        let (model, rig) = (&avatar.model, &avatar.rig);
        let (unit_m, upright, _) = rig.body_from_model.to_scale_rotation_translation();
        let unit_m = unit_m.y;

        let mut sources: Vec<Option<(&Spring, &SpringJoint, Vec3)>> = vec![None; tree.len()];
        for spring in &model.springs {
            // The body keeps its own bones.
            for joint in spring.joints.iter().filter(|joint| !tree.carries_bone[joint.node]) {
                sources[joint.node] = tail(avatar, tree, joint, unit_m).map(|tail| (spring, joint, tail));
            }
        }
        let mut depths: Vec<Option<usize>> = Vec::with_capacity(tree.len());
        for (node, source) in model.nodes.iter().zip(&sources) {
            depths.push(node.parent.and_then(|parent| depths[parent].map(|depth| depth + 1).or(source.map(|_| 0))));
        }
        let mut order: Vec<usize> = (0..tree.len()).filter(|&node| depths[node].is_some()).collect();
        order.sort_by_key(|&node| depths[node]);

        let (mut anchors, mut slots) = (Vec::new(), vec![[None; 2]; tree.len()]);
        let mut anchor = |node: usize, stays_in_stage: bool| {
            *slots[node][usize::from(stays_in_stage)].get_or_insert_with(|| {
                anchors.push(if stays_in_stage {
                    Anchor::Stage(tree.body_from_nodes[node])
                } else {
                    Anchor::Node(node)
                });
                anchors.len() - 1
            })
        };
        let parent = |node: usize| model.nodes[node].parent.unwrap_or(node);
        let parent_slots: Vec<Option<usize>> =
            order.iter().map(|&node| (depths[node] == Some(0)).then(|| anchor(parent(node), false))).collect();
        let mut read = |node: usize| anchor(node, !tree.is_carried[node]);
        let collider_slots: Vec<Option<usize>> =
            model.colliders.iter().map(|it| depths[it.node].is_none().then(|| read(it.node))).collect();
        let mut center_nodes: Vec<usize> = model.springs.iter().filter_map(|spring| spring.center).collect();
        center_nodes.sort_unstable();
        center_nodes.dedup();
        let centers = center_nodes.iter().map(|&node| read(node)).collect();

        let mut link_slots = vec![0; tree.len()];
        order.iter().zip(anchors.len()..).for_each(|(&node, slot)| link_slots[node] = slot);
        let shapes = model.colliders.iter().zip(collider_slots);
        let mut colliders =
            Colliders::new(shapes.map(|(it, slot)| (slot.unwrap_or(link_slots[it.node]), it.shape)), unit_m);
        let link = |(node, parent_slot): (usize, Option<usize>)| Link {
            node,
            parent: parent(node),
            parent_slot: parent_slot.unwrap_or(link_slots[parent(node)]),
            parent_from_rest: rig.t_pose[node].to_affine(),
            joint: sources[node].map(|(spring, joint, tail)| Joint {
                tail: tail.into(),
                axis: tail.normalize().into(),
                gravity_m_per_step: Vec3A::from(upright * joint.gravity) * unit_m * STEP_S,
                stiffness_m_per_step: joint.stiffness * unit_m * STEP_S,
                inertia: 1.0 - joint.drag,
                radius_m: joint.radius * unit_m,
                center: spring.center.and_then(|center| center_nodes.binary_search(&center).ok()),
                colliders: colliders.list(&spring.colliders),
            }),
        };
        let links = order.into_iter().zip(parent_slots).map(link).collect();
        Springs { anchors, links, centers, colliders }
    }
}

/// Where a joint's weight rests, in the joint's own space.
fn tail(avatar: &Avatar, tree: &Tree, joint: &SpringJoint, unit_m: f32) -> Option<Vec3> {
    let body_from_joint = tree.body_from_nodes[joint.node];
    let offset_m: Vec3 = match joint.tail {
        Some(tail) => (tree.body_from_nodes[tail].translation - body_from_joint.translation).into(),
        // As three-vrm has it: the offset from the parent, but along the joint's own axes.
        None => {
            let onward = body_from_joint.transform_vector3(avatar.rig.t_pose[joint.node].translation);
            onward.normalize_or_zero() * LEAF_M * unit_m
        }
    };
    let tail = body_from_joint.inverse().transform_vector3(offset_m);
    (offset_m.length() > SHORTEST_M && tail.try_normalize().is_some()).then_some(tail)
}
