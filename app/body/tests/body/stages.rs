//! Each stage changes the bones as it should, and switching it off shows the difference.

use echoform_assets::{BodyPose, Bone, BoneMask, Joints, Proportions, Rigid};
use echoform_body::stages::{Calibrate, Mirror};
use echoform_body::{Context, Tracking};
use glam::{Quat, Vec3};

use crate::player::*;

fn with_right_wrist_moved(by_m: Vec3) -> Tracking {
    let mut tracking = ready();
    tracking.wrists[1] = tracking.wrists[1].map(|wrist| Rigid::new(wrist.position + by_m, wrist.rotation));
    tracking
}

#[test]
fn validation_hides_glitches_but_believes_a_move_that_lasts() {
    for glitch_m in [Vec3::Y * 0.6, Vec3::NAN, Vec3::INFINITY] {
        let motion =
            |time_s: f32| with_right_wrist_moved(if (0.5..0.53).contains(&time_s) { glitch_m } else { Vec3::ZERO });
        assert_below(largest_step_m(&Player::default().play(1.0, motion)), 0.002, "with validation");
        if glitch_m.is_finite() {
            assert!(largest_step_m(&Player::with("validate", false).play(1.0, motion)) > 0.3);
        }
    }
    let (mut player, moved) = (Player::default(), with_right_wrist_moved(Vec3::Y * 0.5));
    player.hold(0.2, &ready());
    let wrist_m = player.hold(1.0, &moved)[Bone::RightHand].position;
    assert_below(wrist_m.distance(moved.wrists[1].unwrap().position), 0.002, "after the move");
}

#[test]
fn a_half_second_dropout_holds_and_causes_no_jump() {
    let three_points = |time_s: f32| {
        let whole = tracked_dance(time_s);
        Tracking::three_point(whole.time_s, whole.head.unwrap(), whole.wrists)
    };
    type Loss = fn(Tracking) -> Tracking;
    let lose_wrist: Loss = |mut tracking| {
        (tracking.wrists[1], tracking.fingers[1]) = (None, None);
        tracking
    };
    let lose_body: Loss = |tracking| Tracking::three_point(tracking.time_s, tracking.head.unwrap(), [None; 2]);
    for (source, whole) in [("three points", &three_points as &dyn Fn(f32) -> Tracking), ("body", &tracked_dance)] {
        for (index, loss) in [lose_wrist, lose_body, |_| Tracking::default()].into_iter().enumerate() {
            let motion = |time_s: f32| if (1.0..1.5).contains(&time_s) { loss(whole(time_s)) } else { whole(time_s) };
            let frames = Player::default().play(3.0, motion);
            assert_below(largest_step_m(&frames), 0.025, &format!("{source}, loss {index}"));
            let hand_m = frames[359][Bone::RightHand].position;
            assert_below(hand_m.distance(whole(359.0 * DT_S).wrists[1].unwrap().position), 0.01, "afterwards");
        }
    }
    let held = |mut player: Player| {
        let before = player.hold(0.5, &ready());
        let moved_m = gap_m(&before, &player.hold(0.5, &lose_wrist(ready())));
        assert!(player.state.shown.estimated.contains(Bone::RightHand));
        moved_m
    };
    assert_below(held(Player::default()), 0.005, "while held");
    assert!(held(Player::with("bridge", false)) > 0.1);
}

#[test]
fn a_wrist_that_stays_lost_is_lowered_and_comes_back_smoothly() {
    let mut lost = ready();
    lost.wrists[1] = None;
    let frames = Player::default().play(5.0, |time_s| if (0.5..4.0).contains(&time_s) { lost } else { ready() });
    assert_below(frames[400][Bone::RightHand].position.y, 0.95, "the lost hand's height");
    assert_below(largest_step_m(&frames), 0.03, "the largest step");
}

#[test]
fn smoothing_steadies_a_slow_hand_but_not_the_head_or_a_fast_hand() {
    let tremble = |time_s: f32| Vec3::X * 0.001 * (time_s * 190.0).sin();
    let shake_m = |mut player: Player| largest_step_m(&player.play(1.0, |t| with_right_wrist_moved(tremble(t)))[60..]);
    assert_below(shake_m(Player::default()), 0.5 * shake_m(Player::with("smooth", false)), "tremble");

    let mut player = Player::default();
    player.hold(0.3, &ready());
    for step in 1..20 {
        let mut tracking = with_right_wrist_moved(Vec3::Y * 2.0 * DT_S * step as f32);
        tracking.head = Some(at(0.0, 1.65, 0.0) * Rigid::new(tremble(step as f32), Quat::IDENTITY));
        let hand_m = player.step(&tracking)[Bone::RightHand].position;
        assert_below(hand_m.distance(tracking.wrists[1].unwrap().position), 1e-4, "a fast hand's lag");
        assert_below(player.state.eyes().position.distance(tracking.head.unwrap().position), 1e-5, "the head's lag");
    }
}

#[test]
fn calibration_measures_height_and_span() {
    let measured = |player: &Player| {
        Vec3::new(player.state.proportions.eye_height_m(), player.state.proportions.wrist_span_m(), 0.0)
    };
    let mut player = Player::default();
    player.hold(0.1, &ready());
    player.hold(1.0, &t_pose(1.2, 1.1));
    assert_below((measured(&player).x - 1.65).abs(), 1e-3, "a crouch is not a shorter player");
    player.state.calibrate();
    let joints = player.hold(2.0, &t_pose(1.2, 1.1));
    assert_below(measured(&player).distance(Vec3::new(1.2, 1.1, 0.0)), 1e-3, "when asked");
    assert_below(joints[Bone::LeftFoot].position.y, 0.09, "the ankle's height");

    let mut player = Player::default();
    player.hold(0.1, &t_pose(1.4, 1.2));
    player.hold(4.0, &t_pose(1.85, 1.7));
    assert_below(measured(&player).distance(Vec3::new(1.85, 1.7, 0.0)), 1e-3, "on standing up");

    let (mut player, mut settings) = (Player::default(), Calibrate::default());
    (settings.eye_height_m, settings.wrist_span_m) = (Some(1.8), Some(1.5));
    player.pipeline.configure(&settings).unwrap();
    player.hold(0.1, &ready());
    assert_below(measured(&player).distance(Vec3::new(1.8, 1.5, 0.0)), 1e-3, "from settings");
}

#[test]
fn twenty_toggles_of_seated_mode_give_one_height() {
    let (mut player, seated) = (Player::default(), ready().transformed(at(0.0, -0.45, 0.0)));
    for toggle in 0..40 {
        player.pipeline.set_enabled("seated", toggle % 2 == 0);
        let hips_m = player.hold(0.25, &seated)[Bone::Hips].position.y;
        let (eyes_m, lift_m) = if toggle % 2 == 0 { (1.65, 0.45) } else { (1.2, 0.0) };
        assert_below(
            (player.state.eyes().position.y - eyes_m).abs() + (player.state.lift_m - lift_m).abs(),
            1e-4,
            "height",
        );
        assert_eq!(hips_m > 0.9, toggle % 2 == 0);
    }
    player.pipeline.set_enabled("seated", true);
    player.hold(0.1, &seated);
    player.hold(1.0, &seated.transformed(at(0.0, -0.1, 0.0)));
    player.state.calibrate();
    player.hold(1.0, &seated.transformed(at(0.0, -0.1, 0.0)));
    assert_below((player.state.eyes().position.y - 1.65).abs(), 1e-4, "after calibrating in a lower chair");
}

#[test]
fn mirror_swaps_the_shown_sides_and_leaves_the_performance() {
    let raised = with_right_wrist_moved(Vec3::Y * 0.5);
    let (mut plain, mut mirrored) = (Player::default(), Player::with("mirror", true));
    let (a, b) = (plain.hold(0.5, &raised), mirrored.hold(0.5, &raised));
    assert_below((b[Bone::LeftHand].position.y - a[Bone::RightHand].position.y).abs(), 1e-4, "the raised hand");
    assert_eq!(mirrored.state.performed, plain.state.performed);
    assert_below(
        Tracking::from_pose(&mirrored.state.shown.pose, &mirrored.state.proportions, 0.0)
            .head
            .unwrap()
            .position
            .distance(raised.head.unwrap().position),
        1e-4,
        "eyes",
    );

    let mut across = Mirror::default();
    across.across_stage = true;
    mirrored.pipeline.configure(&across).unwrap();
    let joints = mirrored.hold(1.0, &raised.transformed(at(1.0, 0.0, 0.0)));
    assert_below((joints[Bone::Head].position.x + 1.0).abs(), 1e-3, "across the stage");
}

#[test]
fn delay_shows_the_past() {
    let (now, late) =
        (Player::default().play(2.0, tracked_dance), Player::with("delay", true).play(2.0, tracked_dance));
    assert_below(gap_m(&late[200], &now[140]), 1e-5, "half a second ago");
    assert!(gap_m(&late[200], &now[200]) > 0.1);
}

fn animated(
    mut player: Player,
    tracking: &Tracking,
    animation: &BodyPose,
    [legs, upper]: [f32; 2],
) -> (Joints, Player) {
    player.hold(0.5, tracking);
    let context =
        Context { animation: Some(animation), legs_weight: legs, upper_body_weight: upper, ..Context::new(DT_S) };
    (player.step_in(tracking, context), player)
}

#[test]
fn blending_changes_only_the_masked_bones() {
    let rest = BodyPose::rest(&Proportions::default());
    let (_, player) = animated(Player::with("blend", true), &tracked_dance(0.0), &rest, [0.0; 2]);
    let (performed, shown, mask) = (player.state.performed, player.state.shown, BoneMask::subtree(Bone::LeftShoulder));
    for bone in Bone::ALL {
        let wanted = if mask.contains(bone) { rest.local[bone] } else { performed.pose.local[bone] };
        assert!(shown.pose.local[bone].dot(wanted).abs() > 0.99999, "{bone:?}");
    }
    assert_eq!((performed.estimated, shown.estimated), (BoneMask::NONE, mask));
}

#[test]
fn the_legs_give_way_beneath_a_tracked_upper_body() {
    let mut stride = BodyPose::rest(&Proportions::default());
    stride.local[Bone::LeftUpperLeg] = Quat::from_rotation_x(0.5);
    for crouch_m in [0.0, 0.3] {
        let mut tracking = ready().transformed(at(0.0, -crouch_m, 0.0));
        tracking.eye_height_m = Some(1.65);
        let (still, _) = animated(Player::default(), &tracking, &stride, [0.0; 2]);
        let (walking, player) = animated(Player::default(), &tracking, &stride, [1.0, 0.0]);
        assert_below(walking[Bone::LeftFoot].position.z - walking[Bone::RightFoot].position.z, -0.3, "the stride");
        assert_below((walking[Bone::RightFoot].position.y - 0.08).abs(), 0.02, "the standing foot's height");
        assert_below(walking[Bone::RightHand].position.distance(still[Bone::RightHand].position), 1e-4, "the hand");
        assert_below(gap_m(&player.state.performed.pose.joints(&player.state.proportions), &still), 1e-5, "the take");
    }
    let (_, player) = animated(Player::default(), &ready(), &dance(1.0), [1.0; 2]);
    for bone in &Bone::ALL[1..] {
        assert_below(player.state.shown.pose.local[*bone].angle_between(dance(1.0).local[*bone]), 0.01, bone.name());
    }
}
