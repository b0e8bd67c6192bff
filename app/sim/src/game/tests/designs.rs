use echoform_assets::{Bone, Take};

use super::*;
use crate::{AvatarId, Cast, EnemyDesign, EnemyKind, EnemyLine, Poser, Save};

fn facing(name: &str, ahead_m: f32) -> Game {
    game_in(open_floor().marker(&format!("enemy_{name}"), Vec3::NEG_Z * ahead_m))
}

#[test]
fn each_built_in_enemy_forms_at_its_spawner_and_hurts_a_player_who_stands_still() {
    for name in ["boxer", "Thrower.001", "brute"] {
        let mut game = facing(name, 6.0);
        assert_eq!(game.world().warnings(), [""; 0]);
        let events = stand(&mut game, 9.0);
        assert_eq!(count(&events, EventKind::Echo), 1, "{name}");
        assert!(count(&events, EventKind::PlayerHit) >= 2, "{name}: {}", count(&events, EventKind::PlayerHit));
    }
}

#[test]
fn a_spawner_waits_for_the_player_and_one_with_an_unknown_name_is_a_warning() {
    assert_eq!(count(&stand(&mut facing("boxer", 30.0), 1.0), EventKind::Echo), 0);
    let warnings = facing("ogre", 5.0).world().warnings();
    assert_eq!(warnings, [r#"node "enemy_ogre" stays empty: there is no enemy of that name"#]);
}

#[test]
fn the_thrower_throws_from_afar_and_kicks_from_near() {
    let first_attack = |ahead_m| {
        let (mut game, mut has_kicked, mut events) = (facing("thrower", ahead_m), false, Vec::new());
        while count(&events, EventKind::PlayerHit) == 0 && game.state().tick() < 1200 {
            events.extend(stand(&mut game, STEP_S));
            has_kicked |= game.state().enemies()[0].kicking().contains(&true);
        }
        (count(&events, EventKind::EnemyThrow), has_kicked, count(&events, EventKind::PlayerHit))
    };
    assert_eq!(first_attack(8.0), (1, false, 1));
    assert_eq!(first_attack(1.5), (0, true, 1));
}

#[test]
fn the_boxer_links_its_moves_with_no_jump_in_its_pose() {
    assert!(EnemyKind::built_in()[0].routine.chain.is_some());
    let (mut game, mut poser) = (facing("boxer", 2.0), Poser::default());
    let (mut wind_ups, mut last) = (Vec::new(), None);
    for _ in 0..600 {
        let starts_a_move = count(&stand(&mut game, STEP_S), EventKind::EnemyWindUp) > 0;
        let joints = game.enemy_figure(game.state(), &game.state().enemies()[0], &mut poser).world_joints();
        let hands_m = [Bone::LeftHand, Bone::RightHand].map(|bone| joints[bone].position);
        let before_m = last.replace(hands_m).unwrap_or(hands_m);
        if starts_a_move {
            // A move ends with the fists up, and the punch starts with them hanging.
            let moved_m = hands_m[0].distance(before_m[0]).max(hands_m[1].distance(before_m[1]));
            assert!(moved_m < 0.05, "tick {}: {moved_m}", game.state().tick());
            wind_ups.push(game.state().tick());
        }
    }
    assert!(wind_ups[2] - wind_ups[0] < 200, "{wind_ups:?}");
}

#[test]
fn a_crowd_takes_turns_two_at_a_time() {
    let extensions = crate::Extensions::default().system(|play| play.heal_player(100.0));
    let mut game = Game::extended(world_in(open_floor()), extensions).unwrap();
    (0..6).for_each(|_| game.summon(EnemyKind::built_in()[0].routine.clone(), AvatarId::default()));
    let mut have_attacked = std::collections::BTreeSet::new();
    for _ in 0..20 * STEP_HZ {
        stand(&mut game, STEP_S);
        let attackers = game.state().enemies().iter().filter(|enemy| enemy.wind_up() > 0.0).map(|enemy| enemy.id());
        assert!(attackers.clone().count() <= 2);
        have_attacked.extend(attackers);
    }
    assert_eq!(have_attacked.len(), 6);
}

#[test]
fn a_designed_enemy_is_saved_whole_and_shows_its_reach_and_hit_windows() {
    let (mut saved, mut loaded) = (facing("thrower", 6.0), facing("thrower", 6.0));
    stand(&mut saved, 1.2);
    let bytes = saved.save(Cast::default()).encode().unwrap();
    loaded.load(Save::decode(&bytes).unwrap(), saved.world().clone()).unwrap();
    let mut kinds = Vec::new();
    loaded.enemy_lines(&loaded.state().enemies()[0], &mut Poser::default(), |kind, _| kinds.push(kind));
    kinds.dedup();
    assert_eq!(kinds, [EnemyLine::Reach, EnemyLine::HitWindow, EnemyLine::Path]);
    assert_eq!(stand(&mut loaded, 4.0), stand(&mut saved, 4.0));
}

#[test]
fn a_design_is_written_as_it_is_read_and_a_bad_one_is_refused_with_its_place() {
    let [_, thrower, _] = EnemyDesign::built_in();
    assert_eq!(EnemyDesign::parse(&thrower.to_json()).unwrap(), thrower);
    let refusal = |from, to| {
        let design = EnemyDesign::parse(&thrower.to_json().replace(from, to));
        design.and_then(|it| it.routine(|_| Err(echoform_assets::Error::new("no file")))).unwrap_err().to_string()
    };
    assert_eq!(refusal("0.9", "9"), "pace is 9, not from 0.25 to 3");
    assert_eq!(refusal("\"axe\"", "\"\""), "moves[0]: it throws, but names no weapon");
    assert_eq!(refusal("builtin:kick", "kick.take"), "moves[1]: no file");
    assert!(refusal("health", "helth").contains("unknown field `helth`"));

    let refusal_of_stillness = |seconds: usize| {
        let still = Take { fps: 1.0, frames: vec![Default::default(); seconds + 1], ..Take::default() };
        let design = EnemyDesign::parse(&thrower.to_json().replace("builtin:throw", "still.take")).unwrap();
        design.routine(|_| Ok(still.clone())).unwrap_err().to_string()
    };
    assert_eq!(refusal_of_stillness(2), "moves[0]: it throws, but its take has no blow of a hand to throw with");
    assert_eq!(refusal_of_stillness(61), "moves[0]: it brings the moves to 61 s, and the limit is 60: trim them");
}
