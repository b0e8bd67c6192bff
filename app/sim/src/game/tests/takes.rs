use echoform_assets::take::Place;
use echoform_assets::{Bone, Take};
use echoform_body::Emotion;
use glam::vec2;

use super::*;

/// How far a joint gets from where it starts, relative to the hips.
fn sweep_m(take: &Take, bone: Bone) -> f32 {
    let places_m =
        take.frames.iter().map(|frame| frame.pose.joints(&take.proportions)[bone].position - frame.pose.hips_m);
    let first_m = places_m.clone().next().unwrap();
    places_m.map(|place_m| place_m.distance(first_m)).fold(0.0, f32::max)
}

#[test]
fn a_kept_throw_has_the_arm_and_the_axe_and_the_tracked_body_is_still_there() {
    let mut game = game_in(open_floor());
    stand(&mut game, 1.0);
    tap(&mut game, Action::Throw);
    stand(&mut game, 1.0);
    let take = game.keep(1.2);
    assert!(sweep_m(&take, Bone::RightHand) < 0.01);
    assert!(sweep_m(&take.edited(), Bone::RightHand) > 0.5);
    assert!(matches!(take.props[0].at(0), Some(Place::Held { side: Side::Right, .. })));
    let Some(Place::Loose(last)) = take.props[0].at(take.frames.len() - 1) else { panic!("it was thrown") };
    assert!(last.position.distance(game.state().axes()[0].world_from_axe.position) < 0.02);
}

#[test]
fn a_kept_walk_has_legs_only_with_travel() {
    let mut game = game_in(open_floor());
    stand(&mut game, 1.0);
    game.command(Command::Move(vec2(0.0, 0.5)));
    stand(&mut game, 2.0);
    let mut take = game.keep(1.5);
    assert!(sweep_m(&take.edited(), Bone::LeftFoot) < 0.01);
    take.edit.root_motion = true;
    assert!(sweep_m(&take.edited(), Bone::LeftFoot) > 0.3);
}

#[test]
fn a_recording_has_the_prop_in_the_hand_and_the_expression() {
    let mut game = Game::new(World { studio: true, ..world_in(props::shelf()) }).unwrap();
    perform(&mut game, 1.0, |_| props::reaching(0.27));
    game.start_recording(0.0);
    [Command::Grasp(Side::Right), Command::Express(Some(Emotion::Happy))].into_iter().for_each(|it| game.command(it));
    perform(&mut game, 0.5, |_| props::reaching(0.27));
    let recorded = game.recorded().unwrap();
    let [sample] = game.recorded_props().collect::<Vec<_>>()[..] else { panic!("one prop moves") };
    assert!(matches!(sample.place, Place::Held { side: Side::Right, .. }));
    let in_stage_m = sample.place.in_stage(&recorded.frame, &recorded.proportions).position;
    assert!(in_stage_m.distance(game.state().props()[0].world_from_prop().position) < 0.01);
    assert!(recorded.face.is_some());
    assert_eq!(game.keep(0.2).faces.last(), recorded.face.as_ref());
}

#[test]
fn the_studio_empties_the_hands_and_sends_the_enemies_away_until_it_is_left() {
    let mut game = game_in(open_floor().marker("dummy", Vec3::NEG_Z * 5.0));
    tap(&mut game, Action::Echo);
    stand(&mut game, 1.0);
    game.set_world(World { studio: true, ..game.world().clone() }).unwrap();
    [Action::Throw, Action::GripLeft].into_iter().for_each(|action| tap(&mut game, action));
    stand(&mut game, 6.0);
    assert_eq!(game.state().axes(), []);
    assert!(game.state().enemies().iter().all(|enemy| enemy.solidity() == 0.0));

    game.set_world(World { studio: false, ..game.world().clone() }).unwrap();
    tap(&mut game, Action::Recall);
    assert_eq!(count(&stand(&mut game, 4.0), EventKind::DummyForms), 1);
    assert_eq!(game.state().axes().len(), 1);
}

#[test]
fn with_no_weapons_there_are_no_axes_even_from_before() {
    let mut game = game_in(open_floor().marker("axe", Vec3::X));
    game.set_world(World { weapons: crate::Weapon::parse_list("[]").unwrap().into(), ..game.world().clone() }).unwrap();
    tap(&mut game, Action::Throw);
    stand(&mut game, 1.0);
    assert_eq!(game.state().axes(), []);
}
