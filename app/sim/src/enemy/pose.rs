//! How enemies look at a tick. None of it affects the state.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use echoform_anim::Scratch;
use echoform_assets::{BodyPose, Bone, BoneMask, Face, Proportions, Side};

use super::body::FALLING_S;
use super::echo::Echo;
use super::ragdoll::Ragdoll;
use super::{Enemy, MAX_ENEMIES};
use crate::STEP_S;
use crate::animator::Animator;
use crate::collision::Collision;
use crate::figure::{Figure, blend, eased};
use crate::nav::Guide;
use crate::routine::{CHAIN_BLEND_S, Routine, RoutineId, Routines};
use crate::world::World;

/// Room to pose enemies in. Keep one from frame to frame, and posing allocates only while a ragdoll first falls, or as
/// a routine first links two moves.
#[derive(Default)]
pub struct Poser {
    animator: Option<Animator>,
    chains: Vec<(RoutineId, Scratch)>,
    ragdolls: AssertUnwindSafe<Vec<Ragdoll>>,
    pub(super) guide: Guide,
}

impl Poser {
    pub(crate) fn pose(&mut self, enemy: &Enemy, tick: u64, world: &World, routines: &Routines) -> Figure {
        let mut figure = self.standing(enemy, &world.level.at(tick), world, routines);
        let Some(fall) = enemy.body.fall else { return figure };
        // It rides on with its platform, so only its place on that is the same from tick to tick.
        let then = world.level.at(fall.tick);
        let start = Figure { world_from_stage: enemy.body.walker.world_from_stage(&then), ..figure };
        let known = self.ragdolls.iter().position(|ragdoll| ragdoll.fall == fall && ragdoll.start == start);
        let index = known.unwrap_or_else(|| push_new(&mut self.ragdolls, Ragdoll::new(fall, start, &then)));
        let age_ticks = tick.saturating_sub(fall.tick).min((FALLING_S / STEP_S) as u64 + 2);
        figure.pose = self.ragdolls[index].pose(age_ticks as usize);
        figure
    }

    /// The graph's pose, with an echo's move laid over it.
    fn standing(&mut self, enemy: &Enemy, collision: &Collision, world: &World, routines: &Routines) -> Figure {
        self.animator.take_if(|animator| !Arc::ptr_eq(&animator.graph, &world.graph));
        let animator = self.animator.get_or_insert_with(|| Animator::new(&world.graph));
        let mut figure = enemy.body.animated_figure(collision, animator);
        if let Some((echo, routine)) = enemy.performance(routines) {
            let hips_height_m = |proportions: &Proportions| proportions.offsets_m[Bone::Hips].y;
            figure.pose.hips_m *= hips_height_m(routine.proportions()) / hips_height_m(&figure.proportions);
            figure.proportions = *routine.proportions();
            // A flinch lets the graph's own show through.
            let flinch = if enemy.body.fall.is_some() { 0.0 } else { enemy.flinch() };
            let weight = eased(echo.weight) * (1.0 - 3.0 * flinch * (1.0 - flinch));
            if weight > 0.0 {
                lay_over(&mut figure.pose, &self.performed(echo, routine), weight, eased(echo.shuffle_weight));
            }
        }
        figure
    }

    fn performed(&mut self, echo: &Echo, routine: &Routine) -> BodyPose {
        match (&routine.chain, echo.linked_from) {
            (Some(chain), Some(from)) if echo.time_s < CHAIN_BLEND_S => {
                let known = self.chains.iter().position(|(id, _)| *id == routine.id);
                let index = known.unwrap_or_else(|| push_new(&mut self.chains, (routine.id, chain.scratch())));
                chain.pose([from, (echo.move_index, echo.time_s)], &mut self.chains[index].1)
            }
            _ => routine.get(echo.move_index).pose(echo.time_s),
        }
    }
}

impl Enemy {
    /// The performer's face while it performs, and otherwise one that only blinks.
    pub(crate) fn face(&self, tick: u64, routines: &Routines) -> Face {
        let idle = echoform_body::idle_face(self.id, tick as f64 * f64::from(STEP_S));
        let performed = self.performance(routines).and_then(|(echo, routine)| {
            Some(idle.lerp(routine.get(echo.move_index).face(echo.time_s)?, eased(echo.weight)))
        });
        performed.unwrap_or(idle)
    }
}

/// Adds to a list of the latest few, and gives its place.
fn push_new<T>(list: &mut Vec<T>, new: T) -> usize {
    if list.len() > MAX_ENEMIES {
        list.remove(0);
    }
    list.push(new);
    list.len() - 1
}

/// `shuffle` is how far the legs stay the graph's.
fn lay_over(pose: &mut BodyPose, performed: &BodyPose, weight: f32, shuffle: f32) {
    let legs = Side::BOTH.map(|side| BoneMask::subtree(Bone::LeftUpperLeg.on(side)));
    let lower_body = (legs[0] | legs[1]).with(Bone::Hips);
    blend(pose, performed, weight * (1.0 - shuffle), lower_body);
    // The spine makes up for what the hips do not turn, so that the blows still go where they are aimed.
    let mut upper = *performed;
    upper.local[Bone::Spine] =
        pose.local[Bone::Hips].conjugate() * performed.local[Bone::Hips] * performed.local[Bone::Spine];
    blend(pose, &upper, weight, !lower_body);
}
