//! The player: a capsule, a tracked body in its stage, and the animation that fills in for the body.

mod perform;
mod presence;
mod swing;
mod travel;

use echoform_anim::GraphState;
use echoform_assets::take::Seen;
use echoform_assets::{BodyPose, Bone, Proportions, Rigid, TakeFrame};
use echoform_body::{PipelineState, Solved, Tracking};
use glam::{DVec3, Quat, Vec3};
pub(crate) use presence::{Met, Presence};
use serde::{Deserialize, Serialize};
use swing::Swing;

use crate::cues::Cue;
use crate::figure::eased;
use crate::step::Step;
use crate::{Collision, EventKind, FULL_HEALTH, Flight, Level, STEP_S, Walker, World, plausible};

const HEALING_DELAY_S: f32 = 4.0;
const HEALING_PER_S: f32 = 15.0;

/// The player's part of the state. The body is held in the stage, and the stage on a platform.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub(crate) walker: Walker,
    /// Where stick movement has carried the stage, as a take's root track needs it.
    travel: Rigid,
    /// How far cuts have shifted the stage under the body in all, which a take that spans one has to undo.
    recentred_m: DVec3,
    flight: Option<Flight>,
    /// How the body last lay in flight, kept so that it can ease upright afterwards.
    world_from_flyer: Quat,
    airborne_s: f32,
    raw: Tracking,
    pub(crate) body: PipelineState,
    pub(crate) graph: GraphState,
    /// The graph's pose at this tick.
    animation: BodyPose,
    weights: Weights,
    /// How long ago the animated throw began, while it lasts.
    throw_s: Option<f32>,
    swings: [Swing; 2],
    /// The prop in each hand.
    #[serde(default)]
    pub(crate) grasps: [Option<Grasp>; 2],
    /// In the stage at the last step, to tell how hard a kick is.
    #[serde(default)]
    ankles_m: Option<[Vec3; 2]>,
    health: f32,
    unhurt_s: f32,
}

impl Clone for Player {
    fn clone(&self) -> Player {
        Player { body: self.body.clone(), graph: self.graph.clone(), ..*self }
    }

    /// In place, since every step does it: the derived one copies the body three times.
    fn clone_from(&mut self, source: &Player) {
        Player {
            walker: self.walker,
            travel: self.travel,
            recentred_m: self.recentred_m,
            flight: self.flight,
            world_from_flyer: self.world_from_flyer,
            airborne_s: self.airborne_s,
            raw: self.raw,
            body: _,
            graph: _,
            animation: self.animation,
            weights: self.weights,
            throw_s: self.throw_s,
            swings: self.swings,
            grasps: self.grasps,
            ankles_m: self.ankles_m,
            health: self.health,
            unhurt_s: self.unhurt_s,
        } = *source;
        self.body.clone_from(&source.body);
        self.graph.clone_from(&source.graph);
    }
}

/// A hand's hold on a prop.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grasp {
    /// Its index in the level.
    pub prop: u16,
    pub grip_from_prop: Rigid,
}

/// How far parts of the tracked body give way to the animation, each from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Weights {
    legs: f32,
    upper_body: f32,
    flight: f32,
    /// The part of `upper_body` that is the throw, and not arms that swing with a walk.
    #[serde(default)]
    throw: f32,
}

impl Player {
    pub(crate) fn new(world: &World) -> Player {
        let body = PipelineState::default();
        Player {
            walker: Walker::new(world.level.spawn(), &world.tuning),
            travel: Rigid::IDENTITY,
            recentred_m: DVec3::ZERO,
            flight: None,
            world_from_flyer: Quat::IDENTITY,
            airborne_s: 0.0,
            raw: Tracking::default(),
            animation: body.shown.pose,
            body,
            graph: world.graph.start(),
            weights: Weights::default(),
            throw_s: None,
            swings: Default::default(),
            grasps: [None; 2],
            ankles_m: None,
            health: FULL_HEALTH,
            unhurt_s: HEALING_DELAY_S,
        }
    }

    /// The capsule, and the stage that goes with it.
    pub fn walker(&self) -> &Walker {
        &self.walker
    }

    /// The tracking as it came in, without its time.
    pub fn raw(&self) -> &Tracking {
        &self.raw
    }

    /// The body after the processing stages.
    pub fn body(&self) -> &PipelineState {
        &self.body
    }

    /// The animation graph's running state.
    pub fn graph(&self) -> &GraphState {
        &self.graph
    }

    /// The flight in progress, from its wind-up on.
    pub fn flight(&self) -> Option<&Flight> {
        self.flight.as_ref()
    }

    /// From 1 when unhurt down to 0.
    pub fn health(&self) -> f32 {
        self.health.max(0.0) / FULL_HEALTH
    }

    /// How long ago the player was last hurt, counted up to a few seconds.
    pub fn unhurt_s(&self) -> f32 {
        self.unhurt_s
    }

    /// This tick of a take that has these proportions, and at whose start the stick's travel was `first_travel`.
    pub(crate) fn take_frame(&self, first_travel: Rigid, proportions: &Proportions) -> TakeFrame {
        let Solved { pose, estimated } = self.body.performed;
        let (pose, root) = (self.resized(pose, proportions), first_travel.inverse() * self.travel);
        TakeFrame { pose, root, estimated, ..TakeFrame::default() }
    }

    /// What was shown in place of that frame, while an animation had any of the body.
    pub(crate) fn seen(&self, proportions: &Proportions, collision: &Collision) -> Option<Seen> {
        let Weights { legs, upper_body, flight, throw } = self.weights;
        let pose = || self.resized(self.figure(collision).pose, proportions);
        (legs + upper_body + flight > 0.0).then(|| Seen { pose: pose(), gesture: eased(throw) * (1.0 - flight) })
    }

    /// A performer who is measured afresh during a take still stands on its floor.
    fn resized(&self, mut pose: BodyPose, proportions: &Proportions) -> BodyPose {
        if *proportions != self.body.proportions {
            let hip_height_m = |body: &Proportions| body.rest_position_m(Bone::Hips).y.max(0.01);
            pose.hips_m.y *= hip_height_m(proportions) / hip_height_m(&self.body.proportions);
        }
        pose
    }

    /// What brings a point of this tick's stage into the stage of a later tick.
    pub(crate) fn shift_to_m(&self, later: &Player) -> Vec3 {
        (later.recentred_m - self.recentred_m).as_vec3()
    }

    pub(crate) fn stick_travel(&self) -> Rigid {
        self.travel
    }

    pub(crate) fn hurt(&mut self, damage: f32, at_m: Vec3, direction: Vec3, step: &mut Step) {
        self.health -= damage;
        self.unhurt_s = 0.0;
        if self.throw_s.is_none() {
            step.animator.trigger(&mut self.graph, Cue::Hit);
        }
        step.emit(EventKind::PlayerHit, at_m).toward(direction);
    }

    pub(crate) fn heal(&mut self, health: f32) {
        self.health = (self.health + health).min(FULL_HEALTH);
    }

    /// Lets time heal, if it may. Tells whether the health had run out, in which case it is all restored.
    pub(crate) fn recover(&mut self, heals: bool) -> bool {
        let defeated = self.health <= 0.0;
        self.unhurt_s = (self.unhurt_s + STEP_S).min(HEALING_DELAY_S);
        if heals && self.unhurt_s >= HEALING_DELAY_S {
            self.heal(HEALING_PER_S * STEP_S);
        }
        if defeated {
            self.health = FULL_HEALTH;
        }
        defeated
    }

    pub(crate) fn is_valid(&self, level: &Level) -> bool {
        let Weights { legs, upper_body, flight, throw } = self.weights;
        self.walker.is_valid(level)
            && self.body.is_valid()
            && plausible::rigid(self.travel)
            && plausible::pose(&self.animation)
            && plausible::rotation(self.world_from_flyer)
            && self.flight.is_none_or(|flight| plausible::rotation(flight.world_from_body()))
            && [legs, upper_body, flight, throw].iter().all(|weight| (0.0..=1.0).contains(weight))
            && self.swings.iter().all(Swing::is_valid)
            && self.recentred_m.length() < 1e12
            && self.health.is_finite()
            && self.grasps.iter().flatten().all(|grasp| plausible::rigid(grasp.grip_from_prop))
    }
}
