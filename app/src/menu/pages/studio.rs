//! What a performer sets up before a take or a stream: the room, the face and the audience's camera.

use egui::Rect;

use crate::menu::desk::Desk;
use crate::menu::kit::{Cut, Kit};

const ROW: f32 = 64.0;

pub fn show(kit: &Kit, body: Rect, desk: &mut Desk) {
    let ([mut left, _], settings) = (body.columns(), &mut desk.settings);
    let mut rows = kit.card(left.cut_top(284.0), "Stage");
    kit.switch(rows.cut_top(ROW), "Empty hands", "No axe and no enemies, for capture", &mut settings.studio);
    kit.switch(rows.cut_top(ROW), "Show my room", "Passthrough, where the headset has it", &mut settings.passthrough);

    let mut rows = kit.card(left, "Your face, where the headset can track it");
    kit.switch(rows.cut_top(ROW), "Face by camera", "Asks for permission first", &mut settings.face_camera);
    kit.switch(rows.cut_top(ROW), "Face by microphone", "Your lips follow your voice", &mut settings.face_microphone);
    kit.switch(rows.cut_top(ROW), "Eye gaze", "Your avatar looks where you do", &mut settings.eye_tracking);
}
