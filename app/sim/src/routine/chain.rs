//! Going straight from one move to another, through an animation graph that has a state for each.
//!
//! The graph is only for show, so an echo keeps no state of it: each pose is played afresh from the two moves' times.

use std::panic::AssertUnwindSafe;

use echoform_anim::{Clip, Clips, Graph, KeyId, Scratch, Skeleton};
use echoform_assets::BodyPose;
use serde_json::{Map, Value, json};

use super::moves::Move;

/// How long the inertial transition lasts.
pub(crate) const CHAIN_BLEND_S: f32 = 0.25;

#[derive(Debug)]
pub(crate) struct Chain {
    graph: AssertUnwindSafe<Graph>,
    /// For each move, the keys that cut to it and that blend to it.
    keys: Vec<[KeyId; 2]>,
}

impl Chain {
    /// None unless there are several moves.
    pub(super) fn new(moves: &[Move]) -> Option<Chain> {
        let [first, _, ..] = moves else { return None };
        let skeleton = Skeleton::humanoid(&first.take.proportions);
        let (mut clips, mut states, mut any) = (Clips::default(), Map::new(), Map::new());
        for (index, performed) in moves.iter().enumerate() {
            let name = index.to_string();
            let clip = Clip::from_fn(&skeleton, performed.duration_s(), 60.0, |time_s, pose| {
                pose.set_body(&performed.pose(time_s))
            });
            clips.insert(&name, clip);
            states.insert(name.clone(), json!({ "play": name }));
            any.insert(format!("cut{name}"), json!({ "to": name, "kind": "immediate" }));
            any.insert(format!("blend{name}"), json!({ "to": name, "kind": "inertial", "duration": CHAIN_BLEND_S }));
        }
        let source: Value = json!({ "layers": [{ "name": "moves", "any": any, "states": states }] });
        let graph = Graph::parse(&source.to_string(), &skeleton, &clips).ok()?;
        let keys = (0..moves.len())
            .map(|index| Some([graph.key(&format!("cut{index}"))?, graph.key(&format!("blend{index}"))?]));
        Some(Chain { keys: keys.collect::<Option<_>>()?, graph: AssertUnwindSafe(graph) })
    }

    pub fn scratch(&self) -> Scratch {
        self.graph.scratch()
    }

    /// The pose so far into the second move, which began when the first had played for so long.
    pub fn pose(&self, moves: [(u8, f32); 2], scratch: &mut Scratch) -> BodyPose {
        let mut state = self.graph.start();
        for (kind, (index, time_s)) in moves.into_iter().enumerate() {
            self.keys
                .get(usize::from(index))
                .into_iter()
                .for_each(|keys| _ = self.graph.trigger(&mut state, keys[kind]));
            self.graph.advance(&mut state, time_s, None, scratch, |_| {});
        }
        self.graph.evaluate(&state, None, scratch).to_body()
    }
}
