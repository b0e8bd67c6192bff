//! Animation keys as a file holds them, with the plain sampling that the fast runtime is checked against.

use std::ops::{Add, Mul};

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::Transform;

/// An animation of a model's nodes.
#[derive(Clone, Debug, Default)]
pub struct RawClip {
    /// The name in the file.
    pub name: String,
    /// The time of the last key.
    pub duration_s: f32,
    /// What is animated.
    pub channels: Vec<Channel>,
    /// The morph targets that are animated.
    pub morph_channels: Vec<MorphChannel>,
    /// Named moments, in order of time.
    pub markers: Vec<Marker>,
    #[doc(hidden)]
    pub _more: (),
}

/// The keys of one property of one node.
#[derive(Clone, Debug)]
pub struct Channel {
    /// An index into [`crate::Model::nodes`].
    pub node: usize,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// Never empty and never decreasing.
    pub times_s: Vec<f32>,
    /// One value a time; for [`Interpolation::Cubic`] three: in-tangent, value, out-tangent.
    pub keys: Keys,
}

/// The keys of all the morph targets of one node's mesh.
#[derive(Clone, Debug)]
pub struct MorphChannel {
    /// An index into [`crate::Model::nodes`].
    pub node: usize,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// Never empty and never decreasing.
    pub times_s: Vec<f32>,
    /// One row a time, or three as in [`Channel::keys`], each with a weight for every one of [`crate::Mesh::morphs`].
    pub weights: Vec<f32>,
}

/// A named instant of a clip or a take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    /// From the start.
    pub time_s: f32,
    /// One of the constants below, or any other text.
    pub name: String,
}

impl Marker {
    /// An attack starts to be readable.
    pub const WIND_UP: &str = "wind_up";
    /// An attack starts to do damage.
    pub const HIT: &str = "hit";
    /// An attack stops doing damage, or a thrown thing leaves the hand.
    pub const RELEASE: &str = "release";
}

/// A channel's values.
#[derive(Clone, Debug)]
pub enum Keys {
    /// [`Transform::translation`].
    Translation(Vec<Vec3>),
    /// [`Transform::rotation`].
    Rotation(Vec<Quat>),
    /// [`Transform::scale`].
    Scale(Vec<Vec3>),
}

/// glTF's three ways of going from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Holds the earlier key.
    Step,
    /// At constant speed; spherical for rotations.
    Linear,
    /// A Hermite spline.
    Cubic,
}

impl RawClip {
    /// A rate at which sampling loses nothing: that of the keys if they are baked, else a multiple of it near 60.
    pub fn frame_rate(&self) -> f64 {
        let times_s = self.channels.iter().map(|channel| &channel.times_s[..]).max_by_key(|times_s| times_s.len());
        let mut gaps_s: Vec<f64> =
            times_s.unwrap_or_default().windows(2).map(|pair| f64::from(pair[1] - pair[0])).collect();
        gaps_s.retain(|&gap_s| gap_s > 1e-4);
        // Exporters drop keys that add nothing, so the rate is that of the short gaps. Their mean undoes the rounding.
        let shortest_s = {
            gaps_s.sort_by(f64::total_cmp);
            gaps_s.get(gaps_s.len() / 10).copied().unwrap_or(1.0)
        };
        gaps_s.retain(|gap_s| (gap_s / shortest_s - 1.0).abs() < 0.2);
        let rate = if gaps_s.is_empty() { 1.0 } else { gaps_s.len() as f64 / gaps_s.iter().sum::<f64>() };
        let rate = if (rate / rate.round() - 1.0).abs() < 5e-4 { rate.round() } else { rate };
        // Two close keys among a few must not make a long clip dense.
        let most =
            (8.0 * times_s.map_or(0, <[f32]>::len) as f64 / f64::from(self.duration_s).max(1.0)).clamp(120.0, 1000.0);
        if rate < 20.0 { rate * (60.0 / rate).round() } else { rate.min(most) }
    }

    /// Overwrites the animated properties of `locals`, which has one transform a node.
    pub fn sample(&self, time_s: f32, locals: &mut [Transform]) {
        for channel in &self.channels {
            channel.sample(time_s, &mut locals[channel.node]);
        }
    }

    pub(crate) fn node_indices_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let moved = self.channels.iter_mut().map(|channel| &mut channel.node);
        moved.chain(self.morph_channels.iter_mut().map(|channel| &mut channel.node))
    }
}

impl MorphChannel {
    /// The weight of one of the mesh's morph targets. The first and last keys hold outside their range.
    pub fn weight(&self, morph: usize, time_s: f32) -> f32 {
        let rows = self.times_s.len() * if self.interpolation == Interpolation::Cubic { 3 } else { 1 };
        let key = |row: usize| self.weights[row * (self.weights.len() / rows) + morph];
        interpolate(self.interpolation, &self.times_s, key, time_s, glam::FloatExt::lerp)
    }
}

impl Channel {
    /// Overwrites this channel's property of `local`. The first and last keys hold outside their range.
    pub fn sample(&self, time_s: f32, local: &mut Transform) {
        match &self.keys {
            Keys::Translation(keys) => local.translation = self.interpolate(keys, time_s, Vec3::lerp),
            Keys::Scale(keys) => local.scale = self.interpolate(keys, time_s, Vec3::lerp),
            Keys::Rotation(keys) => {
                let unit = glam::Vec4::from(self.interpolate(keys, time_s, Quat::slerp)).try_normalize();
                local.rotation = unit.map_or(Quat::IDENTITY, Quat::from_vec4);
            }
        }
    }

    fn interpolate<T>(&self, keys: &[T], time_s: f32, linear: fn(T, T, f32) -> T) -> T
    where
        T: Copy + Add<Output = T> + Mul<f32, Output = T>,
    {
        interpolate(self.interpolation, &self.times_s, |key| keys[key], time_s, linear)
    }
}

fn interpolate<T>(
    interpolation: Interpolation,
    times_s: &[f32],
    key: impl Fn(usize) -> T,
    time_s: f32,
    linear: fn(T, T, f32) -> T,
) -> T
where
    T: Copy + Add<Output = T> + Mul<f32, Output = T>,
{
    let value = |at: usize| key(if interpolation == Interpolation::Cubic { 3 * at + 1 } else { at });
    let next = times_s.partition_point(|&key_s| key_s <= time_s);
    if next == 0 || next == times_s.len() {
        return value(next.saturating_sub(1));
    }
    let last = next - 1;
    let span_s = times_s[next] - times_s[last];
    let t = (time_s - times_s[last]) / span_s;
    match interpolation {
        Interpolation::Step => value(last),
        Interpolation::Linear => linear(value(last), value(next), t),
        Interpolation::Cubic => {
            let ease = t * t * (3.0 - 2.0 * t);
            value(last) * (1.0 - ease)
                + value(next) * ease
                + key(3 * last + 2) * (span_s * t * (t - 1.0) * (t - 1.0))
                + key(3 * next) * (span_s * t * t * (t - 1.0))
        }
    }
}
