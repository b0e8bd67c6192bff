//! The plume on the back of the doll's head, which swings.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec3, vec3};

use super::paint::Paint;
use crate::{Bone, Collider, ColliderShape, Model, Node, Primitive, Proportions, Skin, Spring, SpringJoint, Transform};

/// From inside the skull to the tip: each point's height, its depth behind the spine, and the radius there.
const SPINE_M: [[f32; 3]; 7] = [
    [1.728, 0.052, 0.015],
    [1.762, 0.092, 0.012],
    [1.762, 0.138, 0.020],
    [1.718, 0.170, 0.025],
    [1.650, 0.180, 0.022],
    [1.580, 0.176, 0.015],
    [1.505, 0.172, 0.001],
];
const SIDES: usize = 10;
/// The rings of one segment: how far along it each is, and its distance from the edge of the segment's plate.
const RINGS: [(f32, f32); 4] = [(0.0, 0.005), (0.15, -0.004), (0.5, -0.012), (0.85, -0.004)];

/// Adds the plume's nodes, its spring and its colliders. Gives a skin whose first joint is the head.
pub fn add_joints(model: &mut Model, proportions: &Proportions) -> Skin {
    let mut joints = vec![Bone::Head as usize];
    let mut places_m = vec![proportions.rest_position_m(Bone::Head)];
    for (number, &[y, z, _]) in SPINE_M.iter().enumerate().skip(1) {
        let local = Transform { translation: vec3(0.0, y, z) - places_m[number - 1], ..Transform::IDENTITY };
        model.nodes.push(Node {
            name: format!("plume{number}"),
            parent: joints.last().copied(),
            local,
            ..Node::default()
        });
        joints.push(model.nodes.len() - 1);
        places_m.push(vec3(0.0, y, z));
    }
    let joint = |(number, pair): (usize, &[usize])| SpringJoint {
        node: pair[0],
        tail: Some(pair[1]),
        // A firm root holds the arch up, and the loose end hangs.
        stiffness: [3.0, 1.2, 0.6, 0.45, 0.35][number],
        drag: 0.25,
        gravity: Vec3::NEG_Y * 0.3,
        radius: SPINE_M[number + 2][2],
        _more: (),
    };
    let capsule = |bone: Bone, ends_m: [Vec3; 2], radius: f32| {
        let ends = ends_m.map(|end_m| end_m - proportions.rest_position_m(bone));
        Collider { node: bone as usize, shape: ColliderShape::Capsule { ends, radius, keeps_inside: false } }
    };
    model.colliders = vec![
        capsule(Bone::Head, [vec3(0.0, 1.672, 0.01), vec3(0.0, 1.61, -0.02)], 0.085),
        capsule(Bone::UpperChest, [vec3(-0.11, 1.38, 0.01), vec3(0.11, 1.38, 0.01)], 0.10),
    ];
    let swinging = joints[1..].windows(2).enumerate().map(joint).collect();
    model.springs = vec![Spring { name: "plume".into(), joints: swinging, colliders: vec![0, 1], ..Spring::default() }];
    let joint_from_bind = places_m.into_iter().map(|place_m| Affine3A::from_translation(-place_m)).collect();
    Skin { joints, joint_from_bind, _more: () }
}

/// Adds its triangles, for the skin of [`add_joints`].
pub fn add_surface(primitive: &mut Primitive) {
    let last = SPINE_M.len() - 1;
    let rings = (0..last).flat_map(|segment| RINGS.map(|ring| (segment, ring))).chain([(last - 1, (1.0, 0.02))]);
    for (ring, (segment, (along, edge_m))) in rings.enumerate() {
        let [y, z, radius_m] = curve(segment, along).to_array();
        let heading = curve(segment, along + 0.01) - curve(segment, along - 0.01);
        let across = vec3(0.0, heading.x, heading.y).cross(Vec3::X).normalize();
        // The first segment is a copper cuff, and the last ends in light.
        let paint = match segment {
            0 => Paint { edge_m: -0.002, trim: -0.8 },
            _ if segment == last - 1 && along > 0.3 => Paint { edge_m: 0.008 * along, trim: 0.95 },
            _ => Paint { edge_m, trim: 0.62 },
        };
        // Each joint shares the skin near its start with the joint before.
        let (other, share) =
            if along < 0.5 { (segment.saturating_sub(1), 0.5 - along) } else { (segment + 1, along - 0.5) };
        let first = primitive.positions.len() as u32;
        for side in 0..SIDES {
            let (sin, cos) = (TAU * side as f32 / SIDES as f32).sin_cos();
            let normal = Vec3::X * cos + across * sin;
            primitive.positions.push(vec3(0.0, y, z) + normal * radius_m);
            primitive.normals.push(normal);
            primitive.uvs.push(paint.uv());
            primitive.joints.push([segment as u16, other as u16, 0, 0]);
            primitive.weights.push([1.0 - share, share, 0.0, 0.0]);
            if ring > 0 {
                let [a, b] = [side, (side + 1) % SIDES].map(|side| first + side as u32);
                primitive.indices.extend([a - SIDES as u32, b - SIDES as u32, b, a - SIDES as u32, b, a]);
            }
        }
    }
}

/// A Catmull-Rom spline through [`SPINE_M`].
fn curve(segment: usize, t: f32) -> Vec3 {
    let [a, b, c, d] = [0, 1, 2, 3].map(|step| Vec3::from(SPINE_M[(segment + step).clamp(1, SPINE_M.len()) - 1]));
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}
