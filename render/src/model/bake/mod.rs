//! Works out once how much of the sky each of a level's still vertices sees, and how much light its lamps give it.

mod rays;

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3A};

use super::BatchKind;
use super::build::Built;
use crate::level_lights::Lamp;
use crate::program::Fill;
use crate::uniforms::{Vertex, unfold_normal};
use rays::Occluders;

/// Raise it whenever the same level would bake differently, so that old caches are ignored.
const VERSION: u32 = 1;
const SKY_RAYS: u32 = 24;
/// The rays' lengths are spread over this range, so that what is near darkens more than what is far.
const RAY_M: [f32; 2] = [0.4, 8.0];
/// What a wholly enclosed place still gets, in place of the light that would bounce into it.
const LEAST_OPEN: f32 = 0.12;
/// Rays start this far off the surface, and this far in from the corner that a vertex may lie in.
const CLEARANCE_M: f32 = 0.02;
/// Only this many of the brightest lamps at a vertex count, so that a level full of them casts no more rays.
const MOST_LAMPS: usize = 12;
/// The brightest light that a vertex can hold, as in `shaders/placing.wgsl`.
const BRIGHTEST: f32 = 4.0;

/// Lights the merged vertices, from `cache` if that came from the same level. Returns what to keep for next time.
pub(super) fn light(built: &mut Built, lamps: &[Lamp], cache: &[u8]) -> Vec<u8> {
    let mut scene = crc32fast::Hasher::new_with_initial(VERSION);
    scene.update(bytemuck::cast_slice(&built.vertices));
    scene.update(bytemuck::cast_slice(&built.indices));
    scene.update(bytemuck::cast_slice(lamps));
    built.batches.iter().for_each(|batch| scene.update(&[batch.style.casts_shadow.into(), batch.style.fill as u8]));
    let seal = |lights: &[u8]| {
        let mut whole = scene.clone();
        whole.update(lights);
        whole.finalize().to_le_bytes()
    };
    let fits = |(sum, lights): &(&[u8; 4], &[u8])| lights.len() == 4 * built.vertices.len() && **sum == seal(lights);
    let lights = cache.split_first_chunk().filter(fits).map_or_else(|| trace(built, lamps), |(_, kept)| kept.to_vec());
    for (vertex, &light) in built.vertices.iter_mut().zip(lights.as_chunks().0) {
        vertex.extra = u32::from_le_bytes(light);
    }
    [&seal(&lights)[..], &lights].concat()
}

/// Each vertex's `extra`, which changes only for merged ones.
fn trace(built: &Built, lamps: &[Lamp]) -> Vec<u8> {
    // For each vertex to light, the way from it into its triangles.
    let mut inward: Vec<Option<Vec3>> = vec![None; built.vertices.len()];
    let mut solid = Vec::new();
    for batch in &built.batches {
        let BatchKind::Merged { chunks } = &batch.kind else { continue };
        let indices = chunks.iter().map(|(run, _)| &built.indices[run.start as usize..run.end as usize]);
        for triangle in indices.flat_map(|indices| indices.as_chunks::<3>().0) {
            let corners = triangle.map(|vertex| built.vertices[vertex as usize].position);
            let middle = corners.iter().sum::<Vec3>() / 3.0;
            for (&vertex, corner) in triangle.iter().zip(corners) {
                *inward[vertex as usize].get_or_insert_default() += (middle - corner).normalize_or_zero();
            }
            solid.extend(
                (batch.style.casts_shadow && batch.style.fill == Fill::Opaque).then(|| corners.map(Vec3A::from)),
            );
        }
    }
    let (occluders, rays) = (Occluders::new(solid), sky_rays());
    let mut nearby = Vec::new();
    let light = |(vertex, inward): (&Vertex, Option<Vec3>)| {
        let Some(inward) = inward else { return vertex.extra.to_le_bytes() };
        let normal = unfold_normal(vertex.normal);
        let from = vertex.position + (normal + inward.normalize_or_zero()) * CLEARANCE_M;
        let open = openness(&occluders, &rays, from, normal);
        let lit = lamplight(&occluders, lamps, from, normal, &mut nearby) * (0.6 + 0.4 * open);
        let lit = lit / lit.max_element().max(BRIGHTEST);
        [lit.x.sqrt(), lit.y.sqrt(), lit.z.sqrt(), open].map(|value| (value * 255.0 + 0.5) as u8)
    };
    built.vertices.iter().zip(inward).flat_map(light).collect()
}

/// Round +Z, and denser toward it as a surface weighs light. Every vertex uses the same, so the result has no grain.
fn sky_rays() -> Vec<Vec3> {
    let ray = |number: u32| {
        let share = (number as f32 + 0.5) / SKY_RAYS as f32;
        let level = Vec2::from_angle(number as f32 * 0.618_034 * TAU) * share.sqrt();
        let length_m = RAY_M[0] * (RAY_M[1] / RAY_M[0]).powf((number as f32 * 0.414_214 + 0.5).fract().sqrt());
        level.extend((1.0 - share).sqrt()) * length_m
    };
    (0..SKY_RAYS).map(ray).collect()
}

fn openness(occluders: &Occluders, rays: &[Vec3], from: Vec3, normal: Vec3) -> f32 {
    let (across, up) = normal.any_orthonormal_pair();
    let is_open = |ray: &&Vec3| !occluders.block(from.into(), (across * ray.x + up * ray.y + normal * ray.z).into());
    let open = rays.iter().filter(is_open).count() as f32 / SKY_RAYS as f32;
    LEAST_OPEN + (1.0 - LEAST_OPEN) * open * open.sqrt()
}

/// `nearby` is room to work in.
fn lamplight(occluders: &Occluders, lamps: &[Lamp], at: Vec3, normal: Vec3, nearby: &mut Vec<(Vec3, Vec3)>) -> Vec3 {
    nearby.clear();
    let lights = lamps.iter().map(|lamp| (lamp.light_on(at, normal), lamp.position - at));
    nearby.extend(lights.filter(|(light, _)| light.max_element() > 1e-3));
    if nearby.len() > MOST_LAMPS {
        nearby.select_nth_unstable_by(MOST_LAMPS, |a, b| b.0.element_sum().total_cmp(&a.0.element_sum()));
        nearby.truncate(MOST_LAMPS);
    }
    // Stopping short lets a lamp shine out of a bulb that is modelled round it.
    let reaches =
        |toward: Vec3| !occluders.block(at.into(), (toward * (1.0 - 0.15 / toward.length()).max(0.01)).into());
    nearby.iter().filter(|(_, toward)| reaches(*toward)).map(|(light, _)| *light).sum()
}
