//! Nodes, their lights, and skins.

use std::collections::{BTreeSet, HashSet};
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use serde_json::Value;

use super::accessor::Data;
use super::values::{color, number};
use super::{lookup, schema};
use crate::{Error, Light, LightKind, Model, Node, Result, Skin, Transform, limits};

/// Where each of the file's nodes went in the model. One that is in another scene has no place.
pub struct Places(Vec<Option<usize>>);

impl Places {
    pub fn get(&self, node: usize) -> Result<Option<usize>> {
        lookup("nodes", &self.0, node).copied()
    }
}

/// Puts the default scene's nodes in `model`, parents first.
pub fn read_nodes(document: &schema::Document, model: &mut Model) -> Result<Places> {
    let parents = parents(&document.nodes)?;
    let roots = roots(document, &parents)?;
    let mut places = vec![None; document.nodes.len()];
    let mut pending: Vec<usize> = roots.into_iter().rev().collect();
    while let Some(index) = pending.pop() {
        if places[index].is_none() {
            let parent = parents[index].and_then(|parent| places[parent]);
            let node = read_node(&document.nodes[index], parent, document);
            places[index] = Some(model.nodes.len());
            model.nodes.push(node.map_err(|error| error.at(format!("nodes[{index}]")))?);
            pending.extend(document.nodes[index].children.iter().rev());
        }
    }
    let model_from_nodes = model.model_from_nodes(&model.rest_locals());
    for (index, place) in places.iter().enumerate() {
        if place.is_some_and(|place| !is_usable(model_from_nodes[place])) {
            return Err(Error::new("its position or scale is absurdly large").at(format!("nodes[{index}]")));
        }
    }
    let extras = document.scenes.get(document.scene).and_then(|scene| scene.extras.as_object());
    model.extras = extras.cloned().unwrap_or_default();
    Ok(Places(places))
}

fn is_usable(transform: Affine3A) -> bool {
    transform.to_cols_array().iter().all(|number| number.abs() <= limits::MAGNITUDE)
}

fn parents(nodes: &[schema::Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        let placed = |error: Error| error.at(format!("nodes[{index}].children"));
        for &child in &node.children {
            if let Some(other) = lookup("nodes", &parents, child).map_err(placed)?.filter(|&other| other != index) {
                return Err(placed(Error::new(format!("nodes[{child}] is also a child of nodes[{other}]"))));
            }
            parents[child] = Some(index);
        }
    }
    Ok(parents)
}

/// The roots of the trees that are in the scene or hold the joints of a skin that is.
fn roots(document: &schema::Document, parents: &[Option<usize>]) -> Result<Vec<usize>> {
    let root = |node: usize| {
        let mut ancestors = std::iter::successors(Some(node), |&node| parents[node]).take(limits::DEPTH);
        ancestors.find(|&node| parents[node].is_none()).ok_or_else(|| {
            let cause = format!("it is its own ancestor, or is nested over the limit of {} deep", limits::DEPTH);
            Error::new(cause).at(format!("nodes[{node}]"))
        })
    };
    let roots = (0..parents.len()).map(root).collect::<Result<Vec<_>>>()?;
    if document.scenes.is_empty() {
        return Ok(roots);
    }
    let root_of = |&node: &usize| lookup("nodes", &roots, node).copied();
    let shown =
        lookup("scenes", &document.scenes, document.scene)?.nodes.iter().map(root_of).collect::<Result<Vec<_>>>()?;
    let is_shown: HashSet<usize> = shown.iter().copied().collect();
    let nodes = document.nodes.iter().zip(&roots).filter(|(_, root)| is_shown.contains(root));
    let skins: BTreeSet<usize> = nodes.filter_map(|(node, _)| node.skin).collect();
    let joints = skins.into_iter().filter_map(|skin| document.skins.get(skin)).flat_map(|skin| &skin.joints);
    shown.into_iter().map(Ok).chain(joints.map(root_of)).collect()
}

/// Gives each instance of `EXT_mesh_gpu_instancing` a child node, which takes over the mesh.
pub fn add_instances(document: &schema::Document, places: &Places, data: &Data, model: &mut Model) -> Result<()> {
    if document.nodes.iter().all(|node| node.extensions.instancing.is_none()) {
        return Ok(());
    }
    let model_from_nodes = model.model_from_nodes(&model.rest_locals());
    for (index, node) in document.nodes.iter().enumerate() {
        let (Some(instancing), Some(parent)) = (&node.extensions.instancing, places.get(index)?) else { continue };
        let placed = |error: Error| error.at(format!("nodes[{index}]"));
        let locals = instances(&instancing.attributes, data).map_err(placed)?;
        limits::at_most(model.nodes.len() + locals.len(), limits::NODES, "nodes and instances")?;
        data.spend(locals.len(), size_of::<Node>())?;
        if !locals.iter().all(|local| is_usable(model_from_nodes[parent] * local.to_affine())) {
            return Err(placed(Error::new("an instance's position or scale is absurdly large")));
        }
        let Some(mesh) = model.nodes[parent].mesh.take_if(|_| !locals.is_empty()) else { continue };
        // Under its own name, such as `axe_rack`, a level would now take it for a marker.
        model.nodes[parent].name.insert_str(0, "instances of ");
        let mesh = Some(mesh);
        model.nodes.extend(locals.into_iter().map(|local| Node {
            parent: Some(parent),
            local,
            mesh,
            ..Node::default()
        }));
    }
    Ok(())
}

fn instances(attributes: &schema::Attributes, data: &Data) -> Result<Vec<Transform>> {
    let vectors = |name| attributes.get(name).map_or(Ok(Vec::new()), |accessor| data.floats::<3>(accessor));
    let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
    let rotations = attributes.get("ROTATION").map_or(Ok(Vec::new()), |accessor| data.floats::<4>(accessor))?;
    let count = translations.len().max(rotations.len()).max(scales.len());
    limits::at_most(count, limits::NODES, "instances")?;
    let instance = |index: usize| Transform {
        translation: translations.get(index).map_or(Vec3::ZERO, |&xyz| xyz.into()),
        rotation: rotations.get(index).map_or(Quat::IDENTITY, |&xyzw| unit_quaternion(xyzw)),
        scale: scales.get(index).map_or(Vec3::ONE, |&xyz| xyz.into()),
    };
    Ok((0..count).map(instance).collect())
}

fn read_node(node: &schema::Node, parent: Option<usize>, document: &schema::Document) -> Result<Node> {
    node.mesh.map(|mesh| lookup("meshes", &document.meshes, mesh)).transpose()?;
    node.skin.map(|skin| lookup("skins", &document.skins, skin)).transpose()?;
    let local = match &node.matrix {
        Some(matrix) => Transform::from_affine(Affine3A::from_mat4(Mat4::from_cols_array(matrix))),
        None => Transform {
            translation: node.translation.into(),
            rotation: node.rotation.map_or(Quat::IDENTITY, unit_quaternion),
            scale: node.scale.unwrap_or([1.0; 3]).into(),
        },
    };
    Ok(Node {
        name: node.name.clone().unwrap_or_default(),
        parent,
        local,
        mesh: node.mesh,
        skin: node.skin,
        extras: node.extras.as_object().cloned().unwrap_or_default(),
        light: node.extensions.light.as_ref().and_then(|used| read_light(used, document)),
        ..Node::default()
    })
}

fn read_light(used: &Value, document: &schema::Document) -> Option<Light> {
    let light = &document.extensions["KHR_lights_punctual"]["lights"][used["light"].as_u64()? as usize];
    let angle_rad = |key, default| number(&light["spot"][key]).unwrap_or(default).clamp(0.0, FRAC_PI_2);
    let kind = match light["type"].as_str()? {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => {
            let outer_rad = angle_rad("outerConeAngle", FRAC_PI_4);
            LightKind::Spot { inner_rad: angle_rad("innerConeAngle", 0.0).min(outer_rad), outer_rad }
        }
        _ => return None,
    };
    Some(Light {
        kind,
        color: color(&light["color"]).unwrap_or(Vec3::ONE),
        intensity: number(&light["intensity"]).unwrap_or(1.0).max(0.0),
        range_m: number(&light["range"]).filter(|range_m| *range_m > 0.0),
        _more: (),
    })
}

pub fn unit_quaternion(xyzw: [f32; 4]) -> Quat {
    Vec4::from(xyzw).as_dvec4().try_normalize().map_or(Quat::IDENTITY, |unit| Quat::from_vec4(unit.as_vec4()))
}

pub fn read_skin(skin: &schema::Skin, places: &Places, data: &Data) -> Result<Skin> {
    limits::at_most(skin.joints.len(), limits::JOINTS, "joints")?;
    let joints = skin.joints.iter().map(|&joint| places.get(joint)).collect::<Result<Option<Vec<_>>>>()?;
    // It belongs to another scene.
    let Some(joints) = joints else { return Ok(Skin::default()) };
    let joint_from_bind = match skin.inverse_bind_matrices {
        None => vec![Affine3A::IDENTITY; joints.len()],
        Some(accessor) => {
            let matrices = data.floats::<16>(accessor)?;
            let too_few =
                || Error::new(format!("{} inverse bind matrices for {} joints", matrices.len(), joints.len()));
            let matrices = matrices.get(..joints.len()).ok_or_else(too_few)?;
            matrices.iter().map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(matrix))).collect()
        }
    };
    Ok(Skin { joints, joint_from_bind, _more: () })
}

/// Checks that each node's mesh fits its skin, and drops a skin that deforms nothing.
pub fn check_meshes(model: &mut Model) -> Result<()> {
    limits::at_most(model.triangle_count(), limits::TRIANGLES, "triangles")?;
    let last_joint = |mesh: &crate::Mesh| mesh.primitives.iter().flat_map(|p| p.joints.as_flattened()).max().copied();
    let last_joints: Vec<Option<u16>> = model.meshes.iter().map(last_joint).collect();
    for node in &mut model.nodes {
        match (node.mesh.and_then(|mesh| Some((mesh, last_joints[mesh]?))), node.skin) {
            (Some((mesh, last)), Some(skin)) if usize::from(last) >= model.skins[skin].joints.len() => {
                let cause = format!("it uses joint {last}, but skins[{skin}] has {}", model.skins[skin].joints.len());
                return Err(Error::new(cause).at(format!("meshes[{mesh}]")));
            }
            (Some(_), _) => {}
            (None, _) => node.skin = None,
        }
    }
    Ok(())
}
