//! The avatars in the data folder, and how the one that is worn is drawn.

use std::path::PathBuf;

use egui::{Align2, Rect};

use super::cover;
use crate::files::home::{Shelf, stem};
use crate::files::settings::AvatarLook;
use crate::menu::desk::{Desk, Surface};
use crate::menu::kit::theme::{MUTED, NOTE, TARGET};
use crate::menu::kit::{Cut, Kit, Pen, icons};
use crate::menu::library::Entry;
use crate::menu::picture::Sitter;
use crate::session::{Costume, Request};

const PER_PAGE: usize = 8;

#[derive(Default)]
pub struct Avatars {
    page: usize,
}

impl Avatars {
    pub fn show(&mut self, kit: &Kit, mut header: Rect, mut body: Rect, desk: &mut Desk) {
        let mut row = body.cut_bottom(TARGET);
        let looks = [
            (AvatarLook::Auto, "Auto"),
            (AvatarLook::Solid, "Solid"),
            (AvatarLook::Particles, "Particles"),
            (AvatarLook::Both, "Both"),
        ];
        kit.choice(row.cut_right(430.0), "Look", &looks, &mut desk.settings.avatar_look);
        kit.caption(row.cut_right(60.0), "Look", "");
        kit.switch(row.cut_left(330.0), "Studio light", "Shows its true colours", &mut desk.settings.studio_light);

        let Some(shelf) = desk.library.list(desk.view, Shelf::Avatars, kit.time_s()) else { return };
        let worn = desk.view.wardrobe.worn.clone();
        // An empty path stands for the doll.
        let mut entries = vec![Entry { path: PathBuf::new(), modified: None }];
        entries.extend(shelf.iter().cloned());
        let elsewhere = worn.path.clone().filter(|path| !shelf.iter().any(|entry| entry.path == *path));
        entries.extend(elsewhere.map(|path| Entry { path, modified: None }));
        entries.sort_by_cached_key(|entry| stem(&entry.path).to_lowercase());

        let mut cells = body.grid(4, 2);
        for (entry, cell) in
            kit.pager(header.cut_right(190.0), &entries, PER_PAGE, &mut self.page).iter().zip(&mut cells)
        {
            let file = Some(entry.path.clone()).filter(|path| !path.as_os_str().is_empty());
            let (is_worn, size) = (worn.path == file, cover::picture_size(cell));
            let (at_hand, to_read) = (is_worn.then(|| worn.clone()), file.clone());
            let cover = desk.library.cover(desk.orders, entry, size, move |_| {
                let costume = at_hand.map_or_else(|| Costume::read(to_read.as_deref()), Ok)?;
                let note = format!("{:.1}k triangles", costume.avatar.model.triangle_count() as f32 / 1000.0);
                Ok((Sitter(&costume).portrait(size), note, None))
            });
            if cover::card(kit, cell, &file.as_deref().map_or("Doll".to_owned(), stem), "", cover, is_worn) && !is_worn
            {
                desk.ask(Request::Wear(file));
            }
        }
        if let Some(cell) = cells.next() {
            let mut inside = kit.card(cell, "");
            kit.icon(icons::PLUS, inside.cut_top(70.0).center_bottom() - egui::vec2(0.0, 22.0), 40.0, MUTED);
            let how = if desk.surface == Surface::Window {
                "Drop a .vrm, .glb or .fbx on the window, or put it in"
            } else {
                "Put a .vrm or .glb in"
            };
            let advice = format!("{how} {}", desk.view.home.folder(Shelf::Avatars).display());
            kit.paragraph(inside, Align2::CENTER_TOP, &advice, NOTE, MUTED);
        }
    }
}
