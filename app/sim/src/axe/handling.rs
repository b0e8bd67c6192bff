//! What the player's hands do with axes: grab, throw and call back.

use std::f32::consts::TAU;

use echoform_assets::{Rigid, Side};
use glam::{Quat, Vec3};

use super::{Axe, AxeMotion, add};
use crate::command::{Action, Controls};
use crate::enemy::{self, Hurl};
use crate::entity::{Entities, Id};
use crate::event::EventKind;
use crate::figure::nearest_on_segment;
use crate::level::Layer;
use crate::player::{Player, Presence};
use crate::step::Step;
use crate::weapon::Weapon;

/// How near to its handle a hand has to close to take an axe.
const GRAB_REACH_M: f32 = 0.25;
/// With nothing under the crosshair, the animated throw is aimed this far off.
const FURTHEST_AIM_M: f32 = 30.0;
/// An echo's throw is slow enough to be dodged, or caught.
const HURLED_MPS: f32 = 10.0;
const FASTEST_SPIN_RAD_PER_S: f32 = 60.0;

/// Keeps each held axe in its hand, or throws it. `aimed_at_m` is where the animated throw is going, as it lets go.
pub(crate) fn carry(
    entities: &mut Entities,
    (player, presence): (&Player, &Presence),
    (controls, aimed_at_m): (&Controls, Option<Vec3>),
    step: &mut Step,
) {
    for axe in entities.query_mut::<&mut Axe>() {
        let AxeMotion::Held(side) = axe.motion else { continue };
        axe.world_from_axe = presence.hands[side as usize].world_from_grip;
        if let Some(target_m) = aimed_at_m.filter(|_| side == Side::Right) {
            throw_at(axe, target_m, step.world.weapon(axe.weapon).animated_speed_mps, step);
        } else if controls.released(Action::grip(side)) {
            let gain = step.world.weapon(axe.weapon).throw_gain;
            let (velocity_mps, spin_rad_per_s) = player.release(side, gain, &step.collision);
            let spin_rad_per_s = spin_rad_per_s.clamp_length_max(FASTEST_SPIN_RAD_PER_S);
            axe.motion = AxeMotion::Flying { velocity_mps, spin_rad_per_s };
        } else {
            continue;
        }
        axe.spent = false;
        keep_this_side_of_walls(axe, presence.head_m, step);
        step.emit(EventKind::Throw, axe.world_from_axe.position).felt_in(side);
    }
}

/// Sends a weapon from an echo's hand through a point.
pub(crate) fn hurl(entities: &mut Entities, Hurl { weapon, world_from_grip }: Hurl, target_m: Vec3, step: &mut Step) {
    let mut axe =
        Axe { owned: false, hostile: true, ..Axe::new(weapon, world_from_grip, AxeMotion::Held(Side::Right)) };
    throw_at(&mut axe, target_m, HURLED_MPS, step);
    step.emit(EventKind::EnemyThrow, world_from_grip.position).toward(target_m - world_from_grip.position);
    add(entities, axe);
}

/// Closes a hand on the nearest axe in reach, and tells whether there was one.
pub(crate) fn grab(entities: &mut Entities, (side, world_from_grip): (Side, Rigid), step: &mut Step) -> bool {
    let is_in_reach = |_: &Axe, distance_m| distance_m < GRAB_REACH_M;
    let Some(axe) = nearest(entities, world_from_grip.position, is_in_reach, step) else { return false };
    (axe.owned, axe.hostile, axe.motion) = (true, false, AxeMotion::Held(side));
    step.emit(EventKind::Catch, world_from_grip.position).felt_in(side);
    true
}

/// Calls back the player's nearest axe, or else makes one.
pub(crate) fn call(entities: &mut Entities, (side, world_from_grip): (Side, Rigid), step: &mut Step) {
    let (is_studio, hand_m) = (step.world.studio, world_from_grip.position);
    let answers = |axe: &Axe, _| match axe.motion {
        AxeMotion::Held(_) => false,
        AxeMotion::Returning { to, .. } => to == side,
        _ => axe.owned && !is_studio,
    };
    match nearest(entities, hand_m, answers, step) {
        None => conjure(entities, (side, world_from_grip), step),
        Some(Axe { motion: AxeMotion::Returning { .. }, .. }) => {}
        Some(axe) => {
            axe.motion = AxeMotion::Returning { to: side, speed_mps: 0.0 };
            step.emit(EventKind::Recall, axe.world_from_axe.position).felt_in(side);
        }
    }
}

/// So that an armed player is never left without one. An axe that is on its way arrives at once.
pub(crate) fn conjure(entities: &mut Entities, (side, world_from_grip): (Side, Rigid), step: &mut Step) {
    let is_coming = |axe: &Axe, _| matches!(axe.motion, AxeMotion::Returning { to, .. } if to == side);
    match nearest(entities, world_from_grip.position, is_coming, step) {
        Some(axe) => axe.motion = AxeMotion::Held(side),
        None if step.world.arms_the_player() => add(entities, Axe::new(0, world_from_grip, AxeMotion::Held(side))),
        None => return,
    }
    step.emit(EventKind::Catch, world_from_grip.position).felt_in(side);
}

/// Of the axes that `counts`, given how far the handle of each is from a hand.
fn nearest<'a>(
    entities: &'a mut Entities,
    hand_m: Vec3,
    counts: impl Fn(&Axe, f32) -> bool,
    step: &Step,
) -> Option<&'a mut Axe> {
    let distances_m = entities.query_mut::<&Axe>().into_iter().filter_map(|axe| {
        let top_m = axe.world_from_axe.transform_point(step.world.weapon(axe.weapon).centre_m * 1.5);
        let distance_m = nearest_on_segment([axe.world_from_axe.position, top_m], hand_m).distance(hand_m);
        counts(axe, distance_m).then_some((distance_m, axe.id))
    });
    let (_, id) = distances_m.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
    entities.get_mut(Id(id))
}

/// The point under the crosshair.
pub(crate) fn aim_point_m(player: &Player, controls: &Controls, entities: &Entities, step: &Step) -> Vec3 {
    let eyes = player.raw().head.filter(|head| head.is_finite()).unwrap_or_else(|| player.body.eyes());
    let aim = player.world_from_aim(controls.aim, eyes, &step.collision);
    let ray_m = aim.forward() * FURTHEST_AIM_M;
    let end_m =
        step.collision.ray(aim.position, ray_m, Layer::Projectiles).map_or(aim.position + ray_m, |hit| hit.point);
    enemy::first_passed(entities, [aim.position, end_m], 0.1, &step.collision).map_or(end_m, |(_, point_m)| point_m)
}

/// Launches an axe on the arc through a point, spinning end over end so as to arrive blade first.
fn throw_at(axe: &mut Axe, target_m: Vec3, speed_mps: f32, step: &Step) {
    let weapon = step.world.weapon(axe.weapon);
    let centre_m = axe.world_from_axe.transform_point(weapon.centre_m);
    let time_s = (centre_m.distance(target_m) / speed_mps).max(0.02);
    let fall_mps = Vec3::Y * crate::GRAVITY_MPS2 * time_s;
    let velocity_mps = (target_m - centre_m) / time_s + fall_mps / 2.0;

    let facing = Quat::from_rotation_y(crate::figure::yaw_rad(velocity_mps));
    let handle = facing.conjugate() * axe.world_from_axe.rotation * Vec3::Y;
    let pitch_rad = handle.z.atan2(handle.y);
    let rotation = facing * Quat::from_rotation_x(pitch_rad);
    axe.world_from_axe = Rigid::new(centre_m - rotation * weapon.centre_m, rotation);

    let arrival_mps = velocity_mps - fall_mps;
    let arrival_pitch_rad = arrival_mps.y.atan2(arrival_mps.with_y(0.0).length()) - 0.35;
    // The blade leads the centre, so it lands a little earlier.
    let spin_s = (time_s - weapon.reach_m() / 2.0 / speed_mps).max(0.02);
    let spin_rad_per_s = forward_spin_rad_per_s(pitch_rad - arrival_pitch_rad, spin_s, weapon);
    axe.motion = AxeMotion::Flying { velocity_mps, spin_rad_per_s: facing * Vec3::NEG_X * spin_rad_per_s };
}

/// The rate nearest to the weapon's own that turns by `angle_rad` and a whole number of turns in `time_s`.
fn forward_spin_rad_per_s(angle_rad: f32, time_s: f32, weapon: &Weapon) -> f32 {
    let turns = ((weapon.animated_spin_rad_per_s * time_s - angle_rad) / TAU).round();
    ((angle_rad + turns * TAU) / time_s).clamp(0.0, FASTEST_SPIN_RAD_PER_S)
}

/// Hands go through walls, so an axe that is let go in or beyond one starts from the player's side of it.
fn keep_this_side_of_walls(axe: &mut Axe, head_m: Vec3, step: &Step) {
    let weapon = step.world.weapon(axe.weapon);
    for (point_m, _) in weapon.points_m().chain(weapon.points_m()) {
        let point_m = axe.world_from_axe.transform_point(point_m);
        if let Some(hit) = step.collision.ray(head_m, point_m - head_m, Layer::Projectiles) {
            axe.world_from_axe.position += hit.normal * ((hit.point - point_m).dot(hit.normal) + 2.0 * weapon.radius_m);
        }
    }
}
