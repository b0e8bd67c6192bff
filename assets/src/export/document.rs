//! A glTF file being put together: its JSON, its one buffer, and the GLB container round both.

use bytemuck::Pod;
use glam::{Quat, Vec3};
use serde_json::{Map, Value, json};

use crate::{Error, Interpolation, Keys, RawClip, Result};

/// An accessor's element: its `componentType` and `type`.
#[derive(Clone, Copy)]
pub struct Element(u32, &'static str);

impl Element {
    pub const FLOAT: Element = Element(5126, "SCALAR");
    pub const VEC2: Element = Element(5126, "VEC2");
    pub const VEC3: Element = Element(5126, "VEC3");
    pub const VEC4: Element = Element(5126, "VEC4");
    pub const MAT4: Element = Element(5126, "MAT4");
    pub const JOINTS: Element = Element(5123, "VEC4");
    pub const INDEX: Element = Element(5125, "SCALAR");
}

pub struct Document {
    pub root: Map<String, Value>,
    buffer: Vec<u8>,
}

impl Document {
    pub fn new() -> Document {
        let asset = json!({"version": "2.0", "generator": concat!("Echoform ", env!("CARGO_PKG_VERSION"))});
        Document { root: Map::from_iter([("asset".to_owned(), asset)]), buffer: Vec::new() }
    }

    /// Appends to a top-level array and gives the index. Arrays appear only with a member, as glTF requires.
    pub fn push(&mut self, array: &str, member: Value) -> usize {
        let members = self.root.entry(array).or_insert_with(|| json!([])).as_array_mut();
        members.map_or(0, |members| {
            members.push(member);
            members.len() - 1
        })
    }

    pub fn use_extension(&mut self, name: &str) {
        if !self.root.get("extensionsUsed").and_then(Value::as_array).is_some_and(|used| used.contains(&json!(name))) {
            self.push("extensionsUsed", json!(name));
        }
    }

    /// Adds a buffer view; `target` is for vertices and indices.
    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        if let Some(target) = target {
            view["target"] = json!(target);
        }
        self.buffer.extend_from_slice(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Pod>(&mut self, values: &[T], Element(component, kind): Element, target: Option<u32>) -> usize {
        let view = self.view(bytemuck::cast_slice(values), target);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": values.len()}),
        )
    }

    pub fn set_bounds(&mut self, accessor: usize, min: &[f32], max: &[f32]) {
        let accessor = &mut self.root["accessors"][accessor];
        (accessor["min"], accessor["max"]) = (json!(min), json!(max));
    }

    /// Adds a clip, with its markers in its `extras`.
    pub fn animation(&mut self, clip: &RawClip) {
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        let mut inputs: Vec<(&[f32], usize)> = Vec::new();
        for channel in &clip.channels {
            let cubic = channel.interpolation == Interpolation::Cubic;
            let (path, output, is_constant) = match &channel.keys {
                Keys::Translation(keys) => self.keys("translation", keys, Element::VEC3, cubic),
                Keys::Scale(keys) => self.keys::<Vec3>("scale", keys, Element::VEC3, cubic),
                Keys::Rotation(keys) if cubic => self.keys("rotation", keys, Element::VEC4, cubic),
                Keys::Rotation(keys) => self.keys("rotation", &continuous(keys), Element::VEC4, cubic),
            };
            let times_s = &channel.times_s[..];
            let ends_s = [times_s[0], times_s[times_s.len() - 1]];
            let input = match inputs.iter().find(|(known_s, _)| *known_s == times_s) {
                _ if is_constant => self.times(&ends_s),
                Some(&(_, input)) => input,
                None => {
                    inputs.push((times_s, self.times(times_s)));
                    inputs[inputs.len() - 1].1
                }
            };
            let interpolation = match channel.interpolation {
                Interpolation::Step => "STEP",
                Interpolation::Linear => "LINEAR",
                Interpolation::Cubic => "CUBICSPLINE",
            };
            channels.push(json!({"sampler": samplers.len(), "target": {"node": channel.node, "path": path}}));
            samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
        }
        if channels.is_empty() {
            return;
        }
        let mut animation = json!({"name": clip.name, "samplers": samplers, "channels": channels});
        if !clip.markers.is_empty() {
            let markers: Vec<_> =
                clip.markers.iter().map(|marker| json!({"name": marker.name, "time": marker.time_s})).collect();
            animation["extras"] = json!({"markers": markers});
        }
        self.push("animations", animation);
    }

    /// Writes a channel's values: only two, for its two ends, if they never change, which the last result says.
    fn keys<T: Pod + PartialEq>(
        &mut self,
        path: &'static str,
        keys: &[T],
        element: Element,
        cubic: bool,
    ) -> (&'static str, usize, bool) {
        let is_constant = !cubic && keys.len() > 2 && keys.iter().all(|key| *key == keys[0]);
        (path, self.accessor(if is_constant { &keys[..2] } else { keys }, element, None), is_constant)
    }

    fn times(&mut self, times_s: &[f32]) -> usize {
        let accessor = self.accessor(times_s, Element::FLOAT, None);
        self.set_bounds(accessor, &times_s[..1], &times_s[times_s.len() - 1..]);
        accessor
    }

    pub fn into_glb(mut self) -> Result<Vec<u8>> {
        if !self.buffer.is_empty() {
            self.push("buffers", json!({"byteLength": self.buffer.len()}));
        }
        let mut text = serde_json::to_vec(&self.root).map_err(Error::new)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunks = [(b"JSON", &text), (b"BIN\0", &self.buffer)].into_iter().filter(|(_, bytes)| !bytes.is_empty());
        let length = 12 + chunks.clone().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>();
        let length = u32::try_from(length).map_err(|_| Error::new("a GLB file cannot be larger than 4 GiB"))?;
        let mut file = [*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].concat();
        for (kind, bytes) in chunks {
            file.extend((bytes.len() as u32).to_le_bytes().iter().chain(kind));
            file.extend_from_slice(bytes);
        }
        Ok(file)
    }
}

/// Unit quaternions, each on the same side as the one before: Blender blends their components one by one, and
/// would otherwise whirl a bone round between two frames.
fn continuous(rotations: &[Quat]) -> Vec<Quat> {
    let mut last = Quat::IDENTITY;
    let next = |rotation: &Quat| {
        last = if rotation.dot(last) < 0.0 { -*rotation } else { *rotation }.normalize();
        last
    };
    rotations.iter().map(next).collect()
}
