//! The running app, less its two ends. A headset, a window and a headless run all feed it tracking and commands.

mod clock;
mod content;
mod jobs;
mod saves;
mod takes;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use clock::Clock;
pub(crate) use content::{Costume, Place, Rules, Wardrobe};
use echoform_anim::{Graph, GraphWatcher};
use echoform_assets::{Error, Result};
use echoform_body::{Registry, Tracking};
use echoform_sim::{Command, Event, EventKind, Game, STEP_HZ, STEP_S, World};
use jobs::Jobs;
pub(crate) use saves::{AtHand, QUICK_SLOT, Restored};

use crate::cli::PlayArgs;
use crate::home::Home;
use crate::motion::Motion;
use crate::notices::Notices;
use crate::recorder::Recorder;
use crate::script::Script;
use crate::settings::Settings;
use crate::trace::Trace;

/// Settings are written once they have stopped changing for this long, not at each step of a slider.
const SETTLE_STEPS: u64 = STEP_HZ as u64 / 2;
/// More events than this in one frame are not heard or felt.
const MAX_FRAME_EVENTS: usize = 256;

/// Set by Ctrl-C, so that the run ends in the ordinary way and its files are closed.
pub(crate) static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub(crate) struct App {
    pub game: Game,
    /// Change these freely: the next frame applies them, and they are written soon after.
    pub settings: Settings,
    pub home: Home,
    pub notices: Notices,
    pub place: std::sync::Arc<Place>,
    pub wardrobe: Wardrobe,
    pub rules: Rules,
    /// What drives the body and why, as the front end describes it.
    pub tracking_status: String,
    /// Goes up whenever the app writes a take or a save, so that lists of them know to look again.
    pub files_written: u64,
    /// What the menu asks of the front end.
    pub requests: Requests,

    clock: Clock,
    steps: u64,
    last_step: Option<u64>,
    fraction: f32,
    /// The newest sample that the body was given.
    tracking: Tracking,
    events: Vec<Event>,
    script: Script,
    motion: Option<Motion>,
    trace: Option<Trace>,
    recorder: Option<Recorder>,
    /// Whether a take's file is being opened for a recording that is still wanted.
    wants_to_record: bool,
    /// Whether the take is the one that `--record` asked for, whose loss fails the run.
    take_is_required: bool,
    final_save: Option<PathBuf>,
    applied_settings: Settings,
    settings_due_step: Option<u64>,
    graph_watcher: Option<(PathBuf, GraphWatcher)>,
    jobs: Jobs,
    /// Why the run has to end, if something that the command line asked for has failed.
    failure: Option<Error>,
}

/// A front end takes each of these as it acts on it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Requests {
    /// Measure the player and any trackers in a T-pose.
    pub calibrate: bool,
    pub benchmark: bool,
    pub quit: bool,
}

impl App {
    /// Loads everything that the command line and the settings name. This is the slow part of starting.
    pub fn new(args: &PlayArgs, stages: &Registry) -> Result<App> {
        let home = Home::find(args.home.clone());
        let mut notices = Notices::default();
        let (settings, problem) = Settings::load(&home.root().join("settings.json"));
        problem.into_iter().for_each(|problem| notices.problem(problem));
        let script = args.script.as_deref().map(Script::read).transpose()?.unwrap_or_default();
        let motion = args.motion.as_deref().map(|path| Motion::read(path, args.clip.as_deref())).transpose()?;
        let rules = Rules::read(args, &home, stages, &mut notices)?;

        let named = AtHand {
            place: args.level.as_deref().map(|path| Place::read(Some(path))).transpose()?,
            costume: args.avatar.as_deref().map(|path| Costume::read(Some(path))).transpose()?,
            overrule: true,
        };
        let restored = args.load.as_deref().map(|path| Restored::read(path, &named)).transpose()?;
        let place = restored.as_ref().map(|restored| restored.place.clone()).or(named.place);
        let place = place.map_or_else(|| Place::read(None), Ok)?;
        let worn = match restored.as_ref().map(|restored| restored.wardrobe.worn.clone()).or(named.costume) {
            Some(costume) => costume,
            None => Costume::read(settings.avatar.as_deref()).or_else(|error| {
                notices.problem(format_args!("{error}. Wearing the built-in avatar."));
                Costume::read(None)
            })?,
        };

        let mut world = World::new(place.level.clone());
        rules.apply(&settings, &mut world).unwrap_or_else(|error| notices.problem(error));
        if let Some(path) = &args.graph {
            world.graph = content::playable(Graph::load(path)?, path)?;
        }
        let watched = args.graph.clone().filter(|_| !args.headless);
        let mut app = App {
            graph_watcher: watched.map(|path| (path.clone(), GraphWatcher::new(path, &world.graph))),
            game: Game::new(world)?,
            applied_settings: settings.clone(),
            settings,
            home,
            notices,
            place,
            wardrobe: Wardrobe { worn, echoes: Default::default() },
            rules,
            tracking_status: String::new(),
            files_written: 0,
            requests: Requests::default(),
            clock: Clock::default(),
            steps: 0,
            last_step: args.seconds.map(steps_in),
            fraction: 1.0,
            tracking: Tracking::default(),
            events: Vec::with_capacity(MAX_FRAME_EVENTS),
            script,
            motion,
            trace: args.trace.as_deref().map(Trace::create).transpose()?,
            recorder: args.record.as_deref().map(Recorder::start).transpose()?,
            wants_to_record: false,
            take_is_required: args.record.is_some(),
            final_save: args.save.clone(),
            settings_due_step: None,
            jobs: Jobs::start()?,
            failure: None,
        };
        if let Some((restored, path)) = restored.zip(args.load.as_ref()) {
            app.restore(restored).map_err(|error| error.in_file(path))?;
        }
        if args.record.is_some() {
            app.game.start_recording(0.0);
        }
        Ok(app)
    }

    /// Replaces the script.
    pub fn run_script(&mut self, script: Script) {
        self.script = script;
    }

    /// Gives a run that `--seconds` did not limit an end: a second after its script, else after its motion, else this.
    pub fn end_naturally(&mut self, idle_s: f64) {
        let scripted_s = self.script.end_s().map(|end_s| end_s + 1.0);
        let natural_s = scripted_s.or(self.motion.as_ref().map(Motion::duration_s)).unwrap_or(idle_s);
        self.last_step.get_or_insert(steps_in(natural_s).max(1));
    }

    pub fn command(&mut self, command: Command) {
        self.game.command(command);
    }

    /// One frame in real time: makes the steps that are due by the sample's time. It neither allocates nor blocks.
    pub fn frame(&mut self, tracking: &Tracking) {
        self.begin_frame();
        self.clock.push(tracking);
        while let Some(sample) = self.clock.next_step().filter(|_| !self.is_over()) {
            self.step(&sample, false);
        }
        let since_step_s = self.clock.since_step_s();
        self.fraction = since_step_s / STEP_S;
        let stepped_s = self.steps.saturating_sub(1) as f64 / f64::from(STEP_HZ);
        let played = self
            .motion
            .as_ref()
            .map(|motion| motion.sample(motion.lap(stepped_s), stepped_s + f64::from(since_step_s)));
        self.tracking = played.unwrap_or(*tracking);
        self.game.track_live(&self.tracking, since_step_s, self.clock.frame_s());
        if let Some(Err(error)) = self.trace.as_mut().map(Trace::flush) {
            self.failure.get_or_insert(error);
        }
    }

    /// One frame that is exactly one step long, however fast the machine makes it.
    pub fn frame_of_one_step(&mut self, tracking: &Tracking) {
        self.begin_frame();
        self.step(tracking, true);
        self.game.track_live(&self.tracking, 0.0, STEP_S);
    }

    /// How far the frame is from the last step to the next, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.fraction
    }

    /// The newest sample of the body, which is the motion file's if there is one.
    pub fn tracking(&self) -> &Tracking {
        &self.tracking
    }

    /// Whether a file moves the body.
    pub fn plays_motion(&self) -> bool {
        self.motion.is_some()
    }

    /// The time on the clock, which runs on through pauses and rewinds.
    pub fn clock_s(&self) -> f64 {
        self.steps as f64 / f64::from(STEP_HZ)
    }

    /// What happened in this frame's steps.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Whether the front end should stop and call [`App::finish`].
    pub fn is_over(&self) -> bool {
        self.requests.quit
            || self.failure.is_some()
            || self.last_step.is_some_and(|last_step| self.steps >= last_step)
            || INTERRUPTED.load(Ordering::Relaxed)
    }

    /// Closes the recording, then writes whatever else is due. Call it before tearing anything down, however the run
    /// ended; calling it again does nothing.
    pub fn finish(&mut self) -> Result<()> {
        self.game.stop_recording();
        let take = self.recorder.take().map_or(Ok(None), takes::close).and_then(|closed| self.announce_take(closed));
        self.finish_jobs(true);
        self.follow_settings();
        if self.settings_due_step.take().is_some() {
            self.settings
                .write(&self.home.root().join("settings.json"))
                .unwrap_or_else(|error| self.notices.problem(error));
        }
        let save = self.final_save.take().map_or(Ok(()), |path| saves::write_save(&self.snapshot(), &path));
        let trace = self.trace.take().map_or(Ok(()), |mut trace| trace.flush());
        self.failure.take().map_or(Ok(()), Err).and(take).and(save).and(trace)
    }

    fn begin_frame(&mut self) {
        self.events.clear();
        self.notices.expire(self.clock_s());
        self.finish_jobs(false);
        self.reload_graph().unwrap_or_else(|error| self.notices.problem(error));
        self.follow_settings();
        if self.settings_due_step.take_if(|due_step| *due_step <= self.steps).is_some() {
            let (settings, path) = (self.settings.clone(), self.home.root().join("settings.json"));
            self.in_background(move || settings.write(&path), |_, ()| Ok(()));
        }
    }

    fn follow_settings(&mut self) {
        if self.settings != self.applied_settings {
            if (&self.settings.stages, &self.settings.movement)
                != (&self.applied_settings.stages, &self.applied_settings.movement)
            {
                let mut world = self.game.world().clone();
                let applied = self.rules.apply(&self.settings, &mut world).and(self.game.set_world(world));
                applied.unwrap_or_else(|error| self.notices.problem(error));
            }
            self.applied_settings.clone_from(&self.settings);
            self.settings_due_step = Some(self.steps + SETTLE_STEPS);
        }
    }

    fn step(&mut self, tracking: &Tracking, waits_for_disk: bool) {
        // A suspended game would drop the commands, so they wait.
        while !self.game.is_suspended()
            && let Some(command) = self.script.take_due(self.steps)
        {
            self.game.command(command);
        }
        let now_s = self.clock_s();
        self.tracking = match &self.motion {
            None => *tracking,
            Some(motion) => {
                if motion.lap(now_s) != motion.lap((now_s - 1.0 / f64::from(STEP_HZ)).max(0.0)) {
                    self.game.cut_tracking();
                }
                if motion.calibrates(now_s) {
                    self.game.command(Command::Calibrate);
                }
                motion.sample(motion.lap(now_s), now_s)
            }
        };
        self.game.step(&self.tracking);
        self.steps += 1;
        self.events.extend(self.game.events().iter().take(MAX_FRAME_EVENTS - self.events.len()));

        if self.game.events().iter().any(|event| event.kind == EventKind::Echo)
            && self.game.state().enemies().last().is_some_and(|echo| self.game.is_harmless(echo))
        {
            self.notices.say("This echo has no blows. Swing or throw first, or give its take hit markers.");
        }

        if let Err(error) = self.record_step(waits_for_disk) {
            self.game.stop_recording();
            // Its thread has stopped, so this does not wait.
            self.recorder = None;
            if self.take_is_required {
                self.failure.get_or_insert(error);
            } else {
                self.notices.problem(format_args!("{error}. Recording has stopped; what was written is kept."));
            }
        }
        if let Some(Err(error)) = self.trace.as_mut().map(|trace| trace.write(&self.game, &self.wardrobe.worn.retarget))
        {
            self.failure.get_or_insert(error);
        }
    }

    fn announce_file(&mut self, text: impl Display) {
        self.files_written += 1;
        self.notices.say(text);
    }
}

fn steps_in(seconds: f64) -> u64 {
    (seconds * f64::from(STEP_HZ)).round() as u64
}
