//! Writes a model's meshes into a glTF, to the letter of the specification even where their own file was lax.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::document::{Document, Element};
use crate::{Material, Model, Morph, MorphOffsets, Primitive, Skin};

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
            drawn().map(|primitive| self.primitive(document, primitive, &source.morphs, slots.as_deref())).collect();
        let written = (!primitives.is_empty()).then(|| {
            let mut mesh = json!({"name": source.name, "primitives": primitives});
            if !source.morphs.is_empty() {
                mesh["weights"] = source.morphs.iter().map(|morph| morph.rest_weight).collect();
            }
            if source.morphs.iter().any(|morph| !morph.name.is_empty()) {
                mesh["extras"]["targetNames"] = source.morphs.iter().map(|morph| morph.name.as_str()).collect();
            }
            Written { index: document.push("meshes", mesh), is_skinned: slots.is_some() }
        });
        self.written.insert((mesh, skin), written);
        written
    }

    fn primitive(&self, document: &mut Document, source: &Primitive, morphs: &[Morph], slots: Option<&[u16]>) -> Value {
        let vertices = source.positions.len();
        let (mut points, mut normals) = (source.positions.clone(), source.normals.clone());
        // The file has the rest weights apart from the vertices.
        for (offsets, morph) in source.morphs.iter().zip(morphs) {
            offsets.add_to(-morph.rest_weight, &mut points, &mut normals);
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
        let positions = document.accessor(&points, Element::VEC3, VERTICES);
        set_bounds(document, positions, points.into_iter());
        let mut attributes =
            json!({"POSITION": positions, "NORMAL": document.accessor(&normals, Element::VEC3, VERTICES)});

        let material = source.material.map(|material| &self.model.materials[material]);
        let is_textured = |material: &Material| {
            let maps = [&material.maps.normal, &material.maps.occlusion, &material.maps.metallic_roughness];
            material.base_color_image.or(material.emissive_image).is_some() || maps.iter().any(|map| map.is_some())
        };
        if material.is_some_and(is_textured) || !source.uvs.is_empty() {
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
        if !morphs.is_empty() {
            let still = MorphOffsets::default();
            let has_normals = source.morphs.iter().any(|offsets| !offsets.normals.is_empty());
            let target = |morph: usize| {
                let offsets = source.morphs.get(morph).unwrap_or(&still);
                let mut target = json!({"POSITION": sparse(document, vertices, &offsets.vertices, &offsets.positions)});
                if has_normals {
                    target["NORMAL"] = json!(sparse(document, vertices, &offsets.vertices, &offsets.normals));
                }
                target
            };
            primitive["targets"] = (0..morphs.len()).map(target).collect();
        }
        primitive
    }
}

/// An accessor of `count` vectors, which are zero but at `vertices`.
fn sparse(document: &mut Document, count: usize, vertices: &[u32], offsets: &[Vec3]) -> usize {
    // Some importers cannot read an accessor that has no data at all.
    let (vertices, offsets) = if offsets.is_empty() { (&[0][..], &[Vec3::ZERO][..]) } else { (vertices, offsets) };
    let mut accessor = Element::VEC3.accessor(count);
    accessor["sparse"] = json!({
        "count": vertices.len(),
        "indices": {"bufferView": document.view(bytemuck::cast_slice(vertices), None), "componentType": 5125},
        "values": {"bufferView": document.view(bytemuck::cast_slice(offsets), None)},
    });
    let accessor = document.push("accessors", accessor);
    set_bounds(document, accessor, offsets.iter().copied().chain((vertices.len() < count).then_some(Vec3::ZERO)));
    accessor
}

fn set_bounds(document: &mut Document, accessor: usize, vectors: impl Iterator<Item = Vec3>) {
    let (min, max) = vectors.fold((Vec3::MAX, Vec3::MIN), |(min, max), vector| (min.min(vector), max.max(vector)));
    document.set_bounds(accessor, &min.to_array(), &max.to_array());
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
