//! Where the player starts: an open floor before a mirror, with the controls on signs and a rack of axes.

use glam::{Affine3A, Vec2, Vec3, vec3};

use super::architecture::{crag, deck, hoop, pillar};
use super::outline::{around, at, chamfered, circle, rectangle, sector, upright};
use super::palette::{AMBER, COPPER, CYAN, INK, PALE, PAVING, SLATE, Surface, WHITE};
use super::signs;
use super::site::{Site, add_mesh};
use crate::Model;
use crate::builtin::shape::Shape;

pub const RADIUS_M: f32 = 12.0;
const MIRROR_Z_M: f32 = -8.5;
const MIRROR_HALF_WIDTH_M: f32 = 3.6;
const MIRROR_HEIGHTS_M: [f32; 2] = [0.06, 3.5];

pub fn build(model: &mut Model) {
    let courses = [(0.9, PALE), (2.8, SLATE), (0.12, COPPER), (4.9, PAVING), (0.5, INK)];
    let mut site = deck(&circle(RADIUS_M, 56), &courses, SLATE);
    site.add(&crag(&circle(RADIUS_M, 26), 15.0), Affine3A::IDENTITY);
    site.light_loop(&circle(3.03, 56), 0.0, 0.05, CYAN);
    site.mark("spawn", Affine3A::IDENTITY);
    site.mark("place_studio", Affine3A::IDENTITY);
    site.mark("place_mirror", at([0.0, 0.0, MIRROR_Z_M + 2.2], 0.0));

    site.add(&mirror_frame(), at([0.0, 0.0, MIRROR_Z_M], 0.0));
    // Rings that repeat into the distance, as an echo does.
    for (z, y, radius_m, thickness_m) in [(-13.5, 3.6, 6.6, 0.7), (-20.0, 5.6, 7.4, 0.55), (-28.0, 8.2, 8.0, 0.42)] {
        site.add(&hoop(radius_m, thickness_m, CYAN), at([0.0, y, z], 0.0));
    }
    // The bridges leave to the east, south and west, and no pillar stands between the spawn and the sun.
    for bearings in [[-80.0, 80.0], [100.0, 170.0], [190.0, 260.0]] {
        site.block(&sector([RADIUS_M - 0.5, RADIUS_M - 0.1], bearings), [0.0, 0.5], PALE);
    }
    for degrees in [76.0, 104.0, 166.0] {
        for side in [-1.0, 1.0] {
            site.add(&pillar(4.6, AMBER), around(degrees * side, RADIUS_M - 1.2));
        }
    }
    site.add(&rack(), around(64.0, 9.6));
    site.add(&target(), around(-62.0, 10.4));
    add_signs(&mut site);
    site.finish(model, "studio", Vec3::ZERO);

    let ([low, high], x) = (MIRROR_HEIGHTS_M, MIRROR_HALF_WIDTH_M);
    let mut glass = Shape::default();
    glass.face(&[(-x, low), (x, low), (x, high), (-x, high)].map(|(x, y)| vec3(x, y, MIRROR_Z_M)), Vec3::ONE);
    add_mesh(model, "mirror", None, vec![(glass, Surface::Mirror)], &serde_json::json!({"mirror": true}));
}

fn add_signs(site: &mut Site) {
    let moving = [
        ["walk", "W A S D", "left stick"],
        ["jump", "space", "A"],
        ["fly", "shift", "B"],
        ["teleport", "hold Q", "right stick up"],
        ["view", "V", "-"],
        ["menu", "tab", "menu"],
    ];
    let echoing = [
        ["throw", "left click", "let go"],
        ["recall", "right click", "grip"],
        ["rewind", "hold R", "hold X"],
        ["echo", "E", "right stick in"],
        ["keep take", "K", "Y"],
        ["pause", "P", "left stick in"],
    ];
    site.add(&signs::controls("move", &moving), around(-40.0, 9.8));
    site.add(&signs::controls("play", &echoing), around(40.0, 9.8));
    for (degrees, title, hint) in [
        (113.0, "course", "slopes, stairs, tight spots"),
        (-157.0, "platforms", "lift and turntable"),
        (-113.0, "arena", "the yard, and the crags"),
    ] {
        site.add(&signs::notice(title, hint), around(degrees, 10.2));
    }
}

/// The wall that holds the glass, whose plane is z = 0.
fn mirror_frame() -> Site {
    let (x, top_m) = (MIRROR_HALF_WIDTH_M, MIRROR_HEIGHTS_M[1]);
    let mut site = Site::default();
    site.block(&rectangle([-x - 0.2, x + 0.2], [-0.4, -0.03]), [0.0, top_m + 0.2], INK);
    for side in [-1.0_f32, 1.0] {
        let jamb = rectangle([side * (x + 0.3) - 0.3, side * (x + 0.3) + 0.3], [-0.55, 0.2]);
        site.block(&chamfered(&jamb, 0.1), [0.0, top_m + 1.0], PALE);
        site.lamp([0.3, top_m + 0.7].map(|y| vec3(side * (x + 0.3), y, 0.2)), CYAN);
        site.pool(Vec2::new(side * (x + 0.3), 0.5), 1.8, CYAN, 0.2);
    }
    site.block(&rectangle([-x, x], [-0.45, 0.1]), [top_m, top_m + 0.85], INK);
    site.blackboard([-x + 0.05, x - 0.05], [top_m + 0.05, top_m + 0.78], 0.1);
    signs::neon(&mut site, "echoform", vec3(0.0, top_m + 0.22, 0.1), 0.4, WHITE);
    site
}

/// Four axes hang on a board, edges to the side.
fn rack() -> Site {
    let mut site = Site::default();
    site.block(&chamfered(&rectangle([-1.15, 1.15], [-0.35, 0.2]), 0.1), [0.0, 0.75], PALE);
    site.block(&rectangle([-1.0, 1.0], [-0.25, -0.12]), [0.75, 2.05], INK);
    site.blackboard([-0.95, 0.95], [0.8, 1.98], -0.12);
    signs::write_centred(&mut site, "take an axe", vec3(0.0, 1.78, -0.12), 0.13, AMBER);
    site.light_line([-0.9, 0.9].map(|x| vec3(x, 0.75, 0.02)), Vec3::Y, 0.03, CYAN);
    for (index, x) in [-0.72, -0.28, 0.16, 0.6].into_iter().enumerate() {
        site.mark(&format!("axe_{}", index + 1), at([x, 1.1, 0.0], 90.0));
    }
    site
}

/// Something to throw at.
pub fn target() -> Site {
    let (mut site, mut face) = (Site::default(), Site::default());
    face.block(&circle(0.95, 32), [-0.2, 0.0], PALE);
    face.trim(&circle(0.78, 32), [-0.01, 0.012], INK);
    face.trim(&circle(0.14, 12), [0.01, 0.024], COPPER);
    for radius_m in [0.36, 0.62] {
        face.light_loop(&circle(radius_m, 24), 0.012, 0.025, AMBER);
    }
    site.add(&face, upright([0.0, 1.6, 0.0]));
    site.block(&rectangle([-0.25, 0.25], [-0.45, -0.2]), [0.0, 1.7], SLATE);
    site
}
