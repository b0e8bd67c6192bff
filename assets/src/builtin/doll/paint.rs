//! Pale plates on a dark suit, with trims of light and copper.
//!
//! A vertex's texture coordinate is not a place on an atlas. U is its signed distance from the edge of a plate and V
//! chooses that edge's trim, so one small ramp texture draws edges that stay sharp between vertices, at any distance.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::anatomy::Anatomy;
use crate::builtin::field::{ease, limb, polygon, smooth_max};
use crate::builtin::shape::{image, srgb};
use crate::{Image, Wrap};

/// The distance either side of an edge that the ramp covers.
const RANGE_M: f32 = 0.048;
/// The width of the fullest trim. Widths go as the cube of V, which keeps untrimmed edges clean in the small mips.
const WIDEST_TRIM_M: f32 = 0.03;
/// How much finer the edges are on the hands, which are seen from close by.
const HAND_DETAIL: f32 = 2.2;

/// What covers one point of the skin.
#[derive(Clone, Copy)]
pub struct Paint {
    /// The distance to the edge of a plate, negative on the plate.
    pub edge_m: f32,
    /// From -1 for the widest copper, through 0 for none, to 1 for the widest light.
    pub trim: f32,
}

const LIGHT: f32 = 0.56;
const COPPER: f32 = -0.66;

impl Paint {
    pub fn uv(self) -> Vec2 {
        vec2(self.edge_m / RANGE_M, self.trim) * 0.5 + 0.5
    }
}

/// The base colour and emissive ramps.
pub fn ramps() -> [Image; 2] {
    let (plate, suit, copper) = (srgb(0xc2dafa), srgb(0x263049), srgb(0xf08a3c));
    let decode = |uv: Vec2| ((uv.x * 2.0 - 1.0) * RANGE_M, (uv.y * 2.0 - 1.0).powi(3) * WIDEST_TRIM_M);
    let light = |edge_m: f32, trim_m: f32| ease(0.0014, 0.0020, edge_m) * ease(0.0014, 0.0008, edge_m - trim_m);
    let base = image([256; 2], |uv| {
        let (edge_m, trim_m) = decode(uv);
        let bevel = 0.5 + 0.5 * ease(0.001, -0.0035, edge_m);
        let on_plate = plate.lerp(copper, ease(-0.0003, 0.0003, edge_m - trim_m)) * bevel;
        let on_suit = suit * (0.25 + 0.75 * ease(0.0, 0.009, edge_m));
        on_plate.lerp(on_suit, ease(-0.0004, 0.0004, edge_m))
    });
    let emissive = image([256; 2], |uv| {
        let (edge_m, trim_m) = decode(uv);
        Vec3::splat(light(edge_m, trim_m))
    });
    [base, emissive].map(|ramp| Image { wrap: [Wrap::Clamp; 2], ..ramp })
}

/// The trim of whichever strokes `p` is near. Each is two ends, a reach and a trim.
fn trims(p: Vec3, strokes: &[([f32; 3], [f32; 3], f32, f32)]) -> f32 {
    let near = |from, to, reach: f32| ease(reach + 0.025, reach, limb(p, from, 0.0, to, 0.0));
    strokes.iter().map(|&(from, to, reach, trim)| near(from, to, reach) * trim).sum()
}

/// The intersection of several regions, with rounded corners.
fn all<const N: usize>(rounding_m: f32, regions: [f32; N]) -> f32 {
    regions.into_iter().fold(f32::MIN, |a, b| smooth_max(a, b, rounding_m))
}

/// Whichever paint's plate is nearer.
fn nearer(a: Paint, b: Paint) -> Paint {
    let share = ease(-0.015, 0.015, a.edge_m - b.edge_m);
    Paint { edge_m: a.edge_m.min(b.edge_m), trim: a.trim + (b.trim - a.trim) * share }
}

/// The paint at a point of the body's right half.
pub fn body(anatomy: &Anatomy, p: Vec3) -> Paint {
    if anatomy.in_hand(p).x > -0.012 && p.x > 0.3 {
        hand(anatomy, anatomy.in_hand(p))
    } else if p.x > 0.3 {
        arm(anatomy.in_arm(p))
    } else if p.y > 1.15 {
        nearer(trunk(p), arm(anatomy.in_arm(p)))
    } else {
        nearer(trunk(p), leg(p))
    }
}

fn trunk(p: Vec3) -> Paint {
    const CHEST: [[f32; 2]; 8] = [
        [-0.03, 1.412],
        [0.010, 1.416],
        [0.050, 1.432],
        [0.124, 1.440],
        [0.122, 1.385],
        [0.106, 1.330],
        [0.075, 1.290],
        [-0.03, 1.325],
    ];
    const BELLY: [[f32; 2]; 6] =
        [[-0.03, 1.268], [0.0, 1.268], [0.062, 1.240], [0.046, 1.120], [0.010, 1.050], [-0.03, 1.050]];
    const BLADE: [[f32; 2]; 6] =
        [[0.030, 1.440], [0.100, 1.452], [0.114, 1.380], [0.110, 1.310], [0.062, 1.215], [0.028, 1.170]];
    let core = p.xy().distance(vec2(0.0, 1.372)) - 0.021;
    let chest = all(0.008, [polygon(p.xy(), &CHEST) - 0.010, p.z + 0.022, -core]);
    let belly = all(0.008, [polygon(p.xy(), &BELLY) - 0.008, p.z + 0.03]);
    let blade = all(0.008, [polygon(p.xy(), &BLADE) - 0.010, 0.04 - p.z]);
    let belt_y = 1.035 + 0.10 * p.z + 0.32 * (p.x - 0.12);
    let belt = all(0.012, [(p.y - belt_y).abs() - 0.021, 0.062 - p.x - p.z.max(0.0) * 1.2]);
    let trim = trims(
        p,
        &[
            ([0.0, 1.372, -0.10], [0.0, 1.372, -0.12], 0.024, 0.92),
            ([0.095, 1.295, -0.075], [0.122, 1.345, -0.06], 0.012, LIGHT),
            ([0.010, 1.44, 0.09], [0.010, 1.30, 0.105], 0.018, LIGHT),
            ([0.010, 1.25, 0.095], [0.010, 1.17, 0.075], 0.012, LIGHT),
        ],
    );
    nearer(
        Paint { edge_m: chest.min(belly).min(blade), trim },
        Paint { edge_m: belt, trim: COPPER * ease(-0.01, 0.012, p.y - belt_y) },
    )
}

fn arm(p: Vec3) -> Paint {
    let off_arm = p.yz().length() - 0.085;
    let cap_end = 0.085 + p.y * 0.95;
    let cap = all(0.025, [-0.030 - p.x + p.z * p.z * 11.0, p.x - cap_end, -0.022 - p.y, off_arm]);
    let upper = all(0.02, [(cap_end + 0.030 - p.x) * 0.75, p.x - 0.236 - p.z * 0.3, -0.024 - p.y, off_arm]);
    let slit = limb(vec3(p.x, 0.0, p.z), [0.385, 0.0, 0.0], 0.0035, [0.465, 0.0, 0.0], 0.0055).max(-p.y);
    let gauntlet = all(0.008, [0.316 - p.z * 0.55 - p.x, p.x - 0.500, -slit]);
    let slit_light = 0.7 * ease(0.025, 0.008, slit) * ease(0.50, 0.478, p.x);
    let cap_copper = COPPER * ease(0.03, 0.012, (p.x - cap_end).abs()) * ease(0.012, -0.004, cap - upper);
    Paint { edge_m: cap.min(upper).min(gauntlet), trim: slit_light + cap_copper }
}

fn hand(anatomy: &Anatomy, p: Vec3) -> Paint {
    const BACK: [[f32; 2]; 6] =
        [[0.018, -0.012], [0.050, -0.024], [0.078, -0.031], [0.079, 0.004], [0.068, 0.031], [0.018, 0.015]];
    let mut edge_m = all(0.004, [polygon(p.xz(), &BACK) - 0.005, 0.003 - p.y]);
    for (index, finger) in anatomy.fingers.iter().enumerate() {
        // A thumb's nail faces away from the fingers as well as up.
        let (back, start_m) = if index == 0 { (vec3(-0.45, 0.77, -0.45), 0.046) } else { (Vec3::Y, 0.018) };
        let joint_gap = 0.0016 - finger.past(1, p).abs().min(finger.past(2, p).abs());
        let underside = -0.001 - (p - finger.points[1]).dot(back);
        edge_m =
            edge_m.min(joint_gap.max(underside).max(start_m - finger.past(0, p)).max(finger.distance(0, p) - 0.004));
    }
    let trim = LIGHT * ease(0.030, 0.016, p.x) * ease(-0.01, 0.004, p.x);
    Paint { edge_m: (edge_m * HAND_DETAIL).min(p.x + 0.030), trim }
}

fn leg(p: Vec3) -> Paint {
    let (out, y) = (p.x - 0.09, p.y);
    let hip_y = 0.850 + out * 1.05 - p.z.max(0.0) * 0.9;
    let seam = limb(vec3(0.0, y, p.z), [0.0, 0.86, 0.0], 0.007, [0.0, 0.66, 0.008], 0.004).max(-out);
    let thigh = all(0.014, [(y - hip_y) * 0.7, 0.578 + p.z * 0.45 - y, -0.040 - out + p.z * 0.12, -seam]);
    let kneecap = all(0.012, [y - 0.540, out.abs() - 0.030, out.abs() * 0.8 + (0.468 - y) * 0.6, p.z]);
    let shin = all(0.014, [y - 0.438 + p.z * 0.55, 0.135 + p.z * 0.6 - y]);
    let shoe = all(0.012, [0.014 - y, y - 0.070 - p.z * 0.10]);
    let trim = 0.72 * ease(0.03, 0.012, seam)
        + COPPER * ease(0.016, 0.004, kneecap) * ease(0.515, 0.535, y)
        + 0.5 * ease(0.04, 0.022, y)
        + LIGHT * ease(0.05, 0.025, (y - 0.15).abs()) * ease(-0.02, 0.01, p.z);
    Paint { edge_m: thigh.min(kneecap).min(shin).min(shoe), trim }
}

/// The paint at a point of the head's right half.
pub fn head(p: Vec3) -> Paint {
    // A dark visor sweeps back to the ear, and light runs along the brow above it.
    let above_brow = p.y - 1.662 - p.x * 0.22 + (p.z + 0.05).max(0.0) * 0.12;
    let below_cheek = (1.600 + p.x * 0.46 - p.y) * 0.9;
    let visor = all(0.012, [above_brow, below_cheek, p.z - 0.030]);
    let nape = all(0.03, [p.y - 1.618 - p.z * 0.15, (p.y - 1.600 - p.z * 0.85) * 0.75]);
    let trim = (0.74 - p.x * 2.2) * ease(-0.012, 0.008, above_brow - below_cheek) * ease(0.02, -0.02, p.z);
    Paint { edge_m: -visor.min(nape), trim }
}
