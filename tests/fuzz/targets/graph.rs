//! Animation graphs, and a moment of playing each that is accepted.
#![no_main]

use echoform_anim::{Graph, Skeleton, builtin};
use echoform_assets::{Proportions, text};
use echoform_fuzz::{mutate_as_text, seed};
use libfuzzer_sys::fuzz_target;

fn seeds() -> [String; 1] {
    [serde_json::from_str::<serde_json::Value>(builtin::CHARACTER_JSON).unwrap().to_string()]
}

fuzz_target!(init: { builtin::clips(); seed(seeds()) }, |data: &[u8]| {
    let skeleton = Skeleton::humanoid(&Proportions::default());
    let Ok(graph) = Graph::parse(&text::decode(data), &skeleton, &builtin::clips()) else { return };
    let (mut state, mut scratch) = (graph.start(), graph.scratch());
    graph.parameter("forward").into_iter().for_each(|forward| state.set(forward, 2.0));
    for key in ["punch", "jump", "land", "turn_back", "burn", "throw"] {
        graph.key(key).into_iter().for_each(|key| _ = graph.trigger(&mut state, key));
        graph.advance(&mut state, 0.25, None, &mut scratch, |_| {});
        assert!(graph.is_valid(&state));
        assert!(graph.evaluate(&state, None, &mut scratch).to_body().hips_m.is_finite());
    }
});

mutate_as_text!();
