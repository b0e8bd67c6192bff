//! Things to ride: a turntable, a lift, a ferry, a seesaw and a spiral of floating steps.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Quat, Vec3, vec2, vec3};

use super::architecture::{crag, deck, pillar};
use super::outline::{around, at, bearing, centred, chamfered, circle, inset, raised};
use super::palette::{AMBER, COPPER, CYAN, INK, PALE, PAVING, SLATE};
use super::signs::notice;
use super::site::Site;
use crate::{Channel, Interpolation, Keys, Model, RawClip};

pub const CENTRE: Vec3 = vec3(0.0, 0.0, 25.0);
pub const RADIUS_M: f32 = 5.0;
/// Everything that moves is back where it began after this long.
const LOOP_S: f32 = 24.0;
const TOP_M: f32 = 7.0;

pub fn build(model: &mut Model) {
    let mut site = island(RADIUS_M, 32, AMBER);
    site.add(&notice("turntable", "it turns you with it"), around(125.0, 4.2));
    site.add(&notice("lift", "jump off to keep its speed"), around(222.0, 4.2));
    site.mark("place_platforms", at([0.0, 0.0, -3.0], 180.0));
    for x in [-2.4, 2.4] {
        let mut mast = island(0.9, 6, CYAN);
        mast.add(&pillar(TOP_M + 2.0, CYAN), Affine3A::IDENTITY);
        site.add(&mast, at([x * 1.15, -0.05, 6.8], x.signum() * 90.0));
    }
    site.add(&island(3.5, 24, AMBER), at([0.0, TOP_M, 12.0], 0.0));
    site.mark("place_lookout", at([0.0, TOP_M, 12.0], 0.0));
    site.add(&island(3.5, 24, AMBER), at([-27.0, TOP_M, 12.0], 0.0));
    // The way up for those who would rather jump.
    for step in 0..13_u8 {
        let centre = bearing(25.0 - 22.5 * f32::from(step), 6.6) + vec2(-9.4, 4.6);
        site.add(&island(1.15, 6, CYAN), at(raised(centre, 0.5 * f32::from(step + 1)), 30.0 * f32::from(step)));
    }
    site.finish(model, "platforms", CENTRE);

    shuttle(model, "lift", raft(), [0.0, TOP_M].map(|y| CENTRE + vec3(0.0, y, 6.75)), 2);
    shuttle(model, "ferry", raft(), [-5.25, -21.75].map(|x| CENTRE + vec3(x, TOP_M + 0.02, 14.0)), 1);
    seesaw(model, CENTRE + vec3(9.5, 0.0, 7.0));
    let node = turntable().finish(model, "turntable", CENTRE + Vec3::X * (RADIUS_M + 4.05));
    let times_s: Vec<f32> = (0..=8_u8).map(|key| f32::from(key) * LOOP_S / 8.0).collect();
    let keys = (0..=8_u8).map(|key| Quat::from_rotation_y(f32::from(key) * FRAC_PI_2)).collect();
    animate(model, Channel { node, interpolation: Interpolation::Linear, times_s, keys: Keys::Rotation(keys) });
}

/// Adds a platform that eases from one end to the other and back, `trips` times a loop, and waits at each.
pub fn shuttle(model: &mut Model, name: &str, site: Site, ends: [Vec3; 2], trips: u8) {
    let node = site.finish(model, name, ends[0]);
    let leg_s = LOOP_S / f32::from(2 * trips);
    let (mut times_s, mut keys) = (Vec::new(), Vec::new());
    for leg in 0..2 * trips {
        for share in [0.0, 0.25] {
            times_s.push((f32::from(leg) + share) * leg_s);
            keys.extend([Vec3::ZERO, ends[usize::from(leg % 2)], Vec3::ZERO]);
        }
    }
    times_s.push(LOOP_S);
    keys.extend([Vec3::ZERO, ends[0], Vec3::ZERO]);
    animate(model, Channel { node, interpolation: Interpolation::Cubic, times_s, keys: Keys::Translation(keys) });
}

/// Adds a plank that rocks from end to end.
fn seesaw(model: &mut Model, position: Vec3) {
    let plan = chamfered(&centred(8.0, 2.6), 0.4);
    let mut site = deck(&plan, &[(0.2, COPPER), (0.3, INK)], SLATE);
    site.light_loop(&inset(&plan, 0.35), 0.0, 0.05, CYAN);
    let node = site.finish(model, "seesaw", position);
    let times_s: Vec<f32> = (0..=96_u8).map(|key| f32::from(key) * LOOP_S / 96.0).collect();
    let keys = times_s.iter().map(|time_s| Quat::from_rotation_z(0.22 * (time_s / LOOP_S * 3.0 * TAU).sin())).collect();
    animate(model, Channel { node, interpolation: Interpolation::Linear, times_s, keys: Keys::Rotation(keys) });
}

fn animate(model: &mut Model, channel: Channel) {
    if model.clips.is_empty() {
        model.clips.push(RawClip { name: "platforms".into(), duration_s: LOOP_S, ..RawClip::default() });
    }
    model.clips[0].channels.push(channel);
}

/// A small round deck on a crag.
fn island(radius_m: f32, sides: usize, light: u32) -> Site {
    let plan = circle(radius_m, sides);
    let mut site = deck(&plan, &[(radius_m * 0.1, PALE), (radius_m * 0.14, SLATE)], PAVING);
    site.add(&crag(&circle(radius_m, sides.min(12)), radius_m * 1.2), Affine3A::IDENTITY);
    site.light_loop(&inset(&plan, radius_m * 0.17), 0.0, 0.035, light);
    site
}

fn raft() -> Site {
    let plan = chamfered(&centred(3.4, 3.4), 0.5);
    let mut site = deck(&plan, &[(0.2, COPPER), (0.4, INK)], SLATE);
    site.light_loop(&inset(&plan, 0.4), 0.0, 0.06, CYAN);
    let mut underside = Site::default();
    underside.light_loop(&inset(&plan, 0.8), 0.7, 0.12, CYAN);
    site.add(&underside, Affine3A::from_rotation_x(PI));
    site
}

fn turntable() -> Site {
    let mut site = deck(&circle(4.0, 40), &[(0.2, COPPER), (0.5, INK)], SLATE);
    site.light_loop(&circle(3.55, 40), 0.0, 0.06, CYAN);
    for degrees in (0..360).step_by(60) {
        site.light_line([0.9, 3.0].map(|radius_m| raised(bearing(degrees as f32, radius_m), 0.0)), Vec3::Y, 0.04, CYAN);
    }
    site
}
