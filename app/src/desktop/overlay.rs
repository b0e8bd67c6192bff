//! What the window shows over the picture: the keys, frame times and the animation graph's live states.

use echoform_render::Stats;
use egui::{Align2, Color32, RichText, vec2};

use super::keys::{LEGEND, mouse_legend};
use super::simulator::Mode;
use crate::app::App;

/// Figures that changed at every frame could not be read.
const REFRESH_S: f32 = 0.5;
const KEY: Color32 = Color32::from_rgb(255, 196, 128);
const TEXT: Color32 = Color32::from_rgb(226, 224, 238);

#[derive(Clone, Copy, Debug, Default)]
struct Times {
    frames: u32,
    total_s: f32,
    worst_s: f32,
}

#[derive(Debug)]
pub(super) struct Overlay {
    pub shows_keys: bool,
    pub shows_figures: bool,
    counting: Times,
    shown: Times,
    stats: Stats,
}

impl Overlay {
    pub fn new() -> Overlay {
        let none = Times::default();
        Overlay { shows_keys: true, shows_figures: false, counting: none, shown: none, stats: Stats::default() }
    }

    /// Notes a frame, and tells whether the overlay now has something new to show.
    pub fn count_frame(&mut self, dt_s: f32, stats: Stats) -> bool {
        let Times { frames, total_s, worst_s } = self.counting;
        self.counting = Times { frames: frames + 1, total_s: total_s + dt_s, worst_s: worst_s.max(dt_s) };
        let is_due = self.counting.total_s >= REFRESH_S;
        if is_due {
            (self.shown, self.stats) = (std::mem::take(&mut self.counting), stats);
        }
        self.shows_figures || (is_due && self.shows_keys)
    }

    pub fn show(&self, context: &egui::Context, app: &App, mode: Mode) {
        if self.shows_keys {
            card(context, "keys", Align2::LEFT_BOTTOM, |ui| {
                egui::Grid::new("legend").spacing(vec2(12.0, 1.0)).min_row_height(0.0).show(ui, |ui| {
                    for &(keys, meaning) in mouse_legend(mode).iter().chain(&LEGEND) {
                        ui.label(small(keys).color(KEY));
                        ui.label(small(meaning));
                        ui.end_row();
                    }
                });
            });
        }
        if self.shows_keys || self.shows_figures {
            card(context, "figures", Align2::RIGHT_TOP, |ui| {
                self.lines(app).into_iter().for_each(|line| _ = ui.label(small(&line)));
            });
        }
    }

    fn lines(&self, app: &App) -> Vec<String> {
        let (Times { frames, total_s, worst_s }, stats) = (self.shown, self.stats);
        let mut lines =
            vec![format!("{:.1} ms a frame, worst {:.1}", 1e3 * total_s / frames.max(1) as f32, 1e3 * worst_s)];
        if self.shows_figures {
            let (state, gpu) =
                (app.game.state(), stats.gpu_ms.map_or("not measured".into(), |ms| format!("{ms:.1} ms")));
            lines.push(format!("renderer {:.1} ms, GPU {gpu}", stats.cpu_ms));
            lines.push(format!("{} draws, {} triangles, {} particles", stats.draws, stats.triangles, stats.particles));
            lines.push(format!("tick {}, {:.1} m/s", state.tick(), state.player().walker().velocity().length()));
            lines.extend(app.game.world().graph.describe(state.player().graph()).iter().map(ToString::to_string));
        }
        lines
    }
}

fn small(text: &str) -> RichText {
    RichText::new(text).size(12.5).color(TEXT)
}

fn card(context: &egui::Context, name: &str, corner: Align2, contents: impl FnOnce(&mut egui::Ui)) {
    let area = egui::Area::new(egui::Id::new(name)).anchor(corner, corner.to_sign() * -12.0);
    area.interactable(false).fade_in(false).show(context, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size) = (vec2(4.0, 1.0), vec2(0.0, 0.0));
        let frame = egui::Frame::new().fill(Color32::from_rgba_unmultiplied(14, 12, 28, 150));
        frame.corner_radius(8).inner_margin(9).show(ui, contents);
    });
}
