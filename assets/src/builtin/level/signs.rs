//! Lettering, and the boards that carry it. Both face +Z.

use glam::{Vec2, Vec3, vec2, vec3};

use super::font;
use super::outline::{at, centred, chamfered, rectangle, upright};
use super::palette::{AMBER, CYAN, INK, PALE, SLATE, WHITE};
use super::site::{DECAL_LIFT_M, Site};
use crate::builtin::shape::{Vertex, srgb};

const LETTER_M: f32 = 0.095;
const LINE_M: f32 = 0.21;
const MARGIN_M: f32 = 0.18;

fn width_m(text: &str, height_m: f32) -> f32 {
    font::lay_out(text).1 * height_m / font::HEIGHT
}

/// Writes a line whose baseline starts at `start`.
pub fn write(site: &mut Site, text: &str, start: Vec3, height_m: f32, color: u32) {
    let (unit_m, color) = (height_m / font::HEIGHT, srgb(color));
    for (glyph, x) in font::lay_out(text).0 {
        site.decals.polygon([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|in_cell| {
            let offset = (in_cell * font::CELL - font::ORIGIN + Vec2::X * x) * unit_m;
            let vertex = Vertex::new(start + offset.extend(DECAL_LIFT_M), Vec3::Z, color);
            Vertex { uv: font::uv(glyph, in_cell), ..vertex }
        }));
    }
}

/// Writes a line whose baseline has its middle at `middle`.
pub fn write_centred(site: &mut Site, text: &str, middle: Vec3, height_m: f32, color: u32) {
    write(site, text, middle - Vec3::X * width_m(text, height_m) / 2.0, height_m, color);
}

/// Widely spaced letters made of lines of light, for titles too large for the atlas.
pub fn neon(site: &mut Site, text: &str, middle: Vec3, height_m: f32, color: u32) {
    const SPREAD: f32 = 1.35;
    let ((glyphs, width), unit_m) = (font::lay_out(text), height_m / font::HEIGHT);
    let left = -((width - 4.0) * SPREAD + 4.0) / 2.0;
    let haze = |corner: Vec2| {
        (
            middle + (corner * vec2(left * -1.4, 5.0) + Vec2::Y * 3.0).extend(0.0) * unit_m + Vec3::Z * DECAL_LIFT_M,
            corner,
        )
    };
    site.blur([Vec2::NEG_ONE, vec2(1.0, -1.0), Vec2::ONE, vec2(-1.0, 1.0)].map(haze), srgb(CYAN), 0.3);
    for (glyph, x) in glyphs {
        for [from, to] in font::segments(glyph) {
            let overshoot = (to - from).normalize() * 0.2;
            let place =
                |point: Vec2| middle + ((point + vec2(left + x * SPREAD, 0.0)) * unit_m).extend(DECAL_LIFT_M * 1.5);
            let (from, to, side) = (from - overshoot, to + overshoot, overshoot.perp() * 1.4);
            site.lights.face(&[from - side, to - side, to + side, from + side].map(place), srgb(color));
        }
    }
}

/// A dark slab on a pale foot, whose face is at z = 0 and runs from `bottom_m` up.
fn slab(width_m: f32, [bottom_m, top_m]: [f32; 2]) -> Site {
    let (mut site, mut face) = (Site::default(), Site::default());
    face.block(&chamfered(&rectangle([-width_m / 2.0, width_m / 2.0], [-top_m, -bottom_m]), 0.07), [-0.08, 0.0], INK);
    site.add(&face, upright(Vec3::ZERO));
    site.blackboard([0.05 - width_m / 2.0, width_m / 2.0 - 0.05], [bottom_m + 0.05, top_m - 0.05], 0.0);
    let mut foot = Site::default();
    foot.block(&centred(width_m * 0.5, 0.14), [0.0, bottom_m + 0.2], SLATE);
    site.add(&foot, at([0.0, 0.0, -0.15], 0.0));
    site
}

/// A table of controls: what each does, its key, and its button in a headset.
pub fn controls(title: &str, rows: &[[&str; 3]]) -> Site {
    let column_m = |column: usize| rows.iter().map(|row| width_m(row[column], LETTER_M)).fold(0.45, f32::max) + 0.22;
    let widths_m = [0, 1, 2].map(column_m);
    let half_m = widths_m.iter().sum::<f32>() / 2.0 - 0.11;
    let top_m = 1.0 + LINE_M * rows.len() as f32 + 0.62;
    let mut site = slab(2.0 * (half_m + MARGIN_M), [0.9, top_m]);
    write(&mut site, title, vec3(-half_m, top_m - 0.32, 0.0), 0.16, AMBER);
    let rule = [-half_m, half_m].map(|x| vec3(x, top_m - 0.42, 0.0));
    site.light_line(rule, Vec3::Z, 0.012, AMBER);
    let lefts_m = [-half_m, widths_m[0] - half_m, widths_m[0] + widths_m[1] - half_m];
    for (heading, left_m) in ["keys", "headset"].into_iter().zip(&lefts_m[1..]) {
        write(&mut site, heading, vec3(*left_m, top_m - 0.32, 0.0), 0.07, PALE);
    }
    for (line, row) in rows.iter().enumerate() {
        for ((text, left_m), color) in row.iter().zip(lefts_m).zip([WHITE, CYAN, CYAN]) {
            write(&mut site, text, vec3(left_m, top_m - 0.68 - LINE_M * line as f32, 0.0), LETTER_M, color);
        }
    }
    site
}

/// A low sign with a name and a hint.
pub fn notice(title: &str, hint: &str) -> Site {
    let mut site = slab(width_m(title, 0.14).max(width_m(hint, 0.075)) + 2.0 * MARGIN_M, [0.55, 1.1]);
    write_centred(&mut site, title, vec3(0.0, 0.85, 0.0), 0.14, AMBER);
    write_centred(&mut site, hint, vec3(0.0, 0.67, 0.0), 0.075, WHITE);
    site
}
