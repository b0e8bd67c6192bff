//! What is known of the player's size.

use serde::{Deserialize, Serialize};

/// A player's measurements, to keep from one run to the next. [`crate::PipelineState::calibration`] gives them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Calibration {
    /// Standing.
    pub eye_height_m: f32,
    /// In a T-pose, if they held one.
    pub wrist_span_m: Option<f32>,
}

/// Where the proportions came from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sizing {
    pub(crate) measured: Option<Calibration>,
    pub(crate) is_guessed: bool,
}

impl Default for Sizing {
    fn default() -> Sizing {
        Sizing { measured: None, is_guessed: true }
    }
}
