//! Takes: the last seconds of the history, and the recording that is being made.

use echoform_assets::{BodyPose, Proportions, Rigid, Take, TakeFrame};

use super::history::History;
use super::{Game, Recording};
use crate::STEP_HZ;
use crate::player::Player;
use crate::state::State;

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
    /// The last seconds up to the state that is shown, or as many as there are, as a take.
    pub fn keep(&self, seconds: f32) -> Take {
        take_of_the_last(&self.history, self.state(), seconds, |_| None)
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

    pub(super) fn record(&mut self, was_cut: bool) {
        let announcement = self.recording.advance();
        if let Some(kind) = announcement {
            self.announce(kind);
        }
        if let Recording::On { frames } = self.recording {
            let (player, is_first) = (&self.live.player, frames == 1);
            if is_first || was_cut {
                let root = if is_first { Rigid::IDENTITY } else { self.last_recorded.frame.root };
                self.take_origin = player.stick_travel() * root.inverse();
            }
            let proportions = if is_first { player.body.proportions } else { self.last_recorded.proportions };
            let frame = player.take_frame(self.take_origin, &proportions);
            *self.last_recorded = Recorded { frame, proportions, follows_cut: was_cut && !is_first };
            self.has_just_recorded = true;
        }
    }
}

/// `stand_in` may give a pose to use in place of the one that was performed.
pub(super) fn take_of_the_last(
    history: &History,
    last: &State,
    seconds: f32,
    stand_in: fn(&Player) -> Option<BodyPose>,
) -> Take {
    let ticks = (seconds.max(0.0) * STEP_HZ as f32).round() as u64;
    // Tick 0 is from before any tracking.
    let first_tick = last.tick.saturating_sub(ticks).max(*history.ticks().start()).max(1).min(last.tick);
    let players = (first_tick..=last.tick).filter_map(|tick| history.get(tick)).map(State::player);
    let origin = players.clone().next().map_or(Rigid::IDENTITY, |player| player.stick_travel());
    let proportions = last.player.body.proportions;
    let frame = |player: &Player| {
        let mut frame = player.take_frame(origin, &proportions);
        frame.pose = stand_in(player).unwrap_or(frame.pose);
        frame.pose.hips_m += player.shift_to_m(&last.player);
        frame
    };
    Take { fps: STEP_HZ.into(), proportions, frames: players.map(frame).collect(), ..Take::default() }
}
