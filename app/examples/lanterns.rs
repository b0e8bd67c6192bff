//! A whole small game: lanterns rise round you for a minute, and you burst them with a hand or a thrown axe.
//!
//! It has no code for rewinding or saving, and does both. Try `cargo run --release --example lanterns`, or
//! `android/build --game android/example` for a Quest.

use echoform::assets::Bone;
use echoform::glam::{Quat, Vec3};
use echoform::render::Light;
use echoform::sim::{Axe, AxeMotion, Component, EventKind, Play, STEP_HZ, STEP_S};
use echoform::{Builder, Canvas, Hud, Page, View};
use serde::{Deserialize, Serialize};

const ROUND_TICKS: u64 = 60 * STEP_HZ as u64;
const TICKS_BETWEEN_LANTERNS: u64 = 150;
const RADIUS_M: f32 = 0.3;
const RISE_MPS: f32 = 0.3;
/// One that has risen this far is lost, and so is the streak.
const CEILING_M: f32 = 3.6;
const FLAME: Vec3 = Vec3::new(2.6, 1.1, 0.25);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Lantern {
    position_m: Vec3,
    risen_m: f32,
    points: u32,
}

impl Component for Lantern {
    const NAME: &'static str = "lantern";
    const CAPACITY: usize = 16;

    fn is_valid(&self) -> bool {
        self.position_m.is_finite() && self.risen_m.is_finite() && self.points <= 100
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Round {
    ticks_played: u64,
    score: u32,
    streak: u32,
}

impl Component for Round {
    const NAME: &'static str = "round";
}

/// The command that starts another round.
#[derive(Clone)]
struct Restart;

/// The whole game, for `main` and for a Quest's entry point.
pub fn game() -> Builder {
    Builder::new()
        .component::<Lantern>()
        .singleton::<Round>()
        .system(release_lanterns)
        .system(burst_lanterns)
        .command("restart", Restart)
        .key('n', "restart")
        .draw(draw)
        .hud(show_hud)
        .page("Lanterns", "Burst them before they float away", show_page)
}

#[cfg(not(target_os = "android"))]
fn main() -> std::process::ExitCode {
    game().main()
}

fn release_lanterns(play: &mut Play) {
    if play.commands::<Restart>().next().is_some() {
        *play.entities.singleton() = Round::default();
        play.entities.retain::<Lantern>(|_, _| false);
    }
    let round = play.entities.singleton::<Round>();
    let played = round.ticks_played;
    round.ticks_played = played.saturating_add(1).min(ROUND_TICKS);
    if played < ROUND_TICKS && played.is_multiple_of(TICKS_BETWEEN_LANTERNS) {
        // A system must give the same result for the same state, so variety comes from a count and not from chance.
        let count = played / TICKS_BETWEEN_LANTERNS;
        let (distance_m, points) = [(0.6, 10), (2.5, 20), (4.0, 30)][count as usize % 3];
        let out_m = Quat::from_rotation_y((count as f32 * 2.4).sin()) * Vec3::NEG_Z * distance_m;
        let position_m = play.feet_m() + out_m + Vec3::Y * RADIUS_M;
        play.entities.spawn((Lantern { position_m, risen_m: 0.0, points },));
    }
}

fn burst_lanterns(play: &mut Play) {
    // Arrays and not `Vec`s, so that a step allocates nothing.
    let joints = play.figure().world_joints();
    let mut strikers_m = [None; 8];
    let hands_m = [Bone::LeftHand, Bone::RightHand].map(|hand| joints[hand].position);
    let axes = play.entities.query_mut::<&Axe>().into_iter();
    let thrown_m =
        axes.filter(|axe| matches!(axe.motion, AxeMotion::Flying { .. })).map(|axe| axe.world_from_axe.position);
    strikers_m.iter_mut().zip(hands_m.into_iter().chain(thrown_m)).for_each(|(slot, at_m)| *slot = Some(at_m));

    let (mut round, mut burst_m) = (play.entities.singleton::<Round>().clone(), None);
    play.entities.retain::<Lantern>(|_, lantern| {
        lantern.position_m.y += RISE_MPS * STEP_S;
        lantern.risen_m += RISE_MPS * STEP_S;
        if strikers_m.iter().flatten().any(|at_m| at_m.distance(lantern.position_m) < RADIUS_M + 0.15) {
            (round.streak, burst_m) = (round.streak.min(4) + 1, Some(lantern.position_m));
            round.score = round.score.saturating_add(lantern.points * round.streak);
            return false;
        }
        round.streak *= u32::from(lantern.risen_m < CEILING_M);
        lantern.risen_m < CEILING_M
    });
    *play.entities.singleton() = round;
    // An event brings its own sound and particles.
    burst_m.into_iter().for_each(|at_m| play.emit(EventKind::FireBurst, at_m));
}

fn draw(view: View<'_>, canvas: &mut Canvas<'_>) {
    for (_, lantern) in view.game.state().all::<Lantern>() {
        let brightness = (lantern.risen_m / 0.2).min(CEILING_M - lantern.risen_m).min(1.0);
        let position = lantern.position_m + Vec3::Y * RISE_MPS * STEP_S * (view.fraction - 1.0);
        canvas.shapes().ring(position, Vec3::ZERO, RADIUS_M * 0.7, 0.02, FLAME.extend(brightness));
        canvas.shapes().dot(position, RADIUS_M * 0.35, (FLAME + 0.6).extend(brightness));
        canvas.shapes().glow(position, RADIUS_M * 2.0, FLAME * 0.5 * brightness);
        canvas.light(Light { position, color: FLAME * brightness, reach_m: 3.0 });
    }
}

fn round(view: View<'_>) -> Round {
    view.game.state().singleton::<Round>().cloned().unwrap_or_default()
}

fn show_hud(view: View<'_>, hud: &mut Hud) {
    let Round { ticks_played, score, streak } = round(view);
    hud.line(format_args!("{score} points  ×{}", streak.clamp(1, 5)));
    hud.gauge("Time", 1.0 - ticks_played as f32 / ROUND_TICKS as f32);
}

fn show_page(view: View<'_>, page: &mut Page<'_>) {
    let Round { score, streak, .. } = round(view);
    page.figures(&[("points", &score), ("streak", &streak)]);
    page.text("Far lanterns are worth more, and each in a row multiplies the next. Missed one? Rewind.");
    if page.button("New round") {
        page.send(Restart);
        page.play();
    }
}
