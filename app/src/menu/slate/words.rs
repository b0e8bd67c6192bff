//! Text that is laid out once a word, and once a digit, so that a line whose numbers change needs no new layout.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use egui::epaint::text::{Fonts, TextOptions};
use egui::epaint::{FontColorTransferFunction, ImageDelta};
use egui::{Color32, FontDefinitions, FontId, Galley};

/// Each of these is a piece of its own.
const FIGURES: &str = "0123456789.:% ";
/// Past this many pieces, most are from notices that have long gone.
const MOST_PIECES: usize = 2000;

pub(super) struct Words {
    fonts: Fonts,
    /// By a hash of the text and its size, which can be looked up without making a `String`.
    laid_out: HashMap<u64, Arc<Galley>>,
}

impl Words {
    pub fn new() -> Words {
        let color_transfer_function = FontColorTransferFunction::DARK_MODE_DEFAULT;
        let options = TextOptions { color_transfer_function, ..TextOptions::default() };
        Words { fonts: Fonts::new(options, FontDefinitions::default()), laid_out: HashMap::with_capacity(MOST_PIECES) }
    }

    /// Starts afresh if it has filled up. Call it between frames, since it moves every glyph.
    pub fn make_room(&mut self) {
        if self.laid_out.len() > MOST_PIECES || self.fonts.font_atlas_fill_ratio() > 0.8 {
            *self = Words::new();
        }
    }

    /// It allocates only for a piece that it has not seen at this size.
    pub fn galley(&mut self, piece: &str, size_px: f32) -> Arc<Galley> {
        if let Some(galley) = self.laid_out.get(&self.key(piece, size_px)) {
            return galley.clone();
        }
        for figure in pieces(FIGURES) {
            self.lay_out(figure, size_px);
        }
        self.lay_out(piece, size_px)
    }

    fn key(&self, piece: &str, size_px: f32) -> u64 {
        self.laid_out.hasher().hash_one((piece, size_px.to_bits()))
    }

    fn lay_out(&mut self, piece: &str, size_px: f32) -> Arc<Galley> {
        let entry = self.laid_out.entry(self.key(piece, size_px));
        let (mut fonts, font) = (self.fonts.with_pixels_per_point(1.0), FontId::proportional(size_px));
        entry.or_insert_with(|| fonts.layout_no_wrap(piece.replace('\n', " "), font, Color32::PLACEHOLDER)).clone()
    }

    pub fn atlas_size(&self) -> [usize; 2] {
        self.fonts.font_image_size()
    }

    /// What has been added to the atlas since the last call.
    pub fn take_atlas_change(&mut self) -> Option<ImageDelta> {
        self.fonts.font_image_delta()
    }
}

/// Splits text into figures and the runs between them. A path's folders are pieces too, so that a line can break there.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split_inclusive(|letter| FIGURES.contains(letter) || matches!(letter, '/' | '\\'));
    let split = runs.map(|run| run.split_at(run.trim_end_matches(|letter| FIGURES.contains(letter)).len()));
    split.flat_map(<[&str; 2]>::from).filter(|piece| !piece.is_empty())
}

#[test]
fn numbers_are_split_from_words_and_nothing_is_lost() {
    let split: Vec<_> = pieces("Kept 3.5 s as é/take-01").collect();
    assert_eq!(split, ["Kept", " ", "3", ".", "5", " ", "s", " ", "as", " ", "é/", "take-", "0", "1"]);
}
