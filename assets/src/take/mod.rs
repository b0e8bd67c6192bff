//! A recorded performance, which every motion file is read as; its lossless editing; and the `.take` file.

mod chunk;
mod edit;
mod faces;
mod find_loop;
mod frames;
mod header;
mod hits;
mod join;
mod packed;
mod played;
mod prop_chunks;
mod props;
mod reader;
mod rice;
mod seam;
mod source;
#[cfg(test)]
pub(crate) mod testing;
mod timeline;
mod version;
mod writer;

use serde::{Deserialize, Serialize};

pub use crate::model::Marker;
pub use edit::Edit;
pub use find_loop::find_loop;
pub use hits::{HitWindow, hit_windows};
pub use join::joined;
pub use packed::{Packed, Packer};
pub use played::Played;
pub use props::{Drift, MAX_PROPS, Place, PropLog, PropSample, PropTrack};
pub use reader::{decode, read};
pub use source::Frames;
pub use timeline::Timeline;
pub use writer::{Writer, encode, write, write_frames};

use crate::{BodyPose, BoneMask, Face, Proportions, Rigid};

/// The first bytes of a `.take` file.
pub const MAGIC: &[u8; 8] = b"ECHOTAKE";
/// The version of the `.take` format that is written, and the newest that is read.
pub const VERSION: u16 = 1;
/// The most frames in a take: two hours and 25 minutes at 120 Hz.
pub const MAX_FRAMES: usize = 1 << 20;
/// The frame rates that a `.take` file may have.
pub const FPS_RANGE: std::ops::RangeInclusive<f64> = 0.1..=2000.0;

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
    /// How it is to be played. `frames` and `markers` are as recorded; [`Take::edited`] applies this to them.
    pub edit: Edit,
    /// The face in each frame, or nothing if none was tracked.
    pub faces: Vec<Face>,
    /// What the game showed in each frame in place of the tracked body, or nothing if it never did.
    pub seen: Vec<Option<Seen>>,
    /// What was held, and what moved.
    pub props: Vec<PropTrack>,
    #[doc(hidden)]
    pub _more: (),
}

/// One instant of a take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TakeFrame {
    /// The body in the stage.
    pub pose: BodyPose,
    /// Where stick movement has carried the stage since the take began; identity if it has not.
    /// Playback and export leave it out, unless [`Edit::root_motion`] folds it into `pose`.
    pub root: Rigid,
    /// The bones that were estimated, not tracked.
    pub estimated: BoneMask,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: (),
}

/// The body as the game animated it for the player: walking, jumping, flying or throwing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Seen {
    /// In the stage. It is played in place of the tracked pose with [`Edit::root_motion`].
    pub pose: BodyPose,
    /// From 0 to 1: how far its upper body is a gesture, such as a throw, which is played even without that.
    pub gesture: f32,
}

impl Take {
    /// The time of the last frame.
    pub fn duration_s(&self) -> f64 {
        Frames::duration_s(self)
    }

    /// The body at any time. The first and last frames hold outside the take.
    pub fn sample(&self, time_s: f64) -> TakeFrame {
        Frames::sample(self, time_s)
    }

    /// The take as its [`Edit`] plays it, with nothing left to apply. It is not polished: see [`Timeline`].
    pub fn edited(&self) -> Take {
        if self.edit == Edit::default() && self.seen.is_empty() {
            self.clone()
        } else {
            Timeline::new(self).bake(self.fps)
        }
    }

    /// Adds a marker, keeping them in order of time.
    pub fn add_marker(&mut self, time_s: f32, name: &str) {
        let index = self.markers.partition_point(|marker| marker.time_s <= time_s);
        self.markers.insert(index, Marker { time_s, name: name.to_owned() });
    }
}

impl TakeFrame {
    /// Part of the way to `other`.
    pub fn lerp(&self, other: &TakeFrame, fraction: f32) -> TakeFrame {
        TakeFrame {
            pose: self.pose.lerp(&other.pose, fraction),
            root: self.root.lerp(other.root, fraction),
            estimated: if fraction < 0.5 { self.estimated } else { other.estimated },
            _more: (),
        }
    }
}
