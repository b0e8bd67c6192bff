//! Polygons as indexed triangles, with their skins and blend shapes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::material::{base_texture, picture_from_uv};
use super::nodes::Places;
use super::{Budget, matrix, number, place, vector};
use crate::model::linear_from_srgb;
use crate::{Error, Mesh, Model, Morph, MorphOffsets, Primitive, Result, Skin, limits};

/// About what a triangle's corner takes while it is read.
const CORNER_BYTES: usize = 48;

/// Gives each node its mesh and skin. Instances share a mesh unless their materials differ.
pub fn read_all(scene: &ufbx::Scene, places: &Places, budget: &Budget, model: &mut Model) -> Result<()> {
    let (mut known, mut triangles, mut hidden) = (HashMap::new(), 0, 0);
    let mut is_coarse = vec![false; model.nodes.len()];
    for group in scene.lod_groups.iter().flat_map(|group| &group.element.instances) {
        group.children.iter().skip(1).filter_map(|child| places.of(child)).for_each(|node| is_coarse[node] = true);
    }
    for (index, node) in model.nodes.iter().enumerate() {
        is_coarse[index] |= node.parent.is_some_and(|parent| is_coarse[parent]);
    }
    for node in &scene.nodes {
        let (Some(source), Some(index)) = (node.mesh.as_deref(), places.of(node)) else { continue };
        // ufbx moves a shared mesh that has a pivot onto a node of its own making, which is never hidden.
        let is_visible = node.parent.as_deref().filter(|_| node.is_geometry_transform_helper).unwrap_or(node).visible;
        hidden += usize::from(!is_visible && !is_coarse[index]);
        if !is_visible || is_coarse[index] || source.num_triangles == 0 {
            continue;
        }
        triangles += source.num_triangles;
        limits::at_most(triangles, limits::TRIANGLES, "triangles")?;
        budget.spend(channels(source).count(), 16)?;
        let materials: Vec<u32> = node.materials.iter().map(|material| material.element.typed_id).collect();
        (model.nodes[index].mesh, model.nodes[index].skin) = match known.entry((source.element.typed_id, materials)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                let read = read(node, source, scene.metadata.exporter, places, budget);
                let (mesh, skin) = read.map_err(|error| error.at(place("mesh", &node.element)))?;
                let indices = (Some(model.meshes.len()), skin.as_ref().map(|_| model.skins.len()));
                model.meshes.push(mesh);
                model.skins.extend(skin);
                *unknown.insert(indices)
            }
        };
    }
    model.warnings.extend((hidden > 0).then(|| format!("its hidden meshes ({hidden}) are left out")));
    Ok(())
}

/// A mesh's blend shapes, in the order of [`Mesh::morphs`].
pub fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

fn read(
    node: &ufbx::Node,
    source: &ufbx::Mesh,
    exporter: ufbx::Exporter,
    places: &Places,
    budget: &Budget,
) -> Result<(Mesh, Option<Skin>)> {
    budget.spend(3 * source.num_triangles + source.num_vertices, CORNER_BYTES)?;
    let mut mesh = Mesh { name: node.element.name.to_string(), ..Mesh::default() };
    // Where each of the file's vertices went: a primitive, and a vertex of it.
    let mut copies: Vec<Vec<(usize, u32)>> = vec![Vec::new(); source.num_vertices];
    let deformer = source.skin_deformers.first().filter(|deformer| !deformer.clusters.is_empty());
    let mut skin = deformer.map(|deformer| read_skin(deformer, places)).transpose()?;
    let mut has_loose_vertex = false;
    for part in source.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let material = node.materials.get(part.index as usize).map(|material| &**material);
        let (mut primitive, origins) = read_part(source, part, material, exporter)?;
        for (vertex, &origin) in origins.iter().enumerate() {
            copies[origin].push((mesh.primitives.len(), vertex as u32));
            if let Some(deformer) = deformer {
                let pulls = pulls(deformer, origin);
                has_loose_vertex |= pulls.is_none();
                let (joints, weights) =
                    pulls.unwrap_or(([deformer.clusters.len() as u16, 0, 0, 0], [1.0, 0.0, 0.0, 0.0]));
                primitive.joints.push(joints);
                primitive.weights.push(weights);
            }
        }
        mesh.primitives.push(primitive);
    }
    // A vertex that no joint pulls stays with the mesh's own node.
    if let Some(skin) = skin.as_mut().filter(|_| has_loose_vertex) {
        skin.joints.push(places.of(node).unwrap_or(0));
        skin.joint_from_bind.push(Affine3A::IDENTITY);
    }
    for channel in channels(source) {
        add_morph(channel, &copies, budget, &mut mesh).map_err(|error| error.at(place("shape", &channel.element)))?;
    }
    for normal in mesh.primitives.iter_mut().flat_map(|primitive| &mut primitive.normals) {
        *normal = normal.normalize_or(Vec3::Y);
    }
    Ok((mesh, skin))
}

/// One material's triangles, and the file's number for each of their vertices.
fn read_part(
    source: &ufbx::Mesh,
    part: &ufbx::MeshPart,
    material: Option<&ufbx::Material>,
    exporter: ufbx::Exporter,
) -> Result<(Primitive, Vec<usize>)> {
    let texture = material.and_then(base_texture);
    let named_uvs = texture.and_then(|texture| source.uv_sets.iter().find(|set| *set.name == *texture.uv_set));
    let uvs = Some(named_uvs.map_or(&source.vertex_uv, |set| &set.vertex_uv)).filter(|uvs| uvs.exists);
    let uv_transform = texture.map_or(Ok(Affine3A::IDENTITY), |texture| picture_from_uv(texture, exporter))?;
    // Beside a texture, vertex colours are usually masks for a game's own shader.
    let colors = Some(&source.vertex_color).filter(|colors| colors.exists && texture.is_none());

    let material = material.map(|material| material.element.typed_id as usize);
    let mut primitive = Primitive { material, ..Primitive::default() };
    let (mut origins, mut known, mut corners) = (Vec::new(), HashMap::new(), Vec::new());
    for &face in &part.face_indices {
        let count = ufbx::triangulate_face_vec(&mut corners, source, source.faces[face as usize]);
        for corner in corners[..3 * count as usize].iter().map(|&corner| corner as usize) {
            let origin = source.vertex_indices[corner] as usize;
            let normal = vector(source.vertex_normal[corner]).unwrap_or(Vec3::Y);
            let uv = uvs.map_or(Vec2::ZERO, |uvs| {
                let uv = uv_transform.transform_point3(Vec3::new(uvs[corner].x as f32, uvs[corner].y as f32, 0.0));
                // FBX counts from the bottom of a picture.
                if uv.is_finite() { Vec2::new(uv.x, 1.0 - uv.y) } else { Vec2::ZERO }
            });
            let color = colors.map_or(Vec4::ONE, |colors| linear_color(colors[corner]));
            let bits = |numbers: Vec4| numbers.to_array().map(f32::to_bits);
            let key = (origin, bits(normal.extend(0.0)), uv.to_array().map(f32::to_bits), bits(color));
            let vertex = *known.entry(key).or_insert(origins.len());
            if vertex == origins.len() {
                origins.push(origin);
                primitive.positions.push(vector(source.vertices[origin])?);
                primitive.normals.push(normal.normalize_or(Vec3::Y));
                primitive.uvs.extend(uvs.map(|_| uv));
                primitive.colors.extend(colors.map(|_| color));
            }
            primitive.indices.push(vertex as u32);
        }
    }
    Ok((primitive, origins))
}

/// Vertex colours are sRGB, and their alpha is as often a mask as it is opacity.
fn linear_color(color: ufbx::Vec4) -> Vec4 {
    Vec3::from([color.x, color.y, color.z].map(|value| linear_from_srgb(number(value).unwrap_or(1.0).clamp(0.0, 1.0))))
        .extend(1.0)
}

fn read_skin(deformer: &ufbx::SkinDeformer, places: &Places) -> Result<Skin> {
    limits::at_most(deformer.clusters.len(), limits::JOINTS, "joints")?;
    let mut skin = Skin::default();
    for cluster in &deformer.clusters {
        let joint = cluster.bone_node.as_deref().and_then(|node| places.of(node));
        skin.joints.push(joint.ok_or_else(|| Error::new("its skin names a joint that is not in the scene"))?);
        skin.joint_from_bind.push(matrix(&cluster.geometry_to_bone)?);
    }
    Ok(skin)
}

/// A vertex's four strongest joints, which ufbx lists first, with weights that sum to one.
fn pulls(deformer: &ufbx::SkinDeformer, vertex: usize) -> Option<([u16; 4], [f32; 4])> {
    let vertex = deformer.vertices.get(vertex)?;
    let pulls = deformer.weights.iter().skip(vertex.weight_begin as usize).take(vertex.num_weights.min(4) as usize);
    let (mut joints, mut weights) = ([0; 4], Vec4::ZERO);
    for (slot, pull) in pulls.enumerate() {
        (joints[slot], weights[slot]) = (pull.cluster_index as u16, number(pull.weight).unwrap_or(0.0).max(0.0));
    }
    (weights.element_sum() > 1e-6).then(|| (joints, (weights / weights.element_sum()).to_array()))
}

/// Of a shape with steps on the way, only the last is kept.
fn add_morph(
    channel: &ufbx::BlendChannel,
    copies: &[Vec<(usize, u32)>],
    budget: &Budget,
    mesh: &mut Mesh,
) -> Result<()> {
    budget.spend(mesh.primitives.len(), size_of::<MorphOffsets>())?;
    let mut moves = vec![Vec::new(); mesh.primitives.len()];
    if let Some(last) = channel.keyframes.last() {
        // A shape is whole at a weight of its own, and Blender may weigh each of its vertices too.
        let (shape, whole_at) = (&last.shape, if last.target_weight > 0.01 { last.target_weight } else { 1.0 });
        budget.spend(shape.offset_vertices.len(), 1)?;
        for (at, (&origin, &offset)) in shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate() {
            let share = number(shape.offset_weights.get(at).copied().unwrap_or(1.0) / whole_at)?.clamp(-100.0, 100.0);
            let normal = shape.normal_offsets.get(at).map_or(Ok(Vec3::ZERO), |&normal| vector(normal))? * share;
            let offset = vector(offset)? * share;
            for &(primitive, vertex) in copies.get(origin as usize).into_iter().flatten() {
                if offset != Vec3::ZERO {
                    budget.spend(1, 28)?;
                    moves[primitive].push((vertex, offset, normal));
                }
            }
        }
    }
    let rest_weight = number(channel.weight)?.clamp(-100.0, 100.0);
    for (primitive, mut moves) in mesh.primitives.iter_mut().zip(moves) {
        moves.sort_by_key(|&(vertex, ..)| vertex);
        moves.dedup_by_key(|&mut (vertex, ..)| vertex);
        let mut offsets = MorphOffsets::default();
        (offsets.vertices, offsets.positions, offsets.normals) = moves.into_iter().collect();
        if offsets.normals.iter().all(|&normal| normal == Vec3::ZERO) {
            offsets.normals = Vec::new();
        }
        offsets.add_to(rest_weight, &mut primitive.positions, &mut primitive.normals);
        primitive.morphs.push(offsets);
    }
    // Maya puts the deformer's name in front: `blendShape1.jawOpen`.
    let name = &*channel.element.name;
    let is_prefix = |prefix: &str| prefix.to_ascii_lowercase().contains("blendshape");
    let name = name.split_once('.').filter(|(prefix, _)| is_prefix(prefix)).map_or(name, |(_, own)| own);
    mesh.morphs.push(Morph { name: name.into(), rest_weight, ..Morph::default() });
    Ok(())
}
