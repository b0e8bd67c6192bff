//! Pose streams, through fusion and the processing stages.
#![no_main]

use echoform_body::stream::Reader;
use echoform_body::{Context, Fusion, Pipeline, PipelineState};
use echoform_fuzz::{mutate_as_text, seed};
use libfuzzer_sys::fuzz_target;
use serde_json::json;

fn seeds() -> [String; 4] {
    let pose = |x: f64, y: f64| json!([x, y, 0, 0, 0, 0, 1]);
    let body: Vec<_> = (0..70).map(|joint| pose(0.01 * f64::from(joint % 40), 0.9 + 0.01 * f64::from(joint))).collect();
    let three =
        |t| json!({"t": t, "head": pose(0.0, 1.6), "left_wrist": pose(-0.3, 1.0), "right_wrist": pose(0.3, 1.0)});
    let hand = &body[..26];
    let controller = json!({"grip": pose(-0.3, 1.0), "trigger": 0.5, "squeeze": 1, "thumb_touched": true});
    let (face, visemes) = (vec![0.5; 70], vec![0.25; 15]);
    let worn = json!({
        "t": 0, "head": pose(0.0, 1.6), "left_controller": controller, "right_hand": hand, "no_body": "inactive",
        "trackers": {"waist": pose(0.0, 1.0), "left_foot": pose(-0.1, 0.1), "right_elbow": pose(0.3, 1.2)},
        "fb_face": face, "fb_face_eyes_follow": true, "fb_visemes": visemes, "gaze": pose(0.0, 1.6),
        "expression": "happy", "calibrate": true,
    });
    let remote = json!({
        "t": 0, "vmc_bones": {"hips": pose(0.0, 1.0), "spine": pose(0.0, 0.1), "head": pose(0.0, 0.1)},
        "vmc_face": {"jawOpen": 0.5, "happy": 1}, "vmc_gaze": [0.1, 0.2],
    });
    [
        format!("{worn}\n{}\n", three(0.02)),
        format!("{remote}\n{}\n", three(0.02)),
        format!("{}\n{}\n{}\n", json!({"eye_height": 1.6, "wrist_span": 1.4}), three(0.0), three(0.02)),
        format!("{}\n{}\n{}\n", json!({"fb_skeleton": body}), json!({"t": 0, "fb_body": body}), three(0.02)),
    ]
}

fuzz_target!(init: seed(seeds()), |data: &[u8]| {
    thread_local!(static PIPELINE: Pipeline = Pipeline::default());
    let (mut fusion, mut state) = (Fusion::default(), PipelineState::default());
    for raw in Reader::from_bytes(data, "fuzz.jsonl".as_ref()).map_while(Result::ok) {
        PIPELINE.with(|pipeline| pipeline.run(&mut state, &fusion.convert(&raw), &Context::new(1.0 / 120.0)));
        assert!(state.shown.pose.joints(&state.proportions).0.iter().all(|joint| joint.is_finite()));
    }
});

mutate_as_text!();
