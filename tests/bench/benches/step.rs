//! A whole step with its snapshot, in the built-in level, alone and in a crowd; then with props, and in a fight.

#[allow(dead_code, reason = "the other benchmark uses the rest")]
#[path = "controller/levels.rs"]
mod levels;

use std::sync::Arc;

use echoform_assets::{Model, Node, Rigid, Transform, builtin};
use echoform_bench::{Bench, Cost};
use echoform_body::Tracking;
use echoform_sim::{
    Action, AvatarId, AxeMotion, Command, EnemyKind, Extensions, Game, Level, MAX_AXES, NavMesh, Play, Poser, Prop,
    Routine, STEP_HZ, STEP_S, World,
};
use glam::{Quat, Vec2, Vec3, vec3};

const STEPS: usize = 240;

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
    let mut game = crowd(world, echoes, axes);
    let state = game.state();
    let flying = state.axes().iter().filter(|axe| matches!(axe.motion, AxeMotion::Flying { .. })).count();
    let name = format!(
        "step in {level}, {} characters, {} axes ({flying} flying)",
        state.enemies().len() + 1,
        state.axes().len()
    );
    replay(bench, &name, &mut game, STEPS, step)
}

/// Measures the same steps from the game's present tick in every batch, and counts their allocations.
fn replay(bench: &mut Bench, name: &str, game: &mut Game, steps: usize, mut play: impl FnMut(&mut Game)) -> Cost {
    let first_tick = game.state().tick();
    let mut call = |call| {
        if call == 0 {
            game.command(Command::Scrub { ticks_back: (game.history().end() - first_tick) as usize });
            step(game);
            game.command(Command::Press(Action::Pause));
        }
        play(game);
    };
    let cost = bench.measure(name, steps, &mut call);
    let allocations = allocation_counter::measure(|| (0..steps).for_each(&mut call)).count_total as f64 / steps as f64;
    println!(
        "    {:.0} times real time, {allocations:.1} allocations a step",
        1e9 / f64::from(STEP_HZ) / cost.nanoseconds
    );
    cost
}

/// The built-in level with copies of one of its crates in place of its props.
fn with_crates(centres_m: impl Iterator<Item = Vec3>) -> World {
    let mut model: Model = builtin::level();
    let crate_ = model.nodes[model.node_named("crate_1").expect("the yard has crates")].clone();
    model.nodes.iter_mut().for_each(|node| _ = node.extras.remove("mass").map(|_| node.mesh = None));
    let local = |translation| Transform { translation, ..Transform::IDENTITY };
    model.nodes.extend(centres_m.map(|centre_m| Node { parent: None, local: local(centre_m), ..crate_.clone() }));
    World::new(Level::new(&model).expect("a sound level"))
}

fn props(bench: &mut Bench) {
    // Stacks of five, in a ring that the player runs about inside.
    let stacks = |count: u8| {
        let foot_m = |stack: u8| (Vec3::Z * 7.0).rotate_y(f32::from(stack) * std::f32::consts::TAU / 40.0);
        (0..count).map(move |index| foot_m(index / 5) + Vec3::Y * (0.25 + 0.5 * f32::from(index % 5)))
    };
    let [none, asleep] = [("no props", 0), ("200 sleeping props", 200)]
        .map(|(name, count)| measure(bench, (name, &with_crates(stacks(count))), 0, 0));
    bench.compare("200 sleeping props / none", asleep, none);

    let block = (0..100_u8).map(|index| vec3(f32::from(index % 5), f32::from(index / 20), f32::from(index / 5 % 4)));
    let world = with_crates(block.map(|cell| cell * 0.5 + vec3(-1.0, 0.25, 4.0)));
    let burst = |play: &mut Play| {
        if play.tick() == 1 {
            play.entities.retain(|id, prop: &mut Prop| {
                let way = Vec3::X.rotate_y(id.0 as f32 * 2.4);
                prop.launch(way * 1.5 + Vec3::Y * 2.0 * prop.world_from_prop().position.y, way * 4.0);
                true
            });
        }
    };
    let mut game = Game::extended(world, Extensions::default().system(burst)).expect("a sound world");
    replay(bench, "step with 100 props tumbling in a heap", &mut game, STEPS, step);
    println!("    {} are awake at the end", game.state().props().iter().filter(|prop| !prop.is_asleep()).count());
}

/// Echoes that start out of sight in the arena and the yard, and the four nearest falling as ragdolls.
fn fight(bench: &mut Bench, world: &World) {
    let start = std::time::Instant::now();
    let mesh = Arc::new(NavMesh::build(&world.level, &world.tuning));
    println!("the built-in level's navigation mesh takes {:.2} s", start.elapsed().as_secs_f32());
    let stage = |play: &mut Play| match play.tick() {
        1 => {
            let routine = play.adopt(&EnemyKind::built_in()[0].routine);
            for place_m in [vec3(-42.0, 0.0, -6.0), vec3(-19.0, 0.0, 14.0)] {
                (0..8_u8).for_each(|it| {
                    _ = play.summon(routine, AvatarId::default(), Some(place_m + Vec3::X * 0.6 * f32::from(it)))
                });
            }
        }
        130 => {
            let doomed: Vec<_> =
                play.entities.query::<(&echoform_sim::Id, &echoform_sim::Enemy)>().iter().map(|(id, _)| *id).collect();
            doomed.iter().rev().take(4).for_each(|&id| play.hurt_enemy(id, 1000.0, Vec3::X));
        }
        _ => {}
    };
    let mut game = Game::extended(world.clone(), Extensions::default().system(stage)).expect("a sound world");
    game.set_navigation(mesh);
    game.command(Command::Move(Vec2::Y * 0.6));
    game.command(Command::TurnSmoothly { degrees_per_s: 120.0 });
    (0..130).for_each(|_| step(&mut game));
    // A ragdoll is worked out when it is first posed, so each batch starts with a new poser.
    let mut poser = Poser::default();
    replay(bench, "step with 16 echoes finding paths, 4 as ragdolls", &mut game, 200, |game| {
        if game.state().tick() == 130 {
            poser = Poser::default();
        }
        step(game);
        let fallen = game.state().enemies().iter().filter(|enemy| enemy.health() == 0.0);
        fallen.for_each(|enemy| _ = std::hint::black_box(game.enemy_figure(game.state(), enemy, &mut poser)));
    });
}

fn main() {
    let mut bench = Bench::start();
    let world = World::new(Level::new(&builtin::level()).expect("the built-in level is valid"));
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
    props(&mut bench);
    fight(&mut bench, &world);
}
