//! What the window shows over the picture: the keys, frame times and the animation graph's live states.

use echoform_render::Stats;
use egui::emath::TSTransform;
use egui::{Align2, Color32, Rect, vec2};

use super::keys::{LEGEND, Mode, mouse_legend};
use crate::builder::OwnKey;
use crate::menu::{Pen, Slate, label};
use crate::session::View;

/// Figures that changed at every frame could not be read.
const REFRESH_S: f32 = 0.5;
const KEY: Color32 = Color32::from_rgb(255, 196, 128);
const TEXT: Color32 = Color32::from_rgb(226, 224, 238);
const CARD: Color32 = Color32::from_rgba_premultiplied(11, 9, 22, 205);
const TEXT_SIZE: f32 = 12.5;
const ROW: f32 = 15.5;
const MARGIN: f32 = 9.0;

#[derive(Clone, Copy, Debug, Default)]
struct Times {
    frames: u32,
    total_s: f32,
    worst_s: f32,
}

pub(super) struct Overlay {
    pub own_keys: Vec<OwnKey>,
    pub shows_keys: bool,
    pub shows_figures: bool,
    counting: Times,
    shown: Times,
    stats: Stats,
}

impl Overlay {
    pub fn new(own_keys: &[OwnKey]) -> Overlay {
        let none = Times::default();
        Overlay {
            own_keys: own_keys.to_vec(),
            shows_keys: true,
            shows_figures: false,
            counting: none,
            shown: none,
            stats: Stats::default(),
        }
    }

    pub fn count_frame(&mut self, dt_s: f32, stats: Stats) {
        let Times { frames, total_s, worst_s } = self.counting;
        self.counting = Times { frames: frames + 1, total_s: total_s + dt_s, worst_s: worst_s.max(dt_s) };
        if self.counting.total_s >= REFRESH_S {
            (self.shown, self.stats) = (std::mem::take(&mut self.counting), stats);
        }
    }

    pub fn show(&self, slate: &Slate, view: View<'_>, mode: Mode) {
        let (pen, room) = (slate.sheet(TSTransform::IDENTITY), slate.screen().shrink(12.0));
        if self.shows_keys {
            let own = self.own_keys.iter().map(|own| (own.label.as_str(), own.name));
            card(&pen, room, Align2::LEFT_BOTTOM, mouse_legend(mode).iter().chain(&LEGEND).copied().chain(own));
        }
        let Times { frames, total_s, worst_s } = self.shown;
        let (mean_ms, worst_ms) = (1e3 * total_s / frames.max(1) as f32, 1e3 * worst_s);
        let times = label(format_args!("{mean_ms:.1} ms a frame, worst {worst_ms:.1}"));
        if self.shows_figures || self.shows_keys {
            let figures = if self.shows_figures { self.figures(view) } else { Vec::new() };
            let lines = [times.as_str()].into_iter().chain(figures.iter().map(String::as_str));
            card(&pen, room, Align2::RIGHT_TOP, lines.map(|line| ("", line)));
        }
    }

    /// For debugging, so it may allocate.
    fn figures(&self, view: View<'_>) -> Vec<String> {
        let (state, stats) = (view.game.state(), self.stats);
        let gpu = stats.gpu_ms.map_or("not measured".into(), |ms| format!("{ms:.1} ms"));
        let mut lines = vec![
            format!("renderer {:.1} ms, GPU {gpu}", stats.cpu_ms),
            format!("{} draws, {} triangles, {} particles", stats.draws, stats.triangles, stats.particles),
            format!("tick {}, {:.1} m/s", state.tick(), state.player().walker().velocity().length()),
        ];
        lines.extend(view.game.world().graph.describe(state.player().graph()).iter().map(ToString::to_string));
        lines
    }
}

/// Rows of keys, which may be empty, and text.
fn card<'a>(pen: &impl Pen, room: Rect, corner: Align2, rows: impl Iterator<Item = (&'a str, &'a str)> + Clone) {
    let widths =
        rows.clone().map(|(keys, text)| vec2(pen.text_width(keys, TEXT_SIZE), pen.text_width(text, TEXT_SIZE)));
    let [keys_width, text_width] = widths.fold(vec2(0.0, 0.0), egui::Vec2::max).into();
    let indent = if keys_width > 0.0 { keys_width + 12.0 } else { 0.0 };
    let size = vec2(indent + text_width, ROW * rows.clone().count() as f32);
    let mut inside = corner.align_size_within_rect(size, room.shrink(MARGIN));
    pen.fill(inside.expand(MARGIN), 8.0, CARD);
    for (keys, text) in rows {
        pen.text(inside, Align2::LEFT_TOP, keys, TEXT_SIZE, KEY);
        pen.text(inside.with_min_x(inside.left() + indent), Align2::LEFT_TOP, text, TEXT_SIZE, TEXT);
        inside.min.y += ROW;
    }
}
