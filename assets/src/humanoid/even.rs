//! Takes uneven scale out of a skeleton and puts it into the surface, which then looks as it did.
//!
//! Under a scale that differs by axis, a limb would change its length and miss its direction as it turned.

use glam::{Affine3A, Mat3A, Vec3};

use super::tree::BoneMap;
use crate::{Bone, ColliderShape, Keys, Mesh, Model, Result, limits};

/// The largest scale over the smallest that is put down to rounding.
const EVEN_ENOUGH: f32 = 1.005;
/// The most [`bytes_besides_vertices`] in the copies of shared meshes, so that a small file cannot multiply itself.
const COPIED_BYTES: usize = 64 << 20;

/// Evens the scale of every node that carries a bone. Joints keep their places and their rotations.
pub fn even_out(model: &mut Model, map: &BoneMap) -> Result<()> {
    let mut factors = vec![Vec3::ONE; model.nodes.len()];
    for &bone in map.0.iter().flatten() {
        for node in model.lineage(bone).skip(1) {
            let size = model.nodes[node].local.scale.abs();
            if size.max_element() > EVEN_ENOUGH * size.min_element() && size.element_product().is_normal() {
                factors[node] = size.element_product().cbrt() / size;
            }
        }
    }
    if factors.iter().all(|&factor| factor == Vec3::ONE) {
        return Ok(());
    }
    // For each node, what takes a point of its former space to the same place in its new one.
    let mut new_from_old: Vec<Mat3A> = Vec::with_capacity(factors.len());
    for (node, &factor) in model.nodes.iter_mut().zip(&factors) {
        let (above, old) = (node.parent.map_or(Mat3A::IDENTITY, |parent| new_from_old[parent]), node.local.to_affine());
        node.local.translation = above * node.local.translation;
        node.local.scale *= factor;
        let own = node.local.to_affine().matrix3.inverse() * above * old.matrix3;
        let is_changed = above != Mat3A::IDENTITY || factor != Vec3::ONE;
        new_from_old.push(if is_changed && own.is_finite() { own } else { Mat3A::IDENTITY });
    }
    for skin in &mut model.skins {
        for (&joint, joint_from_bind) in skin.joints.iter().zip(&mut skin.joint_from_bind) {
            *joint_from_bind = Affine3A::from_mat3(new_from_old[joint].into()) * *joint_from_bind;
        }
    }
    for channel in model.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
        let above = model.nodes[channel.node].parent.map_or(Mat3A::IDENTITY, |parent| new_from_old[parent]);
        match &mut channel.keys {
            Keys::Translation(keys) => keys.iter_mut().for_each(|key| *key = above * *key),
            Keys::Scale(keys) => keys.iter_mut().for_each(|key| *key *= factors[channel.node]),
            Keys::Rotation(_) => {}
        }
    }
    for collider in &mut model.colliders {
        let stretch = new_from_old[collider.node];
        match &mut collider.shape {
            ColliderShape::Capsule { ends, .. } => *ends = ends.map(|end| stretch * end),
            ColliderShape::Plane { point, normal } => {
                (*point, *normal) = (stretch * *point, (stretch.inverse().transpose() * *normal).normalize_or(*normal));
            }
        }
    }
    if let Some((vrm, head)) = model.vrm.as_mut().zip(map[Bone::Head]) {
        vrm.viewpoint = vrm.viewpoint.map(|at| new_from_old[head] * at);
    }
    stretch_rigid_meshes(model, &new_from_old)
}

fn stretch_rigid_meshes(model: &mut Model, new_from_old: &[Mat3A]) -> Result<()> {
    let (mut uses, mut copied_bytes) = (vec![0; model.meshes.len()], 0);
    model.nodes.iter().filter_map(|node| node.mesh).for_each(|mesh| uses[mesh] += 1);
    for (node, &stretch) in model.nodes.iter_mut().zip(new_from_old) {
        let Some(mesh) = node.mesh.as_mut().filter(|_| node.skin.is_none() && stretch != Mat3A::IDENTITY) else {
            continue;
        };
        if uses[*mesh] > 1 {
            uses[*mesh] -= 1;
            copied_bytes += bytes_besides_vertices(&model.meshes[*mesh]);
            limits::at_most(copied_bytes, COPIED_BYTES, "bytes of shared meshes to copy for its uneven scale")?;
            model.meshes.push(model.meshes[*mesh].clone());
            *mesh = model.meshes.len() - 1;
        }
        stretch_mesh(&mut model.meshes[*mesh], stretch);
    }
    Ok(())
}

/// The limits on triangles and on morph targets already count a shared mesh's vertices at each node.
fn bytes_besides_vertices(mesh: &Mesh) -> usize {
    let morphs = mesh.morphs.iter().map(|morph| size_of_val(morph) + morph.name.len());
    let parts = mesh.primitives.iter().map(|part| size_of_val(part) + size_of_val(&part.morphs[..]));
    mesh.name.len() + morphs.chain(parts).sum::<usize>()
}

fn stretch_mesh(mesh: &mut Mesh, stretch: Mat3A) {
    let of_normals = stretch.inverse().transpose();
    for primitive in &mut mesh.primitives {
        for offsets in &mut primitive.morphs {
            offsets.positions.iter_mut().for_each(|offset| *offset = stretch * *offset);
            for (&vertex, offset) in offsets.vertices.iter().zip(&mut offsets.normals) {
                // It is added to a normal that is about to be made a unit long again.
                let length = primitive.normals.get(vertex as usize).map_or(0.0, |&it| (of_normals * it).length());
                *offset = Some(of_normals * *offset / length).filter(|it| it.is_finite()).unwrap_or(*offset);
            }
        }
        primitive.positions.iter_mut().for_each(|position| *position = stretch * *position);
        primitive.normals.iter_mut().for_each(|normal| *normal = (of_normals * *normal).normalize_or(*normal));
    }
}
