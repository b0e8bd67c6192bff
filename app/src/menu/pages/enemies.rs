//! The enemies that there are to fight, and making a new one out of takes.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use echoform_assets::{Error, Result, write_atomically};
use echoform_sim::{EnemyDesign, EnemyKind, MoveDesign};
use egui::{Align2, Rect};

use super::takes::take_cover;
use super::{cover, label};
use crate::files::home::{Home, Shelf, stem};
use crate::files::motion::load_motion;
use crate::menu::desk::{Desk, Next};
use crate::menu::kit::theme::{CORAL, MUTED, NOTE, TARGET, VIOLET};
use crate::menu::kit::{Button, Cut, Kit, Pen, cycled, icons};
use crate::menu::worker::{Pending, finished};
use crate::session::Request;

const ROWS: usize = 7;
const HEALTHS: [f32; 8] = [25.0, 50.0, 75.0, 100.0, 150.0, 200.0, 300.0, 500.0];
const PACES: [f32; 7] = [0.5, 0.7, 0.85, 1.0, 1.15, 1.3, 1.6];

static BUILT_IN: LazyLock<[EnemyDesign; 3]> = LazyLock::new(EnemyDesign::built_in);

#[derive(Default)]
pub struct Enemies {
    page: usize,
    draft: Option<Draft>,
}

struct Draft {
    /// In the order that they were ticked.
    takes: Vec<PathBuf>,
    avatar: Option<PathBuf>,
    health: f32,
    pace: f32,
    writing: Option<Pending<Option<PathBuf>>>,
}

impl Enemies {
    pub fn show(&mut self, kit: &Kit, mut header: Rect, mut body: Rect, desk: &mut Desk) -> Next {
        if let Some(draft) = &mut self.draft {
            if draft.show(kit, header, body, desk, &mut self.page) {
                *self = Enemies::default();
            }
            return Next::Stay;
        }
        if Button::new("New enemy", icons::PLUS).solid().show(kit, header.cut_right(176.0)) {
            let draft = Draft { takes: Vec::new(), avatar: None, health: 100.0, pace: 1.0, writing: None };
            *self = Enemies { page: 0, draft: Some(draft) };
            return Next::Stay;
        }
        let note = "Each enemy's reach, the moments when its blows hurt, and its path";
        kit.switch(body.cut_bottom(TARGET + 8.0), "Debug view", note, &mut desk.settings.enemy_debug);

        let own = desk.view.enemies.iter().map(|it| (&it.design, &it.kind, Some(&it.path)));
        let all: Vec<_> = own.chain(BUILT_IN.iter().zip(EnemyKind::built_in()).map(|(a, b)| (a, b, None))).collect();
        let mut next = Next::Stay;
        for &(design, kind, path) in kit.pager(header.cut_right(190.0), &all, ROWS, &mut self.page) {
            let mut row = body.cut_top(TARGET + 8.0);
            kit.card(row, "");
            row = row.shrink(4.0);
            let name = format!("Fight: {}", design.name);
            if Button::new(&name, icons::ECHO).label("Fight it").accent(VIOLET).solid().show(kit, row.cut_right(150.0))
            {
                desk.ask(Request::Challenge(kind.clone()));
                next = Next::Play;
            }
            let name = format!("Delete: {}", design.name);
            let delete = Button::new(&name, icons::BIN).label("Delete").accent(CORAL);
            if let Some(path) = path.filter(|path| kit.confirmed(row.cut_right(130.0), delete, "Delete it?", path)) {
                desk.ask(Request::Delete(path.clone()));
            }
            let moves: Vec<_> =
                design.moves.iter().map(|it| stem(Path::new(it.take.trim_start_matches("builtin:")))).collect();
            let facts = format!("{} health  ·  pace {}  ·  {}", design.health, design.pace, moves.join(", "));
            kit.caption(row.with_min_x(row.left() + 12.0), &label(&design.name), &facts);
        }
        next
    }
}

impl Draft {
    /// Says whether it has been made or given up.
    fn show(&mut self, kit: &Kit, mut header: Rect, mut body: Rect, desk: &mut Desk, page: &mut usize) -> bool {
        if let Some(path) = finished(&mut self.writing).flatten() {
            desk.ask(Request::Wrote(format!("Made {}. Edit its file to set ranges and weapons", stem(&path))));
            return true;
        }
        let can_make = !self.takes.is_empty() && self.writing.is_none();
        if Button::new("Make it", icons::CHECK).solid().enabled(can_make).show(kit, header.cut_right(140.0)) {
            let (home, design) = (desk.view.home.clone(), self.design(desk.view.home));
            self.writing = Some(desk.in_turn(move || write(&home, design)));
        }
        let gives_up = Button::new("Cancel", icons::CLOSE).show(kit, header.cut_right(130.0));
        self.traits(kit, body.cut_bottom(TARGET), desk);

        let takes = desk.library.list(desk.view, Shelf::Takes, kit.time_s()).unwrap_or_default();
        let mut row = body.cut_top(TARGET);
        let shown = kit.pager(row.cut_right(190.0), &takes, 8, page);
        let advice = "Tick up to eight takes, each trimmed to one attack. It picks among them by range.";
        kit.text(row, Align2::LEFT_CENTER, advice, NOTE + 1.0, MUTED);
        if takes.is_empty() {
            cover::empty(kit, body, icons::TAKE, "No takes yet", "Perform an attack, and keep the last seconds.");
        }
        for (entry, cell) in shown.iter().zip(body.grid(4, 2)) {
            let cover = take_cover(desk, entry, cell);
            let ticked = self.takes.iter().position(|path| *path == entry.path);
            match (cover::card(kit, cell, &stem(&entry.path), "", cover, ticked.is_some()), ticked) {
                (true, Some(index)) => drop(self.takes.remove(index)),
                (true, None) => self.takes.push(entry.path.clone()),
                (false, _) => {}
            }
        }
        gives_up
    }

    fn traits(&mut self, kit: &Kit, row: Rect, desk: &mut Desk) {
        let [avatar, health, pace] = row.columns();
        let shelf = desk.library.list(desk.view, Shelf::Avatars, kit.time_s()).unwrap_or_default();
        let mut avatars: Vec<_> = shelf.iter().map(|entry| Some(entry.path.clone())).chain([None]).collect();
        avatars.sort();
        let name = self.avatar.as_deref().map_or("Your avatar".to_owned(), stem);
        let step = kit.stepper(avatar, "Avatar", &name, [icons::LEFT, icons::RIGHT]);
        let index = avatars.iter().position(|avatar| *avatar == self.avatar).unwrap_or(0);
        self.avatar = avatars[cycled(index, step, avatars.len())].clone();
        kit.steps(health, "Health", &format!("{} health", self.health), &HEALTHS, &mut self.health);
        kit.steps(pace, "Pace", &format!("Pace {}", self.pace), &PACES, &mut self.pace);
    }

    /// Its paths are relative, so that the data folder can be copied to a headset.
    fn design(&self, home: &Home) -> EnemyDesign {
        let relative = |path: &PathBuf| {
            let inside = path.strip_prefix(home.root()).unwrap_or(path).iter().map(|part| part.to_string_lossy());
            std::iter::once("..".into()).chain(inside).collect::<Vec<_>>().join("/")
        };
        let mut design = EnemyDesign::default();
        (design.avatar, design.health, design.pace) = (self.avatar.as_ref().map(relative), self.health, self.pace);
        design.moves = self.takes.iter().map(|path| MoveDesign::new(relative(path))).collect();
        design
    }
}

/// With no name of its own it goes by its file's, so renaming that renames it.
fn write(home: &Home, design: EnemyDesign) -> Result<PathBuf> {
    let write = |path: &Path| {
        if design.routine(|take| load_motion(&path.with_file_name("").join(take), None))?.strike_count() == 0 {
            return Err(Error::new("None of these takes has a blow. Give one a hit marker in the editor."));
        }
        write_atomically(path, design.to_json().as_bytes())
    };
    Ok(home.write_numbered(Shelf::Enemies, "enemy", "json", write)?.0)
}
