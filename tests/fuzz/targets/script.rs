//! Scripts. The parser is private to the program, whose windows and GPU are not wanted here, so its file is included.
#![no_main]

#[allow(dead_code)]
#[path = "../../../app/src/session/script.rs"]
mod script;

use echoform_fuzz::{mutate_as_text, seed};
use libfuzzer_sys::fuzz_target;

const SEED: &str = r#"[{"at": 0, "move": [0, 1]}, {"at": 0.5, "turn": 90}, {"at": 1, "press": "jump"},
    {"at": 1.1, "release": "jump"}, {"at": 2, "place": [0, 1, 0]}, {"at": 2, "velocity": [3, 0, 0]}]"#;

fuzz_target!(init: seed([SEED]), |data: &[u8]| {
    if let Ok(mut script) = script::Script::parse(&echoform_assets::text::decode(data)) {
        assert!(script.end_s().is_none_or(f64::is_finite));
        while script.take_due(u64::MAX).is_some() {}
    }
});

mutate_as_text!();
