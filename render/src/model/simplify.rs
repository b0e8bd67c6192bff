//! Fewer triangles over the same vertices, so skin weights and texture coordinates stay as they are.

use glam::Vec3;
use meshoptimizer_rs::{Positions, SimplifyOptions, SimplifySettings, Workspace};

type Triangle = [u32; 3];

/// Reduces `triangles` to about `target`, or as near as it can without opening a seam. What cannot be simplified, such
/// as a mesh that is not finite, is given back whole.
pub(super) fn simplify(triangles: &[Triangle], positions: &[Vec3], target: usize) -> Vec<Triangle> {
    // Only the vertices that are used, or each material would cost as much as the whole avatar.
    let mut used = triangles.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    let local = |&vertex: &u32| used.partition_point(|&other| other < vertex) as u32;
    let corners: Vec<u32> = triangles.as_flattened().iter().map(local).collect();
    let points: Vec<[f32; 3]> = used.iter().map(|&vertex| positions[vertex as usize].to_array()).collect();
    let settings = SimplifySettings {
        target_index_count: 3 * target.min(triangles.len()),
        // As a share of the mesh's size, so the count alone decides.
        target_error: 1.0,
        // A border meets another material's. Even triangles leave a straight limb the vertices that it bends with.
        options: SimplifyOptions::LOCK_BORDER | SimplifyOptions::REGULARIZE_LIGHT,
    };
    match meshoptimizer_rs::simplify(&corners, Positions::from_packed(&points), settings, &mut Workspace::default()) {
        Ok(coarse) => {
            coarse.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|at| used[at as usize])).collect()
        }
        Err(_) => triangles.to_vec(),
    }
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

        let coarse = simplify(&fine, &points, fine.len() / 4);
        let volume = |triangles: &[Triangle]| -> f32 {
            triangles
                .iter()
                .map(|triangle| triangle.map(|vertex| points[vertex as usize]))
                .map(|[a, b, c]| a.dot(b.cross(c)))
                .sum()
        };
        assert!(coarse.len() <= fine.len() / 4, "{} of {} are left", coarse.len(), fine.len());
        assert!((volume(&coarse) / volume(&fine) - 1.0).abs() < 0.05);
        let all: std::collections::HashSet<_> = coarse.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert!(all.iter().all(|&(a, b)| all.contains(&(b, a))), "an edge has no neighbour");
    }

    #[test]
    fn nothing_and_what_is_not_a_number_come_back_as_they_are() {
        assert!(simplify(&[], &[], 5).is_empty());
        assert_eq!(simplify(&[[0, 1, 2]], &[Vec3::X, Vec3::Y, Vec3::NAN], 0), [[0, 1, 2]]);
    }
}
