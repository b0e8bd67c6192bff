use glam::vec2;

use super::*;
use crate::{Cast, Save};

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
    let changed = |at: usize| [&bytes[..at], &[bytes[at] ^ 2], &bytes[at + 1..]].concat();
    assert_eq!(refusal(b"HIERARCHY"), "this is not an Echoform save");
    assert_eq!(refusal(&changed(8)), "the save has version 3, and this Echoform reads up to 1");
    assert!(refusal(&bytes[..bytes.len() - 1]).contains("cut short"));
    assert!((12..bytes.len()).step_by(97).all(|at| refusal(&changed(at)).starts_with("the save is damaged")));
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
