//! Layers: their masks, and their machines of states or one-shots.

use echoform_assets::Result;

use super::{Loader, fault, find, finite, require, seconds};
use crate::Mask;
use crate::graph::KeyId;
use crate::graph::clock::Timing;
use crate::graph::format::{self, Kind, Mode, NameOr, Named};
use crate::graph::machine::{Jolt, Layer, Shot, State, Transition};

/// How long a transition takes when neither it nor its layer says.
const DEFAULT_DURATION_S: f32 = 0.2;
/// States and transitions are counted in 16 bits.
const MAX_ENTRIES: usize = 30_000;

impl Loader<'_> {
    pub(super) fn layer(&mut self, written: &format::Layer, place: &str) -> Result<Layer> {
        let at = |path: &str| format!("{place}.{path}");
        let weights = written.mask.as_ref().map(|mask| self.mask(mask, &at("mask"))).transpose()?;
        let can_face = weights.is_some() && written.mode == Mode::Override;
        require(can_face || !written.keep_facing, &at("keep_facing"), "it needs an overriding layer with a mask")?;
        let facing = weights.as_deref().filter(|_| written.keep_facing).unwrap_or_default();
        let is_topmost = |&joint: &usize| {
            facing[joint] > 0.0 && self.library.skeleton.parent(joint).is_some_and(|parent| facing[parent] == 0.0)
        };
        seconds(written.transition.duration.unwrap_or(0.0), &at("transition.duration"))?;
        let mut layer = Layer {
            name: written.name.clone(),
            weight: self.factor(written.weight.as_ref(), &at("weight"))?,
            facing_joints: (0..facing.len()).filter(is_topmost).collect(),
            mask: weights.as_deref().map(Mask::new),
            states: Vec::new(),
            start: 0,
            transitions: Vec::new(),
            any: Vec::new(),
        };
        let needs_states = written.start.is_some() || !written.any.0.is_empty();
        require(written.states.is_some() || !needs_states, place, "`start` and `any` need `states`")?;
        match (&written.play, &written.states, &written.one_shots) {
            (Some(play), None, None) => layer.states.push(self.state("play", Some(play), written, place)?),
            (None, Some(states), None) => self.machine(states, written, &mut layer, place)?,
            (None, None, Some(shots)) => self.one_shots(shots, written, &mut layer, &at("one_shots"))?,
            _ => return Err(fault(place, "a layer has exactly one of `play`, `states` and `one_shots`")),
        }
        let small = layer.states.len() <= MAX_ENTRIES && layer.transitions.len() <= MAX_ENTRIES;
        require(small, place, format!("a layer has at most {MAX_ENTRIES} states and as many transitions"))?;
        Ok(layer)
    }

    /// Each joint takes the weight of its nearest listed ancestor, itself included.
    fn mask(&self, written: &Named<f32>, place: &str) -> Result<Vec<f32>> {
        let skeleton = &self.library.skeleton;
        let mut listed = vec![None; skeleton.joint_count()];
        for (name, weight) in &written.0 {
            require((0.0..=1.0).contains(weight), &format!("{place}.{name}"), "a weight is from 0 to 1")?;
            listed[self.joint(name, place)?] = Some(*weight);
        }
        let mut weights: Vec<f32> = Vec::new();
        for (joint, own) in listed.into_iter().enumerate() {
            weights.push(own.or(skeleton.parent(joint).map(|parent| weights[parent])).unwrap_or(0.0));
        }
        Ok(weights)
    }

    fn state(&mut self, name: &str, play: Option<&format::Node>, layer: &format::Layer, place: &str) -> Result<State> {
        let Some(play) = play else { return Ok(State::idle(name)) };
        let (tree, clocks) = self.tree(play, &format!("{place}.play"), None)?;
        Ok(State { tree: Some(tree), clocks, additive: layer.mode == Mode::Additive, ..State::idle(name) })
    }

    fn machine(
        &mut self,
        states: &Named<format::State>,
        written: &format::Layer,
        layer: &mut Layer,
        place: &str,
    ) -> Result<()> {
        require(!states.0.is_empty(), &format!("{place}.states"), "a layer needs at least one state")?;
        let machine = Machine { states, style: &written.transition };
        if let Some(start) = &written.start {
            layer.start = find("state", start, states.names(), &format!("{place}.start"))? as u16;
        }
        layer.any = self.keyed(&written.any, &machine, layer, &format!("{place}.any"))?;
        for (name, own) in &states.0 {
            let place = format!("{place}.states.{name}");
            let at = |path: &str| format!("{place}.{path}");
            let mut state = self.state(name, own.play.as_ref(), written, &place)?;
            state.speed = self.factor(own.speed.as_ref(), &at("speed"))?;
            state.on = self.keyed(&own.on, &machine, layer, &at("on"))?;
            if let Some(at_end) = &own.at_end {
                let cause = "the state plays nothing with a length, so it never ends";
                require(state.clocks[0].duration_s > 0.0, &at("at_end"), cause)?;
                let transition = machine.transition(at_end, &at("at_end"))?;
                require(transition.window_s.is_none(), &at("at_end.window"), "only a key's transition has a window")?;
                state.at_end = Some(push(&mut layer.transitions, transition));
            }
            state.jolt = own.inertialize.as_ref().map(|jolt| self.jolt(jolt, &at("inertialize"))).transpose()?;
            layer.states.push(state);
        }
        Ok(())
    }

    fn keyed(
        &mut self,
        written: &Named<NameOr<format::Transition>>,
        machine: &Machine,
        layer: &mut Layer,
        place: &str,
    ) -> Result<Vec<(KeyId, u16)>> {
        let entry = |(key, transition): &(String, _)| {
            let transition = machine.transition(transition, &format!("{place}.{key}"))?;
            Ok((self.key(key), push(&mut layer.transitions, transition)))
        };
        written.0.iter().map(entry).collect()
    }

    fn jolt(&self, written: &format::Inertialize, place: &str) -> Result<Jolt> {
        let parameters = written.when.iter().map(|name| self.parameter(name, &format!("{place}.when")));
        let duration_s = seconds(written.duration.unwrap_or(DEFAULT_DURATION_S), &format!("{place}.duration"))?;
        require(duration_s > 0.0 && written.changes_by > 0.0, place, "`changes_by` and `duration` must be above 0")?;
        Ok(Jolt {
            parameters: parameters.collect::<Result<_>>()?,
            change: finite(written.changes_by, place)?,
            duration_s,
        })
    }

    /// One-shots are a machine too: an idle state, and one for each that any state leads to and that leads back.
    fn one_shots(
        &mut self,
        shots: &Named<format::OneShot>,
        written: &format::Layer,
        layer: &mut Layer,
        place: &str,
    ) -> Result<()> {
        let style = &written.transition;
        let back = push(&mut layer.transitions, styled(0, style, &format::Transition::default(), place)?);
        layer.states.push(State::idle("idle"));
        for (name, own) in &shots.0 {
            let place = format!("{place}.{name}");
            let time = |time_s: f32, key: &str| seconds(time_s, &format!("{place}.{key}"));
            let mut state = self.state(name, Some(&own.play), written, &place)?;
            let active_s = time(own.startup, "startup")?;
            let recovery_s = active_s + time(own.active, "active")?;
            let defaults = std::array::from_fn(|at| self.file.parameters.0.get(at).map_or(0.0, |own| own.1.default));
            let length_s = Timing::new(&state, &defaults).pass_s();
            let cause = format!("start-up and active take {recovery_s} s, and the clip only lasts {length_s:.3} s");
            require(own.recovery.is_some() || recovery_s <= length_s + 1e-4, &place, cause)?;
            let end_s = recovery_s + time(own.recovery.unwrap_or((length_s - recovery_s).max(0.0)), "recovery")?;
            let key = self.key(name);
            state.shot = Some(Shot {
                key,
                active_s,
                recovery_s,
                end_s,
                fade_in_s: time(own.fade_in.unwrap_or(active_s), "fade_in")?,
                fade_out_s: time(own.fade_out.unwrap_or(end_s - recovery_s), "fade_out")?,
                curve: style.curve.unwrap_or_default(),
                interruptible: own.interruptible,
            });
            state.at_end = Some(back);
            let start = Transition { to: layer.states.len() as u16, ..layer.transitions[usize::from(back)] };
            layer.any.push((key, push(&mut layer.transitions, start)));
            layer.states.push(state);
        }
        Ok(())
    }
}

/// What a layer's transitions refer to.
struct Machine<'a> {
    states: &'a Named<format::State>,
    style: &'a format::Style,
}

impl Machine<'_> {
    fn transition(&self, written: &NameOr<format::Transition>, place: &str) -> Result<Transition> {
        let (to, written) = match written {
            NameOr::Name(to) => (to, &format::Transition::default()),
            NameOr::Full(written) => (&written.to, written),
        };
        styled(find("state", to, self.states.names(), place)? as u16, self.style, written, place)
    }
}

fn styled(to: u16, style: &format::Style, written: &format::Transition, place: &str) -> Result<Transition> {
    let duration = written.duration.or(style.duration).unwrap_or(DEFAULT_DURATION_S);
    let duration_s = seconds(duration, &format!("{place}.duration"))?;
    if let Some([opens_s, closes_s]) = written.window {
        let place = format!("{place}.window");
        seconds(opens_s, &place)?;
        require(opens_s <= closes_s, &place, format!("it ends at {closes_s} s, before it starts at {opens_s} s"))?;
    }
    let kind = if duration_s == 0.0 { Kind::Immediate } else { written.kind.or(style.kind).unwrap_or(Kind::Inertial) };
    let curve = written.curve.or(style.curve).unwrap_or_default();
    Ok(Transition { to, kind, duration_s, curve, window_s: written.window })
}

fn push(transitions: &mut Vec<Transition>, transition: Transition) -> u16 {
    transitions.push(transition);
    (transitions.len() - 1) as u16
}
