//! Lays a page out by cutting pieces off a rectangle. Nothing scrolls or reflows, so a control stays where it was.

use egui::{Rect, pos2};

use super::theme::GAP;

/// Each cut takes a piece, and leaves the rest less a gap.
pub trait Cut {
    fn cut_top(&mut self, height: f32) -> Rect;
    fn cut_bottom(&mut self, height: f32) -> Rect;
    fn cut_left(&mut self, width: f32) -> Rect;
    fn cut_right(&mut self, width: f32) -> Rect;
    /// Equal cells in reading order, with gaps between.
    fn grid(self, columns: usize, rows: usize) -> impl Iterator<Item = Rect>;
    fn columns<const N: usize>(self) -> [Rect; N];
}

impl Cut for Rect {
    fn cut_top(&mut self, height: f32) -> Rect {
        let piece = self.with_max_y(self.top() + height);
        self.min.y += height + GAP;
        piece
    }

    fn cut_bottom(&mut self, height: f32) -> Rect {
        let piece = self.with_min_y(self.bottom() - height);
        self.max.y -= height + GAP;
        piece
    }

    fn cut_left(&mut self, width: f32) -> Rect {
        let piece = self.with_max_x(self.left() + width);
        self.min.x += width + GAP;
        piece
    }

    fn cut_right(&mut self, width: f32) -> Rect {
        let piece = self.with_min_x(self.right() - width);
        self.max.x -= width + GAP;
        piece
    }

    fn grid(self, columns: usize, rows: usize) -> impl Iterator<Item = Rect> {
        let pitch = (self.size() + egui::Vec2::splat(GAP)) / egui::vec2(columns as f32, rows as f32);
        (0..columns * rows).map(move |cell| {
            let (x, y) = ((cell % columns) as f32 * pitch.x, (cell / columns) as f32 * pitch.y);
            Rect::from_min_size(pos2(self.left() + x, self.top() + y), pitch - egui::Vec2::splat(GAP))
        })
    }

    fn columns<const N: usize>(self) -> [Rect; N] {
        let mut cells = self.grid(N, 1);
        std::array::from_fn(|_| cells.next().unwrap_or(Rect::NOTHING))
    }
}
