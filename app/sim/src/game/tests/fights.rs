use std::sync::Arc;

use super::*;
use crate::{AvatarId, Routine};

/// Two seconds with one straight punch at chest height in the middle.
fn jab(time_s: f32) -> Tracking {
    let stretch = (1.0 - (time_s - 1.0).abs() / 0.13).max(0.0);
    right_wrist_at(vec3(0.17, 1.3, -0.12).lerp(vec3(0.1, 1.35, -0.5), stretch), 0.0)
}

fn facing_a_boxer() -> Game {
    let mut performer = game_in(open_floor());
    perform(&mut performer, 2.0, jab);
    let routine = Routine::new(&performer.keep(1.8));
    assert_eq!(routine.strike_count(), 1);
    let mut game = game_in(open_floor());
    stand(&mut game, 0.2);
    game.summon(Arc::new(routine), AvatarId::default());
    game
}

/// How long the boxer takes to land its first blow on a player who stands still.
fn first_hit_s() -> f32 {
    let hit = stand(&mut facing_a_boxer(), 6.0).into_iter().find(|event| event.kind == EventKind::PlayerHit);
    hit.expect("a hit").tick as f32 * STEP_S - 0.2
}

#[test]
fn an_echo_of_standing_still_closes_in_and_never_hits() {
    let mut game = game_in(open_floor());
    stand(&mut game, 4.0);
    tap(&mut game, Action::Echo);
    let events = stand(&mut game, 15.0);
    assert_eq!((count(&events, EventKind::Echo), count(&events, EventKind::PlayerHit)), (1, 0));
    let echo_m = game.state().enemies()[0].walker().feet(&game.world().level.at(game.state().tick()));
    assert!(echo_m.distance(feet_m(&game)) < 2.0, "{echo_m}");
}

#[test]
fn each_punch_lands_once_and_enough_of_them_end_the_fight() {
    let mut game = facing_a_boxer();
    let events = stand(&mut game, 40.0);
    let hits: Vec<u64> =
        events.iter().filter(|event| event.kind == EventKind::PlayerHit).map(|event| event.tick).collect();
    assert_eq!(hits.len(), 9, "{hits:?}");
    assert!(hits.windows(2).all(|pair| pair[1] - pair[0] > 2 * u64::from(STEP_HZ)), "{hits:?}");
    assert_eq!((count(&events, EventKind::Defeat), game.state().enemies().len()), (1, 0));
}

#[test]
fn a_dodged_punch_misses() {
    let (mut game, dodge_s) = (facing_a_boxer(), first_hit_s() - 0.3);
    let events = perform(&mut game, dodge_s + 1.0, |time_s| {
        let aside_m = Vec3::X * 0.5 * ((time_s - dodge_s) / 0.2).clamp(0.0, 1.0);
        Tracking::standing(0.0).transformed(Rigid::new(aside_m, Quat::IDENTITY))
    });
    assert_eq!(count(&events, EventKind::PlayerHit), 0);
}

#[test]
fn a_raised_guard_blocks() {
    let events = perform(&mut facing_a_boxer(), first_hit_s() + 1.0, |_| right_wrist_at(vec3(0.02, 1.36, -0.22), 1.2));
    assert_eq!((count(&events, EventKind::Block), count(&events, EventKind::PlayerHit)), (1, 0));
}

#[test]
fn two_thrown_axes_destroy_an_echo() {
    let mut game = game_in(open_floor());
    stand(&mut game, 1.0);
    tap(&mut game, Action::Echo);
    stand(&mut game, 2.0);
    let events: Vec<Event> =
        [(); 2].iter().flat_map(|()| (tap(&mut game, Action::Throw), stand(&mut game, 1.5)).1).collect();
    assert_eq!((count(&events, EventKind::EnemyHit), count(&events, EventKind::Dissolve)), (2, 1));
    stand(&mut game, 1.0);
    assert!(game.state().enemies().is_empty());
}

#[test]
fn an_axe_hurts_once_however_it_rebounds() {
    for throw_s in [0.5, 0.6, 0.8] {
        let mut game = game_in(open_floor());
        stand(&mut game, 1.0);
        tap(&mut game, Action::Echo);
        stand(&mut game, throw_s);
        tap(&mut game, Action::Throw);
        assert_eq!(count(&stand(&mut game, 3.0), EventKind::EnemyHit), 1, "{throw_s}");
    }
}

#[test]
fn an_echo_of_the_animated_throw_strikes() {
    let mut game = game_in(open_floor());
    stand(&mut game, 1.0);
    tap(&mut game, Action::Throw);
    stand(&mut game, 1.0);
    tap(&mut game, Action::Echo);
    assert!(count(&stand(&mut game, 8.0), EventKind::PlayerHit) > 0);
}

#[test]
fn a_dummy_walks_its_beat_and_punches_fireballs_only_at_a_player_in_range() {
    let visit = |distance_m: f32| stand(&mut game_in(open_floor().marker("dummy", Vec3::NEG_Z * distance_m)), 8.0);
    let (near, far) = (visit(4.5), visit(12.0));
    assert!(count(&near, EventKind::Fireball) >= 2, "{near:?}");
    assert!(count(&near, EventKind::PlayerHit) >= 2, "{near:?}");
    assert_eq!(count(&far, EventKind::Fireball), 0);
    assert!(count(&far, EventKind::EnemyFootstep) > 8);
}

#[test]
fn an_echo_holds_the_axe_winds_up_and_throws_it_at_the_player_who_can_step_aside() {
    let fight = |dodges: bool| {
        let mut game = game_in(open_floor());
        stand(&mut game, 1.0);
        tap(&mut game, Action::Throw);
        stand(&mut game, 1.0);
        tap(&mut game, Action::Echo);
        let mut events = stand(&mut game, 0.9);
        assert_eq!(game.state().enemies()[0].held(), [None, Some(0)]);
        while count(&events, EventKind::EnemyThrow) == 0 && game.state().tick() < 1200 {
            events.extend(stand(&mut game, STEP_S));
        }
        assert_eq!(count(&events, EventKind::EnemyWindUp), 1);
        assert_eq!(game.state().enemies()[0].held(), [None; 2]);
        game.command(Command::Move(glam::Vec2::X * f32::from(dodges)));
        count(&stand(&mut game, 1.0), EventKind::PlayerHit)
    };
    assert_eq!([fight(false), fight(true)], [1, 0]);
}

#[test]
fn a_guard_that_is_moving_parries_and_staggers_the_echo() {
    let beating = |time_s: f32| right_wrist_at(vec3(0.02, 1.36, -0.22) + Vec3::X.rotate_z(50.0 * time_s) * 0.05, 1.2);
    let mut game = facing_a_boxer();
    let events = perform(&mut game, first_hit_s() + 0.3, beating);
    assert_eq!([EventKind::Parry, EventKind::PlayerHit].map(|kind| count(&events, kind)), [1, 0]);
    assert_eq!(count(&stand(&mut game, 2.0), EventKind::EnemyWindUp), 0);
}

#[test]
fn an_echos_blow_scatters_a_prop() {
    // On a post that is too thin to hide behind, at the height of the jab.
    let post = open_floor().with(crate::level::testing::block([0.0, 0.62, -0.33], [0.03, 0.62, 0.03]));
    let mut game =
        Game::new(World { studio: true, ..world_in(props::with_box(post, [0.0, 1.34, -0.33], [0.2; 3], 0.5)) })
            .unwrap();
    let mut performer = game_in(open_floor());
    perform(&mut performer, 2.0, jab);
    stand(&mut game, 1.0);
    game.summon(Arc::new(Routine::new(&performer.keep(1.8))), AvatarId::default());
    stand(&mut game, 5.0);
    assert!(game.state().props()[0].world_from_prop().position.y < 1.0);
}

#[test]
fn a_destroyed_echo_falls_to_the_floor_the_same_way_for_whoever_poses_it() {
    let mut game = game_in(open_floor());
    stand(&mut game, 1.0);
    tap(&mut game, Action::Echo);
    stand(&mut game, 2.0);
    let (mut watching, mut last) = (crate::Poser::default(), None);
    for step in 0..360 {
        if step % 150 == 0 && step < 300 {
            tap(&mut game, Action::Throw);
        }
        stand(&mut game, STEP_S);
        last = Some(game.enemy_figure(game.state(), &game.state().enemies()[0], &mut watching));
    }
    let (state, figure) = (game.state(), last.unwrap());
    assert_eq!(game.enemy_figure(state, &state.enemies()[0], &mut crate::Poser::default()), figure);
    for (bone, joint) in figure.world_joints().iter() {
        assert!((-0.15..0.75).contains(&joint.position.y), "{bone:?} is at {}", joint.position);
    }
}
