//! A timeline at a frame rate, worked out a frame at a time as it is read.

use super::{Drift, Frames, MAX_FRAMES, Marker, PropTrack, TakeFrame, Timeline};
use crate::{Face, Proportions};

/// What [`Timeline::at_rate`] gives.
pub struct Played<'a> {
    timeline: Timeline<'a>,
    fps: f64,
    last: usize,
    markers: Vec<Marker>,
    props: Vec<PropTrack>,
}

impl<'a> Played<'a> {
    pub(super) fn new(timeline: Timeline<'a>, source: &dyn Frames, fps: f64) -> Played<'a> {
        let duration_s = timeline.duration_s();
        let fps = fps.min((MAX_FRAMES - 1) as f64 / duration_s);
        let last = (duration_s * fps).round() as usize;
        let marker = |marker: &Marker| {
            let time_s = timeline.played_time_s(marker.time_s.into())?.min(last as f64 / fps) as f32;
            Some(Marker { time_s, name: marker.name.clone() })
        };
        let markers = source.markers().iter().filter_map(marker).collect();
        let mut played = Played { timeline, fps, last, markers, props: Vec::new() };
        let mut props = Vec::new();
        if !source.props().is_empty() {
            let drift = Drift::new((0..=last).map(|index| played.timeline.room(played.time_s(index))).collect());
            props.extend(source.props().iter().map(|track| PropTrack { drift: drift.clone(), ..track.emptied() }));
            for index in 0..=last {
                let places = played.timeline.places(played.time_s(index));
                props.iter_mut().zip(places).for_each(|(track, place)| track.put(index, place));
            }
        }
        props.retain(|track| !track.keys.is_empty());
        played.props = props;
        played
    }

    /// The timeline that it samples.
    pub fn timeline(&self) -> &Timeline<'a> {
        &self.timeline
    }

    /// The played time that a frame shows.
    pub fn time_s(&self, index: usize) -> f64 {
        if index == self.last { self.timeline.duration_s() } else { index as f64 / self.fps }
    }
}

impl Frames for Played<'_> {
    fn fps(&self) -> f64 {
        self.fps
    }

    fn proportions(&self) -> Proportions {
        self.timeline.proportions()
    }

    fn frame_count(&self) -> usize {
        self.last + 1
    }

    fn frame(&self, index: usize) -> TakeFrame {
        self.timeline.sample(self.time_s(index))
    }

    fn markers(&self) -> &[Marker] {
        &self.markers
    }

    fn face(&self, index: usize) -> Option<Face> {
        self.timeline.face(self.time_s(index))
    }

    fn props(&self) -> &[PropTrack] {
        &self.props
    }
}
