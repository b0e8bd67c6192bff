//! Adds vertices to a mesh only where they are needed, and leaves no cracks.

use std::collections::HashMap;

/// Asks `split` once about each edge, and divides those for which it gives a middle vertex.
pub fn refine<V>(vertices: &mut Vec<V>, triangles: &mut Vec<[u32; 3]>, mut split: impl FnMut(&V, &V) -> Option<V>) {
    let mut middles: HashMap<(u32, u32), Option<u32>> = HashMap::with_capacity(triangles.len() * 2);
    for mut corners in std::mem::take(triangles) {
        let mut cuts = [0, 1, 2].map(|side| {
            let (from, to) = (corners[side], corners[(side + 1) % 3]);
            *middles.entry((from.min(to), from.max(to))).or_insert_with(|| {
                let middle = split(&vertices[from as usize], &vertices[to as usize])?;
                vertices.push(middle);
                Some(vertices.len() as u32 - 1)
            })
        });
        // Turn the triangle until the cut sides come first.
        if let Some(first) = (0..3).find(|&side| cuts[side].is_some() && cuts[(side + 2) % 3].is_none()) {
            cuts.rotate_left(first);
            corners.rotate_left(first);
        }
        let [a, b, c] = corners;
        match cuts {
            [Some(ab), Some(bc), Some(ca)] => triangles.extend([[a, ab, ca], [ab, b, bc], [bc, c, ca], [ab, bc, ca]]),
            [Some(ab), Some(bc), None] => triangles.extend([[ab, b, bc], [a, ab, bc], [a, bc, c]]),
            [Some(ab), ..] => triangles.extend([[a, ab, c], [ab, b, c]]),
            [None, ..] => triangles.push(corners),
        }
    }
}
