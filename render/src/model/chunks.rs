//! Sorts still triangles into neighbourhoods that can be culled, in an order that keeps neighbours together.

use std::collections::BTreeMap;

use glam::{UVec3, Vec3};

use crate::cull::Sphere;
use crate::uniforms::Vertex;

/// Cells along the longest side. A power of two.
const CELLS: u32 = 16;
/// Fewer triangles than this are quicker to draw than to cull.
const MIN_TRIANGLES: usize = 2000;

/// Triangles keep their order within a group, and with it their vertex cache's hits.
pub(super) fn group(triangles: &[[u32; 3]], vertices: &[Vertex]) -> Vec<(Vec<[u32; 3]>, Sphere)> {
    let position = |&vertex: &u32| vertices[vertex as usize].position;
    let middle = |triangle: &[u32; 3]| triangle.iter().map(position).sum::<Vec3>() / 3.0;
    let (low, high) =
        triangles.iter().map(middle).fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let cell_m = if triangles.len() < MIN_TRIANGLES { f32::MAX } else { (high - low).max_element() / CELLS as f32 };

    let mut cells: BTreeMap<u32, Vec<[u32; 3]>> = BTreeMap::new();
    for triangle in triangles {
        let cell = ((middle(triangle) - low) / cell_m).as_uvec3().min(UVec3::splat(CELLS - 1));
        cells.entry(morton(cell)).or_default().push(*triangle);
    }
    let bound = |cell: Vec<[u32; 3]>| {
        let bounds = Sphere::around_points(cell.as_flattened().iter().map(position));
        (cell, bounds)
    };
    cells.into_values().map(bound).collect()
}

fn morton(cell: UVec3) -> u32 {
    let spread = |value: u32| (0..CELLS.ilog2()).map(|bit| (value >> bit & 1) << (3 * bit)).sum::<u32>();
    spread(cell.y) | spread(cell.x) << 1 | spread(cell.z) << 2
}
