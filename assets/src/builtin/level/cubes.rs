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
/// The mean radius of the tunnel inside the ring.
const BORE_M: f32 = 5.6;
/// Most of the cubes make the tunnel's ribs, and the rest drift round it.
const RIBS: usize = 72;
const CUBES_A_RIB: usize = 30;
const GATES: usize = 12;

pub fn build(model: &mut Model) {
    let tilt = Quat::from_euler(EulerRot::ZXY, -0.3, -0.12, 0.0);
    let world_from_ring = Affine3A::from_rotation_translation(tilt, CENTRE);
    let on_ring = |turn: f32, offset: Vec2| {
        let (sin, cos) = (turn * TAU).sin_cos();
        world_from_ring.transform_point3(vec3(sin, 0.0, cos) * (RADIUS_M + offset.x) + Vec3::Y * offset.y)
    };
    let (group, mesh) = (model.nodes.len(), model.meshes.len());
    model.nodes.push(Node { name: "cubes".into(), ..Node::default() });
    // Their shadows would only freckle the crags.
    model.nodes[group].extras.insert("shadow".into(), false.into());
    model.meshes.push(Mesh {
        name: "cube".into(),
        primitives: vec![cube().into_primitive(Surface::Cube as usize)],
        ..Mesh::default()
    });
    let ribs = (0..RIBS * CUBES_A_RIB).map(|index| {
        let turn = (index / CUBES_A_RIB) as f32 / RIBS as f32;
        let angle = TAU * ((index % CUBES_A_RIB) as f32 / CUBES_A_RIB as f32 + turn * 3.0);
        // The cubes swell along three strands that wind round the bore.
        let swell = (TAU * 3.0 * (index % CUBES_A_RIB) as f32 / CUBES_A_RIB as f32).cos() * 0.5 + 0.5;
        let radius_m = BORE_M + (turn * TAU * 4.0).sin() * 0.9;
        let rotation = tilt * Quat::from_rotation_y(turn * TAU) * Quat::from_rotation_x(-angle);
        let translation = on_ring(turn, Vec2::from_angle(angle) * radius_m);
        Transform { translation, rotation, scale: Vec3::splat(0.5 + 0.45 * swell) }
    });
    let strays = (0..).map(|seed: u32| {
        let roll = |index: u32| random(seed * 8 + index);
        let offset = Vec2::from_angle(roll(0) * TAU) * (BORE_M + 2.0 + roll(1).powi(2) * 8.0) * vec2(1.3, 1.0);
        let rotation = Quat::from_euler(EulerRot::YXZ, roll(2) * TAU, roll(3) * TAU, roll(4) * TAU);
        Transform { translation: on_ring(roll(5), offset), rotation, scale: Vec3::splat(0.3 + roll(6).powi(6) * 1.3) }
    });
    let clear = ribs.chain(strays).filter(|cube| terrain::field(cube.translation) > 2.0).take(COUNT);
    let node = |local| Node { name: "cube".into(), parent: Some(group), local, mesh: Some(mesh), ..Node::default() };
    model.nodes.extend(clear.map(node));

    // A lap of the bore from the perch, for a race.
    let turns = (1..GATES).map(|gate| 0.2 - gate as f32 / GATES as f32).chain([0.22]);
    for (turn, number) in turns.filter(|&turn| terrain::field(on_ring(turn, Vec2::ZERO)) > 2.0).zip(1..) {
        let (translation, rotation) = (on_ring(turn, Vec2::ZERO), tilt * Quat::from_rotation_y((turn + 0.25) * TAU));
        let local = Transform { translation, rotation, scale: Vec3::ONE };
        model.nodes.push(Node { name: format!("gate_{number:02}"), parent: Some(group), local, ..Node::default() });
    }

    // A perch inside the bore, looking along it.
    let mut perch = deck(&circle(1.6, 6), &[(0.25, PALE)], SLATE);
    perch.add(&crag(&circle(1.6, 6), 1.4), Affine3A::IDENTITY);
    perch.light_loop(&circle(1.1, 6), 0.0, 0.04, CYAN);
    let (here, ahead) = (on_ring(0.2, Vec2::ZERO), on_ring(0.16, Vec2::ZERO));
    perch.mark("place_cubes", at(Vec3::ZERO, (ahead.x - here.x).atan2(here.z - ahead.z).to_degrees()));
    perch.finish(model, "perch", here - Vec3::Y * 1.5);
}

/// A unit cube whose -Z face, which a rib turns inward, is lit.
fn cube() -> Shape {
    let mut shape = Shape::default();
    for normal in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z] {
        let right = vec3(normal.y, normal.z, normal.x);
        shape.polygon([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| {
            let position = normal * 0.5 + right * (corner.x - 0.5) + normal.cross(right) * (corner.y - 0.5);
            Vertex {
                uv: vec2((corner.x + f32::from(normal == Vec3::NEG_Z)) / 2.0, corner.y),
                ..Vertex::new(position, normal, Vec3::ONE)
            }
        }));
    }
    shape
}
