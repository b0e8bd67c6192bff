//! Axes out of the hand. Each point is swept along its path through both travel and spin, so none passes a wall.

use arrayvec::ArrayVec;
use echoform_assets::{Rigid, Side};
use glam::{Quat, Vec3};

use super::{Axe, AxeMotion, held};
use crate::STEP_S;
use crate::collision::{Collision, Hit, Shape};
use crate::enemy::{self, Enemy};
use crate::entity::{Entities, Id};
use crate::event::EventKind;
use crate::level::{Layer, PlatformId};
use crate::player::{Met, Player, Presence};
use crate::step::Step;
use crate::weapon::Weapon;

/// A point's path is swept as chords of at most this much spin.
const CHORD_RAD: f32 = 0.25;
/// A slower axe bounces off a character harmlessly.
const HARMFUL_SPEED_MPS: f32 = 4.0;
/// A slower bounce on a floor is the last.
const REST_SPEED_MPS: f32 = 1.2;
/// A stuck blade is shown this far in, which is less than its distance from the far side of a 1 cm wall.
const BITE_M: f32 = 0.005;
const RECALL_ACCELERATION_MPS2: f32 = 70.0;
/// What an axe weighs, for the props that it hits.
const MASS_KG: f32 = 1.2;
/// An echo's throw does this share of the player's, who is one against many.
const HOSTILE_SHARE: f32 = 0.4;

/// Moves the axes that are out of the hand.
pub(crate) fn fly(entities: &mut Entities, player: &mut Player, presence: &Presence, step: &mut Step) {
    let mut moving = ArrayVec::<Id, { super::MAX_AXES }>::new();
    for axe in entities.query_mut::<&mut Axe>() {
        match axe.motion {
            AxeMotion::Held(_) => {}
            AxeMotion::Lodged { platform: PlatformId::GROUND, platform_from_axe } => {
                axe.world_from_axe = platform_from_axe;
            }
            AxeMotion::Lodged { platform, platform_from_axe } if step.collision.has(platform) => {
                axe.world_from_axe = step.collision.world_from_platform(platform) * platform_from_axe;
            }
            _ => moving.push(Id(axe.id)),
        }
    }
    moving.sort_unstable();
    for id in moving {
        let Some(mut axe) = entities.get_mut::<Axe>(id).copied() else { continue };
        let lasts = match axe.motion {
            AxeMotion::Flying { velocity_mps, spin_rad_per_s } if axe.hostile => {
                assail(&mut axe, velocity_mps, spin_rad_per_s, (player, presence), step)
            }
            AxeMotion::Flying { velocity_mps, spin_rad_per_s } => {
                tumble(&mut axe, velocity_mps, spin_rad_per_s, entities, step)
            }
            AxeMotion::Returning { to, speed_mps }
                if held(entities)[to as usize].is_none() && !presence.hands[to as usize].has_prop =>
            {
                come_back(&mut axe, (to, presence.hands[to as usize].world_from_grip), speed_mps, step);
                true
            }
            // The hand that called it is full, or what it was stuck in has gone.
            _ => {
                axe.motion = AxeMotion::Flying { velocity_mps: Vec3::ZERO, spin_rad_per_s: Vec3::ZERO };
                true
            }
        };
        match entities.get_mut(id) {
            Some(kept) if lasts => *kept = axe,
            _ => _ = entities.despawn(id),
        }
    }
}

fn come_back(axe: &mut Axe, (to, world_from_grip): (Side, Rigid), speed_mps: f32, step: &mut Step) {
    let distance_m = axe.world_from_axe.position.distance(world_from_grip.position);
    // From far away, or after a flying player, it still arrives within a second or two.
    let top_speed_mps = step.world.weapon(axe.weapon).recall_speed_mps + 2.0 * distance_m;
    let speed_mps = (speed_mps + (RECALL_ACCELERATION_MPS2 + distance_m) * STEP_S).min(top_speed_mps);
    let share = (speed_mps * STEP_S / distance_m.max(1e-6)).min(1.0);
    axe.world_from_axe = axe.world_from_axe.lerp(world_from_grip, share);
    axe.motion = AxeMotion::Returning { to, speed_mps };
    if share == 1.0 {
        axe.motion = AxeMotion::Held(to);
        step.emit(EventKind::Catch, world_from_grip.position).felt_in(to);
    }
}

/// One step of free flight, up to whatever it lands on. Gives its path and its new velocity too.
fn advance(axe: &mut Axe, old_velocity_mps: Vec3, spin_rad_per_s: Vec3, step: &Step) -> (Path, Vec3, Option<Landing>) {
    let weapon = step.world.weapon(axe.weapon);
    let velocity_mps = old_velocity_mps - Vec3::Y * crate::GRAVITY_MPS2 * STEP_S;
    let path = Path {
        start: axe.world_from_axe,
        centre_m: weapon.centre_m,
        travel_m: old_velocity_mps.midpoint(velocity_mps) * STEP_S,
        turn_rad: spin_rad_per_s * STEP_S,
    };
    let landing = path.first_landing(weapon, &step.collision);
    axe.world_from_axe = path.at(landing.map_or(1.0, |landing| landing.fraction));
    axe.motion = AxeMotion::Flying { velocity_mps, spin_rad_per_s };
    (path, velocity_mps, landing)
}

/// One step of an echo's axe. Tells whether it still exists.
fn assail(
    axe: &mut Axe,
    old_velocity_mps: Vec3,
    spin_rad_per_s: Vec3,
    (player, presence): (&mut Player, &Presence),
    step: &mut Step,
) -> bool {
    let (weapon, (_, velocity_mps, landing)) =
        (step.world.weapon(axe.weapon), advance(axe, old_velocity_mps, spin_rad_per_s, step));
    let centre_m = axe.world_from_axe.transform_point(weapon.centre_m);
    match (presence.meet(centre_m, weapon.reach_m() / 4.0), landing) {
        (Some(Met::Body), _) => player.hurt(weapon.thrown_damage * HOSTILE_SHARE, centre_m, velocity_mps, step),
        (Some(Met::Guard(side)), _) => step.emit(EventKind::Block, centre_m).toward(-velocity_mps).felt_in(side),
        (None, Some(landing)) => knock(&landing.hit, velocity_mps, step),
        (None, None) => return centre_m.y > step.world.level.kill_height_m(),
    }
    step.emit(EventKind::Shatter, centre_m).toward(-velocity_mps);
    false
}

/// Pushes a prop that an axe lands on. One that is lighter than the axe is carried along at its speed, and no faster.
fn knock(hit: &Hit, relative_mps: Vec3, step: &mut Step) {
    let prop_kg = hit.platform.prop().map_or(0.0, |prop| step.world.level.props()[prop].mass_kg);
    step.pushes.impulse(hit.platform, hit.point, relative_mps * (MASS_KG * prop_kg / (MASS_KG + prop_kg)));
}

/// One step of any other axe in the air. Tells whether it still exists.
fn tumble(
    axe: &mut Axe,
    old_velocity_mps: Vec3,
    spin_rad_per_s: Vec3,
    entities: &mut Entities,
    step: &mut Step,
) -> bool {
    let (weapon, (path, velocity_mps, landing)) =
        (step.world.weapon(axe.weapon), advance(axe, old_velocity_mps, spin_rad_per_s, step));
    let centres_m = [path.start, axe.world_from_axe].map(|pose| pose.transform_point(weapon.centre_m));
    if !axe.spent
        && velocity_mps.length() > HARMFUL_SPEED_MPS
        && let Some((id, _)) = enemy::first_passed(entities, centres_m, weapon.reach_m() / 2.0, &step.collision)
        && let Some(enemy) = entities.get_mut::<Enemy>(id)
    {
        axe.spent = true;
        enemy.hurt(weapon.thrown_damage, centres_m[1], velocity_mps, step);
        step.emit(EventKind::Impact, centres_m[1]).toward(-velocity_mps);
        let rebound_mps = (-velocity_mps.with_y(0.0).normalize_or_zero() + Vec3::Y) * HARMFUL_SPEED_MPS / 3.0;
        axe.motion = AxeMotion::Flying { velocity_mps: rebound_mps, spin_rad_per_s: spin_rad_per_s * -weapon.bounce };
        return true;
    }
    match landing {
        Some(landing) => land(axe, &landing, velocity_mps, spin_rad_per_s, step),
        None => axe.world_from_axe.position.y > step.world.level.kill_height_m(),
    }
}

/// Sticks, breaks, bounces or comes to rest. Tells whether the axe still exists.
fn land(axe: &mut Axe, landing: &Landing, velocity_mps: Vec3, spin_rad_per_s: Vec3, step: &mut Step) -> bool {
    let (weapon, hit) = (step.world.weapon(axe.weapon), landing.hit);
    let surface_mps = step.collision.platform_velocity(hit.platform, hit.point);
    let relative_mps = velocity_mps - surface_mps;
    let closing_mps = -relative_mps.dot(hit.normal);
    let sticks = landing.is_blade && closing_mps >= weapon.stick_speed_mps;
    if closing_mps > REST_SPEED_MPS {
        step.emit(EventKind::Impact, hit.point).toward(hit.normal);
        knock(&hit, relative_mps, step);
    }
    if !landing.is_blade && closing_mps >= weapon.break_speed_mps {
        step.emit(EventKind::Shatter, hit.point).toward(hit.normal);
        return false;
    }
    if sticks || (relative_mps.length() < REST_SPEED_MPS && hit.normal.y > 0.5) {
        if sticks {
            axe.world_from_axe.position -= hit.normal * (weapon.radius_m + BITE_M);
        } else {
            lay_down(axe, &hit, weapon);
        }
        let platform_from_axe = step.collision.world_from_platform(hit.platform).inverse() * axe.world_from_axe;
        axe.motion = AxeMotion::Lodged { platform: hit.platform, platform_from_axe };
    } else {
        let sliding_mps = relative_mps.reject_from_normalized(hit.normal) * (1.0 + weapon.bounce) / 2.0;
        let rebound_mps = hit.normal * (closing_mps.abs() * weapon.bounce).max(0.2);
        let spin_rad_per_s = spin_rad_per_s * -weapon.bounce;
        axe.motion = AxeMotion::Flying { velocity_mps: surface_mps + sliding_mps + rebound_mps, spin_rad_per_s };
    }
    true
}

/// Turns an axe on to its side, flat on the surface that it has stopped on.
fn lay_down(axe: &mut Axe, hit: &Hit, weapon: &Weapon) {
    let side = axe.world_from_axe.rotation * Vec3::X;
    let topple = Quat::from_rotation_arc((side * side.dot(hit.normal).signum()).normalize(), hit.normal);
    let from_contact_m = topple * (axe.world_from_axe.position - hit.point);
    let position = hit.point + from_contact_m.reject_from_normalized(hit.normal) + hit.normal * weapon.radius_m;
    axe.world_from_axe = Rigid::new(position, (topple * axe.world_from_axe.rotation).normalize());
}

/// A step's travel and spin.
struct Path {
    start: Rigid,
    /// What it spins about, in its own space.
    centre_m: Vec3,
    travel_m: Vec3,
    turn_rad: Vec3,
}

#[derive(Clone, Copy)]
struct Landing {
    /// Of the step.
    fraction: f32,
    hit: Hit,
    is_blade: bool,
}

impl Path {
    fn at(&self, fraction: f32) -> Rigid {
        let rotation = (Quat::from_scaled_axis(self.turn_rad * fraction) * self.start.rotation).normalize();
        let centre_m = self.start.transform_point(self.centre_m) + self.travel_m * fraction;
        Rigid::new(centre_m - rotation * self.centre_m, rotation)
    }

    fn first_landing(&self, weapon: &Weapon, collision: &Collision) -> Option<Landing> {
        // Most steps are through open air, which one query of everything that the axe could touch shows.
        let centre_m = self.start.transform_point(self.centre_m);
        collision.overlap(Shape::capsule(centre_m, centre_m + self.travel_m, weapon.reach_m()), Layer::Projectiles)?;

        let chords = (self.turn_rad.length() / CHORD_RAD).ceil().clamp(1.0, 16.0);
        (0..chords as u32).find_map(|chord| {
            let (from, to) = (self.at(chord as f32 / chords), self.at((chord + 1) as f32 / chords));
            let landings = weapon.points_m().filter_map(|(point_m, is_blade)| {
                let (start_m, end_m) = (from.transform_point(point_m), to.transform_point(point_m));
                let hit =
                    collision.sweep(Shape::sphere(start_m, weapon.radius_m), end_m - start_m, Layer::Projectiles)?;
                Some(Landing { fraction: (chord as f32 + hit.fraction) / chords, hit, is_blade })
            });
            landings.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
        })
    }
}
