//! What the scene, the sound, the menu and sinks may see of a session.

use std::sync::Arc;

use echoform_body::Tracking;
use echoform_sim::{Event, Game};

use super::streaming::Streaming;
use super::{AtHand, Designed, Notices, Place, Rules, Session, Wardrobe};
use crate::files::home::Home;
use crate::files::settings::{Settings, Vantage};
use crate::options::Overrides;

/// A running game as it is in one frame, to look at and not to change.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// The game, with its state and its history.
    pub game: &'a Game,
    /// How far the frame is from the last step to the next, from 0 to 1.
    pub fraction: f32,
    /// The time on the clock, which runs on through pauses and rewinds.
    pub clock_s: f64,
    /// What has happened in this frame's steps.
    pub events: &'a [Event],
    /// The newest sample of the body, which is the motion file's if there is one.
    pub tracking: &'a Tracking,
    pub(crate) tracking_status: &'a str,
    /// Whether a file moves the body.
    pub(crate) plays_motion: bool,
    pub(crate) settings: &'a Settings,
    pub(crate) overrides: Overrides,
    pub(crate) home: &'a Home,
    pub(crate) notices: &'a Notices,
    pub(crate) place: &'a Arc<Place>,
    pub(crate) wardrobe: &'a Wardrobe,
    pub(crate) rules: &'a Rules,
    pub(crate) enemies: &'a [Designed],
    pub(crate) streaming: &'a Streaming,
    /// Goes up whenever a take or a save is written or deleted, so that lists of them know to look again.
    pub(crate) files_written: u64,
    /// Whether something is still being loaded or written.
    pub(crate) is_busy: bool,
}

impl View<'_> {
    /// Whether a window shows the audience's camera in place of the player's.
    pub(crate) fn has_audience(&self) -> bool {
        self.overrides.vantage.unwrap_or(self.settings.audience) != Vantage::Player
    }

    /// For reading a save without loading again what is loaded.
    pub(crate) fn at_hand(&self) -> AtHand {
        AtHand { place: Some(self.place.clone()), costume: Some(self.wardrobe.worn.clone()), overrule: false }
    }
}

impl Session {
    pub fn view(&self) -> View<'_> {
        View {
            game: &self.game,
            fraction: self.pace.fraction,
            clock_s: self.clock_s(),
            events: &self.events,
            tracking: &self.inputs.tracking,
            tracking_status: &self.front.tracking_status,
            plays_motion: self.inputs.motion.is_some(),
            settings: &self.settings,
            overrides: self.preferences.overrides,
            home: &self.home,
            notices: &self.notices,
            place: &self.content.place,
            wardrobe: &self.content.wardrobe,
            rules: &self.content.rules,
            enemies: &self.content.bestiary.designs,
            streaming: &self.streaming,
            files_written: self.outputs.files_written,
            is_busy: self.jobs.is_busy(),
        }
    }
}
