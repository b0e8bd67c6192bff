//! Blend trees, clip settings and root motion.

use std::f32::consts::{FRAC_PI_2, PI};

use echoform_assets::Transform;
use glam::{Quat, Vec3};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::rig::{Player, clip, hold, near, seeded, slide, spin};

fn playing(tree: Value, clips: Value) -> Value {
    json!({ "parameters": { "p": {}, "q": {} }, "clips": clips, "layers": [{ "name": "base", "play": tree }] })
}

#[test]
fn a_clip_loops_or_holds_at_any_speed_within_its_trim() {
    for (settings, time_s, x) in [
        (json!({}), 2.5, 2.0),
        (json!({ "loop": true }), 2.5, 0.5),
        (json!({ "speed": 0.5 }), 1.0, 0.5),
        (json!({ "speed": -1 }), 0.5, 1.5),
        (json!({ "speed": -2, "loop": true }), 1.25, 1.5),
        (json!({ "trim": [0.5, 1.5], "loop": true }), 1.25, 0.75),
        (json!({ "trim": [1.5, 1.5] }), 9.0, 1.5),
        (json!({ "start": 1.5, "loop": true }), 0.75, 0.25),
    ] {
        let mut player = Player::new(playing(json!("a"), json!({ "a": settings })), [("a", slide(0.0, 1.0, 2.0))]);
        near(player.advance(time_s).x(), x);
    }
}

#[test]
fn a_lerp_turns_the_short_way() {
    let graph = playing(json!({ "lerp": { "from": "a", "to": "b", "by": 0.5 } }), json!({}));
    near(Player::new(graph, [("a", spin(2.5, 0.0, 0.0)), ("b", spin(-2.5, 0.0, 0.0))]).angle().abs(), PI);
}

#[test]
fn a_1d_blend_mixes_the_two_nearest_points_and_holds_beyond_the_ends() {
    let points = json!([{ "at": -1, "play": "a" }, { "at": 0, "play": "b" }, { "at": 4, "play": "c" }]);
    let graph = playing(json!({ "blend": { "by": "p", "points": points } }), json!({}));
    let mut player = Player::new(graph, [("a", hold(10.0)), ("b", hold(20.0)), ("c", hold(60.0))]);
    for (p, x) in [(-5.0, 10.0), (-0.5, 15.0), (0.0, 20.0), (1.0, 30.0), (9.0, 60.0)] {
        near(player.set("p", p).advance(0.0).x(), x);
    }
}

#[test]
fn blended_clips_keep_in_step_unless_told_not_to() {
    // In step, a cycle takes 2 s, so after 0.5 s both are a quarter through: at 0.25 and 0.75.
    for (sync, x) in [(true, (0.25 + 7.5) / 2.0), (false, (0.5 + 5.0) / 2.0)] {
        let graph = playing(json!({ "lerp": { "from": "a", "to": "b", "by": 0.5, "sync": sync } }), json!({}));
        let clips = [("a", slide(0.0, 1.0, 1.0).looped()), ("b", slide(0.0, 10.0, 3.0).looped())];
        near(Player::new(graph, clips).advance(0.5).x(), x);
    }
}

#[test]
fn an_additive_adds_the_change_from_its_reference() {
    // After a second, b is at 7.
    for (settings, x) in [(json!({}), 1.0), (json!({ "reference": "rest" }), 3.5), (json!({ "reference": 2 }), -1.0)] {
        let tree = json!({ "additive": { "base": "a", "add": "b", "weight": 0.5 } });
        let clips = [("a", hold(100.0)), ("b", slide(5.0, 2.0, 2.0))];
        near(Player::new(playing(tree, json!({ "b": settings })), clips).advance(1.0).x(), 100.0 + x);
    }
    let graph = playing(json!({ "additive": { "base": "a", "add": "b" } }), json!({}));
    near(Player::new(graph, [("a", spin(0.5, 0.0, 0.0)), ("b", spin(1.0, 0.25, 2.0))]).advance(1.0).angle(), 0.75);
}

#[test]
fn a_parameter_is_clamped_and_smoothed() {
    let mut graph = playing(json!({ "lerp": { "from": "a", "to": "b", "by": "p" } }), json!({}));
    graph["parameters"]["p"] = json!({ "default": 0.2, "range": [0, 0.6], "half_life": 0.5 });
    let mut player = Player::new(graph, [("a", hold(0.0)), ("b", hold(1.0))]);
    near(player.x(), 0.2);
    near(player.set("p", 7.0).set("p", f32::NAN).play(1.0).x(), 0.5);
}

/// Clips that really travel, each at its own speed and with its own cycle, so root motion shows the blended stride.
fn directional() -> Player {
    let stride = |velocity: Vec3, cycle_s: f32| {
        clip(cycle_s, move |time_s| Transform { translation: velocity * time_s, ..Transform::IDENTITY }).looped()
    };
    let clips = [
        ("idle", slide(0.0, 0.0, 3.0).looped()),
        ("forward", stride(Vec3::NEG_Z * 1.5, 1.0)),
        ("back", stride(Vec3::Z, 0.8)),
        ("left", stride(Vec3::NEG_X * 0.7, 0.6)),
        ("right", stride(Vec3::X * 0.9, 0.7)),
        ("run", stride(Vec3::NEG_Z * 4.0, 0.6)),
    ];
    let settings: serde_json::Map<_, _> =
        clips[1..].iter().map(|(name, _)| (name.to_string(), json!({ "root_motion": "travel" }))).collect();
    let gait = |forward| json!({ "forward": forward, "back": "back", "left": "left", "right": "right" });
    let tree = json!({ "right": "p", "forward": "q", "idle": "idle", "gaits": [gait("forward"), gait("run")] });
    Player::new(playing(json!({ "directional": tree }), settings.into()), clips)
}

#[test]
fn a_directional_blend_plays_one_clip_at_that_clips_own_velocity() {
    let mut player = directional();
    for (right, forward, clip) in [(0.0, 0.0, "idle"), (0.0, 1.5, "forward"), (-0.7, 0.0, "left"), (0.0, 4.0, "run")] {
        player.set("p", right).set("q", forward).advance(0.0);
        let report = &player.graph.describe(&player.state)[0];
        let weight = report.states[0].clips.iter().filter(|leaf| leaf.0 == clip).map(|leaf| leaf.1).sum();
        near(weight, 1.0);
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_directional_blends_weights_sum_to_one_and_its_stride_matches_the_ground(
        right in -6.0f32..6.0, forward in -6.0f32..6.0, scale in prop::sample::select(vec![0.1f32, 0.4, 1.0]),
    ) {
        let mut player = directional();
        player.set("p", right * scale).set("q", forward * scale).play(1.0);
        let weights = player.graph.describe(&player.state)[0].states[0].clips.clone();
        prop_assert!((weights.iter().map(|leaf| leaf.1).sum::<f32>() - 1.0).abs() < 1e-4, "{weights:?}");
        // Two gaits' strides may point the same way and differ in length, so only together do they match.
        let wanted = Vec3::new(right, 0.0, -forward) * scale;
        prop_assert!(player.travelled.position.distance(wanted) < 2e-3, "{:?}", player.travelled);
    }
}

#[test]
fn root_motion_leaves_the_pose_and_adds_up_across_loops_in_any_steps() {
    // A quarter of a circle of radius 2 each second, turning left, bobbing at a height of 1.
    let arc = |time_s: f32| {
        let rotation = Quat::from_rotation_y(FRAC_PI_2 * time_s);
        Transform { translation: rotation * Vec3::X * 2.0 + Vec3::new(-2.0, 1.0, 0.0), rotation, ..Transform::IDENTITY }
    };
    for (speed, steps) in [(1.0, 1), (1.0, 77), (-1.0, 1), (-1.0, 13)] {
        let settings = json!({ "a": { "loop": true, "root_motion": "travel_and_turn", "root_bone": "j0" } });
        let layer = json!({ "name": "base", "states": { "s": { "play": "a", "speed": speed } } });
        let mut player = Player::new(json!({ "clips": settings, "layers": [layer] }), [("a", clip(1.0, arc))]);
        for _ in 0..steps {
            player.advance(2.5 / steps as f32);
        }
        let wanted = arc(2.5 * speed);
        assert!(player.travelled.position.distance(wanted.translation.with_y(0.0)) < 5e-3, "{:?}", player.travelled);
        assert!(player.travelled.rotation.angle_between(wanted.rotation) < 5e-3);
        assert!(player.pose().get(0).translation.distance(Vec3::Y) < 2e-3);
        near(player.angle(), 0.0);
    }
}

#[test]
fn steady_root_motion_leaves_the_sway_in_the_pose() {
    let surge =
        clip(1.0, |t| Transform { translation: Vec3::X * (2.0 * t + 0.1 * (PI * t).sin()), ..Transform::IDENTITY });
    let mut player = Player::new(playing(json!("a"), json!({ "a": { "root_motion": "steady" } })), [("a", surge)]);
    near(player.advance(0.5).x(), 0.1);
    near(player.travelled.position.x, 1.0);
}
