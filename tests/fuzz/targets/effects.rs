//! Particle effects, and the other rules that people edit as JSON: stages, movement presets and weapons.
#![no_main]

use echoform_assets::effect::Effects;
use echoform_assets::text;
use echoform_body::{Pipeline, Registry};
use echoform_fuzz::{mutate_as_text, seed};
use echoform_sim::{Presets, Weapon};
use libfuzzer_sys::fuzz_target;

const PRESETS: &str = include_str!("../../../app/sim/src/movement/presets.json");

fuzz_target!(init: seed([Effects::BUILTIN_JSON, Pipeline::DEFAULT_JSON, Weapon::BUILT_IN_JSON, PRESETS]), |data: &[u8]| {
    let json = text::decode(data);
    if let Ok(effects) = Effects::parse(&json) {
        assert!(effects.names().all(|name| effects.find(name).is_some()));
    }
    let _ = (Pipeline::parse(&json, &Registry::default()), Presets::parse(&json), Weapon::parse_list(&json));
});

mutate_as_text!();
