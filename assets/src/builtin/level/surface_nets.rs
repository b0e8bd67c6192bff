//! Turns a distance field into triangles: one vertex in each cell of a grid that the surface passes through.

use glam::{UVec3, Vec3};

use crate::builtin::field::sample;

/// The surface within a box, which must hold all of it, as points and outward triangles.
pub fn surface_nets(field: &impl Fn(Vec3) -> f32, [min, max]: [Vec3; 2], cell_m: f32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let size = ((max - min) / cell_m).ceil().as_uvec3() + 1;
    let index = |at: UVec3| (at.x + size.x * (at.y + size.y * at.z)) as usize;
    let position = |at: UVec3| min + at.as_vec3() * cell_m;
    let grid = |size: UVec3| {
        (0..size.z).flat_map(move |z| (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec3::new(x, y, z))))
    };
    // Far from the surface only the sign matters, and one sample gives that for a run of cells.
    let (mut value, mut clear_m) = (0.0_f32, 0.0);
    let values: Vec<f32> = grid(size)
        .map(|at| {
            clear_m -= cell_m;
            if at.x == 0 || clear_m < cell_m {
                value = field(position(at));
                clear_m = value.abs() * 0.5;
            }
            value
        })
        .collect();
    let inside = |at: UVec3| values[index(at)] < 0.0;

    let (mut points, mut triangles, mut point_in_cell) = (Vec::new(), Vec::new(), vec![None; values.len()]);
    let mut point = |cell: UVec3| {
        *point_in_cell[index(cell)].get_or_insert_with(|| {
            let (mut sum, mut count) = (Vec3::ZERO, 0.0);
            for (from, to) in grid(UVec3::splat(2)).flat_map(|from| UVec3::AXES.map(|axis| (from, from | axis))) {
                let (a, b) = (values[index(cell + from)], values[index(cell + to)]);
                if (a < 0.0) != (b < 0.0) {
                    sum += position(cell + from).lerp(position(cell + to), a / (a - b));
                    count += 1.0;
                }
            }
            let (distance, normal) = sample(field, sum / count, 0.05);
            points.push(sum / count - normal * distance.clamp(-0.2 * cell_m, 0.2 * cell_m));
            points.len() as u32 - 1
        })
    };
    for at in grid(size - 2).map(|at| at + 1) {
        for axis in 0..3 {
            let [along, u, v] = [0, 1, 2].map(|turn| UVec3::AXES[(axis + turn) % 3]);
            if inside(at) != inside(at + along) {
                let [a, b, c, d] = [at - u - v, at - v, at, at - u].map(&mut point);
                triangles.extend(if inside(at) { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] });
            }
        }
    }
    (points, triangles)
}
