//! The take editor: a live preview, a timeline, and the ways out into a fight or a file.

mod document;
mod draft;
mod exports;
mod preview;
mod toolbar;
mod track;

use std::path::Path;
use std::sync::Arc;

use echoform_assets::take::{Edit, Timeline};
use echoform_assets::{Result, Side};
use egui::{Align2, Rect, vec2};

pub use preview::still;

use super::kit::theme::{AMBER, CORAL, LABEL, MUTED, NOTE, PADDING, RADIUS, TARGET, TEXT, TITLE, VIOLET};
use super::kit::{Button, Cut, Kit, Pen, cycled, icons};
use super::library::span;
use crate::files::home::{Home, Shelf, stem};
use crate::menu::desk::{Desk, Next};
use crate::session::Lane;
use crate::session::Request;
use document::Document;
use exports::Exports;
use preview::{Instant, Preview};
use track::Track;

/// The height of a button with its icon above its label.
const TOOL: f32 = 64.0;
const SPEEDS: [f32; 9] = [0.25, 0.5, 0.75, 0.9, 1.0, 1.1, 1.25, 1.5, 2.0];

pub struct Editor {
    document: Document,
    track: Track,
    preview: Option<Preview>,
    is_playing: bool,
    exports: Exports,
}

impl Editor {
    /// Reads the file, so call it on a worker. Also gives what was lost to damage.
    pub fn open(home: &Home, path: &Path) -> Result<(Editor, Vec<String>)> {
        let (document, warnings) = Document::open(home, path)?;
        let track = Track::new(&document.draft, track::liveliness(&document.take));
        Ok((Editor { document, track, preview: None, is_playing: true, exports: Exports::default() }, warnings))
    }

    pub fn show(&mut self, kit: &Kit, header: Rect, mut body: Rect, desk: &mut Desk) -> Next {
        self.play(kit.context().input(|input| input.unstable_dt).min(0.25).into());
        let (tools, track) = (body.cut_bottom(TOOL), body.cut_bottom(104.0));
        self.toolbar(kit, tools, desk);
        self.track.hits = self.document.hits.iter().map(|hit| hit.start_s.into()..hit.end_s.into()).collect();
        self.is_playing &= !self.track.show(kit, track, &mut self.document.draft);
        let mut cards = body.cut_right(420.0).grid(1, 2);
        self.playback_card(kit, cards.next().unwrap_or(Rect::NOTHING));
        let costume = self.preview.as_mut().and_then(Preview::costume);
        self.exports.show(kit, cards.next().unwrap_or(Rect::NOTHING), desk, &self.document, costume);
        self.stage(kit, body, desk);
        // A whole drag is one step of undo.
        if !self.track.is_held() {
            self.document.commit(desk);
        }
        self.header(kit, header, desk)
    }

    fn timeline(&self) -> Timeline<'_> {
        Timeline::with_edit(&self.document.take, &self.document.draft.edit)
    }

    fn play(&mut self, elapsed_s: f64) {
        if self.is_playing {
            let timeline = self.timeline();
            let played_s = timeline.played_time_s(self.track.playhead_s).map_or(0.0, |played_s| played_s + elapsed_s);
            self.track.playhead_s = timeline.recorded_time_s(played_s % timeline.duration_s().max(1e-3));
        }
    }

    fn header(&mut self, kit: &Kit, mut rect: Rect, desk: &mut Desk) -> Next {
        let mut next = if Button::new("Back", icons::LEFT).label("").show(kit, rect.cut_left(TARGET)) {
            self.document.retry(desk);
            Next::Back
        } else {
            Next::Stay
        };
        let costume = self.preview.as_mut().and_then(Preview::costume);
        let fight = Button::new("Fight it", icons::ECHO).accent(VIOLET).solid().enabled(costume.is_some());
        if let (true, Some(costume)) = (fight.show(kit, rect.cut_right(170.0)), costume) {
            let snapshot = self.document.snapshot();
            let avatar = (costume.path != desk.view.wardrobe.worn.path).then(|| costume.path.clone());
            desk.work(Lane::Quick, || Ok(Request::Summon(Arc::new(snapshot()), avatar)));
            next = Next::Play;
        }
        let delete = Button::new("Delete", icons::BIN).accent(CORAL);
        if kit.confirmed(rect.cut_right(130.0), delete, "Delete it?", &self.document.path) {
            desk.ask(Request::Delete(self.document.path.clone()));
            next = Next::Back;
        }
        let state = self.document.poll();
        let (played, whole) = (span(self.timeline().duration_s()), span(self.document.draft.duration_s));
        let note = format!("Plays {played} of {whole}  ·  {state}");
        kit.text(rect.translate(vec2(4.0, -11.0)), Align2::LEFT_CENTER, &stem(&self.document.path), TITLE - 4.0, TEXT);
        kit.text(rect.translate(vec2(4.0, 18.0)), Align2::LEFT_CENTER, &note, NOTE, MUTED);
        next
    }

    fn stage(&mut self, kit: &Kit, mut rect: Rect, desk: &mut Desk) {
        let playhead_s = self.track.playhead_s;
        let is_kept = self.timeline().played_time_s(playhead_s).is_some();
        let worn = desk.view.wardrobe.worn.path.clone();
        let preview = self.preview.get_or_insert_with(|| Preview::new(desk.view, worn.clone(), desk.painter));
        let chooser = rect.cut_bottom(TARGET);
        kit.backdrop(rect, RADIUS + 4.0);
        let hits = || self.document.hits.iter().filter(|hit| (hit.start_s..hit.end_s).contains(&(playhead_s as f32)));
        let is_striking = Side::BOTH.map(|side| is_kept && hits().any(|hit| hit.side == side));
        let instant = Instant { edit: self.document.draft.edit.clone(), recorded_s: playhead_s, is_striking };
        preview.show(kit, rect, desk, &self.document.take, instant);
        let inside = rect.shrink(PADDING);
        kit.text(inside, Align2::LEFT_TOP, &format!("{playhead_s:.2} s"), LABEL, TEXT);
        let (hint, color) = if is_kept { ("Drag to turn", MUTED) } else { ("Left out", AMBER) };
        kit.text(inside, Align2::RIGHT_TOP, hint, NOTE, color);

        let shelf = desk.library.list(desk.view, Shelf::Avatars, kit.time_s()).unwrap_or_default();
        let mut avatars: Vec<_> = shelf.iter().map(|entry| Some(entry.path.clone())).chain([None, worn]).collect();
        avatars.sort();
        avatars.dedup();
        let name = preview.avatar.as_deref().map_or("the doll".to_owned(), stem);
        let step = kit.stepper(chooser, "Avatar", &format!("On {name}"), [icons::LEFT, icons::RIGHT]);
        if step != 0 {
            let index = avatars.iter().position(|avatar| *avatar == preview.avatar).unwrap_or(0);
            let next = cycled(index, step, avatars.len());
            *preview = Preview::new(desk.view, avatars.swap_remove(next), desk.painter);
        }
    }

    fn playback_card(&mut self, kit: &Kit, rect: Rect) {
        let mut inside = kit.card(rect, "Playback");
        let edit = &mut self.document.draft.edit;
        let [looped, mirror, in_place, root] = inside.cut_top(TOOL).columns();
        if Button::new("Loop", icons::LOOP).lit(edit.loop_blend_s.is_some()).show(kit, looped) {
            edit.loop_blend_s = edit.loop_blend_s.xor(Some(Edit::LOOP_BLEND_S));
        }
        edit.mirror ^= Button::new("Mirror", icons::MIRROR).lit(edit.mirror).show(kit, mirror);
        edit.in_place ^= Button::new("In place", icons::PIN).lit(edit.in_place).show(kit, in_place);
        edit.root_motion ^=
            Button::new("Root track", icons::PATH).label("Travel").lit(edit.root_motion).show(kit, root);
        let mut speed = edit.speed as f32;
        if kit.steps(kit.row(&mut inside, "Speed", "", 220.0), "Speed", &format!("{speed} ×"), &SPEEDS, &mut speed) {
            edit.speed = (f64::from(speed) * 100.0).round() / 100.0;
        }
    }
}
