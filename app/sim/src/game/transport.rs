//! The state machine of pause, rewind and record. docs/time.md tabulates it, with saving and loading.

use crate::command::Controls;
use crate::{Action, EventKind, STEP_HZ};

/// Whether time is running, and which way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Playback {
    /// Each step plays a tick, and drops any old future.
    Playing,
    /// Time stands still, and can be scrubbed both ways.
    Paused,
    /// Each step goes a tick back, for as long as rewind is held.
    Rewinding {
        /// Whether letting go pauses, rather than plays.
        then_pause: bool,
    },
}

/// What one step does with the history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shuttle {
    Play,
    Stay,
    Back,
    Forward,
    BackFromNewest(usize),
}

impl Playback {
    /// Whether time is running backwards.
    pub fn is_rewinding(self) -> bool {
        matches!(self, Playback::Rewinding { .. })
    }

    pub(super) fn advance(&mut self, controls: &Controls) -> Shuttle {
        let was_paused = matches!(self, Playback::Paused | Playback::Rewinding { then_pause: true });
        let paused = was_paused != controls.pressed(Action::Pause);
        let shuttle;
        (*self, shuttle) = match (controls.once.scrub_ticks_back, controls.held(Action::Rewind), paused) {
            (Some(ticks_back), ..) => (Playback::Paused, Shuttle::BackFromNewest(ticks_back)),
            (None, true, then_pause) => (Playback::Rewinding { then_pause }, Shuttle::Back),
            (None, false, true) if controls.held(Action::Forward) => (Playback::Paused, Shuttle::Forward),
            (None, false, true) => (Playback::Paused, Shuttle::Stay),
            (None, false, false) => (Playback::Playing, Shuttle::Play),
        };
        shuttle
    }
}

/// Whether a take is being recorded. It only moves on in steps that are played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recording {
    /// It is not.
    Off,
    /// It is about to be.
    Countdown {
        /// How many more ticks are left out.
        ticks_left: u32,
    },
    /// Each tick that is played is a frame.
    On {
        /// How many there are so far.
        frames: u64,
    },
}

impl Recording {
    pub(super) fn start(&mut self, countdown_s: f32) {
        if !matches!(self, Recording::On { .. }) {
            *self = Recording::Countdown { ticks_left: (countdown_s * STEP_HZ as f32).round() as u32 };
        }
    }

    /// Counts a tick that was played, and gives what to announce.
    pub(super) fn advance(&mut self) -> Option<EventKind> {
        let announcement;
        (*self, announcement) = match *self {
            Recording::Off => (Recording::Off, None),
            Recording::Countdown { ticks_left: 0 } => (Recording::On { frames: 1 }, Some(EventKind::RecordStart)),
            Recording::Countdown { ticks_left } => (
                Recording::Countdown { ticks_left: ticks_left - 1 },
                ticks_left.is_multiple_of(STEP_HZ).then_some(EventKind::Countdown),
            ),
            Recording::On { frames } => (Recording::On { frames: frames + 1 }, None),
        };
        announcement
    }
}
