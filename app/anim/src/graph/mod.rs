//! The animation graph: layers of state machines over blend trees, loaded from JSON.

mod advance;
mod clock;
mod evaluate;
mod format;
mod load;
mod machine;
mod offsets;
mod report;
mod socket;
mod state;
mod tree;
mod watch;

use std::path::PathBuf;

pub use evaluate::Scratch;
pub use machine::ShotPhase;
pub use report::{LayerReport, StateReport};
pub use state::GraphState;
pub use watch::GraphWatcher;

use self::machine::{Layer, Parameter, Playable};
use self::state::{LayerState, Play};
use crate::Skeleton;

/// How a character is animated. It never changes once loaded: each character has its own [`GraphState`].
#[derive(Debug)]
pub struct Graph {
    skeleton: Skeleton,
    parameters: Vec<Parameter>,
    playables: Vec<Playable>,
    layers: Vec<Layer>,
    sockets: Vec<socket::Socket>,
    keys: Vec<String>,
    events: Vec<String>,
    files: Vec<PathBuf>,
    has_root_motion: bool,
    /// See [`offsets::reaches`].
    reaches: Vec<f32>,
}

/// A parameter of one graph, from [`Graph::parameter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ParameterId(u8);

/// A key that starts transitions and one-shots in one graph, from [`Graph::key`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KeyId(usize);

/// An event of one graph, from [`Graph::event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EventId(usize);

/// A socket of one graph, from [`Graph::socket`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SocketId(usize);

impl Graph {
    /// The skeleton that it poses.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Whether it runs on [`Skeleton::humanoid`], so that [`crate::Pose::to_body`] makes sense of its poses.
    pub fn is_humanoid(&self) -> bool {
        self.skeleton.proportions().is_some()
    }

    /// The files that its skeleton and clips were read from.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The parameter of that name.
    pub fn parameter(&self, name: &str) -> Option<ParameterId> {
        self.parameters.iter().position(|parameter| parameter.name == name).map(|index| ParameterId(index as u8))
    }

    /// The key of that name, if any transition or one-shot has it.
    pub fn key(&self, name: &str) -> Option<KeyId> {
        self.keys.iter().position(|key| key == name).map(KeyId)
    }

    /// The event of that name, if any clip has it.
    pub fn event(&self, name: &str) -> Option<EventId> {
        self.events.iter().position(|event| event == name).map(EventId)
    }

    /// An event's name; empty if the id is another graph's.
    pub fn event_name(&self, event: EventId) -> &str {
        self.events.get(event.0).map_or("", String::as_str)
    }

    /// A character at the start of every layer, with every parameter at its default.
    pub fn start(&self) -> GraphState {
        self.start_with_room()
    }

    /// As [`Graph::start`], with the room for transitions that [`GraphState`] describes.
    pub fn start_with_room<const BLOCKS: usize>(&self) -> GraphState<BLOCKS> {
        let mut state = GraphState::default();
        for (value, parameter) in state.values.iter_mut().zip(&self.parameters) {
            *value = parameter.default;
        }
        state.targets = state.values;
        for layer in &self.layers {
            state.layers.push(LayerState { current: layer.enter(layer.start, &state.values), ..Default::default() });
        }
        state
    }

    /// Differs between graphs in which the same [`GraphState`] would mean different things. Keep it beside a saved
    /// state, and start afresh if it has changed. It is the same in every build.
    pub fn fingerprint(&self) -> u32 {
        let layers =
            self.layers.iter().flat_map(|layer| layer.states.iter().map(|state| &state.name).chain([&layer.name]));
        let names =
            self.parameters.iter().map(|it| &it.name).chain(self.playables.iter().map(|it| &it.name)).chain(layers);
        let targets = self.layers.iter().flat_map(|layer| &layer.transitions).map(|transition| transition.to.into());
        let words = names.flat_map(|name| name.bytes().chain([0])).map(u32::from).chain(targets);
        // FNV-1a.
        words.fold(0x811c_9dc5, |hash: u32, word| (hash ^ word).wrapping_mul(0x0100_0193))
    }

    /// Whether this graph could have produced `state`. Check one that was read from a file.
    pub fn is_valid<const BLOCKS: usize>(&self, state: &GraphState<BLOCKS>) -> bool {
        let sound = |play: &Play| play.elapsed_s >= 0.0 && play.phases.iter().all(|phase| (0.0..=1.0).contains(phase));
        self.fits(&state.layers)
            && state.values.iter().chain(&state.targets).all(|value| value.is_finite())
            && state.blocks.iter().all(offsets::Block::is_valid)
            && state.layers.iter().all(|live| {
                sound(&live.current)
                    && live.fade.is_none_or(|(ramp, previous)| ramp.is_valid() && sound(&previous))
                    && live.carry.is_none_or(|(ramp, _)| ramp.is_valid())
            })
    }

    /// Whether every index in `layers` is in range.
    fn fits(&self, layers: &[LayerState]) -> bool {
        layers.len() == self.layers.len()
            && self.layers.iter().zip(layers).all(|(layer, live)| {
                let within = |index: Option<u16>, count: usize| index.is_none_or(|index| usize::from(index) < count);
                within(Some(live.current.state), layer.states.len())
                    && within(live.fade.map(|(_, previous)| previous.state), layer.states.len())
                    && within(live.pending, layer.transitions.len())
                    && live.cues.iter().all(|cue| within(cue.leader, self.playables.len()))
            })
    }
}
