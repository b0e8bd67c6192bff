//! What echoes and training dummies have in common: a capsule, a graph, health, and forming and dissolving.

use std::f32::consts::{PI, TAU};

use echoform_anim::GraphState;
use echoform_assets::{Proportions, Rigid};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::animator::Animator;
use crate::collision::Collision;
use crate::cues::{Cue, Fired};
use crate::event::EventKind;
use crate::figure::{Figure, yaw_rad};
use crate::step::Step;
use crate::walker::{WalkInput, Walker};
use crate::world::World;
use crate::{FULL_HEALTH, STEP_S, plausible};

/// How long forming and dissolving take.
const FORMING_S: f32 = 0.8;
/// One that is destroyed dissolves more slowly, to be seen to fall.
pub(super) const FALLING_S: f32 = 1.8;
/// One swing of a fist or an axe lasts several steps, and must count once.
pub(super) const FLINCH_S: f32 = 0.45;
const TURN_RAD_PER_S: f32 = 7.0;
/// Less room for transitions than the player has, to keep the state small. Two at once lose only finger offsets.
const GRAPH_ROOM: usize = 22;

/// The blow that destroyed an enemy, in the world. The rest of its state stays as it was then.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Fall {
    pub tick: u64,
    pub at_m: Vec3,
    /// What it gives the part that it lands on.
    pub blow_mps: Vec3,
}

/// The part of an enemy that its role steers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Body {
    /// Its stage faces the way that it does.
    pub walker: Walker,
    pub graph: GraphState<GRAPH_ROOM>,
    pub health: f32,
    #[serde(default = "full_health")]
    pub full_health: f32,
    /// From 0 for not there to 1 for whole. It falls once the health is gone.
    pub solidity: f32,
    pub flinch_s: f32,
    #[serde(default)]
    pub fall: Option<Fall>,
}

fn full_health() -> f32 {
    FULL_HEALTH
}

impl Body {
    pub fn new(world_from_feet: Rigid, world: &World) -> Body {
        let walker = Walker::new(world_from_feet, &world.tuning);
        Body {
            walker,
            graph: world.graph.start_with_room(),
            health: FULL_HEALTH,
            full_health: FULL_HEALTH,
            solidity: 0.0,
            flinch_s: 0.0,
            fall: None,
        }
    }

    /// Whether it can act and be hit.
    pub fn is_whole(&self) -> bool {
        self.solidity >= 1.0 && self.health > 0.0
    }

    pub fn is_valid(&self) -> bool {
        (0.0..=1.0).contains(&self.solidity)
            && self.health.is_finite()
            && (0.0..=FLINCH_S).contains(&self.flinch_s)
            && (1.0..1e9).contains(&self.full_health)
            && self.fall.is_none_or(|fall| plausible::vector(fall.at_m) && fall.blow_mps.length() < 100.0)
    }

    pub fn hurt(&mut self, damage: f32, at_m: Vec3, direction: Vec3, step: &mut Step) {
        self.health -= damage;
        self.reel(direction.with_y(0.0).normalize_or_zero() * (1.0 + damage.min(100.0) / 20.0), step);
        step.emit(EventKind::EnemyHit, at_m).toward(direction);
        if self.health <= 0.0 {
            let blow_mps = direction.normalize_or_zero() * (2.0 + damage.min(100.0) / 20.0);
            self.fall = Some(Fall { tick: step.tick(), at_m, blow_mps });
            self.dissolve(step);
        }
    }

    /// Flinches, and is knocked back by a level velocity.
    pub fn reel(&mut self, velocity_mps: Vec3, step: &mut Step) {
        self.flinch_s = FLINCH_S;
        self.walker.set_velocity(self.walker.velocity() + velocity_mps);
        step.animator.trigger(&mut self.graph, Cue::Hit);
    }

    /// One step of a fall, in place of [`Body::obey`].
    pub fn fade(&mut self) {
        crate::figure::ramp(&mut self.solidity, false, FALLING_S);
        self.flinch_s = (self.flinch_s - STEP_S).max(0.0);
    }

    pub fn dissolve(&mut self, step: &mut Step) {
        self.health = 0.0;
        step.emit(EventKind::Dissolve, self.walker.feet(&step.collision) + Vec3::Y);
    }

    /// The line that blows land within 0.25 m of.
    pub fn spine_m(&self, collision: &Collision) -> [Vec3; 2] {
        let feet_m = self.walker.feet(collision);
        [feet_m + Vec3::Y * 0.3, feet_m + Vec3::Y * (self.walker.height_m() - 0.2)]
    }

    pub fn animated_figure(&self, collision: &Collision, animator: &mut Animator) -> Figure {
        let world_from_stage = self.walker.world_from_stage(collision);
        Figure { world_from_stage, pose: animator.pose(&self.graph), proportions: Proportions::default() }
    }

    /// Carries out one step of what the role wants, on the same controller as the player.
    pub fn obey(&mut self, wish: &Wish, step: &mut Step) -> Fired {
        if self.fall.is_some() {
            self.fade();
            return Fired::default();
        }
        let world_from_stage = self.walker.world_from_stage(&step.collision).rotation;
        let off_rad = wish.facing.map_or(0.0, |facing| yaw_rad(world_from_stage * Vec3::NEG_Z) - yaw_rad(facing));
        let off_rad = (off_rad + PI).rem_euclid(TAU) - PI;
        let turn_rad = (off_rad * 12.0).clamp(-TURN_RAD_PER_S, TURN_RAD_PER_S) * STEP_S;
        let stage_from_world = Quat::from_rotation_y(turn_rad) * world_from_stage.conjugate();
        if wish.exactly && self.walker.is_grounded() && self.flinch_s == 0.0 {
            self.walker.set_ground_velocity(wish.velocity_mps);
        }
        let top_speed_mps = step.world.tuning.max_speed_mps.max(0.1);
        let input =
            WalkInput { wish: stage_from_world * wish.velocity_mps / top_speed_mps, turn_rad, ..WalkInput::default() };
        let walked = self.walker.step(&input, &step.world.tuning, &step.collision);
        if self.health > 0.0 {
            step.pushes.walker(&mut self.walker, &walked, wish.velocity_mps, &step.collision);
        }
        if (walked.fell_out || walked.crushed) && self.health > 0.0 {
            self.dissolve(step);
        }
        if walked.landed_mps.is_some() {
            step.animator.trigger(&mut self.graph, Cue::Land);
        } else if self.walker.velocity().y < -3.0 && !self.walker.is_grounded() {
            step.animator.trigger(&mut self.graph, Cue::Fall);
        }

        crate::figure::ramp(&mut self.solidity, self.health > 0.0, FORMING_S);
        self.flinch_s = (self.flinch_s - STEP_S).max(0.0);
        let velocity_mps = stage_from_world * self.walker.ground_velocity();
        let look = wish.look.map_or(Vec3::NEG_Z, |look| stage_from_world * look);
        let fired = step.animator.advance(&mut self.graph, velocity_mps, look);
        if fired.footstep.is_some() && !wish.exactly && self.walker.is_grounded() && velocity_mps.length() > 0.4 {
            step.emit(EventKind::EnemyFootstep, self.walker.feet(&step.collision));
        }
        fired
    }

    /// Whether going on in a level direction would walk off an edge.
    pub fn faces_a_drop(&self, direction: Vec3, collision: &Collision) -> bool {
        let ahead_m = self.walker.feet(collision) + direction * 0.6 + Vec3::Y;
        self.walker.is_grounded() && collision.ray(ahead_m, Vec3::NEG_Y * 4.0, crate::Layer::Characters).is_none()
    }
}

/// What a role wants of its body for one step. Everything is in the world.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wish {
    /// Level, and relative to the ground.
    pub velocity_mps: Vec3,
    /// Whether the velocity is a performance's own, to be had at once and not accelerated to.
    pub exactly: bool,
    pub facing: Option<Vec3>,
    pub look: Option<Vec3>,
}
