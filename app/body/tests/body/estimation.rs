//! What the estimator promises, on motions that it was not fitted to.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use echoform_assets::{Bone, BoneMask, Joints, Proportions, Rigid, Side};
use echoform_body::{Tracking, wrist_from_hand_joint};
use glam::{Quat, Vec3};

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
        assert!(at(Bone::LeftLowerArm).z > at(Bone::LeftHand).z && at(Bone::LeftHand).x * side.sign() > 0.2);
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
    assert!(eight < 0.8 * three && three < 0.8 * none && eight < 0.05, "{none}, {three}, {eight}");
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
