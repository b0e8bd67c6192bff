//! The built-in level: islands in a dusk sky, joined by bridges.
//!
//! The studio is at the origin. The obstacle course is to the east (+X), the platforms to the south (+Z) and the
//! arena to the west, and north of the arena are the crags, inside their ring of cubes.

mod architecture;
mod arena;
mod course;
mod cubes;
mod font;
mod outline;
mod palette;
mod platforms;
mod run;
mod signs;
mod site;
mod studio;
mod surface_nets;
mod terrain;
#[cfg(test)]
mod tests;

use glam::Vec3;

use self::architecture::bridge;
use self::outline::at;
use self::palette::{AMBER, CYAN, MAGENTA};
use self::site::Site;
use crate::Model;

/// How far a bridge runs into the deck at each end.
const BRIDGE_OVERLAP_M: f32 = 0.5;

/// The playground. The spawn is at the origin facing -Z, on a floor at y = 0 that is flat and open for 8 m all round.
pub fn level() -> Model {
    let (materials, images) = palette::materials();
    let mut model = Model { materials, images, ..Model::default() };
    studio::build(&mut model);
    course::build(&mut model);
    platforms::build(&mut model);
    arena::build(&mut model);
    terrain::build(&mut model);
    cubes::build(&mut model);
    bridges().finish(&mut model, "bridges", Vec3::ZERO);
    model
}

fn bridges() -> Site {
    let mut site = Site::default();
    for (start, heading, from_m, to_m, color) in [
        (Vec3::ZERO, 90.0, studio::RADIUS_M, course::CENTRE.x - course::HALF_LENGTH_M, CYAN),
        (Vec3::ZERO, 180.0, studio::RADIUS_M, platforms::CENTRE.z - platforms::RADIUS_M, AMBER),
        (Vec3::ZERO, 270.0, studio::RADIUS_M, -arena::CENTRE.x - arena::RADIUS_M, MAGENTA),
        (arena::CENTRE, 0.0, arena::RADIUS_M, -terrain::LANDING.z, CYAN),
    ] {
        let span = bridge(to_m - from_m + 2.0 * BRIDGE_OVERLAP_M, color);
        site.add(&span, at(start, heading) * at([0.0, 0.0, BRIDGE_OVERLAP_M - from_m], 0.0));
    }
    site
}
