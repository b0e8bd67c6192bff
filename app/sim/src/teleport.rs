//! Aiming a teleport.

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3};

use crate::capsule::Capsule;
use crate::collision::{Collision, Contact, Nearby};
use crate::level::Layer;
use crate::movement::Tuning;

const MAX_POINTS: usize = 64;
/// The time of flight between points.
const SEGMENT_S: f64 = 0.045;

/// Where a teleport would go.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TeleportArc {
    /// The curve to draw, in the world, from the hand to whatever it hits.
    pub points: ArrayVec<Vec3, MAX_POINTS>,
    /// Where the feet would be, for [`Walker::place`](crate::Walker::place). None unless the capsule fits and can stand.
    pub landing: Option<Vec3>,
}

/// Throws an arc from a point in the world, for a capsule of a height.
pub fn teleport_arc(
    origin: Vec3,
    direction: Vec3,
    height_m: f32,
    tuning: &Tuning,
    collision: &Collision,
) -> TeleportArc {
    let mut arc = TeleportArc::default();
    let Some(direction) = direction.as_dvec3().try_normalize().filter(|_| origin.is_finite()) else { return arc };
    let point = |index: usize| {
        let time_s = index as f64 * SEGMENT_S;
        let mean_velocity = direction * f64::from(tuning.teleport_speed_mps)
            - DVec3::Y * (f64::from(crate::GRAVITY_MPS2) * time_s / 2.0);
        origin.as_dvec3() + mean_velocity * time_s
    };
    arc.points.push(origin);
    for index in 1..MAX_POINTS {
        let (from, to) = (point(index - 1), point(index));
        if let Some(touch) = collision.cast_ray(from, to - from, Layer::Characters) {
            arc.points.push(touch.contact.point.as_vec3());
            arc.landing = landing(&touch.contact, f64::from(height_m), tuning, collision);
            break;
        }
        arc.points.push(to.as_vec3());
    }
    arc
}

/// Stands a capsule on a spot, letting it shift by up to its radius, so that aiming at the foot of a wall works.
fn landing(spot: &Contact, height_m: f64, tuning: &Tuning, collision: &Collision) -> Option<Vec3> {
    let nearby = Nearby::new(*collision);
    let capsule = Capsule::new(&nearby, height_m, tuning);
    if spot.normal.y < capsule.min_up {
        return None;
    }
    let aimed = spot.point + DVec3::Y * (capsule.radius / spot.normal.y);
    let (base, _) = capsule.drop_to_ground(capsule.push_out(aimed).base, capsule.step, None, DVec3::ZERO)?;
    let near = (base - aimed).with_y(0.0).length() <= 1.5 * capsule.radius && base.y - aimed.y <= capsule.step;
    let same_side = nearby.ray(aimed, base - aimed).is_none();
    (near && same_side && capsule.fits(base)).then(|| (base - DVec3::Y * f64::from(tuning.radius_m)).as_vec3())
}
