//! Gives a take another name, on keys that a ray can press. A real keyboard works too.

use std::path::{Path, PathBuf};

use echoform_assets::{Error, Result};
use egui::{Align2, Event, Key, Rect};

use crate::files::home::{Home, Shelf, stem};
use crate::files::outputs::is_same_file;
use crate::menu::desk::Desk;
use crate::menu::kit::theme::{CYAN, MUTED, PADDING, RADIUS, TARGET, TEXT, TITLE, WELL};
use crate::menu::kit::{Button, Cut, Kit, Pen, icons};
use crate::menu::worker::{Pending, finished};

const KEYS: &str = "1234567890qwertyuiopasdfghjkl-zxcvbnm_()";
const LONGEST_NAME: usize = 48;

pub struct Rename {
    name: String,
    /// Until the first key, typing replaces the old name.
    is_fresh: bool,
    is_shifted: bool,
    renaming: Option<Pending<Option<PathBuf>>>,
}

impl Rename {
    pub fn new(path: &Path) -> Rename {
        Rename { name: stem(path), is_fresh: true, is_shifted: false, renaming: None }
    }

    /// Says whether it is over. If the file was renamed, `path` then says so.
    pub fn show(&mut self, kit: &Kit, mut header: Rect, mut body: Rect, desk: &mut Desk, path: &mut PathBuf) -> bool {
        if let Some(renamed) = finished(&mut self.renaming).flatten() {
            *path = renamed;
            return true;
        }
        // An edit that was made now would be saved under the old name.
        let is_idle = self.renaming.is_none();
        let cancels = Button::new("Cancel", icons::LEFT).label("").enabled(is_idle).show(kit, header.cut_left(TARGET));
        let done = Button::new("Done", icons::CHECK).solid().enabled(is_idle && !self.name.trim().is_empty());
        let mut is_done = done.show(kit, header.cut_right(150.0));
        kit.text(header, Align2::LEFT_CENTER, &format!("Rename {}", stem(path)), TITLE - 4.0, TEXT);

        let field = body.cut_top(84.0);
        kit.fill(field, RADIUS, WELL);
        let color = if self.is_fresh { MUTED } else { TEXT };
        let written = kit.text(field.shrink(PADDING + 4.0), Align2::LEFT_CENTER, &self.name, TITLE, color);
        kit.fill(
            Rect::from_center_size(egui::pos2(written.right() + 4.0, field.center().y), egui::vec2(2.0, TITLE)),
            1.0,
            CYAN,
        );

        let mut bottom = body.cut_bottom(76.0);
        self.is_shifted ^= Button::new("Shift", icons::NONE).lit(self.is_shifted).show(kit, bottom.cut_left(168.0));
        if Button::new("Erase", super::icons::ERASE).show(kit, bottom.cut_right(168.0)) {
            self.erase();
        }
        if Button::new("Space", icons::NONE).show(kit, bottom) {
            self.add(' ');
        }
        for (key, cell) in KEYS.chars().zip(body.grid(10, 4)) {
            let shown = if self.is_shifted { key.to_ascii_uppercase() } else { key };
            if Button::new(&format!("Key: {key}"), icons::NONE).label(&shown.to_string()).show(kit, cell) {
                self.add(shown);
                self.is_shifted = false;
            }
        }
        for event in kit.context().input(|input| input.events.clone()) {
            match event {
                Event::Text(text) | Event::Paste(text) => text.chars().for_each(|letter| self.add(letter)),
                Event::Key { key: Key::Backspace, pressed: true, .. } => self.erase(),
                Event::Key { key: Key::Enter, pressed: true, .. } => is_done = is_idle && !self.name.trim().is_empty(),
                _ => {}
            }
        }
        if is_done {
            let (home, path, name) = (desk.view.home.clone(), path.clone(), self.name.clone());
            self.renaming = Some(desk.in_turn(move || rename(&home, &path, &name)));
        }
        cancels
    }

    fn add(&mut self, letter: char) {
        if std::mem::take(&mut self.is_fresh) {
            self.name.clear();
        }
        if !letter.is_control() && self.name.chars().count() < LONGEST_NAME {
            self.name.push(letter);
        }
    }

    fn erase(&mut self) {
        self.is_fresh = false;
        self.name.pop();
    }
}

/// It never replaces another take.
fn rename(home: &Home, old: &Path, name: &str) -> Result<PathBuf> {
    let new = home.path_for(Shelf::Takes, name, "take")?;
    let is_claimed = !is_same_file(old, &new);
    if is_claimed {
        std::fs::File::create_new(&new).map_err(|error| match error.kind() {
            std::io::ErrorKind::AlreadyExists => Error::new(format!("there is a take called {} already", stem(&new))),
            _ => Error::from(error).in_file(&new),
        })?;
    }
    if let Err(error) = std::fs::rename(old, &new) {
        // If the claim cannot be taken back either, the first error is the one that says why.
        let _ = is_claimed.then(|| std::fs::remove_file(&new));
        return Err(Error::from(error).in_file(old));
    }
    Ok(new)
}
