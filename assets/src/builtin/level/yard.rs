//! Loose things to knock over, stack and throw: towers, crates, balls and a seesaw.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec2, Vec3, vec3};
use serde_json::json;

use super::architecture::{crag, deck};
use super::outline::{around, at, bearing, circle, rectangle};
use super::palette::{COPPER, CYAN, INK, MAGENTA, PALE, PAVING, SLATE, Surface};
use super::signs::notice;
use crate::builtin::shape::{Shape, Vertex, srgb};
use crate::{Mesh, Model, Node, Transform};

pub const CENTRE: Vec3 = vec3(-17.0, 0.0, 14.5);
pub const RADIUS_M: f32 = 7.0;
const CRATE_M: f32 = 0.5;
const BRICK_M: Vec3 = vec3(0.14, 0.14, 0.42);
const BALL_RADIUS_M: f32 = 0.16;
const PLANK_M: Vec3 = vec3(4.0, 0.08, 0.7);
const PIVOT_M: f32 = 0.32;
const BENCH_M: f32 = 0.8;

/// A mesh that several props share, with its custom properties.
struct Kind {
    name: &'static str,
    mesh: usize,
    extras: serde_json::Value,
}

pub fn build(model: &mut Model) {
    let mut site = deck(&circle(RADIUS_M, 20), &[(4.3, PAVING), (0.12, COPPER)], SLATE);
    site.add(&crag(&circle(RADIUS_M, 10), 10.0), Affine3A::IDENTITY);
    // A parapet keeps most of the balls in.
    let side = |radius_m: f32| (1..20_u8).map(move |corner| bearing(18.0 * f32::from(corner), radius_m));
    let parapet: Vec<Vec2> = side(RADIUS_M - 0.4).chain(side(RADIUS_M - 0.05).rev()).collect();
    site.block(&parapet, [0.0, 0.6], PALE);
    site.add(&notice("yard", "knock it down, then rewind"), around(222.0, 5.9));
    site.block(&rectangle([2.9, 3.7], [-3.4, -1.2]), [0.0, BENCH_M], SLATE);
    site.block(&rectangle([-4.35, -3.25], [-0.62, -0.38]), [0.0, PIVOT_M - 0.12], INK);
    site.mark("place_yard", at([0.0, 0.0, -3.0], 180.0));
    site.finish(model, "yard", CENTRE);

    let mut kind = |name, shape: Shape, extras| {
        let primitives = vec![shape.into_primitive(Surface::Prop as usize)];
        model.meshes.push(Mesh { name: String::from(name), primitives, ..Mesh::default() });
        Kind { name, mesh: model.meshes.len() - 1, extras }
    };
    let crate_ = kind("crate", panelled(Vec3::splat(CRATE_M), 0xf0b070), json!({"mass": 5}));
    let brick = kind("brick", panelled(BRICK_M, PALE), json!({"mass": 0.8}));
    let balls = [CYAN, MAGENTA].map(|color| kind("ball", ball(color), json!({"mass": 0.6, "bounce": 0.65})));
    let plank = kind("plank", panelled(PLANK_M, CYAN), json!({"mass": 30, "hinge": "z", "friction": 1}));

    let mut placed: Vec<(&Kind, Affine3A)> = Vec::new();
    let on_floor = |x: f32, layer: u8, z: f32| vec3(x, CRATE_M * (f32::from(layer) + 0.5), z);
    placed.extend((0..5).map(|layer| (&crate_, at(on_floor(2.6, layer, 3.0), 9.0 * f32::from(layer)))));
    for layer in 0..4 {
        let across = (0..4 - layer).map(|column| (f32::from(column) + f32::from(layer) / 2.0) * 0.56 - 1.3);
        placed.extend(across.map(|x| (&crate_, at(on_floor(x, layer, 3.8), 0.0))));
    }
    for (layer, side) in (0..6_u8).flat_map(|layer| [(layer, -1.0), (layer, 1.0)]) {
        let course = at([3.3, BENCH_M + BRICK_M.y * (f32::from(layer) + 0.5), -1.7], 90.0 * f32::from(layer % 2));
        placed.push((&brick, course * at([side * BRICK_M.x, 0.0, 0.0], 0.0)));
    }
    for (index, z) in [-2.5, -3.0].into_iter().enumerate() {
        placed.push((&balls[index], at([3.3, BENCH_M + BALL_RADIUS_M, z], 50.0 * index as f32)));
    }
    // One end of the seesaw rests on the floor, under a crate that a jump on the other end will throw.
    let half_m = PLANK_M / 2.0;
    let tilt_rad = (PIVOT_M / half_m.truncate().length()).asin() - (half_m.y / half_m.x).atan();
    let seesaw = at([-3.8, PIVOT_M, -0.5], 90.0) * Affine3A::from_quat(Quat::from_rotation_z(-tilt_rad));
    placed.extend([(&plank, seesaw), (&crate_, seesaw * at([1.6, half_m.y + CRATE_M / 2.0, 0.0], 0.0))]);
    // Some are in the studio too, where a new player will come across them.
    let studio = Affine3A::from_translation(-CENTRE) * around(138.0, 9.6);
    placed.extend((0..3).map(|layer| (&crate_, studio * at(on_floor(0.0, layer, 0.0), -12.0 * f32::from(layer)))));
    placed.push((&balls[0], studio * at([0.9, BALL_RADIUS_M, 0.3], 0.0)));
    add_props(model, &placed);
}

/// They start asleep, just where they would come to rest, so that a player who never visits pays nothing for them.
fn add_props(model: &mut Model, placed: &[(&Kind, Affine3A)]) {
    let (group, local) = (model.nodes.len(), Transform { translation: CENTRE, ..Transform::IDENTITY });
    model.nodes.push(Node { name: "props".into(), local, ..Node::default() });
    for (index, (kind, yard_from_prop)) in placed.iter().enumerate() {
        let number = placed[..=index].iter().filter(|(other, _)| other.name == kind.name).count();
        let (_, rotation, translation) = yard_from_prop.to_scale_rotation_translation();
        let mut extras = kind.extras.as_object().cloned().unwrap_or_default();
        extras.insert("asleep".into(), true.into());
        model.nodes.push(Node {
            name: format!("{}_{number}", kind.name),
            parent: Some(group),
            local: Transform { translation, rotation, scale: Vec3::ONE },
            mesh: Some(kind.mesh),
            extras,
            ..Node::default()
        });
    }
}

/// A box about the origin, with the whole of the props' texture on each face.
fn panelled(size_m: Vec3, color: u32) -> Shape {
    let mut shape = Shape::default();
    for out in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let right = vec3(out.y, out.z, out.x);
        shape.polygon([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|uv| {
            let position = (out * 0.5 + right * (uv.x - 0.5) + out.cross(right) * (uv.y - 0.5)) * size_m;
            Vertex { uv, ..Vertex::new(position, out, srgb(color)) }
        }));
    }
    shape
}

/// In stripes, so that it is seen to roll.
fn ball(color: u32) -> Shape {
    const ROWS: u8 = 6;
    const COLUMNS: u8 = 10;
    let mut shape = Shape::default();
    for (row, column) in (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| (row, column))) {
        let color = srgb(if column % 2 == 0 { color } else { PALE });
        let mut corners = vec![(row, column), (row + 1, column), (row + 1, column + 1), (row, column + 1)];
        corners.retain(|&(at_row, at_column)| at_column == column || (1..ROWS).contains(&at_row));
        shape.polygon(corners.into_iter().map(|(row, column)| {
            let (down_rad, round_rad) =
                (PI * f32::from(row) / f32::from(ROWS), 2.0 * PI * f32::from(column) / f32::from(COLUMNS));
            let normal = Vec3::Y.rotate_x(down_rad).rotate_y(round_rad);
            Vertex { uv: Vec2::splat(0.5), ..Vertex::new(normal * BALL_RADIUS_M, normal, color) }
        }));
    }
    shape
}
