//! Drawing on a sheet, whether egui is behind it or not.

use egui::epaint::{RectShape, Shadow};
use egui::{Align2, Color32, Pos2, Rect, Shape, Stroke, StrokeKind, vec2};

use super::icons::{Icon, Mark};

/// Draws in a sheet's points.
pub trait Pen: Sized {
    fn add(&self, shape: impl Into<Shape>);

    fn line(&self, points: impl IntoIterator<Item = Pos2>, width: f32, color: Color32);

    /// It must be convex, and clockwise.
    fn polygon(&self, points: impl IntoIterator<Item = Pos2>, color: Color32);

    /// One line. Gives the rectangle that it fills.
    fn text(&self, rect: Rect, align: Align2, text: &str, size: f32, color: Color32) -> Rect;

    /// As many lines as fit.
    fn paragraph(&self, rect: Rect, align: Align2, text: &str, size: f32, color: Color32) -> Rect;

    fn text_width(&self, text: &str, size: f32) -> f32;

    fn fill(&self, rect: Rect, radius: f32, color: Color32) {
        self.add(RectShape::filled(rect, radius, color));
    }

    fn outline(&self, rect: Rect, radius: f32, width: f32, color: Color32) {
        self.add(RectShape::stroke(rect, radius, Stroke::new(width, color), StrokeKind::Inside));
    }

    /// Light that spills round a rectangle. Draw it first.
    fn glow(&self, rect: Rect, radius: f32, reach: u8, color: Color32) {
        self.add(Shadow { offset: [0, 0], blur: reach, spread: 0, color }.as_shape(rect, radius));
    }

    fn dot(&self, centre: Pos2, radius: f32, color: Color32) {
        self.add(Shape::circle_filled(centre, radius, color));
    }

    fn icon(&self, icon: Icon, centre: Pos2, size: f32, color: Color32) {
        let unit = size / 24.0;
        let place = |x: f32, y: f32| centre + vec2(x - 12.0, y - 12.0) * unit;
        let points = |xy: &'static [f32]| xy.as_chunks().0.iter().map(move |&[x, y]| place(x, y));
        let width = 1.9 * unit.powf(0.7);
        for mark in icon {
            match *mark {
                Mark::Line(xy) => self.line(points(xy), width, color),
                Mark::Solid(xy) => self.polygon(points(xy), color),
                Mark::Arc([x, y, radius, from, to]) => {
                    let angles = (0..=32u8).map(|step| egui::lerp(from..=to, f32::from(step) / 32.0).to_radians());
                    self.line(
                        angles.map(|angle| place(x + radius * angle.cos(), y + radius * angle.sin())),
                        width,
                        color,
                    );
                }
                Mark::Dot([x, y, radius]) => self.dot(place(x, y), radius * unit, color),
            }
        }
    }
}

/// Fits a sheet of this size into the middle of `screen`.
pub fn screen_from_sheet(size: egui::Vec2, screen: Rect) -> egui::emath::TSTransform {
    let scaling = (screen.size() / size).min_elem().max(0.05);
    egui::emath::TSTransform::new((screen.center() - size * scaling / 2.0).round().to_vec2(), scaling)
}
