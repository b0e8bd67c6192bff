//! A picture that is made again whenever its subject changes, and that turns when it is dragged.

use egui::{Rect, Sense};

use crate::menu::kit::Kit;
use crate::menu::kit::theme::{CYAN, RADIUS};
use crate::menu::worker::{Pending, Worker, finished};
use crate::scene::picture::{Orders, Picture, Print};

const PIXELS_PER_POINT: f32 = 1.25;
const SHORTEST_FRAME_S: f64 = 1.0 / 32.0;
const TURN_RAD_PER_POINT: f32 = 0.012;

pub struct Easel<Subject> {
    turn_rad: f32,
    /// What was last asked for, with its turn, and when.
    asked: Option<((Subject, f32), f64)>,
    framing: Option<Pending<Picture>>,
    print: Print,
}

impl<Subject> Default for Easel<Subject> {
    fn default() -> Self {
        Easel { turn_rad: 0.0, asked: None, framing: None, print: Print::default() }
    }
}

impl<Subject: Clone + PartialEq + Send + 'static> Easel<Subject> {
    /// `frame` runs on the worker. It is given the subject, a size in pixels and a turn about the vertical.
    pub fn show(
        &mut self,
        kit: &Kit,
        rect: Rect,
        (worker, orders): (&mut Worker, &mut Orders),
        subject: Subject,
        frame: impl FnOnce(Subject, [u32; 2], f32) -> Picture + Send + 'static,
    ) {
        self.turn_rad -= kit.touch(rect, "Picture", Sense::DRAG).dragged.x * TURN_RAD_PER_POINT;
        if let Some(picture) = finished(&mut self.framing) {
            orders.add(&self.print, picture);
        }
        let wanted = (subject, self.turn_rad);
        let is_due =
            self.asked.as_ref().is_none_or(|(last, at_s)| *last != wanted && kit.time_s() >= at_s + SHORTEST_FRAME_S);
        if is_due && self.framing.is_none() {
            self.asked = Some((wanted.clone(), kit.time_s()));
            let size_px = [rect.width(), rect.height()].map(|points| (points * PIXELS_PER_POINT) as u32);
            self.framing = Some(worker.run(move || frame(wanted.0, size_px, wanted.1)));
        }
        match self.print.texture() {
            Some(texture) => kit.picture(rect, RADIUS + 4.0, texture),
            None => kit.spinner(rect.center(), 18.0, CYAN),
        }
    }
}
