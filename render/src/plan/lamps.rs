//! Chooses the few lamps that a frame has room for.

use glam::{Mat4, Vec3, Vec4};

use crate::uniforms::{self, MAX_LIGHTS};
use crate::{Backdrop, DrawList, Light};

pub(super) struct Lamps {
    /// As the shaders take them.
    pub lights: uniforms::Lamps,
    pub count: u32,
    /// The first few. The rest are a level's own, which are baked into its scenery and light only what moves.
    pub on_scenery: u32,
}

pub(super) fn choose(list: &DrawList, viewer: Vec3) -> Lamps {
    let mut lights = [[Vec4::ZERO; 2]; MAX_LIGHTS];
    let on_scenery = brightest(list.lights.iter().copied(), viewer, &mut lights);
    let baked = list.items.iter().filter(|_| list.backdrop == Backdrop::World).flat_map(|item| {
        let placed = |lamp: &Light| Light { position: item.world_from_model.transform_point3(lamp.position), ..*lamp };
        item.model.0.lamps.iter().map(placed)
    });
    let count = on_scenery + brightest(baked, viewer, &mut lights[on_scenery..]);
    let side_by_side = |part: usize, count: usize| {
        let [a, b, c, d] = std::array::from_fn(|lamp| if lamp < count { lights[lamp][part] } else { Vec4::ZERO });
        Mat4::from_cols(a, b, c, d).transpose()
    };
    let [colors, colors_on_scenery] =
        [count, on_scenery].map(|count| [0, 1, 2].map(|it| side_by_side(1, count).col(it)));
    let lights = uniforms::Lamps { places: side_by_side(0, count), colors, colors_on_scenery };
    Lamps { lights, count: count as u32, on_scenery: on_scenery as u32 }
}

/// Fills `best` with the lamps that look brightest from `viewer`, and returns how many there are.
fn brightest(lights: impl Iterator<Item = Light>, viewer: Vec3, best: &mut [[Vec4; 2]]) -> usize {
    let scores = &mut [0.0; MAX_LIGHTS][..best.len()];
    for light in lights.filter(|light| light.reach_m > 0.0) {
        let near_m = light.reach_m.min(4.0);
        let score = light.color.element_sum() / (light.position.distance_squared(viewer) + near_m * near_m);
        if let Some(rank) = scores.iter().position(|&other| score > other) {
            scores[rank..].rotate_right(1);
            best[rank..].rotate_right(1);
            scores[rank] = score;
            best[rank] = [light.position.extend(light.reach_m.powi(-2)), light.color.extend(0.0)];
        }
    }
    scores.iter().filter(|&&score| score > 0.0).count()
}
