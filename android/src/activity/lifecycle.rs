//! The activity's events. Android's own thread waits for each to be taken, so they are read every frame.

use std::time::{Duration, Instant};

use android_activity::input::{InputEvent, Keycode};
use android_activity::{AndroidApp, InputStatus, MainEvent, PollEvent};
use echoform::headset::Shell;
use echoform::xr::FaceSensors;

use super::java;

/// With no session running, how long to wait for an event while in front, and while put away. OpenXR's own events do
/// not wake the looper, so neither wait is for ever.
const RESUMED_WAIT: Duration = Duration::from_millis(20);
const PAUSED_WAIT: Duration = Duration::from_millis(250);
/// How long Android gets to destroy the activity.
const FAREWELL: Duration = Duration::from_secs(5);
/// Bounds the time that a flood of events can take from one frame.
const MAX_EVENTS: usize = 32;

pub struct Lifecycle<'a> {
    app: &'a AndroidApp,
    resumed: bool,
    destroyed: bool,
}

impl<'a> Lifecycle<'a> {
    pub fn new(app: &'a AndroidApp) -> Lifecycle<'a> {
        Lifecycle { app, resumed: false, destroyed: false }
    }

    /// Closes the activity, and answers its last events.
    pub fn finish(&mut self) {
        if !self.destroyed {
            java::finish(self.app).unwrap_or_else(|error| tracing::warn!("could not close the activity: {error}"));
        }
        let began = Instant::now();
        while began.elapsed() < FAREWELL && self.pump(true) {}
    }

    /// Takes one event, and tells whether there was one.
    fn poll(&mut self, wait: Duration) -> bool {
        let (mut timed_out, mut has_input) = (false, false);
        self.app.poll_events(Some(wait), |event| match event {
            PollEvent::Timeout => timed_out = true,
            PollEvent::Main(MainEvent::InputAvailable) => has_input = true,
            PollEvent::Main(MainEvent::Resume { .. }) => {
                self.resumed = true;
                // A permission dialogue pauses the activity, so this is when its answer is known.
                java::note_permissions(self.app);
            }
            PollEvent::Main(MainEvent::Pause) => self.resumed = false,
            PollEvent::Main(MainEvent::Destroy) => self.destroyed = true,
            PollEvent::Main(MainEvent::LowMemory) => tracing::warn!("the headset is short of memory"),
            _ => {}
        });
        if has_input {
            self.pass_on_input();
        }
        !timed_out
    }

    /// Controllers come through OpenXR, but input left unanswered makes Android call the app unresponsive.
    fn pass_on_input(&self) {
        let Ok(mut events) = self.app.input_events_iter() else { return };
        // The system deals with the volume keys. It would take Back as a wish to quit, in the middle of a take.
        let answer = |event: &InputEvent| match event {
            InputEvent::KeyEvent(key) if key.key_code() == Keycode::Back => InputStatus::Handled,
            _ => InputStatus::Unhandled,
        };
        while events.next(answer) {}
    }
}

impl Shell for Lifecycle<'_> {
    fn pump(&mut self, idle: bool) -> bool {
        let idle_wait = if self.resumed { RESUMED_WAIT } else { PAUSED_WAIT };
        let mut wait = if idle { idle_wait } else { Duration::ZERO };
        for _ in 0..MAX_EVENTS {
            if self.destroyed || !self.poll(wait) {
                break;
            }
            wait = Duration::ZERO;
        }
        !self.destroyed
    }

    fn ask_for(&mut self, sensors: FaceSensors) {
        // The face tracker needs its own permission even when it only listens.
        let needs = [sensors.camera || sensors.microphone, sensors.microphone, sensors.gaze];
        let needed = java::FACE_VOICE_AND_EYES.into_iter().zip(needs).filter_map(|(name, is)| is.then_some(name));
        java::request_missing(self.app, &Vec::from_iter(needed));
    }
}
