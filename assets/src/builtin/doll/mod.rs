//! The built-in avatar: a cage of edge loops shrunk onto a sculpted distance field, then painted and weighted.

mod anatomy;
mod cage;
mod face;
mod paint;
mod plume;
mod skeleton;
#[cfg(test)]
mod tests;
mod topology;
mod weights;

use glam::{Affine3A, Quat, Vec3};

use self::anatomy::{ARM_DROP_RAD, Anatomy};
use self::cage::{Cage, settle};
use self::paint::Paint;
use self::skeleton::{JOINT_COUNT, mirrored_joint};
use self::weights::Weights;
use super::field::{openness, sample};
use super::refine::refine;
use super::shape::srgb;
use crate::{Avatar, Bone, Material, Mesh, Model, Node, PerBone, Primitive, Proportions, Rig, Side, Skin};

/// An edge is split where the paint would stray further than this from its design.
const PAINT_TOLERANCE_M: f32 = 0.0011;
/// An edge is split where it would cut further than this into the form.
const FORM_TOLERANCE_M: f32 = 0.0024;
/// Shorter edges are never split.
const FINEST_EDGE_M: f32 = 0.008;

/// A figure of average [`Proportions`] whose nodes rest in the T-pose and have VRM 1.0's bone names. It has
/// a face, and a plume that swings.
pub fn doll() -> Avatar {
    let proportions = Proportions::default();
    let mut nodes = skeleton::nodes(&proportions);
    nodes.push(Node { name: "doll".into(), mesh: Some(0), skin: Some(0), ..Node::default() });
    let material = Material {
        name: "doll".into(),
        base_color_image: Some(0),
        emissive: srgb(0x4fe3ff) * 2.6,
        emissive_image: Some(1),
        metallic: 0.1,
        roughness: 0.38,
        ..Material::default()
    };
    let mut model = Model {
        nodes,
        meshes: vec![Mesh {
            name: "doll".into(),
            primitives: vec![surface(&Anatomy::new(&proportions))],
            ..Mesh::default()
        }],
        materials: vec![material],
        images: paint::ramps().into(),
        ..Model::default()
    };
    let head_skin = plume::add_joints(&mut model, &proportions);
    let mut face = face::mesh();
    plume::add_surface(&mut face.primitives[0]);
    model.meshes.push(face);
    model.nodes.push(Node { name: "face".into(), mesh: Some(1), skin: Some(1), ..Node::default() });

    let t_pose = model.rest_locals();
    let mut bind_pose = t_pose.clone();
    for side in Side::BOTH {
        bind_pose[Bone::LeftUpperArm.on(side) as usize].rotation = Quat::from_rotation_z(-side.sign() * ARM_DROP_RAD);
    }
    let joint_from_bind = model.model_from_nodes(&bind_pose)[..JOINT_COUNT].iter().map(Affine3A::inverse).collect();
    model.skins.push(Skin { joints: (0..JOINT_COUNT).collect(), joint_from_bind, _more: () });
    model.skins.push(head_skin);
    let nodes = PerBone::from_fn(|bone| Some(bone as usize));
    Avatar {
        name: "Doll".into(),
        model,
        rig: Rig { nodes, body_from_model: Affine3A::IDENTITY, t_pose, proportions, found_by: crate::FoundBy::Names },
    }
}

fn surface(anatomy: &Anatomy) -> Primitive {
    let mut skin = Primitive { material: Some(0), ..Primitive::default() };
    let (body, body_paint) = (|p| anatomy.body(p), |p| paint::body(anatomy, p));
    add_half(&mut skin, &topology::body(anatomy), &body, body_paint, |p| weights::body(anatomy, p));
    add_half(&mut skin, &topology::head(), &anatomy::head, paint::head, |_| Weights::rigid(Bone::Head as usize));

    let whole = |p: Vec3| if p.y > 1.45 { body(p).min(anatomy::head(p)) } else { body(p) };
    let shade = |(&p, &normal): (&Vec3, &Vec3)| {
        let reach_m = if p.x > 0.58 { 0.015 } else { 0.05 };
        Vec3::splat(0.3 + 0.7 * openness(&whole, p, normal, reach_m)).extend(1.0)
    };
    skin.colors = skin.positions.iter().zip(&skin.normals).map(shade).collect();
    add_reflection(&mut skin);
    skin
}

/// Adds a cage's triangles, with more of them wherever the form or the paint needs them.
fn add_half(
    skin: &mut Primitive,
    cage: &Cage,
    field: &impl Fn(Vec3) -> f32,
    paint: impl Fn(Vec3) -> Paint,
    weights: impl Fn(Vec3) -> Weights,
) {
    let mut points: Vec<(Vec3, Paint)> = cage.points.iter().map(|&p| (p, paint(p))).collect();
    let mut triangles = cage.triangles();
    for _ in 0..2 {
        refine(&mut points, &mut triangles, |&(a, at_a), &(b, at_b)| {
            if a.distance(b) < FINEST_EDGE_M {
                return None;
            }
            let middle = a.midpoint(b);
            let (drawn_m, designed_m) = (at_a.edge_m.midpoint(at_b.edge_m), paint(middle).edge_m);
            let near_edge = at_a.edge_m * at_b.edge_m < 0.0 || designed_m * drawn_m < 0.0 || designed_m.abs() < 0.003;
            let strays = near_edge && (designed_m - drawn_m).abs() > PAINT_TOLERANCE_M;
            (strays || field(middle).abs() > FORM_TOLERANCE_M).then(|| settle(field, middle)).map(|p| (p, paint(p)))
        });
    }
    // Cutting holes for the limbs leaves points that no triangle uses.
    let mut added = vec![None; points.len()];
    for index in triangles.into_flattened() {
        let (p, paint) = points[index as usize];
        skin.indices.push(*added[index as usize].get_or_insert_with(|| {
            let normal = sample(field, p, if p.x > 0.58 { 0.0008 } else { 0.003 }).1;
            let (joints, weights) = weights(p).strongest();
            skin.positions.push(p);
            skin.normals.push(if p.x == 0.0 { normal.with_x(0.0).normalize() } else { normal });
            skin.uvs.push(paint.uv());
            skin.joints.push(joints);
            skin.weights.push(weights);
            skin.positions.len() as u32 - 1
        }));
    }
}

/// Adds the left half, which shares the vertices on the plane of symmetry.
fn add_reflection(skin: &mut Primitive) {
    let reflect = |v: Vec3| v.with_x(-v.x);
    let twins: Vec<u32> = (0..skin.positions.len())
        .map(|index| {
            if skin.positions[index].x == 0.0 {
                return index as u32;
            }
            skin.positions.push(reflect(skin.positions[index]));
            skin.normals.push(reflect(skin.normals[index]));
            skin.uvs.push(skin.uvs[index]);
            skin.colors.push(skin.colors[index]);
            skin.joints.push(skin.joints[index].map(mirrored_joint));
            skin.weights.push(skin.weights[index]);
            skin.positions.len() as u32 - 1
        })
        .collect();
    let reflected: Vec<u32> = skin.indices.iter().rev().map(|&index| twins[index as usize]).collect();
    skin.indices.extend(reflected);
}
