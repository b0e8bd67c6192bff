//! Capital letters made of straight strokes, and the texture that holds them.

use glam::{Vec2, vec2};

use crate::Image;
use crate::builtin::field::ease;
use crate::builtin::shape::texels;

/// Each glyph's strokes. A stroke is a run of points, each an x from 0 to 4 and a y from 0 to 6.
const GLYPHS: [(char, &str); 44] = [
    ('A', "000516364540 0242"),
    ('B', "0333424130000636454433"),
    ('C', "461605011040"),
    ('D', "00063645413000"),
    ('E', "46060040 0333"),
    ('F', "460600 0333"),
    ('G', "4616050110404323"),
    ('H', "0006 4046 0343"),
    ('I', "0006"),
    ('J', "3631201001"),
    ('K', "0006 461340 0313"),
    ('L', "060040"),
    ('M', "0006234640"),
    ('N', "00064046"),
    ('O', "100105163645413010"),
    ('P', "00063645433202"),
    ('Q', "100105163645413010 2240"),
    ('R', "00063645443303 2340"),
    ('S', "46160504133342413000"),
    ('T', "0646 2620"),
    ('U', "060110304146"),
    ('V', "062046"),
    ('W', "0610243046"),
    ('X', "0046 0640"),
    ('Y', "062346 2320"),
    ('Z', "06460040"),
    ('0', "100105163645413010 2224"),
    ('1', "051610"),
    ('2', "0516364544010040"),
    ('3', "063645443342413000 1333"),
    ('4', "160242 3430"),
    ('5', "4606033342413000"),
    ('6', "36160501103041423303"),
    ('7', "064610"),
    ('8', "13040516364544331302011030414233"),
    ('9', "10304145361605041343"),
    ('.', "0000"),
    (',', "1100"),
    (':', "0101 0404"),
    ('-', "0333"),
    ('+', "0343 2125"),
    ('/', "0036"),
    ('°', "0406262404"),
    ('>', "053301"),
];

/// The height of a capital, in the strokes' units.
pub const HEIGHT: f32 = 6.0;
/// The side of the square of the atlas that holds one glyph, and where in it the glyph's origin is.
pub const CELL: f32 = 9.0;
pub const ORIGIN: Vec2 = vec2(2.5, 1.5);
const COLUMNS: usize = 8;
const CELL_TEXELS: usize = 64;
const HALF_STROKE: f32 = 0.42;
const LETTER_GAP: f32 = 2.0;
const SPACE: f32 = 3.6;

/// The middle of a round blur in the atlas, and its radius.
pub const BLUR_UV: Vec2 = vec2(0.5, 0.875);
pub const BLUR_RADIUS_UV: f32 = 0.11;

/// A glyph's straight pieces.
pub fn segments(glyph: usize) -> Vec<[Vec2; 2]> {
    let stroke = |digits: &str| {
        let point = |&[x, y]: &[u8; 2]| vec2(f32::from(x - b'0'), f32::from(y - b'0'));
        let points: Vec<Vec2> = digits.as_bytes().as_chunks().0.iter().map(point).collect();
        points.windows(2).map(|ends| [ends[0], ends[1]]).collect::<Vec<_>>()
    };
    GLYPHS[glyph].1.split(' ').flat_map(stroke).collect()
}

/// Each glyph of a line with its x, and the line's width. A character with no glyph is a space.
pub fn lay_out(text: &str) -> (Vec<(usize, f32)>, f32) {
    let (mut placed, mut x) = (Vec::new(), 0.0);
    for character in text.chars() {
        match GLYPHS.iter().position(|&(known, _)| known == character.to_ascii_uppercase()) {
            Some(glyph) => {
                placed.push((glyph, x));
                x += segments(glyph).iter().flatten().map(|point| point.x).fold(0.0, f32::max) + LETTER_GAP;
            }
            None => x += SPACE,
        }
    }
    (placed, x - LETTER_GAP)
}

/// Where a point of a glyph's cell is in the atlas, from (0, 0) at its bottom left to (1, 1).
pub fn uv(glyph: usize, in_cell: Vec2) -> Vec2 {
    (vec2((glyph % COLUMNS) as f32, (glyph / COLUMNS) as f32) + vec2(in_cell.x, 1.0 - in_cell.y)) / COLUMNS as f32
}

/// White, with the glyphs and the blur in its alpha.
pub fn atlas() -> Image {
    let size = COLUMNS * CELL_TEXELS;
    let blur = |uv: Vec2| (1.04 - 1.04 * uv.distance(BLUR_UV) / BLUR_RADIUS_UV).clamp(0.0, 1.0).powi(2);
    let mut rgba: Vec<u8> = texels([size as u32; 2]).flat_map(|uv| [255, 255, 255, (blur(uv) * 255.0) as u8]).collect();
    for glyph in 0..GLYPHS.len() {
        let segments = segments(glyph);
        for in_cell in texels([CELL_TEXELS as u32; 2]) {
            let p = in_cell * CELL - ORIGIN;
            let gap_squared = |&[from, to]: &[Vec2; 2]| {
                let along = ((p - from).dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0);
                p.distance_squared(from.lerp(to, along))
            };
            let gap = segments.iter().map(gap_squared).fold(f32::MAX, f32::min).sqrt();
            let texel = uv(glyph, in_cell) * size as f32;
            let coverage = ease(HALF_STROKE + 0.1, HALF_STROKE - 0.1, gap);
            rgba[(texel.y as usize * size + texel.x as usize) * 4 + 3] = (coverage * 255.0) as u8;
        }
    }
    Image { width: size as u32, height: size as u32, rgba, ..Image::default() }
}
