//! A recorded performance, which every motion file is read as.

use serde::{Deserialize, Serialize};

use crate::{BodyPose, BoneMask, Proportions, Rigid};

/// A performer's motion at an even frame rate, in stage space.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Take {
    /// Frames a second; positive.
    pub fps: f64,
    /// The performer's measurements.
    pub proportions: Proportions,
    /// The first is at time zero.
    pub frames: Vec<TakeFrame>,
    /// In order of time.
    pub markers: Vec<Marker>,
}

/// One instant of a take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TakeFrame {
    /// The body in the stage.
    pub pose: BodyPose,
    /// Where stick movement has carried the stage since the take began; identity if it has not.
    pub root: Rigid,
    /// The bones that were estimated, not tracked.
    pub estimated: BoneMask,
}

/// A named instant of a take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    /// From the start of the take.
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

impl Take {
    /// The time of the last frame.
    pub fn duration_s(&self) -> f64 {
        self.frames.len().saturating_sub(1) as f64 / self.fps
    }

    /// The body at any time. The first and last frames hold outside the take.
    pub fn sample(&self, time_s: f64) -> TakeFrame {
        let Some(last) = self.frames.len().checked_sub(1) else {
            return TakeFrame { pose: BodyPose::rest(&self.proportions), ..TakeFrame::default() };
        };
        let frame = (time_s * self.fps).clamp(0.0, last as f64);
        let (before, after) = (&self.frames[frame as usize], &self.frames[last.min(frame as usize + 1)]);
        let fraction = frame.fract() as f32;
        TakeFrame {
            pose: before.pose.lerp(&after.pose, fraction),
            root: before.root.lerp(after.root, fraction),
            estimated: before.estimated,
        }
    }
}
