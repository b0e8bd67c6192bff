//! A game in progress: the state, its history, and the controls of time.

mod history;
mod save;
#[cfg(test)]
mod tests;
mod transport;
mod view;

use std::ops::RangeInclusive;
use std::sync::Arc;

use arrayvec::ArrayVec;
use echoform_assets::{BodyPose, Proportions, Result, Rigid, Take, TakeFrame};
use echoform_body::Tracking;
pub use history::HISTORY_TICKS;
use history::History;
pub use save::{Cast, Save};
use transport::Shuttle;
pub use transport::{Playback, Recording};
pub use view::Poser;
use view::Viewer;

use crate::command::Controls;
use crate::enemy::Routines;
use crate::event::EventLog;
use crate::step::{Input, Step, step};
use crate::world::Animator;
use crate::{Action, AvatarId, Command, Event, EventKind, MAX_ENEMIES, Player, Routine, STEP_HZ, State, World};

/// How much of the past [`Action::Echo`] turns into an enemy.
const ECHO_S: f32 = 3.0;

/// A game. Give it commands and one sample of tracking for each step of a 120 Hz clock, and draw its state.
///
/// It has no clock, file or device of its own, and a step allocates nothing unless it makes an echo.
pub struct Game {
    world: World,
    animator: Animator,
    routines: Routines,
    state: Box<State>,
    history: History,
    controls: Controls,
    playback: Playback,
    recording: Recording,
    /// The player's stick travel at the take's start, moved on at each cut so that the root track does not jump.
    take_origin: Rigid,
    last_recorded: Recorded,
    /// Whether the last step made `last_recorded`.
    has_just_recorded: bool,
    /// Whether the next step's state or tracking does not follow on from the last one played.
    is_cut: bool,
    suspended: bool,
    summoned: ArrayVec<(Arc<Routine>, AvatarId), MAX_ENEMIES>,
    events: ArrayVec<Event, { EventLog::CAPACITY + 4 }>,
    viewer: Viewer,
}

/// What a step adds to the take that is being recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Recorded {
    /// The body.
    pub frame: TakeFrame,
    /// The performer's measurements at the take's first frame, which all its frames are for.
    pub proportions: Proportions,
    /// Whether a pause, a rewind or a load came just before it.
    pub follows_cut: bool,
}

impl Game {
    /// The start of a level.
    ///
    /// # Errors
    /// If the world's tuning or weapons are out of range, or its graph is not for a humanoid.
    pub fn new(world: World) -> Result<Game> {
        world.check()?;
        let state = Box::new(State::new(&world));
        Ok(Game {
            animator: Animator::new(&world.graph),
            routines: Routines::default(),
            history: History::new(&state),
            controls: Controls::default(),
            playback: Playback::Playing,
            recording: Recording::Off,
            take_origin: Rigid::IDENTITY,
            last_recorded: Recorded::default(),
            has_just_recorded: false,
            is_cut: false,
            suspended: false,
            summoned: ArrayVec::new(),
            events: ArrayVec::new(),
            viewer: Viewer::new(&state),
            state,
            world,
        })
    }

    /// The level and the rules.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Plays on with other rules. Another level starts afresh, and another level or graph clears the history.
    ///
    /// # Errors
    /// As [`Game::new`], in which case nothing changes.
    pub fn set_world(&mut self, world: World) -> Result<()> {
        world.check()?;
        let old = std::mem::replace(&mut self.world, world);
        let (new_level, new_graph) =
            (!Arc::ptr_eq(&old.level, &self.world.level), !Arc::ptr_eq(&old.graph, &self.world.graph));
        if new_graph {
            self.animator = Animator::new(&self.world.graph);
            self.state.restart_graphs(&self.world.graph);
        }
        if new_level {
            // The player is still the same person, standing in the same room.
            let body = self.state.player.body.clone();
            *self.state = State::new(&self.world);
            self.state.player.body = body;
            (self.playback, self.is_cut) = (Playback::Playing, true);
            self.viewer = Viewer::new(&self.state);
            self.summoned.clear();
        }
        if new_level || new_graph {
            self.clear_history();
        }
        Ok(())
    }

    /// Forgets the past and any old future.
    pub fn clear_history(&mut self) {
        self.history.restart(&self.state, &[]);
    }

    /// The state that is shown: the newest, or after a rewind an earlier one.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The ticks that can be rewound or scrubbed to.
    pub fn history(&self) -> RangeInclusive<u64> {
        self.history.ticks()
    }

    /// The state at one of the ticks of [`Game::history`].
    pub fn state_at(&self, tick: u64) -> Option<&State> {
        self.history.get(tick)
    }

    /// Whether time is running, and which way.
    pub fn playback(&self) -> Playback {
        self.playback
    }

    /// Stops time and ignores commands without touching [`Game::playback`], as while a headset is taken off.
    pub fn set_suspended(&mut self, suspended: bool) {
        if suspended != std::mem::replace(&mut self.suspended, suspended) {
            self.controls.apply(Command::Cancel);
        }
    }

    /// Whether [`Game::set_suspended`] has stopped time.
    pub fn is_suspended(&self) -> bool {
        self.suspended
    }

    /// Queues a command for the next step.
    pub fn command(&mut self, command: Command) {
        if !self.suspended {
            self.controls.apply(command);
        }
    }

    /// Says that the next sample of tracking does not follow on from the last, as when a motion file loops.
    pub fn cut_tracking(&mut self) {
        self.is_cut = true;
    }

    /// Forms an echo in the next step that is played.
    pub fn summon(&mut self, routine: Arc<Routine>, avatar: AvatarId) {
        // More than this in one step would only replace one another.
        let _ = self.summoned.try_push((routine, avatar));
    }

    /// One step of the clock: plays a tick, or rewinds one, or stays paused.
    pub fn step(&mut self, tracking: &Tracking) {
        self.events.clear();
        self.has_just_recorded = false;
        if self.controls.pressed(Action::Echo) {
            // Unlike a take, an echo has the animated throw, which is all the attack that a mouse has.
            let attack = self.take_of_the_last(ECHO_S, Player::animated_pose);
            self.summon(Arc::new(Routine::new(&attack)), AvatarId::default());
        }
        let (before, ticks) = (self.playback, self.history.ticks());
        let shuttle = if self.suspended { Shuttle::Stay } else { self.playback.advance(&self.controls) };
        if self.playback.is_rewinding() && !before.is_rewinding() {
            self.announce(EventKind::Rewind);
        }
        match shuttle {
            Shuttle::Play => self.play(tracking),
            Shuttle::Stay => self.show(self.state.tick),
            Shuttle::Back => self.show(self.state.tick.saturating_sub(1)),
            Shuttle::Forward => self.show(self.state.tick + 1),
            Shuttle::BackFromNewest(ticks_back) => self.show(ticks.end().saturating_sub(ticks_back as u64)),
        }
        self.viewer.tick(&self.events);
        self.controls.once = Default::default();
    }

    /// What happened in the last step. A rewound tick's events do not happen again.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The last seconds up to the state that is shown, or as many as there are, as a take.
    pub fn keep(&self, seconds: f32) -> Take {
        self.take_of_the_last(seconds, |_| None)
    }

    /// `stand_in` may give a pose to use in place of the one that was performed.
    fn take_of_the_last(&self, seconds: f32, stand_in: fn(&Player) -> Option<BodyPose>) -> Take {
        let ticks = (seconds.max(0.0) * STEP_HZ as f32).round() as u64;
        // Tick 0 is from before any tracking.
        let first_tick =
            self.state.tick.saturating_sub(ticks).max(*self.history.ticks().start()).max(1).min(self.state.tick);
        let players = (first_tick..=self.state.tick).filter_map(|tick| self.history.get(tick)).map(State::player);
        let origin = players.clone().next().map_or(Rigid::IDENTITY, |player| player.stick_travel());
        let proportions = self.state.player.body.proportions;
        let frame = |player: &Player| {
            let mut frame = player.take_frame(origin, &proportions);
            frame.pose = stand_in(player).unwrap_or(frame.pose);
            frame.pose.hips_m += player.shift_to_m(&self.state.player);
            frame
        };
        Take { fps: STEP_HZ.into(), proportions, frames: players.map(frame).collect(), ..Take::default() }
    }

    /// Whether a take is being recorded.
    pub fn recording(&self) -> Recording {
        self.recording
    }

    /// Records from the end of a countdown, in steps that are played. It does nothing while already recording.
    pub fn start_recording(&mut self, countdown_s: f32) {
        self.recording.start(countdown_s);
    }

    /// Ends a recording or its countdown.
    pub fn stop_recording(&mut self) {
        self.recording = Recording::Off;
    }

    /// What the last step added to the recording, if it did.
    pub fn recorded(&self) -> Option<&Recorded> {
        self.has_just_recorded.then_some(&self.last_recorded)
    }

    fn play(&mut self, tracking: &Tracking) {
        let was_cut = std::mem::take(&mut self.is_cut);
        let has_moved = was_cut && self.state.player.cut_to(tracking, &self.world.pipeline);
        if self.viewer.come_back(self.state.tick, has_moved) {
            self.announce(EventKind::Return);
        }
        if std::mem::take(&mut self.controls.calibrate) {
            self.state.player.body.calibrate();
        }
        let (history, tick) = (&self.history, self.state.tick);
        let past = |ago_s| (tick > 0).then(|| history.performed(tick, ago_s));
        let input = Input { tracking, controls: &self.controls, past: &past };
        step(&mut self.state, &input, &self.world, &mut self.animator, &self.routines);
        self.change_the_cast();
        self.history.push(&self.state);

        let tick = self.state.tick;
        self.events.extend(self.state.recent_events().iter().filter(|event| event.tick == tick).copied());
        self.record(was_cut);
    }

    /// Forms the echoes that were summoned, after dissolving the old ones if that was asked for.
    fn change_the_cast(&mut self) {
        if !self.summoned.is_empty() {
            let in_use: Vec<_> =
                self.history.states().flat_map(State::enemies).filter_map(|enemy| enemy.routine()).collect();
            self.routines.retain(|id| in_use.contains(&id));
            self.summoned.iter().for_each(|(routine, _)| self.routines.insert(routine.clone()));
        }
        let State { tick, player, enemies, events, .. } = &mut *self.state;
        let (world, animator, routines) = (&self.world, &mut self.animator, &self.routines);
        let step = &mut Step { world, collision: world.level.at(*tick), animator, routines, events };
        if self.controls.once.dismiss_echoes {
            enemies.dismiss_echoes(step);
        }
        for (routine, avatar) in self.summoned.drain(..) {
            enemies.add_echo(routine.id, avatar, player, step);
        }
    }

    fn record(&mut self, was_cut: bool) {
        let announcement = self.recording.advance();
        if let Some(kind) = announcement {
            self.announce(kind);
        }
        if let Recording::On { frames } = self.recording {
            let (player, is_first) = (&self.state.player, frames == 1);
            if is_first || was_cut {
                let root = if is_first { Rigid::IDENTITY } else { self.last_recorded.frame.root };
                self.take_origin = player.stick_travel() * root.inverse();
            }
            let proportions = if is_first { player.body.proportions } else { self.last_recorded.proportions };
            let frame = player.take_frame(self.take_origin, &proportions);
            self.last_recorded = Recorded { frame, proportions, follows_cut: was_cut && !is_first };
            self.has_just_recorded = true;
        }
    }

    /// Shows the nearest tick that the history has, without playing.
    fn show(&mut self, tick: u64) {
        self.viewer.leave(&self.state, &self.world);
        self.is_cut = true;
        let ticks = self.history.ticks();
        let tick = tick.clamp(*ticks.start(), *ticks.end());
        if let Some(state) = self.history.get(tick).filter(|_| tick != self.state.tick) {
            State::clone_from(&mut self.state, state);
        }
    }

    /// Reports something about the game and not in it, which is therefore not part of the state.
    fn announce(&mut self, kind: EventKind) {
        let eyes_m = self.world_from_viewer(1.0).transform_point(self.state.player.body.eyes().position);
        self.events.push(Event::new(kind, self.state.tick, eyes_m));
    }
}
