//! The shelf of takes, and the editor that opens from it.

use std::path::PathBuf;

use echoform_assets::Result;
use echoform_assets::take::Timeline;
use echoform_body::Pipeline;
use echoform_sim::Recording;
use egui::{Align2, Rect};

use super::cover;
use crate::files::home::{Shelf, stem};
use crate::files::motion::read_recording;
use crate::menu::desk::{Desk, Next};
use crate::menu::editor::{self, Editor};
use crate::menu::kit::theme::{AMBER, CORAL, LABEL, TARGET};
use crate::menu::kit::{Button, Cut, Kit, Pen, icons};
use crate::menu::library::{Cover, Entry, age, span};
use crate::menu::picture::Sitter;
use crate::menu::worker::{Pending, finished};
use crate::session::Request;

/// The editor waits this long, so that the second half of a double click does not land on one of its tools.
const DOUBLE_CLICK_S: f64 = 0.35;

/// An editor, and what was lost to damage in its file.
type Opened = (Editor, Vec<String>);

#[derive(Default)]
pub struct Takes {
    page: usize,
    opening: Option<Pending<Option<Opened>>>,
    clicked_at_s: f64,
    editor: Option<Editor>,
    /// The take that the next one to be clicked will follow.
    joining: Option<PathBuf>,
}

impl Takes {
    pub fn is_editing(&self) -> bool {
        self.editor.is_some()
    }

    pub fn show(&mut self, kit: &Kit, mut header: Rect, body: Rect, desk: &mut Desk) -> Next {
        if let Some(editor) = &mut self.editor {
            let next = editor.show(kit, header, body, desk);
            let left = self.editor.take_if(|_| next == Next::Back);
            self.joining = left.filter(|editor| editor.wants_to_join).map(|editor| editor.path().to_owned());
            return next;
        }
        if kit.time_s() > self.clicked_at_s + DOUBLE_CLICK_S
            && let Some((editor, warnings)) = finished(&mut self.opening).flatten()
        {
            warnings.iter().for_each(|warning| desk.ask(Request::Problem(warning.clone())));
            self.editor = Some(editor);
        }
        if let Some(first) = &self.joining {
            let (mut body, advice) = (body, format!("Pick the take that follows {}", stem(first)));
            let mut row = body.cut_top(TARGET);
            self.joining.take_if(|_| Button::new("Cancel", icons::CLOSE).show(kit, row.cut_right(140.0)));
            kit.text(row, Align2::LEFT_CENTER, &advice, LABEL, AMBER);
            let entries = desk.library.list(desk.view, Shelf::Takes, kit.time_s()).unwrap_or_default();
            self.shelf(kit, header, body, &entries, desk);
            return Next::Stay;
        }
        let is_recording = desk.view.game.recording() != Recording::Off;
        let (name, icon) = if is_recording { ("Stop", icons::STOP) } else { ("Record", icons::RECORD) };
        let records = Button::new(name, icon).accent(CORAL).solid().show(kit, header.cut_right(140.0));
        if records {
            desk.ask(Request::ToggleRecording);
        }
        let keep_s = desk.settings.keep_s;
        if Button::new("Keep", icons::HISTORY)
            .label(&format!("Keep last {keep_s} s"))
            .accent(AMBER)
            .show(kit, header.cut_right(186.0))
        {
            desk.ask(Request::Keep);
        }
        match desk.library.list(desk.view, Shelf::Takes, kit.time_s()) {
            // The newest file would be the one that is still being written.
            _ if is_recording => cover::empty(
                kit,
                body,
                icons::RECORD,
                "Recording",
                "Stop when you are done, and the take will be here.",
            ),
            Some(entries) if entries.is_empty() => {
                let advice = "Record one, or do something good and keep the last seconds. \
                    BVH and VRMA files in the data folder's takes folder show here too.";
                cover::empty(kit, body, icons::TAKE, "No takes yet", advice);
            }
            Some(entries) => self.shelf(kit, header, body, &entries, desk),
            None => {}
        }
        if records && !is_recording { Next::Play } else { Next::Stay }
    }

    fn shelf(&mut self, kit: &Kit, mut header: Rect, body: Rect, entries: &[Entry], desk: &mut Desk) {
        let shown = kit.pager(header.cut_right(190.0), entries, 8, &mut self.page);
        shown.iter().zip(body.grid(4, 2)).for_each(|(entry, cell)| self.card(kit, cell, entry, desk));
    }

    fn card(&mut self, kit: &Kit, mut rect: Rect, entry: &Entry, desk: &mut Desk) {
        let name = stem(&entry.path);
        let cover = take_cover(desk, entry, rect);
        // It has no editor to be deleted in.
        let deletes = cover.is_some_and(Result::is_err) && {
            let name = format!("Delete: {name}");
            let button = Button::new(&name, icons::BIN).label("Delete").accent(CORAL);
            kit.confirmed(rect.cut_bottom(TARGET), button, "Delete it?", &entry.path)
        };
        if cover::card(kit, rect, &name, &age(entry.modified), cover, false) {
            let (home, path, first) = (desk.view.home.clone(), entry.path.clone(), self.joining.take());
            self.clicked_at_s = kit.time_s();
            self.opening = Some(desk.in_turn(move || {
                let (path, lost) =
                    first.map_or(Ok((path.clone(), Vec::new())), |first| editor::join(&home, &first, &path))?;
                Editor::open(&home, &path).map(|(editor, warnings)| (editor, [lost, warnings].concat()))
            }));
        }
        if deletes {
            desk.ask(Request::Delete(entry.path.clone()));
        }
    }
}

/// A take at its liveliest, on the player's avatar, for a card of this size.
pub(super) fn take_cover<'a>(desk: &'a mut Desk, entry: &Entry, card: Rect) -> Option<&'a Result<Cover>> {
    let (worn, size) = (desk.view.wardrobe.worn.clone(), cover::picture_size(card));
    desk.library.cover(desk.orders, entry, size, move |path| {
        let (take, warnings) = read_recording(path, None, &Pipeline::default())?;
        let length = span(Timeline::over(&*take.frames, &take.edit).duration_s()).to_string();
        let warning = (!warnings.is_empty()).then(|| format!("{length}  ·  recovered"));
        Ok((editor::still(Sitter(&worn), &*take.frames, &take.edit, size), length, warning))
    })
}
