//! What the player's hands do with axes: grab, throw and call back.

use std::f32::consts::TAU;

use echoform_assets::{Rigid, Side};
use glam::{Quat, Vec3};

use super::{Armoury, Axe, AxeMotion};
use crate::command::Controls;
use crate::enemy::Roster;
use crate::figure::nearest_on_segment;
use crate::player::Presence;
use crate::step::Step;
use crate::{Action, EventKind, Layer, Player, Weapon};

/// How near to its handle a hand has to close to take an axe.
const GRAB_REACH_M: f32 = 0.25;
/// A slower hand drops the axe, so its velocity is not boosted.
const TOSS_SPEED_MPS: f32 = 1.5;
/// With nothing under the crosshair, the animated throw is aimed this far off.
const FURTHEST_AIM_M: f32 = 30.0;
const FASTEST_SPIN_RAD_PER_S: f32 = 60.0;

impl Armoury {
    /// `aimed_at_m` is where the animated throw is going, in the step that it lets go.
    pub fn handle(
        &mut self,
        player: &Player,
        presence: &Presence,
        controls: &Controls,
        aimed_at_m: Option<Vec3>,
        step: &mut Step,
    ) {
        for side in Side::BOTH {
            let world_from_grip = presence.hands[side as usize].world_from_grip;
            let recalls = side == Side::Right && controls.pressed(Action::Recall);
            if (controls.pressed(Action::grip(side)) || recalls) && self.held_in(side).is_none() {
                self.fetch(side, world_from_grip, step);
            }
            if side == Side::Right && player.starts_throw() && self.held_in(side).is_none() {
                self.conjure(side, world_from_grip, step);
            }
            let Some(axe) = self.all.iter_mut().find(|axe| axe.motion == AxeMotion::Held(side)) else { continue };
            axe.world_from_axe = world_from_grip;
            if let Some(target_m) = aimed_at_m.filter(|_| side == Side::Right) {
                throw_at(axe, target_m, step);
            } else if controls.released(Action::grip(side)) {
                throw_by_hand(axe, player, side, step);
            } else {
                continue;
            }
            axe.spent = false;
            keep_this_side_of_walls(axe, presence.head_m, step);
            step.emit(EventKind::Throw, axe.world_from_axe.position).felt_in(side);
        }
    }

    /// Takes an axe within reach, else calls back the player's nearest, else makes one.
    fn fetch(&mut self, side: Side, world_from_grip: Rigid, step: &mut Step) {
        let distance_m = |axe: &Axe| {
            let top_m = axe.world_from_axe.transform_point(step.world.weapon(axe.weapon).centre_m * 1.5);
            nearest_on_segment([axe.world_from_axe.position, top_m], world_from_grip.position)
                .distance(world_from_grip.position)
        };
        let answers = |axe: &&mut Axe| match axe.motion {
            _ if distance_m(axe) < GRAB_REACH_M => true,
            AxeMotion::Held(_) => false,
            AxeMotion::Returning { to, .. } => to == side,
            _ => axe.owned,
        };
        let Some(axe) = self.all.iter_mut().filter(answers).min_by(|a, b| distance_m(a).total_cmp(&distance_m(b)))
        else {
            return self.conjure(side, world_from_grip, step);
        };
        let is_in_reach = distance_m(axe) < GRAB_REACH_M;
        axe.owned = true;
        if is_in_reach {
            axe.motion = AxeMotion::Held(side);
            step.emit(EventKind::Catch, world_from_grip.position).felt_in(side);
        } else if !matches!(axe.motion, AxeMotion::Returning { .. }) {
            axe.motion = AxeMotion::Returning { to: side, speed_mps: 0.0 };
            step.emit(EventKind::Recall, axe.world_from_axe.position).felt_in(side);
        }
    }

    /// So that the player is never left without one. An axe that is on its way arrives at once.
    fn conjure(&mut self, side: Side, world_from_grip: Rigid, step: &mut Step) {
        match self.all.iter_mut().find(|axe| matches!(axe.motion, AxeMotion::Returning { to, .. } if to == side)) {
            Some(axe) => axe.motion = AxeMotion::Held(side),
            None => self.add(0, world_from_grip, AxeMotion::Held(side)),
        }
        step.emit(EventKind::Catch, world_from_grip.position).felt_in(side);
    }
}

fn throw_by_hand(axe: &mut Axe, player: &Player, side: Side, step: &Step) {
    let swing = player.swings[side as usize].peak();
    let world_from_stage = player.walker.world_from_stage(&step.collision).rotation;
    let effort = (swing.velocity_mps.length() / TOSS_SPEED_MPS - 1.0).clamp(0.0, 1.0);
    let gain = 1.0 + (step.world.weapon(axe.weapon).throw_gain - 1.0) * effort;
    axe.motion = AxeMotion::Flying {
        velocity_mps: world_from_stage * swing.velocity_mps * gain + player.walker.velocity(),
        spin_rad_per_s: world_from_stage * swing.spin_rad_per_s.clamp_length_max(FASTEST_SPIN_RAD_PER_S),
    };
}

/// The point under the crosshair.
pub(crate) fn aim_point_m(player: &Player, controls: &Controls, enemies: &Roster, step: &Step) -> Vec3 {
    let eyes = player.raw().head.filter(|head| head.is_finite()).unwrap_or_else(|| player.body.eyes());
    let aim = player.world_from_aim(controls.aim, eyes, &step.collision);
    let ray_m = aim.forward() * FURTHEST_AIM_M;
    let end_m =
        step.collision.ray(aim.position, ray_m, Layer::Projectiles).map_or(aim.position + ray_m, |hit| hit.point);
    enemies.first_passed([aim.position, end_m], 0.1, &step.collision).map_or(end_m, |(_, point_m)| point_m)
}

/// Launches an axe on the arc through a point, spinning end over end so as to arrive blade first.
fn throw_at(axe: &mut Axe, target_m: Vec3, step: &Step) {
    let weapon = step.world.weapon(axe.weapon);
    let centre_m = axe.world_from_axe.transform_point(weapon.centre_m);
    let time_s = (centre_m.distance(target_m) / weapon.animated_speed_mps).max(0.02);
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
    let spin_s = (time_s - weapon.reach_m() / 2.0 / weapon.animated_speed_mps).max(0.02);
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
