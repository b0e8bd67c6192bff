//! A file as a card with a picture, and a shelf with none.

use echoform_assets::Result;
use egui::{Align2, Rect, Sense, vec2};

use crate::menu::kit::icons::{self, Icon};
use crate::menu::kit::theme::{AMBER, CORAL, CYAN, INK, LABEL, MUTED, NOTE, RADIUS, TEXT};
use crate::menu::kit::{Cut, Kit, Pen};
use crate::menu::library::Cover;

const CAPTION_HEIGHT: f32 = 58.0;
const INSET: f32 = 6.0;

fn picture_rect(card: Rect) -> Rect {
    card.shrink(INSET).with_max_y(card.bottom() - CAPTION_HEIGHT)
}

/// The pixels for the picture on a card of this size.
pub fn picture_size(card: Rect) -> [u32; 2] {
    let size = picture_rect(card).size() * 1.5;
    [size.x as u32, size.y as u32]
}

/// Says whether it was clicked. `cover` is none while it is being made.
pub fn card(kit: &Kit, rect: Rect, name: &str, age: &str, cover: Option<&Result<Cover>>, is_chosen: bool) -> bool {
    let touch = kit.touch(rect, &format!("File: {name}"), Sense::CLICK);
    kit.surface(rect, touch, CYAN, is_chosen);
    let picture = picture_rect(rect);
    kit.backdrop(picture, RADIUS - 4.0);
    let (note, color) = match cover {
        Some(Ok(cover)) => {
            match cover.print.texture() {
                Some(texture) => kit.picture(picture, RADIUS - 4.0, texture),
                None => kit.spinner(picture.center(), 14.0, MUTED),
            }
            let note = if age.is_empty() { cover.note.clone() } else { format!("{}  ·  {age}", cover.note) };
            cover.warning.clone().map_or((note, MUTED), |warning| (warning, AMBER))
        }
        Some(Err(_)) => {
            kit.icon(icons::WARNING, picture.center(), 44.0, CORAL);
            ("Click to see why".to_owned(), CORAL)
        }
        None => {
            kit.spinner(picture.center(), 14.0, MUTED);
            (age.to_owned(), MUTED)
        }
    };
    if is_chosen {
        let badge = picture.right_top() + vec2(-20.0, 20.0);
        kit.dot(badge, 13.0, CYAN);
        kit.icon(icons::CHECK, badge, 17.0, INK);
    }
    let caption = rect.with_min_y(picture.bottom()).shrink2(vec2(14.0, 0.0));
    kit.text(caption.translate(vec2(0.0, -11.0)), Align2::LEFT_CENTER, name, LABEL, TEXT);
    kit.text(caption.translate(vec2(0.0, 12.0)), Align2::LEFT_CENTER, &note, NOTE, color);
    touch.clicked
}

/// Says what would be here, and how to get some.
pub fn empty(kit: &Kit, rect: Rect, icon: Icon, heading: &str, advice: &str) {
    let inside = kit.card(rect, "");
    let mut middle = Rect::from_center_size(inside.center(), vec2(inside.width().min(520.0), 210.0));
    kit.icon(icon, middle.cut_top(64.0).center(), 56.0, CYAN.gamma_multiply(0.7));
    kit.text(middle.cut_top(26.0), Align2::CENTER_CENTER, heading, LABEL + 3.0, TEXT);
    kit.paragraph(middle, Align2::CENTER_TOP, advice, NOTE + 1.0, MUTED);
}
