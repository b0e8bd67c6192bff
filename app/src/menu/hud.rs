//! What shows while the menu is closed: notices, the countdown and recording, the place in time, and health.

use std::fmt::Arguments;
use std::sync::Arc;

use arrayvec::{ArrayString, ArrayVec};
use echoform_sim::{Playback, Recording, STEP_HZ};
use egui::{Align2, Color32, Pos2, Rect, pos2, vec2};

use super::kit::icons::{self, Icon};
use super::kit::theme::{AMBER, CONTROL, CORAL, CYAN, GAP, LABEL, SKY_TOP, TEXT};
use super::kit::{Cut, Pen, screen_from_sheet};
use super::library::span;
use super::{SIZE, Slate, Surface, label, sheet_room};
use crate::session::{Notice, View};

const PILL_HEIGHT: f32 = 46.0;
const WIDEST_TEXT: f32 = 780.0;

/// What a game shows while the menu is closed: up to four short rows, from the top down. Any more are left out.
pub struct Hud {
    /// A gauge has a fraction.
    rows: ArrayVec<(ArrayString<96>, Option<f32>), 4>,
    shows_health: bool,
}

pub(crate) type Writer = Arc<dyn Fn(View<'_>, &mut Hud) + Send + Sync>;

impl Hud {
    pub(crate) const EMPTY: Hud = Hud { rows: ArrayVec::new_const(), shows_health: false };

    /// A few words, from `format_args!`, which allocates nothing. They are cut to 96 bytes.
    pub fn line(&mut self, text: Arguments<'_>) {
        let _ = self.rows.try_push((label(text), None));
    }

    /// A bar that is filled from 0 to 1, behind one word.
    pub fn gauge(&mut self, name: &str, fraction: f32) {
        // `max` makes the NaN of 0 / 0 an empty bar.
        let _ = self.rows.try_push((label(format_args!("{name}")), Some(fraction.max(0.0))));
    }

    /// Shows the player's health even while it is full.
    pub fn health(&mut self) {
        self.shows_health = true;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Draws it, with the notices and the rest of Echoform's own.
    pub(crate) fn show(&self, slate: &Slate, view: View<'_>, surface: Surface) {
        show(slate, view, self, surface);
    }

    pub(super) fn gather(writers: &[Writer], view: View<'_>) -> Hud {
        let mut hud = Hud::EMPTY;
        writers.iter().for_each(|write| write(view, &mut hud));
        hud
    }
}

/// In a window it stacks up from the bottom edge. On a panel it stacks up from the middle, which hangs below the eyes.
fn show(slate: &Slate, view: View<'_>, added: &Hud, surface: Surface) {
    let pen = slate.sheet(screen_from_sheet(SIZE, sheet_room(slate.screen(), surface)));
    let mut foot = pos2(SIZE.x / 2.0, if surface == Surface::Window { SIZE.y } else { 0.6 * SIZE.y });
    let mut stack = |draw: &dyn Fn(Pos2) -> Rect| foot.y = draw(foot).top() - GAP;
    let (game, health) = (view.game, view.game.state().player().health());
    if game.playback() != Playback::Playing {
        let (history, tick) = (game.history(), game.state().tick());
        let (back, whole) =
            (history.end().saturating_sub(tick) as f32, (history.end() - history.start()).max(1) as f32);
        let ago = label(format_args!("{:.1} s ago", back / STEP_HZ as f32));
        let icon = if game.playback().is_rewinding() { icons::HISTORY } else { icons::PAUSE };
        stack(&|foot| gauge(&pen, foot, icon, AMBER, if back == 0.0 { "Paused" } else { &ago }, 1.0 - back / whole));
    }
    if health < 1.0 || added.shows_health {
        stack(&|foot| gauge(&pen, foot, icons::BODY, CORAL.lerp_to_gamma(CYAN, health.max(0.0)), "Health", health));
    }
    for (text, fraction) in added.rows.iter().rev() {
        stack(&|foot| match *fraction {
            Some(fraction) => gauge(&pen, foot, icons::BOLT, AMBER, text, fraction),
            None => message(&pen, foot, icons::MARKER, AMBER, text, pen.text_width(text, LABEL) + 2.0),
        });
    }
    match game.recording() {
        Recording::On { frames } => {
            let label = label(format_args!("Recording  {}", span(frames as f64 / f64::from(STEP_HZ))));
            stack(&|foot| message(&pen, foot, icons::RECORD, CORAL, &label, 170.0));
        }
        Recording::Countdown { ticks_left } => stack(&|foot| countdown(&pen, foot, ticks_left as f32 / STEP_HZ as f32)),
        _ => {}
    }
    for shown in view.notices.shown().iter().rev() {
        stack(&|foot| notice(&pen, foot, shown));
    }
}

/// Draws a notice that stands on `foot`, and gives its rectangle.
pub fn notice(pen: &impl Pen, foot: Pos2, notice: &Notice) -> Rect {
    let (icon, accent) = if notice.is_problem { (icons::WARNING, CORAL) } else { (icons::CHECK, CYAN) };
    message(pen, foot, icon, accent, &notice.text, pen.text_width(&notice.text, LABEL) + 2.0)
}

fn message(pen: &impl Pen, foot: Pos2, icon: Icon, accent: Color32, text: &str, text_width: f32) -> Rect {
    // Words do not fill a line to its end.
    let lines = if text_width <= WIDEST_TEXT { 1.0 } else { (1.15 * text_width / WIDEST_TEXT).ceil().min(4.0) };
    let (rect, inside) =
        pill(pen, foot, text_width.min(WIDEST_TEXT), PILL_HEIGHT + (lines - 1.0) * 1.2 * LABEL, icon, accent);
    pen.paragraph(inside.shrink2(vec2(0.0, 8.0)), Align2::LEFT_CENTER, text, LABEL, TEXT);
    rect
}

fn gauge(pen: &impl Pen, foot: Pos2, icon: Icon, accent: Color32, label: &str, fraction: f32) -> Rect {
    let (rect, mut inside) = pill(pen, foot, 380.0, PILL_HEIGHT, icon, accent);
    pen.text(inside.cut_left(96.0), Align2::LEFT_CENTER, label, LABEL, TEXT);
    let track = Rect::from_center_size(inside.center(), vec2(inside.width(), 8.0));
    let filled = track.with_max_x(track.left() + track.width() * fraction.clamp(0.03, 1.0));
    pen.fill(track, 4.0, CONTROL);
    pen.glow(filled, 4.0, 12, accent.gamma_multiply(0.5));
    pen.fill(filled, 4.0, accent);
    rect
}

/// Gives its whole rectangle, and the room beside its icon.
fn pill(pen: &impl Pen, foot: Pos2, width: f32, height: f32, icon: Icon, accent: Color32) -> (Rect, Rect) {
    let rect = Align2::CENTER_BOTTOM.anchor_size(foot, vec2(width + 72.0, height));
    pen.fill(rect, PILL_HEIGHT / 2.0, SKY_TOP.gamma_multiply(0.94));
    pen.outline(rect, PILL_HEIGHT / 2.0, 1.5, accent.gamma_multiply(0.6));
    pen.icon(icon, rect.left_center() + vec2(27.0, 0.0), 22.0, accent);
    (rect, Rect::from_min_size(rect.min + vec2(50.0, 0.0), vec2(width, height)))
}

/// The whole seconds left, in a ring that runs down through each.
fn countdown(pen: &impl Pen, foot: Pos2, left_s: f32) -> Rect {
    const RADIUS: f32 = 70.0;
    let rect = Align2::CENTER_BOTTOM.anchor_size(foot, egui::Vec2::splat(2.0 * RADIUS));
    pen.dot(rect.center(), RADIUS, SKY_TOP.gamma_multiply(0.9));
    let angles = (0..=48u8).map(|step| std::f32::consts::TAU * left_s.fract() * f32::from(step) / 48.0);
    pen.line(angles.map(|angle| rect.center() + vec2(angle.sin(), -angle.cos()) * (RADIUS - 5.0)), 6.0, CORAL);
    pen.text(rect, Align2::CENTER_CENTER, &label(format_args!("{}", left_s.ceil().max(1.0))), 76.0, TEXT);
    rect
}

#[test]
fn a_long_line_keeps_its_start_and_a_gauge_of_no_number_is_empty() {
    let mut hud = Hud::EMPTY;
    hud.line(format_args!("a{}!", "é".repeat(60)));
    hud.gauge("Time", f32::NAN);
    assert_eq!(hud.rows[0].0.as_str(), format!("a{}", "é".repeat(47)));
    assert_eq!(hud.rows[1].1, Some(0.0));
}
