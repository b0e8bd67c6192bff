//! What the pages are made of. They are laid out in points on a fixed sheet, which is scaled to a window or a panel.

mod controls;
// A table reads best with one icon to a line.
#[rustfmt::skip]
pub mod icons;
mod layout;
mod pen;
pub mod theme;

use std::cell::RefCell;
use std::collections::BTreeMap;

use egui::emath::TSTransform;
use egui::epaint::{Brush, RectShape};
use egui::text::{LayoutJob, TextWrapping};
use egui::{Align, Align2, Color32, FontId, Pos2, Rect, Sense, Shape, Stroke, TextureId, Ui, vec2};

pub use controls::{Button, cycled};
pub use layout::Cut;
pub use pen::{Pen, screen_from_sheet};
use theme::{CARD, LINE, LINE_HEIGHT, MUTED, NOTE, PADDING, RADIUS};

const NOWHERE: Pos2 = Pos2::new(-1000.0, -1000.0);

/// Ends a press whose pointer has gone: nothing is clicked, and what was being dragged stays where it is.
pub const LET_GO: egui::Event = egui::Event::PointerButton {
    pos: NOWHERE,
    button: egui::PointerButton::Primary,
    pressed: false,
    modifiers: egui::Modifiers::NONE,
};

/// Draws on the sheet and senses the pointer, for one frame.
pub struct Kit {
    ui: Ui,
    screen_from_sheet: TSTransform,
    /// Where on the screen each control is, by name.
    controls: RefCell<BTreeMap<String, Rect>>,
}

/// What the pointer is doing to a control.
#[derive(Clone, Copy, Default)]
pub struct Touch {
    pub clicked: bool,
    /// Eases from 0 to 1 as the pointer comes over it.
    pub hover: f32,
    /// Where the pointer is on the sheet, from pressing the control until letting go.
    pub held_at: Option<Pos2>,
    /// How far it has been dragged in this frame.
    pub dragged: egui::Vec2,
}

impl Kit {
    /// Fits a sheet of this size into the middle of `screen`.
    pub fn new(context: &egui::Context, size: egui::Vec2, screen: Rect) -> Kit {
        let id = egui::Id::new("menu");
        let builder = egui::UiBuilder::new().layer_id(egui::LayerId::new(egui::Order::Foreground, id));
        let mut ui = Ui::new(context.clone(), id, builder.max_rect(screen));
        ui.set_clip_rect(context.content_rect());
        Kit { ui, screen_from_sheet: screen_from_sheet(size, screen), controls: RefCell::default() }
    }

    pub fn into_controls(self) -> BTreeMap<String, Rect> {
        self.controls.into_inner()
    }

    pub fn context(&self) -> &egui::Context {
        self.ui.ctx()
    }

    pub fn time_s(&self) -> f64 {
        self.context().time()
    }

    /// Eases toward 1 while `on`, and toward 0 while not.
    pub fn ease(&self, key: impl std::hash::Hash + std::fmt::Debug, on: bool) -> f32 {
        self.context().animate_bool_with_time(self.ui.id().with(key), on, 0.12)
    }

    /// Makes a rectangle a control. `name` is unique on its page.
    pub fn touch(&self, rect: Rect, name: &str, sense: Sense) -> Touch {
        let on_screen = self.screen_from_sheet * rect;
        self.controls.borrow_mut().insert(name.to_owned(), on_screen);
        // Its place, not its name, tells one control from another: a name may change while it is held.
        let id = self.ui.id().with([rect.left(), rect.top(), rect.width()].map(f32::to_bits));
        let response = self.ui.interact(on_screen, id, sense);
        // This is what tells the front end of a click, for its sound and its pulse.
        response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, name));
        let is_meant = |&at: &Pos2| at != NOWHERE;
        Touch {
            clicked: response.clicked(),
            hover: self.ease(id, response.hovered() || response.dragged()),
            held_at: response.interact_pointer_pos().filter(is_meant).map(|at| self.screen_from_sheet.inverse() * at),
            dragged: response.drag_delta() / self.screen_from_sheet.scaling,
        }
    }

    /// One of the renderer's own textures, with rounded corners.
    pub fn picture(&self, rect: Rect, radius: f32, texture: u64) {
        self.image(rect, radius, TextureId::User(texture));
    }

    fn image(&self, rect: Rect, radius: f32, texture: TextureId) {
        let brush = Brush { fill_texture_id: texture, uv: Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0)) };
        self.add(RectShape { brush: Some(brush.into()), ..RectShape::filled(rect, radius, Color32::WHITE) });
    }

    /// Fills a rectangle with smooth colour, given for each point from 0 to 1 across and down. It is made once a name.
    pub fn wash(&self, rect: Rect, radius: f32, name: &str, color: fn(Pos2) -> Color32) {
        const SIDE: usize = 64;
        let (context, id) = (self.context(), egui::Id::new(("wash", name)));
        let texture: egui::TextureHandle = context.data(|data| data.get_temp(id)).unwrap_or_else(|| {
            let pixel = |index: usize| color(Pos2::new((index % SIDE) as f32, (index / SIDE) as f32) / SIDE as f32);
            let image = egui::ColorImage::new([SIDE; 2], (0..SIDE * SIDE).map(pixel).collect());
            let texture = context.load_texture(name, image, egui::TextureOptions::LINEAR);
            context.data_mut(|data| data.insert_temp(id, texture.clone()));
            texture
        });
        self.image(rect, radius, texture.id());
    }

    /// What a picture stands in front of: light enough behind the middle for a dark avatar to show.
    pub fn backdrop(&self, rect: Rect, radius: f32) {
        self.wash(rect, radius, "backdrop", |at| {
            let halo = (-((at - Pos2::new(0.5, 0.48)) * vec2(1.9, 2.5)).length_sq()).exp();
            theme::INK.lerp_to_gamma(theme::HALO, halo)
        });
    }

    fn write(&self, rect: Rect, align: Align2, text: &str, size: f32, color: Color32, max_rows: usize) -> Rect {
        // Laid out at its size on the screen, so that it is sharp at any scale.
        let (rect, size) = (self.screen_from_sheet * rect, size * self.screen_from_sheet.scaling);
        let mut job = LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(size), color);
        job.wrap =
            TextWrapping { max_width: rect.width(), max_rows, break_anywhere: max_rows == 1, ..Default::default() };
        (job.halign, job.break_on_newline) =
            (if align.x() == Align::Center { Align::Center } else { Align::Min }, max_rows > 1);
        let galley = self.ui.painter().layout_job(job);
        let placed = align.align_size_within_rect(galley.size(), rect);
        let at = placed.min - galley.rect.min.to_vec2();
        // The one typeface that egui brings is too thin for a headset, and twice over it is not.
        self.ui.painter().galley(at, galley.clone(), color);
        self.ui.painter().galley(at, galley, color);
        self.screen_from_sheet.inverse() * placed
    }

    /// Draws a card, with a heading unless that is empty, and gives the room inside it.
    pub fn card(&self, rect: Rect, heading: &str) -> Rect {
        self.fill(rect, RADIUS + 4.0, CARD);
        self.outline(rect, RADIUS + 4.0, 1.0, LINE);
        let mut inside = rect.shrink(PADDING);
        if !heading.is_empty() {
            self.text(inside.cut_top(NOTE), Align2::LEFT_CENTER, &heading.to_uppercase(), NOTE, MUTED);
        }
        inside
    }

    /// A turning arc, for work whose length is not known.
    pub fn spinner(&self, centre: Pos2, radius: f32, color: Color32) {
        let start = (self.time_s() * 4.0 % std::f64::consts::TAU) as f32;
        let angles = (0..20u8).map(|step| start + f32::from(step) * 0.22);
        self.line(angles.map(|angle| centre + vec2(angle.cos(), angle.sin()) * radius), 2.5, color);
    }
}

impl Pen for Kit {
    fn add(&self, shape: impl Into<Shape>) {
        let mut shape = shape.into();
        shape.transform(self.screen_from_sheet);
        self.ui.painter().add(shape);
    }

    fn line(&self, points: impl IntoIterator<Item = Pos2>, width: f32, color: Color32) {
        self.add(Shape::line(points.into_iter().collect(), Stroke::new(width, color)));
    }

    fn polygon(&self, points: impl IntoIterator<Item = Pos2>, color: Color32) {
        self.add(Shape::convex_polygon(points.into_iter().collect(), color, Stroke::NONE));
    }

    /// It is shortened to fit.
    fn text(&self, rect: Rect, align: Align2, text: &str, size: f32, color: Color32) -> Rect {
        self.write(rect, align, text, size, color, 1)
    }

    fn paragraph(&self, rect: Rect, align: Align2, text: &str, size: f32, color: Color32) -> Rect {
        self.write(rect, align, text, size, color, ((rect.height() / (size * LINE_HEIGHT)) as usize).max(1))
    }

    fn text_width(&self, text: &str, size: f32) -> f32 {
        let scaling = self.screen_from_sheet.scaling;
        self.ui.painter().layout_no_wrap(text.to_owned(), FontId::proportional(size * scaling), MUTED).size().x
            / scaling
    }
}
