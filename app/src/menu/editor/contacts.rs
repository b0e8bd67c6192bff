//! The contacts that polish has found: a bar for each on the timeline, and a switch for those at the playhead.

use std::ops::Range;

use echoform_assets::Bone;
use echoform_assets::take::Edit;
use echoform_body::polish::Contact;
use egui::{Color32, Rect};

use crate::menu::kit::theme::{AMBER, CYAN, MUTED, TEXT, VIOLET};
use crate::menu::kit::{Button, Cut, Kit, Pen, icons};

/// Each has a row on the timeline and a switch, in this order from the top.
const ROWS: [(&str, &[Bone], Color32); 5] = [
    ("L hand", &[Bone::LeftHand], VIOLET),
    ("R hand", &[Bone::RightHand], VIOLET),
    ("Knees", &[Bone::LeftLowerLeg, Bone::RightLowerLeg, Bone::Hips], AMBER),
    ("L foot", &[Bone::LeftFoot], TEXT),
    ("R foot", &[Bone::RightFoot], TEXT),
];

fn is_on(contact: &Contact, edit: &Edit) -> bool {
    !edit.ignored_contacts.iter().any(|ignored| contact.is_named_by(ignored))
}

/// `x` places a time in `rect`.
pub fn paint(kit: &Kit, rect: Rect, x: impl Fn(f64) -> f32, contacts: &[Contact], edit: &Edit) {
    let pitch = rect.height() / ROWS.len() as f32;
    for (row, (_, bones, color)) in ROWS.into_iter().enumerate() {
        let top = rect.top() + pitch * row as f32;
        let mut drawn = f32::MIN..f32::MIN;
        for contact in contacts.iter().filter(|contact| bones.contains(&contact.bone)) {
            let Range { start, end } = x(contact.span_s.start)..x(contact.span_s.end);
            // An hour has thousands, and most would fall on a point that is drawn already.
            if start < end && !(drawn.contains(&start) && drawn.contains(&end)) {
                let color = if is_on(contact, edit) { color } else { MUTED.gamma_multiply(0.3) };
                kit.fill(Rect::from_x_y_ranges(start..=end.max(start + 1.0), top..=top + pitch - 1.0), 1.5, color);
                drawn = start..end + 1.0;
            }
        }
    }
}

/// Says whether one was clicked.
pub fn switches(kit: &Kit, rect: Rect, contacts: &[Contact], time_s: f64, edit: &mut Edit) -> bool {
    let mut was_clicked = false;
    for ((name, bones, _), cell) in ROWS.into_iter().zip(rect.grid(1, ROWS.len())) {
        let here: Vec<_> =
            contacts.iter().filter(|it| bones.contains(&it.bone) && it.span_s.contains(&time_s)).collect();
        let is_lit = here.iter().any(|contact| is_on(contact, edit));
        let label = if here.iter().any(|contact| contact.bone == Bone::Hips) { "Seat" } else { name };
        let name = format!("Contact: {name}");
        if Button::new(&name, icons::NONE)
            .label(label)
            .accent(CYAN)
            .lit(is_lit)
            .enabled(!here.is_empty())
            .show(kit, cell)
        {
            edit.ignored_contacts.retain(|ignored| !here.iter().any(|contact| contact.is_named_by(ignored)));
            let middle = |contact: &&Contact| (contact.bone, contact.span_s.start.midpoint(contact.span_s.end));
            edit.ignored_contacts.extend(here.iter().filter(|_| is_lit).map(middle));
            was_clicked = true;
        }
    }
    was_clicked
}
