use glam::vec2;

use super::*;
use crate::player::Grasp;
use crate::{AvatarId, Axe, AxeMotion, Cast, Save};

fn arena() -> World {
    world_in(open_floor().marker("dummy", vec3(3.0, 0.0, -4.0)))
}

/// In mid-air, with an axe flying and an echo closing in.
fn busy_game() -> Game {
    let mut game = Game::new(arena()).unwrap();
    game.command(Command::Move(vec2(0.3, 0.0)));
    stand(&mut game, 0.1);
    [Action::Echo, Action::Throw, Action::Jump].into_iter().for_each(|action| tap(&mut game, action));
    game.command(Command::Move(vec2(0.0, 0.0)));
    stand(&mut game, 0.45);
    game
}

#[test]
fn a_loaded_game_goes_on_exactly_as_the_saved_one_does() {
    let (mut saved, mut loaded) = (busy_game(), Game::new(arena()).unwrap());
    let bytes = saved.save(Cast::default()).encode().unwrap();
    loaded.load(Save::decode(&bytes).unwrap(), arena()).unwrap();
    assert_eq!(stand(&mut loaded, 3.0), stand(&mut saved, 3.0));
    assert!(loaded.state() == saved.state());
}

#[test]
fn a_damaged_or_newer_save_is_refused() {
    let bytes = busy_game().save(Cast::default()).encode().unwrap();
    let refusal = |bytes: &[u8]| Save::decode(bytes).unwrap_err().to_string();
    let changed = |at: usize| [&bytes[..at], &[bytes[at] ^ 1], &bytes[at + 1..]].concat();
    assert_eq!(refusal(b"HIERARCHY"), "this is not an Echoform save");
    assert_eq!(refusal(&changed(8)), "the save has version 3, and this Echoform reads up to 2");
    assert!(refusal(&bytes[..bytes.len() - 1]).contains("cut short"));
    assert!((12..bytes.len()).step_by(97).all(|at| refusal(&changed(at)).starts_with("the save is damaged")));
}

#[test]
fn a_save_with_a_rotation_of_no_length_is_refused() {
    const COLLAPSED: Rigid = Rigid::new(Vec3::ZERO, Quat::from_xyzw(0.0, 0.0, 0.0, 0.0));
    let damages: [fn(&mut Game); 2] = [
        |game| game.live.player.grasps[0] = Some(Grasp { prop: 0, grip_from_prop: COLLAPSED }),
        |game| game.live.entities.query_mut::<&mut Axe>().into_iter().for_each(|axe| axe.world_from_axe = COLLAPSED),
    ];
    for damage in damages {
        let mut game = game_in(props::shelf());
        damage(&mut game);
        game.clear_history();
        let bytes = game.save(Cast::default()).encode().unwrap();
        let refusal = Save::decode(&bytes).and_then(|mut save| save.fit(game.world())).unwrap_err().to_string();
        assert!(refusal.contains("values that no game reaches"), "{refusal}");
    }
}

#[test]
fn a_save_finds_its_platform_by_name_in_an_edited_level() {
    let platform = |scene: Scene, name: &str, velocity_mps| {
        let mut scene = scene.with(floor()).gliding(velocity_mps);
        scene.node().name = name.into();
        scene
    };
    let start = || Scene::new(Vec::new()).marker("spawn", Vec3::Y * 0.02);
    let mut rider = game_in(platform(start(), "lift", Vec3::Y));
    stand(&mut rider, 2.0);
    let edited = world_in(platform(platform(start(), "trapdoor", Vec3::NEG_Y), "lift", Vec3::Y));
    let mut game = Game::new(edited.clone()).unwrap();
    game.load(rider.save(Cast::default()), edited).unwrap();
    assert_eq!(feet_m(&game), feet_m(&rider));
}

#[test]
fn a_calibrated_player_keeps_their_height_through_an_adults_save_and_a_change_of_level() {
    let child = || Tracking::standing(0.0).transformed(Rigid::new(Vec3::NEG_Y * 0.55, Quat::IDENTITY));
    let assert_is_child = |game: &mut Game| {
        perform(game, 1.0, |_| child());
        let eyes_m = game.state().player().body().proportions.eye_height_m();
        assert!((eyes_m - 1.1).abs() < 0.01, "{eyes_m}");
    };
    let mut game = Game::new(arena()).unwrap();
    game.command(Command::Calibrate);
    assert_is_child(&mut game);
    game.load(busy_game().save(Cast::default()), arena()).unwrap();
    assert_is_child(&mut game);
    game.set_world(world_in(open_floor())).unwrap();
    assert_is_child(&mut game);
}

/// It holds as many kinds of thing as can be going on at once, so that renaming or adding a field fails here.
#[test]
fn a_crowded_version_1_save_still_opens_whole() {
    let mut game = Game::new(arena()).unwrap();
    game.load(Save::decode(include_bytes!("version-1.save")).unwrap(), arena()).unwrap();
    let state = game.state();
    let has_axe = |moves: fn(AxeMotion) -> bool| state.axes().iter().any(|axe| moves(axe.motion));
    assert!(has_axe(|it| it == AxeMotion::Held(Side::Right)));
    assert!(has_axe(|it| matches!(it, AxeMotion::Lodged { .. })));
    assert!(has_axe(|it| matches!(it, AxeMotion::Returning { to: Side::Left, .. })));
    assert_eq!((state.tick(), state.fireballs().len(), state.enemies()[1].avatar()), (349, 1, AvatarId(7)));
    assert!(state.player().raw().fingers[0].is_some());
    assert!(state.player().flight().is_some());
    let events = stand(&mut game, 1.0);
    assert_eq!([EventKind::Thrust, EventKind::Throw].map(|kind| count(&events, kind)), [1, 1]);
}

#[test]
fn a_save_on_a_platform_that_is_gone_is_refused_and_changes_nothing() {
    let mut rider = game_in(Scene::new(floor()).gliding(Vec3::Y).marker("spawn", Vec3::Y * 0.02));
    stand(&mut rider, 0.5);
    let mut game = busy_game();
    let before = game.state().hash();
    assert!(
        game.load(rider.save(Cast::default()), arena()).unwrap_err().to_string().contains("does not fit its level")
    );
    assert_eq!(game.state().hash(), before);
}
