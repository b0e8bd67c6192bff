//! Makes a whole body from whatever is tracked.
//!
//! ```text
//! Sample --Senses--> inputs --Network--> Guess --Solver--> pose
//! ```
//!
//! Thirty times a second a small recurrent network guesses every bone's rotation, and which feet are on the floor. At
//! each step the solver hangs that guess from the newest head, and fits it to the tracked joints and the floor.

mod arms;
mod features;
mod feet;
mod guess;
mod handover;
mod hindsight;
mod layer;
mod legs;
mod limbs;
mod network;
mod sample;
mod solver;
#[cfg(test)]
mod tests;
mod trunk;
mod weights;

use bytemuck::{Pod, Zeroable};
use echoform_assets::{Proportions, Rigid, TakeFrame};
use glam::{Quat, Vec3};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use self::features::{Senses, TICK_S};
use self::guess::Guess;
use self::hindsight::Hindsight;
use self::network::{Network, Past};
use self::sample::Sample;
use self::solver::Solver;
use self::weights::Weights;
use crate::calibration::likeliest_body;
use crate::figure::Figure;
use crate::tracking::INNER_BONES;
use crate::{Body, Context, Phase, Stage};

/// Estimates every joint that is not tracked, from the present and the past. A head is enough.
///
/// Its one setting, `weights`, is the path of a file from the trainer to use in place of the built-in weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Estimate {
    #[serde(skip_serializing_if = "Weights::is_built_in")]
    weights: Weights,
    /// The numbers of the first release's solver, which mean nothing to the network.
    #[serde(skip_serializing)]
    model: IgnoredAny,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Memory {
    senses: Senses,
    past: Past,
    /// The guess at the last tick, and the one for the next.
    guesses: [Guess; 2],
    solver: Solver,
    since_tick_s: f32,
    unused: [f32; 3],
}

impl Estimate {
    /// The likeliest body with this standing eye height and this distance between its wrists in a T-pose.
    pub fn proportions(&self, eye_height_m: f32, wrist_span_m: f32) -> Proportions {
        likeliest_body(eye_height_m, wrist_span_m)
    }

    /// Solves the estimated bones of a take's frames again, looking ahead as well as back. The head, the tracked joints
    /// and the fingers stay where they are. Each frame comes with whether its left and right feet were locked to the
    /// floor, which a tracked foot never is. It reads about 1.3 s ahead, so a take of any length needs little memory.
    ///
    /// ```
    /// use echoform_assets::Take;
    /// use echoform_body::stages::Estimate;
    ///
    /// fn improve(take: &mut Take) {
    ///     let (estimate, frames) = (Estimate::default(), std::mem::take(&mut take.frames));
    ///     let solved = estimate.hindsight(frames.into_iter(), take.fps, &take.proportions);
    ///     take.frames = solved.map(|(frame, _planted)| frame).collect();
    /// }
    /// ```
    pub fn hindsight<'a, I: Iterator<Item = TakeFrame>>(
        &'a self,
        frames: I,
        fps: f64,
        proportions: &Proportions,
    ) -> impl Iterator<Item = (TakeFrame, [bool; 2])> + use<'a, I> {
        Hindsight::new(&self.weights.network, frames, fps, proportions)
    }
}

impl Memory {
    /// Advances, running the network if a tick is due.
    fn guess(&mut self, network: &Network, sample: &Sample<'_>) -> Guess {
        if sample.tracking.known_joints() == INNER_BONES && sample.tracking.wrists.iter().all(Option::is_some) {
            self.senses = Senses::zeroed();
            return Guess::T_POSE;
        }
        let is_first = !self.senses.has_started();
        // A tick that is nearly due is taken, or rounding would often make it a step late.
        let since_s = self.since_tick_s + sample.dt_s;
        let now = self.guesses[0].lerp(&self.guesses[1], (since_s / TICK_S).clamp(0.0, 1.0));
        if !is_first && (0.0..0.95 * TICK_S).contains(&since_s) {
            self.since_tick_s = since_s;
            return now;
        }
        if is_first {
            self.past = Past::zeroed();
        }
        let inputs = self.senses.tick(sample, since_s.max(0.95 * TICK_S));
        let new = Guess::new(&network.foresee(&network.think(&mut self.past, &inputs)), &self.senses);
        self.guesses = if is_first { [new; 2] } else { [now, now.followed_by(&new, &self.senses)] };
        self.since_tick_s = 0.0;
        self.guesses[0]
    }
}

impl Stage for Estimate {
    const NAME: &'static str = "estimate";
    const PHASE: Phase = Phase::Estimation;
    type Memory = Memory;
    const MEMORY_VERSION: u32 = 1;

    fn run(&self, memory: &mut Memory, body: &mut Body<'_>, context: &Context<'_>) {
        let (previous, proportions) = (body.previous.map(|previous| &previous.pose), &body.proportions);
        let eyes = (body.tracking.head.or_else(|| Some(Figure::new(previous?, proportions).eyes(proportions))))
            .unwrap_or_else(|| Rigid::new(Vec3::Y * proportions.eye_height_m(), Quat::IDENTITY));
        let sample = Sample::new(&body.tracking, proportions, eyes, context.dt_s);
        let guess = memory.guess(&self.weights.network, &sample);
        memory.solver.solve(&guess, previous, &sample).store(&mut body.solved.pose);
        memory.solver.handover.fingers(body, context.dt_s);
        body.solved.estimated = !body.tracking.tracked();
    }

    fn recentre(&self, memory: &mut Memory, new_from_old: Rigid) {
        memory.senses.recentre(new_from_old);
        memory.guesses.iter_mut().for_each(|guess| guess.recentre(new_from_old.rotation));
        memory.solver.recentre(new_from_old);
    }
}
