//! The save slots, with a miniature of the chosen one.

use std::path::Path;
use std::sync::Arc;

use echoform_assets::Result;
use echoform_sim::{STEP_HZ, World};
use egui::{Align2, Rect};

use super::{cover, label, places};
use crate::files::home::{Shelf, stem};
use crate::menu::desk::{Desk, Next};
use crate::menu::kit::theme::{AMBER, CORAL, CYAN, LABEL, NOTE, PADDING, RADIUS, TARGET, TEXT};
use crate::menu::kit::{Button, Cut, Kit, Pen, icons};
use crate::menu::library::{Entry, age, span};
use crate::menu::picture::{Easel, miniature};
use crate::menu::worker::Pending;
use crate::session::{QUICK_SLOT, Request, Restored, View};

/// A save, and the world that it has been fitted to.
type Scene = Arc<(Restored, World)>;

#[derive(Default)]
pub struct Saves {
    page: usize,
    chosen: Option<Chosen>,
    /// The newest file when the page last looked. One that is newer still is chosen by itself.
    newest: Option<Entry>,
}

struct Chosen {
    entry: Entry,
    scene: Pending<Result<Scene>>,
    easel: Easel<()>,
}

impl Saves {
    pub fn show(&mut self, kit: &Kit, mut header: Rect, mut body: Rect, desk: &mut Desk) -> Next {
        let Some(entries) = desk.library.list(desk.view, Shelf::Saves, kit.time_s()) else { return Next::Stay };
        if Button::new("New save", icons::PLUS).solid().show(kit, header.cut_right(156.0)) {
            desk.ask(Request::Save(free_name(desk.view, &entries)));
        }
        if Button::new("Quick save", icons::SAVE).show(kit, header.cut_right(160.0)) {
            desk.ask(Request::Save(QUICK_SLOT.into()));
        }
        let Some(newest) = entries.first() else {
            let advice = "A save holds everything: your pose, the platforms, axes in flight and any echoes.";
            cover::empty(kit, body, icons::SAVE, "No saves yet", advice);
            return Next::Stay;
        };
        if self.newest.as_ref() != Some(newest)
            || self.chosen.as_ref().is_none_or(|chosen| !entries.contains(&chosen.entry))
        {
            (self.newest, self.chosen, self.page) = (Some(newest.clone()), Some(Chosen::new(newest, desk)), 0);
        }
        let detail = body.cut_right(452.0);
        for (entry, cell) in kit.pager(header.cut_right(190.0), &entries, 6, &mut self.page).iter().zip(body.grid(2, 3))
        {
            let (read, size) = (reader(desk.view), cover::picture_size(cell));
            let cover = desk.library.cover(desk.orders, entry, size, move |path| {
                let scene = read(path)?;
                Ok((miniature(size, &scene.0, &scene.1, 0.0), played(&scene.0), None))
            });
            let is_chosen = self.chosen.as_ref().is_some_and(|chosen| chosen.entry == *entry);
            if cover::card(kit, cell, &label(&stem(&entry.path)), &age(entry.modified), cover, is_chosen) && !is_chosen
            {
                self.chosen = Some(Chosen::new(entry, desk));
            }
        }
        self.chosen.as_mut().map_or(Next::Stay, |chosen| chosen.show(kit, detail, desk))
    }
}

impl Chosen {
    fn new(entry: &Entry, desk: &mut Desk) -> Chosen {
        let (read, path) = (reader(desk.view), entry.path.clone());
        Chosen { entry: entry.clone(), scene: desk.painter.run(move || read(&path)), easel: Easel::default() }
    }

    fn show(&mut self, kit: &Kit, mut rect: Rect, desk: &mut Desk) -> Next {
        let (name, [load, replace, delete]) = (stem(&self.entry.path), rect.cut_bottom(TARGET).columns());
        kit.backdrop(rect, RADIUS + 4.0);
        let inside = rect.shrink(PADDING);
        match self.scene.get() {
            Some(Ok(scene)) => {
                let (shown, state) = (scene.clone(), scene.0.save.state());
                self.easel.show(kit, rect, (desk.painter, desk.orders), (), move |(), size, turn_rad| {
                    miniature(size, &shown.0, &shown.1, turn_rad)
                });
                let echoes = match state.enemies().iter().filter(|enemy| enemy.is_echo()).count() {
                    0 => String::new(),
                    1 => "  ·  1 echo".to_owned(),
                    echoes => format!("  ·  {echoes} echoes"),
                };
                let facts = format!("{}  ·  {}{echoes}", scene.0.wardrobe.worn.avatar.name, played(&scene.0));
                // The picture may be of anything, so the words bring their own ground.
                for (align, words) in [(Align2::LEFT_BOTTOM, facts.as_str()), (Align2::RIGHT_TOP, "Drag to turn")] {
                    let size = egui::vec2(kit.text_width(words, NOTE) + 16.0, NOTE + 10.0).min(inside.size());
                    let ground = align.align_size_within_rect(size, inside);
                    kit.fill(ground, RADIUS, egui::Color32::from_black_alpha(170));
                    kit.text(ground, Align2::CENTER_CENTER, words, NOTE, TEXT);
                }
            }
            Some(Err(error)) => {
                kit.paragraph(inside, Align2::CENTER_CENTER, &error.to_string(), NOTE + 1.0, CORAL);
            }
            None => kit.spinner(rect.center(), 18.0, CYAN),
        }
        kit.text(inside.with_max_x(inside.right() - 110.0), Align2::LEFT_TOP, &label(&name), LABEL + 3.0, TEXT);
        if kit.confirmed(replace, Button::new("Replace", icons::SAVE).accent(AMBER), "Replace it?", &self.entry.path) {
            desk.ask(Request::SaveOver(self.entry.path.clone()));
        }
        if kit.confirmed(delete, Button::new("Delete", icons::BIN).accent(CORAL), "Delete it?", &self.entry.path) {
            desk.ask(Request::Delete(self.entry.path.clone()));
        }
        if Button::new("Load", icons::PLAY).solid().enabled(matches!(self.scene.get(), Some(Ok(_)))).show(kit, load) {
            desk.ask(Request::Load(self.entry.path.clone()));
            return Next::Close;
        }
        Next::Stay
    }
}

/// A function that reads a save on a worker, sharing the level and the avatar that are loaded.
fn reader(view: View<'_>) -> impl FnOnce(&Path) -> Result<Scene> + Send + use<> {
    let (at_hand, mut world) = (view.at_hand(), view.game.world().clone());
    move |path| {
        let mut restored = Restored::read(path, &at_hand)?;
        world.level = restored.place.level.clone();
        restored.save.fit(&world).map_err(|error| error.in_file(path))?;
        Ok(Arc::new((restored, world)))
    }
}

fn played(restored: &Restored) -> String {
    format!("{} in", span(restored.save.state().tick() as f64 / f64::from(STEP_HZ)))
}

/// A slot is named for the nearest of the level's places, so that nobody has to type in a headset.
fn free_name(view: View<'_>, taken: &[Entry]) -> String {
    let here_m = view.game.world_from_stage(1.0).position;
    let distances_m = places(view).map(|(name, world_from_spot)| (name, world_from_spot.position.distance(here_m)));
    let place = distances_m.min_by(|a, b| a.1.total_cmp(&b.1)).map_or("slot", |(name, _)| name);
    // Only what any file's name keeps as it is, so that a taken name is always recognised.
    let place: String =
        label(place).chars().filter(|&letter| letter.is_alphanumeric() || letter == ' ').take(24).collect();
    let mut names = (1..).map(|number| format!("{place} {number}").trim().to_owned());
    names.find(|name| !taken.iter().any(|entry| stem(&entry.path).eq_ignore_ascii_case(name))).unwrap_or_default()
}
