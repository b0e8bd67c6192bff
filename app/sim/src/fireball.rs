//! What a training dummy throws.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::STEP_S;
use crate::entity::{Component, Entities};
use crate::event::EventKind;
use crate::level::Layer;
use crate::plausible;
use crate::player::{Met, Player, Presence};
use crate::step::Step;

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

impl Component for Fireball {
    const NAME: &'static str = "fireball";
    const CAPACITY: usize = 8;

    fn is_valid(&self) -> bool {
        plausible::vector(self.position_m) && plausible::vector(self.velocity_mps)
    }
}

pub(crate) fn throw(entities: &mut Entities, from_m: Vec3, at_m: Vec3, step: &mut Step) {
    let velocity_mps = (at_m - from_m).normalize_or(Vec3::Y) * SPEED_MPS;
    if entities.spawn((Fireball { born_tick: step.tick(), position_m: from_m, velocity_mps },)).is_some() {
        step.emit(EventKind::Fireball, from_m).toward(velocity_mps);
    }
}

pub(crate) fn fly(entities: &mut Entities, player: &mut Player, presence: &Presence, step: &mut Step) {
    entities.retain(|_, fireball: &mut Fireball| {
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
