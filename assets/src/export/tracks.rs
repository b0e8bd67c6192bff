//! One animation, gathered a frame at a time in bounded memory.

use glam::Quat;
use serde_json::json;

use super::animation::{Channels, Property};
use super::document::{Document, Element, Piece};
use crate::{Error, Interpolation, Marker, Result};

/// How many numbers a track gathers before it spools them.
const BLOCK: usize = 4096;

/// The keys of one property. They are counted, not kept, until one differs from the first.
pub struct Track {
    property: Property,
    /// A track that never leaves this value is not written.
    rest: Option<Vec<f32>>,
    first: Vec<f32>,
    count: usize,
    varies: bool,
    last_rotation: Quat,
    pending: Vec<f32>,
    pieces: Vec<Piece>,
}

impl Track {
    pub fn new(property: Property, rest: Option<&[f32]>) -> Track {
        let (first, pending, pieces) = Default::default();
        let rest = rest.map(<[f32]>::to_vec);
        Track { property, rest, first, count: 0, varies: false, last_rotation: Quat::IDENTITY, pending, pieces }
    }

    pub fn push(&mut self, key: &[f32], document: &mut Document) -> Result<()> {
        if !key.iter().all(|number| number.is_finite()) {
            return Err(Error::new("the pose is not a number").at(format_args!("frame {}", self.count)));
        }
        if self.count == 0 {
            self.first = key.to_vec();
        } else if !self.varies && key != self.first {
            self.varies = true;
            let first = std::mem::take(&mut self.first);
            (0..self.count).try_for_each(|_| self.keep(&first, document))?;
        }
        self.count += 1;
        if self.varies { self.keep(key, document) } else { Ok(()) }
    }

    /// Whether it would be written.
    pub fn matters(&self) -> bool {
        self.count > 0 && (self.varies || self.rest.as_ref() != Some(&self.first))
    }

    fn keep(&mut self, key: &[f32], document: &mut Document) -> Result<()> {
        if self.property == Property::Rotation {
            self.last_rotation = super::animation::beside(Quat::from_slice(key), self.last_rotation);
            self.pending.extend(self.last_rotation.to_array());
        } else {
            self.pending.extend(key);
        }
        if self.pending.len() >= BLOCK {
            self.pieces.push(document.spool(&self.pending)?);
            self.pending.clear();
        }
        Ok(())
    }

    /// Writes the keys, or only two if they never change, and gives their accessor.
    fn write(mut self, document: &mut Document) -> Result<usize> {
        if !self.varies {
            let first = std::mem::take(&mut self.first);
            (0..self.count.min(2)).try_for_each(|_| self.keep(&first, document))?;
        }
        self.pieces.push(document.spool(&self.pending)?);
        let view = document.view_of(self.pieces);
        let numbers = document.root["bufferViews"][view]["byteLength"].as_u64().unwrap_or(0) as usize / 4;
        let (element, width) = self.property.element();
        Ok(document.accessor_of(view, element, numbers / width))
    }
}

/// What an animation has besides its tracks.
pub struct Timing {
    pub name: String,
    pub fps: f64,
    pub markers: Vec<Marker>,
    pub frame_count: usize,
}

impl Timing {
    pub fn new(name: &str, fps: f64, markers: &[Marker]) -> Timing {
        Timing { name: name.to_owned(), fps, markers: markers.to_vec(), frame_count: 0 }
    }

    /// Writes the animation of those tracks that matter, each with its node.
    pub fn write(self, tracks: impl IntoIterator<Item = (usize, Track)>, document: &mut Document) -> Result<()> {
        let Some(last) = self.frame_count.checked_sub(1) else { return Err(Error::new("the take has no frames")) };
        let time_s = |frame: usize| (frame as f64 / self.fps) as f32;
        if !(self.fps > 0.0 && time_s(last).is_finite()) {
            return Err(Error::new(format!("{} is not a frame rate", self.fps)));
        }
        let (mut channels, mut inputs) = (Channels::default(), [None; 2]);
        for (node, track) in tracks.into_iter().filter(|(_, track)| track.matters()) {
            let input = match &mut inputs[usize::from(track.varies)] {
                Some(input) => *input,
                unwritten => {
                    let stride = if track.varies { 1 } else { last.max(1) };
                    let times_s: Vec<f32> = (0..=last).step_by(stride).map(time_s).collect();
                    let pieces = times_s.chunks(BLOCK).map(|block| document.spool(block)).collect::<Result<_>>()?;
                    let view = document.view_of(pieces);
                    let input = document.accessor_of(view, Element::FLOAT, times_s.len());
                    document.set_bounds(input, &[0.0], &[time_s(last)]);
                    *unwritten.insert(input)
                }
            };
            let property = track.property;
            let interpolation = if property == Property::Scale { Interpolation::Step } else { Interpolation::Linear };
            channels.add(node, property, interpolation, input, track.write(document)?);
        }
        channels.write(&self.name, &self.markers, json!({"fps": self.fps}), document);
        Ok(())
    }
}
