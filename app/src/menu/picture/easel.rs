//! A picture that is repainted on a worker whenever its subject changes, and that turns when it is dragged.

use egui::{Color32, ColorImage, Rect, Sense, TextureHandle, TextureOptions};

use crate::menu::kit::Kit;
use crate::menu::kit::theme::{CYAN, RADIUS};
use crate::menu::worker::{Pending, Worker, finished};

const PIXELS_PER_POINT: f32 = 1.25;
const SHORTEST_FRAME_S: f64 = 1.0 / 32.0;
const TURN_RAD_PER_POINT: f32 = 0.012;

/// `Notes` is whatever the painter has to say about a picture.
pub struct Easel<Subject, Notes> {
    turn_rad: f32,
    /// What was last asked for, with its turn, and when.
    asked: Option<((Subject, f32), f64)>,
    painting: Option<Pending<(ColorImage, Notes)>>,
    shown: Option<(TextureHandle, Notes)>,
}

impl<Subject, Notes> Default for Easel<Subject, Notes> {
    fn default() -> Self {
        Easel { turn_rad: 0.0, asked: None, painting: None, shown: None }
    }
}

impl<Subject: Clone + PartialEq + Send + 'static, Notes: Send + 'static> Easel<Subject, Notes> {
    /// `paint` is given the subject, a size in pixels and a turn about the vertical.
    pub fn show(
        &mut self,
        kit: &Kit,
        rect: Rect,
        painter: &mut Worker,
        subject: Subject,
        paint: impl FnOnce(Subject, [usize; 2], f32) -> (ColorImage, Notes) + Send + 'static,
    ) {
        self.turn_rad -= kit.touch(rect, "Picture", Sense::DRAG).dragged.x * TURN_RAD_PER_POINT;
        if let Some((image, notes)) = finished(&mut self.painting) {
            let texture = match self.shown.take() {
                Some((mut texture, _)) => {
                    texture.set(image, TextureOptions::LINEAR);
                    texture
                }
                None => kit.context().load_texture("easel", image, TextureOptions::LINEAR),
            };
            self.shown = Some((texture, notes));
        }
        let wanted = (subject, self.turn_rad);
        let is_due =
            self.asked.as_ref().is_none_or(|(last, at_s)| *last != wanted && kit.time_s() >= at_s + SHORTEST_FRAME_S);
        if is_due && self.painting.is_none() {
            self.asked = Some((wanted.clone(), kit.time_s()));
            let size = [rect.width(), rect.height()].map(|points| (points * PIXELS_PER_POINT) as usize);
            self.painting = Some(painter.run(move || paint(wanted.0, size, wanted.1)));
        }
        match &self.shown {
            Some((texture, _)) => kit.image(rect, RADIUS + 4.0, texture.id(), Color32::WHITE),
            None => kit.spinner(rect.center(), 18.0, CYAN),
        }
    }

    /// Those of the picture that is shown.
    pub fn notes(&self) -> Option<&Notes> {
        self.shown.as_ref().map(|(_, notes)| notes)
    }
}
