//! The built-in avatar.

mod skeleton;

use glam::{Affine3A, Vec3};

use super::shape::{Shape, srgb};
use crate::{Avatar, Bone, Material, Mesh, Model, Node, PerBone, Proportions, Rig, Side, Skin};

/// A figure of average [`Proportions`] whose nodes rest in the T-pose and have VRM 1.0's bone names.
pub fn doll() -> Avatar {
    let proportions = Proportions::default();
    let mut nodes = skeleton::nodes(&proportions);
    let (mut shape, mut joints) = (Shape::default(), Vec::new());
    for bone in Bone::ALL {
        let Some(parent) = bone.parent() else { continue };
        let (from, to) = (proportions.rest_position_m(parent), proportions.rest_position_m(bone));
        let pad = Vec3::splat(if bone.is_finger() { 0.008 } else { 0.04 });
        let limb =
            Shape::cuboid((from.min(to) - pad).max(Vec3::new(-2.0, 0.0, -2.0)), from.max(to) + pad, srgb(0xe0e0e0));
        shape.add(limb.placed(Affine3A::IDENTITY));
        joints.resize(shape.vertices.len(), [parent as u16, 0, 0, 0]);
    }
    let mut primitive = shape.into_primitive(0);
    primitive.weights = vec![[1.0, 0.0, 0.0, 0.0]; joints.len()];
    primitive.joints = joints;
    nodes.push(Node { name: "doll".into(), mesh: Some(0), skin: Some(0), ..Node::default() });
    let mut model = Model {
        nodes,
        meshes: vec![Mesh { name: "doll".into(), primitives: vec![primitive] }],
        materials: vec![Material::default()],
        ..Model::default()
    };
    let t_pose = model.rest_locals();
    let count = skeleton::twist_joint(Side::Right) + 1;
    let joint_from_bind = model.model_from_nodes(&t_pose)[..count].iter().map(Affine3A::inverse).collect();
    model.skins.push(Skin { joints: (0..count).collect(), joint_from_bind });
    let nodes = PerBone::from_fn(|bone| Some(bone as usize));
    Avatar {
        name: "Doll".into(),
        model,
        rig: Rig { nodes, body_from_model: Affine3A::IDENTITY, t_pose, proportions, found_by: crate::FoundBy::Names },
    }
}
