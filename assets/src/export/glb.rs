//! Writes an avatar with one animation as a GLB.

use glam::{Affine3A, Mat4, Quat, Vec3};
use serde_json::{Value, json};

use super::document::{Document, Element};
use super::{materials, meshes};
use crate::{Avatar, Model, RawClip, Result, Transform};

/// The bytes of a `.glb` file with the avatar's meshes under their own node names, and `clip`, which animates
/// those nodes. Its markers are in the animation's `extras`.
///
/// One new node above the avatar's puts it in metres and facing +Z, whatever its own file did.
pub fn glb(avatar: &Avatar, clip: &RawClip) -> Result<Vec<u8>> {
    let model = &avatar.model;
    let mut document = Document::new();
    if !model.licence.is_empty() {
        let fields: Vec<_> = model.licence.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        document.root["asset"]["copyright"] = json!(fields.join("; "));
    }
    let file_from_model = Affine3A::from_quat(Quat::from_xyzw(0.0, 1.0, 0.0, 0.0)) * avatar.rig.body_from_model;
    let (scale, rotation, translation) = file_from_model.to_scale_rotation_translation();
    let top = Transform { translation, rotation, scale };
    write_nodes(&mut document, model, clip, top)?;
    document.animation(clip);
    document.into_glb()
}

fn write_nodes(document: &mut Document, model: &Model, clip: &RawClip, top: Transform) -> Result<()> {
    let materials = materials::write(document, model)?;
    let mut meshes = meshes::Writer::new(model, materials);
    let mut skins = vec![None; model.skins.len()];
    let top_index = model.nodes.len();
    let mut children = vec![Vec::new(); top_index + 1];
    let mut is_needed_in_place = vec![false; top_index];
    let joints = model.skins.iter().flat_map(|skin| skin.joints.iter().copied());
    let parents = model.nodes.iter().filter_map(|node| node.parent);
    for node in joints.chain(parents).chain(clip.channels.iter().map(|channel| channel.node)) {
        is_needed_in_place[node] = true;
    }

    let mut nodes = Vec::new();
    let mut roots = vec![top_index];
    for (index, source) in model.nodes.iter().enumerate() {
        let mut node = json!({});
        if !source.name.is_empty() {
            node["name"] = json!(source.name);
        }
        if !source.extras.is_empty() {
            node["extras"] = Value::Object(source.extras.clone());
        }
        let mesh = source.mesh.and_then(|mesh| meshes.write(document, mesh, source.skin));
        let skin = source.skin.filter(|_| mesh.is_some_and(|mesh| mesh.is_skinned));
        if let Some(mesh) = mesh {
            node["mesh"] = json!(mesh.index);
        }
        if let Some(skin) = skin {
            node["skin"] = json!(*skins[skin].get_or_insert_with(|| write_skin(document, model, skin)));
        }
        // A skinned mesh ignores its node's place, and validators ask that it be a root with none.
        if skin.is_some() && !is_needed_in_place[index] {
            roots.push(index);
        } else {
            set_transform(&mut node, source.local);
            children[source.parent.unwrap_or(top_index)].push(index);
        }
        nodes.push(node);
    }
    let mut name = String::from("Armature");
    while model.node_named(&name).is_some() {
        name.push_str(" root");
    }
    nodes.push(json!({"name": name}));
    set_transform(&mut nodes[top_index], top);
    for (mut node, children) in nodes.into_iter().zip(children) {
        if !children.is_empty() {
            node["children"] = json!(children);
        }
        document.push("nodes", node);
    }
    let scene = document.push("scenes", json!({"nodes": roots}));
    document.root.insert("scene".into(), json!(scene));
    Ok(())
}

fn write_skin(document: &mut Document, model: &Model, skin: usize) -> usize {
    let skin = &model.skins[skin];
    let first_slots = meshes::first_slots(skin);
    let slots = (0..skin.joints.len()).filter(|&slot| first_slots[slot] == slot);
    let (joints, matrices): (Vec<_>, Vec<_>) =
        slots.map(|slot| (skin.joints[slot], Mat4::from(skin.joint_from_bind[slot]))).unzip();
    let matrices = document.accessor(&matrices, Element::MAT4, None);
    document.push("skins", json!({"joints": joints, "inverseBindMatrices": matrices}))
}

fn set_transform(node: &mut Value, Transform { translation, rotation, scale }: Transform) {
    if translation != Vec3::ZERO {
        node["translation"] = json!(translation);
    }
    if rotation != Quat::IDENTITY {
        node["rotation"] = json!(glam::Vec4::from(rotation.normalize()).clamp(-glam::Vec4::ONE, glam::Vec4::ONE));
    }
    if scale != Vec3::ONE {
        node["scale"] = json!(scale);
    }
}
