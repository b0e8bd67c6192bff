//! Turns what has run into the props into changes of their velocity.

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::parry::query::{Contact, contact};
use rapier3d::parry::shape::Capsule;

use super::{Physics, Prop};
use crate::entity::Entities;
use crate::event::EventKind;
use crate::level::{LevelProp, PlatformId};
use crate::push::{Limb, LimbKind, Push};
use crate::step::Step;

/// A prop leaves a limb that is inside it at this speed for each metre of depth.
const EJECTION_PER_S: f32 = 12.0;
const FASTEST_EJECTION_MPS: f32 = 1.0;
/// A gentler touch lets a prop sleep, or a hand resting on a boulder would keep it awake.
const WAKING_MPS: f32 = 0.02;
/// A hand feels a touch from the first speed, and in full at the second.
const FELT_MPS: [f32; 2] = [0.3, 4.0];
const TOUCH_QUIET_TICKS: u8 = 10;
/// A narrower gap gives no trustworthy normal.
const LEAST_GAP_M: f32 = 0.001;

pub(crate) fn take_pushes(entities: &mut Entities, physics: &Physics, step: &mut Step) {
    let sources = step.world.level.props();
    for index in 0..step.pushes.0.len() {
        match step.pushes.0[index] {
            Push::Impulse { prop: index, point_m, impulse_ns, wakes } => {
                if let Some(prop) = physics.prop(entities, index).filter(|prop| wakes || !prop.asleep) {
                    prop.strike(&sources[index], point_m - prop.world_from_prop.position, impulse_ns);
                }
            }
            Push::Limb { limb, footing } => {
                let near = physics.loose().near(limb.bounds()).map(|(index, _)| index);
                for index in near.filter(|&index| footing != Some(PlatformId::of_prop(index))) {
                    if let Some(prop) = physics.prop(entities, index) {
                        knock(prop, &sources[index], &limb, step);
                    }
                }
            }
        }
    }
    step.pushes.0.clear();
}

/// Where a segment is within `reach_m` of a prop, with `dist` from that reach. The first normal is the segment's.
pub(super) fn touch(prop: &Prop, source: &LevelProp, ends_m: [Vec3; 2], reach_m: f32) -> Option<Contact> {
    // About the prop's centre, where single precision is finest.
    let centre_m = prop.world_from_prop.position;
    let turned = Pose::from_rotation(prop.world_from_prop.rotation);
    let with_radius = |radius_m: f32| {
        let capsule = Capsule::new(ends_m[0] - centre_m, ends_m[1] - centre_m, radius_m);
        let gap_m = reach_m - radius_m;
        let found = contact(&Pose::IDENTITY, &capsule, &turned, &**source.shape, gap_m).ok().flatten();
        found.map(|found| Contact { dist: found.dist - gap_m, ..found })
    };
    // parry allocates for shapes that overlap, which the bare segment seldom does.
    let bare = with_radius(0.0).filter(|bare| bare.dist <= 0.0)?;
    if bare.dist + reach_m > LEAST_GAP_M { Some(bare) } else { with_radius(reach_m) }
}

/// A collision with no bounce between the prop and the limb's share of the body.
fn knock(prop: &mut Prop, source: &LevelProp, limb: &Limb, step: &mut Step) {
    let is_free = prop.hand.is_none() && prop.untouchable_ticks == 0;
    let Some(touch) = is_free.then(|| touch(prop, source, limb.ends_m, limb.reach_m())).flatten() else { return };
    let (mut normal, mut lever_m) = (touch.normal1, touch.point2);
    if limb.kind == LimbKind::Trunk {
        lever_m.y = 0.0;
        // The capsule's round foot would press a low prop into the floor.
        normal = normal.with_y(normal.y.max(0.0)).normalize_or_zero();
    }
    let depth_m = -touch.dist - (limb.reach_m() - limb.radius_m);
    let closing_mps = (limb.velocity_mps - prop.velocity_mps - prop.spin_rad_per_s.cross(lever_m)).dot(normal);
    let wanted_mps = closing_mps + (depth_m * EJECTION_PER_S).clamp(0.0, FASTEST_EJECTION_MPS);
    let arm_m = lever_m.cross(normal);
    let per_kg = 1.0 / source.mass_kg + arm_m.dot(prop.inverse_inertia(source) * arm_m);
    let impulse_ns = wanted_mps / (per_kg + 1.0 / limb.mass_kg);
    if impulse_ns * per_kg > if prop.asleep { WAKING_MPS } else { 0.0 } {
        prop.strike(source, lever_m, normal * impulse_ns);
        if let LimbKind::Hand(side) = limb.kind
            && closing_mps > FELT_MPS[0]
            && prop.quiet_ticks == 0
        {
            prop.quiet_ticks = TOUCH_QUIET_TICKS;
            let at_m = prop.world_from_prop.position + touch.point2;
            step.emit(EventKind::PropTouch, at_m).toward(-normal).as_strong_as(closing_mps / FELT_MPS[1]).felt_in(side);
        }
    }
}
