//! What every page has round it: the dusk behind, the rail of pages and the line of news.

use echoform_sim::{Playback, Recording};
use egui::{Align2, Color32, Pos2, Rect, Sense, pos2, vec2};

use super::kit::theme::{
    AMBER, CORAL, CYAN, LABEL, LINE, MUTED, NOTE, RADIUS, SKY_HORIZON, SKY_MIDDLE, SKY_TOP, TARGET, TEXT, TITLE,
};
use super::kit::{Button, Cut, Kit, Pen, icons};
use super::pages::Tab;
use super::pages::game::GamePage;
use super::{SIZE, Surface, hud};
use crate::menu::desk::Desk;
use crate::session::Request;

const RAIL_WIDTH: f32 = 200.0;
const MARGIN: f32 = 24.0;
const CORNER: f32 = 26.0;
const FOOTER: Rect = Rect::from_min_max(pos2(RAIL_WIDTH + MARGIN, 666.0), pos2(SIZE.x - MARGIN, 694.0));

/// Where a page goes.
pub struct Rooms {
    pub header: Rect,
    pub body: Rect,
    /// Whether the close button was clicked.
    pub closes: bool,
}

pub fn show(kit: &Kit, surface: Surface, current: &mut Tab, games: &[GamePage]) -> Rooms {
    let sheet = Rect::from_min_size(pos2(0.0, 0.0), SIZE);
    if surface == Surface::Window {
        kit.fill(sheet.expand(4000.0), 0.0, Color32::from_black_alpha(90));
        kit.glow(sheet, CORNER, 70, Color32::from_black_alpha(140));
    }
    kit.wash(sheet, CORNER, "sky", sky);
    kit.outline(sheet, CORNER, 1.5, CYAN.gamma_multiply(0.25));
    kit.line([pos2(RAIL_WIDTH, MARGIN), pos2(RAIL_WIDTH, SIZE.y - MARGIN)], 1.0, LINE);

    let mut rail = Rect::from_min_max(pos2(14.0, 18.0), pos2(RAIL_WIDTH - 14.0, FOOTER.top() - 4.0));
    let brand = rail.cut_top(TARGET);
    kit.icon(icons::LOGO, brand.left_center() + vec2(28.0, 0.0), 32.0, AMBER);
    kit.text(brand.with_min_x(brand.left() + 54.0), Align2::LEFT_CENTER, "Echoform", LABEL + 5.0, TEXT);
    let closes = Button::new("Close", icons::CLOSE).accent(MUTED).show(kit, rail.cut_bottom(TARGET));
    let tabs = Tab::all(games);
    for (&each, cell) in tabs.iter().zip(rail.grid(2, tabs.len().div_ceil(2).max(6))) {
        let (name, icon, _) = each.describe(games);
        if tab(kit, cell.expand(4.0), name, icon, each == *current) {
            *current = each;
        }
    }
    let mut body = Rect::from_min_max(pos2(FOOTER.left(), 18.0), pos2(FOOTER.right(), FOOTER.top() - 4.0));
    Rooms { header: body.cut_top(TARGET), body, closes }
}

fn tab(kit: &Kit, rect: Rect, name: &str, icon: icons::Icon, is_current: bool) -> bool {
    let touch = kit.touch(rect, name, Sense::CLICK);
    let lit = kit.ease(name, is_current);
    kit.fill(rect, RADIUS, CYAN.gamma_multiply(0.12 * lit + 0.06 * touch.hover));
    let lamp = Rect::from_center_size(rect.center_bottom() - vec2(0.0, 2.0), vec2(34.0 * lit, 3.0));
    kit.glow(lamp, 2.0, 16, CYAN.gamma_multiply(0.8 * lit));
    kit.fill(lamp, 2.0, CYAN.gamma_multiply(lit));
    let (emblem, tint) = (rect.translate(vec2(0.0, -13.0)), MUTED.lerp_to_gamma(CYAN, lit));
    if icon.is_empty() {
        let initial: String = name.chars().take(1).flat_map(char::to_uppercase).collect();
        kit.text(emblem, Align2::CENTER_CENTER, &initial, TITLE, tint);
    } else {
        kit.icon(icon, emblem.center(), 27.0, tint);
    }
    let color = MUTED.lerp_to_gamma(TEXT, lit.max(touch.hover));
    kit.text(rect.translate(vec2(0.0, 18.0)), Align2::CENTER_CENTER, name, NOTE + 1.0, color);
    touch.clicked
}

fn sky(at: Pos2) -> Color32 {
    let sunset = (1.0 - ((at - pos2(0.85, 1.1)) * vec2(0.9, 1.5)).length()).max(0.0);
    SKY_TOP
        .lerp_to_gamma(SKY_MIDDLE, at.y)
        .lerp_to_gamma(SKY_HORIZON, sunset)
        .lerp_to_gamma(AMBER, 0.16 * sunset.powi(4))
}

/// The newest notice, and whether time is stopped or being recorded.
pub fn footer(kit: &Kit, desk: &mut Desk) {
    let mut room = FOOTER;
    let states = [
        (desk.view.game.recording() != Recording::Off).then_some(("Recording", icons::RECORD, CORAL)),
        (desk.view.game.playback() != Playback::Playing).then_some(("Paused", icons::PAUSE, AMBER)),
    ];
    for (label, icon, color) in states.into_iter().flatten() {
        let written = kit.text(room.cut_right(104.0), Align2::RIGHT_CENTER, label, NOTE, color);
        kit.icon(icon, written.left_center() - vec2(14.0, 0.0), 18.0, color);
    }
    match desk.view.notices.shown().last() {
        // A problem names its file and its cause, which may take more than a line.
        Some(notice) if notice.is_problem => {
            let rect = hud::notice(kit, FOOTER.center_bottom(), notice);
            kit.icon(icons::CLOSE, rect.right_center() - vec2(16.0, 0.0), 16.0, MUTED);
            // It covers some controls, so a click on it must not reach them.
            if kit.touch(rect, "Dismiss", Sense::CLICK | Sense::DRAG).clicked {
                desk.ask(Request::DismissNotice);
            }
        }
        Some(notice) => {
            kit.icon(icons::CHECK, room.cut_left(18.0).center(), 18.0, CYAN);
            kit.text(room, Align2::LEFT_CENTER, &notice.text, NOTE, TEXT);
        }
        None if desk.view.is_busy => kit.spinner(room.cut_left(18.0).center(), 8.0, MUTED),
        None => {}
    }
}
