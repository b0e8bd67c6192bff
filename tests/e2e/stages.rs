//! Each processing stage, switched in the settings, changes the avatar's traced bones as it should.

use echoform_tests::{Product, Row};
use glam::Vec3;
use serde_json::{Value, json};

const HAND_M: Vec3 = Vec3::new(0.25, 1.3, -0.25);

/// Two seconds of a player whose right wrist is at `wrist`, traced with `stage` off and then on.
fn off_and_on(stage: &str, eyes_m: f32, script: &Value, wrist: impl Fn(usize) -> Option<Vec3>) -> [Vec<Row>; 2] {
    let pose = |at: Vec3| [at.x, at.y, at.z, 0.0, 0.0, 0.0, 1.0];
    let line = |step: usize| {
        let (head, wrist) = (pose(Vec3::Y * eyes_m), wrist(step).map(pose));
        // Low eyes are a sitter's only if the player is known to be taller.
        let eye_height = (stage == "seated").then_some(1.65);
        json!({"t": step as f64 / 120.0, "head": head, "right_wrist": wrist, "eye_height": eye_height}).to_string()
            + "\n"
    };
    [false, true].map(|enabled| {
        let product = Product::default();
        product.write("motion.jsonl", (0..300).map(line).collect::<String>());
        product.write("home/settings.json", json!({"stages": {stage: enabled}}).to_string());
        product.play(2.0, script, &["--motion", "motion.jsonl"])
    })
}

fn standing(stage: &str, wrist: impl Fn(usize) -> Option<Vec3>) -> [Vec<Row>; 2] {
    off_and_on(stage, 1.65, &json!([]), wrist)
}

fn height_m(row: &Row, bone: &str) -> f32 {
    row.bones[bone].y - row.feet.y
}

/// How far the right hand's height varies after the first half second.
fn hand_range_m(rows: &[Row]) -> f32 {
    let heights = rows[60..].iter().map(|row| height_m(row, "rightHand"));
    heights.clone().fold(f32::MIN, f32::max) - heights.fold(f32::MAX, f32::min)
}

#[test]
fn validate_bridge_and_smooth_hold_a_hand_steady() {
    type Motion = fn(usize) -> Option<Vec3>;
    let cases: [(&str, Motion, f32); 3] = [
        ("validate", |step| Some(HAND_M + Vec3::Y * if (100..103).contains(&step) { 0.4 } else { 0.0 }), 0.3),
        ("bridge", |step| (!(100..160).contains(&step)).then_some(HAND_M), 0.2),
        ("smooth", |step| Some(HAND_M + Vec3::Y * 0.001 * (step as f32 * 1.6).sin()), 0.0015),
    ];
    for (stage, motion, disturbance_m) in cases {
        let [off_m, on_m] = standing(stage, motion).map(|rows| hand_range_m(&rows));
        assert!(off_m > disturbance_m, "{stage}: {off_m} m when off, {on_m} m when on");
        assert!(on_m < 0.001, "{stage}: {off_m} m when off, {on_m} m when on");
    }
}

#[test]
fn calibrate_keeps_a_tall_players_feet_on_the_floor() {
    let [off, on] = off_and_on("calibrate", 1.95, &json!([]), |_| None).map(|rows| height_m(&rows[239], "leftToes"));
    assert!(off > 0.15, "{off} and {on}");
    assert!(on < 0.05, "{off} and {on}");
}

#[test]
fn seated_stands_the_avatar_up() {
    let [off, on] = off_and_on("seated", 1.2, &json!([]), |_| None).map(|rows| height_m(&rows[239], "hips"));
    assert!(off < 0.7, "{off} and {on}");
    assert!(on > 0.9, "{off} and {on}");
}

#[test]
fn mirror_raises_the_other_hand() {
    let [off, on] = standing("mirror", |_| Some(HAND_M));
    assert!(height_m(&off[239], "leftHand") < 1.0);
    assert!(height_m(&on[239], "rightHand") < 1.0);
    assert!((height_m(&on[239], "leftHand") - HAND_M.y).abs() < 0.01);
}

#[test]
fn delay_shows_half_a_second_ago() {
    let [off, on] = standing("delay", |step| Some(HAND_M + Vec3::Y * 0.0015 * step as f32));
    let late_m = height_m(&on[230], "rightHand") - height_m(&off[170], "rightHand");
    assert!(late_m.abs() < 0.002, "{late_m}");
    assert!(hand_range_m(&off) > 0.2, "{late_m}");
}

#[test]
fn blend_gives_the_masked_arm_to_the_animation() {
    let product = Product::default();
    product.write("motion.jsonl", r#"{"t": 0, "head": [0,1.65,0,0,0,0,1], "left_wrist": [-0.25,1.4,-0.3,0,0,0,1], "right_wrist": [0.25,1.4,-0.3,0,0,0,1]}"#);
    product
        .write("stages.json", r#"{"stages": [{"stage": "estimate"}, {"stage": "blend", "bones": ["rightShoulder"]}]}"#);
    let rows = product.play(1.0, &json!([]), &["--motion", "motion.jsonl", "--stages", "stages.json"]);
    assert!(height_m(&rows[119], "rightHand") < 1.1);
    assert!((height_m(&rows[119], "leftHand") - 1.4).abs() < 0.01);
}

#[test]
fn give_way_walks_the_legs_under_stick_movement() {
    let stride_m = |rows: Vec<Row>| {
        rows.iter().map(|row| row.bones["leftFoot"].distance(row.bones["rightFoot"])).fold(0.0, f32::max)
    };
    let [off, on] = off_and_on("give_way", 1.65, &json!([{"at": 0, "move": [0, 0.5]}]), |_| None).map(stride_m);
    assert!(off < 0.3, "{off} and {on}");
    assert!(on > 0.5, "{off} and {on}");
}
