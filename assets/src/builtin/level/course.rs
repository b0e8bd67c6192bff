//! The obstacle course. Each obstacle is built with its front at z = 0, to be walked into along -Z.

use glam::{Affine3A, Vec3, vec2, vec3};

use super::architecture::{crag, deck};
use super::outline::{at, centred, chamfered, rectangle, ring};
use super::palette::{AMBER, COPPER, CYAN, INK, MAGENTA, PALE, PAVING, SLATE, WHITE};
use super::platforms::shuttle;
use super::run::strafing_run;
use super::signs::{notice, write_centred};
use super::site::Site;
use crate::Model;
use crate::builtin::shape::srgb;

pub const CENTRE: Vec3 = vec3(42.0, 0.0, 0.0);
pub const HALF_LENGTH_M: f32 = 22.0;
/// From the middle of the aisle to the front of each obstacle.
const AISLE_M: f32 = 3.5;
const PUSHER_X_M: f32 = 17.8;
const LANDING_M: f32 = 1.8;

pub fn build(model: &mut Model) {
    let plan = chamfered(&centred(2.0 * HALF_LENGTH_M, 23.0), 2.5);
    let mut site = deck(&plan, &[(0.5, PALE), (0.5, SLATE)], PAVING);
    site.add(&crag(&chamfered(&chamfered(&plan, 1.2), 0.45), 17.0), Affine3A::IDENTITY);
    for z in [-2.0, 2.0] {
        site.light_line([-21.0, 21.0].map(|x| vec3(x, 0.0, z)), Vec3::Y, 0.05, CYAN);
    }
    site.mark("place_course", at([-HALF_LENGTH_M + 2.0, 0.0, 0.0], 90.0));
    // North of the aisle things are climbed; south of it they are in the way.
    for (name, obstacle, x, heading) in [
        ("slopes", slopes(), -13.0, 0.0),
        ("stairs", stairs(), -3.5, 0.0),
        ("ledges", ledges(), 7.0, 0.0),
        ("trough", trough(), 17.0, 0.0),
        ("corner", acute_corner(), -16.0, 180.0),
        ("ceiling", low_ceiling(), -10.0, 180.0),
        ("wall", thin_wall(), -4.0, 180.0),
        ("table", table(), 1.2, 180.0),
        ("fence", fence(), 6.6, 180.0),
        ("net", net(), 12.6, 180.0),
        ("pusher", pusher_track(), PUSHER_X_M, 180.0),
    ] {
        let site_from_obstacle = at([x, 0.0, 0.0], heading) * at([0.0, 0.0, -AISLE_M], 0.0);
        site.add(&obstacle, site_from_obstacle);
        site.mark(&format!("place_{name}"), site_from_obstacle * at([0.0, 0.0, 2.5], 0.0));
    }
    site.add(&strafing_run(), at([HALF_LENGTH_M, 0.0, 0.0], 90.0));
    site.finish(model, "course", CENTRE);
    shuttle(model, "pusher", pusher(), [AISLE_M + 5.0, AISLE_M + 1.0].map(|z| CENTRE + vec3(PUSHER_X_M, 0.0, z)), 4);
}

/// Adds an obstacle's sign in front of it.
fn with_notice(mut site: Site, x: f32, title: &str, hint: &str) -> Site {
    site.add(&notice(title, hint), at([x, 0.0, 0.9], 0.0));
    site
}

/// Two that can be walked up and two that cannot, the middle pair a degree either side of the limit.
fn slopes() -> Site {
    let mut site = Site::default();
    let back_m = -4.0;
    for (lane, degrees) in [30.0_f32, 44.0, 46.0, 60.0].into_iter().enumerate() {
        let (x, foot_m) = (lane as f32 * 2.2 - 3.3, back_m + LANDING_M / degrees.to_radians().tan());
        let side = |x: f32| vec![vec3(x, 0.0, foot_m), vec3(x, 0.0, back_m), vec3(x, LANDING_M, back_m)];
        let (stone, light) = if degrees < 45.0 { (PALE, CYAN) } else { (SLATE, MAGENTA) };
        site.mass(&[(side(x - 1.0), srgb(stone)), (side(x + 1.0), srgb(stone))]);
        site.shade_round(&rectangle([x - 1.0, x + 1.0], [back_m, foot_m]), 0.4);
        let mut paint = Site::default();
        let length_m = LANDING_M / degrees.to_radians().sin();
        for edge in [-0.8, 0.8] {
            paint.light_line([0.1, length_m - 0.1].map(|y| vec3(edge, y, 0.0)), Vec3::Z, 0.04, light);
        }
        write_centred(
            &mut paint,
            &format!("{degrees}°"),
            vec3(0.0, 0.5, 0.0),
            0.4,
            if stone == PALE { INK } else { WHITE },
        );
        site.add(&paint, at([x, 0.0, foot_m], 0.0) * Affine3A::from_rotation_x((degrees - 90.0).to_radians()));
    }
    site.block(&rectangle([-4.3, 4.3], [back_m - 2.0, back_m]), [0.0, LANDING_M], PALE);
    with_notice(site, -5.0, "slopes", "45° is the limit")
}

/// An easy flight, and one whose steps are as high as a step may be.
fn stairs() -> Site {
    let mut site = Site::default();
    for (x, steps) in [(-1.1, 12), (1.1, 6)] {
        let tread_m = 3.6 / steps as f32;
        for step in 0..steps {
            let (front_m, top_m) = (-0.4 - tread_m * step as f32, LANDING_M * (step + 1) as f32 / steps as f32);
            site.block(&rectangle([x - 1.0, x + 1.0], [front_m - tread_m, front_m]), [-0.01, top_m], PALE);
            site.light_line([-0.85, 0.85].map(|end| vec3(x + end, top_m - 0.07, front_m)), Vec3::Z, 0.014, CYAN);
        }
    }
    site.shade_round(&rectangle([-2.1, 2.1], [-4.0, -0.4]), 0.6);
    site.block(&rectangle([-2.1, 2.1], [-6.0, -4.0]), [0.0, LANDING_M], PALE);
    with_notice(site, -3.2, "stairs", "15 and 30 cm")
}

/// Too low to notice, a full step, and then ones that need a jump.
fn ledges() -> Site {
    let mut site = Site::default();
    for (lane, height_cm) in [15_u8, 30, 40, 60, 90, 150].into_iter().enumerate() {
        let (x, top_m) = (lane as f32 * 1.9 - 4.75, f32::from(height_cm) / 100.0);
        site.block(&rectangle([x - 0.9, x + 0.9], [-4.0, -1.0]), [0.0, top_m], SLATE);
        let light = if height_cm <= 30 { CYAN } else { AMBER };
        site.light_loop(&rectangle([x - 0.75, x + 0.75], [-3.85, -1.15]), top_m, 0.025, light);
        let size_m = (top_m * 0.45).min(0.22);
        write_centred(&mut site, &format!("{height_cm} cm"), vec3(x, top_m - size_m * 1.7, -1.0), size_m, WHITE);
    }
    with_notice(site, -6.6, "ledges", "step or jump")
}

/// Two slopes too steep to stand on, with a crease between them that can be stood in.
fn trough() -> Site {
    let mut site = Site::default();
    for side in [-1.0_f32, 1.0] {
        let (rim_m, color) = (side * LANDING_M / 60_f32.to_radians().tan(), srgb(SLATE));
        let section = |z: f32| vec![vec3(0.0, 0.0, z), vec3(rim_m * 2.0, 0.0, z), vec3(rim_m, LANDING_M, z)];
        site.mass(&[-3.0 - side * 2.5, -3.0 + side * 2.5].map(|z| (section(z), color)));
        let outward = vec3(-side * LANDING_M, rim_m.abs(), 0.0).normalize();
        site.light_line([-0.6, -5.4].map(|z| vec3(rim_m * 0.85, LANDING_M * 0.85, z)), outward, 0.04, MAGENTA);
    }
    site.shade_round(&rectangle([-2.05, 2.05], [-5.5, -0.5]), 0.4);
    with_notice(site, -2.7, "trough", "60° each side")
}

/// Two walls that meet at 20 degrees.
fn acute_corner() -> Site {
    let mut site = Site::default();
    let mut wall = Site::default();
    wall.block(&centred(0.25, 5.4), [0.0, 2.4], PALE);
    for side in [-1.0, 1.0] {
        wall.light_line([-2.6, 2.6].map(|z| vec3(side * 0.125, 1.1, z)), Vec3::X * side, 0.03, AMBER);
    }
    for side in [-1.0, 1.0] {
        site.add(&wall, at([0.0, 0.0, -5.4], -side * 10.0) * at([side * 0.1, side * 0.002, 2.6], 0.0));
    }
    with_notice(site, -2.5, "corner", "push into it")
}

/// A tunnel that is passed only in a crouch.
fn low_ceiling() -> Site {
    let mut site = Site::default();
    for x in [-1.5, 1.2] {
        site.block(&rectangle([x, x + 0.3], [-4.5, -0.5]), [0.0, 1.3], SLATE);
    }
    site.block(&rectangle([-1.65, 1.65], [-4.6, -0.4]), [1.3, 1.7], PALE);
    site.light_line([-1.5, 1.5].map(|x| vec3(x, 1.48, -0.4)), Vec3::Z, 0.04, AMBER);
    site.light_line([-0.5, -4.5].map(|z| vec3(0.0, 0.0, z)), Vec3::Y, 0.05, AMBER);
    with_notice(site, -2.4, "crouch", "130 cm")
}

/// One centimetre of wall, for running and throwing at.
fn thin_wall() -> Site {
    let mut site = Site::default();
    site.block(&rectangle([-1.5, 1.5], [-2.01, -2.0]), [0.0, 2.6], COPPER);
    for x in [-1.62, 1.5] {
        site.block(&rectangle([x, x + 0.12], [-2.1, -1.9]), [0.0, 2.7], INK);
    }
    write_centred(&mut site, "1 cm", vec3(0.0, 1.4, -2.0), 0.35, WHITE);
    with_notice(site, -2.2, "thin wall", "nothing gets through")
}

/// To lean over without being pushed back.
fn table() -> Site {
    let mut site = Site::default();
    site.block(&chamfered(&rectangle([-1.0, 1.0], [-2.6, -1.4]), 0.12), [0.7, 0.78], PALE);
    for x in [-0.8, 0.68] {
        site.block(&rectangle([x, x + 0.12], [-2.4, -1.6]), [0.0, 0.7], SLATE);
    }
    site.light_loop(&rectangle([-0.8, 0.8], [-2.4, -1.6]), 0.78, 0.015, CYAN);
    with_notice(site, -1.9, "table", "lean over it")
}

/// Bars of light that stop a body and let an axe through to the target behind.
fn fence() -> Site {
    let mut site = Site::default();
    for x in [-2.1, 1.9] {
        site.block(&rectangle([x, x + 0.2], [-1.6, -1.4]), [0.0, 2.7], INK);
    }
    site.fence.loft(&[0.0, 2.6].map(|y| (ring(&rectangle([-1.9, 1.9], [-1.52, -1.48]), y), Vec3::ONE)));
    for bar in 1..=7 {
        for normal in [Vec3::Z, Vec3::NEG_Z] {
            site.light_line([-1.9, 1.9].map(|x| vec3(x, bar as f32 * 0.36, -1.5)), normal, 0.018, MAGENTA);
        }
    }
    site.pool(vec2(0.0, -1.5), 2.4, MAGENTA, 0.2);
    site.add(&super::studio::target(), at([0.0, 0.0, -5.5], 0.0));
    with_notice(site, -2.7, "fence", "stops you, not axes")
}

/// The fence's opposite: a curtain that a body walks through and an axe does not.
fn net() -> Site {
    let mut site = Site::default();
    for x in [-1.7, 1.5] {
        site.block(&rectangle([x, x + 0.2], [-1.6, -1.4]), [0.0, 2.7], INK);
    }
    site.net.loft(&[0.0, 2.6].map(|y| (ring(&rectangle([-1.5, 1.5], [-1.52, -1.48]), y), Vec3::ONE)));
    for bar in -3..=3 {
        for normal in [Vec3::Z, Vec3::NEG_Z] {
            site.light_line([0.0, 2.6].map(|y| vec3(bar as f32 * 0.38, y, -1.5)), normal, 0.018, CYAN);
        }
    }
    with_notice(site, -2.4, "net", "stops axes, not you")
}

fn pusher_track() -> Site {
    let mut site = Site::default();
    site.light_loop(&rectangle([-1.5, 1.5], [-5.7, -0.3]), 0.0, 0.04, AMBER);
    with_notice(site, -2.6, "pusher", "stand in its way")
}

fn pusher() -> Site {
    let mut site = Site::default();
    site.block(&chamfered(&centred(2.6, 0.9), 0.12), [0.03, 2.0], SLATE);
    for y in [0.6, 1.0, 1.4] {
        site.light_line([-1.0, 1.0].map(|x| vec3(x, y, -0.45)), Vec3::NEG_Z, 0.06, CYAN);
    }
    site
}
