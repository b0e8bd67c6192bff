//! The menu: one design for a mouse, a controller's ray and a pinch. Nothing in it needs typing, scrolling or hovering.

mod editor;
mod frame;
mod hud;
mod kit;
mod library;
mod pages;
mod paint;
mod picture;
mod slate;
#[cfg(test)]
mod tests;
mod worker;

use std::collections::BTreeMap;
use std::path::PathBuf;

use echoform_sim::{Action, Command, Playback};
use egui::{Rect, Vec2};
pub(crate) use hud::hud;
use kit::Kit;
pub(crate) use kit::{LET_GO, Pen};
use library::Library;
use pages::{Page, Pages};
pub(crate) use paint::paint;
pub(crate) use slate::{Slate, label};
use worker::Worker;

use crate::app::App;

/// The sheet that the menu is laid out on, in points.
pub(crate) const SIZE: Vec2 = Vec2::new(1120.0, 700.0);

/// What the menu is drawn on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Surface {
    /// Over the game, in the middle of a window.
    Window,
    /// Filling a panel that hangs in the world.
    Panel,
}

pub(crate) struct Menu {
    is_open: bool,
    page: Page,
    pages: Pages,
    library: Library,
    /// Paints the one picture that moves, so that it never waits behind a page of covers.
    painter: Worker,
    /// Where on the screen each control was last drawn, by name.
    controls: BTreeMap<String, Rect>,
    /// A file that follows `controls`, for tests and tools that click the real menu.
    map: Option<(PathBuf, Worker)>,
}

/// What a page works with.
struct Desk<'a> {
    app: &'a mut App,
    library: &'a mut Library,
    painter: &'a mut Worker,
    surface: Surface,
}

/// Where a page wants to go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Stay,
    /// Out of the editor.
    Back,
    /// Out of the menu.
    Close,
    /// Out of the menu, with time running.
    Play,
}

impl Menu {
    /// A closed menu.
    pub fn new() -> Menu {
        Menu {
            is_open: false,
            page: Page::Play,
            pages: Pages::default(),
            library: Library::default(),
            painter: Worker::default(),
            controls: BTreeMap::new(),
            map: std::env::var_os("ECHOFORM_MENU_MAP").map(|path| (path.into(), Worker::default())),
        }
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// It opens where it was left, so that a take can be fought and trimmed by turns.
    pub fn set_open(&mut self, is_open: bool) {
        self.is_open = is_open;
        if !is_open {
            self.publish(BTreeMap::new());
        }
    }

    /// Draws the menu if it is open, and does what is clicked, which may close it. It shows notices itself, so call
    /// [`hud`] only while it is closed.
    pub fn show(&mut self, context: &egui::Context, app: &mut App, surface: Surface) {
        if !self.is_open {
            return;
        }
        // A ray wanders as its trigger is pulled, and a pinch is slow to open: both are still clicks.
        context.options_mut(|options| {
            options.input_options.max_click_dist = 60.0;
            options.input_options.max_click_duration = f64::INFINITY;
        });
        let kit = Kit::new(context, SIZE, sheet_room(context.content_rect(), surface));
        let frame::Rooms { header, body, closes } = frame::show(&kit, surface, &mut self.page);
        let mut desk = Desk { app, library: &mut self.library, painter: &mut self.painter, surface };
        let next = self.pages.show(self.page, &kit, header, body, &mut desk);
        frame::footer(&kit, app);
        self.library.forget_unused();
        self.publish(kit.into_controls());
        if next == Next::Play && app.game.playback() != Playback::Playing {
            tap(app, Action::Pause);
        }
        if closes || matches!(next, Next::Close | Next::Play) {
            self.set_open(false);
        }
    }

    fn publish(&mut self, controls: BTreeMap<String, Rect>) {
        if let Some((path, writer)) = self.map.as_mut().filter(|_| controls != self.controls) {
            let path = path.clone();
            let edges = |rect: &Rect| [rect.left(), rect.top(), rect.right(), rect.bottom()];
            let map: serde_json::Value = controls.iter().map(|(name, rect)| (name, edges(rect).to_vec())).collect();
            writer.run(move || {
                echoform_assets::write_atomically(&path, map.to_string().as_bytes())
                    .unwrap_or_else(|error| tracing::warn!("{error}"));
            });
        }
        self.controls = controls;
    }
}

/// The part of the screen that the sheet is fitted into.
fn sheet_room(screen: Rect, surface: Surface) -> Rect {
    match surface {
        Surface::Window => Rect::from_center_size(screen.center(), (screen.size() * 0.95).min(SIZE * 1.25)),
        Surface::Panel => screen,
    }
}

fn tap(app: &mut App, action: Action) {
    app.command(Command::Press(action));
    app.command(Command::Release(action));
}
