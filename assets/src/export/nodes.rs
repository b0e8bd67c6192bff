//! Writes a model's nodes into a glTF's scene, with all that they carry.

use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use super::document::{Document, Element, append};
use super::{materials, meshes};
use crate::{Light, LightKind, Model, RawClip, Result, Transform};

const LIGHTS: &str = "KHR_lights_punctual";

/// What each of a model's nodes was given in the file.
pub struct Placed {
    pub has_transform: Vec<bool>,
    pub has_mesh: Vec<bool>,
}

/// Appends the model's nodes in their own order, and then `top`, a name and a transform for a node above them all.
pub fn write(
    document: &mut Document,
    model: &Model,
    clips: &[RawClip],
    top: Option<(String, Transform)>,
) -> Result<Placed> {
    let materials = materials::write(document, model)?;
    let mut meshes = meshes::Writer::new(model, materials);
    let mut skins = vec![None; model.skins.len()];
    let first = document.count("nodes");
    let mut is_needed_in_place = vec![false; model.nodes.len()];
    let joints = model.skins.iter().flat_map(|skin| skin.joints.iter().copied());
    let parents = model.nodes.iter().filter_map(|node| node.parent);
    for node in joints.chain(parents).chain(clips.iter().flat_map(|clip| &clip.channels).map(|channel| channel.node)) {
        is_needed_in_place[node] = true;
    }

    let mut placed = Placed { has_transform: Vec::new(), has_mesh: Vec::new() };
    let (mut roots, mut under_top) = (Vec::new(), Vec::new());
    for (index, source) in model.nodes.iter().enumerate() {
        let mut node = json!({});
        if !source.name.is_empty() {
            node["name"] = json!(source.name);
        }
        if !source.extras.is_empty() {
            node["extras"] = Value::Object(source.extras.clone());
        }
        if let Some(light) = source.light {
            node["extensions"][LIGHTS]["light"] = json!(write_light(document, light));
        }
        let mesh = source.mesh.and_then(|mesh| meshes.write(document, mesh, source.skin));
        let skin = source.skin.filter(|_| mesh.is_some_and(|mesh| mesh.is_skinned));
        if let Some(mesh) = mesh {
            node["mesh"] = json!(mesh.index);
        }
        if let Some(skin) = skin {
            node["skin"] = json!(*skins[skin].get_or_insert_with(|| write_skin(document, model, skin, first)));
        }
        // A skinned mesh ignores its node's place, and validators ask that it be a root with none.
        let has_transform = skin.is_none() || is_needed_in_place[index] || source.light.is_some();
        if has_transform {
            set_transform(&mut node, source.local);
        }
        let written = document.push("nodes", node);
        match source.parent {
            _ if !has_transform => roots.push(written),
            Some(parent) => _ = append(&mut document.root["nodes"][first + parent]["children"], json!(written)),
            None => under_top.push(written),
        }
        placed.has_transform.push(has_transform);
        placed.has_mesh.push(mesh.is_some());
    }
    if let Some((name, transform)) = top {
        let mut node = json!({"name": name});
        set_transform(&mut node, transform);
        under_top.drain(..).for_each(|child| _ = append(&mut node["children"], json!(child)));
        under_top.push(document.push("nodes", node));
    }
    for root in under_top.into_iter().chain(roots) {
        append(&mut document.root["scenes"][0]["nodes"], json!(root));
    }
    Ok(placed)
}

fn write_light(document: &mut Document, source: Light) -> usize {
    let mut light = match source.kind {
        LightKind::Directional => json!({"type": "directional"}),
        LightKind::Point => json!({"type": "point"}),
        LightKind::Spot { inner_rad, outer_rad } => {
            json!({"type": "spot", "spot": {"innerConeAngle": inner_rad, "outerConeAngle": outer_rad}})
        }
    };
    (light["color"], light["intensity"]) = (json!(source.color), json!(source.intensity));
    if let Some(range_m) = source.range_m {
        light["range"] = json!(range_m);
    }
    append(&mut document.extension(LIGHTS)["lights"], light)
}

fn write_skin(document: &mut Document, model: &Model, skin: usize, first_node: usize) -> usize {
    let skin = &model.skins[skin];
    let first_slots = meshes::first_slots(skin);
    let slots = (0..skin.joints.len()).filter(|&slot| first_slots[slot] == slot);
    let (joints, matrices): (Vec<_>, Vec<_>) =
        slots.map(|slot| (first_node + skin.joints[slot], Mat4::from(skin.joint_from_bind[slot]))).unzip();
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
