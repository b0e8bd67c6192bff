//! A whole step with its snapshot, in the built-in level, alone and in a crowd.

#[allow(dead_code, reason = "the other benchmark uses the rest")]
#[path = "controller/levels.rs"]
mod levels;

use std::sync::Arc;

use echoform_assets::{Rigid, builtin};
use echoform_bench::{Bench, Cost};
use echoform_body::Tracking;
use echoform_sim::{Action, AvatarId, AxeMotion, Command, Game, Level, MAX_AXES, Routine, STEP_HZ, STEP_S, World};
use glam::{Quat, Vec2, Vec3, vec3};

/// Shadow-boxing with the left hand, from head and wrists alone, so that the whole estimator runs.
fn boxing(tick: u64) -> Tracking {
    let wave = (tick as f32 * STEP_S * 12.0).sin();
    let head = Rigid::new(vec3(0.03 * wave, 1.62, 0.0), Quat::from_rotation_y(0.2 * wave));
    let wrists = [vec3(-0.2, 1.1, -0.3 - 0.2 * wave), vec3(0.25, 1.0, -0.2)];
    Tracking::three_point(0.0, head, wrists.map(|wrist_m| Some(Rigid::new(wrist_m, Quat::IDENTITY))))
}

fn step(game: &mut Game) {
    game.step(&boxing(game.state().tick()));
}

/// A player who runs in a small circle, chased by echoes, with axes lying about and in the air.
fn crowd(world: &World, echoes: usize, axes: usize) -> Game {
    let mut game = Game::new(world.clone()).expect("the built-in world is valid");
    (0..360).for_each(|_| step(&mut game));
    let routine = Arc::new(Routine::new(&game.keep(3.0)));
    for throw in 0.. {
        if game.state().axes().len() >= axes {
            break;
        }
        // The last few go high, so that they are still flying during the measurement.
        let pitch_rad = if game.state().axes().len() + 3 >= axes { 1.5 } else { -0.2 };
        let aim = Quat::from_rotation_y(throw as f32) * Quat::from_rotation_x(pitch_rad);
        game.command(Command::Aim(Some(Rigid::new(Vec3::Y * 1.6, aim))));
        game.command(Command::Press(Action::Throw));
        (0..92).for_each(|_| step(&mut game));
    }
    (0..echoes).for_each(|_| game.summon(routine.clone(), AvatarId::default()));
    game.command(Command::Move(Vec2::Y * 0.6));
    game.command(Command::TurnSmoothly { degrees_per_s: 120.0 });
    (0..150).for_each(|_| step(&mut game));
    game
}

fn measure(bench: &mut Bench, (level, world): (&str, &World), echoes: usize, axes: usize) -> Cost {
    const STEPS: usize = 240;
    let mut game = crowd(world, echoes, axes);
    let state = game.state();
    let flying = state.axes().iter().filter(|axe| matches!(axe.motion, AxeMotion::Flying { .. })).count();
    let name = format!(
        "step in {level}, {} characters, {} axes ({flying} flying)",
        state.enemies().len() + 1,
        state.axes().len()
    );
    let first_tick = state.tick();
    let cost = bench.measure(&name, STEPS, |call| {
        // Every batch plays the same two seconds.
        if call == 0 {
            game.command(Command::Scrub { ticks_back: (game.history().end() - first_tick) as usize });
            step(&mut game);
            game.command(Command::Press(Action::Pause));
        }
        step(&mut game);
    });
    println!("    {:.0} times real time", 1e9 / f64::from(STEP_HZ) / cost.nanoseconds);
    cost
}

fn main() {
    let mut bench = Bench::start();
    let world = World::new(Level::new(&builtin::level()).expect("the built-in level is valid"));
    println!("one State is {} bytes", size_of::<echoform_sim::State>());
    let built_in = ("the built-in level", &world);
    measure(&mut bench, built_in, 0, 0);
    measure(&mut bench, built_in, 16, MAX_AXES);
    let [few, many] = [1, 10].map(|echoes| measure(&mut bench, built_in, echoes, 0));
    bench.compare("ten echoes / one", many, few);
    let [coarse, fine] = [("20,000 triangles", 100), ("200,000 triangles", 316)].map(|(name, cells)| {
        let hills = World::new(Level::new(&levels::hills(cells, 200.0 / cells as f32)).expect("a sound level"));
        measure(&mut bench, (name, &hills), 4, 0)
    });
    bench.compare("ten times the triangles over the same area", fine, coarse);
}
