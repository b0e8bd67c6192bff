//! Writes an animation's JSON, and clips that are already in memory.

use glam::{Quat, Vec4};
use serde_json::{Value, json};

use super::document::{Document, Element};
use crate::{Interpolation, Keys, Marker, RawClip};

/// What a channel animates.
#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

impl Property {
    /// Its accessor's element, and the numbers in one.
    pub fn element(self) -> (Element, usize) {
        match self {
            Property::Translation | Property::Scale => (Element::VEC3, 3),
            Property::Rotation => (Element::VEC4, 4),
            Property::Weights => (Element::FLOAT, 1),
        }
    }
}

#[derive(Default)]
pub struct Channels {
    channels: Vec<Value>,
    samplers: Vec<Value>,
}

impl Channels {
    /// `input` and `output` are the accessors of the times and the keys.
    pub fn add(&mut self, node: usize, property: Property, interpolation: Interpolation, input: usize, output: usize) {
        let path = match property {
            Property::Translation => "translation",
            Property::Rotation => "rotation",
            Property::Scale => "scale",
            Property::Weights => "weights",
        };
        let interpolation = match interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Linear => "LINEAR",
            Interpolation::Cubic => "CUBICSPLINE",
        };
        self.channels.push(json!({"sampler": self.samplers.len(), "target": {"node": node, "path": path}}));
        self.samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
    }

    /// Adds the animation, with its markers in its `extras`.
    pub fn write(self, name: &str, markers: &[Marker], mut extras: Value, document: &mut Document) {
        if self.channels.is_empty() {
            return;
        }
        if !markers.is_empty() {
            extras["markers"] =
                markers.iter().map(|marker| json!({"name": marker.name, "time": marker.time_s})).collect();
        }
        let mut animation = json!({"name": name, "samplers": self.samplers, "channels": self.channels});
        if !extras.is_null() {
            animation["extras"] = extras;
        }
        document.push("animations", animation);
    }
}

/// Adds a clip of the model whose nodes come first in the file.
pub fn write_clip(clip: &RawClip, document: &mut Document) {
    let mut channels = Channels::default();
    let mut inputs: Vec<(Vec<f32>, usize)> = Vec::new();
    let mut add = |node,
                   property: Property,
                   interpolation,
                   times_s: &[f32],
                   numbers: &[f32],
                   document: &mut Document| {
        let width = numbers.len() / times_s.len();
        let is_constant = interpolation != Interpolation::Cubic
            && times_s.len() > 2
            && numbers.chunks(width).all(|key| *key == numbers[..width]);
        let ends_s = [times_s[0], times_s[times_s.len() - 1]];
        let (times_s, numbers) = if is_constant { (&ends_s[..], &numbers[..2 * width]) } else { (times_s, numbers) };
        // Channels that share their times are nearly always close together.
        let known = inputs.iter().rev().take(8).find(|(known_s, _)| known_s == times_s).map(|&(_, input)| input);
        let input = known.unwrap_or_else(|| {
            let input = document.accessor(times_s, Element::FLOAT, None);
            document.set_bounds(input, &ends_s[..1], &ends_s[1..]);
            inputs.push((times_s.to_vec(), input));
            input
        });
        let (view, (element, width)) = (document.view(bytemuck::cast_slice(numbers), None), property.element());
        channels.add(node, property, interpolation, input, document.accessor_of(view, element, numbers.len() / width));
    };
    for channel in &clip.channels {
        let mut add = |property, numbers: &[f32]| {
            add(channel.node, property, channel.interpolation, &channel.times_s, numbers, document);
        };
        match &channel.keys {
            Keys::Translation(keys) => add(Property::Translation, bytemuck::cast_slice(keys)),
            Keys::Scale(keys) => add(Property::Scale, bytemuck::cast_slice(keys)),
            Keys::Rotation(keys) if channel.interpolation == Interpolation::Cubic => {
                add(Property::Rotation, bytemuck::cast_slice(keys));
            }
            Keys::Rotation(keys) => {
                let mut last = Quat::IDENTITY;
                let next = |&key: &Quat| {
                    last = beside(key, last);
                    last
                };
                add(Property::Rotation, bytemuck::cast_slice(&keys.iter().map(next).collect::<Vec<_>>()));
            }
        }
    }
    for channel in &clip.morph_channels {
        if document.root["nodes"][channel.node].get("mesh").is_some() {
            add(channel.node, Property::Weights, channel.interpolation, &channel.times_s, &channel.weights, document);
        }
    }
    channels.write(&clip.name, &clip.markers, Value::Null, document);
}

/// `rotation` at unit length, and on the same side as `last`: Blender blends their components one by one, and would
/// otherwise whirl a bone round between two frames.
pub fn beside(rotation: Quat, last: Quat) -> Quat {
    let unit = Vec4::from(rotation).try_normalize().map_or(last, Quat::from_vec4);
    if unit.dot(last) < 0.0 { -unit } else { unit }
}
