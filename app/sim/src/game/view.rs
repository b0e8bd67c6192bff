//! What to draw between steps: the wearer's place and live body, and everyone's poses. None of it affects the state.

use echoform_assets::{Face, Joints, Rigid, Side};
use echoform_body::{Context, PipelineState, Tracking};
use glam::{Affine3A, Vec3};

use super::Game;
use crate::enemy::{EnemyLine, Poser};
use crate::step::Past;
use crate::{Action, Collision, Enemy, Event, EventKind, Figure, Playback, Player, STEP_S, State, TeleportArc, World};

/// How long the view takes to come back after the wearer has been put somewhere else.
const FADE_S: f32 = 0.35;
/// More than this in one tick is a snap turn or a teleport, which must not be smeared over a frame.
const SNAP_RAD: f32 = 0.1;
const SNAP_M: f32 = 3.0;

/// The person in the headset, who stays where they are while time stops or runs backwards.
pub(super) struct Viewer {
    /// The tick that play stopped at, and where the stage was then.
    away: Option<(u64, Rigid)>,
    /// A scratch copy of the player's body, run with the newest tracking.
    body: Box<PipelineState>,
    fade: f32,
}

impl Viewer {
    pub fn new(player: &Player) -> Viewer {
        Viewer { away: None, body: Box::new(player.body.clone()), fade: 0.0 }
    }

    /// The same, coming in through a fade.
    pub fn arriving(player: &Player) -> Viewer {
        Viewer { fade: 1.0, ..Viewer::new(player) }
    }

    pub fn leave(&mut self, state: &State, world: &World) {
        self.away
            .get_or_insert_with(|| (state.tick, state.player.walker.world_from_stage(&world.level.at(state.tick))));
    }

    /// Tells whether the view jumps: play goes on from another tick than it stopped at, or the wearer has walked off.
    pub fn come_back(&mut self, tick: u64, has_moved: bool) -> bool {
        self.away.take().is_some_and(|(left_tick, _)| left_tick != tick || has_moved)
    }

    pub fn tick(&mut self, events: &[Event]) {
        let strength = |event: &Event| match event.kind {
            EventKind::Return | EventKind::Respawn => 1.0,
            EventKind::Teleport => 0.5,
            _ => 0.0,
        };
        self.fade = events.iter().map(strength).fold(self.fade - STEP_S / FADE_S, f32::max).max(0.0);
    }
}

impl Game {
    /// Runs the body's stages on the newest sample, so that the wearer feels no latency, even while time is stopped.
    ///
    /// Call it once a frame, after the frame's steps. `since_step_s` is the time from the last step to the sample,
    /// and `since_frame_s` from the last frame's sample.
    pub fn track_live(&mut self, tracking: &Tracking, since_step_s: f32, since_frame_s: f32) {
        if self.viewer.away.is_some() {
            return self.world.pipeline.run(&mut self.viewer.body, tracking, &Context::new(since_frame_s));
        }
        let state = self.history.at(self.shown_tick);
        PipelineState::clone_from(&mut self.viewer.body, &state.player.body);
        if since_step_s > 0.0 {
            let then = |ago_s| self.history.performed(self.shown_tick, ago_s);
            let past = Past { body: &|ago_s| Some(then(ago_s).0), face: &|ago_s| then(ago_s).1 };
            self.world.pipeline.run(&mut self.viewer.body, tracking, &state.player.context(since_step_s, past));
        }
    }

    /// The wearer's own body in their stage, as of [`Game::track_live`].
    pub fn live_body(&self) -> &PipelineState {
        &self.viewer.body
    }

    /// The player as others see them: live while playing, and else as in the state that is shown.
    pub fn player_figure(&self, fraction: f32) -> Figure {
        match self.viewer.away {
            None => self.state().player.figure_of(&self.viewer.body, self.world_from_stage(fraction)),
            Some(_) => self.state().player.figure(&self.world.level.at(self.shown_tick)),
        }
    }

    /// Whether the state that is shown is not the one that the wearer left, so that they watch a double.
    pub fn is_out_of_body(&self) -> bool {
        self.viewer.away.is_some_and(|(left_tick, _)| left_tick != self.shown_tick)
    }

    /// The state to interpolate from, toward [`Game::state`]: the one before it, or itself unless playing.
    pub fn previous_state(&self) -> &State {
        let tick = self.shown_tick.checked_sub(1).filter(|&tick| tick > 0 && self.viewer.away.is_none());
        tick.and_then(|tick| self.history.get(tick)).unwrap_or(self.state())
    }

    /// The tick to draw platforms and particles at, `fraction` of a step after the last one.
    pub fn shown_tick(&self, fraction: f32) -> f64 {
        let (from, to) = (self.previous_state().tick as f64, self.shown_tick as f64);
        from + (to - from) * f64::from(fraction)
    }

    /// Brings the platforms and props in a copy of [`Level::world_from_nodes`](crate::Level::world_from_nodes) to
    /// `fraction` of a step after the last one.
    ///
    /// # Panics
    /// If the slice is shorter than that copy.
    pub fn pose_level(&self, fraction: f32, world_from_nodes: &mut [Affine3A]) {
        let (level, props) = (&self.world.level, [self.previous_state().props(), self.state().props()]);
        level.pose_nodes(self.shown_tick(fraction), world_from_nodes);
        crate::prop::pose(level, props, fraction, world_from_nodes);
    }

    /// The level and its props, as they are in the state that is shown.
    pub fn collision(&self) -> Collision<'_> {
        self.world.level.at(self.shown_tick).among(self.live.physics.loose())
    }

    /// The player's stage in the state that is shown.
    pub fn world_from_stage(&self, fraction: f32) -> Rigid {
        let [from, to] = [self.previous_state(), self.state()]
            .map(|state| state.player.walker.world_from_stage(&self.world.level.at(state.tick)));
        let was_moved =
            (self.state().recent_events().iter().rev().take_while(|event| event.tick + 1 >= self.shown_tick))
                .any(|event| matches!(event.kind, EventKind::Teleport | EventKind::Respawn));
        let snaps = from.rotation.angle_between(to.rotation) > SNAP_RAD || from.position.distance(to.position) > SNAP_M;
        if snaps || was_moved { to } else { from.lerp(to, fraction) }
    }

    /// The stage that the wearer's own body is drawn in. It stays still while time is stopped or rewound.
    pub fn world_from_wearer(&self, fraction: f32) -> Rigid {
        self.viewer.away.map_or_else(|| self.world_from_stage(fraction), |(_, world_from_stage)| world_from_stage)
    }

    /// What puts a tracked head or controller in the world: [`Game::world_from_wearer`], raised by seated mode.
    pub fn world_from_viewer(&self, fraction: f32) -> Rigid {
        let world_from_stage = self.world_from_wearer(fraction);
        Rigid::new(world_from_stage.position + Vec3::Y * self.viewer.body.lift_m, world_from_stage.rotation)
    }

    /// How much of a first-person view to black out: for a head in a wall, a teleport, or the return from a rewind.
    pub fn fade(&self) -> f32 {
        let in_wall = if self.viewer.away.is_some() { 0.0 } else { self.state().player.walker.head_fade() };
        self.viewer.fade.max(in_wall)
    }

    /// Where the player would teleport to, while they hold that button.
    pub fn teleport_arc(&self) -> Option<TeleportArc> {
        let collision = self.collision();
        (self.controls.held(Action::Teleport) && self.playback == Playback::Playing)
            .then(|| self.state().player.teleport_arc(self.controls.aim, &self.world.tuning, &collision))
    }

    /// Where a hand of any body holds a weapon, in the space of `joints`.
    pub fn grip(&self, joints: &Joints, side: Side) -> Rigid {
        self.animator.cues.grip(&self.world.graph, joints, side)
    }

    /// Whether an enemy is an echo whose take has no blow in it.
    pub fn is_harmless(&self, enemy: &Enemy) -> bool {
        enemy.routine().and_then(|id| self.routines.get(id)).is_some_and(|routine| routine.strike_count() == 0)
    }

    /// Poses an enemy of one of this game's states.
    pub fn enemy_figure(&self, state: &State, enemy: &Enemy, poser: &mut Poser) -> Figure {
        poser.pose(enemy, state.tick, &self.world, &self.routines)
    }

    /// The face of an enemy of the state that is shown: its performer's, or one that only blinks.
    pub fn enemy_face(&self, enemy: &Enemy) -> Face {
        enemy.face(self.shown_tick, &self.routines)
    }

    /// Draws the reach, the coming hit windows and the path of an echo of the state that is shown, as lines in the world.
    pub fn enemy_lines(&self, enemy: &Enemy, poser: &mut Poser, mut draw: impl FnMut(EnemyLine, [Vec3; 2])) {
        let way = (self.live.guide.mesh(), self.state().player.walker.feet(&self.collision()));
        poser.lines((enemy, &self.routines), &self.collision(), way, &mut draw);
    }
}
