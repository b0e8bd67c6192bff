//! Plays both games through, with the commands that a player has.

use std::path::Path;

use echoform_assets::{Rigid, take};
use echoform_body::Tracking;
use echoform_sim::{Action, AxeMotion, Command, Game};
use glam::{Quat, Vec2, Vec3};

use super::arena::rules::{Arena, Challenger, MOST_REWIND_S, Phase};
use super::flight::rules::{self as flight, Race};
use super::{Choice, built_in_games, seconds, ticks, world_from_spot};
use crate::Builder;
use crate::options::Options;
use crate::session::Session;

fn session_in(folder: &Path) -> Session {
    let options = Options { headless: true, home: Some(folder.to_owned()), ..Options::default() };
    let mut session = Session::new(&options, &built_in_games(Builder::new()).plugs).unwrap();
    session.command(Command::Puppet(true));
    session
}

/// Plays until `is_done`, and says whether that came within the time.
fn play(session: &mut Session, limit_s: f32, player: fn(&mut Game), is_done: impl Fn(&Game) -> bool) -> bool {
    (0..ticks(limit_s)).any(|_| {
        player(&mut session.game);
        session.frame_of_one_step(&Tracking::standing(session.clock_s()));
        is_done(&session.game)
    })
}

fn arena(game: &Game) -> &Arena {
    game.state().all::<Arena>().next().expect("a run is on").1
}

fn race(game: &Game) -> Race {
    *game.state().all::<Race>().next().expect("a race is on").1
}

fn tap(game: &mut Game, action: Action) {
    game.command(Command::Press(action));
    game.command(Command::Release(action));
}

fn aim_at(game: &mut Game, target_m: Vec3) {
    let eyes_m = game.state().player().body().eyes().position;
    let toward = (game.world_from_stage(1.0).inverse().transform_point(target_m) - eyes_m).normalize();
    let rotation = Quat::from_rotation_y((-toward.x).atan2(-toward.z)) * Quat::from_rotation_x(toward.y.asin());
    game.command(Command::Aim(Some(Rigid::new(eyes_m, rotation))));
}

fn idle(_: &mut Game) {}

/// Keeps circling the middle. Every so many ticks it throws at the nearest enemy, or else calls the axe back.
fn fighter<const EVERY: u64>(game: &mut Game) {
    let (state, collision) = (game.state(), game.world().level.at(game.state().tick()));
    let Some((_, arena)) = state.all::<Arena>().next() else { return };
    let feet_m = state.player().walker().feet(&collision);
    let out_m = (feet_m - arena.middle_m).with_y(0.0);
    let wanted = out_m.cross(Vec3::Y).normalize_or(Vec3::X) + out_m.normalize_or_zero() * (6.0 - out_m.length());
    let in_stage = game.world_from_stage(1.0).rotation.inverse() * wanted.normalize_or_zero() * 0.6;
    let enemies = state.all::<Challenger>().filter_map(|(id, _)| state.get::<echoform_sim::Enemy>(id));
    let standing = enemies.filter(|enemy| enemy.health() > 0.0).map(|enemy| enemy.walker().feet(&collision));
    let nearest_m = standing.min_by(|a, b| a.distance(feet_m).total_cmp(&b.distance(feet_m)));
    let is_armed = state.axes().iter().any(|axe| matches!(axe.motion, AxeMotion::Held(_)));
    let is_due = state.tick().is_multiple_of(EVERY);
    game.command(Command::Move(Vec2::new(in_stage.x, -in_stage.z)));
    if let Some(nearest_m) = nearest_m {
        aim_at(game, nearest_m + Vec3::Y * 1.2);
    }
    if is_due && (nearest_m.is_some() || !is_armed) {
        tap(game, if is_armed { Action::Throw } else { Action::Recall });
    }
}

/// Thrusts at the next gate as often as it may.
fn flyer(game: &mut Game) {
    let Some((_, &race)) = game.state().all::<Race>().next() else { return };
    let (level, tick) = (game.world().level.clone(), game.state().tick());
    if let Some(gate) = flight::gates(&level).nth(race.gates_passed).filter(|_| tick >= race.start_tick) {
        aim_at(game, world_from_spot(&level, gate, tick).position);
        tap(game, Action::Thrust);
    }
}

#[test]
fn a_fighter_clears_three_waves_teaches_the_fourth_and_keeps_the_score() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session_in(folder.path());
    session.game.send(Choice::Arena);
    let has_ended = |game: &Game| arena(game).wave == 4 || arena(game).phase == Phase::Lost;
    assert!(play(&mut session, 300.0, fighter::<60>, has_ended), "{:?}", arena(&session.game));
    let Arena { wave, score, ref learnt, .. } = *arena(&session.game);
    assert_eq!(wave, 4);
    assert!(score >= 1500, "nine kills and three waves earned {score}");

    assert!(!learnt.is_empty(), "the fourth wave has learnt nothing");
    session.finish().unwrap();
    assert_eq!(std::fs::read_to_string(folder.path().join("best-arena.json")).unwrap(), score.to_string());
}

#[test]
fn all_ten_waves_can_be_cleared_and_take_minutes() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options { headless: true, home: Some(folder.path().to_owned()), ..Options::default() };
    let unhurt = built_in_games(Builder::new()).system(|play| play.heal_player(100.0));
    let mut session = Session::new(&options, &unhurt.plugs).unwrap();
    session.command(Command::Puppet(true));
    session.game.send(Choice::Arena);
    // It leaves its axe the time to reach a thrower.
    assert!(
        play(&mut session, 1200.0, fighter::<108>, |game| arena(game).phase == Phase::Won),
        "{:?}",
        arena(&session.game)
    );
    println!("won in {:.0} s, with {}", session.clock_s(), arena(&session.game).score);
    assert!(session.clock_s() > 240.0, "won in {} s", session.clock_s());
}

#[test]
fn an_idle_player_loses() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session_in(folder.path());
    session.game.send(Choice::Arena);
    assert!(play(&mut session, 120.0, idle, |game| arena(game).phase == Phase::Lost), "{:?}", arena(&session.game));
    assert_eq!(arena(&session.game).wave, 1);
}

#[test]
fn dismissing_a_wave_ends_the_run_and_scores_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session_in(folder.path());
    session.game.send(Choice::Arena);
    assert!(play(&mut session, 6.0, idle, |game| arena(game).standing > 0));
    session.command(Command::DismissEchoes);
    play(&mut session, 0.1, idle, |_| false);
    assert_eq!(session.game.state().all::<Arena>().count(), 0);
    session.finish().unwrap();
    assert!(!folder.path().join("best-arena.json").exists());
}

#[test]
fn a_rewind_across_the_start_of_a_wave_is_exact_and_is_paid_for() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session_in(folder.path());
    session.game.send(Choice::Arena);
    assert!(play(&mut session, 6.0, idle, |game| arena(game).phase == Phase::Fight));
    play(&mut session, 1.5, idle, |_| false);
    let (tick, hash) = (session.game.state().tick(), session.game.state().hash());

    session.command(Command::Press(Action::Rewind));
    play(&mut session, 2.5, idle, |_| false);
    session.command(Command::Release(Action::Rewind));
    assert_eq!(arena(&session.game).phase, Phase::Breather);
    assert!(play(&mut session, 3.0, idle, |game| game.state().tick() == tick));
    assert_eq!(session.game.state().hash(), hash);
    let left_s = session.game.rewind_left_s().unwrap();
    assert!((left_s - (MOST_REWIND_S - 2.5)).abs() < 0.05, "{left_s} s left");
}

#[test]
fn the_course_can_be_flown_and_leaves_a_ghost_as_long_as_its_time() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session_in(folder.path());
    session.game.send(Choice::Flight);
    assert!(play(&mut session, 190.0, flyer, |game| race(game).end_tick.is_some()));
    let flown = race(&session.game);
    let time = flown.time(&session.game.world().level).unwrap_or_else(|| panic!("{flown:?}"));
    session.finish().unwrap();

    let files: Vec<_> = std::fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().path()).collect();
    let (ghost, _) =
        take::read(files.iter().find(|path| path.extension().is_some_and(|it| it == "take")).unwrap()).unwrap();
    assert!((ghost.duration_s() as f32 - seconds(time)).abs() < 1e-3, "{} s", ghost.duration_s());
    let feet_m = session.game.player_figure(1.0).world_from_stage.position;
    assert!(ghost.frames.last().unwrap().pose.hips_m.distance(feet_m) < 2.0);
}

#[test]
fn starting_one_game_ends_the_other() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session_in(folder.path());
    for (choice, wanted) in
        [(Choice::Flight, [0, 1]), (Choice::Arena, [1, 0]), (Choice::Flight, [0, 1]), (Choice::Neither, [0, 0])]
    {
        session.game.send(choice);
        play(&mut session, 0.1, idle, |_| false);
        let state = session.game.state();
        assert_eq!([state.all::<Arena>().count(), state.all::<Race>().count()], wanted);
    }
}
