//! The first page: the four things that one most wants, the last ten seconds, and places to go.

use echoform_sim::{Action, Command, Playback, Recording, STEP_HZ};
use egui::{Align2, Rect};

use super::{label, places};
use crate::files::settings::Trail;
use crate::menu::desk::{Desk, Next};
use crate::menu::kit::theme::{AMBER, CORAL, LABEL, TARGET, TEXT, VIOLET};
use crate::menu::kit::{Button, Cut, Kit, Pen, icons};
use crate::menu::picture::heading_rad;
use crate::session::{QUICK_SLOT, Request};

/// One press of a step button.
const STEP_TICKS: u64 = STEP_HZ as u64 / 30;
const PLACES_PER_PAGE: usize = 10;

#[derive(Default)]
pub struct Play {
    page: usize,
}

impl Play {
    pub fn show(&mut self, kit: &Kit, mut body: Rect, desk: &mut Desk) -> Next {
        let acted = deeds(kit, body.cut_top(168.0), desk);
        time(kit, body.cut_top(208.0), desk);
        if self.travel(kit, body, desk) || acted { Next::Play } else { Next::Stay }
    }

    fn travel(&mut self, kit: &Kit, rect: Rect, desk: &mut Desk) -> bool {
        let mut cells: Vec<Rect> = kit.card(rect, "Go to").grid(5, 2).collect();
        let mut targets = vec![("Start".to_owned(), desk.view.place.level.spawn())];
        targets.extend(places(desk.view).map(|(name, world_from_spot)| (label(name), world_from_spot)));
        let pager = cells[8].union(cells[9]);
        cells.truncate(if targets.len() > PLACES_PER_PAGE { 8 } else { PLACES_PER_PAGE });
        let mut has_gone = false;
        for ((name, world_from_spot), &cell) in
            kit.pager(pager, &targets, cells.len(), &mut self.page).iter().zip(&cells)
        {
            if Button::new(&format!("Go to: {name}"), icons::NONE).label(name).show(kit, cell) {
                let facing = desk.view.game.world_from_stage(1.0).rotation * desk.view.game.live_body().eyes().rotation;
                desk.command(Command::Place(world_from_spot.position));
                desk.command(Command::Turn {
                    degrees: (heading_rad(facing) - heading_rad(world_from_spot.rotation)).to_degrees(),
                });
                has_gone = true;
            }
        }
        has_gone
    }
}

/// Says whether something was started that the player should now get on with.
fn deeds(kit: &Kit, rect: Rect, desk: &mut Desk) -> bool {
    let [record, keep, mut echo, save] = rect.columns();
    let has_echoes = desk.view.game.state().enemies().iter().any(|enemy| enemy.is_echo());
    let dismisses = has_echoes && Button::new("Dismiss echoes", icons::NONE).show(kit, echo.cut_bottom(TARGET));
    if dismisses {
        desk.command(Command::DismissEchoes);
    }
    let is_recording = desk.view.game.recording() != Recording::Off;
    let button = match is_recording {
        true => Button::new("Stop", icons::STOP).note("The take is on the disk as it goes").solid(),
        false => Button::new("Record", icons::RECORD).note("A new take, after a countdown"),
    };
    let records = button.accent(CORAL).show(kit, record);
    if records {
        desk.ask(Request::ToggleRecording);
    }
    let (keep_s, note) = (desk.settings.keep_s, "What you just did becomes a take");
    if Button::new("Keep", icons::HISTORY)
        .label(&format!("Keep last {keep_s} s"))
        .note(note)
        .accent(AMBER)
        .show(kit, keep)
    {
        desk.ask(Request::Keep);
    }
    let button = Button::new("Echo", icons::ECHO).accent(VIOLET);
    let echoes = if has_echoes { button } else { button.note("Your last 3 s come back to fight you") }.show(kit, echo);
    if echoes {
        desk.tap(Action::Echo);
    }
    if Button::new("Quick save", icons::SAVE).note("This whole moment, to come back to").show(kit, save) {
        desk.ask(Request::Save(QUICK_SLOT.into()));
    }
    records && !is_recording || echoes || dismisses
}

fn time(kit: &Kit, rect: Rect, desk: &mut Desk) {
    let mut inside = kit.card(rect, "Time");
    let mut row = inside.cut_top(TARGET + 8.0);
    let (history, is_playing) = (desk.view.game.history(), desk.view.game.playback() == Playback::Playing);
    let (whole, back) = (history.end() - history.start(), history.end().saturating_sub(desk.view.game.state().tick()));
    let (name, icon) = if is_playing { ("Pause", icons::PAUSE) } else { ("Resume", icons::PLAY) };
    if Button::new(name, icon).label("").accent(AMBER).solid().show(kit, row.cut_left(76.0)) {
        desk.tap(Action::Pause);
    }
    let when = if back == 0 { "Now".to_owned() } else { format!("{:.2} s ago", back as f32 / STEP_HZ as f32) };
    kit.text(row.cut_right(100.0), Align2::RIGHT_CENTER, &when, LABEL, TEXT);
    let earlier = Button::new("Step back", icons::STEP_BACK).label("").accent(AMBER).show(kit, row.cut_left(TARGET));
    let later = Button::new("Step on", icons::STEP_ON).label("").accent(AMBER).show(kit, row.cut_right(TARGET));
    let mut ticks = -(back as f32);
    let scrubbed = kit.slider(row, "History", -(whole.max(1) as f32)..=0.0, AMBER, &mut ticks).then_some(-ticks as u64);
    if let Some(ticks_back) =
        scrubbed.or(earlier.then_some(back + STEP_TICKS)).or(later.then(|| back.saturating_sub(STEP_TICKS)))
    {
        desk.command(Command::Scrub { ticks_back: ticks_back as usize });
    }

    let (settings, mut row) = (&mut desk.settings, inside.cut_bottom(TARGET + 8.0).shrink2(egui::vec2(0.0, 4.0)));
    kit.caption(row.cut_left(76.0), "Trail", "");
    let trails = [(Trail::Off, "Off"), (Trail::Skeletons, "Skeletons"), (Trail::Ghosts, "Ghosts")];
    kit.choice(row.cut_left(300.0), "Trail", &trails, &mut settings.trail);
    kit.switch(row.cut_right(176.0), "Always", "", &mut settings.trail_always);
    let spacing = format!("Every {} s", settings.trail_spacing_s);
    kit.steps(row, "Trail spacing", &spacing, &[0.05, 0.1, 0.15, 0.25, 0.5, 1.0], &mut settings.trail_spacing_s);
}
