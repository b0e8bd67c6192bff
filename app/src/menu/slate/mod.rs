//! Draws what shows while the menu is closed. A pass of egui always allocates, so this uses only its tessellator and
//! its fonts, and keeps their buffers.

mod words;

use std::cell::RefCell;
use std::fmt::{Arguments, Write};

use arrayvec::{ArrayString, ArrayVec};
use echoform_render::{Renderer, Ui};
use egui::emath::TSTransform;
use egui::epaint::{PathShape, TessellationOptions, Tessellator, TextShape};
use egui::{Align2, Color32, Galley, Mesh, Pos2, Rect, Shape, Stroke, Vec2, vec2};
use words::{Words, pieces};

use super::kit::Pen;
use super::kit::theme::LINE_HEIGHT;
use super::paint;

/// egui counts its own textures up from zero and down from the top.
const ATLAS: u64 = 1 << 63;
const MOST_LINES: usize = 4;
/// Enough for the keys, every gauge and four long notices.
const VERTICES: usize = 1 << 15;

/// Formats a short line without allocating. What does not fit is left off.
pub(crate) fn label(text: Arguments) -> ArrayString<96> {
    let mut label = Clipped(ArrayString::new());
    let _ = label.write_fmt(text);
    label.0
}

/// An `ArrayString` by itself drops the whole of a piece that is too long.
struct Clipped(ArrayString<96>);

impl Write for Clipped {
    fn write_str(&mut self, piece: &str) -> std::fmt::Result {
        let (fitting, rest) = piece.split_at(piece.floor_char_boundary(self.0.remaining_capacity()));
        self.0.push_str(fitting);
        if rest.is_empty() { Ok(()) } else { Err(std::fmt::Error) }
    }
}

pub(crate) struct Slate {
    ink: RefCell<Ink>,
    size_points: Vec2,
    pixels_per_point: f32,
}

/// All in pixels, with texture coordinates in texels, because the atlas may grow in the middle of a frame.
struct Ink {
    words: Words,
    tessellator: Tessellator,
    path: PathShape,
    mesh: Mesh,
}

/// The slate, at some place and scale.
pub(crate) struct Sheet<'a> {
    ink: &'a RefCell<Ink>,
    pixels_from_sheet: TSTransform,
}

impl Slate {
    pub fn new() -> Slate {
        let mut ink = Ink {
            words: Words::new(),
            tessellator: Tessellator::new(1.0, TessellationOptions::default(), [1, 1], Vec::new()),
            path: PathShape::line(Vec::with_capacity(64), Stroke::NONE),
            mesh: Mesh::default(),
        };
        ink.mesh.reserve_vertices(VERTICES);
        ink.mesh.reserve_triangles(VERTICES);
        // The roundest shape there is, so that the tessellator's own buffers are grown once and for all.
        let huge = Rect::from_min_size(Pos2::ZERO, Vec2::splat(4096.0));
        ink.tessellator.tessellate_shape(Shape::rect_filled(huge, 200, Color32::WHITE), &mut ink.mesh);
        ink.tessellator.tessellate_shape(Shape::circle_filled(huge.center(), 2048.0, Color32::WHITE), &mut ink.mesh);
        Slate { ink: ink.into(), size_points: Vec2::ZERO, pixels_per_point: 1.0 }
    }

    /// Wipes it for a frame on a screen of this size.
    pub fn begin(&mut self, size_points: Vec2, pixels_per_point: f32) {
        (self.size_points, self.pixels_per_point) = (size_points, pixels_per_point);
        let ink = self.ink.get_mut();
        ink.words.make_room();
        ink.mesh.vertices.clear();
        ink.mesh.indices.clear();
    }

    pub fn screen(&self) -> Rect {
        Rect::from_min_size(Pos2::ZERO, self.size_points)
    }

    pub fn sheet(&self, screen_from_sheet: TSTransform) -> Sheet<'_> {
        Sheet {
            ink: &self.ink,
            pixels_from_sheet: TSTransform::from_scaling(self.pixels_per_point) * screen_from_sheet,
        }
    }

    /// Replaces `ui` with what has been drawn.
    pub fn paint(&mut self, renderer: &mut Renderer, ui: &mut Ui) -> echoform_render::Result<()> {
        let Ink { words, mesh, .. } = self.ink.get_mut();
        if let Some(change) = words.take_atlas_change() {
            paint::update_texture(renderer, ATLAS, &change)?;
        }
        let [width, height] = words.atlas_size().map(|texels| texels as f32);
        for vertex in &mut mesh.vertices {
            vertex.pos = vertex.pos / self.pixels_per_point;
            vertex.uv = Pos2::new(vertex.uv.x / width, vertex.uv.y / height);
        }
        paint::restart(ui, self.size_points);
        if !mesh.is_empty() {
            paint::add_mesh(ui, ATLAS, Rect::from_min_size(Pos2::ZERO, self.size_points), mesh);
        }
        Ok(())
    }
}

impl Sheet<'_> {
    fn path(&self, points: impl IntoIterator<Item = Pos2>, fill: Option<Color32>, stroke: Stroke) {
        let Ink { tessellator, path, mesh, .. } = &mut *self.ink.borrow_mut();
        path.points.clear();
        path.points.extend(points.into_iter().map(|point| self.pixels_from_sheet * point));
        (path.closed, path.fill, path.stroke) = (fill.is_some(), fill.unwrap_or(Color32::TRANSPARENT), stroke.into());
        tessellator.tessellate_path(path, mesh);
    }

    /// Half pixels are fine enough, and keep a window that is being resized from filling the atlas.
    fn size_px(&self, size: f32) -> f32 {
        (2.0 * size * self.pixels_from_sheet.scaling).round().max(1.0) / 2.0
    }

    fn line_height(&self, size: f32) -> f32 {
        self.ink.borrow_mut().words.galley(" ", self.size_px(size)).size().y / self.pixels_from_sheet.scaling
    }

    /// As much as fits a line, and the rest. A word is broken only if it is a line by itself.
    fn break_line<'a>(&self, text: &'a str, size: f32, width: f32) -> (&'a str, &'a str) {
        let fitting = |ends_piece: fn(char) -> bool| {
            let mut room = width;
            let fits = |piece: &&str| {
                let fits = self.text_width(piece.trim_end(), size) <= room;
                room -= self.text_width(piece, size);
                fits
            };
            text.split_inclusive(ends_piece).take_while(fits).map(str::len).sum()
        };
        text.split_at(match fitting(|letter| matches!(letter, ' ' | '/' | '\\')) {
            0 => fitting(|_| true).max(text.ceil_char_boundary(1)),
            words => words,
        })
    }
}

impl Pen for Sheet<'_> {
    fn add(&self, shape: impl Into<Shape>) {
        let mut shape = shape.into();
        shape.transform(self.pixels_from_sheet);
        let Ink { tessellator, mesh, .. } = &mut *self.ink.borrow_mut();
        tessellator.tessellate_shape(shape, mesh);
    }

    fn line(&self, points: impl IntoIterator<Item = Pos2>, width: f32, color: Color32) {
        self.path(points, None, Stroke::new(width * self.pixels_from_sheet.scaling, color));
    }

    fn polygon(&self, points: impl IntoIterator<Item = Pos2>, color: Color32) {
        self.path(points, Some(color), Stroke::NONE);
    }

    fn text(&self, rect: Rect, align: Align2, text: &str, size: f32, color: Color32) -> Rect {
        let placed = align.align_size_within_rect(vec2(self.text_width(text, size), self.line_height(size)), rect);
        let Ink { words, tessellator, mesh, .. } = &mut *self.ink.borrow_mut();
        let mut at_px = self.pixels_from_sheet * placed.min;
        for piece in pieces(text) {
            let shape = TextShape::new(at_px, words.galley(piece, self.size_px(size)), color);
            // Twice over, as in the menu.
            tessellator.tessellate_text(&shape, mesh);
            tessellator.tessellate_text(&shape, mesh);
            at_px.x += advance_px(piece, &shape.galley);
        }
        placed
    }

    fn paragraph(&self, rect: Rect, align: Align2, text: &str, size: f32, color: Color32) -> Rect {
        let (mut lines, mut rest) = (ArrayVec::<&str, MOST_LINES>::new(), text);
        let most_lines = ((rect.height() / (size * LINE_HEIGHT)) as usize).clamp(1, MOST_LINES);
        while !rest.is_empty() && lines.len() < most_lines {
            let line;
            (line, rest) = self.break_line(rest, size, rect.width());
            lines.push(line);
        }
        let height = self.line_height(size);
        let placed = align.align_size_within_rect(vec2(rect.width(), height * lines.len() as f32), rect);
        for (row, line) in lines.into_iter().enumerate() {
            let room = Rect::from_min_size(placed.min + vec2(0.0, height * row as f32), vec2(rect.width(), height));
            let written = self.text(room, align, line, size, color);
            if row + 1 == most_lines && !rest.is_empty() {
                self.text(room.with_min_x(written.right()), align, "…", size, color);
            }
        }
        placed
    }

    fn text_width(&self, text: &str, size: f32) -> f32 {
        let words = &mut self.ink.borrow_mut().words;
        let width_px: f32 = pieces(text).map(|piece| advance_px(piece, &words.galley(piece, self.size_px(size)))).sum();
        width_px / self.pixels_from_sheet.scaling
    }
}

/// Each piece starts on a whole pixel, which must not close a small space up.
fn advance_px(piece: &str, galley: &Galley) -> f32 {
    (galley.size().x + if piece == " " { 0.9 } else { 0.0 }).round()
}

#[test]
fn lines_break_between_words_and_only_a_word_that_is_too_long_is_split() {
    let slate = Slate::new();
    let sheet = slate.sheet(TSTransform::IDENTITY);
    let width = sheet.text_width("mmmmmm", 20.0) + 3.0;
    assert_eq!(sheet.break_line("mm m/mmmmm", 20.0, width), ("mm m/", "mmmmm"));
    assert_eq!(sheet.break_line("mmmmmmmm", 20.0, width), ("mmmmmm", "mm"));
    assert_eq!(sheet.break_line("éé", 20.0, 0.0), ("é", "é"));
}
