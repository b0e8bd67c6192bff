use echoform_assets::Bone;

use super::*;
use crate::level::testing::block;
use crate::{FlightPhase, Turn};

fn thrust(game: &mut Game, toward: Vec3) {
    game.command(Command::Aim(Some(Rigid::new(Vec3::Y, Quat::from_rotation_arc(Vec3::NEG_Z, toward.normalize())))));
    tap(game, Action::Thrust);
}

#[test]
fn a_thrust_winds_up_burns_glides_and_lands() {
    let mut game = game_in(open_floor().with(block([0.0, -1.0, 0.0], [500.0, 1.0, 500.0])));
    stand(&mut game, 0.5);
    thrust(&mut game, Vec3::NEG_Z);
    let mut phases = Vec::new();
    for _ in 0..12 * STEP_HZ {
        stand(&mut game, STEP_S);
        phases.push(game.state().player().flight().map(|flight| flight.phase()));
    }
    assert!((70..=73).contains(&phases.iter().filter(|&&phase| phase == Some(FlightPhase::WindUp)).count()));
    phases.dedup();
    let sequence = [FlightPhase::WindUp, FlightPhase::Burn, FlightPhase::CoolDown, FlightPhase::Level].map(Some);
    assert_eq!(phases, [&sequence[..], &[None]].concat());
    assert!(game.state().player().walker().is_grounded(), "{}", feet_m(&game));
    assert!(feet_m(&game).z < -25.0, "{}", feet_m(&game));
    assert_eq!(game.world().graph.current_state(game.state().player().graph(), "base"), Some("move"));
}

#[test]
fn a_somersault_shows_on_the_body_and_leaves_the_horizon_level() {
    let mut game = game_in(open_floor());
    stand(&mut game, 0.5);
    thrust(&mut game, vec3(0.0, 1.0, -1.0));
    stand(&mut game, 1.7);
    thrust(&mut game, vec3(0.0, -0.2, 1.0));
    stand(&mut game, 0.6);
    assert_eq!(game.state().player().flight().map(|flight| flight.turn()), Some(Turn::Back));
    assert!(game.state().player().walker().velocity().length() < 1.0);
    let hips = |game: &Game| {
        game.state().player().figure(&game.world().level.at(game.state().tick())).world_joints()[Bone::Hips]
    };
    let upside_down = hips(&game).rotation * Vec3::X;
    stand(&mut game, 0.6);
    assert!(upside_down.dot(hips(&game).rotation * Vec3::X) < -0.8, "it rolls over during the burn");
    assert!((game.world_from_viewer(1.0).rotation * Vec3::Y).distance(Vec3::Y) < 1e-6);
    assert!(game.state().player().walker().velocity().z > 8.0);
}

#[test]
fn flight_is_stopped_by_a_thin_wall() {
    let mut game = game_in(open_floor().with(block([0.0, 0.0, -6.005], [50.0, 50.0, 0.005])));
    stand(&mut game, 0.5);
    thrust(&mut game, Vec3::NEG_Z);
    stand(&mut game, 5.0);
    assert!((-5.76..-5.7).contains(&feet_m(&game).z), "{}", feet_m(&game));
    assert!(game.state().player().flight().is_none(), "{}", feet_m(&game));
}
