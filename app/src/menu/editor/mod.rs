//! The take editor: a live preview, a timeline, and the ways out into a fight or a file.

mod contacts;
mod document;
mod draft;
mod exports;
mod finish;
// A table reads best with one icon to a line.
#[rustfmt::skip]
mod icons;
mod join;
mod playback;
mod preview;
mod rename;
mod toolbar;
mod track;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use echoform_assets::take::{Frames, Packed, Timeline};
use echoform_assets::{Result, Side, Take};
use echoform_body::polish;
use echoform_sim::LONGEST_ROUTINE_S;
use egui::{Align2, Rect, vec2};

pub use join::join;
pub use preview::still;

use super::kit::theme::{AMBER, CORAL, CYAN, LABEL, MUTED, NOTE, PADDING, RADIUS, TARGET, TEXT, TITLE, VIOLET};
use super::kit::{Button, Cut, Kit, Pen, cycled, icons as kit_icons};
use super::library::span;
use crate::files::home::{Home, Shelf, stem};
use crate::menu::desk::{Desk, Next};
use crate::menu::worker::Pending;
use crate::session::{Lane, Request};
use document::Document;
use exports::Exports;
use finish::Finisher;
use preview::{Instant, Preview};
use rename::Rename;
use track::Track;

/// The height of a button with its icon above its label.
const TOOL: f32 = 64.0;

pub struct Editor {
    document: Document,
    track: Track,
    preview: Option<Preview>,
    is_playing: bool,
    exports: Exports,
    finisher: Finisher,
    finding: Option<Pending<Option<Option<Range<f64>>>>>,
    rename: Option<Rename>,
    /// Whether it was left in order to pick a take that follows this one.
    pub wants_to_join: bool,
}

impl Editor {
    /// Reads the file, so call it on a worker. Also gives what was lost to damage.
    pub fn open(home: &Home, path: &Path) -> Result<(Editor, Vec<String>)> {
        let (document, warnings) = Document::open(home, path)?;
        let track = Track::new(&document.draft, track::liveliness(&document.take));
        let editor = Editor {
            document,
            track,
            preview: None,
            is_playing: true,
            exports: Exports::default(),
            finisher: Finisher::default(),
            finding: None,
            rename: None,
            wants_to_join: false,
        };
        Ok((editor, warnings))
    }

    pub fn path(&self) -> &Path {
        &self.document.path
    }

    pub fn show(&mut self, kit: &Kit, header: Rect, mut body: Rect, desk: &mut Desk) -> Next {
        if let Some(rename) = &mut self.rename {
            if rename.show(kit, header, body, desk, &mut self.document.path) {
                self.rename = None;
            }
            return Next::Stay;
        }
        self.play(kit.context().input(|input| input.unstable_dt).min(0.25).into());
        let (tools, track) = (body.cut_bottom(TOOL), body.cut_bottom(104.0));
        self.toolbar(kit, tools, desk);
        self.track.hits = self.document.hits.iter().map(|hit| hit.start_s.into()..hit.end_s.into()).collect();
        self.is_playing &= !self.track.show(kit, track, &mut self.document.draft, self.finisher.contacts());
        let mut cards = body.cut_right(420.0);
        self.playback_card(kit, cards.cut_top(220.0), desk);
        let costume = self.preview.as_mut().and_then(Preview::costume);
        self.exports.show(kit, cards, desk, &self.document, costume.clone());
        self.stage(kit, body, desk);
        // A whole drag is one step of undo.
        if !self.track.is_held() {
            self.document.commit(desk);
            if let Some(costume) = costume {
                self.finisher.ask(&self.document.take, &self.document.draft.edit, &costume.physique);
            }
        }
        self.header(kit, header, desk)
    }

    fn play(&mut self, elapsed_s: f64) {
        if self.is_playing {
            let playhead_s = self.track.playhead_s;
            self.track.playhead_s = self.document.draft.timing(|timeline| {
                let played_s = timeline.played_time_s(playhead_s).map_or(0.0, |played_s| played_s + elapsed_s);
                timeline.recorded_time_s(played_s % timeline.duration_s().max(1e-3))
            });
        }
    }

    fn header(&mut self, kit: &Kit, mut rect: Rect, desk: &mut Desk) -> Next {
        let mut next = if Button::new("Back", kit_icons::LEFT).label("").show(kit, rect.cut_left(TARGET)) {
            self.document.retry(desk);
            Next::Back
        } else {
            Next::Stay
        };
        let costume = self.preview.as_mut().and_then(Preview::costume);
        let fight = Button::new("Fight it", kit_icons::ECHO).accent(VIOLET).solid().enabled(costume.is_some());
        if let (true, Some(costume)) = (fight.show(kit, rect.cut_right(170.0)), costume) {
            let take = self.document.snapshot();
            let avatar = (costume.path != desk.view.wardrobe.worn.path).then(|| costume.path.clone());
            desk.work(Lane::Quick, || Ok(Request::Summon(Arc::new(for_an_echo(take)?), avatar)));
            next = Next::Play;
        }
        let delete = Button::new("Delete", kit_icons::BIN).accent(CORAL);
        if kit.confirmed(rect.cut_right(130.0), delete, "Delete it?", &self.document.path) {
            desk.ask(Request::Delete(self.document.path.clone()));
            next = Next::Back;
        }
        if Button::new("Join", kit_icons::PLUS).show(kit, rect.cut_right(110.0)) {
            self.document.retry(desk);
            (self.wants_to_join, next) = (true, Next::Back);
        }
        if Button::new("Rename", icons::PENCIL).label("").show(kit, rect.cut_right(TARGET)) {
            self.rename = Some(Rename::new(&self.document.path));
        }
        let state = self.document.poll();
        let (played, whole) =
            (span(self.document.draft.timing(|timeline| timeline.duration_s())), span(self.document.draft.duration_s));
        let note = format!("Plays {played} of {whole}  ·  {state}");
        kit.text(rect.translate(vec2(4.0, -11.0)), Align2::LEFT_CENTER, &stem(&self.document.path), TITLE - 4.0, TEXT);
        kit.text(rect.translate(vec2(4.0, 18.0)), Align2::LEFT_CENTER, &note, NOTE, MUTED);
        next
    }

    fn stage(&mut self, kit: &Kit, mut rect: Rect, desk: &mut Desk) {
        let playhead_s = self.track.playhead_s;
        let is_kept = self.document.draft.timing(|timeline| timeline.played_time_s(playhead_s).is_some());
        let worn = desk.view.wardrobe.worn.path.clone();
        let preview = self.preview.get_or_insert_with(|| Preview::new(desk.view, worn.clone(), desk.painter));
        let chooser = rect.cut_bottom(TARGET);
        let (is_working, edit) = (self.finisher.poll(), &mut self.document.draft.edit);
        if edit.polish {
            self.is_playing &=
                !contacts::switches(kit, rect.cut_left(84.0), self.finisher.contacts(), playhead_s, edit);
        }
        kit.backdrop(rect, RADIUS + 4.0);
        let hits = || self.document.hits.iter().filter(|hit| (hit.start_s..hit.end_s).contains(&(playhead_s as f32)));
        let is_striking = Side::BOTH.map(|side| is_kept && hits().any(|hit| hit.side == side));
        let instant = Instant { edit: self.document.draft.edit.clone(), recorded_s: playhead_s, is_striking };
        preview.show(kit, rect, desk, &self.document.take, instant, self.finisher.latest.clone());
        let inside = rect.shrink(PADDING);
        kit.text(inside, Align2::LEFT_TOP, &format!("{playhead_s:.2} s"), LABEL, TEXT);
        let (hint, color) = if is_kept { ("Drag to turn", MUTED) } else { ("Left out", AMBER) };
        kit.text(inside, Align2::RIGHT_TOP, hint, NOTE, color);
        match self.finisher.latest.as_ref().and_then(|latest| latest.treadmill_mps) {
            _ if is_working => kit.spinner(inside.left_bottom() + vec2(8.0, -8.0), 8.0, MUTED),
            Some(speed_mps) => {
                _ = kit.text(inside, Align2::LEFT_BOTTOM, &format!("Treadmill {speed_mps:.2} m/s"), NOTE, CYAN)
            }
            None => {}
        }

        let shelf = desk.library.list(desk.view, Shelf::Avatars, kit.time_s()).unwrap_or_default();
        let mut avatars: Vec<_> = shelf.iter().map(|entry| Some(entry.path.clone())).chain([None, worn]).collect();
        avatars.sort();
        avatars.dedup();
        let name = preview.avatar.as_deref().map_or("the doll".to_owned(), stem);
        let step = kit.stepper(chooser, "Avatar", &format!("On {name}"), [kit_icons::LEFT, kit_icons::RIGHT]);
        if step != 0 {
            let index = avatars.iter().position(|avatar| *avatar == preview.avatar).unwrap_or(0);
            let next = cycled(index, step, avatars.len());
            *preview = Preview::new(desk.view, avatars.swap_remove(next), desk.painter);
        }
    }
}

/// As much of a take as an echo performs, played.
fn for_an_echo(mut take: Packed) -> Result<Take> {
    let timeline = Timeline::over(&take, &take.edit);
    if timeline.duration_s() > LONGEST_ROUTINE_S {
        let end_s = timeline.recorded_time_s(LONGEST_ROUTINE_S);
        (take.edit.end_s, take.edit.loop_blend_s) = (Some(end_s), None);
    }
    Ok(polish::play(&take, &take.edit, take.fps(), None, &mut |_| Ok(()))?.to_take())
}
