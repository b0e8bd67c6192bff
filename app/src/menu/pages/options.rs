//! The two pages of settings.

use echoform_render::Preset;
use egui::{Align2, Rect};

use super::label;
use crate::files::settings::{Comfort, Locomotion, MoveReference, Turning};
use crate::menu::desk::{Desk, Next};
use crate::menu::kit::theme::{AMBER, CORAL, CYAN, MUTED, NOTE, TARGET};
use crate::menu::kit::{Button, Cut, Kit, Pen, cycled, icons};
use crate::session::Request;

const CONTROL_WIDTH: f32 = 236.0;

pub fn comfort(kit: &Kit, mut body: Rect, desk: &mut Desk) {
    let settings = &mut desk.settings;
    for (comfort, cell) in Comfort::ALL.into_iter().zip(body.cut_top(176.0).grid(3, 1)) {
        let (name, icon, note) = match comfort {
            Comfort::Gentle => ("Gentle", icons::PIN, "Teleport and snap turns. Start here if you are new to VR"),
            Comfort::Normal => ("Normal", icons::WALK, "Smooth movement and snap turns, with a vignette"),
            Comfort::Quake => ("Quake", icons::BOLT, "Fast, with air strafing and smooth turns"),
        };
        if Button::new(name, icon).note(note).lit(settings.comfort() == Some(comfort)).show(kit, cell) {
            settings.set_comfort(comfort);
        }
    }
    let [left, right] = body.columns();
    let mut rows = kit.card(left, "Moving");
    let mut row = |label| kit.row(&mut rows, label, "", CONTROL_WIDTH);
    kit.choice(
        row("Move"),
        "Move",
        &[(Locomotion::Teleport, "Teleport"), (Locomotion::Smooth, "Smooth")],
        &mut settings.locomotion,
    );
    kit.choice(
        row("Forward is"),
        "Forward is",
        &[(MoveReference::Head, "Head"), (MoveReference::Hand, "Hand")],
        &mut settings.move_relative_to,
    );
    kit.choice(row("Turn"), "Turn", &[(Turning::Snap, "Snap"), (Turning::Smooth, "Smooth")], &mut settings.turning);
    let (amount, unit, stops) = match settings.turning {
        Turning::Snap => (&mut settings.snap_degrees, "°", [15.0, 22.5, 30.0, 45.0, 60.0, 90.0]),
        Turning::Smooth => (&mut settings.smooth_turn_degrees_per_s, "°/s", [60.0, 90.0, 120.0, 150.0, 200.0, 270.0]),
    };
    kit.steps(row("Turn by"), "Turn by", &format!("{amount}{unit}"), &stops, amount);
    let names: Vec<&str> = desk.view.rules.presets.names().collect();
    let step = kit.stepper(row("Physics"), "Physics", &label(&settings.movement), [icons::LEFT, icons::RIGHT]);
    if step != 0 && !names.is_empty() {
        let index = names.iter().position(|name| *name == settings.movement).unwrap_or(0);
        settings.movement = names[cycled(index, step, names.len())].to_owned();
    }

    let mut rows = kit.card(right, "You");
    if let Some((_, mut is_seated)) = desk.view.game.world().pipeline.switches().find(|(name, _)| *name == "seated")
        && kit.switch(rows.cut_top(72.0), "Seated", "Your avatar stands while you sit", &mut is_seated)
    {
        settings.stages.insert("seated".to_owned(), is_seated);
    }
    kit.switch(rows.cut_top(72.0), "Left-handed", "Swaps the two controllers", &mut settings.left_handed);
    kit.switch(rows.cut_top(72.0), "Toggle grip", "Squeeze to take, and again to throw", &mut settings.toggle_grip);
    share(kit, &mut rows, "Vignette", &mut settings.vignette);
}

/// A row with a slider from nothing to all.
fn share(kit: &Kit, rows: &mut Rect, name: &str, value: &mut f32) {
    let rect = kit.row(rows, name, &format!("{:.0}%", *value * 100.0), CONTROL_WIDTH);
    if kit.slider(rect, name, 0.0..=1.0, CYAN, value) {
        *value = (*value * 20.0).round() / 20.0;
    }
}

pub fn settings(kit: &Kit, mut header: Rect, body: Rect, desk: &mut Desk) -> Next {
    let [mut left, mut right] = body.columns();
    let quit = Button::new("Quit", icons::POWER).accent(CORAL);
    if kit.confirmed(header.cut_right(130.0), quit, "Quit now?", ()) {
        desk.ask(Request::Quit);
    }
    let settings = &mut desk.settings;

    let mut rows = kit.card(left.cut_top(368.0), "Picture");
    let qualities = [
        (None, "Auto"),
        (Some(Preset::Quest2), "Quest 2"),
        (Some(Preset::Quest3), "Quest 3"),
        (Some(Preset::Pc), "PC"),
    ];
    kit.choice(rows.cut_top(TARGET), "Quality", &qualities, &mut settings.quality);
    let rect = kit.row(&mut rows, "Resolution", "In a headset", CONTROL_WIDTH);
    let scales = [0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5];
    kit.steps(
        rect,
        "Resolution",
        &format!("{:.0}%", settings.render_scale * 100.0),
        &scales,
        &mut settings.render_scale,
    );
    let mut hertz = settings.refresh_rate_hz.unwrap_or(0.0);
    let shown = if hertz == 0.0 { "Auto".to_owned() } else { format!("{hertz} Hz") };
    let rect = kit.row(&mut rows, "Refresh rate", "Where offered", CONTROL_WIDTH);
    if kit.steps(rect, "Refresh rate", &shown, &[0.0, 72.0, 80.0, 90.0, 120.0, 144.0], &mut hertz) {
        settings.refresh_rate_hz = Some(hertz).filter(|&hertz| hertz > 0.0);
    }
    let rect = kit.row(&mut rows, "Foveation", "Where offered", CONTROL_WIDTH);
    kit.choice(rect, "Foveation", &[(0, "Off"), (1, "Low"), (2, "Mid"), (3, "High")], &mut settings.foveation);

    kit.switch(rows, "Hold the frame rate", "A headset gives up detail first", &mut settings.hold_frame_rate);

    let mut rows = kit.card(left, "Files to send us");
    let benchmark = Button::new("Benchmark", icons::GAUGE).label("Run the benchmark").accent(AMBER);
    let benchmarks = benchmark.show(kit, rows.cut_top(TARGET));
    desk.requests.extend(benchmarks.then_some(Request::Benchmark));
    let [plain, tracked] = rows.cut_top(TARGET).columns();
    for (name, rect, with_tracking) in [("Write a report", plain, false), ("Report and tracking", tracked, true)] {
        desk.requests.extend(Button::new(name, icons::NONE).show(kit, rect).then_some(Request::Report(with_tracking)));
    }
    kit.text(rows, Align2::RIGHT_CENTER, "The second adds your last 10 s of raw tracking", NOTE, MUTED);

    let mut rows = kit.card(right.cut_top(240.0), "Sound and feel");
    share(kit, &mut rows, "Volume", &mut settings.volume);
    share(kit, &mut rows, "Haptics", &mut settings.haptics);
    let (rect, shown) =
        (kit.row(&mut rows, "Mouse speed", "In a window", CONTROL_WIDTH), format!("{} ×", settings.mouse_sensitivity));
    kit.steps(
        rect,
        "Mouse speed",
        &shown,
        &[0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0],
        &mut settings.mouse_sensitivity,
    );

    let mut rows = kit.card(right.cut_top(176.0), "Takes");
    let (rect, shown) = (kit.row(&mut rows, "Countdown", "", CONTROL_WIDTH), format!("{} s", settings.countdown_s));
    kit.steps(rect, "Countdown", &shown, &[0.0, 1.0, 2.0, 3.0, 5.0, 10.0], &mut settings.countdown_s);
    let (rect, shown) = (kit.row(&mut rows, "Keep the last", "", CONTROL_WIDTH), format!("{} s", settings.keep_s));
    kit.steps(rect, "Keep the last", &shown, &[2.0, 3.0, 5.0, 7.0, 10.0], &mut settings.keep_s);

    let heading = concat!("Echoform ", env!("CARGO_PKG_VERSION"));
    let folder = format!("Your data folder is {}", desk.view.home.root().display());
    kit.paragraph(kit.card(right, heading), Align2::LEFT_TOP, &folder, NOTE + 1.0, MUTED);
    if benchmarks { Next::Close } else { Next::Stay }
}
