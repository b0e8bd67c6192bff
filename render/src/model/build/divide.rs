//! Cuts large triangles up, so that light which is kept at vertices can vary across them.

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use crate::uniforms::{Vertex, fold_normal, unfold_normal};

/// No edge shorter than this is cut.
const FINEST_M: f32 = 0.5;
/// Cutting adds at most this many triangles to a level, which a Quest draws easily.
const MOST_ADDED: usize = 60_000;

/// The least length of edge that all the triangles can be cut down to, within the budget.
pub(crate) fn longest_edge_m(triangles: impl Iterator<Item = [Vec3; 3]> + Clone) -> f32 {
    let fits = |&longest_m: &f32| {
        let mut left = MOST_ADDED;
        triangles.clone().all(|triangle| spend(triangle, longest_m, &mut left))
    };
    (0..200).map(|step| FINEST_M * 1.2f32.powi(step)).find(fits).unwrap_or(f32::INFINITY)
}

/// Which corner starts the longest edge, if that is too long.
fn cut_from(corners: [Vec3; 3], longest_m: f32) -> Option<usize> {
    let squares = Vec3::from([0, 1, 2].map(|corner| corners[corner].distance_squared(corners[(corner + 1) % 3])));
    // Halving would never shorten an edge that is not finite.
    (squares.is_finite() && squares.max_element() > longest_m * longest_m).then(|| squares.max_position())
}

/// Takes the triangles that cutting this one would add from `left`, and returns whether there were enough.
fn spend(mut corners: [Vec3; 3], longest_m: f32, left: &mut usize) -> bool {
    let Some(first) = cut_from(corners, longest_m) else { return true };
    let Some(rest) = left.checked_sub(1) else { return false };
    *left = rest;
    corners.rotate_left(first);
    let ([a, b, c], middle) = (corners, corners[0].midpoint(corners[1]));
    // Far from the origin, an edge can be too short for its middle to differ from its ends.
    middle != a && middle != b && spend([a, middle, c], longest_m, left) && spend([middle, b, c], longest_m, left)
}

/// Halves every edge until none is too long. Whether an edge is cut depends on it alone, so no crack opens.
pub(crate) fn divide(mut waiting: Vec<[u32; 3]>, vertices: &mut Vec<Vertex>, longest_m: f32) -> Vec<[u32; 3]> {
    let (mut done, mut middles) = (Vec::with_capacity(waiting.len()), HashMap::new());
    waiting.reverse();
    while let Some(mut triangle) = waiting.pop() {
        let Some(first) = cut_from(triangle.map(|vertex| vertices[vertex as usize].position), longest_m) else {
            done.push(triangle);
            continue;
        };
        triangle.rotate_left(first);
        let [a, b, c] = triangle;
        let middle = *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
            vertices.push(between(vertices[a as usize], vertices[b as usize]));
            vertices.len() as u32 - 1
        });
        waiting.extend([[a, middle, c], [middle, b, c]]);
    }
    done
}

fn between(a: Vertex, b: Vertex) -> Vertex {
    // Colours are stored as square roots, and alpha as it is.
    let mean = |channel: usize| match (a.color[channel], b.color[channel]) {
        (a, b) if channel == 3 => a.midpoint(b),
        (a, b) => (f32::from(a).hypot(f32::from(b)) * std::f32::consts::FRAC_1_SQRT_2).round() as u8,
    };
    Vertex {
        position: a.position.midpoint(b.position),
        normal: fold_normal(unfold_normal(a.normal) + unfold_normal(b.normal)),
        uv: Vec2::from(a.uv).midpoint(b.uv.into()).into(),
        color: std::array::from_fn(mean),
        ..a
    }
}

#[test]
fn a_triangle_that_is_not_finite_is_left_whole_and_costs_the_others_nothing() {
    for bad in [Vec3::NAN, Vec3::INFINITY] {
        let triangles = [[Vec3::ZERO, bad, Vec3::Y * 9.0], [Vec3::ZERO, Vec3::X, Vec3::Y]];
        assert_eq!(longest_edge_m(triangles.into_iter()), FINEST_M);
    }
}
