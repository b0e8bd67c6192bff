//! The player's body: tracking through the stages, with animation filling in where the body cannot follow.

use echoform_assets::{BodyPose, Bone, BoneMask, Rigid, Side};
use echoform_body::{Context, PipelineState};
use glam::Vec3;

use super::Player;
use super::travel::FALL_AFTER_S;
use crate::cues::Cue;
use crate::figure::{blend, eased, ramp};
use crate::step::{Input, Past, Step};
use crate::{Action, Collision, EventKind, Figure, STEP_S};

/// Slower stick movement leaves the legs to the tracking.
const STROLL_MPS: f32 = 0.15;
const BLEND_S: f32 = 0.15;
/// How long the animated throw has the upper body.
const THROW_S: f32 = 0.75;
/// When the axe leaves the hand if the graph has no throw, or no event in it, to say so.
const UNANIMATED_RELEASE_S: f32 = 0.25;

impl Player {
    /// Animates and processes the body. Tells whether the animated throw lets go in this step.
    pub(crate) fn perform(&mut self, input: &Input, step: &mut Step) -> bool {
        let has_throw = step.animator.cues.key(Cue::Throw).is_some();
        if input.controls.pressed(Action::Throw)
            && self.throw_s.is_none()
            && (!has_throw || step.animator.trigger(&mut self.graph, Cue::Throw))
        {
            self.throw_s = Some(0.0);
        }
        self.throw_s = self.throw_s.map(|time_s| time_s + STEP_S).filter(|&time_s| time_s < THROW_S);

        let world_from_stage = self.walker.world_from_stage(&step.collision);
        let body_from_stage = self.body.heading().conjugate();
        let velocity_mps = body_from_stage * world_from_stage.rotation.conjugate() * self.walker.ground_velocity();
        let head = input.tracking.head.filter(|head| head.is_finite() && self.flight.is_none());
        let look = head.map_or(Vec3::NEG_Z, |head| body_from_stage * head.forward());
        let fired = step.animator.advance(&mut self.graph, velocity_mps, look);
        self.animation = step.animator.pose(&self.graph);

        let is_carried =
            velocity_mps.with_y(0.0).length() > STROLL_MPS || self.airborne_s >= FALL_AFTER_S || self.flight.is_some();
        let arms_are_free = input.controls.puppet && (is_carried || self.unhurt_s < 0.4);
        ramp(&mut self.weights.legs, is_carried, if is_carried { BLEND_S } else { 2.0 * BLEND_S });
        ramp(&mut self.weights.upper_body, arms_are_free || self.throw_s.is_some(), BLEND_S);
        ramp(&mut self.weights.throw, self.throw_s.is_some(), BLEND_S);
        ramp(&mut self.weights.flight, self.flight.is_some(), 2.0 * BLEND_S);

        self.raw = *input.tracking;
        self.raw.time_s = 0.0;
        let context = context(&self.animation, self.weights, STEP_S, input.past);
        step.world.pipeline.run(&mut self.body, &self.raw, &context);

        if let Some(side) = fired.footstep.filter(|_| self.walker.is_grounded() && self.weights.legs > 0.5) {
            self.footstep(side, step);
        }
        let is_release_time = self.throw_s.is_some_and(|time_s| (time_s - UNANIMATED_RELEASE_S).abs() < STEP_S / 2.0);
        if has_throw && step.animator.cues.has_release() { fired.release } else { is_release_time }
    }

    fn footstep(&self, side: Side, step: &mut Step) {
        let foot_m = self.figure(&step.collision).world_joints()[Bone::LeftFoot.on(side)].position;
        step.emit(EventKind::Footstep, foot_m.with_y(self.walker.feet(&step.collision).y));
    }

    /// Whether the animated throw has only just begun.
    pub(crate) fn starts_throw(&self) -> bool {
        self.throw_s.is_some_and(|time_s| time_s < 1.5 * STEP_S)
    }

    /// What the stages would be told for a step of `dt_s` after this state's.
    pub(crate) fn context<'a>(&'a self, dt_s: f32, past: Past<'a>) -> Context<'a> {
        context(&self.animation, self.weights, dt_s, past)
    }

    /// The body as others see it, acrobatics and all. `collision` is the level at this state's tick.
    pub fn figure(&self, collision: &Collision) -> Figure {
        self.figure_of(&self.body, self.walker.world_from_stage(collision))
    }

    /// As [`Player::figure`], for a newer run of the stages.
    pub(crate) fn figure_of(&self, body: &PipelineState, world_from_stage: Rigid) -> Figure {
        let mut pose = body.shown.pose;
        if self.weights.flight > 0.0 {
            let stage_from_flyer =
                Rigid::new(Vec3::ZERO, world_from_stage.rotation.conjugate() * self.world_from_flyer);
            // The body turns about its hips, which stay where the capsule has them.
            let flying = BodyPose { hips_m: pose.hips_m, ..self.animation.transformed(stage_from_flyer) };
            blend(&mut pose, &flying, eased(self.weights.flight), BoneMask::ALL);
        }
        Figure { world_from_stage, pose, proportions: body.proportions }
    }
}

fn context<'a>(animation: &'a BodyPose, weights: super::Weights, dt_s: f32, past: Past<'a>) -> Context<'a> {
    let mut context = Context::new(dt_s);
    context.animation = Some(animation);
    context.legs_weight = eased(weights.legs);
    // A flying pose lies flat, and only `figure` shows it: the wearer's own arms and head stay theirs.
    context.upper_body_weight = eased(weights.upper_body) * (1.0 - weights.flight);
    context.legs_weight *= 1.0 - weights.flight;
    (context.past, context.past_face) = (Some(past.body), Some(past.face));
    context
}
