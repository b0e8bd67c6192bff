//! Each event fires exactly once a pass.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::rig::{Player, hold, near, seeded, slide};

fn events(times_s: &[(f32, &str)]) -> Value {
    times_s.iter().map(|(at, name)| json!({ "at": at, "name": name })).collect()
}

/// One clip of a second, played at the speed `p`.
fn single(clip: Value, speed: f32) -> Player {
    let layer = json!({ "name": "base", "states": { "s": { "play": "a", "speed": "p" } } });
    let graph = json!({ "parameters": { "p": { "default": speed } }, "clips": { "a": clip }, "layers": [layer] });
    Player::new(graph, [("a", slide(0.0, 1.0, 1.0))])
}

/// A walk and a run whose feet land at different phases.
fn gaits(layer: Value) -> Player {
    let clips = json!({
        "walk": { "loop": true, "events": events(&[(0.1, "left"), (0.6, "right")]) },
        "run": { "loop": true, "events": events(&[(0.15, "left"), (0.4, "right")]) },
    });
    let graph = json!({ "parameters": { "p": {} }, "clips": clips, "layers": [layer] });
    Player::new(graph, [("walk", slide(0.0, 1.0, 1.0)), ("run", slide(0.0, 2.0, 0.5))])
}

fn alternate(events: &[String]) -> bool {
    events.iter().zip(["left", "right"].into_iter().cycle()).all(|(got, wanted)| got == wanted)
}

/// Steps of every size, many of which land exactly on events and loop ends.
fn steps() -> impl Strategy<Value = Vec<f32>> {
    let step = prop_oneof![0.0f32..0.05, 0.0f32..3.5, (0..20u8).prop_map(|eighths| f32::from(eighths) / 8.0)];
    prop::collection::vec(step, 1..40)
}

const MARKS: [(f32, &str); 4] = [(0.0, "start"), (0.25, "a"), (0.25, "b"), (0.7, "c")];

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_loop_fires_each_event_once_a_pass_in_order(
        steps in steps(),
        state_speed in prop::sample::select(vec![1.0f32, -1.0, 2.0, -0.5]),
        clip_speed in prop::sample::select(vec![1.0f32, -1.0]),
    ) {
        let clip = json!({ "loop": true, "speed": clip_speed, "events": events(&MARKS[..2]) });
        let mut player = single(clip, state_speed);
        let mut played_s = 0.0;
        for step in steps {
            player.advance(step);
            played_s += f64::from(step * state_speed.abs());
        }
        // Finish clear of any event, so that the count does not hang on rounding.
        player.advance(((played_s.ceil() + 0.9 - played_s) as f32) / state_speed.abs());
        let passes = played_s.ceil() as usize + 1;
        prop_assert_eq!(player.events, ["start", "a"].repeat(passes));
    }

    #[test]
    fn play_that_changes_direction_fires_every_crossing(
        moves in prop::collection::vec((-40..40i32, 1..5u8), 1..20),
    ) {
        // Each move is a whole number of sixteenths, so the model's integers are exact.
        let marks = events(&[(0.0, "start"), (0.25, "a"), (0.72, "c")]);
        let mut player = single(json!({ "loop": true, "events": marks }), 1.0);
        let (mut at, mut wanted) = (0, Vec::new());
        for (sixteenths, parts) in moves {
            let parts = 1 << parts;
            player.set("p", sixteenths.signum() as f32);
            for _ in 0..parts {
                player.advance(sixteenths.abs() as f32 / 16.0 / parts as f32);
            }
            for _ in 0..sixteenths.abs() {
                let next = at + sixteenths.signum();
                match (at.rem_euclid(16), next.rem_euclid(16)) {
                    (0, _) => wanted.push("start"),
                    (4, _) => wanted.push("a"),
                    (11, 12) | (12, 11) => wanted.push("c"),
                    _ => {}
                }
                at = next;
            }
        }
        prop_assert_eq!(player.events, wanted);
    }

    #[test]
    fn a_clip_that_plays_once_fires_each_event_once_ends_included(steps in steps(), backwards: bool) {
        let marks = [MARKS.as_slice(), &[(1.0, "end")]].concat();
        let mut player = single(json!({ "events": events(&marks) }), if backwards { -1.0 } else { 1.0 });
        for step in steps.into_iter().chain([1.0, 1.0]) {
            player.advance(step);
        }
        let mut wanted = ["start", "a", "b", "c", "end"];
        if backwards {
            wanted.reverse();
        }
        prop_assert_eq!(player.events, wanted);
    }

    #[test]
    fn a_changing_blend_neither_repeats_nor_drops_a_footstep(
        steps in prop::collection::vec((0.0f32..0.3, 0.0f32..1.0), 1..60),
    ) {
        let tree = json!({ "lerp": { "from": "walk", "to": "run", "by": "p" } });
        let mut player = gaits(json!({ "name": "base", "play": tree }));
        let mut passes = 0.0;
        for (step, p) in steps {
            player.set("p", p).advance(step);
            passes += f64::from(step / (1.0 - 0.5 * p));
        }
        player.set("p", 0.0).advance((passes.ceil() + 0.9 - passes) as f32);
        prop_assert_eq!(player.events, ["left", "right"].repeat(passes.ceil() as usize + 1));
    }

    #[test]
    fn synchronised_fades_keep_the_feet_alternating(waits in prop::collection::vec(0.0f32..0.6, 1..30)) {
        let mut player = gaits(json!({
            "name": "base",
            "transition": { "kind": "sync_fade", "duration": 0.3 },
            "states": {
                "walk": { "play": "walk", "on": { "go": "run" } },
                "run": { "play": "run", "on": { "go": "walk" } },
            },
        }));
        for wait_s in waits {
            player.advance(wait_s).press("go");
        }
        player.advance(1.0);
        prop_assert!(player.events.len() >= 2, "{:?}", player.events);
        prop_assert!(alternate(&player.events), "{:?}", player.events);
    }

    #[test]
    fn states_that_end_into_each_other_fire_once_a_visit(steps in steps(), looping: bool) {
        let clips = json!({
            "a": { "loop": looping, "events": events(&[(0.0, "left")]) },
            "b": { "duration": 0.5, "events": events(&[(0.5, "right")]) },
        });
        let states = json!({ "a": { "play": "a", "at_end": "b" }, "b": { "play": "b", "at_end": "a" } });
        let graph = json!({ "clips": clips, "layers": [{ "name": "base", "states": states }] });
        let mut player = Player::new(graph, [("a", slide(0.0, 1.0, 1.0))]);
        let played_s: f32 = steps.iter().sum();
        for step in steps {
            player.advance(step);
        }
        let rounds = (played_s / 1.5).ceil();
        player.advance(rounds * 1.5 + 0.5 - played_s);
        prop_assert!(alternate(&player.events));
        prop_assert_eq!(player.events.len(), 2 * rounds as usize + 1);
    }
}

#[test]
fn a_state_that_is_fading_out_is_silent() {
    let go = json!({ "to": "run", "kind": "fade", "duration": 2 });
    let states = json!({ "walk": { "play": "walk", "on": { "go": go } }, "run": { "play": "run" } });
    assert_eq!(gaits(json!({ "name": "base", "states": states })).press("go").play(1.0).events.len(), 4);
}

#[test]
fn of_two_unsynchronised_clips_only_the_heavier_fires_an_event_that_both_have() {
    for (by, steps) in [(0.4, 4), (0.5, 4), (0.6, 8)] {
        let tree = json!({ "lerp": { "from": "walk", "to": "run", "by": by, "sync": false } });
        assert_eq!(gaits(json!({ "name": "base", "play": tree })).play(2.0).events.len(), steps);
    }
}

#[test]
fn a_clip_of_events_fires_without_touching_the_pose_and_a_weightless_layer_is_silent() {
    let clips = json!({ "tick": { "duration": 0.5, "loop": true, "events": events(&[(0.1, "tick")]) } });
    let layers = json!([{ "name": "base", "play": "a" }, { "name": "clock", "play": "tick", "weight": "p" }]);
    let graph = json!({ "parameters": { "p": { "default": 1 } }, "clips": clips, "layers": layers });
    let mut player = Player::new(graph, [("a", hold(3.0))]);
    near(player.advance(2.0).x(), 3.0);
    assert_eq!(player.set("p", 0.0).advance(2.0).count("tick"), 4);
}
