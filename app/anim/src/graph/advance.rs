//! Time and keys: how a graph's state changes.

use arrayvec::ArrayVec;
use echoform_assets::Rigid;

use super::clock::Timing;
use super::evaluate::Context;
use super::format::Kind;
use super::machine::{Layer, Transition};
use super::offsets::{self, Motion};
use super::state::{Carry, LayerState, MAX_LAYERS, Ramp, Values};
use super::{EventId, Graph, GraphState, KeyId, Scratch};
use crate::Pose;
use crate::curve::Curve;

/// Velocities are measured over this long.
const PROBE_S: f32 = 1.0 / 1000.0;
/// One advance passes through at most this many ends of states in a layer.
const MAX_ENDS: usize = 256;

/// What every part of one advance needs.
struct Step<'a> {
    tracked: Option<&'a Pose>,
    scratch: &'a mut Scratch,
    emit: &'a mut dyn FnMut(EventId),
}

/// A layer as it was before a change.
struct Before<'a> {
    layer: &'a LayerState,
    values: &'a Values,
    /// Its velocity is measured over this long: backwards for a clip at its end, which has nothing ahead.
    probe_s: f32,
}

impl Graph {
    /// Offers `key` to every layer, and says whether any took it. The next [`Graph::advance`] starts the transition.
    ///
    /// A layer refuses a key that its state does not list, one outside its window, one from `any` that leads to the
    /// state already playing, and a one-shot while another may not be interrupted.
    pub fn trigger<const BLOCKS: usize>(&self, state: &mut GraphState<BLOCKS>, key: KeyId) -> bool {
        if !self.fits(&state.layers) {
            return false;
        }
        let mut accepted = false;
        for (layer, live) in self.layers.iter().zip(&mut state.layers) {
            let play = match live.pending {
                Some(pending) => layer.enter(layer.transitions[usize::from(pending)].to, &state.values),
                None => live.current,
            };
            let from = layer.state(&play);
            let find = |keys: &[(KeyId, u16)]| keys.iter().find(|entry| entry.0 == key).map(|entry| entry.1);
            let leaves = |&index: &u16| layer.transitions[usize::from(index)].to != play.state || from.shot.is_some();
            let Some(index) = find(&from.on).or_else(|| find(&layer.any).filter(leaves)) else { continue };
            let in_window = layer.transitions[usize::from(index)].window_s.is_none_or(|[opens_s, closes_s]| {
                (opens_s..=closes_s).contains(&Timing::new(from, &state.values).time_s(&play))
            });
            if in_window && from.shot.is_none_or(|shot| shot.gives_way(play.elapsed_s)) {
                live.pending = Some(index);
                accepted = true;
            }
        }
        accepted
    }

    /// Moves `state` on by `dt_s`, calls `on_event` for each event passed, and returns the first layer's root motion:
    /// where the character now is, in its own frame of before.
    ///
    /// It samples no pose except in the step that starts an inertial, frozen or interrupting transition, and only then
    /// reads `tracked` and `scratch`. A state that belongs to another graph is restarted.
    pub fn advance<const BLOCKS: usize>(
        &self,
        state: &mut GraphState<BLOCKS>,
        dt_s: f32,
        tracked: Option<&Pose>,
        scratch: &mut Scratch,
        mut on_event: impl FnMut(EventId),
    ) -> Rigid {
        if !self.fits(&state.layers) {
            *state = self.start_with_room();
        }
        let dt_s = if dt_s.is_finite() { dt_s.max(0.0) } else { 0.0 };
        let step = &mut Step { tracked, scratch, emit: &mut on_event };
        for index in 0..self.layers.len() {
            if let Some(pending) = state.layers[index].pending.take() {
                self.begin(state, index, &self.layers[index].transitions[usize::from(pending)], PROBE_S, step);
            }
        }
        self.follow_targets(state, dt_s, step);
        let mut moved = Rigid::IDENTITY;
        for index in 0..self.layers.len() {
            self.run(state, index, dt_s, &mut moved, step);
        }
        moved
    }

    /// Brings the parameters toward what was set: smoothly, or at once under an inertial blend if the change is sharp.
    fn follow_targets<const BLOCKS: usize>(&self, state: &mut GraphState<BLOCKS>, dt_s: f32, step: &mut Step) {
        if state.values == state.targets {
            return;
        }
        for (target, parameter) in state.targets.iter_mut().zip(&self.parameters) {
            *target = target.clamp(parameter.range[0], parameter.range[1]);
        }
        let old_values = state.values;
        let mut jolts = ArrayVec::<_, MAX_LAYERS>::new();
        for (index, (layer, live)) in self.layers.iter().zip(&state.layers).enumerate() {
            let Some(jolt) = &layer.state(&live.current).jolt else { continue };
            let squares = jolt.parameters.iter().map(|&at| (state.targets[at] - old_values[at]).powi(2));
            if squares.sum::<f32>() > jolt.change * jolt.change {
                jolt.parameters.iter().for_each(|&at| state.values[at] = state.targets[at]);
                jolts.push((index, jolt.duration_s));
            }
        }
        for (index, duration_s) in jolts {
            let layer = state.layers[index];
            let before = Before { layer: &layer, values: &old_values, probe_s: PROBE_S };
            self.carry_over(state, index, &before, (Ramp::new(duration_s, Curve::Quintic), Carry::Inertia), step);
        }
        for ((value, &target), parameter) in state.values.iter_mut().zip(&state.targets).zip(&self.parameters) {
            let settled = parameter.half_life_s == 0.0 || (*value - target).abs() < 1e-4;
            *value = if settled { target } else { target + (*value - target) * (-dt_s / parameter.half_life_s).exp2() };
        }
    }

    /// Plays one layer for `dt_s`, through as many ends of states as that takes.
    fn run<const BLOCKS: usize>(
        &self,
        state: &mut GraphState<BLOCKS>,
        index: usize,
        mut dt_s: f32,
        moved: &mut Rigid,
        step: &mut Step,
    ) {
        let layer = &self.layers[index];
        let travels = index == 0 && self.has_root_motion;
        for _ in 0..MAX_ENDS {
            let (live, values) = (&mut state.layers[index], &state.values);
            let current = layer.state(&live.current);
            if current.tree.is_none() && live.fade.is_none() && live.carry.is_none() {
                live.current.elapsed_s += dt_s;
                return;
            }
            let (timing, fading) = timings(layer, live, values, dt_s);
            let end_s = timing.ends_within(&live.current, dt_s);
            let span_s = end_s.unwrap_or(dt_s);
            let sweeps = timing.sweep(&mut live.current, span_s, end_s.is_some());
            let audible = layer.weight(values) > 0.0;
            self.fire(&timing.mix, &sweeps, &mut live.cues, &mut |event| {
                if audible {
                    (step.emit)(event);
                }
            });
            let mut travel = if travels { self.travel(&timing.mix, &sweeps) } else { Rigid::IDENTITY };

            if let (Some((ramp, previous)), Some(fading)) = (&mut live.fade, &fading) {
                let sweeps = fading.sweep(previous, span_s, false);
                let start_weight = ramp.weight();
                ramp.elapsed_s += span_s;
                if travels {
                    travel = self.travel(&fading.mix, &sweeps).lerp(travel, 0.5 * (start_weight + ramp.weight()));
                }
            }
            live.fade.take_if(|(ramp, _)| ramp.is_over());
            if let Some((ramp, _)) = &mut live.carry {
                ramp.elapsed_s += span_s;
            }
            if live.carry.take_if(|(ramp, _)| ramp.is_over()).is_some() {
                state.blocks.retain(|block| usize::from(block.layer) != index);
            }
            if travels {
                *moved = *moved * travel;
            }

            let Some(at_end) = end_s.and(current.at_end) else { return };
            self.begin(state, index, &layer.transitions[usize::from(at_end)], -PROBE_S, step);
            dt_s -= span_s;
        }
    }

    /// Starts a transition. Whatever of the old pose the new arrangement does not show is carried over as an offset.
    fn begin<const BLOCKS: usize>(
        &self,
        state: &mut GraphState<BLOCKS>,
        index: usize,
        transition: &Transition,
        probe_s: f32,
        step: &mut Step,
    ) {
        let (layer, old, values) = (&self.layers[index], state.layers[index], state.values);
        let target = &layer.states[usize::from(transition.to)];
        let ramp = Ramp::new(transition.duration_s, transition.curve);
        let mut new = LayerState { current: layer.enter(transition.to, &values), ..LayerState::default() };
        // A one-shot fades itself in and out, so only one that cuts into another leaves anything to carry.
        let seamless = layer.state(&old.current).shot.is_some() != target.shot.is_some();
        let carry = match transition.kind {
            _ if seamless => {
                new.carry = old.carry;
                None
            }
            Kind::Immediate => None,
            Kind::Inertial => Some(Carry::Inertia),
            Kind::Frozen => Some(Carry::Frozen),
            Kind::Fade | Kind::SyncFade => {
                new.fade = Some((ramp, old.current));
                if transition.kind == Kind::SyncFade {
                    let phase = old.current.phases[0];
                    new.current.phases[0] = if target.clocks[0].looping { phase.fract() } else { phase };
                    new.cues[0] = old.cues[0];
                    new.synchronised = true;
                }
                let interrupts = old.fade.is_some() || matches!(old.carry, Some((_, Carry::Frozen)));
                new.carry = old.carry.filter(|_| !interrupts);
                interrupts.then_some(Carry::Inertia)
            }
        };
        state.layers[index] = new;
        match carry {
            Some(carry) => {
                self.carry_over(state, index, &Before { layer: &old, values: &values, probe_s }, (ramp, carry), step);
            }
            None if new.carry.is_none() => state.blocks.retain(|block| usize::from(block.layer) != index),
            None => {}
        }
    }

    /// Stores how a layer looked and moved `before` a change, relative to how it does now or, to freeze it, to rest.
    fn carry_over<const BLOCKS: usize>(
        &self,
        state: &mut GraphState<BLOCKS>,
        index: usize,
        before: &Before,
        (ramp, carry): (Ramp, Carry),
        step: &mut Step,
    ) {
        let Scratch { output: below, work, change: [old_now, old_next, new_now, new_next] } = &mut *step.scratch;
        let after = LayerState { carry: None, ..state.layers[index] };
        let mut pose = |live: &LayerState, values: &Values, later_s: f32, pose: &mut Pose| {
            let context = Context { values, blocks: &state.blocks, tracked: step.tracked };
            let beneath = self.layers.iter().zip(&state.layers[..index]);
            let beneath: ArrayVec<_, MAX_LAYERS> =
                beneath.map(|(layer, live)| nudged(layer, live, values, later_s)).collect();
            self.stack(&beneath, context, below, work);
            let live = nudged(&self.layers[index], live, values, later_s);
            std::mem::swap(pose, self.layer_pose(index, &live, context, below, work));
        };
        pose(before.layer, before.values, 0.0, old_now);
        let rest = self.skeleton.rest();
        let (old, new) = if carry == Carry::Frozen {
            (Motion { now: old_now, next: old_now, step_s: 1.0 }, Motion { now: rest, next: rest, step_s: 1.0 })
        } else {
            pose(before.layer, before.values, before.probe_s, old_next);
            pose(&after, &state.values, 0.0, new_now);
            pose(&after, &state.values, PROBE_S, new_next);
            let old = Motion { now: old_now, next: old_next, step_s: before.probe_s };
            (old, Motion { now: new_now, next: new_next, step_s: PROBE_S })
        };
        offsets::store(&mut state.blocks, index as u8, self.layers[index].mask.as_ref(), &self.reaches, &old, &new);
        state.layers[index].carry = Some((ramp, carry));
    }
}

/// The rates over the next `dt_s` of a layer's state, and of the one fading out.
#[inline]
fn timings<'a>(layer: &'a Layer, live: &LayerState, values: &Values, dt_s: f32) -> (Timing<'a>, Option<Timing<'a>>) {
    let mut timing = Timing::new(layer.state(&live.current), values);
    let Some((ramp, previous)) = &live.fade else { return (timing, None) };
    let mut fading = Timing::new(layer.state(previous), values);
    if live.synchronised {
        timing.keep_step(&mut fading, Ramp { elapsed_s: ramp.elapsed_s + 0.5 * dt_s, ..*ramp }.weight());
    }
    (timing, Some(fading))
}

/// A layer an instant later or earlier, with no transition started or finished.
fn nudged(layer: &Layer, live: &LayerState, values: &Values, dt_s: f32) -> LayerState {
    let mut live = *live;
    if dt_s == 0.0 {
        return live;
    }
    let (timing, fading) = timings(layer, &live, values, dt_s);
    timing.sweep(&mut live.current, dt_s, false);
    if let (Some((ramp, previous)), Some(fading)) = (&mut live.fade, &fading) {
        fading.sweep(previous, dt_s, false);
        ramp.elapsed_s += dt_s;
    }
    if let Some((ramp, _)) = &mut live.carry {
        ramp.elapsed_s += dt_s;
    }
    live
}
