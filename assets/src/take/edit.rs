//! The recipe that says how a take is played.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::Bone;

/// Changes to a take that leave its frames as they were recorded, so that each can be undone.
///
/// Times are the recording's. Any values are safe: what is out of range is clamped when the take is played.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Edit {
    /// Where playing starts.
    pub start_s: f64,
    /// Where playing ends; with none, at the last frame.
    pub end_s: Option<f64>,
    /// Ranges that are left out. The motion before each eases into the motion after it, which carries on from the
    /// same spot.
    pub cuts: Vec<Range<f64>>,
    /// Makes the take loop, by easing this much of its end into its start.
    pub loop_blend_s: Option<f64>,
    /// Swaps left and right.
    pub mirror: bool,
    /// How many times as fast it plays.
    pub speed: f64,
    /// Keeps the body over the origin. Sway and jumps remain.
    pub in_place: bool,
    /// Adds the root track, so that the body travels where the stick took it, on the legs that the game animated.
    /// A loop then keeps its travel too.
    pub root_motion: bool,
    /// Leaves out what the game animated, and plays only what was tracked.
    pub tracked_only: bool,
    /// Keeps only the upper body, on hips and legs that stand still.
    pub upper_body: bool,
    /// Removes jitter and dropouts, and keeps contacts on any body. `echoform_body::polish` applies it.
    pub polish: bool,
    /// Contacts that were found wrongly: each one's bone, and a time within it.
    pub ignored_contacts: Vec<(Bone, f64)>,
}

impl Edit {
    /// The speeds that are honoured.
    pub const SPEED_RANGE: RangeInclusive<f64> = 0.1..=10.0;
    /// A [`Edit::loop_blend_s`] that hides most seams.
    pub const LOOP_BLEND_S: f64 = 0.3;

    /// The ranges of a recording `duration_s` long that are played, in order. There is always one, if only an instant.
    pub fn kept(&self, duration_s: f64) -> Vec<Range<f64>> {
        // `max` and `min`, unlike `clamp`, also put a NaN in range.
        let start_s = self.start_s.max(0.0).min(duration_s);
        let end_s = self.end_s.unwrap_or(duration_s).min(duration_s).max(start_s);
        let mut cuts: Vec<_> = self.cuts.iter().filter(|cut| cut.start < cut.end && cut.start < end_s).collect();
        cuts.sort_by(|a, b| a.start.total_cmp(&b.start));
        let (mut kept, mut from_s) = (Vec::new(), start_s);
        for cut in cuts {
            if cut.start > from_s {
                kept.push(from_s..cut.start);
            }
            from_s = from_s.max(cut.end);
        }
        if from_s < end_s || kept.is_empty() {
            kept.push(from_s.min(end_s)..end_s);
        }
        kept
    }
}

impl Default for Edit {
    /// The edit that changes nothing.
    fn default() -> Edit {
        Edit {
            start_s: 0.0,
            end_s: None,
            cuts: Vec::new(),
            loop_blend_s: None,
            mirror: false,
            speed: 1.0,
            in_place: false,
            root_motion: false,
            tracked_only: false,
            upper_body: false,
            polish: false,
            ignored_contacts: Vec::new(),
        }
    }
}
