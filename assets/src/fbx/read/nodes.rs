//! Nodes and their custom properties.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};
use serde_json::{Map, Value, json};
use ufbx::{PropFlags, PropType};

use super::{matrix, place, rotation, vector};
use crate::{Error, Model, Node, Result, Skin, Transform, limits};

/// Where each of the file's nodes went in the model.
pub struct Places(Vec<Option<usize>>);

impl Places {
    pub fn of_id(&self, typed_id: u32) -> Option<usize> {
        *self.0.get(typed_id as usize)?
    }

    pub fn of(&self, node: &ufbx::Node) -> Option<usize> {
        self.of_id(node.element.typed_id)
    }
}

/// Puts the nodes in `model`, parents first. The first has no name, and converts the file's axes and unit.
pub fn read(scene: &ufbx::Scene, model: &mut Model) -> Result<Places> {
    let mut places = Places(vec![None; scene.nodes.len()]);
    let mut pending: Vec<(&ufbx::Node, Option<usize>)> = vec![(&scene.root_node, None)];
    while let Some((node, parent)) = pending.pop() {
        let index = model.nodes.len();
        if places.0[node.element.typed_id as usize].replace(index).is_some() {
            return Err(Error::new("it is its own ancestor").at(place("node", &node.element)));
        }
        let local = local(scene, node).map_err(|error| error.at(place("node", &node.element)))?;
        let name = if node.is_root { String::new() } else { node.element.name.to_string() };
        model.nodes.push(Node { name, parent, local, extras: extras(&node.element.props), ..Node::default() });
        pending.extend(node.children.iter().rev().map(|child| (&**child, Some(index))));
    }
    Ok(places)
}

fn local(scene: &ufbx::Scene, node: &ufbx::Node) -> Result<Transform> {
    let (model_from_node, own) = (matrix(&node.node_to_world)?, &node.local_transform);
    let mut local = Transform {
        translation: vector(own.translation)?,
        rotation: rotation(own.rotation),
        scale: vector(own.scale)?,
    };
    // A marker from Blender or 3ds Max keeps its own Z up. It must face where the same one in a glTF would.
    let is_from_z_up = matches!(scene.metadata.exporter, ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii)
        || scene.settings.axes.up == ufbx::CoordinateAxis::PositiveZ;
    let is_marker = node.children.is_empty() && node.mesh.is_none() && node.bone.is_none();
    let is_still = node.element.connections_dst.iter().all(|link| link.src.type_ != ufbx::ElementType::AnimValue);
    let is_joint = node.element.connections_src.iter().any(|link| link.dst.type_ == ufbx::ElementType::SkinCluster);
    if is_from_z_up && is_marker && !is_joint && is_still && model_from_node.z_axis.normalize_or_zero().y > 0.7 {
        local.rotation *= Quat::from_rotation_x(FRAC_PI_2);
        local.scale = Vec3::new(local.scale.x, local.scale.z, local.scale.y);
    }
    Ok(local)
}

fn extras(props: &ufbx::Props) -> Map<String, Value> {
    let entry = |prop: &ufbx::Prop| {
        let ufbx::Vec4 { x, y, z, .. } = prop.value_vec4;
        let value = match prop.type_ {
            PropType::Boolean => json!(prop.value_int != 0),
            PropType::Integer => json!(prop.value_int),
            PropType::Number | PropType::Distance => json!(x),
            PropType::Vector | PropType::Color => json!([x, y, z]),
            PropType::String => json!(*prop.value_str),
            _ => return None,
        };
        Some((prop.name.to_string(), value))
    };
    props.props.iter().filter(|prop| prop.flags.has_any(PropFlags::USER_DEFINED)).filter_map(entry).collect()
}

/// A skeleton with no mesh may still say what its rest pose is. This is that, as a skin which deforms nothing.
pub fn bind_pose(scene: &ufbx::Scene, places: &Places) -> Result<Option<Skin>> {
    let poses = scene.poses.iter().filter(|pose| pose.is_bind_pose && pose.bone_poses.len() <= limits::JOINTS);
    let Some(pose) = poses.max_by_key(|pose| pose.bone_poses.len()) else { return Ok(None) };
    let mut skin = Skin::default();
    for bone in &pose.bone_poses {
        let joint_from_bind = matrix(&bone.bone_to_world).map_err(|error| error.at("the bind pose"))?.inverse();
        if let Some(joint) = places.of(&bone.bone_node).filter(|_| joint_from_bind.is_finite()) {
            skin.joints.push(joint);
            skin.joint_from_bind.push(joint_from_bind);
        }
    }
    Ok(Some(skin))
}
