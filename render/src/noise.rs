//! The one small tiling texture that clouds and dissolving edges are made from.

pub(crate) const SIDE: u32 = 128;

/// RGBA pixels with unrelated fractal noise in red and in green.
pub(crate) fn pixels() -> Vec<u8> {
    let channel = |x, y, seed: u32, coarsest: u32| {
        let octaves = (0..4u32)
            .map(|octave| (value(x, y, coarsest << octave, seed + octave) - 0.5) * 0.55f32.powi(octave as i32));
        ((0.5 + 0.72 * octaves.sum::<f32>()) * 255.0) as u8
    };
    let pixel =
        |index: u32| [channel(index % SIDE, index / SIDE, 0, 4), channel(index % SIDE, index / SIDE, 9, 8), 0, 255];
    (0..SIDE * SIDE).flat_map(pixel).collect()
}

/// Eases between random values at the corners of a grid with `cells` on a side.
fn value(x: u32, y: u32, cells: u32, seed: u32) -> f32 {
    let corner = |dx: u32, dy: u32| {
        let cell = (x * cells / SIDE + dx) % cells + (y * cells / SIDE + dy) % cells * SIDE + seed * SIDE * SIDE;
        let mixed = (0..3).fold(cell + 1, |bits, _| (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d));
        (mixed >> 8) as f32 / (1 << 24) as f32
    };
    let [u, v] = [x, y].map(|at| (at * cells % SIDE) as f32 / SIDE as f32).map(|t| t * t * (3.0 - 2.0 * t));
    let row = |dy| corner(0, dy) * (1.0 - u) + corner(1, dy) * u;
    row(0) * (1.0 - v) + row(1) * v
}
