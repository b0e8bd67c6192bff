//! The row of tools under the timeline. Each works at the playhead, so no edit needs a steady drag.

use echoform_assets::Marker;
use egui::{Rect, vec2};

use super::Editor;
use super::track::marker_color;
use crate::menu::desk::Desk;
use crate::menu::kit::theme::{AMBER, CORAL, GAP, TARGET};
use crate::menu::kit::{Button, Cut, Kit, icons};

/// One press of a step button: a frame of ordinary video.
const STEP_S: f64 = 1.0 / 30.0;

/// Cuts a group of buttons, which stand closer to each other than to the next group.
pub(super) fn group<const N: usize>(row: &mut Rect, width: f32) -> [Rect; N] {
    let closer = vec2(GAP / 2.0 - 2.0, 0.0);
    row.cut_left(width).shrink2(closer).columns().map(|cell| cell.expand2(closer))
}

impl Editor {
    pub(super) fn toolbar(&mut self, kit: &Kit, mut row: Rect, desk: &mut Desk) {
        let width = (row.width() - 3.0 * GAP - 3.0 * TARGET - 8.0) / 8.0;
        self.transport(kit, group(&mut row, 3.0 * TARGET + 8.0));
        self.trimming(kit, group(&mut row, 3.0 * width));
        self.marking(kit, group(&mut row, 3.0 * width + 20.0));
        let [zoom, undo] = group(&mut row, 2.0 * width - 20.0);
        let duration_s = self.document.draft.duration_s;
        let is_zoomed = self.track.view.end - self.track.view.start < 0.99 * duration_s;
        if Button::new("Zoom", icons::ZOOM).lit(is_zoomed).enabled(duration_s >= 2.0).show(kit, zoom) {
            self.track.zoom(duration_s);
        }
        if Button::new("Undo", icons::UNDO).enabled(self.document.can_undo()).show(kit, undo) {
            self.document.undo(desk);
        }
    }

    fn transport(&mut self, kit: &Kit, [back, play, on]: [Rect; 3]) {
        let icon = if self.is_playing { icons::PAUSE } else { icons::PLAY };
        self.is_playing ^= Button::new("Play or pause", icon).label("").solid().show(kit, play);
        for (name, icon, rect, step_s) in
            [("Step back", icons::STEP_BACK, back, -STEP_S), ("Step on", icons::STEP_ON, on, STEP_S)]
        {
            if Button::new(name, icon).label("").show(kit, rect) {
                self.is_playing = false;
                self.track.playhead_s = (self.track.playhead_s + step_s).clamp(0.0, self.document.draft.duration_s);
            }
        }
    }

    fn trimming(&mut self, kit: &Kit, [start, end, cut]: [Rect; 3]) {
        let (draft, time_s) = (&mut self.document.draft, self.track.playhead_s);
        // Starting past the end, or ending before the start, means choosing afresh.
        if Button::new("Start here", icons::TRIM_START).label("Start").accent(AMBER).show(kit, start) {
            draft.edit.end_s.take_if(|end_s| *end_s <= time_s);
            draft.set_start(time_s);
        }
        if Button::new("End here", icons::TRIM_END).label("End").accent(AMBER).show(kit, end) {
            draft.edit.start_s = if draft.edit.start_s >= time_s { 0.0 } else { draft.edit.start_s };
            draft.set_end(time_s);
        }
        let label = match self.track.cut_from_s {
            Some(_) => "To here",
            None if draft.is_cut_at(time_s) => "Restore",
            None => "Cut",
        };
        if Button::new("Cut", icons::SCISSORS)
            .label(label)
            .accent(CORAL)
            .lit(self.track.cut_from_s.is_some())
            .show(kit, cut)
        {
            match self.track.cut_from_s.take() {
                Some(from_s) => draft.cut(from_s, time_s),
                None if draft.is_cut_at(time_s) => draft.restore(time_s),
                None => self.track.cut_from_s = Some(time_s),
            }
        }
    }

    /// Each button puts its marker at the playhead, or takes away the one that is there.
    fn marking(&mut self, kit: &Kit, cells: [Rect; 3]) {
        let (draft, time_s) = (&mut self.document.draft, self.track.playhead_s);
        let kinds = [(Marker::WIND_UP, "Wind-up"), (Marker::HIT, "Hit"), (Marker::RELEASE, "Release")];
        for ((name, label), rect) in kinds.into_iter().zip(cells) {
            let here =
                draft.marker_near(time_s, self.track.grain_s(), |marker| marker.name == name && !self.is_playing);
            let button = Button::new(label, icons::MARKER).accent(marker_color(name)).lit(here.is_some());
            if button.label(if here.is_some() { "Remove" } else { label }).show(kit, rect) {
                match here {
                    Some(index) => {
                        draft.markers.remove(index);
                    }
                    None => {
                        draft.mark(time_s, name.to_owned());
                    }
                }
            }
        }
    }
}
