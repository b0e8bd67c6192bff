//! What is known of the player's size.

use echoform_assets::{Bone, Proportions, Side};
use serde::{Deserialize, Serialize};

use crate::figure::Limb;

pub(crate) const AVERAGE_EYE_HEIGHT_M: f32 = 1.65;
/// The share of any span beyond the average that is in the shoulders, and not the arms.
const SPAN_IN_SHOULDERS: f32 = 0.25;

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

/// The body that the estimator was trained to pose, for these measurements in a T-pose.
pub(crate) fn likeliest_body(eye_height_m: f32, wrist_span_m: f32) -> Proportions {
    let (mut body, size) = (Proportions::default(), eye_height_m / AVERAGE_EYE_HEIGHT_M);
    let (average_m, arm_m) = (body.wrist_span_m(), Limb::arm(Side::Right).length_m(&body));
    let extra_m = 0.5 * ((wrist_span_m / size).clamp(0.6 * average_m, 1.5 * average_m) - average_m);
    for side in Side::BOTH {
        body.offsets_m[Bone::LeftUpperArm.on(side)].x += side.sign() * SPAN_IN_SHOULDERS * extra_m;
    }
    body.with_arms_scaled(1.0 + (1.0 - SPAN_IN_SHOULDERS) * extra_m / arm_m).scaled(size)
}
