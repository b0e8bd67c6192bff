//! One running game with its files: sources in, sinks out, saves and background jobs.
//!
//! A front end feeds it tracking and [`Request`]s. Everything that only looks at it reads a [`View`].

mod clock;
mod content;
mod enemies;
mod headset;
mod inputs;
mod jobs;
mod motion;
mod navigation;
mod notices;
mod outputs;
mod plugs;
mod preferences;
pub(crate) mod recorder;
mod request;
mod saves;
mod script;
mod start;
pub(crate) mod streaming;
mod takes;
#[cfg(test)]
pub(crate) mod tests;
mod trace;
mod view;
mod wardrobe;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use clock::Clock;
use content::Content;
pub(crate) use content::{Place, Rules};
use echoform_assets::{Error, Result};
use echoform_body::Tracking;
use echoform_sim::{Command, Event, EventKind, Game, STEP_HZ, STEP_S};
pub(crate) use enemies::Designed;
use headset::Measuring;
use inputs::Inputs;
use jobs::Jobs;
pub(crate) use jobs::Lane;
pub(crate) use notices::{Notice, Notices};
use outputs::Outputs;
pub(crate) use plugs::{OwnCommand, Plugs};
pub use plugs::{Sink, Source};
use preferences::Preferences;
pub(crate) use request::Request;
pub(crate) use saves::{AtHand, QUICK_SLOT, Restored};
pub(crate) use script::Script;
use streaming::Streaming;
use takes::Taping;
pub use view::View;
pub(crate) use wardrobe::{Costume, Wardrobe};

use crate::files::home::Home;
use crate::files::settings::Settings;

/// More events than this in one frame are not heard or felt.
const MAX_FRAME_EVENTS: usize = 256;

/// Set by Ctrl-C, so that the run ends in the ordinary way and its files are closed.
pub(crate) static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub(crate) struct Session {
    pub game: Game,
    /// Change these freely: the next frame applies them, and they are written soon after.
    pub settings: Settings,
    pub home: Home,
    pub notices: Notices,
    pub front: Front,
    pub streaming: Streaming,
    content: Content,
    pace: Pace,
    measuring: Measuring,
    inputs: Inputs,
    outputs: Outputs,
    taping: Taping,
    preferences: Preferences,
    jobs: Jobs,
    events: Vec<Event>,
    /// Why the run has to end, if something that the command line asked for has failed.
    failure: Option<Error>,
}

/// What passes between the menu and the front end. A front end takes each errand as it acts on it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Front {
    /// What drives the body and why.
    pub tracking_status: String,
    /// Measure the player and any trackers in a T-pose.
    pub calibrate: bool,
    pub benchmark: bool,
    /// Write a report, with the last seconds of raw tracking or without.
    pub report: Option<bool>,
    pub quit: bool,
}

/// Where the run is on its clock, which goes on through pauses and rewinds.
struct Pace {
    clock: Clock,
    steps: u64,
    last_step: Option<u64>,
    /// How far the frame is from the last step to the next, from 0 to 1.
    fraction: f32,
}

impl Session {
    /// Gives a run that `--seconds` did not limit an end: a second after its script, else after its motion, else this.
    pub fn end_naturally(&mut self, idle_s: f64) {
        self.pace.last_step.get_or_insert(steps_in(self.inputs.natural_end_s().unwrap_or(idle_s)).max(1));
    }

    /// Replaces the script.
    pub fn run_script(&mut self, script: Script) {
        self.inputs.script = script;
    }

    pub fn command(&mut self, command: Command) {
        self.game.command(command);
    }

    /// One frame in real time: makes the steps that are due by the sample's time. It neither allocates nor blocks.
    pub fn frame(&mut self, tracking: &Tracking) {
        let tracking = self.begin_frame(tracking);
        self.pace.clock.push(&tracking);
        while let Some(sample) = self.pace.clock.next_step().filter(|_| !self.is_over()) {
            self.step(&sample, false);
        }
        let since_step_s = self.pace.clock.since_step_s();
        self.pace.fraction = since_step_s / STEP_S;
        self.inputs.look_ahead(&tracking, self.pace.steps, since_step_s);
        self.game.track_live(&self.inputs.tracking, since_step_s, self.pace.clock.frame_s());
        self.end_frame();
    }

    /// One frame that is exactly one step long, however fast the machine makes it.
    pub fn frame_of_one_step(&mut self, tracking: &Tracking) {
        let tracking = self.begin_frame(tracking);
        self.step(&tracking, true);
        self.game.track_live(&self.inputs.tracking, 0.0, STEP_S);
        self.end_frame();
    }

    /// The time on the clock, which runs on through pauses and rewinds.
    pub fn clock_s(&self) -> f64 {
        self.pace.steps as f64 / f64::from(STEP_HZ)
    }

    /// Whether the front end should stop and call [`Session::finish`].
    pub fn is_over(&self) -> bool {
        self.front.quit
            || self.failure.is_some()
            || self.pace.last_step.is_some_and(|last_step| self.pace.steps >= last_step)
            || INTERRUPTED.load(Ordering::Relaxed)
    }

    /// Closes the recording, then writes whatever else is due. Call it before tearing anything down, however the run
    /// ended; calling it again does nothing.
    pub fn finish(&mut self) -> Result<()> {
        let take = self.finish_take();
        self.finish_jobs(true);
        self.finish_settings();
        let outputs = self.finish_outputs().and(self.streaming.finish());
        self.failure.take().map_or(Ok(()), Err).and(take).and(outputs)
    }

    /// Gives the front end's sample as the sources have amended it.
    fn begin_frame(&mut self, tracking: &Tracking) -> Tracking {
        self.events.clear();
        self.notices.expire(self.clock_s());
        self.finish_jobs(false);
        self.reload_graph().unwrap_or_else(|error| self.notices.problem(error));
        self.reload_enemies().unwrap_or_else(|error| self.notices.problem(error));
        self.follow_settings();
        self.streaming.follow(&self.settings, &mut self.notices);
        let mut tracking = *tracking;
        self.streaming.amend(&mut tracking);
        self.inputs.amend(&tracking, &mut self.game)
    }

    fn end_frame(&mut self) {
        self.streaming.send(&self.game, self.pace.fraction, self.clock_s());
        self.tell_sinks(|sink, view| sink.frame(view));
    }

    /// One that `waits` does so for the disk and for paths, as a run that is faster than real time has to.
    fn step(&mut self, tracking: &Tracking, waits: bool) {
        if let Err(error) = self.content.navigation.follow(&mut self.game, waits) {
            self.failure.get_or_insert(error);
        }
        self.inputs.feed(tracking, self.pace.steps, &mut self.game);
        self.game.step(&self.inputs.tracking);
        self.pace.steps += 1;
        self.events.extend(self.game.events().iter().take(MAX_FRAME_EVENTS - self.events.len()));

        if self.game.events().iter().any(|event| event.kind == EventKind::Echo)
            && self.game.state().enemies().last().is_some_and(|echo| self.game.is_harmless(echo))
        {
            self.notices.say("This echo has no blows. Swing or throw first, or give its take hit markers.");
        }
        self.record_step(waits);
        self.tell_sinks(|sink, view| sink.step(view));
    }
}

fn steps_in(seconds: f64) -> u64 {
    (seconds * f64::from(STEP_HZ)).round() as u64
}

/// So that a save or a setting still finds the file from another working folder.
fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}
