//! A game in progress: the state, its history, and the controls of time.

mod history;
mod keep;
mod rewind;
mod save;
#[cfg(test)]
mod tests;
mod transport;
mod view;

use std::any::Any;
use std::ops::RangeInclusive;
use std::sync::Arc;

use arrayvec::ArrayVec;
use echoform_assets::{Result, Rigid};
use echoform_body::Tracking;
pub use history::HISTORY_TICKS;
use history::History;
pub use keep::Recorded;
pub use save::{Cast, Save};
use transport::Shuttle;
pub use transport::{Playback, Recording};
use view::Viewer;

use crate::animator::Animator;
use crate::command::{Action, Command, Controls};
use crate::enemy::{Enemy, MAX_ENEMIES};
use crate::event::{Event, EventKind, EventLog};
use crate::extension::{Extensions, Play};
use crate::nav::{Guide, NavMesh};
use crate::routine::{AvatarId, Routine, Routines};
use crate::schedule::Live;
use crate::state::State;
use crate::step::{Input, Past};
use crate::terms::Ration;
use crate::world::World;

/// How much of the past [`Action::Echo`] turns into an enemy.
const ECHO_S: f32 = 3.0;
/// Commands wait through a pause, and this keeps a long one from piling them up without end.
const MAX_WAITING_COMMANDS: usize = 1024;

/// A game. Give it commands and one sample of tracking for each step of a 120 Hz clock, and draw its state.
///
/// It has no clock, file or device of its own, and a step allocates nothing unless it makes an echo or a prop is awake.
///
/// ```
/// use echoform_body::Tracking;
/// use echoform_sim::{Action, Command, EventKind, Game, Level, World};
///
/// let mut game = Game::new(World::new(Level::new(&echoform_assets::builtin::level())?))?;
/// game.command(Command::Press(Action::Throw));
/// while !game.events().iter().any(|event| event.kind == EventKind::Impact) {
///     game.step(&Tracking::standing(0.0));
/// }
/// assert!(game.state().axes()[0].world_from_axe.position.z < -8.0);
/// # Ok::<(), echoform_assets::Error>(())
/// ```
pub struct Game {
    world: World,
    extensions: Extensions,
    animator: Animator,
    routines: Routines,
    /// At the history's newest tick.
    live: Live,
    history: History,
    shown_tick: u64,
    /// How much of the rewind's ration has been spent.
    rewound: Ration,
    controls: Controls,
    commands: Vec<Box<dyn Any + Send + Sync>>,
    playback: Playback,
    recording: Recording,
    /// The player's stick travel at the take's start, moved on at each cut so that the root track does not jump.
    take_origin: Rigid,
    last_recorded: Box<Recorded>,
    /// Whether the last step made `last_recorded`.
    has_just_recorded: bool,
    /// Whether the next step's state or tracking does not follow on from the last one played.
    is_cut: bool,
    suspended: bool,
    summoned: ArrayVec<(Arc<Routine>, AvatarId), MAX_ENEMIES>,
    events: ArrayVec<Event, { EventLog::CAPACITY + 4 }>,
    viewer: Viewer,
}

impl Game {
    /// The start of a level.
    ///
    /// # Errors
    /// If the world's tuning or weapons are out of range, or its graph is not for a humanoid.
    pub fn new(world: World) -> Result<Game> {
        Game::extended(world, Extensions::default())
    }

    /// The start of a level, with a game's own components and systems. They last through changes of world and loads.
    ///
    /// # Errors
    /// As [`Game::new`], or if two components share a name, or they would take too much memory.
    pub fn extended(world: World, extensions: Extensions) -> Result<Game> {
        world.check()?;
        extensions.check()?;
        let mut live = Live::new(&world, &extensions.kinds);
        Ok(Game {
            animator: Animator::new(&world.graph),
            routines: Routines::default(),
            history: History::new(&mut live),
            shown_tick: 0,
            rewound: Ration::default(),
            controls: Controls::default(),
            commands: Vec::new(),
            playback: Playback::Playing,
            recording: Recording::Off,
            take_origin: Rigid::IDENTITY,
            last_recorded: Box::default(),
            has_just_recorded: false,
            is_cut: false,
            suspended: false,
            summoned: ArrayVec::new(),
            events: ArrayVec::new(),
            viewer: Viewer::new(&live.player),
            live,
            extensions,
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
        let (new_level, new_graph) =
            (!Arc::ptr_eq(&world.level, &self.world.level), !Arc::ptr_eq(&world.graph, &self.world.graph));
        if new_level || new_graph {
            self.restore();
        }
        self.world = world;
        if new_graph {
            let graph = &self.world.graph;
            (self.animator, self.live.player.graph) = (Animator::new(graph), graph.start());
            self.live.entities.query_mut::<&mut Enemy>().into_iter().for_each(|enemy| enemy.restart_graph(graph));
            self.history.restart(&mut self.live, &[]);
        }
        if new_level {
            // The player is still the same person, standing in the same room.
            let old = std::mem::replace(&mut self.live, Live::new(&self.world, &self.extensions.kinds));
            self.live.player.body.clone_from(&old.player.body);
            self.history.refit(&mut self.live);
            (self.shown_tick, self.rewound, self.playback, self.is_cut) =
                (0, Ration::default(), Playback::Playing, true);
            self.viewer = Viewer::new(&self.live.player);
            self.summoned.clear();
        }
        Ok(())
    }

    /// Has echoes find their way from now on, until the level changes. Without it they go straight for the player.
    ///
    /// The mesh is not part of the state. For a run to repeat, set it before the first step that
    /// [needs](Game::needs_navigation) it.
    pub fn set_navigation(&mut self, mesh: Arc<NavMesh>) {
        self.live.guide = Guide::new(mesh);
    }

    /// Whether there is an echo, and no mesh for it to find its way on. One that is still forming does not move yet.
    pub fn needs_navigation(&self) -> bool {
        self.live.guide.mesh().is_none() && self.state().enemies().iter().any(Enemy::is_echo)
    }

    /// Forgets the past and any old future.
    pub fn clear_history(&mut self) {
        self.restore();
        self.history.restart(&mut self.live, &[]);
    }

    /// The state that is shown: the newest, or after a rewind an earlier one.
    pub fn state(&self) -> &State {
        self.history.at(self.shown_tick)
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

    /// Queues a command of a game's own, which its systems find in [`Play::commands`] in the next step that is played.
    pub fn send(&mut self, command: impl Any + Send + Sync) {
        if !self.suspended && self.commands.len() < MAX_WAITING_COMMANDS {
            self.commands.push(Box::new(command));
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
            self.summon(Arc::new(Routine::new(&self.recent(ECHO_S))), AvatarId::default());
        }
        let (before, ticks) = (self.playback, self.history.ticks());
        let shuttle = if self.suspended { Shuttle::Stay } else { self.playback.advance(&self.controls) };
        if self.playback.is_rewinding() && !before.is_rewinding() {
            self.announce(EventKind::Rewind);
        }
        match shuttle {
            Shuttle::Play => self.play(tracking),
            Shuttle::Stay => self.show(self.shown_tick),
            Shuttle::Back => self.show(self.shown_tick.saturating_sub(1)),
            Shuttle::Forward => self.show(self.shown_tick + 1),
            Shuttle::BackFromNewest(ticks_back) => self.show(ticks.end().saturating_sub(ticks_back as u64)),
        }
        self.viewer.tick(&self.events);
        self.controls.once = Default::default();
    }

    /// What happened in the last step. A rewound tick's events do not happen again.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    fn play(&mut self, tracking: &Tracking) {
        self.restore();
        let was_cut = std::mem::take(&mut self.is_cut);
        let has_moved = was_cut && self.live.player.cut_to(tracking, &self.world.pipeline);
        if self.viewer.come_back(self.live.tick, has_moved) {
            self.announce(EventKind::Return);
        }
        if std::mem::take(&mut self.controls.calibrate) {
            self.live.player.body.calibrate();
        }
        if let Some(emotion) = self.controls.expression.take() {
            self.live.player.body.express(emotion);
        }
        let (history, tick, routine_count) = (&self.history, self.live.tick, self.routines.len());
        let then = |ago_s| (tick > 0).then(|| history.performed(tick, ago_s));
        let past = Past { body: &|ago_s| Some(then(ago_s)?.0), face: &|ago_s| then(ago_s)?.1 };
        let input = Input { tracking, controls: &self.controls, past };
        let were_echoes_dismissed = self.live.step(&input, &self.world, &mut self.animator, &self.routines);
        self.extend_step(were_echoes_dismissed);
        self.live.physics.lose_despawned(&mut self.live.entities, &self.world.level);
        self.history.push(&mut self.live);
        self.shown_tick = self.live.tick;
        if self.routines.len() > routine_count {
            self.routines.retain_named(|visit| self.history.states().for_each(|state| state.entities.routines(visit)));
        }

        self.events.extend(self.live.events.as_slice().iter().filter(|event| event.tick == tick + 1).copied());
        self.record(was_cut);
    }

    /// Forms the echoes that were summoned, and runs the game's own systems.
    fn extend_step(&mut self, were_echoes_dismissed: bool) {
        let Live { tick, player, terms, events, entities, physics, pushes, .. } = &mut self.live;
        let (history, world) = (&self.history, &self.world);
        let mut play = Play {
            entities,
            player,
            terms,
            world: &self.world,
            collision: self.world.level.at(*tick).among(physics.loose()),
            animator: &mut self.animator,
            routines: &mut self.routines,
            events,
            pushes,
            commands: &self.commands,
            were_echoes_dismissed,
            recent: &|seconds, cues| keep::take_of_the_last(history, history.at(*tick - 1), seconds, world, cues),
        };
        for (routine, avatar) in self.summoned.drain(..) {
            let routine = play.adopt(&routine);
            play.summon(routine, avatar, None);
        }
        crate::spawner::spawn_enemies(&mut play);
        self.extensions.systems.iter().for_each(|system| system(&mut play));
        self.commands.clear();
    }

    /// Reports something about the game and not in it, which is therefore not part of the state.
    fn announce(&mut self, kind: EventKind) {
        let eyes_m = self.world_from_viewer(1.0).transform_point(self.state().player.body.eyes().position);
        self.events.push(Event::new(kind, self.shown_tick, eyes_m));
    }
}
