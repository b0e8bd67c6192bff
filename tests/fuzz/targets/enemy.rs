//! Enemies' designs, through to their routines.
#![no_main]

use echoform_assets::text;
use echoform_fuzz::{mutate_as_text, sample_take, seed};
use echoform_sim::EnemyDesign;
use libfuzzer_sys::fuzz_target;

const OWN: &str = r#"{"name": "own", "avatar": "own.vrm", "health": 60, "pace": 1.2, "moves": [
    {"take": "a.take", "mirror": true, "range_m": [0.5, 2], "weapon": "axe", "throws": true},
    {"take": "b.take", "weapon": ""}]}"#;

fn seeds() -> Vec<String> {
    EnemyDesign::built_in().iter().map(EnemyDesign::to_json).chain([OWN.to_owned()]).collect()
}

fuzz_target!(init: seed(seeds()), |data: &[u8]| {
    let Ok(design) = EnemyDesign::parse(&text::decode(data)) else { return };
    assert_eq!(EnemyDesign::parse(&design.to_json()).unwrap(), design);
    let _ = design.routine(|path| Ok(sample_take(path.len().clamp(1, 20))));
});

mutate_as_text!();
