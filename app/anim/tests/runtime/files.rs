//! Graphs that name clips in files, the documented graph, and reloading.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use echoform_anim::{Graph, GraphWatcher, builtin};
use echoform_assets::{Bone, Marker, Proportions, Result, Take, TakeFrame, export, take};
use glam::Vec3;
use serde_json::{Value, json};

use crate::builtin::{joints, slide_and_depth};
use crate::rig::{Player, angle_between, near, sample_data};

fn load(folder: &Path, json: &Value) -> Result<Graph> {
    fs::write(folder.join("graph.json"), json.to_string()).unwrap();
    Graph::load(folder.join("graph.json"))
}

/// The built-in punch, as a child would perform it.
fn small_punch() -> Take {
    let (clips, mut pose) = (builtin::clips(), builtin::character_graph().skeleton().rest().clone());
    let frame = |frame: u8| {
        clips.get("punch").unwrap().sample(f32::from(frame) / 60.0, &mut pose);
        let mut pose = pose.to_body();
        pose.hips_m *= 0.6;
        TakeFrame { pose, ..TakeFrame::default() }
    };
    Take {
        fps: 60.0,
        proportions: Proportions::default().scaled(0.6),
        frames: (0..=54).map(frame).collect(),
        markers: vec![Marker { time_s: 0.3, name: Marker::HIT.into() }],
        ..Take::default()
    }
}

#[test]
fn a_take_a_bvh_and_a_vrma_are_retargeted_to_the_humanoid() {
    let (folder, punch) = (tempfile::tempdir().unwrap(), small_punch());
    take::write(&folder.path().join("jab.take"), &punch).unwrap();
    let mut bvh = Vec::new();
    export::bvh(&punch, export::Units::Metres, &mut bvh, &mut |_| Ok(())).unwrap();
    fs::write(folder.path().join("jab.bvh"), bvh).unwrap();
    fs::write(folder.path().join("jab.vrma"), export::vrma(&punch, "jab").unwrap()).unwrap();
    let playing = |files: &[&str], clip: &str| json!({ "files": files, "layers": [{ "name": "base", "play": clip }] });
    let wanted = joints(Player::of(load(folder.path(), &playing(&[], "punch")).unwrap()).advance(0.4));
    for file in ["jab.take", "jab.bvh", "jab.vrma"] {
        let mut player = Player::of(load(folder.path(), &playing(&[file], "jab")).unwrap());
        let got = joints(player.advance(0.4));
        for bone in Bone::ALL {
            assert!(got[bone].position.distance(wanted[bone].position) < 0.005, "{file}: {bone:?}");
        }
        assert!(file != "jab.take" || player.events == [Marker::HIT], "a take's markers are events");
    }
}

#[test]
fn a_gaits_speed_is_measured_from_its_feet_when_it_is_not_written() {
    let gait = |name: &str| -> Value {
        ["forward", "back", "left", "right"].into_iter().map(|way| (way, format!("{name}_{way}"))).collect()
    };
    let tree = json!({ "right": "right", "forward": "forward", "idle": "idle", "gaits": [gait("walk"), gait("run")] });
    let layer = json!({ "name": "base", "play": { "directional": tree } });
    let graph = json!({ "parameters": { "right": {}, "forward": {} }, "layers": [layer] });
    let mut player = Player::of(load(tempfile::tempdir().unwrap().path(), &graph).unwrap());
    for (right, forward) in [(0.0, 1.4), (0.0, 4.5), (-1.4, 0.0), (0.0, -4.5)] {
        let (slide_mps, _) = slide_and_depth(&mut player, right, forward);
        assert!(slide_mps < 0.06 * (right + forward).abs(), "({right}, {forward}) slides at {slide_mps} m/s");
    }
}

#[test]
fn the_knights_clips_play_the_games_keys_and_events() {
    let Some(knight) = sample_data("avatars/kaykit_knight.glb") else { return };
    let folder = tempfile::tempdir().unwrap();
    fs::copy(knight, folder.path().join("Knight.glb")).unwrap();
    let mut json: Value = serde_json::from_str(include_str!("../../graphs/knight.json")).unwrap();
    let mut player = Player::of(load(folder.path(), &json).unwrap());
    for (right, forward) in [(0.0, 1.6), (0.0, -1.6)] {
        // The knight's own feet do not move at an even speed, so only their height is checked.
        let (_, depth_m) = slide_and_depth(&mut player, right, forward);
        assert!(depth_m.abs() < 0.05, "{depth_m} m from the floor");
    }
    player.set("forward", 4.5).play(1.0).events.clear();
    player.press("throw").play(1.2).press("punch").play(1.2);
    assert_eq!(["release", "fireball", "footstep_left"].map(|event| player.count(event)), [1, 1, 3]);
    for key in ["jump", "land", "hit", "turn_back", "burn_roll", "land"] {
        assert!(joints(player.press(key).play(0.5))[Bone::Head].position.y > 0.7, "{key}");
    }

    json["clips"]["throw"]["clip"] = json!("Thorw");
    let message = load(folder.path(), &json).unwrap_err().to_string();
    assert!(message.ends_with("graph.json: clips.throw: unknown clip `Thorw`; the nearest is `Throw`"), "{message}");
}

#[test]
fn a_graph_runs_on_a_models_own_skeleton_with_its_own_sockets_and_retargeted_takes() {
    let Some(knight) = sample_data("avatars/kaykit_knight.glb") else { return };
    let folder = tempfile::tempdir().unwrap();
    take::write(&folder.path().join("jab.take"), &small_punch()).unwrap();
    let states = json!({ "idle": { "play": "Idle", "on": { "jab": "jab" } }, "jab": { "play": "jab" } });
    let graph = json!({
        "skeleton": knight,
        "clips": { "jab": { "file": "jab.take" } },
        "layers": [{ "name": "base", "states": states }],
        "sockets": { "weapon": { "bone": "handslot.r" } },
    });
    let mut player = Player::of(load(folder.path(), &graph).unwrap());
    let weapon = |player: &mut Player| {
        let pose = player.pose().clone();
        player.graph.model_from_socket(player.graph.socket("weapon").unwrap(), &pose).translation
    };
    // The knight faces +Z.
    let (resting, striking) = (weapon(&mut player), weapon(player.press("jab").advance(0.4)));
    assert!(resting.x < -0.3, "{resting} to {striking}");
    assert!(striking.z > resting.z + 0.4, "{resting} to {striking}");
    assert_eq!(player.events, [Marker::HIT]);
}

#[test]
fn a_fox_blends_its_own_clips() {
    let Some(fox) = sample_data("avatars/fox.glb") else { return };
    let model = echoform_assets::read_model(&fox).unwrap();
    let tree = json!({ "lerp": { "from": "Walk", "to": "Run", "by": "pace" } });
    let graph = json!({ "skeleton": fox, "parameters": { "pace": {} }, "layers": [{ "name": "base", "play": tree }] });
    let mut player = Player::of(load(tempfile::tempdir().unwrap().path(), &graph).unwrap());
    let [walk, run] = ["Walk", "Run"].map(|name| model.clips.iter().find(|clip| clip.name == name).unwrap());
    let [mut walking, mut running] = [model.rest_locals(), model.rest_locals()];
    walk.sample(0.4 * walk.duration_s, &mut walking);
    run.sample(0.4 * run.duration_s, &mut running);
    let pose = player.set("pace", 0.5).advance(0.2 * (walk.duration_s + run.duration_s)).pose();
    for ((got, walking), running) in pose.iter().zip(walking).zip(running) {
        assert!(angle_between(got.rotation, walking.rotation.lerp(running.rotation, 0.5)) < 2e-3);
    }
}

#[test]
fn root_motion_carries_a_captured_walk_as_far_as_the_performer_went() {
    let Some(walk) = sample_data("mocap/cmu/16_32_walk.bvh") else { return };
    let folder = tempfile::tempdir().unwrap();
    let [mut kept, mut taken] = [Value::Null, json!("travel_and_turn")].map(|mode| {
        let clips = json!({ "walk": { "file": walk, "trim": [0.1, 4.5], "root_motion": mode } });
        Player::of(
            load(folder.path(), &json!({ "clips": clips, "layers": [{ "name": "base", "play": "walk" }] })).unwrap(),
        )
    });
    let start = joints(&mut kept)[Bone::Hips].position;
    let (end, in_place) = (joints(kept.play(4.0))[Bone::Hips].position, joints(taken.play(4.0))[Bone::Hips].position);
    assert!(start.distance(end) > 2.0);
    assert!(in_place.distance(Vec3::Y * end.y) < 0.002);
    near(taken.travelled.position.length() / (end - start).with_y(0.0).length(), 1.0);
}

#[test]
fn the_graph_in_the_manual_loads_and_does_what_it_says() {
    let manual = include_str!("../../../../docs/animation.md");
    let json = manual.split("```json").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let json: Value = serde_json::from_str(json).unwrap();
    let mut player = Player::of(load(tempfile::tempdir().unwrap().path(), &json).unwrap());
    player.set("forward", 1.4).press("punch").play(2.0);
    assert_eq!([player.count("fireball"), player.count("footstep_right")], [1, 2]);
    assert!(!player.press("jump").play(0.1).offer("jump"));
    assert!(player.play(0.3).offer("jump"));
    assert_eq!(player.play(1.0).state_name(), "fall");
    assert_eq!(player.press("land").play(0.1).state_name(), "move");
}

#[test]
fn a_changed_file_reloads_and_a_broken_edit_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph.json");
    let named = |layer: &str, files: &[&str]| json!({ "files": files, "layers": [{ "name": layer, "play": "idle" }] });
    let mut watcher = GraphWatcher::new(&path, &load(folder.path(), &named("first", &[])).unwrap());
    assert!(watcher.poll().is_none());
    let mut next = || {
        let start = Instant::now();
        loop {
            if let Some(outcome) = watcher.poll() {
                return outcome.map(|graph| graph.describe(&graph.start())[0].name.to_owned());
            }
            assert!(start.elapsed() < Duration::from_secs(60), "no reload");
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    fs::write(&path, "{ \"layers\": ").unwrap();
    assert!(next().unwrap_err().to_string().contains("graph.json"));
    fs::write(&path, named("second", &["late.take"]).to_string()).unwrap();
    assert!(next().unwrap_err().to_string().contains("late.take"));
    take::write(&folder.path().join("late.take"), &small_punch()).unwrap();
    assert_eq!(next().unwrap(), "second");
}
