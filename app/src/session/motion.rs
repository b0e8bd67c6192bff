//! A motion file that stands in for a tracked body, looping.

use std::path::Path;

use echoform_assets::{Result, Take};
use echoform_body::Tracking;
use echoform_body::stream::{Reader, Replay};
use echoform_sim::STEP_HZ;

use crate::files::home;
use crate::files::motion::load_motion;

pub(crate) enum Motion {
    /// A whole body.
    Take(Box<Take>),
    /// Raw tracking, which goes through the same conversion as a headset's.
    Stream(Replay),
}

impl Motion {
    pub fn read(path: &Path, clip: Option<&str>) -> Result<Motion> {
        if home::extension(path) != "jsonl" {
            return Ok(Motion::Take(Box::new(load_motion(path, clip)?)));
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

    /// Whether the performer asked to be measured within the step that ends at this time.
    pub fn calibrates(&self, time_s: f64) -> bool {
        let Motion::Stream(replay) = self else { return false };
        let into_lap_s = self.lap_time_s(self.lap(time_s), time_s);
        replay.calibrations_s().iter().any(|at_s| (0.0..1.0 / f64::from(STEP_HZ)).contains(&(into_lap_s - at_s)))
    }

    fn lap_time_s(&self, lap: u64, time_s: f64) -> f64 {
        time_s - lap as f64 * (self.duration_s() + 1e-4)
    }

    /// The body at a time of a lap, which holds its last frame beyond its end.
    pub fn sample(&self, lap: u64, time_s: f64) -> Tracking {
        let into_lap_s = self.lap_time_s(lap, time_s);
        match self {
            Motion::Take(take) => {
                let mut tracking = Tracking::from_pose(&take.sample(into_lap_s).pose, &take.proportions, time_s);
                tracking.face = take.faces.get((into_lap_s * take.fps).round() as usize).or(take.faces.last()).copied();
                tracking
            }
            Motion::Stream(replay) => replay.sample(into_lap_s),
        }
    }
}
