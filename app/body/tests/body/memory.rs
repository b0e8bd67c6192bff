//! Stage memory across changes of the list, and from version 1 saves.

use echoform_body::{Body, Context, MEMORY_BYTES, Phase, Pipeline, PipelineState, Registry, Stage, v1};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::player::*;

/// Counts its steps, and shows the count as the hips' x.
#[derive(Serialize, Deserialize)]
struct Count<const WORDS: usize, const VERSION: u32> {}

impl<const WORDS: usize, const VERSION: u32> Stage for Count<WORDS, VERSION> {
    const NAME: &'static str = "count";
    const PHASE: Phase = Phase::Pose;
    const MEMORY_VERSION: u32 = VERSION;
    type Memory = [u32; WORDS];

    fn run(&self, memory: &mut [u32; WORDS], body: &mut Body<'_>, _: &Context<'_>) {
        memory[0] += 1;
        body.solved.pose.hips_m.x = memory[0] as f32;
    }
}

fn list<S: Stage>(names: &[&str]) -> echoform_assets::Result<Pipeline> {
    let stages: Vec<_> = names.iter().map(|name| json!({"stage": name})).collect();
    Pipeline::parse(&json!({"stages": stages}).to_string(), &Registry::default().with::<S>())
}

fn count_after_a_step(player: &mut Player) -> f32 {
    player.step(&ready());
    player.state.shown.pose.hips_m.x
}

#[test]
fn a_changed_list_keeps_the_memory_of_the_stages_that_stay() {
    type First = Count<1, 0>;
    let mut player =
        Player { pipeline: list::<First>(&["calibrate", "estimate", "count"]).unwrap(), ..Player::default() };
    player.state.calibrate();
    player.step(&t_pose(1.5, 1.4));
    let longer = ["validate", "smooth", "calibrate", "estimate", "delay", "count"];
    player.pipeline = list::<First>(&longer).unwrap();
    assert_eq!(count_after_a_step(&mut player), 2.0);
    player.pipeline = list::<Count<1, 1>>(&longer).unwrap();
    assert_eq!(count_after_a_step(&mut player), 1.0, "another version starts afresh");
    player.pipeline = list::<Count<8, 1>>(&longer).unwrap();
    assert_eq!(count_after_a_step(&mut player), 1.0, "and so does another size");
    player.hold(3.0, &ready());
    assert_below((player.state.proportions.eye_height_m() - 1.5).abs(), 1e-3, "the measured height");
}

#[test]
fn a_custom_stage_has_the_room_that_it_was_promised() {
    let all = ["validate", "bridge", "smooth", "calibrate", "seated", "estimate", "delay", "count"];
    let pipeline = list::<Count<{ (MEMORY_BYTES - 2256) / 4 }, 0>>(&all).unwrap();
    assert_eq!(count_after_a_step(&mut Player { pipeline, ..Player::default() }), 1.0);
    let error = list::<Count<MEMORY_BYTES, 0>>(&all).unwrap_err();
    assert!(error.to_string().contains("needs more memory"), "{error}");
}

/// A state as version 1 wrote it, with `values` at byte `at` of its memory.
fn released(layout: u32, at: usize, values: &[u32]) -> Value {
    let mut memory = [0_u64; 512];
    bytemuck::cast_slice_mut(&mut memory)[at / 4..][..values.len()].copy_from_slice(values);
    let PipelineState { performed, shown, proportions, .. } = PipelineState::default();
    json!({"performed": performed, "shown": shown, "proportions": proportions, "lift_m": 0.0, "calibrating": false,
        "layout": layout, "memory": memory[..]})
}

#[test]
fn version_1_keeps_its_calibration_under_any_list() {
    let saved = released(3_586_361_265, 1280, &[1.5_f32, 1.4].map(f32::to_bits));
    let converted = PipelineState::from(v1::PipelineState::deserialize(&saved).unwrap());
    assert_eq!(converted, PipelineState::deserialize(&saved).unwrap());
    for pipeline in [Pipeline::default(), list::<Count<1, 0>>(&["calibrate", "estimate"]).unwrap()] {
        let mut player = Player { pipeline, state: converted.clone(), ..Player::default() };
        player.hold(3.0, &ready());
        assert_below((player.state.proportions.eye_height_m() - 1.5).abs(), 1e-3, "the height");
        assert_below((player.state.proportions.wrist_span_m() - 1.4).abs(), 1e-3, "the span");
    }
}

#[test]
fn version_1_keeps_a_custom_stages_memory_under_the_list_that_made_it() {
    let words =
        "estimate".bytes().map(u32::from).chain([912]).chain("count".bytes().map(u32::from)).chain([928 ^ 3 << 16]);
    let layout = words.fold(0x811c_9dc5_u32, |hash, word| (hash ^ word).wrapping_mul(0x0100_0193)) | 1;
    let state = v1::PipelineState::deserialize(released(layout, 912, &[41])).unwrap().into();
    let pipeline = list::<Count<1, 3>>(&["estimate", "count"]).unwrap();
    assert_eq!(count_after_a_step(&mut Player { pipeline, state, ..Player::default() }), 42.0);
}

#[test]
fn version_1_carries_on_from_the_pose_that_it_saved() {
    let mut saved = released(3_586_361_265, 1280, &[1.65_f32, 1.42].map(f32::to_bits));
    saved["performed"]["pose"] = json!(dance(1.0));
    let state: PipelineState = v1::PipelineState::deserialize(&saved).unwrap().into();
    let (before, whole) = (state.performed.pose.joints(&state.proportions), tracked_dance(1.0));
    let mut three_points = echoform_body::Tracking::three_point(0.0, whole.head.unwrap(), whole.wrists);
    three_points.fingers = whole.fingers;
    let after = Player { state, ..Player::default() }.step(&three_points);
    assert_below(gap_m(&before, &after), 0.02, "the first step");
}
