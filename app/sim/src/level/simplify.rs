//! Coarsens what collides wherever it is so fine that a character's step would take too long.

use std::collections::{HashMap, HashSet};

use glam::{IVec3, Vec3};
use rapier3d::parry::shape::Triangle;

use super::soup::{Face, has_area};

/// About the width of a character, whose step looks at every triangle within that.
const CELL_M: f32 = 0.5;
/// A cell with more triangles than this is coarsened. Ordinary detail, such as a railing or a statue, has far fewer.
const CROWD: usize = 1500;
/// Corners that share a cube of this size become one, which leaves about 130 triangles on a cell's floor.
const GRAIN_M: f32 = 0.0625;

/// Merges the corners of the small triangles in crowded cells, and says what it did.
pub(super) fn coarsen(faces: &mut Vec<Face>) -> Option<String> {
    let crowded = crowded_cells(faces);
    let (&worst, _) = crowded.iter().max_by_key(|(cell, count)| (**count, cell.to_array()))?;
    let bits = |corner: Vec3| corner.to_array().map(f32::to_bits);
    let is_crowded = |corner: &Vec3| crowded.contains_key(&cell(*corner, CELL_M));
    let corners = |face: &Face| *face.triangle.vertices();
    // A large triangle's corners stay put, so that a floor does not tilt for the gravel on it, and no crack opens.
    let large = faces.iter().filter(|face| face.bounds().extents().max_element() > 2.0 * GRAIN_M);
    let pinned: HashSet<_> = large.flat_map(corners).filter(is_crowded).map(bits).collect();
    let is_free = |corner: &Vec3| is_crowded(corner) && !pinned.contains(&bits(*corner));

    let mut means: HashMap<IVec3, (Vec3, f32)> = HashMap::new();
    for corner in faces.iter().flat_map(corners).filter(is_free) {
        let (mean, count) = means.entry(cell(corner, GRAIN_M)).or_default();
        *count += 1.0;
        *mean += (corner - *mean) / *count;
    }
    let (before, mut seen) = (faces.len(), HashSet::new());
    faces.retain_mut(|face| {
        if !corners(face).iter().any(is_free) {
            return true;
        }
        let [a, b, c] = corners(face).map(|at| if is_free(&at) { means[&cell(at, GRAIN_M)].0 } else { at });
        face.triangle = Triangle::new(a, b, c);
        let mut key = [a, b, c].map(bits);
        key.sort_unstable();
        has_area([a, b, c]) && seen.insert((key, face.layers))
    });

    let [x, y, z] = ((worst.as_vec3() + 0.5) * CELL_M).to_array();
    let outcome = match crowded_cells(faces).is_empty() {
        true => format!("{} of them were merged away, moving no surface by more than 11 cm", before - faces.len()),
        false => "they could not be simplified enough, and the game may not keep up there".to_owned(),
    };
    Some(format!(
        "the triangles that collide are too dense for real time near ({x}, {y}, {z}): {outcome}; \
         set `collide` to \"none\" on fine detail"
    ))
}

fn crowded_cells(faces: &[Face]) -> HashMap<IVec3, usize> {
    let mut counts = HashMap::new();
    if faces.len() > CROWD {
        let cell_of = |face: &Face| cell(face.triangle.center(), CELL_M);
        for run in faces.chunk_by(|a, b| cell_of(a) == cell_of(b)) {
            *counts.entry(cell_of(&run[0])).or_default() += run.len();
        }
    }
    counts.retain(|_, count| *count > CROWD);
    counts
}

fn cell(point: Vec3, size_m: f32) -> IVec3 {
    (point / size_m).floor().as_ivec3()
}
