//! The joints that an FBX is given, in its own space and with no scale but a mirror's.

use glam::{Affine3A, Quat, Vec3};

use crate::export::{HALF_TURN, turned_point, turned_rotation};
use crate::{Avatar, BodyPose, Bone, Model, Proportions, Rigid, Transform};

const CM_PER_M: f32 = 100.0;
/// Blender connects a bone that rests on its parent's Y axis, and ignores its travel. The hips rest this far off it.
const OFF_AXIS_CM: f32 = 0.005;

pub struct Skeleton {
    /// Parents first.
    pub joints: Vec<Joint>,
    /// The unit that lengths are written in.
    pub unit_cm: f32,
    /// For an avatar, where each joint comes from.
    sources: Vec<Source>,
}

pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    /// Relative to the parent, in centimetres.
    pub rest: Rigid,
    /// The same, as its skin was bound.
    pub bound: Rigid,
    /// One, or minus one along an axis that is mirrored.
    pub signs: Vec3,
    /// False for what only holds the skeleton, such as Blender's armature object.
    pub is_limb: bool,
    pub is_hips: bool,
}

struct Source {
    node: usize,
    /// From the space of the node's parent to that of the joint's.
    outer_from_parent: Affine3A,
    /// The rotation in that.
    turn: Quat,
}

impl Source {
    fn local(&self, local: &Transform) -> Rigid {
        Rigid::new(self.outer_from_parent.transform_point3(local.translation), self.turn * local.rotation)
    }
}

impl Skeleton {
    pub fn of_body(proportions: &Proportions) -> Skeleton {
        let joint = |bone: Bone| {
            let rest = Rigid::new(turned_point(proportions.offsets_m[bone]) * CM_PER_M, Quat::IDENTITY);
            let (name, parent) = (bone.name().into(), bone.parent().map(|parent| parent as usize));
            Joint { name, parent, rest, bound: rest, signs: Vec3::ONE, is_limb: true, is_hips: bone == Bone::Hips }
        };
        Skeleton { joints: Bone::ALL.map(joint).into(), unit_cm: 1.0, sources: Vec::new() }
    }

    /// Its bones, the other joints of its skins, and the named nodes that carry those.
    pub fn of_avatar(avatar: &Avatar) -> Skeleton {
        let (model, rig) = (&avatar.model, &avatar.rig);
        let mut is_limb = vec![false; model.nodes.len()];
        let skinned =
            model.skins.iter().flat_map(|skin| &skin.joints).filter(|&&node| model.nodes[node].skin.is_none());
        skinned.chain(rig.nodes.0.iter().flatten()).for_each(|&node| is_limb[node] = true);
        let mut is_needed = is_limb.clone();
        for (index, node) in model.nodes.iter().enumerate().rev() {
            node.parent.into_iter().for_each(|parent| is_needed[parent] |= is_needed[index]);
        }
        let file_from_model =
            Affine3A::from_scale(Vec3::splat(CM_PER_M)) * Affine3A::from_quat(HALF_TURN) * rig.body_from_model;
        // Only an FBX has an armature of its own for the file's action to be put on.
        let bound_locals = model.is_from_fbx.then(|| bound_locals(model));
        let mut is_below_hips = vec![false; model.nodes.len()];

        let mut skeleton = Skeleton { joints: Vec::new(), unit_cm: 1.0, sources: Vec::new() };
        // For each node, the joint that its children hang from, and how to get from its space to that one's.
        let mut outers: Vec<(Option<usize>, Affine3A)> = Vec::with_capacity(model.nodes.len());
        for (index, node) in model.nodes.iter().enumerate() {
            let (parent, outer_from_parent) = node.parent.map_or((None, file_from_model), |parent| outers[parent]);
            let is_plain_root = parent.is_none() && node.name.is_empty() && node.local.scale.min_element() > 0.0;
            if !is_needed[index] || (is_plain_root && !is_limb[index]) {
                outers.push((parent, outer_from_parent * node.local.to_affine()));
                continue;
            }
            let Transform { rotation: turn, scale, .. } = Transform::from_affine(outer_from_parent);
            // Blender plays an action's numbers as they stand, whatever the scale of the armature that it is put on.
            if model.is_from_fbx && rig.nodes[Bone::Hips] == Some(index) {
                skeleton.unit_cm = rounded(scale.abs().max_element());
            }
            let source = Source { node: index, outer_from_parent, turn };
            outers.push((Some(skeleton.joints.len()), Affine3A::from_scale(scale * node.local.scale.abs())));
            // Blender ignores keys that change a bone's length, so it rests at the length that it is played with.
            let rest = source.local(&Transform { translation: rig.t_pose[index].translation, ..node.local });
            let mut bound = bound_locals.as_ref().map_or(rest, |locals| source.local(&locals[index]));
            if node.parent.is_some_and(|parent| is_below_hips[parent] || rig.nodes[Bone::Hips] == Some(parent)) {
                (is_below_hips[index], bound.position) = (true, rest.position);
            }
            skeleton.joints.push(Joint {
                name: if node.name.is_empty() { format!("node {index}") } else { node.name.clone() },
                parent,
                rest,
                bound,
                signs: node.local.scale.signum(),
                is_limb: is_limb[index] || parent.is_some_and(|parent| skeleton.joints[parent].is_limb),
                is_hips: rig.nodes[Bone::Hips] == Some(index),
            });
            skeleton.sources.push(source);
        }
        let is_bone = |joint: usize| skeleton.joints[joint].is_limb;
        if let Some(hips) = skeleton.joints.iter().position(|joint| joint.is_hips && joint.parent.is_some_and(is_bone))
        {
            let Joint { rest, bound, .. } = &mut skeleton.joints[hips];
            for place in [rest, bound].into_iter().filter(|it| it.position.x.hypot(it.position.z) < OFF_AXIS_CM) {
                place.position.x = OFF_AXIS_CM;
            }
        }
        skeleton
    }

    /// Each joint relative to its parent, given each of the avatar's nodes so.
    pub fn keyframe_locals(&self, nodes: &[Transform]) -> Option<Vec<Rigid>> {
        self.sources.first()?;
        self.sources.iter().map(|source| Some(source.local(nodes.get(source.node)?))).collect()
    }

    /// Each joint of a performer's body relative to its parent.
    pub fn pose_locals(&self, pose: &BodyPose) -> Option<Vec<Rigid>> {
        let local = |(joint, &rotation): (&Joint, &Quat)| {
            let position = if joint.is_hips { turned_point(pose.hips_m) * CM_PER_M } else { joint.rest.position };
            Rigid::new(position, turned_rotation(rotation))
        };
        self.sources.is_empty().then(|| self.joints.iter().zip(&pose.local.0).map(local).collect())
    }

    /// Where each joint was bound, in the file's unit. Blender keys an action relative to this pose.
    ///
    /// Its hips are put where they rest, which is where the T-pose stands on the floor.
    pub fn bind_pose(&self) -> Vec<Affine3A> {
        let (resting, mut bound) = (self.file_from_joints(|it| it.rest), self.file_from_joints(|it| it.bound));
        if let Some(hips) = self.joints.iter().position(|joint| joint.is_hips) {
            let shift = resting[hips].translation - bound[hips].translation;
            bound.iter_mut().zip(&self.joints).filter(|it| it.1.is_limb).for_each(|it| it.0.translation += shift);
        }
        bound
    }

    fn file_from_joints(&self, local: fn(&Joint) -> Rigid) -> Vec<Affine3A> {
        let mut placed: Vec<Affine3A> = Vec::with_capacity(self.joints.len());
        for joint in &self.joints {
            let file_from_parent = joint.parent.map_or(Affine3A::IDENTITY, |parent| placed[parent]);
            let local = Rigid::new(local(joint).position / self.unit_cm, local(joint).rotation);
            placed.push(file_from_parent * local.to_affine() * Affine3A::from_scale(joint.signs));
        }
        placed
    }
}

/// Each node relative to its parent when the skins were bound. One that is in no skin is as it was saved.
fn bound_locals(model: &Model) -> Vec<Transform> {
    let mut locals = model.rest_locals();
    let mut model_from_nodes = model.model_from_nodes(&locals);
    let mut model_from_meshes = vec![Affine3A::IDENTITY; model.skins.len()];
    for (node, &model_from_node) in model.nodes.iter().zip(&model_from_nodes) {
        node.skin.into_iter().for_each(|skin| model_from_meshes[skin] = model_from_node);
    }
    let mut model_from_joints = vec![None; model.nodes.len()];
    for (skin, model_from_mesh) in model.skins.iter().zip(model_from_meshes) {
        for (&joint, joint_from_bind) in skin.joints.iter().zip(&skin.joint_from_bind) {
            model_from_joints[joint] = Some(model_from_mesh * joint_from_bind.inverse());
        }
    }
    for (index, node) in model.nodes.iter().enumerate() {
        let model_from_parent = node.parent.map_or(Affine3A::IDENTITY, |parent| model_from_nodes[parent]);
        let bound = model_from_joints[index].map(|model_from_joint| model_from_parent.inverse() * model_from_joint);
        let bound = bound.filter(|bound| bound.is_finite() && bound.inverse().is_finite());
        if let Some(bound) = bound {
            locals[index] = Transform::from_affine(bound * Affine3A::from_scale(node.local.scale.signum()));
        }
        model_from_nodes[index] = model_from_parent * bound.unwrap_or(node.local.to_affine());
    }
    locals
}

/// To four figures, so that a metre is exactly 100 cm.
fn rounded(unit_cm: f32) -> f32 {
    let step = 10f64.powf(f64::from(unit_cm).log10().floor() - 3.0);
    ((f64::from(unit_cm) / step).round() * step) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_fbx_that_was_saved_in_another_pose_gets_the_bind_pose_of_its_skin() {
        let mut doll = crate::builtin::doll();
        doll.model.is_from_fbx = true;
        let wanted = Skeleton::of_avatar(&doll).bind_pose();
        for bone in [Bone::Hips, Bone::Spine, Bone::LeftUpperArm, Bone::RightLowerLeg] {
            doll.model.nodes[doll.rig.nodes[bone].unwrap()].local.rotation *= Quat::from_rotation_z(0.7);
        }
        let skeleton = Skeleton::of_avatar(&doll);
        for ((joint, found), wanted) in skeleton.joints.iter().zip(skeleton.bind_pose()).zip(wanted) {
            assert!(found.abs_diff_eq(wanted, 0.01), "{}: {found} is not {wanted}", joint.name);
        }
    }
}
