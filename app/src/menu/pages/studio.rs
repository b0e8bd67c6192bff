//! What a performer sets up before a take or a stream: the room, the face and the audience's camera.

use egui::{Align2, Rect};

use super::BY_FLAG;
use crate::files::settings::{Background, Vantage};
use crate::menu::desk::Desk;
use crate::menu::kit::theme::{MUTED, NOTE, TARGET};
use crate::menu::kit::{Cut, Kit, Pen};

const ROW: f32 = 64.0;

pub fn show(kit: &Kit, body: Rect, desk: &mut Desk) {
    let overrides = desk.view.overrides;
    let ([mut left, mut right], settings) = (body.columns(), &mut desk.settings);
    let mut rows = kit.card(left.cut_top(284.0), "Stage");
    match overrides.studio {
        true => kit.caption(rows.cut_top(ROW), "Empty hands", BY_FLAG),
        false => {
            _ = kit.switch(rows.cut_top(ROW), "Empty hands", "No axe and no enemies, for capture", &mut settings.studio)
        }
    }
    kit.switch(rows.cut_top(ROW), "Show my room", "Passthrough, where the headset has it", &mut settings.passthrough);

    let mut rows = kit.card(left, "Your face, where the headset can track it");
    kit.switch(rows.cut_top(ROW), "Face by camera", "Asks for permission first", &mut settings.face_camera);
    kit.switch(rows.cut_top(ROW), "Face by microphone", "Your lips follow your voice", &mut settings.face_microphone);
    kit.switch(rows.cut_top(ROW), "Eye gaze", "Your avatar looks where you do", &mut settings.eye_tracking);

    let mut rows = kit.card(right.cut_top(284.0), "The audience's camera");
    let vantages = [
        (Vantage::Player, "My view"),
        (Vantage::Behind, "Behind"),
        (Vantage::Front, "Front"),
        (Vantage::Fixed, "Fixed"),
    ];
    match overrides.vantage {
        Some(_) => kit.caption(rows.cut_top(TARGET), "Camera", BY_FLAG),
        None => _ = kit.choice(rows.cut_top(TARGET), "Camera", &vantages, &mut settings.audience),
    }
    let purpose = "The window, or a PC's mirror of the headset, shows a steady picture of you with no HUD. \
        Fixed stays where Front first stood.";
    kit.paragraph(rows, Align2::LEFT_TOP, purpose, NOTE + 1.0, MUTED);

    let mut rows = kit.card(right, "The audience's background");
    let backgrounds = [
        (Background::World, "World"),
        (Background::Green, "Green"),
        (Background::Blue, "Blue"),
        (Background::Magenta, "Magenta"),
    ];
    match overrides.background {
        Some(_) => kit.caption(rows.cut_top(TARGET), "Background", BY_FLAG),
        None => _ = kit.choice(rows.cut_top(TARGET), "Background", &backgrounds, &mut settings.background),
    }
    let purpose = "A flat colour in place of the sky and the level, for a chroma key in OBS. \
        Choose one that your avatar does not wear.";
    kit.paragraph(rows, Align2::LEFT_TOP, purpose, NOTE + 1.0, MUTED);
}
