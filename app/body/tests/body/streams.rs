//! Pose streams, written, read and solved.

use std::path::Path;

use echoform_assets::{Proportions, Result, Rigid, Take};
use echoform_body::stream::{Reader, Replay, Writer, solve};
use echoform_body::{Pipeline, RawTracking, Unavailable};

use crate::player::*;
use crate::sources::{controller, meta_sample};

const HEAD: &str = r#""head": [0, 1.6, 0, 0, 0, 0, 1]"#;

fn solved(bytes: impl AsRef<[u8]>) -> (Result<Take>, Vec<String>) {
    let mut reader = Reader::from_bytes(bytes.as_ref(), Path::new("mine.jsonl"));
    (solve(&mut reader, &Pipeline::default(), None), reader.warnings().to_vec())
}

fn dance_stream(hz: usize, seconds: usize) -> String {
    let line = |sample: usize| {
        let time_s = sample as f64 / hz as f64;
        let whole = tracked_dance(time_s as f32);
        let [head, left, right] = [whole.head, whole.wrists[0], whole.wrists[1]].map(|pose| pose.unwrap().to_array());
        serde_json::json!({"t": 100.0 + time_s, "head": head, "left_wrist": left, "right_wrist": right}).to_string()
            + "\n"
    };
    "{\"eye_height\": 1.65, \"wrist_span\": 1.42}\n".to_owned() + &(0..=hz * seconds).map(line).collect::<String>()
}

#[test]
fn every_source_is_read_back_as_it_was_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("session.jsonl");
    let pose = Rigid::to_array(looking(0.3, 0.2));
    let mut samples: Vec<_> = [1.0, 1.0, 1.1]
        .iter()
        .zip(0..)
        .map(|(&scale, at)| meta_sample(at as f32, &Proportions::default().scaled(scale), 84))
        .collect();
    samples[0].eye_height_m = Some(1.7);
    (samples[1].head, samples[1].hands[0], samples[1].trackers[3]) = (Some(pose), Some([pose; 26]), Some(pose));
    (samples[2].controllers[1], samples[2].no_body, samples[2].calibrate) =
        (controller(looking(1.0, 0.0), 0.5, 0.25), Some(Unavailable::Inactive), true);
    let mut writer = Writer::create(&path).unwrap();
    samples.iter().for_each(|sample| writer.push(sample));
    writer.push(&RawTracking { time_s: 3.0, head: Some([f32::NAN; 7]), ..RawTracking::default() });
    writer.finish().unwrap();

    let read: Vec<_> = Reader::open(&path).unwrap().map(Result::unwrap).collect();
    samples[1].fb_skeleton.clear();
    assert_eq!(read[..3], samples, "a skeleton is written only when it changes");
    assert!(read[3].head.unwrap()[0].is_nan());
    let replay = Replay::new(&mut Reader::open(&path).unwrap()).unwrap();
    assert_eq!(replay.duration_s(), 3.0);
    assert_below(
        replay.sample(0.0).head.unwrap().position.distance(tracked_dance(0.0).head.unwrap().position),
        0.001,
        "the head",
    );
}

#[test]
fn the_rate_of_a_stream_hardly_matters_and_later_samples_not_at_all() {
    let take = |hz: usize, seconds: usize| solved(dance_stream(hz, seconds)).0.unwrap();
    let fast = take(120, 3);
    assert_eq!(take(120, 2).frames[..240], fast.frames[..240]);
    for hz in [72, 90] {
        let slow = take(hz, 3);
        assert_eq!((slow.fps, slow.duration_s()), (hz as f64, 3.0));
        for time_s in [0.5, 1.5, 2.5] {
            let [a, b] = [&slow, &fast].map(|take| take.sample(time_s).pose.joints(&take.proportions));
            assert_below(gap_m(&a, &b), 0.01, "gap");
        }
    }
}

#[test]
fn untidy_text_is_read_and_what_is_passed_over_is_reported() {
    let text = format!(
        "\u{feff}\r\n{{\"t\": 0, {HEAD}, \"left_wirst\": 1}}\r\n\r\n  {{\"t\": 1, {HEAD}}}\r\n{{\"t\": 2, \"he"
    );
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (take, warnings) in [solved(&text), solved(utf16), solved(text.replace('\n', ""))] {
        assert_eq!(take.unwrap().duration_s(), 1.0);
        assert_eq!(
            warnings[0],
            "mine.jsonl: line 2: the key `left_wirst` is unknown and was ignored; the nearest is `left_wrist`"
        );
        assert_eq!(warnings[1..], ["mine.jsonl: line 5: the last line is cut short, and was left out"]);
    }
}

#[test]
fn another_programs_gaze_and_expression_are_passed_over_with_one_warning_each() {
    let line =
        |time_s| format!(r#"{{"t": {time_s}, {HEAD}, "gaze": [0, 0, -1], "expression": {{"smile": 1}}}}"#) + "\n";
    let (take, warnings) = solved(line(0) + &line(1));
    assert_eq!(take.unwrap().faces, []);
    assert_eq!(warnings[0], "mine.jsonl: line 1: `gaze` is not a pose of seven numbers, and was ignored");
    assert_eq!(warnings.len(), 2);
}

#[test]
fn what_a_line_without_a_time_loses_is_told() {
    let timed = format!("{{\"t\": 0, {HEAD}}}\n{{\"t\": 1, {HEAD}}}\n");
    let (take, warnings) =
        solved(r#"{"eye_height": 1.5, "trackers": {"waist": [0,1,0,0,0,0,1]}}"#.to_owned() + "\n" + &timed);
    assert_below((take.unwrap().proportions.eye_height_m() - 1.5).abs(), 1e-3, "the eye height");
    assert_eq!(warnings, ["mine.jsonl: line 1: has no `t`, so only its measurements were read"]);
    assert_eq!(solved("{\"eye_height\": 1.5}\n".to_owned() + &timed).1, [""; 0]);
}

#[test]
fn too_high_a_rate_is_lowered() {
    let mut reader = Reader::from_bytes(dance_stream(30, 1).as_bytes(), Path::new("mine.jsonl"));
    assert_eq!(solve(&mut reader, &Pipeline::default(), Some(1e9)).unwrap().fps, 1000.0);
}

#[test]
fn a_stream_is_calibrated_where_the_player_was() {
    let low = r#""head": [0, 1.1, 0, 0, 0, 0, 1]"#;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("child.jsonl");
    std::fs::write(&path, format!("{{\"t\": 0, {low}, \"calibrate\": true}}\r{{\"t\": 1, {low}}}\r")).unwrap();
    let take = solve(&mut Reader::open(&path).unwrap(), &Pipeline::default(), None).unwrap();
    assert_below((take.proportions.eye_height_m() - 1.1).abs(), 1e-3, "the eye height");
}

#[test]
fn a_head_that_is_not_tracked_does_not_decide_the_unit() {
    let (take, warnings) =
        solved("{\"t\": 0, \"head\": [0, 0, 0, 0, 0, 0, 0]}\n{\"t\": 1, \"head\": [0, 165, 0, 0, 0, 0, 1]}");
    assert!(warnings[0].contains("read as centimetres"), "{warnings:?}");
    assert_below(take.unwrap().frames.last().unwrap().pose.hips_m.y, 1.2, "the hips' height");
}

#[test]
fn a_bad_stream_is_refused_with_its_line_and_cause() {
    for (text, wanted) in [
        (String::new(), "has no sample"),
        ("{\"eye_height\": 165}".to_owned(), "line 1, eye_height: is 165, but must be in metres"),
        (format!("{{{HEAD}}}"), "line 1: has tracking but no `t`"),
        ("{\"vmc_bones\": {\"hips\": [0,1,0,0,0,0,1]}}".to_owned(), "line 1: has tracking but no `t`"),
        (format!("{{\"t\": 2, {HEAD}}}\n{{\"t\": 1}}"), "line 2: `t` goes back from 2 to 1"),
        (format!("{{\"t\": 0, {HEAD}}}\n{{\"t\": 1e12}}"), "the limit is an hour"),
        ("{\"t\": 0, \"head\": [1, 2]}".to_owned(), "line 1, head: invalid length 2"),
        ("{\"t\": 0, \"fb_body\": [[0,0,0,0,0,0,1]]}".to_owned(), "fb_body: has 1 poses, not 70 or 84"),
        ("x".repeat(2 << 20), "is over 1 MB long"),
    ] {
        let error = solved(text).0.unwrap_err().to_string();
        assert!(error.starts_with("mine.jsonl: "), "{error}");
        assert!(error.contains(wanted), "{error}");
    }
}
