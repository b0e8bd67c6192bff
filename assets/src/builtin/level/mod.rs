//! The built-in level: islands in a dusk sky, joined by bridges.
//!
//! The studio is at the origin. The obstacle course is to the east (+X), the platforms to the south (+Z) and the
//! arena to the west, and north of the arena are the crags, inside their ring of cubes. The yard, with the
//! loose props, is off the bridge to the arena.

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
mod yard;

use glam::Vec3;

use self::architecture::{bridge, outcrop};
use self::outline::{at, bearing, raised};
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
    platforms::build(&mut model);
    arena::build(&mut model);
    yard::build(&mut model);
    terrain::build(&mut model);
    cubes::build(&mut model);
    // Last, so that the menu lists the other areas before its many obstacles.
    course::build(&mut model);
    bridges().finish(&mut model, "bridges", Vec3::ZERO);
    // Left out of the shadow map, which would otherwise be stretched over the whole sky.
    let far = outcrops().finish(&mut model, "outcrops", Vec3::ZERO);
    model.nodes[far].extras.insert("shadow".into(), false.into());
    for root in model.nodes.iter_mut().filter(|node| node.parent.is_none()) {
        root.extras.insert("backfaces".into(), false.into());
    }
    model
}

fn outcrops() -> Site {
    let mut site = Site::default();
    // Bearing, distance, height of the ground, radius and the butte's height. None is toward the sun.
    for (degrees, distance_m, y, radius_m, height_m) in [
        (42.0, 135.0, -6.0, 17.0, 22.0),
        (62.0, 110.0, 10.0, 7.0, 6.0),
        (112.0, 140.0, -12.0, 15.0, 14.0),
        (168.0, 125.0, -4.0, 13.0, 19.0),
        (204.0, 115.0, 6.0, 9.0, 7.0),
        (236.0, 140.0, -8.0, 20.0, 24.0),
        (282.0, 125.0, 3.0, 11.0, 13.0),
    ] {
        site.add(&outcrop(radius_m, height_m), at(raised(bearing(degrees, distance_m), y), degrees * 3.0));
    }
    site
}

fn bridges() -> Site {
    let mut site = Site::default();
    for (start, heading, from_m, to_m, color) in [
        (Vec3::ZERO, 90.0, studio::RADIUS_M, course::CENTRE.x - course::HALF_LENGTH_M, CYAN),
        (Vec3::ZERO, 180.0, studio::RADIUS_M, platforms::CENTRE.z - platforms::RADIUS_M, AMBER),
        (Vec3::ZERO, 270.0, studio::RADIUS_M, -arena::CENTRE.x - arena::RADIUS_M, MAGENTA),
        (yard::CENTRE.with_z(0.0), 180.0, 1.9 + BRIDGE_OVERLAP_M, yard::CENTRE.z - yard::RADIUS_M, AMBER),
        (arena::CENTRE, 0.0, arena::RADIUS_M, -terrain::LANDING.z, CYAN),
    ] {
        let span = bridge(to_m - from_m + 2.0 * BRIDGE_OVERLAP_M, color);
        site.add(&span, at(start, heading) * at([0.0, 0.0, BRIDGE_OVERLAP_M - from_m], 0.0));
    }
    site
}
