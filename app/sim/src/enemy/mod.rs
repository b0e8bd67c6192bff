//! Echoes and training dummies.

mod attack;
mod body;
mod dummy;
mod echo;
mod forming;
mod lines;
mod pose;
mod ragdoll;
mod roster;

pub(crate) use attack::Hurl;
use body::{Body, FLINCH_S};
use dummy::Dummy;
use echo::Echo;
pub(crate) use forming::{populate, summon};
use glam::Vec3;
pub use lines::EnemyLine;
pub use pose::Poser;
pub(crate) use roster::{act, dismiss_echoes, first_passed, take_blows};
use serde::{Deserialize, Serialize};

use crate::entity::Component;
use crate::level::PlatformId;
use crate::routine::{AvatarId, HEALTHS, Routine, RoutineId, Routines};
use crate::step::Step;
use crate::walker::Walker;

/// Sixteen echoes and a training dummy. Beyond this many, the oldest echo makes way.
pub const MAX_ENEMIES: usize = 17;

/// An echo or a training dummy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Enemy {
    id: u32,
    avatar: AvatarId,
    body: Body,
    role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    Echo(Echo),
    Dummy(Dummy),
}

impl Component for Enemy {
    const NAME: &'static str = "enemy";
    const CAPACITY: usize = MAX_ENEMIES;

    fn is_valid(&self) -> bool {
        self.body.is_valid()
            && match &self.role {
                Role::Echo(echo) => echo.is_valid(),
                Role::Dummy(dummy) => dummy.is_valid(),
            }
    }

    fn routines(&self, visit: &mut dyn FnMut(RoutineId)) {
        self.routine().into_iter().for_each(visit);
    }
}

impl Enemy {
    /// Its entity's [`Id`](crate::Id), which stays the same from tick to tick and is never used again.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// What to draw it with.
    pub fn avatar(&self) -> AvatarId {
        self.avatar
    }

    /// Whether it is an echo, not a training dummy.
    pub fn is_echo(&self) -> bool {
        matches!(self.role, Role::Echo(_))
    }

    /// Its capsule.
    pub fn walker(&self) -> &Walker {
        &self.body.walker
    }

    /// From 1 when unhurt down to 0, when it dissolves.
    pub fn health(&self) -> f32 {
        self.body.health.max(0.0) / self.body.full_health
    }

    /// Rises from 0 to 1 as it forms, and falls again as it dissolves.
    pub fn solidity(&self) -> f32 {
        self.body.solidity
    }

    /// 1 as it is hurt, falling to 0 in half a second.
    pub fn flinch(&self) -> f32 {
        self.body.flinch_s / FLINCH_S
    }

    /// Whether its left and its right hand do damage now.
    pub fn striking(&self) -> [bool; 2] {
        self.echo().map_or([false; 2], |echo| echo.striking)
    }

    /// Whether its left and its right foot do damage now.
    pub fn kicking(&self) -> [bool; 2] {
        self.echo().map_or([false; 2], |echo| echo.kicking)
    }

    /// Rises from 0 to 1 in the half second before a blow or a throw, and is 0 at other times.
    pub fn wind_up(&self) -> f32 {
        self.echo().map_or(0.0, |echo| echo.wind_up)
    }

    /// What its left and its right hand hold, as indices into [`World::weapons`](crate::World::weapons).
    pub fn held(&self) -> [Option<u8>; 2] {
        self.echo().map_or([None; 2], |echo| echo.held)
    }

    /// Multiplies its health, and an echo's pace, as for a later wave. Factors that are not positive are ignored.
    pub fn toughen(&mut self, health: f32, pace: f32) {
        if health > 0.0 {
            let full_health = (self.body.full_health * health).clamp(*HEALTHS.start(), *HEALTHS.end());
            (self.body.health, self.body.full_health) = (self.health() * full_health, full_health);
        }
        if let (Role::Echo(echo), true) = (&mut self.role, pace > 0.0) {
            echo.haste = ((1.0 + echo.haste) * pace).min(100.0) - 1.0;
        }
    }

    fn echo(&self) -> Option<&Echo> {
        if let Role::Echo(echo) = &self.role { Some(echo) } else { None }
    }

    fn performance<'a>(&'a self, routines: &'a Routines) -> Option<(&'a Echo, &'a Routine)> {
        let echo = self.echo()?;
        Some((echo, routines.get(echo.routine)?))
    }

    pub(crate) fn routine(&self) -> Option<RoutineId> {
        self.echo().map(|echo| echo.routine)
    }

    pub(crate) fn hurt(&mut self, damage: f32, at_m: Vec3, direction: Vec3, step: &mut Step) {
        self.body.hurt(damage, at_m, direction, step);
        if let (Role::Echo(echo), Some(_)) = (&mut self.role, self.body.fall) {
            (echo.striking, echo.kicking, echo.wind_up) = ([false; 2], [false; 2], 0.0);
        }
    }

    pub(crate) fn restart_graph(&mut self, graph: &echoform_anim::Graph) {
        self.body.graph = graph.start_with_room();
    }

    pub(crate) fn fits_graph(&self, graph: &echoform_anim::Graph) -> bool {
        graph.is_valid(&self.body.graph)
    }

    pub(crate) fn platforms_mut(&mut self) -> impl Iterator<Item = &mut PlatformId> {
        let home = if let Role::Dummy(dummy) = &mut self.role { Some(&mut dummy.platform) } else { None };
        self.body.walker.platforms_mut().chain(home)
    }
}
