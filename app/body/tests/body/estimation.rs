//! What the estimator promises, on motions that it was not trained on.

use std::cell::Cell;
use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::path::Path;

use echoform_assets::{Bone, BoneMask, Joints, Proportions, Rigid, Side, TakeFrame};
use echoform_body::stages::Estimate;
use echoform_body::{Pipeline, Registry, Solved, Tracking, wrist_from_hand_joint};
use glam::{Quat, Vec3};
use serde_json::json;

use crate::player::*;

fn lean_rad(joints: &Joints) -> f32 {
    (joints[Bone::Neck].position - joints[Bone::Hips].position).angle_between(Vec3::Y)
}

fn standing_player() -> Player {
    let mut player = Player::default();
    player.hold(0.5, &ready());
    player
}

/// Eases from `ready` to a head and wrists over two seconds, and rests there for one.
fn moving_to(target: Tracking) -> Vec<Joints> {
    standing_player().play(3.0, |time_s| ready().lerp(&target, 0.5 - 0.5 * (time_s.min(2.0) * FRAC_PI_2).cos()))
}

fn carrying_hands(head: Rigid, hands_from_head_m: Vec3) -> Tracking {
    let mut tracking = ready();
    tracking.head = Some(head);
    for (wrist, side) in tracking.wrists.iter_mut().flatten().zip(Side::BOTH) {
        wrist.position = head.position + hands_from_head_m * Vec3::new(side.sign(), 1.0, 1.0);
    }
    tracking
}

#[test]
fn a_head_alone_stands_upright_and_still_with_hanging_arms() {
    let mut player = Player::default();
    let frames = player.play(4.0, |_| Tracking::standing(0.0));
    assert_below(gap_m(&frames[0], &frames[479]), 0.002, "drift");
    let joints = &frames[479];
    assert_below(lean_rad(joints), 0.06, "lean");
    for side in Side::BOTH {
        let at = |bone: Bone| joints[bone.on(side)].position;
        let bend_rad = |a: Bone, b: Bone, c: Bone| (at(b) - at(a)).angle_between(at(c) - at(b));
        assert_below(bend_rad(Bone::LeftUpperLeg, Bone::LeftLowerLeg, Bone::LeftFoot), 0.3, "the knee's bend");
        assert_below(bend_rad(Bone::LeftUpperArm, Bone::LeftLowerArm, Bone::LeftHand), 0.7, "the elbow's bend");
        assert_below((at(Bone::LeftFoot).y - 0.08).abs(), 0.01, "the ankle's height");
        assert_below(at(Bone::LeftHand).y, 0.95, "the hand's height");
        assert!(at(Bone::LeftLowerArm).z > at(Bone::LeftHand).z);
        assert!(at(Bone::LeftHand).x * side.sign() > 0.2);
    }
    assert_eq!(player.state.shown.estimated, !BoneMask::NONE.with(Bone::Head));
}

#[test]
fn a_fully_tracked_body_passes_through() {
    let mut player = Player::default();
    for (step, joints) in player.play(3.0, tracked_dance).iter().enumerate() {
        assert_below(gap_m(joints, &dance(step as f32 * DT_S).joints(&Proportions::default())), 0.012, "error");
    }
    assert_eq!(player.state.performed.estimated, BoneMask::NONE);
}

#[test]
fn looking_round_does_not_swing_the_torso() {
    let frames = standing_player().play(4.0, |time_s| {
        let head = looking(1.0 * (time_s * 3.0).sin(), 0.7 * (time_s * 2.0).sin());
        Tracking::three_point(0.0, head, ready().wrists)
    });
    for joints in &frames {
        assert_below(
            joints[Bone::UpperChest].rotation.angle_between(frames[0][Bone::UpperChest].rotation),
            0.17,
            "chest",
        );
        assert_below(joints[Bone::LeftToes].position.distance(frames[0][Bone::LeftToes].position), 0.001, "feet");
    }
}

#[test]
fn turning_round_brings_the_body_and_feet() {
    let turned = |time_s: f32| Rigid::new(Vec3::ZERO, Quat::from_rotation_y(time_s.min(3.0) * FRAC_PI_2));
    let frames = standing_player().play(6.0, |time_s| ready().transformed(turned(time_s)));
    for bone in [Bone::Hips, Bone::UpperChest, Bone::LeftFoot, Bone::RightFoot] {
        assert_below(frames[719][bone].forward().angle_between(Vec3::X), 0.55, bone.name());
    }
    assert_below(largest_step_m(&frames), 0.03, "the largest step");
}

#[test]
fn crouching_and_bending_differ() {
    let crouch = moving_to(carrying_hands(at(0.0, 1.2, -0.1), Vec3::new(0.2, -0.45, -0.15)))[359];
    let bowed = Rigid::new(Vec3::new(0.0, 1.2, -0.5), Quat::from_rotation_x(-1.2));
    let bend = moving_to(carrying_hands(bowed, Vec3::new(0.2, -0.5, 0.15)))[359];
    assert_below(lean_rad(&crouch) + 0.5, lean_rad(&bend), "lean");
    assert_below(crouch[Bone::Hips].position.y + 0.2, bend[Bone::Hips].position.y, "the hips' height");
}

#[test]
fn shoulders_follow_the_reach() {
    let shoulder_m =
        |hands_m: Vec3| moving_to(carrying_hands(looking(0.0, 0.0), hands_m))[359][Bone::RightUpperArm].position;
    let rest_m = shoulder_m(Vec3::new(0.2, -0.5, -0.15));
    assert!(shoulder_m(Vec3::new(0.2, 0.3, 0.05)).y > rest_m.y + 0.02);
    assert!(shoulder_m(Vec3::new(0.2, -0.22, -0.45)).z < rest_m.z - 0.02);
}

#[test]
fn elbows_never_flip_wherever_the_hands_go_and_however_they_spin() {
    let frames = standing_player().play(20.0, |time_s| {
        let share = (time_s * 0.5).min(1.0);
        let (around, up) = (0.6 + 1.7 * (time_s * 0.9).sin(), 1.5 * (time_s * 1.3).sin());
        let reach_m = 0.36 + 0.12 * (time_s * 0.7).sin();
        let position = Vec3::new(0.19, 1.4, 0.1)
            + Quat::from_rotation_y(-around) * Quat::from_rotation_x(up) * Vec3::NEG_Z * reach_m;
        let spun = Rigid::new(position, Quat::from_rotation_y(time_s * 1.1) * Quat::from_rotation_z(time_s * 2.0));
        let mut tracking = ready();
        tracking.wrists[1] = tracking.wrists[1]
            .map(|wrist| if share < 1.0 { wrist.lerp(Rigid::new(position, wrist.rotation), share) } else { spun });
        tracking
    });
    let elbow_m = |joints: &Joints| joints[Bone::RightLowerArm].position;
    let largest_m = frames.windows(2).map(|pair| elbow_m(&pair[0]).distance(elbow_m(&pair[1]))).fold(0.0, f32::max);
    assert_below(largest_m, 0.04, "the elbow's largest step");
}

#[test]
fn hands_behind_the_head_or_back_put_the_elbows_out_and_leave_the_body_facing_forward() {
    for (hands_m, roll_rad) in [(Vec3::new(0.09, -0.02, 0.22), 0.3), (Vec3::new(0.08, -0.6, 0.27), -0.6)] {
        let mut target = carrying_hands(looking(0.0, 0.0), hands_m);
        for (wrist, side) in target.wrists.iter_mut().flatten().zip(Side::BOTH) {
            // The fingers point inward, and the palms toward the head or away from the back.
            let inward = Quat::from_rotation_z(side.sign() * (PI - roll_rad))
                * Quat::from_rotation_x(FRAC_PI_2 * roll_rad.signum());
            *wrist = wrist_from_hand_joint(Rigid::new(wrist.position, inward), side);
        }
        let joints = moving_to(target)[359];
        assert_below(joints[Bone::UpperChest].forward().angle_between(Vec3::NEG_Z), 0.35, "the chest's turn");
        assert!(joints[Bone::RightLowerArm].position.x > 0.2, "{}", joints[Bone::RightLowerArm].position);
    }
}

#[test]
fn lying_and_sitting_keep_the_body_above_the_floor() {
    let head = |y: f32, z: f32, pitch_rad: f32| Rigid::new(Vec3::new(0.0, y, z), Quat::from_rotation_x(pitch_rad));
    for (name, target, feet_z) in [
        ("on the back", carrying_hands(head(0.2, 0.8, 1.5), Vec3::new(0.28, -0.12, -0.65)), -1.0),
        ("on the front", carrying_hands(head(0.22, -0.8, -1.0), Vec3::new(0.3, -0.15, -0.1)), 1.0),
        ("sitting", carrying_hands(head(0.75, 0.0, 0.0), Vec3::new(0.2, -0.45, -0.2)), 0.0),
    ] {
        let frames = moving_to(target);
        // A knee that flips moves several times as far as this.
        assert_below(largest_step_m(&frames), 0.15, name);
        let joints = &frames[359];
        for &bone in Bone::ALL.iter().filter(|bone| !bone.is_finger()) {
            assert!(joints[bone].position.y > -0.05, "{name}: {bone:?} is at {}", joints[bone].position);
        }
        assert_below(joints[Bone::Hips].position.y, 0.4, name);
        let to_feet_m = joints[Bone::LeftFoot].position - joints[Bone::Head].position;
        assert!(feet_z == 0.0 || to_feet_m.z * feet_z > 1.2, "{name}: {to_feet_m}");
    }
}

/// The farthest that the toes travel between touching the floor and leaving it, and how many steps there are.
fn slide_m_and_steps(frames: &[Joints], toes: Bone) -> (f32, usize) {
    let is_down = |joints: &Joints| joints[toes].position.y < 0.0205;
    let contacts: Vec<_> = frames.chunk_by(|a, b| is_down(a) == is_down(b)).filter(|run| is_down(&run[0])).collect();
    let slide_m = |run: &&[Joints]| {
        run.iter().map(|joints| joints[toes].position.distance(run[0][toes].position)).fold(0.0, f32::max)
    };
    (contacts.iter().map(slide_m).fold(0.0, f32::max), contacts.len() - 1)
}

#[test]
fn a_planted_foot_slides_under_a_centimetre() {
    let swaying =
        standing_player().play(4.0, |t| ready().transformed(at(0.06 * (t * 2.0).sin(), -0.1 * t.sin().powi(2), 0.0)));
    assert_eq!(slide_m_and_steps(&swaying, Bone::LeftToes).1, 0);
    assert_below(slide_m_and_steps(&swaying, Bone::LeftToes).0, 0.001, "swaying");
    for velocity_mps in [Vec3::NEG_Z * 0.3, Vec3::NEG_Z, Vec3::Z * 0.6, Vec3::X * 0.5] {
        let frames = standing_player().play(9.0, |time_s| {
            let travelled_s = time_s.min(6.0) - (TAU * time_s.min(6.0) / 6.0).sin() * 6.0 / TAU * 0.3;
            let bob_m = Vec3::Y * -0.03 * (time_s * 4.0).min(1.0);
            ready().transformed(Rigid::new(velocity_mps * travelled_s + bob_m, Quat::IDENTITY))
        });
        for toes in [Bone::LeftToes, Bone::RightToes] {
            let (slide_m, steps) = slide_m_and_steps(&frames, toes);
            assert_below(slide_m, 0.01, &format!("at {velocity_mps}"));
            assert!((3..14).contains(&steps), "{steps} steps at {velocity_mps}");
            assert_below(
                (frames[1079][toes].position - frames[1079][Bone::Hips].position).with_y(0.0).length(),
                0.3,
                "at the end",
            );
        }
    }
}

#[test]
fn extra_trackers_improve_the_estimate() {
    let error_m = |trackers: &[Bone]| {
        let frames = Player::default().play(4.0, |time_s| {
            let whole = tracked_dance(time_s);
            let mut tracking = Tracking::three_point(whole.time_s, whole.head.unwrap(), whole.wrists);
            (tracking.proportions, tracking.fingers) = (whole.proportions, whole.fingers);
            trackers.iter().for_each(|&bone| tracking.set_joint(bone, whole.joint(bone)));
            tracking
        });
        let truth = |step: usize| dance(step as f32 * DT_S).joints(&Proportions::default());
        frames.iter().enumerate().map(|(step, joints)| gap_m(joints, &truth(step))).sum::<f32>() / frames.len() as f32
    };
    use Bone::*;
    let all = [Hips, LeftFoot, RightFoot, UpperChest, LeftLowerArm, RightLowerArm, LeftLowerLeg, RightLowerLeg];
    let [none, three, eight] = [0, 3, 8].map(|count| error_m(&all[..count]));
    assert!(eight < 0.8 * three, "{none}, {three}, {eight}");
    assert!(three < 0.8 * none, "{none}, {three}, {eight}");
    assert!(eight < 0.05, "{none}, {three}, {eight}");
}

#[test]
fn a_mirrored_performance_gives_the_mirrored_upper_body() {
    let solve = |mirrored: bool| {
        let mut player = Player::default();
        player.play(2.0, |time_s| {
            let pose = if mirrored { dance(time_s).mirrored() } else { dance(time_s) };
            let whole = Tracking::from_pose(&pose, &Proportions::default(), 0.0);
            Tracking::three_point(0.0, whole.head.unwrap(), whole.wrists)
        });
        player.state
    };
    let (plain, twin) = (solve(false), solve(true));
    assert_below(
        gap_m(&plain.shown.pose.joints(&plain.proportions), &twin.shown.pose.mirrored().joints(&twin.proportions)),
        0.002,
        "gap",
    );
}

/// Lowers the head and moves it back as on sitting down, to end with the hands over the thighs.
fn sitting_down(time_s: f32) -> Tracking {
    let keys = [
        (0.0, ready()),
        (
            1.0,
            carrying_hands(
                Rigid::new(Vec3::new(0.0, 1.22, -0.12), Quat::from_rotation_x(-0.35)),
                Vec3::new(0.2, -0.55, -0.05),
            ),
        ),
        (1.9, carrying_hands(at(0.0, 1.2, 0.33), Vec3::new(0.17, -0.55, -0.2))),
    ];
    let [(from_s, from), (to_s, to)] = if time_s < 1.0 { [keys[0], keys[1]] } else { [keys[1], keys[2]] };
    from.lerp(&to, 0.5 - 0.5 * (PI * ((time_s - from_s) / (to_s - from_s)).min(1.0)).cos())
}

#[test]
fn a_chair_looks_like_a_chair_for_as_long_as_one_sits() {
    let mut player = standing_player();
    player.play(2.0, sitting_down);
    let fidgeting =
        |time_s: f32| sitting_down(2.0).transformed(at(0.03 * time_s.sin(), 0.0, 0.03 * (1.7 * time_s).sin()));
    let joints = player.play(30.0, fidgeting).pop().unwrap();
    let at = |bone: Bone| joints[bone].position;
    let (thigh_m, shin_m) =
        (at(Bone::LeftLowerLeg) - at(Bone::LeftUpperLeg), at(Bone::LeftFoot) - at(Bone::LeftLowerLeg));
    assert_below(thigh_m.angle_between(Vec3::NEG_Z), 0.5, "the thigh's slope");
    assert_below(shin_m.angle_between(Vec3::NEG_Y), 0.5, "the shin's slope");
    assert_below(lean_rad(&joints), 0.3, "lean");
}

#[test]
fn swinging_a_sword_on_the_spot_takes_few_steps() {
    let frames = standing_player().play(18.0, |time_s| {
        let mut tracking = ready().transformed(at(0.03 * (2.0 * time_s).sin(), -0.03 * time_s.min(1.0), 0.0));
        let swing = Quat::from_rotation_y(0.6 * (4.0 * time_s).sin())
            * Quat::from_rotation_x(0.7 * (1.5 * time_s).sin().powi(2));
        let shoulder = at(0.18, 1.4, 0.1);
        tracking.wrists[1] =
            tracking.wrists[1].map(|wrist| shoulder * Rigid::new(Vec3::ZERO, swing) * shoulder.inverse() * wrist);
        tracking
    });
    let steps = slide_m_and_steps(&frames, Bone::LeftToes).1 + slide_m_and_steps(&frames, Bone::RightToes).1;
    assert!(steps <= 6, "{steps} steps");
}

#[test]
fn a_child_is_solved_as_a_small_adult() {
    let solve = |scale: f32| {
        let frames = Player::with("smooth", false).play(3.0, |time_s| {
            let mut tracking = sitting_down(time_s);
            let points = tracking.wrists.iter_mut().chain([&mut tracking.head]).flatten();
            points.for_each(|point| point.position *= scale);
            (tracking.eye_height_m, tracking.wrist_span_m) = (Some(1.65 * scale), Some(1.42 * scale));
            tracking
        });
        frames[359][Bone::LeftLowerLeg].position / scale
    };
    assert_below(solve(0.6).distance(solve(1.0)), 0.01, "the knee");
}

/// The dance as a take, solved live from the head and hands.
fn estimated_dance(seconds: f32) -> (Vec<TakeFrame>, Proportions) {
    let mut player = Player::default();
    player.play(seconds, |time_s| {
        let whole = tracked_dance(time_s);
        Tracking::three_point(0.0, whole.head.unwrap(), whole.wrists)
    });
    let frame = |solved: &Solved| TakeFrame { pose: solved.pose, estimated: solved.estimated, ..TakeFrame::default() };
    (player.history.iter().map(frame).collect(), player.state.proportions)
}

#[test]
fn hindsight_gives_a_frame_for_each_and_keeps_the_head_and_hands() {
    let (frames, body) = estimated_dance(2.0);
    for (count, fps) in [(0, 60.0), (1, 60.0), (2, 1000.0), (7, 1e-9), (100, 24.0), (240, 120.0)] {
        let again: Vec<_> = Estimate::default().hindsight(frames[..count].iter().copied(), fps, &body).collect();
        assert_eq!(again.len(), count);
        for (before, (after, _)) in frames.iter().zip(again) {
            let [before, after] = [before.pose, after.pose].map(|pose| pose.joints(&body));
            for bone in [Bone::Head, Bone::LeftHand, Bone::RightIndexDistal] {
                assert_below(before[bone].position.distance(after[bone].position), 0.001, bone.name());
            }
        }
    }
}

#[test]
fn hindsight_reads_a_little_way_ahead_and_holds_planted_feet() {
    let ((frames, body), read) = (estimated_dance(5.0), Cell::new(0));
    let (estimate, counted) = (Estimate::default(), frames.iter().copied().inspect(|_| read.set(read.get() + 1)));
    let (mut last_m, mut held) = (None::<Vec3>, 0);
    for (index, (frame, planted)) in estimate.hindsight(counted, 120.0, &body).enumerate() {
        assert!(read.get() < index + 180, "{} read for frame {index}", read.get());
        let toes_m = planted[0].then(|| frame.pose.joints(&body)[Bone::LeftToes].position);
        if let Some((last_m, toes_m)) = last_m.zip(toes_m) {
            assert_below(last_m.distance(toes_m), 0.002, "a planted foot's movement");
            held += 1;
        }
        last_m = toes_m;
    }
    assert!(held > 200, "planted in {held} frames");
}

#[test]
fn hindsight_leaves_a_tracked_take_as_it_is() {
    let frames: Vec<_> =
        (0..90).map(|frame| TakeFrame { pose: dance(frame as f32 / 30.0), ..TakeFrame::default() }).collect();
    let estimate = Estimate::default();
    assert!(
        estimate
            .hindsight(frames.iter().copied(), 30.0, &Proportions::default())
            .eq(frames.iter().map(|&frame| (frame, [false; 2])))
    );
}

#[test]
fn the_settings_may_name_weights_or_hold_the_first_releases_model() {
    let parse = |key: &str, value: serde_json::Value| {
        Pipeline::parse(&json!({ "stages": [{ "stage": "estimate", key: value }] }).to_string(), &Registry::default())
    };
    let old = parse("model", json!({ "build": { "ankle_m": 0.07 } })).unwrap();
    assert_eq!(old.settings(), Some(Estimate::default()));

    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("data");
    let own = parse("weights", json!(data.join("estimator.bin"))).unwrap();
    assert_eq!(json!(own.settings::<Estimate>()), json!({ "weights": data.join("estimator.bin") }));
    for (file, cause) in [("pipeline.json", "file of weights"), ("absent.bin", "absent.bin")] {
        let error = parse("weights", json!(data.join(file))).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
