use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::level::testing::{Random, block, strip};
use crate::{AvatarId, EnemyKind, Extensions, Level, NavMesh, WalkInput, Walker};

/// Has a boxer form with its feet here.
struct Summon(Vec3);

fn guided(world: World) -> Game {
    let summon = |play: &mut crate::Play| {
        for Summon(feet_m) in play.commands() {
            let routine = play.adopt(&EnemyKind::built_in()[0].routine);
            play.summon(routine, AvatarId::default(), Some(*feet_m));
        }
    };
    let mut game = Game::extended(world.clone(), Extensions::default().system(summon)).unwrap();
    game.set_navigation(Arc::new(NavMesh::build(&world.level, &world.tuning)));
    game
}

/// Whether an echo that forms at one point gets to attack a player at another within so many seconds.
fn reaches(game: &mut Game, from_m: Vec3, player_m: Vec3, seconds: u32) -> bool {
    game.command(Command::Place(player_m));
    game.send(Summon(from_m));
    game.command(Command::DismissEchoes);
    (0..seconds * 4).any(|quarter| count(&stand(game, 0.25), EventKind::EnemyWindUp) > 0 && quarter > 0)
}

fn yard() -> Scene {
    Scene::new(strip(&[(-15.0, 0.0), (15.0, 0.0)], 15.0)).marker("spawn", Vec3::ZERO)
}

fn pen() -> Scene {
    let walls =
        [([0.0, 1.5, 2.0], [3.0, 1.5, 0.1]), ([-3.0, 1.5, -1.0], [0.1, 1.5, 3.0]), ([3.0, 1.5, -1.0], [0.1, 1.5, 3.0])];
    walls.into_iter().fold(yard(), |scene, (centre_m, half_m)| scene.with(block(centre_m, half_m)))
}

#[test]
fn an_echo_goes_round_a_pen_only_with_a_mesh() {
    let mut game = guided(world_in(pen().placed(vec3(3.0, 0.0, 1.0), Quat::from_rotation_y(0.4))));
    let in_world = |point_m| vec3(3.0, 0.0, 1.0) + Quat::from_rotation_y(0.4) * point_m;
    assert!(reaches(&mut game, in_world(Vec3::Z * 6.0), in_world(Vec3::Z), 12));
    game.live.guide = Default::default();
    assert!(!reaches(&mut game, in_world(Vec3::Z * 6.0), in_world(Vec3::Z), 12));
    assert!(game.needs_navigation());
}

#[test]
fn an_echo_takes_the_stairs_or_the_ramp_up_and_the_ledge_down() {
    let stairs =
        (0..10).flat_map(|step| [0.2 * step as f32, 0.2 * (step + 1) as f32].map(|y| (12.0 - 0.22 * step as f32, y)));
    let stairs: Vec<_> = stairs.chain([(8.0, 2.0)]).rev().collect();
    for way_up in [&stairs[..], &[(8.0, 2.0), (12.0, 0.0)]] {
        let mut game = guided(world_in(yard().with(block([0.0, 1.0, -6.0], [2.0, 1.0, 2.0])).with(strip(way_up, 0.6))));
        assert!(reaches(&mut game, Vec3::ZERO, vec3(1.0, 2.0, -5.0), 15));
        assert!(reaches(&mut game, vec3(1.0, 2.0, -5.0), Vec3::ZERO, 3));
    }
}

#[test]
fn a_chase_replays_exactly_after_a_rewind() {
    let mut game = guided(world_in(pen()));
    [-2.0, 0.0, 2.0].into_iter().for_each(|x| game.send(Summon(vec3(x, 0.0, 6.0))));
    game.command(Command::Move(glam::Vec2::Y * 0.2));
    stand(&mut game, 6.0);
    let first = game.state().hash();
    game.command(Command::Press(Action::Rewind));
    stand(&mut game, 4.0);
    game.command(Command::Release(Action::Rewind));
    stand(&mut game, 4.0);
    assert_eq!(game.state().hash(), first);
}

/// Where a player gets to by walking at random for a while, with no jumps. The mesh has no say in it.
fn ramble(world: &World, from_m: Vec3, seconds: u32, random: &mut Random) -> Option<Vec3> {
    let (collision, mut input) = (world.level.at(0), WalkInput::default());
    let mut walker = Walker::new(Rigid::new(from_m, Quat::IDENTITY), &world.tuning);
    for tick in 0..(seconds + 2) * STEP_HZ {
        if tick % 240 == 0 {
            input.wish = if tick < seconds * STEP_HZ { random.yaw() * Vec3::X * 0.6 } else { Vec3::ZERO };
        }
        walker.step(&input, &world.tuning, &collision);
    }
    walker.is_grounded().then(|| walker.feet(&collision))
}

#[test]
fn an_echo_reaches_the_player_from_nearly_anywhere_in_an_arena_from_another_game() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/levels/zdm2.glb");
    if !path.exists() {
        // Written directly, past the harness's capture of output.
        return writeln!(std::io::stderr(), "SKIPPED an_echo_reaches_the_player: there is no {}", path.display())
            .unwrap();
    }
    let world = World::new(Level::new(&echoform_assets::read_model(&path).unwrap()).unwrap());
    let (mut game, mut random, (low_m, high_m)) = (guided(world.clone()), Random(1), world.level.bounds());
    let (mut tries, mut failures) = (0, Vec::new());
    while tries < 100 {
        let point_m = low_m + (high_m - low_m) * (random.point(0.5) + 0.5);
        let floor = world.level.at(0).ray(point_m, Vec3::NEG_Y * 4.0, crate::Layer::Characters).filter(|hit| hit.front);
        let Some(from_m) = floor.and_then(|floor| ramble(&world, floor.point, 0, &mut random)) else { continue };
        let Some(to_m) = ramble(&world, from_m, 30, &mut random).filter(|to_m| to_m.distance(from_m) > 8.0) else {
            continue;
        };
        tries += 1;
        if !reaches(&mut game, from_m, to_m, 45) {
            let stopped_m = game.state().enemies().last().map(|echo| echo.walker().feet(&game.collision()));
            failures.push((from_m, to_m, stopped_m));
        }
    }
    println!("{} of {tries} echoes arrived", tries - failures.len());
    assert!(failures.len() <= 5, "{} did not: {failures:?}", failures.len());
}
