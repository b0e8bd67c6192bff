//! The lines that show an echo's designer its reach, hit windows and path.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{Enemy, Poser};
use crate::collision::Collision;
use crate::nav::{Guide, NavMesh};
use crate::routine::{Blow, Routines};

/// What one of [`Game::enemy_lines`](crate::Game::enemy_lines) shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EnemyLine {
    /// Part of a circle on the floor, at the furthest distance for one of its moves.
    Reach,
    /// Part of the path of a fist or foot during a hit window, or the way that a throw goes.
    HitWindow,
    /// The same, for a window that is open now.
    Hitting,
    /// Part of its way to the player.
    Path,
}

impl Poser {
    /// `player_m` is the player's feet.
    pub(crate) fn lines(
        &mut self,
        (enemy, routines): (&Enemy, &Routines),
        collision: &Collision,
        (mesh, player_m): (Option<&Arc<NavMesh>>, Vec3),
        draw: &mut dyn FnMut(EnemyLine, [Vec3; 2]),
    ) {
        let Some((echo, routine)) = enemy.performance(routines).filter(|_| enemy.body.health > 0.0) else { return };
        let (world_from_move, lift_m) = (enemy.body.walker.world_from_stage(collision), Vec3::Y * 0.05);
        for radius_m in routine.moves.iter().map(|it| it.range_m()[1]) {
            let rim_m = |corner: u8| {
                Quat::from_rotation_y(f32::from(corner) * std::f32::consts::TAU / 32.0) * Vec3::X * radius_m
            };
            (0..32).for_each(|it| {
                draw(EnemyLine::Reach, [it, it + 1].map(|it| world_from_move.position + rim_m(it) + lift_m))
            });
        }
        let performed = routine.get(echo.move_index);
        let now_s = if echo.performing { echo.time_s } else { -1.0 };
        for strike in performed.strikes.iter().filter(|strike| now_s <= strike.end_s).take(3) {
            let kind = if now_s >= strike.start_s { EnemyLine::Hitting } else { EnemyLine::HitWindow };
            let at_m = |sixth: u8| {
                let time_s = strike.start_s + (strike.end_s - strike.start_s) * f32::from(sixth) / 6.0;
                let flown_m =
                    if strike.blow == Blow::Throw { strike.reach_m * f32::from(sixth) / 6.0 } else { Vec3::ZERO };
                let travel_m = performed.travel_m(time_s) - performed.travel_m(now_s) + flown_m;
                world_from_move
                    .transform_point(strike.striker_m(&performed.pose(time_s).joints(routine.proportions())) + travel_m)
            };
            (0..6).for_each(|sixth| draw(kind, [at_m(sixth), at_m(sixth + 1)]));
        }
        if self.guide.mesh().map(Arc::as_ptr) != mesh.map(Arc::as_ptr) {
            self.guide = mesh.cloned().map(Guide::new).unwrap_or_default();
        }
        let mut from_m = enemy.body.walker.feet(collision);
        self.guide.trace(from_m, player_m, |to_m| {
            draw(EnemyLine::Path, [std::mem::replace(&mut from_m, to_m), to_m].map(|it| it + lift_m))
        });
    }
}
