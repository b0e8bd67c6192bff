//! An upright capsule that is moved by displacements. It knows nothing of velocity, input or time.
//!
//! Its position, called `base` throughout, is the centre of its lower sphere.

mod ground;
mod planes;
mod push;
mod walk;

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3};

use crate::collision::{Collision, Nearby, Pill, Touch};
use crate::level::PlatformId;
use crate::movement::Tuning;
pub(crate) use ground::Ground;
use planes::MAX_PLANES;
pub(crate) use planes::Planes;
pub(crate) use push::Pushed;

/// The gap that the capsule keeps from everything.
pub(crate) const SKIN_M: f64 = 0.005;
/// How far into that gap a sweep may go unnoticed. With none it catches on seams; much more shows as bounce.
const SLACK_M: f64 = 5.0e-5;

/// A capsule's size and abilities, among the triangles around it.
#[derive(Clone, Copy)]
pub(crate) struct Capsule<'a> {
    pub nearby: &'a Nearby<'a>,
    /// With the skin.
    pub radius: f64,
    /// From the centre of the lower sphere to that of the upper one.
    pub spine: f64,
    /// The least upward part of the normal of ground. Above 1, nothing is ground.
    pub min_up: f64,
    pub step: f64,
    /// A platform to pass through.
    pub ignored: Option<PlatformId>,
}

/// The end of a move through the air.
pub(crate) struct Slid {
    pub base: DVec3,
    /// What it slid along, which leaves out the ground that it landed on.
    pub planes: Planes,
    pub ground: Option<Ground>,
    /// The part of the move that was still to come on landing.
    pub left: f64,
}

impl<'a> Capsule<'a> {
    pub fn new(nearby: &'a Nearby<'a>, height_m: f64, tuning: &Tuning) -> Capsule<'a> {
        let (radius, limit) = (f64::from(tuning.radius_m), f64::from(tuning.max_slope_deg));
        // A ramp modelled at exactly the limit is ground, however its corners were rounded.
        let min_up = if limit < 0.0 { 2.0 } else { limit.to_radians().cos() - 1.0e-4 };
        let (spine, step) = ((height_m - 2.0 * radius).max(0.0), f64::from(tuning.step_height_m));
        Capsule { nearby, radius: radius + SKIN_M, spine, min_up, step, ignored: None }
    }

    /// The box that a capsule's queries keep within when it goes no further than `travel` along each axis.
    pub fn reach(base: DVec3, height_m: f64, travel: DVec3, tuning: &Tuning) -> [DVec3; 2] {
        let (radius, step) = (f64::from(tuning.radius_m), f64::from(tuning.step_height_m));
        let around = travel + DVec3::new(0.0, step + travel.x + travel.z + 0.03, 0.0) + (radius + 0.03);
        [base - around, base + around + DVec3::Y * (height_m - 2.0 * radius)]
    }

    /// The same capsule with nothing counting as ground.
    pub fn slippery(self) -> Capsule<'a> {
        Capsule { min_up: 2.0, ..self }
    }

    /// Moves along whatever is in the way, never landing.
    pub fn slide(&self, base: DVec3, motion: DVec3) -> Slid {
        self.slippery().fall(base, motion, 0.0)
    }

    /// Moves along whatever is in the way until it lands. Ground that would turn the whole motion upward by more than
    /// `launch_rise` is a ramp to fly off, not a place to land.
    pub fn fall(&self, base: DVec3, motion: DVec3, launch_rise: f64) -> Slid {
        let mut slid = Slid { base, planes: Planes::default(), ground: None, left: 1.0 };
        let mut allowed = motion;
        while let Some(touch) = self.cast(slid.base, allowed * slid.left) {
            slid.base += allowed * (slid.left * touch.fraction);
            slid.left *= 1.0 - touch.fraction;
            let contact = touch.contact;
            // Brushing an edge on the way up must not end a jump.
            let may_land = allowed.y <= 0.0 || contact.on_face;
            if may_land && allowed.reject_from_normalized(contact.normal).y <= launch_rise {
                slid.ground = self.support(slid.base, &contact, None, allowed);
            }
            if slid.ground.is_some() || !slid.planes.add(contact.normal) {
                return slid;
            }
            slid.ground = self.wedge(&slid.planes, &contact).filter(|_| motion.y < 0.0);
            if slid.ground.is_some() {
                return slid;
            }
            allowed = slid.planes.clip(motion);
        }
        slid.base += allowed * slid.left;
        slid
    }

    /// How much of `wanted` more height there is room for.
    pub fn headroom(&self, base: DVec3, wanted: f64) -> f64 {
        self.cast(base, DVec3::Y * wanted).map_or(wanted, |touch| wanted * touch.fraction)
    }

    fn pill(&self, base: DVec3) -> Pill {
        Pill { a: base, b: base + DVec3::Y * self.spine, radius: self.radius }
    }

    fn cast(&self, base: DVec3, motion: DVec3) -> Option<Touch> {
        if motion == DVec3::ZERO { None } else { self.nearby.sweep(&self.pill(base), motion, SLACK_M, self.ignored) }
    }
}

/// Where [`move_capsule`] leaves a capsule.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CapsuleMove {
    /// Its lowest point.
    pub feet: Vec3,
    /// The normals of the walls and ceilings that turned it aside.
    pub normals: ArrayVec<Vec3, MAX_PLANES>,
    /// The normal of the ground that it stands on, and what that belongs to.
    pub ground: Option<(Vec3, PlatformId)>,
}

/// Moves an upright capsule as far as it can go by a displacement, for movement rules other than a [`Walker`]'s.
///
/// It is first pushed out of whatever it starts in. If it is on ground and the displacement does not rise, it walks:
/// up and down slopes and steps. Otherwise it slides along what it meets, and stops falling when it lands.
///
/// [`Walker`]: crate::Walker
pub fn move_capsule(
    feet: Vec3,
    height_m: f32,
    displacement: Vec3,
    tuning: &Tuning,
    collision: &Collision,
) -> CapsuleMove {
    let lift = DVec3::Y * f64::from(tuning.radius_m);
    let (start, motion, height) = (feet.as_dvec3() + lift, displacement.as_dvec3(), f64::from(height_m));
    let mut nearby = Nearby::new(*collision);
    nearby.fetch(Capsule::reach(start, height, motion.abs(), tuning));
    let capsule = Capsule::new(&nearby, height, tuning);
    let start = capsule.push_out(start).base;
    let standing = capsule.ground_at(start).filter(|_| motion.y <= 0.0);
    let (base, planes, ground) = match standing {
        Some((start, ground)) => {
            let walked = capsule.walk(start, ground, motion.with_y(0.0), f64::INFINITY);
            (walked.base, walked.walls, walked.ground)
        }
        None => {
            let slid = capsule.fall(start, motion, f64::INFINITY);
            (slid.base, slid.planes, slid.ground)
        }
    };
    CapsuleMove {
        feet: (base - lift).as_vec3(),
        normals: planes.0.iter().map(|normal| normal.as_vec3()).collect(),
        ground: ground.map(|ground| (ground.normal.as_vec3(), ground.platform)),
    }
}
