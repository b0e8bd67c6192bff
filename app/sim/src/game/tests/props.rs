use echoform_assets::builtin;
use glam::vec2;

use super::*;
use crate::level::testing::block;
use crate::{AxeMotion, Cast, Extensions, Level, Prop, Save};

/// A box of a size and a mass, whose node is at its centre.
pub fn with_box(scene: Scene, centre_m: [f32; 3], size_m: [f32; 3], mass_kg: f32) -> Scene {
    let mut scene = scene.with(block(Vec3::ZERO, Vec3::from(size_m) / 2.0)).extra("mass", mass_kg);
    let name = format!("box at {centre_m:?}");
    (scene.node().local.translation, scene.node().name) = (centre_m.into(), name);
    scene
}

pub fn with_crates(scene: Scene, centres_m: &[[f32; 3]]) -> Scene {
    centres_m.iter().fold(scene, |scene, &centre_m| with_box(scene, centre_m, [0.5; 3], 5.0))
}

fn tower() -> Scene {
    with_crates(open_floor(), &[0.25, 0.75, 1.25, 1.75, 2.25].map(|y| [0.0, y, -3.0]))
}

fn centre_m(game: &Game, index: usize) -> Vec3 {
    game.state().props()[index].world_from_prop().position
}

fn all_sleep(game: &Game) -> bool {
    game.state().props().iter().all(Prop::is_asleep)
}

fn walk(game: &mut Game, stick: f32, seconds: f32) -> Vec<Event> {
    game.command(Command::Move(vec2(0.0, stick)));
    let events = stand(game, seconds);
    game.command(Command::Move(vec2(0.0, 0.0)));
    events
}

fn unarmed(scene: Scene) -> Game {
    Game::new(World { studio: true, ..world_in(scene) }).unwrap()
}

/// A light box on a shelf, just beyond the right hand at rest.
pub fn shelf() -> Scene {
    let scene = open_floor().with(block([0.2, 1.1, -0.65], [0.2, 0.02, 0.2]));
    with_box(scene, [0.2, 1.22, -0.55], [0.2; 3], 1.0)
}

pub fn reaching(ahead_m: f32) -> Tracking {
    right_wrist_at(vec3(0.2, 1.25, -ahead_m), 0.0)
}

#[test]
fn a_crate_falls_is_heard_and_sleeps_on_the_floor() {
    let mut game = game_in(with_crates(open_floor(), &[[3.0, 2.0, 0.0]]));
    let events = stand(&mut game, 2.0);
    assert_eq!(count(&events, EventKind::PropImpact), 1);
    assert!(all_sleep(&game));
    assert!(centre_m(&game, 0).distance(vec3(3.0, 0.25, 0.0)) < 0.005, "{}", centre_m(&game, 0));
}

#[test]
fn a_toppled_tower_rewinds_into_place_stands_and_falls_the_same_way_again() {
    let mut game = game_in(tower());
    stand(&mut game, 1.0);
    assert!(all_sleep(&game));
    let topple = |game: &mut Game| {
        walk(game, 1.0, 1.5);
        stand(game, 2.0);
        game.state().hash()
    };
    let rewind = |game: &mut Game| {
        game.command(Command::Scrub { ticks_back: game.state().tick() as usize - 120 });
        stand(game, STEP_S);
        tap(game, Action::Pause);
    };
    let fallen = topple(&mut game);
    assert!(centre_m(&game, 4).y < 1.5, "{}", centre_m(&game, 4));
    rewind(&mut game);
    stand(&mut game, 2.0);
    assert!(centre_m(&game, 4).distance(vec3(0.0, 2.25, -3.0)) < 0.01);
    rewind(&mut game);
    assert_eq!(topple(&mut game), fallen);
}

#[test]
fn a_tower_drops_after_a_load_from_the_tick_that_its_foot_was_despawned() {
    let extensions = Extensions::default().system(|play| {
        if play.tick() == 120 {
            play.entities.retain(|_, prop: &mut Prop| prop.index() != 0);
        }
    });
    let mut game = Game::extended(world_in(tower()), extensions).unwrap();
    stand(&mut game, 1.0);
    game.load(game.save(Cast::default()), game.world().clone()).unwrap();
    stand(&mut game, 1.0);
    assert!(centre_m(&game, 0).y < 0.3, "{}", centre_m(&game, 0));
}

#[test]
fn the_capsule_pushes_a_crate_along_but_not_a_boulder_nor_through_a_wall() {
    let pushed_m = |scene: Scene, mass_kg| {
        let mut game = game_in(with_box(scene, [0.0, 0.4, -1.5], [0.8; 3], mass_kg));
        let events = walk(&mut game, 0.4, 3.0);
        assert_eq!(count(&events, EventKind::Respawn), 0);
        assert!((centre_m(&game, 0).y - 0.4).abs() < 0.2, "{}", centre_m(&game, 0));
        -centre_m(&game, 0).z - 1.5
    };
    assert!(pushed_m(open_floor(), 10.0) > 2.0);
    assert!(pushed_m(open_floor(), 1000.0) < 0.01);
    assert!(pushed_m(open_floor().with(block([0.0, 1.0, -3.005], [9.0, 1.0, 0.005])), 10.0) < 1.12);
}

#[test]
fn the_player_stands_on_a_crate_and_rides_a_lift_with_it() {
    for lift_mps in [Vec3::ZERO, vec3(0.3, 0.3, 0.0)] {
        let scene = Scene::new(floor()).gliding(lift_mps).marker("spawn", Vec3::Y * 0.55);
        let mut game = game_in(with_box(scene, [0.0, 0.25, 0.0], [0.8, 0.5, 0.8], 10.0));
        stand(&mut game, 4.0);
        assert!(centre_m(&game, 0).distance(lift_mps * 4.0 + Vec3::Y * 0.25) < 0.05, "{}", centre_m(&game, 0));
        assert!(feet_m(&game).distance(centre_m(&game, 0) + Vec3::Y * 0.25) < 0.1, "{}", feet_m(&game));
        assert_eq!(all_sleep(&game), lift_mps == Vec3::ZERO);
    }
}

#[test]
fn a_crate_that_falls_on_the_player_crushes_nobody() {
    let mut game = game_in(with_crates(open_floor(), &[[0.05, 4.0, 0.0]]));
    assert_eq!(count(&stand(&mut game, 4.0), EventKind::Respawn), 0);
    assert!(feet_m(&game).length() < 0.3, "{}", feet_m(&game));
}

#[test]
fn a_prop_that_leaves_the_level_comes_back() {
    let mut game = game_in(with_crates(open_floor(), &[[3.0, 0.25, 0.0]]));
    game.live.entities.retain(|_, prop: &mut Prop| {
        prop.launch(vec3(100.0, 30.0, 0.0), Vec3::ZERO);
        true
    });
    stand(&mut game, 6.0);
    assert!(centre_m(&game, 0).x > 500.0);
    stand(&mut game, 3.0);
    assert!(centre_m(&game, 0).distance(vec3(3.0, 0.25, 0.0)) < 0.01);
}

#[test]
fn a_fast_prop_does_not_pass_through_a_moving_door() {
    let door = open_floor().with(block([3.0, 1.0, -5.25], [1.0, 1.0, 0.005])).gliding(Vec3::X * 0.01);
    let mut game = game_in(with_box(door, [3.0, 1.0, -2.0], [0.1; 3], 1.0));
    game.live.entities.retain(|_, prop: &mut Prop| {
        prop.launch(Vec3::NEG_Z * 60.0, Vec3::ZERO);
        true
    });
    stand(&mut game, 0.5);
    assert!(centre_m(&game, 0).z > -5.25, "{}", centre_m(&game, 0));
}

#[test]
fn a_punch_knocks_a_box_off_a_shelf_and_is_felt() {
    let mut game = unarmed(shelf());
    perform(&mut game, 1.0, |_| reaching(0.1));
    let events = perform(&mut game, 1.5, |time_s| reaching((0.1 + 3.0 * time_s).min(0.5)));
    let touch = events.iter().find(|event| event.kind == EventKind::PropTouch).expect("a touch");
    assert_eq!(touch.hand, Some(Side::Right));
    assert!(centre_m(&game, 0).y < 0.2, "{}", centre_m(&game, 0));
}

#[test]
fn a_bare_hand_picks_up_a_box_carries_it_and_throws_it() {
    let mut game = unarmed(shelf());
    perform(&mut game, 1.0, |_| reaching(0.27));
    game.command(Command::Grasp(Side::Right));
    let raised = |ahead_m: f32| right_wrist_at(vec3(0.2, 1.55, -ahead_m), 0.0);
    let events = perform(&mut game, 1.0, |time_s| reaching(0.27).lerp(&raised(0.05), (2.0 * time_s).min(1.0)));
    assert_eq!(count(&events, EventKind::Grab), 1);
    assert!(centre_m(&game, 0).y > 1.45, "{}", centre_m(&game, 0));

    perform(&mut game, 0.1, |time_s| raised(0.05 + 4.0 * time_s));
    game.command(Command::Release(Action::GripRight));
    let events = perform(&mut game, 1.0, |_| raised(0.45));
    assert_eq!(count(&events, EventKind::Throw), 1);
    assert!(centre_m(&game, 0).z < -2.5, "{}", centre_m(&game, 0));
}

#[test]
fn a_grasp_at_nothing_calls_no_axe() {
    let mut game = game_in(open_floor());
    game.command(Command::Grasp(Side::Left));
    stand(&mut game, 0.1);
    assert_eq!(game.state().axes().len(), 1);
}

#[test]
fn an_axe_sticks_in_a_crate_and_travels_with_it() {
    let scene = open_floor().with(block([0.0, 0.6, -5.0], [1.0, 0.6, 0.3]));
    let mut game = game_in(with_box(scene, [0.0, 1.6, -5.0], [0.8; 3], 4.0));
    stand(&mut game, 1.0);
    tap(&mut game, Action::Throw);
    stand(&mut game, 3.0);
    let axe = game.state().axes()[0];
    let AxeMotion::Lodged { platform, .. } = axe.motion else { panic!("{axe:?}") };
    assert_eq!(platform.prop(), Some(0));
    assert!(centre_m(&game, 0).z < -5.5, "{}", centre_m(&game, 0));
    assert!(axe.world_from_axe.position.distance(centre_m(&game, 0)) < 1.0);
}

#[test]
fn a_seesaw_tips_under_the_player() {
    let scene = with_box(Scene::new(floor()), [0.0, 0.4, 0.0], [4.0, 0.1, 1.0], 30.0).extra("hinge", "z");
    let mut game = game_in(scene.marker("spawn", vec3(1.5, 0.5, 0.0)));
    stand(&mut game, 3.0);
    assert!(centre_m(&game, 0).distance(Vec3::Y * 0.4) < 0.01);
    assert!(feet_m(&game).y < 0.25, "{}", feet_m(&game));
}

#[test]
fn a_save_finds_its_props_by_name_in_an_edited_level() {
    let [kept, lost, gained] = [[3.0, 2.0, 0.0], [5.0, 2.0, 0.0], [7.0, 2.0, 0.0]];
    let mut saved = game_in(with_crates(open_floor(), &[lost, kept]));
    stand(&mut saved, 2.0);
    let edited = world_in(with_crates(open_floor(), &[kept, gained]));
    let mut game = Game::new(edited.clone()).unwrap();
    game.load(Save::decode(&saved.save(Cast::default()).encode().unwrap()).unwrap(), edited).unwrap();
    assert_eq!(game.state().props().iter().map(Prop::index).collect::<Vec<_>>(), [0, 1]);
    assert_eq!(centre_m(&game, 0), centre_m(&saved, 1));
    assert!(centre_m(&game, 1).distance(gained.into()) < 1e-4);
}

#[test]
fn the_playgrounds_props_are_where_they_would_come_to_rest() {
    let level = Level::new(&builtin::level()).unwrap();
    assert_eq!(level.warnings(), [""; 0]);
    let mut game = Game::new(World::new(level)).unwrap();
    let before = game.state().props().to_vec();
    game.live.entities.retain(|_, prop: &mut Prop| {
        prop.launch(Vec3::ZERO, Vec3::ZERO);
        true
    });
    stand(&mut game, 2.0);
    assert!(all_sleep(&game));
    for (index, prop) in before.iter().enumerate() {
        let moved_m = centre_m(&game, index).distance(prop.world_from_prop().position);
        assert!(moved_m < 0.01, "{} moved {moved_m} m", game.world().level.props()[index].name);
    }
}
