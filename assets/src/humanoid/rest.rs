//! Chooses the pose from which an avatar's T-pose is worked out: its nodes' own, or the one its skin was bound in.

use glam::{Affine3A, Quat};

use super::stance::Stance;
use super::tree::BoneMap;
use crate::{Bone, Model, Skin, Transform};

/// Every node's place in the tidier of the two. Exporters often leave the nodes in some frame of an animation.
pub fn reference_pose(model: &Model, map: &BoneMap) -> Vec<Affine3A> {
    let untidiness = |space_from_nodes: &[Affine3A]| {
        let stance = Stance { map, space_from_nodes };
        stance.asymmetry() + 0.1 * (stance.slouch_rad() - 0.25).max(0.0)
    };
    let own = model.model_from_nodes(&model.rest_locals());
    // A VRM's nodes are in a T-pose by definition.
    match bind_pose(model, map).filter(|_| model.vrm.is_none()) {
        Some(bound) if untidiness(&bound) + 0.005 < untidiness(&own) => bound,
        _ => own,
    }
}

/// Joints are placed relative to their parents, because each skin may have a scale and shift of its own.
fn bind_pose(model: &Model, map: &BoneMap) -> Option<Vec<Affine3A>> {
    let bones = |skin: &Skin| skin.joints.iter().filter(|&&joint| map.0.contains(&Some(joint))).count();
    let skin = model.skins.iter().rev().max_by_key(|skin| bones(skin))?;
    let mut joint_from_bind = vec![None; model.nodes.len()];
    for (&joint, &matrix) in skin.joints.iter().zip(&skin.joint_from_bind) {
        // Exporters write the identity for a joint that was never bound.
        joint_from_bind[joint] = Some(matrix).filter(|&matrix| matrix != Affine3A::IDENTITY);
    }
    let mut locals = model.rest_locals();
    let (mut pairs, mut agreeing) = (0, 0);
    for (index, node) in model.nodes.iter().enumerate() {
        let Some((parent, own)) = node.parent.and_then(|parent| joint_from_bind[parent]).zip(joint_from_bind[index])
        else {
            continue;
        };
        let bound = Transform::from_affine(parent * own.inverse());
        pairs += 1;
        if bound.translation.is_finite() && (bound.scale / node.local.scale - 1.0).abs().max_element() < 0.1 {
            agreeing +=
                usize::from(bound.translation.distance(node.local.translation) <= 0.05 * bound.translation.length());
            locals[index] = bound;
        }
    }
    if 2 * agreeing <= pairs {
        return None;
    }
    // The topmost joint has no bound parent, so the whole is turned to put the hips as they were bound.
    let space_from_nodes = model.model_from_nodes(&locals);
    let hips = map[Bone::Hips]?;
    let rotation = |matrix: Affine3A| Transform::from_affine(matrix).rotation;
    let turn = joint_from_bind[hips]
        .map_or(Quat::IDENTITY, |bind| rotation(bind.inverse()) * rotation(space_from_nodes[hips]).conjugate());
    Some(space_from_nodes.into_iter().map(|matrix| Affine3A::from_quat(turn) * matrix).collect())
}
