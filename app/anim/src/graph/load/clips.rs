//! The `clips` section: which clip a name means, and how it plays.

use std::sync::Arc;

use echoform_assets::{Bone, Result};

use super::{Loader, fault, finite, require, seconds, unknown};
use crate::clip::planted_speed_mps;
use crate::graph::EventId;
use crate::graph::format::{self, Value};
use crate::graph::machine::Playable;
use crate::{Clip, Pose, RootMotion};

/// A time this far past a clip's end is taken as its end, since people round durations.
const SLACK_S: f32 = 0.005;

impl Loader<'_> {
    /// The index of the clip that `name` means where it is used, at `used_at`.
    pub(super) fn playable(&mut self, name: &str, used_at: &str) -> Result<u16> {
        if let Some(index) = self.playables.iter().position(|playable| playable.name == name) {
            return Ok(index as u16);
        }
        require(self.playables.len() < usize::from(u16::MAX), used_at, "the graph has too many clips")?;
        let playable = match self.file.clips.get(name) {
            Some(written) => self.define(name, written, &format!("clips.{name}"))?,
            None => self.define(name, &format::Clip::default(), used_at)?,
        };
        self.playables.push(playable);
        Ok((self.playables.len() - 1) as u16)
    }

    /// The ground that a gait's clip covers in one cycle: as written, or else measured.
    pub(super) fn stride_length(&self, index: u16, gait_speed: Option<f32>, place: &str) -> Result<f32> {
        let playable = &self.playables[usize::from(index)];
        let (name, [from_s, to_s]) = (&playable.name, playable.span_s);
        let loops = playable.looping && playable.duration_s > 0.0;
        require(loops, place, format!("a gait must loop: give `{name}` \"loop\": true under `clips`"))?;
        let span_s = (to_s - from_s).abs();
        let written = self.file.clips.get(name).and_then(|clip| clip.ground_speed).map(|speed| speed * span_s);
        let given = written.or(gait_speed.map(|speed| speed * playable.duration_s));
        let travelled = playable.root.as_ref().map(|root| root.between(from_s, to_s).position.length());
        let planted =
            || Some(planted_speed_mps(playable.clip.as_ref()?, &self.library.skeleton, playable.span_s)? * span_s);
        let covers_ground = |length: &f32| (1e-2..1e9).contains(length);
        let length = given.or(travelled.filter(covers_ground)).or_else(planted).filter(covers_ground);
        length.ok_or_else(|| fault(place, format!("`{name}` needs a positive `ground_speed`, or its gait a `speed`")))
    }

    fn define(&mut self, name: &str, written: &format::Clip, place: &str) -> Result<Playable> {
        let at = |key: &str| format!("{place}.{key}");
        let (clip, length_s) = match written.duration {
            Some(duration) => {
                let alone = written.file.is_none() && written.clip.is_none() && written.root_motion.is_none();
                require(alone, &at("duration"), "only a clip of events has one; use `speed` or `trim` on motion")?;
                (None, seconds(duration, &at("duration"))?)
            }
            None => {
                let clip = self.source(name, written, place)?;
                (Some(clip.clone()), clip.duration_s())
            }
        };
        let within = |time_s: f32, place: &str| {
            let cause = format!("{time_s} s is outside the clip, which lasts {length_s:.3} s");
            require((0.0..=length_s + SLACK_S).contains(&time_s), place, cause).map(|()| time_s.min(length_s))
        };
        let [from_s, to_s] = written.trim.unwrap_or([0.0, length_s]);
        require(from_s <= to_s, &at("trim"), format!("it ends at {to_s} s, before it starts at {from_s} s"))?;
        let (from_s, to_s) = (within(from_s, &at("trim"))?, within(to_s, &at("trim"))?);
        let speed = finite(written.speed.unwrap_or(1.0), &at("speed"))?;
        require(speed.abs() >= 1e-3, &at("speed"), "it cannot be zero; to hold a frame, trim to that time")?;
        let span_s = if speed < 0.0 { [to_s, from_s] } else { [from_s, to_s] };
        let duration_s = seconds((to_s - from_s) / speed.abs(), &at("speed"))?;
        let looping = written.looping.unwrap_or(clip.as_ref().is_some_and(|clip| clip.is_looping()));
        let progress = |time_s: f32| ((time_s - span_s[0]) / (span_s[1] - span_s[0])).abs();
        let shift = match written.start {
            None => 0.0,
            Some(start_s) => {
                require(looping && duration_s > 0.0, &at("start"), "only a loop can start part of the way through")?;
                require((from_s..=to_s).contains(&start_s), &at("start"), "it is outside the part that plays")?;
                progress(start_s).fract()
            }
        };

        let mut timed: Vec<(f32, EventId)> = Vec::new();
        for (index, event) in written.events.iter().enumerate() {
            require(duration_s > 0.0, &at("events"), "a clip with no length cannot have events")?;
            timed.push((within(event.at, &at(&format!("events[{index}].at")))?, self.event(&event.name)));
        }
        let markers = clip.iter().flat_map(|clip| clip.markers());
        for marker in markers.filter(|marker| written.events.iter().all(|event| event.name != marker.name)) {
            timed.push((marker.time_s, self.event(&marker.name)));
        }
        timed.retain(|(time_s, _)| duration_s > 0.0 && (from_s..=to_s).contains(time_s));
        let phase =
            |time_s| if looping { (progress(time_s) - shift).rem_euclid(1.0).fract() } else { progress(time_s) };
        let mut events: Vec<_> = timed.into_iter().map(|(time_s, event)| (phase(time_s), event)).collect();
        events.sort_by(|a, b| a.0.total_cmp(&b.0));
        // A loop's end is its start, so an event written at both is one event.
        events.dedup();

        let root = clip.as_ref().map(|clip| self.root(clip, written, [from_s, to_s], place)).transpose()?.flatten();
        let mut reference = self.reference(clip.as_deref(), written, span_s[0], &at("reference"))?;
        if let (Some(root), None) = (&root, &written.reference) {
            root.remove(span_s[0], &mut reference);
        }
        Ok(Playable { name: name.to_owned(), clip, span_s, shift, duration_s, looping, events, root, reference })
    }

    fn source(&mut self, name: &str, written: &format::Clip, place: &str) -> Result<Arc<Clip>> {
        let wanted = written.clip.as_deref().unwrap_or(name);
        if let Some(file) = &written.file {
            return self.library.find_in(file, wanted, written.clip.is_some()).map_err(|cause| fault(place, cause));
        }
        self.library.find(wanted).map_err(|cause| fault(place, cause))?.ok_or_else(|| {
            // A definition draws on files and the program; a tree may name definitions and other trees too.
            let defined = self.file.clips.get(name).is_some();
            let own = self.file.clips.names().chain(self.file.trees.names()).filter(|_| !defined);
            fault(place, unknown("clip", wanted, own.chain(self.library.names())))
        })
    }

    fn root(&self, clip: &Clip, written: &format::Clip, span_s: [f32; 2], place: &str) -> Result<Option<RootMotion>> {
        let (skeleton, place) = (&self.library.skeleton, format!("{place}.root_bone"));
        let Some(mode) = written.root_motion else {
            return require(written.root_bone.is_none(), &place, "it needs `root_motion`").map(|()| None);
        };
        let joint = match &written.root_bone {
            Some(name) => Some(self.joint(name, &place)?),
            None if skeleton.proportions().is_some() => Some(Bone::Hips as usize),
            None => RootMotion::find_joint(clip, skeleton),
        };
        Ok(joint.map(|joint| RootMotion::new(clip, skeleton, joint, mode, span_s)))
    }

    fn reference(&self, clip: Option<&Clip>, written: &format::Clip, start_s: f32, place: &str) -> Result<Pose> {
        let mut pose = self.library.skeleton.rest().clone();
        match (&written.reference, clip) {
            (_, None) => {}
            (None, Some(clip)) => clip.sample(start_s, &mut pose),
            (Some(Value::Number(time_s)), Some(clip)) => clip.sample(seconds(*time_s, place)?, &mut pose),
            (Some(Value::Name(name)), _) if name == "rest" => {}
            (Some(Value::Name(name)), _) => match self.library.find(name).map_err(|cause| fault(place, cause))? {
                Some(other) => other.sample(0.0, &mut pose),
                None => return Err(fault(place, unknown("clip", name, self.library.names().chain(["rest"])))),
            },
        }
        Ok(pose)
    }
}
