//! Each kind of transition and curve against values worked out by hand, and what happens when one is interrupted.

use echoform_anim::{Clip, GraphState};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::rig::{Player, hold, near, seeded, slide, spin};

/// Plays `a` for a second, then starts a one-second `transition` to `b`.
fn from_a_to_b(mut transition: Value, a: Clip, b: Clip) -> Player {
    transition["to"] = json!("b");
    transition["duration"] = json!(1);
    let states = json!({ "a": { "play": "a", "on": { "go": transition } }, "b": { "play": "b" } });
    let mut player = Player::new(json!({ "layers": [{ "name": "base", "states": states }] }), [("a", a), ("b", b)]);
    player.advance(1.0).press("go");
    player
}

fn between_slides(transition: Value) -> Player {
    from_a_to_b(transition, slide(0.0, 1.0, 4.0), slide(10.0, 2.0, 4.0))
}

#[test]
fn an_immediate_transition_shows_only_the_target() {
    near(between_slides(json!({ "kind": "immediate" })).advance(0.25).x(), 10.5);
}

#[test]
fn a_fade_mixes_two_moving_clips_by_each_curve() {
    // A quarter of the way in, a is at 1.25 and b at 10.5. The curves give 1/4, 5/32 and 53/512.
    for (curve, x) in [("linear", 3.5625), ("cubic", 2.6953), ("quintic", 2.2075)] {
        let mut player = between_slides(json!({ "kind": "fade", "curve": curve }));
        near(player.advance(0.25).x(), x);
        near(player.advance(0.25).x(), (1.5 + 11.0) / 2.0);
        near(player.advance(0.75).x(), 12.5);
    }
}

#[test]
fn a_frozen_transition_holds_the_source_where_it_was() {
    // a stays at 1 while b is at 10.5.
    for (curve, x) in [("linear", 3.375), ("cubic", 2.4844), ("quintic", 1.9834)] {
        near(between_slides(json!({ "kind": "frozen", "curve": curve })).advance(0.25).x(), x);
    }
}

#[test]
fn a_synchronised_fade_shares_the_phase_and_blends_the_rate() {
    let transition = json!({ "kind": "sync_fade", "curve": "linear" });
    let mut player = from_a_to_b(transition, slide(0.0, 1.0, 2.0).looped(), slide(10.0, 1.0, 4.0).looped());
    // From phase 0.5, half a second at a mean cycle of 2.5 s reaches 0.7, where a is at 1.4 and b at 12.8.
    near(player.advance(0.5).x(), 7.1);
    // Half a second more at 3.5 s a cycle adds 1/7.
    near(player.advance(0.5).x(), 10.0 + 4.0 * (0.7 + 1.0 / 7.0));
}

/// The source passes 1 at `velocity` when the transition to 0 starts.
fn inertial(velocity: f32) -> Player {
    from_a_to_b(json!({ "kind": "inertial" }), slide(1.0 - velocity, velocity, 2.0), hold(0.0))
}

#[test]
fn an_inertial_transition_follows_bollos_quintic() {
    // At rest: 1 - 10 t^3 + 15 t^4 - 6 t^5.
    near(inertial(0.0).advance(0.25).x(), 0.89648);
    // v0 = -3 gives a0 = 4, and so t^5 - 3 t^4 + 2 t^3 + 2 t^2 - 3 t + 1.
    near(inertial(-3.0).advance(0.5).x(), 0.09375);
    // v0 = -10 would overshoot, so it ends at -5 x0 / v0 = 0.5 s, as (1 - 2 t)^5.
    near(inertial(-10.0).advance(0.25).x(), 0.03125);
    near(inertial(-10.0).advance(0.5).x(), 0.0);
    // Moving away adds v0 t (1 - t)^4 to the curve from rest.
    near(inertial(2.0).advance(0.5).x(), 0.5625);
}

#[test]
fn an_inertial_rotation_follows_the_same_curve_the_short_way_round() {
    let mut player = from_a_to_b(json!({ "kind": "inertial" }), spin(4.0, -3.0, 2.0), spin(0.0, 0.0, 0.0));
    assert!((player.advance(0.5).angle() - 0.09375).abs() < 3e-3);
    let mut player = from_a_to_b(json!({ "kind": "inertial" }), spin(2.9, 0.0, 0.0), spin(-2.9, 0.0, 0.0));
    near(player.advance(0.5).angle().abs(), std::f32::consts::PI);
}

#[test]
fn an_inertial_transition_samples_only_its_target() {
    // Two sources that agree until the transition and part ways afterwards.
    let veering = |speed: f32| {
        let x = move |time_s: f32| time_s + speed * (time_s - 1.1).max(0.0);
        crate::rig::clip(2.0, move |time_s| echoform_assets::Transform {
            translation: glam::Vec3::X * x(time_s),
            ..Default::default()
        })
    };
    let [a, b] = [5.0, -5.0].map(|speed| from_a_to_b(json!({}), veering(speed), hold(3.0)).advance(0.5).x());
    assert_eq!(a, b);
}

#[test]
fn a_key_is_refused_outside_its_window_and_by_states_without_it() {
    let states = json!({
        "a": { "play": "a", "on": { "go": { "to": "b", "window": [0.5, 1.0] } } },
        "b": { "on": { "back": "a" } },
    });
    let graph = json!({ "layers": [{ "name": "base", "states": states }] });
    let mut player = Player::new(graph, [("a", slide(0.0, 1.0, 2.0).looped())]);
    assert!(!player.offer("back"));
    assert!(!player.advance(0.4).offer("go"));
    assert!(!player.advance(0.7).offer("go"));
    // A loop's window opens on every pass.
    assert!(player.advance(1.6).offer("go"));
    assert_eq!(player.advance(0.0).state_name(), "b");
}

#[test]
fn ends_of_states_chain_within_one_long_step() {
    let layer = json!({
        "name": "base",
        "transition": { "kind": "immediate" },
        "any": { "restart": "a" },
        "states": {
            "a": { "play": "a", "at_end": "b" },
            "b": { "play": "a", "speed": -2, "at_end": "c" },
            "c": { "play": "c" },
        },
    });
    let mut player =
        Player::new(json!({ "layers": [layer] }), [("a", slide(0.0, 1.0, 1.0)), ("c", slide(10.0, 1.0, 5.0))]);
    assert!(!player.offer("restart"), "`any` does not restart the state that is playing");
    near(player.advance(1.125).x(), 0.75);
    near(player.press("restart").advance(2.0).x(), 10.5);
}

#[test]
fn an_inertial_transition_at_a_clips_end_keeps_its_last_velocity() {
    let states = json!({ "a": { "play": "a", "at_end": { "to": "b", "duration": 1 } }, "b": { "play": "b" } });
    let clips = [("a", slide(4.0, -3.0, 1.0)), ("b", hold(0.0))];
    near(Player::new(json!({ "layers": [{ "name": "base", "states": states }] }), clips).advance(1.5).x(), 0.09375);
}

#[test]
fn a_sharp_change_of_a_parameter_starts_an_inertial_blend() {
    let state = json!({
        "play": { "lerp": { "from": "a", "to": "b", "by": "p" } },
        "inertialize": { "when": ["p"], "changes_by": 0.5, "duration": 1 },
    });
    let graph = json!({ "parameters": { "p": {} }, "layers": [{ "name": "base", "states": { "s": state } }] });
    let mut player = Player::new(graph, [("a", hold(0.0)), ("b", hold(10.0))]);
    near(player.set("p", 0.2).advance(0.1).x(), 2.0);
    near(player.set("p", 1.0).advance(0.0).x(), 2.0);
    near(player.advance(0.5).x(), 6.0);
    near(player.advance(0.5).x(), 10.0);
}

/// Keys `KIND_STATE` lead from anywhere to three moving states and an idle one.
fn tangle() -> (Player, Vec<String>) {
    let mut any = serde_json::Map::new();
    for kind in ["fade", "sync_fade", "inertial", "frozen"] {
        for to in ["a", "b", "c", "idle"] {
            any.insert(format!("{kind}_{to}"), json!({ "to": to, "kind": kind, "duration": 0.5 }));
        }
    }
    let keys = any.keys().cloned().collect();
    let states = json!({ "a": { "play": "a" }, "b": { "play": "b" }, "c": { "play": "c" }, "idle": {} });
    let layers = json!([{ "name": "under", "play": "b" }, { "name": "over", "any": any, "states": states }]);
    let clips = [("a", slide(0.0, 1.0, 8.0)), ("b", slide(2.0, -1.0, 8.0)), ("c", slide(-1.0, 0.5, 8.0))];
    (Player::new(json!({ "layers": layers }), clips), keys)
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn inertia_starts_at_the_sources_velocity_and_never_passes_the_target(velocity in -20.0f32..20.0) {
        let mut player = inertial(velocity);
        let start = player.advance(0.0).x();
        let started_at = (player.advance(1e-3).x() - start) / 1e-3;
        prop_assert!((started_at - velocity).abs() < 0.02 + 0.01 * velocity.abs(), "{started_at}");
        for _ in 0..100 {
            prop_assert!(player.advance(0.01).x() > -1e-5);
        }
        prop_assert_eq!(player.x(), 0.0);
    }

    #[test]
    fn any_interruption_keeps_the_pose_and_unless_frozen_its_velocity(
        script in prop::collection::vec((0..16usize, 0.02f32..0.4), 1..10),
    ) {
        const DT_S: f32 = 1e-3;
        let (mut player, keys) = tangle();
        for (key, wait_s) in script {
            player.advance(wait_s);
            let (before, x) = (player.state.clone(), player.x());
            let undisturbed = player.advance(DT_S).x();
            player.state = before;
            if player.offer(&keys[key]) {
                prop_assert!((player.advance(0.0).x() - x).abs() < 1e-3, "{} popped", keys[key]);
                let jerk = (player.advance(DT_S).x() - undisturbed).abs() / DT_S;
                prop_assert!(keys[key].starts_with("frozen") || jerk < 0.3, "{} jerked by {jerk}", keys[key]);
            }
        }
    }

    #[test]
    fn a_saved_state_plays_on_exactly(script in prop::collection::vec((0..16usize, 0.0f32..0.4), 1..8)) {
        let ((mut player, keys), (mut restored, _)) = (tangle(), tangle());
        for (key, wait_s) in script {
            player.offer(&keys[key]);
            let saved = serde_json::to_string(&player.state).unwrap();
            restored.state = serde_json::from_str::<GraphState>(&saved).unwrap();
            prop_assert!(restored.graph.is_valid(&restored.state));
            prop_assert_eq!(player.advance(wait_s).pose(), restored.advance(wait_s).pose());
            prop_assert_eq!(&player.state, &restored.state);
        }
    }
}

#[test]
fn with_too_little_room_the_smallest_offsets_are_dropped() {
    let far_apart = echoform_anim::Clip::from_fn(&crate::rig::skeleton(), 0.0, 30.0, |_, pose| {
        for (joint, x) in [(0, 0.01), (4, 5.0)] {
            pose.set(joint, echoform_assets::Transform { translation: glam::Vec3::X * x, ..Default::default() });
        }
    });
    let graph = from_a_to_b(json!({}), far_apart, hold(0.0)).graph;
    let (mut state, mut scratch) = (graph.start_with_room::<1>(), graph.scratch());
    graph.trigger(&mut state, graph.key("go").unwrap());
    graph.advance(&mut state, 0.0, None, &mut scratch, |_| {});
    let pose = graph.evaluate(&state, None, &mut scratch);
    near(pose.get(0).translation.x, 0.0);
    near(pose.get(4).translation.x, 5.0);
}
