//! The editor's export card.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use egui::Rect;

use super::document::Document;
use super::playback::tools;
use crate::files::export::{Format, Target, export_edited};
use crate::files::home::{Shelf, stem};
use crate::menu::desk::Desk;
use crate::menu::kit::theme::{AMBER, RADIUS, TARGET};
use crate::menu::kit::{Button, Cut, Kit, Pen, icons};
use crate::session::{Costume, Lane, Request};

const FORMATS: [(Format, &str); 4] =
    [(Format::Glb, "GLB"), (Format::Fbx, "FBX"), (Format::Bvh, "BVH"), (Format::Vrma, "VRMA")];
const FRAME_RATES: [f32; 8] = [24.0, 25.0, 30.0, 50.0, 60.0, 72.0, 90.0, 120.0];

pub struct Exports {
    fps: f32,
    bakes: bool,
    /// For each format, how many percent are done. A running export holds the other reference.
    progress: [Arc<AtomicU8>; 4],
}

impl Default for Exports {
    fn default() -> Exports {
        Exports { fps: 60.0, bakes: false, progress: Default::default() }
    }
}

impl Exports {
    /// `costume` is the avatar in the preview, once it has loaded.
    pub fn show(&mut self, kit: &Kit, rect: Rect, desk: &mut Desk, document: &Document, costume: Option<Arc<Costume>>) {
        let mut inside = kit.card(rect, "");
        let (buttons, mut row) = (tools(&mut inside), inside.cut_top(TARGET));
        kit.steps(row.cut_right(220.0), "Frame rate", &format!("{} fps", self.fps), &FRAME_RATES, &mut self.fps);
        self.bakes ^= Button::new("Bake springs", icons::NONE).accent(AMBER).lit(self.bakes).show(kit, row);
        for (((format, name), progress), rect) in FORMATS.into_iter().zip(&self.progress).zip(buttons) {
            if Arc::strong_count(progress) > 1 {
                let done = f32::from(progress.load(Ordering::Relaxed)) / 100.0;
                kit.surface(rect, Default::default(), AMBER, true);
                kit.fill(rect.with_max_x(rect.left() + rect.width() * done), RADIUS, AMBER.gamma_multiply(0.3));
                kit.spinner(rect.center(), 12.0, AMBER);
            } else if Button::new(name, icons::EXPORT).accent(AMBER).enabled(costume.is_some()).show(kit, rect) {
                // A BVH or a VRMA has no avatar in it, so it keeps the performer's own body, and so does the doll.
                let costume = costume.clone().filter(|costume| format.has_nodes() && costume.path.is_some());
                self.start(desk, document, format, costume, progress.clone());
            }
        }
    }

    fn start(
        &self,
        desk: &mut Desk,
        document: &Document,
        format: Format,
        costume: Option<Arc<Costume>>,
        progress: Arc<AtomicU8>,
    ) {
        let (home, name, take) = (desk.view.home.clone(), stem(&document.path), document.snapshot());
        let (fps, bakes) = (self.fps.into(), self.bakes && format.has_nodes());
        progress.store(0, Ordering::Relaxed);
        desk.work(Lane::Slow, move || {
            let path = home.path_for(Shelf::Exports, &name, format.extension())?;
            let avatar = costume.as_ref().map(|costume| (&*costume.avatar, &*costume.physique));
            let warnings = export_edited(
                &take,
                &take.edit,
                fps,
                Target { avatar, bakes, ..Target::default() },
                &path,
                &mut |done| {
                    progress.store((done * 100.0) as u8, Ordering::Relaxed);
                    Ok(())
                },
            )?;
            warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
            // Each warning starts with the path. The footer has room for one.
            Ok(Request::Say(format!("Exported {}", warnings.first().cloned().unwrap_or(path.display().to_string()))))
        });
    }
}
