//! The editor's export card.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use echoform_assets::export::Units;
use echoform_assets::take::Timeline;
use egui::Rect;

use super::TOOL;
use super::document::Document;
use crate::files::export::{Format, export};
use crate::files::home::{Shelf, stem};
use crate::menu::desk::Desk;
use crate::menu::kit::theme::{AMBER, RADIUS};
use crate::menu::kit::{Button, Cut, Kit, Pen, icons};
use crate::session::Costume;
use crate::session::Lane;
use crate::session::Request;

const FORMATS: [(Format, &str); 3] = [(Format::Glb, "GLB"), (Format::Bvh, "BVH"), (Format::Vrma, "VRMA")];
const FRAME_RATES: [f32; 8] = [24.0, 25.0, 30.0, 50.0, 60.0, 72.0, 90.0, 120.0];

pub struct Exports {
    fps: f32,
    /// For each format, how many percent are done. A running export holds the other reference.
    progress: [Arc<AtomicU8>; 3],
}

impl Default for Exports {
    fn default() -> Exports {
        Exports { fps: 60.0, progress: Default::default() }
    }
}

impl Exports {
    /// `costume` is the avatar in the preview, once it has loaded.
    pub fn show(&mut self, kit: &Kit, rect: Rect, desk: &mut Desk, document: &Document, costume: Option<Arc<Costume>>) {
        let mut inside = kit.card(rect, "Export");
        let buttons: [Rect; 3] = inside.cut_top(TOOL).columns();
        let rate = kit.row(&mut inside, "Frame rate", "", 220.0);
        kit.steps(rate, "Frame rate", &format!("{} fps", self.fps), &FRAME_RATES, &mut self.fps);
        for (((format, name), progress), rect) in FORMATS.into_iter().zip(&self.progress).zip(buttons) {
            if Arc::strong_count(progress) > 1 {
                let done = f32::from(progress.load(Ordering::Relaxed)) / 100.0;
                kit.surface(rect, Default::default(), AMBER, true);
                kit.fill(rect.with_max_x(rect.left() + rect.width() * done), RADIUS, AMBER.gamma_multiply(0.3));
                kit.spinner(rect.center(), 12.0, AMBER);
            } else if Button::new(name, icons::EXPORT).accent(AMBER).enabled(costume.is_some()).show(kit, rect) {
                // Only a GLB has a mesh. The others keep the performer's own body, and so does the doll.
                let costume = costume.clone().filter(|costume| format == Format::Glb && costume.path.is_some());
                start(desk, document, format, self.fps.into(), costume, progress.clone());
            }
        }
    }
}

fn start(
    desk: &mut Desk,
    document: &Document,
    format: Format,
    fps: f64,
    costume: Option<Arc<Costume>>,
    progress: Arc<AtomicU8>,
) {
    let (home, name, snapshot) = (desk.view.home.clone(), stem(&document.path), document.snapshot());
    progress.store(0, Ordering::Relaxed);
    let write = move || {
        let path = home.path_for(Shelf::Exports, &name, format.extension())?;
        let avatar = costume.as_ref().map(|costume| &*costume.avatar);
        export(&Timeline::new(&snapshot()).bake(fps), avatar, &path, Units::Metres, &mut |fraction| {
            progress.store((fraction * 100.0) as u8, Ordering::Relaxed);
            Ok(())
        })?;
        Ok(Request::Say(format!("Exported {}", path.display())))
    };
    desk.work(Lane::Slow, write);
}
