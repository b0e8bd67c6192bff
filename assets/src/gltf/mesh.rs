//! Meshes, tidied into indexed triangles with normals and four weights that sum to one.

use std::collections::HashMap;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::accessor::Data;
use super::morph::Targets;
use super::{draco, each, lookup, schema, uv};
use crate::{Error, Mesh, Primitive, Result, limits};

/// Roughly what one vertex takes with all its attributes.
const VERTEX_BYTES: usize = 72;

pub fn read_all(document: &schema::Document, data: &Data) -> Result<Vec<Mesh>> {
    // A node's morph weights override its mesh's. A mesh is read once, so the first node that has any decides.
    let overrides = document.nodes.iter().rev().filter_map(|node| node.mesh.zip(node.weights.as_deref()));
    let (overrides, mut indices) = (overrides.collect::<HashMap<_, _>>(), 0..);
    each("meshes", &document.meshes, |mesh| {
        let weights = indices.next().and_then(|index| overrides.get(&index).copied());
        read(mesh, weights.unwrap_or(&mesh.weights), document, data)
    })
}

fn read(mesh: &schema::Mesh, morph_weights: &[f32], document: &schema::Document, data: &Data) -> Result<Mesh> {
    let mut targets = Targets::new(mesh, morph_weights, data)?;
    let primitives =
        each("primitives", &mesh.primitives, |source| read_primitive(source, &mut targets, document, data))?;
    let mut primitives: Vec<Primitive> = primitives.into_iter().flatten().collect();
    // A mesh is skinned as a whole, so a part with no weights follows the first joint.
    if primitives.iter().any(|primitive| !primitive.joints.is_empty()) {
        for primitive in primitives.iter_mut().filter(|primitive| primitive.joints.is_empty()) {
            primitive.joints = vec![[0; 4]; primitive.positions.len()];
            primitive.weights = vec![[1.0, 0.0, 0.0, 0.0]; primitive.positions.len()];
        }
    }
    Ok(Mesh { name: mesh.name.clone().unwrap_or_default(), primitives, morphs: targets.morphs, _more: () })
}

/// Points, lines and empty primitives give `None`.
fn read_primitive(
    source: &schema::Primitive,
    targets: &mut Targets,
    document: &schema::Document,
    data: &Data,
) -> Result<Option<Primitive>> {
    let (Some(positions), mode @ 4..=6) = (source.attributes.get("POSITION"), source.mode.unwrap_or(4)) else {
        return Ok(None);
    };
    let corners = draco::unpack(source, data)?;
    let positions: Vec<Vec3> = data.floats(positions)?.into_iter().map(Vec3::from).collect();
    let vertices = Vertices { attributes: &source.attributes, count: positions.len(), data };
    let indices = match (corners, source.indices) {
        (Some(corners), _) => triangles(corners, 4, positions.len(), data),
        (None, Some(accessor)) => {
            triangles(data.integers::<1>(accessor)?.into_flattened(), mode, positions.len(), data)
        }
        (None, None) => triangles((0..positions.len() as u32).collect(), mode, positions.len(), data),
    }?;
    if indices.is_empty() {
        return Ok(None);
    }
    let material = source.material.map(|index| lookup("materials", &document.materials, index)).transpose()?;
    let (uv_set, uv_transform) = material.map_or((0, Affine2::IDENTITY), uv::mapping);
    let uv = |uv: [f32; 2]| Some(uv_transform.transform_point2(uv.into())).filter(|uv| uv.is_finite());
    let uvs = vertices.floats(&format!("TEXCOORD_{uv_set}"))?;
    let (joints, weights) = vertices.influences()?;
    let mut primitive = Primitive {
        positions,
        normals: vertices.floats("NORMAL")?.into_iter().map(Vec3::from).collect(),
        uvs: uvs.into_iter().map(|raw| uv(raw).unwrap_or(Vec2::ZERO)).collect(),
        colors: vertices.colors()?,
        joints,
        weights,
        indices,
        material: source.material,
        ..Primitive::default()
    };
    let (count, is_flat) = (primitive.positions.len(), primitive.normals.is_empty());
    let origins = if is_flat {
        data.spend(primitive.indices.len(), VERTEX_BYTES)?;
        unshare_vertices(&mut primitive)
    } else {
        drop_unused_vertices(&mut primitive)
    };
    targets.read(source, count, &origins, &mut primitive)?;
    // glTF asks for flat shading where there are no normals.
    if is_flat {
        let faces = primitive.positions.as_chunks().0.iter();
        primitive.normals = faces.flat_map(|&[a, b, c]| [(b - a).cross(c - a); 3]).collect();
    }
    // Scaled first, because the square of a tiny length has too few digits to divide by.
    primitive
        .normals
        .iter_mut()
        .for_each(|normal| *normal = (*normal / normal.abs().max_element()).normalize_or(Vec3::Y));
    Ok(Some(primitive))
}

fn triangles(mut corners: Vec<u32>, mode: u32, vertices: usize, data: &Data) -> Result<Vec<u32>> {
    if let Some(index) = corners.iter().find(|&&index| index as usize >= vertices) {
        return Err(Error::new(format!("index {index} is past its {vertices} vertices")));
    }
    if mode == 4 {
        corners.truncate(corners.len() / 3 * 3);
        return Ok(corners);
    }
    data.spend(corners.len(), 12)?;
    let strip = |at: usize| [corners[at], corners[at + 1 + at % 2], corners[at + 2 - at % 2]];
    let fan = |at: usize| [corners[at + 1], corners[at + 2], corners[0]];
    Ok((0..corners.len().saturating_sub(2)).flat_map(|at| if mode == 5 { strip(at) } else { fan(at) }).collect())
}

/// Attributes that must each have `count` elements. An absent one is empty.
struct Vertices<'a> {
    attributes: &'a schema::Attributes,
    count: usize,
    data: &'a Data<'a>,
}

/// The joints of each vertex, and their weights.
type Influences = (Vec<[u16; 4]>, Vec<[f32; 4]>);

impl Vertices<'_> {
    fn read<T>(&self, name: &str, read: impl Fn(usize) -> Result<Vec<T>>) -> Result<Vec<T>> {
        let Some(accessor) = self.attributes.get(name) else { return Ok(Vec::new()) };
        let values = read(accessor).map_err(|error| error.at(name))?;
        if values.len() != self.count {
            return Err(Error::new(format!("{} values for {} vertices", values.len(), self.count)).at(name));
        }
        Ok(values)
    }

    /// Exporters leave NaN in the normals and weights of degenerate faces; those read as zero.
    fn floats<const N: usize>(&self, name: &str) -> Result<Vec<[f32; N]>> {
        let mut values = self.read(name, |accessor| self.data.unchecked_floats(accessor))?;
        for number in values.as_flattened_mut() {
            *number = if number.abs() <= limits::MAGNITUDE { *number } else { 0.0 };
        }
        Ok(values)
    }

    fn colors(&self) -> Result<Vec<Vec4>> {
        Ok(match self.attributes.get("COLOR_0").map(|accessor| self.data.width(accessor)).transpose()? {
            Some(3) => self.floats("COLOR_0")?.into_iter().map(|rgb| Vec3::from(rgb).extend(1.0)).collect(),
            _ => self.floats("COLOR_0")?.into_iter().map(Vec4::from).collect(),
        })
    }

    /// Keeps the four strongest of any number of influences.
    fn influences(&self) -> Result<Influences> {
        let (mut joints, mut weights): Influences = Default::default();
        for set in 0.. {
            let more_joints = self.read(&format!("JOINTS_{set}"), |accessor| self.data.integers::<4>(accessor))?;
            let more_weights = self.floats::<4>(&format!("WEIGHTS_{set}"))?;
            if more_joints.is_empty() || more_weights.is_empty() {
                break;
            }
            joints.resize(self.count, [0; 4]);
            weights.resize(self.count, [0.0; 4]);
            for (vertex, (joints, weights)) in joints.iter_mut().zip(&mut weights).enumerate() {
                for (joint, weight) in more_joints[vertex].into_iter().zip(more_weights[vertex]) {
                    let weakest = (1..4).fold(0, |least, at| if weights[at] < weights[least] { at } else { least });
                    if weight > weights[weakest] {
                        (joints[weakest], weights[weakest]) = (joint.try_into().unwrap_or(u16::MAX), weight);
                    }
                }
            }
        }
        for weights in &mut weights {
            let sum: f32 = weights.iter().sum();
            *weights = if sum > 1e-12 { weights.map(|weight| weight / sum) } else { [1.0, 0.0, 0.0, 0.0] };
        }
        Ok((joints, weights))
    }
}

/// Gives each corner a vertex of its own, and returns the file's number for each.
fn unshare_vertices(primitive: &mut Primitive) -> Vec<u32> {
    let corners = std::mem::take(&mut primitive.indices);
    select_vertices(primitive, &corners);
    primitive.indices = (0..corners.len() as u32).collect();
    corners
}

/// VRM 0.x gives every primitive of a mesh all of that mesh's vertices. Returns the file's number for each that stays.
fn drop_unused_vertices(primitive: &mut Primitive) -> Vec<u32> {
    let mut places = vec![u32::MAX; primitive.positions.len()];
    primitive.indices.iter().for_each(|&index| places[index as usize] = 0);
    let used: Vec<u32> = (0..places.len() as u32).filter(|&vertex| places[vertex as usize] == 0).collect();
    if used.len() < places.len() {
        used.iter().zip(0..).for_each(|(&vertex, place)| places[vertex as usize] = place);
        primitive.indices.iter_mut().for_each(|index| *index = places[*index as usize]);
        select_vertices(primitive, &used);
    }
    used
}

fn select_vertices(primitive: &mut Primitive, vertices: &[u32]) {
    fn select<T: Copy>(values: &mut Vec<T>, vertices: &[u32]) {
        *values = vertices.iter().filter_map(|&vertex| values.get(vertex as usize).copied()).collect();
    }
    select(&mut primitive.positions, vertices);
    select(&mut primitive.normals, vertices);
    select(&mut primitive.uvs, vertices);
    select(&mut primitive.colors, vertices);
    select(&mut primitive.joints, vertices);
    select(&mut primitive.weights, vertices);
}
