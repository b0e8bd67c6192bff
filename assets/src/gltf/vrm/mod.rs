//! The VRM 0.x, VRM 1.0 and VRMA extensions: bones, viewpoint, first-person meshes and licence.

mod constraint;
mod face;
mod spring;

use std::collections::HashMap;

use serde_json::Value;

use super::accessor::Data;
use super::scene::Places;
use super::schema::Document;
use super::values::{entries, index, items, unity_vector, vector};
use crate::{Bone, Model, Result, SeenBy, Vrm};

/// Fields of `meta` that are indices, not words.
const THUMBNAILS: [&str; 2] = ["texture", "thumbnailImage"];

pub fn read(document: &Document, places: &Places, data: &Data, model: &mut Model) -> Result<()> {
    for name in ["VRMC_vrm", "VRM", "VRMC_vrm_animation"] {
        let extension = &document.extensions[name];
        if extension.is_object() {
            let vrm = match name {
                "VRM" => read_version_0(extension, places, model),
                "VRMC_vrm" => read_version_1("VRM 1.0", extension, places, model),
                _ => read_version_1("VRMA 1.0", extension, places, model),
            };
            let mut vrm = vrm.map_err(|error| error.at(format!("extensions.{name}")))?;
            match name {
                "VRM" => {
                    face::read_version_0(extension, data, model, &mut vrm)?;
                    spring::read_version_0(&extension["secondaryAnimation"], places, data, model)?;
                }
                "VRMC_vrm" => face::read_version_1(extension, places, model, &mut vrm),
                _ => face::read_animation(extension, places, model, &mut vrm),
            }
            model.vrm = Some(vrm);
            read_licence(&extension["meta"], model);
            break;
        }
    }
    // These two stand alone: any glTF may have them.
    if model.springs.is_empty() {
        spring::read_version_1(&document.extensions["VRMC_springBone"], places, data, model)?;
    }
    constraint::read(document, places, model);
    Ok(())
}

fn read_version_1(format: &'static str, extension: &Value, places: &Places, model: &mut Model) -> Result<Vrm> {
    let mut vrm = Vrm { format, ..Vrm::default() };
    for (name, bone) in entries(&extension["humanoid"]["humanBones"]) {
        assign(&mut vrm, name, node(&bone["node"], places).map_err(|error| error.at(name))?);
    }
    vrm.viewpoint = vector(&extension["lookAt"]["offsetFromHeadBone"]);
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
    let anchor = optional_node(&first_person["firstPersonBone"], places);
    if anchor.is_none() || anchor == vrm.bones[Bone::Head] {
        vrm.viewpoint = unity_vector(&first_person["firstPersonBoneOffset"]);
    }
    let by_mesh: HashMap<usize, SeenBy> = items(&first_person["meshAnnotations"])
        .filter_map(|note| Some((note["mesh"].as_u64()? as usize, seen_by(&note["firstPersonFlag"]))))
        .collect();
    for node in &mut model.nodes {
        node.seen_by = node.mesh.and_then(|mesh| by_mesh.get(&mesh).copied()).unwrap_or_default();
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
    for (key, value) in entries(meta).filter(|(key, _)| !THUMBNAILS.contains(&key.as_str())) {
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

fn node(number: &Value, places: &Places) -> Result<Option<usize>> {
    index(number).map_or(Ok(None), |number| places.get(number))
}

/// A node that the model can do without, so that a wrong number is no cause to refuse the file.
fn optional_node(number: &Value, places: &Places) -> Option<usize> {
    node(number, places).ok().flatten()
}

fn seen_by(flag: &Value) -> SeenBy {
    match flag.as_str().unwrap_or_default().to_ascii_lowercase().as_str() {
        "both" => SeenBy::Everyone,
        "thirdpersononly" => SeenBy::Others,
        "firstpersononly" => SeenBy::Wearer,
        _ => SeenBy::Auto,
    }
}
