//! The menu's pages.

mod avatars;
mod cover;
mod options;
mod play;
mod saves;
mod stages;
mod takes;
mod tracking;

use egui::{Align2, Rect, vec2};

use super::kit::icons::{self, Icon};
use super::kit::theme::{MUTED, NOTE, TEXT, TITLE};
use super::kit::{Kit, Pen};
use super::{Desk, Next};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Page {
    Play,
    Takes,
    Saves,
    Avatars,
    Stages,
    Tracking,
    Comfort,
    Settings,
}

impl Page {
    pub const ALL: [Page; 8] = [
        Page::Play,
        Page::Takes,
        Page::Saves,
        Page::Avatars,
        Page::Stages,
        Page::Tracking,
        Page::Comfort,
        Page::Settings,
    ];

    /// Its name, its icon and what it is for.
    pub fn describe(self) -> (&'static str, Icon, &'static str) {
        match self {
            Page::Play => ("Play", icons::BOLT, "Do something good, rewind, and keep it"),
            Page::Takes => ("Takes", icons::TAKE, "Open one to trim, fight or export it"),
            Page::Saves => ("Saves", icons::SAVE, "Whole moments, with you as you stood"),
            Page::Avatars => ("Avatars", icons::AVATAR, "Any glTF or VRM humanoid, fitted to you"),
            Page::Stages => ("Stages", icons::BODY, "What happens between tracking and the avatar, in order"),
            Page::Tracking => ("Tracking", icons::HEADSET, "What is seen of you, and what is worked out"),
            Page::Comfort => ("Comfort", icons::HORIZON, "Choose a preset, then change whatever you like"),
            Page::Settings => ("Settings", icons::SLIDERS, "Kept as you change them"),
        }
    }
}

/// What the pages remember.
#[derive(Default)]
pub struct Pages {
    play: play::Play,
    takes: takes::Takes,
    saves: saves::Saves,
    avatars: avatars::Avatars,
    stages: stages::Stages,
    tracking: tracking::Tracking,
}

impl Pages {
    pub(super) fn show(&mut self, page: Page, kit: &Kit, header: Rect, body: Rect, desk: &mut Desk) -> Next {
        if page != Page::Takes || !self.takes.is_editing() {
            let (name, _, purpose) = page.describe();
            kit.text(header.translate(vec2(0.0, -11.0)), Align2::LEFT_CENTER, name, TITLE - 2.0, TEXT);
            kit.text(header.translate(vec2(0.0, 18.0)), Align2::LEFT_CENTER, purpose, NOTE, MUTED);
        }
        match page {
            Page::Play => return self.play.show(kit, body, desk.app),
            Page::Takes => return self.takes.show(kit, header, body, desk),
            Page::Saves => return self.saves.show(kit, header, body, desk),
            Page::Settings => return options::settings(kit, header, body, desk.app),
            Page::Avatars => self.avatars.show(kit, header, body, desk),
            Page::Stages => self.stages.show(kit, header, body, desk.app),
            Page::Tracking => self.tracking.show(kit, body, desk),
            Page::Comfort => options::comfort(kit, body, desk.app),
        }
        Next::Stay
    }
}

/// A name from a file, as a label: `obstacle_course` becomes `Obstacle course`.
fn label(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
