//! A page that a game adds.

use std::any::Any;
use std::fmt::Display;
use std::sync::Arc;

use echoform_sim::Command;
use egui::{Align2, Rect};

use crate::menu::desk::{Desk, Next};
use crate::menu::kit::theme::{CYAN, LABEL, MUTED, NOTE, TARGET, TITLE};
use crate::menu::kit::{Button, Cut, Kit, Pen, icons};
use crate::session::{OwnCommand, Request, View};

const FIGURE_HEIGHT: f32 = 104.0;
const TEXT_HEIGHT: f32 = 52.0;

/// A game's own page of the menu, filled from the top down each time that it is drawn. It has room for about eight rows.
pub struct Page<'a> {
    kit: &'a Kit,
    room: Rect,
    requests: Vec<Request>,
    next: Next,
}

impl Page<'_> {
    /// A sentence or two.
    pub fn text(&mut self, text: &str) {
        self.kit.paragraph(self.room.cut_top(TEXT_HEIGHT), Align2::LEFT_CENTER, text, LABEL, MUTED);
    }

    /// Large figures side by side, each over what it means.
    pub fn figures(&mut self, figures: &[(&str, &dyn Display)]) {
        for ((meaning, figure), cell) in figures.iter().zip(self.room.cut_top(FIGURE_HEIGHT).grid(figures.len(), 1)) {
            let inside = self.kit.card(cell, "");
            self.kit.text(inside, Align2::CENTER_TOP, &figure.to_string(), TITLE, CYAN);
            self.kit.text(inside, Align2::CENTER_BOTTOM, meaning, NOTE, MUTED);
        }
    }

    /// Says whether it was clicked.
    pub fn button(&mut self, label: &str) -> bool {
        Button::new(label, icons::NONE).show(self.kit, self.room.cut_top(TARGET))
    }

    /// Says whether it was clicked, in which case `on` has been flipped.
    pub fn switch(&mut self, label: &str, on: &mut bool) -> bool {
        self.kit.switch(self.room.cut_top(TARGET), label, "", on)
    }

    /// Sends one of the game's own commands, which its systems get in the next step that is played.
    pub fn send(&mut self, command: impl Any + Clone + Send + Sync) {
        self.requests.push(Request::Send(OwnCommand::new(command)));
    }

    /// Gives one of Echoform's commands.
    pub fn command(&mut self, command: Command) {
        self.requests.push(Request::Command(command));
    }

    /// Closes the menu, with time running.
    pub fn play(&mut self) {
        self.next = Next::Play;
    }
}

type Fill = Arc<dyn Fn(View<'_>, &mut Page<'_>) + Send + Sync>;

#[derive(Clone)]
pub(crate) struct GamePage {
    pub name: &'static str,
    pub purpose: &'static str,
    pub fill: Fill,
}

impl GamePage {
    pub(in crate::menu) fn show(&self, kit: &Kit, body: Rect, desk: &mut Desk) -> Next {
        let mut page = Page { kit, room: body, requests: Vec::new(), next: Next::Stay };
        (self.fill)(desk.view, &mut page);
        desk.requests.append(&mut page.requests);
        page.next
    }
}
