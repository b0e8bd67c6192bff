//! What drives the body and why, which joints are really seen, and calibration.

use echoform_assets::{Bone, Rigid};
use egui::{Align2, Rect, pos2, vec2};
use glam::{Quat, Vec3};

use super::{label, streaming};
use crate::menu::desk::Desk;
use crate::menu::kit::theme::{AMBER, CYAN, LABEL, LINE, MUTED, NOTE, PADDING, RADIUS, TARGET, TEXT, TITLE, WELL};
use crate::menu::kit::{Button, Cut, Kit, Pen, icons};
use crate::menu::picture::heading_rad;
use crate::session::{Request, View};

/// Time to get from pressing the button into a T-pose.
const CALIBRATION_WAIT_S: f64 = 3.0;

#[derive(Default)]
pub struct Tracking {
    calibrate_at_s: Option<f64>,
}

impl Tracking {
    pub fn show(&mut self, kit: &Kit, mut body: Rect, desk: &mut Desk) {
        skeleton(kit, body.cut_left(400.0), desk.view);
        let status = match desk.view.tracking_status {
            _ if desk.view.plays_motion => "a motion file",
            _ if desk.view.streaming.is_the_body() => "another program",
            status => status,
        };
        let (source, details) = status.split_at(status.find(" (").or(status.find(", because")).unwrap_or(status.len()));
        let mut inside = kit.card(body.cut_top(200.0), "Your body comes from");
        kit.text(inside.cut_top(28.0), Align2::LEFT_CENTER, &label(source), TITLE - 6.0, CYAN);
        if let Some(reception) = desk.view.streaming.reception() {
            let color = if reception.sender.is_some() { CYAN } else { AMBER };
            let heard = format!("VMC: {}", streaming::describe(reception));
            kit.text(inside.cut_bottom(NOTE), Align2::LEFT_CENTER, &heard, NOTE, color);
        }
        kit.paragraph(inside, Align2::LEFT_TOP, details.trim_start_matches([',', ' ']), LABEL - 2.0, TEXT);

        let live = desk.view.game.live_body();
        let height = if live.height_is_guessed() { "eye height, guessed" } else { "eye height" };
        let figures = [
            (format!("{:.2} m", live.proportions.eye_height_m()), height),
            (format!("{:.2} m", live.proportions.wrist_span_m()), "wrist to wrist"),
            (format!("{} of {}", (!live.performed.estimated).iter().count(), Bone::COUNT), "joints tracked"),
        ];
        for ((figure, meaning), cell) in figures.into_iter().zip(body.cut_top(104.0).grid(3, 1)) {
            let inside = kit.card(cell, "").expand2(vec2(10.0, 0.0));
            kit.text(inside, Align2::CENTER_TOP, &figure, TITLE - 2.0, TEXT);
            kit.text(inside, Align2::CENTER_BOTTOM, meaning, NOTE, MUTED);
        }
        self.calibration(kit, body, desk);
    }

    fn calibration(&mut self, kit: &Kit, rect: Rect, desk: &mut Desk) {
        let mut inside = kit.card(rect, "Calibration");
        let advice =
            "Stand tall, look ahead and hold your arms straight out. This measures you and places any trackers.";
        kit.paragraph(inside.cut_top(52.0), Align2::LEFT_TOP, advice, NOTE + 1.0, MUTED);
        // A countdown that ran out while the page was hidden is dropped: nobody was posing for it.
        if let Some(at_s) = self.calibrate_at_s.take_if(|at_s| *at_s <= kit.time_s()) {
            desk.requests.extend((kit.time_s() < at_s + 1.0).then_some(Request::Calibrate));
        }
        let wait = self.calibrate_at_s.map(|at_s| format!("Arms out in {}", (at_s - kit.time_s()).ceil()));
        let button = Button::new("Calibrate", icons::BODY).label(wait.as_deref().unwrap_or("Calibrate")).solid();
        if button.show(kit, inside.cut_top(TARGET)) {
            self.calibrate_at_s = self.calibrate_at_s.xor(Some(kit.time_s() + CALIBRATION_WAIT_S));
        }
        let height_m = &mut desk.settings.body_height_m;
        let shown = height_m.map_or("Measured".to_owned(), |height_m| format!("{height_m:.2} m"));
        let row = kit.row(&mut inside, "Your height", "For a Quest's tracking", 230.0);
        let step = kit.stepper(row, "Height", &shown, [icons::MINUS, icons::PLUS]);
        if step != 0 {
            // Stepping off either end goes back to measuring.
            let centimetres = height_m.map_or(170.0, |height_m| (height_m * 100.0).round() + 2.0 * step as f32);
            *height_m = (120.0..=220.0).contains(&centimetres).then_some(centimetres / 100.0);
        }
    }
}

/// The live body as in a mirror, each joint coloured by whether it is tracked.
fn skeleton(kit: &Kit, rect: Rect, view: View<'_>) {
    kit.fill(rect, RADIUS + 4.0, WELL);
    let mut inside = rect.shrink(PADDING);
    for ((name, color), cell) in
        [("Tracked", CYAN), ("Estimated", AMBER)].into_iter().zip(inside.cut_bottom(24.0).grid(2, 1))
    {
        let written = kit.text(cell, Align2::CENTER_CENTER, name, NOTE + 1.0, MUTED);
        kit.dot(written.left_center() - vec2(14.0, 0.0), 6.0, color);
    }
    let live = view.game.live_body();
    let (pose, estimated) = (&live.performed.pose, live.performed.estimated);
    let stage_from_figure =
        Rigid::new(pose.hips_m * Vec3::new(1.0, 0.0, 1.0), Quat::from_rotation_y(heading_rad(pose.local[Bone::Hips])));
    let joints = pose.transformed(stage_from_figure.inverse()).joints(&live.proportions);
    let (floor, points_per_m) =
        (inside.center_bottom() - vec2(0.0, 16.0), 0.8 * inside.height() / live.proportions.eye_height_m().max(0.5));
    let place = |at_m: Vec3| inside.clamp(pos2(floor.x + at_m.x * points_per_m, floor.y - at_m.y * points_per_m));
    let color = |bone: Bone| if estimated.contains(bone) { AMBER } else { CYAN };
    kit.line([pos2(inside.left() + 40.0, floor.y), pos2(inside.right() - 40.0, floor.y)], 2.0, LINE);
    for (bone, joint) in joints.iter() {
        if let Some(parent) = bone.parent() {
            let width = if bone.is_finger() { 1.5 } else { 4.0 };
            kit.line([place(joints[parent].position), place(joint.position)], width, color(bone).gamma_multiply(0.5));
        }
    }
    let skull = place(joints[Bone::Head].transform_point(Vec3::Y * 0.09));
    kit.outline(Rect::from_center_size(skull, vec2(0.17, 0.22) * points_per_m), 60.0, 3.0, color(Bone::Head));
    for (bone, joint) in joints.iter().filter(|(bone, _)| !bone.is_finger()) {
        if !estimated.contains(bone) {
            kit.dot(place(joint.position), 12.0, CYAN.gamma_multiply(0.25));
        }
        kit.dot(place(joint.position), 5.5, color(bone));
    }
}
