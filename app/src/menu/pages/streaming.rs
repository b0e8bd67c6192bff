//! The live body's ways out to other programs and in from them, with a keypad for their addresses.

use echoform_body::vmc::Reception;
use egui::{Align2, Rect, vec2};

use crate::files::settings::{Link, Settings};
use crate::menu::desk::Desk;
use crate::menu::kit::theme::{AMBER, CORAL, CYAN, GAP, LABEL, MUTED, NOTE, RADIUS, TARGET, TEXT, TITLE, WELL};
use crate::menu::kit::{Button, Cut, Kit, Pen, icons};
use crate::session::streaming::address;

/// The longest IPv4 address with a port.
const MOST_CHARACTERS: usize = 21;

/// Each line's name, whom it is for, and how to fill in its address, in the order of `Streaming::standings`.
const LINES: [[&str; 3]; 3] = [
    ["Send VMC", "VSeeFace, Warudo, Blender, Unity", "The address of the computer that shows your avatar"],
    ["Send to VRChat", "Trackers for hips, knees and feet", "The address of the machine that runs VRChat"],
    ["Receive VMC", "A webcam app, SlimeVR, mocopi", "A port alone hears this machine; 0.0.0.0 hears the network"],
];

fn link(settings: &mut Settings, line: usize) -> &mut Link {
    match line {
        0 => &mut settings.vmc_out,
        1 => &mut settings.vrchat_out,
        _ => &mut settings.vmc_in,
    }
}

/// Who is sending and how fast, and what has been dropped.
pub(super) fn describe(reception: Reception) -> String {
    let Reception { sender, rate_hz, bad, ignored, .. } = reception;
    let heard = sender.map_or("Nothing is arriving".to_owned(), |sender| format!("From {sender}, {rate_hz} a second"));
    if bad + ignored == 0 { heard } else { format!("{heard}; {bad} bad and {ignored} other packets dropped") }
}

#[derive(Default)]
pub struct Streaming {
    /// Whose address the keypad enters.
    line: usize,
    /// What has been typed and not yet set.
    typed: Option<String>,
}

impl Streaming {
    pub fn show(&mut self, kit: &Kit, mut body: Rect, desk: &mut Desk) {
        self.keypad(kit, body.cut_right(340.0), desk);
        let note = "Send ARKit's 52 shapes, for a model that has them";
        kit.switch(body.cut_bottom(TARGET + 4.0), "Perfect sync", note, &mut desk.settings.perfect_sync);
        for (line, rect) in body.grid(1, LINES.len()).enumerate() {
            self.row(kit, kit.card(rect, "").expand(4.0), line, desk);
        }
    }

    fn row(&mut self, kit: &Kit, mut inside: Rect, line: usize, desk: &mut Desk) {
        let ([name, note, _], streaming) = (LINES[line], desk.view.streaming);
        let (standing, link) = (streaming.standings()[line], link(&mut desk.settings, line));
        let controls = inside.cut_top(TARGET + 4.0);
        let shown = standing.address.or(address::parse(&link.address, standing.usual_port).ok());
        let shown = shown.map_or_else(|| link.address.clone(), |address| address.to_string());
        let button_name = format!("{name}: address");
        let button = Button::new(&button_name, icons::NONE).label(&shown).lit(self.line == line);
        if button.enabled(!standing.is_by_flag).show(kit, inside.cut_right(220.0)) {
            (self.line, self.typed) = (line, None);
        }
        match standing.is_by_flag {
            true => kit.caption(controls, name, super::BY_FLAG),
            false => _ = kit.switch(controls, name, note, &mut link.on),
        }
        let (status, color) = match (standing.problem, streaming.failures().get(line)) {
            (Some(problem), _) => (super::label(&problem.to_string()), CORAL),
            _ if standing.address.is_none() => ("Off".into(), MUTED),
            (_, Some(true)) => ("Cannot send: is this machine on that network?".into(), CORAL),
            (_, Some(false)) => ("Sending".into(), CYAN),
            (_, None) => {
                let reception = streaming.reception().unwrap_or_default();
                (describe(reception), if reception.sender.is_some() { CYAN } else { AMBER })
            }
        };
        kit.dot(inside.cut_left(12.0).center(), 5.0, color);
        kit.paragraph(inside.expand2(vec2(0.0, GAP / 2.0)), Align2::LEFT_CENTER, &status, NOTE, color);
    }

    fn keypad(&mut self, kit: &Kit, rect: Rect, desk: &mut Desk) {
        let ([name, _, advice], standing) = (LINES[self.line], desk.view.streaming.standings()[self.line]);
        let (link, mut inside) = (link(&mut desk.settings, self.line), kit.card(rect, name));
        let text = self.typed.clone().unwrap_or_else(|| link.address.clone());
        let is_sound = address::parse(&text, standing.usual_port).is_ok();

        let display = inside.cut_top(TARGET);
        kit.fill(display, RADIUS, WELL);
        match text.as_str() {
            "" => kit.text(display, Align2::CENTER_CENTER, "Type an address", LABEL, MUTED),
            text => kit.text(display, Align2::CENTER_CENTER, text, TITLE - 6.0, if is_sound { TEXT } else { AMBER }),
        };
        kit.paragraph(inside.cut_top(40.0), Align2::LEFT_TOP, advice, NOTE, MUTED);

        let [delete, set] = inside.cut_bottom(TARGET).columns();
        for (key, cell) in
            ["1", "2", "3", "4", "5", "6", "7", "8", "9", ".", "0", ":"].into_iter().zip(inside.grid(3, 4))
        {
            if Button::new(&format!("Key {key}"), icons::NONE).label(key).show(kit, cell)
                && text.len() < MOST_CHARACTERS
            {
                self.typed = Some(text.clone() + key);
            }
        }
        if Button::new("Delete", icons::LEFT).enabled(!text.is_empty()).show(kit, delete) {
            self.typed.get_or_insert(text.clone()).pop();
        }
        let can_set = is_sound && text != link.address && !standing.is_by_flag;
        if Button::new("Set", icons::CHECK).solid().enabled(can_set).show(kit, set) {
            (link.address, self.typed) = (text, None);
        }
    }
}
