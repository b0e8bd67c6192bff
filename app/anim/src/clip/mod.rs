//! Clips in their runtime form: evenly spaced frames, so any time costs the same and sampling keeps no state.

mod build;
mod root;
mod take;

use std::collections::BTreeMap;
use std::sync::Arc;

use echoform_assets::{Channel, Marker, Model};
use wide::{f32x4, i32x4};

pub use root::{RootMode, RootMotion};
pub(crate) use take::planted_speed_mps;

use crate::simd::{Quatx4, Vec3x4};
use crate::{Pose, Skeleton};

/// An animation of one skeleton.
#[derive(Clone, Debug)]
pub struct Clip {
    duration_s: f32,
    /// Gaps between frames; at least one.
    intervals: usize,
    /// Everything that never moves.
    still: Pose,
    rotations: Track<PackedRotations>,
    translations: Track<Vec3x4>,
    scales: Track<Vec3x4>,
    /// Channels that even frames cannot reproduce, such as steps. They are sampled as glTF says.
    exact: Vec<Channel>,
    markers: Vec<Marker>,
    looping: bool,
}

/// One property of the groups in which it moves.
#[derive(Clone, Debug)]
struct Track<Key> {
    groups: Vec<u32>,
    /// Frame after frame, each with one key for each of `groups`.
    keys: Vec<Key>,
}

impl<Key> Track<Key> {
    /// Each moving group, with its keys at `frame` and the next.
    #[inline(always)]
    fn around(&self, frame: usize) -> impl Iterator<Item = ((&u32, &Key), &Key)> {
        let (before, after) = self.keys[frame * self.groups.len()..].split_at(self.groups.len());
        self.groups.iter().zip(before).zip(after)
    }
}

/// Four quaternions at 16 bits a component, each on the same side of the sphere as the frame before.
#[derive(Clone, Copy, Debug)]
struct PackedRotations {
    xy: i32x4,
    zw: i32x4,
}

impl PackedRotations {
    fn pack(rotations: Quatx4) -> PackedRotations {
        let whole = |component: f32x4| (component * f32x4::splat(f32::from(i16::MAX))).round_int();
        let pair = |high, low| (whole(high) << 16) | (whole(low) & i32x4::splat(0xFFFF));
        PackedRotations { xy: pair(rotations.x, rotations.y), zw: pair(rotations.z, rotations.w) }
    }

    /// Left at the integers' scale, which normalising removes for free.
    #[inline(always)]
    fn unpack(&self) -> Quatx4 {
        let high = |pair: i32x4| (pair & i32x4::splat(!0xFFFF)).round_float();
        let low = |pair: i32x4| (pair << 16_i32).round_float();
        Quatx4 { x: high(self.xy), y: low(self.xy), z: high(self.zw), w: low(self.zw) }
    }
}

impl Clip {
    /// How long it lasts; zero for a single pose.
    pub fn duration_s(&self) -> f32 {
        self.duration_s
    }

    /// How many joints it poses.
    pub fn joint_count(&self) -> usize {
        self.still.joint_count()
    }

    /// Named instants, which a graph fires as events.
    pub fn markers(&self) -> &[Marker] {
        &self.markers
    }

    /// The same clip with these markers.
    pub fn with_markers(self, markers: Vec<Marker>) -> Clip {
        Clip { markers, ..self }
    }

    /// Whether a graph loops it unless told otherwise. Files do not say, so their clips play once.
    pub fn is_looping(&self) -> bool {
        self.looping
    }

    /// The same clip, marked as a loop.
    pub fn looped(self) -> Clip {
        Clip { looping: true, ..self }
    }

    /// Overwrites `pose` with the clip at any time. The first and last frames hold outside the clip.
    pub fn sample(&self, time_s: f32, pose: &mut Pose) {
        let (frame, fraction) = locate(time_s, self.duration_s, self.intervals);
        let (earlier, later) = (f32x4::splat(1.0 - fraction), f32x4::splat(fraction));
        pose.clone_from(&self.still);
        let groups = pose.groups.as_mut_slice();
        for ((&group, before), after) in self.rotations.around(frame) {
            groups[group as usize].rotation = before.unpack().weighted_sum(earlier, after.unpack(), later).normalized();
        }
        for ((&group, before), after) in self.translations.around(frame) {
            groups[group as usize].translation = before.lerp(*after, later);
        }
        for ((&group, before), after) in self.scales.around(frame) {
            groups[group as usize].scale = before.lerp(*after, later);
        }
        for channel in &self.exact {
            let mut local = pose.get(channel.node);
            channel.sample(time_s, &mut local);
            pose.set(channel.node, local);
        }
    }
}

/// The frame at or before a time, never the last one, and how far the time is toward the next.
#[inline(always)]
fn locate(time_s: f32, duration_s: f32, intervals: usize) -> (usize, f32) {
    // The comparison also catches NaN, which a clip of no length gives.
    let progress = time_s / duration_s;
    let position = if progress > 0.0 { progress.min(1.0) * intervals as f32 } else { 0.0 };
    let frame = (position as u32 as usize).min(intervals - 1);
    (frame, position - frame as f32)
}

/// Clips by name, for a graph to draw on. Graphs and clones share the clips themselves.
#[derive(Clone, Debug, Default)]
pub struct Clips(BTreeMap<String, Arc<Clip>>);

impl Clips {
    /// Every animation in a model, for [`Skeleton::from_model`].
    pub fn from_model(model: &Model) -> Clips {
        let skeleton = Skeleton::from_model(model);
        model.clips.iter().map(|raw| (raw.name.clone(), Clip::from_raw(&skeleton, raw))).collect()
    }

    /// Adds a clip, or replaces the one of that name.
    pub fn insert(&mut self, name: impl Into<String>, clip: Clip) {
        self.0.insert(name.into(), Arc::new(clip));
    }

    /// The clip of that name.
    pub fn get(&self, name: &str) -> Option<&Arc<Clip>> {
        self.0.get(name)
    }

    /// The names, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

impl<Name: Into<String>> FromIterator<(Name, Clip)> for Clips {
    fn from_iter<I: IntoIterator<Item = (Name, Clip)>>(clips: I) -> Clips {
        Clips(clips.into_iter().map(|(name, clip)| (name.into(), Arc::new(clip))).collect())
    }
}
