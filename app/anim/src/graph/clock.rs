//! Moving a state's clocks, and what they pass on the way: events and ground.

use echoform_assets::Rigid;
use glam::{Quat, Vec3};

use super::machine::{Playable, State};
use super::state::{Cue, MAX_CLOCKS, Play, Values};
use super::tree::{Mix, Source};
use super::{EventId, Graph};

/// The last phase of a loop.
const ALMOST_ONE: f32 = 1.0 - f32::EPSILON / 2.0;
/// A step that spans more passes than this is cut short, so that a wild speed cannot hang the caller.
const MAX_PASSES: f32 = 1000.0;
/// A clock whose clips have less weight than this in all is too faint to be heard.
const AUDIBLE_WEIGHT: f32 = 0.1;

/// One clock's move through one step.
#[derive(Clone, Copy, Default)]
pub(super) struct Sweep {
    from: f32,
    to: f32,
    /// How often it went round the loop's end; negative when it ran backwards.
    wraps: i32,
    looping: bool,
    backwards: bool,
}

impl Sweep {
    fn new(from: f32, passes: f32, looping: bool) -> Sweep {
        let reached = from + passes.clamp(-MAX_PASSES, MAX_PASSES);
        let (to, wraps) = match reached {
            _ if !looping => (reached.clamp(0.0, 1.0), 0),
            0.0..1.0 => (reached, 0),
            _ => ((reached - reached.floor()).min(ALMOST_ONE), reached.floor() as i32),
        };
        Sweep { from, to, wraps, looping, backwards: passes < 0.0 }
    }

    /// Fires `events` in the order passed. A stretch includes its start and not its end, so that consecutive
    /// stretches share no instant; the stretch that finishes a clip includes the end too.
    fn fire(&self, events: &[(f32, EventId)], fired: &mut u16, mut emit: impl FnMut(EventId)) {
        if self.from == self.to && self.wraps == 0 {
            return;
        }
        let beyond = if self.backwards { f32::NEG_INFINITY } else { f32::INFINITY };
        let finished = !self.looping && self.to == if self.backwards { 0.0 } else { 1.0 };
        let passes = self.wraps.unsigned_abs();
        for pass in 0..=passes {
            let from = if pass == 0 { self.from } else { -beyond };
            let to = if pass == passes && !finished { self.to } else { beyond };
            if pass > 0 {
                *fired = 0;
            }
            for step in 0..events.len() {
                let index = if self.backwards { events.len() - 1 - step } else { step };
                let (phase, event) = events[index];
                if if self.backwards { to < phase && phase <= from } else { from <= phase && phase < to } {
                    if *fired & bit(index) == 0 {
                        emit(event);
                    }
                    *fired &= !bit(index);
                }
            }
        }
    }

    /// Gives a clock's events to another clip in the middle of a pass. The two clips' events of one name are
    /// paired in order, so that the pass fires each once although the clips time it differently.
    fn hand_over(&self, old: &Playable, new: &Playable, fired: &mut u16, mut emit: impl FnMut(EventId)) {
        let behind = |phase: f32| if self.backwards { phase > self.from } else { phase < self.from };
        let old_fired = std::mem::take(fired);
        for (index, &(phase, event)) in new.events.iter().enumerate() {
            let nth = new.events[..index].iter().filter(|other| other.1 == event).count();
            let mut twins = old.events.iter().enumerate().filter(|(_, twin)| twin.1 == event);
            let Some((twin_index, &(twin_phase, _))) = twins.nth(nth) else { continue };
            match (behind(twin_phase) || old_fired & bit(twin_index) != 0, behind(phase)) {
                (true, false) => *fired |= bit(index),
                (false, true) => emit(event),
                _ => {}
            }
        }
    }

    /// The ground that a clip with root motion covers.
    fn travel(&self, playable: &Playable) -> Rigid {
        let Some(root) = &playable.root else { return Rigid::IDENTITY };
        let shifted = |phase: f32| i32::from(phase + playable.shift > 1.0);
        let wraps = self.wraps + shifted(self.to) - shifted(self.from);
        let [entry_s, exit_s] = if wraps < 0 { [playable.span_s[1], playable.span_s[0]] } else { playable.span_s };
        let (mut moved, mut time_s) = (Rigid::IDENTITY, playable.time_s(self.from));
        for _ in 0..wraps.unsigned_abs() {
            (moved, time_s) = (moved * root.between(time_s, exit_s), entry_s);
        }
        moved * root.between(time_s, playable.time_s(self.to))
    }
}

fn bit(index: usize) -> u16 {
    if index < u16::BITS as usize { 1 << index } else { 0 }
}

/// A state's clips and rates for one set of parameters.
pub(super) struct Timing<'a> {
    state: &'a State,
    pub mix: Mix,
    durations_s: [f32; MAX_CLOCKS],
    speed: f32,
}

impl<'a> Timing<'a> {
    #[inline]
    pub fn new(state: &'a State, values: &Values) -> Timing<'a> {
        let mut timing =
            Timing { state, mix: Mix::default(), durations_s: [0.0; MAX_CLOCKS], speed: state.speed.get(values) };
        timing.mix.weigh(state, values);
        timing.durations_s = timing.mix.durations_s(state);
        timing
    }

    /// How long a pass of the main clock takes at a speed of one.
    pub fn pass_s(&self) -> f32 {
        self.durations_s[0]
    }

    /// How far the state is into its current pass, or how long it has played if it has no length.
    pub fn time_s(&self, play: &Play) -> f32 {
        if self.durations_s[0] > 0.0 { play.phases[0] * self.durations_s[0] } else { play.elapsed_s }
    }

    /// Gives this state's main clock and that of one `fading` into it the same rate, between their own.
    pub fn keep_step(&mut self, fading: &mut Timing, weight: f32) {
        let [from_s, to_s] = [&*fading, &*self].map(|timing| timing.durations_s[0] / timing.speed);
        if from_s * to_s > 0.0 && (from_s * to_s).is_finite() {
            let pass_s = from_s + (to_s - from_s) * weight;
            (self.durations_s[0], fading.durations_s[0]) = (pass_s * self.speed, pass_s * fading.speed);
        }
    }

    /// How much of a step of `dt_s` is played before the state ends, if it does and that is to start a transition.
    pub fn ends_within(&self, play: &Play, dt_s: f32) -> Option<f32> {
        // Rounding must not carry a loop past its end unnoticed.
        let slack_s = 1e-5 + 2.0 * f32::EPSILON * self.durations_s[0] / self.speed.abs().max(1e-3);
        self.until_end_s(play).filter(|&end_s| end_s <= dt_s + slack_s).map(|end_s| end_s.min(dt_s))
    }

    fn until_end_s(&self, play: &Play) -> Option<f32> {
        self.state.at_end?;
        if let Some(shot) = &self.state.shot {
            return Some((shot.end_s - play.elapsed_s).max(0.0));
        }
        let entered_at_wrap = self.state.clocks[0].looping && play.phases[0] == 0.0 && play.elapsed_s == 0.0;
        let left = match self.speed {
            ..0.0 if entered_at_wrap => 1.0,
            ..0.0 => play.phases[0],
            _ => 1.0 - play.phases[0],
        };
        (self.speed != 0.0).then(|| left * self.durations_s[0] / self.speed.abs())
    }

    /// Moves `play` on. With `to_end`, the step is the state's last, and rounding must not stop it short.
    pub fn sweep(&self, play: &mut Play, dt_s: f32, to_end: bool) -> [Sweep; MAX_CLOCKS] {
        let mut sweeps = [Sweep::default(); MAX_CLOCKS];
        play.elapsed_s += dt_s;
        for (clock, sweep) in sweeps.iter_mut().enumerate().filter(|(clock, _)| self.durations_s[*clock] > 0.0) {
            let (from, looping) = (play.phases[clock].clamp(0.0, 1.0), self.state.clocks[clock].looping);
            *sweep = Sweep::new(from, dt_s * self.speed / self.durations_s[clock], looping);
            if to_end && clock == 0 && self.state.shot.is_none() {
                let backwards = self.speed < 0.0;
                *sweep = match (looping, backwards) {
                    (true, false) => Sweep { from, to: 0.0, wraps: 1, looping, backwards },
                    (true, true) => Sweep { from, to: 0.0, wraps: -i32::from(from == 0.0), looping, backwards },
                    (false, _) => Sweep { from, to: if backwards { 0.0 } else { 1.0 }, wraps: 0, looping, backwards },
                };
            } else if to_end && !looping && (1.0 - sweep.to) * self.durations_s[clock] < 1e-4 {
                sweep.to = 1.0;
            }
            play.phases[clock] = sweep.to;
        }
        sweeps
    }
}

impl Graph {
    /// Fires the events that `sweeps` pass. Each clock speaks through its heaviest clip, and leaves to a heavier clock
    /// any event that both have.
    pub(super) fn fire(
        &self,
        mix: &Mix,
        sweeps: &[Sweep; MAX_CLOCKS],
        cues: &mut [Cue; MAX_CLOCKS],
        emit: &mut dyn FnMut(EventId),
    ) {
        let (mut leaders, mut heaviest, mut weights) = ([None; MAX_CLOCKS], [0.0; MAX_CLOCKS], [0.0; MAX_CLOCKS]);
        for leaf in &mix.leaves {
            let clock = usize::from(leaf.clock);
            if let Source::Clip(clip) = leaf.source
                && !self.playables[usize::from(clip)].events.is_empty()
            {
                weights[clock] += leaf.weight;
                if leaf.weight > heaviest[clock] {
                    (leaders[clock], heaviest[clock]) = (Some(clip), leaf.weight);
                }
            }
        }
        let playable = |clip: u16| &self.playables[usize::from(clip)];
        for (clock, (cue, sweep)) in cues.iter_mut().zip(sweeps).enumerate() {
            let Some(leader) = leaders[clock].filter(|_| weights[clock] >= AUDIBLE_WEIGHT) else {
                *cue = Cue::default();
                continue;
            };
            let mut emit = |event: EventId| {
                let heavier = (0..MAX_CLOCKS).filter(|&other| (weights[other], clock) > (weights[clock], other));
                let mut rivals = heavier.filter_map(|other| leaders[other]).flat_map(|clip| &playable(clip).events);
                if rivals.all(|rival| rival.1 != event) {
                    emit(event);
                }
            };
            if let Some(old) = cue.leader.replace(leader).filter(|&old| old != leader) {
                sweep.hand_over(playable(old), playable(leader), &mut cue.fired, &mut emit);
            }
            sweep.fire(&playable(leader).events, &mut cue.fired, emit);
        }
    }

    /// The blended root motion over `sweeps`.
    pub(super) fn travel(&self, mix: &Mix, sweeps: &[Sweep; MAX_CLOCKS]) -> Rigid {
        let (mut blended, mut total) = (Rigid::new(Vec3::ZERO, Quat::IDENTITY), 0.0);
        for leaf in mix.leaves.iter().filter(|leaf| !leaf.additive) {
            let moved = match leaf.source {
                Source::Clip(clip) => sweeps[usize::from(leaf.clock)].travel(&self.playables[usize::from(clip)]),
                _ => Rigid::IDENTITY,
            };
            total += leaf.weight;
            blended = blended.lerp(moved, leaf.weight / total);
        }
        blended
    }
}
