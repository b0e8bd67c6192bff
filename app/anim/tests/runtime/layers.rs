//! Layers, masks, one-shots, the tracked source and sockets.

use echoform_anim::ShotPhase;
use echoform_assets::Transform;
use glam::{Quat, Vec3};
use serde_json::{Value, json};

use crate::rig::{Player, clip, hold, near, skeleton, slide, spin};

fn over_ten(layer: Value) -> Player {
    let graph = json!({ "parameters": { "p": {} }, "layers": [{ "name": "base", "play": "ten" }, layer] });
    Player::new(graph, [("ten", hold(10.0)), ("twenty", hold(20.0)), ("rise", slide(20.0, 4.0, 1.0))])
}

#[test]
fn a_mask_weighs_each_joint_by_its_nearest_listed_ancestor() {
    let mask = json!({ "j4": 0, "j1": 0.5, "j3": 1 });
    let mut player = over_ten(json!({ "name": "top", "play": "twenty", "mask": mask, "weight": "p" }));
    for (weight, wanted) in
        [(0.0, [10.0; 5]), (1.0, [10.0, 15.0, 15.0, 20.0, 10.0]), (0.2, [10.0, 11.0, 11.0, 12.0, 10.0])]
    {
        player.set("p", weight).advance(0.0);
        (0..5).for_each(|joint| near(player.x_of(joint), wanted[joint]));
    }
}

#[test]
fn an_additive_layer_adds_to_whatever_is_beneath() {
    near(over_ten(json!({ "name": "top", "mode": "additive", "play": "rise", "weight": 0.5 })).advance(0.5).x(), 11.0);
}

#[test]
fn an_idle_layer_shows_what_is_beneath_and_blends_in_and_out_of_it() {
    for kind in ["fade", "inertial", "frozen"] {
        let mut player = over_ten(json!({
            "name": "top",
            "transition": { "kind": kind, "duration": 1 },
            "states": { "off": { "on": { "go": "on" } }, "on": { "play": "twenty", "on": { "stop": "off" } } },
        }));
        near(player.x(), 10.0);
        near(player.press("go").advance(0.5).x(), 15.0);
        near(player.advance(0.5).x(), 20.0);
        near(player.press("stop").advance(0.5).x(), 15.0);
        near(player.advance(0.5).x(), 10.0);
    }
}

#[test]
fn the_tracked_body_can_be_a_layers_source() {
    let mut player = over_ten(json!({ "name": "top", "play": { "source": "tracked" }, "mask": { "j2": 1 } }));
    near(player.x_of(2), 10.0);
    let mut tracked = skeleton().rest().clone();
    hold(3.0).sample(0.0, &mut tracked);
    player.tracked = Some(tracked);
    assert_eq!([player.x_of(1), player.x_of(2)], [10.0, 3.0]);
}

fn with_shot(interruptible: &str) -> Player {
    let shot = json!({ "play": "rise", "startup": 0.2, "active": 0.4, "interruptible": interruptible });
    over_ten(json!({ "name": "top", "transition": { "curve": "linear" }, "one_shots": { "strike": shot } }))
}

#[test]
fn a_one_shot_rises_holds_and_gives_the_body_back() {
    let mut player = with_shot("never");
    let key = player.graph.key("strike").unwrap();
    player.press("strike");
    // The clip is at 20.4, 21.6 and 23.6, with weights of a half, one and a quarter.
    for (dt_s, phase, x) in [
        (0.1, Some(ShotPhase::Startup), 15.2),
        (0.3, Some(ShotPhase::Active), 21.6),
        (0.5, Some(ShotPhase::Recovery), 13.4),
        (0.2, None, 10.0),
    ] {
        near(player.advance(dt_s).x(), x);
        assert_eq!(player.graph.shot_phase(&player.state, key), phase);
    }
}

#[test]
fn a_one_shot_is_interrupted_only_when_it_allows_and_without_a_pop() {
    for (rule, wanted) in [("always", [true, true]), ("in_recovery", [false, true]), ("never", [false, false])] {
        for (time_s, accepted) in [0.4, 0.7].into_iter().zip(wanted) {
            let mut player = with_shot(rule);
            let x = player.press("strike").advance(time_s).x();
            assert_eq!(player.offer("strike"), accepted, "{rule} at {time_s}");
            near(player.advance(0.0).x(), x);
        }
    }
}

#[test]
fn a_layer_can_keep_its_facing_over_a_turned_parent() {
    for (keep_facing, wanted) in [(false, 1.25), (true, 0.5)] {
        let top = json!({ "name": "top", "play": "b", "mask": { "j1": 1 }, "keep_facing": keep_facing });
        let graph = json!({ "layers": [{ "name": "base", "play": "a" }, top] });
        let mut player = Player::new(graph, [("a", spin(1.0, 0.0, 0.0)), ("b", spin(0.25, 0.0, 0.0))]);
        let forward = skeleton().model_from_joint(player.pose(), 1).transform_vector3(Vec3::Z);
        near(forward.x.atan2(forward.z), wanted);
    }
}

#[test]
fn a_socket_rides_its_bone() {
    let socket = json!({ "bone": "j1", "position": [0, 0, -1], "forward": [1, 0, 0] });
    let graph = json!({ "layers": [{ "name": "base", "play": "a" }], "sockets": { "grip": socket } });
    // Each joint steps 1 along X and turns a quarter left, so j1 is at (1, 0, -1), facing +Z.
    let rotation = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let mut player =
        Player::new(graph, [("a", clip(0.0, |_| Transform { translation: Vec3::X, rotation, scale: Vec3::ONE }))]);
    let pose = player.pose().clone();
    let model_from_socket = player.graph.model_from_socket(player.graph.socket("grip").unwrap(), &pose);
    assert!(model_from_socket.transform_point3(Vec3::ZERO).distance(Vec3::X) < 1e-5);
    assert!(model_from_socket.transform_vector3(Vec3::NEG_Z).distance(Vec3::NEG_X) < 1e-5);
}

#[test]
fn the_report_names_states_and_weights() {
    let mut player = over_ten(json!({
        "name": "top",
        "states": {
            "a": { "play": "twenty", "on": { "go": { "to": "b", "kind": "fade", "curve": "linear", "duration": 1 } } },
            "b": { "play": { "lerp": { "from": "rise", "to": "ten", "by": 0.4 } } },
        },
    }));
    player.press("go").advance(0.25);
    let line = player.graph.describe(&player.state)[1].to_string();
    assert_eq!(line, "top: b 25% 0.25 s [rise 60%, ten 40%], from a 75% 0.25 s [twenty]");
}
