//! Everything about a graph that changes as it plays.

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::ParameterId;
use super::offsets::Block;
use crate::curve::Curve;

// Saved states hold arrays of these lengths, so `MAX_PARAMETERS` and `MAX_CLOCKS` cannot change without a migration.
pub(super) const MAX_PARAMETERS: usize = 16;
pub(super) const MAX_LAYERS: usize = 8;
/// How many unsynchronised branches one state's tree may have.
pub(super) const MAX_CLOCKS: usize = 4;

/// One character's place in a [`super::Graph`]: plain data with no heap, so a copy is a snapshot to rewind or save.
///
/// `BLOCKS` is the room for the offsets that inertial, frozen and interrupted transitions keep. A block covers the
/// rotations, the translations or the scales of four joints in one layer, and a whole humanoid takes 14. When the room
/// runs out the least visible ones are dropped, so give a large skeleton more with [`super::Graph::start_with_room`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GraphState<const BLOCKS: usize = 32> {
    /// The parameters as they were set.
    pub(super) targets: Values,
    /// The parameters as the trees see them: clamped and smoothed.
    pub(super) values: Values,
    pub(super) layers: ArrayVec<LayerState, MAX_LAYERS>,
    pub(super) blocks: ArrayVec<Block, BLOCKS>,
}

pub(super) type Values = [f32; MAX_PARAMETERS];

impl<const BLOCKS: usize> GraphState<BLOCKS> {
    /// Sets a parameter, which takes effect at the next [`super::Graph::advance`]. NaN and infinity are ignored.
    pub fn set(&mut self, parameter: ParameterId, value: f32) {
        if value.is_finite() {
            self.targets[usize::from(parameter.0)] = value;
        }
    }

    /// A parameter as the graph sees it, after its range and smoothing.
    pub fn get(&self, parameter: ParameterId) -> f32 {
        self.values[usize::from(parameter.0)]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct LayerState {
    pub current: Play,
    /// Whose events each of `current`'s clocks fires.
    pub cues: [Cue; MAX_CLOCKS],
    /// The state that is fading out, which keeps playing.
    pub fade: Option<(Ramp, Play)>,
    /// Whether that state keeps in step with `current`.
    pub synchronised: bool,
    /// What the layer's blocks hold, if it has any.
    pub carry: Option<(Ramp, Carry)>,
    /// A transition that a key has chosen, which the next advance starts.
    pub pending: Option<u16>,
}

/// A state being played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Play {
    pub state: u16,
    pub elapsed_s: f32,
    /// How far through its pass each clock is, from 0 to 1.
    pub phases: [f32; MAX_CLOCKS],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Cue {
    /// The clip whose events the clock fires.
    pub leader: Option<u16>,
    /// A bit for each of the leader's first events that an earlier leader has fired in this pass.
    pub fired: u16,
}

/// Progress through a transition.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ramp {
    pub elapsed_s: f32,
    pub duration_s: f32,
    pub curve: Curve,
}

impl Ramp {
    pub fn new(duration_s: f32, curve: Curve) -> Ramp {
        Ramp { elapsed_s: 0.0, duration_s, curve }
    }

    /// The target's share.
    pub fn weight(&self) -> f32 {
        self.curve.weight(self.elapsed_s / self.duration_s)
    }

    pub fn is_over(&self) -> bool {
        self.elapsed_s >= self.duration_s
    }

    pub fn is_valid(&self) -> bool {
        self.elapsed_s >= 0.0 && self.elapsed_s <= self.duration_s && self.duration_s.is_normal()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Carry {
    /// The old pose relative to the new one, with its velocity, decaying to nothing.
    Inertia,
    /// The old pose relative to the rest pose, fading out.
    Frozen,
}
