//! A page that a game adds.

use std::fmt::Display;
use std::sync::Arc;

use echoform_sim::Command;
use egui::{Align2, Rect};

use crate::menu::desk::{Desk, Next};
use crate::menu::kit::theme::{CYAN, LABEL, MUTED, NOTE, TARGET, TITLE};
use crate::menu::kit::{Button, Cut, Kit, Pen, icons};
use crate::session::View;

const FIGURE_HEIGHT: f32 = 104.0;
const TEXT_HEIGHT: f32 = 52.0;

/// A game's own page of the menu, filled from the top down each time that it is drawn. It has room for about eight rows.
pub struct Page<'a> {
    kit: &'a Kit,
    room: Rect,
    commands: Vec<Command>,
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

    /// Sends the game a command, which is how a page changes the state.
    pub fn command(&mut self, command: Command) {
        self.commands.push(command);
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
        let mut page = Page { kit, room: body, commands: Vec::new(), next: Next::Stay };
        (self.fill)(desk.view, &mut page);
        page.commands.into_iter().for_each(|command| desk.command(command));
        page.next
    }
}
