//! The strafing run, with gaps to clear on one side and a ramp to surf on the other. All run along -Z.

use glam::{Affine3A, Vec3, vec3};

use super::architecture::{deck, hoop};
use super::outline::{at, rectangle};
use super::palette::{AMBER, CYAN, INK, MAGENTA, PALE, PAVING, SLATE};
use super::signs::{notice, write_centred};
use super::site::Site;
use crate::builtin::shape::srgb;

const RUN_M: f32 = 80.0;

/// A long lane with its distance marked, to gather speed on by strafing.
pub fn strafing_run() -> Site {
    let mut site = deck(&rectangle([-5.0, 5.0], [-RUN_M, 0.0]), &[(0.5, PALE)], SLATE);
    for x in [-4.3, 4.3] {
        site.light_line([-0.7, 0.7 - RUN_M].map(|z| vec3(x, 0.0, z)), Vec3::Y, 0.07, CYAN);
    }
    for distance_m in (10..RUN_M as u8).step_by(10) {
        let mut paint = Site::default();
        paint.light_line([-4.0, 4.0].map(|x| vec3(x, 0.0, 0.0)), Vec3::Z, 0.06, AMBER);
        write_centred(&mut paint, &format!("{distance_m} m"), vec3(0.0, -1.3, 0.0), 0.8, PALE);
        site.add(&paint, on_floor(-f32::from(distance_m)));
    }
    site.block(&rectangle([-4.9, 4.9], [0.1 - RUN_M, 0.6 - RUN_M]), [0.0, 1.6], PALE);
    site.add(&hoop(6.2, 0.6, AMBER), at([0.0, 2.4, 1.5 - RUN_M], 0.0));
    site.add(&notice("strafing run", "hop, hold a side, turn into it"), at([-3.0, 0.0, -1.2], 0.0));
    site.add(&gaps(), at([-8.5, 0.0, -5.0], 0.0));
    site.add(&surf_ramp(), at([9.5, 0.0, -14.0], 0.0));
    site.mark("place_run", at([0.0, 0.0, -1.0], 0.0));
    site
}

/// Pads with ever wider gaps between them. The last ones need speed from hopping, or a teleport.
fn gaps() -> Site {
    const PAD_M: f32 = 6.0;
    let (mut site, mut near_m) = (Site::default(), 0.0);
    for gap_m in [2_u8, 3, 5, 7, 0] {
        let mut pad = deck(&rectangle([-2.0, 2.0], [-PAD_M, 0.0]), &[(0.3, PALE)], PAVING);
        if gap_m > 0 {
            let mut paint = Site::default();
            paint.light_line([-1.6, 1.6].map(|x| vec3(x, 0.0, 0.0)), Vec3::Z, 0.06, AMBER);
            write_centred(&mut paint, &format!("{gap_m} m"), vec3(0.0, -1.0, 0.0), 0.6, INK);
            pad.add(&paint, on_floor(0.5 - PAD_M));
        }
        site.add(&pad, at([0.0, 0.0, near_m], 0.0));
        near_m -= PAD_M + f32::from(gap_m);
    }
    site
}

/// A long ridge whose sides are too steep to stand on: hold toward it to stay up.
fn surf_ramp() -> Site {
    let (half_m, [low_m, high_m], length_m) = (4.2, [-3.0, 3.0], 48.0);
    let mut site = Site::default();
    let section = |z: f32| vec![vec3(-half_m, low_m, z), vec3(half_m, low_m, z), vec3(0.0, high_m, z)];
    site.mass(&[-length_m, 0.0].map(|z| (section(z), srgb(SLATE))));
    for side in [-1.0, 1.0] {
        let (foot, crest) = (vec3(side * half_m, low_m, 0.0), Vec3::Y * high_m);
        let outward = vec3(side * (high_m - low_m), half_m, 0.0).normalize();
        for share in [0.1, 0.92] {
            site.light_line(
                [-0.5, 0.5 - length_m].map(|z| foot.lerp(crest, share) + Vec3::Z * z),
                outward,
                0.07,
                MAGENTA,
            );
        }
    }
    site
}

/// Lays something that faces +Z on the floor, to be read by someone heading along -Z.
fn on_floor(z: f32) -> Affine3A {
    at([0.0, 0.0, z], 0.0) * Affine3A::from_rotation_x(-std::f32::consts::FRAC_PI_2)
}
