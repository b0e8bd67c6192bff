//! The whole game, played through its public interface.

mod axes;
mod designs;
mod extensions;
mod fights;
mod flight;
mod paths;
mod props;
mod saves;
mod takes;
mod time;

use echoform_assets::{Rigid, Side};
use echoform_body::Tracking;
use glam::{Quat, Vec3, vec3};

use crate::level::testing::{Scene, floor};
use crate::{Action, Command, Event, EventKind, Game, STEP_HZ, STEP_S, World};

fn world_in(scene: Scene) -> World {
    World::new(scene.level())
}

fn open_floor() -> Scene {
    Scene::new(floor()).marker("spawn", Vec3::ZERO)
}

fn game_in(scene: Scene) -> Game {
    Game::new(world_in(scene)).unwrap()
}

/// Plays with tracking that is a function of the time since the call, and gives what happened.
fn perform(game: &mut Game, seconds: f32, mut tracking: impl FnMut(f32) -> Tracking) -> Vec<Event> {
    let mut events = Vec::new();
    for step in 0..(seconds * STEP_HZ as f32).round() as u32 {
        game.step(&tracking(step as f32 * STEP_S));
        events.extend(game.events());
    }
    events
}

fn stand(game: &mut Game, seconds: f32) -> Vec<Event> {
    perform(game, seconds, |_| Tracking::standing(0.0))
}

fn tap(game: &mut Game, action: Action) {
    game.command(Command::Press(action));
    game.command(Command::Release(action));
}

fn count(events: &[Event], kind: EventKind) -> usize {
    events.iter().filter(|event| event.kind == kind).count()
}

fn feet_m(game: &Game) -> Vec3 {
    game.state().player().walker().feet(&game.world().level.at(game.state().tick()))
}

/// Standing, with the left arm down and the right wrist here, thumb up and tipped back by `pitch_rad`.
fn right_wrist_at(position_m: Vec3, pitch_rad: f32) -> Tracking {
    let wrist = |side: Side, position_m, pitch_rad| {
        Some(Rigid::new(position_m, Quat::from_rotation_x(pitch_rad) * Quat::from_rotation_z(-side.sign() * 1.57)))
    };
    let mut tracking = Tracking::standing(0.0);
    tracking.wrists = [wrist(Side::Left, vec3(-0.25, 0.95, -0.05), -1.3), wrist(Side::Right, position_m, pitch_rad)];
    tracking
}
