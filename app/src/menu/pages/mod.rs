//! The menu's pages.

mod avatars;
mod cover;
mod enemies;
pub mod game;
mod options;
mod play;
mod saves;
mod stages;
mod streaming;
mod studio;
mod takes;
mod tracking;

use echoform_assets::Rigid;
use echoform_sim::SpotKind;
use egui::{Align2, Rect, vec2};

use self::game::GamePage;
use super::kit::icons::{self, Icon};
use super::kit::theme::{MUTED, NOTE, TEXT, TITLE};
use super::kit::{Kit, Pen};
use crate::menu::desk::{Desk, Next};
use crate::session::View;

/// What stands in for a control that a flag overrules.
const BY_FLAG: &str = "Set on the command line";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Play,
    Takes,
    Enemies,
    Saves,
    Avatars,
    Studio,
    Streaming,
    Stages,
    Tracking,
    Comfort,
    Settings,
    /// One of those that the game has added.
    Game(usize),
}

impl Tab {
    const BUILT_IN: [Tab; 11] = [
        Tab::Play,
        Tab::Takes,
        Tab::Enemies,
        Tab::Saves,
        Tab::Avatars,
        Tab::Studio,
        Tab::Streaming,
        Tab::Stages,
        Tab::Tracking,
        Tab::Comfort,
        Tab::Settings,
    ];

    /// A game's own come second, where they are seen at once.
    pub fn all(games: &[GamePage]) -> Vec<Tab> {
        let [first, rest @ ..] = Tab::BUILT_IN;
        std::iter::once(first).chain((0..games.len()).map(Tab::Game)).chain(rest).collect()
    }

    /// Its name, its icon and what it is for. A game's page has no icon.
    pub fn describe(self, games: &[GamePage]) -> (&'static str, Icon, &'static str) {
        match self {
            Tab::Play => ("Play", icons::BOLT, "Do something good, rewind, and keep it"),
            Tab::Takes => ("Takes", icons::TAKE, "Open one to trim, fight or export it"),
            Tab::Enemies => ("Enemies", icons::ECHO, "Put takes together, and fight what you have made"),
            Tab::Saves => ("Saves", icons::SAVE, "Whole moments, with you as you stood"),
            Tab::Avatars => ("Avatars", icons::AVATAR, "Any glTF, VRM or FBX humanoid, fitted to you"),
            Tab::Studio => ("Studio", icons::RECORD, "Set the stage for a take or a stream"),
            Tab::Streaming => ("Streaming", icons::EXPORT, "Your live body, to and from other programs"),
            Tab::Stages => ("Stages", icons::BODY, "What happens between tracking and the avatar, in order"),
            Tab::Tracking => ("Tracking", icons::HEADSET, "What is seen of you, and what is worked out"),
            Tab::Comfort => ("Comfort", icons::HORIZON, "Choose a preset, then change whatever you like"),
            Tab::Settings => ("Settings", icons::SLIDERS, "Kept as you change them"),
            Tab::Game(index) => (games[index].name, icons::NONE, games[index].purpose),
        }
    }
}

/// What the pages remember.
#[derive(Default)]
pub struct Pages {
    play: play::Play,
    takes: takes::Takes,
    enemies: enemies::Enemies,
    saves: saves::Saves,
    avatars: avatars::Avatars,
    streaming: streaming::Streaming,
    stages: stages::Stages,
    tracking: tracking::Tracking,
}

impl Pages {
    pub(super) fn show(
        &mut self,
        tab: Tab,
        games: &[GamePage],
        kit: &Kit,
        header: Rect,
        body: Rect,
        desk: &mut Desk,
    ) -> Next {
        if tab != Tab::Takes || !self.takes.is_editing() {
            let (name, _, purpose) = tab.describe(games);
            kit.text(header.translate(vec2(0.0, -11.0)), Align2::LEFT_CENTER, name, TITLE - 2.0, TEXT);
            kit.text(header.translate(vec2(0.0, 18.0)), Align2::LEFT_CENTER, purpose, NOTE, MUTED);
        }
        match tab {
            Tab::Play => return self.play.show(kit, body, desk),
            Tab::Takes => return self.takes.show(kit, header, body, desk),
            Tab::Enemies => return self.enemies.show(kit, header, body, desk),
            Tab::Saves => return self.saves.show(kit, header, body, desk),
            Tab::Settings => return options::settings(kit, header, body, desk),
            Tab::Game(index) => return games[index].show(kit, body, desk),
            Tab::Avatars => self.avatars.show(kit, header, body, desk),
            Tab::Studio => studio::show(kit, body, desk),
            Tab::Streaming => self.streaming.show(kit, body, desk),
            Tab::Stages => self.stages.show(kit, header, body, desk),
            Tab::Tracking => self.tracking.show(kit, body, desk),
            Tab::Comfort => options::comfort(kit, body, desk),
        }
        Next::Stay
    }
}

/// The name of each of the level's places, and where in the world it is now.
fn places(view: View<'_>) -> impl Iterator<Item = (&str, Rigid)> {
    let (level, tick) = (&view.place.level, view.game.state().tick());
    let places = level.spots().iter().filter(|spot| spot.kind == SpotKind::Place);
    places.map(move |spot| (&*spot.name, level.world_from_platform(spot.platform, tick) * spot.platform_from_spot))
}

/// A name from a file, as a label: `obstacle_course` becomes `Obstacle course`.
fn label(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
