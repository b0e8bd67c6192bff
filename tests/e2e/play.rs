//! Headless runs: scripts, traces, saves, and what happens when things go wrong.

use std::process::{Command, Stdio};

use echoform_assets::take;
use echoform_tests::{Product, Running, read_trace, wait_until};
use serde_json::json;

fn busy_script() -> serde_json::Value {
    json!([
        {"at": 0.2, "move": [0.3, 0.5]}, {"at": 0.9, "move": [0, 0]},
        {"at": 0.4, "press": "jump"}, {"at": 0.5, "release": "jump"},
        {"at": 0.5, "press": "throw"}, {"at": 0.6, "release": "throw"},
        {"at": 0.7, "press": "echo"}, {"at": 0.8, "release": "echo"},
    ])
}

#[test]
fn a_run_that_is_saved_and_loaded_ends_as_an_unbroken_one_does() {
    let product = Product::default();
    let whole = product.play(2.0, &busy_script(), &[]);
    assert_eq!(whole.iter().map(|row| row.tick).collect::<Vec<_>>(), (1..=240).collect::<Vec<_>>());
    assert!(["jump", "throw", "echo", "land"].iter().all(|event| whole.iter().any(|row| row.has(event))));
    product.play(1.0, &busy_script(), &["--save", "half way é.save"]);
    assert_eq!(product.play(1.0, &json!([]), &["--load", "half way é.save"]), whole[120..]);
}

#[test]
fn rewinding_goes_back_through_the_same_states_and_a_recording_marks_the_cut() {
    let product = Product::default();
    let script = json!([{"at": 0, "move": [0, 0.5]}, {"at": 1, "press": "rewind"}, {"at": 1.5, "release": "rewind"}]);
    let rows = product.play(2.0, &script, &["--record", "run.take"]);
    for (back, row) in rows[120..180].iter().enumerate() {
        let earlier = &rows[118 - back];
        assert_eq!((row.tick, &row.hash, &row.bones), (earlier.tick, &earlier.hash, &earlier.bones));
    }
    let (take, _) = take::read(&product.path("run.take")).unwrap();
    assert_eq!((take.frames.len(), take.markers[0].name.as_str(), take.markers[0].time_s), (180, "cut", 1.0));
}

#[test]
fn a_save_whose_avatar_has_gone_is_refused_by_name() {
    let product = Product::default();
    product.run(&["--headless", "--seconds", "0.1", "--record", "a.take"]);
    product.run(&["convert", "a.take", "doll.glb"]);
    product.run(&["--headless", "--seconds", "0.1", "--avatar", "doll.glb", "--save", "a.save"]);
    std::fs::rename(product.path("doll.glb"), product.path("moved.glb")).unwrap();
    let message = product.refusal(&["--headless", "--load", "a.save"]);
    assert!(message.contains("a.save: the save's avatar cannot be opened"), "{message}");
    assert!(message.contains("doll.glb"), "{message}");
    product.run(&["--headless", "--seconds", "0.1", "--load", "a.save", "--avatar", "moved.glb"]);
}

#[test]
fn a_version_1_save_still_opens_whole() {
    let product = Product::default();
    product.write("old.save", include_bytes!("version-1.save"));
    let rows = product.play(1.5, &json!([]), &["--load", "old.save"]);
    // It was made by `busy_script`, one second in: the player is in the air, an axe is flying and an echo is forming.
    assert_eq!((rows[0].tick, rows[0].grounded), (121, false));
    assert!(["land", "impact", "enemy_footstep"].iter().all(|event| rows.iter().any(|row| row.has(event))));
}

#[test]
fn a_script_as_windows_saves_it_plays_the_same() {
    let product = Product::default();
    let clean = product.play(1.0, &busy_script(), &[]);
    let text = format!("\u{feff}{:#}\n\n", busy_script()).replace('\n', "\r\n");
    product.write("utf-16.json", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    product.run(&["--headless", "--seconds", "1", "--script", "utf-16.json", "--trace", "again.jsonl"]);
    assert_eq!(read_trace(&product.path("again.jsonl")), clean);
}

#[test]
fn frames_are_twenty_a_second_from_where_they_are_asked_for() {
    let product = Product::default();
    let script = json!([{"at": 0, "move": [0, 1]}]);
    product.play(0.5, &script, &["--frames", "film", "--frames-from", "0.35", "--size", "64x36"]);
    let pictures = [0, 1, 2, 3].map(|number| std::fs::read(product.path(&format!("film/{number:05}.png"))).ok());
    assert!(pictures[2].is_some());
    assert!(pictures[3].is_none());
    assert!(pictures[0] != pictures[2]);
}

#[test]
fn usage_errors_exit_with_2_and_failures_with_1() {
    let product = Product::default();
    for args in [&["--headless", "--xr"][..], &["--seconds", "nan"], &["--view", "fourth"], &["convert", "only-one"]] {
        assert_eq!(product.attempt(args).status.code(), Some(2), "{args:?}");
    }
    assert!(product.refusal(&["--headless", "--avatar", "absent.vrm"]).contains("absent.vrm"));
    assert!(product.refusal(&["--sim"]).contains("--headless"));
    assert!(product.run(&["--help"]).contains("Examples:"));
    assert!(product.run(&["completions", "bash"]).contains("--screenshot"));
}

#[test]
fn a_full_disk_is_reported_and_the_other_files_are_still_written() {
    let product = Product::default();
    let message = product.refusal(&["--headless", "--seconds", "2", "--trace", "/dev/full", "--record", "a.take"]);
    assert!(message.contains("/dev/full"), "{message}");
    assert!(message.contains("No space"), "{message}");
    assert_eq!(take::read(&product.path("a.take")).unwrap().1, Vec::<String>::new());
}

#[test]
fn ctrl_c_closes_the_recording_and_the_save_first() {
    let product = Product::default();
    let args = ["--headless", "--seconds", "1000000", "--record", "a.take", "--save", "a.save"];
    let mut run = Running(product.command().args(args).stderr(Stdio::piped()).spawn().unwrap());
    wait_until("it is recording", || take::read(&product.path("a.take")).is_ok());
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", run.0.id())]).status().unwrap().success());
    let message = std::io::read_to_string(run.0.stderr.take().unwrap()).unwrap();
    assert!(run.0.wait().unwrap().code() == Some(1), "{message}");
    assert!(message.contains("interrupted"), "{message}");
    let (take, warnings) = take::read(&product.path("a.take")).unwrap();
    let saved_tick = product.play(0.1, &json!([]), &["--load", "a.save"])[0].tick - 1;
    assert_eq!((take.frames.len() as u64, warnings.len()), (saved_tick, 0));
}
