//! The edit that is being made, and what each tool does to it. Times are the recording's.

use std::ops::Range;

use echoform_assets::take::{Edit, Timeline};
use echoform_assets::{Marker, Take, TakeFrame};

/// Trimming and cutting leave at least this much, so that there is always something to play and to take hold of.
const SHORTEST_S: f64 = 0.1;

/// Everything about a take that the editor can change.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub edit: Edit,
    pub markers: Vec<Marker>,
    /// Of the whole recording.
    pub duration_s: f64,
}

impl Draft {
    /// Reads the edit's times. The timeline has no motion in it, so the frame's thread never unpacks any.
    pub fn timing<T>(&self, read: impl FnOnce(&Timeline) -> T) -> T {
        let blank =
            Take { fps: self.duration_s.max(1e-9).recip(), frames: vec![TakeFrame::default(); 2], ..Take::default() };
        let mut edit = self.edit.clone();
        (edit.in_place, edit.loop_blend_s) = (false, None);
        read(&Timeline::with_edit(&blank, &edit))
    }

    /// From the first trim handle to the second.
    pub fn trimmed(&self) -> Range<f64> {
        let start_s = self.edit.start_s.max(0.0).min(self.duration_s);
        start_s..self.edit.end_s.unwrap_or(self.duration_s).min(self.duration_s).max(start_s)
    }

    pub fn set_start(&mut self, time_s: f64) {
        let start_s = time_s.min(self.trimmed().end - SHORTEST_S).max(0.0);
        self.try_change(|edit| edit.start_s = start_s);
    }

    pub fn set_end(&mut self, time_s: f64) {
        let end_s = Some(time_s.max(self.trimmed().start + SHORTEST_S)).filter(|&end_s| end_s < self.duration_s);
        self.try_change(|edit| edit.end_s = end_s);
    }

    /// Cuts out what lies between two times, in either order.
    pub fn cut(&mut self, a_s: f64, b_s: f64) {
        self.try_change(|edit| edit.cuts.extend((a_s != b_s).then_some(a_s.min(b_s)..a_s.max(b_s))));
    }

    /// Makes a change, unless it would take the motion down to next to nothing.
    fn try_change(&mut self, change: impl FnOnce(&mut Edit)) {
        let kept_s = |edit: &Edit| edit.kept(self.duration_s).iter().map(|range| range.end - range.start).sum::<f64>();
        let mut changed = self.edit.clone();
        change(&mut changed);
        if kept_s(&changed) >= kept_s(&self.edit).min(SHORTEST_S) - 1e-9 {
            self.edit = changed;
        }
    }

    pub fn is_cut_at(&self, time_s: f64) -> bool {
        self.edit.cuts.iter().any(|cut| cut.start < time_s && time_s < cut.end)
    }

    pub fn restore(&mut self, time_s: f64) {
        self.edit.cuts.retain(|cut| !(cut.start < time_s && time_s < cut.end));
    }

    /// The nearest of the markers that are within `reach_s` of a time and pass `wanted`.
    pub fn marker_near(&self, time_s: f64, reach_s: f64, wanted: impl Fn(&Marker) -> bool) -> Option<usize> {
        let distance_s = |&index: &usize| (f64::from(self.markers[index].time_s) - time_s).abs();
        let near =
            (0..self.markers.len()).filter(|index| distance_s(index) <= reach_s && wanted(&self.markers[*index]));
        near.min_by(|a, b| distance_s(a).total_cmp(&distance_s(b)))
    }

    /// Adds a marker in its place in time, and gives that place.
    pub fn mark(&mut self, time_s: f64, name: String) -> usize {
        let index = self.markers.partition_point(|marker| marker.time_s <= time_s as f32);
        self.markers.insert(index, Marker { time_s: time_s as f32, name });
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft() -> Draft {
        Draft { edit: Edit::default(), markers: Vec::new(), duration_s: 4.0 }
    }

    #[test]
    fn the_handles_cannot_cross_and_pulling_them_back_restores_the_whole() {
        let mut draft = draft();
        draft.set_end(2.0);
        draft.set_start(3.0);
        assert_eq!(draft.trimmed(), 1.9..2.0);
        draft.set_end(9.0);
        draft.set_start(-1.0);
        assert_eq!(draft.edit, Edit::default());
    }

    #[test]
    fn a_cut_goes_either_way_can_be_restored_and_never_takes_everything() {
        let mut draft = draft();
        draft.cut(4.0, 0.0);
        assert_eq!(draft.edit, Edit::default());
        draft.cut(3.0, 1.0);
        assert_eq!(draft.edit.kept(4.0), [0.0..1.0, 3.0..4.0]);
        draft.set_start(2.0);
        draft.set_end(2.5);
        assert_eq!(draft.trimmed(), 2.0..4.0);
        draft.set_start(0.0);
        draft.restore(2.0);
        assert_eq!(draft.edit, Edit::default());
    }
}
