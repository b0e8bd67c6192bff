//! What a training dummy throws.

use arrayvec::ArrayVec;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::player::{Met, Presence};
use crate::step::Step;
use crate::{EventKind, Layer, Player, STEP_S};

pub(crate) const MAX_FIREBALLS: usize = 8;
/// Slow enough to step aside from.
const SPEED_MPS: f32 = 6.0;
const RADIUS_M: f32 = 0.12;
const LIFE_TICKS: u64 = 4 * crate::STEP_HZ as u64;
const DAMAGE: f32 = 15.0;

/// A fireball, which flies straight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fireball {
    /// When it was thrown.
    pub born_tick: u64,
    /// In the world.
    pub position_m: Vec3,
    /// In the world.
    pub velocity_mps: Vec3,
}

pub(crate) fn throw(fireballs: &mut ArrayVec<Fireball, MAX_FIREBALLS>, from_m: Vec3, at_m: Vec3, step: &mut Step) {
    let velocity_mps = (at_m - from_m).normalize_or(Vec3::Y) * SPEED_MPS;
    if fireballs.try_push(Fireball { born_tick: step.tick(), position_m: from_m, velocity_mps }).is_ok() {
        step.emit(EventKind::Fireball, from_m).toward(velocity_mps);
    }
}

pub(crate) fn fly(
    fireballs: &mut ArrayVec<Fireball, MAX_FIREBALLS>,
    player: &mut Player,
    presence: &Presence,
    step: &mut Step,
) {
    fireballs.retain(|fireball| {
        let travel_m = fireball.velocity_mps * STEP_S;
        let wall = step.collision.ray(fireball.position_m, travel_m, Layer::Projectiles);
        fireball.position_m += travel_m * wall.map_or(1.0, |hit| hit.fraction);
        match presence.meet(fireball.position_m, RADIUS_M) {
            Some(Met::Body) => player.hurt(DAMAGE, fireball.position_m, travel_m, step),
            Some(Met::Guard(side)) => step.emit(EventKind::Block, fireball.position_m).toward(-travel_m).felt_in(side),
            None if wall.is_none() && step.tick().saturating_sub(fireball.born_tick) < LIFE_TICKS => return true,
            None => {}
        }
        step.emit(EventKind::FireBurst, fireball.position_m).toward(wall.map_or(-travel_m, |hit| hit.normal));
        false
    });
}
