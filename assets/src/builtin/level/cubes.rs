//! A great tilted ring of cubes round the crags, hollow enough to fly along inside.

use std::f32::consts::TAU;

use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3, vec2, vec3};

use super::architecture::{crag, deck};
use super::outline::{at, circle};
use super::palette::{CYAN, PALE, SLATE, Surface};
use super::terrain;
use crate::builtin::field::random;
use crate::builtin::shape::{Shape, Vertex};
use crate::{Mesh, Model, Node, Transform};

pub const COUNT: usize = 2_500;
const CENTRE: Vec3 = vec3(-20.0, 33.0, -92.0);
const RADIUS_M: f32 = 58.0;
/// No cube's centre is nearer than this to the ring's middle line.
const BORE_M: f32 = 4.0;

pub fn build(model: &mut Model) {
    let world_from_ring =
        Affine3A::from_rotation_translation(Quat::from_euler(EulerRot::ZXY, -0.3, -0.12, 0.0), CENTRE);
    let on_ring = |turn: f32, offset: Vec2| {
        let (sin, cos) = (turn * TAU).sin_cos();
        world_from_ring.transform_point3(vec3(sin, 0.0, cos) * (RADIUS_M + offset.x) + Vec3::Y * offset.y)
    };
    let (group, mesh) = (model.nodes.len(), model.meshes.len());
    model.nodes.push(Node { name: "cubes".into(), ..Node::default() });
    model.meshes.push(Mesh { name: "cube".into(), primitives: vec![cube().into_primitive(Surface::Cube as usize)] });
    let candidates = (0..).map(|seed: u32| {
        let roll = |index: u32| random(seed * 8 + index);
        // Five strands wind round the bore, and fray outward into smaller cubes.
        let (turn, stray) = ((seed as f32 * 0.618_034).fract(), roll(0).powi(3));
        let angle = TAU * (turn * 4.0 + (seed % 5) as f32 / 5.0 + (roll(1) - 0.5) * (0.07 + stray * 0.3));
        let translation =
            on_ring(turn, Vec2::from_angle(angle) * (BORE_M + roll(2) * 1.6 + stray * 7.0) * vec2(1.25, 1.0));
        let rotation = Quat::from_euler(EulerRot::YXZ, roll(3) * TAU, roll(4) * TAU, roll(5) * TAU);
        Transform { translation, rotation, scale: Vec3::splat((0.45 + roll(6).powi(3) * 1.15) * (1.0 - stray * 0.4)) }
    });
    let clear = candidates.filter(|cube| terrain::field(cube.translation) > 2.0).take(COUNT);
    let node = |local| Node { name: "cube".into(), parent: Some(group), local, mesh: Some(mesh), ..Node::default() };
    model.nodes.extend(clear.map(node));

    // A perch inside the bore, looking along it.
    let mut perch = deck(&circle(1.6, 6), &[(0.25, PALE)], SLATE);
    perch.add(&crag(&circle(1.6, 6), 1.4), Affine3A::IDENTITY);
    perch.light_loop(&circle(1.1, 6), 0.0, 0.04, CYAN);
    let (here, ahead) = (on_ring(0.2, Vec2::ZERO), on_ring(0.16, Vec2::ZERO));
    perch.mark("place_cubes", at(Vec3::ZERO, (ahead.x - here.x).atan2(here.z - ahead.z).to_degrees()));
    perch.finish(model, "perch", here - Vec3::Y * 1.5);
}

/// A unit cube with one lit face.
fn cube() -> Shape {
    let mut shape = Shape::default();
    for (face, normal) in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z].into_iter().enumerate() {
        let right = vec3(normal.y, normal.z, normal.x);
        shape.polygon([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| {
            let position = normal * 0.5 + right * (corner.x - 0.5) + normal.cross(right) * (corner.y - 0.5);
            Vertex {
                uv: vec2((corner.x + f32::from(face == 0)) / 2.0, corner.y),
                ..Vertex::new(position, normal, Vec3::ONE)
            }
        }));
    }
    shape
}
