use std::f32::consts::PI;

use super::*;
use crate::level::testing::{Random, block};
use crate::{AxeMotion, MAX_AXES};

const SWING_S: f32 = 0.2;

/// An overarm throw of 0.45 m that is fastest half way. `flick_rad` is how far the wrist turns meanwhile.
fn swing(time_s: f32, flick_rad: f32) -> Tracking {
    let progress = (1.0 - (PI * (time_s / SWING_S).clamp(0.0, 1.0)).cos()) / 2.0;
    right_wrist_at(vec3(0.25, 1.45, -0.03 - 0.45 * progress), flick_rad * (0.5 - progress))
}

/// Lets go this long after the swing's fastest instant.
fn throw(game: &mut Game, late_s: f32, flick_rad: f32) {
    game.command(Command::Press(Action::GripRight));
    perform(game, 1.0, |_| swing(0.0, flick_rad));
    let release_s = SWING_S / 2.0 + late_s;
    perform(game, release_s, |time_s| swing(time_s, flick_rad));
    game.command(Command::Release(Action::GripRight));
    game.step(&swing(release_s, flick_rad));
}

/// The velocity of such a throw, less the player's own.
fn thrown_mps(game: &mut Game, late_s: f32, flick_rad: f32) -> Vec3 {
    throw(game, late_s, flick_rad);
    let AxeMotion::Flying { velocity_mps, .. } = game.state().axes()[0].motion else { panic!("it is still held") };
    velocity_mps - game.state().player().walker().velocity()
}

#[test]
fn a_throw_has_the_hands_speed_and_letting_go_late_keeps_it() {
    let on_time_mps = thrown_mps(&mut game_in(open_floor()), STEP_S, 0.0);
    let (hand_mps, gain) = (0.45 * PI / 2.0 / SWING_S, game_in(open_floor()).world().weapons[0].throw_gain);
    assert!((on_time_mps / gain).distance(Vec3::NEG_Z * hand_mps) < 0.1 * hand_mps, "{on_time_mps}");
    for late_s in [0.03, 0.05] {
        assert!(thrown_mps(&mut game_in(open_floor()), late_s, 0.0).length() > 0.95 * on_time_mps.length());
    }
}

#[test]
fn a_flick_of_the_wrist_adds_speed() {
    let [stiff, flicked] = [0.0, 1.2].map(|flick_rad| thrown_mps(&mut game_in(open_floor()), 0.03, flick_rad).length());
    assert!(flicked > 1.4 * stiff, "{flicked} against {stiff}");
}

#[test]
fn a_throw_is_the_same_at_any_heading_and_on_a_moving_platform() {
    let expected_mps = thrown_mps(&mut game_in(open_floor()), 0.03, 1.0);
    for degrees in [37.0_f32, 90.0, 180.0, -115.0] {
        let mut game = game_in(Scene::new(floor()).gliding(vec3(3.0, 1.0, -2.0)).marker("spawn", Vec3::Y * 0.02));
        game.command(Command::Turn { degrees });
        let velocity_mps = Quat::from_rotation_y(degrees.to_radians()) * thrown_mps(&mut game, 0.03, 1.0);
        assert!(game.state().player().walker().velocity().length() > 3.0);
        assert!(velocity_mps.distance(expected_mps) < 0.01, "{degrees}: {velocity_mps} against {expected_mps}");
    }
}

#[test]
fn cancelling_does_not_throw() {
    let mut game = game_in(open_floor());
    game.command(Command::Press(Action::GripRight));
    stand(&mut game, 0.1);
    game.set_suspended(true);
    game.command(Command::Release(Action::GripRight));
    stand(&mut game, 0.1);
    game.set_suspended(false);
    assert_eq!(count(&stand(&mut game, 0.1), EventKind::Throw), 0);
    assert_eq!((game.state().tick(), game.state().axes()[0].motion), (24, AxeMotion::Held(Side::Right)));
}

fn thin_wall(ahead_m: f32) -> Scene {
    open_floor().with(block([0.0, 0.0, -ahead_m - 0.005], [200.0, 200.0, 0.005]))
}

#[test]
fn the_animated_throw_sticks_under_the_crosshair_and_comes_back() {
    for ahead_m in [3.0, 5.0, 8.0, 13.0, 21.0] {
        let mut game = game_in(thin_wall(ahead_m));
        stand(&mut game, 0.5);
        tap(&mut game, Action::Throw);
        let events = stand(&mut game, 2.0);
        let impact = events.iter().find(|event| event.kind == EventKind::Impact).expect("an impact");
        assert!(impact.position_m.distance(vec3(0.0, 1.65, -ahead_m)) < 0.3, "{ahead_m}: {}", impact.position_m);
        let axe = game.state().axes()[0];
        assert!(matches!(axe.motion, AxeMotion::Lodged { .. }), "{axe:?}");
        assert!(axe.world_from_axe.position.y > 1.0, "{axe:?}");

        tap(&mut game, Action::Recall);
        assert_eq!(count(&stand(&mut game, 1.5), EventKind::Catch), 1);
        assert_eq!(
            game.state().axes().iter().map(|axe| axe.motion).collect::<Vec<_>>(),
            [AxeMotion::Held(Side::Right)]
        );
    }
}

#[test]
fn no_speed_or_spin_takes_any_part_of_an_axe_through_a_thin_wall() {
    let (mut game, mut random) = (game_in(thin_wall(4.0)), Random(7));
    let weapon = game.world().weapons[0].clone();
    let mut events = Vec::new();
    for _ in 0..10 {
        for _ in 0..MAX_AXES {
            let speed_mps = random.range(0.0, 1.0).powi(3) * 300.0;
            let velocity_mps = (random.point(1.0) + Vec3::NEG_Z).normalize() * speed_mps;
            let start = Rigid::new(vec3(0.0, 3.0, -3.2) + random.point(0.2), Quat::from_scaled_axis(random.point(3.0)));
            let motion = AxeMotion::Flying { velocity_mps, spin_rad_per_s: random.point(35.0) };
            crate::axe::add(&mut game.live.entities, crate::Axe::new(0, start, motion));
        }
        for _ in 0..60 {
            events.extend(stand(&mut game, STEP_S));
            for (axe, (point_m, _)) in
                game.state().axes().iter().flat_map(|axe| weapon.points_m().map(move |point| (axe, point)))
            {
                assert!(axe.world_from_axe.transform_point(point_m).z > -4.01, "{axe:?}");
            }
        }
    }
    assert!(count(&events, EventKind::Impact) > 200);
    assert!(count(&events, EventKind::Shatter) > 20);
}

#[test]
fn an_axe_let_go_beyond_a_wall_stays_this_side_of_it() {
    let mut game = game_in(thin_wall(0.35));
    throw(&mut game, 0.09, 0.0);
    stand(&mut game, 3.0);
    let axe = game.state().axes()[0];
    assert!(matches!(axe.motion, AxeMotion::Lodged { .. }), "{axe:?}");
    assert!(axe.world_from_axe.position.z > -0.35, "{axe:?}");
}

#[test]
fn a_spare_axe_can_be_grabbed_only_from_nearby() {
    let held_by_left = |rack_m: Vec3| {
        let mut game = game_in(open_floor().marker("axe", rack_m));
        perform(&mut game, 0.5, |_| swing(0.0, 0.0));
        game.command(Command::Press(Action::GripLeft));
        perform(&mut game, 0.1, |_| swing(0.0, 0.0));
        game.state().axes().iter().find(|axe| axe.motion == AxeMotion::Held(Side::Left)).map(|axe| axe.id)
    };
    assert_eq!(held_by_left(vec3(-0.25, 0.8, -0.1)), Some(1));
    assert_eq!(held_by_left(vec3(-3.0, 0.8, 0.0)), Some(2), "a new one forms instead");
}
