//! Frames that can be read in any order without all being in memory.

use std::panic::RefUnwindSafe;

use super::{Marker, PropTrack, Seen, Take, TakeFrame};
use crate::{BodyPose, Face, Proportions};

/// Motion at an even frame rate: a [`Take`], a [`super::Packed`] one, or one that is worked out as it is read.
///
/// An index must be less than [`Frames::frame_count`]. Reading in order is fastest.
pub trait Frames: Sync + RefUnwindSafe {
    /// Frames a second.
    fn fps(&self) -> f64;

    /// The measurements of the body that the frames are for.
    fn proportions(&self) -> Proportions;

    /// How many frames there are.
    fn frame_count(&self) -> usize;

    /// The body.
    fn frame(&self, index: usize) -> TakeFrame;

    /// In order of time.
    fn markers(&self) -> &[Marker];

    /// The face. Either every frame has one or none has.
    fn face(&self, _index: usize) -> Option<Face> {
        None
    }

    /// The body as the game animated it, if it did in this frame.
    fn seen(&self, _index: usize) -> Option<Seen> {
        None
    }

    /// What was held, and what moved.
    fn props(&self) -> &[PropTrack] {
        &[]
    }

    /// The time of the last frame.
    fn duration_s(&self) -> f64 {
        self.frame_count().saturating_sub(1) as f64 / self.fps()
    }

    /// The body at any time. The first and last frames hold outside the take.
    fn sample(&self, time_s: f64) -> TakeFrame {
        match around(self, time_s) {
            Some((before, after, fraction)) => self.frame(before).lerp(&self.frame(after), fraction),
            None => TakeFrame { pose: BodyPose::rest(&self.proportions()), ..TakeFrame::default() },
        }
    }

    /// All of it in memory, which is about 400 MB for an hour at 120 Hz.
    fn to_take(&self) -> Take {
        let mut take = Take {
            fps: self.fps(),
            proportions: self.proportions(),
            frames: Vec::with_capacity(self.frame_count()),
            markers: self.markers().to_vec(),
            props: self.props().to_vec(),
            ..Take::default()
        };
        for index in 0..self.frame_count() {
            take.frames.push(self.frame(index));
            take.faces.extend(self.face(index));
            if let Some(seen) = self.seen(index) {
                take.seen.resize(self.frame_count(), None);
                take.seen[index] = Some(seen);
            }
        }
        take
    }
}

/// The frames on either side of a time, and how far it is from the first to the second.
pub(super) fn around(frames: &(impl Frames + ?Sized), time_s: f64) -> Option<(usize, usize, f32)> {
    let last = frames.frame_count().checked_sub(1)?;
    let frame = (time_s * frames.fps()).max(0.0).min(last as f64);
    Some((frame as usize, last.min(frame as usize + 1), frame.fract() as f32))
}

impl Frames for Take {
    fn fps(&self) -> f64 {
        self.fps
    }

    fn proportions(&self) -> Proportions {
        self.proportions
    }

    fn frame_count(&self) -> usize {
        self.frames.len()
    }

    fn frame(&self, index: usize) -> TakeFrame {
        self.frames[index]
    }

    fn markers(&self) -> &[Marker] {
        &self.markers
    }

    fn face(&self, index: usize) -> Option<Face> {
        self.faces.get(index).or(self.faces.last()).copied()
    }

    fn seen(&self, index: usize) -> Option<Seen> {
        *self.seen.get(index)?
    }

    fn props(&self) -> &[PropTrack] {
        &self.props
    }
}
