//! Asking a graph what it is playing.

use std::fmt;

use super::clock::Timing;
use super::machine::Layer;
use super::state::{Carry, Play, Values};
use super::tree::Source;
use super::{Graph, GraphState, KeyId, ShotPhase};

/// What one layer is playing. It prints as one line, such as `base: move 0.42 s [walk 70%, run 30%]`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerReport<'a> {
    /// The layer's name.
    pub name: &'a str,
    /// The layer's weight.
    pub weight: f32,
    /// The current state, then the one that is fading out, if any.
    pub states: Vec<StateReport<'a>>,
    /// How far through an inertial blend the layer is, from 0 to 1.
    pub inertia: Option<f32>,
}

/// A state that is playing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StateReport<'a> {
    /// The state's or one-shot's name.
    pub name: &'a str,
    /// Its share of the layer.
    pub weight: f32,
    /// How far it is into its current pass.
    pub time_s: f32,
    /// The blended clips and their weights, which sum to one.
    pub clips: Vec<(&'a str, f32)>,
    /// The clips added to those, and their weights.
    pub added: Vec<(&'a str, f32)>,
}

impl Graph {
    /// The name of the state that the named layer is in.
    pub fn current_state<const BLOCKS: usize>(&self, state: &GraphState<BLOCKS>, layer: &str) -> Option<&str> {
        let (layer, live) = self.layers.iter().zip(&state.layers).find(|(own, _)| own.name == layer)?;
        Some(&layer.states.get(usize::from(live.current.state))?.name)
    }

    /// Where the one-shot that `key` starts has got to, if it is playing.
    pub fn shot_phase<const BLOCKS: usize>(&self, state: &GraphState<BLOCKS>, key: KeyId) -> Option<ShotPhase> {
        self.layers.iter().zip(&state.layers).find_map(|(layer, live)| {
            let shot = layer.states.get(usize::from(live.current.state))?.shot?;
            (shot.key == key).then(|| shot.phase(live.current.elapsed_s))
        })
    }

    /// Every layer's live states and weights, for a debugging overlay. This allocates.
    pub fn describe<const BLOCKS: usize>(&self, state: &GraphState<BLOCKS>) -> Vec<LayerReport<'_>> {
        let layers = if self.fits(&state.layers) { state.layers.as_slice() } else { &[] };
        let reports = self.layers.iter().zip(layers).map(|(layer, live)| {
            let describe = |play: &Play, weight: f32| self.describe_state(layer, play, weight, &state.values);
            let (mut states, mut inertia) = (vec![describe(&live.current, 1.0)], None);
            if let Some((ramp, previous)) = &live.fade {
                states[0].weight *= ramp.weight();
                states.push(describe(previous, 1.0 - ramp.weight()));
            }
            match live.carry {
                Some((ramp, Carry::Frozen)) => states.iter_mut().for_each(|state| state.weight *= ramp.weight()),
                Some((ramp, Carry::Inertia)) => inertia = Some(ramp.elapsed_s / ramp.duration_s),
                None => {}
            }
            LayerReport { name: &layer.name, weight: layer.weight(&state.values), states, inertia }
        });
        reports.collect()
    }

    fn describe_state<'a>(&'a self, layer: &'a Layer, play: &Play, weight: f32, values: &Values) -> StateReport<'a> {
        let state = layer.state(play);
        let timing = Timing::new(state, values);
        let leaves = |additive: bool| {
            let leaves = timing.mix.leaves.iter().filter(|leaf| leaf.additive == additive);
            let named = leaves.map(|leaf| match leaf.source {
                Source::Clip(clip) => (self.playables[usize::from(clip)].name.as_str(), leaf.weight),
                Source::Tracked => ("tracked", leaf.weight),
                Source::Below => ("below", leaf.weight),
            });
            named.collect()
        };
        StateReport {
            name: &state.name,
            weight: weight * state.shot.map_or(1.0, |shot| shot.weight(play.elapsed_s)),
            time_s: timing.time_s(play),
            clips: leaves(false),
            added: leaves(true),
        }
    }
}

impl fmt::Display for LayerReport<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}:", self.name, Share(self.weight))?;
        for (index, state) in self.states.iter().enumerate() {
            write!(out, "{} {}{}", if index == 0 { "" } else { ", from" }, state.name, Share(state.weight))?;
            let clips = state.clips.iter().map(|&(name, weight)| format!("{name}{}", Share(weight)));
            let added = state.added.iter().map(|&(name, weight)| format!("+{name}{}", Share(weight)));
            let all: Vec<String> = clips.chain(added).collect();
            if !all.is_empty() {
                write!(out, " {:.2} s [{}]", state.time_s, all.join(", "))?;
            }
        }
        self.inertia.map_or(Ok(()), |progress| write!(out, ", inertial {:.0}%", 100.0 * progress))
    }
}

/// A weight, left unsaid when it is whole.
struct Share(f32);

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 < 0.995 { write!(out, " {:.0}%", 100.0 * self.0) } else { Ok(()) }
    }
}
