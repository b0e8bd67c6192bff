//! Layers, their states and their transitions, with every name resolved.

use std::sync::Arc;

use super::format::{Interruptible, Kind};
use super::state::{MAX_CLOCKS, Play, Values};
use super::tree::{Input, Mix, Node};
use super::{EventId, KeyId};
use crate::curve::Curve;
use crate::{Clip, Mask, Pose, RootMotion};

#[derive(Debug)]
pub(super) struct Parameter {
    pub name: String,
    pub default: f32,
    pub range: [f32; 2],
    pub half_life_s: f32,
}

/// A clip, and how the graph plays it.
#[derive(Debug)]
pub(super) struct Playable {
    pub name: String,
    /// With none, it is a clip of events and leaves the pose beneath as it is.
    pub clip: Option<Arc<Clip>>,
    /// The clip's times at phases 0 and 1; falling if it plays backwards.
    pub span_s: [f32; 2],
    /// How far into `span_s`, from 0 to 1, a loop is at phase 0.
    pub shift: f32,
    /// The length of one pass.
    pub duration_s: f32,
    pub looping: bool,
    /// In order of phase. A loop's are below 1.
    pub events: Vec<(f32, EventId)>,
    pub root: Option<RootMotion>,
    /// What the clip is a change from, when it is added.
    pub reference: Pose,
}

impl Playable {
    /// The clip's time, `progress` of the way through `span_s`.
    pub fn time_along_s(&self, progress: f32) -> f32 {
        self.span_s[0] + (self.span_s[1] - self.span_s[0]) * progress
    }

    pub fn time_s(&self, phase: f32) -> f32 {
        let progress = phase + self.shift;
        self.time_along_s(if progress > 1.0 { progress - 1.0 } else { progress })
    }
}

#[derive(Debug)]
pub(super) struct Layer {
    pub name: String,
    pub weight: Input,
    pub mask: Option<Mask>,
    /// The mask's topmost joints, if they are to face as they do in the layer's own pose.
    pub facing_joints: Vec<usize>,
    pub states: Vec<State>,
    pub start: u16,
    pub transitions: Vec<Transition>,
    /// Keys that work from every state but their own target, as indices into `transitions`.
    pub any: Vec<(KeyId, u16)>,
}

#[derive(Debug)]
pub(super) struct State {
    pub name: String,
    /// With none the layer is idle.
    pub tree: Option<Node>,
    /// Whether the tree's clips are added to the pose beneath.
    pub additive: bool,
    /// The first is the one that windows, `at_end` and synchronised fades go by.
    pub clocks: [Clock; MAX_CLOCKS],
    pub speed: Input,
    pub on: Vec<(KeyId, u16)>,
    pub at_end: Option<u16>,
    pub jolt: Option<Jolt>,
    pub shot: Option<Shot>,
}

impl Mix {
    pub fn weigh(&mut self, state: &State, values: &Values) {
        self.leaves.clear();
        if let Some(tree) = &state.tree {
            self.visit(tree, values, 1.0, state.additive);
        }
    }

    /// How long each clock takes for a pass: the weighted mean of its clips' lengths.
    pub fn durations_s(&self, state: &State) -> [f32; MAX_CLOCKS] {
        let (mut sums_s, mut weights) = ([0.0; MAX_CLOCKS], [0.0; MAX_CLOCKS]);
        for leaf in self.leaves.iter().filter(|leaf| leaf.duration_s > 0.0) {
            sums_s[usize::from(leaf.clock)] += leaf.weight * leaf.duration_s;
            weights[usize::from(leaf.clock)] += leaf.weight;
        }
        for ((sum_s, weight), clock) in sums_s.iter_mut().zip(weights).zip(&state.clocks) {
            *sum_s = if weight > 0.0 { *sum_s / weight } else { clock.duration_s };
        }
        sums_s
    }
}

impl State {
    pub fn idle(name: &str) -> State {
        State {
            name: name.to_owned(),
            tree: None,
            additive: false,
            clocks: Default::default(),
            speed: Input::Constant(1.0),
            on: Vec::new(),
            at_end: None,
            jolt: None,
            shot: None,
        }
    }
}

/// The timing that a set of synchronised clips share.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    pub looping: bool,
    /// The length of a pass while none of its clips has weight; zero if it has no clip with a length.
    pub duration_s: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Transition {
    pub to: u16,
    pub kind: Kind,
    pub duration_s: f32,
    pub curve: Curve,
    pub window_s: Option<[f32; 2]>,
}

/// A sharp change of some parameters, which starts an inertial blend.
#[derive(Debug)]
pub(super) struct Jolt {
    pub parameters: Vec<usize>,
    pub change: f32,
    pub duration_s: f32,
}

/// The timing of a one-shot, from its start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shot {
    pub key: KeyId,
    pub active_s: f32,
    pub recovery_s: f32,
    pub end_s: f32,
    pub fade_in_s: f32,
    pub fade_out_s: f32,
    pub curve: Curve,
    pub interruptible: Interruptible,
}

/// Where a one-shot has got to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShotPhase {
    /// Winding up.
    Startup,
    /// Doing its work, such as damage.
    Active,
    /// Giving the body back.
    Recovery,
}

impl Shot {
    pub fn phase(&self, elapsed_s: f32) -> ShotPhase {
        match elapsed_s {
            _ if elapsed_s < self.active_s => ShotPhase::Startup,
            _ if elapsed_s < self.recovery_s => ShotPhase::Active,
            _ => ShotPhase::Recovery,
        }
    }

    pub fn weight(&self, elapsed_s: f32) -> f32 {
        let ramp = |time_s: f32, span_s: f32| if span_s > 0.0 { self.curve.weight(time_s / span_s) } else { 1.0 };
        ramp(elapsed_s, self.fade_in_s).min(ramp(self.end_s - elapsed_s, self.fade_out_s))
    }

    pub fn gives_way(&self, elapsed_s: f32) -> bool {
        match self.interruptible {
            Interruptible::Always => true,
            Interruptible::InRecovery => self.phase(elapsed_s) == ShotPhase::Recovery,
            Interruptible::Never => false,
        }
    }
}

impl Layer {
    pub fn state(&self, play: &Play) -> &State {
        &self.states[usize::from(play.state)]
    }

    /// A state at its start, which for a state that plays backwards is its clips' end.
    pub fn enter(&self, state: u16, values: &Values) -> Play {
        let definition = &self.states[usize::from(state)];
        let backwards = definition.speed.get(values) < 0.0;
        let phases = definition.clocks.map(|clock| if backwards && !clock.looping { 1.0 } else { 0.0 });
        Play { state, elapsed_s: 0.0, phases }
    }

    pub fn weight(&self, values: &Values) -> f32 {
        self.weight.get(values).clamp(0.0, 1.0)
    }
}
