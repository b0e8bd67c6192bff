//! The menu's colours and sizes: a dusk sky, with light coming from whatever is switched on.

use egui::Color32;

pub const SKY_TOP: Color32 = Color32::from_rgb(17, 16, 38);
pub const SKY_MIDDLE: Color32 = Color32::from_rgb(30, 23, 56);
pub const SKY_HORIZON: Color32 = Color32::from_rgb(66, 35, 68);
pub const HALO: Color32 = Color32::from_rgb(92, 66, 122);

/// These lie over the sky, and let it through.
pub const CARD: Color32 = Color32::from_rgba_premultiplied(12, 11, 19, 22);
pub const CONTROL: Color32 = Color32::from_rgba_premultiplied(26, 25, 40, 46);
pub const WELL: Color32 = Color32::from_rgba_premultiplied(4, 4, 12, 150);
pub const LINE: Color32 = Color32::from_rgba_premultiplied(30, 29, 42, 44);

pub const TEXT: Color32 = Color32::from_rgb(244, 240, 255);
pub const MUTED: Color32 = Color32::from_rgb(182, 174, 212);
/// Text on an accent.
pub const INK: Color32 = Color32::from_rgb(14, 14, 32);

/// You, and whatever is on.
pub const CYAN: Color32 = Color32::from_rgb(92, 232, 228);
/// Time and keeping things.
pub const AMBER: Color32 = Color32::from_rgb(255, 184, 102);
/// Recording, hits and loss.
pub const CORAL: Color32 = Color32::from_rgb(255, 104, 124);
/// Echoes.
pub const VIOLET: Color32 = Color32::from_rgb(196, 148, 255);

pub const TITLE: f32 = 32.0;
pub const LABEL: f32 = 20.0;
/// The smallest text, which is about 0.8 degrees tall on the panel in VR.
pub const NOTE: f32 = 16.0;
/// The height of a line of text over its size.
pub const LINE_HEIGHT: f32 = 1.15;

/// The height of a control: over two degrees on the panel, so that an unsteady ray or pinch still hits it.
pub const TARGET: f32 = 52.0;
pub const GAP: f32 = 12.0;
pub const PADDING: f32 = 16.0;
pub const RADIUS: f32 = 12.0;
