//! Fewer triangles over the same vertices, by collapsing the edges that change the shape least.
//!
//! The cost is Garland and Heckbert's: a vertex's summed squared distance from the planes of the triangles that it
//! has replaced. A vertex only ever moves onto a neighbour, so skin weights and texture coordinates stay as they are.

use glam::{Mat4, Vec3, Vec4};

type Triangle = [u32; 3];

/// Each round collapses edges that do not touch each other, so a few rounds halve the mesh.
const MAX_ROUNDS: usize = 24;

/// Reduces `triangles` to about `target`, or as near as it can without opening a seam or turning a triangle over.
pub(super) fn simplify(
    triangles: &[Triangle],
    positions: &[Vec3],
    joint_of: impl Fn(usize) -> u16,
    target: usize,
) -> Vec<Triangle> {
    // Work on the vertices that are used, numbered from zero and centred, where single precision is enough.
    let mut used = triangles.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    let local = |vertex| used.partition_point(|&other| other < vertex) as u32;
    let mut triangles: Vec<Triangle> = triangles.iter().map(|triangle| triangle.map(local)).collect();
    let middle = used.iter().map(|&vertex| positions[vertex as usize]).sum::<Vec3>() / used.len().max(1) as f32;
    let points: Vec<Vec3> = used.iter().map(|&vertex| positions[vertex as usize] - middle).collect();
    let joints: Vec<u16> = used.iter().map(|&vertex| joint_of(vertex as usize)).collect();

    let mut mesh = Mesh {
        quadrics: vec![Mat4::ZERO; points.len()],
        pinned: open_vertices(&triangles, points.len()),
        points,
        joints,
    };
    for &triangle in &triangles {
        let area = mesh.area(triangle);
        let plane = super::plane_through(mesh.points[triangle[0] as usize], area.normalize_or_zero());
        let quadric =
            Mat4::from_cols(plane * plane.x, plane * plane.y, plane * plane.z, plane * plane.w) * area.length();
        triangle.iter().for_each(|&vertex| mesh.quadrics[vertex as usize] += quadric);
    }
    for _ in 0..MAX_ROUNDS {
        let before = triangles.len();
        if before <= target {
            break;
        }
        mesh.collapse_some(&mut triangles, (before - target).div_ceil(2));
        if triangles.len() == before {
            break;
        }
    }
    triangles.iter().map(|triangle| triangle.map(|vertex| used[vertex as usize])).collect()
}

fn edges([a, b, c]: Triangle) -> [(u32, u32); 3] {
    [(a, b), (b, c), (c, a)]
}

/// Which vertices lie on a border or a texture seam: there, an edge has a triangle on one side only.
fn open_vertices(triangles: &[Triangle], count: usize) -> Vec<bool> {
    let mut all: Vec<_> =
        triangles.iter().flat_map(|&triangle| edges(triangle)).map(|(a, b)| (a.min(b), a.max(b))).collect();
    all.sort_unstable();
    let mut open = vec![false; count];
    for same in all.chunk_by(|a, b| a == b).filter(|same| same.len() != 2) {
        open[same[0].0 as usize] = true;
        open[same[0].1 as usize] = true;
    }
    open
}

struct Mesh {
    points: Vec<Vec3>,
    joints: Vec<u16>,
    quadrics: Vec<Mat4>,
    pinned: Vec<bool>,
}

impl Mesh {
    fn area(&self, triangle: Triangle) -> Vec3 {
        let [a, b, c] = triangle.map(|vertex| self.points[vertex as usize]);
        (b - a).cross(c - a)
    }

    fn cost(&self, from: usize, to: usize) -> f32 {
        let at: Vec4 = self.points[to].extend(1.0);
        // A straight limb costs nothing to shorten, but it needs its vertices where it bends.
        let bending = if self.joints[from] == self.joints[to] { 2e-4 } else { 2e-2 };
        at.dot(self.quadrics[from] * at).abs() + bending * self.points[from].distance_squared(self.points[to]).powi(2)
    }

    fn collapse_some(&mut self, triangles: &mut Vec<Triangle>, mut wanted: usize) {
        let mut best = vec![(f32::INFINITY, 0); self.points.len()];
        let mut starts = vec![0; self.points.len() + 1];
        for (from, to) in triangles.iter().flat_map(|&triangle| edges(triangle)) {
            let from = from as usize;
            starts[from] += 1;
            let cost = if self.pinned[from] { f32::INFINITY } else { self.cost(from, to as usize) };
            if cost < best[from].0 {
                best[from] = (cost, to);
            }
        }
        // A counting sort, after which `fans[starts[v]..starts[v + 1]]` are the triangles round vertex v.
        (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut fans = vec![[0; 3]; triangles.len() * 3];
        for &triangle in triangles.iter() {
            for vertex in triangle {
                starts[vertex as usize] -= 1;
                fans[starts[vertex as usize]] = triangle;
            }
        }

        let mut order: Vec<usize> = (0..best.len()).filter(|&vertex| best[vertex].0.is_finite()).collect();
        order.sort_unstable_by(|&a, &b| best[a].0.total_cmp(&best[b].0));
        let mut replacement: Vec<u32> = (0..self.points.len() as u32).collect();
        let mut touched = vec![false; self.points.len()];
        for &from in &order[..order.len().div_ceil(2)] {
            let (to, fan) = (best[from].1, &fans[starts[from]..starts[from + 1]]);
            let turns_over = |&triangle: &Triangle| {
                let moved =
                    triangle.map(|vertex| if vertex as usize == from { to } else { replacement[vertex as usize] });
                !is_degenerate(moved)
                    && self.area(triangle).normalize_or_zero().dot(self.area(moved).normalize_or_zero()) < 0.3
            };
            if wanted == 0 || touched[from] || touched[to as usize] || fan.iter().any(turns_over) {
                continue;
            }
            (touched[from], touched[to as usize], replacement[from]) = (true, true, to);
            let inherited = self.quadrics[from];
            self.quadrics[to as usize] += inherited;
            wanted -= 1;
        }
        triangles.retain_mut(|triangle| {
            *triangle = triangle.map(|vertex| replacement[vertex as usize]);
            !is_degenerate(*triangle)
        });
    }
}

fn is_degenerate([a, b, c]: Triangle) -> bool {
    a == b || b == c || c == a
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    #[test]
    fn a_torus_keeps_its_volume_and_stays_closed() {
        let (round, tube) = (96, 40);
        let point = |index: u32| {
            let (u, v) = ((index / tube) as f32 / round as f32 * TAU, (index % tube) as f32 / tube as f32 * TAU);
            Vec3::new(u.cos(), 0.0, u.sin()) * (1.0 + 0.3 * v.cos()) + Vec3::Y * 0.3 * v.sin()
        };
        let points: Vec<Vec3> = (0..round * tube).map(point).collect();
        let at = |u: u32, v: u32| u % round * tube + v % tube;
        let quad = |(u, v)| [[at(u, v), at(u, v + 1), at(u + 1, v)], [at(u + 1, v), at(u, v + 1), at(u + 1, v + 1)]];
        let fine: Vec<Triangle> = (0..round * tube).map(|index| (index / tube, index % tube)).flat_map(quad).collect();

        let coarse = simplify(&fine, &points, |_| 0, fine.len() / 4);
        let volume = |triangles: &[Triangle]| -> f32 {
            triangles
                .iter()
                .map(|triangle| triangle.map(|vertex| points[vertex as usize]))
                .map(|[a, b, c]| a.dot(b.cross(c)))
                .sum()
        };
        assert!(coarse.len() <= fine.len() / 4, "{} of {} are left", coarse.len(), fine.len());
        assert!((volume(&coarse) / volume(&fine) - 1.0).abs() < 0.05);
        let all: std::collections::HashSet<_> = coarse.iter().flat_map(|&triangle| edges(triangle)).collect();
        assert!(all.iter().all(|&(a, b)| all.contains(&(b, a))), "an edge has no neighbour");
    }
}
