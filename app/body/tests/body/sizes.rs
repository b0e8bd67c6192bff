//! The player is the right size, whatever the headset and the runtime do.

use std::path::Path;

use echoform_assets::{BodyPose, Bone, Joints, Proportions};
use echoform_body::stream::{Reader, Replay, solve};
use echoform_body::{Calibration, Fusion, Pipeline, RawTracking, Tracking};

use crate::player::*;
use crate::sources::meta_body;

fn eyes_at(height_m: f32) -> Tracking {
    ready().transformed(at(0.0, height_m - 1.65, 0.0))
}

#[track_caller]
fn assert_height(player: &Player, height_m: f32) {
    assert_below((player.state.proportions.eye_height_m() - height_m).abs(), 0.01, "the error in the eye height");
}

#[track_caller]
fn assert_stands(joints: &Joints) {
    let [hip, knee, ankle] = [Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot].map(|bone| joints[bone].position);
    assert_below((knee - hip).angle_between(ankle - knee).to_degrees(), 35.0, "the knee's bend");
    assert_below(ankle.y, 0.15, "the ankle's height");
}

#[test]
fn a_lifted_headset_does_not_leave_the_player_squatting() {
    for (before_s, lifted_s, after_s) in [(3.0, 1.6, 0.5), (3.0, 5.0, 8.0), (0.0, 0.5, 6.0)] {
        let mut player = Player::default();
        player.play(before_s, |_| ready());
        player.hold(lifted_s, &eyes_at(1.9));
        assert_stands(&player.hold(after_s, &ready()));
        assert_height(&player, 1.65);
    }
}

#[test]
fn a_long_crouch_or_a_spell_in_a_low_stance_is_not_a_shorter_player() {
    for (low_m, low_s) in [(1.2, 30.0), (1.5, 8.0)] {
        let mut player = Player::default();
        player.hold(5.0, &ready());
        player.hold(low_s, &eyes_at(low_m));
        assert_height(&player, 1.65);
    }
}

#[test]
fn an_unmeasured_player_is_as_tall_as_their_eyes_are_high_and_that_is_called_a_guess() {
    for height_m in [1.2, 2.3] {
        let mut player = Player::default();
        assert_stands(&player.hold(1.0, &eyes_at(height_m)));
        assert_height(&player, height_m);
        assert!(player.state.height_is_guessed());
        player.state.calibrate();
        player.step(&eyes_at(height_m));
        assert!(!player.state.height_is_guessed());
    }
}

#[test]
fn seated_mode_stands_a_tall_sitter_up_whenever_it_is_switched_on() {
    for (sitting_m, standing_m) in [(1.3, 1.65), (1.42, 1.77)] {
        for off_s in [0.0, 3.0] {
            let mut player = Player::default();
            player.play(off_s, |_| eyes_at(sitting_m));
            player.pipeline.set_enabled("seated", true);
            assert_stands(&player.hold(3.0, &eyes_at(sitting_m)));
            assert_below((player.state.eyes().position.y - standing_m).abs(), 0.01, "the eyes");
        }
    }
}

/// A runtime's T-posed body of `scale` times the player's size, under their headset.
fn runtime_body(scale: f32, count: usize) -> RawTracking {
    let body = Proportions::default().scaled(scale);
    let eyes = at(0.0, 1.65, -0.09);
    let raised = BodyPose::rest(&body).transformed(at(0.0, 1.65 * (1.0 - scale), 0.0));
    let (fb_body, fb_skeleton) =
        (meta_body(&raised, &body, count, 0.0), meta_body(&BodyPose::rest(&body), &body, count, 0.0));
    RawTracking { head: Some(eyes.to_array()), fb_body, fb_skeleton, ..RawTracking::default() }
}

#[test]
fn a_smaller_skeleton_does_not_shrink_a_measured_player_now_or_after_a_restart() {
    for count in [70, 84] {
        let (mut fusion, mut player) = (Fusion::default(), Player::default());
        assert_eq!(player.state.calibration(), None);
        player.state.calibrate();
        player.step(&fusion.convert(&runtime_body(1.0, count)));
        assert_stands(&player.hold(2.0, &fusion.convert(&runtime_body(0.72, count))));
        assert_height(&player, 1.65);

        let kept = serde_json::to_string(&player.state.calibration().unwrap()).unwrap();
        let (mut first, mut player) = (runtime_body(0.72, count), Player::default());
        serde_json::from_str::<Calibration>(&kept).unwrap().restore(&mut first);
        assert_stands(&player.hold(1.0, &Fusion::default().convert(&first)));
        assert_height(&player, 1.65);
    }
}

#[test]
fn a_recorded_body_keeps_its_own_size_under_a_measured_player() {
    let (mut player, child) = (Player::default(), Proportions::default().scaled(0.7));
    player.state.calibrate();
    player.step(&ready());
    player.hold(1.5, &Tracking::from_pose(&BodyPose::rest(&child), &child, 0.0));
    assert_height(&player, child.eye_height_m());
    let mut measured = ready();
    measured.eye_height_m = Some(1.65);
    player.hold(1.5, &measured);
    assert_height(&player, 1.65);
}

#[test]
fn a_stream_in_centimetres_or_with_an_unusual_height_is_read_and_says_so() {
    for (bytes, height_m, said) in [
        (&include_bytes!("reports/cm.jsonl")[..], 1.66, "positions were read as centimetres"),
        (include_bytes!("reports/child.jsonl"), 1.19, "has no `eye_height`, so it was guessed"),
    ] {
        let [mut solved, mut played] = [(); 2].map(|()| Reader::from_bytes(bytes, Path::new("mine.jsonl")));
        let take = solve(&mut solved, &Pipeline::default(), None).unwrap();
        assert_below((take.proportions.eye_height_m() - height_m).abs(), 0.01, "the height");
        assert_stands(&take.frames[0].pose.joints(&take.proportions));
        Replay::new(&mut played).unwrap();
        for reader in [solved, played] {
            assert_eq!(reader.warnings().len(), 1);
            assert!(reader.warnings()[0].contains(said), "{:?}", reader.warnings());
        }
    }
}
