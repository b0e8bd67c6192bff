//! The card of switches that say how the take plays.

use echoform_assets::take::{self, Edit};
use egui::Rect;

use super::toolbar::group;
use super::{Editor, TOOL, icons as own_icons};
use crate::menu::desk::Desk;
use crate::menu::kit::theme::{AMBER, GAP};
use crate::menu::kit::{Button, Cut, Kit, icons};
use crate::menu::worker::finished;
use crate::session::Request;

const SPEEDS: [f32; 9] = [0.25, 0.5, 0.75, 0.9, 1.0, 1.1, 1.25, 1.5, 2.0];

/// Cuts a row of four tools off the top of a card.
pub(super) fn tools(inside: &mut Rect) -> [Rect; 4] {
    let mut row = inside.cut_top(TOOL);
    inside.min.y -= GAP - 4.0;
    let width = row.width();
    group(&mut row, width)
}

impl Editor {
    pub(super) fn playback_card(&mut self, kit: &Kit, rect: Rect, desk: &mut Desk) {
        let mut inside = kit.card(rect, "");
        let (take, edit) = (&self.document.take, &mut self.document.draft.edit);
        let [polish, looped, find, in_place] = tools(&mut inside);
        edit.polish ^= Button::new("Polish", own_icons::POLISH).accent(AMBER).lit(edit.polish).show(kit, polish);
        if Button::new("Loop", icons::LOOP).lit(edit.loop_blend_s.is_some()).show(kit, looped) {
            edit.loop_blend_s = edit.loop_blend_s.xor(Some(Edit::LOOP_BLEND_S));
        }
        if Button::new("Find loop", own_icons::FIND_LOOP).enabled(self.finding.is_none()).show(kit, find) {
            let (take, edit) = (take.clone(), edit.clone());
            self.finding = Some(desk.in_turn(move || Ok(take::find_loop(&take, &edit))));
        }
        match finished(&mut self.finding).flatten() {
            Some(Some(found_s)) => {
                (edit.start_s, edit.end_s) = (found_s.start, Some(found_s.end));
                edit.loop_blend_s.get_or_insert(Edit::LOOP_BLEND_S);
                self.is_playing = true;
            }
            Some(None) => desk.ask(Request::Say("Too little is kept to find a loop in".into())),
            None => {}
        }
        edit.in_place ^= Button::new("In place", icons::PIN).lit(edit.in_place).show(kit, in_place);

        let [mirror, root, upper, tracked] = tools(&mut inside);
        edit.mirror ^= Button::new("Mirror", icons::MIRROR).lit(edit.mirror).show(kit, mirror);
        edit.root_motion ^=
            Button::new("Root track", icons::PATH).label("Travel").lit(edit.root_motion).show(kit, root);
        edit.upper_body ^=
            Button::new("Upper body", own_icons::UPPER_BODY).label("Upper").lit(edit.upper_body).show(kit, upper);
        edit.tracked_only ^= Button::new("Tracked", icons::HEADSET).lit(edit.tracked_only).show(kit, tracked);

        let mut speed = edit.speed as f32;
        if kit.steps(kit.row(&mut inside, "Speed", "", 220.0), "Speed", &format!("{speed} ×"), &SPEEDS, &mut speed) {
            edit.speed = (f64::from(speed) * 100.0).round() / 100.0;
        }
    }
}
