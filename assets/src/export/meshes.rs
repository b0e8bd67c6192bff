//! Writes a model's meshes into a glTF, to the letter of the specification even where their own file was lax.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::document::{Document, Element};
use crate::{Model, Primitive, Skin};

const VERTICES: Option<u32> = Some(34962);
const INDICES: Option<u32> = Some(34963);

/// A mesh of the file.
#[derive(Clone, Copy)]
pub struct Written {
    pub index: usize,
    pub is_skinned: bool,
}

/// Writes each mesh once for each skin that it is used with.
pub struct Writer<'a> {
    model: &'a Model,
    /// The file's number for each of the model's materials.
    materials: Vec<usize>,
    written: HashMap<(usize, Option<usize>), Option<Written>>,
}

impl<'a> Writer<'a> {
    pub fn new(model: &'a Model, materials: Vec<usize>) -> Writer<'a> {
        Writer { model, materials, written: HashMap::new() }
    }

    /// Gives nothing for a mesh with no triangles.
    pub fn write(&mut self, document: &mut Document, mesh: usize, skin: Option<usize>) -> Option<Written> {
        if let Some(&written) = self.written.get(&(mesh, skin)) {
            return written;
        }
        let source = &self.model.meshes[mesh];
        let drawn = || source.primitives.iter().filter(|primitive| !primitive.indices.is_empty());
        let is_weighted = drawn().any(|primitive| !primitive.weights.is_empty());
        let slots =
            skin.map(|skin| file_slots(&self.model.skins[skin])).filter(|slots| is_weighted && !slots.is_empty());
        let primitives: Vec<_> =
            drawn().map(|primitive| self.primitive(document, primitive, slots.as_deref())).collect();
        let written = (!primitives.is_empty()).then(|| Written {
            index: document.push("meshes", json!({"name": source.name, "primitives": primitives})),
            is_skinned: slots.is_some(),
        });
        self.written.insert((mesh, skin), written);
        written
    }

    fn primitive(&self, document: &mut Document, source: &Primitive, slots: Option<&[u16]>) -> Value {
        let vertices = source.positions.len();
        let positions = document.accessor(&source.positions, Element::VEC3, VERTICES);
        let min = source.positions.iter().copied().fold(Vec3::MAX, Vec3::min);
        let max = source.positions.iter().copied().fold(Vec3::MIN, Vec3::max);
        document.set_bounds(positions, &min.to_array(), &max.to_array());
        let normals: Vec<_> = source.normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
        let mut attributes =
            json!({"POSITION": positions, "NORMAL": document.accessor(&normals, Element::VEC3, VERTICES)});

        let material = source.material.map(|material| &self.model.materials[material]);
        if material.is_some_and(|material| material.base_color_image.or(material.emissive_image).is_some())
            || !source.uvs.is_empty()
        {
            let mut uvs = source.uvs.clone();
            uvs.resize(vertices, Vec2::ZERO);
            attributes["TEXCOORD_0"] = json!(document.accessor(&uvs, Element::VEC2, VERTICES));
        }
        if !source.colors.is_empty() {
            let colors: Vec<_> = source.colors.iter().map(|color| color.clamp(Vec4::ZERO, Vec4::ONE)).collect();
            attributes["COLOR_0"] = json!(document.accessor(&colors, Element::VEC4, VERTICES));
        }
        if let Some(slots) = slots {
            let pulls = source.joints.iter().zip(&source.weights).map(|(&joints, &weights)| (joints, weights));
            let pulls = pulls.chain(std::iter::repeat(([0; 4], [0.0; 4]))).take(vertices);
            let (joints, weights): (Vec<_>, Vec<_>) =
                pulls.map(|(joints, weights)| tidy(joints, weights, slots)).unzip();
            attributes["JOINTS_0"] = json!(document.accessor(&joints, Element::JOINTS, VERTICES));
            attributes["WEIGHTS_0"] = json!(document.accessor(&weights, Element::VEC4, VERTICES));
        }
        let indices = document.accessor(&source.indices, Element::INDEX, INDICES);
        let mut primitive = json!({"attributes": attributes, "indices": indices});
        if let Some(material) = source.material {
            primitive["material"] = json!(self.materials[material]);
        }
        primitive
    }
}

/// For each of a skin's joints, the first that is the same node. A glTF skin may list a node only once.
pub fn first_slots(skin: &Skin) -> Vec<usize> {
    let mut firsts = HashMap::new();
    skin.joints.iter().enumerate().map(|(slot, node)| *firsts.entry(node).or_insert(slot)).collect()
}

/// Each of a skin's joints' place in the list that is written.
fn file_slots(skin: &Skin) -> Vec<u16> {
    let (mut slots, mut count) = (Vec::new(), 0u16);
    for (slot, first) in first_slots(skin).into_iter().enumerate() {
        slots.push(if first == slot { count } else { slots[first] });
        count = count.saturating_add(u16::from(first == slot));
    }
    slots
}

/// One vertex's joints with none twice, none without weight, and weights that sum to one.
fn tidy(joints: [u16; 4], weights: [f32; 4], slots: &[u16]) -> ([u16; 4], [f32; 4]) {
    let (mut tidy_joints, mut tidy_weights, mut count) = ([0; 4], [0.0; 4], 0);
    for (joint, weight) in joints.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
        let Some(&joint) = slots.get(usize::from(joint)) else { continue };
        let at = tidy_joints[..count].iter().position(|&known| known == joint).unwrap_or(count);
        (tidy_joints[at], tidy_weights[at], count) = (joint, tidy_weights[at] + weight, count.max(at + 1));
    }
    let total: f32 = tidy_weights.iter().sum();
    (tidy_joints, if total > 0.0 { tidy_weights.map(|weight| weight / total) } else { [1.0, 0.0, 0.0, 0.0] })
}
