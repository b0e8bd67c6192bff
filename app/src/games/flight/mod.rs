//! The timed flight: its rules, its gates and ghost in the world, and its clock.

mod ghost;
pub(super) mod rules;

use ghost::{Best, Keeper};
use rules::{GATE_RADIUS_M, Race, gates};

use super::{Choice, seconds, world_from_spot};
use crate::assets::{Rigid, Take};
use crate::glam::Vec3;
use crate::render::Look;
use crate::sim::{Figure, STEP_HZ};
use crate::{Builder, Canvas, Hud, Page, View};

const GOLD: Vec3 = Vec3::new(2.4, 1.3, 0.25);
const GHOST: Vec3 = Vec3::new(0.5, 2.0, 0.9);
/// The next gate, and fainter ones behind it that show which way the course bends.
const GATES_SHOWN: usize = 3;

pub(super) fn add(builder: Builder) -> Builder {
    let best = Best::default();
    let [for_canvas, for_hud, for_page] = [(); 3].map(|()| best.clone());
    builder
        .component::<Race>()
        .system(rules::run)
        .command("flight", Choice::Flight)
        .key('m', "flight")
        .sink(move |data_folder| Keeper::open(data_folder, &best))
        .draw(move |view, canvas| draw(view, canvas, &for_canvas))
        .hud(move |view, hud| show_hud(view, hud, best_s(&for_hud)))
        .page("Flight", "Through the ring of cubes, against your best run", move |view, page| {
            show_page(view, page, best_s(&for_page));
        })
}

fn current(view: View<'_>) -> Option<Race> {
    view.game.state().all::<Race>().next().map(|(_, race)| *race)
}

fn best_s(best: &Best) -> Option<f64> {
    best.try_read().ok()?.as_ref().map(Take::duration_s)
}

fn draw(view: View<'_>, canvas: &mut Canvas<'_>, best: &Best) {
    let Some(race) = current(view) else { return };
    let (level, tick) = (&view.game.world().level, view.game.state().tick());
    let gates = gates(level).map(|gate| world_from_spot(level, gate, tick));
    if let Some(passed) = race.gates_passed.checked_sub(1).and_then(|last| gates.clone().nth(last)) {
        canvas.burst("form", passed.position, GOLD, race.passed_tick);
    }
    for (ahead, gate) in gates.skip(race.gates_passed).take(GATES_SHOWN).enumerate().filter(|_| race.end_tick.is_none())
    {
        let (radius_m, strength) = (0.85 * GATE_RADIUS_M, 0.35_f32.powi(ahead as i32));
        canvas.shapes().ring(gate.position, gate.forward(), radius_m, 0.45, GOLD.extend(strength));
        canvas.shapes().glow(gate.position, 1.2, GOLD * 0.5 * strength);
    }
    let flown_s = (view.game.shown_tick(view.fraction) - race.start_tick as f64) / f64::from(STEP_HZ);
    if let Some(take) = best.try_read().as_deref().ok().and_then(Option::as_ref)
        && (0.0..take.duration_s()).contains(&flown_s)
    {
        let pose = take.sample(flown_s).pose;
        let figure = Figure { world_from_stage: Rigid::IDENTITY, pose, proportions: take.proportions };
        canvas.figure(&figure, Look { ghost: 1.0, glow: GHOST, ..Look::default() });
        canvas.shapes().glow(pose.hips_m, 1.1, GHOST * 0.25);
    }
}

fn show_hud(view: View<'_>, hud: &mut Hud, best_s: Option<f64>) {
    let Some(race) = current(view) else { return };
    let (level, tick) = (&view.game.world().level, view.game.state().tick());
    let (passed, count) = (race.gates_passed, gates(level).count());
    match (race.time(level), race.end_tick, tick.checked_sub(race.start_tick)) {
        (Some(time), ..) => hud.line(format_args!("Finished in {:.2} s", seconds(time))),
        (None, Some(_), _) => hud.line(format_args!("Out of the race, after {passed} of {count} gates")),
        (None, None, Some(flown)) => hud.line(format_args!("{passed} of {count}  ·  {:.1} s", seconds(flown))),
        (None, None, None) => hud.line(format_args!("Thrust in {}", seconds(race.start_tick - tick).ceil())),
    }
    if let Some(best_s) = best_s {
        hud.line(format_args!("Best {best_s:.2} s"));
    }
}

fn show_page(view: View<'_>, page: &mut Page<'_>, best_s: Option<f64>) {
    let count = gates(&view.game.world().level).count();
    page.figures(&[("gates", &count), ("best", &best_s.map_or("None yet".into(), |best_s| format!("{best_s:.2} s")))]);
    if count == 0 {
        return page.text("This level has no course. Add empty nodes named gate_01, gate_02 and so on.");
    }
    page.text("Thrust toward each golden ring in turn. Steer with the stick, and thrust again to keep your speed.");
    page.text("Your best run flies beside you. You may rewind a mistake, but a fall or a teleport ends the race.");
    let is_on = current(view).is_some();
    if page.button(if is_on { "Start again" } else { "Start the race" }) {
        page.send(Choice::Flight);
        page.play();
    }
    if is_on && page.button("Leave") {
        page.send(Choice::Neither);
        page.play();
    }
}
