//! A bad graph is refused with the place and the cause, and a bad state does no harm.

use echoform_anim::{Clips, Graph, GraphState, builtin};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::rig::{Player, hold, seeded, skeleton, slide};

fn refusal(json: &str) -> String {
    let clips = [("walk", slide(0.0, 1.0, 1.0).looped()), ("wave", slide(0.0, 1.0, 1.0)), ("pose", hold(0.0))];
    Graph::parse(json, &skeleton(), &Clips::from_iter(clips)).expect_err(json).to_string()
}

#[test]
fn each_mistake_is_named_with_its_place() {
    let layer = |layer: Value| json!({ "layers": [layer] });
    let play = |tree: Value| layer(json!({ "name": "base", "play": tree }));
    let state = |state: Value| layer(json!({ "name": "base", "states": { "a": state } }));
    let with = |key: &str, value: Value| json!({ key: value, "layers": [{ "name": "base", "play": "walk" }] });
    let lerp = |from: &str| json!({ "lerp": { "from": from, "to": "walk", "by": 0.5 } });
    let gait = json!({ "forward": "walk", "back": "walk", "left": "walk", "right": "walk" });
    for (graph, wanted) in [
        (play(json!("wlak")), "layers[0].play: unknown clip `wlak`; the nearest is `walk`"),
        (
            with("trees", json!({ "a": lerp("b"), "b": lerp("a") })),
            "trees.b.lerp.from: the trees form a cycle: a -> b -> a",
        ),
        (
            state(json!({ "on": { "go": { "to": "a", "window": [0.5, 0.2] } } })),
            "layers[0].states.a.on.go.window: it ends at 0.2 s, before it starts at 0.5 s",
        ),
        (state(json!({ "on": { "go": "b" } })), "layers[0].states.a.on.go: unknown state `b`; the nearest is `a`"),
        (
            state(json!({ "on": { "go": { "to": "a", "duraton": 1 } } })),
            "layers[0].states.a.on.go.duraton: unknown field",
        ),
        (state(json!({ "on": { "go": { "to": "a", "duration": -1 } } })), "go.duration: a time cannot be negative"),
        (state(json!({ "play": "pose", "at_end": "a" })), "a.at_end: the state plays nothing with a length"),
        (state(json!({ "speed": "pace" })), "a.speed: unknown parameter `pace`; there are none"),
        (play(json!({ "lerpp": {} })), "unknown variant `lerpp`"),
        (play(json!({ "source": "below", "sync": false })), "a node has one key, so `sync` belongs inside"),
        (play(lerp("wave")), "play.lerp.to: only one of `wave` and `walk` loops"),
        (
            play(json!({ "blend": { "by": 0, "points": [{ "at": 1, "play": "walk" }, { "at": 1, "play": "walk" }] } })),
            "blend.points[1]: each point's `at` must be above the one before",
        ),
        (
            play(json!({ "directional": { "right": 0, "forward": 0, "idle": "pose", "gaits": [gait] } })),
            "gaits[0].forward: `walk` needs a positive `ground_speed`",
        ),
        (layer(json!({ "name": "base", "play": "walk", "mask": { "j9": 1 } })), "layers[0].mask: unknown bone `j9`"),
        (layer(json!({ "name": "base" })), "layers[0]: a layer has exactly one of"),
        (
            layer(json!({ "name": "base", "one_shots": { "hi": { "play": "wave", "startup": 1, "active": 1 } } })),
            "one_shots.hi: start-up and active take 2 s, and the clip only lasts 1.000 s",
        ),
        (
            with("clips", json!({ "walk": { "events": [{ "at": 3, "name": "step" }] } })),
            "clips.walk.events[0].at: 3 s is outside the clip, which lasts 1.000 s",
        ),
        (
            with("clips", json!({ "stroll": { "clip": "wakl" } })),
            "clips.stroll: unknown clip `wakl`; the nearest is `walk`",
        ),
        (with("clips", json!({ "a": { "file": "missing.bvh" } })), "clips.a: missing.bvh: "),
        (with("parameters", json!({ "p": { "range": [1, 2] } })), "parameters.p.default: 0 is outside the range"),
        (with("sockets", json!({ "s": { "bone": "j0", "up": [0, 0, 1] } })), "sockets.s: `forward` and `up` must be"),
        (json!({ "layers": [] }), "layers: a graph has 1 to 8 layers, not 0"),
    ] {
        let message = refusal(&graph.to_string());
        assert!(message.contains(wanted), "{message}");
    }
}

#[test]
fn a_repeated_name_and_bad_json_give_the_line() {
    let twice = refusal("{\"layers\": [{\"name\": \"base\", \"states\": {\"a\": {},\n\"a\": {}}}]}");
    assert!(twice.contains("`a` is defined twice"), "{twice}");
    assert!(twice.contains("line 2"), "{twice}");
    assert!(refusal("{\n\n\"layers\": [,]}").contains("line 3"));
}

#[test]
fn a_tree_that_doubles_at_every_level_is_refused_quickly() {
    let level = |level: usize| {
        let next = if level == 29 { "walk".to_owned() } else { format!("t{}", level + 1) };
        (format!("t{level}"), json!({ "lerp": { "from": next, "to": next, "by": 0.5 } }))
    };
    let trees: serde_json::Map<_, _> = (0..30).map(level).collect();
    let message = refusal(&json!({ "trees": trees, "layers": [{ "name": "base", "play": "t0" }] }).to_string());
    assert!(message.contains("the tree has over"), "{message}");
}

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Number(_) => vec![value],
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(entries) => entries.values_mut().flat_map(numbers).collect(),
        _ => Vec::new(),
    }
}

fn damage() -> impl Strategy<Value = Vec<(prop::sample::Index, Value)>> {
    let wild =
        [json!(0), json!(1), json!(7), json!(-1), json!(200), json!(1e-30), json!(1e-5), json!(9e8), json!(3e38)];
    prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(wild.to_vec())), 1..4)
}

fn damaged(mut value: Value, damage: Vec<(prop::sample::Index, Value)>) -> Value {
    for (index, wild) in damage {
        **index.get_mut(&mut numbers(&mut value)) = wild;
    }
    value
}

fn exercise(player: &mut Player) {
    player.set("forward", 2.0).set("right", -1.0).set("look_yaw", 0.4).advance(0.05);
    for key in ["jump", "throw", "hit", "hit", "land", "burn"] {
        player.offer(key);
        player.advance(0.05).pose();
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_graph_with_wild_numbers_is_refused_or_gives_a_sound_pose(damage in damage()) {
        let json = damaged(serde_json::from_str(builtin::CHARACTER_JSON).unwrap(), damage).to_string();
        let skeleton = echoform_anim::Skeleton::humanoid(&Default::default());
        if let Ok(graph) = Graph::parse(&json, &skeleton, &builtin::clips()) {
            let mut player = Player::of(graph);
            exercise(&mut player);
            prop_assert!(player.pose().iter().all(|local| local.to_affine().is_finite()));
            prop_assert!(player.graph.is_valid(&player.state));
        }
    }

    #[test]
    fn a_damaged_state_never_panics_and_one_that_passes_the_check_gives_a_sound_pose(damage in damage()) {
        let mut player = Player::of(builtin::character_graph());
        player.press("throw").advance(0.1);
        let json = damaged(serde_json::to_value(&player.state).unwrap(), damage);
        if let Ok(state) = serde_json::from_value::<GraphState>(json) {
            let valid = player.graph.is_valid(&state);
            player.state = state;
            player.graph.describe(&player.state);
            player.pose();
            exercise(&mut player);
            prop_assert!(!valid || player.pose().iter().all(|local| local.to_affine().is_finite()));
        }
    }
}

#[test]
fn another_graphs_state_is_invalid_and_is_restarted() {
    let mut player = Player::new(json!({ "layers": [{ "name": "base", "play": "a" }] }), [("a", hold(2.0))]);
    player.state = builtin::character_graph().start();
    assert!(!player.graph.is_valid(&player.state));
    assert_eq!([player.x(), player.advance(0.1).x()], [0.0, 2.0]);
}
