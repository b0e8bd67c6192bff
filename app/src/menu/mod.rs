//! The menu: one design for a mouse, a controller's ray and a pinch. Nothing in it needs typing, scrolling or hovering.
//!
//! It reads a view of the session, and answers with requests.

mod desk;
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

pub(crate) use desk::Surface;
use desk::{Desk, Next};
use echoform_sim::{Action, Playback};
use egui::{FullOutput, RawInput, Rect, Vec2};
pub use hud::Hud;
use kit::Kit;
pub(crate) use kit::{LET_GO, Pen};
use library::Library;
pub(crate) use pages::game::GamePage;
pub use pages::game::Page;
use pages::{Pages, Tab};
pub(crate) use paint::paint;
pub(crate) use slate::{Slate, label};
use worker::Worker;

use crate::scene::picture::Orders;
use crate::session::{Request, View};

/// The sheet that the menu is laid out on, in points.
pub(crate) const SIZE: Vec2 = Vec2::new(1120.0, 700.0);

/// What a game adds to the menu and the HUD.
#[derive(Clone, Default)]
pub(crate) struct Furniture {
    pub pages: Vec<GamePage>,
    pub huds: Vec<hud::Writer>,
}

pub(crate) struct Menu {
    is_open: bool,
    furniture: Furniture,
    tab: Tab,
    pages: Pages,
    library: Library,
    /// Frames the one picture that moves, so that it never waits behind a page of covers.
    painter: Worker,
    /// The pictures that the front end has yet to have drawn.
    pub orders: Orders,
    /// Where on the screen each control was last drawn, by name.
    controls: BTreeMap<String, Rect>,
    /// A file that follows `controls`, for tests and tools that click the real menu.
    map: Option<(PathBuf, Worker)>,
}

impl Menu {
    /// A closed menu.
    pub fn new(furniture: &Furniture) -> Menu {
        Menu {
            is_open: false,
            furniture: furniture.clone(),
            tab: Tab::Play,
            pages: Pages::default(),
            library: Library::default(),
            painter: Worker::default(),
            orders: Orders::default(),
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

    pub fn furniture(&self) -> &Furniture {
        &self.furniture
    }

    /// What the game has to show while the menu is closed.
    pub fn hud(&self, view: View<'_>) -> Hud {
        Hud::gather(&self.furniture.huds, view)
    }

    /// Draws the menu if it is open, and gives what was asked for. A click may close it.
    pub fn run(
        &mut self,
        context: &egui::Context,
        input: RawInput,
        view: View<'_>,
        surface: Surface,
    ) -> (FullOutput, Vec<Request>) {
        let mut requests = Vec::new();
        let output = context.run_ui(input, |ui| {
            if self.is_open {
                requests.extend(self.show(ui.ctx(), view, surface));
            }
        });
        (output, requests)
    }

    fn show(&mut self, context: &egui::Context, view: View<'_>, surface: Surface) -> Vec<Request> {
        // A ray wanders as its trigger is pulled, and a pinch is slow to open: both are still clicks.
        context.options_mut(|options| {
            options.input_options.max_click_dist = 60.0;
            options.input_options.max_click_duration = f64::INFINITY;
        });
        let kit = Kit::new(context, SIZE, sheet_room(context.content_rect(), surface));
        let games = &self.furniture.pages;
        let frame::Rooms { header, body, closes } = frame::show(&kit, surface, &mut self.tab, games);
        let (library, painter, orders) = (&mut self.library, &mut self.painter, &mut self.orders);
        let mut desk =
            Desk { view, settings: view.settings.clone(), requests: Vec::new(), library, painter, orders, surface };
        let next = self.pages.show(self.tab, games, &kit, header, body, &mut desk);
        frame::footer(&kit, &mut desk);
        if next == Next::Play && view.game.playback() != Playback::Playing {
            desk.tap(Action::Pause);
        }
        let Desk { settings, mut requests, .. } = desk;
        if settings != *view.settings {
            requests.insert(0, Request::Settings(Box::new(settings)));
        }
        self.library.forget_unused();
        self.publish(kit.into_controls());
        if closes || matches!(next, Next::Close | Next::Play) {
            self.set_open(false);
        }
        requests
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
