//! What echoes and training dummies have in common: a capsule, a graph, health, and forming and dissolving.

mod dummy;
mod echo;
mod roster;

use std::f32::consts::{PI, TAU};

use dummy::Dummy;
use echo::Echo;
use echoform_anim::GraphState;
use echoform_assets::{Proportions, Rigid};
use glam::{Quat, Vec3};
pub(crate) use roster::{act, dismiss_echoes, first_passed, populate, summon, take_blows};
use serde::{Deserialize, Serialize};

use crate::cues::{Cue, Fired};
use crate::entity::Component;
use crate::figure::yaw_rad;
use crate::player::FULL_HEALTH;
use crate::routine::{AvatarId, RoutineId, Routines};
use crate::step::Step;
use crate::world::Animator;
use crate::{Collision, EventKind, Figure, PlatformId, STEP_S, WalkInput, Walker, World};

/// Sixteen echoes and a training dummy. Beyond this many, the oldest echo makes way.
pub const MAX_ENEMIES: usize = 17;
/// How long forming and dissolving take.
const FORMING_S: f32 = 0.8;
/// One swing of a fist or an axe lasts several steps, and must count once.
const FLINCH_S: f32 = 0.45;
const TURN_RAD_PER_S: f32 = 7.0;
/// Less room for transitions than the player has, to keep the state small. Two at once lose only finger offsets.
const GRAPH_ROOM: usize = 22;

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

/// The part of an enemy that its role steers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Body {
    /// Its stage faces the way that it does.
    walker: Walker,
    graph: GraphState<GRAPH_ROOM>,
    health: f32,
    /// From 0 for not there to 1 for whole. It falls once the health is gone.
    solidity: f32,
    flinch_s: f32,
}

impl Component for Enemy {
    const NAME: &'static str = "enemy";
    const CAPACITY: usize = MAX_ENEMIES;

    fn is_valid(&self) -> bool {
        (0.0..=1.0).contains(&self.body.solidity) && self.body.health.is_finite()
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
        self.body.health.max(0.0) / FULL_HEALTH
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
        match self.role {
            Role::Echo(echo) => echo.striking,
            Role::Dummy(_) => [false; 2],
        }
    }

    pub(crate) fn routine(&self) -> Option<RoutineId> {
        match self.role {
            Role::Echo(echo) => Some(echo.routine),
            Role::Dummy(_) => None,
        }
    }

    pub(crate) fn figure(&self, collision: &Collision, animator: &mut Animator, routines: &Routines) -> Figure {
        let mut figure = self.body.animated_figure(collision, animator);
        if let (Role::Echo(echo), Some(routine)) = (&self.role, self.routine().and_then(|id| routines.get(id))) {
            echo.perform(&mut figure, routine, self.flinch());
        }
        figure
    }

    pub(crate) fn hurt(&mut self, damage: f32, at_m: Vec3, direction: Vec3, step: &mut Step) {
        let body = &mut self.body;
        (body.health, body.flinch_s) = (body.health - damage, FLINCH_S);
        body.walker
            .set_velocity(body.walker.velocity() + direction.with_y(0.0).normalize_or_zero() * (1.0 + damage / 20.0));
        step.animator.trigger(&mut body.graph, Cue::Hit);
        step.emit(EventKind::EnemyHit, at_m).toward(direction);
        if body.health <= 0.0 {
            body.dissolve(step);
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

impl Body {
    fn new(world_from_feet: Rigid, world: &World) -> Body {
        let walker = Walker::new(world_from_feet, &world.tuning);
        Body { walker, graph: world.graph.start_with_room(), health: FULL_HEALTH, solidity: 0.0, flinch_s: 0.0 }
    }

    /// Whether it can act and be hit.
    fn is_whole(&self) -> bool {
        self.solidity >= 1.0 && self.health > 0.0
    }

    fn dissolve(&mut self, step: &mut Step) {
        self.health = 0.0;
        step.emit(EventKind::Dissolve, self.walker.feet(&step.collision) + Vec3::Y);
    }

    /// The line that blows land within 0.25 m of.
    fn spine_m(&self, collision: &Collision) -> [Vec3; 2] {
        let feet_m = self.walker.feet(collision);
        [feet_m + Vec3::Y * 0.3, feet_m + Vec3::Y * (self.walker.height_m() - 0.2)]
    }

    fn animated_figure(&self, collision: &Collision, animator: &mut Animator) -> Figure {
        let world_from_stage = self.walker.world_from_stage(collision);
        Figure { world_from_stage, pose: animator.pose(&self.graph), proportions: Proportions::default() }
    }

    /// Carries out one step of what the role wants, on the same controller as the player.
    fn obey(&mut self, wish: &Wish, step: &mut Step) -> Fired {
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
    fn faces_a_drop(&self, direction: Vec3, collision: &Collision) -> bool {
        let ahead_m = self.walker.feet(collision) + direction * 0.6 + Vec3::Y;
        self.walker.is_grounded() && collision.ray(ahead_m, Vec3::NEG_Y * 4.0, crate::Layer::Characters).is_none()
    }
}

/// What a role wants of its body for one step. Everything is in the world.
#[derive(Clone, Copy, Debug, Default)]
struct Wish {
    /// Level, and relative to the ground.
    velocity_mps: Vec3,
    /// Whether the velocity is a performance's own, to be had at once and not accelerated to.
    exactly: bool,
    facing: Option<Vec3>,
    look: Option<Vec3>,
}
