//! Where the player starts.

use std::collections::HashSet;

use echoform_assets::{Model, Rigid};
use glam::{Quat, Vec3};

use crate::collision::{Collision, Shape};
use crate::level::{Layer, Level, markers, rigid_part};
use crate::movement::heading;

/// How many spots to try, nearest the middle first, before asking for less.
const MAX_TRIES: usize = 2000;
const TRY_SPACING_M: f32 = 0.25;
const HEADROOM_M: f32 = 2.0;

/// What counts as open floor.
struct Standard {
    /// The least upward part of the floor's normal.
    min_up: f32,
    /// The free space all round.
    radius_m: f32,
    /// Whether to believe the triangles' winding about which side is outside.
    by_winding: bool,
}

const STANDARDS: [Standard; 3] = [
    Standard { min_up: 0.98, radius_m: 0.9, by_winding: true },
    Standard { min_up: 0.72, radius_m: 0.3, by_winding: true },
    Standard { min_up: 0.72, radius_m: 0.3, by_winding: false },
];

/// The node named `spawn`, or else open floor near the middle, or else the air above the middle.
pub(super) fn find(model: &Model, level: &Level) -> Rigid {
    if let Some(&node) = markers::spawns(model).first() {
        let marker = rigid_part(level.world_from_nodes()[node]);
        return Rigid::new(marker.position, heading(marker.rotation));
    }
    let middle = level.bounds.center();
    let floor = STANDARDS.iter().find_map(|standard| open_floor(level, middle, standard));
    Rigid::new(floor.unwrap_or(middle.with_y(level.bounds.maxs.y)), Quat::IDENTITY)
}

fn open_floor(level: &Level, middle: Vec3, standard: &Standard) -> Option<Vec3> {
    let mut spots = Vec::new();
    for platform in &level.platforms {
        let world_from_platform = level.world_from_platform(platform.id, 0);
        for face in platform.soup.faces().iter().filter(|face| face.layers & Layer::Characters.bit() != 0) {
            let [a, b, c] = face.triangle.vertices().map(|corner| world_from_platform.transform_point(corner));
            let normal = (b - a).cross(c - a).normalize_or_zero();
            if (if standard.by_winding { normal.y } else { normal.y.abs() }) >= standard.min_up {
                spots.push((a + b + c) / 3.0);
                // A large floor's centroids may all be far from the middle.
                let under_middle = middle - Vec3::Y * (normal.dot(middle - a) / normal.y);
                let edges = [(a, b), (b, c), (c, a)];
                if edges.iter().all(|&(from, to)| (to - from).cross(under_middle - from).dot(normal) >= 0.0) {
                    spots.push(under_middle);
                }
            }
        }
    }
    // Height counts against a spot, so that a building's floor is chosen before its roof.
    let cost = |spot: &Vec3| (*spot - middle).with_y(0.0).length() + spot.y;
    spots.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
    // One try is enough for each small cube of space, however finely it is meshed.
    let mut tried = HashSet::new();
    spots.retain(|spot| tried.insert((*spot / TRY_SPACING_M).floor().as_ivec3()));
    let stride = spots.len().div_ceil(MAX_TRIES).max(1);
    let nearest_then_all = spots.iter().take(MAX_TRIES).chain(spots.iter().step_by(stride));
    nearest_then_all.copied().find(|&spot| is_open(&level.at(0), spot, standard))
}

fn is_open(collision: &Collision, feet: Vec3, standard: &Standard) -> bool {
    let Standard { min_up, radius_m, by_winding } = *standard;
    let low = feet + Vec3::Y * (radius_m / min_up + 0.02);
    let room = Shape::capsule(low, feet + Vec3::Y * (HEADROOM_M - radius_m), radius_m);
    let floor_all_round = || {
        [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].into_iter().all(|side| {
            collision.ray(low + side * (radius_m / 2.0), Vec3::NEG_Y * (radius_m * 3.0), Layer::Characters).is_some()
        })
    };
    // Seeing the back of a triangle overhead means being inside a solid.
    let buried = || collision.ray(low, Vec3::Y * 1000.0, Layer::Characters).is_some_and(|hit| !hit.front);
    collision.is_clear(room, Layer::Characters) && floor_all_round() && !(by_winding && buried())
}
