//! Gives an avatar a performer's proportions, so that a take plays on it with every joint where it was recorded.

use glam::{Affine3A, Mat3, Vec3};

use crate::{Avatar, Bone, PerBone, Primitive, Proportions, Side};

/// The avatar with its joints moved to `proportions`, and its skinned meshes stretched to suit.
///
/// Flesh is stretched along each limb and along the trunk as a whole, and otherwise scaled evenly. Rigid meshes
/// only move with their bones, and the avatar's own clips, which no longer fit, are dropped.
pub fn reshaped(avatar: &Avatar, proportions: &Proportions) -> Avatar {
    let (model, rig) = (&avatar.model, &avatar.rig);
    let warps = PerBone::from_fn(|bone| warp(bone, &rig.proportions, proportions));
    let body_from_old: Vec<_> =
        model.model_from_nodes(&rig.t_pose).iter().map(|&node| rig.body_from_model * node).collect();

    let mut result = avatar.clone();
    result.model.clips.clear();
    result.rig.proportions = *proportions;
    // For each node: the bone that carries it, its new place, and how the flesh round it moves in its own space.
    let mut carriers: Vec<Option<Bone>> = Vec::new();
    let (mut body_from_new, mut new_from_old) = (body_from_old.clone(), Vec::new());
    for (index, node) in model.nodes.iter().enumerate() {
        let own_bone = rig.nodes.iter().find(|(_, node)| **node == Some(index)).map(|(bone, _)| bone);
        carriers.push(own_bone.or(node.parent.and_then(|parent| carriers[parent])));
        let warp = carriers[index].map_or(Affine3A::IDENTITY, |bone| warps[bone]);
        let warped_m = warp.transform_point3(body_from_old[index].translation.into());
        let position_m = own_bone.map_or(warped_m, |bone| proportions.rest_position_m(bone));
        body_from_new[index].translation = position_m.into();
        new_from_old.push(body_from_new[index].inverse() * warp * body_from_old[index]);
        let body_from_parent = node.parent.map_or(rig.body_from_model, |parent| body_from_new[parent]);
        let translation = body_from_parent.inverse().transform_point3(position_m);
        (result.rig.t_pose[index].translation, result.model.nodes[index].local.translation) =
            (translation, translation);
    }

    let mut is_reshaped = vec![false; model.meshes.len()];
    for (index, skin) in model.skins.iter().enumerate() {
        // The mesh stays in the pose that it was bound in: each joint keeps its turn and takes its new offset.
        let mut bind_from_nodes: Vec<Option<Affine3A>> = vec![None; model.nodes.len()];
        for (&node, joint_from_bind) in skin.joints.iter().zip(&skin.joint_from_bind) {
            bind_from_nodes[node] = Some(joint_from_bind.inverse());
        }
        for (node, source) in model.nodes.iter().enumerate() {
            let bind_from_parent = source.parent.and_then(|parent| bind_from_nodes[parent]);
            let offset = result.rig.t_pose[node].translation;
            if let Some(bind_from_node) = &mut bind_from_nodes[node] {
                bind_from_node.translation = match bind_from_parent {
                    Some(bind_from_parent) => bind_from_parent.transform_point3a(offset.into()),
                    None => bind_from_node.transform_point3a(new_from_old[node].inverse().translation),
                };
            }
        }
        let bind_from_joint = |node: usize| bind_from_nodes[node].unwrap_or_default();
        let joints = skin.joints.iter().zip(&skin.joint_from_bind);
        let moves: Vec<_> = joints.map(|(&node, &old)| bind_from_joint(node) * new_from_old[node] * old).collect();
        result.model.skins[index].joint_from_bind =
            skin.joints.iter().map(|&node| bind_from_joint(node).inverse()).collect();
        for mesh in model.nodes.iter().filter(|node| node.skin == Some(index)).filter_map(|node| node.mesh) {
            if !std::mem::replace(&mut is_reshaped[mesh], true) {
                result.model.meshes[mesh].primitives.iter_mut().for_each(|primitive| deform(primitive, &moves));
            }
        }
    }
    result
}

/// How the flesh on a bone moves, in the T-pose.
fn warp(bone: Bone, old: &Proportions, new: &Proportions) -> Affine3A {
    // Skeletons disagree on where the joints of the spine are, so the trunk is measured between the limbs.
    let ends = |body: &Proportions| {
        let between = |bone: Bone| body.rest_position_m(bone).midpoint(body.rest_position_m(bone.mirrored()));
        let at_m = body.rest_position_m(bone);
        match bone.on(Side::Left) {
            Bone::Hips | Bone::Spine | Bone::Chest | Bone::UpperChest | Bone::LeftShoulder => {
                (between(Bone::LeftUpperLeg), between(Bone::LeftUpperArm))
            }
            Bone::Neck => (between(Bone::LeftUpperArm), body.rest_position_m(Bone::Head)),
            Bone::LeftHand => {
                (at_m, body.rest_position_m(Bone::LeftMiddleProximal.on(bone.side().unwrap_or(Side::Left))))
            }
            _ => {
                let child = Bone::ALL.into_iter().find(|child| child.parent() == Some(bone));
                (at_m, child.map_or(at_m, |child| body.rest_position_m(child)))
            }
        }
    };
    let ((old_start, old_end), (new_start, new_end)) = (ends(old), ends(new));
    let scale = new.rest_position_m(Bone::Head).y / old.rest_position_m(Bone::Head).y;
    let (old_axis, new_axis) = (old_end - old_start, new_end - new_start);
    let mut linear = Mat3::from_diagonal(Vec3::splat(scale));
    // Stretching flesh to nothing, or from nothing, would leave no surface.
    if old_axis.length().min(new_axis.length()) > 0.2 * old_axis.length().max(new_axis.length()) {
        let (stretch, along) = (new_axis - old_axis * scale, old_axis / old_axis.length_squared());
        linear += Mat3::from_cols(stretch * along.x, stretch * along.y, stretch * along.z);
    }
    Affine3A::from_mat3_translation(linear, new_start - linear * old_start)
}

fn deform(primitive: &mut Primitive, moves: &[Affine3A]) {
    if primitive.weights.is_empty() {
        return;
    }
    let normal_moves: Vec<_> = moves.iter().map(|matrix| matrix.matrix3.inverse().transpose()).collect();
    for offsets in &mut primitive.morphs {
        for (&vertex, offset) in offsets.vertices.iter().zip(&mut offsets.positions) {
            let pulls = primitive.joints[vertex as usize].into_iter().zip(primitive.weights[vertex as usize]);
            let pulls = pulls.filter(|(_, weight)| *weight > 0.0);
            *offset = pulls.map(|(joint, weight)| moves[usize::from(joint)].transform_vector3(*offset) * weight).sum();
        }
    }
    let vertices = primitive.positions.iter_mut().zip(&mut primitive.normals);
    for ((position, normal), (joints, weights)) in vertices.zip(primitive.joints.iter().zip(&primitive.weights)) {
        let pulls = || joints.iter().map(|&joint| usize::from(joint)).zip(weights).filter(|(_, weight)| **weight > 0.0);
        *position = pulls().map(|(joint, &weight)| moves[joint].transform_point3(*position) * weight).sum();
        *normal =
            pulls().map(|(joint, &weight)| normal_moves[joint] * *normal * weight).sum::<Vec3>().normalize_or(*normal);
    }
}
