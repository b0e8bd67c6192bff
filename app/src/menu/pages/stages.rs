//! The processing stages' switches, and the debug view that shows what they do.

use egui::{Align2, Rect};

use super::label;
use crate::files::settings::Skeletons;
use crate::menu::desk::Desk;
use crate::menu::kit::theme::{CYAN, INK, LINE, MUTED, NOTE, SKY_TOP, TARGET};
use crate::menu::kit::{Cut, Kit, Pen};

const ROWS: usize = 5;

#[derive(Default)]
pub struct Stages {
    page: usize,
}

impl Stages {
    pub fn show(&mut self, kit: &Kit, mut header: Rect, mut body: Rect, desk: &mut Desk) {
        let mut debug = kit.card(body.cut_bottom(TARGET + 32.0), "");
        let views = [(Skeletons::Off, "Off"), (Skeletons::InPlace, "In place"), (Skeletons::Beside, "Beside me")];
        kit.choice(debug.cut_right(380.0), "Debug view", &views, &mut desk.settings.skeletons);
        kit.caption(debug, "Debug view", "The raw and the processed skeleton, with their axes");

        let stages: Vec<_> = desk.view.game.world().pipeline.switches().zip(1..).collect();
        let shown = kit.pager(header.cut_right(190.0), &stages, 2 * ROWS, &mut self.page);
        let rows = shown.len().div_ceil(2).max(4);
        for (column, stages) in body.columns::<2>().into_iter().zip(shown.chunks(rows)) {
            let mut above = None;
            for (&((name, mut is_on), number), mut cell) in stages.iter().zip(column.grid(1, rows)) {
                let stop = cell.cut_left(32.0);
                if let Some(above) = above.replace(stop.center()) {
                    kit.line([above + egui::vec2(0.0, 15.0), stop.center()], 2.0, LINE);
                }
                kit.dot(stop.center(), 15.0, if is_on { CYAN } else { SKY_TOP });
                kit.text(stop, Align2::CENTER_CENTER, &format!("{number}"), NOTE, if is_on { INK } else { MUTED });
                if kit.switch(cell, &label(name), purpose(name), &mut is_on) {
                    desk.settings.stages.insert(name.to_owned(), is_on);
                }
            }
        }
    }
}

fn purpose(stage: &str) -> &'static str {
    match stage {
        "validate" => "Drops impossible samples and jumps",
        "bridge" => "Holds a lost joint, then eases it back",
        "smooth" => "Calms jitter, but never a fast hand",
        "calibrate" => "Learns your height and your reach",
        "seated" => "Stands you up while you sit",
        "estimate" => "Works out what is not tracked",
        "blink" => "Blinks and glances when nothing tracks them",
        "delay" => "Shows what you did a moment ago",
        "mirror" => "Swaps left and right",
        "blend" => "Gives some bones to the animation",
        "give_way" => "Legs walk when the stick moves you",
        _ => "Added by this game",
    }
}
