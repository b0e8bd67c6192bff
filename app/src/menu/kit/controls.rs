//! Buttons, switches and sliders. Each is large, works with one press, and lights up under the pointer.

use std::fmt::Debug;
use std::hash::Hash;
use std::ops::RangeInclusive;

use egui::{Align2, Color32, Rect, Sense, pos2, vec2};

use super::icons::{self, Icon};
use super::theme::{CONTROL, CYAN, GAP, INK, LABEL, LINE, MUTED, NOTE, PADDING, RADIUS, TARGET, TEXT, WELL};
use super::{Cut, Kit, Pen, Touch};

/// A button's look. Its name is also its label.
#[derive(Clone, Copy)]
pub struct Button<'a> {
    name: &'a str,
    label: &'a str,
    note: &'a str,
    icon: Icon,
    accent: Color32,
    lit: bool,
    solid: bool,
    enabled: bool,
}

impl<'a> Button<'a> {
    pub fn new(name: &'a str, icon: Icon) -> Button<'a> {
        Button { name, label: name, note: "", icon, accent: CYAN, lit: false, solid: false, enabled: true }
    }

    /// Shows something other than its name; with nothing, only the icon.
    pub fn label(self, label: &'a str) -> Self {
        Button { label, ..self }
    }

    /// Makes it a tile, with this under its label.
    pub fn note(self, note: &'a str) -> Self {
        Button { note, ..self }
    }

    pub fn accent(self, accent: Color32) -> Self {
        Button { accent, ..self }
    }

    /// Shows that it is on, or is the one chosen.
    pub fn lit(self, lit: bool) -> Self {
        Button { lit, ..self }
    }

    /// Fills it with its accent: for the one thing that a page is for.
    pub fn solid(self) -> Self {
        Button { solid: true, ..self }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Button { enabled, ..self }
    }

    /// Draws it, and says whether it was clicked.
    pub fn show(self, kit: &Kit, rect: Rect) -> bool {
        let touch = if self.enabled { kit.touch(rect, self.name, Sense::CLICK) } else { Touch::default() };
        let solid = self.solid && self.enabled;
        if solid {
            kit.glow(rect, RADIUS, 22, self.accent.gamma_multiply(0.3 + 0.25 * touch.hover));
            kit.fill(rect, RADIUS, self.accent.lerp_to_gamma(Color32::WHITE, 0.25 * touch.hover));
        } else {
            kit.surface(rect, touch, self.accent, self.lit);
        }
        let fade = if self.enabled { 1.0 } else { 0.3 };
        let text = if solid { INK } else { TEXT.gamma_multiply(fade) };
        let icon = if solid { INK } else { self.accent.gamma_multiply(fade) };
        let mut inside = rect.shrink2(vec2(6.0, 0.0));
        if !self.note.is_empty() {
            inside = rect.shrink(PADDING);
            kit.icon(self.icon, inside.cut_top(36.0).left_center() + vec2(18.0, 0.0), 36.0, icon);
            kit.text(inside.cut_top(18.0), Align2::LEFT_CENTER, self.label, LABEL + 2.0, text);
            let inside = inside.expand2(vec2(0.0, 4.0));
            kit.paragraph(
                inside,
                Align2::LEFT_TOP,
                self.note,
                NOTE,
                if solid { INK } else { MUTED.gamma_multiply(fade) },
            );
        } else if self.label.is_empty() {
            kit.icon(self.icon, rect.center(), 24.0, icon);
        } else if self.icon.is_empty() {
            kit.text(inside, Align2::CENTER_CENTER, self.label, LABEL - 1.0, text);
        } else if rect.height() > TARGET + 8.0 {
            kit.icon(self.icon, rect.center() - vec2(0.0, 11.0), 24.0, icon);
            kit.text(inside.translate(vec2(0.0, 16.0)), Align2::CENTER_CENTER, self.label, NOTE, text);
        } else {
            inside.min.x += 30.0;
            let written = kit.text(inside, Align2::CENTER_CENTER, self.label, LABEL - 1.0, text);
            kit.icon(self.icon, written.left_center() - vec2(20.0, 0.0), 22.0, icon);
        }
        touch.clicked
    }
}

impl Kit {
    /// The face of anything that can be pressed.
    pub fn surface(&self, rect: Rect, touch: Touch, accent: Color32, lit: bool) {
        let light = if lit { 0.17 } else { 0.0 } + 0.1 * touch.hover + if touch.held_at.is_some() { 0.12 } else { 0.0 };
        if lit {
            self.glow(rect, RADIUS, 18, accent.gamma_multiply(0.1));
        }
        self.fill(rect, RADIUS, CONTROL);
        self.fill(rect, RADIUS, accent.gamma_multiply(if lit { light - 0.08 } else { light }));
        let edge = if lit { 1.0 } else { 0.8 * touch.hover };
        self.outline(rect, RADIUS, 1.0 + 0.6 * edge, LINE.lerp_to_gamma(accent, edge));
    }

    /// A label with a line under it that says what it means.
    pub fn caption(&self, rect: Rect, label: &str, note: &str) {
        let lift = if note.is_empty() { 0.0 } else { 10.0 };
        self.text(rect.translate(vec2(0.0, -lift)), Align2::LEFT_CENTER, label, LABEL, TEXT);
        self.text(rect.translate(vec2(0.0, 12.0)), Align2::LEFT_CENTER, note, NOTE, MUTED);
    }

    /// A row that flips `on` when any of it is clicked, and says whether it was.
    pub fn switch(&self, rect: Rect, name: &str, note: &str, on: &mut bool) -> bool {
        let touch = self.touch(rect, name, Sense::CLICK);
        *on ^= touch.clicked;
        self.surface(rect, touch, CYAN, false);
        let mut inside = rect.shrink2(vec2(PADDING, 0.0));
        let track = Rect::from_center_size(inside.cut_right(52.0).center(), vec2(52.0, 28.0));
        self.caption(inside, name, note);
        let along = self.ease(("switch", name), *on);
        self.glow(track, 14.0, 16, CYAN.gamma_multiply(0.35 * along));
        self.fill(track, 14.0, WELL.lerp_to_gamma(CYAN, along));
        self.dot(track.left_center() + vec2(14.0 + 24.0 * along, 0.0), 10.0, MUTED.lerp_to_gamma(INK, along));
        touch.clicked
    }

    /// A row of options with one lit. Says whether another was chosen.
    pub fn choice<T: PartialEq + Copy>(&self, rect: Rect, name: &str, options: &[(T, &str)], chosen: &mut T) -> bool {
        self.fill(rect, RADIUS, WELL);
        let (before, width) = (*chosen, rect.width() / options.len() as f32);
        for (index, &(option, label)) in options.iter().enumerate() {
            let cell = Rect::from_min_size(rect.min + vec2(width * index as f32, 0.0), vec2(width, rect.height()));
            let touch = self.touch(cell, &format!("{name}: {label}"), Sense::CLICK);
            if touch.clicked {
                *chosen = option;
            }
            if option == before {
                self.surface(cell.shrink(3.0), touch, CYAN, true);
            } else {
                self.fill(cell.shrink(3.0), RADIUS, CYAN.gamma_multiply(0.12 * touch.hover));
            }
            self.text(
                cell.shrink(5.0),
                Align2::CENTER_CENTER,
                label,
                LABEL - 2.0,
                if option == before { TEXT } else { MUTED },
            );
        }
        *chosen != before
    }

    /// A value between two buttons. Gives -1 or 1 when one is clicked, else 0.
    pub fn stepper(&self, mut rect: Rect, name: &str, value: &str, [less, more]: [Icon; 2]) -> i32 {
        self.fill(rect, RADIUS, WELL);
        let less = Button::new(&format!("{name}: less"), less).label("").show(self, rect.cut_left(TARGET));
        let more = Button::new(&format!("{name}: more"), more).label("").show(self, rect.cut_right(TARGET));
        self.text(rect.expand2(vec2(GAP / 2.0, 0.0)), Align2::CENTER_CENTER, value, LABEL - 1.0, TEXT);
        i32::from(more) - i32::from(less)
    }

    /// Steps `value` along a rising list, from wherever it is. Says whether it changed.
    pub fn steps(&self, rect: Rect, name: &str, shown: &str, stops: &[f32], value: &mut f32) -> bool {
        let next = match self.stepper(rect, name, shown, [icons::MINUS, icons::PLUS]) {
            1 => stops.iter().find(|&&stop| stop > *value + 1e-4),
            -1 => stops.iter().rfind(|&&stop| stop < *value - 1e-4),
            _ => None,
        };
        next.map(|&stop| *value = stop).is_some()
    }

    /// A bar that can be pressed anywhere and dragged. Says whether it is being.
    pub fn slider(&self, rect: Rect, name: &str, range: RangeInclusive<f32>, accent: Color32, value: &mut f32) -> bool {
        let touch = self.touch(rect, name, Sense::CLICK | Sense::DRAG);
        let track = Rect::from_center_size(rect.center(), vec2(rect.width() - 32.0, 10.0));
        if let Some(at) = touch.held_at {
            *value = egui::remap_clamp(at.x, track.left()..=track.right(), range.clone());
        }
        let knob = pos2(egui::remap_clamp(*value, range, track.left()..=track.right()), track.center().y);
        self.fill(track, 5.0, WELL);
        self.glow(track.with_max_x(knob.x), 5.0, 14, accent.gamma_multiply(0.4));
        self.fill(track.with_max_x(knob.x), 5.0, accent);
        self.dot(knob, 16.0 + 5.0 * touch.hover, accent.gamma_multiply(0.25));
        self.dot(knob, 12.0, TEXT);
        touch.held_at.is_some()
    }

    /// Cuts a row off the top of `area`, writes a caption in it, and gives the room for a control at its right.
    pub fn row(&self, area: &mut Rect, label: &str, note: &str, control_width: f32) -> Rect {
        let mut row = area.cut_top(TARGET);
        let control = row.cut_right(control_width);
        self.caption(row, label, note);
        control
    }

    /// Turns the pages of a list, and gives the items on the current one. It is drawn only if there are several.
    pub fn pager<'a, T>(&self, rect: Rect, items: &'a [T], per_page: usize, page: &mut usize) -> &'a [T] {
        let pages = items.len().div_ceil(per_page).max(1);
        *page = (*page).min(pages - 1);
        if pages > 1 {
            let step = self.stepper(rect, "Page", &format!("{} of {pages}", *page + 1), [icons::LEFT, icons::RIGHT]);
            *page = cycled(*page, step, pages);
        }
        &items[*page * per_page..items.len().min((*page + 1) * per_page)]
    }

    /// A button for what cannot be undone: the first click asks, and a second within a few seconds confirms, if
    /// it is still about the same subject.
    pub fn confirmed(&self, rect: Rect, button: Button, question: &str, subject: impl Hash + Debug) -> bool {
        const ASKS_FOR_S: f64 = 4.0;
        let id = self.ui.id().with(("asked", button.name, subject));
        let asked =
            self.context().data(|data| data.get_temp::<f64>(id)).is_some_and(|at_s| self.time_s() < at_s + ASKS_FOR_S);
        let button = if asked { Button { label: question, icon: icons::NONE, ..button.solid() } } else { button };
        let clicked = button.show(self, rect);
        if clicked {
            let at_s = if asked { f64::NEG_INFINITY } else { self.time_s() };
            self.context().data_mut(|data| data.insert_temp(id, at_s));
        }
        clicked && asked
    }
}

/// An index after a [`Kit::stepper`]'s step, which goes round from one end to the other.
pub fn cycled(index: usize, step: i32, count: usize) -> usize {
    (index + count).saturating_add_signed(step as isize) % count
}
