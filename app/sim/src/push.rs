//! What runs into the loose props during a step. Systems note it here, and the props take it all at the end.
//!
//! Characters are not bodies in rapier, where they would have infinite mass and squeeze props through walls. Each
//! touch is an impulse from a finite mass instead, which also leaves nothing to remember across a rewind.

use arrayvec::ArrayVec;
use echoform_assets::Side;
use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};

use crate::collision::{Collision, Shape};
use crate::level::{Layer, PlatformId};
use crate::walker::{WalkEvents, Walker};
use crate::{GRAVITY_MPS2, STEP_S};

/// Less than a person's, because a walker accelerates several times harder than one. It can shift about 150 kg.
const PUSHING_KG: f32 = 25.0;
const WEIGHT_KG: f32 = 70.0;
/// A walker presses on a prop with at most this many times the prop's weight, or a light one would squirt out.
const MOST_LOAD: f32 = 2.0;
/// How far beyond its surface a capsule is felt. It must be more than the skin that keeps it off a prop.
const FEELER_M: f32 = 0.02;

/// A moving capsule, in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limb {
    pub ends_m: [Vec3; 2],
    pub radius_m: f32,
    pub velocity_mps: Vec3,
    /// How much of the body is behind it.
    pub mass_kg: f32,
    pub kind: LimbKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LimbKind {
    /// A whole character, who slides a prop and does not tip it.
    Trunk,
    /// The player's forearm, or what that hand holds.
    Hand(Side),
    /// A leg, or an echo's blow.
    Other,
}

impl Limb {
    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.ends_m).loosened(self.reach_m())
    }

    /// The radius within which a prop is touched.
    pub fn reach_m(&self) -> f32 {
        self.radius_m + if self.kind == LimbKind::Trunk { FEELER_M } else { 0.0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Push {
    /// It leaves alone the prop that its owner stands on.
    Limb { limb: Limb, footing: Option<PlatformId> },
    /// `wakes` is false for a steady load, which a sleeping prop has already settled under.
    Impulse { prop: usize, point_m: Vec3, impulse_ns: Vec3, wakes: bool },
}

/// In a melee, any past the last that fits are dropped. A limb that is still touching pushes again in the next step.
#[derive(Default)]
pub(crate) struct Pushes(pub ArrayVec<Push, 96>);

impl Pushes {
    pub fn limb(&mut self, limb: Limb, footing: Option<PlatformId>, collision: &Collision) {
        if collision.loose().is_some_and(|loose| loose.near(limb.bounds()).next().is_some()) {
            let _ = self.0.try_push(Push::Limb { limb, footing });
        }
    }

    /// Does nothing unless the platform is a prop.
    pub fn impulse(&mut self, platform: PlatformId, point_m: Vec3, impulse_ns: Vec3) {
        if let Some(prop) = platform.prop() {
            let _ = self.0.try_push(Push::Impulse { prop, point_m, impulse_ns, wakes: true });
        }
    }

    /// Lets a walker that has just stepped weigh on props and push them. `toward` is the way that it tried to go.
    pub fn walker(&mut self, walker: &mut Walker, walked: &WalkEvents, toward: Vec3, collision: &Collision) {
        let Some(loose) = collision.loose() else { return };
        let (feet_m, radius_m) = (walker.feet(collision), walker.radius_m());
        let ends_m = [radius_m, walker.height_m() - radius_m].map(|up_m| feet_m + Vec3::Y * up_m);
        let mut trunk = Limb { ends_m, radius_m, velocity_mps: Vec3::ZERO, mass_kg: PUSHING_KG, kind: LimbKind::Trunk };
        if loose.near(trunk.bounds()).next().is_none() {
            return;
        }
        trunk.velocity_mps = walker.velocity();
        let mass_kg = |prop: usize| collision.level().props()[prop].mass_kg;
        if let Some(prop) = walker.footing().and_then(PlatformId::prop) {
            let stopped_mps = GRAVITY_MPS2 * STEP_S + walked.landed_mps.unwrap_or(0.0) / 2.0;
            let impulse_ns = Vec3::NEG_Y * WEIGHT_KG.min(MOST_LOAD * mass_kg(prop)) * stopped_mps;
            let wakes = walked.landed_mps.is_some() || walker.ground_velocity() != Vec3::ZERO;
            let _ = self.0.try_push(Push::Impulse { prop, point_m: feet_m, impulse_ns, wakes });
        }
        // The controller stopped dead at the prop, as at a wall. Really the two go on together.
        let ahead_m = toward.with_y(0.0).normalize_or_zero() * 2.0 * FEELER_M;
        let raised_m = ends_m[0] + Vec3::Y * FEELER_M;
        if walked.bumped_mps > 0.0
            && let Some(hit) =
                collision.sweep(Shape::capsule(raised_m, ends_m[1], radius_m), ahead_m, Layer::Characters)
            && let Some(prop) = hit.platform.prop()
        {
            let inward = -hit.normal.with_y(0.0).normalize_or_zero();
            let (own_mps, its_mps) =
                (walked.bumped_mps, collision.platform_velocity(hit.platform, hit.point).dot(inward));
            let shared_mps = (PUSHING_KG * own_mps + mass_kg(prop) * its_mps) / (PUSHING_KG + mass_kg(prop));
            trunk.velocity_mps += inward * own_mps;
            walker.set_ground_velocity(walker.ground_velocity() + inward * shared_mps.clamp(0.0, own_mps));
        }
        let _ = self.0.try_push(Push::Limb { limb: trunk, footing: walker.footing() });
    }
}
