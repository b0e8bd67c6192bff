//! Tells whether any of a level's triangles lies along a ray.

use std::ops::Range;

use glam::Vec3A;

const LEAF_TRIANGLES: usize = 4;

/// A tree of boxes in depth-first order, so that walking it needs no stack.
pub(super) struct Occluders {
    nodes: Vec<Node>,
    triangles: Vec<[Vec3A; 3]>,
}

struct Node {
    low: Vec3A,
    high: Vec3A,
    /// Empty unless it is a leaf.
    triangles: Range<u32>,
    /// The first node that is not inside this one.
    next: u32,
}

impl Occluders {
    pub fn new(mut triangles: Vec<[Vec3A; 3]>) -> Occluders {
        let mut nodes = Vec::new();
        if !triangles.is_empty() {
            split(&mut triangles, 0, &mut nodes);
        }
        Occluders { nodes, triangles }
    }

    /// Whether something lies between `from` and `from + reach`, facing either way.
    pub fn block(&self, from: Vec3A, reach: Vec3A) -> bool {
        let (inverse, mut index) = (reach.recip().clamp(Vec3A::splat(-1e20), Vec3A::splat(1e20)), 0);
        while let Some(node) = self.nodes.get(index) {
            let (to_low, to_high) = ((node.low - from) * inverse, (node.high - from) * inverse);
            if to_low.min(to_high).max_element().max(0.0) > to_low.max(to_high).min_element().min(1.0) {
                index = node.next as usize;
                continue;
            }
            let own = &self.triangles[node.triangles.start as usize..node.triangles.end as usize];
            if own.iter().any(|triangle| crosses(triangle, from, reach)) {
                return true;
            }
            index += 1;
        }
        false
    }
}

fn bounds(points: impl Iterator<Item = Vec3A>) -> (Vec3A, Vec3A) {
    points.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), point| (low.min(point), high.max(point)))
}

/// Halves the triangles along the axis that their middles are most spread on.
fn split(triangles: &mut [[Vec3A; 3]], first: u32, nodes: &mut Vec<Node>) {
    let ((low, high), own) = (bounds(triangles.as_flattened().iter().copied()), nodes.len());
    let is_leaf = triangles.len() <= LEAF_TRIANGLES;
    nodes.push(Node { low, high, triangles: first..first + if is_leaf { triangles.len() as u32 } else { 0 }, next: 0 });
    if !is_leaf {
        let middle = |&[a, b, c]: &[Vec3A; 3]| a + b + c;
        let (least, most) = bounds(triangles.iter().map(middle));
        let (axis, half) = ((most - least).max_position(), triangles.len() / 2);
        triangles.select_nth_unstable_by(half, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
        let (lower, upper) = triangles.split_at_mut(half);
        split(lower, first, nodes);
        split(upper, first + half as u32, nodes);
    }
    nodes[own].next = nodes.len() as u32;
}

/// Möller and Trumbore's test.
fn crosses(&[a, b, c]: &[Vec3A; 3], from: Vec3A, reach: Vec3A) -> bool {
    let (first, second, offset) = (b - a, c - a, from - a);
    let (across, up) = (reach.cross(second), offset.cross(first));
    let scale = first.dot(across).recip();
    let (u, v, along) = (offset.dot(across) * scale, reach.dot(up) * scale, second.dot(up) * scale);
    u >= 0.0 && v >= 0.0 && u + v <= 1.0 && (0.0..=1.0).contains(&along)
}
