//! The VRM 0.x, VRM 1.0 and VRMA extensions: bones, viewpoint, first-person meshes, toon shading and licence.

use std::collections::HashMap;

use glam::Vec3;
use serde_json::Value;

use super::scene::Places;
use super::schema::Document;
use crate::{Bone, Model, Result, SeenBy, Vrm};

/// Fields of `meta` that are indices, not words.
const THUMBNAILS: [&str; 2] = ["texture", "thumbnailImage"];

pub fn read(document: &Document, places: &Places, model: &mut Model) -> Result<()> {
    for name in ["VRMC_vrm", "VRM", "VRMC_vrm_animation"] {
        let extension = &document.extensions[name];
        if extension.is_object() {
            let vrm = match name {
                "VRM" => read_version_0(extension, places, model),
                "VRMC_vrm" => read_version_1("VRM 1.0", extension, places, model),
                _ => read_version_1("VRMA 1.0", extension, places, model),
            };
            model.vrm = Some(vrm.map_err(|error| error.at(format!("extensions.{name}")))?);
            read_licence(&extension["meta"], model);
            break;
        }
    }
    Ok(())
}

fn read_version_1(format: &'static str, extension: &Value, places: &Places, model: &mut Model) -> Result<Vrm> {
    let mut vrm = Vrm { format, ..Vrm::default() };
    for (name, bone) in extension["humanoid"]["humanBones"].as_object().into_iter().flatten() {
        assign(&mut vrm, name, node(&bone["node"], places).map_err(|error| error.at(name))?);
    }
    let offset = &extension["lookAt"]["offsetFromHeadBone"];
    vrm.viewpoint = vector([0, 1, 2].map(|axis| &offset[axis]));
    for annotation in items(&extension["firstPerson"]["meshAnnotations"]) {
        if let Some(node) = node(&annotation["node"], places).map_err(|error| error.at("meshAnnotations"))? {
            model.nodes[node].seen_by = seen_by(&annotation["type"]);
        }
    }
    Ok(vrm)
}

fn read_version_0(extension: &Value, places: &Places, model: &mut Model) -> Result<Vrm> {
    let mut vrm = Vrm { format: "VRM 0.x", ..Vrm::default() };
    for bone in items(&extension["humanoid"]["humanBones"]) {
        // Version 1.0 renamed the thumb's joints as anatomy has them.
        let name = bone["bone"].as_str().unwrap_or_default().replace("ThumbProximal", "ThumbMetacarpal");
        let name = name.replace("ThumbIntermediate", "ThumbProximal");
        assign(&mut vrm, &name, node(&bone["node"], places).map_err(|error| error.at(&name))?);
    }
    let first_person = &extension["firstPerson"];
    let anchor = node(&first_person["firstPersonBone"], places).ok().flatten();
    if anchor.is_none() || anchor == vrm.bones[Bone::Head] {
        // The offset was left in Unity's axes, whose Z is the other way.
        let offset = vector(["x", "y", "z"].map(|axis| &first_person["firstPersonBoneOffset"][axis]));
        vrm.viewpoint = offset.map(|offset| offset.with_z(-offset.z));
    }
    let by_mesh: HashMap<usize, SeenBy> = items(&first_person["meshAnnotations"])
        .filter_map(|note| Some((note["mesh"].as_u64()? as usize, seen_by(&note["firstPersonFlag"]))))
        .collect();
    for node in &mut model.nodes {
        node.seen_by = node.mesh.and_then(|mesh| by_mesh.get(&mesh).copied()).unwrap_or_default();
    }
    for (material, properties) in model.materials.iter_mut().zip(items(&extension["materialProperties"])) {
        let shader = properties["shader"].as_str().unwrap_or_default();
        if shader == "VRM/MToon" {
            let shade = vector([0, 1, 2].map(|channel| &properties["vectorProperties"]["_ShadeColor"][channel]));
            material.toon_shade = Some(shade.unwrap_or(Vec3::ONE).clamp(Vec3::ZERO, Vec3::ONE).map(linear_from_srgb));
            (material.unlit, material.metallic) = (false, 0.0);
        } else if shader.contains("Unlit") {
            material.unlit = true;
        }
    }
    Ok(vrm)
}

fn assign(vrm: &mut Vrm, name: &str, node: Option<usize>) {
    match (name, Bone::from_name(name)) {
        ("leftEye", _) => vrm.eyes[0] = node,
        ("rightEye", _) => vrm.eyes[1] = node,
        (_, Some(bone)) => vrm.bones[bone] = node,
        (_, None) => {}
    }
}

fn read_licence(meta: &Value, model: &mut Model) {
    for (key, value) in meta.as_object().into_iter().flatten().filter(|(key, _)| !THUMBNAILS.contains(&key.as_str())) {
        let words = match value {
            Value::String(text) => text.clone(),
            Value::Bool(allowed) => if *allowed { "yes" } else { "no" }.into(),
            _ => items(value).filter_map(Value::as_str).collect::<Vec<_>>().join(", "),
        };
        if !words.is_empty() {
            model.licence.push((key.clone(), words));
        }
    }
}

fn node(index: &Value, places: &Places) -> Result<Option<usize>> {
    index.as_u64().map_or(Ok(None), |index| places.get(index as usize))
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn vector(numbers: [&Value; 3]) -> Option<Vec3> {
    let [x, y, z] = numbers.map(Value::as_f64);
    Some(Vec3::new(x? as f32, y? as f32, z? as f32)).filter(|vector| vector.is_finite())
}

fn seen_by(flag: &Value) -> SeenBy {
    match flag.as_str().unwrap_or_default().to_ascii_lowercase().as_str() {
        "both" => SeenBy::Everyone,
        "thirdpersononly" => SeenBy::Others,
        "firstpersononly" => SeenBy::Wearer,
        _ => SeenBy::Auto,
    }
}

fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}
