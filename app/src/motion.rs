//! A motion file that stands in for a tracked body, looping.

use std::path::Path;

use echoform_assets::{Result, Take};
use echoform_body::Tracking;
use echoform_body::stream::{Reader, Replay};

use crate::{convert, home};

pub(crate) enum Motion {
    /// A whole body.
    Take(Box<Take>),
    /// Raw tracking, which goes through the same conversion as a headset's.
    Stream(Replay),
}

impl Motion {
    pub fn read(path: &Path, clip: Option<&str>) -> Result<Motion> {
        if home::extension(path) != "jsonl" {
            return Ok(Motion::Take(Box::new(convert::load_motion(path, clip)?)));
        }
        let mut reader = Reader::open(path)?;
        let replay = Replay::new(&mut reader)?;
        reader.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(Motion::Stream(replay))
    }

    pub fn duration_s(&self) -> f64 {
        match self {
            Motion::Take(take) => take.duration_s(),
            Motion::Stream(replay) => replay.duration_s(),
        }
    }

    /// How many times it has been played through by then. A single pose is held, not looped.
    pub fn lap(&self, time_s: f64) -> u64 {
        // A hair is added so that a run exactly as long as the file ends on its last frame, not its first.
        if self.duration_s() > 0.0 { (time_s / (self.duration_s() + 1e-4)) as u64 } else { 0 }
    }

    /// The body at a time of a lap, which holds its last frame beyond its end.
    pub fn sample(&self, lap: u64, time_s: f64) -> Tracking {
        let into_lap_s = time_s - lap as f64 * (self.duration_s() + 1e-4);
        match self {
            Motion::Take(take) => Tracking::from_pose(&take.sample(into_lap_s).pose, &take.proportions, time_s),
            Motion::Stream(replay) => replay.sample(into_lap_s),
        }
    }
}
