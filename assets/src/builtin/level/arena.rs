//! A ring to fight echoes in, where the training dummy lives.

use glam::{Affine3A, Vec2, Vec3, vec3};

use super::architecture::{crag, deck, pillar};
use super::outline::{around, at, bearing, circle, raised, sector};
use super::palette::{INK, MAGENTA, PALE, PAVING, SLATE};
use super::{signs, studio};
use crate::Model;

pub const CENTRE: Vec3 = vec3(-36.0, 0.0, 0.0);
pub const RADIUS_M: f32 = 14.0;

pub fn build(model: &mut Model) {
    let mut site = deck(&circle(RADIUS_M, 48), &[(3.6, PAVING), (0.7, INK), (6.7, SLATE), (0.3, PALE)], INK);
    site.add(&crag(&circle(RADIUS_M, 26), 18.0), Affine3A::IDENTITY);
    site.light_loop(&circle(10.05, 48), 0.0, 0.08, MAGENTA);
    site.light_loop(&circle(2.2, 6), 0.0, 0.05, MAGENTA);
    site.pool(Vec2::ZERO, 5.0, MAGENTA, 0.14);
    for degrees in (15..360).step_by(30) {
        let spoke = [7.8, 9.2].map(|radius_m| raised(bearing(degrees as f32, radius_m), 0.0));
        site.light_line(spoke, Vec3::Y, 0.04, MAGENTA);
    }
    // Tiers of seats, each low enough to walk up, with gates to the north and east.
    for bearings in [[11.0, 79.0], [101.0, 349.0]] {
        for (tier, color) in [PALE, PAVING, PALE].into_iter().enumerate() {
            let (inner_m, top_m) = (11.0 + 0.8 * tier as f32, 0.28 * (tier + 1) as f32);
            let outer_m = if tier == 2 { RADIUS_M - 0.05 } else { inner_m + 0.8 };
            site.block(&sector([inner_m, outer_m], bearings), [if tier == 0 { 0.0 } else { -0.01 }, top_m], color);
        }
    }
    for degrees in [15.0, 45.0, 75.0, 105.0, 165.0, 195.0, 225.0, 255.0, 285.0, 315.0, 345.0] {
        let height_m = 5.0 + 3.0 * (1.0 - bearing(degrees, 1.0).x) / 2.0;
        site.add(&pillar(height_m, MAGENTA), at([0.0, 0.84, 0.0], 0.0) * around(degrees, RADIUS_M - 0.75));
    }
    for degrees in [240.0, 300.0] {
        site.add(&studio::target(), around(degrees, 10.4));
    }
    site.add(&signs::notice("arena", "punch the air, then make an echo"), around(68.0, 10.5));
    site.add(&signs::notice("crags", "or fly the ring of cubes"), around(-20.0, 10.5));
    site.mark("dummy", at([-5.0, 0.0, 0.0], 90.0));
    site.mark("place_arena", at([4.0, 0.0, 0.0], 270.0));
    site.finish(model, "arena", CENTRE);
}
